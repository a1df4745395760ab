//! The consumers that never store a deferred array: assignments, in-place operators and reductions.

use pyo3::prelude::*;
use strida::{Array, ArrayRef, Casting, Scalar, Ufunc, ufuncs};
use strida_expr::Value;
use strida_iter::raw::shares_bytes;
use strida_ufunc::ReduceOptions;

use super::pending::{Pending, Wanted};
use super::record::{Operation, REDUCE_COST, Step, fewest, is_deferred, with_own_arrays};
use super::{Any, Nd, deliver, describe, errors, reports, settle_own, settle_where, sites};
use crate::capi::{Exact, Get};
use crate::error::Result;
use crate::gil::{attach, compute_sized};
use crate::ndarray::NdArray;
use crate::{add_functions, args};

/// Whether a pass may write to `target` as it goes. If a warning can raise, an error in an early step
/// must leave it untouched. Graphs other than that of `source` may read it, and are settled.
fn may_write(target: &Nd<'_>, source: &Nd<'_>) -> Result<bool> {
    let (py, own) = (target.py(), target.get());
    if !own.is_writeable() || !own.array().flags().writeable() || errors::may_raise(py)? {
        return Ok(false);
    }
    settle_where(py, |pending| !pending.is_own() || pending.value_of(source.get()).is_none())
        .map(|()| true)
}

fn reads(pending: &Pending, target: &ArrayRef) -> bool {
    pending.leaves.iter().any(|leaf| shares_bytes(leaf.get().array().operand(), target.operand()))
}

/// Computes all arrays but that of `kept`, and then `value` into `target`.
fn write(pending: &mut Pending, kept: Value, value: Value, target: &Nd<'_>) -> Result<()> {
    let py = target.py();
    pending.compute(py, Wanted::AllBut(kept))?;
    // SAFETY: `may_write` has checked the array, and the other arrays that read it are computed.
    let mut target = unsafe { target.get().array_mut_unchecked() };
    pending
        .run(py, &[value], true, |graph| graph.eval_into(value, target.operand_mut(), Casting::No))
}

/// Does `target[...] = value` for a deferred `value`, and says whether it could.
pub fn assign(target: &Nd<'_>, value: &Nd<'_>) -> Result<bool> {
    let (py, own) = (target.py(), target.get().array());
    attach(|_| {
        let fits =
            describe(value, |shape, dtype| shape.iter().eq(own.shape()) && dtype.is(own.dtype()));
        if !fits || !may_write(target, value)? {
            return Ok(false);
        }
        let has_value =
            |pending: &Pending| pending.is_own() && pending.value_of(value.get()).is_some();
        let Some(pending) = Pending::take(py, has_value) else { return Ok(false) };
        let done = pending.with(py, |pending| {
            let Some(computed) = pending.value_of(value.get()).map(|it| it.value) else {
                return Ok(false);
            };
            if !reads(pending, own) {
                return write(pending, computed, computed, target).map(|()| true);
            }
            // The value cannot be computed a second time. From now on it is a copy of the target.
            if pending.graph.layout(computed)?
                != &own.layout().like(own.itemsize(), own.itemsize(), strida::Order::K)?
            {
                return Ok(false);
            }
            write(pending, computed, computed, target)?;
            let copy = pending.leaf(target);
            pending.bind(value, copy);
            pending.arrays.iter_mut().for_each(|deferred| deferred.is_spent = true);
            Ok(true)
        })?;
        deliver(py).map(|()| done)
    })
}

/// Does `ufunc(*operands, out=operands[0])` if an operand is deferred, and says whether it could.
#[inline(always)]
pub fn in_place(ufunc: &Ufunc, operands: &[&Any<'_>]) -> Result<bool> {
    match operands.iter().any(|operand| is_deferred(operand)) {
        // An operand that fails must do so before the usual way writes anything.
        true => attach(|py| {
            let done = with_own_arrays(operands, &|operands| update(ufunc, operands))?;
            Ok(done || settle_own(py).map(|()| false)?)
        }),
        false => Ok(false),
    }
}

#[inline(never)]
fn update(ufunc: &Ufunc, operands: &[&Any<'_>]) -> Result<bool> {
    let py = operands[0].py();
    let Ok(target) = operands[0].cast_exact::<NdArray>() else { return Ok(false) };
    let Some(step) = Step::new(Operation::Call(ufunc), operands) else { return Ok(false) };
    if target.get().is_deferred() {
        return redefine(&step, target);
    }
    let (own, source) = (target.get().array(), operands[operands.len() - 1].cast::<NdArray>()?);
    if !may_write(target, source)? {
        return Ok(false);
    }
    let done = step.graph(py)?.with(py, |pending| {
        // The operand may be looked at again, so what it reads must stay as it is.
        let kept =
            pending.value_of(source.get()).filter(|_| !reads(pending, own)).map(|it| it.value);
        let Some((kept, value)) = kept.zip(step.record(pending)) else { return Ok(false) };
        if pending.graph.shape(value)? != own.shape()
            || !pending.graph.dtype(value)?.is(own.dtype())
        {
            return Ok(false);
        }
        step.consume(pending);
        write(pending, kept, value, target).map(|()| true)
    })?;
    deliver(py).map(|()| done)
}

/// An in-place operator on a deferred array. That has no views, so it can stand for the new value.
fn redefine<'py>(step: &Step<'_, 'py>, target: &Nd<'py>) -> Result<bool> {
    let py = target.py();
    let site = sites::current(py, describe(target, |shape, _| shape.iter().product()))?;
    let mut pending = step.graph(py)?;
    let old = pending.value_of(target.get()).map(|deferred| deferred.value);
    let values = old.and_then(|old| Some((old, step.record(&mut pending)?)));
    let form = |value| pending.graph.layout(value).ok().zip(pending.graph.dtype(value).ok());
    let Some((_, new)) = values.filter(|&(old, new)| form(old) == form(new)) else {
        pending.release(py);
        return Ok(false);
    };
    let defers = step.may_defer(&pending, &site);
    step.finish(pending, new, target, defers.then_some(&site)).map(|()| true)
}

/// `ufunc.reduce(array, axis, dtype, out, keepdims)` if `array` is deferred and there is no `out`.
#[inline(always)]
pub fn reduce<'py>(ufunc: &Ufunc, given: [Option<&Any<'py>>; 5]) -> Option<Result<Any<'py>>> {
    let array = given[0]?.exact::<NdArray>().filter(|array| array.get().is_deferred())?;
    let reduced = |py| {
        let made = reduce_deferred(ufunc, array, given, None)?;
        made.map(|made| NdArray::or_scalar(py, made)).transpose()
    };
    attach(|_| reduced(array.py())).transpose()
}

/// The mean of a deferred array of floats, or `None` if it is to be found in the usual way. That also
/// mends a sum that overflows, and gives its warnings.
#[pyfunction]
fn _fused_mean<'py>(
    array: &Any<'py>,
    axis: &Any<'py>,
    keep: &Any<'py>,
) -> Result<Option<Any<'py>>> {
    let (py, given) = (array.py(), [None, Some(axis), None, None, Some(keep)]);
    let Some(array) = array.exact::<NdArray>().filter(|it| it.get().is_deferred()) else {
        return Ok(None);
    };
    let (size, dtype) =
        describe(array, |shape, dtype| (shape.iter().product::<usize>(), dtype.clone()));
    if !dtype.holds::<f32>() && !dtype.holds::<f64>() {
        return Ok(None);
    }
    let Some(sums) = reduce_deferred(&ufuncs::ADD, array, given, Some("reduce"))? else {
        return Ok(None);
    };
    let count = Scalar::new((size / sums.size()) as i64);
    let means = compute_sized(py, sums.size(), || {
        let are_finite = strida::isfinite(&sums)?.all(..)?.item::<bool>()?;
        are_finite.then(|| strida::divide(&sums, &count)?.into_astype(dtype)).transpose()
    })?;
    means.map(|means| NdArray::or_scalar(py, means)).transpose()
}

/// The exceptions of the operation that is `muted` are not reported.
#[inline(never)]
fn reduce_deferred<'py>(
    ufunc: &Ufunc,
    array: &Nd<'py>,
    [_, axis, dtype, out, keepdims]: [Option<&Any<'py>>; 5],
    muted: Option<&str>,
) -> Result<Option<Array>> {
    let (py, mut options) = (array.py(), ReduceOptions::default());
    let (ndim, size) = describe(array, |shape, _| (shape.len(), shape.iter().product::<usize>()));
    if size / REDUCE_COST < fewest() {
        return settle_own(py).map(|()| None);
    }
    let axes =
        axis.map_or(Ok(strida::IntoAxes::into_axes(0)), |axis| args::axes(Some(axis), false));
    let axes = axes.ok().and_then(|axes| axes.resolve(ndim).ok());
    let keepdims = keepdims.map_or(Some(false), |keep| keep.extract().ok());
    let is_given = |argument: Option<&Any<'_>>| argument.is_some_and(|it| !it.is_none());
    let (Some(axes), Some(keepdims), false) = (axes, keepdims, is_given(out) || is_given(dtype))
    else {
        return Ok(None);
    };
    options.keepdims = keepdims;
    // An array that has a name is likely to be used again, and so is stored.
    let is_temporary = |pending: &Pending| {
        let latest = pending.arrays.last().filter(|latest| !latest.is_spent).map(|it| it.value);
        let own = pending.value_of(array.get()).map(|deferred| deferred.value);
        pending.is_own() && pending.site.is_consumed() && own.is_some() && own == latest
    };
    let Some(pending) = Pending::take(py, is_temporary) else { return Ok(None) };
    let made = pending.with(py, |pending| {
        let Some(value) = pending.value_of(array.get()).map(|it| it.value) else { return Ok(None) };
        pending.compute(py, Wanted::UnreadBut(value))?;
        let pass =
            |graph: &strida_expr::Graph<'_>| graph.reduce(ufunc.engine(), value, axes, &options);
        // What is wrong with the arguments is found again, and told, in the usual way.
        let made =
            pending.run(py, &[value], true, pass).inspect_err(|_| pending.unread.push(value));
        reports::add(py, pending, muted);
        Ok(made.ok())
    })?;
    deliver(py).map(|()| made.map(Array::from))
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    add_functions!(module, _fused_mean);
    Ok(())
}
