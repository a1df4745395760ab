//! Converting floats and integers as Rust's own numbers, with no look-up by dtype.

use std::sync::LazyLock;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::PyFloat;
use strida::{DType, Element};

use super::classes::{self, Concrete};
use crate::capi::Exact;
use crate::capi::fields::{float_value, int_value, value_of};

/// A float or an integer that the machine has.
pub trait Native: Element + Copy + Default + PartialEq {
    /// Its scalar class and dtype.
    fn concrete() -> &'static Concrete;

    /// The value of a number of another class that gives way to this one in promotion, if it fits.
    fn from_weaker(object: &Bound<'_, PyAny>) -> Option<Self>;

    /// A new `int` or `float`, or null with an exception set.
    ///
    /// # Safety
    /// This thread holds the GIL.
    unsafe fn to_python(self) -> *mut ffi::PyObject;

    /// The value of a scalar of exactly this class.
    #[inline(always)]
    fn from_own(object: &Bound<'_, PyAny>) -> Option<Self> {
        let is_own = object.get_type_ptr() == Self::concrete().class.as_ptr().cast();
        // SAFETY: an instance of this class has its value there.
        is_own.then(|| unsafe { value_of(object).cast::<Self>().read() })
    }

    /// The value of `object`, if that takes no Python code and can give no error or warning.
    #[inline(always)]
    fn read(object: &Bound<'_, PyAny>) -> Option<Self> {
        Self::from_own(object).or_else(|| Self::from_weaker(object))
    }
}

#[inline(always)]
fn fitting_int<T: TryFrom<i64>>(object: &Bound<'_, PyAny>) -> Option<T> {
    int_value(object.exact()?)?.try_into().ok()
}

#[inline(always)]
fn float(object: &Bound<'_, PyAny>) -> Option<f64> {
    object.exact::<PyFloat>().map(float_value)
}

macro_rules! natives {
    ($($($ty:ty),+ => $make:ident, |$object:ident| $weaker:expr;)+) => {$($(
        impl Native for $ty {
            #[inline(always)]
            fn concrete() -> &'static Concrete {
                static OWN: LazyLock<&Concrete> = LazyLock::new(|| {
                    classes::of_dtype(&DType::of::<$ty>()).expect("every number has a class")
                });
                *OWN
            }

            #[inline(always)]
            fn from_weaker($object: &Bound<'_, PyAny>) -> Option<Self> {
                $weaker
            }

            #[inline(always)]
            unsafe fn to_python(self) -> *mut ffi::PyObject {
                // SAFETY: the caller's promise.
                unsafe { ffi::$make(self.into()) }
            }
        }
    )+)+};
}

natives! {
    f64 => PyFloat_FromDouble, |object| float(object).or_else(|| i64::read(object).map(|n| n as f64));
    f32 => PyFloat_FromDouble, |object| {
        let wide = float(object).or_else(|| fitting_int::<i32>(object).map(f64::from))?;
        Some(wide as f32).filter(|narrow| narrow.is_finite())
    };
    i8, i16, i32, i64, u8, u16, u32 => PyLong_FromLongLong, |object| fitting_int(object);
    u64 => PyLong_FromUnsignedLongLong, |object| fitting_int(object);
}

/// `Some(function::<T>(arguments))` for the [`Native`] type `T` that `dtype` is, or else `None`.
macro_rules! with_native {
    ($dtype:expr, $function:ident $arguments:tt) => {
        with_native!($dtype, $function $arguments: f64 i64 f32 i32 u8 i8 i16 u16 u32 u64)
    };
    ($dtype:expr, $function:ident $arguments:tt: $($ty:ident)+) => {
        match $dtype {
            $(dtype if dtype.is(&strida::DType::of::<$ty>()) => Some($function::<$ty> $arguments),)+
            _ => None,
        }
    };
}
pub(crate) use with_native;

/// As [`store`](super::store), for an element that is a machine number.
#[inline(never)]
pub(super) fn store(object: &Bound<'_, PyAny>, out: &mut strida_dtype::ItemMut<'_>) -> bool {
    #[inline(always)]
    fn store_as<T: Native>(object: &Bound<'_, PyAny>, at: *mut u8) -> Option<()> {
        // SAFETY: `at` is an element of the dtype of `T`, which `out` borrows for writing.
        T::read(object).map(|value| unsafe { at.cast::<T>().write_unaligned(value) })
    }
    let at = out.as_mut_ptr();
    with_native!(out.dtype(), store_as(object, at)).flatten().is_some()
}
