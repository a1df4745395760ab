//! Counts and lists the true elements of a mask.
//!
//! A mask is counted chunk by chunk, which gives each chunk its own share of a result, so that
//! threads can fill them in any order. Nothing is written past a share, and a share that comes out
//! short is an error, so a mask that changes after it was counted does no harm.

use core::mem::MaybeUninit;
use core::ops::Range;

use smallvec::{SmallVec, smallvec};
use strida_dtype::{Casting, DType, Result, ensure};
use strida_iter::Schedule;
use strida_kernel::{Key, Nonzero, Op, find};
use strida_layout::{Layout, Order};
use strida_memory::{Operand, OwnedOperand, Transform};

use crate::cow::CowOperand;
use crate::flatten::Flattened;
use crate::index_array::Visit;

const CHUNK: usize = 1 << 16;
/// The elements of a mask whose offsets are worked out at a time.
const BLOCK: usize = 1024;
/// A shorter mask is not worth looking up a backend's kernel for.
pub(crate) const KERNEL_FROM: usize = 64;

/// Sets `truths` where the part of `records` at `offset`, or any part of that, casts to true.
fn mark_true_parts(
    truths: &mut Operand,
    records: &Operand,
    part: &DType,
    offset: usize,
) -> Result<()> {
    let mut mark = |part, within| mark_true_parts(truths, records, part, offset + within);
    if let Some(fields) = part.fields() {
        return fields.iter().try_for_each(|field| mark(field.dtype(), field.offset()));
    }
    if let Some((base, _)) = part.sub_array() {
        let mut starts = (0..part.itemsize()).step_by(base.itemsize().max(1));
        return starts.try_for_each(|start| mark(base, start));
    }
    let values = records.view().transform(&Transform::Part(part, offset))?;
    let own = CowOperand::dense(&values, &DType::of::<bool>())?;
    strida_iter::copy_where(truths, &own, &own, Casting::No)
}

/// A counted mask.
pub(crate) struct CountedMask<'a> {
    /// C-contiguous bools.
    mask: CowOperand<'a>,
    /// The number of true elements before each chunk, and then in all.
    before: SmallVec<[usize; 4]>,
}

impl<'a> CountedMask<'a> {
    /// Counts the elements of `condition` that cast to true, or the records with such a part.
    pub(crate) fn new(condition: &'a Operand) -> Result<Self> {
        if condition.dtype().fields().is_some() {
            let mut truths =
                OwnedOperand::zeroed(condition.shape(), DType::of::<bool>(), Order::C)?;
            mark_true_parts(&mut truths, condition, condition.dtype(), 0)?;
            return Ok(Self::count(CowOperand::Copied(truths.into())));
        }
        Ok(Self::count(CowOperand::dense(condition, &DType::of::<bool>())?))
    }

    /// As [`new`](Self::new), for use while `target` is written.
    pub(crate) fn apart_from(condition: &'a Operand, target: &Operand) -> Result<Self> {
        let mut mask = CowOperand::dense(condition, &DType::of::<bool>())?;
        mask.keep_apart_from(target)?;
        Ok(Self::count(mask))
    }

    fn count(mask: CowOperand<'a>) -> Self {
        let (len, mut total, mut before) = (mask.size(), 0, smallvec![0]);
        for start in (0..len).step_by(CHUNK) {
            // SAFETY: the chunk lies inside the contiguous mask (invariants 1 and 2).
            total += unsafe { count(mask.as_ptr().add(start), CHUNK.min(len - start)) };
            SmallVec::push(&mut before, total);
        }
        Self { mask, before }
    }

    /// The number of true elements.
    pub(crate) fn total(&self) -> usize {
        self.before[self.before.len() - 1]
    }

    /// The number of elements.
    pub(crate) fn len(&self) -> usize {
        self.mask.size()
    }

    /// The address of an element.
    pub(crate) fn at(&self, position: usize) -> *const u8 {
        self.mask.as_ptr().wrapping_add(position)
    }

    /// Calls `fill` with each chunk that has true elements, and its share of them. It returns how
    /// many it wrote. Threads are used if `cost`, in nanoseconds per element, calls for them.
    pub(crate) fn for_each_chunk(
        &self,
        cost: f32,
        fill: &(dyn Fn(Range<usize>, Range<usize>) -> Result<usize> + Sync),
    ) -> Result<()> {
        Schedule::new(cost * self.len() as f32).run(self.before.len() - 1, &|chunks| {
            for chunk in chunks {
                let share = self.before[chunk]..self.before[chunk + 1];
                let elements = chunk * CHUNK..self.len().min((chunk + 1) * CHUNK);
                let filled = share.is_empty() || fill(elements, share.clone())? == share.len();
                ensure!(filled, Value, "the mask changed while it was being read");
            }
            Ok(())
        })
    }

    /// The positions of the true elements, in C order.
    pub(crate) fn positions(&self) -> Result<OwnedOperand> {
        // SAFETY: every share is filled, or the result is dropped unread (invariant 2).
        let result = unsafe { fresh_positions(&[self.total()], Order::C) }?;
        self.for_each_chunk(0.15, &|elements, share| {
            let to = result.as_ptr().cast_mut().cast::<i64>().wrapping_add(share.start);
            // SAFETY: the share lies inside the result, and is this chunk's alone (invariants 1 and
            // 4).
            Ok(unsafe { self.list(elements, to, share.len()) })
        })?;
        Ok(result)
    }

    /// Visits the offsets in `along` of the true ones of `elements`, numbered as `share` is and no
    /// more than it has, and returns how many they were.
    pub(crate) fn visit(
        &self,
        (elements, share): (Range<usize>, Range<usize>),
        along: &Flattened,
        visit: Visit<'_>,
    ) -> Result<usize> {
        let mut positions = [MaybeUninit::<i64>::uninit(); BLOCK];
        let mut offsets = [MaybeUninit::<isize>::uninit(); BLOCK];
        let mut done = 0;
        for start in elements.clone().step_by(BLOCK) {
            let (block, to) = (start..elements.end.min(start + BLOCK), positions.as_mut_ptr());
            // SAFETY: there is room for a block. The kernel initialises as many positions as it
            // says, and the loop as many offsets.
            let offsets = unsafe {
                let found = self.list(block, to.cast(), BLOCK).min(share.len() - done);
                let pairs = offsets.iter_mut().zip(positions[..found].assume_init_ref());
                match along.stride() {
                    Some(step) => pairs.for_each(|(to, &at)| _ = to.write(at as isize * step)),
                    None => pairs.for_each(|(to, &at)| _ = to.write(along.offset(at as u64))),
                }
                offsets[..found].assume_init_ref()
            };
            visit(share.start + done, offsets)?;
            done += offsets.len();
        }
        Ok(done)
    }

    /// # Safety
    /// `to` has room for `room` positions.
    unsafe fn list(&self, elements: Range<usize>, to: *mut i64, room: usize) -> usize {
        assert!(elements.end <= self.len(), "the elements are those of the mask");
        let (mask, first) = (self.at(elements.start), elements.start as i64);
        let kernel = (elements.len() >= KERNEL_FROM).then(|| find(Op::ONLY, Key::Size(8)));
        let kernel = kernel.flatten().map_or(Nonzero(nonzero), |kernel| **kernel);
        // SAFETY: the caller's promise, and the check above.
        unsafe { (kernel.0)(mask, elements.len(), first, to, room) }
    }
}

/// A new operand of positions.
///
/// # Safety
/// No element is read before it is written (invariant 2).
pub(crate) unsafe fn fresh_positions(shape: &[usize], order: Order) -> Result<OwnedOperand> {
    let layout = Layout::contiguous(shape, size_of::<i64>(), order)?;
    // SAFETY: the layout is dense, and the caller promises the rest.
    unsafe { OwnedOperand::uninit(layout, DType::of::<i64>()) }
}

/// Counts in bytes, one counter for each lane of a vector, which the compiler can then use.
#[cfg_attr(feature = "std", multiversion::multiversion(targets("x86_64+avx2")))]
unsafe fn count(mask: *const u8, len: usize) -> usize {
    const LANES: usize = 64;
    let (rows, mut total) = (len / LANES, 0);
    for first in (0..rows).step_by(u8::MAX.into()) {
        let mut counters = [0_u8; LANES];
        for row in first..rows.min(first + usize::from(u8::MAX)) {
            // SAFETY: the caller vouches for `len` bytes.
            let bytes = unsafe { mask.cast::<[u8; LANES]>().add(row).read() };
            counters.iter_mut().zip(bytes).for_each(|(counter, byte)| *counter += byte.min(1));
        }
        total += counters.iter().map(|&counter| usize::from(counter)).sum::<usize>();
    }
    // SAFETY: as above.
    total + (rows * LANES..len).filter(|&i| unsafe { mask.add(i).read() } != 0).count()
}

/// The portable [`Nonzero`] kernel. It writes every position, and moves on only past true ones.
unsafe fn nonzero(mask: *const u8, len: usize, first: i64, to: *mut i64, room: usize) -> usize {
    let (mut next, mut found) = (0, 0);
    while next < len && found < room {
        // SAFETY: both counts are below the lengths that the caller vouches for.
        unsafe {
            to.add(found).write(first + next as i64);
            found += usize::from(mask.add(next).read() != 0);
        }
        next += 1;
    }
    found
}

#[cfg(test)]
mod tests {
    use alloc::vec::Vec;

    use strida_dtype::ErrorKind;
    use strida_memory::OperandView;

    use super::*;

    #[test]
    fn a_mask_that_changes_after_the_count_stays_in_bounds() {
        let mut bytes: Vec<u8> = (0..200).map(|i| u8::from(i % 50 == 49)).collect();
        let (first, layout) = (bytes.as_mut_ptr(), Layout::new(&[200], &[1]).unwrap());
        // SAFETY: the bytes outlive the view, which lends no reference to them.
        let mask = unsafe { OperandView::from_raw_parts(first, layout, DType::of::<bool>()) };
        let truths = CountedMask::new(&mask).unwrap();

        // SAFETY: there are 200 bytes.
        let fill = |byte| unsafe { first.write_bytes(byte, 200) };
        fill(1);
        assert_eq!(truths.positions().unwrap().as_slice::<i64>().unwrap(), [0, 1, 2, 3]);
        let visited = truths.visit((0..200, 0..4), &Flattened::new(&[200], &[8]), &mut |_, at| {
            assert_eq!(at, [0, 8, 16, 24]);
            Ok(())
        });
        assert_eq!(visited.unwrap(), 4);
        fill(0);
        assert_eq!(truths.positions().unwrap_err().kind(), ErrorKind::Value);
    }
}
