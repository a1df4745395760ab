//! Generalised ufuncs, whose loops work on whole sub-arrays.
//!
//! Dispatch, promotion and the checks of casts are those of any call. The axes of each operand are
//! then parted into core dimensions, which the loop sees, and a stack, which broadcasts.

mod compact;
pub(crate) mod product;
mod shapes;
mod sums;

use smallvec::SmallVec;
use strida_dtype::{Casting, Result, ensure};
use strida_iter::engine::{Nest, Place, buffer_reason, shares_bytes};
use strida_iter::threads::{split, threads_for};
use strida_iter::{Strategy, copy};
use strida_kernel::{Context, CoreOperand, CoreSignature};
use strida_layout::Order;
use strida_memory::{Operand, OperandView, OperandViewMut, OwnedOperand};

use self::compact::StandIn;
use self::shapes::{Parted, Shapes};
use crate::call::Resolved;
use crate::{ExplainedOperand, Explanation, Ufunc};

/// Which axes of a generalised ufunc's operands are the core dimensions. By default, the last.
/// Start from the default, and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct CoreOptions {
    /// The core axes of each operand, inputs first. Outputs may be left out if they have none.
    pub axes: Option<Vec<Vec<isize>>>,
    /// The core axis of every operand that has one, where the signature has a single dimension.
    pub axis: Option<isize>,
    /// Whether outputs without core dimensions keep those of the inputs, with length 1.
    pub keepdims: bool,
}

impl Ufunc {
    /// The core signature, if this is a generalised ufunc.
    #[inline]
    pub fn core_signature(&self) -> Option<&CoreSignature> {
        self.spec.core.signature()
    }

    /// Fails if this is a generalised ufunc, which lacks the methods.
    #[doc(hidden)]
    pub fn check_elementwise(&self, method: &str) -> Result<()> {
        let Some(signature) = self.core_signature() else { return Ok(()) };
        Err(strida_dtype::err!(
            DType,
            "{method} needs an elementwise ufunc, but {} has the signature {signature}",
            self.name()
        ))
    }
}

type Places<'a> = SmallVec<[Place<'a>; 4]>;

impl Resolved<'_, '_> {
    fn shapes(&self, signature: &CoreSignature) -> Result<Shapes> {
        let name = self.ufunc.name();
        ensure!(
            self.options.mask.is_none(),
            DType,
            "{name} works on sub-arrays, so it takes no mask"
        );
        let inputs = self.inputs.iter().map(|input| Some(input.place().layout.shape()));
        let outputs = self.outputs.iter().map(|output| output.map(Operand::shape));
        let given: SmallVec<[_; 4]> = inputs.chain(outputs).collect();
        let usual = CoreOptions::default();
        Shapes::new(signature, &given, self.options.core.as_deref().unwrap_or(&usual))
            .map_err(|error| error.context(format_args!("{name}, with signature {signature}")))
    }

    /// The result, if the call has no options and is [one matrix product](product::unstacked).
    fn as_one_product(&self) -> Option<Result<OwnedOperand>> {
        let ([left, right], [None], options) = (&self.inputs[..], &self.outputs[..], self.options)
        else {
            return None;
        };
        let kernel = &self.dispatch.kernel;
        let plain = options.mask.is_none() && options.core.is_none() && !kernel.prepares();
        if !plain || !matches!(options.order, Order::K | Order::C) {
            return None;
        }
        let context = Context::new(kernel, &self.dtypes, &[]).ok()?;
        // SAFETY: the inputs are valid, and the loop resolved the dtypes.
        unsafe { product::unstacked(&context, [left.place(), right.place()]) }
    }

    /// Runs the call, and puts the outputs that it had to allocate into `made`.
    pub(crate) fn run_core(
        &self,
        signature: &CoreSignature,
        made: &mut SmallVec<[OwnedOperand; 1]>,
    ) -> Result<()> {
        if let Some(product) = self.as_one_product() {
            made.push(product.map_err(|error| error.context(self.ufunc.name()))?);
            return Ok(());
        }
        let (shapes, nin) = (self.shapes(signature)?, self.inputs.len());
        self.check_outputs_apart()?;
        let given: Places<'_> = self.inputs.iter().map(|input| input.place()).collect();
        // The operands that the loop sees in place of those that were given, or were not.
        let stand_ins = (0..self.dtypes.len()).map(|index| self.stand_in(index, &shapes, &given));
        let stand_ins: SmallVec<[_; 3]> = stand_ins.collect::<Result<_>>()?;
        let originals = given
            .iter()
            .copied()
            .map(Some)
            .chain(self.outputs.iter().map(|output| output.map(Place::from)));
        let places: Places<'_> = std::iter::zip(&stand_ins, originals)
            .filter_map(|(stand_in, original)| stand_in.as_ref().map(StandIn::place).or(original))
            .collect();
        let context = Context::new(&self.dispatch.kernel, &self.dtypes, &[])?;
        // SAFETY: the loop resolved the dtypes, and has this signature, which the shapes agree with.
        // Each operand is of its dtype and aligned; outputs are writeable, and overlap nothing.
        unsafe { run_stack(&context, &shapes, &places) }
            .map_err(|error| error.context(self.ufunc.name()))?;
        drop(places);
        for (stand_in, output) in stand_ins.into_iter().skip(nin).zip(&self.outputs) {
            match (stand_in.map(|stand_in| stand_in.elements), output) {
                (Some(result), Some(output)) => {
                    // SAFETY: a given output is writeable, and borrowed mutably by the caller.
                    let mut output = unsafe {
                        let (layout, dtype) = (output.layout().clone(), output.dtype().clone());
                        OperandViewMut::from_raw_parts(
                            output.as_ptr().cast_mut(),
                            layout,
                            dtype,
                            true,
                        )
                    };
                    copy(&mut output, &result, Casting::Unsafe)?;
                }
                (result, _) => made.extend(result),
            }
        }
        Ok(())
    }

    /// A copy of an input, or fresh room for an output, unless the loop can use the one given.
    fn stand_in(
        &self,
        index: usize,
        shapes: &Shapes,
        inputs: &[Place<'_>],
    ) -> Result<Option<StandIn>> {
        let dtype = &self.dtypes[index];
        let input = inputs.get(index);
        let layout = match (input, index.checked_sub(inputs.len()).and_then(|i| self.outputs[i])) {
            (Some(input), _) if buffer_reason(input, dtype).is_none() => return Ok(None),
            // SAFETY: the inputs are valid.
            (Some(input), _) => return unsafe { StandIn::cast(input, dtype) }.map(Some),
            (_, Some(output)) => {
                let overlaps = inputs.iter().any(|input| shares_bytes(&view_of(input), output));
                if !overlaps && buffer_reason(&output.into(), dtype).is_none() {
                    return Ok(None);
                }
                output.layout().like(output.itemsize(), dtype.itemsize(), Order::K)?
            }
            _ => shapes.new_layout(index, inputs, self.options.order, dtype.itemsize())?,
        };
        // SAFETY: the layout is dense. The loop writes every element or fails, and then it is
        // dropped unread (invariant 2).
        Ok(Some(unsafe { OwnedOperand::uninit(layout, dtype.clone()) }?.into()))
    }

    pub(crate) fn explain_core(&self, signature: &CoreSignature) -> Result<Explanation> {
        let (shapes, nin) = (self.shapes(signature)?, self.inputs.len());
        let describe = |(index, loop_dtype): (usize, &strida_dtype::DType)| {
            let place = match self.inputs.get(index) {
                Some(input) => Some(input.place()),
                None => self.outputs[index - nin].map(Place::from),
            };
            let dtype = place.map_or(loop_dtype, |place| place.dtype);
            ExplainedOperand {
                is_output: index >= nin,
                class: dtype.class(),
                dtype: dtype.clone(),
                shape: shapes.shape_of(index).to_vec(),
                loop_dtype: loop_dtype.clone(),
                buffered: place.and_then(|place| buffer_reason(&place, loop_dtype)),
            }
        };
        let operands: Vec<_> = self.dtypes.iter().enumerate().map(describe).collect();
        let copies = operands.iter().any(|operand| operand.buffered.is_some());
        Ok(Explanation {
            operation: self.ufunc.name().to_owned(),
            operands,
            resolution: self.dispatch.resolution,
            cache_hit: self.cache_hit,
            kernel: self.dispatch.kernel.to_string(),
            backend: self.dispatch.kernel.backend(),
            strategy: if copies { Strategy::Buffered } else { Strategy::Strided },
            method: format!("{signature} over a stack of shape {}", shapes.stack),
            axes: Vec::new(),
        })
    }
}

fn view_of<'a>(input: &Place<'a>) -> OperandView<'a> {
    // SAFETY: the place is that of an input, which stays borrowed.
    unsafe { OperandView::from_raw_parts(input.first, input.layout.clone(), input.dtype.clone()) }
}

/// # Safety
/// `places` have `shapes`, and keep the caller's side of [`CoreFn`](strida_kernel::CoreFn).
unsafe fn run_stack(context: &Context<'_>, shapes: &Shapes, places: &[Place<'_>]) -> Result<()> {
    let outputs = &places[context.kernel().inputs().len()..];
    if outputs.iter().all(|output| output.layout.is_empty()) {
        return Ok(());
    }
    let parted = places.iter().enumerate().map(|(index, place)| shapes.part(index, place.layout));
    let parted: SmallVec<[Parted; 3]> = parted.collect::<Result<_>>()?;
    let stacks: Places<'_> = std::iter::zip(places, &parted)
        .map(|(place, own)| Place { layout: &own.stack, ..*place })
        .collect();
    let mut nest = Nest::broadcast(&shapes.stack, &stacks);
    nest.sort_by(places.len() - outputs.len());
    nest.coalesce();
    let (width, count) = (nest.len(0), nest.count_from(0));
    let plain = context.dtypes().iter().all(|dtype| dtype.is_plain());
    let cost = context.kernel().cost() * shapes.work() * count as f32;
    split(count, if plain { threads_for(cost) } else { 1 }, &|mut left| {
        nest.for_each_from(1, left.start / width..left.end.div_ceil(width), |firsts| {
            let skipped = left.start % width;
            let taken = (width - skipped).min(left.len());
            left.start += taken;
            let operands: SmallVec<[_; 4]> = (parted.iter().enumerate())
                .map(|(index, own)| {
                    let step = nest.stride(0, index);
                    let first = firsts[index].wrapping_offset(step * skipped as isize);
                    CoreOperand::new(first, step, &own.shape, &own.strides)
                })
                .collect();
            // SAFETY: the caller's promise, and each sub-array of the stack is visited once.
            unsafe { context.run_core(taken, &operands) }
        })
    })
}
