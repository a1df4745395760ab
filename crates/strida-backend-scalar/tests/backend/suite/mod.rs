//! The tests that every backend runs on its own kernels.
//!
//! The including crate has a function `backend`, which installs the backend and returns it unless
//! this processor cannot run it, and a constant `EXTENT`, which says what the backend must have.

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
mod powers;
mod products;
mod reductions;
mod sorts;
mod subject;
mod widening;

#[allow(unused_imports, reason = "few backends have tests of their own that need it")]
pub use elements::Random;

/// How many of the kernels a backend has.
#[derive(Clone, Copy, PartialEq)]
#[allow(dead_code, reason = "each backend names one")]
pub enum Extent {
    /// Every loop, in portable code.
    Scalar,
    /// Every vector kernel, for registers of so many bytes.
    Vector(usize),
    /// Those that gain from registers of 64 bytes. Short rows with a tail go to another backend.
    Wide,
}

/// The backend, if it has every vector kernel.
fn complete_vector_backend() -> Option<strida_kernel::Backend> {
    crate::backend().filter(|_| matches!(crate::EXTENT, Extent::Vector(_)))
}
