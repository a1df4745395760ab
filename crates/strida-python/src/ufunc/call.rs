//! Calling a ufunc.
//!
//! Most calls have one or two operands that are arrays, scalars or Python numbers, which override
//! nothing. They are borrowed as they are, and go to the engine at once. Any other call is first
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
use crate::coerce::{Value, any_array, array_as};
use crate::element::{number_of, own_dtype};
use crate::error::{Error, Result, raise};
use crate::gil::{attach, compute_sized, elements_of};
use crate::glue::{glue, warn, warn_if_discarding};
use crate::ndarray::NdArray;
use crate::{object, scalar};

type Any<'py> = Bound<'py, PyAny>;

const CORE_KEYWORDS: &[&str] =
    &["out", "axes", "axis", "keepdims", "casting", "order", "dtype", "subok", "signature", "sig"];

pub const KEYWORDS: &[&str] =
    &["out", "where", "casting", "order", "dtype", "subok", "signature", "sig"];

/// Room for the 0-d views of two scalars.
type Scalars<'a> = [Option<OperandView<'a>>; 2];

/// The inputs for the engine, if each is an `ndarray` of no subclass and without objects, a scalar,
/// or a Python number that fits the engine's.
#[inline(always)]
fn direct_inputs<'a, 'b>(
    operands: &[&'a Any<'_>],
    scalars: &'b mut Scalars<'a>,
) -> Option<([Input<'b>; 2], usize)> {
    let mut inputs = [Input::Output(0); 2];
    let (mut arrays, mut count) = ([None; 2], 0);
    // A float has its own dtype unless there is something stronger to give way to.
    let only_floats = || operands.iter().all(|operand| operand.is_exact_instance_of::<PyFloat>());
    for ((input, operand), room) in inputs.iter_mut().zip(operands).zip(scalars) {
        let array = match operand.cast_exact::<NdArray>() {
            Ok(array) => array.get().array(),
            Err(_) => match number_of(operand).filter(|_| !only_floats()) {
                Some(Number::BigInt(_)) => return None,
                Some(number) => {
                    *input = Input::Number(number);
                    continue;
                }
                None => {
                    let item = scalar::exact_item(operand)?;
                    ArrayRef::from_operand(room.insert(OperandView::from_item(item)))
                }
            },
        };
        (arrays[count], count) = (Some(array), count + 1);
        *input = array.dtype().is_plain().then(|| Input::Operand(array.operand()))?;
    }
    (operands.len() <= 2 && count > 0).then(|| (inputs, elements_of(arrays.into_iter().flatten())))
}

/// The work on `elements`, each of which a product of matrices uses many times.
#[inline]
fn work_of(ufunc: &Ufunc, elements: usize) -> usize {
    match ufunc.engine().core_signature() {
        Some(_) => elements.saturating_mul(elements.isqrt()),
        None => elements,
    }
}

/// `ufunc(*operands)`, for a built-in ufunc.
#[inline]
pub fn apply<'py>(ufunc: &Ufunc, operands: &[&Any<'py>]) -> Result<Any<'py>> {
    let py = operands[0].py();
    match apply_directly(ufunc, operands) {
        Some(result) => result,
        None => attach(|_| run(&call_without_keywords(&PyUfunc::of(py, ufunc)?, operands)?)),
    }
}

#[inline]
fn apply_directly<'py>(ufunc: &Ufunc, operands: &[&Any<'py>]) -> Option<Result<Any<'py>>> {
    let (py, engine) = (operands[0].py(), ufunc.engine());
    let mut scalars = [None, None];
    let (inputs, elements) =
        direct_inputs(operands, &mut scalars).filter(|_| engine.nout() == 1)?;
    let inputs = &inputs[..operands.len()];
    let result = compute_sized(py, work_of(ufunc, elements), || engine.apply(inputs));
    Some(result.and_then(|result| NdArray::or_scalar(py, result.into())))
}

/// `ufunc(*operands, out=out)`, for a built-in ufunc.
pub fn apply_into<'py>(ufunc: &Ufunc, operands: &[&Any<'py>], out: &Any<'py>) -> Result<Any<'py>> {
    if let Some(result) = apply_directly_into(ufunc, operands, out) {
        return result;
    }
    attach(|_| {
        let mut call = call_without_keywords(&PyUfunc::of(out.py(), ufunc)?, operands)?;
        call.outputs[0] = Some(out.clone());
        run(&call)
    })
}

fn apply_directly_into<'py>(
    ufunc: &Ufunc,
    operands: &[&Any<'py>],
    out: &Any<'py>,
) -> Option<Result<Any<'py>>> {
    let mut scalars = [None, None];
    let (engine, (inputs, _)) = (ufunc.engine(), direct_inputs(operands, &mut scalars)?);
    let mut target = out.cast_exact::<NdArray>().ok()?.get().array_mut().ok()?;
    target.flags().writeable().then_some(())?;
    let elements = work_of(ufunc, elements_of([&*target].into_iter()));
    let inputs = &inputs[..operands.len()];
    let done = compute_sized(out.py(), elements, || {
        let outputs = &mut [Output::Given(target.operand_mut())];
        Ok(engine.call(inputs, outputs, &CallOptions::default()))
    });
    Some(done.and_then(|done| done.map(|()| out.clone()).map_err(|error| failure(out.py(), error))))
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
    let (engine, count) = (&ufunc.get().ufunc, args.len());
    if count == engine.nin() && count <= 2 && engine.nout() == 1 {
        let (first, last) = (args.get_borrowed_item(0)?, args.get_borrowed_item(count - 1)?);
        let operands = &[&*first, &*last][..count];
        let done = match keywords {
            None => apply_directly(engine, operands),
            Some(keywords) if keywords.len() == 1 => keywords
                .get_item(pyo3::intern!(args.py(), "out"))?
                .and_then(|out| apply_directly_into(engine, operands, &out)),
            Some(_) => None,
        };
        if let Some(result) = done {
            return result;
        }
    }
    run(&normalise(ufunc, args, keywords)?)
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
