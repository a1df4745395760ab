//! However its operands lie, a loop gives what the scalar backend gives one element at a time.

use strida_kernel::{Block, FpFlags, Strided};

use super::Extent;
use super::arena::{Arena, Grid, Place};
use super::elements::{Random, real, same, show, size};
use super::fixture;
use super::subject::Subject;

const POOL: usize = 150;
/// Long enough to stream, and for a wide loop to keep the row.
const LONG: usize = if matches!(crate::EXTENT, Extent::Wide) { 2100 } else { 1700 };

/// Inputs, and the answers to them. Each column repeats, so that a run can start anywhere.
struct Pool {
    /// The bytes of each operand.
    columns: Vec<Vec<u8>>,
    errors: Vec<FpFlags>,
}

impl Pool {
    /// The input `scalar` has one value throughout. A third of the others are edge values.
    fn new(oracle: &Subject, count: usize, scalar: Option<usize>, random: &mut Random) -> Self {
        let mut columns: Vec<Vec<u8>> = vec![Vec::new(); oracle.letters.len()];
        for (index, &letter) in oracle.letters[..oracle.inputs].iter().enumerate() {
            let edges = fixture::edges(letter, 1);
            for at in 0..count {
                let mut element = match random.below(3) {
                    _ if at > 0 && scalar == Some(index) => columns[index][..size(letter)].to_vec(),
                    0 => edges[random.below(edges.len())].clone(),
                    _ => random.element(letter),
                };
                if oracle.name == "power" && index == 1 && real(letter).is_none() {
                    element[size(letter) - 1] &= 0x7f;
                }
                columns[index].extend(element);
            }
        }
        let mut errors = Vec::new();
        for at in 0..count {
            let inputs = columns.iter().zip(&oracle.letters).take(oracle.inputs);
            let inputs: Vec<_> = inputs
                .map(|(column, &letter)| &column[at * size(letter)..][..size(letter)])
                .collect();
            let (outputs, flags) = oracle.apply(&inputs, 1).unwrap();
            columns[oracle.inputs..]
                .iter_mut()
                .zip(outputs)
                .for_each(|(column, output)| column.extend(output));
            errors.push(flags);
        }
        let copies = LONG / count + 2;
        Self { columns: columns.iter().map(|column| column.repeat(copies)).collect(), errors }
    }
}

#[derive(Clone, Copy, Debug, Default)]
struct Layout {
    columns: usize,
    /// The rows after the first.
    more_rows: usize,
    /// The elements between each operand and the first guard page; without, it ends at the second.
    misalignment: Option<usize>,
    /// The step of each operand, if not 1.
    steps: [Option<isize>; 4],
    /// The input that is the first output too.
    in_place: Option<usize>,
    streaming: bool,
}

impl Layout {
    fn of(columns: usize) -> Self {
        Self { columns, ..Self::default() }
    }

    fn stepping(mut self, operand: usize, step: isize) -> Self {
        self.steps[operand] = Some(step);
        self
    }

    fn grid(&self, operand: usize, letter: char) -> Grid {
        let (size, inner) = (size(letter), self.steps[operand].unwrap_or(1));
        let alignment = real(letter).map_or(size, super::elements::size);
        let place = self
            .misalignment
            .map_or(Place::Last, |by| Place::After(by * (2 * operand + 1) * alignment % 64));
        let outer = (self.columns as isize + 3) * inner;
        Grid { size, columns: self.columns, rows: self.more_rows + 1, inner, outer, place }
    }
}

struct Bench {
    arenas: [Arena; 4],
    random: Random,
}

impl Bench {
    fn check(&mut self, subject: &Subject, pool: &Pool, layout: Layout) {
        let (start, count) =
            (self.random.below(pool.errors.len()), layout.columns * (layout.more_rows + 1));
        let home =
            |operand| layout.in_place.filter(|_| operand == subject.inputs).unwrap_or(operand);
        let grid = |operand| layout.grid(home(operand), subject.letters[operand]);
        let column = |operand: usize| {
            &pool.columns[operand][start * grid(operand).size..][..count * grid(operand).size]
        };
        for input in 0..subject.inputs {
            self.arenas[input].put(grid(input), column(input));
        }
        let all = 0..subject.letters.len();
        let operands: Vec<_> =
            all.clone().map(|operand| self.arenas[home(operand)].operand(grid(operand))).collect();
        let block = Block::new(&operands, layout.columns, layout.more_rows + 1);
        // SAFETY: the grids are inside their arenas, and only an input and an output share one.
        let flags = unsafe { subject.run(&block, layout.streaming) }.unwrap();
        for operand in all.filter(|&operand| layout.in_place != Some(operand)) {
            let (letter, got) =
                (subject.letters[operand], self.arenas[home(operand)].take(grid(operand)));
            if got == column(operand) {
                continue;
            }
            for (at, (got, wanted)) in
                got.chunks(size(letter)).zip(column(operand).chunks(size(letter))).enumerate()
            {
                let inputs = || -> Vec<_> {
                    let letters = subject.letters[..subject.inputs].iter().enumerate();
                    letters
                        .map(|(i, &letter)| {
                            show(letter, &column(i)[at * size(letter)..][..size(letter)])
                        })
                        .collect()
                };
                assert!(
                    same(letter, got, wanted),
                    "{subject} of {:?} gave {}, not {}, at {at} of {layout:?}",
                    inputs(),
                    show(letter, got),
                    show(letter, wanted)
                );
            }
        }
        let errors = pool.errors.iter().cycle().skip(start).take(count.min(POOL));
        assert_eq!(
            flags,
            errors.fold(FpFlags::NONE, |all, &one| all | one),
            "{subject} on {layout:?}"
        );
    }
}

/// Calls `test` with each of the backend's loops and the scalar backend's.
fn for_each_loop(mut test: impl FnMut(&mut Bench, &Subject, &Subject)) {
    let Some(backend) = crate::backend() else { return };
    let mut bench = Bench { arenas: std::array::from_fn(|_| Arena::new()), random: Random(1) };
    let mut count = 0;
    for recorded in fixture::loops() {
        if let Some(subject) = Subject::find(backend, recorded.name, recorded.signature) {
            test(&mut bench, &subject, &Subject::portable(recorded.name, recorded.signature));
            count += 1;
        }
    }
    let fewest = if crate::EXTENT == Extent::Wide { 300 } else { 500 };
    assert!(count > fewest, "{backend} has only {count} loops");
}

#[test]
fn contiguous_rows_of_every_length_and_misalignment() {
    for_each_loop(|bench, subject, oracle| {
        let pool = Pool::new(oracle, POOL, None, &mut bench.random);
        for columns in 0..=130 {
            // Every length up to 65 meets the last guard page, and every misalignment a long row.
            let misalignment = (columns > 65).then_some(columns);
            bench.check(subject, &pool, Layout { misalignment, ..Layout::of(columns) });
        }
        // All loops share the code that splits a row, so a few stand for the others here.
        if subject.name == "add" {
            for (columns, by) in (0..=130)
                .flat_map(|columns| (0..32 / size(subject.letters[0])).map(move |by| (columns, by)))
            {
                bench.check(
                    subject,
                    &pool,
                    Layout { misalignment: Some(by), ..Layout::of(columns) },
                );
            }
        }
    });
}

#[test]
fn strided_reversed_stacked_in_place_and_streamed_rows() {
    for_each_loop(|bench, subject, oracle| {
        let pool = Pool::new(oracle, 61, None, &mut bench.random);
        let all = 0..subject.letters.len();
        let output = subject.letters[subject.inputs];
        let every_other_input = |operand| (operand < subject.inputs).then_some(2);
        let mut layouts = vec![
            Layout { steps: [Some(-1); 4], ..Layout::of(37) },
            Layout { steps: [Some(2); 4], more_rows: 2, ..Layout::of(5) },
            Layout { more_rows: 2, ..Layout::of(35) },
            Layout::of(64).stepping(0, 2),
            Layout { steps: core::array::from_fn(every_other_input), ..Layout::of(197) },
            Layout { more_rows: 9, ..Layout::of(1) },
            Layout {
                streaming: true,
                misalignment: Some(bench.random.below(64)),
                ..Layout::of(LONG)
            },
        ];
        layouts.extend(all.map(|operand| Layout::of(33 + 100 * operand).stepping(operand, 3)));
        for input in (0..subject.inputs).filter(|&input| subject.letters[input] == output) {
            layouts.extend(
                [64, 77].map(|columns| Layout { in_place: Some(input), ..Layout::of(columns) }),
            );
            layouts.push(Layout { in_place: Some(input), ..Layout::of(9).stepping(input, -2) });
            if subject.name == "add" {
                layouts.push(Layout {
                    in_place: Some(input),
                    streaming: true,
                    misalignment: Some(1),
                    ..Layout::of(LONG)
                });
            }
        }
        layouts.into_iter().for_each(|layout| bench.check(subject, &pool, layout));
    });
}

#[test]
fn a_scalar_in_any_position() {
    for_each_loop(|bench, subject, oracle| {
        for input in 0..subject.inputs {
            let pool = Pool::new(oracle, 23, Some(input), &mut bench.random);
            for columns in [2, 8, 64, 67] {
                bench.check(
                    subject,
                    &pool,
                    Layout { more_rows: 1, ..Layout::of(columns).stepping(input, 0) },
                );
            }
            if ["add", "less", "floor_divide", "hypot", "where"].contains(&subject.name) {
                bench.check(
                    subject,
                    &pool,
                    Layout { streaming: true, ..Layout::of(LONG).stepping(input, 0) },
                );
            }
        }
    });
}

#[test]
fn a_row_may_read_what_the_row_before_wrote() {
    for_each_loop(|bench, subject, oracle| {
        let letter = subject.letters[0];
        if subject.letters != [letter; 3] || subject.inputs != 2 || subject.name == "power" {
            return;
        }
        for columns in [1, 37] {
            let row = |random: &mut Random| -> Vec<u8> {
                (0..columns).flat_map(|_| random.element(letter)).collect()
            };
            let rows: Vec<_> = (0..4).map(|_| row(&mut bench.random)).collect();
            let grid = Grid {
                rows: 4,
                outer: columns as isize,
                ..Grid::row(size(letter), columns, Place::Last)
            };
            let all = rows.concat();
            bench.arenas[0].put(grid, &all);
            let first: Strided = bench.arenas[0].operand(grid);
            let operands = [first, first.offset(1, 0), first.offset(1, 0)];
            // SAFETY: each row's output is exactly its second input, and the grid has four rows.
            unsafe { subject.run(&Block::new(&operands, columns, 3), false) }.unwrap();
            let step = |sum: Vec<u8>, row: Vec<u8>| {
                oracle.apply(&[&sum, &row], columns).unwrap().0.remove(0)
            };
            let (wanted, got) =
                (rows.into_iter().reduce(step).unwrap(), bench.arenas[0].take(grid));
            assert!(
                same(letter, &got[3 * wanted.len()..], &wanted),
                "{subject} on {columns} columns"
            );

            // A reduction keeps its running value in one place.
            let total = Grid { rows: 1, ..grid };
            bench.arenas[0].put(grid, &all);
            bench.arenas[1].put(total, &all);
            let sum = Strided { outer: 0, ..bench.arenas[1].operand(total) };
            let operands = [sum, bench.arenas[0].operand(grid).offset(1, 0), sum];
            // SAFETY: the output is exactly the first input, in an arena of its own.
            unsafe { subject.run(&Block::new(&operands, columns, 3), false) }.unwrap();
            assert!(same(letter, &bench.arenas[1].take(total), &wanted), "{subject} reducing");
            assert_eq!(bench.arenas[0].take(grid), all);
        }
    });
}
