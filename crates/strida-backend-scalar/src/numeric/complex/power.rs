//! Complex powers.

use strida_dtype::Complex;
use strida_kernel::FpFlags;

use super::exponential::{exp, log};
use super::{divide, errors, has_nan, is_zero, isfinite, narrow, widen};
use crate::numeric::each::Flagged;
use crate::numeric::real::Ieee;

pub(crate) fn power<T: Ieee>(base: Complex<T>, exponent: Complex<T>) -> Flagged<Complex<T>> {
    let whole =
        exponent.re.to_i32().filter(|_| exponent.im.is_zero() && exponent.re.fract().is_zero());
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
    let (nan, finite) =
        (has_nan(base) || has_nan(exponent), isfinite(base).get() && isfinite(exponent).get());
    Flagged(result, errors(result, nan, finite, FpFlags::OVERFLOW))
}

/// Small whole powers are products, so that those of Gaussian integers are exact.
fn by_squaring<T: Ieee>(base: Complex<T>, count: i32) -> Complex<T> {
    let (mut square, mut rest) = (base, count);
    // The first three start from the base, as in NumPy: 1 times an infinite number is not itself.
    let mut product = (count > 3).then(|| Complex::new(T::one(), T::zero()));
    while rest != 0 {
        if rest & 1 == 1 {
            product = Some(product.map_or(square, |product| product * square));
        }
        (square, rest) = (square * square, rest >> 1);
    }
    product.unwrap_or(base)
}
