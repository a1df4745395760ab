//! Calling a ufunc.
//!
//! Most calls have one or two operands that are arrays, scalars or Python numbers, which override
//! nothing. They are borrowed as they are, or through a view if they are NumPy's arrays, and go to the
//! engine at once. Any other call is first
//! [`Normalised`] to the form that `__array_ufunc__` gets, offered to overrides, and then converted.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyTuple};
use smallvec::SmallVec;
use strida::raw::OperandView;
use strida::{ArrayRef, Casting, DType, Number, Ufunc};
use strida_ufunc::{CallOptions, Input, Output};

use super::PyUfunc;
use super::protocols::Normalised;
use crate::capi::Get;
use crate::capi::fields::tuple_items;
use crate::coerce::{Value, any_array, array_as, foreign};
use crate::element::{number_of, own_dtype};
use crate::error::{Error, Result, raise};
use crate::gil::{attach, compute_sized, elements_of, product_work};
use crate::glue::{glue, warn, warn_if_discarding};
use crate::ndarray::NdArray;
use crate::{object, scalar};

type Any<'py> = Bound<'py, PyAny>;

const CORE_KEYWORDS: &[&str] =
    &["out", "axes", "axis", "keepdims", "casting", "order", "dtype", "subok", "signature", "sig"];

pub const KEYWORDS: &[&str] =
    &["out", "where", "casting", "order", "dtype", "subok", "signature", "sig"];

/// The input for the engine, if `operand` is an `ndarray` of no subclass and without objects, a
/// scalar, or a Python number that fits the engine's. A scalar's 0-d view goes into `room`.
#[cfg_attr(not(debug_assertions), inline(always))]
fn direct_input<'a, 'b>(
    operand: &'a Any<'_>,
    room: &'b mut Option<OperandView<'a>>,
    floats_are_weak: bool,
) -> Option<Input<'b>> {
    if let Ok(array) = operand.cast_exact::<NdArray>() {
        let array = array.get().array();
        return array.dtype().is_plain().then(|| Input::Operand(array.operand()));
    }
    let item = match operand.cast_exact::<PyFloat>() {
        Ok(float) if !floats_are_weak => scalar::float_item(float),
        _ => match number_of(operand) {
            Some(Number::BigInt(_)) => return None,
            Some(number) => return Some(Input::Number(number)),
            None => scalar::exact_item(operand)?,
        },
    };
    Some(Input::Operand(room.insert(OperandView::from_item(item))))
}

/// The inputs for the engine, of which a lone one is given twice, if all are [direct](direct_input)
/// and not all are weak.
#[cfg_attr(not(debug_assertions), inline(always))]
fn direct_inputs<'a, 'b>(
    operands: &[&'a Any<'_>],
    [first, second]: &'b mut [Option<OperandView<'a>>; 2],
) -> Option<[Input<'b>; 2]> {
    // A float has its own dtype unless there is something stronger to give way to.
    let is_other = |operand: &Any<'_>| !operand.is_exact_instance_of::<PyFloat>();
    let inputs = match *operands {
        [x] => [direct_input(x, first, false)?; 2],
        [a, b] => [direct_input(a, first, is_other(b))?, direct_input(b, second, is_other(a))?],
        _ => return None,
    };
    (!matches!(inputs, [Input::Number(_), Input::Number(_)])).then_some(inputs)
}

/// The work on `elements`, each of which a product of matrices uses many times.
#[inline(always)]
fn work_of(ufunc: &Ufunc, elements: usize) -> usize {
    if is_generalized(ufunc) { elements.saturating_mul(elements.isqrt()) } else { elements }
}

#[inline(always)]
fn is_generalized(ufunc: &Ufunc) -> bool {
    ufunc.engine().core_signature().is_some()
}

/// `ufunc(*operands)`, for a built-in ufunc.
#[inline(always)]
pub fn apply<'py>(ufunc: &Ufunc, operands: &[&Any<'py>]) -> Result<Any<'py>> {
    apply_directly(ufunc, operands).unwrap_or_else(|| apply_in_general(ufunc, operands, None))
}

#[inline(never)]
fn apply_directly<'py>(ufunc: &Ufunc, operands: &[&Any<'py>]) -> Option<Result<Any<'py>>> {
    let (py, engine, mut scalars) = (operands[0].py(), ufunc.engine(), [None, None]);
    let inputs = direct_inputs(operands, &mut scalars).filter(|_| engine.nout() == 1)?;
    let elements = match inputs {
        [Input::Operand(a), Input::Operand(b)] => {
            let (a, b) = (ArrayRef::from_operand(a), ArrayRef::from_operand(b));
            match () {
                () if is_generalized(ufunc) => product_work(a, b),
                () if a.layout().has_shape_of(b.layout()) => a.size(),
                () => a.size().saturating_mul(b.size()),
            }
        }
        [Input::Operand(array), _] | [_, Input::Operand(array)] => array.size(),
        _ => 0,
    };
    let inputs = &inputs[..operands.len()];
    let result = compute_sized(
        py,
        elements,
        #[inline(always)]
        || engine.apply(inputs),
    );
    Some(match result {
        Ok(result) => NdArray::or_scalar(py, result.into()),
        Err(error) => Err(error),
    })
}

/// `ufunc(*operands, out=out)`, for a built-in ufunc.
#[inline(always)]
pub fn apply_into<'py>(ufunc: &Ufunc, operands: &[&Any<'py>], out: &Any<'py>) -> Result<Any<'py>> {
    apply_directly_into(ufunc, operands, out)
        .unwrap_or_else(|| apply_in_general(ufunc, operands, Some(out)))
}

#[inline(never)]
fn apply_directly_into<'py>(
    ufunc: &Ufunc,
    operands: &[&Any<'py>],
    out: &Any<'py>,
) -> Option<Result<Any<'py>>> {
    let mut scalars = [None, None];
    let mut inputs = direct_inputs(operands, &mut scalars)?;
    let mut target = out.cast_exact::<NdArray>().ok()?.get().array_mut().ok()?;
    target.flags().writeable().then_some(())?;
    let elements = work_of(ufunc, if target.dtype().is_plain() { target.size() } else { 0 });
    if operands[0].is(out) && !is_generalized(ufunc) {
        inputs[0] = Input::Output(0);
    }
    let inputs = &inputs[..operands.len()];
    let done = compute_sized(
        out.py(),
        elements,
        #[inline(always)]
        || {
            let outputs = &mut [Output::Given(target.operand_mut())];
            Ok(ufunc.engine().call(inputs, outputs, &CallOptions::default()))
        },
    );
    Some(done.and_then(|done| done.map(|()| out.clone()).map_err(|error| failure(out.py(), error))))
}

#[inline(never)]
fn apply_in_general<'py>(
    ufunc: &Ufunc,
    operands: &[&Any<'py>],
    out: Option<&Any<'py>>,
) -> Result<Any<'py>> {
    attach(|_| {
        apply_to_views(ufunc, operands, out).unwrap_or_else(|| {
            let mut call = call_without_keywords(&PyUfunc::of(operands[0].py(), ufunc)?, operands)?;
            call.outputs[0] = out.cloned();
            run(&call)
        })
    })
}

/// A direct call, with our views in the place of NumPy's arrays.
fn apply_to_views<'py>(
    ufunc: &Ufunc,
    operands: &[&Any<'py>],
    out: Option<&Any<'py>>,
) -> Option<Result<Any<'py>>> {
    let view = |operand: &Any<'py>| Some(foreign::own_array(operand).ok()??.into_any());
    let (&[a] | &[a, _]) = operands else { return None };
    let (b, first) = (operands[operands.len() - 1], view(a));
    let view_or_first =
        |operand: &Any<'py>| if operand.is(a) { first.clone() } else { view(operand) };
    let (second, target) = (view_or_first(b), out.and_then(view_or_first));
    first.as_ref().or(second.as_ref()).or(target.as_ref())?;
    let operands = &[first.as_ref().unwrap_or(a), second.as_ref().unwrap_or(b)][..operands.len()];
    match out {
        Some(out) => apply_directly_into(ufunc, operands, target.as_ref().unwrap_or(out))
            .map(|done| done.map(|_| out.clone())),
        None => apply_directly(ufunc, operands),
    }
}

/// A forbidden cast has a class of its own when a ufunc meets it.
pub fn failure(py: Python<'_>, error: strida::Error) -> Error {
    match error.kind() {
        strida::ErrorKind::Cast => {
            Error::of_class(glue!(py, exceptions._UFuncCastingError), (error.to_string(),))
        }
        _ => error.into(),
    }
}

fn call_without_keywords<'py>(
    ufunc: &Bound<'py, PyUfunc>,
    operands: &[&Any<'py>],
) -> Result<Normalised<'py>> {
    let inputs = operands.iter().map(|&operand| operand.clone()).collect();
    Normalised::new(ufunc, "__call__", inputs, None, &[])
}

/// `ufunc(*args, **keywords)`.
#[inline]
pub fn call<'py>(
    ufunc: &Bound<'py, PyUfunc>,
    args: &Bound<'py, PyTuple>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> Result<Any<'py>> {
    let (engine, given) = (&ufunc.get().ufunc, tuple_items(args));
    let (inputs, outputs) = given.split_at(engine.nin().min(given.len()));
    if let [first] | [first, _] = inputs
        && (inputs.len(), 1) == (engine.nin(), engine.nout())
    {
        let last = &inputs[inputs.len() - 1];
        let operands = &[first, last][..inputs.len()];
        let into = |out: &Any<'py>| {
            apply_directly_into(engine, operands, out)
                .or_else(|| apply_to_views(engine, operands, Some(out)))
        };
        let done = match (outputs, keywords) {
            ([], None) => on_scalars(ufunc.get(), first, last)
                .or_else(|| apply_directly(engine, operands))
                .or_else(|| apply_to_views(engine, operands, None)),
            ([out], None) => into(out),
            ([], Some(keywords)) if keywords.len() == 1 => {
                keywords.get_item(pyo3::intern!(args.py(), "out"))?.and_then(|out| into(&out))
            }
            _ => None,
        };
        if let Some(result) = done {
            return result;
        }
    }
    run(&normalise(ufunc, args, keywords)?)
}

#[inline(always)]
fn on_scalars<'py>(ufunc: &PyUfunc, a: &Any<'py>, b: &Any<'py>) -> Option<Result<Any<'py>>> {
    let has_array = a.is_exact_instance_of::<NdArray>() || b.is_exact_instance_of::<NdArray>();
    (!has_array && !ufunc.is_of_python()).then_some(())?;
    scalar::remembered::apply(&ufunc.ufunc, a, b)
}

fn normalise<'py>(
    ufunc: &Bound<'py, PyUfunc>,
    args: &Bound<'py, PyTuple>,
    keywords: Option<&Bound<'py, PyDict>>,
) -> Result<Normalised<'py>> {
    let (engine, count) = (&ufunc.get().ufunc, args.len());
    let (name, nin, most) = (engine.name(), engine.nin(), engine.nin() + engine.nout());
    if !(nin..=most).contains(&count) {
        let were = if count == 1 { "was" } else { "were" };
        raise!(
            PyTypeError,
            "{name}() takes from {nin} to {most} positional arguments but {count} {were} given"
        );
    }
    let inputs = args.iter().take(nin).collect();
    let allowed = if engine.engine().core_signature().is_some() { CORE_KEYWORDS } else { KEYWORDS };
    let mut call = Normalised::new(ufunc, "__call__", inputs, keywords, allowed)?;
    if count > nin && keywords.map_or(Ok(false), |all| all.contains("out"))? {
        raise!(PyTypeError, "cannot specify 'out' as both a positional and keyword argument");
    }
    for (slot, out) in call.outputs.iter_mut().zip(args.iter().skip(nin)) {
        if out.is(args.py().Ellipsis()) {
            raise!(PyTypeError, "out=... is only allowed as a keyword argument.");
        }
        *slot = Some(out).filter(|out| !out.is_none());
    }
    Ok(call)
}

/// The inputs as arrays and weak numbers. Next to objects, a number is one too, and stays exact.
pub fn values<'py>(inputs: &[Any<'py>], wants_objects: bool) -> Result<SmallVec<[Value<'py>; 3]>> {
    let mut values = inputs.iter().map(Value::new).collect::<Result<SmallVec<[_; 3]>>>()?;
    let objects =
        wants_objects || values.iter().filter_map(Value::array).any(|a| !a.dtype().is_plain());
    let has_floats = values.iter().filter_map(Value::array).any(|a| a.dtype().kind().is_inexact());
    for (value, input) in values.iter_mut().zip(inputs) {
        match *value {
            Value::Number(_) if objects => {
                *value = Value::Array(array_as(input, Some(&object::dtype()))?)
            }
            Value::Number(number)
                if inputs.len() == 1 && own_dtype(number) != DType::of::<i64>() =>
            {
                *value = Value::Array(any_array(input)?);
            }
            Value::Number(Number::BigInt(x)) if x.is_infinite() && has_floats => {
                raise!(PyOverflowError, "int too large to convert to float")
            }
            _ => {}
        }
    }
    Ok(values)
}

pub fn input_of<'a>(value: &'a Value<'_>) -> Input<'a> {
    match value {
        Value::Array(array) => Input::Operand(array.get().array().operand()),
        Value::Number(number) => Input::Number(*number),
    }
}

fn run<'py>(call: &Normalised<'py>) -> Result<Any<'py>> {
    if let Some(result) = call.overridden()? {
        return Ok(result);
    }
    execute(call, &call.inputs)
}

/// Whether the loop that was asked for takes objects.
fn wants_objects(call: &Normalised<'_>, options: &CallOptions<'_>) -> bool {
    let mut asked = options.dtype.iter().chain(options.signature.iter().flatten());
    asked.any(|dtype| !dtype.is_plain()) || call.ufunc.get().is_of_python()
}

/// Runs a call that nobody overrides, on `inputs`.
pub fn execute<'py>(call: &Normalised<'py>, inputs: &[Any<'py>]) -> Result<Any<'py>> {
    let (py, engine) = (call.ufunc.py(), call.engine().engine());
    let (mask, given, mut options) = (call.mask()?, call.output_arrays()?, call.call_options()?);
    let values = values(inputs, wants_objects(call, &options))?;
    options.mask = mask.as_ref().map(|mask| mask.get().array().operand());
    let inputs: SmallVec<[_; 3]> = values.iter().map(input_of).collect();
    let targets = given.iter().map(|out| out.as_ref().map(|out| out.get().array_mut()).transpose());
    let mut targets = targets.collect::<Result<SmallVec<[_; 1]>>>()?;
    if options.casting == Casting::Unsafe {
        warn_of_casts(call, &inputs, &given, &options)?;
    }
    if mask.is_some() && given.iter().all(Option::is_none) && !call.has_out_keyword {
        let message = "'where' used without 'out', expect unitialized memory in output. If this \
                       is intentional, use out=None.";
        warn(&py.get_type::<pyo3::exceptions::PyUserWarning>(), message)?;
    }
    let arrays =
        values.iter().filter_map(Value::array).chain(targets.iter().flatten().map(|t| &**t));
    let elements = work_of(call.engine(), elements_of(arrays));
    let mut outputs: SmallVec<[_; 1]> = targets
        .iter_mut()
        .map(|target| target.as_mut().map_or(Output::New, |t| Output::Given(t.operand_mut())))
        .collect();
    compute_sized(py, elements, || Ok(engine.call(&inputs, &mut outputs, &options)))?
        .map_err(|error| failure(py, error))?;
    let mut results = SmallVec::<[_; 2]>::new();
    for (index, (output, given)) in outputs.into_iter().zip(&given).enumerate() {
        let made = output.into_made().map(|made| NdArray::own(py, made.into())).transpose()?;
        results.extend(made.or(given.clone()).map(|array| call.finish(index, array)).transpose()?);
    }
    Ok(if results.len() == 1 { results.remove(0) } else { PyTuple::new(py, results)?.into_any() })
}

fn warn_of_casts(
    call: &Normalised<'_>,
    inputs: &[Input<'_>],
    outputs: &[Option<Bound<'_, NdArray>>],
    options: &CallOptions<'_>,
) -> Result<()> {
    let py = call.ufunc.py();
    let Ok(dtypes) = call.engine().engine().resolve_dtypes(inputs, options) else { return Ok(()) };
    for (input, dtype) in inputs.iter().zip(&dtypes) {
        if let Input::Operand(operand) = input {
            warn_if_discarding(py, ArrayRef::from_operand(operand).dtype(), dtype)?;
        }
    }
    for (output, dtype) in outputs.iter().zip(&dtypes[inputs.len()..]) {
        output
            .iter()
            .try_for_each(|out| warn_if_discarding(py, dtype, out.get().array().dtype()))?;
    }
    Ok(())
}

/// What a call would do, as text, and the dtypes that its loop would see.
#[pyfunction]
pub fn _explain<'py>(
    ufunc: &Bound<'py, PyUfunc>,
    args: &Bound<'py, PyTuple>,
    keywords: &Bound<'py, PyDict>,
) -> Result<(String, Vec<Bound<'py, crate::dtype::PyDType>>)> {
    let (py, call) = (ufunc.py(), normalise(ufunc, args, Some(keywords))?);
    let (mask, given, mut options) = (call.mask()?, call.output_arrays()?, call.call_options()?);
    let values = values(&call.inputs, wants_objects(&call, &options))?;
    options.mask = mask.as_ref().map(|mask| mask.get().array().operand());
    let inputs: Vec<_> = values.iter().map(input_of).collect();
    let targets = given.iter().map(|out| out.as_ref().map(|out| out.get().array_mut()).transpose());
    let mut targets = targets.collect::<Result<Vec<_>>>()?;
    let outputs: Vec<_> = targets
        .iter_mut()
        .map(|target| target.as_mut().map_or(Output::New, |t| Output::Given(t.operand_mut())))
        .collect();
    let explained = call.engine().engine().explain(&inputs, &outputs, &options);
    let explained = explained.map_err(|error| failure(py, error))?;
    let dtypes = explained.operands.iter().take(inputs.len() + outputs.len());
    let dtypes = dtypes.map(|operand| crate::dtype::PyDType::wrap(py, &operand.loop_dtype));
    Ok((explained.to_string(), dtypes.collect::<Result<_>>()?))
}
