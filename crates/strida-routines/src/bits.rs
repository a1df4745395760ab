//! Bools as the bits of bytes, and back.

use std::array::from_fn;
use std::str::FromStr;
use std::sync::LazyLock;

use multiversion::multiversion;
use strida_array::ufunc::Loop;
use strida_array::{
    Array, ArrayLike, ArrayRef, Casting, DType, Error, IntoAxes, Order, Result, Ufunc, asarray,
    ascontiguousarray, zeros,
};
use strida_dtype::{Kind, ensure, err};
use strida_iter::Job;
use strida_iter::raw::OneBlock;
use strida_layout::normalize_axis;
use strida_memory::Transform;

/// The rough time per element, in nanoseconds.
const COST: f32 = 0.1;
/// A job buffers whole lanes, so longer ones are taken in pieces of this many elements.
const PIECE: usize = 1 << 17;
/// The bytes that are packed together.
const BLOCK: usize = 64;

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

    /// Four elements that are 0 or 1, as the low bits of a byte. The product has each in its place,
    /// and nothing carries.
    #[inline(always)]
    fn nibble(self, truths: [u8; 4]) -> u8 {
        let weights = if self == Self::Big { 0x0804_0201 } else { 0x0102_0408 };
        (u32::from_le_bytes(truths).wrapping_mul(weights) >> 24) as u8
    }

    #[inline(always)]
    fn join(self, nibbles: [u8; 2]) -> u8 {
        let pair = u16::from_le_bytes(nibbles);
        (if self == Self::Big { pair << 4 | pair >> 8 } else { pair | pair >> 4 }) as u8
    }

    #[inline(always)]
    fn pack(self, elements: [u8; 8]) -> u8 {
        let nibble = |first: usize| self.nibble(from_fn(|at| elements[first + at].min(1)));
        self.join([nibble(0), nibble(4)])
    }

    /// As [`pack`](Self::pack), a stage at a time, so that each stage fills the vectors.
    #[inline(always)]
    fn pack_block(self, elements: &[u8; 8 * BLOCK]) -> [u8; BLOCK] {
        let truths: [u8; 8 * BLOCK] = from_fn(|at| elements[at].min(1));
        let (mut nibbles, mut bytes) = ([0; 2 * BLOCK], [0; BLOCK]);
        for (nibble, &four) in nibbles.iter_mut().zip(truths.as_chunks().0) {
            *nibble = self.nibble(four);
        }
        for (byte, &pair) in bytes.iter_mut().zip(nibbles.as_chunks().0) {
            *byte = self.join(pair);
        }
        bytes
    }

    #[inline(always)]
    fn pack_all(self, groups: &[[u8; 8]], bytes: &mut [u8]) {
        let (blocks, rest) = bytes[..groups.len()].as_chunks_mut();
        let (whole, later) = groups.as_flattened().as_chunks();
        for (block, elements) in blocks.iter_mut().zip(whole) {
            *block = self.pack_block(elements);
        }
        for (byte, &group) in rest.iter_mut().zip(later.as_chunks().0) {
            *byte = self.pack(group);
        }
    }
}

#[multiversion(targets("x86_64+avx512f+avx512bw", "x86_64+avx2"))]
fn pack_all(order: BitOrder, groups: &[[u8; 8]], bytes: &mut [u8]) {
    match order {
        BitOrder::Big => BitOrder::Big.pack_all(groups, bytes),
        BitOrder::Little => BitOrder::Little.pack_all(groups, bytes),
    }
}

/// For each order, the bits of a byte as the bytes of a word.
static SPREAD: LazyLock<[Ufunc; 2]> = LazyLock::new(|| {
    [BitOrder::Big, BitOrder::Little].map(BitOrder::places).map(|places| {
        unpacking(Loop::unary(move |byte: u8| {
            let half = u64::from(byte) * (ONES >> 32);
            truths((half << 32 | half) & places).to_le()
        }))
    })
});

/// The bit of a byte that stands at `place`.
static PICK: LazyLock<Ufunc> =
    LazyLock::new(|| unpacking(Loop::binary(|byte: u8, place: u8| u8::from(byte & place != 0))));

fn unpacking(kernel: Loop) -> Ufunc {
    Ufunc::from_loop("unpackbits", kernel.with_cost(COST)).expect("any one loop makes a ufunc")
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
    let dtype = if dtype.itemsize() == 1 { dtype.clone() } else { DType::of::<bool>() };
    // A copy that flattening takes is made of bytes.
    let array = match axis.is_some() || array.ndim() <= 1 {
        true => array.atleast_1d()?.into(),
        false if array.flags().c_contiguous() => array.ravel()?,
        false => array.astype_with(&dtype, Order::C, Casting::Unsafe)?.into_reshape(-1)?.into(),
    };
    let axis = normalize_axis(axis.unwrap_or(0), array.ndim())?;
    let (mut shape, from) = (array.shape().to_vec(), array.shape()[axis]);
    shape[axis] = from.div_ceil(8);
    let mut result = zeros(shape, DType::of::<u8>())?;
    if result.is_empty() {
        return Ok(result);
    }
    let is_ready =
        axis + 1 == array.ndim() && array.flags().c_contiguous() && array.dtype().is(&dtype);
    if is_ready && OneBlock::admits(array.size(), COST) {
        pack_lanes(order, from, array.operand().as_bytes()?, result.operand_mut().as_bytes_mut()?);
        return Ok(result);
    }
    for start in (0..from).step_by(PIECE) {
        let end = from.min(start + PIECE);
        let source = array.slice_axis(axis, start..end)?;
        let mut target = result.slice_axis_mut(axis, start / 8..end.div_ceil(8))?;
        let job = Job::new().read_as(source.operand(), dtype.clone()).write(target.operand_mut());
        job.casting(Casting::Unsafe).cost(COST).lanes(axis as isize, |batch| {
            let bits = batch.input(0).as_bytes()?;
            pack_lanes(order, end - start, bits, batch.output(0).as_bytes_mut()?);
            Ok(())
        })?;
    }
    Ok(result)
}

/// Packs lanes of `len` elements each.
fn pack_lanes(order: BitOrder, len: usize, bits: &[u8], bytes: &mut [u8]) {
    for (bits, bytes) in bits.chunks_exact(len).zip(bytes.chunks_exact_mut(len.div_ceil(8))) {
        let (whole, rest) = bits.as_chunks();
        pack_all(order, whole, bytes);
        if let Some(last) = bytes.get_mut(whole.len()) {
            *last = order.pack(from_fn(|at| rest.get(at).copied().unwrap_or(0)));
        }
    }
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
    // The loops use vectors only on contiguous bytes, and a copy is an eighth of the result.
    let array = if axis.is_some() { ascontiguousarray(array)? } else { array.ravel()? };
    let axis = normalize_axis(axis.unwrap_or(0), array.ndim())?;
    if axis + 1 == array.ndim() {
        let words = SPREAD[order as usize].call(&array).order(Order::C).run()?;
        return Ok(words.into_operand().transform(&Transform::Reinterpret(dtype))?.into());
    }
    let (mut shape, after) = (array.shape().to_vec(), array.shape()[axis + 1..].iter().product());
    let rows = array.reshape([shape[..=axis].iter().product(), 1_usize, after])?;
    let places = asarray(&order.places().to_le_bytes())?.into_owned()?.into_reshape((8, 1))?;
    shape[axis] = shape[axis].saturating_mul(8);
    PICK.call((&rows, &places)).order(Order::C).run()?.into_reshape(shape)
}
