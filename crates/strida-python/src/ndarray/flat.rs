//! `array.flat`.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use pyo3::exceptions::{PyDeprecationWarning, PyIndexError};
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::types::{PyInt, PyList, PyTuple};
use strida::{ArrayRef, Slice};
use strida_dtype::{Item, Kind};
use strida_index::{Entry, Selection, flat_get, flat_set};
use strida_layout::Dims;

use super::NdArray;
use super::index::{IndexEntry, selected};
use crate::capi::Get;
use crate::coerce::{Request, any_array, array_as, to_scalar};
use crate::error::{Result, raise};
use crate::gil::compute_sized;
use crate::glue::warn;

type Any<'py> = Bound<'py, PyAny>;

/// An iterator over an array's elements in C order, which can also be indexed.
#[pyclass(name = "flatiter", module = "strida", frozen, sequence)]
pub struct FlatIter {
    array: Py<NdArray>,
    next: AtomicUsize,
}

fn coordinates(shape: &[usize], mut position: usize) -> Dims<usize> {
    let mut index = Dims::from_elem(0, shape.len());
    for (axis, &len) in shape.iter().enumerate().rev() {
        let len = len.max(1);
        (index[axis], position) =
            if axis == 0 { (position, 0) } else { (position % len, position / len) };
    }
    index
}

/// The element at a position in C order.
pub fn item_at(array: &ArrayRef, position: usize) -> Result<Item<'_>> {
    Ok(array.operand().item(&coordinates(array.shape(), position))?)
}

const INVALID: &str = "only integers, slices (`:`), ellipsis (`...`) and integer or boolean arrays \
    are valid indices";

fn deprecated(py: Python<'_>, message: &str) -> Result<()> {
    warn(&py.get_type::<PyDeprecationWarning>(), message)
}

fn only_entry<'py>(index: &Any<'py>) -> Result<IndexEntry<'py>> {
    let py = index.py();
    let index = match index.cast::<PyTuple>() {
        Ok(tuple) if tuple.is_empty() => py.Ellipsis().into_bound(py),
        Ok(tuple) if tuple.len() == 1 => tuple.get_item(0)?,
        Ok(tuple) => raise!(
            PyIndexError,
            "too many indices for flat iterator: flat iterator is 1-dimensional, but {} were indexed",
            tuple.len()
        ),
        Err(_) => index.clone(),
    };
    let is_list = index.is_instance_of::<PyList>();
    let parsed = match IndexEntry::new(&index) {
        Err(error) if error.is::<PyIndexError>(py) && !index.is_instance_of::<PyInt>() => {
            if !is_list || any_array(&index)?.get().array().dtype().kind() != Kind::Float {
                raise!(PyIndexError, "{INVALID}");
            }
            deprecated(py, "Invalid non-array indices for iterator objects are deprecated")?;
            IndexEntry::Array(array_as(&index, Some(&strida::DType::of::<i64>()))?)
        }
        parsed => parsed?,
    };
    Ok(match parsed {
        IndexEntry::Basic(Entry::Ellipsis) => IndexEntry::Basic(Entry::Slice(Slice::FULL)),
        IndexEntry::Basic(Entry::NewAxis) => raise!(PyIndexError, "{INVALID}"),
        IndexEntry::Basic(Entry::Bool(truth)) => {
            deprecated(py, "a 0-dimensional boolean index of a flat iterator is deprecated")?;
            let nothing = Entry::Slice(Slice::new(None, Some(0), 1));
            IndexEntry::Basic(if truth { Entry::Integer(0) } else { nothing })
        }
        IndexEntry::Array(mask) if is_list && mask.get().array().dtype().kind() == Kind::Bool => {
            raise!(PyIndexError, "boolean indices for iterators are not supported as a list")
        }
        parsed => parsed,
    })
}

impl FlatIter {
    pub fn new(array: &Bound<'_, NdArray>) -> Self {
        Self { array: array.clone().unbind(), next: AtomicUsize::new(0) }
    }
}

#[pymethods]
impl FlatIter {
    fn __traverse__(
        &self,
        visit: pyo3::PyVisit<'_>,
    ) -> std::result::Result<(), pyo3::PyTraverseError> {
        visit.call(&self.array)
    }

    fn __iter__(slf: Py<Self>) -> Py<Self> {
        slf
    }

    fn __next__<'py>(&self, py: Python<'py>) -> Result<Option<Any<'py>>> {
        let (array, position) = (self.array.get().array(), self.index());
        if position >= array.size() {
            return Ok(None);
        }
        self.next.store(position + 1, Relaxed);
        NdArray::scalar_at(self.array.bind(py), item_at(array, position)?).map(Some)
    }

    fn __len__(&self) -> usize {
        self.array.get().array().size()
    }

    fn __getitem__<'py>(&self, index: &Any<'py>) -> Result<Any<'py>> {
        let array = self.array.bind(index.py());
        if let Some(Ok(position)) = crate::args::small_integer(index).map(usize::try_from)
            && position < array.get().array().size()
        {
            return NdArray::scalar_at(array, item_at(array.get().array(), position)?);
        }
        let parsed = only_entry(index)?;
        match flat_get(array.get().array().operand(), parsed.entry())? {
            one @ Selection::Scalar(_) => selected(array, one),
            many => selected(array, Selection::Copy(many.into_owned()?)),
        }
    }

    pub fn __setitem__(&self, index: &Any<'_>, value: &Any<'_>) -> Result<()> {
        if index.cast::<PyTuple>().is_ok_and(|tuple| tuple.is_empty()) {
            raise!(PyIndexError, "Assigning to a flat iterator with a 0-D index is not supported");
        }
        let (parsed, mut target) = (only_entry(index)?, self.array.get().array_mut()?);
        let (entry, dtype) = (parsed.entry(), target.dtype().clone());
        let values = match entry {
            Entry::Integer(_) => {
                NdArray::own(value.py(), strida::Array::from_scalar(&to_scalar(value, &dtype)?)?)?
            }
            _ => array_as(value, Some(&dtype))?,
        };
        let values = values.get().array().operand();
        compute_sized(index.py(), 0, || flat_set(target.operand_mut(), entry, values))
    }

    fn __delitem__(&self, _index: &Any<'_>) -> Result<()> {
        raise!(PyTypeError, "Cannot delete iterator elements")
    }

    fn __richcmp__<'py>(&self, other: &Any<'py>, op: CompareOp) -> Result<Any<'py>> {
        Ok(self.copy(other.py())?.rich_compare(other, op)?)
    }

    #[pyo3(signature = (dtype = None, *, copy = None))]
    fn __array__<'py>(
        &self,
        py: Python<'py>,
        dtype: Option<&Any<'py>>,
        copy: Option<bool>,
    ) -> Result<Bound<'py, NdArray>> {
        let dtype = crate::dtype::optional_dtype(dtype)?;
        let request = Request { dtype: dtype.as_ref(), copy, ..Request::default() };
        request.convert(&self.array.bind(py).call_method0("ravel")?)
    }

    /// A copy of the elements, with one axis.
    fn copy<'py>(&self, py: Python<'py>) -> PyResult<Any<'py>> {
        self.array.bind(py).call_method0("flatten")
    }

    /// The array.
    #[getter]
    fn base(&self) -> &Py<NdArray> {
        &self.array
    }

    /// The position of the next element.
    #[getter]
    fn index(&self) -> usize {
        self.next.load(Relaxed)
    }

    /// The index of the next element along each axis.
    #[getter]
    fn coords<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, coordinates(self.array.get().array().shape(), self.index()))
    }
}
