//! Data types: their properties, and the traits and registry for adding your own.

pub use strida_dtype::*;

pub use crate::register::{Family, Registration};
