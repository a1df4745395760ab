//! `reduce`, `accumulate`, `reduceat`, `outer` and `at`.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};
use smallvec::SmallVec;
use strida::IntoAxes;
use strida::raw::OperandView;
use strida_ufunc::{Initial, Input, ReduceOptions};

use super::call::{KEYWORDS, call_deferred, execute, failure, input_of, values};
use super::options::place_of;
use super::protocols::Normalised;
use super::{PyUfunc, simple};
use crate::args;
use crate::capi::Get;
use crate::coerce::{Request, any_array, to_scalar};
use crate::dtype::has_objects;
use crate::element::number_of;
use crate::error::{Result, raise};
use crate::gil::{compute_sized, elements_of};
use crate::glue::{glue, warn_if_discarding};
use crate::ndarray::NdArray;
use crate::ndarray::index::Index;
use crate::object;

type Any<'py> = Bound<'py, PyAny>;

/// Matches arguments to the parameters `names`, of which the first `inputs` are required.
fn bind<'py>(
    ufunc: &Bound<'py, PyUfunc>,
    method: &'static str,
    (names, inputs): (&[&'static str], usize),
    args: &Bound<'py, PyTuple>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> Result<Normalised<'py>> {
    let engine = &ufunc.get().ufunc;
    if engine.engine().core_signature().is_some() {
        raise!(PyRuntimeError, "Reduction not defined on ufunc with signature");
    }
    if engine.nin() != 2 {
        raise!(PyValueError, "{method} only supported for binary functions");
    }
    if engine.nout() != 1 {
        raise!(PyValueError, "{method} only supported for functions returning a single value");
    }
    if args.len() > names.len() {
        raise!(PyTypeError, "{method}() takes at most {} arguments", names.len());
    }
    let mut given: SmallVec<[_; 8]> = args.iter().map(Some).collect();
    given.resize(names.len(), None);
    if names.iter().zip(args).any(|(name, value)| *name == "out" && value.is(args.py().Ellipsis()))
    {
        raise!(PyTypeError, "out=... is only allowed as a keyword argument.");
    }
    for (key, value) in keywords.into_iter().flatten() {
        let place = place_of(&key, names, method)?;
        if given[place].replace(value).is_some() {
            raise!(PyTypeError, "argument for {method}() given by name ('{key}') and position");
        }
    }
    let mut call = Normalised::new(ufunc, method, [], None, &[])?;
    for (place, (&name, value)) in names.iter().zip(given).enumerate() {
        match value {
            Some(value) if place < inputs => call.inputs.push(value),
            None if place < inputs => {
                raise!(PyTypeError, "{method}() missing required argument '{name}'")
            }
            Some(value) if name == "initial" && value.is(glue!(args.py(), _ufunc._NoValue)?) => {}
            Some(value) => call.set(name, value)?,
            None => {}
        }
    }
    Ok(call)
}

fn axes_of(call: &Normalised<'_>, ndim: usize) -> Result<strida_layout::AxisSet> {
    let axes = match call.keyword("axis") {
        Some(axis) => args::axes(Some(axis), false)?,
        None => 0.into_axes(),
    };
    Ok(axes.resolve_reduced(ndim)?)
}

pub const REDUCE: &[&str] = &["array", "axis", "dtype", "out", "keepdims", "initial", "where"];

/// Runs a reduction or, with `explain`, says what it would do.
fn reduce<'py>(call: &Normalised<'py>, explain: bool) -> Result<Any<'py>> {
    let (py, engine) = (call.ufunc.py(), call.engine().engine());
    let (array, mask) = (any_array(&call.inputs[0])?, call.mask()?);
    let (input, out) = (array.get().array(), call.output_arrays()?.remove(0));
    let axes = axes_of(call, input.ndim())?;
    let mut options = ReduceOptions::default();
    options.dtype = call.dtype()?;
    options.keepdims = call.keyword("keepdims").map_or(Ok(0), |keep| keep.extract::<isize>())? != 0;
    options.mask = mask.as_ref().map(|mask| mask.get().array().operand());
    let mut target = out.as_ref().map(|out| out.get().array_mut()).transpose()?;
    let result = options.dtype.as_ref().or(target.as_ref().map(|target| target.dtype()));
    options.dtype.iter().try_for_each(|dtype| warn_if_discarding(py, input.dtype(), dtype))?;
    let result = result.unwrap_or(input.dtype());
    let objects = has_objects(result) || call.ufunc.get().identity.is_some();
    let keeps_gil = objects || !result.is_plain();
    let needs_identity = input.is_empty() || mask.is_some();
    let own_identity = call.ufunc.get().identity.as_ref().filter(|_| needs_identity);
    let initial = call.keyword("initial").or_else(|| own_identity.map(|own| own.bind(py)));
    let (held, as_array, view);
    options.initial = match initial {
        None => Initial::Identity,
        Some(none) if none.is_none() => Initial::First,
        Some(value) if objects => {
            held = to_scalar(value, &object::dtype())?;
            view = OperandView::from_item(held.as_item());
            Initial::Value(Input::Operand(&view))
        }
        Some(value) => Initial::Value(match number_of(value) {
            Some(number) => Input::Number(number),
            None => {
                as_array = any_array(value)?;
                Input::Operand(as_array.get().array().operand())
            }
        }),
    };
    if explain {
        let target = target.as_ref().map(|target| target.operand());
        let text = engine.explain_reduce(input.operand(), axes, target, &options)?.to_string();
        return Ok(text.into_pyobject(py)?.into_any());
    }
    let keeps_gil = keeps_gil || target.as_ref().is_some_and(|target| !target.dtype().is_plain());
    let elements = if keeps_gil { 0 } else { elements_of([input].into_iter()) };
    let made = compute_sized(py, elements, || {
        Ok(match &mut target {
            Some(target) => engine
                .reduce_into(input.operand(), axes, target.operand_mut(), &options)
                .map(|()| None),
            None => engine.reduce(input.operand(), axes, &options).map(Some),
        })
    })?;
    deliver(call, made, out.as_ref())
}

/// The one axis of `accumulate` or `reduceat`.
fn single_axis(call: &Normalised<'_>, ndim: usize) -> Result<isize> {
    match axes_of(call, ndim)?.iter().collect::<Vec<_>>()[..] {
        _ if ndim == 0 => raise!(PyTypeError, "cannot {} on a scalar", call.method),
        [only] => Ok(only as isize),
        _ => raise!(PyValueError, "{} does not allow multiple axes", call.method),
    }
}

/// Runs `accumulate` or, if the call has indices, `reduceat`.
fn along_axis<'py>(call: &Normalised<'py>) -> Result<Any<'py>> {
    let (py, engine) = (call.ufunc.py(), call.engine().engine());
    let (array, out) = (any_array(&call.inputs[0])?, call.output_arrays()?.remove(0));
    let (input, dtype) = (array.get().array(), call.dtype()?);
    let indices = call.inputs.get(1).map(positions).transpose()?;
    let indices = indices.as_ref().map(|indices| indices.get().array().operand());
    let axis = single_axis(call, input.ndim())?;
    let mut target = out.as_ref().map(|out| out.get().array_mut()).transpose()?;
    let elements = elements_of([input].into_iter().chain(target.as_deref()));
    let (input, dtype) = (input.operand(), dtype.as_ref());
    let made = compute_sized(py, elements, || {
        Ok(match (indices, target.as_mut().map(|target| target.operand_mut())) {
            (None, None) => engine.accumulate(input, axis, dtype).map(Some),
            (None, Some(out)) => engine.accumulate_into(input, axis, out, dtype).map(|()| None),
            (Some(at), None) => engine.reduceat(input, at, axis, dtype).map(Some),
            (Some(at), Some(out)) => {
                engine.reduceat_into(input, at, axis, out, dtype).map(|()| None)
            }
        })
    })?;
    deliver(call, made, out.as_ref())
}

/// The indices of `reduceat`. An array is cast safely, and a list is converted.
fn positions<'py>(indices: &Any<'py>) -> Result<Bound<'py, NdArray>> {
    let int64 = strida::DType::of::<i64>();
    let request = Request { dtype: Some(&int64), ..Request::default() };
    match indices.cast::<NdArray>() {
        Ok(array) => request.cast(array, strida::Casting::Safe),
        Err(_) => request.convert(indices),
    }
}

/// The result of a method, which made its output unless one was given.
fn deliver<'py>(
    call: &Normalised<'py>,
    made: strida::Result<Option<strida::raw::OwnedOperand>>,
    out: Option<&Bound<'py, NdArray>>,
) -> Result<Any<'py>> {
    let py = call.ufunc.py();
    let made = made.map_err(|error| failure(py, error))?.map(|made| NdArray::own(py, made.into()));
    call.finish(0, made.transpose()?.or(out.cloned()).expect("an output was made or given"))
}

fn at(call: &Normalised<'_>) -> Result<()> {
    let (py, engine) = (call.ufunc.py(), call.engine().engine());
    let array = super::options::output_array(&call.inputs[0])?;
    let (mut target, index) = (array.get().array_mut()?, Index::new(&call.inputs[1])?);
    let others = values(&call.inputs[2..], has_objects(target.dtype()))?;
    let keeps_gil = others.iter().filter_map(|other| other.array()).any(|a| !a.dtype().is_plain());
    let work = if keeps_gil { 0 } else { index.work(&target) };
    let (entries, other) = (index.entries(), others.first().map(input_of));
    compute_sized(py, work, || Ok(engine.at(target.operand_mut(), &entries, other)))?
        .map_err(|error| failure(py, error))
}

#[pymethods]
impl PyUfunc {
    /// Combines the elements along some axes, by default the first.
    #[pyo3(signature = (*args, **keywords))]
    #[pyo3(text_signature = "($self, array, /, axis=0, dtype=None, out=None, keepdims=False, \
                             initial=..., where=True)")]
    fn reduce<'py>(
        slf: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> Result<Any<'py>> {
        if let Some(given) = simple::bind(slf.get(), 5, args, keywords)
            && let Some(result) =
                simple::reduce(slf.get().inner(), given.each_ref().map(Option::as_ref))
        {
            return result;
        }
        let call = bind(slf, "reduce", (REDUCE, 1), args, keywords)?;
        call.overridden()?.map_or_else(|| reduce(&call, false), Ok)
    }

    #[pyo3(signature = (*args, **keywords))]
    fn _explain_reduce<'py>(
        slf: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> Result<Any<'py>> {
        reduce(&bind(slf, "reduce", (REDUCE, 1), args, keywords)?, true)
    }

    /// The running results along an axis, by default the first.
    #[pyo3(signature = (*args, **keywords))]
    #[pyo3(text_signature = "($self, array, /, axis=0, dtype=None, out=None)")]
    fn accumulate<'py>(
        slf: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> Result<Any<'py>> {
        if let Some(given) = simple::bind(slf.get(), 4, args, keywords)
            && let Some(result) =
                simple::accumulate(slf.get().inner(), given.each_ref().map(Option::as_ref))
        {
            return result;
        }
        let call = bind(slf, "accumulate", (&REDUCE[..4], 1), args, keywords)?;
        call.overridden()?.map_or_else(|| along_axis(&call), Ok)
    }

    /// Reduces each run that starts at one of `indices` and ends before the next.
    #[pyo3(signature = (*args, **keywords))]
    #[pyo3(text_signature = "($self, array, /, indices, axis=0, dtype=None, out=None)")]
    fn reduceat<'py>(
        slf: &Bound<'py, Self>,
        args: &Bound<'py, PyTuple>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> Result<Any<'py>> {
        let names = ["array", "indices", "axis", "dtype", "out"];
        let call = bind(slf, "reduceat", (&names, 2), args, keywords)?;
        call.overridden()?.map_or_else(|| along_axis(&call), Ok)
    }

    /// Does `a[indices] = ufunc(a[indices], b)` one element at a time, so that repeats add up.
    #[pyo3(signature = (a, indices, b = None, /))]
    fn at<'py>(
        slf: &Bound<'py, Self>,
        a: Any<'py>,
        indices: Any<'py>,
        b: Option<Any<'py>>,
    ) -> Result<Option<Any<'py>>> {
        let engine = slf.get().ufunc.engine();
        if let Some(signature) = engine.core_signature() {
            let name = engine.name();
            raise!(
                PyTypeError,
                "at needs an elementwise ufunc, but {name} has the signature {signature}"
            );
        }
        if engine.nout() != 1 || engine.nin() > 2 {
            raise!(PyValueError, "at is only for unary and binary ufuncs with a single output");
        }
        if engine.nin() != 1 + usize::from(b.is_some()) {
            raise!(PyValueError, "at needs a second operand just if the ufunc has two inputs");
        }
        let inputs = [a, indices].into_iter().chain(b);
        let call = Normalised::new(slf, "at", inputs, None, &[])?;
        call.overridden()?.map_or_else(|| at(&call).map(|()| None), |result| Ok(Some(result)))
    }

    /// Applies the ufunc to every pair of an element of `a` and one of `b`.
    ///
    /// `casting` is 'no', 'equiv', 'safe', 'same_kind' or 'unsafe'.
    /// `order` is 'C', 'F', 'A' or 'K'.
    #[pyo3(signature = (a, b, /, **keywords))]
    #[pyo3(text_signature = "($self, a, b, /, *, out=None, where=True, casting='same_kind', \
                             order='K', dtype=None, subok=True, signature=None)")]
    fn outer<'py>(
        slf: &Bound<'py, Self>,
        a: Any<'py>,
        b: Any<'py>,
        keywords: Option<&Bound<'py, PyDict>>,
    ) -> Result<Any<'py>> {
        if slf.get().signature().is_some() {
            raise!(PyTypeError, "method outer is not allowed in ufunc with non-trivial signature");
        }
        if slf.get().nin() != 2 {
            raise!(PyValueError, "outer product only supported for binary functions");
        }
        let call = Normalised::new(slf, "outer", [a, b], keywords, KEYWORDS)?;
        if let Some(result) = call.overridden()? {
            return Ok(result);
        }
        let (a, b) = (any_array(&call.inputs[0])?, any_array(&call.inputs[1])?);
        let places: Vec<_> = (1..=b.get().array().ndim() as isize).map(|back| -back).collect();
        let a = NdArray::derive(&a, |a| a.expand_dims(places))?;
        let operands = [a.into_any(), b.into_any()];
        let is_plain = call.inputs.iter().all(|input| input.is_exact_instance_of::<NdArray>());
        let fused = is_plain.then(|| call_deferred(slf.get(), &operands, keywords)).flatten();
        fused.unwrap_or_else(|| execute(&call, &operands))
    }
}
