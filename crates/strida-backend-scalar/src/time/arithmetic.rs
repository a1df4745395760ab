//! Arithmetic on counts of ticks. NaT spreads, and an overflow is an error.

use strida_dtype::time::NAT;
use strida_dtype::{Error, Item, ItemMut, Result, err};
use strida_kernel::{FpFlags, Loop, fp};

use super::{add, both_times, class, datetime, timedelta};

pub(super) fn register() -> Result<()> {
    let (date, delta, int, float) = (datetime(), timedelta(), class::<i64>(), class::<f64>());
    let sum = || Loop::try_map(|(a, b)| checked(a, '+', b, i64::checked_add));
    add("add", &[delta; 3], sum().reorderable())?;
    add("add", &[date, delta, date], sum())?;
    add("add", &[delta, date, date], sum())?;
    for classes in [[delta; 3], [date, delta, date], [date, date, delta]] {
        add("subtract", &classes, Loop::try_map(|(a, b)| checked(a, '-', b, i64::checked_sub)))?;
    }

    add("multiply", &[delta, int, delta], Loop::try_map(|(a, n)| times(a, n)))?;
    add("multiply", &[int, delta, delta], Loop::try_map(|(n, a)| times(a, n)))?;
    add("multiply", &[delta, float, delta], Loop::binary(scale))?;
    add("multiply", &[float, delta, delta], Loop::binary(|x, a| scale(a, x)))?;
    // NumPy truncates when it divides a duration by a number, even in `floor_divide`.
    for op in ["divide", "floor_divide"] {
        add(op, &[delta, int, delta], Loop::binary(over_integer))?;
        add(op, &[delta, float, delta], Loop::binary(over_float))?;
    }
    add("divide", &[delta, delta, float], Loop::binary(ratio))?;
    add("floor_divide", &[delta, delta, int], Loop::binary(quotient))?;
    add("remainder", &[delta; 3], Loop::binary(remainder))?;
    add(
        "divmod",
        &[delta, delta, int, delta],
        Loop::over_items(&[delta; 2], &[int, delta], divmod),
    )?;

    add("negative", &[delta; 2], Loop::unary(i64::wrapping_neg))?;
    add("absolute", &[delta; 2], Loop::unary(i64::wrapping_abs))?;
    add("positive", &[delta; 2], Loop::unary(|a: i64| a))?;
    add(
        "sign",
        &[delta, float],
        Loop::unary(|a: i64| if a == NAT { f64::NAN } else { a.signum() as f64 }),
    )
}

/// Truncates, and gives NaT for what does not fit.
#[inline]
pub(super) fn from_float(x: f64) -> i64 {
    if x.abs() < -(NAT as f64) { x as i64 } else { NAT }
}

#[inline]
fn checked(a: i64, sign: char, b: i64, op: impl Fn(i64, i64) -> Option<i64>) -> Result<i64> {
    if both_times(a, b) { fitting(op(a, b), a, sign, b) } else { Ok(NAT) }
}

#[inline]
fn times(a: i64, n: i64) -> Result<i64> {
    if a == NAT { Ok(NAT) } else { fitting(a.checked_mul(n), a, '*', n) }
}

#[inline]
fn fitting(result: Option<i64>, a: i64, sign: char, b: i64) -> Result<i64> {
    result.filter(|&ticks| ticks != NAT).ok_or_else(|| overflow(a, sign, b))
}

/// Out of line, so that the loop need not keep its operands in memory.
#[cold]
#[inline(never)]
fn overflow(a: i64, sign: char, b: i64) -> Error {
    err!(Overflow, "the count of ticks {a} {sign} {b} overflows; use a longer unit")
}

#[inline]
fn scale(a: i64, x: f64) -> i64 {
    if a == NAT { NAT } else { rounded(a as f64 * x) }
}

#[inline]
fn rounded(x: f64) -> i64 {
    let ticks = from_float(x);
    if ticks == NAT && x.is_finite() { raising(FpFlags::INVALID, NAT) } else { ticks }
}

#[cold]
fn raising<T>(flags: FpFlags, value: T) -> T {
    fp::raise(flags);
    value
}

#[inline]
fn over_integer(a: i64, n: i64) -> i64 {
    match (a, n) {
        (NAT, _) => NAT,
        (_, 0) => raising(FpFlags::DIVIDE, NAT),
        _ => a / n,
    }
}

#[inline]
fn over_float(a: i64, x: f64) -> i64 {
    if a == NAT { NAT } else { rounded(divide(a as f64, x)) }
}

#[inline]
fn ratio(a: i64, b: i64) -> f64 {
    if both_times(a, b) { divide(a as f64, b as f64) } else { f64::NAN }
}

#[inline]
fn divide(a: f64, b: f64) -> f64 {
    match (a == 0.0, b == 0.0) {
        (true, true) => raising(FpFlags::INVALID, f64::NAN),
        (false, true) => raising(FpFlags::DIVIDE, a / b),
        (_, false) => a / b,
    }
}

/// Floor division, for a divisor that is not zero and operands that are not NaT.
#[inline]
fn floor_div_rem(a: i64, b: i64) -> (i64, i64) {
    let (quotient, rest) = (a / b, a % b);
    if rest != 0 && (rest < 0) != (b < 0) { (quotient - 1, rest + b) } else { (quotient, rest) }
}

#[inline]
fn quotient(a: i64, b: i64) -> i64 {
    match (a, b) {
        (NAT, _) | (_, NAT) => raising(FpFlags::INVALID, 0),
        (_, 0) => raising(FpFlags::INTEGER_DIVIDE, 0),
        _ => floor_div_rem(a, b).0,
    }
}

#[inline]
fn remainder(a: i64, b: i64) -> i64 {
    match (a, b) {
        (NAT, _) | (_, NAT) => NAT,
        (_, 0) => raising(FpFlags::DIVIDE, NAT),
        _ => floor_div_rem(a, b).1,
    }
}

fn divmod(inputs: &[Item<'_>], outputs: &mut [ItemMut<'_>]) -> Result<()> {
    let (a, b) = (inputs[0].get()?, inputs[1].get()?);
    outputs[0].set(quotient(a, b))?;
    outputs[1].set(remainder(a, b))
}
