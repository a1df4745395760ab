//! The path of one mask that covers a whole operand. Only a sparse one is turned into positions.

use core::mem::MaybeUninit;

use strida_dtype::{Casting, Result, ensure};
use strida_kernel::cache::{LINE, NEAR, prefetch_near};
use strida_kernel::rows::{copy_row, gathers_by_vectors};
use strida_kernel::{Compress, Expand, KernelKind, Key, Op, Strided, find};
use strida_layout::{Layout, Order};
use strida_memory::{Operand, OwnedOperand, Transform};
use strida_platform::HAS_STD;

use crate::Mode;
use crate::count_true;
use crate::counted::{CountedMask, KERNEL_FROM};
use crate::cow::CowOperand;
use crate::flatten::Flattened;
use crate::moves::Direction;
use crate::subarrays::{Side, SubarrayCopier};

/// A mask with under one true element in so many is sparse.
const SPARSE: usize = 128;
/// The bytes of a strided source that are gathered at a time.
const BUFFER: usize = 4096;
/// How many bytes ahead the result of a strided source is asked for.
const AHEAD: usize = 2048;
/// The elements of a strided mask that are copied at a time, for a source of narrow ones.
const PIECE: usize = 1 << 18;

/// The elements of `source` where a mask of as many elements is true, both in C order.
pub(crate) fn get(source: &Operand, truths: &CountedMask<'_>) -> Result<OwnedOperand> {
    let size = source.itemsize();
    // Each element of a sparse mask is a cache miss. With the positions listed first, those overlap.
    if truths.total() < truths.len() / SPARSE && source.size().saturating_mul(size) > NEAR {
        return crate::take(source, &truths.positions()?, None, Mode::Raise);
    }
    let layout = Layout::contiguous(&[truths.total()], size, Order::C)?;
    // SAFETY: every share is filled, or the result is dropped unread (invariant 2).
    let result = unsafe { OwnedOperand::uninit(layout, source.dtype().clone()) }?;
    let step = Flattened::new(source.shape(), source.strides()).stride().unwrap_or(0);
    let is_dense = source.flags().c_contiguous();
    let is_gathered = gathers_by_vectors(step, size)
        && size.is_power_of_two()
        && truths.total() > truths.len() / 8;
    let Some(compress) = kernel_for::<Compress>(source).filter(|_| is_dense || is_gathered) else {
        // SAFETY: the fresh result has an element for each true one (invariants 1 and 4).
        unsafe { copy(Direction::Gather, source, truths, &result, size as isize) }?;
        return Ok(result);
    };
    assert_eq!(source.size(), truths.len(), "the mask covers the operand");
    truths.for_each_chunk(0.1 + 0.03 * size as f32, &|elements, share| {
        let (mut buffer, mut done) = (MaybeUninit::<[u8; BUFFER]>::uninit(), share.start);
        let piece = match size {
            _ if is_dense => elements.len(),
            // Short pieces let the source and the result stream at once.
            8.. if elements.len() * size > NEAR => BUFFER / 4 / size,
            _ => BUFFER / size,
        };
        for start in elements.clone().step_by(piece) {
            let len = piece.min(elements.end - start);
            // SAFETY: the source is as long as the mask, and contiguous or else copied a piece at a time.
            // The share lies inside the result and is this chunk's alone (invariants 1 and 4).
            done += unsafe {
                let mut from = Strided::dense(source.as_ptr(), size, 0).offset(0, start);
                if !is_dense {
                    from.ptr = buffer.as_mut_ptr().cast();
                    copy_row(
                        Strided::new(source.as_ptr(), step, 0).offset(0, start),
                        from,
                        size,
                        len,
                    );
                }
                let to = result.as_ptr().cast_mut().add(done * size);
                if !is_dense {
                    // Otherwise the next piece is not read until these stores have found their lines.
                    let written = len.min(share.end - done) * size;
                    (0..written)
                        .step_by(LINE)
                        .for_each(|at| prefetch_near(to.wrapping_add(AHEAD + at)));
                }
                (compress.0)(truths.at(start), len, from.ptr, to, share.end - done)
            };
        }
        Ok(done - share.start)
    })?;
    Ok(result)
}

/// As [`get`], for a mask of the source's shape that has not been counted.
pub(crate) fn select(source: &Operand, mask: &Operand) -> Result<OwnedOperand> {
    if !HAS_STD || mask.size() <= PIECE || mask.flags().c_contiguous() || source.itemsize() > 2 {
        return get(source, &CountedMask::new(mask)?);
    }
    // A contiguous copy of the whole mask could be much larger than the result.
    let mut result = OwnedOperand::zeroed(&[count_true(mask)?], source.dtype().clone(), Order::C)?;
    let (len, mut done) = (mask.shape()[0], 0);
    let rows = (PIECE / (mask.size() / len)).max(1);
    let part = |start: usize, len: usize| {
        Transform::SliceAxis(0, (start as isize..(start + len) as isize).into())
    };
    for start in (0..len).step_by(rows) {
        let truths = mask.view().transform(&part(start, rows))?;
        let found =
            get(&source.view().transform(&part(start, rows))?, &CountedMask::new(&truths)?)?;
        strida_iter::copy(
            &mut result.view_mut().transform(&part(done, found.size()))?,
            &found,
            Casting::No,
        )?;
        done += found.size();
    }
    ensure!(done == result.size(), Value, "the mask changed while it was being read");
    Ok(result)
}

fn kernel_for<K: KernelKind + Copy>(source: &Operand) -> Option<K> {
    let suits = source.size() >= KERNEL_FROM && source.dtype().is_plain();
    suits.then(|| find::<K>(Op::ONLY, Key::Size(source.itemsize())))?.map(|found| **found)
}

/// Assigns one value, or one for each true element of a mask that is apart from `target`.
pub(crate) fn set(target: &mut Operand, truths: &CountedMask<'_>, value: &Operand) -> Result<()> {
    target.check_writeable()?;
    let (given, wanted) = (value.size(), truths.total());
    ensure!(
        value.ndim() <= 1,
        DType,
        "boolean array indexing assignment requires a 0 or 1-dimensional input, input has {} \
         dimensions",
        value.ndim()
    );
    ensure!(
        given == 1 || given == wanted,
        Broadcast,
        "boolean array indexing assignment cannot assign {given} input values to the {wanted} \
         output values where the mask is true"
    );
    let mut value = CowOperand::as_dtype(value, target.dtype())?;
    value.keep_apart_from(target)?;
    let step = if given == 1 { 0 } else { value.strides()[0] };
    // The padding of a record may belong to other fields.
    let Some(expand) = kernel_for::<Expand>(target)
        .filter(|_| target.flags().c_contiguous() && !target.dtype().has_parts())
    else {
        // SAFETY: the checks above (invariants 1, 4 and 7).
        return unsafe { copy(Direction::Scatter, target, truths, &value, step) };
    };
    assert_eq!(target.size(), truths.len(), "the mask covers the operand");
    let (target, value, size) = (&*target, &*value, target.itemsize());
    truths.for_each_chunk(0.1 + 0.05 * size as f32, &|elements, share| {
        // SAFETY: the checks above. The target is contiguous, and these elements are this chunk's alone.
        Ok(unsafe {
            let from = value.as_ptr().offset(share.start as isize * step);
            let to = target.as_ptr().cast_mut().add(elements.start * size);
            (expand.0)(truths.at(elements.start), elements.len(), from, step, to, share.len())
        })
    })
}

/// # Safety
/// `listed` has an element of the same dtype every `step` bytes, for each true one. The destination
/// is writable, and apart from the source.
unsafe fn copy(
    direction: Direction,
    indexed: &Operand,
    truths: &CountedMask<'_>,
    listed: &Operand,
    step: isize,
) -> Result<()> {
    assert_eq!(indexed.size(), truths.len(), "the mask covers the operand");
    let (along, scalar) = (Flattened::new(indexed.shape(), indexed.strides()), Layout::scalar());
    let ends = [indexed, listed].map(|operand| Side::new(operand, 0, &scalar));
    let copier = SubarrayCopier::new(direction, ends, step, truths.total(), 0)?;
    truths.for_each_chunk(copier.cost() / 2.0, &|elements, share| {
        // SAFETY: the offsets are those of elements (invariant 1), the numbers stay inside the
        // share, and no two chunks write the same element (invariant 4).
        truths.visit((elements, share), &along, &mut |start, at| unsafe { copier.run(start, at) })
    })
}
