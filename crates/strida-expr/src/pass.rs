//! A program, bound to memory and planned.

use strida_dtype::{DType, Result};
use strida_iter::Plan;
use strida_iter::engine::{Place, Request};

use crate::evaluate::Evaluation;
use crate::machine::Machine;
use crate::program::Program;

/// One walk over the operands of a program.
pub(crate) struct Pass<'e> {
    pub(crate) evaluation: &'e Evaluation<'e>,
    pub(crate) program: &'e Program<'e>,
    pub(crate) plan: Plan,
    /// The elements of each output, and the most in one block.
    pub(crate) size: usize,
    pub(crate) block_len: usize,
    /// Whether the outputs are better written past the caches, if their pages are mapped.
    streams: bool,
}

impl<'e> Pass<'e> {
    /// Plans `program` with `planner`, for `outputs` of one shape, which its results broadcast to.
    pub(crate) fn new(
        evaluation: &'e Evaluation<'e>,
        program: &'e Program<'e>,
        outputs: &[Place<'_>],
        planner: fn(&Request<'_>) -> Result<Plan>,
    ) -> Result<Self> {
        let graph = evaluation.graph;
        let inputs = program.inputs.iter().map(|&id| evaluation.place(id));
        let places: Vec<_> = inputs.chain(outputs.iter().copied()).collect();
        let values = program.inputs.iter().chain(program.results.iter().map(|(id, _)| id));
        let dtypes: Vec<DType> = values.map(|&id| graph.nodes[id].dtype.clone()).collect();
        let plan = planner(&Request {
            shape: outputs[0].layout.shape(),
            places: &places,
            inputs: program.inputs.len(),
            dtypes: &dtypes,
            cost: program.cost(graph),
        })?;
        let plan = if program.is_plain(graph) { plan } else { plan.on_one_thread() };
        let size = outputs[0].layout.size();
        let block_len = program.block_len(graph, size);
        Ok(Self { evaluation, program, streams: plan.streams(&dtypes), plan, size, block_len })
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
                let mut machine = Machine::new(self, mapped && self.streams)?;
                Ok(move |block: &strida_kernel::Block<'_>| machine.run(block))
            })
        }
    }
}
