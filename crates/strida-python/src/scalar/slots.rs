//! The C slots of the scalar classes: construction, arithmetic, comparison and hashing.

use std::ffi::{c_int, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null_mut;

use pyo3::ffi::{self, PyObject, PyType_Slot};
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::types::{PyBool, PyBytes, PyComplex, PyDict, PyFloat, PyInt, PyString, PyTuple, PyType};
use strida::{Complex, DType, Scalar, ufuncs};
use strida_dtype::{Extended, Kind};
use strida_ufunc::Single;

use super::classes::classes;
use super::native::{Native, with_native};
use super::{Layout, SPARES, allocate, from_item, item_of, small};
use crate::coerce::{any_array, array_as, to_scalar};
use crate::element::{number_of, unpack};
use crate::error::{Error, Result, exception, raise};
use crate::gil::report_to_python;
use crate::glue::{glue, warn_if_discarding};
use crate::ndarray::operators::{self, BINARY, UNARY};
use crate::ufunc::is_ordinary;

type Any<'py> = Bound<'py, PyAny>;

/// Runs a slot's body on its arguments, and turns a failure into a raised exception and `failed`.
///
/// # Safety
/// The pointers are live objects.
#[inline(always)]
unsafe fn enter<const N: usize, T>(
    objects: [*mut PyObject; N],
    failed: T,
    body: impl for<'py> FnOnce([&Any<'py>; N]) -> Result<T>,
) -> T {
    // SAFETY: the interpreter calls a slot with the GIL held.
    let py = unsafe { Python::assume_attached() };
    // SAFETY: the caller's promise.
    let objects = objects.map(|object| unsafe { Borrowed::from_ptr(py, object) });
    let outcome = catch_unwind(AssertUnwindSafe(|| body(objects.each_ref().map(|o| &**o))));
    let bug = |_| Err(exception!(PySystemError, "an internal error in strida"));
    outcome.unwrap_or_else(bug).unwrap_or_else(|error| {
        restore(error);
        failed
    })
}

/// What a slot returns for `result`.
#[inline(always)]
pub fn into_raw(result: Result<Any<'_>>) -> *mut PyObject {
    result.map(Bound::into_ptr).unwrap_or_else(|error| {
        restore(error);
        null_mut()
    })
}

/// Raises `error` in the interpreter.
#[cold]
fn restore(error: Error) {
    Python::attach(|py| PyErr::from(error).restore(py));
}

/// As [`enter`], for the slots that return an object.
#[inline(always)]
pub unsafe fn object_slot<const N: usize>(
    objects: [*mut PyObject; N],
    body: impl for<'py> FnOnce([&Any<'py>; N]) -> Result<Any<'py>>,
) -> *mut PyObject {
    // SAFETY: the caller's promise.
    unsafe { enter(objects, null_mut(), |objects| body(objects).map(Bound::into_ptr)) }
}

/// Defines slots whose arguments are all objects.
macro_rules! slots {
    ($(fn $name:ident $(<const $index:ident>)? ($($arg:ident),+) $body:block)+) => {$(
        #[inline(never)]
        pub unsafe extern "C" fn $name $(<const $index: usize>)? ($($arg: *mut PyObject),+) -> *mut PyObject {
            // SAFETY: the interpreter passes live objects.
            unsafe { object_slot([$($arg),+], |[$($arg),+]| $body) }
        }
    )+};
}

fn single<'a>(object: &'a Any<'_>) -> Option<Single<'a>> {
    match number_of(object) {
        Some(strida::Number::BigInt(_)) => None,
        number => number.map(Single::Number).or_else(|| item_of(object).map(Single::Item)),
    }
}

/// The result, if the operands are single values and the engine has a quick way with them.
fn quickly<'py, const N: usize>(
    ufunc: &strida::Ufunc,
    operands: [&Any<'py>; N],
) -> Result<Option<Any<'py>>> {
    let singles = operands.map(single);
    if singles.iter().any(Option::is_none) {
        return Ok(None);
    }
    report_to_python();
    let result =
        ufunc.engine().apply_to_singles(&singles.map(|single| single.expect("checked")))?;
    result.map(|result| from_item(operands[0].py(), result.as_item())).transpose()
}

/// Whether `*` means repetition to `object`, as it does to a list.
fn repeats(object: &Any<'_>) -> bool {
    // SAFETY: the type is alive.
    let has = |slot| !unsafe { ffi::PyType_GetSlot(object.get_type_ptr(), slot) }.is_null();
    has(ffi::Py_sq_repeat) && !has(ffi::Py_nb_multiply)
}

fn arithmetic<'py>(ufunc: &'static strida::Ufunc, a: &Any<'py>, b: &Any<'py>) -> Result<Any<'py>> {
    let (py, known) = (a.py(), is_ordinary(b));
    if known && let Some(result) = quickly(ufunc, [a, b])? {
        return Ok(result);
    }
    let overrides = !known && super::is_scalar(a) && operators::defers(a, b, false)?;
    let is_text = a.is_instance_of::<PyString>() || a.is_instance_of::<PyBytes>();
    let is_for_sequence = match ufunc.name() {
        "add" => is_text,
        "multiply" => repeats(a) || repeats(b),
        _ => false,
    };
    if overrides || is_for_sequence || is_left_to_object(a, b)? || is_left_to_object(b, a)? {
        return Ok(py.NotImplemented().into_bound(py));
    }
    fully(ufunc, &[a, b])
}

/// Whether `scalar` is a longdouble and `other` a mere object. Python has no number to stand in for
/// the scalar, so a loop over objects would only call this operator again.
fn is_left_to_object(scalar: &Any<'_>, other: &Any<'_>) -> Result<bool> {
    Ok(item_of(scalar).is_some_and(|item| item.dtype().is_long_double())
        && !is_ordinary(other)
        && glue!(scalar.py(), _protocols.is_mere_object)?.call1((other,))?.is_truthy()?)
}

/// Calls the ufunc. PyO3 is told of the GIL, so that it frees objects at once.
fn fully<'py>(ufunc: &strida::Ufunc, operands: &[&Any<'py>]) -> Result<Any<'py>> {
    Python::attach(|_| crate::ufunc::apply(ufunc, operands))
}

fn plain<'py>(scalar: &Any<'py>) -> Result<Any<'py>> {
    match item_of(scalar) {
        Some(item) => unpack(scalar.py(), item),
        None => Ok(scalar.call_method0("item")?),
    }
}

/// The Python number that `int()` and `float()` convert.
fn real<'py>(scalar: &Any<'py>) -> Result<Any<'py>> {
    let value = plain(scalar)?;
    match item_of(scalar).filter(|_| value.is_instance_of::<PyComplex>()) {
        Some(item) => {
            warn_if_discarding(scalar.py(), item.dtype(), &DType::of::<f64>())?;
            Ok(value.getattr("real")?)
        }
        None => Ok(value),
    }
}

slots! {
    fn binary<const OP>(a, b) {
        arithmetic(BINARY[OP], a, b)
    }

    fn power(a, b, modulus) {
        match modulus.is_none() {
            true => arithmetic(&ufuncs::POWER, a, b),
            false => Ok(a.py().NotImplemented().into_bound(a.py())),
        }
    }

    fn unary<const OP>(x) {
        quickly(UNARY[OP], [x])?.map_or_else(|| fully(UNARY[OP], &[x]), Ok)
    }

    fn int(x) {
        let value = real(x)?;
        match value.is_exact_instance_of::<PyInt>() {
            true => Ok(value),
            false => Ok(x.py().get_type::<PyInt>().call1((value,))?),
        }
    }

    fn float(x) {
        let value = real(x)?;
        match value.is_exact_instance_of::<PyFloat>() {
            true => Ok(value),
            false => Ok(x.py().get_type::<PyFloat>().call1((value,))?),
        }
    }

    fn text(x) {
        let mut text = String::new();
        any_array(x)?.get().array().item_at(())?.format(&mut text)?;
        Ok(PyString::new(x.py(), &text).into_any())
    }
}

#[inline(never)]
pub unsafe extern "C" fn compare(a: *mut PyObject, b: *mut PyObject, op: c_int) -> *mut PyObject {
    let op = CompareOp::from_raw(op).unwrap_or(CompareOp::Eq);
    // SAFETY: the interpreter passes live objects.
    unsafe {
        object_slot([a, b], |[a, b]| {
            // Even "not a time", whose Python value is `None`, differs from it.
            if b.is_none() && matches!(op, CompareOp::Eq | CompareOp::Ne) {
                return Ok(PyBool::new(a.py(), matches!(op, CompareOp::Ne)).to_owned().into_any());
            }
            if is_ordinary(b)
                && let Some(result) = quickly(operators::comparison(op), [a, b])?
            {
                return Ok(result);
            }
            Python::attach(|_| compare_fully(a, b, op))
        })
    }
}

/// A number meets an object that is no array as Python's own number would.
fn compare_fully<'py>(a: &Any<'py>, b: &Any<'py>, op: CompareOp) -> Result<Any<'py>> {
    let is_number = item_of(a).is_some_and(|item| item.dtype().kind().is_numeric());
    if is_number
        && !is_ordinary(b)
        && glue!(a.py(), _protocols.is_mere_object)?.call1((b,))?.is_truthy()?
    {
        return match operators::defers(a, b, false)? || is_left_to_object(a, b)? {
            true => Ok(a.py().NotImplemented().into_bound(a.py())),
            false => Ok(plain(a)?.rich_compare(b, op)?),
        };
    }
    operators::compare(a, b, op)
}

unsafe extern "C" fn truth(x: *mut PyObject) -> c_int {
    let is_true = |[x]: [&Any<'_>; 1]| match item_of(x).and_then(|item| item.to_number()) {
        Some(number) => Ok(c_int::from(number.to_complex() != strida::c128::ZERO)),
        None => Ok(any_array(x)?.is_truthy()?.into()),
    };
    // SAFETY: the interpreter passes a live object.
    unsafe { enter([x], -1, is_true) }
}

pub unsafe extern "C" fn hash(x: *mut PyObject) -> ffi::Py_hash_t {
    let hash = |[x]: [&Any<'_>; 1]| match item_of(x).is_some_and(|item| item.is_missing()) {
        // As with Python's NaN, each object has a hash of its own.
        true => Ok((x.as_ptr().addr() >> 4) as isize),
        false => Ok(plain(x)?.hash()?),
    };
    // SAFETY: the interpreter passes a live object.
    unsafe { enter([x], -1, hash) }
}

/// `scalar.item()`, for a number or a time.
#[pyfunction]
pub fn _scalar_item<'py>(scalar: &Any<'py>) -> Result<Any<'py>> {
    match item_of(scalar) {
        Some(item) => unpack(scalar.py(), item),
        None => raise!(PyTypeError, "{} is not a number or a time", crate::glue::type_name(scalar)),
    }
}

unsafe extern "C" fn buffer(x: *mut PyObject, view: *mut ffi::Py_buffer, flags: c_int) -> c_int {
    let export = |[x]: [&Any<'_>; 1]| {
        let array = any_array(x)?;
        array.get().forbid_writing();
        // SAFETY: the interpreter passes room for a view.
        Ok(unsafe { ffi::PyObject_GetBuffer(array.as_ptr(), view, flags) })
    };
    // SAFETY: the interpreter passes a live object.
    unsafe { enter([x], -1, export) }
}

pub unsafe extern "C" fn new(
    class: *mut ffi::PyTypeObject,
    args: *mut PyObject,
    keywords: *mut PyObject,
) -> *mut PyObject {
    // SAFETY: the interpreter passes a type and a tuple, and a dict or null.
    unsafe {
        object_slot([class.cast(), args], |[class, args]| {
            let keywords = Borrowed::from_ptr_or_opt(class.py(), keywords);
            let keywords = keywords.map(|all| all.to_owned().cast_into_unchecked::<PyDict>());
            construct(class.cast()?, args.cast()?, keywords.filter(|all| !all.is_empty()))
        })
    }
}

fn construct<'py>(
    class: &Bound<'py, PyType>,
    args: &Bound<'py, PyTuple>,
    keywords: Option<Bound<'py, PyDict>>,
) -> Result<Any<'py>> {
    let py = class.py();
    let Some(concrete) = classes().above(class.as_type_ptr()) else {
        raise!(PyTypeError, "cannot create '{}' instances", class.fully_qualified_name()?);
    };
    let dtype = &concrete.dtype;
    let value = match (args.len(), keywords) {
        (_, keywords) if concrete.is_time => {
            let make = glue!(py, _scalars.time_array)?;
            make.call((dtype.kind().code(), args), keywords.as_ref())?
        }
        (0, None) => PyInt::new(py, 0).into_any(),
        (1, None) => args.get_item(0)?,
        (2, None) if dtype.holds::<Complex<Extended>>() => {
            let part = |index| -> Result<Extended> {
                Ok(to_scalar(&args.get_item(index)?, &DType::of::<Extended>())?.item()?)
            };
            from_item(py, Scalar::new(Complex::new(part(0)?, part(1)?)).as_item())?
        }
        (2, None) if dtype.kind() == Kind::Complex => {
            let (real, imaginary) = args.extract()?;
            PyComplex::from_doubles(py, real, imaginary).into_any()
        }
        _ => raise!(PyTypeError, "{dtype}() takes at most 1 argument, by position"),
    };
    let one: Scalar = match number_of(&value) {
        Some(_) => to_scalar(&value, dtype)?,
        None => {
            // An array is cast, where a value would be checked.
            let value =
                if item_of(&value).is_some() { any_array(&value)?.into_any() } else { value };
            let array = array_as(&value, Some(dtype))?;
            if array.get().array().ndim() > 0 {
                return Ok(array.into_any());
            }
            array.get().array().to_scalar()?
        }
    };
    if dtype.kind() == Kind::Bool {
        return from_item(py, one.as_item());
    }
    // SAFETY: `above` found the concrete class among the bases of `class`.
    unsafe { allocate(class, concrete, one.as_item()) }
}

/// Frees a number, or with `TIME` a time.
pub unsafe extern "C" fn free<const TIME: bool>(scalar: *mut PyObject) {
    // SAFETY: the interpreter passes the last reference to an instance of such a class.
    unsafe {
        if TIME {
            drop((*scalar.cast::<Layout>()).unit.take());
        }
        let class = ffi::Py_TYPE(scalar);
        let free = ffi::PyType_GetSlot(class, ffi::Py_tp_free);
        std::mem::transmute::<*mut c_void, ffi::freefunc>(free)(scalar.cast());
        ffi::Py_DECREF(class.cast());
    }
}

/// The `int` or the `float` of the same value.
unsafe extern "C" fn builtin<T: Native>(x: *mut PyObject) -> *mut PyObject {
    // SAFETY: the interpreter passes an instance of this class or a subclass, which has its value there.
    unsafe { (&raw const (*x.cast::<Layout>()).value).cast::<T>().read().to_python() }
}

/// As [`new`], converting a Python number that fits a `T` directly.
unsafe extern "C" fn new_native<T: Native>(
    class: *mut ffi::PyTypeObject,
    args: *mut PyObject,
    keywords: *mut PyObject,
) -> *mut PyObject {
    // SAFETY: the interpreter holds the GIL, and passes a type and a tuple, and a dict or null.
    unsafe {
        let py = Python::assume_attached();
        if class.cast() == T::concrete().class.as_ptr()
            && keywords.is_null()
            && ffi::PyTuple_Size(args) == 1
            && let Some(value) = T::read(&Borrowed::from_ptr(py, ffi::PyTuple_GetItem(args, 0)))
        {
            return into_raw(small(py, T::concrete(), value));
        }
        new(class, args, keywords)
    }
}

unsafe extern "C" fn free_native<T: Native>(scalar: *mut PyObject) {
    // SAFETY: the interpreter holds the GIL, and passes the last reference to a `T`. One of no
    // subclass is a header and eight bytes.
    unsafe {
        let class = ffi::Py_TYPE(scalar).cast();
        if class == T::concrete().class.as_ptr() && SPARES.keep(Python::assume_attached(), scalar) {
            ffi::Py_DECREF(class);
        } else {
            free::<false>(scalar);
        }
    }
}

macro_rules! table {
    ($($slot:ident: $function:expr),+ $(,)?) => {
        vec![$(PyType_Slot { slot: ffi::$slot, pfunc: $function as *mut c_void }),+]
    };
}

/// The slots that all scalars inherit. The numbers are places in [`BINARY`] and [`UNARY`].
pub fn generic() -> Vec<PyType_Slot> {
    table! {
        Py_nb_add: binary::<0>,
        Py_nb_subtract: binary::<1>,
        Py_nb_multiply: binary::<2>,
        Py_nb_true_divide: binary::<3>,
        Py_nb_floor_divide: binary::<4>,
        Py_nb_remainder: binary::<5>,
        Py_nb_divmod: binary::<6>,
        Py_nb_lshift: binary::<7>,
        Py_nb_rshift: binary::<8>,
        Py_nb_and: binary::<9>,
        Py_nb_or: binary::<10>,
        Py_nb_xor: binary::<11>,
        Py_nb_power: power,
        Py_nb_negative: unary::<0>,
        Py_nb_positive: unary::<1>,
        Py_nb_absolute: unary::<2>,
        Py_nb_invert: unary::<3>,
        Py_nb_int: int,
        Py_nb_float: float,
        Py_nb_bool: truth,
        Py_tp_richcompare: compare,
        Py_tp_hash: hash,
        Py_tp_str: text,
        Py_tp_new: new,
    }
}

fn slots_of<T: Native>() -> Vec<PyType_Slot> {
    let mut slots = table! { Py_tp_new: new_native::<T>, Py_tp_dealloc: free_native::<T> };
    slots.extend(match T::KIND.is_integer() {
        true => table! { Py_nb_index: builtin::<T>, Py_nb_int: builtin::<T> },
        false => table! { Py_nb_float: builtin::<T> },
    });
    slots
}

/// The slots of a class whose instances hold a value of `dtype`.
pub fn concrete(dtype: &DType) -> Vec<PyType_Slot> {
    let mut slots = with_native!(dtype, slots_of()).unwrap_or_else(|| match dtype.time_unit() {
        Some(_) => table! { Py_tp_new: new, Py_tp_dealloc: free::<true> },
        None => table! { Py_tp_new: new, Py_tp_dealloc: free::<false> },
    });
    if dtype.time_unit().is_none() {
        slots.extend(table! { Py_bf_getbuffer: buffer });
    }
    slots
}
