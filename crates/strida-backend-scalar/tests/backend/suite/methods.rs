//! The kernels of the sequential methods, against the elementwise loop, and those of the
//! arg-reductions, against the dtype's own order.

use std::cmp::Ordering;

use strida_dtype::Item;
use strida_kernel::{ArgReduce, At, Block, KernelKind, Key, Op, Scan, Segments, Strided, find_in};

use super::Extent;
use super::arena::{Arena, Grid, Place};
use super::elements::{LETTERS, Random, dtype, same, size};
use super::fixture;
use super::subject::Subject;

fn kernel<K: KernelKind + Copy>(op: Op, letter: char) -> Option<K> {
    find_in::<K>(crate::backend()?, op, Key::Classes(&[dtype(letter).class()])).map(|found| **found)
}

/// Ordinary elements, with edge values among them in some samples and nothing else in others.
fn sample(letter: char, count: usize, random: &mut Random) -> Vec<u8> {
    let (edges, rarity) = (fixture::edges(letter, 2), [1, count + 1, usize::MAX][random.below(3)]);
    let mut element = |_| match random.below(rarity) {
        0 => edges[random.below(edges.len())].clone(),
        _ => random.element(letter),
    };
    (0..count).flat_map(&mut element).collect()
}

fn first_extreme<'a>(
    letter: char,
    wins: Ordering,
    elements: impl Iterator<Item = &'a [u8]>,
) -> i64 {
    let dtype = dtype(letter);
    let items = elements.map(|bytes| Item::from_bytes(bytes, &dtype).unwrap()).zip(0..);
    let best = items.reduce(|best, next| {
        let beats = next.0.is_missing() || next.0.compare(best.0).unwrap() == wins;
        if beats && !best.0.is_missing() { next } else { best }
    });
    best.unwrap().1
}

#[test]
fn arg_reductions_find_the_first_nan_or_extreme() {
    let (mut from, mut to, mut random) = (Arena::new(), Arena::new(), Random(5));
    let goals = [(ArgReduce::ARGMAX, Ordering::Greater), (ArgReduce::ARGMIN, Ordering::Less)];
    for (letter, (op, wins)) in LETTERS.chars().flat_map(|letter| goals.map(|goal| (letter, goal)))
    {
        let Some(kernel) = kernel::<ArgReduce>(op, letter) else {
            let lacking = if crate::EXTENT == Extent::Wide { "?bBhHILeFD" } else { "eFD" };
            assert!(crate::backend().is_none() || lacking.contains(letter), "{letter} has no {op}");
            continue;
        };
        let size = size(letter);
        let short = (1..=130).map(|columns| {
            (columns, if columns < 35 { 1 + columns * 5 % 11 } else { 1 + columns % 2 })
        });
        let long = [
            (2048 / size + 1, 1),
            (4096 / size, 2),
            (4200 / size, 1),
            (6144 / size, 2),
            (6200 / size, 1),
            (32 / size + 1, 17),
            (32 / size, 300),
            (64 / size + 1, 150),
        ];
        for (columns, rows) in short.chain(long) {
            let place = [Place::Last, Place::After(0)][random.below(2)];
            let grid = Grid { size, columns, rows, inner: 1, outer: columns as isize + 1, place };
            let data = sample(letter, columns * rows, &mut random);
            from.put(grid, &data);
            let mut run = |function: unsafe fn(&Block<'_>), count: usize, down: bool| {
                let found = Grid::row(8, count, Place::Last);
                let output = if down { to.operand(found).transposed() } else { to.operand(found) };
                // SAFETY: the grids are in their arenas, and have the sizes that the kernel asks for.
                unsafe { function(&Block::new(&[from.operand(grid), output], columns, rows)) };
                to.take(found).chunks(8).map(bytemuck::pod_read_unaligned).collect::<Vec<i64>>()
            };
            let of_row = |row: &[u8]| first_extreme(letter, wins, row.chunks(size));
            let expected: Vec<_> = data.chunks(columns * size).map(of_row).collect();
            assert_eq!(run(kernel.rows, rows, true), expected, "{op} of {letter} in {grid:?}");
            if (ArgReduce::NARROWEST..=ArgReduce::WIDEST).contains(&(columns * size)) {
                let of_column =
                    |j| first_extreme(letter, wins, data.chunks(size).skip(j).step_by(columns));
                let expected: Vec<_> = (0..columns).map(of_column).collect();
                assert_eq!(
                    run(kernel.columns, columns, false),
                    expected,
                    "{op} of {letter} down {grid:?}"
                );
            }
            from.take(grid);
        }
    }
}

#[test]
fn sequential_kernels_give_the_bits_of_the_loop() {
    let (mut from, mut to, mut random) = (Arena::new(), Arena::new(), Random(6));
    let names = "add subtract multiply maximum minimum logical_and logical_or logical_xor";
    for (name, letter) in
        names.split(' ').flat_map(|name| LETTERS.chars().map(move |letter| (name, letter)))
    {
        let op = Op::new(name);
        let Some(Scan(scan)) = kernel(op, letter) else { continue };
        let (Segments(segments), at) =
            (kernel(op, letter).unwrap(), kernel::<At>(op, letter).unwrap());
        let (size, subject) =
            (size(letter), Subject::portable(name, &format!("{letter}{letter}->{letter}")));
        let mut data = sample(letter, 131, &mut random);
        data[0] &= if letter == '?' { 1 } else { !0 };
        let mut totals = vec![data[..size].to_vec()];
        for next in data.chunks(size).skip(1) {
            totals.push(subject.apply(&[&totals[totals.len() - 1], next], 1).unwrap().0.remove(0));
        }
        for len in 0..=130 {
            let (input, output) =
                (Grid::row(size, len + 1, Place::Last), Grid::row(size, len, Place::Last));
            let one = Grid::row(size, 1, Place::Last);
            from.put(input, &data);
            let (first, rest) = (from.operand(input), from.operand(input).offset(0, 1));
            let (offsets, indices) = (vec![0; len], vec![-1_i64; len]);
            let indices = Strided::dense(indices.as_ptr().cast(), 8, len);
            let check = |found: &[u8], expected: &[Vec<u8>], what: &str| {
                let alike = found.chunks(size).zip(expected).all(|(a, b)| same(letter, a, b));
                assert!(
                    alike && found.len() == expected.len() * size,
                    "{what} of {subject}, {len} steps"
                );
            };
            // SAFETY: the grids are in their arenas, and have the sizes that each kernel asks for.
            unsafe {
                scan(&Block::new(
                    &[first, rest.transposed(), to.operand(output).transposed()],
                    1,
                    len,
                ));
                check(&to.take(output), &totals[1..=len], "scan");
                segments(
                    &Block::new(&[first.transposed(), to.operand(one)], 1, len + 1),
                    &[0],
                    &[0],
                );
                check(&to.take(one), &totals[len..=len], "segments");
                to.put(one, &data);
                (at.offsets)(to.operand(one).ptr, &offsets, rest);
                check(&to.take(one), &totals[len..=len], "at offsets");
                to.put(one, &data);
                assert!((at.indices)(
                    &Block::new(&[indices, rest], len, 1),
                    to.operand(one).ptr,
                    1
                ));
                assert_eq!(
                    (at.indices)(&Block::new(&[indices, rest], len, 1), to.operand(one).ptr, 0),
                    len == 0
                );
                check(&to.take(one), &totals[len..=len], "at indices");
            }
            from.take(input);
        }
    }
}
