//! The C slots of the scalar classes: construction, arithmetic, comparison and hashing.

use std::ffi::c_int;

use pyo3::ffi::{self, PyObject, PyType_Slot};
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::types::{PyBool, PyBytes, PyComplex, PyDict, PyFloat, PyInt, PyString, PyTuple, PyType};
use strida::{Complex, DType, LongDouble, Scalar, Ufunc, ufuncs};
use strida_dtype::Kind;

use super::classes;
use super::native::{Native, with_native};
use super::remembered::{self, single};
use super::{ScalarObject, allocate, from_item, from_value, item_of};
use crate::capi::{self, Get, enter, raw_slot, slot};
use crate::coerce::{any_array, array_as, to_scalar};
use crate::element::{number_of, unpack};
use crate::error::{Result, raise};
use crate::gil::{attach, report_to_python};
use crate::glue::{glue, warn_if_discarding};
use crate::ndarray::NdArray;
use crate::ndarray::operators::{self, arithmetic_slots, compare_op};
use crate::ufunc::{apply, is_ordinary};

type Any<'py> = Bound<'py, PyAny>;

/// The result, if the operands are single values and the engine needs no full call for them.
fn apply_to_singles<'py>(ufunc: &Ufunc, [a, b]: [&Any<'py>; 2]) -> Result<Option<Any<'py>>> {
    let (Some(first), Some(second)) = (single(a), single(b)) else { return Ok(None) };
    report_to_python();
    let result = ufunc.engine().apply_to_singles(&[first, second][..ufunc.nin()])?;
    result.map(|result| from_item(a.py(), result.as_item())).transpose()
}

/// Whether `*` means repetition to `object`, as it does to a list.
fn repeats(object: &Any<'_>) -> bool {
    // SAFETY: the type is alive.
    let has = |slot| !unsafe { ffi::PyType_GetSlot(object.get_type_ptr(), slot) }.is_null();
    has(ffi::Py_sq_repeat) && !has(ffi::Py_nb_multiply)
}

#[inline(always)]
fn arithmetic<'py>(ufunc: &'static Ufunc, a: &Any<'py>, b: &Any<'py>) -> Result<Any<'py>> {
    match b.is_exact_instance_of::<NdArray>() {
        true if super::is_exact(a) => apply_to_array(ufunc, a, b),
        _ => by_remembered_loop(ufunc, a, b),
    }
}

#[inline(never)]
fn apply_to_array<'py>(ufunc: &'static Ufunc, a: &Any<'py>, b: &Any<'py>) -> Result<Any<'py>> {
    apply(ufunc, &[a, b])
}

#[inline(never)]
fn by_remembered_loop<'py>(ufunc: &'static Ufunc, a: &Any<'py>, b: &Any<'py>) -> Result<Any<'py>> {
    remembered::apply(ufunc, a, b).unwrap_or_else(|| arithmetic_with_any(ufunc, a, b))
}

#[inline(never)]
fn arithmetic_with_any<'py>(ufunc: &'static Ufunc, a: &Any<'py>, b: &Any<'py>) -> Result<Any<'py>> {
    let (py, known) = (a.py(), is_ordinary(b));
    if known && let Some(result) = apply_to_singles(ufunc, [a, b])? {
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
    apply(ufunc, &[a, b])
}

/// Whether `scalar` is a longdouble and `other` a mere object. Python has no number to stand in for
/// the scalar, so a loop over objects would only call this operator again.
fn is_left_to_object(scalar: &Any<'_>, other: &Any<'_>) -> Result<bool> {
    Ok(item_of(scalar).is_some_and(|item| item.dtype().is_long_double())
        && (other.is_none()
            || !is_ordinary(other)
                && glue!(scalar.py(), _protocols.is_mere_object)?.call1((other,))?.is_truthy()?))
}

/// `scalar.item()`.
fn to_builtin<'py>(scalar: &Any<'py>) -> Result<Any<'py>> {
    match item_of(scalar) {
        Some(item) => unpack(scalar.py(), item),
        None => Ok(scalar.call_method0("item")?),
    }
}

/// The Python number that `int()` and `float()` convert.
fn real<'py>(scalar: &Any<'py>) -> Result<Any<'py>> {
    let value = to_builtin(scalar)?;
    match item_of(scalar).filter(|_| value.is_instance_of::<PyComplex>()) {
        Some(item) => {
            warn_if_discarding(scalar.py(), item.dtype(), &DType::of::<f64>())?;
            Ok(value.getattr("real")?)
        }
        None => Ok(value),
    }
}

fn power<'py>(a: &Any<'py>, b: &Any<'py>, modulus: &Any<'py>) -> Result<Any<'py>> {
    match modulus.is_none() {
        true => arithmetic(&ufuncs::POWER, a, b),
        false => Ok(a.py().NotImplemented().into_bound(a.py())),
    }
}

#[inline(never)]
fn unary<'py>(ufunc: &'static Ufunc, scalar: &Any<'py>) -> Result<Any<'py>> {
    remembered::apply(ufunc, scalar, scalar).unwrap_or_else(|| {
        apply_to_singles(ufunc, [scalar; 2])?.map_or_else(|| apply(ufunc, &[scalar]), Ok)
    })
}

/// `int(scalar)` or `float(scalar)`.
fn convert<'py, T: pyo3::PyTypeInfo>(scalar: &Any<'py>) -> Result<Any<'py>> {
    let value = real(scalar)?;
    match value.is_exact_instance_of::<T>() {
        true => Ok(value),
        false => Ok(scalar.py().get_type::<T>().call1((value,))?),
    }
}

fn to_str<'py>(scalar: &Any<'py>) -> Result<Any<'py>> {
    let (py, mut text, item) = (scalar.py(), String::with_capacity(32), item_of(scalar));
    match item {
        Some(item) => item.format(&mut text)?,
        None => any_array(scalar)?.get().array().item_at(())?.format(&mut text)?,
    }
    let is_narrow = |dtype: &DType| dtype.holds::<f32>() || dtype.holds::<strida::f16>();
    if item.is_some_and(|item| is_narrow(item.dtype())) && text.contains('+') {
        return Ok(glue!(py, _scalars.narrow_float_text)?.call1((scalar, text))?);
    }
    Ok(PyString::new(py, &text).into_any())
}

#[inline(always)]
fn compare<'py>(a: &Any<'py>, b: &Any<'py>, op: CompareOp) -> Result<Any<'py>> {
    remembered::apply(operators::comparison(op), a, b).unwrap_or_else(|| compare_slowly(a, b, op))
}

#[inline(never)]
fn compare_slowly<'py>(a: &Any<'py>, b: &Any<'py>, op: CompareOp) -> Result<Any<'py>> {
    // Even "not a time", whose Python value is `None`, differs from it.
    if b.is_none() && matches!(op, CompareOp::Eq | CompareOp::Ne) {
        return Ok(PyBool::new(a.py(), matches!(op, CompareOp::Ne)).to_owned().into_any());
    }
    if b.is_none() && is_left_to_object(a, b)? {
        return Ok(a.py().NotImplemented().into_bound(a.py()));
    }
    if is_ordinary(b)
        && let Some(result) = apply_to_singles(operators::comparison(op), [a, b])?
    {
        return Ok(result);
    }
    attach(|_| compare_with_any(a, b, op))
}

/// A number meets an object that is no array as Python's own number would.
fn compare_with_any<'py>(a: &Any<'py>, b: &Any<'py>, op: CompareOp) -> Result<Any<'py>> {
    if b.is_instance_of::<NdArray>() && !b.is_exact_instance_of::<NdArray>() {
        // Beside an array, Python gives the comparison of a subclass the first try.
        return Ok(any_array(a)?.rich_compare(b, op)?);
    }
    let is_number = item_of(a).is_some_and(|item| item.dtype().kind().is_numeric());
    if is_number
        && !is_ordinary(b)
        && glue!(a.py(), _protocols.is_mere_object)?.call1((b,))?.is_truthy()?
    {
        return match operators::defers(a, b, false)? || is_left_to_object(a, b)? {
            true => Ok(a.py().NotImplemented().into_bound(a.py())),
            false => Ok(to_builtin(a)?.rich_compare(b, op)?),
        };
    }
    operators::compare(a, b, op)
}

fn to_bool(scalar: &Any<'_>) -> Result<bool> {
    match item_of(scalar).and_then(|item| item.to_number()) {
        Some(number) => Ok(number.to_complex() != strida::c128::ZERO),
        None => Ok(any_array(scalar)?.is_truthy()?),
    }
}

fn hash(scalar: &Any<'_>) -> Result<isize> {
    match item_of(scalar).is_some_and(|item| item.is_missing()) {
        // As with Python's NaN, each object has a hash of its own.
        true => Ok((scalar.as_ptr().addr() >> 4) as isize),
        false => Ok(to_builtin(scalar)?.hash()?),
    }
}

/// `scalar.item()`, for a number or a time.
#[pyfunction]
pub fn _scalar_item<'py>(scalar: &Any<'py>) -> Result<Any<'py>> {
    match item_of(scalar) {
        Some(item) => unpack(scalar.py(), item),
        None => raise!(PyTypeError, "{} is not a number or a time", crate::glue::type_name(scalar)),
    }
}

/// # Safety
/// `view` points to room for a `Py_buffer`.
unsafe fn get_buffer(scalar: &Any<'_>, view: *mut ffi::Py_buffer, flags: c_int) -> Result<()> {
    let array = any_array(scalar)?;
    array.get().forbid_writing();
    // SAFETY: the caller's promise.
    match unsafe { ffi::PyObject_GetBuffer(array.as_ptr(), view, flags) } {
        0 => Ok(()),
        _ => Err(crate::error::fetch(scalar.py())),
    }
}

unsafe extern "C" fn new(
    class: *mut PyObject,
    args: *mut PyObject,
    keywords: *mut PyObject,
) -> *mut PyObject {
    // SAFETY: the interpreter holds the GIL, and passes a type and a tuple, and a dict or null.
    unsafe {
        enter(|py| {
            let [class, args] = [class, args].map(|object| Borrowed::from_ptr(py, object));
            let keywords = Borrowed::from_ptr_or_opt(py, keywords);
            let keywords = keywords.map(|all| all.to_owned().cast_into_unchecked::<PyDict>());
            construct(
                &class.cast_unchecked(),
                &args.cast_unchecked(),
                keywords.filter(|all| !all.is_empty()),
            )
        })
    }
}

fn construct<'py>(
    class: &Bound<'py, PyType>,
    args: &Bound<'py, PyTuple>,
    keywords: Option<Bound<'py, PyDict>>,
) -> Result<Any<'py>> {
    let py = class.py();
    let Some(concrete) = classes::above(class.as_type_ptr()) else {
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
        (2, None) if dtype.is_long_double() && dtype.kind() == Kind::Complex => {
            let part = |index| -> Result<LongDouble> {
                let part = args.get_item(index)?;
                if part.is_none() {
                    raise!(PyTypeError, "the parts of {dtype} must be real numbers, not None");
                }
                Ok(to_scalar(&part, &DType::of::<LongDouble>())?.item()?)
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
#[inline(never)]
unsafe extern "C" fn dealloc<const TIME: bool>(scalar: *mut PyObject) {
    // SAFETY: the interpreter passes the last reference to an instance of such a class.
    unsafe {
        if TIME {
            drop((*scalar.cast::<ScalarObject>()).unit.take());
        }
        capi::free(scalar);
    }
}

/// The `int` or the `float` of the same value.
unsafe extern "C" fn builtin<T: Native>(x: *mut PyObject) -> *mut PyObject {
    // SAFETY: the interpreter passes an instance of this class or a subclass, which has its value there.
    unsafe { (&raw const (*x.cast::<ScalarObject>()).value).cast::<T>().read().to_python() }
}

/// Whether a scalar that holds a `T` is not zero.
unsafe extern "C" fn is_nonzero<T: Copy + Default + PartialEq>(x: *mut PyObject) -> c_int {
    // SAFETY: as in `builtin`.
    let value = unsafe { (&raw const (*x.cast::<ScalarObject>()).value).cast::<T>().read() };
    (value != T::default()).into()
}

/// As [`new`], converting a Python number that fits a `T` directly.
unsafe extern "C" fn new_native<T: Native>(
    class: *mut PyObject,
    args: *mut PyObject,
    keywords: *mut PyObject,
) -> *mut PyObject {
    // SAFETY: the interpreter holds the GIL, and passes a type and a tuple, and a dict or null.
    unsafe {
        let py = Python::assume_attached();
        if class == T::concrete().class.as_ptr()
            && keywords.is_null()
            && ffi::PyTuple_Size(args) == 1
            && let Some(value) = T::read(&Borrowed::from_ptr(py, ffi::PyTuple_GetItem(args, 0)))
        {
            return enter(|py| from_value(py, T::concrete(), (&raw const value).cast()));
        }
        new(class, args, keywords)
    }
}

unsafe extern "C" fn dealloc_native<T: Native>(scalar: *mut PyObject) {
    // SAFETY: the interpreter holds the GIL, and passes the last reference to a `T`. One of no
    // subclass is a header and eight bytes.
    unsafe {
        let (py, own) = (Python::assume_attached(), T::concrete());
        if ffi::Py_TYPE(scalar) != own.class.as_ptr().cast() || !own.dead.push(py, scalar) {
            dealloc::<false>(scalar);
        }
    }
}

/// The slots that all scalars inherit.
pub fn generic() -> Vec<PyType_Slot> {
    let mut slots = vec![
        slot!(Py_nb_power, |a: PyAny, b: PyAny, modulus: PyAny| power(a, b, modulus)),
        slot!(Py_nb_int, |scalar: PyAny| convert::<PyInt>(scalar)),
        slot!(Py_nb_float, |scalar: PyAny| convert::<PyFloat>(scalar)),
        slot!(Py_nb_bool -> c_int, |scalar: PyAny| to_bool(scalar)),
        slot!(Py_tp_richcompare, |a: PyAny, b: PyAny; op: c_int| compare(a, b, compare_op(op))),
        slot!(Py_tp_hash -> isize, |scalar: PyAny| hash(scalar)),
        slot!(Py_tp_str, |scalar: PyAny| to_str(scalar)),
        raw_slot!(Py_tp_new, new),
    ];
    slots.extend(arithmetic_slots!(arithmetic, unary));
    slots
}

fn native_slots<T: Native>() -> Vec<PyType_Slot> {
    let mut slots =
        vec![raw_slot!(Py_tp_new, new_native::<T>), raw_slot!(Py_tp_dealloc, dealloc_native::<T>)];
    slots.push(raw_slot!(Py_nb_bool, is_nonzero::<T>));
    slots.extend(match T::KIND.is_integer() {
        true => vec![raw_slot!(Py_nb_index, builtin::<T>), raw_slot!(Py_nb_int, builtin::<T>)],
        false => vec![raw_slot!(Py_nb_float, builtin::<T>)],
    });
    slots
}

/// The slots of a class whose instances hold a value of `dtype`.
pub fn concrete(dtype: &DType) -> Vec<PyType_Slot> {
    if dtype.time_unit().is_some() {
        return vec![raw_slot!(Py_tp_new, new), raw_slot!(Py_tp_dealloc, dealloc::<true>)];
    }
    let mut slots = with_native!(dtype, native_slots()).unwrap_or_else(|| {
        vec![raw_slot!(Py_tp_new, new), raw_slot!(Py_tp_dealloc, dealloc::<false>)]
    });
    slots.extend((dtype.kind() == Kind::Bool).then_some(raw_slot!(Py_nb_bool, is_nonzero::<u8>)));
    slots.push(
        slot!(Py_bf_getbuffer -> c_int, |scalar: PyAny; view: *mut ffi::Py_buffer, flags: c_int| {
            // SAFETY: the interpreter passes room for a view.
            unsafe { get_buffer(scalar, view, flags) }
        }),
    );
    slots
}
