//! The continuous distributions that are more than a shifted and scaled standard one.

use std::f64::consts::{PI, TAU};

use super::poisson::Poisson;
use super::standard::{exponential, gamma, normal};
use crate::Stream;

pub fn beta(stream: &mut Stream<'_>, [a, b]: [f64; 2]) -> f64 {
    if a <= 1.0 && b <= 1.0 {
        return johnk(stream, a, b);
    }
    let (x, y) = (gamma(stream, a), gamma(stream, b));
    x / (x + y)
}

/// Jöhnk's method (1964). Powers that underflow are compared by their logarithms.
fn johnk(stream: &mut Stream<'_>, a: f64, b: f64) -> f64 {
    let is_legacy = stream.is_legacy();
    // So small a pair gives only 0 and 1.
    if !is_legacy && a.max(b) < 3e-103 {
        return ((a + b) * stream.unit() < a).into();
    }
    loop {
        let (u, v) = (stream.unit(), stream.unit());
        let (x, y) = (u.powf(a.recip()), v.powf(b.recip()));
        if x + y > 1.0 || (!is_legacy && u + v == 0.0) {
            continue;
        }
        if if is_legacy { x + y > 0.0 } else { x.min(y) > 0.0 } {
            return x / (x + y);
        }
        let (log_x, log_y) = (u.ln() / a, v.ln() / b);
        let lead = log_x - log_y;
        let smaller = (-lead.abs()).exp();
        let log_sum = if is_legacy { (1.0 + smaller).ln() } else { smaller.ln_1p() };
        return (if lead > 0.0 { 0.0 } else { lead } - log_sum).exp();
    }
}

pub fn chisquare(stream: &mut Stream<'_>, [df]: [f64; 1]) -> f64 {
    2.0 * gamma(stream, df / 2.0)
}

pub fn noncentral_chisquare(stream: &mut Stream<'_>, [df, nonc]: [f64; 2]) -> f64 {
    if nonc.is_nan() && !stream.is_legacy() {
        nonc
    } else if nonc == 0.0 {
        chisquare(stream, [df])
    } else if df > 1.0 {
        let (central, shifted) =
            (chisquare(stream, [df - 1.0]), normal::<f64>(stream) + nonc.sqrt());
        central + shifted * shifted
    } else {
        let pairs = Poisson::new(nonc / 2.0).sample(stream);
        let value = chisquare(stream, [df + 2.0 * pairs as f64]);
        if nonc.is_finite() { value } else { nonc }
    }
}

pub fn noncentral_f(stream: &mut Stream<'_>, [dfnum, dfden, nonc]: [f64; 3]) -> f64 {
    noncentral_chisquare(stream, [dfnum, nonc]) * dfden / (chisquare(stream, [dfden]) * dfnum)
}

pub fn standard_t(stream: &mut Stream<'_>, [df]: [f64; 1]) -> f64 {
    (df / 2.0).sqrt() * normal::<f64>(stream) / gamma(stream, df / 2.0).sqrt()
}

pub fn pareto(stream: &mut Stream<'_>, [a]: [f64; 1]) -> f64 {
    let power = exponential::<f64>(stream) / a;
    exp_m1(stream, power)
}

pub fn power(stream: &mut Stream<'_>, [a]: [f64; 1]) -> f64 {
    let power = -exponential::<f64>(stream);
    (0.0 - exp_m1(stream, power)).powf(a.recip())
}

/// `exp(x) - 1`, which the legacy algorithms compute as it is written.
pub fn exp_m1(stream: &Stream<'_>, x: f64) -> f64 {
    if stream.is_legacy() { x.exp() - 1.0 } else { x.exp_m1() }
}

/// `ln(1 + x)`, likewise, unless that would lose all of `x`.
pub fn ln_1p(stream: &Stream<'_>, x: f64) -> f64 {
    if stream.is_legacy() && 1.0 + x != 1.0 { (1.0 + x).ln() } else { x.ln_1p() }
}

pub fn weibull(stream: &mut Stream<'_>, [a]: [f64; 1]) -> f64 {
    if a == 0.0 { 0.0 } else { exponential::<f64>(stream).powf(a.recip()) }
}

pub fn rayleigh(half_square: f64, [scale]: [f64; 1]) -> f64 {
    scale * (2.0 * half_square).sqrt()
}

/// A uniform value in `(0, 1)`.
fn open_unit(stream: &mut Stream<'_>) -> f64 {
    loop {
        let u = stream.unit();
        if u > 0.0 {
            return u;
        }
    }
}

pub fn laplace(stream: &mut Stream<'_>, [loc, scale]: [f64; 2]) -> f64 {
    let u = open_unit(stream);
    let (side, twice_tail) = if u >= 0.5 { (-scale, 2.0 - u - u) } else { (scale, u + u) };
    loc + side * twice_tail.ln()
}

pub fn gumbel(stream: &mut Stream<'_>, [loc, scale]: [f64; 2]) -> f64 {
    loc - scale * (-(1.0 - open_unit(stream)).ln()).ln()
}

pub fn logistic(stream: &mut Stream<'_>, [loc, scale]: [f64; 2]) -> f64 {
    let u = open_unit(stream);
    loc + scale * (u / (1.0 - u)).ln()
}

pub fn triangular(stream: &mut Stream<'_>, [left, mode, right]: [f64; 3]) -> f64 {
    let (width, u) = (right - left, stream.unit());
    if u <= (mode - left) / width {
        left + (u * ((mode - left) * width)).sqrt()
    } else {
        right - ((1.0 - u) * ((right - mode) * width)).sqrt()
    }
}

/// Michael, Schucany and Haas (1976): one of the two roots that give a chi-square variate.
pub fn wald(stream: &mut Stream<'_>, [mean, scale]: [f64; 2]) -> f64 {
    let (z, chance): (f64, f64) = (normal(stream), stream.unit());
    let y = mean * z * z;
    let root = match stream.is_legacy() {
        true => mean + mean / (2.0 * scale) * (y - (4.0 * scale * y + y * y).sqrt()),
        false => mean * (1.0 - 2.0 / (1.0 + (1.0 + 4.0 * scale / y).sqrt())),
    };
    // A choice between floats would be a branch, and often mispredicted.
    let [smaller, larger] = [root.to_bits(), (mean * mean / root).to_bits()];
    f64::from_bits(std::hint::select_unpredictable(chance <= mean / (mean + root), smaller, larger))
}

/// The parameters of [`fill_vonmises`], with the constant of its envelope.
pub fn prepare_vonmises([mu, kappa]: [f64; 2]) -> [f64; 3] {
    let r = if kappa < 1e-5 {
        kappa.recip() + kappa
    } else {
        let tau = 1.0 + (1.0 + 4.0 * kappa * kappa).sqrt();
        let rho = (tau - (2.0 * tau).sqrt()) / (2.0 * kappa);
        (1.0 + rho * rho) / (2.0 * rho)
    };
    [mu, kappa, r]
}

/// Fills `out` with von Mises variates, each with the next of the prepared `parameters`.
///
/// glibc's `cos` waits for all arithmetic before it, so the arc cosines get a loop of their own.
pub fn fill_vonmises(
    stream: &mut Stream<'_>,
    out: &mut [f64],
    mut parameters: impl FnMut() -> [f64; 3],
) {
    let mut drawn = [Angle::Known(0.0); 64];
    for block in out.chunks_mut(drawn.len()) {
        drawn[..block.len()].fill_with(|| vonmises(stream, parameters()));
        for (value, angle) in block.iter_mut().zip(&drawn) {
            *value = match *angle {
                Angle::Known(angle) => angle,
                Angle::Beside { mu, cosine, side } => wrapped(mu + cosine.acos().copysign(side)),
            };
        }
    }
}

#[derive(Clone, Copy)]
enum Angle {
    Known(f64),
    Beside { mu: f64, cosine: f64, side: f64 },
}

/// Best and Fisher (1979): rejection from a wrapped Cauchy distribution.
#[inline]
fn vonmises(stream: &mut Stream<'_>, [mu, kappa, r]: [f64; 3]) -> Angle {
    if kappa.is_nan() {
        return Angle::Known(kappa);
    }
    if kappa < 1e-8 {
        return Angle::Known(PI * (2.0 * stream.unit() - 1.0));
    }
    // A narrow peak is normal. The legacy algorithm goes on for as long as its loop can end.
    if !(r > 1.0 && (kappa <= 1e6 || stream.is_legacy())) {
        let angle = mu + kappa.recip().sqrt() * normal::<f64>(stream);
        return Angle::Known(match angle.abs() {
            ..=PI => angle,
            size if size <= PI + TAU => angle - TAU.copysign(angle),
            _ => wrapped(angle),
        });
    }
    loop {
        let z = (PI * stream.unit()).cos();
        let cosine = (1.0 + r * z) / (r + z);
        let (c, u) = (kappa * (r - cosine), stream.unit());
        if c * (2.0 - c) - u >= 0.0 || (c / u).ln() + 1.0 - c >= 0.0 {
            return Angle::Beside { mu, cosine, side: stream.unit() - 0.5 };
        }
    }
}

/// The same angle, between -π and π.
fn wrapped(angle: f64) -> f64 {
    let past = angle.abs() + PI;
    // Within one turn the subtraction is exact, and much quicker than a remainder.
    let once = if past < TAU { past } else { past - TAU };
    let turned = if once < TAU { once } else { past % TAU } - PI;
    if angle < 0.0 { -turned } else { turned }
}
