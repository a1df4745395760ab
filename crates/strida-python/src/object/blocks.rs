//! Loops that run Python code for each element, and enter the interpreter once for a whole block.

use pyo3::prelude::*;
use strida_dtype::err;
use strida_kernel::{Block, Context, Loop};

use crate::error::Result;
use crate::gil::call_back;

/// Lets the function of a loop run Python code. Only [`in_python`] gives one.
#[derive(Clone, Copy)]
pub(super) struct Interpreter(());

impl Interpreter {
    #[inline(always)]
    pub(super) fn run<T>(self, work: impl FnOnce(Python<'_>) -> Result<T>) -> strida::Result<T> {
        // SAFETY: the loop that has this runs only inside `call_back`, and on that thread.
        Ok(work(unsafe { Python::assume_attached() })?)
    }
}

/// The loop that `make` gives, run inside one [`call_back`] for each block. It must keep the
/// [`Interpreter`] to its own function, and have no resolver.
pub(super) fn in_python(make: impl FnOnce(Interpreter) -> Loop) -> Loop {
    unsafe fn run(context: &Context<'_>, block: &Block<'_>) -> strida::Result<()> {
        let inner = context.data::<Loop>().ok_or_else(|| err!(Value, "a loop lost its body"))?;
        let context = Context::new(inner, context.dtypes(), &[])?;
        // SAFETY: the caller's promise, and both loops are for the same dtypes.
        call_back(|_| Ok(unsafe { inner.function()(&context, block) }))?
    }
    let inner = make(Interpreter(()));
    // SAFETY: `run` passes each block to a loop of these classes.
    let outer = unsafe { Loop::from_raw(inner.inputs(), inner.outputs(), run) };
    outer.with_flags(inner.flags()).with_cost(inner.cost()).with_data(inner)
}
