//! The state that the passes of one evaluation share: stored values and floating-point exceptions.

use std::sync::atomic::{AtomicU8, Ordering};

use rustc_hash::FxHashMap;
use strida_dtype::Result;
use strida_iter::duplicate;
use strida_iter::raw::{Place, clashes};
use strida_kernel::FpFlags;
use strida_layout::Order;
use strida_memory::{Operand, OwnedOperand};
use strida_ufunc::ErrorState;

use crate::graph::{Graph, Origin};
use crate::program::Program;

/// What the passes of one evaluation share.
pub(crate) struct Evaluation<'g> {
    pub(crate) graph: &'g Graph<'g>,
    /// What earlier passes computed, and copies of operands that the output would overwrite.
    pub(crate) stored: FxHashMap<usize, OwnedOperand>,
    /// The exceptions that each step has met.
    raised: Vec<AtomicU8>,
}

impl<'g> Evaluation<'g> {
    pub(crate) fn new(graph: &'g Graph<'g>) -> Self {
        let raised = graph.steps.iter().map(|_| AtomicU8::new(0)).collect();
        Self { graph, stored: FxHashMap::default(), raised }
    }

    /// Where a value is. One that is not stored yet is at address 0.
    pub(crate) fn place(&self, id: usize) -> Place<'_> {
        self.stored
            .get(&id)
            .map_or_else(|| self.graph.nodes[id].place(), |stored| (&**stored).into())
    }

    /// Copies the operands of `program` that `target` would overwrite before they are read.
    pub(crate) fn separate(&mut self, program: &Program<'_>, target: &Operand) -> Result<()> {
        for &id in program.inputs.iter().chain(&program.constants) {
            if let Origin::Operand(operand) = self.graph.nodes[id].origin
                && clashes(operand, target)
            {
                self.stored.insert(id, duplicate(operand, Order::K)?);
            }
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn note(&self, step: usize, flags: FpFlags) {
        if !flags.is_empty() {
            self.raised[step].fetch_or(flags.bits(), Ordering::Relaxed);
        }
    }

    /// Notes what converting the bare numbers of `program` raised.
    pub(crate) fn note_numbers(&self, program: &Program<'_>) {
        for step in program.instructions.iter().map(|instruction| instruction.step) {
            self.note(step, self.graph.steps[step].raised);
        }
    }

    /// Reports the exceptions as the eager calls would have, in their order.
    pub(crate) fn report(&self) -> Result<()> {
        let raised =
            self.raised.iter().map(|bits| FpFlags::from_bits(bits.load(Ordering::Relaxed)));
        (self.graph.steps.iter().zip(raised).filter(|(_, flags)| !flags.is_empty()))
            .try_for_each(|(step, flags)| ErrorState::current().report(step.name, flags))
    }
}
