//! NumPy's linear algebra for [strida](https://docs.rs/strida)'s arrays, on
//! [faer](https://docs.rs/faer).
//!
//! ```
//! use strida::{linalg, prelude::*};
//!
//! let a = array![[4, 1], [1, 3]];
//! let x = linalg::solve(&a, [6, 7])?;
//! assert!(strida::allclose(x, [1, 2])?);
//! assert_eq!(linalg::det(&a)?.item::<f64>()?, 11.0);
//! # Ok::<(), strida::Error>(())
//! ```
//!
//! - The last two axes of an argument are a matrix, and the others a stack, which broadcasts.
//! - Bools and integers count as float64. Results have single precision if all arguments do, but are
//!   computed in double precision, as in NumPy.
//! - An error that NumPy reports as a `LinAlgError` has a [`LinAlgError`] as its source.
//! - No result depends on the layout of an argument or on the number of threads.

mod arguments;
mod eigen;
mod error;
mod factor;
mod gufunc;
mod lstsq;
mod norm;
mod polynomial;
mod products;
mod solve;
mod svd;

pub use eigen::{EigResult, Eigh, EighResult, eig, eigh, eigvals, eigvalsh};
pub use error::LinAlgError;
pub use factor::{Cholesky, Qr, QrResult, RawQr, cholesky, qr};
pub use lstsq::{Lstsq, LstsqResult, lstsq};
pub use norm::{NormOrder, cond, matrix_norm, norm, vector_norm};
pub use polynomial::{Polyfit, PolyfitResult, polyfit, roots};
pub use products::{diagonal, matrix_power, multi_dot, trace};
pub use solve::{SlogdetResult, Tensorsolve, det, inv, slogdet, solve, tensorinv, tensorsolve};
pub use svd::{MatrixRank, Pinv, Svd, SvdResult, matrix_rank, pinv, svd, svdvals};
