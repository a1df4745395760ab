//! Shuffling and permuting.
//!
//! Where the things to swap are runs of plain bytes, they are swapped in place. Otherwise their
//! positions are shuffled, with the same draws, and the elements are gathered through a copy.

use strida_array::{Arg, Array, ArrayRef, Axes, Order, Result, arange, take_along_axis};
use strida_dtype::{ensure, err};
use strida_layout::normalize_axis;

use crate::parameter::whole;
use crate::variates::bounded::shuffle;
use crate::{BitGenerator, Stream};

/// Shuffles each run of `len` items in a dense array, whose items have `size` bytes. It says whether
/// the array was one.
fn shuffle_dense(
    bits: &mut BitGenerator,
    array: &mut ArrayRef,
    len: usize,
    size: usize,
) -> Result<bool> {
    fn of_size<const N: usize>(bits: &mut BitGenerator, run: &mut [u8]) {
        let (items, _) = run.as_chunks_mut::<N>();
        shuffle(bits, items.len(), |i, j| items.swap(i, j));
    }

    if !(array.flags().c_contiguous() && array.dtype().is_plain() && array.nbytes() > 0) {
        return Ok(false);
    }
    let Ok(bytes) = array.operand_mut().as_bytes_mut() else { return Ok(false) };
    for run in bytes.chunks_exact_mut(len * size) {
        match size {
            1 => of_size::<1>(bits, run),
            2 => of_size::<2>(bits, run),
            4 => of_size::<4>(bits, run),
            8 => of_size::<8>(bits, run),
            16 => of_size::<16>(bits, run),
            _ => shuffle(bits, len, |i, j| {
                let (below, from) = run.split_at_mut(i * size);
                if j < i {
                    below[j * size..][..size].swap_with_slice(&mut from[..size]);
                }
            }),
        }
    }
    Ok(true)
}

/// The positions along the last axis of `shape`, in an order of their own for each lane.
pub fn positions(bits: &mut BitGenerator, shape: &[usize]) -> Result<Array> {
    let len = shape.last().copied().unwrap_or(1);
    let mut positions = arange(0, i64::try_from(len).unwrap_or(i64::MAX), 1)?;
    if shape.len() > 1 {
        positions = positions.broadcast_to(shape)?.copy_in(Order::C)?;
    }
    shuffle_dense(bits, &mut positions, len, size_of::<i64>())?;
    Ok(positions)
}

impl Stream<'_> {
    pub(crate) fn shuffle_slices(&mut self, x: &mut ArrayRef, axis: isize) -> Result<()> {
        x.operand().check_writeable()?;
        let mut x = x.swapaxes_mut(0, normalize_axis(axis, x.ndim())?)?;
        if x.is_empty() {
            return Ok(());
        }
        let (len, size) = (x.shape()[0], x.nbytes() / x.shape()[0]);
        if shuffle_dense(self.bits, &mut x, len, size)? {
            return Ok(());
        }
        let shuffled = x.take(&positions(self.bits, &[len])?, 0)?;
        x.assign(shuffled)
    }

    pub(crate) fn shuffled_slices(&mut self, x: &Arg<'_>, axis: isize) -> Result<Array> {
        let Some(array) = x.array() else {
            let len = x.number().filter(|len| len.default_dtype().kind().is_integer());
            let len = len.and_then(whole).ok_or_else(|| {
                err!(DType, "a permutation is of an array, or of the integers below an integer")
            })?;
            return positions(self.bits, &[usize::try_from(len.max(0)).unwrap_or(usize::MAX)]);
        };
        let axis = normalize_axis(axis, array.ndim())?;
        if array.ndim() > 1 {
            return array.take(&positions(self.bits, &[array.shape()[axis]])?, axis);
        }
        let mut copy = array.copy()?;
        self.shuffle_slices(&mut copy, 0)?;
        Ok(copy)
    }

    pub(crate) fn shuffle_lanes(&mut self, x: &mut ArrayRef, axis: &Axes) -> Result<()> {
        x.operand().check_writeable()?;
        let Some(axis) = axis.single()? else { return self.shuffle_elements(x) };
        let mut x = x.moveaxis_mut(normalize_axis(axis, x.ndim())?, -1)?;
        let (len, size) = (x.shape()[x.ndim() - 1], x.itemsize());
        if x.is_empty() || shuffle_dense(self.bits, &mut x, len, size)? {
            return Ok(());
        }
        let shuffled = take_along_axis(&x, &positions(self.bits, x.shape())?, -1)?;
        x.assign(shuffled)
    }

    /// As in NumPy, a contiguous array is shuffled in the order of its memory.
    fn shuffle_elements(&mut self, x: &mut ArrayRef) -> Result<()> {
        ensure!(x.ndim() > 0, DType, "an array with no axes cannot be permuted");
        if x.flags().c_contiguous() {
            self.shuffle_slices(&mut x.reshape_mut(x.size())?, 0)
        } else if x.flags().f_contiguous() {
            self.shuffle_elements(&mut x.t_mut())
        } else {
            let mut dense = x.copy_in(Order::C)?;
            self.shuffle_elements(&mut dense)?;
            x.assign(dense)
        }
    }
}
