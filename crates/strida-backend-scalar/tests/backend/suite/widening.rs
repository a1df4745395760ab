//! Widening sums, against 128-bit arithmetic, with every row ending at a guard page.

use strida_kernel::{Block, Key, Op, WideningReduce, find_in};

use super::arena::{Arena, Grid, Place};
use super::elements::{Random, dtype, size};

fn value(letter: char, bytes: &[u8]) -> i128 {
    let unsigned = bytes.iter().rev().fold(0, |value, &byte| value << 8 | i128::from(byte));
    match letter {
        '?' => unsigned.min(1),
        'b' | 'h' | 'i' => unsigned << (128 - 8 * bytes.len()) >> (128 - 8 * bytes.len()),
        _ => unsigned,
    }
}

#[test]
fn narrow_integers_add_up_without_wrapping() {
    let Some(backend) = crate::backend().filter(|backend| backend.priority() > 0) else { return };
    let ([mut input, mut output], mut random) = ([Arena::new(), Arena::new()], Random(8));
    for (letter, wide) in "?bhiBHI".chars().zip("llllLLL".chars()) {
        let (classes, size) = ([letter, wide].map(|letter| dtype(letter).class()), size(letter));
        let sum =
            find_in::<WideningReduce>(backend, Op::new("add"), Key::Classes(&classes)).unwrap();
        for columns in WideningReduce::SHORTEST..=150 {
            let place = [Place::Last, Place::After(0)][columns % 2];
            let from =
                Grid { rows: 2, outer: columns as isize + 1, ..Grid::row(size, columns, place) };
            let to = Grid { rows: 2, outer: 1, ..Grid::row(8, 1, Place::Last) };
            let elements: Vec<u8> = (0..2 * columns).flat_map(|_| random.element(letter)).collect();
            input.put(from, &elements);
            // SAFETY: the input's rows are contiguous, and the output has an element for each.
            unsafe { sum.0(&Block::new(&[input.operand(from), output.operand(to)], columns, 2)) };
            let total =
                |row: &[u8]| row.chunks(size).map(|bytes| value(letter, bytes)).sum::<i128>();
            let wanted =
                elements.chunks(columns * size).flat_map(|row| (total(row) as i64).to_ne_bytes());
            assert_eq!(output.take(to), wanted.collect::<Vec<_>>(), "{letter} in {from:?}");
            assert_eq!(input.take(from), elements);
        }
    }
}
