//! The slots of the floats and integers. They answer at once where the operands are machine numbers
//! and nothing is to be reported, and leave the rest to the slots of `generic`.

use std::ffi::{c_int, c_void};

use pyo3::ffi::{self, PyObject, PyType_Slot};
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::types::PyFloat;
use strida_ufunc::engine::Operator;

use super::classes::truth;
use super::native::Native;
use super::slots::{self, table};
use super::{SPARES, small};

type Any<'py> = Bound<'py, PyAny>;

/// The operator at each place of [`BINARY`](crate::ndarray::operators::BINARY).
const fn operator(place: usize) -> Operator {
    match place {
        0 => Operator::Add,
        1 => Operator::Subtract,
        2 => Operator::Multiply,
        3 => Operator::Divide,
        4 => Operator::FloorDivide,
        5 => Operator::Remainder,
        9 => Operator::BitwiseAnd,
        10 => Operator::BitwiseOr,
        11 => Operator::BitwiseXor,
        _ => panic!("this operator always takes its loop"),
    }
}

#[inline(always)]
fn operate<T: Native>(operator: Operator, a: &Any<'_>, b: &Any<'_>) -> Option<*mut PyObject> {
    Some(scalar(a.py(), T::read(a)?.operate(operator, T::read(b)?)?))
}

#[inline(always)]
fn scalar<T: Native>(py: Python<'_>, value: T) -> *mut PyObject {
    // SAFETY: this is the class of `T`.
    slots::into_raw(unsafe { small(py, T::concrete(), value) })
}

/// Whether an operator of an `int64` with these operands computes in `float64`.
#[inline(always)]
fn needs_floats(operator: Operator, operands: [&Any<'_>; 2]) -> bool {
    let is_float = |x: &Any<'_>| x.is_exact_instance_of::<PyFloat>() || f64::from_own(x).is_some();
    matches!(operator, Operator::Divide) || operands.into_iter().any(is_float)
}

unsafe extern "C" fn binary<T: Native, const OP: usize>(
    a: *mut PyObject,
    b: *mut PyObject,
) -> *mut PyObject {
    let operator = const { operator(OP) };
    // SAFETY: the interpreter holds the GIL, and passes live objects of which one is a `T`.
    unsafe {
        let [x, y] = [a, b].map(|object| Borrowed::from_ptr(Python::assume_attached(), object));
        let as_floats = || T::NAME == "int64" && needs_floats(operator, [&x, &y]);
        operate::<T>(operator, &x, &y)
            .or_else(|| if as_floats() { operate::<f64>(operator, &x, &y) } else { None })
            .unwrap_or_else(|| slots::binary::<OP>(a, b))
    }
}

/// A square is a product.
unsafe extern "C" fn power<T: Native>(
    a: *mut PyObject,
    b: *mut PyObject,
    modulus: *mut PyObject,
) -> *mut PyObject {
    // SAFETY: the interpreter holds the GIL, and passes live objects.
    unsafe {
        let py = Python::assume_attached();
        let [x, y, z] = [a, b, modulus].map(|object| Borrowed::from_ptr(py, object));
        let base = T::from_own(&x).filter(|_| i64::from_weaker(&y) == Some(2) && z.is_none());
        match base.and_then(|base| base.operate(Operator::Multiply, base)) {
            Some(square) => scalar(py, square),
            None => slots::power(a, b, modulus),
        }
    }
}

unsafe extern "C" fn negative<T: Native>(x: *mut PyObject) -> *mut PyObject {
    // SAFETY: the interpreter holds the GIL, and passes a live object.
    unsafe {
        let py = Python::assume_attached();
        let result = T::from_own(&Borrowed::from_ptr(py, x)).and_then(T::negate);
        result.map_or_else(|| slots::unary::<0>(x), |result| scalar(py, result))
    }
}

/// The `int` or the `float` of the same value.
unsafe extern "C" fn builtin<T: Native>(x: *mut PyObject) -> *mut PyObject {
    // SAFETY: the interpreter passes an instance of this class or a subclass, which has its value there.
    unsafe { (&raw const (*x.cast::<super::Layout>()).value).cast::<T>().read().to_python() }
}

unsafe extern "C" fn new<T: Native>(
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
            return scalar(py, value);
        }
        slots::new(class, args, keywords)
    }
}

unsafe extern "C" fn compare<T: Native>(
    a: *mut PyObject,
    b: *mut PyObject,
    op: c_int,
) -> *mut PyObject {
    // SAFETY: the interpreter holds the GIL, and passes live objects.
    unsafe {
        let py = Python::assume_attached();
        let [x, y] = [a, b].map(|object| T::read(&Borrowed::from_ptr(py, object)));
        match (x.zip(y).and_then(|(x, y)| x.partial_cmp(&y)), CompareOp::from_raw(op)) {
            (Some(order), Some(op)) => truth(py, op.matches(order)).into_ptr(),
            _ => slots::compare(a, b, op),
        }
    }
}

unsafe extern "C" fn free<T: Native>(scalar: *mut PyObject) {
    // SAFETY: the interpreter holds the GIL, and passes the last reference to a `T`. One of no
    // subclass is a header and eight bytes.
    unsafe {
        let class = ffi::Py_TYPE(scalar).cast();
        if class == T::concrete().class.as_ptr() && SPARES.keep(Python::assume_attached(), scalar) {
            ffi::Py_DECREF(class);
        } else {
            slots::free::<false>(scalar);
        }
    }
}

/// The slots of the class of `T`. One that has a comparison inherits no hash.
pub fn slots_of<T: Native>() -> Vec<PyType_Slot> {
    let mut slots = table! {
        Py_tp_new: new::<T>,
        Py_nb_power: power::<T>,
        Py_nb_negative: negative::<T>,
        Py_nb_add: binary::<T, 0>,
        Py_nb_subtract: binary::<T, 1>,
        Py_nb_multiply: binary::<T, 2>,
        Py_nb_true_divide: binary::<T, 3>,
        Py_nb_floor_divide: binary::<T, 4>,
        Py_nb_remainder: binary::<T, 5>,
        Py_nb_and: binary::<T, 9>,
        Py_nb_or: binary::<T, 10>,
        Py_nb_xor: binary::<T, 11>,
        Py_tp_richcompare: compare::<T>,
        Py_tp_hash: slots::hash,
        Py_tp_dealloc: free::<T>,
    };
    slots.extend(match T::KIND.is_integer() {
        true => table! { Py_nb_index: builtin::<T>, Py_nb_int: builtin::<T> },
        false => table! { Py_nb_float: builtin::<T> },
    });
    slots
}
