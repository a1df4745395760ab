//! Plans a resolved call, and runs or describes the plan.

use alloc::borrow::ToOwned;
use alloc::boxed::Box;
use alloc::string::ToString;
use alloc::vec::Vec;

use smallvec::SmallVec;
use strida_dtype::{DType, Result, ensure};
use strida_iter::raw::{Place, Request, clashes, result_layout, shares_bytes};
use strida_iter::{Plan, duplicate};
use strida_layout::{Layout, Order};
use strida_memory::{Operand, OwnedOperand};

use super::resolve::{Arg, Resolved};
use crate::{ExplainedOperand, Explanation};

type Places<'a> = SmallVec<[Place<'a>; 4]>;

impl Resolved<'_, '_> {
    /// Runs the call, and puts the outputs that it had to allocate into `made`, which is empty.
    pub(super) fn run(&mut self, made: &mut SmallVec<[OwnedOperand; 1]>) -> Result<()> {
        if let Some(signature) = self.ufunc.core_signature() {
            return self.run_core(signature, made);
        }
        for new in self.new_outputs() {
            let (layout, dtype) = new?;
            made.push(match self.options.mask {
                Some(_) => OwnedOperand::zeroed_with(layout, dtype.clone())?,
                // SAFETY: the layout is dense. With no mask the loop writes every element, or it
                // fails, and then the output is dropped unread (invariant 2).
                None => unsafe { OwnedOperand::uninit(layout, dtype.clone())? },
            });
        }
        let mask_copy = self.separate_from_outputs()?;
        let places =
            self.places(made.iter().map(|output| Place::from(&**output)), mask_copy.as_deref());
        let mapped = made.iter().all(OwnedOperand::is_recycled);
        // SAFETY: the loop resolved these dtypes. Given outputs were checked to be writeable and are
        // borrowed mutably by the caller; overlaps have just been removed.
        let ran = unsafe { self.plan(&places)?.run(&self.dispatch.kernel, &self.dtypes, mapped) };
        ran.map_err(|error| error.context(self.ufunc.name()))
    }

    pub(super) fn explain(&self) -> Result<Explanation> {
        if let Some(signature) = self.ufunc.core_signature() {
            return self.explain_core(signature);
        }
        let new: Vec<_> = self.new_outputs().collect::<Result<_>>()?;
        let unallocated =
            new.iter().map(|(layout, dtype)| Place { first: core::ptr::null_mut(), layout, dtype });
        let places = self.places(unallocated, None);
        let plan = self.plan(&places)?;
        let describe = |(index, (place, loop_dtype)): (usize, (&Place<'_>, &DType))| {
            let buffered = plan.buffers().find(|buffer| buffer.0 == index).map(|buffer| buffer.1);
            let own =
                ExplainedOperand::output(place.dtype, place.layout.shape(), loop_dtype, buffered);
            match self.classes[..self.inputs.len()].get(index) {
                Some(class) => {
                    ExplainedOperand { is_output: false, class: class.unwrap_or(own.class), ..own }
                }
                None => own,
            }
        };
        let operands = places.iter().zip(&*self.dtypes).enumerate().map(describe).collect();
        let (name, dispatch) = (self.ufunc.name().to_owned(), (self.dispatch, self.cache_hit));
        Ok(Explanation::new(name, dispatch, operands, plan.to_string(), plan.axes()))
    }

    /// The layout and dtype of each output that was not given.
    fn new_outputs(&self) -> impl Iterator<Item = Result<(Layout, &DType)>> {
        let given =
            self.outputs.iter().flatten().copied().chain(self.options.mask).map(Place::from);
        let sources: Places<'_> = self.inputs.iter().map(Arg::place).chain(given).collect();
        let missing = self
            .outputs
            .iter()
            .zip(&self.dtypes[self.inputs.len()..])
            .filter(|(given, _)| given.is_none());
        missing.map(move |(_, dtype)| {
            Ok((result_layout(&self.shape, &sources, self.options.order, dtype.itemsize())?, dtype))
        })
    }

    pub(crate) fn check_outputs_apart(&self) -> Result<()> {
        let given = || self.outputs.iter().flatten();
        for (index, output) in given().enumerate() {
            let twice = given().take(index).any(|earlier| shares_bytes(earlier, output));
            ensure!(!twice, Value, "{}: two outputs share memory", self.ufunc.name());
        }
        Ok(())
    }

    /// Copies the inputs that an output would overwrite too early. Returns a copy of the mask if it
    /// is one of those.
    fn separate_from_outputs(&mut self) -> Result<Option<OwnedOperand>> {
        self.check_outputs_apart()?;
        let given = || self.outputs.iter().flatten();
        for input in &mut self.inputs {
            if let Arg::Borrowed(operand) = *input
                && given().any(|output| clashes(operand, output))
            {
                *input = Arg::Copied(Box::new(duplicate(operand, Order::K)?));
            }
        }
        let endangered =
            self.options.mask.filter(|mask| given().any(|output| shares_bytes(mask, output)));
        endangered.map(|mask| duplicate(mask, Order::K)).transpose()
    }

    fn places<'s>(
        &'s self,
        mut new: impl Iterator<Item = Place<'s>>,
        mask_copy: Option<&'s Operand>,
    ) -> Places<'s> {
        let outputs =
            self.outputs.iter().filter_map(|given| given.map(Place::from).or_else(|| new.next()));
        let mask = mask_copy.or(self.options.mask).map(Place::from);
        self.inputs.iter().map(Arg::place).chain(outputs).chain(mask).collect()
    }

    fn plan(&self, places: &[Place<'_>]) -> Result<Plan> {
        let (inputs, kernel) = (self.inputs.len(), &self.dispatch.kernel);
        let mut request = Request::new(&self.shape, places, inputs, &self.dtypes, kernel.cost());
        request.takes_columns = kernel.takes_columns();
        Plan::new(&request)
    }
}
