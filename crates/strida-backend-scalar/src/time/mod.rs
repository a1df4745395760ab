//! The loops and casts of `datetime64` and `timedelta64`.
//!
//! A loop's resolver brings its operands to one unit, so the loop itself sees plain counts.

mod arithmetic;
mod cast;
mod promote;

use alloc::vec::Vec;

use strida_dtype::time::{NAT, TimeUnit};
use strida_dtype::{Class, DType, Element, Kind, Result, err};
use strida_kernel::{FpFlags, Loop, Op, register_loop};

use crate::BACKEND;

pub(crate) fn register() -> Result<()> {
    cast::register()?;
    arithmetic::register()?;
    promote::register();
    for time in [datetime(), timedelta()] {
        register_tests(time)?;
        register_extremes(time)?;
    }
    Ok(())
}

fn datetime() -> Class {
    DType::datetime(TimeUnit::GENERIC).class()
}

fn timedelta() -> Class {
    DType::timedelta(TimeUnit::GENERIC).class()
}

fn class<T: Element>() -> Class {
    T::dtype().class()
}

/// Registers a loop over counts for `classes`, with all its times in the inputs' common unit.
fn add(op: &'static str, classes: &[Class], kernel: Loop) -> Result<()> {
    let own = classes.to_vec();
    let kernel = kernel.for_classes(classes)?.with_resolver(move |inputs, _| resolve(&own, inputs));
    register_loop(BACKEND, Op::new(op), kernel.with_flags(FpFlags::NONE))
}

fn resolve(classes: &[Class], inputs: &[DType]) -> Result<Vec<DType>> {
    let unit = TimeUnit::common(inputs)?;
    let dtype = |class: &Class| match class.kind() {
        Kind::Datetime => Ok(DType::datetime(unit)),
        Kind::Timedelta => Ok(DType::timedelta(unit)),
        _ => class.dtype().cloned().ok_or_else(|| err!(DType, "{class} is not a number")),
    };
    classes.iter().map(dtype).collect()
}

#[inline]
fn both_times(a: i64, b: i64) -> bool {
    (a != NAT) & (b != NAT)
}

fn register_tests(time: Class) -> Result<()> {
    let (unary, binary) = ([time, class::<bool>()], [time, time, class::<bool>()]);
    let equal = |a: i64, b: i64| both_times(a, b) & (a == b);
    add("equal", &binary, Loop::binary(equal))?;
    add("not_equal", &binary, Loop::binary(move |a, b| !equal(a, b)))?;
    add("less", &binary, Loop::binary(|a, b| both_times(a, b) & (a < b)))?;
    add("less_equal", &binary, Loop::binary(|a, b| both_times(a, b) & (a <= b)))?;
    add("greater", &binary, Loop::binary(|a, b| both_times(a, b) & (a > b)))?;
    add("greater_equal", &binary, Loop::binary(|a, b| both_times(a, b) & (a >= b)))?;
    for op in ["isnat", "isnan"] {
        add(op, &unary, Loop::unary(|a: i64| a == NAT))?;
    }
    add("isfinite", &unary, Loop::unary(|a: i64| a != NAT))?;
    add("isinf", &unary, Loop::unary(|_: i64| false))
}

/// NaT is the least count, so it wins a plain minimum and loses a plain maximum.
fn register_extremes(time: Class) -> Result<()> {
    let maximum = |a: i64, b: i64| if both_times(a, b) { a.max(b) } else { NAT };
    let fmin = |a: i64, b: i64| if both_times(a, b) { a.min(b) } else { a.max(b) };
    add("maximum", &[time; 3], Loop::binary(maximum).reorderable())?;
    add("minimum", &[time; 3], Loop::binary(i64::min).reorderable())?;
    add("fmax", &[time; 3], Loop::binary(i64::max).reorderable())?;
    add("fmin", &[time; 3], Loop::binary(fmin).reorderable())?;
    add("clip", &[time; 4], Loop::try_map(move |(x, low, high)| Ok(maximum(x, low).min(high))))
}
