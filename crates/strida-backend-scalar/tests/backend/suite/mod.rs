//! The tests that every backend runs on its own kernels.
//!
//! The including crate has a function `backend`, which installs the backend and returns it unless
//! this processor cannot run it.

mod arena;
mod by_scalar;
mod differences;
mod elements;
mod fixture;
mod layouts;
mod masks;
mod methods;
mod moves;
mod numpy;
mod reductions;
mod sorts;
mod subject;
