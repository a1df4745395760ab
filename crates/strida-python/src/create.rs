//! New arrays: empty, filled, or a range.

use pyo3::prelude::*;
use pyo3::types::{PyDict, PyInt, PyTuple};
use strida::raw::OwnedOperand;
use strida::{Array, Builder, DType, Number, Order};
use strida_dtype::Kind;

use crate::capi::{Get, Member, add_to_module, members};
use crate::coerce::{Value, any_array, array_as};
use crate::dtype::optional_dtype;
use crate::element::number_of;
use crate::error::{Result, raise};
use crate::gil::{RELEASE_FROM, compute_sized};
use crate::glue::{glue, warn_if_discarding};
use crate::ndarray::NdArray;
use crate::{add_functions, args};

type Any<'py> = Bound<'py, PyAny>;
type Optional<'a, 'py> = Option<&'a Any<'py>>;

/// Hands a call with `like=` to that object's `__array_function__`, unless it is an array of ours.
pub fn like_dispatch<'py>(
    name: &str,
    like: &Any<'py>,
    args: &[&Any<'py>],
    options: &Bound<'py, PyDict>,
) -> Result<Option<Any<'py>>> {
    if like.is_exact_instance_of::<NdArray>() {
        return Ok(None);
    }
    Ok(Some(glue!(like.py(), _protocols.create_like)?.call1((
        name,
        like,
        PyTuple::new(like.py(), args)?,
        options,
    ))?))
}

/// The order of a new array, which has no model to follow.
#[inline]
pub fn new_order(order: Optional<'_, '_>) -> Result<Order> {
    match args::order(order, Order::C)? {
        order @ (Order::C | Order::F) => Ok(order),
        _ => raise!(PyValueError, "only 'C' or 'F' order is permitted"),
    }
}

/// Makes a row for a function whose array is `Builder::$name`.
macro_rules! filled {
    ($name:ident, $summary:literal) => {
        members!(
            @def,
            concat!(stringify!($name), "(shape, dtype=None, order='C', *, device=None, like=None)"),
            |shape, dtype, order, device, like| {
                args::device(device)?;
                make(stringify!($name), Builder::$name, shape, [dtype, order, like])
            },
            concat!($summary, "\n\n`order` is 'C' (by rows) or 'F' (by columns). The only `device` is 'cpu'.")
        )
    };
}

const FILLED: &[Member] = &[
    filled!(empty, "A new array whose elements are yet to be set."),
    filled!(zeros, "A new array of zeros."),
    filled!(ones, "A new array of ones."),
];

const FULL: &[Member] = members! {
    /// A new array filled with `fill_value`, and by default of its dtype.
    ///
    /// `order` is 'C' (by rows) or 'F' (by columns). The only `device` is 'cpu'.
    def "full(shape, fill_value, dtype=None, order='C', *, device=None, like=None)" => full,
};

const ALIKE: &[Member] = members! {
    /// A new array with the shape, dtype and memory order of another.
    ///
    /// `order` is 'C', 'F', 'A' or 'K', as for `array`. The only `device` is 'cpu'.
    def "empty_like(prototype, /, dtype=None, order='K', subok=True, shape=None, *, device=None)" =>
        |a, dtype, order, subok, shape, device| {
            alike(Contents::By(Builder::empty), a, [dtype, order, shape, device], subok)
        },
    /// Zeros with the shape, dtype and memory order of `a`.
    ///
    /// `order` is 'C', 'F', 'A' or 'K', as for `array`. The only `device` is 'cpu'.
    def "zeros_like(a, dtype=None, order='K', subok=True, shape=None, *, device=None)" =>
        |a, dtype, order, subok, shape, device| {
            alike(Contents::By(Builder::zeros), a, [dtype, order, shape, device], subok)
        },
    /// Ones with the shape, dtype and memory order of `a`.
    ///
    /// `order` is 'C', 'F', 'A' or 'K', as for `array`. The only `device` is 'cpu'.
    def "ones_like(a, dtype=None, order='K', subok=True, shape=None, *, device=None)" =>
        |a, dtype, order, subok, shape, device| {
            alike(Contents::By(Builder::ones), a, [dtype, order, shape, device], subok)
        },
    /// Copies of `fill_value` with the shape, dtype and memory order of `a`.
    ///
    /// `order` is 'C', 'F', 'A' or 'K', as for `array`. The only `device` is 'cpu'.
    def "full_like(a, fill_value, dtype=None, order='K', subok=True, shape=None, *, device=None)" =>
        |a, value, dtype, order, subok, shape, device| {
            alike(Contents::Value(value), a, [dtype, order, shape, device], subok)
        },
};

/// `value` as an array to fill one of `dtype` with. A Python integer must fit, and all else is cast.
fn filler<'py>(value: &Any<'py>, dtype: Option<&DType>) -> Result<Bound<'py, NdArray>> {
    let filler = array_as(value, dtype.filter(|_| value.is_exact_instance_of::<PyInt>()))?;
    let own = filler.get().array().dtype();
    warn_if_discarding(value.py(), own, dtype.unwrap_or(own))?;
    Ok(filler)
}

fn full<'py>(
    shape: &Any<'py>,
    value: &Any<'py>,
    dtype: Optional<'_, 'py>,
    order: Optional<'_, 'py>,
    device: Optional<'_, 'py>,
    like: Optional<'_, 'py>,
) -> Result<Any<'py>> {
    args::device(device)?;
    if let Some(result) = by_like("full", &[shape, value], [dtype, order, like])? {
        return Ok(result);
    }
    let dtype = optional_dtype(dtype)?;
    let filler = filler(value, dtype.as_ref())?;
    let value = filler.get().array();
    let dtype = dtype.unwrap_or_else(|| value.dtype().clone());
    build(|builder| builder.full(value), shape, dtype, new_order(order)?, value.dtype().is_plain())
}

#[inline(always)]
fn by_like<'py>(
    name: &str,
    args: &[&Any<'py>],
    [dtype, order, like]: [Optional<'_, 'py>; 3],
) -> Result<Option<Any<'py>>> {
    let Some(like) = like else { return Ok(None) };
    let options = PyDict::new(like.py());
    for (key, value) in [("dtype", dtype), ("order", order)] {
        value.map(|value| options.set_item(key, value)).transpose()?;
    }
    like_dispatch(name, like, args, &options)
}

/// A shape of a few small integers, with too few elements to release the GIL for.
#[inline(always)]
fn short_shape<'a>(object: &Any<'_>, room: &'a mut [usize; 4]) -> Option<&'a [usize]> {
    let (items, mut size) = (args::items_of(object), 1_usize);
    let shape = room.get_mut(..items.len())?;
    for (axis, len) in shape.iter_mut().enumerate() {
        *len = args::small_integer(&items[axis])?.try_into().ok()?;
        size = size.saturating_mul(*len);
    }
    (size < RELEASE_FROM).then_some(shape)
}

#[inline(always)]
fn make<'py>(
    name: &str,
    finish: fn(Builder) -> strida::Result<Array>,
    shape: &Any<'py>,
    [dtype, order, like]: [Optional<'_, 'py>; 3],
) -> Result<Any<'py>> {
    let py = shape.py();
    if let Some(result) = by_like(name, &[shape], [dtype, order, like])? {
        return Ok(result);
    }
    let (order, dtype) =
        (new_order(order)?, optional_dtype(dtype)?.unwrap_or_else(DType::of::<f64>));
    // The zero of a built-in number is all zero bytes.
    if name != "ones"
        && dtype.kind().is_numeric()
        && let Some(shape) = short_shape(shape, &mut [0; _])
    {
        return Ok(NdArray::own(py, OwnedOperand::zeroed(shape, dtype, order)?.into())?.into_any());
    }
    build(finish, shape, dtype, order, true)
}

/// The array that `finish` makes. That touches no objects but the array's own if it `is_plain`.
fn build<'py>(
    finish: impl FnOnce(Builder) -> strida::Result<Array> + Send,
    shape: &Any<'py>,
    mut dtype: DType,
    order: Order,
    is_plain: bool,
) -> Result<Any<'py>> {
    let (py, mut shape) = (shape.py(), args::integers(shape)?);
    // In Fortran order, the axes of a sub-array are the slowest.
    while let Some((base, lens)) = dtype.sub_array().filter(|_| order == Order::F) {
        shape.extend(lens.iter().map(|&len| len as isize));
        dtype = base.clone();
    }
    let size = shape.iter().fold(1_usize, |size, len| size.saturating_mul(len.unsigned_abs()));
    let elements = if is_plain && dtype.is_plain() { size } else { 0 };
    let made =
        compute_sized(py, elements, || finish(Array::builder(shape).dtype(dtype).order(order)))?;
    Ok(NdArray::own(py, made)?.into_any())
}

/// What a new array is filled with.
#[derive(Clone, Copy)]
enum Contents<'a, 'py> {
    By(fn(Builder) -> strida::Result<Array>),
    Value(&'a Any<'py>),
}

#[inline(always)]
fn alike<'py>(
    contents: Contents<'_, 'py>,
    model: &Any<'py>,
    [dtype, order, shape, device]: [Optional<'_, 'py>; 4],
    subok: bool,
) -> Result<Bound<'py, NdArray>> {
    args::device(device)?;
    let model = &any_array(model)?;
    let source = model.get().array();
    let dtype = optional_dtype(dtype)?.unwrap_or_else(|| source.dtype().clone());
    let mut order = args::order(order, Order::K)?;
    let mut builder = Array::builder_like(source);
    if let Some(shape) = shape {
        builder = builder.shape(args::integers(shape)?);
        if order == Order::A {
            order = if source.flags().c_contiguous() || !source.flags().f_contiguous() {
                Order::C
            } else {
                Order::F
            };
        }
    }
    let (py, elements) = (model.py(), if dtype.is_plain() { source.size() } else { 0 });
    let made = match contents {
        Contents::By(finish) => {
            compute_sized(py, elements, || finish(builder.dtype(dtype).order(order)))
        }
        Contents::Value(value) => {
            let filler = filler(value, Some(&dtype))?;
            let value = filler.get().array();
            let elements = if value.dtype().is_plain() { elements } else { 0 };
            compute_sized(py, elements, || builder.dtype(dtype).order(order).full(value))
        }
    }?;
    if subok { NdArray::like(model, made) } else { NdArray::own(model.py(), made) }
}

/// `arange`, once it has all three bounds.
#[pyfunction]
fn _arange<'py>(
    start: &Any<'py>,
    stop: &Any<'py>,
    step: &Any<'py>,
    dtype: Optional<'_, 'py>,
) -> Result<Bound<'py, NdArray>> {
    let (py, wanted) = (start.py(), optional_dtype(dtype)?);
    if let (None, [Some(start), Some(stop), Some(step @ 1..)]) =
        (&wanted, [start, stop, step].map(args::small_integer))
    {
        let len = stop.saturating_sub(start).max(0) / step;
        let range = || strida::arange_as(start, stop, step, DType::of::<i64>());
        return NdArray::own(py, compute_sized(py, len as usize, range)?);
    }
    let bounds = [time_bound(start)?, time_bound(stop)?, time_bound(step)?];
    let own = |bound: &Value<'_>| match bound {
        Value::Array(array) => array.get().array().dtype().clone(),
        Value::Number(number) => crate::element::own_dtype(*number),
    };
    let dtypes = [own(&bounds[0]), own(&bounds[1]), own(&bounds[2]), DType::of::<i64>()];
    let time = dtypes.iter().chain(&wanted).filter(|dtype| dtype.time_unit().is_some());
    if let Some(time) = time.max_by_key(|dtype| dtype.kind() == Kind::Datetime) {
        let open: DType = if time.kind() == Kind::Datetime { "M8" } else { "m8" }.parse()?;
        let [start, stop, step] = &bounds;
        let dtype = wanted.unwrap_or(open);
        return NdArray::own(
            py,
            strida::arange_time(start.arg()?, stop.arg()?, step.arg()?, dtype)?,
        );
    }
    let dtype = wanted.map_or_else(|| strida::result_type(&dtypes, []), Ok)?;
    // A longdouble is no `Number`, so such bounds are stepped through as objects are.
    if dtype.kind() == Kind::Object || dtypes.iter().any(DType::is_long_double) {
        let range = glue!(py, _objects.arange)?.call1((start, stop, step))?;
        return array_as(&range, Some(&dtype));
    }
    if !dtype.kind().is_numeric() {
        raise!(PyTypeError, "arange() not supported for inputs with DType {dtype}");
    }
    let (start, stop, step) = (number(start)?, number(stop)?, number(step)?);
    if step.to_complex() == strida::c128::ZERO {
        raise!(PyZeroDivisionError, "division by zero");
    }
    let len = ((stop.to_complex() - start.to_complex()).re / step.to_complex().re) as usize;
    NdArray::own(py, compute_sized(py, len, || strida::arange_as(start, stop, step, dtype))?)
}

/// A bound of a range of times, where the `datetime` module's values are not mere objects.
fn time_bound<'py>(bound: &Any<'py>) -> Result<Value<'py>> {
    let dtype: DType = match bound {
        _ if bound.is_instance_of::<pyo3::types::PyDate>() => "M8".parse()?,
        _ if bound.is_instance_of::<pyo3::types::PyDelta>() => "m8".parse()?,
        _ => return Value::new(bound),
    };
    array_as(bound, Some(&dtype)).map(Value::Array)
}

fn number(bound: &Any<'_>) -> Result<Number> {
    if let Some(number) = number_of(bound) {
        return Ok(number);
    }
    let array = array_as(bound, None)?;
    match array.get().array().to_scalar()?.to_number() {
        Some(number) => Ok(number),
        None => Ok(Number::Float(bound.extract()?)),
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    add_functions!(module, _arange);
    add_to_module(module, &[FILLED, FULL, ALIKE].concat())
}
