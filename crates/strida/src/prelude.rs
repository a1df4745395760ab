//! What most programs need: `use strida::prelude::*`.
//!
//! Functions are left out, so that they read as in NumPy: `strida::sqrt(&a)`.

pub use strida_array::prelude::*;
pub use strida_routines::Reductions;
