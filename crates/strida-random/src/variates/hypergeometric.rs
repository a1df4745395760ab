//! Hypergeometric variates: how many good items a sample without replacement holds.
//!
//! A small sample is drawn item by item. A larger one takes Stadlober's ratio of uniforms, HRUA
//! (1989), on the rarer kind of item and on the smaller of the sample and the rest.

use super::bounded::masked;
use super::factorial::{log_factorial, log_gamma_after};
use crate::Stream;

/// `2 sqrt(2 / e)` and `3 - 2 sqrt(3 / e)`, which give the width of the hat.
const WIDTH: [f64; 2] = [1.715_527_769_921_413_5, 0.898_916_162_058_898_8];

pub fn hypergeometric(stream: &mut Stream<'_>, [good, bad, sample]: [i64; 3]) -> i64 {
    match stream.is_legacy() {
        true if sample <= 10 => legacy_item_by_item(stream, good, bad, sample),
        false if sample < 10 || sample > good + bad - 10 => item_by_item(stream, good, bad, sample),
        _ => ratio_of_uniforms(stream, good, bad, sample),
    }
}

fn item_by_item(stream: &mut Stream<'_>, good: i64, bad: i64, sample: i64) -> i64 {
    let (mut left, mut good_left) = (good + bad, good);
    let takes_rest = sample > left / 2;
    let end = if takes_rest { sample } else { left - sample };
    while left > end && good_left > 0 && good_left < left {
        left -= 1;
        good_left -= i64::from(masked(stream.bits, left as u64) < good_left as u64);
    }
    // If only good items are left, the rest of the sample is good.
    good_left = good_left.min(end);
    if takes_rest { good_left } else { good - good_left }
}

fn legacy_item_by_item(stream: &mut Stream<'_>, good: i64, bad: i64, sample: i64) -> i64 {
    let (rare, total, mut found) = (good.min(bad), good + bad, 0);
    for drawn in 0..sample {
        if found >= rare {
            break;
        }
        found += (stream.unit() + (rare - found) as f64 / (total - drawn) as f64) as i64;
    }
    if good > bad { sample - found } else { found }
}

fn ratio_of_uniforms(stream: &mut Stream<'_>, good: i64, bad: i64, sample: i64) -> i64 {
    let (rare, common, total) = (good.min(bad), good.max(bad), good + bad);
    let (taken, is_legacy) = (sample.min(total - sample), stream.is_legacy());
    let p = rare as f64 / total as f64;
    // The legacy algorithm overrates the variance of a sample of more than half.
    let (q, size) =
        if is_legacy { (1.0 - p, sample) } else { (common as f64 / total as f64, taken) };
    let variance = (total - taken) as f64 * size as f64 * p * q / (total - 1) as f64;
    let (centre, spread) = (taken as f64 * p + 0.5, (variance + 0.5).sqrt());
    let width = WIDTH[0] * spread + WIDTH[1];
    let end = (taken.min(rare) as f64 + 1.0).min((centre + 16.0 * spread).floor());

    let log = if is_legacy { log_gamma_after } else { log_factorial };
    let rarity = |k| log(k) + log(rare - k) + log(taken - k) + log(common - taken + k);
    let mode = (taken + 1) as f64 * (rare + 1) as f64 / (total as f64 + 2.0);
    let least_rarity = rarity(mode as i64);
    let found = loop {
        let (u, v) = (stream.unit(), stream.unit());
        let x = centre + width * (v - 0.5) / u;
        if !(0.0..end).contains(&x) {
            continue;
        }
        let log_ratio = least_rarity - rarity(x as i64);
        if u * (4.0 - u) - 3.0 <= log_ratio
            || (u * (u - log_ratio) < 1.0 && 2.0 * u.ln() <= log_ratio)
        {
            break x as i64;
        }
    };
    let good_taken = if good > bad { taken - found } else { found };
    if taken < sample { good - good_taken } else { good_taken }
}
