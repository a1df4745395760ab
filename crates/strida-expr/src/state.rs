//! The state that the passes of one evaluation share: stored values and floating-point exceptions.

use alloc::borrow::ToOwned;
use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::sync::atomic::{AtomicBool, Ordering};

use strida_dtype::Result;
use strida_iter::duplicate;
use strida_iter::raw::{Place, clashes};
use strida_kernel::FpFlags;
use strida_layout::Order;
use strida_memory::{Operand, OwnedOperand};
use strida_platform::Mutex;
use strida_ufunc::ErrorState;

use crate::graph::{Graph, Origin};
use crate::program::Program;

/// What the passes of one evaluation share.
pub(crate) struct Evaluation<'g> {
    pub(crate) graph: &'g Graph<'g>,
    /// What earlier passes computed, and copies of operands that the output would overwrite.
    pub(crate) stored: Vec<(usize, OwnedOperand)>,
    /// The exceptions of the steps that have met any.
    raised: Mutex<BTreeMap<usize, FpFlags>>,
    has_raised: AtomicBool,
}

/// The exceptions of a deferring graph.
#[derive(Debug, Default)]
pub(crate) struct Kept {
    /// Those that have not been taken, each under the name of its operation.
    waiting: Vec<(String, FpFlags)>,
    /// The steps that have met one. Computing them again adds nothing.
    steps: Vec<usize>,
}

impl Kept {
    pub(crate) fn clear(&mut self) {
        self.waiting.clear();
        self.steps.clear();
    }
}

impl Graph<'_> {
    /// The exceptions that evaluation has met since this was last called, each under the name of its
    /// operation, if the graph is [deferring](Self::deferring). A step meets its own only once.
    pub fn take_exceptions(&mut self) -> Vec<(String, FpFlags)> {
        self.kept
            .as_mut()
            .map(|kept| core::mem::take(&mut kept.get_mut().waiting))
            .unwrap_or_default()
    }

    /// Reports or keeps the exceptions of a step or, with `None`, of some other operation.
    #[cold]
    pub(crate) fn report(&self, step: Option<usize>, name: &str, flags: FpFlags) -> Result<()> {
        let Some(kept) = &self.kept else { return ErrorState::current().report(name, flags) };
        kept.with(|kept| {
            if step.is_none_or(|step| !kept.steps.contains(&step)) {
                kept.steps.extend(step);
                kept.waiting.push((name.to_owned(), flags));
            }
        });
        Ok(())
    }
}

impl<'g> Evaluation<'g> {
    #[inline(always)]
    pub(crate) fn new(graph: &'g Graph<'g>) -> Self {
        Self { graph, stored: Vec::new(), raised: Mutex::default(), has_raised: false.into() }
    }

    /// Where a value is. One that is not stored yet is at address 0.
    #[inline(always)]
    pub(crate) fn place(&self, id: usize) -> Place<'_> {
        let stored = self.stored.iter().find(|(own, _)| *own == id);
        stored.map_or_else(|| self.graph.nodes[id].place(), |(_, stored)| (&**stored).into())
    }

    /// Gives up a value, if it is stored.
    pub(crate) fn take(&mut self, id: usize) -> Option<OwnedOperand> {
        let index = self.stored.iter().position(|(own, _)| *own == id)?;
        Some(self.stored.swap_remove(index).1)
    }

    /// Copies the operands of `program` that `target` would overwrite before they are read, unless
    /// they take more memory than the target does. Says whether it did.
    pub(crate) fn separate(&mut self, program: &Program, target: &Operand) -> Result<bool> {
        let mut clashing = Vec::new();
        for ids in [&program.inputs, &program.constants] {
            for &id in ids {
                match self.graph.nodes[id].origin {
                    Origin::Operand(own) if clashes(own, target) => clashing.push((id, own)),
                    _ => {}
                }
            }
        }
        let bytes = |operand: &Operand| operand.size().saturating_mul(operand.itemsize());
        if clashing.iter().map(|(_, operand)| bytes(operand)).fold(0, usize::saturating_add)
            > bytes(target)
        {
            return Ok(false);
        }
        for (id, operand) in clashing {
            self.stored.push((id, duplicate(operand, Order::K)?));
        }
        Ok(true)
    }

    #[inline]
    pub(crate) fn note(&self, step: usize, flags: FpFlags) {
        if !flags.is_empty() {
            self.has_raised.store(true, Ordering::Relaxed);
            self.raised.with(|raised| *raised.entry(step).or_default() |= flags);
        }
    }

    /// Notes what converting the bare numbers of `program` raised.
    pub(crate) fn note_numbers(&self, program: &Program) {
        for call in &program.calls {
            self.note(call.step, self.graph.steps[call.step].raised);
        }
    }

    /// Reports the exceptions as the eager calls would have, in their order.
    pub(crate) fn report(&self) -> Result<()> {
        if self.has_raised.load(Ordering::Relaxed) {
            for (step, flags) in self.raised.with(core::mem::take) {
                self.graph.report(Some(step), self.graph.steps[step].name, flags)?;
            }
        }
        Ok(())
    }
}
