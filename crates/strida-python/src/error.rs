//! Engine errors as Python exceptions, and the other way round for Python code that a loop calls.

use std::error::Error as _;

use pyo3::exceptions::{
    PyFloatingPointError, PyIndexError, PyKeyError, PyMemoryError, PyOSError, PyOverflowError,
    PyRuntimeError, PyTypeError, PyValueError,
};
use pyo3::prelude::*;
use pyo3::{CastError, CastIntoError};
use strida::ErrorKind;
use strida::linalg::LinAlgError;
use strida_dtype::text::NotAscii;
use strida_layout::LayoutError;

use crate::gil::attach;
use crate::glue::glue;

/// What every binding returns: `?` takes the errors of both the engine and PyO3.
pub type Result<T> = std::result::Result<T, Error>;

/// A Python exception.
#[derive(Debug)]
pub struct Error(Box<PyErr>);

/// An [`Error`] from the name of a built-in exception class and a format string.
macro_rules! exception {
    ($class:ident, $($message:tt)+) => {
        $crate::error::Error::from(pyo3::exceptions::$class::new_err(format!($($message)+)))
    };
}
pub(crate) use exception;

/// Returns an [`exception!`].
macro_rules! raise {
    ($($exception:tt)+) => { return Err($crate::error::exception!($($exception)+)) };
}
pub(crate) use raise;

/// The exception that a failed call of the C API has set.
#[cold]
#[inline(never)]
pub fn fetch(py: Python<'_>) -> Error {
    PyErr::fetch(py).into()
}

impl Error {
    /// Whether the exception is an instance of `T`.
    pub fn is<T: pyo3::PyTypeInfo>(&self, py: Python<'_>) -> bool {
        self.0.is_instance_of::<T>(py)
    }

    /// An instance of the class that `class` found, or the failure to find it.
    pub fn of_class<'py>(
        class: PyResult<&Bound<'py, PyAny>>,
        args: impl pyo3::call::PyCallArgs<'py>,
    ) -> Self {
        class.and_then(|class| class.call1(args)).map_or_else(|e| e, PyErr::from_value).into()
    }
}

impl From<Error> for PyErr {
    fn from(error: Error) -> Self {
        *error.0
    }
}

/// The exception travels through the engine as the source, and comes out as it went in.
impl From<Error> for strida::Error {
    fn from(error: Error) -> Self {
        Self::new(ErrorKind::Other, "a Python exception").with_source(*error.0)
    }
}

impl From<PyErr> for Error {
    fn from(error: PyErr) -> Self {
        Self(Box::new(error))
    }
}

impl From<CastError<'_, '_>> for Error {
    fn from(error: CastError<'_, '_>) -> Self {
        PyErr::from(error).into()
    }
}

impl From<CastIntoError<'_>> for Error {
    fn from(error: CastIntoError<'_>) -> Self {
        PyErr::from(error).into()
    }
}

impl From<std::convert::Infallible> for Error {
    fn from(never: std::convert::Infallible) -> Self {
        match never {}
    }
}

impl From<LayoutError> for Error {
    fn from(error: LayoutError) -> Self {
        strida::Error::from(error).into()
    }
}

impl From<strida::Error> for Error {
    #[cold]
    fn from(error: strida::Error) -> Self {
        attach(|py| from_source(py, &error).unwrap_or_else(|| from_kind(py, &error)))
    }
}

fn from_source(py: Python<'_>, error: &strida::Error) -> Option<Error> {
    let source = error.source()?;
    let mut causes = std::iter::successors(Some(source), |&cause| cause.source());
    if let Some(raised) = causes.find_map(|cause| cause.downcast_ref::<PyErr>()) {
        return Some(raised.clone_ref(py).into());
    }
    if let Some(&LayoutError::Axis { axis, ndim }) = source.downcast_ref() {
        return Some(Error::of_class(glue!(py, exceptions.AxisError), (axis, ndim)));
    }
    if source.is::<LinAlgError>() {
        return Some(Error::of_class(glue!(py, linalg.LinAlgError), (error.to_string(),)));
    }
    if let Some(&cause) = source.downcast_ref::<NotAscii>() {
        let (code, is_byte) = match cause {
            NotAscii::Byte(byte) => (byte.into(), true),
            NotAscii::Code(code) => (code, false),
        };
        return Some(Error::of_class(glue!(py, exceptions._not_ascii), (code, is_byte)));
    }
    let mut causes = std::iter::successors(Some(source), |&cause| cause.source());
    let os = causes.find_map(|cause| cause.downcast_ref::<std::io::Error>());
    let os = os.filter(|_| error.kind() == ErrorKind::Io)?;
    Some(match os.raw_os_error() {
        Some(number) => Error::of_class(glue!(py, _streams.os_error), (number, error.to_string())),
        None => PyErr::from(std::io::Error::new(os.kind(), error.to_string())).into(),
    })
}

fn from_kind(py: Python<'_>, error: &strida::Error) -> Error {
    let message = error.to_string();
    let class = match error.kind() {
        ErrorKind::Axis => return Error::of_class(glue!(py, exceptions.AxisError), (message,)),
        ErrorKind::NoLoop => {
            return Error::of_class(glue!(py, exceptions._UFuncNoLoopError), (message,));
        }
        ErrorKind::DType if message.contains("no common") => {
            return Error::of_class(glue!(py, exceptions.DTypePromotionError), (message,));
        }
        ErrorKind::Index => PyIndexError::new_err,
        ErrorKind::Key => PyKeyError::new_err,
        ErrorKind::DType | ErrorKind::Cast | ErrorKind::Unsupported => PyTypeError::new_err,
        ErrorKind::Overflow => PyOverflowError::new_err,
        ErrorKind::OutOfMemory => PyMemoryError::new_err,
        ErrorKind::FloatingPoint => PyFloatingPointError::new_err,
        ErrorKind::Io => PyOSError::new_err,
        ErrorKind::Other => PyRuntimeError::new_err,
        _ => PyValueError::new_err,
    };
    class(message).into()
}

/// Collects `items`, with a `MemoryError` where `collect` would abort.
///
/// Making an item may take small allocations, which cannot fail. So it stops while some room is left.
pub fn try_collect<T>(items: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let is_short = || std::hint::black_box(&mut Vec::<u8>::new()).try_reserve(1 << 20).is_err();
    let (mut all, expected) = (Vec::new(), items.size_hint().0);
    for item in items {
        let is_full = all.try_reserve(expected.saturating_sub(all.len()).max(1)).is_err();
        if is_full || (all.len() % 1024 == 1023 && is_short()) {
            drop(all);
            return Err(exception!(PyMemoryError, "cannot allocate a list of so many items"));
        }
        all.push(item?);
    }
    Ok(all)
}
