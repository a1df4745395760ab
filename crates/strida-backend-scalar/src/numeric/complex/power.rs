//! Complex powers.

use strida_dtype::Complex;
use strida_kernel::FpFlags;
use strida_simd::backend::scalar_exp as exp;

use super::exponential::log;
use super::{divide, errors, has_nan, is_zero, isfinite, narrow, widen};
use crate::numeric::each::Flagged;
use crate::numeric::real::Ieee;

/// An ordinary square or cube is computed here, since a call would take longer than it.
#[inline(always)]
pub(crate) fn power<T: Ieee>(base: Complex<T>, exponent: Complex<T>) -> Flagged<Complex<T>> {
    let count: f64 = exponent.re.into();
    if (count == 2.0 || count == 3.0) && exponent.im.is_zero() && !is_zero(base) {
        let result = if count == 2.0 { by_squaring(base, 2) } else { by_squaring(base, 3) };
        if isfinite(result).get() {
            return Flagged(result, FpFlags::NONE);
        }
    }
    any_power(base, exponent)
}

#[inline(never)]
fn any_power<T: Ieee>(base: Complex<T>, exponent: Complex<T>) -> Flagged<Complex<T>> {
    let count = Into::<f64>::into(exponent.re) as i32;
    let whole = (exponent.im.is_zero() && f64::from(count) == exponent.re.into()).then_some(count);
    let result = match whole {
        Some(0) => Complex::new(T::one(), T::zero()),
        _ if is_zero(base) && exponent.re > T::zero() => Complex::new(T::zero(), T::zero()),
        _ if is_zero(base) => return Flagged(Complex::new(T::nan(), T::nan()), FpFlags::INVALID),
        Some(count @ 1..100) => by_squaring(base, count),
        Some(count @ -99..0) => {
            divide(Complex::new(T::one(), T::zero()), by_squaring(base, -count))
        }
        _ => narrow(exp(widen(exponent) * log(widen(base)))),
    };
    if isfinite(result).get() {
        return Flagged(result, FpFlags::NONE);
    }
    let (nan, finite) =
        (has_nan(base) || has_nan(exponent), isfinite(base).get() && isfinite(exponent).get());
    Flagged(result, errors(result, nan, finite, FpFlags::OVERFLOW))
}

/// Small whole powers are products, so that those of Gaussian integers are exact.
#[inline]
fn by_squaring<T: Ieee>(base: Complex<T>, count: i32) -> Complex<T> {
    // The first three start from the base, as in NumPy: 1 times an infinite number is not itself.
    match count {
        1 => return base,
        2 => return base * base,
        3 => return base * (base * base),
        _ => {}
    }
    let (mut square, mut rest, mut product) = (base, count, Complex::new(T::one(), T::zero()));
    while rest != 0 {
        if rest & 1 == 1 {
            product = product * square;
        }
        (square, rest) = (square * square, rest >> 1);
    }
    product
}
