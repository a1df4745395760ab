//! Settles a statement's graph as soon as Python code outside that statement runs.
//!
//! An operator of another class may keep a deferred array without looking at it, and nothing would
//! then give the warnings. The interpreter makes its *pending calls* whenever the main thread enters
//! a Python function, returns from a native one, or jumps back in a loop. A pending call that asks
//! for another is made again at once, up to 32 times, so a call inside a statement costs a few
//! microseconds.

use std::ffi::{c_int, c_void};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use pyo3::ffi;
use pyo3::prelude::*;

use super::pending::Pending;
use super::{deliver, settle_own, sites};
use crate::capi::enter;
use crate::error::Result;
use crate::gil::attach;

static IS_ARMED: AtomicBool = AtomicBool::new(false);

/// Whether the graph must be settled before other code runs. A fused function's need not be, unless
/// that code could write what it reads.
pub fn guards(pending: &Pending) -> bool {
    pending.errors.scope.is_none() || pending.reads_exposed
}

pub fn arm(_: Python<'_>) {
    extern "C" fn call(_: *mut c_void) -> c_int {
        IS_ARMED.store(false, Relaxed);
        // SAFETY: the interpreter holds the GIL during a pending call.
        unsafe { enter(check) }
    }
    if !IS_ARMED.load(Relaxed) {
        // SAFETY: the function uses no argument. If the queue is full, the next step tries again.
        IS_ARMED.store(
            unsafe { ffi::Py_AddPendingCall(Some(call), std::ptr::null_mut()) } == 0,
            Relaxed,
        );
    }
}

fn check(py: Python<'_>) -> Result<()> {
    let own = |it: &Pending| (it.is_own() && guards(it)).then_some(it.site);
    let Some(latest) = Pending::find(py, own) else { return deliver(py) };
    attach(|_| {
        let site = sites::known(py)?;
        if site.frame != latest.frame || !(site.is_inside() || site.is_quiet_until_return()) {
            return settle_own(py);
        }
        // The statement goes on. While this package works for it, the step to come will arm again.
        let is_in_package =
            sites::running_frame(py).is_some_and(|it| it.as_ptr().addr() != site.frame);
        if !is_in_package || site == latest {
            arm(py);
        }
        Ok(())
    })
}
