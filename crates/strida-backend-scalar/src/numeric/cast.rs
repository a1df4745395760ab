//! Casts between numeric dtypes.
//!
//! A source widens exactly to one of four types, and the target rounds once from there.
//!
//! A float becomes an integer as it does in NumPy on x86-64, on every machine:
//!
//! - It is truncated towards zero, to int64 for a 64-bit target and to int32 for the others.
//! - NaN, or a value out of that type's range, gives the type's minimum and raises "invalid".
//! - uint32 and uint64 also take the values in the upper half of their own range, and give 0 and
//!   raise "invalid" above it.
//! - The result then wraps to the target, so -1.0 is 255 as a uint8.

use bytemuck::Pod;
use strida_dtype::{Complex, f16, f16_from_f64};
use strida_kernel::FpFlags;

use super::each::{Bool, Flagged, flag_if};
use super::via_float32::rounding_errors;

#[inline]
pub(crate) fn convert<A: Source, B: Target>(value: A) -> Flagged<B> {
    value.to()
}

pub(crate) trait Source: Pod {
    fn to<T: Target>(self) -> Flagged<T>;
}

pub(crate) trait Target: Pod {
    fn from_signed(value: i64) -> Flagged<Self>;
    fn from_unsigned(value: u64) -> Flagged<Self>;
    fn from_real(value: f64) -> Flagged<Self>;

    #[inline]
    fn from_complex(re: f64, _im: f64) -> Flagged<Self> {
        Self::from_real(re)
    }
}

macro_rules! sources {
    ($($($type:ty),+ => |$x:ident| $method:ident($($part:expr),+);)+) => {$(sources!(@ $($type),+ => $x $method ($($part),+));)+};
    (@ $($type:ty),+ => $x:ident $method:ident $parts:tt) => {$(
        impl Source for $type {
            #[inline]
            fn to<T: Target>(self) -> Flagged<T> {
                let $x = self;
                T::$method $parts
            }
        }
    )+};
}

sources! {
    Bool => |x| from_signed(x.get().into());
    i8, i16, i32, u8, u16, u32 => |x| from_signed(x.into());
    i64 => |x| from_signed(x);
    u64 => |x| from_unsigned(x);
    f16 => |x| from_real(x.to_f32().into());
    f32 => |x| from_real(x.into());
    f64 => |x| from_real(x);
    Complex<f32> => |z| from_complex(z.re.into(), z.im.into());
    Complex<f64> => |z| from_complex(z.re, z.im);
}

#[inline]
fn exact<T>(value: T) -> Flagged<T> {
    Flagged(value, FpFlags::NONE)
}

macro_rules! targets {
    ($($type:ty: |$x:ident| $from_real:expr;)+) => {$(
        #[allow(clippy::unnecessary_cast)]
        impl Target for $type {
            #[inline]
            fn from_signed(value: i64) -> Flagged<Self> {
                exact(value as Self)
            }

            #[inline]
            fn from_unsigned(value: u64) -> Flagged<Self> {
                exact(value as Self)
            }

            #[inline]
            fn from_real($x: f64) -> Flagged<Self> {
                let Flagged(value, flags) = $from_real;
                Flagged(value as Self, flags)
            }
        }
    )+};
}

targets! {
    i8: |x| truncate::<32>(x);
    u8: |x| truncate::<32>(x);
    i16: |x| truncate::<32>(x);
    u16: |x| truncate::<32>(x);
    i32: |x| truncate::<32>(x);
    u32: |x| truncate_unsigned::<32>(x);
    i64: |x| truncate::<64>(x);
    u64: |x| truncate_unsigned::<64>(x);
    f32: |x| exact(x);
    f64: |x| exact(x);
}

/// To a signed integer of `BITS` bits.
#[inline]
fn truncate<const BITS: u32>(x: f64) -> Flagged<i64> {
    let minimum = i64::MIN >> (64 - BITS);
    let limit = -(minimum as f64);
    // With 64 bits, subtracting 1 changes nothing, hence the second test.
    let fits = (x < limit) & ((x > -limit - 1.0) | (x == -limit));
    let x = if fits { x } else { -limit };
    // SAFETY: the whole part of either value fits. Only the narrower conversion has a vector form.
    let whole = unsafe {
        if BITS == 32 { x.to_int_unchecked::<i32>().into() } else { x.to_int_unchecked() }
    };
    Flagged(whole, flag_if(!fits, FpFlags::INVALID))
}

#[inline]
fn truncate_unsigned<const BITS: u32>(x: f64) -> Flagged<i64> {
    let half = (1_u64 << (BITS - 1)) as f64;
    let upper = x >= half;
    let Flagged(whole, flags) = truncate::<BITS>(if upper { x - half } else { x });
    Flagged(whole ^ i64::from(upper) << (BITS - 1), flags)
}

impl Target for Bool {
    #[inline]
    fn from_signed(value: i64) -> Flagged<Self> {
        exact(Self::new(value != 0))
    }

    #[inline]
    fn from_unsigned(value: u64) -> Flagged<Self> {
        exact(Self::new(value != 0))
    }

    #[inline]
    fn from_real(value: f64) -> Flagged<Self> {
        exact(Self::new(value != 0.0))
    }

    #[inline]
    fn from_complex(re: f64, im: f64) -> Flagged<Self> {
        exact(Self::new((re.to_bits() | im.to_bits()) << 1 != 0))
    }
}

/// An integer that float64 cannot hold is far past the largest float16, so these round once too.
impl Target for f16 {
    #[inline]
    fn from_signed(value: i64) -> Flagged<Self> {
        Self::from_real(value as f64)
    }

    #[inline]
    fn from_unsigned(value: u64) -> Flagged<Self> {
        Self::from_real(value as f64)
    }

    fn from_real(value: f64) -> Flagged<Self> {
        let rounded = f16_from_f64(value);
        Flagged(rounded, rounding_errors(value, rounded))
    }
}

impl<T: Target> Target for Complex<T> {
    #[inline]
    fn from_signed(value: i64) -> Flagged<Self> {
        exact(Self::new(T::from_signed(value).0, T::zeroed()))
    }

    #[inline]
    fn from_unsigned(value: u64) -> Flagged<Self> {
        exact(Self::new(T::from_unsigned(value).0, T::zeroed()))
    }

    #[inline]
    fn from_real(value: f64) -> Flagged<Self> {
        Self::from_complex(value, 0.0)
    }

    #[inline]
    fn from_complex(re: f64, im: f64) -> Flagged<Self> {
        exact(Self::new(T::from_real(re).0, T::from_real(im).0))
    }
}
