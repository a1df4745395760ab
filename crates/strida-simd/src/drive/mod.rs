//! What the backends' loops share. Nothing here is compiled more than once.

mod body;
mod buffer;
mod signature;
mod vectorized;

pub(crate) use body::{Body, Shared};
pub use signature::Signature;
pub(crate) use vectorized::Vectorized;
