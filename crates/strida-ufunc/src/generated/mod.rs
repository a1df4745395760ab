//! Code that `cargo xtask codegen` writes from the ufunc table.

pub mod builtin;
