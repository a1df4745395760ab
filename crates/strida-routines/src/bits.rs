//! Bools as the bits of bytes, and back.

use std::str::FromStr;

use multiversion::multiversion;
use strida_array::{
    Array, ArrayLike, ArrayRef, Casting, DType, Error, IntoAxes, Order, Result, asarray, zeros,
};
use strida_dtype::{Kind, ensure, err};
use strida_iter::Job;
use strida_iter::raw::OneBlock;
use strida_layout::normalize_axis;

/// The rough time per element, in nanoseconds.
const COST: f32 = 0.1;
/// A job buffers whole lanes, so longer ones are taken in pieces of this many elements.
const PIECE: usize = 1 << 17;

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
    /// The bit of each of a byte's eight elements, as the bytes of a little-endian word.
    const fn places(self) -> u64 {
        match self {
            Self::Big => 0x0102_0408_1020_4080,
            Self::Little => 0x8040_2010_0804_0201,
        }
    }

    /// Each step doubles the number of elements that the lowest byte holds.
    #[inline(always)]
    fn pack(self, elements: [u8; 8]) -> u8 {
        let word = match self {
            Self::Big => u64::from_be_bytes(elements),
            Self::Little => u64::from_le_bytes(elements),
        };
        [7, 14, 28].into_iter().fold(truths(word), |bits, shift| bits | bits >> shift) as u8
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
fn pack_all(order: BitOrder, groups: &[[u8; 8]], bytes: &mut [u8]) {
    let pairs = bytes.iter_mut().zip(groups);
    match order {
        BitOrder::Big => pairs.for_each(|(byte, &group)| *byte = BitOrder::Big.pack(group)),
        BitOrder::Little => pairs.for_each(|(byte, &group)| *byte = BitOrder::Little.pack(group)),
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
fn unpack_all(order: BitOrder, bytes: &[u8], groups: &mut [[u8; 8]]) {
    let places = order.places();
    for (group, &byte) in groups.iter_mut().zip(bytes) {
        let half = u64::from(byte) * (ONES >> 32);
        *group = truths((half << 32 | half) & places).to_le_bytes();
    }
}

const ONES: u64 = u64::MAX / 0xff;

/// 1 in each byte that is not zero.
#[inline]
const fn truths(bytes: u64) -> u64 {
    (((bytes & (0x7f * ONES)) + 0x7f * ONES) | bytes) >> 7 & ONES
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
    let length = |len: usize| len.div_ceil(8);
    let bytes = if dtype.itemsize() == 1 { dtype.clone() } else { DType::of::<bool>() };
    by_lanes(array, bytes, axis, length, |bits, bytes| {
        let (whole, rest) = bits.as_chunks();
        pack_all(order, whole, bytes);
        if let Some(last) = bytes.get_mut(whole.len()) {
            *last = order.pack(std::array::from_fn(|at| rest.get(at).copied().unwrap_or(0)));
        }
    })
}

/// The bits of an array of `uint8`, as eight zeros or ones for each byte along `axis`.
///
/// ```
/// # use strida::{BitOrder, prelude::*};
/// assert_eq!(strida::unpackbits([5_u8], .., BitOrder::Big)?, array![0, 0, 0, 0, 0, 1, 0, 1]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn unpackbits(array: impl ArrayLike, axis: impl IntoAxes, order: BitOrder) -> Result<Array> {
    unpacked(&asarray(&array)?, axis.into_axes().single()?, order)
}

fn unpacked(array: &ArrayRef, axis: Option<isize>, order: BitOrder) -> Result<Array> {
    let dtype = array.dtype();
    ensure!(dtype.holds::<u8>(), DType, "only uint8 can be unpacked into bits, not {dtype}");
    let length = |len: usize| len.saturating_mul(8);
    by_lanes(array, DType::of::<u8>(), axis, length, |bytes, bits| {
        unpack_all(order, bytes, bits.as_chunks_mut().0);
    })
}

/// Bytes whose lanes `convert` writes from those of `array`, seen as a `dtype` of one byte. `length`
/// gives the length of the new lanes from that of the old.
fn by_lanes(
    array: &ArrayRef,
    dtype: DType,
    axis: Option<isize>,
    length: impl Fn(usize) -> usize + Sync,
    convert: impl Fn(&[u8], &mut [u8]) + Sync,
) -> Result<Array> {
    // A copy that flattening takes is made of bytes.
    let array = match axis.is_some() || array.ndim() <= 1 {
        true => array.atleast_1d()?.into(),
        false if array.flags().c_contiguous() => array.ravel()?,
        false => array.astype_with(&dtype, Order::C, Casting::Unsafe)?.into_reshape(-1)?.into(),
    };
    let axis = normalize_axis(axis.unwrap_or(0), array.ndim())?;
    let (mut shape, from) = (array.shape().to_vec(), array.shape()[axis]);
    shape[axis] = length(from);
    let mut result = zeros(shape, DType::of::<u8>())?;
    if result.is_empty() {
        return Ok(result);
    }
    let each_lane = |len: usize, sources: &[u8], targets: &mut [u8]| {
        let pairs = sources.chunks_exact(len).zip(targets.chunks_exact_mut(length(len)));
        pairs.for_each(|(source, target)| convert(source, target));
    };
    let is_ready =
        axis + 1 == array.ndim() && array.flags().c_contiguous() && array.dtype().is(&dtype);
    if is_ready && OneBlock::admits(array.size(), COST) {
        each_lane(from, array.operand().as_bytes()?, result.operand_mut().as_bytes_mut()?);
        return Ok(result);
    }
    for start in (0..from).step_by(PIECE) {
        let end = from.min(start + PIECE);
        let source = array.slice_axis(axis, start..end)?;
        let mut target = result.slice_axis_mut(axis, length(start)..length(end))?;
        let job = Job::new().read_as(source.operand(), dtype.clone()).write(target.operand_mut());
        job.casting(Casting::Unsafe).cost(COST).lanes(axis as isize, |batch| {
            each_lane(end - start, batch.input(0).as_bytes()?, batch.output(0).as_bytes_mut()?);
            Ok(())
        })?;
    }
    Ok(result)
}
