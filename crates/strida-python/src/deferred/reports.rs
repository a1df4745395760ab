//! The exceptions of deferred steps, which wait until their thread can raise them.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pyo3::prelude::*;
use strida::ufunc::ErrorState;
use strida_kernel::FpFlags;

use super::pending::Pending;
use super::{Guarded, backstop, errors, scope, this_thread};
use crate::error::{Error, Result};
use crate::gil::{attach, compute_sized};
use crate::glue::glue;

pub enum Report {
    /// The exceptions of an operation, and the error state that it ran under.
    Flags {
        state: Py<PyAny>,
        name: String,
        flags: FpFlags,
        /// Whether its statement has failed in some other way, so that it may only warn.
        is_abandoned: bool,
    },
    Failure(Error),
}

/// Each report, with its thread.
static WAITING: Guarded<Vec<(usize, Report)>> = Guarded::new(Vec::new());
static ANY_WAITS: AtomicBool = AtomicBool::new(false);

/// Takes the exceptions of a graph, and drops those of the operation that is `muted`.
pub fn add(py: Python<'_>, pending: &mut Pending, muted: Option<&str>) {
    let exceptions = pending.graph.take_exceptions().into_iter();
    for (name, flags) in exceptions.filter(|(name, _)| Some(name.as_str()) != muted) {
        let (state, is_abandoned) = (pending.errors.state.clone_ref(py), pending.is_abandoned);
        let report = Report::Flags { state, name, flags, is_abandoned };
        if let Some(report) = scope::keep(py, pending.errors.scope, report) {
            queue(py, pending.thread, report);
        }
    }
}

pub fn fail(py: Python<'_>, error: Error) {
    queue(py, this_thread(), Report::Failure(error));
}

pub fn queue(py: Python<'_>, thread: usize, report: Report) {
    WAITING.get_mut(py).push((thread, report));
    ANY_WAITS.store(true, Relaxed);
    backstop::arm(py);
}

/// Warns or raises for this thread's reports. Those after one that raises are dropped, as eager code
/// would not have reached them.
#[inline(always)]
pub fn deliver(_: Python<'_>) -> Result<()> {
    if ANY_WAITS.load(Relaxed) { attach(deliver_own) } else { Ok(()) }
}

#[cold]
fn deliver_own(py: Python<'_>) -> Result<()> {
    let own: Vec<_> = {
        let mut waiting = WAITING.get_mut(py);
        let own = waiting.extract_if(.., |(thread, _)| *thread == this_thread()).collect();
        ANY_WAITS.store(!waiting.is_empty(), Relaxed);
        own
    };
    own.into_iter().try_for_each(|(_, report)| match report {
        Report::Failure(error) => Err(error),
        Report::Flags { state, name, flags, is_abandoned } => {
            let (set, current) = (glue!(py, _errstate.set_current)?, errors::state(py)?);
            set.call1((state,))?;
            let outcome = compute_sized(py, 0, || ErrorState::current().report(&name, flags));
            set.call1((current,))?;
            if is_abandoned { Ok(()) } else { outcome }
        }
    })
}
