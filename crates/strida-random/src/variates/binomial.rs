//! Binomial variates: by inversion for a small mean, and otherwise by Kachitvichyanukul and
//! Schmeiser's BTPE (1988). Both count the rarer outcome.
//!
//! BTPE covers the scaled probabilities with a triangle that lies wholly below them, a parallelogram
//! on each side of that, and two exponential tails. One uniform value picks the region and a place
//! in it. A point outside the triangle is then compared with the ratio of its probability to the
//! mode's: by the recurrence near the mode, and further out by a squeeze and Stirling's series.

use super::continuous::ln_1p;
use crate::Stream;

pub struct Binomial {
    n: i64,
    /// Whether the rarer outcome is failure.
    is_flipped: bool,
    method: Method,
}

enum Method {
    Zero,
    Inversion(Inversion),
    Btpe(Btpe),
}

impl Binomial {
    pub fn new(stream: &Stream<'_>, n: i64, p: f64) -> Self {
        let is_flipped = p > 0.5;
        let rarer = if is_flipped { 1.0 - p } else { p };
        let method = if (n == 0 || p == 0.0) && !stream.is_legacy() {
            Method::Zero
        } else if rarer * n as f64 > 30.0 {
            Method::Btpe(Btpe::new(n, rarer))
        } else {
            Method::Inversion(Inversion::new(stream, n, rarer))
        };
        Self { n, is_flipped, method }
    }

    #[inline]
    pub fn sample(&self, stream: &mut Stream<'_>) -> i64 {
        let count = match &self.method {
            Method::Zero => 0,
            Method::Inversion(inversion) => inversion.sample(self.n, stream),
            Method::Btpe(btpe) => btpe.sample(self.n, stream),
        };
        if self.is_flipped { self.n - count } else { count }
    }
}

struct Inversion {
    p: f64,
    chance_of_none: f64,
    /// A search that passes this count has lost its way in rounding errors, and starts again.
    most: i64,
}

impl Inversion {
    fn new(stream: &Stream<'_>, n: i64, p: f64) -> Self {
        let (trials, mean) = (n as f64, n as f64 * p);
        let most = trials.min(mean + 10.0 * (mean * (1.0 - p) + 1.0).sqrt()) as i64;
        Self { p, chance_of_none: (trials * ln_1p(stream, -p)).exp(), most }
    }

    fn sample(&self, n: i64, stream: &mut Stream<'_>) -> i64 {
        loop {
            let (mut left, mut chance) = (stream.unit(), self.chance_of_none);
            for count in 0..=self.most {
                if left <= chance || chance.is_nan() {
                    return count;
                }
                left -= chance;
                chance =
                    (n - count) as f64 * self.p * chance / ((count + 1) as f64 * (1.0 - self.p));
            }
        }
    }
}

struct Btpe {
    p: f64,
    variance: f64,
    mode: i64,
    /// The triangle's left corner, apex and right corner.
    corners: [f64; 3],
    /// The height of the parallelograms.
    height: f64,
    /// The rates of the left and the right tail.
    rates: [f64; 2],
    /// The running total of the areas: triangle, parallelograms, left tail, right tail.
    areas: [f64; 4],
}

impl Btpe {
    fn new(n: i64, p: f64) -> Self {
        let (mean, q) = (n as f64 * p, 1.0 - p);
        let (peak, variance) = (mean + p, mean * q);
        let (mode, radius) = (peak.floor(), (2.195 * variance.sqrt() - 4.6 * q).floor() + 0.5);
        let (apex, height) = (mode + 0.5, 0.134 + 20.5 / (15.3 + mode));
        let (left, right) = (apex - radius, apex + radius);
        let slopes = [(peak - left) / (peak - left * p), (right - peak) / (right * q)];
        let rates = slopes.map(|slope| slope * (1.0 + slope / 2.0));
        let middle = radius * (1.0 + 2.0 * height);
        let with_left = middle + height / rates[0];
        let areas = [radius, middle, with_left, with_left + height / rates[1]];
        Self { p, variance, mode: mode as i64, corners: [left, apex, right], height, rates, areas }
    }

    fn sample(&self, n: i64, stream: &mut Stream<'_>) -> i64 {
        let Self {
            corners: [left, apex, right], areas: [radius, middle, with_left, total], ..
        } = *self;
        loop {
            let (u, v) = (stream.unit() * total, stream.unit());
            let (x, ratio) = if u <= radius {
                return (apex - radius * v + u) as i64;
            } else if u <= middle {
                let x = left + (u - radius) / self.height;
                let ratio = v * self.height + 1.0 - (self.mode as f64 - x + 0.5).abs() / radius;
                if ratio > 1.0 {
                    continue;
                }
                (x, ratio)
            } else if u <= with_left {
                (left + v.ln() / self.rates[0], v * (u - middle) * self.rates[0])
            } else {
                (right - v.ln() / self.rates[1], v * (u - with_left) * self.rates[1])
            };
            let count = x as i64;
            if x >= 0.0 && x.is_finite() && count <= n && self.accepts(n, count, ratio, stream) {
                return count;
            }
        }
    }

    /// Whether the probability of `count` is at least `ratio` times that of the mode.
    fn accepts(&self, n: i64, count: i64, ratio: f64, stream: &Stream<'_>) -> bool {
        let Self { p, variance, mode, .. } = *self;
        let (distance, q) = (count.abs_diff(mode) as f64, 1.0 - p);
        if distance <= 20.0 || distance >= variance / 2.0 - 1.0 {
            let odds = p / q;
            let between = count.min(mode) + 1..=count.max(mode);
            let factors = between.map(|i| odds * (n as f64 + 1.0) / i as f64 - odds);
            return ratio
                <= factors.fold(1.0, |all, f| if count > mode { all * f } else { all / f });
        }
        let (log_ratio, normal) = (ratio.ln(), -distance * distance / (2.0 * variance));
        let spread = (distance * (distance / 3.0 + 0.625) + 1.0 / 6.0) / variance + 0.5;
        let slack = distance / variance * spread;
        if log_ratio < normal - slack || log_ratio > normal + slack {
            return log_ratio < normal;
        }
        // Each of these is one more than the argument of a factorial.
        let (at_mode, after_mode) = (mode as f64 + 1.0, n as f64 + 1.0 - mode as f64);
        let (at_count, after_count) = (count as f64 + 1.0, n as f64 - count as f64 + 1.0);
        let leading = self.corners[1] * (at_mode / at_count).ln()
            + ((n - mode) as f64 + 0.5) * (after_mode / after_count).ln()
            + (count - mode) as f64 * (after_count * p / (at_count * q)).ln();
        // The legacy algorithm keeps two misprints: a swap of digits, and a sign.
        let (first, sign) = if stream.is_legacy() { (13680.0, 1.0) } else { (13860.0, -1.0) };
        let stirling = |x: f64| {
            [99.0, 132.0, 462.0, first].iter().fold(140.0, |sum, term| term - sum / (x * x))
                / x
                / 166_320.0
        };
        log_ratio
            <= leading
                + stirling(at_mode)
                + stirling(after_mode)
                + sign * stirling(at_count)
                + sign * stirling(after_count)
    }
}
