//! Nested loops that visit several operands together, and the steps that simplify them.
//!
//! Every shape of work starts from a [`Traversal`]: its axes are sorted into memory order, turned
//! to run forward, and coalesced. An [`Odometer`] then steps through the positions.

use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use smallvec::SmallVec;
use strida_dtype::Result;
use strida_layout::Dims;

use crate::place::Place;

/// One address per operand.
pub(crate) type Pointers = SmallVec<[*mut u8; 8]>;

/// Nested loops, innermost first, each with a length and one stride per operand.
///
/// ```
/// use strida_iter::raw::{Place, Traversal};
/// use strida_layout::Order;
/// use strida_memory::OwnedOperand;
///
/// let columns = OwnedOperand::from_vec(vec![0_i32; 6], &[2, 3], Order::F)?;
/// let mut loops = Traversal::broadcast(&[2, 3], &[Place::from(&*columns)]);
/// loops.sort_by(0);
/// loops.coalesce();
/// assert_eq!((loops.depth(), loops.len(0), loops.stride(0, 0)), (1, 6, 4));
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Traversal {
    lens: Dims<usize>,
    /// Axis by axis: the strides of axis `k` are `strides[k * operands..][..operands]`.
    strides: SmallVec<[isize; 16]>,
    firsts: Pointers,
}

// SAFETY: a traversal only computes addresses. Each function that uses them is `unsafe`.
unsafe impl Send for Traversal {}
// SAFETY: as for `Send`.
unsafe impl Sync for Traversal {}

impl Traversal {
    /// No loops yet: one position, at `firsts`.
    #[inline]
    pub fn new(firsts: impl IntoIterator<Item = *mut u8>) -> Self {
        Self { lens: Dims::new(), strides: SmallVec::new(), firsts: firsts.into_iter().collect() }
    }

    /// The loops over `shape` in C order. The operands must broadcast to it.
    pub fn broadcast(shape: &[usize], places: &[Place<'_>]) -> Self {
        let mut loops = Self::new([]);
        loops.cover(shape, places);
        loops
    }

    /// Makes a traversal that has no operands yet that of [`broadcast`](Self::broadcast).
    #[inline]
    pub(crate) fn cover(&mut self, shape: &[usize], places: &[Place<'_>]) {
        places.iter().for_each(|place| self.firsts.push(place.first));
        for (axis, &len) in shape.iter().enumerate().rev().filter(|&(_, &len)| len != 1) {
            self.lens.push(len);
            places.iter().for_each(|place| self.strides.push(place.stride(axis, shape.len())));
        }
    }

    /// The same loops, from other first addresses.
    #[must_use]
    pub fn starting_at(&self, firsts: &[*mut u8]) -> Self {
        assert_eq!(firsts.len(), self.operands(), "one address per operand");
        Self {
            lens: Dims::from_slice(&self.lens),
            strides: SmallVec::from_slice(&self.strides),
            firsts: Pointers::from_slice(firsts),
        }
    }

    /// Adds an outermost loop, unless its length is 1.
    pub fn push(&mut self, len: usize, strides: impl IntoIterator<Item = isize>) {
        if len != 1 {
            self.lens.push(len);
            self.strides.extend(strides);
            assert_eq!(
                self.strides.len(),
                self.lens.len() * self.operands(),
                "one stride per operand"
            );
        }
    }

    /// The number of operands.
    #[inline]
    pub fn operands(&self) -> usize {
        self.firsts.len()
    }

    /// The number of loops.
    #[inline]
    pub fn depth(&self) -> usize {
        self.lens.len()
    }

    /// The length of a loop; 1 beyond the outermost.
    #[inline]
    pub fn len(&self, axis: usize) -> usize {
        self.lens.get(axis).copied().unwrap_or(1)
    }

    /// An operand's stride in a loop; 0 beyond the outermost.
    #[inline]
    pub fn stride(&self, axis: usize, operand: usize) -> isize {
        self.strides.get(axis * self.operands() + operand).copied().unwrap_or(0)
    }

    /// An operand's address at the first position.
    #[inline]
    pub fn first(&self, operand: usize) -> *mut u8 {
        self.firsts[operand]
    }

    /// The number of positions of the loops from `axis` outward.
    #[inline]
    pub fn count_from(&self, axis: usize) -> usize {
        self.lens.iter().skip(axis).product()
    }

    fn strides_of(&self, axis: usize) -> &[isize] {
        &self.strides[axis * self.operands()..][..self.operands()]
    }

    /// Moves a loop inward to position `to`.
    pub fn move_inward(&mut self, from: usize, to: usize) {
        let operands = self.operands();
        self.lens[to..=from].rotate_right(1);
        self.strides[to * operands..(from + 1) * operands].rotate_right(operands);
    }

    /// Puts the loops in the memory order of one operand.
    pub fn sort_by(&mut self, operand: usize) {
        for axis in 1..self.depth() {
            let step = self.stride(axis, operand).unsigned_abs();
            if let Some(to) =
                (0..axis).find(|&inner| self.stride(inner, operand).unsigned_abs() > step)
            {
                self.move_inward(axis, to);
            }
        }
    }

    /// Reverses the loops in which no operand runs forward.
    pub fn run_forward(&mut self) {
        let operands = self.operands();
        for (&len, strides) in self.lens.iter().zip(self.strides.chunks_exact_mut(operands.max(1)))
        {
            if len > 0 && strides.iter().all(|&stride| stride <= 0) {
                for (first, stride) in self.firsts.iter_mut().zip(strides) {
                    *first = first.wrapping_offset(*stride * (len - 1) as isize);
                    *stride = -*stride;
                }
            }
        }
    }

    /// Merges each pair of neighbouring loops that every operand crosses without a gap.
    pub fn coalesce(&mut self) {
        for axis in (1..self.depth()).rev() {
            let len = self.lens[axis - 1] as isize;
            let pairs = core::iter::zip(self.strides_of(axis - 1), self.strides_of(axis));
            if pairs.into_iter().all(|(&inner, &outer)| inner.checked_mul(len) == Some(outer)) {
                self.merge_inward(axis);
            }
        }
    }

    /// Makes the loop inside `axis` cover that one too, with its own strides.
    pub(crate) fn merge_inward(&mut self, axis: usize) {
        let (operands, outer) = (self.operands(), self.lens.remove(axis));
        self.lens[axis - 1] *= outer;
        self.strides.drain(axis * operands..(axis + 1) * operands);
    }

    /// Makes two loops of one, of which the inner has `len` steps. That divides its length.
    pub(crate) fn split(&mut self, axis: usize, len: usize) {
        let (operands, outer) = (self.operands(), self.lens[axis] / len);
        if outer > 1 {
            let strides: Dims<_> =
                self.strides_of(axis).iter().map(|step| step * len as isize).collect();
            self.strides.insert_from_slice((axis + 1) * operands, &strides);
            self.lens[axis] = len;
            self.lens.insert(axis + 1, outer);
        }
    }

    /// The loops inside `axis`, and some `steps` of that one, which starts at `firsts`.
    pub(crate) fn inner_part(&self, axis: usize, steps: Range<usize>, firsts: &[*mut u8]) -> Self {
        let skip = |operand| self.stride(axis, operand).wrapping_mul(steps.start as isize);
        let mut part = Self::new(
            firsts.iter().enumerate().map(|(operand, first)| first.wrapping_offset(skip(operand))),
        );
        for own in 0..self.depth().min(axis + 1) {
            let len = if own == axis { steps.len() } else { self.lens[own] };
            part.push(len, self.strides_of(own).iter().copied());
        }
        part
    }

    pub(crate) fn firsts(&self) -> &[*mut u8] {
        &self.firsts
    }

    /// Gives an operand another first address, and other strides, innermost first.
    pub(crate) fn replace(
        &mut self,
        operand: usize,
        first: *mut u8,
        strides: impl Iterator<Item = isize>,
    ) {
        let own = self.strides.iter_mut().skip(operand).step_by(self.firsts.len());
        own.zip(strides).for_each(|(own, stride)| *own = stride);
        self.firsts[operand] = first;
    }

    /// Calls `each` with the operands' addresses at a range of the positions of the loops from
    /// `axis` outward, until it fails.
    pub fn for_each_from(
        &self,
        axis: usize,
        positions: Range<usize>,
        mut each: impl FnMut(&[*mut u8]) -> Result<()>,
    ) -> Result<()> {
        if positions.is_empty() {
            return Ok(());
        }
        if axis >= self.depth() {
            return each(&self.firsts);
        }
        let mut odometer = Odometer::at(self, axis, positions.start);
        for _ in positions {
            each(&odometer.pointers)?;
            odometer.advance(self);
        }
        Ok(())
    }
}

/// A position in a traversal, from some axis outward.
#[derive(Clone, Debug)]
pub(crate) struct Odometer {
    from: usize,
    index: Dims<usize>,
    pub(crate) pointers: Pointers,
}

impl Odometer {
    pub(crate) fn at(loops: &Traversal, from: usize, mut position: usize) -> Self {
        let mut odometer =
            Self { from, index: Dims::new(), pointers: Pointers::from_slice(&loops.firsts) };
        for axis in from..loops.depth() {
            let len = loops.len(axis).max(1);
            odometer.index.push(position % len);
            odometer.shift(loops, axis, (position % len) as isize);
            position /= len;
        }
        odometer
    }

    /// Goes to the next position, or from the last one back to the first.
    #[inline]
    pub(crate) fn advance(&mut self, loops: &Traversal) {
        let (pointers, strides) = (&mut *self.pointers, &*loops.strides);
        let mut start = self.from * pointers.len();
        for (index, &len) in self.index.iter_mut().zip(loops.lens.iter().skip(self.from)) {
            let goes_on = *index + 1 < len;
            let steps = if goes_on { 1 } else { -(*index as isize) };
            *index = index.wrapping_add_signed(steps);
            for (pointer, stride) in pointers.iter_mut().zip(&strides[start..]) {
                *pointer = pointer.wrapping_offset(stride * steps);
            }
            if goes_on {
                return;
            }
            start += pointers.len();
        }
    }

    #[inline]
    fn shift(&mut self, loops: &Traversal, axis: usize, steps: isize) {
        for (pointer, stride) in self.pointers.iter_mut().zip(loops.strides_of(axis)) {
            *pointer = pointer.wrapping_offset(stride * steps);
        }
    }
}

/// One axis of a plan, after sorting and coalescing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PlanAxis {
    /// The number of steps.
    pub len: usize,
    /// Each operand's step, in bytes.
    pub strides: Vec<isize>,
}

impl Traversal {
    /// The axes, outermost first.
    pub fn describe(&self) -> Vec<PlanAxis> {
        let strides =
            |axis| (0..self.operands()).map(|operand| self.stride(axis, operand)).collect();
        (0..self.depth())
            .rev()
            .map(|axis| PlanAxis { len: self.len(axis), strides: strides(axis) })
            .collect()
    }
}

impl fmt::Display for PlanAxis {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} steps of {:?} bytes", self.len, self.strides)
    }
}
