//! Ordinary cells, written straight to the bytes of their elements.
//!
//! A column's dtype is looked at once, and not for each cell. A cell that is declined here gets the
//! full rules of `cell`, which give the same value for every cell that is accepted.

use std::str::FromStr;

use bytemuck::Pod;
use strida_dtype::{Complex, DType, Element, Kind, c64, c128};

/// A built-in dtype in native byte order.
#[derive(Clone, Copy)]
pub(super) enum Direct {
    Integer(fn(&str, &mut [u8]) -> bool),
    Inexact(fn(&str, &mut [u8]) -> bool),
    Bytes,
    Unicode,
}

impl Direct {
    pub(super) fn of(dtype: &DType) -> Option<Self> {
        let numbers = [
            (DType::of::<f64> as fn() -> DType, Self::Inexact(float::<f64>)),
            (DType::of::<i64>, Self::Integer(integer::<i64>)),
            (DType::of::<f32>, Self::Inexact(float::<f32>)),
            (DType::of::<i32>, Self::Integer(integer::<i32>)),
            (DType::of::<i16>, Self::Integer(integer::<i16>)),
            (DType::of::<i8>, Self::Integer(integer::<i8>)),
            (DType::of::<u64>, Self::Integer(integer::<u64>)),
            (DType::of::<u32>, Self::Integer(integer::<u32>)),
            (DType::of::<u16>, Self::Integer(integer::<u16>)),
            (DType::of::<u8>, Self::Integer(integer::<u8>)),
            (DType::of::<c128>, Self::Inexact(complex::<f64>)),
            (DType::of::<c64>, Self::Inexact(complex::<f32>)),
        ];
        match dtype.string_len() {
            Some(_) if dtype.kind() == Kind::Bytes => Some(Self::Bytes),
            Some(_) => dtype.is_native().then_some(Self::Unicode),
            None => numbers.into_iter().find(|(own, _)| own() == *dtype).map(|found| found.1),
        }
    }

    pub(super) fn is_inexact(self) -> bool {
        matches!(self, Self::Inexact(_))
    }

    /// `None` for numbers.
    pub(super) fn bytes_per_character(self) -> Option<usize> {
        match self {
            Self::Bytes => Some(1),
            Self::Unicode => Some(size_of::<char>()),
            Self::Integer(_) | Self::Inexact(_) => None,
        }
    }

    /// Stores a finite number as Rust spells it, or as much of an ASCII string as fits. Tells whether
    /// `text` was one.
    #[inline]
    pub(super) fn store(self, text: &str, out: &mut [u8]) -> bool {
        let padded = text.bytes().chain(std::iter::repeat(0));
        match self {
            Self::Integer(store) | Self::Inexact(store) => return store(text, out),
            _ if !text.is_ascii() => return false,
            Self::Bytes => out.iter_mut().zip(padded).for_each(|(to, byte)| *to = byte),
            Self::Unicode => {
                let units = out.as_chunks_mut().0.iter_mut().zip(padded);
                units.for_each(|(to, byte)| *to = u32::from(byte).to_ne_bytes());
            }
        }
        true
    }
}

fn write<T: Pod>(value: Option<T>, out: &mut [u8]) -> bool {
    value.map(|value| out.copy_from_slice(bytemuck::bytes_of(&value))).is_some()
}

fn integer<T: Pod + FromStr>(text: &str, out: &mut [u8]) -> bool {
    write(text.parse::<T>().ok(), out)
}

fn is_finite(x: impl Into<f64>) -> bool {
    x.into().is_finite()
}

/// Columns of floats often hold counts, and one of up to seven digits is exact in either precision.
#[inline(always)]
fn real<T: FromStr + From<f32>>(text: &str) -> Option<T> {
    let digit =
        |sum: u32, byte: u8| byte.is_ascii_digit().then(|| 10 * sum + u32::from(byte - b'0'));
    let count = (1..8).contains(&text.len()).then(|| text.bytes().try_fold(0, digit)).flatten();
    count.map(|count| T::from(count as f32)).or_else(|| text.parse().ok())
}

fn float<T: Pod + FromStr + From<f32> + Into<f64>>(text: &str, out: &mut [u8]) -> bool {
    write(real::<T>(text).filter(|&x| is_finite(x)), out)
}

fn complex<T: Pod + FromStr + From<f32> + Into<f64>>(text: &str, out: &mut [u8]) -> bool
where
    Complex<T>: Element,
{
    let parts = match text.as_bytes() {
        // The grammars agree on a `j` that follows a digit, and on no underscore.
        [.., b'0'..=b'9', b'j'] | [.., b'0'..=b'9', b'j', b')'] if !text.contains('_') => {
            <Complex<T> as Element>::parse(text).ok().map(|z| [z.re, z.im])
        }
        _ => real(text).map(|re| [re, T::zeroed()]),
    };
    write(parts.filter(|parts| parts.iter().all(|&x| is_finite(x))), out)
}
