//! The `dtype` class. Its rarer attributes and its compound spellings are in `_dtype.py`.

mod fields;
mod rules;
mod spelling;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyTuple, PyType, PyWeakrefReference};
use pyo3::{IntoPyObjectExt, intern};
use strida::{Casting, DType, can_cast};
use strida_dtype::{ByteOrder, numeric_dtypes};

pub use spelling::{dtype_of, optional_dtype};

use crate::args::{Flag, Given};
use crate::error::{Result, raise};
use crate::glue::{glue, instantiate};
use crate::ndarray::NdArray;
use crate::{add_functions, object, scalar};

/// The type of an array's elements.
#[pyclass(name = "dtype", module = "strida", frozen, subclass, mapping)]
pub struct PyDType {
    first: DType,
    /// Only for a record, whose names can be set.
    record: Option<Box<Mutex<Renamable>>>,
}

struct Renamable {
    latest: DType,
    /// The array whose `dtype` this is.
    array: Option<Py<PyWeakrefReference>>,
}

/// What `dtype(metadata=...)` was given.
struct Metadata(Py<PyDict>);

/// Whether two dtypes carry the very same metadata or none. Their equality ignores it.
pub fn same_metadata(a: &DType, b: &DType) -> bool {
    let address = |dtype: &DType| dtype.metadata::<Metadata>().map(std::ptr::from_ref);
    address(a) == address(b)
}

impl PyDType {
    /// The engine's dtype.
    #[inline]
    pub fn dtype(&self) -> DType {
        self.renamable().map_or_else(|| self.first.clone(), |record| record.latest.clone())
    }

    fn renamable(&self) -> Option<MutexGuard<'_, Renamable>> {
        Some(self.record.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The `dtype` of an array. Setting its names renames that array's fields.
    pub fn of_array<'py>(array: &Bound<'py, NdArray>) -> Result<Bound<'py, Self>> {
        let made = Self::wrap(array.py(), array.get().array().dtype())?;
        let link =
            made.get().record.as_ref().map(|_| PyWeakrefReference::new(array)).transpose()?;
        if let Some(mut record) = made.get().renamable() {
            record.array = link.map(Bound::unbind);
        }
        Ok(made)
    }

    /// The Python object for `dtype`. Those without parameters are always the same object.
    pub fn wrap<'py>(py: Python<'py>, dtype: &DType) -> Result<Bound<'py, Self>> {
        static SINGLETONS: PyOnceLock<Vec<Py<PyDType>>> = PyOnceLock::new();
        let singletons = SINGLETONS.get_or_try_init(py, || {
            let wide = strida_dtype::long_double_dtypes().into_iter().flatten();
            let all = numeric_dtypes().into_iter().chain([object::dtype()]).chain(wide);
            all.map(|dtype| Self::make(py, dtype).map(Bound::unbind)).collect()
        })?;
        match singletons.iter().find(|singleton| singleton.get().first.is(dtype)) {
            Some(singleton) => Ok(singleton.bind(py).clone()),
            None => Self::make(py, dtype.clone()),
        }
    }

    fn make(py: Python<'_>, dtype: DType) -> Result<Bound<'_, Self>> {
        let class = glue!(py, dtypes._CLASSES)?.get_item(dtype.class().name())?;
        let class = class.cast_into::<PyType>()?;
        if !class.is_subclass_of::<Self>()? {
            raise!(PyTypeError, "{class} is not a dtype class");
        }
        let renamable = |_| Box::new(Mutex::new(Renamable { latest: dtype.clone(), array: None }));
        let record = dtype.fields().map(renamable);
        // SAFETY: the class was just checked.
        Ok(unsafe { instantiate(&class, Self { first: dtype, record }.into()) }?)
    }
}

#[pymethods]
impl PyDType {
    #[new]
    #[classmethod]
    #[pyo3(signature = (dtype, align = Flag(false), copy = Flag(false), metadata = Given(None)))]
    fn new<'py>(
        class: &Bound<'py, PyType>,
        dtype: &Bound<'py, PyAny>,
        align: Flag,
        copy: Flag,
        metadata: Given<'py>,
    ) -> Result<Bound<'py, Self>> {
        let py = class.py();
        let given = dtype.cast::<Self>().ok();
        let parsed = spelling::parse(dtype, align.0)?;
        match (metadata.0, given) {
            (Some(more), _) => {
                let all = more.cast::<PyDict>()?.copy()?;
                if let Some(Metadata(old)) = parsed.metadata() {
                    all.update(old.bind(py).as_mapping())?;
                }
                Self::make(py, parsed.with_metadata(Metadata(all.unbind())))
            }
            (None, _) if copy.0 => Self::make(py, parsed),
            (None, Some(given)) => Ok(given.clone()),
            (None, None) => Self::wrap(py, &parsed),
        }
    }

    /// The size of one element in bytes.
    #[getter]
    fn itemsize(&self) -> usize {
        self.dtype().itemsize()
    }

    /// The alignment that a C compiler would give an element.
    #[getter]
    fn alignment(&self) -> usize {
        self.dtype().alignment()
    }

    /// The letter of the broad family: one of `biufcmMOSUV`.
    #[getter]
    fn kind(&self) -> char {
        self.dtype().kind().code()
    }

    /// The name, which does not show the byte order.
    #[getter]
    fn name(&self) -> String {
        self.dtype().name()
    }

    /// The type string, such as `<f8`.
    #[getter]
    fn str(&self) -> String {
        self.dtype().type_str()
    }

    /// The scalar type.
    #[getter]
    fn r#type<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyAny>> {
        scalar::type_for(py, &self.first)
    }

    /// `=` for this machine's byte order, `<` or `>` for the other, and `|` where there is none.
    #[getter]
    fn byteorder(&self) -> char {
        match self.dtype().byte_order() {
            None => '|',
            Some(order) if order == ByteOrder::NATIVE => '=',
            Some(ByteOrder::Little) => '<',
            Some(ByteOrder::Big) => '>',
        }
    }

    /// Whether this dtype and all its fields are in this machine's byte order.
    #[getter]
    fn isnative(&self) -> bool {
        self.dtype().is_native()
    }

    /// Whether this is a record that is laid out as a C compiler would.
    #[getter]
    fn isalignedstruct(&self) -> bool {
        self.dtype().is_aligned_record()
    }

    /// Whether the elements are or hold references to Python objects.
    #[getter]
    fn hasobject(&self) -> bool {
        !self.dtype().is_plain()
    }

    /// The names of the fields, or `None` if this is not a record.
    #[getter]
    fn names<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyTuple>>> {
        fields::names(py, &self.dtype())
    }

    #[setter]
    fn set_names(&self, names: &Bound<'_, PyAny>) -> Result<()> {
        let (py, old) = (names.py(), self.dtype());
        let Ok(names) = names.extract::<Vec<String>>() else {
            raise!(PyValueError, "the names must be a sequence of strings, one for each field");
        };
        let new = old.rename_fields(names)?;
        fields::forget_all();
        let array = self.renamable().and_then(|mut record| {
            record.latest = new.clone();
            record.array.as_ref().map(|array| array.bind(py).clone())
        });
        let array = array.and_then(|array| array.upgrade()?.cast_into::<NdArray>().ok());
        match array.filter(|array| *array.get().array().dtype() == old) {
            Some(array) => array.get().revise_view(|array| array.view_as(new)),
            None => Ok(()),
        }
    }

    /// The dtype, offset and any title of each field, by name and by title; `None` if this is not
    /// a record.
    #[getter]
    fn fields<'py>(&self, py: Python<'py>) -> Result<Option<Bound<'py, PyAny>>> {
        fields::mapping(py, &self.dtype())
    }

    /// The dtype of the field that has this name or title.
    fn _field<'py>(&self, py: Python<'py>, name: &str) -> Result<Bound<'py, Self>> {
        Self::wrap(py, self.dtype().field(name)?.dtype())
    }

    /// The element dtype and the shape, or `None` if this is not a sub-array.
    #[getter]
    fn subdtype<'py>(&self, py: Python<'py>) -> Result<Option<Bound<'py, PyAny>>> {
        let Some((base, shape)) = self.first.sub_array() else { return Ok(None) };
        Ok(Some((Self::wrap(py, base)?, PyTuple::new(py, shape)?).into_bound_py_any(py)?))
    }

    /// What was given as `metadata`.
    #[getter]
    fn metadata<'py>(&self, py: Python<'py>) -> Result<Option<Bound<'py, PyAny>>> {
        self.first.metadata().map(|Metadata(all)| read_only(all.bind(py))).transpose()
    }

    /// The same dtype in another byte order: `S` to swap, `<`, `>`, `=`, or `|` to keep it.
    #[pyo3(signature = (new_order = "S", /))]
    fn newbyteorder<'py>(&self, py: Python<'py>, new_order: &str) -> Result<Bound<'py, Self>> {
        let dtype = match new_order.chars().next().map(|first| first.to_ascii_lowercase()) {
            Some('s') => self.dtype().swapped(),
            Some('<' | 'l') => self.dtype().with_byte_order(ByteOrder::Little),
            Some('>' | 'b') => self.dtype().with_byte_order(ByteOrder::Big),
            Some('=' | 'n') => self.dtype().native(),
            Some('|' | 'i') => self.dtype(),
            _ => raise!(PyValueError, "byteorder not recognized (got '{new_order}')"),
        };
        Self::wrap(py, &dtype)
    }

    fn __str__(&self) -> String {
        self.dtype().to_string()
    }

    fn __repr__(&self) -> String {
        self.dtype().repr()
    }

    fn __hash__(&self) -> u64 {
        let mut hasher = DefaultHasher::new();
        self.dtype().hash(&mut hasher);
        hasher.finish()
    }

    fn __richcmp__(&self, other: &Bound<'_, PyAny>, op: CompareOp) -> Result<Py<PyAny>> {
        let py = other.py();
        let (ours, theirs) = match dtype_of(other) {
            Ok(theirs) => (&self.dtype(), theirs),
            Err(error) if error.is::<PyTypeError>(py) || error.is::<PyValueError>(py) => {
                return Ok(py.NotImplemented());
            }
            Err(error) => return Err(error),
        };
        let answer = match op {
            CompareOp::Eq => *ours == theirs,
            CompareOp::Ne => *ours != theirs,
            CompareOp::Le => can_cast(ours, &theirs, Casting::Safe),
            CompareOp::Ge => can_cast(&theirs, ours, Casting::Safe),
            CompareOp::Lt => *ours != theirs && can_cast(ours, &theirs, Casting::Safe),
            CompareOp::Gt => *ours != theirs && can_cast(&theirs, ours, Casting::Safe),
        };
        Ok(answer.into_py_any(py)?)
    }
}

fn read_only<'py>(all: &Bound<'py, PyDict>) -> Result<Bound<'py, PyAny>> {
    let py = all.py();
    Ok(py.import(intern!(py, "types"))?.call_method1(intern!(py, "MappingProxyType"), (all,))?)
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    module.add_class::<PyDType>()?;
    module.add("_LONG_DOUBLE_SIZE", size_of::<strida::LongDouble>())?;
    add_functions!(module, spelling::_record, spelling::_sub_array, spelling::_select_fields);
    add_functions!(module, rules::can_cast, rules::promote_types, rules::result_type);
    add_functions!(module, rules::datetime_data);
    Ok(())
}
