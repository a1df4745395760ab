//! Running engine code: under Python's error state, and without the GIL where that pays.

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pyo3::prelude::*;
use strida::ArrayRef;
use strida::ufunc::{Action, ErrorState, FpException, FpReport};
use strida_kernel::FpFlags;

use crate::error::{Error, Result, raise};
use crate::glue::glue;

/// Below this many elements, releasing the GIL would take longer than the work.
pub const RELEASE_FROM: usize = 4096;

const MAX_NESTING: usize = 100;

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static REPORTS_TO_PYTHON: Cell<bool> = const { Cell::new(false) };
    static RELEASED: Cell<bool> = const { Cell::new(false) };
}

/// The engine calls, on all threads, that have released the GIL, and those that run Python code.
static DETACHED: AtomicUsize = AtomicUsize::new(0);
static CALLING_BACK: AtomicUsize = AtomicUsize::new(0);

/// Counts one such call while it lives. The GIL orders the changes.
struct Computing(&'static AtomicUsize);

impl Computing {
    #[inline]
    fn new(_: Python<'_>, count: &'static AtomicUsize) -> Self {
        count.store(count.load(Relaxed) + 1, Relaxed);
        Self(count)
    }
}

impl Drop for Computing {
    #[inline]
    fn drop(&mut self) {
        self.0.store(self.0.load(Relaxed) - 1, Relaxed);
    }
}

/// Whether the engine is in the middle of a call, on this thread or another.
pub fn is_computing() -> bool {
    DETACHED.load(Relaxed) > 0 || is_calling_back()
}

/// Runs `work`, from engine code on objects. That holds the GIL, so only while some call has released
/// it is this worth making sure of.
#[inline(always)]
pub fn on_objects<T>(work: impl FnOnce(Python<'_>) -> T) -> T {
    match DETACHED.load(Relaxed) {
        // SAFETY: the engine runs without the GIL only in `detached`, and on the threads of
        // `compute_holding`, whose work has no objects.
        0 => work(unsafe { Python::assume_attached() }),
        _ => attach(work),
    }
}

/// Whether the engine is running Python code, on this thread or another.
#[inline(always)]
pub fn is_calling_back() -> bool {
    CALLING_BACK.load(Relaxed) > 0
}

/// Keeps the engine on the calling thread while that holds the GIL: a worker that met an object
/// would wait for the GIL for ever.
pub fn install() {
    strida_iter::threads::set_gate(|| RELEASED.get());
}

/// Runs `work` with the GIL, and with PyO3 told of it; see [`capi`](crate::capi).
///
/// Unlike `Python::attach`, this also works while the interpreter shuts down and frees its objects.
#[inline(always)]
pub fn attach<T>(work: impl FnOnce(Python<'_>) -> T) -> T {
    // SAFETY: only a running interpreter calls into this module.
    unsafe { Python::attach_unchecked(work) }
}

/// Runs `work`, which reads or writes `arrays`. The GIL is released if they are large and none of
/// them holds objects.
pub fn compute<T: Send>(
    py: Python<'_>,
    arrays: &[&ArrayRef],
    work: impl FnOnce() -> strida::Result<T> + Send,
) -> Result<T> {
    match elements_of(arrays.iter().copied()) {
        0 => attach(|_| compute_sized(py, 0, work)),
        elements => compute_sized(py, elements, work),
    }
}

/// A bound on the size of the broadcast of `arrays`, or 0 if any of them holds objects.
#[inline(always)]
pub fn elements_of<'a>(arrays: impl Iterator<Item = &'a ArrayRef>) -> usize {
    let (mut elements, mut last) = (1_usize, None::<&ArrayRef>);
    for array in arrays {
        if !array.dtype().is_plain() {
            return 0;
        }
        if array.ndim() > 0 && last.is_none_or(|last| !last.layout().has_shape_of(array.layout())) {
            (elements, last) = (elements.saturating_mul(array.size()), Some(array));
        }
    }
    elements
}

/// A bound on the multiplications in a product that sums over the last axis of `left`.
#[inline]
pub fn product_work(left: &ArrayRef, right: &ArrayRef) -> usize {
    match left.shape() {
        [] | [_] => left.size().max(right.size()),
        [rows @ .., _] => rows.iter().fold(right.size(), |work, &len| work.saturating_mul(len)),
    }
}

/// As [`compute`], for work on about this many elements. Give 0 to keep the GIL.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn compute_sized<T: Send>(
    py: Python<'_>,
    elements: usize,
    work: impl FnOnce() -> strida::Result<T> + Send,
) -> Result<T> {
    Ok(compute_inline(py, elements, work)?)
}

/// As [`compute_sized`], with the engine's own result, which is then not moved.
#[cfg_attr(not(debug_assertions), inline(always))]
pub fn compute_inline<T: Send>(
    py: Python<'_>,
    elements: usize,
    work: impl FnOnce() -> T + Send,
) -> T {
    report_to_python();
    if elements < RELEASE_FROM { work() } else { detached(py, work) }
}

#[inline(never)]
fn detached<T: Send>(py: Python<'_>, work: impl FnOnce() -> T + Send) -> T {
    let _computing = Computing::new(py, &DETACHED);
    py.detach(|| with_released(true, work))
}

/// As [`compute`], for work that touches no objects, with the GIL held. It may still use threads.
pub fn compute_holding<T>(_: Python<'_>, work: impl FnOnce() -> strida::Result<T>) -> Result<T> {
    report_to_python();
    Ok(with_released(true, work)?)
}

/// Runs Python code from inside the engine.
pub fn call_back<T>(work: impl FnOnce(Python<'_>) -> Result<T>) -> strida::Result<T> {
    let counted = |py: Python<'_>| {
        let _computing = Computing::new(py, &CALLING_BACK);
        work(py)
    };
    Ok(with_released(false, || nested(|| attach(counted)))?)
}

/// Runs Python code that may come back here, as an array that holds itself does. Our stack frames
/// are larger than the interpreter's own limit allows for.
pub fn nested<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    struct Leave(usize);
    impl Drop for Leave {
        fn drop(&mut self) {
            DEPTH.set(self.0);
        }
    }
    let leave = Leave(DEPTH.replace(DEPTH.get() + 1));
    if leave.0 >= MAX_NESTING {
        raise!(PyRecursionError, "objects inside arrays nest more than {MAX_NESTING} deep");
    }
    work()
}

fn with_released<T>(released: bool, work: impl FnOnce() -> T) -> T {
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            RELEASED.set(self.0);
        }
    }
    let _restore = Restore(RELEASED.replace(released));
    work()
}

/// Sends this thread's floating-point exceptions to Python, whose error state is per context.
#[inline]
pub fn report_to_python() {
    if !REPORTS_TO_PYTHON.replace(true) {
        ErrorState::all(Action::call(report)).install();
    }
}

fn report(report: &FpReport<'_>) -> strida::Result<()> {
    let mut flags = report.flags & FpFlags::HARDWARE;
    if report.exception == FpException::IntegerDivide && flags.contains(FpFlags::DIVIDE) {
        return Ok(());
    }
    if report.flags.contains(FpFlags::INTEGER_DIVIDE) {
        flags |= FpFlags::DIVIDE;
    }
    call_back(|py| {
        let args = (report.exception.to_string(), report.operation, flags.bits());
        glue!(py, _errstate.report)?.call1(args).map(drop).map_err(Error::from)
    })
}
