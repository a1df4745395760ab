//! The engine's settings.

use pyo3::prelude::*;

use crate::add_functions;
use crate::error::{Result, raise};

/// The most threads that one operation uses.
#[pyfunction]
fn get_num_threads() -> usize {
    strida::num_threads()
}

/// Sets the most threads that one operation uses, for the whole process. Results do not change.
#[pyfunction]
fn set_num_threads(count: isize) -> Result<()> {
    Ok(strida::set_num_threads(count.max(0) as usize)?)
}

/// The most elements of one operand that calls on this thread buffer at a time.
#[pyfunction]
fn getbufsize() -> usize {
    strida::buffer_size()
}

/// Sets the buffer size of this thread, a multiple of 16, and returns the old one.
#[pyfunction]
fn setbufsize(size: isize) -> Result<usize> {
    let Ok(size) = usize::try_from(size) else {
        raise!(PyValueError, "the buffer size must be non-negative, not {size}");
    };
    Ok(strida::set_buffer_size(size)?)
}

/// Frees the buffers that are kept for reuse, so that a benchmark can see what a call allocates.
#[pyfunction]
fn _clear_pool() {
    strida::pool::clear();
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    add_functions!(module, _clear_pool, get_num_threads, set_num_threads, getbufsize, setbufsize);
    Ok(())
}
