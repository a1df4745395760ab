//! A thread's graph of recorded operations, and the deferred arrays that stand for its values.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pyo3::prelude::*;
use smallvec::SmallVec;
use strida::Array;
use strida::raw::OwnedOperand;
use strida_expr::{Graph, Value};
use strida_kernel::FpFlags;

use super::errors::Errors;
use super::sites::Site;
use super::{Guarded, Nd, reports, scope, this_thread};
use crate::capi::Get;
use crate::error::Result;
use crate::gil::{attach, compute_holding, compute_sized};
use crate::ndarray::NdArray;

/// The graphs that nobody is at work on. Whoever works on one takes it out, and puts it back before
/// any Python code can run on that thread.
#[allow(clippy::vec_box, reason = "a graph moves in and out at every operation")]
static IDLE: Guarded<Vec<Box<Pending>>> = Guarded::new(Vec::new());
/// An empty graph that has room already.
static SPARE: Guarded<Option<Box<Pending>>> = Guarded::new(None);
/// The number of idle graphs, which every write reads.
static COUNT: AtomicUsize = AtomicUsize::new(0);

#[inline(always)]
pub fn exists() -> bool {
    COUNT.load(Relaxed) != 0
}

/// A deferred array. The graph holds no reference to it, and hears of its death.
pub struct Deferred {
    object: *mut pyo3::ffi::PyObject,
    array: *const NdArray,
    pub value: Value,
    /// Whether a pass has computed it on the way to another value.
    pub is_spent: bool,
}

pub struct Pending {
    /// It borrows the arrays of `leaves`, which no one changes in place without settling it first.
    pub graph: Graph<'static>,
    pub leaves: Vec<Py<NdArray>>,
    pub arrays: Vec<Deferred>,
    /// The values that no step reads. They are computed even if their arrays die, as they may warn.
    pub unread: Vec<Value>,
    pub errors: Errors,
    watched: FpFlags,
    /// Where the latest step was made.
    pub site: Site,
    pub steps: usize,
    /// The most elements in a value.
    pub elements: usize,
    /// Whether another library can write the memory of a leaf.
    pub reads_exposed: bool,
    /// Whether its arrays died before anything had consumed them.
    pub is_abandoned: bool,
    pub thread: usize,
}

/// The deferred arrays that an evaluation gives their elements.
#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    All,
    AllBut(Value),
    /// Those that no step reads, but for this value.
    UnreadBut(Value),
    /// Those that no step reads. The evaluation returns this value, which has no array.
    UnreadAnd(Value),
}

impl Pending {
    pub fn new(py: Python<'_>, errors: Errors) -> Result<Box<Self>> {
        let watched = errors.watched(py)?;
        let spare = SPARE.get_mut(py).take_if(|spare| spare.watched == watched);
        let mut pending = spare.unwrap_or_else(|| Self::empty(py, watched));
        std::mem::replace(&mut pending.errors, errors).release(py);
        (pending.site, pending.thread) = (Site::default(), this_thread());
        (pending.steps, pending.elements) = (0, 0);
        (pending.reads_exposed, pending.is_abandoned) = (false, false);
        Ok(pending)
    }

    #[cold]
    fn empty(py: Python<'_>, watched: FpFlags) -> Box<Self> {
        Box::new(Self {
            graph: Graph::deferring(watched),
            leaves: Vec::new(),
            arrays: Vec::new(),
            unread: Vec::new(),
            errors: Errors::none(py),
            watched,
            site: Site::default(),
            steps: 0,
            elements: 0,
            reads_exposed: false,
            is_abandoned: false,
            thread: 0,
        })
    }

    pub fn is_own(&self) -> bool {
        self.thread == this_thread()
    }

    /// The first thing that `read` finds in an idle graph.
    pub fn find<T>(py: Python<'_>, read: impl Fn(&Self) -> Option<T>) -> Option<T> {
        IDLE.get(py).iter().find_map(|graph| read(graph))
    }

    /// Takes out the first idle graph that `is_meant` picks.
    #[inline]
    pub fn take(py: Python<'_>, is_meant: impl Fn(&Self) -> bool) -> Option<Box<Self>> {
        let mut idle = IDLE.get_mut(py);
        let index = idle.iter().position(|graph| is_meant(graph))?;
        COUNT.store(idle.len() - 1, Relaxed);
        Some(idle.swap_remove(index))
    }

    /// Puts the graph back or, if it has no arrays, drops it. That can run Python code.
    pub fn release(mut self: Box<Self>, py: Python<'_>) {
        if self.arrays.is_empty() {
            self.graph.clear();
            self.unread.clear();
            self.leaves.drain(..).for_each(|leaf| drop(leaf.into_bound(py)));
            std::mem::replace(&mut self.errors, Errors::none(py)).release(py);
            let old = SPARE.get_mut(py).replace(self);
            return old.into_iter().for_each(|old| old.errors.release(py));
        }
        let mut idle = IDLE.get_mut(py);
        idle.push(self);
        COUNT.store(idle.len(), Relaxed);
    }

    /// The number of leaves whose memory only this graph keeps alive.
    pub fn temporaries(&self) -> usize {
        // SAFETY: a leaf is alive.
        let is_lone = |leaf: &Py<NdArray>| unsafe { pyo3::ffi::Py_REFCNT(leaf.as_ptr()) } == 1;
        self.leaves.iter().filter(|leaf| is_lone(leaf) && leaf.get().owns_data()).count()
    }

    pub fn value_of(&self, array: &NdArray) -> Option<&Deferred> {
        self.arrays.iter().rfind(|deferred| std::ptr::eq(deferred.array, array))
    }

    /// Makes `array` stand for `value`. It is deferred already, or is new and has no elements.
    pub fn bind(&mut self, array: &Nd<'_>, value: Value) {
        if array.get().is_deferred() {
            self.remove(array.get());
        }
        array.get().defer();
        self.arrays.push(Deferred {
            object: array.as_ptr(),
            array: array.get(),
            value,
            is_spent: false,
        });
    }

    /// The value of an array that has its elements.
    pub fn leaf(&mut self, array: &Nd<'_>) -> Value {
        self.leaves.push(array.clone().unbind());
        // SAFETY: `leaves` keeps the array alive for as long as the graph is used, and a revision is
        // neither replaced nor freed before `before_change` has settled the graph.
        self.graph.operand(unsafe { &*std::ptr::from_ref(array.get().array().operand()) })
    }

    /// Takes `array` out, and says whether it was there.
    #[inline]
    pub fn remove(&mut self, array: &NdArray) -> bool {
        let index = self.arrays.iter().rposition(|deferred| std::ptr::eq(deferred.array, array));
        index.map(|index| self.arrays.remove(index)).is_some()
    }

    /// Takes `array` out of its graph, if that is idle, and leaves it with `elements` in place of its own.
    #[inline]
    pub fn forget(py: Python<'_>, array: &NdArray, elements: Option<Array>) -> bool {
        if !IDLE.get_mut(py).iter_mut().any(|graph| graph.remove(array)) {
            return false;
        }
        array.resolve(elements);
        match Self::take(py, |graph| graph.arrays.is_empty()) {
            Some(graph) if graph.unread.is_empty() => graph.release(py),
            // No look can come now, so only the warnings are left to give, and a failure loses nothing.
            Some(mut graph) => {
                graph.is_abandoned = graph.errors.scope.is_none();
                attach(|py| drop(graph.evaluate(py, Wanted::All)));
            }
            None => {}
        }
        true
    }

    /// Computes the arrays that are `wanted` in one pass for each shape, and releases the graph.
    pub fn evaluate(
        self: Box<Self>,
        py: Python<'_>,
        wanted: Wanted,
    ) -> Result<Option<OwnedOperand>> {
        self.with(py, |pending| pending.compute(py, wanted))
    }

    /// Runs `work`, which may release the GIL, and then releases the graph.
    pub fn with<T>(
        mut self: Box<Self>,
        py: Python<'_>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        // An array cannot tell its graph of its death while that is taken out.
        let mut held = SmallVec::<[_; 4]>::new();
        for deferred in &self.arrays {
            // SAFETY: the graph's arrays are alive.
            held.push(unsafe { Bound::from_borrowed_ptr(py, deferred.object) });
        }
        let outcome = work(&mut self);
        reports::add(py, &mut self, None);
        self.release(py);
        drop(held);
        outcome
    }

    /// As [`evaluate`](Self::evaluate), inside [`with`](Self::with).
    pub fn compute(&mut self, py: Python<'_>, wanted: Wanted) -> Result<Option<OwnedOperand>> {
        let mut values = SmallVec::<[Value; 4]>::new();
        if let Wanted::UnreadAnd(value) = wanted {
            values.push(value);
        }
        let read = self.arrays.iter().filter(|_| matches!(wanted, Wanted::All | Wanted::AllBut(_)));
        // Should the pass fail, these are not tried again for their warnings.
        for value in self.unread.drain(..).chain(read.map(|deferred| deferred.value)) {
            if !values.contains(&value)
                && ![Wanted::AllBut(value), Wanted::UnreadBut(value)].contains(&wanted)
            {
                values.push(value);
            }
        }
        if values.is_empty() {
            return Ok(None);
        }
        let is_consumer = matches!(wanted, Wanted::UnreadAnd(_));
        let results = self.run(py, &values, is_consumer, |graph| graph.eval(&values))?;
        let mut results = values.iter().zip(results);
        let returned = is_consumer.then(|| results.next()).flatten();
        for (value, result) in results {
            if let Some(index) = self.arrays.iter().position(|deferred| deferred.value == *value) {
                // SAFETY: the graph's arrays are alive.
                unsafe { &*self.arrays.swap_remove(index).array }.resolve(Some(result.into()));
            }
        }
        Ok(returned.map(|(_, result)| result))
    }

    /// Runs a pass that computes `values`.
    ///
    /// Eager code would have read the leaves when the steps were recorded, and another thread may have
    /// been told since then that it can write them. So the GIL is released only for the consumer at
    /// the end of a statement.
    pub fn run<T: Send>(
        &mut self,
        py: Python<'_>,
        values: &[Value],
        is_consumer: bool,
        pass: impl FnOnce(&Graph<'static>) -> strida::Result<T> + Send,
    ) -> Result<T> {
        let graph = &self.graph;
        scope::explain(py, self.errors.scope, || graph.explain(values))?;
        let outcome = match is_consumer && self.errors.scope.is_none() {
            true => compute_sized(py, self.elements, || pass(graph)),
            false => compute_holding(py, || pass(graph)),
        };
        self.arrays.iter_mut().for_each(|deferred| deferred.is_spent = true);
        outcome
    }
}
