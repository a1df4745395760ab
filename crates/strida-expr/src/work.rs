//! One step, readied to run on blocks.

use smallvec::SmallVec;
use strida_dtype::{Item, Result};
use strida_iter::raw::{Copier, RunningTransfer, selected_runs};
use strida_kernel::{Block, Context, Strided};

use crate::graph::{Action, Graph};
use crate::program::{Call, Location};

pub(crate) enum Work<'p> {
    Loop(Context<'p>),
    Cast(RunningTransfer<'p>),
    Select(Copier),
}

impl<'p> Work<'p> {
    /// # Safety
    /// The `slots` of constants point to their elements.
    pub(crate) unsafe fn new(graph: &'p Graph<'p>, call: &Call, slots: &[Strided]) -> Result<Self> {
        let step = &graph.steps[call.step];
        Ok(match &step.action {
            Action::Loop(kernel, dtypes) => {
                let constant = |input: usize| {
                    // SAFETY: the caller's promise; a constant is aligned, and of the loop's dtype.
                    matches!(call.operands[input], Location::Constant(_)).then(|| unsafe {
                        Item::from_raw(slots[call.slots[input]].ptr, &dtypes[input])
                    })
                };
                let constants: SmallVec<[_; 3]> = (0..step.inputs.len()).map(constant).collect();
                Self::Loop(Context::new(kernel, dtypes, &constants)?)
            }
            Action::Cast(transfer) => Self::Cast(transfer.start()?),
            Action::Select => Self::Select(Copier::of(&graph.nodes[step.outputs.start].dtype)),
        })
    }

    /// # Safety
    /// The block keeps the caller's side of `LoopFn` for the step's dtypes. Only a loop may have its
    /// output on top of an input.
    #[inline]
    pub(crate) unsafe fn run(&mut self, block: &Block<'_>) -> Result<()> {
        let (inner, outer) = (block.inner(), block.outer());
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Loop(context) => context.run(block),
                Self::Cast(transfer) => {
                    let [from, to] = block.split();
                    transfer.run(from, to, inner, outer)
                }
                Self::Select(copier) => {
                    let [condition, x, y, to] = block.split();
                    copier.run(y, to, inner, outer);
                    selected_runs(&[x, to, condition], inner, outer, &mut |run, len, _| {
                        copier.run(run[0], run[1], len, 1);
                        Ok(())
                    })
                }
            }
        }
    }
}
