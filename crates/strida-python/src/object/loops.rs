//! The ufunc loops of objects: each applies Python's operator, or calls the method of its name.

use std::ptr::null_mut;
use std::sync::Weak;

use pyo3::exceptions::PyAttributeError;
use pyo3::ffi;
use pyo3::prelude::*;
use pyo3::pyclass::CompareOp;
use pyo3::types::PyTuple;
use strida::DType;
use strida_dtype::assign_element;
use strida_kernel::{Block, Context, Loop, Op, Strided, register_loop};

use super::blocks::{Interpreter, in_python};
use super::{BACKEND, Object, dtype};
use crate::error::{Error, Result, exception, raise};
use crate::glue::{glue, type_name};

type Any<'py> = Bound<'py, PyAny>;
type Unary = for<'py> fn(Any<'py>) -> PyResult<Any<'py>>;
type Binary = for<'py> fn(Any<'py>, Any<'py>) -> PyResult<Any<'py>>;

const UNARY: &[(&str, Unary)] = &[
    ("negative", |x| x.neg()),
    ("positive", |x| x.pos()),
    ("absolute", |x| x.abs()),
    ("invert", |x| x.bitnot()),
    ("square", |x| x.mul(&x)),
    ("reciprocal", |x| 1_i32.into_pyobject(x.py())?.div(x)),
    ("logical_not", |x| Ok((!x.is_truthy()?).into_pyobject(x.py())?.to_owned().into_any())),
    ("floor", |x| x.py().import("math")?.call_method1("floor", (x,))),
    ("ceil", |x| x.py().import("math")?.call_method1("ceil", (x,))),
    ("trunc", |x| x.py().import("math")?.call_method1("trunc", (x,))),
    ("sign", |x| glue!(x.py(), _objects.sign)?.call1((x,))),
];

const BINARY: &[(&str, Binary)] = &[
    ("add", |a, b| a.add(b)),
    ("subtract", |a, b| a.sub(b)),
    ("multiply", |a, b| a.mul(b)),
    ("divide", |a, b| a.div(b)),
    ("floor_divide", |a, b| a.floor_div(b)),
    ("remainder", |a, b| a.rem(b)),
    ("power", |a, b| a.pow(b, a.py().None())),
    ("bitwise_and", |a, b| a.bitand(b)),
    ("bitwise_or", |a, b| a.bitor(b)),
    ("bitwise_xor", |a, b| a.bitxor(b)),
    ("left_shift", |a, b| a.lshift(b)),
    ("right_shift", |a, b| a.rshift(b)),
    ("logical_and", |a, b| Ok(if a.is_truthy()? { b } else { a })),
    ("logical_or", |a, b| Ok(if a.is_truthy()? { a } else { b })),
    ("maximum", greater),
    ("fmax", greater),
    ("minimum", lesser),
    ("fmin", lesser),
    ("gcd", |a, b| glue!(a.py(), _objects.gcd)?.call1((a, b))),
    ("lcm", |a, b| glue!(a.py(), _objects.lcm)?.call1((a, b))),
];

const COMPARISONS: [(&str, CompareOp); 6] = [
    ("equal", CompareOp::Eq),
    ("not_equal", CompareOp::Ne),
    ("less", CompareOp::Lt),
    ("less_equal", CompareOp::Le),
    ("greater", CompareOp::Gt),
    ("greater_equal", CompareOp::Ge),
];

const UNARY_METHODS: &str = "arccos arccosh arcsin arcsinh arctan arctanh cbrt conjugate cos cosh \
    deg2rad degrees exp exp2 expm1 fabs log log10 log1p log2 rad2deg radians rint sin sinh sqrt \
    tan tanh";
const BINARY_METHODS: &str = "arctan2 fmod hypot logical_xor";

fn greater<'py>(a: Any<'py>, b: Any<'py>) -> PyResult<Any<'py>> {
    Ok(if a.ge(&b)? { a } else { b })
}

fn lesser<'py>(a: Any<'py>, b: Any<'py>) -> PyResult<Any<'py>> {
    Ok(if a.le(&b)? { a } else { b })
}

fn add(name: &'static str, kernel: Loop) -> strida::Result<()> {
    register_loop(BACKEND, Op::new(name), kernel.with_cost(50.0))
}

fn unary(f: impl for<'py> Fn(Any<'py>) -> Result<Any<'py>> + Send + Sync + 'static) -> Loop {
    in_python(|python| {
        Loop::try_map(move |(x,): (Object,)| python.run(|py| f(x.into_bound(py)).map(Object::new)))
    })
}

fn binary(
    f: impl for<'py> Fn(Any<'py>, Any<'py>) -> PyResult<Any<'py>> + Send + Sync + 'static,
) -> Loop {
    in_python(|python| {
        Loop::try_map(move |(a, b): (Object, Object)| {
            python.run(|py| Ok(Object::new(f(a.into_bound(py), b.into_bound(py))?)))
        })
    })
}

fn call_method<'py>(x: &Any<'py>, name: &str) -> Result<Any<'py>> {
    match x.getattr(name) {
        Ok(method) if method.is_callable() => Ok(method.call0()?),
        Err(error) if !error.is_instance_of::<PyAttributeError>(x.py()) => Err(error.into()),
        missing => {
            let error = PyErr::from(exception!(
                PyTypeError,
                "loop of ufunc does not support argument 0 of type {} which has no callable \
                 {name} method",
                type_name(x)
            ));
            error.set_cause(x.py(), missing.err());
            Err(error.into())
        }
    }
}

pub fn install() -> strida::Result<()> {
    for &(name, f) in UNARY {
        add(name, unary(move |x| f(x).map_err(Error::from)))?;
    }
    for &(name, f) in BINARY {
        add(name, binary(f))?;
    }
    for name in UNARY_METHODS.split(' ') {
        add(name, unary(move |x| call_method(&x, name)))?;
    }
    add("bitwise_count", unary(|x| call_method(&x, "bit_count")))?;
    for name in BINARY_METHODS.split(' ') {
        add(name, binary(move |a, b| a.call_method1(name, (b,))))?;
    }
    for (name, op) in COMPARISONS {
        let truth = in_python(|python| {
            Loop::try_map(move |(a, b): (Object, Object)| {
                python.run(|py| {
                    Ok(a.into_bound(py).rich_compare(b.into_bound(py), op)?.is_truthy()?)
                })
            })
        });
        add(name, truth)?;
        add(name, binary(move |a, b| a.rich_compare(b, op)))?;
    }
    let clip = in_python(|python| {
        Loop::try_map(move |(x, low, high): (Object, Object, Object)| {
            python.run(|py| {
                let raised = greater(x.into_bound(py), low.into_bound(py))?;
                Ok(Object::new(lesser(raised, high.into_bound(py))?))
            })
        })
    });
    add("clip", clip)?;
    let (truth, object) = (DType::of::<bool>().class(), dtype().class());
    // SAFETY: these are the classes that `select` reads and writes.
    add("where", unsafe { Loop::from_raw(&[truth, object, object], &[object], select) })
}

/// `where`, which counts a reference only to the object that it picks.
unsafe fn select(_: &Context<'_>, block: &Block<'_>) -> strida::Result<()> {
    // SAFETY: the caller's side of `LoopFn`. An `Object` may lie at any address.
    block.try_for_each(|[condition, yes, no, out]| unsafe {
        let picked = if condition.read() != 0 { yes } else { no };
        assign_element(out, (*picked.cast::<Object>()).clone());
        Ok(())
    })
}

/// The loop of `frompyfunc`. The ufunc owns the function, so that the collector can see it.
pub fn calling(function: Weak<Py<PyAny>>, nin: usize, nout: usize) -> Loop {
    let objects = |count| vec![DType::class(&dtype()); count];
    // SAFETY: `call_each` takes any number of operands, all of objects.
    let kernel = unsafe { Loop::from_raw(&objects(nin), &objects(nout), call_each) };
    in_python(|python| kernel.with_cost(50.0).with_data((function, python)))
}

/// Calls `function`, with no tuple if there are few arguments.
#[inline]
fn call<'py>(
    function: &Any<'py>,
    mut args: impl ExactSizeIterator<Item = Any<'py>>,
) -> PyResult<Any<'py>> {
    if args.len() > 3 {
        return function.call1(PyTuple::new(function.py(), args)?);
    }
    let held = [args.next(), args.next(), args.next()];
    let [a, b, c] = held.each_ref().map(|arg| arg.as_ref().map_or(null_mut(), Bound::as_ptr));
    // SAFETY: the arguments are alive, and the first null ends them. It gives a new reference or null.
    unsafe {
        let end = null_mut::<ffi::PyObject>();
        let result = ffi::PyObject_CallFunctionObjArgs(function.as_ptr(), a, b, c, end);
        Bound::from_owned_ptr_or_err(function.py(), result)
    }
}

unsafe fn call_each(context: &Context<'_>, block: &Block<'_>) -> strida::Result<()> {
    let (function, python) =
        context.data::<(Weak<Py<PyAny>>, Interpreter)>().expect("`calling` gave the loop these");
    let function = function.upgrade().expect("a loop runs only in a call of its ufunc");
    let (inputs, outputs) = block.operands().split_at(context.kernel().inputs().len());
    python.run(|py| {
        let each = |row: usize, at: usize| -> Result<()> {
            // SAFETY: the caller's side of `LoopFn`. No reference to an input outlives its cloning.
            let read = |input: &Strided| unsafe { (*input.at(row, at).cast::<Object>()).clone() };
            let args = inputs.iter().map(|input| read(input).into_bound(py));
            let result = call(function.bind(py), args)?;
            // SAFETY: the caller's side of `LoopFn`.
            let write = |output: &Strided, value| unsafe {
                assign_element(output.at(row, at), Object::new(value));
            };
            match (outputs, result.cast::<PyTuple>()) {
                ([only], _) => write(only, result),
                (_, Ok(results)) if results.len() == outputs.len() => {
                    outputs.iter().zip(results).for_each(|(output, value)| write(output, value));
                }
                _ => raise!(
                    PyValueError,
                    "the function must return a tuple of {} values",
                    outputs.len()
                ),
            }
            Ok(())
        };
        (0..block.outer()).try_for_each(|row| (0..block.inner()).try_for_each(|at| each(row, at)))
    })
}
