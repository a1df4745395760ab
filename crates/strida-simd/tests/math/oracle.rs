//! The functions again, slowly and to about 80 bits: Taylor series, and Newton steps from the
//! platform's results. Nothing here is shared with the code under test.

use crate::double_double::Wide;
use crate::reference::{HALF_PI, LN_2, TWO_OVER_PI};

/// The platform's float64 function, which also defines the special values.
pub fn platform(name: &str) -> fn(f64, f64) -> f64 {
    match name {
        "exp" => |x, _| x.exp(),
        "exp2" => |x, _| x.exp2(),
        "expm1" => |x, _| x.exp_m1(),
        "log" => |x, _| x.ln(),
        "log2" => |x, _| x.log2(),
        "log10" => |x, _| x.log10(),
        "log1p" => |x, _| x.ln_1p(),
        "sin" => |x, _| x.sin(),
        "cos" => |x, _| x.cos(),
        "tan" => |x, _| x.tan(),
        "arcsin" => |x, _| x.asin(),
        "arccos" => |x, _| x.acos(),
        "arctan" => |x, _| x.atan(),
        "sinh" => |x, _| x.sinh(),
        "cosh" => |x, _| x.cosh(),
        "tanh" => |x, _| x.tanh(),
        // `std` has only naive formulas for these three.
        "arcsinh" => |x, _| libm::asinh(x),
        "arccosh" => |x, _| if x < 1.0 { f64::NAN } else { libm::acosh(x) },
        "arctanh" => |x, _| libm::atanh(x),
        "cbrt" => |x, _| x.cbrt(),
        "power" => f64::powf,
        "arctan2" => f64::atan2,
        "hypot" => f64::hypot,
        _ => panic!("no function is named {name}"),
    }
}

/// `value` and `k` such that the result is `2^k value`, which keeps its precision where float64
/// underflows. The arguments and the result must be finite, and the result not zero.
pub fn precise(name: &str, x: f64, y: f64) -> (Wide, i32) {
    let (wide, a, one) = (Wide::from(x), Wide::from(x.abs()), Wide::from(1.0));
    let cosine = || ((one - x) * (one + x)).sqrt();
    let value = match name {
        "exp" => return exp(wide),
        "exp2" => return exp(wide * LN_2),
        "power" => {
            let (value, k) = exp(log(a) * y);
            return (value * x.signum().powf(y), k);
        }
        "sinh" | "cosh" | "expm1" if x.abs() > 100.0 && (x > 0.0 || name != "expm1") => {
            let (value, k) = exp(a);
            let sign = if name == "sinh" { x.signum() } else { 1.0 };
            return (value * sign, k - i32::from(name != "expm1"));
        }
        "hypot" => {
            let (x, y, k) = balance(x, y);
            return ((x * x + y * y).sqrt(), k);
        }
        "arctan2" if y > 0.0 && (x / y).abs() < 1e-30 => {
            let ((x, x_exponent), (y, y_exponent)) = (libm::frexp(x), libm::frexp(y));
            return (Wide::from(x) / y, x_exponent - y_exponent);
        }
        "cbrt" => {
            let k = libm::ilogb(x) / 3;
            let cube = wide.scale(-3 * k);
            let root = Wide::from(cube.0.cbrt());
            return (root - (root * root * root - cube) / (root * root * 3.0), k);
        }
        "log" => log(wide),
        "log2" => log(wide) / LN_2,
        "log10" => log(wide) / log(10.0.into()),
        "cosh" => (expm1(a) + expm1(-a)) * 0.5 + 1.0,
        "cos" => sin_cos(x).1,
        "arccos" => angle(cosine(), wide),
        "arccosh" | "arcsinh" if x.abs() > 1e30 => (log(a) + LN_2) * x.signum(),
        "arccosh" => log1p(wide - 1.0 + ((wide - 1.0) * (wide + 1.0)).sqrt()),
        "arctan2" => {
            let (rise, run, _) = balance(x, y);
            angle(rise, run)
        }
        // All the others are the identity near zero.
        _ if x.abs() < 1e-30 => wide,
        "expm1" => expm1(x.max(-100.0).into()),
        "log1p" => log1p(wide),
        "sin" => sin_cos(x).0,
        "tan" => sin_cos(x).0 / sin_cos(x).1,
        "arcsin" => angle(wide, cosine()),
        "arctan" => return precise("arctan2", x, 1.0),
        "sinh" => (expm1(wide) - expm1(-wide)) * 0.5,
        "tanh" => {
            let q = expm1((2.0 * x).clamp(-100.0, 100.0).into());
            q / (q + 2.0)
        }
        "arcsinh" => log1p(a + a * a / ((a * a + 1.0).sqrt() + 1.0)) * x.signum(),
        "arctanh" => (log1p(wide) - log1p(-wide)) * 0.5,
        _ => panic!("no function is named {name}"),
    };
    (value, 0)
}

/// Both numbers divided by `2^k`, which brings the larger near 1, and `k`.
fn balance(x: f64, y: f64) -> (Wide, Wide, i32) {
    let k = libm::ilogb(x.abs().max(y.abs()));
    (Wide::from(x).scale(-k), Wide::from(y).scale(-k), k)
}

fn exp(x: Wide) -> (Wide, i32) {
    let k = (x.0 / LN_2[0]).round();
    (expm1(x - Wide::from(LN_2) * k) + 1.0, k as i32)
}

fn expm1(x: Wide) -> Wide {
    if x.0.abs() > 0.4 {
        let (value, k) = exp(x);
        return value.scale(k) - 1.0;
    }
    (2..22).rev().fold(x, |sum, n| x + sum * x / f64::from(n))
}

fn log(x: Wide) -> Wide {
    let k = x.0.log2().round();
    log1p(x.scale(-k as i32) - 1.0) + Wide::from(LN_2) * k
}

fn log1p(x: Wide) -> Wide {
    if x.0.abs() > 0.5 {
        return log(x + 1.0);
    }
    let guess = Wide::from(x.0.ln_1p());
    let image = expm1(guess);
    guess + (x - image) / (image + 1.0)
}

fn angle(rise: Wide, run: Wide) -> Wide {
    let guess = rise.0.atan2(run.0);
    let (sin, cos) = sin_cos(guess);
    (rise * cos - run * sin) / (run * cos + rise * sin) + guess
}

fn sin_cos(x: f64) -> (Wide, Wide) {
    let (quadrant, r) = if x.abs() < 0.78 { (0, x.abs().into()) } else { reduce(x.abs()) };
    let sin = (1..13).rev().fold(r, |sum, n| r - sum * r * r / f64::from(2 * n * (2 * n + 1)));
    let cos = (-(sin * sin) + 1.0).sqrt();
    let (sin, cos) = (0..quadrant % 4).fold((sin, cos), |(sin, cos), _| (cos, -sin));
    (sin * x.signum(), cos)
}

/// `n` modulo 4 and `r` such that `x = n π/2 + r`, by long multiplication with `2/π`.
fn reduce(x: f64) -> (u32, Wide) {
    // x = integer * 2^(32 * words)
    let words = (libm::ilogb(x) - 52).div_euclid(32);
    let integer = libm::scalbn(x, -32 * words) as u128;
    // The product's digits, from the last of eight places up to the units.
    let mut digits = [0_u32; 9];
    let mut carry = 0;
    for (place, digit) in digits.iter_mut().enumerate().rev() {
        let word = usize::try_from(words + place as i32 - 1).map_or(0, |i| TWO_OVER_PI[i]);
        carry += integer * u128::from(word);
        (*digit, carry) = (carry as u32, carry >> 32);
    }
    let round_up = digits[1] >> 31;
    let fraction = digits[1..].iter().rev().fold(Wide::from(0.0), |sum, &digit| {
        (sum + f64::from(if round_up == 1 { !digit } else { digit })).scale(-32)
    });
    (digits[0].wrapping_add(round_up), if round_up == 1 { -fraction } else { fraction } * HALF_PI)
}
