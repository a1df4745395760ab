//! Runs the programs that `fuse` traces.

use std::sync::atomic::{AtomicIsize, Ordering::Relaxed};

use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use strida::{Arg, Axes, DType, Expr, Ufunc};

use super::Any;
use super::parameter::{Load, Parameter};
use crate::capi::IntoPython;
use crate::coerce::Value;
use crate::error::{Result, raise};
use crate::gil::{attach, compute_sized};
use crate::glue::glue;
use crate::ufunc::PyUfunc;
use crate::{add_functions, args};

/// The number of fused functions that are running, on all threads.
static TRACES: AtomicIsize = AtomicIsize::new(0);

#[pyfunction]
fn count_traces(change: isize) {
    TRACES.fetch_add(change, Relaxed);
}

#[inline(always)]
pub fn is_tracing() -> bool {
    TRACES.load(Relaxed) != 0
}

/// Comes before any array is written or exported: steps that were only recorded may read it.
#[inline(always)]
pub fn before_change() -> Result<()> {
    #[cold]
    fn flush() -> Result<()> {
        attach(|py| Ok(glue!(py, _trace.flush)?.call0().map(drop)?))
    }
    if is_tracing() { flush() } else { Ok(()) }
}

/// An operation on earlier values. The inputs are numbered first, and then the steps' results.
enum Step {
    Apply(Ufunc, Vec<usize>),
    Cast(DType, usize),
    Where([usize; 3]),
}

/// Steps are given as a ufunc, a dtype or `None` (for `where`), with the numbers of the operands.
fn steps_of(
    given: Vec<(Any<'_>, Vec<usize>)>,
    mut known: usize,
    load: &mut Load,
) -> Result<Vec<Step>> {
    let mut steps = Vec::new();
    for (operation, operands) in given {
        if operands.iter().any(|&operand| operand >= known) {
            raise!(PyValueError, "a step uses a value that comes after it");
        }
        let step = match (operation.cast::<PyUfunc>(), &operands[..]) {
            (Ok(ufunc), _) => Step::Apply(ufunc.get().inner().clone(), operands),
            (_, &[condition, x, y]) => Step::Where([condition, x, y]),
            (_, &[x]) => Step::Cast(DType::take(&operation)?.lend(load)?, x),
            _ => raise!(PyValueError, "{operation} is not a step"),
        };
        known += if let Step::Apply(ufunc, _) = &step { ufunc.nout() } else { 1 };
        steps.push(step);
    }
    Ok(steps)
}

fn build<'a>(inputs: Vec<Arg<'a>>, steps: &[Step], outputs: &[usize]) -> Vec<Expr<'a>> {
    let mut values: Vec<_> = inputs.into_iter().map(Expr::new).collect();
    for step in steps {
        match step {
            Step::Apply(ufunc, operands) => {
                let operands: Vec<_> = operands.iter().map(|&at| values[at].clone()).collect();
                values.extend(Expr::apply_many(ufunc, operands));
            }
            Step::Cast(dtype, x) => values.push(values[*x].astype(dtype)),
            &Step::Where([c, x, y]) => values.push(values[c].r#where(&values[x], &values[y])),
        }
    }
    outputs.iter().filter_map(|&at| values.get(at).cloned()).collect()
}

fn reduce(expr: &Expr<'_>, name: &str, axes: Axes) -> strida::Result<strida::Array> {
    match name {
        "mean" => expr.mean(axes),
        "min" => expr.min(axes),
        "max" => expr.max(axes),
        _ => expr.sum(axes),
    }
}

/// `action` is "explain", "describe" (the shape and dtype), "eval" or the name of a reduction.
#[pyfunction]
fn fused<'py>(
    inputs: &Any<'py>,
    steps: Vec<(Any<'py>, Vec<usize>)>,
    outputs: Vec<usize>,
    action: &str,
    axis: &Any<'py>,
    keepdims: bool,
) -> Result<Any<'py>> {
    let (py, mut load) = (inputs.py(), Load::default());
    let held = Vec::<Value<'_>>::take(inputs)?;
    let (inputs, axes) = (held.lend(&mut load)?, args::axes(Some(axis), keepdims)?);
    let steps = steps_of(steps, inputs.len(), &mut load)?;
    match action {
        "explain" => {
            let explanation = Expr::explain_many(&build(inputs, &steps, &outputs))?;
            Ok(explanation.to_string().into_bound_py_any(py)?)
        }
        "describe" => {
            let describe = |expr: &Expr<'_>| {
                Ok((expr.shape()?, crate::dtype::PyDType::wrap(py, &expr.dtype()?)?))
            };
            let all: Result<Vec<_>> =
                build(inputs, &steps, &outputs).iter().map(describe).collect();
            Ok(all?.into_bound_py_any(py)?)
        }
        _ => compute_sized(py, load.elements(), || {
            let exprs = build(inputs, &steps, &outputs);
            match action {
                "eval" => Expr::eval_many(&exprs),
                _ => exprs.iter().map(|expr| reduce(expr, action, axes.clone())).collect(),
            }
        })?
        .into_python(py),
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    add_functions!(module, fused, count_traces);
    Ok(())
}
