//! Runs an index with arrays in it: block by block, it works out offsets and moves what is there.

use std::mem::MaybeUninit;
use std::ops::Range;

use smallvec::SmallVec;
use strida_dtype::{Result, err};
use strida_iter::Schedule;
use strida_iter::raw::{Place, Traversal, copy_as};
use strida_kernel::Strided;
use strida_layout::{Dims, Layout, Order, Shape};
use strida_memory::{Operand, OperandView, OwnedOperand, Transform};

use crate::Mode;
use crate::advanced::{Advanced, Terms, axes_of};
use crate::carry::{Carrier, Direction, End};
use crate::flatten::Flattened;
use crate::held::Held;
use crate::lookup::Lookup;
use crate::term::Term;

/// The most offsets that are worked out at a time. They stay in L1 beside the data.
pub(crate) const BLOCK: usize = 512;

/// Is given the number of a block's first position, and the block's offsets.
pub(crate) type Visit<'v> = &'v mut dyn FnMut(usize, &[isize]) -> Result<()>;

/// The loops over the outer shape, with the index arrays as their operands.
pub(crate) struct Loops<'t> {
    terms: &'t [Term<'t>],
    nest: Traversal,
}

impl<'t> Loops<'t> {
    /// `order` lists the axes of `outer`, to which the terms broadcast, outermost first.
    pub(crate) fn new(
        terms: &'t [Term<'t>],
        outer: &[usize],
        order: impl DoubleEndedIterator<Item = usize>,
    ) -> Self {
        let places = || terms.iter().map(|term| Place::from(&*term.indices));
        let mut nest = Traversal::new(places().map(|place| place.first));
        for axis in order.rev() {
            nest.push(outer[axis], places().map(|place| place.stride(axis, outer.len())));
        }
        nest.coalesce();
        Self { terms, nest }
    }

    pub(crate) fn in_c_order(terms: &'t [Term<'t>], outer: &[usize]) -> Self {
        Self::new(terms, outer, 0..outer.len())
    }

    pub(crate) fn count(&self) -> usize {
        self.nest.count_from(0)
    }

    /// Moves the sub-arrays at a range of positions.
    ///
    /// # Safety
    /// The contract of [`Carrier::run`] holds for these positions, and any offsets in bounds.
    unsafe fn carry(&self, carrier: &Carrier, positions: Range<usize>) -> Result<()> {
        if let [term] = self.terms
            && self.nest.depth() <= 1
            && Lookup::serves(term)
            && let Some(lookup) = carrier.as_lookup()
        {
            // SAFETY: the caller's promise, and the one loop has every position's index.
            return unsafe { lookup.run(term, self.nest.stride(0, 0), positions) };
        }
        if let Some(terms) = self.terms.as_array()
            && self.nest.depth() <= 1
            && Lookup::serves_both(terms)
            && let Some(lookup) = carrier.as_lookup()
        {
            let steps = [0, 1].map(|term| self.nest.stride(0, term));
            // SAFETY: as for one term.
            return unsafe { lookup.run_both(terms, steps, positions) };
        }
        // SAFETY: the caller's promise.
        self.run(positions, &mut |start, offsets| unsafe { carrier.run(start, offsets) })
    }

    /// Visits the offsets of a range of positions, each of them checked.
    pub(crate) fn run(&self, positions: Range<usize>, visit: Visit<'_>) -> Result<()> {
        assert!(positions.end <= self.count(), "the positions are those of the loops");
        let (nest, mut start) = (&self.nest, positions.start);
        let mut block = [MaybeUninit::<isize>::uninit(); BLOCK];
        while start < positions.end {
            // Whole rows where they fit, and otherwise a piece of one.
            let (row, column) = (start / nest.len(0), start % nest.len(0));
            let room = BLOCK.min(positions.end - start);
            let width = room.min(nest.len(0) - column);
            let rows =
                if column == 0 { (room / width).min(nest.len(1) - row % nest.len(1)) } else { 1 };
            let offsets = &mut block[..rows * width];
            offsets.fill(MaybeUninit::new(0));
            // SAFETY: they have just been written.
            let offsets = unsafe { offsets.assume_init_mut() };
            nest.for_each_from(1, row..row + 1, |firsts| {
                self.terms.iter().zip(firsts).enumerate().try_for_each(|(k, (term, &first))| {
                    let indices = Strided::new(first, nest.stride(0, k), nest.stride(1, k));
                    // SAFETY: the block lies inside the loops, which the term broadcasts to
                    // (invariant 1).
                    unsafe { term.add_offsets(indices.offset(0, column), width, offsets) }
                })
            })?;
            visit(start, offsets)?;
            start += offsets.len();
        }
        Ok(())
    }
}

impl Advanced<'_> {
    /// Checks every index that would be used, array by array.
    pub(crate) fn check(&self) -> Result<()> {
        if self.outer().contains(&0) {
            return Ok(());
        }
        let can_fail = |term: &&Term<'_>| term.mode == Mode::Raise || term.along.size() == 0;
        let mut doubtful = self.terms.iter().filter(can_fail).filter(|t| !t.is_plainly_in_bounds());
        doubtful.try_for_each(|term| {
            // An axis that repeats one index need not be walked.
            let axes = term.indices.shape().iter().zip(term.indices.strides());
            let shape: Shape = axes.map(|(&len, &step)| if step == 0 { 1 } else { len }).collect();
            let loops = Loops::in_c_order(std::slice::from_ref(term), &shape);
            loops.run(0..loops.count(), &mut |_, _| Ok(()))
        })
    }

    /// Copies out what the index selects, into the layout that NumPy would choose.
    ///
    /// # Safety
    /// The index was prepared for the layout of `source`.
    pub(crate) unsafe fn get(&self, source: &Operand) -> Result<OwnedOperand> {
        let order = self.outer_order();
        let layout = self.result_layout(&order, source.itemsize())?;
        // SAFETY: the caller's promise, and that layout has its outer axes together.
        unsafe { self.gather(source, layout, &order) }
    }

    /// As [`get`](Self::get), into C order.
    pub(crate) unsafe fn get_in_c_order(&self, source: &Operand) -> Result<OwnedOperand> {
        let layout = Layout::contiguous(&self.shape, source.itemsize(), Order::C)?;
        // SAFETY: the caller's promise, and the outer axes are adjacent in the shape.
        unsafe { self.gather(source, layout, &(0..self.outer_axes.len()).collect::<Dims<_>>()) }
    }

    /// `layout` is dense and has the result's shape, and its outer axes, in `order`, merge.
    unsafe fn gather(
        &self,
        source: &Operand,
        layout: Layout,
        order: &[usize],
    ) -> Result<OwnedOperand> {
        // SAFETY: every element is written below, or the result is dropped unread (invariant 2).
        let result = unsafe { OwnedOperand::uninit(layout, source.dtype().clone()) }?;
        if result.size() == 0 {
            return self.check().map(|()| result);
        }
        let (outer, sub) = self.split(result.layout())?;
        let step = single_stride(&axes_of(&outer, order.iter().copied())?);
        let step = step.expect("the outer axes of a result merge");
        let loops = Loops::new(&self.terms, self.outer(), order.iter().copied());
        let carrier = self.carrier(Direction::Gather, source, End::new(&result, 0, &sub), step)?;
        // SAFETY: offsets in bounds lead to sub-arrays of the source (invariant 1), and each
        // position has its own in the fresh result.
        let work = |positions| unsafe { loops.carry(&carrier, positions) };
        let schedule = Schedule::new(carrier.cost() * loops.count() as f32);
        match schedule.touching([source.dtype()]).run(loops.count(), &work) {
            // The check names the same index whatever the order of the walk was.
            Err(error) => self.check().and(Err(error)),
            Ok(()) => Ok(result),
        }
    }

    /// Assigns `value`, broadcast and cast, in C order. On an error nothing is written.
    ///
    /// # Safety
    /// The index was prepared for the layout of `target`.
    pub(crate) unsafe fn set(&self, target: &mut Operand, value: &Operand) -> Result<()> {
        target.check_writeable()?;
        let mut value = Held::as_dtype(value, target.dtype())?;
        value.keep_apart_from(target)?;
        let value = broadcast_value(&value, &self.shape)?;
        let terms = self.terms_apart_from(target)?;
        self.check()?;
        if value.size() == 0 {
            return Ok(());
        }
        let dense;
        let value: &Operand = if single_stride(&self.split(value.layout())?.0).is_some() {
            &value
        } else {
            dense = copy_as(&value, value.dtype(), Order::C)?;
            &dense
        };
        let (outer, sub) = self.split(value.layout())?;
        let step = single_stride(&outer).expect("adjacent axes in C order merge");
        let carrier = self.carrier(Direction::Scatter, target, End::new(value, 0, &sub), step)?;
        let loops = Loops::in_c_order(&terms, self.outer());
        // SAFETY: checked offsets lead to sub-arrays of the target (invariant 1), which is
        // writeable and apart from the value.
        unsafe { loops.carry(&carrier, 0..loops.count()) }
    }

    fn carrier(
        &self,
        direction: Direction,
        indexed: &Operand,
        listed: End<'_>,
        step: isize,
    ) -> Result<Carrier> {
        let spacing = self.terms.iter().map(|term| term.along.least_stride()).min().unwrap_or(0);
        let indexed = End::new(indexed, self.offset, &self.sub);
        Carrier::new(direction, [indexed, listed], step, self.outer().iter().product(), spacing)
    }
}

impl<'a> Advanced<'a> {
    fn terms_apart_from(&self, target: &Operand) -> Result<Terms<'a>> {
        let mut terms = self.terms.clone();
        terms.iter_mut().try_for_each(|term| term.indices.keep_apart_from(target))?;
        Ok(terms)
    }
}

fn single_stride(layout: &Layout) -> Option<isize> {
    Flattened::new(layout.shape(), layout.strides()).stride()
}

/// Broadcasts a value, without its leading axes of length 1 if it has too many.
fn broadcast_value<'v>(value: &'v Operand, shape: &[usize]) -> Result<OperandView<'v>> {
    let mut view = value.view();
    while view.ndim() > shape.len() && view.shape()[0] == 1 {
        view = view.transform(&Transform::IndexAxis(0, 0))?;
    }
    view.transform(&Transform::Broadcast(shape)).map_err(|_| {
        err!(
            Broadcast,
            "shape mismatch: value array of shape {} could not be broadcast to indexing result of \
             shape {}",
            Shape::from(value.shape()),
            Shape::from(shape)
        )
    })
}

/// Where a prepared index leads, for those who do something else there than get or set.
///
/// The result has some adjacent *outer* axes, and the others are those of a *sub-array*. At each
/// outer position, one sub-array of the indexed operand is selected.
#[derive(Debug)]
pub struct Walk<'a>(Advanced<'a>);

impl<'a> Walk<'a> {
    pub(crate) fn new(mut index: Advanced<'a>, target: &Operand) -> Result<Self> {
        index.terms = index.terms_apart_from(target)?;
        index.check().map(|()| Self(index))
    }

    /// The shape of the result.
    pub fn shape(&self) -> &[usize] {
        &self.0.shape
    }

    /// Which axes of the result are the outer ones.
    pub fn outer_axes(&self) -> Range<usize> {
        self.0.outer_axes.clone()
    }

    /// The number of outer positions.
    pub fn count(&self) -> usize {
        self.0.outer().iter().product()
    }

    /// The layout of each sub-array in the indexed operand.
    pub fn sub_array(&self) -> &Layout {
        &self.0.sub
    }

    /// Splits a layout of the result's shape into its outer axes and those of the sub-array.
    pub fn split(&self, layout: &Layout) -> Result<(Layout, Layout)> {
        self.0.split(&layout.broadcast_to(self.shape())?)
    }

    /// Calls `visit` for each block of outer positions, in C order, with the number of the block's
    /// first position and the byte offset of each sub-array from the operand's first element.
    ///
    /// The offsets are in bounds even if an index array has changed. An empty result has no blocks.
    pub fn for_each_block(
        &self,
        visit: &mut dyn FnMut(usize, &[isize]) -> Result<()>,
    ) -> Result<()> {
        let count = if self.0.sub.is_empty() { 0 } else { self.count() };
        let loops = Loops::in_c_order(&self.0.terms, self.0.outer());
        if self.0.offset == 0 {
            return loops.run(0..count, visit);
        }
        let mut moved = SmallVec::<[isize; BLOCK]>::new();
        loops.run(0..count, &mut |start, offsets| {
            moved.clear();
            moved.extend(offsets.iter().map(|offset| offset + self.0.offset));
            visit(start, &moved)
        })
    }
}
