//! What the algorithms need of real and complex numbers.

use std::ops::{Add, Mul, Neg, Range, Sub};

use faer::c64;
use faer::traits::ComplexField;

use crate::lanes::InLanes;

pub(crate) trait Field:
    ComplexField<Real = f64>
    + InLanes
    + Copy
    + Default
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Neg<Output = Self>
    + 'static
{
    const ZERO: Self;
    const ONE: Self;

    /// The number with these parts. A real type drops `im`.
    fn from_parts(re: f64, im: f64) -> Self;
    fn complex(self) -> c64;
    fn modulus(self) -> f64;

    fn of(re: f64) -> Self {
        Self::from_parts(re, 0.0)
    }

    fn map_parts(self, f: impl Fn(f64) -> f64) -> Self {
        Self::from_parts(f(self.complex().re), f(self.complex().im))
    }

    fn conjugated(self) -> Self {
        Self::from_parts(self.complex().re, -self.complex().im)
    }

    fn times(self, factor: f64) -> Self {
        self.map_parts(|part| part * factor)
    }

    fn over(self, divisor: f64) -> Self {
        self.map_parts(|part| part / divisor)
    }

    fn reciprocal(self) -> Self {
        Self::recip_impl(&self)
    }

    /// The larger of the parts' magnitudes.
    fn size(self) -> f64 {
        let c64 { re, im } = self.complex();
        re.abs().max(im.abs())
    }
}

impl Field for f64 {
    const ZERO: Self = 0.0;
    const ONE: Self = 1.0;

    fn from_parts(re: f64, _: f64) -> Self {
        re
    }

    fn complex(self) -> c64 {
        c64::new(self, 0.0)
    }

    fn modulus(self) -> f64 {
        self.abs()
    }
}

impl Field for c64 {
    const ZERO: Self = c64::new(0.0, 0.0);
    const ONE: Self = c64::new(1.0, 0.0);

    fn from_parts(re: f64, im: f64) -> Self {
        c64::new(re, im)
    }

    fn complex(self) -> c64 {
        self
    }

    fn modulus(self) -> f64 {
        length(self.re, self.im)
    }
}

/// A sum of squares in this range has lost nothing to overflow or underflow.
const MODERATE: Range<f64> = 1e-280..1e280;

/// `hypot`, without its cost for numbers of moderate size.
#[inline]
pub(crate) fn length(x: f64, y: f64) -> f64 {
    let squares = x * x + y * y;
    if MODERATE.contains(&squares) { squares.sqrt() } else { x.hypot(y) }
}

/// The largest magnitude of a part, or NaN if any part is not finite.
pub(crate) fn largest<T: Field>(values: &[T]) -> f64 {
    const LANES: usize = 8;
    // A product with zero stays zero unless it meets NaN or infinity.
    let (mut most, mut zero) = ([0.0; LANES], [0.0; LANES]);
    let mut take = |values: &[T]| {
        for ((most, zero), value) in most.iter_mut().zip(&mut zero).zip(values) {
            let c64 { re, im } = value.complex();
            for part in [re, im].into_iter().take(if T::IS_REAL { 1 } else { 2 }) {
                *most = if part.abs() > *most { part.abs() } else { *most };
                *zero *= part;
            }
        }
    };
    let (chunks, rest) = values.as_chunks::<LANES>();
    chunks.iter().for_each(|chunk| take(chunk));
    take(rest);
    most.into_iter().fold(0.0, f64::max) + zero.into_iter().sum::<f64>()
}

/// The exponent of the power of two just below a finite `size`, within the range where that power
/// and its reciprocal are both normal.
pub(crate) fn exponent(size: f64) -> i32 {
    ((size.abs().to_bits() >> 52) as i32 - 1023).clamp(-1022, 1022)
}

/// Two to the power of an [`exponent`].
pub(crate) fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The power of two that brings a finite `size` near 1 when it is divided by it.
pub(crate) fn unit_of(size: f64) -> f64 {
    power_of_two(exponent(size))
}

/// Multiplies each of `values` by `factor`.
pub(crate) fn scale<T: Field>(values: &mut [T], factor: f64) {
    values.iter_mut().for_each(|value| *value = value.times(factor));
}

/// The Euclidean norm, without overflow or underflow on the way.
pub(crate) fn norm<T: Field>(values: &[T]) -> f64 {
    /// faer takes longer to start than so few take to sum.
    const FEW: usize = 16;
    let squares =
        (values.len() <= FEW).then(|| values.iter().map(|x| x.complex().norm_sqr()).sum());
    match squares.filter(|squares| MODERATE.contains(squares)) {
        Some(squares) => f64::sqrt(squares),
        None => faer::ColRef::from_slice(values).norm_l2(),
    }
}
