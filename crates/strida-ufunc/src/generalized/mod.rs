//! Generalised ufuncs, whose loops work on whole sub-arrays.
//!
//! Dispatch, promotion and the checks of casts are those of any call. The axes of each operand are
//! then parted into core dimensions, which the loop sees, and a stack, which broadcasts.

mod panels;
pub(crate) mod product;
mod shapes;
mod sliding;
mod sums;

use alloc::borrow::ToOwned;
use alloc::vec::Vec;

use smallvec::SmallVec;
use strida_dtype::{DType, Result, ensure};
use strida_iter::raw::{Access, Place, StackOperand, StackPlan, copy_in_place, shares_bytes};
use strida_kernel::{Context, CoreSignature};
use strida_layout::{Layout, Order};
use strida_memory::{Operand, OwnedOperand};

pub use self::shapes::CoreLengths;
use self::shapes::Shapes;
pub use self::sliding::sliding_dots;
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

    /// Fails, naming `method`, if this is a generalised ufunc: those have no methods.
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

impl<'a> Resolved<'_, 'a> {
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
        let options = self.options.core.as_deref().unwrap_or(&usual);
        Shapes::new(signature, &given, options, self.ufunc.spec.compute_dimensions.as_ref())
            .map_err(|error| error.context(format_args!("{name}, with signature {signature}")))
    }

    /// For each output, the layout of a new array for the loop to write, unless it can write the one
    /// that was given. It cannot if that overlaps an input.
    fn new_layouts(&self, shapes: &Shapes) -> Result<SmallVec<[Option<Layout>; 1]>> {
        let inputs: Places<'_> = self.inputs.iter().map(|input| input.place()).collect();
        let overlaps = |output| {
            self.inputs
                .iter()
                .filter_map(|input| input.operand())
                .any(|input| shares_bytes(input, output))
        };
        let layout = |(output, index): (&Option<&'a Operand>, usize)| {
            let itemsize = self.dtypes[index].itemsize();
            Ok(match *output {
                Some(given) if overlaps(given) => {
                    Some(given.layout().like(given.itemsize(), itemsize, Order::K)?)
                }
                Some(_) => None,
                None => Some(shapes.new_layout(index, &inputs, self.options.order, itemsize)?),
            })
        };
        self.outputs.iter().zip(inputs.len()..).map(layout).collect()
    }

    /// Plans the call, in which `new` stands for the outputs that the loop does not write as given.
    fn with_plan<'p, R>(
        &'p self,
        (signature, shapes): (&CoreSignature, &Shapes),
        new: impl Iterator<Item = Option<Place<'p>>>,
        then: impl FnOnce(&[Place<'_>], &StackPlan<'_>) -> Result<R>,
    ) -> Result<R> {
        let outputs =
            new.zip(&self.outputs).filter_map(|(new, given)| new.or(given.map(Place::from)));
        let places: Places<'_> =
            self.inputs.iter().map(|input| input.place()).chain(outputs).collect();
        let layouts =
            places.iter().enumerate().map(|(index, place)| shapes.core_last(index, place.layout));
        let layouts: SmallVec<[_; 3]> = layouts.collect::<Result<_>>()?;
        let operand = |(index, layout)| {
            let access = if index < self.inputs.len() { Access::Read } else { Access::Write };
            let core: &Vec<usize> = &signature.operands()[index];
            StackOperand::new(
                Place { layout, ..places[index] },
                core.len(),
                &self.dtypes[index],
                access,
            )
        };
        let operands: SmallVec<[_; 3]> = layouts.iter().enumerate().map(operand).collect();
        then(
            &places,
            &StackPlan::new(&shapes.stack, &operands, self.dispatch.kernel.cost() * shapes.work())?,
        )
    }

    /// Runs the call, and puts the outputs that it had to allocate into `made`.
    pub(crate) fn run_core(
        &self,
        signature: &CoreSignature,
        made: &mut SmallVec<[OwnedOperand; 1]>,
    ) -> Result<()> {
        let (shapes, nin) = (self.shapes(signature)?, self.inputs.len());
        self.check_outputs_apart()?;
        let allocate = |(layout, dtype): (Option<Layout>, &DType)| {
            // SAFETY: the layout is dense. The loop writes every element or fails, and then it is
            // dropped unread (invariant 2).
            layout.map(|layout| unsafe { OwnedOperand::uninit(layout, dtype.clone()) }).transpose()
        };
        let new = self.new_layouts(&shapes)?.into_iter().zip(&self.dtypes[nin..]).map(allocate);
        let new: SmallVec<[_; 1]> = new.collect::<Result<_>>()?;
        let context = Context::new(&self.dispatch.kernel, &self.dtypes, &[])?;
        self.with_plan(
            (signature, &shapes),
            new.iter().map(|new| new.as_deref().map(Place::from)),
            |places, plan| {
                if places[nin..].iter().all(|output| output.layout.is_empty()) {
                    return Ok(());
                }
                // SAFETY: the loop resolved the dtypes, and has this signature, which the shapes agree
                // with. The outputs are writeable, and overlap nothing.
                unsafe { plan.run(&|count, operands| context.run_core(count, operands)) }
            },
        )
        .map_err(|error| error.context(self.ufunc.name()))?;
        for (result, given) in new.into_iter().zip(&self.outputs) {
            match (result, *given) {
                // SAFETY: a given output is writeable and borrowed mutably, and the result is new.
                (Some(result), Some(given)) => unsafe {
                    copy_in_place(given.into(), &result, None)?
                },
                (result, _) => made.extend(result),
            }
        }
        Ok(())
    }

    pub(crate) fn explain_core(&self, signature: &CoreSignature) -> Result<Explanation> {
        let (shapes, nin) = (self.shapes(signature)?, self.inputs.len());
        let layouts = self.new_layouts(&shapes)?;
        let unallocated = layouts.iter().zip(&self.dtypes[nin..]).map(|(layout, dtype)| {
            layout.as_ref().map(|layout| Place { first: core::ptr::null_mut(), layout, dtype })
        });
        self.with_plan((signature, &shapes), unallocated, |places, plan| {
            let describe = |(index, place): (usize, &Place<'_>)| {
                let describe =
                    if index < nin { ExplainedOperand::input } else { ExplainedOperand::output };
                describe(
                    place.dtype,
                    place.layout.shape(),
                    &self.dtypes[index],
                    plan.buffers()[index],
                )
            };
            let operands = places.iter().enumerate().map(describe).collect();
            let method = format!("{signature} over a stack of shape {}{plan}", shapes.stack);
            let (name, dispatch) = (self.ufunc.name().to_owned(), (self.dispatch, self.cache_hit));
            Ok(Explanation::new(name, dispatch, operands, method, plan.axes()))
        })
    }
}
