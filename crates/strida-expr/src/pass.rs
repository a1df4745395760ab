//! Binds a program to memory, and has the executor run it.

use smallvec::SmallVec;
use strida_dtype::Result;
use strida_iter::Plan;
use strida_iter::raw::{Place, Request};
use strida_memory::OwnedOperand;

use crate::machine::Machine;
use crate::program::Program;
use crate::state::Evaluation;

impl Evaluation<'_> {
    /// Calls `plan` with the work of `program`, for `outputs` of one shape that its results broadcast to.
    #[inline(always)]
    pub(crate) fn request<R>(
        &self,
        program: &Program,
        outputs: &[Place<'_>],
        plan: impl FnOnce(&Request<'_>) -> R,
    ) -> R {
        let mut places = SmallVec::<[_; 12]>::new();
        program.inputs.iter().for_each(|&id| places.push(self.place(id)));
        outputs.iter().for_each(|&output| places.push(output));
        let (shape, inputs) = (outputs[0].layout.shape(), program.inputs.len());
        let cost = program.cost(self.graph);
        let mut request = Request::new(shape, &places, inputs, &program.dtypes, cost);
        request.intermediates = &program.owning;
        plan(&request)
    }

    /// Computes the outputs. `mapped` says that their pages have most likely been touched before.
    ///
    /// # Safety
    /// The outputs are writeable, and apart from each other. No input clashes with one, and every value
    /// that the program reads has been stored.
    pub(crate) unsafe fn run(
        &self,
        program: &Program,
        outputs: &[Place<'_>],
        mapped: bool,
    ) -> Result<()> {
        self.request(program, outputs, |request| {
            let plan = Plan::new(request)?;
            let (size, streams) = (outputs[0].layout.size(), plan.streams(&program.dtypes, mapped));
            // SAFETY: the caller's promise. The plan is for this program's inputs and results.
            plan.spread(&|tasks| unsafe {
                let mut machine = Machine::new(self, program, size, streams);
                machine.start()?;
                plan.run_tasks(tasks, &mut |block| machine.run(block))
            })
        })
    }

    /// Runs `programs`, a prefix of those that `compile` gave, and keeps their results.
    pub(crate) fn store(&mut self, programs: &[Program]) -> Result<()> {
        for program in programs {
            let first = self.stored.len();
            // SAFETY: a step's layouts are dense. The pass writes every element of these fresh outputs,
            // or it fails, and then they are dropped unread (invariant 2).
            unsafe {
                for &(id, _) in &program.results {
                    let node = &self.graph.nodes[id];
                    let made = OwnedOperand::uninit(node.layout.clone(), node.dtype.clone())?;
                    self.stored.push((id, made));
                }
                let (made, mut outputs) = (&self.stored[first..], SmallVec::<[_; 2]>::new());
                made.iter().for_each(|(_, output)| outputs.push(Place::from(&**output)));
                self.run(program, &outputs, made.iter().all(|(_, output)| output.is_recycled()))?;
            }
            self.note_numbers(program);
        }
        Ok(())
    }
}
