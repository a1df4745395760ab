//! Evaluates values of a graph.

use std::sync::atomic::{AtomicU8, Ordering};

use rustc_hash::FxHashMap;
use strida_dtype::{Casting, Result, Scalar, check_cast, ensure};
use strida_iter::engine::{Place, clashes};
use strida_iter::{Plan, copy, duplicate};
use strida_kernel::FpFlags;
use strida_layout::{Order, Shape, broadcast_shapes};
use strida_memory::{Operand, OperandView, OwnedOperand};
use strida_ufunc::engine::collecting;
use strida_ufunc::{ErrorState, reporting};

use crate::graph::{Graph, Origin, Value};
use crate::pass::Pass;
use crate::program::{Program, compile};

impl Graph<'_> {
    /// Computes `values`, those of one shape in one pass.
    ///
    /// Floating-point exceptions are reported once all are written, step by step, under the name
    /// of the ufunc that met them.
    pub fn eval(&self, values: &[Value]) -> Result<Vec<OwnedOperand>> {
        let (ids, mut evaluation) = (self.ids(values)?, Evaluation::new(self));
        collecting(|| evaluation.store(&compile(self, &ids)))?;
        evaluation.report()?;
        let mut results: Vec<OwnedOperand> = Vec::with_capacity(ids.len());
        for (index, &id) in ids.iter().enumerate() {
            let result = match (evaluation.stored.remove(&id), ids[..index].iter()) {
                (Some(result), _) => result,
                (None, mut earlier) => match earlier.position(|&other| other == id) {
                    Some(twin) => duplicate(&results[twin], Order::K)?,
                    None => self.with_leaf(id, |leaf| duplicate(leaf, Order::K))?,
                },
            };
            results.push(result);
        }
        Ok(results)
    }

    /// Computes `value` into `target`, as the `out` of a call: the value is broadcast to it, and cast
    /// if `casting` allows. It may overlap the graph's operands.
    pub fn eval_into(&self, value: Value, target: &mut Operand, casting: Casting) -> Result<()> {
        let id = self.id(value)?;
        let (dtype, shape) = (&self.nodes[id].dtype, self.nodes[id].layout.shape());
        (target.check_writeable().and_then(|()| check_cast(dtype, target.dtype(), casting)))
            .map_err(|error| error.context("output"))?;
        ensure!(
            *broadcast_shapes([shape, target.shape()])? == *target.shape(),
            Broadcast,
            "the output has shape {}, but the result has {}",
            Shape::from(target.shape()),
            Shape::from(shape)
        );
        let programs = compile(self, &[id]);
        let Some((last, earlier)) = programs.split_last() else {
            return reporting("cast", || self.with_leaf(id, |leaf| copy(target, leaf, casting)));
        };
        let mut evaluation = Evaluation::new(self);
        let ((), of_output) = collecting(|| {
            evaluation.store(earlier)?;
            evaluation.separate(last, target)?;
            // SAFETY: the target is writeable and borrowed mutably, and clashes with no input.
            unsafe { Pass::new(&evaluation, last, &[(&*target).into()], Plan::new)?.run(true) }
        })?;
        evaluation.note_numbers(last);
        if let Some(step) = self.nodes[id].step() {
            evaluation.note(step, of_output);
        }
        evaluation.report()
    }

    /// Lends a value that no step computes.
    pub(crate) fn with_leaf<R>(
        &self,
        id: usize,
        then: impl FnOnce(&Operand) -> Result<R>,
    ) -> Result<R> {
        let scalar = match &self.nodes[id].origin {
            Origin::Operand(operand) => return then(operand),
            Origin::Scalar(scalar) => scalar,
            Origin::Number(number) => &Scalar::from_number(*number, number.default_dtype())?,
            Origin::Step(_) => unreachable!("a value that a step computes has a program"),
        };
        then(&OperandView::from_item(scalar.as_item()))
    }
}

/// What the passes of one evaluation share.
pub(crate) struct Evaluation<'g> {
    pub(crate) graph: &'g Graph<'g>,
    /// What earlier passes computed, and copies of operands that the output would overwrite.
    stored: FxHashMap<usize, OwnedOperand>,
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

    /// Runs `programs`, the first few that were compiled together, and keeps their results.
    pub(crate) fn store(&mut self, programs: &[Program<'_>]) -> Result<()> {
        for program in programs {
            let nodes = program.results.iter().map(|&(id, _)| &self.graph.nodes[id]);
            // SAFETY: a step's layouts are dense. The pass writes every element of these fresh outputs,
            // or it fails, and then they are dropped unread (invariant 2).
            let made = unsafe {
                let made =
                    nodes.map(|node| OwnedOperand::uninit(node.layout.clone(), node.dtype.clone()));
                let made: Vec<_> = made.collect::<Result<_>>()?;
                let outputs: Vec<_> = made.iter().map(|output| Place::from(&**output)).collect();
                let mapped = made.iter().all(OwnedOperand::is_recycled);
                Pass::new(self, program, &outputs, Plan::new)?.run(mapped)?;
                made
            };
            self.note_numbers(program);
            self.stored.extend(program.results.iter().map(|&(id, _)| id).zip(made));
        }
        Ok(())
    }

    /// Copies the operands of `program` that `target` would overwrite before they are read.
    fn separate(&mut self, program: &Program<'_>, target: &Operand) -> Result<()> {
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
