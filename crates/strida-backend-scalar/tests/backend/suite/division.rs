//! Integer division by a scalar, against 128-bit arithmetic.

use super::elements::{Random, from_integer, size};
use super::subject::Subject;

/// The limits, the powers of two and their neighbours, and some others.
fn values(letter: char) -> Vec<i128> {
    let bits = 8 * size(letter);
    let low = if letter.is_lowercase() { -(1_i128 << (bits - 1)) } else { 0 };
    let mut random = Random(bits as u64);
    let powers = (0..=bits).flat_map(|k| [(1 << k) - 1, 1 << k, (1 << k) + 1]);
    let others = (0..40).map(|k| i128::from(random.bits() >> (64 - bits + k % bits)));
    powers
        .chain(others)
        .flat_map(|x| [x, -x])
        .filter(|x| (low..low + (1 << bits)).contains(x))
        .collect()
}

#[test]
fn quotients_round_down_and_remainders_take_the_divisors_sign() {
    let Some(backend) = crate::backend() else { return };
    for letter in "bBhHiIlL".chars() {
        let signature = format!("{letter}{letter}->{letter}");
        let [divide, remainder] = ["floor_divide", "remainder"]
            .map(|name| Subject::find(backend, name, &signature).unwrap());
        let values = values(letter);
        let bytes = |of: &dyn Fn(i128) -> i128| -> Vec<u8> {
            values.iter().flat_map(|&x| from_integer(letter, of(x))).collect()
        };
        let dividends = bytes(&|x| x);
        for &divisor in values.iter().filter(|&&divisor| divisor != 0) {
            let floor = |x: i128| (x * divisor.signum()).div_euclid(divisor.abs());
            let run = |subject: &Subject| {
                subject
                    .apply(&[&dividends, &from_integer(letter, divisor)], values.len())
                    .unwrap()
                    .0
            };
            assert!(run(&divide)[0] == bytes(&floor), "{divide} by {divisor}");
            assert!(
                run(&remainder)[0] == bytes(&|x| x - floor(x) * divisor),
                "{remainder} by {divisor}"
            );
        }
    }
}
