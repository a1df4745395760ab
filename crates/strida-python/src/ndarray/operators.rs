//! Python's operators, each of which calls a ufunc unless the other operand takes precedence.

#![allow(unsafe_op_in_unsafe_fn, reason = "what `#[pymethods]` generates inside a macro")]

use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::types::PyType;
use strida::{Number, Ufunc, ufuncs};

use super::NdArray;
use crate::coerce::foreign;
use crate::element::number_of;
use crate::error::Result;
use crate::glue::glue;
use crate::ufunc::{apply, apply_into, is_ordinary};

type Any<'py> = Bound<'py, PyAny>;

/// The ufuncs of the binary operators that scalars have too, but for `**`.
pub static BINARY: [&Ufunc; 12] = [
    &ufuncs::ADD,
    &ufuncs::SUBTRACT,
    &ufuncs::MULTIPLY,
    &ufuncs::DIVIDE,
    &ufuncs::FLOOR_DIVIDE,
    &ufuncs::REMAINDER,
    &ufuncs::DIVMOD,
    &ufuncs::LEFT_SHIFT,
    &ufuncs::RIGHT_SHIFT,
    &ufuncs::BITWISE_AND,
    &ufuncs::BITWISE_OR,
    &ufuncs::BITWISE_XOR,
];

/// The ufuncs of the unary operators.
pub static UNARY: [&Ufunc; 4] =
    [&ufuncs::NEGATIVE, &ufuncs::POSITIVE, &ufuncs::ABSOLUTE, &ufuncs::INVERT];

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

#[inline]
fn reflected<'py>(ufunc: &'static Ufunc, own: &Any<'py>, other: &Any<'py>) -> Result<Any<'py>> {
    if !is_ordinary(other) && foreign::is_subclass(other) {
        return in_numpy(ufunc, other, own);
    }
    apply(ufunc, &[other, own])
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
    apply_into(ufunc, &[own, other], own)
}

/// A comparison. Where the dtypes cannot be compared, nothing is equal.
pub fn compare<'py>(own: &Any<'py>, other: &Any<'py>, op: CompareOp) -> Result<Any<'py>> {
    let py = own.py();
    forward(comparison(op), own, other).or_else(|error| {
        let error = PyErr::from(error);
        let no_loop = error.is_instance(py, glue!(py, exceptions._UFuncNoLoopError)?);
        if !no_loop || !matches!(op, CompareOp::Eq | CompareOp::Ne) {
            return Err(error.into());
        }
        Ok(glue!(py, _protocols.incomparable)?.call1((own, other, matches!(op, CompareOp::Ne)))?)
    })
}

/// The unary ufunc that NumPy takes for `array ** exponent`, if there is one.
fn power_shortcut(array: &NdArray, exponent: &Any<'_>) -> Option<&'static Ufunc> {
    let kind = array.array().dtype().kind();
    match number_of(exponent)? {
        Number::Int(2) if kind.is_numeric() => Some(&ufuncs::SQUARE),
        Number::Int(-1) if kind.is_inexact() => Some(&ufuncs::RECIPROCAL),
        Number::Float(0.5) if kind.is_inexact() => Some(&ufuncs::SQRT),
        _ => None,
    }
}

/// PyO3's in-place slots always return their left operand, which an override need not. So these
/// are written as ordinary methods, and get their names when the module is loaded.
macro_rules! operators {
    ($($ufunc:ident: $forward:ident $reflected:ident $($in_place:ident)?;)+) => {
        #[pymethods]
        impl NdArray {$(
            fn $forward<'py>(slf: &Bound<'py, Self>, other: &Any<'py>) -> Result<Any<'py>> {
                forward(&ufuncs::$ufunc, slf, other)
            }

            fn $reflected<'py>(slf: &Bound<'py, Self>, other: &Any<'py>) -> Result<Any<'py>> {
                reflected(&ufuncs::$ufunc, slf, other)
            }

            $(fn $in_place<'py>(slf: &Bound<'py, Self>, other: &Any<'py>) -> Result<Any<'py>> {
                in_place(&ufuncs::$ufunc, slf, other)
            })?
        )+}

        const IN_PLACE: &[&str] = &["ipow", "imatmul", $($(stringify!($in_place),)?)+];
    };
}

operators! {
    ADD: __add__ __radd__ iadd;
    SUBTRACT: __sub__ __rsub__ isub;
    MULTIPLY: __mul__ __rmul__ imul;
    DIVIDE: __truediv__ __rtruediv__ itruediv;
    FLOOR_DIVIDE: __floordiv__ __rfloordiv__ ifloordiv;
    REMAINDER: __mod__ __rmod__ imod;
    DIVMOD: __divmod__ __rdivmod__;
    MATMUL: __matmul__ __rmatmul__;
    LEFT_SHIFT: __lshift__ __rlshift__ ilshift;
    RIGHT_SHIFT: __rshift__ __rrshift__ irshift;
    BITWISE_AND: __and__ __rand__ iand;
    BITWISE_OR: __or__ __ror__ ior;
    BITWISE_XOR: __xor__ __rxor__ ixor;
}

pub fn name_in_place_methods(class: &Bound<'_, PyType>) -> Result<()> {
    for name in IN_PLACE {
        class.setattr(format!("__{name}__"), class.getattr(name)?)?;
        class.delattr(name)?;
    }
    Ok(())
}

#[pymethods]
impl NdArray {
    fn __pow__<'py>(
        slf: &Bound<'py, Self>,
        other: &Any<'py>,
        modulus: &Any<'py>,
    ) -> Result<Any<'py>> {
        match power_shortcut(slf.get(), other) {
            _ if !modulus.is_none() => not_implemented(slf.py()),
            Some(ufunc) => apply(ufunc, &[slf]),
            None => forward(&ufuncs::POWER, slf, other),
        }
    }

    fn __rpow__<'py>(
        slf: &Bound<'py, Self>,
        other: &Any<'py>,
        modulus: &Any<'py>,
    ) -> Result<Any<'py>> {
        match modulus.is_none() {
            true => reflected(&ufuncs::POWER, slf, other),
            false => not_implemented(slf.py()),
        }
    }

    fn ipow<'py>(slf: &Bound<'py, Self>, other: &Any<'py>) -> Result<Any<'py>> {
        match power_shortcut(slf.get(), other) {
            Some(ufunc) => apply_into(ufunc, &[slf], slf),
            None => in_place(&ufuncs::POWER, slf, other),
        }
    }

    fn imatmul<'py>(slf: &Bound<'py, Self>, other: &Any<'py>) -> Result<Any<'py>> {
        if is_ordinary(other) && crate::coerce::any_array(other)?.get().array().ndim() < 2 {
            crate::error::raise!(
                PyValueError,
                "inplace matrix multiplication requires the second operand to have at least two \
                 dimensions"
            );
        }
        in_place(&ufuncs::MATMUL, slf, other)
    }

    fn __neg__<'py>(slf: &Bound<'py, Self>) -> Result<Any<'py>> {
        apply(&ufuncs::NEGATIVE, &[slf])
    }

    fn __pos__<'py>(slf: &Bound<'py, Self>) -> Result<Any<'py>> {
        apply(&ufuncs::POSITIVE, &[slf])
    }

    fn __abs__<'py>(slf: &Bound<'py, Self>) -> Result<Any<'py>> {
        apply(&ufuncs::ABSOLUTE, &[slf])
    }

    fn __invert__<'py>(slf: &Bound<'py, Self>) -> Result<Any<'py>> {
        apply(&ufuncs::INVERT, &[slf])
    }

    fn __richcmp__<'py>(
        slf: &Bound<'py, Self>,
        other: &Any<'py>,
        op: CompareOp,
    ) -> Result<Any<'py>> {
        compare(slf, other, op)
    }
}
