//! Logarithms of factorials, for the exact tests of the discrete samplers.

use std::f64::consts::TAU;

use crate::generated::log_factorials::LOG_FACTORIALS;

/// `B(2n) / (2n (2n - 1))`, for the Bernoulli numbers `B`.
const STIRLING: [f64; 10] = [
    1.0 / 12.0,
    -1.0 / 360.0,
    1.0 / 1260.0,
    -1.0 / 1680.0,
    1.0 / 1188.0,
    -691.0 / 360_360.0,
    1.0 / 156.0,
    -3617.0 / 122_400.0,
    43867.0 / 244_188.0,
    -174_611.0 / 125_400.0,
];

/// `ln(k!)`, as `Generator`'s hypergeometric sampler rounds it.
pub fn log_factorial(k: i64) -> f64 {
    listed(&LOG_FACTORIALS, k).unwrap_or_else(|| {
        let k = k as f64;
        let series = k.recip() * (STIRLING[0] - (360.0 * k * k).recip());
        (k + 0.5) * k.ln() - k + (0.5 * TAU.ln() + series)
    })
}

/// `ln(k!)` by way of `Γ(k + 1)`, as the other samplers round it. For a large `k`, that rounding
/// decides which points they accept.
pub fn log_gamma_after(k: i64) -> f64 {
    if let Some(small) = listed(&LOG_FACTORIALS[..6], k) {
        return small;
    }
    let x = k as f64 + 1.0;
    let square = x.recip() * x.recip();
    let series = STIRLING.iter().rev().fold(0.0, |sum, term| sum * square + term);
    series / x + 0.5 * TAU.ln() + (x - 0.5) * x.ln() - x
}

fn listed(table: &[f64], k: i64) -> Option<f64> {
    table.get(usize::try_from(k).ok()?).copied()
}

#[test]
fn a_count_beyond_32_bits_is_not_looked_up() {
    let k = 1 << 32;
    for log in [log_factorial, log_gamma_after] {
        assert!((log(k) - log(k - 1) - (k as f64).ln()).abs() < 1e-3);
    }
}
