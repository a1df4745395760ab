//! The discrete distributions with short samplers. They are in Devroye's "Non-Uniform Random Variate
//! Generation" (1986), chapter 10. A count that int64 cannot hold becomes its largest.

use super::continuous::{exp_m1, ln_1p};
use super::poisson::Poisson;
use super::standard::{exponential, gamma};
use crate::Stream;

pub fn negative_binomial(stream: &mut Stream<'_>, [n, p]: [f64; 2]) -> i64 {
    Poisson::new((1.0 - p) / p * gamma(stream, n)).sample(stream)
}

/// The parameters of [`geometric`]: `p`, and the logarithm of `1 - p` where that is needed.
pub fn prepare_geometric(stream: &Stream<'_>, p: f64) -> [f64; 2] {
    [p, if p < 1.0 / 3.0 { ln_1p(stream, -p) } else { 0.0 }]
}

pub fn geometric(stream: &mut Stream<'_>, [p, log_miss]: [f64; 2]) -> i64 {
    if p < 1.0 / 3.0 {
        let log_u = match stream.is_legacy() {
            true => (-stream.unit()).ln_1p(),
            false => -exponential::<f64>(stream),
        };
        return (log_u / log_miss).ceil() as i64;
    }
    let (u, mut trials, mut chance, mut total) = (stream.unit(), 1, p, p);
    // The rounded total may never reach the largest `u`.
    while u > total && chance > 0.0 {
        chance *= 1.0 - p;
        (trials, total) = (trials + 1, total + chance);
        chance = if chance.is_normal() { chance } else { 0.0 };
    }
    trials
}

/// Kemp's second accelerated generator, LK (1981).
pub fn logseries(stream: &mut Stream<'_>, [p]: [f64; 1]) -> i64 {
    loop {
        let v = stream.unit();
        if v >= p {
            return 1;
        }
        let power = ln_1p(stream, -p) * stream.unit();
        let q = -exp_m1(stream, power);
        if v > q * q {
            return if v >= q { 1 } else { 2 };
        }
        let count = 1.0 + v.ln() / q.ln();
        if count >= 1.0 && v > 0.0 {
            return count as i64;
        }
    }
}

/// Rejection from the whole part of a Pareto variate.
pub fn zipf(stream: &mut Stream<'_>, [a]: [f64; 1]) -> i64 {
    // From here on `b` overflows, and 2 is too unlikely to be drawn.
    if a >= 1025.0 {
        return 1;
    }
    let (exponent, most) = (a - 1.0, i64::MAX as f64);
    let b = 2.0_f64.powf(exponent);
    // A smaller `u` gives too large a count. The legacy algorithm draws those and rejects them.
    let least = if stream.is_legacy() { 0.0 } else { most.powf(-exponent) };
    loop {
        let (share, v) = (stream.unit(), stream.unit());
        let x = (share * least + (1.0 - share)).powf(-exponent.recip()).floor();
        if (1.0..=most).contains(&x) {
            let t = (1.0 + x.recip()).powf(exponent);
            if v * x * (t - 1.0) / (b - 1.0) <= t / b {
                return x as i64;
            }
        }
    }
}
