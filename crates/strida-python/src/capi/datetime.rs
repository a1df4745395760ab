//! The constructors of the `datetime` module, from the table of C functions that it exports.
//!
//! Calling its classes takes five times as long. The table is public but outside the stable API;
//! CPython has only ever added to its end.

use std::ffi::c_int;

use pyo3::ffi::{self, PyObject};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;

use crate::error::{Result, fetch};

type Object = *mut PyObject;
type Int = c_int;

/// The start of `PyDateTime_CAPI`.
#[repr(C)]
struct Table {
    date: Object,
    datetime: Object,
    _time: Object,
    timedelta: Object,
    _zones: [Object; 2],
    new_date: unsafe extern "C" fn(Int, Int, Int, Object) -> Object,
    new_datetime: unsafe extern "C" fn(Int, Int, Int, Int, Int, Int, Int, Object, Object) -> Object,
    _new_time: usize,
    new_timedelta: unsafe extern "C" fn(Int, Int, Int, Int, Object) -> Object,
}

// SAFETY: the table never changes, and its entries are used only under the GIL.
unsafe impl Sync for Table {}

fn table(py: Python<'_>) -> Result<&'static Table> {
    static FOUND: PyOnceLock<&Table> = PyOnceLock::new();
    let import = || {
        // SAFETY: a capsule of this name holds the table, which lives as long as the interpreter.
        let table = unsafe {
            ffi::PyCapsule_Import(c"datetime.datetime_CAPI".as_ptr(), 0).cast::<Table>().as_ref()
        };
        table.ok_or_else(|| fetch(py))
    };
    FOUND.get_or_try_init(py, import).copied()
}

pub fn date(py: Python<'_>, [year, month, day]: [Int; 3]) -> Result<Bound<'_, PyAny>> {
    let table = table(py)?;
    // SAFETY: the function checks its numbers, and gives a new reference or null.
    Ok(unsafe { Bound::from_owned_ptr_or_err(py, (table.new_date)(year, month, day, table.date)) }?)
}

/// One with no time zone.
pub fn datetime(
    py: Python<'_>,
    [year, month, day]: [Int; 3],
    [hour, minute, second, micro]: [Int; 4],
) -> Result<Bound<'_, PyAny>> {
    let Table { new_datetime, datetime: class, .. } = *table(py)?;
    // SAFETY: as in `date`.
    Ok(unsafe {
        let made =
            new_datetime(year, month, day, hour, minute, second, micro, ffi::Py_None(), class);
        Bound::from_owned_ptr_or_err(py, made)
    }?)
}

pub fn timedelta(py: Python<'_>, [days, seconds, micros]: [Int; 3]) -> Result<Bound<'_, PyAny>> {
    let Table { new_timedelta, timedelta: class, .. } = *table(py)?;
    // SAFETY: as in `date`. The 1 has it normalise the numbers.
    Ok(unsafe { Bound::from_owned_ptr_or_err(py, new_timedelta(days, seconds, micros, 1, class)) }?)
}
