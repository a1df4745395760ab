//! Records an operation, and decides whether its result is deferred.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pyo3::prelude::*;
use smallvec::SmallVec;
use strida::{Casting, DType, Number, Ufunc, ufuncs};
use strida_dtype::Kind;
use strida_expr::Value;

use super::errors::Errors;
use super::pending::{Pending, Wanted};
use super::sites::{self, Site};
use super::{Any, Nd, backstop, deliver, describe, scope, settle_own};
use crate::add_functions;
use crate::capi::{Exact, Get};
use crate::coerce::foreign;
use crate::element::number_of;
use crate::error::Result;
use crate::gil::attach;
use crate::ndarray::NdArray;
use crate::scalar;

/// Recording an operation takes as long as a pass over this many elements.
static FEWEST: AtomicUsize = AtomicUsize::new(2048);
/// Starting a graph and running it takes as long as recording this many.
const GRAPH_COST: usize = 5;
/// Deferring the result of a call costs this many times as much, because of the backstop.
const CALL_COST: usize = 16;
/// An array is stored and then reduced unless it has this many times the elements that are worth
/// deferring, since that is faster while it stays in the cache.
pub const REDUCE_COST: usize = 64;
/// The bools of a comparison are so cheap to store that it starts a graph only at this many times the
/// elements, when its operands no longer fit the cache.
const TEST_COST: usize = 512;
/// A graph of this many steps is computed, so that a loop cannot make it grow without end.
const MOST_STEPS: usize = 200;
/// So is one that keeps this many temporaries alive, which eager code would have freed.
const MOST_TEMPORARIES: usize = 2;

#[derive(Clone, Copy)]
pub enum Operation<'a> {
    /// A ufunc that is built in.
    Call(&'a Ufunc),
    Where,
    Cast(&'a DType),
}

pub fn fewest() -> usize {
    FEWEST.load(Relaxed)
}

/// Whether to ask [`apply`]: an operand is deferred, or the result is large.
#[inline(always)]
pub fn is_worth_it(operands: &[&Any<'_>]) -> bool {
    let mut matrix = None::<&strida::ArrayRef>;
    for operand in operands {
        let Some(array) = operand.exact::<NdArray>() else { continue };
        let Some(array) = array.get().ready() else { return true };
        let size = array.size();
        // A column and a row have few elements, and their result has many.
        let with_other = matrix.filter(|other| !other.layout().has_shape_of(array.layout()));
        if size.saturating_mul(with_other.map_or(1, |other| other.size())) >= fewest() {
            return true;
        }
        matrix = (array.ndim() > 1).then_some(array);
    }
    false
}

/// As [`is_worth_it`], for a cast. One from complex numbers may warn, and one between narrow dtypes
/// takes more elements to pay.
#[inline(always)]
pub fn is_cast_worth_it(array: &Nd<'_>, to: &DType) -> bool {
    let is_large = |own: &strida::ArrayRef| {
        own.size().saturating_mul(own.itemsize().max(to.itemsize())) / size_of::<f64>() >= fewest()
    };
    is_worth_it(&[array])
        && array.get().ready().is_none_or(is_large)
        && describe(array, |_, own| own.kind() != Kind::Complex)
}

/// The result of an operation, deferred or computed with all that it needs, or `None` if it is to be
/// done in the usual way.
#[inline(never)]
pub fn apply<'py>(operation: Operation<'_>, operands: &[&Any<'py>]) -> Option<Result<Any<'py>>> {
    let py = operands[0].py();
    let record = |operands: &[&Any<'py>]| match Step::new(operation, operands) {
        Some(step) => step.apply(py).map(|made| made.map(Bound::into_any)),
        // Its own warnings and errors come after those of its operands.
        None if operands.iter().any(|x| is_deferred(x)) => settle_own(py).map(|()| None),
        None => Ok(None),
    };
    attach(|_| with_own_arrays(operands, &record)).transpose()
}

/// Calls `then` with the operands. In a fused function, NumPy's arrays become views of ours.
#[inline(always)]
pub fn with_own_arrays<'py, T>(
    operands: &[&Any<'py>],
    then: &dyn Fn(&[&Any<'py>]) -> Result<T>,
) -> Result<T> {
    if !scope::exists(operands[0].py()) {
        return then(operands);
    }
    let own =
        |&it: &&Any<'py>| Ok(foreign::own_array(it)?.map_or_else(|| it.clone(), Bound::into_any));
    let own: SmallVec<[_; 3]> = operands.iter().map(own).collect::<Result<_>>()?;
    then(&own.iter().collect::<SmallVec<[_; 3]>>())
}

/// Whether each element has a cache line to itself. Fetching those takes all the time, fused or not.
fn is_scattered(array: &strida::ArrayRef) -> bool {
    let mut axes = array.shape().iter().zip(array.strides());
    axes.all(|(&len, stride)| len == 1 || stride.unsigned_abs() >= strida_kernel::cache::LINE)
}

#[inline(always)]
pub fn is_deferred(object: &Any<'_>) -> bool {
    object.exact::<NdArray>().is_some_and(|array| array.get().is_deferred())
}

/// An operation that can be recorded.
pub struct Step<'a, 'py> {
    operation: Operation<'a>,
    /// Arrays, scalars and Python's numbers.
    operands: &'a [&'a Any<'py>],
    is_exposed: bool,
    elements: usize,
}

impl<'a, 'py> Step<'a, 'py> {
    #[inline(always)]
    pub fn new(operation: Operation<'a>, operands: &'a [&'a Any<'py>]) -> Option<Self> {
        let mut step = Self { operation, operands, is_exposed: false, elements: 0 };
        let mut is_inexact = false;
        for &object in operands {
            let kind = match object.exact::<NdArray>() {
                Some(array) if is_element(array) => array.get().array().dtype().kind(),
                Some(array) => {
                    let (size, kind) =
                        describe(array, |shape, dtype| (shape.iter().product(), dtype.kind()));
                    step.elements = step.elements.max(Some(size).filter(|&size| size > 0)?);
                    step.is_exposed |= !array.get().is_deferred() && NdArray::is_exposed(array);
                    kind
                }
                None => match number_of(object) {
                    Some(Number::BigInt(_)) => return None,
                    Some(number) => number.class().kind(),
                    None => scalar::exact_item(object)?.dtype().kind(),
                },
            };
            kind.is_numeric().then_some(())?;
            is_inexact |= kind.is_inexact();
        }
        step.elements = step.broadcast_size().unwrap_or(step.elements);
        let suits = match operation {
            // A negative power of integers fails only when the loop meets it.
            Operation::Call(ufunc) => {
                let engine = ufunc.engine();
                engine.nout() == 1
                    && engine.core_signature().is_none()
                    && (is_inexact || !std::ptr::eq(engine, ufuncs::POWER.engine()))
            }
            Operation::Where => true,
            Operation::Cast(dtype) => dtype.kind().is_numeric(),
        };
        (suits && step.elements > 0).then_some(step)
    }

    /// The elements in the result, if two ready operands of different shapes broadcast.
    #[inline(always)]
    fn broadcast_size(&self) -> Option<usize> {
        let mut layouts = self.arrays().filter_map(|array| Some(array.get().ready()?.layout()));
        let pair = Some([layouts.next()?, layouts.next()?]).filter(|[a, b]| !a.has_shape_of(b))?;
        let shape = strida_layout::broadcast_shapes(pair.map(|layout| layout.shape())).ok()?;
        Some(shape.iter().fold(1, |size: usize, &len| size.saturating_mul(len)).max(self.elements))
    }

    fn is_comparison(&self) -> bool {
        use ufuncs::{EQUAL, GREATER, GREATER_EQUAL, LESS, LESS_EQUAL, NOT_EQUAL};
        let Operation::Call(ufunc) = self.operation else { return false };
        let all = [&LESS, &LESS_EQUAL, &GREATER, &GREATER_EQUAL, &EQUAL, &NOT_EQUAL];
        all.iter().any(|other| std::ptr::eq(other.engine(), ufunc.engine()))
    }

    /// The operands that are arrays, and not single elements.
    #[inline(always)]
    fn arrays(&self) -> impl Iterator<Item = &'a Nd<'py>> {
        self.operands.iter().filter_map(|it| it.exact::<NdArray>().filter(|it| !is_element(it)))
    }

    /// Whether it is worth starting a graph with this step.
    fn pays(&self, site: &Site) -> bool {
        let mut ready = self.arrays().filter_map(|array| array.get().ready());
        let is_test = self.is_comparison() && self.elements / TEST_COST < fewest();
        let is_futile =
            is_test || ready.any(|array| array.size() == self.elements && is_scattered(array));
        // The pass that is left takes about half a pass longer than a ufunc's own.
        let halves = (2 * site.passes_saved()).saturating_sub(1);
        let saved = self.elements.saturating_sub(fewest()).saturating_mul(halves) / 2;
        let is_large = saved / GRAPH_COST >= fewest() || self.elements / REDUCE_COST >= fewest();
        fewest() == 0 || is_large && !is_futile
    }

    fn apply(&self, py: Python<'py>) -> Result<Option<Nd<'py>>> {
        let site = sites::current(py, self.elements)?;
        let is_lone = !self.operands.iter().any(|operand| is_deferred(operand));
        if is_lone && !(site.is_consumed() && self.pays(&site)) && !scope::exists(py) {
            return Ok(None);
        }
        let result = NdArray::placeholder(py)?;
        let mut pending = self.graph(py)?;
        let defers = self.may_defer(&pending, &site);
        let Some(value) = (defers || !is_lone).then(|| self.record(&mut pending)).flatten() else {
            pending.release(py);
            return settle_own(py).map(|()| None);
        };
        self.finish(pending, value, &result, defers.then_some(&site))?;
        Ok(Some(result))
    }

    /// Binds `result` to the step's `value`, and computes it unless there is a site to defer it at.
    pub fn finish(
        &self,
        mut pending: Box<Pending>,
        value: Value,
        result: &Nd<'py>,
        site: Option<&Site>,
    ) -> Result<()> {
        let py = result.py();
        self.consume(&mut pending);
        pending.bind(result, value);
        let Some(site) = site else {
            pending.with(py, |pending| {
                let made = pending.compute(py, Wanted::UnreadAnd(value))?;
                pending.remove(result.get());
                result.get().resolve(made.map(Into::into));
                Ok(())
            })?;
            return deliver(py);
        };
        pending.unread.push(value);
        pending.site = *site;
        if backstop::guards(&pending) {
            backstop::arm(py);
        }
        pending.release(py);
        Ok(())
    }

    /// Takes out the graph that the step can join, which has all its deferred operands.
    pub fn graph(&self, py: Python<'py>) -> Result<Box<Pending>> {
        let errors = Errors::current(py)?;
        let arrays = || self.operands.iter().filter_map(|it| Some(it.exact::<NdArray>()?.get()));
        let deferred = || arrays().filter(|array| array.is_deferred());
        // A value that has been computed once is kept, rather than computed at every use.
        let suits = |pending: &Pending| {
            pending.is_own()
                && pending.errors.is(&errors)
                && deferred().all(|array| pending.value_of(array).is_some_and(|it| !it.is_spent))
        };
        if let Some(pending) = Pending::take(py, suits) {
            errors.release(py);
            return Ok(pending);
        }
        settle_own(py)?;
        deferred().for_each(super::compute);
        Pending::new(py, errors)
    }

    pub fn may_defer(&self, pending: &Pending, site: &Site) -> bool {
        let is_allowed = match pending.errors.scope {
            None if site.is_call() && self.elements / CALL_COST < fewest() => false,
            None => site.is_consumed() && !self.is_exposed,
            Some(_) if self.is_exposed || pending.reads_exposed => {
                site.is_consumed() || site.is_quiet_until_return()
            }
            Some(_) => true,
        };
        is_allowed && pending.steps < MOST_STEPS && pending.temporaries() < MOST_TEMPORARIES
    }

    /// Adds the step to the graph. If that fails, so does the call, and it has the better message.
    pub fn record(&self, pending: &mut Pending) -> Option<Value> {
        let mut values = SmallVec::<[Value; 3]>::new();
        for &operand in self.operands {
            values.push(match operand.exact::<NdArray>() {
                Some(array) if array.get().is_deferred() => pending.value_of(array.get())?.value,
                Some(array) if is_element(array) => pending
                    .graph
                    .scalar(array.get().array().operand().item(&[]).ok()?.to_scalar().ok()?),
                Some(array) => pending.leaf(array),
                None => match number_of(operand) {
                    Some(number) => pending.graph.number(number),
                    None => pending.graph.scalar(scalar::exact_item(operand)?.to_scalar().ok()?),
                },
            });
        }
        let graph = &mut pending.graph;
        let value = match (self.operation, &values[..]) {
            (Operation::Call(ufunc), values) => {
                // SAFETY: the engine of a built-in ufunc is a static.
                graph.apply_first(unsafe { &*std::ptr::from_ref(ufunc.engine()) }, values)
            }
            (Operation::Where, &[condition, x, y]) => graph.select(condition, x, y),
            (Operation::Cast(dtype), &[x]) => graph.cast(x, dtype, Casting::Unsafe),
            _ => return None,
        };
        value.ok()
    }

    /// Notes that the step, which has been recorded, will be computed, and its operands with it.
    pub fn consume(&self, pending: &mut Pending) {
        for array in self.arrays().filter(|array| array.get().is_deferred()) {
            if let Some(value) = pending.value_of(array.get()).map(|deferred| deferred.value) {
                pending.unread.retain(|unread| *unread != value);
            }
        }
        pending.steps += 1;
        pending.elements = pending.elements.max(self.elements);
        pending.reads_exposed |= self.is_exposed;
    }
}

/// Whether the array has no axes. Its element is then copied, and not read late.
#[inline(always)]
fn is_element(array: &Nd<'_>) -> bool {
    array.get().ready().is_some_and(|ready| ready.ndim() == 0)
}

/// `where(condition, x, y)`, or `None` if it is to be done in the usual way.
#[pyfunction]
fn _fused_where<'py>(condition: &Any<'py>, x: &Any<'py>, y: &Any<'py>) -> Result<Option<Any<'py>>> {
    let operands = [condition, x, y];
    is_worth_it(&operands).then(|| apply(Operation::Where, &operands)).flatten().transpose()
}

/// Sets the fewest elements that are worth deferring, and returns the old number.
#[pyfunction]
fn _defer_from(elements: usize) -> usize {
    FEWEST.swap(elements, Relaxed)
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    add_functions!(module, _fused_where, _defer_from);
    Ok(())
}
