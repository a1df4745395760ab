//! A float64 rounded to a given number of digits, in 128-bit integers.
//!
//! A float is `m × 2^e`, so `x × 10^k` is `m × 5^k` shifted by `e + k`. For the sizes that most tables
//! have, that fits, and is exact. The standard library needs big integers from 18 digits on.

use std::f64::consts::LOG10_2;

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;

/// The `m` and `e` of a normal float's size.
fn parts(x: f64) -> Option<(u64, i32)> {
    let (bits, one) = (x.abs().to_bits(), 1 << FRACTION_BITS);
    let exponent = (bits >> FRACTION_BITS) as i32 - (f64::MAX_EXP - 1) - FRACTION_BITS as i32;
    x.is_normal().then_some((bits % one + one, exponent))
}

/// `|x| × 10^places`, rounded down and rounded to the nearest, with ties to even.
fn scaled(x: f64, places: u32) -> Option<(u64, u64)> {
    let (mantissa, exponent) = parts(x)?;
    let product = 5_u128.checked_pow(places)?.checked_mul(mantissa.into())?;
    let shift = exponent + places as i32;
    let unit = 1_u128.checked_shl(shift.unsigned_abs())?;
    if shift >= 0 {
        return u64::try_from(product.checked_mul(unit)?).ok().map(|exact| (exact, exact));
    }
    let (whole, rest) = (u64::try_from(product >> -shift).ok()?, product & (unit - 1));
    let is_above = rest > unit / 2 || rest == unit / 2 && whole % 2 == 1;
    Some((whole, whole.checked_add(is_above.into())?))
}

/// `digits` with a point before the last `decimals` of them, and at least one before the point.
fn with_point(digits: u64, decimals: usize) -> String {
    use std::fmt::Write;
    let mut text = String::with_capacity(decimals + 24);
    write!(text, "{digits:0least$}", least = decimals + 1).expect("a string takes any text");
    if decimals > 0 {
        text.insert(text.len() - decimals, '.');
    }
    text
}

/// The size of `x` with this many decimals, unless that is beyond the range.
pub(super) fn positional(x: f64, decimals: usize) -> Option<String> {
    Some(with_point(scaled(x, decimals.try_into().ok()?)?.1, decimals))
}

/// The size of `x` as one digit with this many decimals and a power of ten, unless that is beyond
/// the range.
pub(super) fn scientific(x: f64, decimals: usize) -> Option<(String, i32)> {
    let places = u32::try_from(decimals).ok()?;
    let (least, limit) = (10_u64.checked_pow(places)?, 10_u64.checked_pow(places + 1)?);
    // The power of ten is this or the one below.
    let above = (f64::from(parts(x)?.1 + FRACTION_BITS as i32 + 1) * LOG10_2).floor() as i32;
    let at = |power: i32| Some((scaled(x, (places as i32 - power).try_into().ok()?)?, power));
    let ((_, digits), power) = match at(above)? {
        ((whole, _), _) if whole < least => at(above - 1)?,
        found => found,
    };
    let (digits, power) = if digits == limit { (least, power + 1) } else { (digits, power) };
    Some((with_point(digits, decimals), power))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn digits_are_those_of_the_standard_library() {
        let spread = (1..3000_u64).map(|n| {
            let bits = n.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            f64::from_bits(bits >> 12 | (950 + bits % 150) << 52)
        });
        let ties = (1..400).map(|n| f64::from(n) / 16.0);
        let powers = (-20..22).flat_map(|n| {
            let power: f64 = format!("1e{n}").parse().unwrap();
            [power.next_down(), power, power.next_up()]
        });
        let mut covered = 0;
        for x in spread.chain(ties).chain(powers) {
            for decimals in [0, 1, 2, 3, 6, 15, 17, 18, 19, 30] {
                if let Some(text) = positional(x, decimals) {
                    assert_eq!(text, format!("{x:.decimals$}"));
                    covered += 1;
                }
                if let Some((text, power)) = scientific(x, decimals) {
                    assert_eq!(format!("{text}e{power}"), format!("{x:.decimals$e}"));
                    covered += 1;
                }
            }
        }
        assert!(covered > 30_000, "only {covered} cases were in range");
    }
}
