//! Tables of methods, attributes and functions.

use std::ffi::{CString, c_char, c_int};
use std::ptr::null_mut;

use pyo3::ffi;
use pyo3::prelude::*;

use super::{Signature, raw_slot};
use crate::error::Result;

/// One row of a table that [`members!`] made.
#[derive(Clone, Copy)]
pub enum Member {
    Function(&'static Signature, ffi::PyCFunctionFastWithKeywords, &'static str),
    Constructor(&'static Signature, ffi::newfunc, &'static str),
    Getter(&'static str, ffi::getter, &'static str),
    Setter(&'static str, ffi::setter),
}

impl Member {
    /// Whether this is a function that takes an instance.
    pub fn is_method(&self) -> bool {
        matches!(self, Self::Function(signature, ..) if signature.has_receiver)
    }
}

/// A table for a class's [`Spec`](super::Spec), or for [`add_to_module`].
///
/// ```text
/// const MEMBERS: &[Member] = members! {
///     /// The docstring.
///     def "astype($self, dtype, order=None, subok=True)" => astype,
///     def unattached "ravel($self, order=None)" => ravel,
///     new "ndarray($cls, shape, dtype=None)" => new,
///     get "shape" => shape,
///     set "shape" => set_shape,
/// };
/// ```
///
/// The Rust function has one parameter for each in the [`Signature`], of a type that implements
/// [`FromArgument`](super::arguments::FromArgument). It returns a `Result` of a type that implements
/// [`IntoPython`](super::IntoPython). The instance is a parameter like any other, so one function can
/// be both a method and a function of a module.
macro_rules! members {
    ($($(#[doc = $doc:literal])* $($kind:ident)+ $text:literal => $function:expr),+ $(,)?) => {
        &[$($crate::capi::members!(@$($kind)+, $text, $function, concat!($($doc, "\n"),*))),+]
    };
    (@def $($mode:ident)?, $text:expr, $function:expr, $doc:expr) => {{
        $crate::capi::members!(@vectorcall $text, $function $(, $mode)?);
        $crate::capi::Member::Function(SIGNATURE, vectorcall, $doc)
    }};
    (@new, $text:expr, $function:expr, $doc:expr) => {{
        $crate::capi::members!(@vectorcall $text, $function);
        unsafe extern "C" fn entry(
            class: *mut pyo3::ffi::PyTypeObject,
            args: *mut pyo3::ffi::PyObject,
            keywords: *mut pyo3::ffi::PyObject,
        ) -> *mut pyo3::ffi::PyObject {
            // SAFETY: the interpreter calls this as a `tp_new`.
            unsafe { $crate::capi::call_with_dict(vectorcall, class.cast(), args, keywords) }
        }
        $crate::capi::Member::Constructor(SIGNATURE, entry, $doc)
    }};
    (@get, $name:expr, $function:expr, $doc:expr) => {{
        unsafe extern "C" fn entry(
            this: *mut pyo3::ffi::PyObject,
            _: *mut std::ffi::c_void,
        ) -> *mut pyo3::ffi::PyObject {
            let function = $function;
            // SAFETY: the interpreter holds the GIL, and passes a live object.
            unsafe {
                $crate::capi::enter(|py| {
                    let value = function(Bound::cast(&Borrowed::from_ptr(py, this))?)?;
                    $crate::capi::IntoPython::into_python(value, py)
                })
            }
        }
        $crate::capi::Member::Getter($name, entry, $doc)
    }};
    (@set, $name:expr, $function:expr, $doc:expr) => {{
        unsafe extern "C" fn entry(
            this: *mut pyo3::ffi::PyObject,
            value: *mut pyo3::ffi::PyObject,
            _: *mut std::ffi::c_void,
        ) -> std::ffi::c_int {
            let function = $function;
            // SAFETY: the interpreter holds the GIL, and passes live objects. `value` may be null.
            unsafe {
                $crate::capi::enter(|py| {
                    let Some(value) = Borrowed::from_ptr_or_opt(py, value) else {
                        $crate::error::raise!(PyAttributeError, "cannot delete '{}'", $name);
                    };
                    $crate::gil::attach(|_| function(Bound::cast(&Borrowed::from_ptr(py, this))?, &*value))
                })
            }
        }
        $crate::capi::Member::Setter($name, entry)
    }};
    (@vectorcall $text:expr, $function:expr $(, $mode:ident)?) => {
        const SIGNATURE: &$crate::capi::Signature = &$crate::capi::Signature::parse($text);
        #[inline(always)]
        fn invoke<'py>(
            call: &$crate::capi::Call<'_, 'py, { SIGNATURE.len }>,
        ) -> $crate::error::Result<pyo3::Bound<'py, pyo3::PyAny>> {
            $crate::capi::Function::invoke($function, call)
        }
        unsafe extern "C" fn vectorcall(
            receiver: *mut pyo3::ffi::PyObject,
            args: *const *mut pyo3::ffi::PyObject,
            count: isize,
            names: *mut pyo3::ffi::PyObject,
        ) -> *mut pyo3::ffi::PyObject {
            // SAFETY: the interpreter holds the GIL, and makes a vectorcall.
            unsafe {
                $crate::capi::enter(|py| {
                    let call = $crate::capi::Call::bind(py, SIGNATURE, (receiver, args, count, names))?;
                    $crate::capi::members!(@run $($mode)?, invoke(&call))
                })
            }
        }
    };
    (@run unattached, $work:expr) => { $work };
    (@run, $work:expr) => { $crate::gil::attach(|_| $work) };
}
pub(crate) use members;

/// A C string that is never freed, since the interpreter keeps pointers to names and docstrings.
pub fn leak(text: &str) -> *const c_char {
    CString::new(text).unwrap_or_default().into_raw()
}

/// A slot that points to `rows`, which get an empty row at their end and are never freed.
pub fn table_slot<T: Default>(slot: c_int, mut rows: Vec<T>) -> ffi::PyType_Slot {
    rows.push(T::default());
    ffi::PyType_Slot { slot, pfunc: rows.leak().as_mut_ptr().cast() }
}

/// The text of a `///` comment.
fn unindent(doc: &str) -> String {
    doc.lines().map(str::trim).collect::<Vec<_>>().join("\n")
}

fn method_def(member: &Member) -> Option<ffi::PyMethodDef> {
    let &Member::Function(signature, function, doc) = member else { return None };
    Some(ffi::PyMethodDef {
        ml_name: leak(signature.name),
        ml_meth: ffi::PyMethodDefPointer { PyCFunctionFastWithKeywords: function },
        // With `METH_COEXIST`, a method replaces the wrapper of a slot of its name.
        ml_flags: ffi::METH_FASTCALL | ffi::METH_KEYWORDS | ffi::METH_COEXIST,
        ml_doc: leak(&signature.docstring(&unindent(doc))),
    })
}

/// The slots that give a class its `members`.
pub(super) fn class_slots(members: &[Member]) -> Vec<ffi::PyType_Slot> {
    let setter = |wanted| {
        members.iter().find_map(|member| match *member {
            Member::Setter(name, set) if name == wanted => Some(set),
            _ => None,
        })
    };
    let (mut slots, mut attributes) = (Vec::new(), Vec::new());
    for member in members {
        match *member {
            Member::Constructor(signature, new, doc) => {
                let doc = leak(&signature.docstring(&unindent(doc)));
                slots.extend([raw_slot!(Py_tp_new, new), raw_slot!(Py_tp_doc, doc)]);
            }
            Member::Getter(name, get, doc) => attributes.push(ffi::PyGetSetDef {
                name: leak(name),
                get: Some(get),
                set: setter(name),
                doc: leak(&unindent(doc)),
                closure: null_mut(),
            }),
            Member::Function(..) | Member::Setter(..) => {}
        }
    }
    slots.push(table_slot(ffi::Py_tp_methods, members.iter().filter_map(method_def).collect()));
    slots.push(table_slot(ffi::Py_tp_getset, attributes));
    slots
}

/// Adds the functions of a table to `module`, without the methods.
pub fn add_to_module(module: &Bound<'_, PyModule>, members: &[Member]) -> Result<()> {
    let name = module.name()?;
    for definition in members.iter().filter(|member| !member.is_method()).filter_map(method_def) {
        // SAFETY: the definition is never freed, and the result is a new reference or null.
        let function = unsafe {
            let definition = Box::leak(Box::new(definition));
            let made = ffi::PyCFunction_NewEx(definition, module.as_ptr(), name.as_ptr());
            Bound::from_owned_ptr_or_err(module.py(), made)
        }?;
        module.add_function(function.cast_into()?)?;
    }
    Ok(())
}
