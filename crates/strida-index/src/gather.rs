//! Gets and sets what an index with arrays in it selects.

use strida_dtype::{Result, err};
use strida_iter::Schedule;
use strida_iter::raw::copy_as;
use strida_layout::{Dims, Layout, Order, Shape};
use strida_memory::{Operand, OperandView, OwnedOperand, Transform};

use crate::Mode;
use crate::advanced::{Advanced, IndexArrays, axes_of};
use crate::cow::CowOperand;
use crate::flatten::Flattened;
use crate::index_array::IndexArray;
use crate::moves::Direction;
use crate::offsets::Offsets;
use crate::subarrays::{Side, SubarrayCopier};

impl Advanced<'_> {
    /// Checks every index that would be used, array by array.
    pub(crate) fn check(&self) -> Result<()> {
        if self.outer().contains(&0) {
            return Ok(());
        }
        let can_fail = |term: &&IndexArray<'_>| term.mode == Mode::Raise || term.along.size() == 0;
        let mut doubtful = self.terms.iter().filter(can_fail).filter(|t| !t.is_plainly_in_bounds());
        doubtful.try_for_each(|term| {
            // An axis that repeats one index need not be walked.
            let axes = term.indices.shape().iter().zip(term.indices.strides());
            let shape: Shape = axes.map(|(&len, &step)| if step == 0 { 1 } else { len }).collect();
            let loops = Offsets::in_c_order(core::slice::from_ref(term), &shape);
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
        let loops = Offsets::new(&self.terms, self.outer(), order.iter().copied());
        let copier = self.copier(Direction::Gather, source, Side::new(&result, 0, &sub), step)?;
        // SAFETY: offsets in bounds lead to sub-arrays of the source (invariant 1), and each
        // position has its own in the fresh result.
        let work = |positions| unsafe { loops.copy(&copier, positions) };
        let schedule = Schedule::new(copier.cost() * loops.count() as f32);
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
        let mut value = CowOperand::as_dtype(value, target.dtype())?;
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
        let copier = self.copier(Direction::Scatter, target, Side::new(value, 0, &sub), step)?;
        let loops = Offsets::in_c_order(&terms, self.outer());
        // SAFETY: checked offsets lead to sub-arrays of the target (invariant 1), which is
        // writeable and apart from the value.
        unsafe { loops.copy(&copier, 0..loops.count()) }
    }

    fn copier(
        &self,
        direction: Direction,
        indexed: &Operand,
        listed: Side<'_>,
        step: isize,
    ) -> Result<SubarrayCopier> {
        let spacing = self.terms.iter().map(|term| term.along.least_stride()).min().unwrap_or(0);
        let indexed = Side::new(indexed, self.offset, &self.sub);
        SubarrayCopier::new(
            direction,
            [indexed, listed],
            step,
            self.outer().iter().product(),
            spacing,
        )
    }
}

impl<'a> Advanced<'a> {
    pub(crate) fn terms_apart_from(&self, target: &Operand) -> Result<IndexArrays<'a>> {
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
