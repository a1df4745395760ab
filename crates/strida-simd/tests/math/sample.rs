//! Seeded arguments that cover each function's whole domain, and dwell on its hard parts.

use std::f64::consts::{FRAC_PI_2, LN_2};

use strida_simd::Real;

/// SplitMix64.
struct Random(u64);

impl Random {
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let z = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ (z >> 31)
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.bits() as f64 / u64::MAX as f64)
    }

    /// A number of either sign, whose binary logarithm is uniform.
    fn scaled(&mut self, low: f64, high: f64) -> f64 {
        let sign = if self.bits() & 1 == 0 { 1.0 } else { -1.0 };
        sign * self.between(1.0, 2.0) * self.between(low, high).floor().exp2()
    }
}

/// The binary logarithms of the smallest positive number and of the first that overflows, and the
/// number of significant bits.
pub fn format<T>() -> (f64, f64, f64) {
    if size_of::<T>() == 4 { (-149.0, 128.0, 24.0) } else { (-1074.0, 1024.0, 53.0) }
}

/// Whether the function `name` takes two arguments. The others are given 1 as their second.
pub fn is_binary(name: &str) -> bool {
    matches!(name, "power" | "arctan2" | "hypot")
}

/// `count` pairs of arguments for the function `name`.
pub fn sample<T: Real>(name: &str, seed: u64, count: usize) -> (Vec<T>, Vec<T>) {
    let mut random = Random(Random(seed).bits());
    let pairs = (0..count).map(|_| match is_binary(name) {
        true => binary::<T>(name, &mut random),
        false => (unary::<T>(name, &mut random), 1.0),
    });
    pairs.map(|(x, y)| (T::from_f64(x), T::from_f64(y))).unzip()
}

fn unary<T>(name: &str, random: &mut Random) -> f64 {
    let (least, most, digits) = format::<T>();
    let exponential = matches!(name, "exp" | "expm1" | "sinh" | "cosh");
    let unit = if exponential { LN_2 } else { 1.0 };
    match (random.bits() % 8, name) {
        (0, _) => random.scaled(least, most),
        (1, _) => random.scaled(-digits - 4.0, digits + 4.0),
        (2, _) => random.between(-2.0, 2.0),
        (3, _) => random.scaled(-4.0, 5.0),
        // The remainder cancels.
        (4 | 5, "sin" | "cos" | "tan") => random.scaled(0.0, 44.0).round() * FRAC_PI_2,
        (_, "sin" | "cos" | "tan") => random.between(-100.0, 100.0),
        // Every exponent of the result, and the thresholds of overflow and underflow.
        (4, _) if exponential || name == "exp2" => random.between(least - 2.0, most + 2.0) * unit,
        (5, _) if exponential || name == "exp2" => {
            let edge = if random.bits() & 1 == 0 { most } else { 2.0 - most };
            (edge + random.between(-4.0, 2.0)) * unit
        }
        // The ends of the reduced range.
        (_, _) if exponential => {
            (random.between(-60.0, 60.0).round() + random.between(0.4, 0.6)) * unit
        }
        (4, _) => random.scaled(0.0, 0.0).signum() * (1.0 + random.scaled(-digits, -1.0)),
        (5, _) => random.scaled(least, least + digits + 2.0),
        (6, "arccosh") => random.between(1.0, 5.0),
        (6, "log" | "log2" | "log10") => random.between(0.6, 1.7),
        (_, "log" | "log2" | "log10" | "arccosh") => random.scaled(least, most).abs(),
        _ => random.between(-1.0, 1.0),
    }
}

fn binary<T: Real>(name: &str, random: &mut Random) -> (f64, f64) {
    let (least, most, digits) = format::<T>();
    let x = match random.bits() % 4 {
        0 => random.scaled(least, most),
        1 => 1.0 + random.scaled(-digits, -1.0),
        2 => random.between(0.5, 2.0),
        _ => random.scaled(-8.0, 8.0),
    };
    let x: f64 = T::from_f64(x).into();
    match (random.bits() % 6, name) {
        (0, _) => (x, random.scaled(least, most)),
        (1, "power") => (x, random.between(-40.0, 40.0).round()),
        (2, "power") => (x.abs(), random.scaled(-8.0, 4.0)),
        // Every exponent of the result: the large ones magnify the logarithm's error.
        (_, "power") => (x.abs(), random.between(least - 2.0, most + 2.0) / x.abs().log2()),
        (1, _) => (x, x * random.scaled(-digits - 4.0, digits + 4.0)),
        _ => (x, x * random.scaled(-3.0, 3.0)),
    }
}

/// Every pair of special and nearly special values.
pub fn edges<T: Real>(name: &str) -> (Vec<T>, Vec<T>) {
    let (least, most, digits) = format::<T>();
    let below_one = 1.0 - (-digits).exp2();
    let (tiny, huge) = ((2.0 - most).exp2(), (most - 1.0).exp2() * below_one * 2.0);
    let ordinary = [0.0, 0.5, 1.0, 2.0, 3.0, 7.5, 2000.0, 1e-30, 1e30, f64::INFINITY, f64::NAN];
    let extreme = [least.exp2(), tiny, below_one, digits.exp2() - 1.0, huge];
    let values = ordinary.into_iter().chain(extreme).flat_map(|x| [x, -x]).map(T::from_f64);
    let seconds = if is_binary(name) { values.clone().collect() } else { vec![T::from_f64(1.0)] };
    seconds.into_iter().flat_map(|y| values.clone().map(move |x| (x, y))).unzip()
}
