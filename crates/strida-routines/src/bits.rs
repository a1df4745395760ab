//! Bools as the bits of bytes, and back.

use std::str::FromStr;

use strida_array::{
    Array, ArrayLike, ArrayRef, Casting, CowArray, DType, Error, IntoAxes, Result, asarray, zeros,
};
use strida_dtype::{Kind, ensure, err};

use crate::convert::dense;

/// Which end of a byte the first of its eight elements is at.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum BitOrder {
    /// The most significant bit.
    #[default]
    Big,
    /// The least significant bit.
    Little,
}

/// Reads `big` or `little`.
impl FromStr for BitOrder {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "big" => Ok(Self::Big),
            "little" => Ok(Self::Little),
            _ => Err(err!(Value, "the bit order must be 'big' or 'little', not '{name}'")),
        }
    }
}

impl BitOrder {
    /// Turns a byte from this order to the little one, or back.
    fn turn(self, byte: u8) -> u8 {
        if self == Self::Big { byte.reverse_bits() } else { byte }
    }
}

/// Bools or integers as bytes, eight to each along `axis`, with a set bit for each that is not zero.
/// The last byte is filled up with zeros. With `..` for the axis, the array is flattened first.
///
/// ```
/// use strida::{BitOrder, prelude::*};
///
/// let bytes = strida::packbits([1, 0, 1], .., BitOrder::Big)?;
/// assert_eq!(bytes, array![0b1010_0000]);
/// assert_eq!(strida::unpackbits(bytes, .., BitOrder::Little)?, array![0, 0, 0, 0, 0, 1, 0, 1]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn packbits(array: impl ArrayLike, axis: impl IntoAxes, order: BitOrder) -> Result<Array> {
    packed(&asarray(&array)?, axis.into_axes().single()?, order)
}

fn packed(array: &ArrayRef, axis: Option<isize>, order: BitOrder) -> Result<Array> {
    let (dtype, kind) = (array.dtype(), array.dtype().kind());
    ensure!(kind == Kind::Bool || kind.is_integer(), DType, "cannot pack the bits of {dtype}");
    let truths = dense(array, &DType::of::<bool>(), Casting::Unsafe)?;
    let length = |len: usize| len.div_ceil(8);
    by_lanes(&truths.view_as(DType::of::<u8>())?, axis, length, |bits, bytes| {
        for (byte, bits) in bytes.iter_mut().zip(bits.chunks(8)) {
            let little = bits.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit != 0));
            *byte = order.turn(little);
        }
    })
}

/// The bits of an array of `uint8`, as eight zeros or ones for each byte along `axis`.
pub fn unpackbits(array: impl ArrayLike, axis: impl IntoAxes, order: BitOrder) -> Result<Array> {
    unpacked(&asarray(&array)?, axis.into_axes().single()?, order)
}

fn unpacked(array: &ArrayRef, axis: Option<isize>, order: BitOrder) -> Result<Array> {
    let dtype = array.dtype();
    ensure!(dtype.holds::<u8>(), DType, "only uint8 can be unpacked into bits, not {dtype}");
    let length = |len: usize| len.saturating_mul(8);
    by_lanes(array, axis, length, |bytes, bits| {
        for (&byte, bits) in bytes.iter().zip(bits.as_chunks_mut::<8>().0) {
            let little = order.turn(byte);
            *bits = std::array::from_fn(|place| little >> place & 1);
        }
    })
}

/// Bytes whose lanes `convert` writes from those of `bytes`, and whose `length` follows from theirs.
fn by_lanes(
    bytes: &ArrayRef,
    axis: Option<isize>,
    length: impl Fn(usize) -> usize,
    convert: impl Fn(&[u8], &mut [u8]),
) -> Result<Array> {
    let lanes: CowArray<'_> = match axis {
        Some(axis) => bytes.atleast_1d()?.moveaxis(axis, -1)?.into(),
        None => bytes.ravel()?,
    };
    let (lanes, last) = (dense(&lanes, bytes.dtype(), Casting::No)?, lanes.ndim() - 1);
    let (from, to) = (lanes.shape()[last], length(lanes.shape()[last]));
    let mut result = zeros([&lanes.shape()[..last], &[to]].concat(), bytes.dtype())?;
    let targets = result.as_slice_mut::<u8>()?.chunks_exact_mut(to.max(1));
    lanes.as_slice::<u8>()?.chunks_exact(from.max(1)).zip(targets).for_each(|(a, b)| convert(a, b));
    let result = result.into_moveaxis(-1, axis.unwrap_or(0))?;
    if result.flags().c_contiguous() { Ok(result) } else { result.copy() }
}
