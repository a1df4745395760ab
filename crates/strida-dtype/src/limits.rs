//! The ranges and precisions of numeric dtypes.

#[allow(unused_imports)]
use strida_platform::float::*;

use crate::{DType, Element, LongDouble, Result, err};

/// The limits of a binary floating-point format, under the names that `numpy.finfo` gives them.
///
/// Values are given as the nearest `f64`. The range of a [`LongDouble`] may be beyond that, so it
/// has its own `MAX` and `MIN_POSITIVE`.
///
/// ```
/// use strida_dtype::{DType, finfo};
///
/// let single = finfo(&DType::of::<f32>())?;
/// assert_eq!((single.eps(), single.max()), (f32::EPSILON.into(), f32::MAX.into()));
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FloatInfo {
    nexp: u8,
    nmant: u8,
    bits: u8,
}

impl FloatInfo {
    /// The format of float16.
    pub const HALF: Self = Self::ieee::<5, 10>();
    /// The format of float32.
    pub const SINGLE: Self = Self::ieee::<8, 23>();
    /// The format of float64.
    pub const DOUBLE: Self = Self::ieee::<11, 52>();
    /// The format of longdouble on this platform.
    pub const LONG_DOUBLE: Self = LongDouble::FLOAT_INFO.unwrap();

    /// A format with 15 bits of exponent that takes `bits` in memory.
    pub(crate) const fn extended(nmant: u8, bits: u8) -> Self {
        Self { nexp: 15, nmant, bits }
    }

    /// A format in the manner of IEEE 754, with a sign and the given numbers of exponent and stored
    /// mantissa bits. Neither may exceed float64's.
    pub const fn ieee<const EXPONENT: u8, const MANTISSA: u8>() -> Self {
        const { assert!(2 <= EXPONENT && EXPONENT <= 11 && 1 <= MANTISSA && MANTISSA <= 52) };
        Self { nexp: EXPONENT, nmant: MANTISSA, bits: 1 + EXPONENT + MANTISSA }
    }

    /// The number of bits in all, with any padding.
    pub fn bits(self) -> u32 {
        self.bits.into()
    }

    /// The number of bits in the exponent.
    pub fn nexp(self) -> u32 {
        self.nexp.into()
    }

    /// The number of stored bits in the mantissa.
    pub fn nmant(self) -> u32 {
        self.nmant.into()
    }

    /// The least power of two that overflows.
    pub fn maxexp(self) -> i32 {
        1 << (self.nexp - 1)
    }

    /// The power of two that is the smallest normal number.
    pub fn minexp(self) -> i32 {
        2 - self.maxexp()
    }

    /// The gap between 1 and the next number above it.
    pub fn eps(self) -> f64 {
        power_of_two(-i32::from(self.nmant))
    }

    /// The gap between 1 and the next number below it.
    pub fn epsneg(self) -> f64 {
        self.eps() / 2.0
    }

    /// The largest finite number.
    pub fn max(self) -> f64 {
        (2.0 - self.eps()) * power_of_two(self.maxexp() - 1)
    }

    /// The most negative finite number.
    pub fn min(self) -> f64 {
        -self.max()
    }

    /// The smallest positive number with full precision, which NumPy also calls `tiny`.
    pub fn smallest_normal(self) -> f64 {
        power_of_two(self.minexp())
    }

    /// The smallest positive number.
    pub fn smallest_subnormal(self) -> f64 {
        self.smallest_normal() * self.eps()
    }

    /// The number of decimal digits that can be relied on.
    pub fn precision(self) -> u32 {
        (1_u128 << self.nmant).ilog10()
    }

    /// Ten to the power of minus the [precision](Self::precision), rounded to this format.
    pub fn resolution(self) -> f64 {
        let exact = 1.0 / 10_u128.pow(self.precision()) as f64;
        let gap = power_of_two((exact.log2().floor() as i32).max(self.minexp())) * self.eps();
        (exact / gap).round_ties_even() * gap
    }
}

/// Exact for normal results, which `powi` does not promise. Others are zero or infinite.
fn power_of_two(exponent: i32) -> f64 {
    f64::from_bits(((exponent + 1023).clamp(0, 2047) as u64) << 52)
}

/// The range of an integer dtype, as `numpy.iinfo`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntInfo {
    min: i128,
    max: i128,
}

impl IntInfo {
    /// The integers from `min` to `max`, both included.
    pub const fn new(min: i128, max: i128) -> Self {
        Self { min, max }
    }

    /// The number of bits that it takes to tell the values apart.
    pub fn bits(self) -> u32 {
        u128::BITS - self.max.abs_diff(self.min).leading_zeros()
    }

    /// The least value.
    pub fn min(self) -> i128 {
        self.min
    }

    /// The greatest value.
    pub fn max(self) -> i128 {
        self.max
    }
}

/// The limits of a floating-point dtype, or of the parts of a complex one.
///
/// ```
/// # use strida_dtype::finfo;
/// assert_eq!(finfo(&"float16".parse()?)?.max(), 65504.0);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn finfo(dtype: &DType) -> Result<FloatInfo> {
    let info = dtype.behaviour().float_info();
    info.ok_or_else(|| err!(Value, "finfo takes a float or complex dtype, not {dtype}"))
}

impl DType {
    /// Whether this is a real floating-point type narrower than float32, such as float16 or
    /// bfloat16. Sums and products of such types should accumulate in float32.
    #[inline]
    pub fn is_half_size_float(&self) -> bool {
        self.kind() == crate::Kind::Float
            && self.itemsize() < size_of::<f32>()
            && finfo(self).is_ok()
    }
}

/// The range of an integer dtype.
///
/// ```
/// # use strida_dtype::{DType, iinfo};
/// let limits = iinfo(&DType::of::<i8>())?;
/// assert_eq!((limits.min(), limits.max()), (-128, 127));
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn iinfo(dtype: &DType) -> Result<IntInfo> {
    let info = dtype.behaviour().int_info();
    info.ok_or_else(|| err!(Value, "iinfo takes an integer dtype, not {dtype}"))
}
