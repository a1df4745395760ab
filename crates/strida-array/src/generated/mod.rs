//! Code that `cargo xtask codegen` writes from the ufunc table.

pub(crate) mod functions;
mod lazy;
mod methods;
mod typed;
pub mod ufuncs;
