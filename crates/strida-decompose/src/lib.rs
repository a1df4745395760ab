//! The matrix decompositions behind `strida-linalg`, on single matrices of doubles.
//!
//! faer's code is generic and slow to compile. This crate instantiates it once for `f64` and once
//! for [`c64`], behind the methods of [`Decompose`], and depends on no other crate of strida. So
//! neither a change to the engine nor a user's crate compiles it again.
//!
//! ```
//! use strida_decompose::{Decompose, Matrix, Threads};
//!
//! let mut a = Matrix::zeros(2, 2)?;
//! a.column_mut(0).copy_from_slice(&[4.0, 2.0]);
//! a.column_mut(1).copy_from_slice(&[2.0, 10.0]);
//! f64::cholesky(&mut a, Threads::SERIAL)?;
//! assert_eq!([a.column(0), a.column(1)], [[2.0, 1.0], [0.0, 3.0]]);
//! # Ok::<(), strida_decompose::Failure>(())
//! ```

#![forbid(unsafe_code)]

mod balance;
mod bidiagonal;
mod cholesky;
mod decompose;
mod eig;
mod eigh;
mod failure;
mod field;
mod hessenberg;
mod lanes;
mod lstsq;
mod lu;
mod matrix;
mod qr;
mod reflectors;
mod schur;
mod small;
mod svd;
mod threads;
mod tridiagonal;

pub use decompose::Decompose;
pub use eig::Eigen;
pub use faer::c64;
pub use failure::{Failure, Result};
pub use lstsq::LeastSquares;
pub use lu::Determinant;
pub use matrix::Matrix;
pub use qr::Qr;
pub use small::SmallSystems;
pub use svd::{Svd, Vectors};
pub use threads::Threads;
