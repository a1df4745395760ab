//! longdouble and clongdouble: casts, and the arithmetic that can be done at their full precision.
//!
//! It is all software. A ufunc that is not listed here, such as `sin` or `power`, has no loop.
//! Functions are passed by pointer, so that each shape of loop is compiled once.

mod cast;
mod complex;
mod real;

use core::cmp::Ordering;

use rustc_apfloat::{Float, Round};
use strida_dtype::{Complex, DType, Element, Extended, Result, Soft};
use strida_kernel::{FpFlags, Loop, Op, register_loop};

use self::complex::Pair;
use self::real::Real;
use crate::BACKEND;

/// The ufuncs whose reductions may group their operands in any way.
const REORDERABLE: [&str; 7] = ["add", "multiply", "maximum", "minimum", "fmax", "fmin", "hypot"];

pub(crate) fn register() -> Result<()> {
    let Some(dtypes) = strida_dtype::long_double_dtypes() else { return Ok(()) };
    cast::register(&dtypes)?;
    register_real(&dtypes[0])?;
    register_complex()
}

fn register_real(own: &DType) -> Result<()> {
    binary::<Real, Real>(&[
        ("add", |a, b| a + b),
        ("subtract", |a, b| a - b),
        ("multiply", |a, b| a * b),
        ("divide", |a, b| a / b),
        ("floor_divide", Real::floor_divide),
        ("remainder", Real::remainder),
        ("fmod", Real::fmod),
        ("hypot", Real::hypot),
        ("copysign", Real::copysign),
        ("nextafter", Real::next_after),
        ("heaviside", |x, y| if x.is_zero() { y } else { x.sign().maximum(Real::ZERO) }),
    ])?;
    register_order()?;
    unary::<Real, Real>(&[
        ("negative", |x| -x),
        ("positive", |x| x),
        ("conjugate", |x| x),
        ("absolute", Real::abs),
        ("fabs", Real::abs),
        ("sign", Real::sign),
        ("square", |x| x * x),
        ("reciprocal", |x| Real::one() / x),
        ("sqrt", Real::sqrt),
        ("spacing", Real::spacing),
        ("floor", |x| x.whole(Round::TowardNegative)),
        ("ceil", |x| x.whole(Round::TowardPositive)),
        ("trunc", |x| x.whole(Round::TowardZero)),
        ("rint", Real::rint),
    ])?;
    unary::<Real, bool>(&[
        ("isnan", Real::is_nan),
        ("isinf", |x| x.0.is_infinite()),
        ("isfinite", |x| x.0.is_finite()),
        ("signbit", |x| x.0.is_negative()),
    ])?;
    add("ldexp", Loop::binary(|x, power: i64| Real::load(x).ldexp(power).store()))?;

    let (own, int) = (own.class(), i32::dtype().class());
    let divmod = Loop::over_items(&[own; 2], &[own; 2], |from, to| {
        let (a, b) = (Real::load(from[0].get()?), Real::load(from[1].get()?));
        to[0].set(a.floor_divide(b).store()).and(to[1].set(a.remainder(b).store()))
    });
    let modf = Loop::over_items(&[own], &[own; 2], |from, to| {
        let (fraction, whole) = Real::load(from[0].get()?).modf();
        to[0].set(fraction.store()).and(to[1].set(whole.store()))
    });
    let frexp = Loop::over_items(&[own], &[own, int], |from, to| {
        let (mantissa, power) = Real::load(from[0].get()?).frexp();
        to[0].set(mantissa.store()).and(to[1].set(power))
    });
    add("divmod", divmod).and(add("modf", modf)).and(add("frexp", frexp))
}

/// The loops that only compare, which needs no unpacking of the numbers.
fn register_order() -> Result<()> {
    type Order = Option<Ordering>;
    /// `a` if it compares with `b` as `wins` asks, or if they have no order and `nan` is a NaN.
    #[inline(always)]
    fn pick(a: Extended, b: Extended, wins: fn(Ordering) -> bool, nan: Extended) -> Extended {
        let first = a.partial_cmp(&b).map_or_else(|| Real::load(nan).is_nan(), wins);
        Extended::from_bits(if first { a } else { b }.to_bits())
    }
    let maximum = |a, b| pick(a, b, Ordering::is_ge, a);
    let minimum = |a, b| pick(a, b, Ordering::is_le, a);
    add("maximum", Loop::binary(maximum))?;
    add("minimum", Loop::binary(minimum))?;
    add("fmax", Loop::binary(|a, b| pick(a, b, Ordering::is_gt, b)))?;
    add("fmin", Loop::binary(|a, b| pick(a, b, Ordering::is_lt, b)))?;
    add("clip", Loop::try_map(move |(x, low, high)| Ok(minimum(maximum(x, low), high))))?;
    type Test = fn(Order) -> bool;
    let tests: [(_, Test); 6] = [
        ("equal", |order| order == Some(Ordering::Equal)),
        ("not_equal", |order| order != Some(Ordering::Equal)),
        ("less", |order| order.is_some_and(Ordering::is_lt)),
        ("less_equal", |order| order.is_some_and(Ordering::is_le)),
        ("greater", |order| order.is_some_and(Ordering::is_gt)),
        ("greater_equal", |order| order.is_some_and(Ordering::is_ge)),
    ];
    tests.into_iter().try_for_each(|(op, holds)| {
        add(op, Loop::binary(move |a: Extended, b: Extended| holds(a.partial_cmp(&b))))
    })
}

fn register_complex() -> Result<()> {
    binary::<Pair, Pair>(&[
        ("add", |a, b| Pair(a.0 + b.0, a.1 + b.1)),
        ("subtract", |a, b| Pair(a.0 - b.0, a.1 - b.1)),
        ("multiply", Pair::times),
        ("divide", Pair::over),
        ("maximum", |a, b| if a.has_nan() || a >= b { a } else { b }),
        ("minimum", |a, b| if a.has_nan() || a <= b { a } else { b }),
        ("fmax", |a, b| if b.has_nan() || a >= b { a } else { b }),
        ("fmin", |a, b| if b.has_nan() || a <= b { a } else { b }),
    ])?;
    unary::<Pair, Pair>(&[
        ("negative", |z| Pair(-z.0, -z.1)),
        ("positive", |z| z),
        ("conjugate", |z| Pair(z.0, -z.1)),
        ("square", |z| z.times(z)),
        ("reciprocal", |z| Pair(Real::one(), Real::ZERO).over(z)),
        ("rint", |z| Pair(z.0.rint(), z.1.rint())),
    ])?;
    unary::<Pair, Real>(&[("absolute", |z| z.0.hypot(z.1))])?;
    binary::<Pair, bool>(&[
        ("equal", |a, b| a == b),
        ("not_equal", |a, b| a != b),
        ("less", |a, b| a < b),
        ("less_equal", |a, b| a <= b),
        ("greater", |a, b| a > b),
        ("greater_equal", |a, b| a >= b),
    ])?;
    unary::<Pair, bool>(&[
        ("isnan", Pair::has_nan),
        ("isinf", |z| z.0.0.is_infinite() || z.1.0.is_infinite()),
        ("isfinite", |z| z.0.0.is_finite() && z.1.0.is_finite()),
    ])?;
    clip::<Pair>(|z, low, high| {
        let raised = if z.has_nan() || z > low { z } else { low };
        if raised.has_nan() || raised < high { raised } else { high }
    })
}

/// What the functions take and give, and the element that it is stored as.
trait Value: 'static {
    type Stored: Element;

    fn load(stored: Self::Stored) -> Self;
    fn store(self) -> Self::Stored;
}

impl Value for bool {
    type Stored = Self;

    fn load(stored: Self) -> Self {
        stored
    }

    fn store(self) -> Self {
        self
    }
}

impl Value for Real {
    type Stored = Extended;

    fn load(stored: Extended) -> Self {
        Self(Soft::from_bits(stored.to_bits()))
    }

    fn store(self) -> Extended {
        Extended::from_bits(self.0.to_bits())
    }
}

impl Value for Pair {
    type Stored = Complex<Extended>;

    fn load(stored: Self::Stored) -> Self {
        Self(Real::load(stored.re), Real::load(stored.im))
    }

    fn store(self) -> Self::Stored {
        Complex::new(self.0.store(), self.1.store())
    }
}

type Unary<A, R> = (&'static str, fn(A) -> R);
type Binary<A, R> = (&'static str, fn(A, A) -> R);

fn unary<A: Value, R: Value>(functions: &[Unary<A, R>]) -> Result<()> {
    functions.iter().try_for_each(|&(op, f)| add(op, Loop::unary(move |x| f(A::load(x)).store())))
}

fn binary<A: Value, R: Value>(functions: &[Binary<A, R>]) -> Result<()> {
    functions.iter().try_for_each(|&(op, f)| {
        add(op, Loop::binary(move |a, b| f(A::load(a), A::load(b)).store()))
    })
}

fn clip<A: Value>(f: fn(A, A, A) -> A) -> Result<()> {
    let clipped = move |(x, low, high)| Ok(f(A::load(x), A::load(low), A::load(high)).store());
    add("clip", Loop::try_map(clipped))
}

fn add(op: &'static str, kernel: Loop) -> Result<()> {
    let kernel = kernel.with_cost(50.0).with_flags(FpFlags::NONE);
    let kernel = if REORDERABLE.contains(&op) { kernel.reorderable() } else { kernel };
    register_loop(BACKEND, Op::new(op), kernel)
}
