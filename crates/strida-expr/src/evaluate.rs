//! Evaluates values of a graph.

use alloc::vec::Vec;

use strida_dtype::{Casting, Result, Scalar, check_cast, ensure};
use strida_iter::{copy, duplicate};
use strida_layout::{Order, Shape, broadcast_shapes};
use strida_memory::{Operand, OperandView, OwnedOperand};
use strida_ufunc::collecting;
use strida_ufunc::reporting;

use crate::cache::programs;
use crate::graph::{Graph, Origin, Value};
use crate::state::Evaluation;

impl Graph<'_> {
    /// Computes `values`, those of one shape in one pass.
    ///
    /// Floating-point exceptions are reported once all are written, step by step, under the name
    /// of the ufunc that met them.
    pub fn eval(&self, values: &[Value]) -> Result<Vec<OwnedOperand>> {
        let (ids, mut evaluation) = (self.ids(values)?, Evaluation::new(self));
        collecting(|| evaluation.store(&programs(self, &ids)))?;
        evaluation.report()?;
        let mut results: Vec<OwnedOperand> = Vec::with_capacity(ids.len());
        for (index, &id) in ids.iter().enumerate() {
            let result = match (evaluation.take(id), ids[..index].iter()) {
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
            self.nodes[id].layout.has_shape_of(target.layout())
                || *broadcast_shapes([shape, target.shape()])? == *target.shape(),
            Broadcast,
            "the output has shape {}, but the result has {}",
            Shape::from(target.shape()),
            Shape::from(shape)
        );
        let programs = programs(self, &[id]);
        let Some((last, earlier)) = programs.split_last() else {
            return reporting("cast", || self.with_leaf(id, |leaf| copy(target, leaf, casting)));
        };
        let mut evaluation = Evaluation::new(self);
        let ((), of_output) = collecting(|| {
            evaluation.store(earlier)?;
            if !evaluation.separate(last, target)? {
                evaluation.store(core::slice::from_ref(last))?;
                let result = evaluation.take(id).expect("the last program computes the value");
                return copy(target, &result, casting);
            }
            // SAFETY: the target is writeable and borrowed mutably, and clashes with no input.
            unsafe { evaluation.run(last, &[(&*target).into()], true) }
        })?;
        evaluation.note_numbers(last);
        if let Some(step) = self.nodes[id].step() {
            evaluation.note(step, of_output);
        }
        evaluation.report()
    }

    /// Calls `then` with a leaf, which is a value that no step computes.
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
