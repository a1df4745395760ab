//! Type objects, and instances that hold a Rust value.

use std::ffi::{c_uint, c_ulong, c_void};
use std::ptr::null_mut;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::types::{PyTuple, PyType};

use super::members::{Member, class_slots, leak};
use crate::error::{Result, raise};

/// The memory of an instance of a [`Class`].
#[repr(C)]
pub struct Instance<T> {
    header: ffi::PyObject,
    pub value: T,
}

/// A Rust type that the instances of a class hold. [`class!`] implements it.
///
/// # Safety
/// Every instance of the type object is an initialised [`Instance`] of `Self`.
pub unsafe trait Class: pyo3::PyTypeInfo {}

/// Makes `$ty` a [`Class`], with a function `create_class` that makes the type object from a [`Spec`].
macro_rules! class {
    ($ty:ty) => {
        const _: () = {
            use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

            use pyo3::ffi::PyTypeObject;
            use $crate::capi::{Class, Instance, Spec};

            static TYPE: AtomicPtr<PyTypeObject> = AtomicPtr::new(std::ptr::null_mut());

            // SAFETY: importing the module sets the type before any use, and it is never freed.
            unsafe impl pyo3::PyTypeInfo for $ty {
                #[inline(always)]
                fn type_object_raw(_: Python<'_>) -> *mut PyTypeObject {
                    TYPE.load(Relaxed)
                }
            }

            // SAFETY: `create_class` gives the type this size, and its constructor writes the value.
            unsafe impl Class for $ty {}

            impl pyo3::types::DerefToPyAny for $ty {}

            impl $ty {
                fn create_class(module: &Bound<'_, PyModule>, spec: Spec<'_>) -> Result<()> {
                    let class =
                        Spec { size: size_of::<Instance<Self>>(), ..spec }.create(module)?;
                    TYPE.store(class.into_ptr().cast(), Relaxed);
                    Ok(())
                }
            }
        };
    };
}
pub(crate) use class;

/// The Rust value of an object, as PyO3's own `get` gives that of a frozen `#[pyclass]`.
pub trait Get<T> {
    fn get(&self) -> &T;
}

impl<T: Class> Get<T> for Py<T> {
    #[inline(always)]
    fn get(&self) -> &T {
        // SAFETY: the object is a live `Instance`, and nobody takes `&mut` of a live one's value.
        unsafe { &(*self.as_ptr().cast::<Instance<T>>()).value }
    }
}

impl<T: Class> Get<T> for Bound<'_, T> {
    #[inline(always)]
    fn get(&self) -> &T {
        self.as_unbound().get()
    }
}

/// PyO3's `cast_exact` without its error, which counts references to the class.
pub trait Exact<'py> {
    /// The object, if it is of exactly the class `T`.
    fn exact<T: pyo3::PyTypeInfo>(&self) -> Option<&Bound<'py, T>>;
}

impl<'py> Exact<'py> for Bound<'py, PyAny> {
    #[inline(always)]
    fn exact<T: pyo3::PyTypeInfo>(&self) -> Option<&Bound<'py, T>> {
        // SAFETY: the class is checked.
        self.is_exact_instance_of::<T>().then(|| unsafe { self.cast_unchecked() })
    }
}

/// An instance of `class` that holds `value`, without a call of `__new__` or `__init__`.
pub fn instantiate<'py, T: Class>(class: &Bound<'py, PyType>, value: T) -> Result<Bound<'py, T>> {
    let py = class.py();
    // SAFETY: an instance of a subclass starts with an `Instance`. Nothing runs between the
    // allocation and the write, so the collector cannot see the object without its value.
    unsafe {
        if ffi::PyType_IsSubtype(class.as_type_ptr(), T::type_object_raw(py)) == 0 {
            raise!(PyTypeError, "{class} is not a subclass of {}", T::type_object(py));
        }
        let made = ffi::PyType_GenericAlloc(class.as_type_ptr(), 0);
        let made = Bound::from_owned_ptr_or_err(py, made)?;
        (&raw mut (*made.as_ptr().cast::<Instance<T>>()).value).write(value);
        Ok(made.cast_into_unchecked())
    }
}

/// Frees the memory of an object, and releases its class: the end of a `tp_dealloc`.
///
/// # Safety
/// The thread holds the GIL, and `object` is a dead instance of a heap type.
pub unsafe fn free(object: *mut ffi::PyObject) {
    // SAFETY: the caller's promise. Every type has a `tp_free`.
    unsafe {
        let class = ffi::Py_TYPE(object);
        let free = ffi::PyType_GetSlot(class, ffi::Py_tp_free);
        std::mem::transmute::<*mut c_void, ffi::freefunc>(free)(object.cast());
        ffi::Py_DECREF(class.cast());
    }
}

/// The description of a class that Python code may subclass and add attributes to.
#[derive(Default)]
pub struct Spec<'a> {
    pub name: &'a str,
    /// Empty for `object`.
    pub bases: Vec<Py<PyAny>>,
    /// The size of an instance, or 0 to inherit it.
    pub size: usize,
    /// `Py_TPFLAGS_*`, beyond the default ones.
    pub flags: c_ulong,
    pub slots: Vec<ffi::PyType_Slot>,
    pub members: Vec<Member>,
}

impl Spec<'_> {
    /// Makes the class, and adds it to `module`.
    pub fn create<'py>(mut self, module: &Bound<'py, PyModule>) -> Result<Bound<'py, PyType>> {
        let (py, name) = (module.py(), self.name);
        self.slots.extend(class_slots(&self.members));
        self.slots.push(ffi::PyType_Slot::default());
        let mut spec = ffi::PyType_Spec {
            name: leak(&format!("strida.{name}")),
            basicsize: self.size as _,
            itemsize: 0,
            flags: (ffi::Py_TPFLAGS_DEFAULT | ffi::Py_TPFLAGS_BASETYPE | self.flags) as c_uint,
            slots: self.slots.as_mut_ptr(),
        };
        let tuple = PyTuple::new(py, self.bases)?;
        let bases = if tuple.is_empty() { null_mut() } else { tuple.as_ptr() };
        // SAFETY: the slots end with an empty one, and the tables in them are never freed.
        let class = unsafe {
            Bound::from_owned_ptr_or_err(py, ffi::PyType_FromSpecWithBases(&mut spec, bases))
        }?;
        module.add(name, &class)?;
        Ok(class.cast_into()?)
    }
}
