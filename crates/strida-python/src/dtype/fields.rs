//! A record's `names` and `fields`. Each is made once and kept with the engine's dtype, since an
//! array gives a new `dtype` object each time that it is asked.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyTuple};
use strida::DType;
use strida_dtype::Field;

use super::{PyDType, read_only};
use crate::error::Result;

struct Cache {
    names: PyOnceLock<Py<PyTuple>>,
    /// The mapping, and the count of [`RENAMINGS`] when it was made.
    mapping: Mutex<Option<(Py<PyAny>, u64)>>,
}

impl Default for Cache {
    fn default() -> Self {
        Self { names: PyOnceLock::new(), mapping: Mutex::new(None) }
    }
}

static RENAMINGS: AtomicU64 = AtomicU64::new(0);

/// Makes every kept mapping stale. One of them may hold the `dtype` object that is being renamed.
pub(super) fn forget_all() {
    RENAMINGS.fetch_add(1, Relaxed);
}

pub(super) fn names<'py>(py: Python<'py>, dtype: &DType) -> PyResult<Option<Bound<'py, PyTuple>>> {
    let Some((fields, cache)) = dtype.fields().zip(dtype.record_cache::<Cache>()) else {
        return Ok(None);
    };
    let make = || PyTuple::new(py, fields.iter().map(Field::name)).map(Bound::unbind);
    Ok(Some(cache.names.get_or_try_init(py, make)?.bind(py).clone()))
}

pub(super) fn mapping<'py>(py: Python<'py>, dtype: &DType) -> Result<Option<Bound<'py, PyAny>>> {
    let Some((fields, cache)) = dtype.fields().zip(dtype.record_cache::<Cache>()) else {
        return Ok(None);
    };
    let lock = || cache.mapping.lock().unwrap_or_else(PoisonError::into_inner);
    let renamings = RENAMINGS.load(Relaxed);
    if let Some((kept, _)) = lock().as_ref().filter(|(_, made)| *made == renamings) {
        return Ok(Some(kept.bind(py).clone()));
    }
    let made = read_only(&entries(py, fields)?)?;
    // Dropping the stale mapping can run Python code, so it outlives the lock.
    let _stale = lock().replace((made.clone().unbind(), renamings));
    Ok(Some(made))
}

fn entries<'py>(py: Python<'py>, fields: &[Field]) -> Result<Bound<'py, PyDict>> {
    let all = PyDict::new(py);
    for field in fields {
        let (kind, offset) = (PyDType::wrap(py, field.dtype())?, field.offset());
        let entry = match field.title() {
            Some(title) => (kind, offset, title).into_pyobject(py)?,
            None => (kind, offset).into_pyobject(py)?,
        };
        for key in [Some(field.name()), field.title()].into_iter().flatten() {
            all.set_item(key, &entry)?;
        }
    }
    Ok(all)
}
