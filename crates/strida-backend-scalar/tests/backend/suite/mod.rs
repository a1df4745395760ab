//! The tests that every backend runs on its own kernels.
//!
//! The including crate has a function `backend`, which installs the backend and returns it unless
//! this processor cannot run it.

mod arena;
mod differences;
mod division;
mod elements;
mod fixture;
mod layouts;
mod moves;
mod numpy;
mod reductions;
mod subject;
