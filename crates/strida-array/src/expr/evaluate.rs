//! Turns expressions into the engine's graph, and runs that.
//!
//! An `Expr` is a tree with shared nodes. They are visited inputs first, without recursion, and each is
//! recorded once in a `Graph`, which resolves dtypes and shapes as an eager call would.

use alloc::sync::Arc;
use alloc::vec::Vec;

use smallvec::SmallVec;
use strida_dtype::{ensure, err};
use strida_expr::{Graph, Value};
use strida_platform::HashMap;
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
        Ok(Self::eval_many(core::slice::from_ref(self))?.remove(0))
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
        Self::explain_many(core::slice::from_ref(self))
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
        with_graph(core::slice::from_ref(self), |graph, values| then(graph, values[0]))
    }
}

fn with_graph<R>(
    exprs: &[Expr<'_>],
    then: impl FnOnce(&Graph<'_>, &[Value]) -> Result<R>,
) -> Result<R> {
    backend::prepare();
    if exprs.iter().any(|expr| expr.number().is_some()) {
        let typed: Vec<_> = exprs.iter().map(Expr::typed).collect();
        return record_all(&typed, then);
    }
    record_all(exprs, then)
}

fn record_all<R>(
    exprs: &[Expr<'_>],
    then: impl FnOnce(&Graph<'_>, &[Value]) -> Result<R>,
) -> Result<R> {
    let (mut visits, mut leaves) = (Visits::new(), SmallVec::<[_; 12]>::new());
    inputs_first(exprs, &mut visits);
    for visit in &visits {
        if let Visit::First(Node { operation: Operation::Leaf(leaf), .. }) = visit {
            leaves.push(leaf.to_arg()?);
        }
    }
    let (mut graph, mut leaves) = (Graph::new(), leaves.iter());
    // The value of each visit, and the values that wait for their reader.
    let (mut values, mut stack) = (SmallVec::<[_; 24]>::new(), SmallVec::<[_; 8]>::new());
    for visit in &visits {
        let value = match *visit {
            Visit::Again(first) => values[first],
            Visit::First(node) => {
                let start = stack.len() - node.inputs.len();
                let value = record(&mut graph, node, &stack[start..], &mut leaves)?;
                stack.truncate(start);
                value
            }
        };
        values.push(value);
        stack.push(value);
    }
    then(&graph, &stack)
}

enum Visit<'e, 'a> {
    First(&'e Node<'a>),
    /// The number of the node's first visit.
    Again(usize),
}

type Visits<'e, 'a> = SmallVec<[Visit<'e, 'a>; 24]>;

/// Lists the nodes in the order that eager code would run them.
fn inputs_first<'e, 'a>(exprs: &'e [Expr<'a>], visits: &mut Visits<'e, 'a>) {
    // Only a node with several owners can be met twice.
    let mut shared = HashMap::default();
    let mut pending = SmallVec::<[_; 16]>::new();
    exprs.iter().rev().for_each(|expr| pending.push((expr, false)));
    while let Some((expr @ Expr(node), is_ready)) = pending.pop() {
        let address = (Arc::strong_count(node) > 1).then_some(Arc::as_ptr(node));
        match address.and_then(|address| shared.get(&address)) {
            Some(&first) if !is_ready => visits.push(Visit::Again(first)),
            _ if is_ready || node.inputs.is_empty() => {
                shared.extend(address.map(|address| (address, visits.len())));
                visits.push(Visit::First(node));
            }
            _ => {
                pending.push((expr, true));
                node.inputs.iter().rev().for_each(|input| pending.push((input, false)));
            }
        }
    }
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
            match output {
                None => graph.apply_first(ufunc.engine(), inputs),
                Some(output) => Ok(graph.apply(ufunc.engine(), inputs)?[*output]),
            }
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
    let mut call =
        |ufunc: &'static Ufunc, inputs: &[Value]| graph.apply_first(ufunc.engine(), inputs);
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
