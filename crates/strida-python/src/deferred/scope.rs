//! The calls of fused functions that are running, in which results stay deferred across statements.
//!
//! That holds only while the error state and the warning filters are those of the call, under which
//! nothing raises. The warnings are given when the function returns.

use pyo3::prelude::*;
use strida_expr::Explanation;

use super::reports::{self, Report};
use super::{Any, Guarded, deliver, errors, settle_own, this_thread};
use crate::add_functions;
use crate::error::Result;

/// The thread of a scope, and how many are around it there.
pub type Id = (usize, usize);

struct Scope {
    id: Id,
    code: Py<PyAny>,
    state: Py<PyAny>,
    filters: Py<PyAny>,
    reports: Vec<Report>,
    /// The text of each pass so far, if the function is being explained.
    passes: Option<Vec<String>>,
}

static SCOPES: Guarded<Vec<Scope>> = Guarded::new(Vec::new());

fn innermost<T>(py: Python<'_>, read: impl FnOnce(&Scope) -> T) -> Option<T> {
    SCOPES.get(py).iter().rfind(|scope| scope.id.0 == this_thread()).map(read)
}

/// Whether this thread is in a fused function.
pub fn exists(py: Python<'_>) -> bool {
    innermost(py, |_| ()).is_some()
}

/// Whether `code` is that of the innermost fused function.
pub fn is_of(code: &Any<'_>) -> bool {
    innermost(code.py(), |scope| scope.code.is(code)) == Some(true)
}

/// The scope that a step joins under the error state `state`.
pub fn current(state: &Any<'_>) -> Result<Option<Id>> {
    let py = state.py();
    if !exists(py) {
        return Ok(None);
    }
    let filters = errors::filters(py)?;
    Ok(innermost(py, |it| (it.state.is(state) && it.filters.is(&filters)).then_some(it.id))
        .flatten())
}

/// Keeps a report for the end of a scope, or gives it back if there is none.
pub fn keep(py: Python<'_>, id: Option<Id>, report: Report) -> Option<Report> {
    match SCOPES.get_mut(py).iter_mut().find(|scope| Some(scope.id) == id) {
        Some(scope) => scope.reports.push(report),
        None => return Some(report),
    }
    None
}

/// Notes a pass, if the scope is being explained.
pub fn explain(
    py: Python<'_>,
    id: Option<Id>,
    pass: impl FnOnce() -> strida::Result<Explanation>,
) -> Result<()> {
    let mut scopes = SCOPES.get_mut(py);
    if let Some(passes) =
        scopes.iter_mut().find(|it| Some(it.id) == id).and_then(|it| it.passes.as_mut())
    {
        passes.push(pass()?.to_string());
    }
    Ok(())
}

/// Starts a scope for the function with this code, unless a floating-point exception may raise.
#[pyfunction]
fn _enter_fused(code: Any<'_>, explains: bool) -> Result<bool> {
    let py = code.py();
    if !explains && errors::may_raise(py)? {
        return Ok(false);
    }
    settle_own(py)?;
    let (state, filters) = (errors::state(py)?.unbind(), errors::filters(py)?.unbind());
    let id = (this_thread(), innermost(py, |scope| scope.id.1 + 1).unwrap_or(0));
    let (code, reports, passes) = (code.unbind(), Vec::new(), explains.then(Vec::new));
    SCOPES.get_mut(py).push(Scope { id, code, state, filters, reports, passes });
    Ok(true)
}

/// Ends the innermost scope: computes what is pending, and warns. Returns the passes, if asked for.
#[pyfunction]
fn _leave_fused(py: Python<'_>) -> Result<Option<Vec<String>>> {
    let settled = settle_own(py);
    let index = SCOPES.get(py).iter().rposition(|scope| scope.id.0 == this_thread());
    let Some(scope) = index.map(|index| SCOPES.get_mut(py).remove(index)) else { return Ok(None) };
    scope.reports.into_iter().for_each(|report| reports::queue(py, this_thread(), report));
    deliver(py).and(settled).map(|()| scope.passes)
}

#[pyfunction]
fn _is_fusing(py: Python<'_>) -> Result<bool> {
    Ok(current(&errors::state(py)?)?.is_some())
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    add_functions!(module, _enter_fused, _leave_fused, _is_fusing);
    Ok(())
}
