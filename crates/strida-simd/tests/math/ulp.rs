//! Errors in units in the last place of the exact result.

use strida_simd::{Portable, Real};

use crate::functions::Loop;
use crate::oracle::{platform, precise};
use crate::sample::format;

/// The documented bound of the function `name`.
pub fn bound(name: &str) -> f64 {
    if matches!(name, "exp" | "log" | "sin" | "cos" | "power") { 1.0 } else { 2.0 }
}

/// The largest error seen, and its arguments.
#[derive(Clone, Copy, Debug, Default)]
pub struct Worst {
    pub ulp: f64,
    pub at: (f64, f64),
}

impl Worst {
    pub fn max(self, other: Self) -> Self {
        if other.ulp > self.ulp { other } else { self }
    }
}

/// Measures `function` on the given arguments. A wrong special value is an infinite error.
pub fn worst<T: Real>(name: &str, function: Loop<Portable, T>, x: &[T], y: &[T]) -> Worst {
    let mut results = x.to_vec();
    function(Portable, x, y, &mut results);
    let platform = platform(name);
    let errors = x.iter().zip(y).zip(results).map(|((&x, &y), got)| {
        let (x, y) = (x.into(), y.into());
        let ulp = error(name, x, y, platform(x, y), got);
        Worst { ulp: if ulp.is_nan() { f64::INFINITY } else { ulp }, at: (x, y) }
    });
    errors.fold(Worst::default(), Worst::max)
}

fn error<T: Real>(name: &str, x: f64, y: f64, nearly: f64, got: T) -> f64 {
    let (got, rounded): (f64, f64) = (got.into(), T::from_f64(nearly).into());
    let special = !(x.is_finite() && y.is_finite() && rounded.is_finite());
    if special || x == 0.0 || y == 0.0 || nearly == 0.0 || name == "power" && x.abs() == 1.0 {
        if got.to_bits() == rounded.to_bits() || got.is_nan() && rounded.is_nan() {
            return 0.0;
        }
        // Halfway to the smallest subnormal number, either neighbour will do.
        let (least, ..) = format::<T>();
        let underflow = name.starts_with("exp") || matches!(name, "power" | "arctan2");
        if special || !underflow || x == 0.0 || y == 0.0 || got.abs() != least.exp2() {
            return f64::INFINITY;
        }
    }
    if got.is_sign_negative() != nearly.is_sign_negative() {
        return f64::INFINITY;
    }
    let (least, _, digits) = format::<T>();
    let last_place = |exponent: i32| (exponent + 1 - digits as i32).max(least as i32);
    if size_of::<T>() == 4 {
        let exponent = (nearly.abs().to_bits() >> 52) as i32 - 1023;
        return (got - nearly).abs() * f64::from_bits(((1023 - last_place(exponent)) as u64) << 52);
    }
    let (exact, k) = precise(name, x, y);
    // A tail of the opposite sign takes a power of two into the binade below.
    let inner = if exact.0.signum() * exact.1 < 0.0 { exact.0.abs().next_down() } else { exact.0 };
    let difference = (exact - libm::scalbn(got, -k)).0;
    libm::scalbn(difference.abs(), k - last_place(libm::ilogb(inner) + k))
}
