//! Operations on floats.

use core::f64::consts::PI;

use super::extreme::{extreme_number, plain_extreme};
use super::{lanewise, neutrals, predicates, remainder};
use crate::packed::Packed;
use crate::{Float, Real, Vector, math};

lanewise! {
    <T: Real, B> _flags, from B::floats::<T>, to B::of;
    Add(a, b) = a + b;
    Subtract(a, b) = a - b;
    Multiply(a, b) = a * b;
    Divide(a, b) = a / b;
    Square(a) = a * a;
    Reciprocal(a) = a.constant(1.0) / a;
    Sqrt(a) = a.sqrt();
    Negative(a) = -a;
    Absolute(a) = a.abs();
    Copysign(a, b) = a.copysign(b);
    Sign(a) = sign(a);
    Heaviside(a, at_zero) = Vector::select(a.eq(0.0), at_zero, maximum(sign(a), a.constant(0.0)));
    Degrees(a) = a * (a.constant(180.0) / PI);
    Radians(a) = a * (a.constant(PI) / 180.0);
    Floor(a) = a.floor();
    Ceil(a) = a.ceil();
    Trunc(a) = a.trunc();
    Rint(a) = a.round_ties_even();

    Maximum(a, b) = maximum(a, b);
    Minimum(a, b) = minimum(a, b);
    Fmax(a, b) = Vector::select(b.is_nan(), a, a.above_or(b));
    Fmin(a, b) = Vector::select(b.is_nan(), a, a.below_or(b));
    Clip(x, low, high) = minimum(maximum(x, low), high);
    // Of two zeros, the float16 loops give the first.
    HalfMaximum(a, b) = maximum(b, a);
    HalfMinimum(a, b) = minimum(b, a);
    HalfFmax(a, b) = Vector::select(a.is_nan() | b.gt(a), b, a);
    HalfFmin(a, b) = Vector::select(a.is_nan() | b.lt(a), b, a);
    HalfClip(x, low, high) = minimum(high, maximum(low, x));
}

lanewise! {
    <T: Real, B> flags, from B::floats::<T>, to B::of;
    Exp(x) = math::exp(x, flags);
    Exp2(x) = math::exp2(x, flags);
    Expm1(x) = math::expm1(x, flags);
    Log(x) = math::log(x, flags);
    Log2(x) = math::log2(x, flags);
    Log10(x) = math::log10(x, flags);
    Log1p(x) = math::log1p(x, flags);
    Cbrt(x) = math::cbrt(x, flags);
    Hypot(x, y) = math::hypot(x, y, flags);
    Logaddexp(x, y) = math::logaddexp(x, y, flags);
    Logaddexp2(x, y) = math::logaddexp2(x, y, flags);
    Fmod(a, b) = remainder::fmod(a, b, flags);
    Remainder(a, b) = remainder::remainder(a, b, flags);
    FloorDivide(a, b) = remainder::floor_divide(a, b, flags);
    Sin(x) = math::sin(x, flags);
    Cos(x) = math::cos(x, flags);
    Tan(x) = math::tan(x, flags);
    Arcsin(x) = math::arcsin(x, flags);
    Arccos(x) = math::arccos(x, flags);
    Arctan(x) = math::arctan(x, flags);
    Arctan2(y, x) = math::arctan2(y, x, flags);
    Sinh(x) = math::sinh(x, flags);
    Cosh(x) = math::cosh(x, flags);
    Tanh(x) = math::tanh(x, flags);
    Arcsinh(x) = math::arcsinh(x, flags);
    Arccosh(x) = math::arccosh(x, flags);
    Arctanh(x) = math::arctanh(x, flags);
}

predicates! {
    <T: Real, B> from B::floats::<T>, to B::of_mask::<T::Vector<B::Isa>>;
    Equal(a, b) = a.eq(b);
    NotEqual(a, b) = a.ne(b);
    Less(a, b) = a.lt(b);
    LessEqual(a, b) = a.le(b);
    Greater(a, b) = a.gt(b);
    GreaterEqual(a, b) = a.ge(b);
    LogicalAnd(a, b) = a.ne(0.0) & b.ne(0.0);
    LogicalOr(a, b) = a.ne(0.0) | b.ne(0.0);
    LogicalXor(a, b) = a.ne(0.0) ^ b.ne(0.0);
    LogicalNot(a) = a.eq(0.0);
    NonZero(a) = a.ne(0.0);
    Isnan(a) = a.is_nan();
    Isinf(a) = a.abs().eq(f64::INFINITY);
    Isfinite(a) = a.abs().lt(f64::INFINITY);
    Signbit(a) = a.to_bits().lt(0);
}

/// The inner choice is one instruction on x86-64.
#[inline(always)]
fn maximum<V: Float>(a: V, b: V) -> V {
    V::select(a.is_nan(), a, a.above_or(b))
}

#[inline(always)]
fn minimum<V: Float>(a: V, b: V) -> V {
    V::select(a.is_nan(), a, a.below_or(b))
}

#[inline(always)]
fn sign<V: Float>(a: V) -> V {
    V::select(
        a.abs().gt(0.0),
        a.constant(1.0).copysign(a),
        V::select(a.is_nan(), a, a.constant(0.0)),
    )
}

neutrals! {
    Add = -0.0;
    Multiply = 1.0;
    Maximum = f64::NEG_INFINITY, plain_extreme true;
    Minimum = f64::INFINITY, plain_extreme false;
    Fmax = f64::NAN, extreme_number true;
    Fmin = f64::NAN, extreme_number false;
}
