//! One index array, and the byte offsets that it adds.
//!
//! Each index is read once and checked where it is used, so an offset is in bounds whatever
//! happens to the array meanwhile.

use strida_dtype::{DType, Error, Result, ensure, err};
use strida_iter::raw::copy_as;
use strida_kernel::Strided;
use strida_layout::Order;
use strida_memory::Operand;

use crate::Mode;
use crate::cow::CowOperand;
use crate::flatten::Flattened;

/// The most offsets that are worked out at a time. They stay in L1 beside the data.
pub(crate) const BLOCK: usize = 512;

/// Is given the number of a block's first position, and the block's offsets.
pub(crate) type Visit<'v> = &'v mut dyn FnMut(usize, &[isize]) -> Result<()>;

/// The type of an index as it is stored.
pub(crate) trait IndexInt: Copy {
    /// The value. One past the range of `i64` comes out as the largest, which is in no bounds.
    fn get(self) -> i64;

    /// The exact value.
    fn exact(self) -> i128 {
        self.get().into()
    }
}

macro_rules! index_int {
    ($($int:ty),*) => {$(
        impl IndexInt for $int {
            #[inline(always)]
            fn get(self) -> i64 {
                self.into()
            }
        }
    )*};
}
index_int!(i8, u8, i16, u16, i32, u32, i64);

impl IndexInt for u64 {
    #[inline(always)]
    fn get(self) -> i64 {
        self.min(i64::MAX as u64) as i64
    }

    fn exact(self) -> i128 {
        self.into()
    }
}

/// Evaluates `$body` with `$I` as the type of a native integer `$dtype`.
macro_rules! with_index_type {
    ($dtype:expr, $I:ident => $body:expr) => {
        with_index_type!(@arms $dtype, $I, $body; (1, true) = i8, (1, false) = u8, (2, true) = i16,
            (2, false) = u16, (4, true) = i32, (4, false) = u32, (_, true) = i64, (_, false) = u64)
    };
    (@arms $dtype:expr, $I:ident, $body:expr; $($key:pat_param = $int:ty),*) => {
        match ($dtype.itemsize(), $dtype.kind() == strida_dtype::Kind::Int) {
            $($key => { type $I = $int; $body })*
        }
    };
}
pub(crate) use with_index_type;

/// An array of positions along some flattened axes.
#[derive(Clone, Debug)]
pub(crate) struct IndexArray<'a> {
    /// Integers of 1, 2, 4 or 8 bytes in native order, which [`with_index_type`] relies on.
    pub(crate) indices: CowOperand<'a>,
    pub(crate) along: Flattened,
    pub(crate) mode: Mode,
    /// The axis to name in an error.
    axis: usize,
    /// What [`Mode::Raise`] adds to a negative index.
    from_end: i64,
}

impl<'a> IndexArray<'a> {
    pub(crate) fn new(indices: CowOperand<'a>, along: Flattened, axis: usize) -> Result<Self> {
        let (indices, from_end) = (readable(indices)?, along.size() as i64);
        Ok(Self { indices, along, mode: Mode::Raise, axis, from_end })
    }

    pub(crate) fn with_mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Makes negative indices out of bounds.
    pub(crate) fn without_negatives(self) -> Self {
        Self { from_end: 0, ..self }
    }

    /// The position that an index stands for, if it has one.
    #[inline(always)]
    pub(crate) fn locator<I: IndexInt>(&self) -> impl Fn(I) -> Option<u64> + Copy + use<I> {
        let (len, from_end) = (self.along.size() as u64, self.from_end);
        let mode = if len == 0 { Mode::Raise } else { self.mode };
        move |index| match index.get() as u64 {
            position if position < len => Some(position),
            other => {
                seldom();
                match mode {
                    Mode::Wrap => Some(wrapped(index.exact(), len)),
                    Mode::Clip => Some(if index.get() < 0 { 0 } else { len - 1 }),
                    _ => Some(other.wrapping_add(from_end as u64)).filter(|&at| at < len),
                }
            }
        }
    }

    /// Whether the indices are contiguous and all in bounds, by a loop that has no branch.
    pub(crate) fn is_plainly_in_bounds(&self) -> bool {
        let (indices, last) = (&*self.indices, self.along.size() as i64 - 1);
        let (first, from_end) = (indices.as_ptr(), self.from_end);
        let margins = move |index: i64| index.wrapping_add(from_end) | last.wrapping_sub(index);
        (indices.flags().c_contiguous() || indices.flags().f_contiguous())
            && with_index_type!(indices.dtype(), I => {
                // SAFETY: that many of `I` are adjacent there (invariants 1 and 2).
                let read = move |i| unsafe { first.cast::<I>().add(i).read_unaligned() };
                strida_kernel::vectorized(
                    indices.size(),
                    #[inline(always)]
                    |count| (0..count).fold(0, |signs, i| signs | margins(read(i).get())) >= 0,
                )
            })
    }

    #[cold]
    pub(crate) fn out_of_bounds(&self, index: i128) -> Error {
        let (axis, len) = (self.axis, self.along.size());
        err!(Index, "index {index} is out of bounds for axis {axis} with size {len}")
    }

    /// Adds to each of `offsets` that of its index. `indices` has rows of `width`.
    ///
    /// # Safety
    /// `indices` reaches only elements of `self.indices`, and there are at most [`BLOCK`].
    pub(crate) unsafe fn add_offsets(
        &self,
        indices: Strided,
        width: usize,
        offsets: &mut [isize],
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        let add = |stride, sums: &mut [isize]| unsafe {
            with_index_type!(self.indices.dtype(), I => self.add_as::<I>(indices, width, stride, sums))
        };
        if let Some(stride) = self.along.stride() {
            return add(stride, offsets);
        }
        let positions = &mut [0; BLOCK][..offsets.len()];
        add(1, positions)?;
        for (offset, &position) in offsets.iter_mut().zip(&*positions) {
            *offset += self.along.offset(position as u64);
        }
        Ok(())
    }

    unsafe fn add_as<I: IndexInt>(
        &self,
        indices: Strided,
        width: usize,
        stride: isize,
        sums: &mut [isize],
    ) -> Result<()> {
        // SAFETY: the caller's promise, and `I` is the type of the indices (invariant 7).
        let outcome = unsafe { add_located(indices, width, stride, sums, self.locator::<I>()) };
        outcome.map_err(|index| self.out_of_bounds(index.exact()))
    }
}

/// `index` modulo `len`, which is not zero. The index fits 64 bits, with a sign or without.
#[inline(never)]
fn wrapped(index: i128, len: u64) -> u64 {
    if index < 0 { len - 1 - !(index as u64) % len } else { index as u64 % len }
}

/// Tells the compiler that a branch is the rare one.
#[cold]
#[inline]
fn seldom() {}

#[inline(never)]
unsafe fn add_located<I: IndexInt>(
    indices: Strided,
    width: usize,
    stride: isize,
    sums: &mut [isize],
    locate: impl Fn(I) -> Option<u64>,
) -> Result<(), I> {
    for (row, sums) in sums.chunks_mut(width).enumerate() {
        for (column, sum) in sums.iter_mut().enumerate() {
            // SAFETY: the caller vouches for the address (invariants 1 and 2).
            let index = unsafe { indices.at(row, column).cast::<I>().read_unaligned() };
            *sum += locate(index).ok_or(index)? as isize * stride;
        }
    }
    Ok(())
}

/// Whether [`with_index_type`] can read indices of this dtype.
#[inline]
pub(crate) fn is_readable(dtype: &DType) -> bool {
    dtype.kind().is_integer()
        && dtype.is_native()
        && with_index_type!(dtype, I => dtype.holds::<I>())
}

/// Makes indices [readable](is_readable). Bools count as 0 and 1.
fn readable(indices: CowOperand<'_>) -> Result<CowOperand<'_>> {
    let dtype = indices.dtype();
    if is_readable(dtype) {
        return Ok(indices);
    }
    let countable = dtype.kind().is_integer() || dtype.holds::<bool>();
    ensure!(countable, DType, "indices must be integers, not {dtype}");
    let dtype = Some(dtype.native()).filter(is_readable).unwrap_or_else(DType::of::<i64>);
    copy_as(&indices, &dtype, Order::K).map(CowOperand::from)
}

/// The value of an integer or bool operand that has no axes.
pub(crate) fn only_index(operand: &Operand) -> Result<isize> {
    if operand.dtype().holds::<bool>() {
        return operand.item(&[])?.get::<bool>().map(isize::from);
    }
    let indices = readable(CowOperand::Borrowed(operand))?;
    let index = with_index_type!(indices.dtype(), I => indices.item(&[])?.get::<I>()?.exact());
    isize::try_from(index).map_err(|_| err!(Index, "index {index} is out of bounds for any axis"))
}
