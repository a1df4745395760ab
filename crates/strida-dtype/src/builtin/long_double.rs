//! C's `long double`, computed in software.
//!
//! It is x87's 80 bits on x86, IEEE's 128 on most other 64-bit systems, and no more than a
//! `double` on Windows and on Apple's Arm. The x87 format is stored with padding, which holds
//! anything in what C wrote. Reading ignores the padding, and writing zeroes it.

use core::cmp::Ordering;
use core::fmt;
use core::str::FromStr;

use bytemuck::{Pod, Zeroable, bytes_of, bytes_of_mut};
use rustc_apfloat::ieee::Double;
use rustc_apfloat::{Float, FloatConvert};

use super::numbers::not_real;
use crate::text::{parse_complex, parse_float, write_complex, write_float};
use crate::{
    Complex, DType, Element, Error, FloatInfo, Item, Kind, Number, Result, StorageOf, err,
};

pub use platform::{LongDouble, Soft};

#[cfg(all(
    any(target_arch = "x86", target_arch = "x86_64"),
    not(any(windows, target_os = "android"))
))]
mod platform {
    pub use super::Extended as LongDouble;
    /// The software float of the same format.
    pub type Soft = rustc_apfloat::ieee::X87DoubleExtended;
}

#[cfg(not(all(
    any(target_arch = "x86", target_arch = "x86_64"),
    not(any(windows, target_os = "android"))
)))]
mod platform {
    #[cfg(all(
        target_pointer_width = "64",
        not(any(windows, target_vendor = "apple", target_arch = "powerpc64"))
    ))]
    pub use super::Extended as LongDouble;
    /// C's `long double`, which is a `double` on this platform.
    #[cfg(not(all(
        target_pointer_width = "64",
        not(any(windows, target_vendor = "apple", target_arch = "powerpc64"))
    )))]
    pub type LongDouble = f64;
    /// The software float of the same format.
    pub type Soft = rustc_apfloat::ieee::Quad;
}

#[cfg(target_arch = "x86")]
type Bits = [u32; 3];
#[cfg(not(target_arch = "x86"))]
type Bits = u128;

const SIZE: usize = size_of::<Bits>();
const USED_BITS: u128 = u128::MAX >> (128 - Soft::BITS);
const FORMAT: FloatInfo = FloatInfo::extended(Soft::PRECISION as u8 - 1, 8 * SIZE as u8);

/// C's `long double`, the element of NumPy's `longdouble`. `Complex<LongDouble>` is that of
/// `clongdouble`. On a platform where it is no wider than a `double`, this is `f64`.
///
/// It converts, compares and prints. For arithmetic, use arrays.
///
/// ```
/// use strida_dtype::{DType, LongDouble};
///
/// assert_eq!("longdouble".parse::<DType>()?, DType::of::<LongDouble>());
/// assert!("0.75".parse::<LongDouble>().unwrap() > LongDouble::from(0.5));
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct Extended(Bits);

// SAFETY: it is a transparent integer, or array of integers.
unsafe impl Zeroable for Extended {}
// SAFETY: as for `Zeroable`.
unsafe impl Pod for Extended {}

/// The real and the complex dtype of [`LongDouble`], unless it is just `f64` on this platform.
///
/// ```
/// # use strida_dtype::{DType, LongDouble, long_double_dtypes};
/// match long_double_dtypes() {
///     Some([real, _complex]) => assert_eq!(real, DType::of::<LongDouble>()),
///     None => assert_eq!(DType::of::<LongDouble>(), DType::of::<f64>()),
/// }
/// ```
pub fn long_double_dtypes() -> Option<[DType; 2]> {
    (size_of::<LongDouble>() == SIZE).then(|| [Extended::dtype(), Complex::<Extended>::dtype()])
}

impl DType {
    /// Whether this is one of the [`long_double_dtypes`], in either byte order. Their values do
    /// not fit a [`Number`].
    #[inline]
    pub fn is_long_double(&self) -> bool {
        // Where this is false, the linker can drop all the code for them.
        size_of::<LongDouble>() == SIZE
            && (self.storage().is_type::<Extended>()
                || self.storage().is_type::<Complex<Extended>>())
    }
}

impl Extended {
    /// The largest finite value.
    pub const MAX: Self = Self::normal(0x7ffe, u128::MAX);
    /// The smallest positive value with full precision.
    pub const MIN_POSITIVE: Self = Self::normal(1, 0);

    /// The positive value with this biased exponent and the low bits of `fraction`.
    const fn normal(exponent: u128, fraction: u128) -> Self {
        let (stored, one) = (Soft::BITS - 16, 1 << (Soft::PRECISION - 1));
        // Only x87 stores the leading one.
        let bits = (exponent << stored) | ((one | (fraction % one)) % (1 << stored));
        // SAFETY: any bytes are a value, and it is no larger than `bits`.
        unsafe { core::mem::transmute_copy(&bits) }
    }

    /// The value of an element of either dtype.
    pub(crate) fn parts(item: Item<'_>) -> Option<Complex<Self>> {
        match item.dtype().kind() {
            _ if !item.dtype().is_long_double() => None,
            Kind::Complex => item.get().ok(),
            _ => Some(Complex::new(item.get().ok()?, Self::default())),
        }
    }

    /// The bits of the value, without padding: 80 in x87's format, or 128 in IEEE's.
    #[inline]
    pub fn to_bits(self) -> u128 {
        let mut bits = 0_u128;
        bytes_of_mut(&mut bits)[..SIZE].copy_from_slice(bytes_of(&self));
        bits & USED_BITS
    }

    /// The value with these [bits](Self::to_bits). Any higher ones are ignored.
    #[inline]
    pub fn from_bits(bits: u128) -> Self {
        bytemuck::pod_read_unaligned(&bytes_of(&(bits & USED_BITS))[..SIZE])
    }

    /// An integer that orders as the value does, unless that is a NaN or has one of x87's odd encodings.
    #[inline]
    fn rank(self) -> Option<i128> {
        let (bits, stored) = (self.to_bits(), Soft::BITS - 16);
        let size = bits & (USED_BITS >> 1);
        let is_x87 = stored == Soft::PRECISION;
        let is_canonical = !is_x87 || (size >> (stored - 1) & 1 == 1) == (size >> stored != 0);
        let is_number = size <= (0x7fff << stored) | (u128::from(is_x87) << (stored - 1));
        let rank = if size == bits { size as i128 } else { -(size as i128) };
        (is_canonical && is_number).then_some(rank)
    }

    pub(crate) fn soft(self) -> Soft {
        Soft::from_bits(self.to_bits())
    }

    fn from_soft(value: Soft) -> Self {
        Self::from_bits(value.to_bits())
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        let near: Double = self.soft().convert(&mut false).value;
        f64::from_bits(near.to_bits() as u64)
    }
}

impl From<f64> for Extended {
    fn from(x: f64) -> Self {
        if x.is_nan() {
            // Converting an `f64` NaN would leave out x87's leading one, which makes it invalid.
            let nan = if x.is_sign_negative() { -Soft::NAN } else { Soft::NAN };
            return Self::from_soft(nan);
        }
        Self::from_soft(Double::from_bits(x.to_bits().into()).convert(&mut false).value)
    }
}

/// Reads what `f64` reads, and rounds once.
impl FromStr for Extended {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let unreadable = || err!(Value, "could not convert {text:?} to longdouble");
        let double: f64 = text.parse().map_err(|_| unreadable())?;
        if text.contains(['n', 'N']) {
            return Ok(double.into());
        }
        text.parse().map(Self::from_soft).map_err(|_| unreadable())
    }
}

impl PartialEq for Extended {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Extended {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        match (self.rank(), other.rank()) {
            (Some(a), Some(b)) => Some(a.cmp(&b)),
            _ => self.soft().partial_cmp(&other.soft()),
        }
    }
}

/// The fewest digits that read back as the same value.
impl fmt::Display for Extended {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.format(f)
    }
}

impl fmt::Debug for Extended {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.format(f)
    }
}

// Neither element has `to_number`, since a `Number` would round it to float64.
impl Element for Extended {
    const NAME: &'static str = if SIZE == 12 { "float96" } else { "float128" };
    const STORAGE: StorageOf<Self> = StorageOf::numbers::<Self>();
    const KIND: Kind = Kind::Float;
    const TYPE_CODE: Option<&'static str> = Some(if SIZE == 12 { "f12" } else { "f16" });
    const FLOAT_INFO: Option<FloatInfo> = Some(FORMAT);
    const TEXT_WIDTH: Option<usize> = Some(48);

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        write_float((*self).into(), FORMAT, out)
    }

    fn parse(text: &str) -> Result<Self> {
        parse_float(text, Self::NAME)
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        self.partial_cmp(other).or_else(|| Some(self.is_missing().cmp(&other.is_missing())))
    }

    fn is_missing(&self) -> bool {
        self.soft().is_nan()
    }

    fn from_number(number: Number) -> Result<Self> {
        match number {
            Number::Int(n) => Ok(Self::from_soft(Soft::from_i128(n).value)),
            Number::BigInt(_) => Err(err!(
                Overflow,
                "a bare integer beyond 128 bits has only the precision of float64; \
                 convert {number} to longdouble first"
            )),
            _ => number.to_f64().map(Self::from).ok_or_else(|| not_real(number, Self::NAME)),
        }
    }
}

impl Element for Complex<Extended> {
    const NAME: &'static str = if SIZE == 12 { "complex192" } else { "complex256" };
    const STORAGE: StorageOf<Self> = StorageOf::numbers::<Extended>();
    const KIND: Kind = Kind::Complex;
    const TYPE_CODE: Option<&'static str> = Some(if SIZE == 12 { "c24" } else { "c32" });
    const FLOAT_INFO: Option<FloatInfo> = Some(FORMAT);
    const TEXT_WIDTH: Option<usize> = Some(96);

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        write_complex([self.re.into(), self.im.into()], FORMAT, out)
    }

    fn parse(text: &str) -> Result<Self> {
        parse_complex(text, Self::NAME)
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        let nans = |z: &Self| (z.re.is_missing(), z.im.is_missing());
        let parts = self.re.compare(&other.re)?.then(self.im.compare(&other.im)?);
        Some(nans(self).cmp(&nans(other)).then(parts))
    }

    fn is_missing(&self) -> bool {
        self.re.is_missing() || self.im.is_missing()
    }

    fn from_number(number: Number) -> Result<Self> {
        Ok(match number {
            Number::Complex(z) => Self::new(z.re.into(), z.im.into()),
            real => Self::new(Extended::from_number(real)?, Extended::default()),
        })
    }
}
