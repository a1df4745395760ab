//! Calling a ufunc.
//!
//! Most calls have one or two operands that are arrays or scalars, ours or NumPy's, or Python numbers,
//! which override nothing. They are borrowed as they are, and go to the engine at once. Any other call
//! is first [`Normalised`] to the form that `__array_ufunc__` gets, offered to overrides, and then
//! converted.

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyComplex, PyDict, PyFloat, PyInt, PyTuple};
use smallvec::SmallVec;
use strida::raw::{Operand, OperandView};
use strida::{ArrayRef, Casting, DType, Number, Ufunc};
use strida_ufunc::{CallOptions, Input, Output};

use super::PyUfunc;
use super::protocols::Normalised;
use crate::args::items_of;
use crate::capi::fields::tuple_items;
use crate::capi::{Exact, Get};
use crate::coerce::{Value, any_array, array_as, foreign};
use crate::deferred::{self, Operation};
use crate::dtype::has_objects;
use crate::element::{number_of, own_dtype};
use crate::error::{Error, Result, raise};
use crate::gil::{attach, compute_inline, compute_sized, elements_of, product_work};
use crate::glue::{glue, warn, warn_if_discarding};
use crate::ndarray::NdArray;
use crate::{object, scalar};

type Any<'py> = Bound<'py, PyAny>;

const CORE_KEYWORDS: &[&str] =
    &["out", "axes", "axis", "keepdims", "casting", "order", "dtype", "subok", "signature", "sig"];

pub const KEYWORDS: &[&str] =
    &["out", "where", "casting", "order", "dtype", "subok", "signature", "sig"];

/// Room for the 0-d view of a scalar, or the view of a NumPy array.
type Room<'a> = Option<OperandView<'a>>;

/// The engine's operand for an array of no subclass and without objects, or for a scalar.
#[cfg_attr(not(debug_assertions), inline(always))]
fn direct_operand<'a, 'b>(object: &'a Any<'_>, room: &'b mut Room<'a>) -> Option<&'b Operand> {
    if let Some(array) = object.exact::<NdArray>() {
        let array = array.get().array();
        return array.dtype().is_plain().then(|| array.operand());
    }
    let item = object.exact().map(scalar::float_item).or_else(|| scalar::exact_item(object));
    Some(match item {
        Some(item) => room.insert(OperandView::from_item(item)),
        None => room.insert(foreign::borrow_array(object)?),
    })
}

/// Whether `object` is a Python number, which gives way to the other operand in promotion.
#[inline(always)]
fn is_weak(object: &Any<'_>) -> bool {
    !object.is_exact_instance_of::<NdArray>()
        && (object.is_exact_instance_of::<PyFloat>()
            || object.is_exact_instance_of::<PyInt>()
            || object.is_exact_instance_of::<PyBool>()
            || object.is_exact_instance_of::<PyComplex>())
}

#[inline(always)]
fn weak_input(object: &Any<'_>) -> Option<Input<'static>> {
    number_of(object).filter(|number| !matches!(number, Number::BigInt(_))).map(Input::Number)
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
    if deferred::is_worth_it(operands)
        && let Some(result) = deferred::apply(Operation::Call(ufunc), operands)
    {
        return result;
    }
    apply_directly(ufunc, operands).unwrap_or_else(|| apply_in_general(ufunc, operands, None))
}

/// Each arm makes its inputs in place, and has the engine's code for their kinds.
#[inline(never)]
fn apply_directly<'py>(ufunc: &Ufunc, operands: &[&Any<'py>]) -> Option<Result<Any<'py>>> {
    let (py, engine) =
        (operands[0].py(), Some(ufunc.engine()).filter(|engine| engine.nout() == 1)?);
    let (mut first, mut second) = (None, None);
    // A float has its own dtype unless there is something stronger to give way to.
    let are_floats = |a: &Any<'_>, b: &Any<'_>| {
        a.is_exact_instance_of::<PyFloat>() && b.is_exact_instance_of::<PyFloat>()
    };
    let made = match *operands {
        [x] => {
            let x = direct_operand(x, &mut first)?;
            compute_inline(
                py,
                x.size(),
                #[inline(always)]
                || engine.apply(&[Input::Operand(x)]),
            )
        }
        [a, b] if is_weak(b) && !is_weak(a) => {
            let a = direct_operand(a, &mut first)?;
            let inputs = [Input::Operand(a), weak_input(b)?];
            compute_inline(
                py,
                a.size(),
                #[inline(always)]
                || engine.apply(&inputs),
            )
        }
        [a, b] if is_weak(a) && !are_floats(a, b) => {
            let b = direct_operand(b, &mut second).filter(|_| !is_weak(b))?;
            let inputs = [weak_input(a)?, Input::Operand(b)];
            compute_inline(
                py,
                b.size(),
                #[inline(always)]
                || engine.apply(&inputs),
            )
        }
        [a, b] => {
            let (a, b) = (direct_operand(a, &mut first)?, direct_operand(b, &mut second)?);
            let elements = match () {
                () if engine.core_signature().is_some() => {
                    product_work(ArrayRef::from_operand(a), ArrayRef::from_operand(b))
                }
                () if a.layout().has_shape_of(b.layout()) => a.size(),
                () => a.size().saturating_mul(b.size()),
            };
            compute_inline(
                py,
                elements,
                #[inline(always)]
                || engine.apply(&[Input::Operand(a), Input::Operand(b)]),
            )
        }
        _ => return None,
    };
    Some(NdArray::from_result(py, made))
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
    let (mut first, mut second) = (None, None);
    let is_in_place = operands[0].is(out) && !is_generalized(ufunc);
    let input = |object, room| match is_weak(object) {
        true => weak_input(object),
        false => direct_operand(object, room).map(Input::Operand),
    };
    let inputs = match *operands {
        [_] if is_in_place => [Input::Output(0); 2],
        [_, b] if is_in_place => [Input::Output(0), input(b, &mut second)?],
        [x] => [Input::Operand(direct_operand(x, &mut first)?); 2],
        [a, b] if !is_weak(a) || !is_weak(b) => [input(a, &mut first)?, input(b, &mut second)?],
        _ => return None,
    };
    let mut target =
        match out.exact::<NdArray>().filter(|out| out.get().is_writeable())?.get().array_mut() {
            Ok(target) => target,
            Err(error) => return Some(Err(error)),
        };
    (target.flags().writeable() && target.dtype().is_plain()).then_some(())?;
    let (inputs, elements) = (&inputs[..operands.len()], work_of(ufunc, target.size()));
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
        out.and_then(|out| apply_into_foreign(ufunc, operands, out)).unwrap_or_else(|| {
            let mut call = call_without_keywords(&PyUfunc::of(operands[0].py(), ufunc)?, operands)?;
            call.outputs[0] = out.cloned();
            run(&call)
        })
    })
}

/// A direct call into our view of `out`, if that is a NumPy array.
fn apply_into_foreign<'py>(
    ufunc: &Ufunc,
    operands: &[&Any<'py>],
    out: &Any<'py>,
) -> Option<Result<Any<'py>>> {
    let view = foreign::own_array(out).ok()??;
    Some(apply_directly_into(ufunc, operands, &view)?.map(|_| out.clone()))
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
    let inputs = operands.iter().map(|&operand| operand.clone());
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
    let keywords = keywords.filter(|keywords| !keywords.is_empty());
    let (inputs, outputs) = given.split_at(engine.nin().min(given.len()));
    if let Some(result) = call_deferred(ufunc.get(), given, keywords) {
        return result;
    }
    if let [first] | [first, _] = inputs
        && (inputs.len(), 1) == (engine.nin(), engine.nout())
    {
        let last = &inputs[inputs.len() - 1];
        let operands = &[first, last][..inputs.len()];
        let into = |out: &Any<'py>| {
            apply_directly_into(engine, operands, out)
                .or_else(|| apply_into_foreign(engine, operands, out))
        };
        let done = match (outputs, keywords) {
            ([], None) => {
                on_scalars(ufunc.get(), first, last).or_else(|| apply_directly(engine, operands))
            }
            ([out], None) if !needs_named_output(engine.name()) => into(out),
            ([], Some(keywords)) if keywords.len() == 1 => {
                let out = keywords.get_item(pyo3::intern!(args.py(), "out"))?;
                out.and_then(|out| if let [only] = items_of(&out) { into(only) } else { None })
            }
            _ => None,
        };
        if let Some(result) = done {
            return result;
        }
    }
    run(&normalise(ufunc, args, keywords)?)
}

/// Whether a third argument may be meant as a third input, which the call would overwrite.
fn needs_named_output(ufunc: &str) -> bool {
    matches!(ufunc, "maximum" | "minimum")
}

/// The result of a call with no options, if it is deferred or has a deferred operand.
#[inline(always)]
pub fn call_deferred<'py>(
    ufunc: &PyUfunc,
    given: &[Any<'py>],
    keywords: Option<&Bound<'py, PyDict>>,
) -> Option<Result<Any<'py>>> {
    let operands = match given {
        _ if given.len() != ufunc.ufunc.nin() => return None,
        [x] => &[x][..],
        [a, b] => &[a, b],
        [a, b, c] => &[a, b, c],
        _ => return None,
    };
    let is_idle =
        |(name, value): (Any<'_>, Any<'_>)| value.is_none() && name.eq("out").unwrap_or(false);
    let suits = deferred::is_worth_it(operands)
        && !ufunc.is_of_python()
        && keywords.is_none_or(|keywords| keywords.iter().all(is_idle));
    suits.then(|| deferred::apply(Operation::Call(&ufunc.ufunc), operands))?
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
    let inputs = args.iter().take(nin);
    let allowed = if engine.engine().core_signature().is_some() { CORE_KEYWORDS } else { KEYWORDS };
    let mut call = Normalised::new(ufunc, "__call__", inputs, keywords, allowed)?;
    if count > nin && keywords.map_or(Ok(false), |all| all.contains("out"))? {
        raise!(PyTypeError, "cannot specify 'out' as both a positional and keyword argument");
    }
    if count > nin && needs_named_output(name) {
        let message = format!(
            "Passing more than 2 positional arguments to np.maximum and np.minimum is deprecated: \
             the third is the output of {name}, so write it as `out=`"
        );
        crate::glue::warn(
            &args.py().get_type::<pyo3::exceptions::PyDeprecationWarning>(),
            &message,
        )?;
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
        wants_objects || values.iter().filter_map(Value::array).any(|a| has_objects(a.dtype()));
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
    asked.any(has_objects) || call.ufunc.get().is_of_python()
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
