//! Cached plans for Fourier transforms of slices, on which `strida-fft` builds those of arrays.
//!
//! `rustfft` is generic, so it is compiled by the crate that first names a precision, and that takes
//! most of a minute. This crate does it once. It depends on no other part of strida, and so a change
//! to the engine or to its features does not compile `rustfft` again.
//!
//! ```
//! use strida_fft_plans::{Direction, Domain, Real, Transform};
//!
//! let plan = f64::plan(Transform::new(Domain::FromReal, Direction::Forward, 4))?;
//! let (mut spectrum, mut scratch) = ([0.0; 6], vec![0.0; plan.scratch_len()]);
//! plan.run(Some(&[1.0, 2.0]), &mut spectrum, 1.0, &mut scratch);
//! assert_eq!(spectrum, [3.0, 0.0, 1.0, -2.0, -1.0, 0.0]);
//! # Ok::<(), std::collections::TryReserveError>(())
//! ```

#![forbid(unsafe_code)]

mod cache;
mod plan;
mod real;
mod transform;

pub use plan::Plan;
pub use real::Real;
pub use transform::{Direction, Domain, Transform};
