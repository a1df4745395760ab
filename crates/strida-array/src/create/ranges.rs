//! Values that go in steps of a given size.

use bytemuck::Pod;
use strida_dtype::{Kind, ensure, err, numeric_dtypes};
use strida_layout::{Layout, Order};
use strida_memory::OwnedOperand;
#[allow(unused_imports)]
use strida_platform::float::*;

use crate::args::are_typed_numbers;
use crate::{Arg, Array, DType, Element, IntoDType, Number, Result, Scalar, result_type};

/// The values from `start` up to, and without, `stop`, in steps of `step`.
///
/// With bare literals the dtype is int64 if all three are integers, and otherwise float64. A number
/// of another type, such as `f32` or `u8`, brings its own. With floats, rounding can
/// add an element: [`linspace`](crate::linspace) is the safer choice.
///
/// ```
/// assert_eq!(strida::arange(10, 0, -3)?.to_vec::<i64>()?, [10, 7, 4, 1]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn arange(
    start: impl Into<Number> + 'static,
    stop: impl Into<Number> + 'static,
    step: impl Into<Number> + 'static,
) -> Result<Array> {
    range_of([Arg::from_number(start), Arg::from_number(stop), Arg::from_number(step)])
}

fn range_of(bounds: [Arg<'_>; 3]) -> Result<Array> {
    let numbers = bounds.each_ref().map(|bound| bound.number().expect("the bounds are numbers"));
    if !are_typed_numbers(&bounds) {
        let dtypes = numbers.map(Number::default_dtype);
        return range(numbers, &result_type(dtypes.iter().chain([&DType::of::<i64>()]), [])?);
    }
    let dtype = Arg::common_dtype(&bounds)?;
    // The last value must fit too, or the range would wrap around.
    if let [Number::Int(start), stop, Number::Int(step)] = numbers
        && let (len @ 1.., _) = count_steps(start.into(), stop, step.into())?
    {
        let last = start.saturating_add(step.saturating_mul(len as i128 - 1));
        Scalar::from_number(last, dtype.clone())?;
    }
    range(numbers, &dtype)
}

/// As [`arange`], computed in `dtype`.
///
/// ```
/// assert_eq!(strida::arange_as(0, 6, 2, "float32")?.to_vec::<f32>()?, [0.0, 2.0, 4.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn arange_as(
    start: impl Into<Number>,
    stop: impl Into<Number>,
    step: impl Into<Number>,
    dtype: impl IntoDType,
) -> Result<Array> {
    range([start.into(), stop.into(), step.into()], &dtype.into_dtype()?)
}

/// As in NumPy, the first two elements are converted, and the rest follow from their difference.
fn range([start, stop, step]: [Number; 3], dtype: &DType) -> Result<Array> {
    let (len, second) = count_steps(start, stop, step)?;
    ensure!(
        dtype.kind() != Kind::Bool || len <= 2,
        DType,
        "a range of bools can have at most 2 elements, not {len}"
    );
    let element = |number| Array::from_scalar(&Scalar::from_number(number, dtype.native())?);
    let in_one_pass = match (dtype.kind(), dtype.itemsize()) {
        _ if len <= 2 || !numeric_dtypes().contains(dtype) => None,
        (Kind::Int | Kind::UInt, _) => Some(integers([start, second], len, dtype)?),
        (Kind::Float, 8) if i32::try_from(len).is_ok() => {
            let (first, second) = (f64::from_number(start)?, f64::from_number(second)?);
            Some(filled(len, dtype, |at| f64::from(at as i32) * (second - first) + first)?)
        }
        (Kind::Float, 4) if i32::try_from(len).is_ok() => {
            let (first, second) = (f32::from_number(start)?, f32::from_number(second)?);
            Some(filled(len, dtype, |at| at as i32 as f32 * (second - first) + first)?)
        }
        (Kind::Complex, 16) if i32::try_from(len).is_ok() => {
            let (first, second) = (start.to_complex(), second.to_complex());
            Some(filled(len, dtype, |at| (second - first) * f64::from(at as i32) + first)?)
        }
        _ => None,
    };
    let mut values = if let Some(values) = in_one_pass {
        values
    } else if len > 2 {
        // float16 holds integers exactly only up to 2048, so its steps are taken in float32.
        let small = dtype.is_half_size_float();
        let work = if small { DType::of::<f32>() } else { dtype.native() };
        let (first, second) = (element(start)?.astype(&work)?, element(second)?.astype(&work)?);
        let scaled = crate::multiply(counting(len, &work)?, crate::subtract(second, &first)?)?;
        crate::add(scaled, first)?.into_astype(dtype)?
    } else {
        crate::zeros(len, dtype)?
    };
    for (index, number) in [start, second].into_iter().enumerate().take(len) {
        values.item_at_mut(index)?.set_number(number)?;
    }
    Ok(values)
}

/// `len` values of a built-in integer dtype that go on as the first two do, wrapping around.
fn integers(first_two: [Number; 2], len: usize, dtype: &DType) -> Result<Array> {
    let [first, second] = first_two.map(|number| {
        let whole = Scalar::from_number(number, dtype.clone())?.to_number();
        Ok::<_, crate::Error>(if let Some(Number::Int(whole)) = whole { whole as u64 } else { 0 })
    });
    let (first, second) = (first?, second?);
    // A running sum vectorises on baseline x86-64, which has few vector multiplications.
    macro_rules! running {
        ($bits:ty) => {{
            let (mut next, step) = (first as $bits, second.wrapping_sub(first) as $bits);
            filled(len, dtype, |_| {
                let value = next;
                next = value.wrapping_add(step);
                value
            })
        }};
    }
    match dtype.itemsize() {
        1 => running!(u8),
        2 => running!(u16),
        4 => running!(u32),
        _ => running!(u64),
    }
}

/// The length of a range, and its second value.
fn count_steps(start: Number, stop: Number, step: Number) -> Result<(usize, Number)> {
    ensure!(step.to_complex() != crate::c128::ZERO, Value, "the step of a range cannot be zero");
    let too_long = || {
        err!(TooLarge, "the range from {start} to {stop} in steps of {step} has too many elements")
    };
    if let (Number::Int(start), Number::Int(stop), Number::Int(step)) = (start, stop, step) {
        let forward = (stop > start) == (step > 0);
        let len = if forward { stop.abs_diff(start).div_ceil(step.unsigned_abs()) } else { 0 };
        return Ok((
            isize::try_from(len).map_err(|_| too_long())? as usize,
            start.saturating_add(step).into(),
        ));
    }
    let real = |number: Number| {
        number.to_f64().ok_or_else(|| err!(DType, "a range needs real numbers, not {number}"))
    };
    let (from, span, by) = (real(start)?, real(stop)? - real(start)?, real(step)?);
    // If the quotient underflows to zero, its sign decides between one element and none.
    let steps = if span / by == 0.0 && span != 0.0 {
        f64::from(u8::from((span / by).is_sign_positive()))
    } else {
        (span / by).ceil()
    };
    ensure!(
        !steps.is_nan(),
        Value,
        "cannot tell the length of the range from {start} to {stop} in steps of {step}"
    );
    if steps >= isize::MAX as f64 {
        return Err(too_long());
    }
    Ok((steps as usize, (from + by).into()))
}

/// `value(0), value(1), ...`, in memory from the pool.
fn filled<T: Pod>(len: usize, dtype: &DType, mut value: impl FnMut(i64) -> T) -> Result<Array> {
    assert!(
        dtype.is_plain()
            && (dtype.itemsize(), dtype.alignment()) == (size_of::<T>(), align_of::<T>())
    );
    let layout = Layout::contiguous(&[len], size_of::<T>(), Order::C)?;
    // SAFETY: the operand is `len` adjacent, aligned elements of a plain `T`, and each is written
    // before it is handed on (invariant 2).
    unsafe {
        let mut values = OwnedOperand::uninit(layout, dtype.clone())?;
        let first = values.as_mut_ptr()?.cast::<T>();
        (0..len).for_each(|at| first.add(at).write(value(at as i64)));
        Ok(Array(values))
    }
}

/// `0, 1, ..., len - 1`, cast to `dtype` a block at a time.
pub(super) fn counting(len: usize, dtype: &DType) -> Result<Array> {
    if *dtype == DType::of::<f64>() && i32::try_from(len).is_ok() {
        return filled(len, dtype, |count| f64::from(count as i32));
    }
    const BLOCK: usize = 2048;
    let mut counts = Array::builder(len).dtype(dtype).empty()?;
    let mut block = [0_i64; BLOCK];
    for start in (0..len).step_by(BLOCK) {
        let block = &mut block[..BLOCK.min(len - start)];
        block.iter_mut().zip(start as i64..).for_each(|(slot, count)| *slot = count);
        counts.slice_axis_mut(0, start..start + block.len())?.assign(&*block)?;
    }
    Ok(counts)
}
