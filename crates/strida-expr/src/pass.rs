//! A program, bound to memory and planned.

use alloc::vec::Vec;

use smallvec::SmallVec;
use strida_dtype::{DType, Result};
use strida_iter::Plan;
use strida_iter::raw::{Place, Request};
use strida_kernel::cache::streams_to_fresh_pages;
use strida_memory::OwnedOperand;

use crate::machine::Machine;
use crate::program::Program;
use crate::state::Evaluation;

/// One walk over the operands of a program.
pub(crate) struct Pass<'e> {
    pub(crate) evaluation: &'e Evaluation<'e>,
    pub(crate) program: &'e Program,
    pub(crate) plan: Plan,
    /// The number of elements in each output.
    size: usize,
    /// Whether streaming stores pay for the outputs, if their pages are mapped.
    streams: bool,
    /// The dtypes of its values that own resources.
    pub(crate) owning: Vec<DType>,
}

impl<'e> Pass<'e> {
    /// Plans `program` with `planner`, for `outputs` of one shape, which its results broadcast to.
    pub(crate) fn new(
        evaluation: &'e Evaluation<'e>,
        program: &'e Program,
        outputs: &[Place<'_>],
        planner: fn(&Request<'_>) -> Result<Plan>,
    ) -> Result<Self> {
        let graph = evaluation.graph;
        let (mut places, mut dtypes) = (SmallVec::<[_; 12]>::new(), SmallVec::<[_; 12]>::new());
        program.inputs.iter().for_each(|&id| places.push(evaluation.place(id)));
        places.extend_from_slice(outputs);
        program.planned_values().for_each(|id| dtypes.push(graph.nodes[id].dtype.clone()));
        let shape = outputs[0].layout.shape();
        let mut request =
            Request::new(shape, &places, program.inputs.len(), &dtypes, program.cost(graph));
        let owning =
            program.owning.iter().map(|&id| graph.nodes[id].dtype.clone()).collect::<Vec<_>>();
        request.intermediates = &owning;
        let plan = planner(&request)?;
        let size = outputs[0].layout.size();
        Ok(Self { evaluation, program, streams: plan.streams(&dtypes), plan, size, owning })
    }

    /// One thread's machine for this pass.
    ///
    /// # Safety
    /// Every value that the program reads has been stored.
    pub(crate) unsafe fn machine(&self, streams: bool) -> Result<Machine<'e>> {
        // SAFETY: the caller's promise.
        unsafe { Machine::new(self.evaluation, self.program, self.size, streams) }
    }

    /// Computes the outputs. `mapped` says that their pages have most likely been touched before.
    ///
    /// # Safety
    /// The outputs that were planned are writeable, and apart from each other. No input clashes with
    /// one, and every value that the program reads has been stored.
    pub(crate) unsafe fn run(&self, mapped: bool) -> Result<()> {
        // SAFETY: the caller's promise. The plan is for this program's inputs and results.
        unsafe {
            self.plan.run_with(|| {
                let mut machine = self.machine(mapped && self.streams)?;
                Ok(move |block: &strida_kernel::Block<'_>| machine.run(block))
            })
        }
    }
}

impl Evaluation<'_> {
    /// Runs `programs`, a prefix of those that `compile` gave, and keeps their results.
    pub(crate) fn store(&mut self, programs: &[Program]) -> Result<()> {
        for program in programs {
            let nodes = program.results.iter().map(|&(id, _)| &self.graph.nodes[id]);
            // SAFETY: a step's layouts are dense. The pass writes every element of these fresh outputs,
            // or it fails, and then they are dropped unread (invariant 2).
            let made = unsafe {
                let made =
                    nodes.map(|node| OwnedOperand::uninit(node.layout.clone(), node.dtype.clone()));
                let made: SmallVec<[_; 1]> = made.collect::<Result<_>>()?;
                let outputs: SmallVec<[_; 1]> =
                    made.iter().map(|output| Place::from(&**output)).collect();
                let mapped = made.iter().all(OwnedOperand::is_recycled) || streams_to_fresh_pages();
                Pass::new(self, program, &outputs, Plan::new)?.run(mapped)?;
                drop(outputs);
                made
            };
            self.note_numbers(program);
            self.stored.extend(program.results.iter().map(|&(id, _)| id).zip(made));
        }
        Ok(())
    }
}
