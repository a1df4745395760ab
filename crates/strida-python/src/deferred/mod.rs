//! Deferred arrays: results that are computed late, so that several operations make one pass.
//!
//! An operation on large arrays is *recorded* in its thread's [`Pending`] graph if the calling code
//! shows that the same statement consumes the result ([`sites`]), or if a fused function is running
//! ([`scope`]). The result is an `ndarray` that has no elements yet. The operation whose result is
//! not deferred in its turn computes the graph, into the target of an assignment if there is one.
//!
//! What the code shows is only a hint. Three barriers keep the results right whatever happens:
//!
//! - Every look at an array goes through `NdArray::shared`, which [`compute`]s a deferred one.
//! - Every write, export and resize calls [`before_change`], which computes all that is pending.
//!   Memory that another library can write is not read late, but for a fused function's arguments
//!   while nothing can run that might write them.
//! - If other Python code starts to run in the midst of a statement, the [`backstop`] computes what
//!   that statement has left pending, so that its warnings come first.
//!
//! A deferred array that has been consumed keeps its place in the graph for as long as it lives. It
//! is nearly always a temporary that is about to die. If it is not, it can still be computed.
//!
//! A look cannot fail, so exceptions wait in [`reports`] until the call returns to Python.

mod backstop;
mod consume;
mod errors;
mod pending;
mod record;
mod reports;
mod scope;
mod sites;

use std::cell::{Ref, RefCell, RefMut};

use pyo3::prelude::*;

pub use self::consume::{assign, in_place, reduce};
use self::pending::{Pending, Wanted};
pub use self::record::{Operation, apply, is_cast_worth_it, is_worth_it};
pub use self::reports::deliver;
use crate::capi::Get;
use crate::error::Result;
use crate::gil::attach;
use crate::ndarray::NdArray;

type Any<'py> = Bound<'py, PyAny>;
type Nd<'py> = Bound<'py, NdArray>;

/// A static that the GIL guards. No Python code may run while it is borrowed.
struct Guarded<T>(RefCell<T>);

// SAFETY: it is reached only with proof of the GIL, and no borrow outlasts that.
unsafe impl<T> Sync for Guarded<T> {}

impl<T> Guarded<T> {
    const fn new(value: T) -> Self {
        Self(RefCell::new(value))
    }

    fn get<'a>(&'a self, _: Python<'a>) -> Ref<'a, T> {
        self.0.borrow()
    }

    fn get_mut<'a>(&'a self, _: Python<'a>) -> RefMut<'a, T> {
        self.0.borrow_mut()
    }
}

/// A number that no other running thread has.
fn this_thread() -> usize {
    thread_local!(static MARK: u8 = const { 0 });
    MARK.with(|mark| std::ptr::from_ref(mark).addr())
}

/// Comes before any array is written, exported or resized, since a pending step may read it.
#[inline(always)]
pub fn before_change() -> Result<()> {
    #[cold]
    fn settle() -> Result<()> {
        attach(|py| settle_where(py, |_| true))
    }
    if pending::exists() { settle() } else { Ok(()) }
}

/// Computes all the arrays of the graphs that `is_meant` picks, and gives this thread's warnings.
fn settle_where(py: Python<'_>, is_meant: impl Fn(&Pending) -> bool) -> Result<()> {
    while let Some(graph) = Pending::take(py, &is_meant) {
        graph.evaluate(py, Wanted::All)?;
    }
    deliver(py)
}

fn settle_own(py: Python<'_>) -> Result<()> {
    settle_where(py, Pending::is_own)
}

/// Gives a deferred array its elements. Should that fail, it stays empty, and an exception waits.
#[cold]
pub fn compute(array: &NdArray) {
    attach(|py| {
        while array.is_deferred() {
            let Some(graph) = Pending::take(py, |graph| graph.value_of(array).is_some()) else {
                // Its own thread has released the GIL, and is at work on the graph.
                py.detach(std::thread::yield_now);
                continue;
            };
            if let Err(error) = graph.evaluate(py, Wanted::All) {
                reports::fail(py, error);
                Pending::forget(py, array, strida::zeros(0, strida::DType::of::<u8>()).ok());
            }
        }
    });
}

/// Takes a deferred array out of its graph when it dies, and says whether it found the graph.
#[inline(never)]
pub fn forget(py: Python<'_>, array: &NdArray) -> bool {
    Pending::forget(py, array, None)
}

/// What `read` gives for the shape and the dtype of `array`, which it leaves deferred. It must not
/// call the interpreter.
#[inline(always)]
pub fn describe<T>(array: &Nd<'_>, read: impl Fn(&[usize], &strida::DType) -> T) -> T {
    let (py, own) = (array.py(), array.get());
    let in_graph = |pending: &Pending| {
        let value = pending.value_of(own)?.value;
        Some(read(pending.graph.shape(value).ok()?, pending.graph.dtype(value).ok()?))
    };
    let described = own.is_deferred().then(|| Pending::find(py, in_graph)).flatten();
    described.unwrap_or_else(|| read(own.array().shape(), own.array().dtype()))
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    consume::register(module)?;
    record::register(module)?;
    scope::register(module)
}
