//! The pairwise tree over a stream of rows, in memory that grows only with its depth.
//!
//! Rows arrive in pieces of a power of two. Each piece collapses to one row, which goes on a stack;
//! like the carries of a binary counter, two rows that stand for equally many merge. The tree is
//! that of [`Reduce`]'s `pairs`, whatever the size of the pieces.

use strida_dtype::{DType, Result};
use strida_iter::raw::{Copier, Scratch};
use strida_kernel::{Block, Context, Reduce, Strided, fp};

/// A reorderable loop, and the kernel that speeds it up if there is one.
pub(super) struct Combiner<'a> {
    pub(super) context: Context<'a>,
    pub(super) kernel: Option<Reduce>,
    pub(super) copier: Copier,
}

impl Combiner<'_> {
    pub(super) fn dtype(&self) -> &DType {
        &self.context.dtypes()[0]
    }

    /// `to = a ∘ b`.
    ///
    /// # Safety
    /// The caller's side of `LoopFn` holds.
    #[inline]
    pub(super) unsafe fn combine(
        &self,
        [a, b, to]: [Strided; 3],
        columns: usize,
        rows: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe { self.context.run(&Block::new(&[a, b, to], columns, rows)) }
    }

    /// Runs one function of the kernel.
    ///
    /// # Safety
    /// The block is as that function needs.
    #[inline]
    pub(super) unsafe fn run(
        &self,
        function: unsafe fn(&Block<'_>),
        operands: [Strided; 2],
        inner: usize,
        outer: usize,
    ) {
        // SAFETY: the caller's promise.
        fp::counting(self.context.kernel().flags(), || unsafe {
            function(&Block::new(&operands, inner, outer))
        });
    }
}

/// One thread's stack of partial rows.
pub(super) struct Cascade<'a> {
    combiner: &'a Combiner<'a>,
    /// Room for the stack, followed by room to collapse a piece in.
    scratch: Scratch,
    slots: usize,
    width: usize,
    /// The rows taken so far. Each of its set bits is one row of the stack.
    taken: usize,
}

impl<'a> Cascade<'a> {
    /// A cascade for at most `rows` rows of at most `width` elements, in pieces of at most `piece`.
    pub(super) fn new(
        combiner: &'a Combiner<'a>,
        rows: usize,
        width: usize,
        piece: usize,
    ) -> Result<Self> {
        let slots = rows.max(1).ilog2() as usize + 2;
        let scratch = Scratch::new(combiner.dtype(), (slots + piece.min(rows) / 2) * width)?;
        Ok(Self { combiner, scratch, slots, width, taken: 0 })
    }

    /// Starts over, with rows of `width` elements.
    pub(super) fn reset(&mut self, width: usize) {
        (self.width, self.taken) = (width, 0);
    }

    fn slot(&self, index: usize) -> Strided {
        self.scratch.rows(self.width).offset(index, 0)
    }

    /// Takes the next `count` rows.
    ///
    /// # Safety
    /// They are valid elements of the loop's dtype. `count` is a power of two, no larger than the
    /// last one or than what `new` was told; nor are the width and the total.
    pub(super) unsafe fn push(&mut self, mut rows: Strided, count: usize) -> Result<()> {
        let (combiner, width) = (self.combiner, self.width);
        let mut top = self.taken.count_ones() as usize;
        let (target, work, mut left) = (self.slot(top), self.slot(self.slots), count);
        // SAFETY: the stack has a slot for each bit of the total and one more, and the work area
        // holds half a piece. Output row `i` of a level is made from rows at or after `i`.
        unsafe {
            if count == 1 && self.taken % 2 == 1 {
                // It would merge at once, so it need not be copied first.
                top -= 1;
                combiner.combine([self.slot(top), rows, self.slot(top)], width, 1)?;
            } else if count == 1 {
                combiner.copier.run(rows, target, width, 1);
            }
            while left > 1 {
                let dense = rows.inner == work.inner;
                let kernel = combiner.kernel.filter(|_| left >= Reduce::GROUP);
                if let Some(onto) = kernel.and_then(|kernel| kernel.onto)
                    && dense
                    && left == Reduce::GROUP
                    && width * work.inner as usize >= Reduce::NARROWEST
                {
                    let carries = (self.taken / count).trailing_ones() as usize;
                    top -= carries;
                    combiner.run(onto, [rows, self.slot(top)], width, carries);
                    break;
                }
                let groups = kernel.and_then(|kernel| match dense {
                    true => Some(kernel.groups),
                    false => kernel.gathered_groups.filter(|_| width >= Reduce::LANES),
                });
                left /= if groups.is_some() { Reduce::GROUP } else { 2 };
                let to = if left == 1 { target } else { work };
                if let Some(groups) = groups {
                    combiner.run(groups, [rows, to], width, left);
                } else {
                    let even = Strided { outer: rows.outer.wrapping_mul(2), ..rows };
                    combiner.combine(
                        [even, Strided { ptr: rows.at(1, 0), ..even }, to],
                        width,
                        left,
                    )?;
                }
                rows = to;
            }
            self.taken += count;
            while top >= self.taken.count_ones() as usize {
                top -= 1;
                self.merge_into(top)?;
            }
        }
        Ok(())
    }

    unsafe fn merge_into(&self, slot: usize) -> Result<()> {
        // SAFETY: the caller has filled this slot and the next.
        unsafe {
            self.combiner.combine(
                [self.slot(slot), self.slot(slot + 1), self.slot(slot)],
                self.width,
                1,
            )
        }
    }

    /// The row that all those taken combine to. It stays valid until the next push.
    pub(super) fn finish(&mut self) -> Result<Strided> {
        for top in (1..self.taken.count_ones() as usize).rev() {
            // SAFETY: the slots below the number of set bits are filled.
            unsafe { self.merge_into(top - 1)? };
        }
        Ok(self.slot(0))
    }
}
