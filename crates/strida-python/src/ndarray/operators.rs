//! Python's operators, each of which calls a ufunc unless the other operand takes precedence.

use std::ffi::c_int;

use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use strida::{Number, Ufunc, ufuncs};

use super::NdArray;
use crate::capi::{Get, Member, members, slot};
use crate::coerce::{any_array, foreign};
use crate::deferred;
use crate::element::number_of;
use crate::error::{Result, raise};
use crate::gil::attach;
use crate::glue::glue;
use crate::ufunc::{apply, apply_into, is_ordinary};

type Any<'py> = Bound<'py, PyAny>;

/// The slots of the operators that scalars have too, but for `**`. They call `$binary(ufunc, a, b)`
/// and `$unary(ufunc, x)`.
macro_rules! arithmetic_slots {
    ($binary:ident, $unary:ident) => {
        arithmetic_slots!(
            $binary: Py_nb_add ADD, Py_nb_subtract SUBTRACT, Py_nb_multiply MULTIPLY,
            Py_nb_true_divide DIVIDE, Py_nb_floor_divide FLOOR_DIVIDE, Py_nb_remainder REMAINDER,
            Py_nb_divmod DIVMOD, Py_nb_lshift LEFT_SHIFT, Py_nb_rshift RIGHT_SHIFT,
            Py_nb_and BITWISE_AND, Py_nb_or BITWISE_OR, Py_nb_xor BITWISE_XOR;
            $unary: Py_nb_negative NEGATIVE, Py_nb_positive POSITIVE, Py_nb_absolute ABSOLUTE,
            Py_nb_invert INVERT
        )
    };
    ($binary:ident: $($two:ident $of_two:ident),+; $unary:ident: $($one:ident $of_one:ident),+) => {[
        $(slot!($two, |a: PyAny, b: PyAny| $binary(&ufuncs::$of_two, a, b)),)+
        $(slot!($one, |x: PyAny| $unary(&ufuncs::$of_one, x)),)+
    ]};
}
pub(crate) use arithmetic_slots;

pub fn slots() -> Vec<ffi::PyType_Slot> {
    macro_rules! in_place_slots {
        ($($slot:ident $ufunc:ident),+) => {
            [$(slot!($slot, |a: PyAny, b: PyAny| in_place(&ufuncs::$ufunc, a, b))),+]
        };
    }
    let mut slots = vec![
        slot!(Py_nb_matrix_multiply, |a: PyAny, b: PyAny| binary(&ufuncs::MATMUL, a, b)),
        slot!(Py_nb_inplace_matrix_multiply, |a: PyAny, b: PyAny| matmul_in_place(a, b)),
        slot!(Py_nb_power, |a: PyAny, b: PyAny, modulus: PyAny| power(a, b, modulus)),
        slot!(Py_nb_inplace_power, |a: PyAny, b: PyAny, _modulus: PyAny| power_in_place(a, b)),
        slot!(Py_tp_richcompare, |a: PyAny, b: PyAny; op: c_int| compare(a, b, compare_op(op))),
    ];
    slots.extend(arithmetic_slots!(binary, unary));
    slots.extend(in_place_slots! {
        Py_nb_inplace_add ADD, Py_nb_inplace_subtract SUBTRACT, Py_nb_inplace_multiply MULTIPLY,
        Py_nb_inplace_true_divide DIVIDE, Py_nb_inplace_floor_divide FLOOR_DIVIDE,
        Py_nb_inplace_remainder REMAINDER, Py_nb_inplace_lshift LEFT_SHIFT,
        Py_nb_inplace_rshift RIGHT_SHIFT, Py_nb_inplace_and BITWISE_AND,
        Py_nb_inplace_or BITWISE_OR, Py_nb_inplace_xor BITWISE_XOR
    });
    slots
}

// A subclass would inherit the wrapper of the slot `nb_inplace_add` as `sq_inplace_concat` too, and
// `+=` would then give `NotImplemented` as its value where it must raise.
pub const MEMBERS: &[Member] = members! {
    def unattached "__iadd__($self, value, /)" => |own, other| in_place(&ufuncs::ADD, own, other),
};

/// The operator that a `tp_richcompare` is called with.
#[inline(always)]
pub fn compare_op(op: c_int) -> CompareOp {
    CompareOp::from_raw(op).unwrap_or(CompareOp::Eq)
}

pub fn comparison(op: CompareOp) -> &'static Ufunc {
    match op {
        CompareOp::Eq => &ufuncs::EQUAL,
        CompareOp::Ne => &ufuncs::NOT_EQUAL,
        CompareOp::Lt => &ufuncs::LESS,
        CompareOp::Le => &ufuncs::LESS_EQUAL,
        CompareOp::Gt => &ufuncs::GREATER,
        CompareOp::Ge => &ufuncs::GREATER_EQUAL,
    }
}

/// Whether `own` should leave an operator to the reflected method of `other`.
#[inline]
pub fn defers(own: &Any<'_>, other: &Any<'_>, in_place: bool) -> Result<bool> {
    if is_ordinary(other) {
        return Ok(false);
    }
    Ok(glue!(own.py(), _protocols.defers)?.call1((own, other, in_place))?.is_truthy()?)
}

fn not_implemented(py: Python<'_>) -> Result<Any<'_>> {
    Ok(py.NotImplemented().into_bound(py))
}

#[inline]
fn forward<'py>(ufunc: &'static Ufunc, own: &Any<'py>, other: &Any<'py>) -> Result<Any<'py>> {
    match () {
        () if is_ordinary(other) => apply(ufunc, &[own, other]),
        () if foreign::is_subclass(other) => in_numpy(ufunc, own, other),
        () if defers(own, other, false)? => not_implemented(own.py()),
        () => apply(ufunc, &[own, other]),
    }
}

/// `a` and `b` in a binary operator. The interpreter calls one slot for either being an array.
#[inline(never)]
fn binary<'py>(ufunc: &'static Ufunc, a: &Any<'py>, b: &Any<'py>) -> Result<Any<'py>> {
    if a.is_instance_of::<NdArray>() {
        if is_ordinary(b) {
            return apply(ufunc, &[a, b]);
        }
        let result = forward(ufunc, a, b)?;
        if !result.is(a.py().NotImplemented()) || !b.is_instance_of::<NdArray>() {
            return Ok(result);
        }
    }
    if !is_ordinary(a) && foreign::is_subclass(a) {
        return in_numpy(ufunc, a, b);
    }
    apply(ufunc, &[a, b])
}

#[inline(never)]
fn unary<'py>(ufunc: &'static Ufunc, array: &Any<'py>) -> Result<Any<'py>> {
    apply(ufunc, &[array])
}

/// The operator as it is with a NumPy array in the place of ours. A subclass may have redefined it.
#[cold]
fn in_numpy<'py>(ufunc: &Ufunc, left: &Any<'py>, right: &Any<'py>) -> Result<Any<'py>> {
    Ok(glue!(left.py(), _numpy.operate)?.call1((ufunc.name(), left, right))?)
}

fn in_place<'py>(ufunc: &'static Ufunc, own: &Any<'py>, other: &Any<'py>) -> Result<Any<'py>> {
    if defers(own, other, true)? {
        return not_implemented(own.py());
    }
    update(ufunc, &[own, other])
}

/// `ufunc(*operands, out=operands[0])`.
#[inline]
fn update<'py>(ufunc: &'static Ufunc, operands: &[&Any<'py>]) -> Result<Any<'py>> {
    match deferred::in_place(ufunc, operands)? {
        true => Ok(operands[0].clone()),
        false => apply_into(ufunc, operands, operands[0]),
    }
}

/// A comparison. Where the dtypes cannot be compared, nothing is equal.
pub fn compare<'py>(own: &Any<'py>, other: &Any<'py>, op: CompareOp) -> Result<Any<'py>> {
    let py = own.py();
    forward(comparison(op), own, other).or_else(|error| {
        attach(|_| {
            let error = PyErr::from(error);
            let no_loop = error.is_instance(py, glue!(py, exceptions._UFuncNoLoopError)?);
            if !no_loop || !matches!(op, CompareOp::Eq | CompareOp::Ne) {
                return Err(error.into());
            }
            Ok(glue!(py, _protocols.incomparable)?.call1((
                own,
                other,
                matches!(op, CompareOp::Ne),
            ))?)
        })
    })
}

/// The unary ufunc that NumPy takes for `array ** exponent`, if there is one.
fn unary_power(array: &Any<'_>, exponent: &Any<'_>) -> Option<&'static Ufunc> {
    let kind = deferred::describe(array.cast::<NdArray>().ok()?, |_, dtype| dtype.kind());
    match number_of(exponent)? {
        Number::Int(2) if kind.is_numeric() => Some(&ufuncs::SQUARE),
        Number::Int(-1) if kind.is_inexact() => Some(&ufuncs::RECIPROCAL),
        Number::Float(0.5) if kind.is_inexact() => Some(&ufuncs::SQRT),
        _ => None,
    }
}

fn power<'py>(a: &Any<'py>, b: &Any<'py>, modulus: &Any<'py>) -> Result<Any<'py>> {
    match unary_power(a, b) {
        _ if !modulus.is_none() => not_implemented(a.py()),
        Some(ufunc) => unary(ufunc, a),
        None => binary(&ufuncs::POWER, a, b),
    }
}

fn power_in_place<'py>(own: &Any<'py>, other: &Any<'py>) -> Result<Any<'py>> {
    match unary_power(own, other) {
        Some(ufunc) => update(ufunc, &[own]),
        None => in_place(&ufuncs::POWER, own, other),
    }
}

fn matmul_in_place<'py>(own: &Any<'py>, other: &Any<'py>) -> Result<Any<'py>> {
    if is_ordinary(other) && attach(|_| any_array(other))?.get().array().ndim() < 2 {
        raise!(
            PyValueError,
            "inplace matrix multiplication requires the second operand to have at least two \
             dimensions"
        );
    }
    in_place(&ufuncs::MATMUL, own, other)
}
