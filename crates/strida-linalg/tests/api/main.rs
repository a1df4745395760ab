//! The decompositions are held to their definitions, by residuals. The Python package's tests compare
//! them with NumPy.

mod failures;
mod matrices;
mod residuals;
mod stacks;
