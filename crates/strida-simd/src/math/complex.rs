//! The complex functions that grow along one axis and turn along the other.
//!
//! Each takes and gives the real parts and the imaginary ones, and works in float64. Special values
//! are those of C99's Annex G, and no underflow is reported.
//!
//! ```
//! use strida_kernel::FpFlags;
//! use strida_simd::math::complex;
//! use strida_simd::portable::One;
//!
//! let [re, im] = complex::exp([One(0.0), One(std::f64::consts::PI)], &mut { FpFlags::NONE });
//! assert!(re.0 == -1.0 && im.0.abs() < 1e-15);
//! ```

use core::f64::consts::{E, LN_2};

use strida_dtype::{Complex, c128};
use strida_kernel::FpFlags;

use super::exp::ORDINARY;
use super::hyperbolic::sinh_cosh;
use super::rare::{raise, unusual};
use super::trig::{self, sin_cos};
use super::width::Format;
use crate::{Float, Mask};

/// `e^z`.
#[inline(always)]
pub fn exp<V: Float>(z: [V; 2], flags: &mut FpFlags) -> [V; 2] {
    in_double::<V, EXP>(z, 1.0, flags)
}

/// `2^z`.
#[inline(always)]
pub fn exp2<V: Float>(z: [V; 2], flags: &mut FpFlags) -> [V; 2] {
    in_double::<V, EXP>(z, LN_2, flags)
}

/// The hyperbolic sine.
#[inline(always)]
pub fn sinh<V: Float>(z: [V; 2], flags: &mut FpFlags) -> [V; 2] {
    in_double::<V, SINH>(z, 1.0, flags)
}

/// The hyperbolic cosine.
#[inline(always)]
pub fn cosh<V: Float>(z: [V; 2], flags: &mut FpFlags) -> [V; 2] {
    in_double::<V, COSH>(z, 1.0, flags)
}

/// The sine.
#[inline(always)]
pub fn sin<V: Float>([x, y]: [V; 2], flags: &mut FpFlags) -> [V; 2] {
    let [im, re] = sinh([y, x], flags);
    [re, im]
}

/// The cosine.
#[inline(always)]
pub fn cos<V: Float>([x, y]: [V; 2], flags: &mut FpFlags) -> [V; 2] {
    cosh([-y, x], flags)
}

const EXP: usize = 0;
const SINH: usize = 1;
const COSH: usize = 2;

/// The function of `scale * z`.
#[inline(always)]
fn in_double<V: Float, const FUNCTION: usize>(
    [x, y]: [V; 2],
    scale: f64,
    flags: &mut FpFlags,
) -> [V; 2] {
    let ([x_low, x_high], [y_low, y_high]) = (x.widen(), y.widen());
    let low = of_doubles::<_, FUNCTION>(x_low * scale, y_low * scale);
    let high = match const { V::LANES > 1 && size_of::<V::Lane>() == 4 } {
        true => of_doubles::<_, FUNCTION>(x_high * scale, y_high * scale),
        false => low,
    };
    let [re, im] = [V::narrow([low[0], high[0]]), V::narrow([low[1], high[1]])];
    if unusual(!(re.is_finite() & im.is_finite())) {
        let is_infinite = re.abs().eq(f64::INFINITY) | im.abs().eq(f64::INFINITY);
        raise(flags, FpFlags::INVALID, (re.is_nan() | im.is_nan()) & !(x.is_nan() | y.is_nan()));
        raise(flags, FpFlags::OVERFLOW, is_infinite & x.is_finite() & y.is_finite());
    }
    [re, im]
}

#[inline(always)]
fn of_doubles<V: Float<Lane = f64>, const FUNCTION: usize>(x: V, y: V) -> [V; 2] {
    let ([sin, cos], unreported) = (sin_cos(y), &mut { FpFlags::NONE });
    let (growth, [along_cos, along_sin]) = match FUNCTION {
        EXP => (x, [super::exp(x, unreported); 2]),
        SINH => (x.abs(), sinh_cosh(x)),
        _ => {
            let [sinh, cosh] = sinh_cosh(x);
            (x.abs(), [cosh, sinh])
        }
    };
    let [re, im] = [along_cos * cos, along_sin * sin];
    let rare = !(growth.le(ORDINARY.of::<V>()) & y.abs().le(trig::ORDINARY));
    if !unusual(rare) {
        return [re, im];
    }
    let (mut re, mut im, function) =
        (re.to_array(), im.to_array(), [scalar_exp, scalar_sinh, scalar_cosh][FUNCTION]);
    let arguments = [x.to_array(), y.to_array()];
    let arguments = [arguments[0].as_ref(), arguments[1].as_ref()];
    each_lane([re.as_mut(), im.as_mut()], rare.bitmask(), arguments, function);
    [V::from_array(x.isa(), re), V::from_array(x.isa(), im)]
}

#[cold]
#[inline(never)]
fn each_lane(
    [re, im]: [&mut [f64]; 2],
    lanes: u32,
    [x, y]: [&[f64]; 2],
    function: fn(c128) -> c128,
) {
    for lane in (0..re.len()).filter(|lane| lanes >> lane & 1 == 1) {
        Complex { re: re[lane], im: im[lane] } = function(Complex::new(x[lane], y[lane]));
    }
}

/// `factor * exp(x)`, which may be finite where `exp(x)` is not.
fn times_exp(factor: f64, x: f64) -> f64 {
    let quarter = libm::exp(0.25 * x);
    factor * quarter * quarter * quarter * quarter
}

/// `e^z` for one number, by the `libm` crate.
///
/// ```
/// use strida_dtype::c128;
///
/// assert_eq!(strida_simd::backend::scalar_exp(c128::new(f64::INFINITY, 0.0)).im, 0.0);
/// ```
pub fn scalar_exp(Complex { re: x, im: y }: c128) -> c128 {
    if y == 0.0 {
        Complex::new(libm::exp(x), y)
    } else if x == f64::INFINITY && !y.is_finite() {
        Complex::new(x, f64::NAN)
    } else if x == f64::NEG_INFINITY && !y.is_finite() {
        Complex::new(0.0, 0.0_f64.copysign(y))
    } else {
        let (sin, cos) = libm::sincos(y);
        match x < 709.0 {
            true => Complex::new(cos, sin) * libm::exp(x),
            false => Complex::new(times_exp(cos, x), times_exp(sin, x)),
        }
    }
}

/// `even * cosh(x)` and `odd * sinh(x)`, which may be finite where those are not.
fn times_cosh_sinh(even: f64, odd: f64, x: f64) -> (f64, f64) {
    if x.abs() > 709.0 {
        let less = x.abs() - 1.0;
        (times_exp(even, less) * (0.5 * E), times_exp(odd, less) * (0.5 * E).copysign(x))
    } else {
        (even * libm::cosh(x), odd * libm::sinh(x))
    }
}

fn scalar_sinh(Complex { re: x, im: y }: c128) -> c128 {
    if y == 0.0 {
        return Complex::new(libm::sinh(x), y);
    }
    if !y.is_finite() && (x == 0.0 || x.is_infinite()) {
        return Complex::new(if x == 0.0 { x } else { x.abs() }, f64::NAN);
    }
    let (sin, cos) = libm::sincos(y);
    let (im, re) = times_cosh_sinh(sin, cos, x);
    Complex::new(re, im)
}

fn scalar_cosh(Complex { re: x, im: y }: c128) -> c128 {
    if y == 0.0 {
        return Complex::new(
            libm::cosh(x),
            if x.is_sign_negative() && !x.is_nan() { -y } else { y },
        );
    }
    if !y.is_finite() && x == 0.0 {
        return Complex::new(f64::NAN, 0.0);
    }
    if !y.is_finite() && x.is_infinite() {
        return Complex::new(f64::INFINITY, f64::NAN);
    }
    let (sin, cos) = libm::sincos(y);
    let (re, im) = times_cosh_sinh(cos, sin, x);
    Complex::new(re, im)
}
