//! Turns expressions into the engine's graph, and runs that.
//!
//! An `Expr` is a tree with shared nodes. They are listed inputs first, without recursion, and each is
//! recorded once in a `Graph`, which resolves dtypes and shapes as an eager call would.

use std::collections::HashMap;
use std::sync::Arc;

use strida_dtype::{ensure, err};
use strida_expr::{Graph, Value};
use strida_ufunc::Input;

use super::{Explanation, Expr, Node, Operation};
use crate::elementwise::is_beyond;
use crate::precision::retry_on_overflow;
use crate::reduce::mean_of;
use crate::ufuncs::{ADD, CLIP, MAXIMUM, MINIMUM, POSITIVE};
use crate::{Arg, Array, ArrayRef, Casting, DType, ErrorKind, IntoAxes, Result, Ufunc, backend};

impl Expr<'_> {
    /// Computes the result, in one pass over small blocks.
    ///
    /// Floating-point exceptions are reported once it is written, under the name of each ufunc
    /// that met one.
    pub fn eval(&self) -> Result<Array> {
        Ok(Self::eval_many(std::slice::from_ref(self))?.remove(0))
    }

    /// Computes several results. Those of one shape share a pass, and the parts they have in common.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let (x, y) = (array![3.0, 0.0], array![4.0, 2.0]);
    /// let length = x.lazy().hypot(&y);
    /// let unit = Expr::eval_many(&[x.lazy() / &length, y.lazy() / &length])?;
    /// assert_eq!(unit[1].to_vec::<f64>()?, [0.8, 1.0]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn eval_many(exprs: &[Self]) -> Result<Vec<Array>> {
        with_graph(exprs, |graph, values| Ok(graph.eval(values)?.into_iter().map(Array).collect()))
    }

    /// Computes the result into `target`, as the `out` of a call: it is broadcast to that, and may be
    /// cast within its kind.
    pub fn eval_into(&self, target: &mut ArrayRef) -> Result<()> {
        self.with_value(|graph, value| {
            graph.eval_into(value, target.operand_mut(), Casting::SameKind)
        })
    }

    /// Tells what [`eval`](Self::eval) would do, without doing it. It prints as the program.
    pub fn explain(&self) -> Result<Explanation> {
        Self::explain_many(std::slice::from_ref(self))
    }

    /// Tells what [`eval_many`](Self::eval_many) would do, without doing it.
    pub fn explain_many(exprs: &[Self]) -> Result<Explanation> {
        with_graph(exprs, |graph, values| graph.explain(values))
    }

    /// The dtype that the result would have.
    pub fn dtype(&self) -> Result<DType> {
        self.with_value(|graph, value| graph.dtype(value).cloned())
    }

    /// The shape that the result would have.
    pub fn shape(&self) -> Result<Vec<usize>> {
        self.with_value(|graph, value| graph.shape(value).map(<[_]>::to_vec))
    }

    /// As [`ArrayRef::sum`]. The elements are added as they are computed, and never stored.
    pub fn sum(&self, axes: impl IntoAxes) -> Result<Array> {
        self.reduce(&ADD).axes(axes).run()
    }

    /// As [`ArrayRef::mean`], with no element stored.
    pub fn mean(&self, axes: impl IntoAxes) -> Result<Array> {
        let (shape, dtype, axes) = (self.shape()?, self.dtype()?, axes.into_axes());
        let plain = || mean_of(self.reduce(&ADD), &shape, &dtype, axes.clone());
        retry_on_overflow(&dtype, &plain, &|| self.eval()?.mean(axes.clone()))
    }

    /// As [`ArrayRef::min`], with no element stored.
    pub fn min(&self, axes: impl IntoAxes) -> Result<Array> {
        self.reduce(&MINIMUM).axes(axes).run()
    }

    /// As [`ArrayRef::max`], with no element stored.
    pub fn max(&self, axes: impl IntoAxes) -> Result<Array> {
        self.reduce(&MAXIMUM).axes(axes).run()
    }

    pub(crate) fn with_value<R>(
        &self,
        then: impl FnOnce(&Graph<'_>, Value) -> Result<R>,
    ) -> Result<R> {
        with_graph(std::slice::from_ref(self), |graph, values| then(graph, values[0]))
    }
}

fn with_graph<R>(
    exprs: &[Expr<'_>],
    then: impl FnOnce(&Graph<'_>, &[Value]) -> Result<R>,
) -> Result<R> {
    backend::install();
    let exprs = &exprs.iter().map(Expr::typed).collect::<Vec<_>>();
    let (nodes, numbers) = inputs_first(exprs);
    let leaves = nodes.iter().filter_map(|node| match &node.operation {
        Operation::Leaf(leaf) => Some(leaf.to_arg()),
        _ => None,
    });
    let leaves: Vec<_> = leaves.collect::<Result<_>>()?;
    let (mut graph, mut leaves, mut values) = (Graph::new(), leaves.iter(), Vec::new());
    let values_of = |exprs: &[Expr<'_>], values: &[Value]| -> Vec<Value> {
        exprs.iter().map(|expr| values[numbers[&expr.address()]]).collect()
    };
    for node in nodes {
        values.push(record(&mut graph, node, &values_of(&node.inputs, &values), &mut leaves)?);
    }
    then(&graph, &values_of(exprs, &values))
}

impl Expr<'_> {
    fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }
}

/// The distinct nodes in the order that eager code would run them, and the number of each by its
/// address.
fn inputs_first<'e, 'a>(exprs: &'e [Expr<'a>]) -> (Vec<&'e Node<'a>>, HashMap<usize, usize>) {
    let (mut nodes, mut numbers) = (Vec::new(), HashMap::new());
    let mut pending: Vec<_> = exprs.iter().rev().map(|expr| (expr, false)).collect();
    while let Some((expr, is_ready)) = pending.pop() {
        if is_ready {
            numbers.insert(expr.address(), nodes.len());
            nodes.push(&*expr.0);
        } else if !numbers.contains_key(&expr.address()) {
            pending.push((expr, true));
            pending.extend(expr.0.inputs.iter().rev().map(|input| (input, false)));
        }
    }
    (nodes, numbers)
}

fn record<'g>(
    graph: &mut Graph<'g>,
    node: &'g Node<'_>,
    inputs: &[Value],
    leaves: &mut impl Iterator<Item = &'g Arg<'g>>,
) -> Result<Value> {
    match &node.operation {
        Operation::Leaf(_) => match leaves.next().map(Arg::input) {
            Some(Input::Operand(operand)) => Ok(graph.operand(operand)),
            Some(Input::Number(number)) => Ok(graph.number(number)),
            _ => Err(err!(Value, "an operand of an expression must be an array or a number")),
        },
        Operation::Call(ufunc, output) => {
            let (name, nout) = (ufunc.name(), ufunc.nout());
            ensure!(
                output.is_some() || nout == 1,
                Value,
                "{name} has {nout} outputs; use apply_many"
            );
            Ok(graph.apply(ufunc.engine(), inputs)?[output.unwrap_or(0)])
        }
        Operation::Cast(Ok(dtype)) => graph.cast(inputs[0], dtype, Casting::Unsafe),
        Operation::Cast(Err(error)) => Err(error.clone()),
        Operation::Where => graph.select(inputs[0], inputs[1], inputs[2]),
        Operation::Clip => clip(graph, [inputs[0], inputs[1], inputs[2]]),
    }
}

/// Records the calls that the eager `clip` makes.
fn clip(graph: &mut Graph<'_>, [mut x, low, high]: [Value; 3]) -> Result<Value> {
    let dtype = graph.dtype(x)?.clone();
    if graph.as_number(x).is_some() {
        x = graph.cast(x, &dtype, Casting::No)?;
    }
    let is_active = |bound, above| !is_beyond(graph.as_number(bound), &dtype, above);
    let bounds = (is_active(low, false), is_active(high, true));
    let mut call = |ufunc: &'static Ufunc, inputs: &[Value]| {
        graph.apply(ufunc.engine(), inputs).map(|outputs| outputs[0])
    };
    match bounds {
        (false, false) => call(&POSITIVE, &[x]),
        (true, false) => call(&MAXIMUM, &[x, low]),
        (false, true) => call(&MINIMUM, &[x, high]),
        (true, true) => call(&CLIP, &[x, low, high]).or_else(|error| match error.kind() {
            ErrorKind::NoLoop => {
                call(&MAXIMUM, &[x, low]).and_then(|x| call(&MINIMUM, &[x, high])).or(Err(error))
            }
            _ => Err(error),
        }),
    }
}
