//! Arrays from lists and tuples of machine numbers, in one walk, and from ranges.
//!
//! The first element suggests the shape and the dtype. Whatever then does not fit, errors included,
//! is left to the full discovery.

use std::cell::OnceCell;

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyRange, PyTuple};
use strida::raw::OwnedOperand;
use strida::{Array, DType, Order};
use strida_layout::Dims;

use super::foreign;
use crate::args::small_integer;
use crate::capi::Exact;
use crate::error::Result;
use crate::scalar::native::{Native, with_native};

type Any<'py> = Bound<'py, PyAny>;

/// Deeper lists are rare, and one that holds itself has no end.
const MAX_DEPTH: usize = 8;

/// A walk over more elements than this looks for Ctrl-C between its rows.
const LONG: usize = 1 << 16;

/// The array in C order, if `object` is such nested lists and has at most `max_dims` axes.
pub fn build(object: &Any<'_>, wanted: Option<&DType>, max_dims: usize) -> Result<Option<Array>> {
    if let Some(range) = object.exact().filter(|_| max_dims > 0) {
        return from_range(range, wanted);
    }
    let (mut shape, mut first) = (Dims::new(), object.clone());
    while let Some(len) = len_of(&first).filter(|_| shape.len() < max_dims.min(MAX_DEPTH)) {
        shape.push(len);
        if len == 0 {
            let dtype = wanted.cloned().unwrap_or_else(DType::of::<f64>);
            let is_simple = shape.len() == 1 && dtype.kind().is_numeric();
            return Ok(is_simple
                .then(|| OwnedOperand::zeroed(&[0], dtype, Order::C))
                .transpose()?
                .map(Array::from));
        }
        let Some(item) = item_of(&first, 0) else { return Ok(None) };
        first = item;
    }
    let lists = &NestedLists { object, shape: &shape, first: &first, interrupt: OnceCell::new() };
    let mut built = match wanted {
        Some(dtype) => with_native!(dtype, build_as(lists)).flatten(),
        None => build_as::<i64>(lists).or_else(|| build_as::<f64>(lists)),
    };
    if built.is_none()
        && !shape.is_empty()
        && let Some(dtype) = foreign::scalar_dtype(&first)?
        && wanted.is_none_or(|wanted| wanted.is(&dtype))
    {
        built = with_native!(&dtype, build_from_numpy(lists)).flatten();
    }
    match lists.interrupt.get() {
        Some(error) => Err(error.clone_ref(object.py()).into()),
        None => Ok(built),
    }
}

fn from_range(range: &Bound<'_, PyRange>, wanted: Option<&DType>) -> Result<Option<Array>> {
    let int64 = DType::of::<i64>();
    let bound = |name| small_integer(&range.getattr(name).ok()?);
    let py = range.py();
    match [intern!(py, "start"), intern!(py, "stop"), intern!(py, "step")].map(bound) {
        // With no elements, it is of floats.
        [Some(start), Some(stop), Some(step)]
            if wanted.is_none_or(|wanted| wanted.is(&int64))
                && range.len().is_ok_and(|len| len > 0) =>
        {
            Ok(strida::arange_as(start, stop, step, int64).ok())
        }
        _ => Ok(None),
    }
}

struct NestedLists<'a, 'py> {
    object: &'a Any<'py>,
    shape: &'a [usize],
    first: &'a Any<'py>,
    /// What a signal's handler raised.
    interrupt: OnceCell<PyErr>,
}

#[inline(always)]
fn len_of(object: &Any<'_>) -> Option<usize> {
    match object.exact::<PyList>() {
        Some(list) => Some(list.len()),
        None => object.exact::<PyTuple>().map(|tuple| tuple.len()),
    }
}

fn item_of<'py>(sequence: &Any<'py>, index: usize) -> Option<Any<'py>> {
    match sequence.exact::<PyList>() {
        Some(list) => list.get_item(index).ok(),
        None => sequence.exact::<PyTuple>()?.get_item(index).ok(),
    }
}

fn build_as<T: Native>(lists: &NestedLists<'_, '_>) -> Option<Array> {
    build_with(lists, T::read)
}

/// From NumPy's scalars, all of the class of the first, whose dtype is that of `T`.
fn build_from_numpy<T: Native>(lists: &NestedLists<'_, '_>) -> Option<Array> {
    build_with(lists, |object| {
        (object.get_type_ptr() == lists.first.get_type_ptr()).then_some(())?;
        // SAFETY: the value has the size of a `T`, and any bytes are one.
        foreign::with_value(object, size_of::<T>(), |at| unsafe { at.cast::<T>().read_unaligned() })
    })
}

fn build_with<T: Native>(
    lists: &NestedLists<'_, '_>,
    read: impl Fn(&Any<'_>) -> Option<T> + Copy,
) -> Option<Array> {
    read(lists.first).filter(|_| lists.interrupt.get().is_none())?;
    let mut array = OwnedOperand::zeroed(lists.shape, DType::of::<T>(), Order::C).ok()?;
    fill(array.as_slice_mut::<T>().ok()?, lists.shape, lists.object, lists, read)?;
    Some(array.into())
}

fn fill<T: Native>(
    out: &mut [T],
    shape: &[usize],
    object: &Any<'_>,
    lists: &NestedLists<'_, '_>,
    read: impl Fn(&Any<'_>) -> Option<T> + Copy,
) -> Option<()> {
    let Some((&len, inner)) = shape.split_first() else {
        return read(object).map(|value| out[0] = value);
    };
    if len_of(object)? != len {
        return None;
    }
    if let ([], Some(list)) = (inner, object.exact::<PyList>()) {
        return out.iter_mut().enumerate().try_for_each(|(index, out)| {
            // SAFETY: the index is in bounds, and no code runs that could take the item away.
            let item = unsafe {
                Borrowed::from_ptr(list.py(), pyo3::ffi::PyList_GetItem(list.as_ptr(), index as _))
            };
            read(&item).map(|value| *out = value)
        });
    }
    let is_long = out.len() > LONG && !inner.is_empty();
    out.chunks_exact_mut(out.len() / len).enumerate().try_for_each(|(index, part)| {
        if is_long && (part.len() >= 64 || index % 64 == 0) {
            object.py().check_signals().map_err(|error| lists.interrupt.set(error)).ok()?;
        }
        fill(part, inner, &item_of(object, index)?, lists, read)
    })
}
