//! Complex tangents, and the inverse circular and hyperbolic functions, with the special values of
//! C99's Annex G. The inverses follow Kahan, "Branch cuts for complex elementary functions".

use core::f64::consts::{FRAC_PI_2, LN_2};

use libm::{atan2, sincos};
use strida_dtype::{Complex, c128};
#[allow(unused_imports)]
use strida_platform::float::*;

use super::exponential::{log_magnitude, sqrt};
use super::magnitude;

/// Past this, 1 is nothing beside a square.
const LARGE: f64 = 1e150;
/// Up to this, and down to its reciprocal, a product of four factors is a normal number.
const ORDINARY: f64 = 1e70;

/// Exchanging the parts turns an odd circular function into its hyperbolic twin, and back.
fn mirror(z: c128) -> c128 {
    Complex::new(z.im, z.re)
}

pub(super) fn tanh(Complex { re: x, im: y }: c128) -> c128 {
    if y == 0.0 {
        return Complex::new(libm::tanh(x), y);
    }
    if !y.is_finite() && x.is_infinite() {
        return Complex::new(x.signum(), 0.0_f64.copysign(y));
    }
    if !y.is_finite() {
        return Complex::new(if x == 0.0 { x } else { f64::NAN }, f64::NAN);
    }
    let (sin, cos) = sincos(y);
    if x.abs() > 22.0 {
        return Complex::new(x.signum(), 4.0 * sin * cos * libm::exp(-2.0 * x.abs()));
    }
    let sinh = libm::sinh(x);
    Complex::new(sinh * libm::cosh(x), sin * cos).unscale(sinh * sinh + cos * cos)
}

pub(super) fn tan(z: c128) -> c128 {
    mirror(tanh(mirror(z)))
}

/// The real part of `arcsin(z)` or else of `arccos(z)`, and the imaginary part of `arcsin(z)`.
fn arc(z: c128, of_sine: bool) -> (f64, f64) {
    let Complex { re: x, im: y } = z;
    if x.abs() > LARGE && !y.is_nan() || y.abs() > LARGE || x.is_infinite() {
        let angle = if of_sine { atan2(x, y.abs()) } else { atan2(y.abs(), x) };
        return (angle, (log_magnitude(z) + LN_2).copysign(y));
    }
    if x.abs() > 1.0 / LARGE && y.abs() > 1.0 / ORDINARY && x.abs().max(y.abs()) < ORDINARY {
        let (cosine, height) = ordinary_arc(x.abs(), y.abs());
        return (if of_sine { atan2(x, cosine) } else { atan2(cosine, x) }, height.copysign(y));
    }
    if y == 0.0 && !x.is_nan() {
        let (inside, height) = match x.abs() {
            // So far from 1 nothing cancels, and the definition needs no division.
            far @ 4.0.. => (x.signum(), libm::log(far + (far * far - 1.0).sqrt())),
            near => (x.clamp(-1.0, 1.0), libm::acosh(near.max(1.0))),
        };
        return (if of_sine { libm::asin(inside) } else { libm::acos(inside) }, height.copysign(y));
    }
    if x == 0.0 {
        return (if of_sine { x } else { FRAC_PI_2 }, libm::asinh(y));
    }
    let (below, above) = (sqrt(Complex::new(1.0 - x, -y)), sqrt(Complex::new(1.0 + x, y)));
    let angle = match of_sine {
        true => atan2(x, below.re * above.re - below.im * above.im),
        false => 2.0 * atan2(below.re, above.re),
    };
    let height = if y.abs() < 1e-300 && x.abs() < 1.0 {
        y / (below.re * above.re)
    } else {
        libm::asinh(below.re * above.im - below.im * above.re)
    };
    (angle, height)
}

/// For positive parts whose squares are normal numbers: `x` over the tangent of the real part of
/// `arcsin(z)`, and the imaginary part.
///
/// With `a` the mean distance of `z` from 1 and -1, they are `√(a² - x²)` and `arccosh(a)`. Hull,
/// Fairgrieve and Tang give `a - x` and `a - 1` as sums that do not cancel.
fn ordinary_arc(x: f64, y: f64) -> (f64, f64) {
    let (far, near, square) = (x + 1.0, (x - 1.0).abs(), y * y);
    let (r, s) = ((far * far + square).sqrt(), (near * near + square).sqrt());
    let (common, large, small) = (square / (r + far), s + near, square / (s + near));
    let (past_x, past_one) = if x < 1.0 { (large, small) } else { (small, large) };
    let (a, past_x, past_one) = (0.5 * (r + s), 0.5 * (common + past_x), 0.5 * (common + past_one));
    (((a + x) * past_x).sqrt(), libm::log1p(past_one + (past_one * (a + 1.0)).sqrt()))
}

pub(super) fn arcsin(z: c128) -> c128 {
    let (angle, height) = arc(z, true);
    Complex::new(angle, height)
}

pub(super) fn arccos(z: c128) -> c128 {
    let (angle, height) = arc(z, false);
    Complex::new(angle, -height)
}

pub(super) fn arcsinh(z: c128) -> c128 {
    mirror(arcsin(mirror(z)))
}

pub(super) fn arccosh(z: c128) -> c128 {
    let (angle, height) = arc(z, false);
    Complex::new(height.abs(), angle.copysign(z.im))
}

pub(super) fn arctanh(z: c128) -> c128 {
    let (x, y) = (z.re.abs(), z.im);
    let quarter_turn = if y.is_nan() { y } else { FRAC_PI_2.copysign(y) };
    let (re, im) = if x.is_infinite() || y.is_infinite() {
        (0.0, quarter_turn)
    } else if x == 0.0 {
        (0.0, libm::atan(y))
    } else if x > LARGE || y.abs() > LARGE && !x.is_nan() {
        let half = magnitude(z * 0.5);
        (0.25 * x / half / half, quarter_turn)
    } else {
        let re = if x == 1.0 && y.abs() < 1e-9 {
            0.5 * (LN_2 - libm::log(y.abs()))
        } else {
            0.25 * libm::log1p(4.0 * x / ((1.0 - x) * (1.0 - x) + y * y))
        };
        (re, 0.5 * atan2(2.0 * y, (1.0 - x) * (1.0 + x) - y * y))
    };
    Complex::new(re.copysign(z.re), im)
}

pub(super) fn arctan(z: c128) -> c128 {
    mirror(arctanh(mirror(z)))
}
