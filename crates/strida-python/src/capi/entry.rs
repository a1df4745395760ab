//! The C functions through which the interpreter enters Rust.

use std::any::Any;
use std::ffi::c_int;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use pyo3::ffi::PyObject;
use pyo3::prelude::*;

use crate::deferred::deliver;
use crate::error::{Error, Result, exception};
use crate::gil::attach;

/// The result of a Rust function for which the interpreter's C function returns a `Raw`.
pub trait RawResult<Raw> {
    /// The value that says that an exception is set.
    const FAILED: Raw;

    fn into_raw(self) -> Raw;
}

impl<T> RawResult<*mut PyObject> for Bound<'_, T> {
    const FAILED: *mut PyObject = null_mut();

    #[inline(always)]
    fn into_raw(self) -> *mut PyObject {
        self.into_ptr()
    }
}

impl RawResult<c_int> for () {
    const FAILED: c_int = -1;

    #[inline(always)]
    fn into_raw(self) -> c_int {
        0
    }
}

impl RawResult<c_int> for bool {
    const FAILED: c_int = -1;

    #[inline(always)]
    fn into_raw(self) -> c_int {
        self.into()
    }
}

/// A length or a hash.
impl RawResult<isize> for isize {
    const FAILED: isize = -1;

    #[inline(always)]
    fn into_raw(self) -> isize {
        if self == -1 { -2 } else { self }
    }
}

/// Runs the body of a C function, and turns an error or a panic into a raised exception.
///
/// # Safety
/// The thread holds the GIL for `'py`.
#[inline(always)]
pub unsafe fn enter<'py, Raw, T: RawResult<Raw>>(
    body: impl FnOnce(Python<'py>) -> Result<T>,
) -> Raw {
    // SAFETY: the caller's promise.
    let py = unsafe { Python::assume_attached() };
    // A look at a deferred array leaves its exceptions to be raised here.
    let run = || match (body(py), deliver(py)) {
        (result, Ok(())) => result.map(T::into_raw),
        (result, Err(earlier)) => attach(|_| {
            drop(result);
            Err(earlier)
        }),
    };
    match catch_unwind(AssertUnwindSafe(|| run().map_err(restore))) {
        Ok(Ok(raw)) => return raw,
        Ok(Err(())) => {}
        Err(panic) => restore_panic(panic),
    }
    T::FAILED
}

#[cold]
fn restore(error: Error) {
    attach(|py| PyErr::from(error).restore(py));
}

#[cold]
fn restore_panic(panic: Box<dyn Any + Send>) {
    let message = panic.downcast_ref::<String>().map(String::as_str);
    let message = message.or(panic.downcast_ref().copied()).unwrap_or("a panic");
    restore(exception!(PySystemError, "an internal error in strida: {message}"));
}

/// A slot that holds a pointer, such as a C function that needs no wrapping.
macro_rules! raw_slot {
    ($slot:ident, $pointer:expr) => {
        pyo3::ffi::PyType_Slot { slot: pyo3::ffi::$slot, pfunc: $pointer as *mut std::ffi::c_void }
    };
}
pub(crate) use raw_slot;

/// A slot that runs a closure: `slot!(Py_sq_item, |array: NdArray; index: isize| ...)`.
///
/// The parameters and the result must be those of the slot's C type. Objects come first, each with
/// the class that the interpreter guarantees, and C values follow a semicolon. The result is an
/// object, unless a C type follows the slot's name after `->`.
macro_rules! slot {
    ($slot:ident, $($closure:tt)+) => {
        $crate::capi::slot!($slot -> *mut pyo3::ffi::PyObject, $($closure)+)
    };
    (
        $slot:ident -> $raw:ty,
        |$($object:ident: $class:ty),+ $(; $($value:ident: $ty:ty),+)?| $body:expr
    ) => {{
        #[inline(always)]
        fn body<'py>(
            $($object: &Bound<'py, $class>,)+ $($($value: $ty),+)?
        ) -> $crate::error::Result<impl $crate::capi::RawResult<$raw> + use<'py>> {
            $body
        }
        unsafe extern "C" fn entry(
            $($object: *mut pyo3::ffi::PyObject,)+ $($($value: $ty),+)?
        ) -> $raw {
            // SAFETY: the interpreter holds the GIL, and passes live objects of these classes.
            unsafe {
                $crate::capi::enter(|py| {
                    body($(&Borrowed::from_ptr(py, $object).cast_unchecked(),)+ $($($value),+)?)
                })
            }
        }
        $crate::capi::raw_slot!($slot, entry)
    }};
}
pub(crate) use slot;
