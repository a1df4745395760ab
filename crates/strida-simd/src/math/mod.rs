//! Elementary functions of float32 and float64 vectors.
//!
//! ```
//! use strida_kernel::FpFlags;
//! use strida_simd::math;
//! use strida_simd::portable::One;
//!
//! let mut flags = FpFlags::NONE;
//! assert_eq!(math::log2(One(8.0_f32), &mut flags).0, 3.0);
//! assert_eq!(flags, FpFlags::NONE);
//! assert_eq!(math::exp(One(1000.0_f64), &mut flags).0, f64::INFINITY);
//! assert_eq!(flags, FpFlags::OVERFLOW);
//! ```
//!
//! - [`exp`], [`log`], [`sin`], [`cos`] and [`power`] are within 1 ULP of the exact result for
//!   every argument, and the others within 2, except where the terms of [`logaddexp`] cancel.
//!   Special values follow C99.
//! - A lane's bits depend on neither the instruction set nor the other lanes, NaN payloads aside.
//! - Floating-point errors are added to an [`FpFlags`](strida_kernel::FpFlags). The processor's own status flags mean nothing
//!   after a call, since lanes with special values pass through the ordinary arithmetic too. Pad
//!   a partial vector with copies of a real lane, so that the padding reports nothing new.
//! - Functions that return a tiny argument unchanged, such as `sin`, report no underflow for it.
//!
//! Each function computes all lanes as if they were ordinary, and then takes at most one branch to
//! mend those that were not.

mod arc;
mod area;
pub mod complex;
mod exp;
mod hyperbolic;
mod log;
mod log_sum;
mod polynomial;
mod power;
mod rare;
mod root;
mod scale;
mod trig;
mod width;

mod generated {
    pub mod coefficients;
    pub mod log_table;
}

pub use arc::{arccos, arcsin, arctan, arctan2};
pub use area::{arccosh, arcsinh, arctanh};
pub use exp::{exp, exp2, expm1};
pub use hyperbolic::{cosh, sinh, tanh};
pub use log::{log, log1p, log2, log10};
pub use log_sum::{logaddexp, logaddexp2};
pub(crate) use power::ordinary_powers;
pub use power::power;
pub use root::{cbrt, hypot};
pub use scale::ldexp;
pub use trig::{cos, sin, tan};
