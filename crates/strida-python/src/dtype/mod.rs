//! The `dtype` class. Its rarer attributes and its compound spellings are in `_dtype.py`.

mod attributes;
mod fields;
mod notes;
mod rules;
mod spelling;

use std::ffi::c_int;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::{Mutex, MutexGuard, PoisonError};

use pyo3::exceptions::{PyTypeError, PyValueError};
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyWeakrefReference};
use pyo3::{ffi, intern};
use strida::{Casting, DType, can_cast};
use strida_dtype::{Kind, numeric_dtypes};

pub use notes::{is_char, same_metadata, void_subclass};
pub use spelling::{dtype_of, optional_dtype};

use crate::capi::{self, Get, Instance, IntoPython, Spec, class, instantiate, raw_slot, slot};
use crate::element::string;
use crate::error::Result;
use crate::gil::attach;
use crate::glue::glue;
use crate::ndarray::NdArray;
use crate::ndarray::operators::compare_op;
use crate::{add_functions, object};

type Any<'py> = Bound<'py, PyAny>;

/// The value in a `dtype`.
pub struct PyDType {
    original: DType,
    /// Only for a record, whose names can be set.
    record: Option<Box<Mutex<Renamable>>>,
}

class!(PyDType);

struct Renamable {
    latest: DType,
    /// The array whose `dtype` this is.
    array: Option<Py<PyWeakrefReference>>,
}

/// Whether `dtype`, or a part of it, is of a `kind` that owns resources.
#[inline]
pub fn has_part(dtype: &DType, kind: Kind) -> bool {
    !dtype.is_plain()
        && (dtype.kind() == kind
            || dtype.sub_array().is_some_and(|(base, _)| has_part(base, kind))
            || dtype.fields().into_iter().flatten().any(|field| has_part(field.dtype(), kind)))
}

/// Whether elements are or hold Python's objects, beside which a number is an object too.
#[inline]
pub fn has_objects(dtype: &DType) -> bool {
    has_part(dtype, Kind::Object)
}

impl PyDType {
    /// The engine's dtype.
    #[inline]
    pub fn dtype(&self) -> DType {
        self.renamable().map_or_else(|| self.original.clone(), |record| record.latest.clone())
    }

    fn renamable(&self) -> Option<MutexGuard<'_, Renamable>> {
        Some(self.record.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The `dtype` of an array. Setting its names renames that array's fields.
    pub fn of_array<'py>(array: &Bound<'py, NdArray>) -> Result<Bound<'py, Self>> {
        let made =
            Self::wrap(array.py(), &crate::deferred::describe(array, |_, dtype| dtype.clone()))?;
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
        match singletons.iter().find(|singleton| singleton.get().original.is(dtype)) {
            Some(singleton) => Ok(singleton.bind(py).clone()),
            None => Self::make(py, dtype.clone()),
        }
    }

    fn make(py: Python<'_>, dtype: DType) -> Result<Bound<'_, Self>> {
        let class = glue!(py, dtypes._CLASSES)?.get_item(dtype.class().name())?;
        let renamable = |_| Box::new(Mutex::new(Renamable { latest: dtype.clone(), array: None }));
        let record = dtype.fields().map(renamable);
        instantiate(class.cast()?, Self { original: dtype, record })
    }
}

unsafe extern "C" fn dealloc(object: *mut ffi::PyObject) {
    // SAFETY: the interpreter holds the GIL, and passes a dead `dtype`.
    unsafe {
        attach(|_| (&raw mut (*object.cast::<Instance<PyDType>>()).value).drop_in_place());
        capi::free(object);
    }
}

/// `spelling` of a record, paired with the class of its elements if that is not `void`.
fn with_class(py: Python<'_>, dtype: &DType, spelling: &str) -> Result<String> {
    let Some(class) = void_subclass(dtype).filter(|_| dtype.fields().is_some()) else {
        return Ok(spelling.into());
    };
    let (module, name) = (class.bind(py).module()?, class.bind(py).name()?);
    let module = module.to_cow()?;
    Ok(format!("({}.{name}, {spelling})", if module == "strida" { "numpy" } else { &module }))
}

fn to_str(py: Python<'_>, dtype: &DType) -> Result<String> {
    with_class(py, dtype, &dtype.to_string())
}

fn repr(py: Python<'_>, dtype: &DType) -> Result<String> {
    let (plain, end) =
        (dtype.repr(), if dtype.is_aligned_record() { ", align=True)" } else { ")" });
    match plain.strip_prefix("dtype(").and_then(|rest| rest.strip_suffix(end)) {
        Some(spelling) => Ok(format!("dtype({}{end}", with_class(py, dtype, spelling)?)),
        None => Ok(plain),
    }
}

fn hash(dtype: &DType) -> isize {
    let mut hasher = DefaultHasher::new();
    dtype.hash(&mut hasher);
    hasher.finish() as isize
}

fn compare<'py>(ours: &DType, other: &Any<'py>, op: CompareOp) -> Result<Any<'py>> {
    let py = other.py();
    let theirs = match dtype_of(other) {
        Ok(theirs) => theirs,
        Err(error) if error.is::<PyTypeError>(py) || error.is::<PyValueError>(py) => {
            attach(|_| drop(error));
            return Ok(py.NotImplemented().into_bound(py));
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
    answer.into_python(py)
}

fn read_only<'py>(all: &Bound<'py, PyDict>) -> Result<Bound<'py, PyAny>> {
    let py = all.py();
    Ok(py.import(intern!(py, "types"))?.call_method1(intern!(py, "MappingProxyType"), (all,))?)
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    let slots = vec![
        raw_slot!(Py_tp_dealloc, dealloc),
        slot!(Py_tp_str, |own: PyDType| to_str(own.py(), &own.get().dtype())?
            .into_python(own.py())),
        slot!(Py_tp_repr, |own: PyDType| repr(own.py(), &own.get().dtype())?.into_python(own.py())),
        slot!(Py_tp_hash -> isize, |own: PyDType| Ok(hash(&own.get().dtype()))),
        slot!(Py_tp_richcompare, |own: PyDType, other: PyAny; op: c_int| {
            compare(&own.get().dtype(), other, compare_op(op))
        }),
    ];
    let members = attributes::MEMBERS.to_vec();
    PyDType::create_class(module, Spec { name: "dtype", slots, members, ..Spec::default() })?;
    module.add("_LONG_DOUBLE_SIZE", size_of::<strida::LongDouble>())?;
    add_functions!(module, spelling::_record, spelling::_sub_array, spelling::_select_fields);
    add_functions!(module, rules::can_cast, rules::promote_types, rules::result_type);
    add_functions!(module, rules::datetime_data, string::_string_dtype, string::_string_parameters);
    add_functions!(module, spelling::_with_scalar_class);
    Ok(())
}
