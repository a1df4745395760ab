//! The class of the public functions that `__array_function__` can take over.
//!
//! A call whose arguments are all of classes that override nothing goes straight to the
//! implementation, with no tuple or dict made for it. Any other goes to the rules in `_dispatch.py`.

use std::ffi::{CStr, c_int, c_ulong, c_void};
use std::mem::offset_of;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use pyo3::ffi::{self, PyObject};
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyCFunction, PyDict, PyList, PyTuple, PyType};
use smallvec::SmallVec;

use crate::capi::fields::tuple_items;
use crate::capi::{
    self, Exact, Get, Instance, Member, Spec, class, enter, instantiate, members, raw_slot,
    table_slot,
};
use crate::dtype::PyDType;
use crate::error::{Result, raise};
use crate::gil::attach;
use crate::glue::glue;
use crate::ufunc::is_ordinary;

type Any<'py> = Bound<'py, PyAny>;
type Vectorcall = ffi::PyCFunctionFastWithKeywords;

/// Sequences that nest deeper are left to the rules.
const MOST_DEPTH: usize = 4;
/// `Py_TPFLAGS_HAVE_VECTORCALL`. Python 3.11 has it too, though not in its stable API.
const HAS_VECTORCALL: c_ulong = 1 << 11;

/// The C function of `operator.call`, and its module. It stands in for `PyObject_Vectorcall`, which the
/// stable API of Python 3.11 lacks.
static CALL: PyOnceLock<(Vectorcall, Py<PyAny>)> = PyOnceLock::new();

#[repr(C)]
struct Dispatcher {
    entry: Vectorcall,
    /// The interpreter sets these two.
    attributes: AtomicPtr<PyObject>,
    weak_references: AtomicPtr<PyObject>,
    implementation: Py<PyAny>,
    /// Whether the items of sequences can take a call over too.
    looks_inside: bool,
}

class!(Dispatcher);

impl Dispatcher {
    #[inline(always)]
    fn is_ordinary(&self, value: &Any<'_>) -> bool {
        match is_ordinary(value) {
            true => !self.looks_inside || has_ordinary_items(value, MOST_DEPTH),
            false => is_option(value),
        }
    }
}

fn has_ordinary_items(value: &Any<'_>, depth: usize) -> bool {
    let holds =
        |item: &Any<'_>| depth > 0 && is_ordinary(item) && has_ordinary_items(item, depth - 1);
    match value.exact::<PyList>() {
        Some(list) => list.iter().all(|item| holds(&item)),
        None => value.exact().is_none_or(|tuple| tuple_items(tuple).iter().all(holds)),
    }
}

/// Whether `value` is a class, a dtype or the mark of a missing argument.
fn is_option(value: &Any<'_>) -> bool {
    value.is_exact_instance_of::<PyType>()
        || value.is_exact_instance_of::<PyDType>()
        || glue!(value.py(), _ufunc._NoValue).is_ok_and(|missing| value.is(missing))
}

/// The top bit of `count` is a flag.
unsafe extern "C" fn call(
    this: *mut PyObject,
    args: *const *mut PyObject,
    count: isize,
    names: *mut PyObject,
) -> *mut PyObject {
    // SAFETY: the interpreter holds the GIL, and makes a vectorcall of an instance. It has `count`
    // arguments, and then one for each of a tuple of names. A `Bound` is a pointer.
    unsafe {
        enter(|py| {
            let this = Borrowed::from_ptr(py, this).cast_unchecked::<Dispatcher>();
            let (count, tuple) = (count & isize::MAX, Borrowed::from_ptr_or_opt(py, names));
            let keywords =
                tuple.as_ref().map_or(&[][..], |it| tuple_items(Bound::cast_unchecked(it)));
            let values: &[Any<'_>] = match count as usize + keywords.len() {
                0 => &[],
                len => std::slice::from_raw_parts(args.cast(), len),
            };
            let own = Get::get(&*this);
            if !values.iter().all(|value| own.is_ordinary(value)) {
                return attach(|_| call_with_any(&this, values.split_at(count as usize), keywords));
            }
            let mut all = SmallVec::<[_; 12]>::new();
            all.push(own.implementation.as_ptr());
            values.iter().for_each(|value| all.push(value.as_ptr()));
            let (call, module) = CALL.get(py).expect("importing the module sets it");
            let made = call(module.as_ptr(), all.as_ptr(), count + 1, names);
            Ok(Bound::from_owned_ptr_or_err(py, made)?)
        })
    }
}

#[cold]
fn call_with_any<'py>(
    function: &Bound<'py, Dispatcher>,
    (args, values): (&[Any<'py>], &[Any<'py>]),
    names: &[Any<'py>],
) -> Result<Any<'py>> {
    let (py, keywords) = (function.py(), PyDict::new(function.py()));
    names.iter().zip(values).try_for_each(|(name, value)| keywords.set_item(name, value))?;
    Ok(glue!(py, _dispatch.call_with_any)?.call1((function, PyTuple::new(py, args)?, keywords))?)
}

unsafe extern "C" fn call_with_dict(
    this: *mut PyObject,
    args: *mut PyObject,
    keywords: *mut PyObject,
) -> *mut PyObject {
    // SAFETY: the interpreter calls this as a `tp_call`, whose arguments are as those of a `tp_new`.
    unsafe { capi::call_with_dict(call, this, args, keywords) }
}

/// As an attribute of a class, it is a method.
unsafe extern "C" fn bind(
    this: *mut PyObject,
    instance: *mut PyObject,
    _: *mut PyObject,
) -> *mut PyObject {
    // SAFETY: the interpreter holds the GIL, and passes live objects. `instance` may be null.
    unsafe {
        enter(|py| {
            let this = Borrowed::from_ptr(py, this).to_owned();
            match Borrowed::from_ptr_or_opt(py, instance).filter(|it| !it.is_none()) {
                Some(instance) => {
                    Ok(py.import("types")?.call_method1("MethodType", (this, instance))?)
                }
                None => Ok(this),
            }
        })
    }
}

/// # Safety
/// `object` is an instance, whose value stays valid for `'a`.
unsafe fn value_of<'a>(object: *mut PyObject) -> &'a Dispatcher {
    // SAFETY: the caller's promise.
    unsafe { &(*object.cast::<Instance<Dispatcher>>()).value }
}

/// The class needs no `tp_clear`: a cycle also leads through a dict or a function, which have one.
unsafe extern "C" fn traverse(
    object: *mut PyObject,
    visit: ffi::visitproc,
    state: *mut c_void,
) -> c_int {
    // SAFETY: the collector passes a live instance, which holds these references.
    unsafe {
        let own = value_of(object);
        let held = [
            own.implementation.as_ptr(),
            own.attributes.load(Relaxed),
            ffi::Py_TYPE(object).cast(),
        ];
        let mut outcomes = held.into_iter().filter(|it| !it.is_null()).map(|it| visit(it, state));
        outcomes.find(|&outcome| outcome != 0).unwrap_or(0)
    }
}

unsafe extern "C" fn dealloc(object: *mut PyObject) {
    // SAFETY: the interpreter holds the GIL, and passes a dead instance.
    unsafe {
        ffi::PyObject_GC_UnTrack(object.cast());
        ffi::PyObject_ClearWeakRefs(object);
        let own = std::ptr::read(value_of(object));
        ffi::Py_XDECREF(own.attributes.load(Relaxed));
        attach(|_| drop(own));
        capi::free(object);
    }
}

fn new<'py>(
    class: &Bound<'py, PyType>,
    implementation: &Any<'py>,
    looks_inside: bool,
) -> Result<Any<'py>> {
    let (attributes, weak_references) = (AtomicPtr::new(null_mut()), AtomicPtr::new(null_mut()));
    let implementation = implementation.clone().unbind();
    let value =
        Dispatcher { entry: call, attributes, weak_references, implementation, looks_inside };
    instantiate(class, value).map(Bound::into_any)
}

const MEMBERS: &[Member] = members! {
    new "_Dispatcher($cls, implementation, looks_inside)" => new,
    /// A pickle holds only the name.
    def "__reduce__($self)" => |this: &Any<'py>| Ok(this.getattr("__qualname__")?),
};

/// Tells the interpreter where a field of an instance is, or lends Python code one that is an object.
fn field(name: &CStr, type_code: c_int, offset: usize) -> ffi::PyMemberDef {
    let (offset, doc) = (offset_of!(Instance<Dispatcher>, value) + offset, std::ptr::null());
    ffi::PyMemberDef {
        name: name.as_ptr(),
        type_code,
        offset: offset as _,
        flags: ffi::Py_READONLY,
        doc,
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    let py = module.py();
    let function = py.import("_operator")?.getattr("call")?.cast_into::<PyCFunction>()?;
    // SAFETY: it is a built-in function, and its flags give the type of its C function.
    let entry = unsafe {
        if ffi::PyCFunction_GetFlags(function.as_ptr()) != ffi::METH_FASTCALL | ffi::METH_KEYWORDS {
            raise!(PyImportError, "strida needs an interpreter whose `operator.call` is CPython's");
        }
        std::mem::transmute::<Option<ffi::PyCFunction>, Option<Vectorcall>>(
            ffi::PyCFunction_GetFunction(function.as_ptr()),
        )
    };
    let found = (entry.ok_or_else(capi::mismatch)?, function.getattr("__self__")?.unbind());
    CALL.get_or_init(py, || found);
    let fields = vec![
        field(c"__vectorcalloffset__", ffi::Py_T_PYSSIZET, offset_of!(Dispatcher, entry)),
        field(c"__dictoffset__", ffi::Py_T_PYSSIZET, offset_of!(Dispatcher, attributes)),
        field(c"__weaklistoffset__", ffi::Py_T_PYSSIZET, offset_of!(Dispatcher, weak_references)),
        field(c"_implementation", ffi::Py_T_OBJECT_EX, offset_of!(Dispatcher, implementation)),
    ];
    let slots = vec![
        raw_slot!(Py_tp_call, call_with_dict),
        raw_slot!(Py_tp_descr_get, bind),
        raw_slot!(Py_tp_traverse, traverse),
        raw_slot!(Py_tp_dealloc, dealloc),
        capi::slot!(Py_tp_repr, |this: PyAny| {
            let text =
                format!("<function {} at {:p}>", this.getattr("__qualname__")?, this.as_ptr());
            Ok(pyo3::types::PyString::new(this.py(), &text))
        }),
        table_slot(ffi::Py_tp_members, fields),
    ];
    let attributes = Member::Getter("__dict__", ffi::PyObject_GenericGetDict, "");
    let (flags, members) =
        (ffi::Py_TPFLAGS_HAVE_GC | HAS_VECTORCALL, [MEMBERS, &[attributes]].concat());
    Dispatcher::create_class(
        module,
        Spec { name: "_Dispatcher", flags, slots, members, ..Spec::default() },
    )
}
