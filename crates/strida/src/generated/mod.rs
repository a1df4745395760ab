//! Code that `cargo xtask codegen` writes from the ufunc table.

pub(crate) mod functions;
pub mod ufuncs;
