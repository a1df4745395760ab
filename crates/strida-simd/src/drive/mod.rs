//! What the backends' loops share. Nothing here is generic, so it is compiled once.

mod halved;
mod signature;

pub use halved::{Halved, rounding_errors};
pub use signature::Signature;
