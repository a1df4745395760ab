//! Bool, integers, floats and complex numbers as elements.

use core::cmp::Ordering;
use core::fmt;

use half::f16;
use num_traits::Float;
use strida_platform::OnceCell;

use crate::element::dtype_of;
use crate::text::{parse_complex, parse_float, parse_integer, write_complex, write_float};
use crate::{Complex, DType, Element, FloatInfo, IntInfo, Kind, Number, Result, StorageOf, err};

/// NumPy's `complex64`: two `f32`.
#[allow(non_camel_case_types)]
pub type c64 = Complex<f32>;

/// NumPy's `complex128`: two `f64`.
#[allow(non_camel_case_types)]
pub type c128 = Complex<f64>;

/// The fourteen numeric dtypes, from bool to complex128, in the order in which promotion tries them.
///
/// ```
/// # use strida_dtype::numeric_dtypes;
/// let [first, .., last] = numeric_dtypes();
/// assert_eq!([first.name(), last.name()], ["bool", "complex128"]);
/// ```
pub fn numeric_dtypes() -> [DType; 14] {
    [
        bool::dtype(),
        i8::dtype(),
        u8::dtype(),
        i16::dtype(),
        u16::dtype(),
        i32::dtype(),
        u32::dtype(),
        i64::dtype(),
        u64::dtype(),
        f16::dtype(),
        f32::dtype(),
        f64::dtype(),
        c64::dtype(),
        c128::dtype(),
    ]
}

/// The items that all numeric elements spell alike.
macro_rules! numeric {
    ($name:literal, $code:literal, $kind:ident) => {
        const NAME: &'static str = $name;
        const KIND: Kind = Kind::$kind;
        const TYPE_CODE: Option<&'static str> = Some($code);
        const TEXT_WIDTH: Option<usize> = Some(text_width(Kind::$kind, size_of::<Self>()));

        fn to_number(&self) -> Option<Number> {
            Some((*self).into())
        }

        #[inline]
        fn dtype() -> DType {
            static DTYPE: OnceCell<DType> = OnceCell::new();
            DTYPE.get_or_init(dtype_of::<Self>).clone()
        }
    };
}

impl Element for bool {
    numeric!("bool", "b1", Bool);
    const STORAGE: StorageOf<Self> = StorageOf::boolean();

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        out.write_str(if *self { "True" } else { "False" })
    }

    /// As in Python, any text but the empty one is true, `"False"` included.
    fn parse(text: &str) -> Result<Self> {
        Ok(!text.is_empty())
    }

    fn compare(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }

    fn from_number(number: Number) -> Result<Self> {
        Ok(match number {
            Number::Int(whole) => whole != 0,
            _ => number.to_complex() != c128::ZERO,
        })
    }
}

macro_rules! integer {
    ($($ty:ty: $name:literal, $code:literal, $kind:ident;)+) => {$(
        impl Element for $ty {
            numeric!($name, $code, $kind);
            const STORAGE: StorageOf<Self> = StorageOf::numbers::<Self>();
            const INT_INFO: Option<IntInfo> = Some(IntInfo::new(Self::MIN as _, Self::MAX as _));

            fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
                write!(out, "{self}")
            }

            fn parse(text: &str) -> Result<Self> {
                parse_integer(text, $name)
            }

            fn compare(&self, other: &Self) -> Option<Ordering> {
                Some(self.cmp(other))
            }

            fn from_number(number: Number) -> Result<Self> {
                integer_from(number)
            }
        }
    )+};
}

integer! {
    i8: "int8", "i1", Int;
    i16: "int16", "i2", Int;
    i32: "int32", "i4", Int;
    i64: "int64", "i8", Int;
    u8: "uint8", "u1", UInt;
    u16: "uint16", "u2", UInt;
    u32: "uint32", "u4", UInt;
    u64: "uint64", "u8", UInt;
}

macro_rules! float {
    ($($ty:ty: $name:literal, $code:literal, $format:ident, $narrow:expr, $read:expr;)+) => {$(
        impl Element for $ty {
            numeric!($name, $code, Float);
            const STORAGE: StorageOf<Self> = StorageOf::numbers::<Self>();
            const FLOAT_INFO: Option<FloatInfo> = Some(FloatInfo::$format);

            fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
                write_float(f64::from(*self).into(), FloatInfo::$format, out)
            }

            fn parse(text: &str) -> Result<Self> {
                parse_float(text, $name).map($read)
            }

            fn compare(&self, other: &Self) -> Option<Ordering> {
                Some(nan_last(*self, *other))
            }

            fn is_missing(&self) -> bool {
                self.is_nan()
            }

            fn from_number(number: Number) -> Result<Self> {
                number.to_f64().map($narrow).ok_or_else(|| not_real(number, $name))
            }
        }
    )+};
}

// Text is read straight into a float32: by way of float64, `7.038531e-26` would be rounded twice.
float! {
    f16: "float16", "f2", HALF, f16_from_f64, f16_from_f64;
    f32: "float32", "f4", SINGLE, |x| x as f32, |x| x;
    f64: "float64", "f8", DOUBLE, |x| x, |x| x;
}

macro_rules! complex {
    ($($part:ty: $name:literal, $code:literal, $format:ident;)+) => {$(
        impl Element for Complex<$part> {
            numeric!($name, $code, Complex);
            const STORAGE: StorageOf<Self> = StorageOf::numbers::<$part>();
            const FLOAT_INFO: Option<FloatInfo> = Some(FloatInfo::$format);

            fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
                write_complex([self.re, self.im].map(|x| f64::from(x).into()), FloatInfo::$format, out)
            }

            fn parse(text: &str) -> Result<Self> {
                parse_complex(text, $name)
            }

            fn compare(&self, other: &Self) -> Option<Ordering> {
                let nans = |z: &Self| (z.re.is_nan(), z.im.is_nan());
                let parts = nan_last(self.re, other.re).then(nan_last(self.im, other.im));
                Some(nans(self).cmp(&nans(other)).then(parts))
            }

            fn is_missing(&self) -> bool {
                self.is_nan()
            }

            fn from_number(number: Number) -> Result<Self> {
                let z = number.to_complex();
                Ok(Self::new(z.re as $part, z.im as $part))
            }
        }
    )+};
}

complex! {
    f32: "complex64", "c8", SINGLE;
    f64: "complex128", "c16", DOUBLE;
}

/// The lengths that NumPy gives strings that numbers are cast to.
const fn text_width(kind: Kind, size: usize) -> usize {
    match kind {
        Kind::Bool => "False".len(),
        Kind::UInt => (1_u128 << (8 * size)).ilog10() as usize + 1,
        Kind::Int => text_width(Kind::UInt, size) + 1,
        Kind::Float => 32,
        _ => 64,
    }
}

fn nan_last<T: Float>(a: T, b: T) -> Ordering {
    a.partial_cmp(&b).unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
}

/// Truncates toward zero, and refuses what Python's `int` and NumPy's range check refuse.
#[inline]
fn integer_from<T: Element + TryFrom<i128>>(number: Number) -> Result<T> {
    let whole = match number {
        Number::Bool(b) => b.into(),
        Number::Int(n) => n,
        Number::Float(x) if x.is_nan() => {
            return Err(err!(Value, "cannot convert NaN to {}", T::NAME));
        }
        Number::BigInt(x) | Number::Float(x) => x as i128,
        Number::Complex(_) => return Err(not_real(number, T::NAME)),
    };
    T::try_from(whole)
        .map_err(|_| err!(Overflow, "the number {number} is out of bounds for {}", T::NAME))
}

pub(super) fn not_real(number: Number, name: &str) -> crate::Error {
    err!(DType, "cannot convert the complex number {number} to {name}; take its real part first")
}

/// The nearest float16, ties to even, with no double rounding.
///
/// ```
/// use strida_dtype::{f16, f16_from_f64};
///
/// let above_a_tie = 1.0 + 2_f64.powi(-11) + 2_f64.powi(-40);
/// assert_eq!(f16_from_f64(above_a_tie), f16::ONE + f16::EPSILON);
/// ```
#[inline]
pub fn f16_from_f64(x: f64) -> f16 {
    // The step to `f32` rounds to odd: its last bit records whether anything was dropped.
    const DROPPED: u64 = (1 << (f64::MANTISSA_DIGITS - f32::MANTISSA_DIGITS)) - 1;
    let bits = x.to_bits();
    let sticky = if bits & DROPPED == 0 { 0 } else { DROPPED + 1 };
    f16::from_f32(f64::from_bits(bits & !DROPPED | sticky) as f32)
}
