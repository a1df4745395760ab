//! Complex roots, `expm1` and logarithms, with the special values of C99's Annex G.

use core::f64::consts::{LN_2, LOG2_E, LOG10_E};

use strida_dtype::{Complex, c128};
#[allow(unused_imports)]
use strida_platform::float::*;
use strida_simd::backend::scalar_exp as exp;

use super::{is_zero, magnitude};

/// Takes the larger part of the root from a sum that cannot cancel, and the smaller by division.
pub(super) fn sqrt(z: c128) -> c128 {
    let Complex { re: x, im: y } = z;
    if y.is_infinite() {
        return Complex::new(f64::INFINITY, y);
    }
    if is_zero(z) {
        return Complex::new(0.0, y);
    }
    let largest = x.abs().max(y.abs());
    let (scale, unscale) = match largest {
        1e300.. => (0.25, 2.0),
        ..1e-300 => (2_f64.powi(108), 0.5_f64.powi(54)),
        _ => (1.0, 1.0),
    };
    let large = (0.5 * (x.abs() * scale + magnitude(z * scale))).sqrt() * unscale;
    let small = y.abs() / (2.0 * large);
    if x < 0.0 {
        Complex::new(small, large.copysign(y))
    } else {
        Complex::new(large, small.copysign(y))
    }
}

/// Near zero, `exp(x) cos(y) - 1` is `expm1(x) cos(y) - 2 sin²(y / 2)`, which does not cancel.
pub(super) fn expm1(z: c128) -> c128 {
    let full = exp(z);
    if z.re.abs() < 1.0 {
        let sin = libm::sin(0.5 * z.im);
        Complex::new(libm::expm1(z.re) * libm::cos(z.im) - 2.0 * sin * sin, full.im)
    } else {
        Complex::new(full.re - 1.0, full.im)
    }
}

/// `ln |z|`, for magnitudes past the largest float, among the subnormals, and close to 1 too.
pub(super) fn log_magnitude(z: c128) -> f64 {
    if let square @ (1e-290..0.25 | 4.0..1e290) = z.norm_sqr() {
        return 0.5 * libm::log(square);
    }
    match magnitude(z) {
        1e300.. => libm::log(magnitude(z * 0.5)) + LN_2,
        ..1e-300 => libm::log(magnitude(z * 2_f64.powi(54))) - 54.0 * LN_2,
        0.75..1.25 => {
            let (large, small) = (z.re.abs().max(z.im.abs()), z.re.abs().min(z.im.abs()));
            let (a, b) = (large * large, small * small);
            let rounding = large.mul_add(large, -a) + small.mul_add(small, -b);
            0.5 * libm::log1p((a - 1.0) + b + rounding)
        }
        ordinary => libm::log(ordinary),
    }
}

pub(super) fn log(z: c128) -> c128 {
    Complex::new(log_magnitude(z), libm::atan2(z.im, z.re))
}

pub(super) fn log2(z: c128) -> c128 {
    log(z) * LOG2_E
}

pub(super) fn log10(z: c128) -> c128 {
    log(z) * LOG10_E
}

pub(super) fn log1p(z: c128) -> c128 {
    let Complex { re: x, im: y } = z;
    let plain = log(Complex::new(1.0 + x, y));
    if x.abs() < 0.5 && y.abs() < 0.5 {
        Complex::new(0.5 * libm::log1p(x * (2.0 + x) + y * y), plain.im)
    } else {
        plain
    }
}
