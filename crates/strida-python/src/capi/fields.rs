//! The fields of a `float`, a `complex`, a small `int`, a `tuple`, a `list` and a `slice`, used in place.
//!
//! The stable ABI does not promise where they are, so importing the module looks.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyComplex, PyFloat, PyInt, PyList, PySlice, PyTuple};

use crate::error::{Result, raise};

type Any<'py> = Bound<'py, PyAny>;

/// The offset of a tuple's first item, which differs between versions.
static TUPLE_ITEMS: AtomicUsize = AtomicUsize::new(0);

/// The tags of an `int` that is one positive digit, of such a one that the interpreter caches, of zero,
/// and of a negative one that it caches. They differ between versions.
static INT_TAGS: [AtomicUsize; 4] = [const { AtomicUsize::new(0) }; _];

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

/// The value of an `int`, if it fits.
#[inline(always)]
pub fn int_value(int: &Bound<'_, PyInt>) -> Option<i64> {
    #[inline(never)]
    fn by_call(int: *mut ffi::PyObject) -> Option<i64> {
        let mut overflow = 0;
        // SAFETY: the object is a live `int`, for which this cannot fail.
        let value = unsafe { ffi::PyLong_AsLongLongAndOverflow(int, &mut overflow) };
        (overflow == 0).then_some(value)
    }
    match int_tag(int) {
        tag if tag == INT_TAGS[0].load(Relaxed) || tag == INT_TAGS[1].load(Relaxed) => {
            // SAFETY: `check` found a digit after these tags.
            Some(unsafe { int_digit(int) }.into())
        }
        tag if tag == INT_TAGS[2].load(Relaxed) => Some(0),
        // SAFETY: `check` found a digit after this tag too.
        tag if tag == INT_TAGS[3].load(Relaxed) => Some(-i64::from(unsafe { int_digit(int) })),
        _ => by_call(int.as_ptr()),
    }
}

/// The word that has the sign and the number of digits.
#[inline(always)]
fn int_tag(int: &Any<'_>) -> usize {
    // SAFETY: `check` found that every `int` is that large.
    unsafe { value_of(int).cast::<usize>().read() }
}

/// # Safety
/// The `int` has a digit, and its digits have four bytes.
#[inline(always)]
unsafe fn int_digit(int: &Any<'_>) -> u32 {
    // SAFETY: the caller's promise.
    unsafe { value_of(int).add(size_of::<usize>()).cast::<u32>().read() }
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

/// Where the items of a list are, until it is resized.
#[inline(always)]
pub fn list_items(list: &Bound<'_, PyList>) -> *mut *mut ffi::PyObject {
    // SAFETY: `check` found that every list has a word there.
    unsafe {
        list.as_ptr().cast::<ffi::PyVarObject>().add(1).cast::<*mut *mut ffi::PyObject>().read()
    }
}

/// The start, the stop and the step of a slice.
#[inline(always)]
pub fn slice_parts<'a, 'py>(slice: &'a Bound<'py, PySlice>) -> &'a [Any<'py>; 3] {
    // SAFETY: `check` found them there. A `Bound` is a pointer, and the slice keeps its parts.
    unsafe { &*value_of(slice).cast() }
}

/// Gives a dead object, which has kept its class and its count of that, one reference.
///
/// # Safety
/// The thread holds the GIL, and `object` is such an object.
#[inline(always)]
pub unsafe fn revive(object: *mut ffi::PyObject) -> *mut ffi::PyObject {
    // SAFETY: the caller's promise. The stable ABI has the count in the first word.
    unsafe { object.cast::<ffi::Py_ssize_t>().write(1) };
    object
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
    // A list has the address of its items, and then its capacity.
    let (list, after_items) = (PyList::new(py, &tuple)?, size_of::<(ffi::PyVarObject, usize)>());
    let as_expected = as_expected
        && holds(&list, after_items, &list.len().to_ne_bytes(), size(&list)?)
        // SAFETY: the only word of a list that is left is that address.
        && unsafe { list_items(&list).add(1).read() } == complex.as_ptr();
    if !as_expected || !learn_int_tags(py)? {
        raise!(
            PyImportError,
            "strida needs an interpreter whose objects are laid out as CPython's"
        );
    }
    TUPLE_ITEMS.store(items, Relaxed);
    Ok(())
}

/// Whether `int_value` is right with the tags that samples have.
fn learn_int_tags(py: Python<'_>) -> Result<bool> {
    let size = |name| py.get_type::<PyInt>().getattr(name)?.extract::<usize>();
    let digits_start = size_of::<ffi::PyObject>() + size_of::<usize>();
    if (size("__basicsize__")?, size("__itemsize__")?) != (digits_start, size_of::<u32>()) {
        return Ok(false);
    }
    for (tag, sample) in INT_TAGS.iter().zip([1 << 29, 1, 0, -1]) {
        tag.store(int_tag(&PyInt::new(py, sample)), Relaxed);
    }
    let mut samples = (0..62).flat_map(|bit| [-1_i64 << bit, (1 << bit) - 1, 1 << bit]);
    Ok(samples.all(|sample| int_value(&PyInt::new(py, sample)) == Some(sample)))
}
