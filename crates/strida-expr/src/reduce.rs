//! Reductions of a value that is never stored.

use alloc::boxed::Box;
use core::ops::Range;

use strida_dtype::{Casting, DType, Result};
use strida_iter::fusion::{Computed, Producer, Runner};
use strida_iter::{Plan, copy};
use strida_kernel::Strided;
use strida_layout::{AxisSet, Layout};
use strida_memory::{Operand, OwnedOperand};
use strida_ufunc::collecting;
use strida_ufunc::{ReduceOptions, Ufunc};

use crate::cache::programs;
use crate::graph::{Graph, Node, Value};
use crate::machine::Machine;
use crate::program::Program;
use crate::state::Evaluation;

impl Graph<'_> {
    /// Reduces `value` over `axes`, as [`Ufunc::reduce`] would the stored value, to the same bits.
    pub fn reduce(
        &self,
        ufunc: &Ufunc,
        value: Value,
        axes: AxisSet,
        options: &ReduceOptions<'_>,
    ) -> Result<OwnedOperand> {
        self.with_source(value, |source| match source {
            Source::Stored(input) => ufunc.reduce(input, axes, options),
            Source::Computed(input) => ufunc.reduce_computed(input, axes, None, options),
        })
    }

    /// As [`reduce`](Self::reduce), into `output`, as [`Ufunc::reduce_into`].
    pub fn reduce_into(
        &self,
        ufunc: &Ufunc,
        value: Value,
        axes: AxisSet,
        output: &mut Operand,
        options: &ReduceOptions<'_>,
    ) -> Result<()> {
        self.with_source(value, |source| match source {
            Source::Stored(input) => ufunc.reduce_into(input, axes, output, options),
            Source::Computed(input) => {
                let result = ufunc.reduce_computed(input, axes, Some(output), options)?;
                copy(output, &result, Casting::Unsafe)
            }
        })
    }

    /// Tells how [`reduce`](Self::reduce) would combine the elements of `value`.
    /// [`explain`](Self::explain) tells how they are computed.
    pub fn explain_reduce(
        &self,
        ufunc: &Ufunc,
        value: Value,
        axes: AxisSet,
        options: &ReduceOptions<'_>,
    ) -> Result<strida_ufunc::Explanation> {
        let id = self.id(value)?;
        let (node, evaluation) = (&self.nodes[id], Evaluation::new(self));
        let stored = |input: &Operand| ufunc.explain_reduce(input, axes, None, options);
        match programs(self, &[id]).last() {
            None => self.with_leaf(id, stored),
            Some(_) if node.dtype.itemsize() == 0 => {
                stored(&OwnedOperand::zeroed_with(node.layout.clone(), node.dtype.clone())?)
            }
            Some(last) => {
                ufunc.explain_computed(&Unstored::new(&evaluation, last, node)?, axes, options)
            }
        }
    }

    /// Runs `reduce` on `value`, then reports the steps' exceptions followed by the reduction's.
    fn with_source<R>(
        &self,
        value: Value,
        reduce: impl FnOnce(Source<'_>) -> Result<R>,
    ) -> Result<R> {
        let id = self.id(value)?;
        let (node, programs) = (&self.nodes[id], programs(self, &[id]));
        let Some((last, earlier)) = programs.split_last() else {
            return self.with_leaf(id, |leaf| reduce(Source::Stored(leaf)));
        };
        if node.dtype.itemsize() == 0 {
            return reduce(Source::Stored(&self.eval(&[value])?[0]));
        }
        let mut evaluation = Evaluation::new(self);
        let (result, flags) = collecting(|| {
            evaluation.store(earlier)?;
            reduce(Source::Computed(&Unstored::new(&evaluation, last, node)?))
        })?;
        evaluation.note_numbers(last);
        evaluation.report()?;
        if !flags.is_empty() {
            self.report(None, "reduce", flags)?;
        }
        Ok(result)
    }
}

enum Source<'s> {
    Stored(&'s Operand),
    Computed(&'s dyn Computed),
}

/// The one result of a pass, whose elements have a size. It is started only once the earlier
/// passes have run.
struct Unstored<'e> {
    evaluation: &'e Evaluation<'e>,
    program: &'e Program,
    plan: Plan,
    node: &'e Node<'e>,
}

impl<'e> Unstored<'e> {
    fn new(
        evaluation: &'e Evaluation<'e>,
        program: &'e Program,
        node: &'e Node<'e>,
    ) -> Result<Self> {
        let plan = evaluation.request(program, &[node.place()], Plan::in_order)?;
        Ok(Self { evaluation, program, plan, node })
    }
}

// SAFETY: a step's layout is dense, and the plan follows its memory order.
unsafe impl Computed for Unstored<'_> {
    fn layout(&self) -> &Layout {
        &self.node.layout
    }

    fn dtype(&self) -> &DType {
        &self.node.dtype
    }

    fn cost(&self) -> f32 {
        self.program.cost(self.evaluation.graph)
    }

    fn intermediates(&self) -> &[DType] {
        &self.program.owning
    }

    fn start(&self) -> Result<Box<dyn Producer + '_>> {
        let mut machine =
            Machine::new(self.evaluation, self.program, self.node.layout.size(), false);
        // SAFETY: the earlier passes have run; an explanation starts nothing.
        unsafe { machine.start() }?;
        let (runner, itemsize) = (self.plan.runner()?, self.node.dtype.itemsize());
        Ok(Box::new(Running { runner, machine, itemsize }))
    }
}

struct Running<'p> {
    runner: Runner<'p>,
    machine: Machine<'p>,
    itemsize: usize,
}

impl Producer for Running<'_> {
    unsafe fn produce(&mut self, range: Range<usize>, to: *mut u8) -> Result<()> {
        let to = Strided::dense(to, self.itemsize, 0);
        // SAFETY: the caller's promise. The plan is in order, and for the machine's program.
        unsafe { self.runner.run_range(range, to, &mut |block| self.machine.run(block)) }
    }
}
