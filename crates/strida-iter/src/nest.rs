//! The loop nest that walks several operands together, and the stages that simplify it.

use std::ops::Range;

use smallvec::SmallVec;
use strida_dtype::{DType, Result};
use strida_layout::{Dims, Layout};
use strida_memory::Operand;

/// Where an operand is, or would be: planning never touches its memory.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    /// The address of the first element.
    pub first: *mut u8,
    /// The shape and strides.
    pub layout: &'a Layout,
    /// The dtype.
    pub dtype: &'a DType,
}

impl Place<'_> {
    /// The step along `axis` of a broadcast shape with `ndim` axes.
    #[inline]
    pub fn stride(&self, axis: usize, ndim: usize) -> isize {
        match (axis + self.layout.ndim()).checked_sub(ndim) {
            Some(own) if self.layout.shape()[own] != 1 => self.layout.strides()[own],
            _ => 0,
        }
    }

    /// Whether every element is aligned.
    #[inline]
    pub fn is_aligned(&self) -> bool {
        self.layout.is_aligned(self.first.addr(), self.dtype.alignment())
    }
}

impl<'a> From<&'a Operand> for Place<'a> {
    #[inline]
    fn from(operand: &'a Operand) -> Self {
        Self {
            first: operand.as_ptr().cast_mut(),
            layout: operand.layout(),
            dtype: operand.dtype(),
        }
    }
}

/// One address per operand.
pub(crate) type Pointers = SmallVec<[*mut u8; 4]>;

/// Nested loops, innermost first, each with a length and one stride per operand.
#[derive(Clone, Debug)]
pub struct Nest {
    lens: Dims<usize>,
    /// Axis by axis: the strides of axis `k` are `strides[k * operands..][..operands]`.
    strides: SmallVec<[isize; 12]>,
    firsts: Pointers,
}

// SAFETY: a nest only computes addresses; whoever reads or writes them answers for that.
unsafe impl Send for Nest {}
// SAFETY: as for `Send`.
unsafe impl Sync for Nest {}

impl Nest {
    /// No loops yet: one position, at `firsts`.
    pub fn new(firsts: impl IntoIterator<Item = *mut u8>) -> Self {
        Self { lens: Dims::new(), strides: SmallVec::new(), firsts: firsts.into_iter().collect() }
    }

    /// The loops over `shape` in C order. The operands must broadcast to it.
    pub fn broadcast(shape: &[usize], places: &[Place<'_>]) -> Self {
        let mut nest = Self::new(places.iter().map(|place| place.first));
        for (axis, &len) in shape.iter().enumerate().rev() {
            nest.push(len, places.iter().map(|place| place.stride(axis, shape.len())));
        }
        nest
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

    /// Turns round the loops in which no operand runs forward.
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

    /// Merges each loop into the one inside it where every operand just carries on.
    pub fn coalesce(&mut self) {
        for axis in (1..self.depth()).rev() {
            let len = self.lens[axis - 1] as isize;
            let pairs = std::iter::zip(self.strides_of(axis - 1), self.strides_of(axis));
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
        let mut odometer = Odometer::at(self, axis, positions.start);
        for _ in positions {
            each(&odometer.pointers)?;
            odometer.advance(self);
        }
        Ok(())
    }
}

/// A position in the loops of a nest, from some axis outward.
#[derive(Clone, Debug)]
pub(crate) struct Odometer {
    from: usize,
    index: Dims<usize>,
    pub(crate) pointers: Pointers,
}

impl Odometer {
    pub(crate) fn at(nest: &Nest, from: usize, mut position: usize) -> Self {
        let mut odometer =
            Self { from, index: Dims::new(), pointers: Pointers::from_slice(&nest.firsts) };
        for axis in from..nest.depth() {
            let len = nest.len(axis).max(1);
            odometer.index.push(position % len);
            odometer.shift(nest, axis, (position % len) as isize);
            position /= len;
        }
        odometer
    }

    /// Goes to the next position, or from the last one back to the first.
    #[inline]
    pub(crate) fn advance(&mut self, nest: &Nest) {
        for axis in self.from..nest.depth() {
            let index = &mut self.index[axis - self.from];
            if *index + 1 < nest.len(axis) {
                *index += 1;
                return self.shift(nest, axis, 1);
            }
            let back = -(std::mem::take(index) as isize);
            self.shift(nest, axis, back);
        }
    }

    #[inline]
    fn shift(&mut self, nest: &Nest, axis: usize, steps: isize) {
        for (pointer, stride) in self.pointers.iter_mut().zip(nest.strides_of(axis)) {
            *pointer = pointer.wrapping_offset(stride * steps);
        }
    }
}
