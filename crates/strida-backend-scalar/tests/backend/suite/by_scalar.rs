//! Integer division and shifts by a scalar, against 128-bit arithmetic.

use strida_kernel::Backend;

use super::Extent;
use super::elements::{Random, from_integer, size};
use super::subject::Subject;

/// The integers. WebAssembly's vectors are no faster at those of 64 bits.
fn letters(backend: Backend) -> impl Iterator<Item = char> {
    if backend.name() == "wasm" { "bBhHiI" } else { "bBhHiIlL" }.chars()
}

/// Every byte; or the limits, the powers of two and their neighbours, and some others.
fn values(letter: char) -> Vec<i128> {
    let bits = 8 * size(letter);
    let low = if letter.is_lowercase() { -(1_i128 << (bits - 1)) } else { 0 };
    if bits == 8 {
        return (low..low + 256).collect();
    }
    let mut random = Random(bits as u64);
    let powers = (0..=bits).flat_map(|k| [(1 << k) - 1, 1 << k, (1 << k) + 1]);
    let others = (0..40).map(|k| i128::from(random.bits() >> (64 - bits + k % bits)));
    powers
        .chain(others)
        .flat_map(|x| [x, -x])
        .filter(|x| (low..low + (1 << bits)).contains(x))
        .collect()
}

fn bytes(letter: char, values: &[i128], of: impl Fn(i128) -> i128) -> Vec<u8> {
    values.iter().flat_map(|&x| from_integer(letter, of(x))).collect()
}

fn by_scalar(subject: &Subject, values: &[i128], scalar: i128) -> Vec<u8> {
    let letter = subject.letters[0];
    // A wide loop keeps only those short rows that have no tail.
    let count = values.len().next_multiple_of(if crate::EXTENT == Extent::Wide { 64 } else { 1 });
    let mut row = bytes(letter, values, |x| x);
    row.resize(count * size(letter), 0);
    let mut results =
        subject.apply(&[&row, &from_integer(letter, scalar)], count).unwrap().0.remove(0);
    results.truncate(values.len() * size(letter));
    results
}

#[test]
fn shifts_by_the_width_or_more_leave_only_the_sign() {
    let Some(backend) = crate::backend() else { return };
    for letter in
        letters(backend).filter(|&letter| crate::EXTENT != Extent::Wide || size(letter) != 4)
    {
        let (signature, values) = (format!("{letter}{letter}->{letter}"), values(letter));
        let [left, right] = ["left_shift", "right_shift"]
            .map(|name| Subject::find(backend, name, &signature).unwrap());
        for count in -2..70 {
            let by = if count < 0 { 64 } else { count.min(64) };
            assert!(
                by_scalar(&left, &values, count) == bytes(letter, &values, |x| x << by),
                "{left} by {count}"
            );
            assert!(
                by_scalar(&right, &values, count) == bytes(letter, &values, |x| x >> by),
                "{right} by {count}"
            );
        }
    }
}

#[test]
fn quotients_round_down_and_remainders_take_the_divisors_sign() {
    let Some(backend) = crate::backend() else { return };
    for letter in letters(backend) {
        let signature = format!("{letter}{letter}->{letter}");
        let [divide, remainder] = ["floor_divide", "remainder"]
            .map(|name| Subject::find(backend, name, &signature).unwrap());
        let values = values(letter);
        for &divisor in values.iter().filter(|&&divisor| divisor != 0) {
            let floor = |x: i128| (x * divisor.signum()).div_euclid(divisor.abs());
            assert!(
                by_scalar(&divide, &values, divisor) == bytes(letter, &values, floor),
                "{divide} by {divisor}"
            );
            let rests = bytes(letter, &values, |x| x - floor(x) * divisor);
            assert!(by_scalar(&remainder, &values, divisor) == rests, "{remainder} by {divisor}");
        }
    }
}
