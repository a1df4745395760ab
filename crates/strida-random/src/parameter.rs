//! The parameters of a draw: checking them, and reading them broadcast to the result's shape.

use std::slice;

use strida_array::iter::{Items, Iter};
use strida_array::{Arg, Array, ArrayRef, DType, Element, Number, Result, Shape, View};
use strida_dtype::{Kind, ensure, err};
use strida_memory::try_vec;

/// A new array in C order, whose elements `fill` sets. It finds zeros there.
pub fn filled<T: Element>(shape: &[usize], fill: impl FnOnce(&mut [T])) -> Result<Array> {
    let mut array = Array::builder(shape).dtype(DType::of::<T>()).empty()?;
    fill(array.as_slice_mut()?);
    Ok(array)
}

/// The shape of a result: `size`, to which `shapes` must broadcast, or else their own.
pub fn result_shape<'a>(
    size: Option<&'a [usize]>,
    shapes: impl IntoIterator<Item = &'a [usize]>,
) -> Result<Shape> {
    let mut shapes = shapes.into_iter().peekable();
    if shapes.peek().is_none() {
        return Ok(size.unwrap_or_default().into());
    }
    let all = strida_layout::broadcast_shapes(shapes.chain(size))?;
    let size = size.map_or_else(|| all.clone(), Shape::from);
    ensure!(
        size == all,
        Broadcast,
        "Output size {size} is too small for the parameters, which broadcast with it to {all}"
    );
    Ok(all)
}

/// The size that a method was given, where `()` leaves it to the parameters.
pub fn given(size: &Shape) -> Option<&[usize]> {
    (!size.is_empty()).then_some(size)
}

/// The shapes of those parameters that have axes.
pub fn shapes<'a>(parameters: &'a [Arg<'_>]) -> impl Iterator<Item = &'a [usize]> {
    parameters.iter().filter_map(Arg::array).map(ArrayRef::shape).filter(|shape| !shape.is_empty())
}

/// Fails unless `parameter` holds integers or, if it need not be `whole`, any real numbers.
pub fn check_kind(name: &str, parameter: &Arg<'_>, whole: bool) -> Result<()> {
    let class = parameter.number().map(Number::default_dtype);
    let Some(dtype) = parameter.dtype().or(class.as_ref()) else { return Ok(()) };
    let kind = dtype.kind();
    ensure!(
        kind == Kind::Bool || kind.is_integer() || (kind == Kind::Float && !whole),
        DType,
        "{name} must be {}, not {dtype}",
        if whole { "an integer" } else { "real" }
    );
    Ok(())
}

/// A number whose kind has been checked.
#[inline(always)]
pub fn real(number: Number) -> f64 {
    match number {
        Number::Float(x) => x,
        _ => number.to_f64().unwrap_or(f64::NAN),
    }
}

/// The whole part of a number, if it has one.
#[inline(always)]
pub fn whole(number: Number) -> Option<i128> {
    match number {
        Number::Int(n) => Some(n),
        _ => number.to_f64().filter(|x| !x.is_nan()).map(|x| x as i128),
    }
}

/// The values of one parameter, in C order. Those of other dtypes are converted one by one, and so
/// take no memory.
enum Column<'a> {
    Constant(Number),
    DenseReals(slice::Iter<'a, f64>),
    DenseCounts(slice::Iter<'a, i64>),
    Reals(Iter<'a, f64>),
    Counts(Iter<'a, i64>),
    Others(Items<'a>),
}

const MISSING: Number = Number::Float(f64::NAN);

impl<'a> Column<'a> {
    fn new(array: &'a ArrayRef) -> Result<Self> {
        let is_dense = array.flags().c_contiguous() && array.flags().aligned();
        let holds = |dtype: DType| dtype == *array.dtype();
        Ok(match (holds(DType::of::<f64>()), holds(DType::of::<i64>())) {
            (true, _) if is_dense => Self::DenseReals(array.as_slice()?.iter()),
            (_, true) if is_dense => Self::DenseCounts(array.as_slice()?.iter()),
            (true, _) => Self::Reals(array.iter()?),
            (_, true) => Self::Counts(array.iter()?),
            _ => Self::Others(array.items()),
        })
    }

    #[inline(always)]
    fn next(&mut self) -> Number {
        match self {
            Self::Constant(number) => Some(*number),
            Self::DenseReals(values) => values.next().map(|&x| Number::Float(x)),
            Self::DenseCounts(values) => values.next().map(|&n| Number::Int(n.into())),
            Self::Reals(values) => values.next().map(Number::Float),
            Self::Counts(values) => values.next().map(|n| Number::Int(n.into())),
            Self::Others(items) => items.next().and_then(|item| item.to_number()),
        }
        .unwrap_or(MISSING)
    }
}

/// The value of a parameter that has only one.
fn constant(parameter: &Arg<'_>) -> Option<Number> {
    let only = || parameter.array().filter(|array| array.size() == 1)?.items().next();
    parameter.number().or_else(|| Some(only()?.to_number().unwrap_or(MISSING)))
}

/// The values of `N` parameters, if each has only one.
#[inline]
pub fn constants<const N: usize>(parameters: &[Arg<'_>]) -> Option<[Number; N]> {
    let mut values = [MISSING; N];
    for (value, parameter) in values.iter_mut().zip(parameters) {
        *value = constant(parameter)?;
    }
    Some(values)
}

/// Up to `N` parameters side by side, for each element of a shape.
pub struct Rows<'a, const N: usize>([Column<'a>; N]);

impl<const N: usize> Rows<'_, N> {
    #[inline(always)]
    pub fn next(&mut self) -> [Number; N] {
        let mut row = [MISSING; N];
        for (value, column) in row.iter_mut().zip(&mut self.0) {
            *value = column.next();
        }
        row
    }
}

/// Calls `work` with the parameters, broadcast to `shape`.
pub fn with_rows<T, const N: usize>(
    parameters: &[Arg<'_>],
    shape: &[usize],
    work: impl FnOnce(&mut Rows<'_, N>) -> T,
) -> Result<T> {
    let mut views: [Option<View<'_>>; N] = [const { None }; N];
    let mut columns = [const { Column::Constant(MISSING) }; N];
    for ((parameter, view), column) in parameters.iter().zip(&mut views).zip(&mut columns) {
        *column = match (constant(parameter), parameter.array()) {
            (None, Some(array)) => Column::new(view.insert(array.broadcast_to(shape)?))?,
            (number, _) => Column::Constant(number.unwrap_or(MISSING)),
        };
    }
    Ok(work(&mut Rows(columns)))
}

/// Calls `check` on each combination of the parameters' values.
pub fn check_rows<const N: usize>(
    parameters: &[Arg<'_>],
    check: impl Fn([Number; N]) -> Result<()>,
) -> Result<()> {
    if let Some(row) = constants(parameters) {
        return check(row);
    }
    let shape = result_shape(None, shapes(parameters))?;
    let count = strida_layout::checked_size(&shape)?;
    with_rows(parameters, &shape, |rows| (0..count).try_for_each(|_| check(rows.next())))?
}

/// All the values of a parameter that must have one axis.
pub fn vector<T>(name: &str, parameter: &Arg<'_>, convert: fn(Number) -> T) -> Result<Vec<T>> {
    let ndim = parameter.array().map_or(0, ArrayRef::ndim);
    let array = parameter.array().filter(|_| ndim == 1);
    values(array.ok_or_else(|| err!(Shape, "{name} must have 1 dimension, not {ndim}"))?, convert)
}

/// All the values of an array, in C order.
pub fn values<T>(array: &ArrayRef, convert: fn(Number) -> T) -> Result<Vec<T>> {
    let (mut all, mut column) = (try_vec(array.size())?, Column::new(array)?);
    all.extend((0..array.size()).map(|_| convert(column.next())));
    Ok(all)
}

/// A sum with Kahan's compensation, for asking whether probabilities add up to 1.
pub fn compensated_sum(values: &[f64]) -> f64 {
    let add = |(sum, excess): (f64, f64), value: &f64| {
        let total = sum + (value - excess);
        (total, total - sum - (value - excess))
    };
    values.iter().fold((0.0, 0.0), add).0
}
