//! The fields of a `float`, a `complex`, a `tuple` and a `slice`, read in place.
//!
//! The stable ABI does not promise where they are, so importing the module looks.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyComplex, PyFloat, PySlice, PyTuple};

use crate::error::{Result, raise};

type Any<'py> = Bound<'py, PyAny>;

/// The offset of a tuple's first item, which differs between versions.
static TUPLE_ITEMS: AtomicUsize = AtomicUsize::new(0);

/// The address right after the header, where numbers and array scalars have their value.
#[inline(always)]
pub fn value_of(object: &Any<'_>) -> *const u8 {
    object.as_ptr().wrapping_add(1).cast()
}

/// The value of a `float`.
#[inline(always)]
pub fn float_value(float: &Bound<'_, PyFloat>) -> f64 {
    // SAFETY: `check` found it there.
    unsafe { value_of(float).cast::<f64>().read() }
}

/// The items of a tuple.
#[inline(always)]
pub fn tuple_items<'a, 'py>(tuple: &'a Bound<'py, PyTuple>) -> &'a [Any<'py>] {
    // SAFETY: `check` found them there. A `Bound` is a pointer, and the tuple keeps its items.
    unsafe {
        let first = tuple.as_ptr().byte_add(TUPLE_ITEMS.load(Relaxed)).cast();
        std::slice::from_raw_parts(first, (*tuple.as_ptr().cast::<ffi::PyVarObject>()).ob_size as _)
    }
}

/// The start, the stop and the step of a slice.
#[inline(always)]
pub fn slice_parts<'a, 'py>(slice: &'a Bound<'py, PySlice>) -> &'a [Any<'py>; 3] {
    // SAFETY: `check` found them there. A `Bound` is a pointer, and the slice keeps its parts.
    unsafe { &*value_of(slice).cast() }
}

/// Fails unless the interpreter lays these objects out as the functions here expect.
pub fn check(py: Python<'_>) -> Result<()> {
    let size = |sample: &Any<'_>| sample.get_type().getattr("__basicsize__")?.extract::<usize>();
    let holds = |sample: &Any<'_>, offset: usize, bytes: &[u8], room: usize| {
        // SAFETY: the object has `room` bytes.
        offset + bytes.len() == room
            && unsafe {
                std::slice::from_raw_parts(sample.as_ptr().cast::<u8>().add(offset), bytes.len())
            } == bytes
    };
    let (header, parts) = (size_of::<ffi::PyObject>(), [1.5_f64, -2.25].map(f64::to_ne_bytes));
    let (float, complex) = (PyFloat::new(py, 1.5), PyComplex::from_doubles(py, 1.5, -2.25));
    let tuple = PyTuple::new(py, [float.as_any(), complex.as_any(), py.Ellipsis().bind(py)])?;
    let slice = py.get_type::<PySlice>().call1(&tuple)?;
    let addresses: Vec<_> =
        tuple.iter().flat_map(|item| item.as_ptr().addr().to_ne_bytes()).collect();
    let items = size(&tuple)?;
    let as_expected = holds(&float, header, &parts[0], size(&float)?)
        && holds(&complex, header, parts.as_flattened(), size(&complex)?)
        && holds(&slice, header, &addresses, size(&slice)?)
        && holds(&tuple, items, &addresses, tuple.call_method0("__sizeof__")?.extract()?);
    if !as_expected {
        raise!(
            PyImportError,
            "strida needs an interpreter whose objects are laid out as CPython's"
        );
    }
    TUPLE_ITEMS.store(items, Relaxed);
    Ok(())
}
