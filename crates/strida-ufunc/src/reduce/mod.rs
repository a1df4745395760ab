//! Reductions.
//!
//! A reorderable loop is reduced by a [tree], which is as accurate as pairwise summation along
//! every axis. Any other loop is folded [in sequence](sequence), with the accumulator on the left.

mod cascade;
mod direct;
mod elements;
mod pass;
mod reduceat;
mod resolve;
mod sequence;
mod source;
mod tree;
mod worker;

pub use elements::{Computed, Producer};
pub(crate) use resolve::Reducer;
use strida_dtype::{Casting, DType, Result, Scalar, ensure};
use strida_iter::engine::{axes_in_memory_order, copy_to_fresh};
use strida_iter::{Strategy, copy};
use strida_layout::{AxisSet, Dims, Layout, Order, Shape, Slice};
use strida_memory::{Operand, OperandView, OwnedOperand, Transform};

use crate::{ExplainedOperand, Explanation, Input, Ufunc, reporting};
use elements::Elements;
use source::{Axes, INPUT};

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
    input: Elements<'a>,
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
    pub fn reduce(
        &self,
        input: &Operand,
        axes: AxisSet,
        options: &ReduceOptions<'_>,
    ) -> Result<OwnedOperand> {
        reporting("reduce", || {
            let reducer =
                self.wide_reducer("reduce", input.dtype(), None, options.dtype.as_ref())?;
            match direct::reduce(self, &reducer, input, axes, options) {
                Some(result) => result,
                None => self.check_reduction(reducer, input.into(), axes, None, options)?.run(),
            }
        })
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
        const BLOCK_BYTES: usize = 4 << 20;
        let reduction = self.resolve_reduction(input.into(), axes, Some(output), options)?;
        let bytes = output.size().saturating_mul(reduction.reducer.accumulator().itemsize());
        let is_apart =
            || [input].into_iter().chain(options.mask).all(|own| !own.may_overlap(output));
        let kept =
            (0..input.ndim()).filter(|&axis| !axes.contains(axis) && input.shape()[axis] > 1);
        let outermost = kept.max_by_key(|&axis| input.strides()[axis].unsigned_abs());
        let Some(axis) = outermost.filter(|_| bytes > BLOCK_BYTES && is_apart()) else {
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
        input: Elements<'a>,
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
        self.check_reduction(reducer, input, reduced, output, options)
    }

    fn check_reduction<'a>(
        &'a self,
        reducer: Reducer<'a>,
        input: Elements<'a>,
        reduced: AxisSet,
        output: Option<&Operand>,
        options: &ReduceOptions<'a>,
    ) -> Result<Reduction<'a>> {
        let (name, ndim) = (self.name(), input.ndim());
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
            mask.layout().broadcast_to(input.shape())?;
        }
        let (layout, steps) =
            result_layout(input, reduced, options.keepdims, reducer.accumulator().itemsize())?;
        if let Some(output) = output {
            output.check_writeable()?;
            let (own, wanted) = (Shape::from(output.shape()), Shape::from(layout.shape()));
            ensure!(
                *own == *wanted,
                Shape,
                "{name}: the output has shape {own}, but the reduction gives {wanted}"
            );
        }

        let is_empty = reduced.iter().any(|axis| input.shape()[axis] == 0);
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
            let shape = Shape::from(input.shape());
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
            copy_to_fresh(operand, dtype, Order::C)?.item(&[])?.to_scalar()
        }
        _ => Err(strida_dtype::err!(
            Value,
            "the initial value must be a single number or a 0-d array"
        )),
    }
}

/// The result's layout, which keeps the input's memory order, and its step along each input axis.
fn result_layout(
    input: Elements<'_>,
    reduced: AxisSet,
    keepdims: bool,
    itemsize: usize,
) -> Result<(Layout, Dims<isize>)> {
    let axes = || 0..input.ndim();
    let shape: Dims<usize> =
        axes().map(|axis| if reduced.contains(axis) { 1 } else { input.shape()[axis] }).collect();
    // An empty input counts as contiguous, but its strides still tell an order.
    let layout = input.place.layout;
    let full = match layout.is_c_contiguous(input.dtype().itemsize()) && !layout.is_empty() {
        true => Layout::contiguous(&shape, itemsize, Order::C)?,
        false => {
            Layout::permuted(&shape, itemsize, &axes_in_memory_order(input.ndim(), &[input.place]))?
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
    fn uses_tree(&self) -> bool {
        !self.in_sequence
            && self.reducer.is_reorderable()
            && (self.mask.is_none() || self.identity.is_some())
    }

    fn axes(&self, result: *mut u8) -> Axes {
        Axes::new(self.input.place, self.mask, self.reduced, result, &self.steps)
    }

    fn run(&self) -> Result<OwnedOperand> {
        let dtype = self.reducer.accumulator();
        // SAFETY: the layout is dense, and each branch writes every element or fails (invariant 2).
        // The axes were made for this input, mask and result, and the result is apart from them.
        let result = unsafe {
            let mut result = OwnedOperand::uninit(self.layout.clone(), dtype.clone())?;
            let by_tree = self.input.size() > 0 && self.uses_tree();
            if let Some(seed) = self.seed.as_ref().filter(|_| !by_tree) {
                copy(&mut result, &OperandView::from_item(seed.as_item()), Casting::No)?;
            }
            let axes = self.axes(result.as_mut_ptr()?);
            if by_tree {
                tree::reduce(self, axes)?;
            } else if self.input.size() > 0 {
                sequence::reduce(self, &axes)?;
            }
            result
        };
        match &self.reducer.narrowed {
            Some(narrow) => copy_to_fresh(&result, narrow, Order::K),
            None => Ok(result),
        }
    }

    fn explain(&self, ufunc: &Ufunc) -> Result<Explanation> {
        let mut axes = self.axes(std::ptr::null_mut());
        let mut buffered = self.input.buffer_reason(&self.reducer.dtypes[1]);
        let mut backend = self.reducer.dispatch.kernel.backend();
        let method = if self.uses_tree() && self.input.size() > 0 {
            let pass = tree::first_pass(self, &mut axes)?;
            (buffered, backend) = (buffered.or(pass.buffered), pass.backend.unwrap_or(backend));
            pass.words
        } else {
            "in sequence".to_owned()
        };
        let operand = |is_output, dtype: &DType, shape: &[usize], loop_dtype: &DType, buffered| {
            ExplainedOperand {
                is_output,
                class: dtype.class(),
                dtype: dtype.clone(),
                shape: shape.to_vec(),
                loop_dtype: loop_dtype.clone(),
                buffered,
            }
        };
        let result = self.reducer.narrowed.as_ref().unwrap_or(self.reducer.accumulator());
        let mut described: Vec<_> =
            [&axes.kept, &axes.reduced].into_iter().flat_map(|nest| nest.describe()).collect();
        described.sort_by_key(|axis| std::cmp::Reverse(axis.strides[INPUT].unsigned_abs()));
        described
            .iter_mut()
            .for_each(|axis| axis.strides.truncate(2 + usize::from(self.mask.is_some())));
        Ok(Explanation {
            operation: format!("{}.reduce", ufunc.name()),
            operands: vec![
                operand(
                    false,
                    self.input.dtype(),
                    self.input.shape(),
                    &self.reducer.dtypes[1],
                    buffered,
                ),
                operand(true, result, self.layout.shape(), self.reducer.accumulator(), None),
            ],
            resolution: self.reducer.dispatch.resolution,
            cache_hit: self.reducer.cache_hit,
            kernel: self.reducer.dispatch.kernel.to_string(),
            backend,
            strategy: match (buffered, described.len()) {
                (Some(_), _) => Strategy::Buffered,
                (None, 0 | 1) => Strategy::Single,
                (None, _) => Strategy::Strided,
            },
            method,
            axes: described,
        })
    }
}
