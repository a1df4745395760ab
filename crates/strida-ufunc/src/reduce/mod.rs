//! Reductions.
//!
//! A reorderable loop is reduced by a [tree], which is as accurate as pairwise summation along
//! every axis. Any other loop is folded [in sequence](sequence), with the accumulator on the left.
//! A small tree is [one block](block), and needs no plan.

mod axes;
mod block;
mod cascade;
mod pass;
mod reduceat;
mod resolve;
mod sequence;
mod tree;
mod worker;

use alloc::borrow::ToOwned;
use alloc::vec::Vec;

pub(crate) use block::BlockReducer;
pub(crate) use resolve::Reducer;
use strida_dtype::{Casting, DType, Result, Scalar, ensure};
use strida_iter::copy;
use strida_iter::fusion::Computed;
use strida_iter::raw::{Place, Source, axes_in_memory_order, copy_as};
use strida_layout::{AxisSet, Dims, Layout, Order, Shape, Slice};
use strida_memory::{Operand, OperandView, OwnedOperand, Transform};

use self::axes::{Axes, INPUT};
use crate::{ExplainedOperand, Explanation, Input, Ufunc, reporting};

/// The most bytes of a result that is computed aside, and then cast into an output.
const TEMPORARY_BYTES: usize = 4 << 20;

/// The value that a reduction starts from.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub enum Initial<'a> {
    /// The ufunc's identity or, if it has none, the first element.
    #[default]
    Identity,
    /// The first element, even if the ufunc has an identity.
    First,
    /// A number or a 0-d operand.
    Value(Input<'a>),
}

/// The options of a reduction. Start from the default, and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReduceOptions<'a> {
    /// Whether the reduced axes stay in the result, with length 1.
    pub keepdims: bool,
    /// The value to start from.
    pub initial: Initial<'a>,
    /// A bool operand that broadcasts to the input: elements count only where it is true.
    pub mask: Option<&'a Operand>,
    /// The dtype to compute in.
    pub dtype: Option<DType>,
}

/// A reduction that is known to be valid.
struct Reduction<'a> {
    reducer: Reducer<'a>,
    input: Source<'a>,
    mask: Option<&'a Operand>,
    reduced: AxisSet,
    /// The layout of the result, in the loop's dtype.
    layout: Layout,
    /// The result's step along each axis of the input; 0 where it is reduced.
    steps: Dims<isize>,
    seed: Option<Scalar>,
    /// What stands in for masked-out elements in a tree.
    identity: Option<Scalar>,
    /// Whether to fold from the left even if the loop allows a tree.
    in_sequence: bool,
}

impl Ufunc {
    /// Reduces `input` over `axes`.
    #[inline]
    pub fn reduce(
        &self,
        input: &Operand,
        axes: AxisSet,
        options: &ReduceOptions<'_>,
    ) -> Result<OwnedOperand> {
        block::reduce(self, input, axes, options)
    }

    #[inline(never)]
    fn reduce_planned(
        &self,
        input: &Operand,
        axes: AxisSet,
        options: &ReduceOptions<'_>,
    ) -> Result<OwnedOperand> {
        reporting("reduce", || self.resolve_reduction(input.into(), axes, None, options)?.run())
    }

    /// As [`reduce`](Self::reduce), into `output`, which may overlap the input. Its dtype takes part
    /// in promotion, and any cast to it is allowed, as in NumPy.
    pub fn reduce_into(
        &self,
        input: &Operand,
        axes: AxisSet,
        output: &mut Operand,
        options: &ReduceOptions<'_>,
    ) -> Result<()> {
        reporting("reduce", || self.reduce_in_blocks(input, axes, output, options))
    }

    /// Halves a large output until its part of the result is small enough to be made and copied.
    fn reduce_in_blocks(
        &self,
        input: &Operand,
        axes: AxisSet,
        output: &mut Operand,
        options: &ReduceOptions<'_>,
    ) -> Result<()> {
        let reduction = self.resolve_reduction(input.into(), axes, Some(output), options)?;
        let bytes = output.size().saturating_mul(reduction.reducer.accumulator().itemsize());
        let is_apart =
            || [input].into_iter().chain(options.mask).all(|own| !own.may_overlap(output));
        let kept =
            (0..input.ndim()).filter(|&axis| !axes.contains(axis) && input.shape()[axis] > 1);
        let outermost = kept.max_by_key(|&axis| input.strides()[axis].unsigned_abs());
        let Some(axis) = outermost.filter(|_| bytes > TEMPORARY_BYTES && is_apart()) else {
            return copy(output, &reduction.run()?, Casting::Unsafe);
        };
        let dropped = axes.iter().filter(|&other| other < axis && !options.keepdims).count();
        let spread = Transform::Broadcast(input.shape());
        let mask = options.mask.map(|mask| mask.view().transform(&spread)).transpose()?;
        let half = (input.shape()[axis] / 2) as isize;
        [Slice::from(..half), Slice::from(half..)].into_iter().try_for_each(|part| {
            let cut = Transform::SliceAxis(axis, part);
            let mask = mask.as_ref().map(|mask| mask.transform(&cut)).transpose()?;
            let options = ReduceOptions { mask: mask.as_deref(), ..options.clone() };
            let mut output =
                output.view_mut().transform(&Transform::SliceAxis(axis - dropped, part))?;
            self.reduce_in_blocks(&input.view().transform(&cut)?, axes, &mut output, &options)
        })
    }

    /// Tells what a reduction would do, without doing it.
    pub fn explain_reduce(
        &self,
        input: &Operand,
        axes: AxisSet,
        output: Option<&Operand>,
        options: &ReduceOptions<'_>,
    ) -> Result<Explanation> {
        self.resolve_reduction(input.into(), axes, output, options)?.explain(self)
    }

    /// Reduces elements that are computed as they are needed, to the bits that they would give if
    /// they were stored. The result is fit for `output`, but is not copied there, and nothing is
    /// reported.
    #[doc(hidden)]
    pub fn reduce_computed(
        &self,
        input: &dyn Computed,
        axes: AxisSet,
        output: Option<&Operand>,
        options: &ReduceOptions<'_>,
    ) -> Result<OwnedOperand> {
        self.resolve_reduction(input.into(), axes, output, options)?.run()
    }

    /// Tells what [`reduce_computed`](Self::reduce_computed) would do.
    #[doc(hidden)]
    pub fn explain_computed(
        &self,
        input: &dyn Computed,
        axes: AxisSet,
        options: &ReduceOptions<'_>,
    ) -> Result<Explanation> {
        self.resolve_reduction(input.into(), axes, None, options)?.explain(self)
    }

    fn resolve_reduction<'a>(
        &'a self,
        input: Source<'a>,
        reduced: AxisSet,
        output: Option<&Operand>,
        options: &ReduceOptions<'a>,
    ) -> Result<Reduction<'a>> {
        let reducer = self.wide_reducer(
            "reduce",
            input.dtype(),
            output.map(Operand::dtype),
            options.dtype.as_ref(),
        )?;
        let (name, shape) = (self.name(), input.place().layout.shape());
        let ndim = shape.len();
        if let Some(last) = reduced.iter().next_back() {
            strida_layout::normalize_axis(last as isize, ndim)?;
        }
        ensure!(
            reduced.len() <= 1 || self.spec.reorderable,
            Value,
            "{name} is not reorderable, so it can reduce only one axis at a time"
        );
        if let Some(mask) = options.mask {
            ensure!(
                mask.dtype().holds::<bool>(),
                DType,
                "{name}: the mask must be of dtype bool, not {}",
                mask.dtype()
            );
            mask.layout().broadcast_to(shape)?;
        }
        let (layout, steps) = result_layout(
            input.place(),
            reduced,
            options.keepdims,
            reducer.accumulator().itemsize(),
        )?;
        if let Some(output) = output {
            self.check_output("the reduction", output, layout.shape())?;
        }

        let is_empty = reduced.iter().any(|axis| shape[axis] == 0);
        let identity = self.identity_as(reducer.accumulator());
        let seed = match options.initial {
            // Objects need not add to a number, so they meet the identity only if they must.
            Initial::Identity => {
                identity.clone().filter(|identity| is_empty || identity.dtype().is_plain())
            }
            Initial::First => None,
            Initial::Value(value) => {
                Some(initial_as(value, &reducer).map_err(|error| error.context(name))?)
            }
        };
        if seed.is_none() {
            let shape = Shape::from(shape);
            ensure!(
                !is_empty,
                Value,
                "zero-size array of shape {shape} to reduction operation {name}, which has no identity; give an initial value"
            );
            ensure!(
                options.mask.is_none(),
                Value,
                "{name} has no identity, so a reduction with a mask needs an initial value"
            );
        }
        Ok(Reduction {
            reducer,
            input,
            mask: options.mask,
            reduced,
            layout,
            steps,
            seed,
            identity,
            in_sequence: false,
        })
    }
}

fn initial_as(value: Input<'_>, reducer: &Reducer<'_>) -> Result<Scalar> {
    let dtype = reducer.accumulator();
    match value {
        Input::Number(number) => Scalar::from_number(number, dtype.clone()),
        Input::Operand(operand) if operand.ndim() == 0 => {
            copy_as(operand, dtype, Order::C)?.item(&[])?.to_scalar()
        }
        _ => Err(strida_dtype::err!(
            Value,
            "the initial value must be a single number or a 0-d array"
        )),
    }
}

/// The result's layout, which keeps the input's memory order, and its step along each input axis.
fn result_layout(
    input: Place<'_>,
    reduced: AxisSet,
    keepdims: bool,
    itemsize: usize,
) -> Result<(Layout, Dims<isize>)> {
    let layout = input.layout;
    let axes = || 0..layout.ndim();
    let shape: Dims<usize> =
        axes().map(|axis| if reduced.contains(axis) { 1 } else { layout.shape()[axis] }).collect();
    // An empty input counts as contiguous, but its strides still tell an order.
    let full = match layout.is_c_contiguous(input.dtype.itemsize()) && !layout.is_empty() {
        true => Layout::contiguous(&shape, itemsize, Order::C)?,
        false => {
            Layout::permuted(&shape, itemsize, &axes_in_memory_order(layout.ndim(), &[input]))?
        }
    };
    let steps: Dims<isize> =
        axes().map(|axis| if reduced.contains(axis) { 0 } else { full.strides()[axis] }).collect();
    if keepdims {
        return Ok((full, steps));
    }
    let kept = || axes().filter(|&axis| !reduced.contains(axis));
    let (shape, strides): (Dims<_>, Dims<_>) =
        kept().map(|axis| (shape[axis], steps[axis])).unzip();
    Ok((Layout::new(&shape, &strides)?, steps))
}

impl Reduction<'_> {
    fn is_empty(&self) -> bool {
        self.input.place().layout.is_empty()
    }

    fn uses_tree(&self) -> bool {
        !self.in_sequence
            && self.reducer.is_reorderable()
            && (self.mask.is_none() || self.identity.is_some())
    }

    fn axes(&self, result: *mut u8) -> Axes {
        Axes::new(self.input.place(), self.mask, self.reduced, result, &self.steps)
    }

    fn run(&self) -> Result<OwnedOperand> {
        let dtype = self.reducer.accumulator();
        // SAFETY: the layout is dense, and each branch writes every element or fails (invariant 2).
        // The axes were made for this input, mask and result, and the result is apart from them.
        let result = unsafe {
            let mut result = OwnedOperand::uninit(self.layout.clone(), dtype.clone())?;
            let by_tree = !self.is_empty() && self.uses_tree();
            if let Some(seed) = self.seed.as_ref().filter(|_| !by_tree) {
                copy(&mut result, &OperandView::from_item(seed.as_item()), Casting::No)?;
            }
            let axes = self.axes(result.as_mut_ptr()?);
            if by_tree {
                tree::reduce(self, axes)?;
            } else if !self.is_empty() {
                sequence::reduce(self, &axes)?;
            }
            result
        };
        match &self.reducer.narrowed {
            Some(narrow) => copy_as(&result, narrow, Order::K),
            None => Ok(result),
        }
    }

    fn explain(&self, ufunc: &Ufunc) -> Result<Explanation> {
        let mut axes = self.axes(core::ptr::null_mut());
        let mut buffered = self.input.buffer_reason(&self.reducer.dtypes[1]);
        let mut backend = self.reducer.dispatch.kernel.backend();
        let method = if self.uses_tree() && !self.is_empty() {
            let pass = tree::first_pass(self, &mut axes)?;
            (buffered, backend) = (buffered.or(pass.buffered), pass.backend.unwrap_or(backend));
            pass.words
        } else {
            "in sequence".to_owned()
        };
        let result = self.reducer.narrowed.as_ref().unwrap_or(self.reducer.accumulator());
        let mut described: Vec<_> =
            [&axes.kept, &axes.reduced].into_iter().flat_map(|loops| loops.describe()).collect();
        described.sort_by_key(|axis| core::cmp::Reverse(axis.strides[INPUT].unsigned_abs()));
        described
            .iter_mut()
            .for_each(|axis| axis.strides.truncate(2 + usize::from(self.mask.is_some())));
        let (input, dtypes) = (self.input.place(), &self.reducer.dtypes);
        let operands = vec![
            ExplainedOperand::input(input.dtype, input.layout.shape(), &dtypes[1], buffered),
            ExplainedOperand::output(result, self.layout.shape(), &dtypes[0], None),
        ];
        let (name, dispatch) =
            (format!("{}.reduce", ufunc.name()), (self.reducer.dispatch, self.reducer.cache_hit));
        Ok(Explanation { backend, ..Explanation::new(name, dispatch, operands, method, described) })
    }
}
