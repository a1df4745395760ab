//! The decimal digits of a binary float, by Steele and White's free-format algorithm.
//!
//! The value is held as an exact fraction, together with the distances to the midpoints between it
//! and its two neighbours. Digits are peeled off until what has been written lies between those
//! midpoints, and so reads back as the same float. The standard library does this for `f32` and
//! `f64` only, and breaks ties upward where NumPy takes the even digit.

use alloc::string::String;
use core::cmp::Ordering;
use core::f64::consts::LOG10_2;

#[allow(unused_imports)]
use strida_platform::float::*;

use super::Decoded;
use strida_platform::HAS_STD;

use super::natural::Natural;
use crate::FloatInfo;

/// When to stop.
#[derive(Clone, Copy)]
pub(super) struct Cutoff {
    /// Stop as soon as the digits identify the float.
    pub unique: bool,
    /// Count `least` and `most` from the decimal point, not from the first digit.
    pub fractional: bool,
    pub least: Option<usize>,
    pub most: Option<usize>,
}

/// ASCII digits, and the power of ten of the first.
pub(super) struct Digits {
    pub text: String,
    pub exponent: i64,
}

/// `value / scale` is what remains to be written, in units of the next digit.
struct Remainder<const LIMBS: usize> {
    value: Natural<LIMBS>,
    scale: Natural<LIMBS>,
    below: Natural<LIMBS>,
    above: Natural<LIMBS>,
    /// Reading rounds half to even, so an even float owns its midpoints.
    owns_midpoints: bool,
}

impl<const LIMBS: usize> Remainder<LIMBS> {
    fn new(x: Decoded, format: FloatInfo) -> Self {
        let Decoded { mantissa, exponent, .. } = x;
        let top = exponent + mantissa.ilog2() as i32;
        let last = top.max(format.minexp()) - format.nmant() as i32;
        let mantissa = mantissa.unbounded_shr((last - exponent).max(0) as u32);
        // Just below a power of two, floats are twice as dense.
        let lopsided = mantissa.is_power_of_two() && top > format.minexp();
        let (up, down) = (last.max(0) as u32, (-last).max(0) as u32);
        Self {
            value: Natural::shifted(mantissa, up + 2),
            scale: Natural::shifted(1, down + 2),
            below: Natural::shifted(1, up + u32::from(!lopsided)),
            above: Natural::shifted(1, up + 1),
            owns_midpoints: mantissa.is_multiple_of(2),
        }
    }

    fn times_power_of_ten(&mut self, power: i64, margins: bool) {
        let places = power.unsigned_abs() as u32;
        if power < 0 {
            return self.scale.multiply_by_power_of_ten(places);
        }
        self.value.multiply_by_power_of_ten(places);
        if margins {
            self.below.multiply_by_power_of_ten(places);
            self.above.multiply_by_power_of_ten(places);
        }
    }

    /// Whether stopping here reads back rightly if the last digit is kept, and if it is raised.
    fn may_round(&self) -> (bool, bool) {
        let inside = |order: Ordering| order.is_lt() || (order.is_eq() && self.owns_midpoints);
        let high = self.value.plus(&self.above);
        (inside(self.value.compare(&self.below)), inside(self.scale.compare(&high)))
    }
}

/// The digits of the finite `x`, which is a value of `format`.
pub(super) fn digits(x: Decoded, format: FloatInfo, cutoff: Cutoff) -> Digits {
    // Room for 2^256, 2^1076 or 2^16496, and the few decimal places by which the fractions can exceed it.
    match format.nexp() <= FloatInfo::DOUBLE.nexp() {
        true if HAS_STD && x.exponent.unsigned_abs() <= 120 => generate::<8>(x, format, cutoff),
        true => generate::<20>(x, format, cutoff),
        false => generate::<264>(x, format, cutoff),
    }
}

fn generate<const LIMBS: usize>(x: Decoded, format: FloatInfo, cutoff: Cutoff) -> Digits {
    if x.near() == 0.0 {
        return Digits { text: "0".into(), exponent: 0 };
    }
    let places = |count: usize| i64::from(i32::try_from(count).unwrap_or(i32::MAX));
    // This is the first digit's place or the one above it.
    let logarithm = (x.mantissa as f64).log10() + f64::from(x.exponent) * LOG10_2;
    let mut exponent = (logarithm + 1e-9).floor() as i64;
    let lowest = cutoff.most.filter(|_| cutoff.fractional).map_or(i64::MIN, |most| -places(most));
    exponent = exponent.max(lowest);
    let mut rest = Remainder::<LIMBS>::new(x, format);
    rest.times_power_of_ten(-exponent, cutoff.unique);
    if exponent > lowest && rest.value.compare(&rest.scale).is_lt() {
        rest.times_power_of_ten(1, cutoff.unique);
        exponent -= 1;
    }
    let before_point = if cutoff.fractional { exponent + 1 } else { 0 };
    let least = cutoff.least.map_or(0, |least| before_point + places(least));
    let most = cutoff.most.map_or(i64::MAX, |most| before_point + places(most));

    let mut text = String::with_capacity(24);
    loop {
        let digit = rest.value.take_digit(&rest.scale);
        text.push(char::from(b'0' + digit));
        let count = text.len() as i64;
        let (down, up) = if cutoff.unique { rest.may_round() } else { (false, false) };
        let exhausted = !cutoff.unique && rest.value.is_zero();
        if ((down || up) && count >= least) || count >= most || exhausted {
            let half = rest.value.plus(&rest.value).compare(&rest.scale);
            let nearer_up = half.is_gt() || (half.is_eq() && digit % 2 == 1);
            let raise = if down == up { nearer_up } else { up };
            return if raise { raised(text, exponent) } else { Digits { text, exponent } };
        }
        // Once a margin covers a whole digit, growing it further changes nothing.
        let margins = cutoff.unique && rest.below.compare(&rest.scale).is_lt();
        rest.times_power_of_ten(1, margins);
    }
}

fn raised(mut text: String, exponent: i64) -> Digits {
    text.truncate(text.trim_end_matches('9').len());
    let last = text.pop();
    text.push(last.map_or('1', |digit| char::from(digit as u8 + 1)));
    Digits { text, exponent: exponent + i64::from(last.is_none()) }
}
