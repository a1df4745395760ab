//! Bare numbers, which have a kind but no dtype.

use core::fmt;

use crate::{Class, Complex, DType, Element, c128};

/// A bare number, like Python's `int`, `float` or `complex`.
///
/// It is weak in promotion (NEP 50): next to an array of its own kind or a higher one, it takes
/// that array's dtype, whatever its value and whatever Rust type it came from.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Number {
    /// True or false. There is only one boolean dtype, so this is not weak.
    Bool(bool),
    /// An integer.
    Int(i128),
    /// An integer beyond `i128`, as the nearest float.
    BigInt(f64),
    /// A real number.
    Float(f64),
    /// A complex number.
    Complex(c128),
}

impl Number {
    /// The class that stands for this number in promotion and dispatch.
    #[inline]
    pub fn class(self) -> Class {
        match self {
            Self::Bool(_) => DType::of::<bool>().class(),
            Self::Int(_) | Self::BigInt(_) => Class::WEAK_INT,
            Self::Float(_) => Class::WEAK_FLOAT,
            Self::Complex(_) => Class::WEAK_COMPLEX,
        }
    }

    /// The dtype that the number gets on its own: bool, int64 (uint64 if only that holds it),
    /// float64 or complex128.
    pub fn default_dtype(self) -> DType {
        match self {
            Self::Bool(_) => DType::of::<bool>(),
            Self::Int(n) if i64::try_from(n).is_err() && u64::try_from(n).is_ok() => {
                DType::of::<u64>()
            }
            Self::Int(_) | Self::BigInt(_) => DType::of::<i64>(),
            Self::Float(_) => DType::of::<f64>(),
            Self::Complex(_) => DType::of::<c128>(),
        }
    }

    /// The nearest complex number.
    #[inline]
    pub fn to_complex(self) -> c128 {
        match self {
            Self::Bool(b) => f64::from(u8::from(b)).into(),
            // The conversion from `i64` is one instruction; from `i128` it is a library call.
            Self::Int(n) => i64::try_from(n).map_or_else(|_| wide_to_f64(n), |n| n as f64).into(),
            Self::BigInt(x) | Self::Float(x) => x.into(),
            Self::Complex(z) => z,
        }
    }

    /// The nearest float, unless the number is complex.
    #[inline]
    pub fn to_f64(self) -> Option<f64> {
        (!matches!(self, Self::Complex(_))).then(|| self.to_complex().re)
    }
}

#[cold]
fn wide_to_f64(n: i128) -> f64 {
    n as f64
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(b) => b.format(f),
            Self::Int(n) => n.fmt(f),
            Self::BigInt(x) | Self::Float(x) => x.format(f),
            Self::Complex(z) => z.format(f),
        }
    }
}

macro_rules! number_from {
    ($($ty:ty),+ => |$x:ident| $number:expr) => {$(
        impl From<$ty> for Number {
            #[inline]
            fn from($x: $ty) -> Self {
                $number
            }
        }
    )+};
}

number_from!(bool => |b| Self::Bool(b));
number_from!(i8, i16, i32, i64, u8, u16, u32, u64 => |n| Self::Int(n.into()));
number_from!(isize, usize => |n| Self::Int(n as i128));
number_from!(i128 => |n| Self::Int(n));
number_from!(u128 => |n| n.try_into().map_or(Self::BigInt(n as f64), Self::Int));
number_from!(half::f16, f32 => |x| Self::Float(x.into()));
number_from!(f64 => |x| Self::Float(x));
number_from!(Complex<f32> => |z| Self::Complex(Complex::new(z.re.into(), z.im.into())));
number_from!(Complex<f64> => |z| Self::Complex(z));
