//! Reduction kernels, against the documented tree run with the scalar backend's elementwise loop.

use strida_kernel::fp::Watch;
use strida_kernel::{Block, FpFlags, Key, Op, Reduce, find_in};

use super::Extent;
use super::arena::{Arena, Grid, Place};
use super::elements::{LETTERS, Random, dtype, from_f64, real, same, size};
use super::fixture;
use super::subject::Subject;

const NAMES: &str = "add multiply maximum minimum fmax fmin bitwise_and bitwise_or bitwise_xor \
    logical_and logical_or logical_xor";

struct Tree {
    combine: Subject,
    letter: char,
    errors: FpFlags,
}

impl Tree {
    fn combine(&mut self, a: &[u8], b: &[u8]) -> Vec<u8> {
        let (mut outputs, errors) =
            self.combine.apply(&[a, b], a.len() / size(self.letter)).unwrap();
        self.errors |= errors;
        outputs.remove(0)
    }

    /// `pairs` of the pieces of `width` elements, lane by lane.
    fn pairs(&mut self, x: &[u8], width: usize) -> Vec<u8> {
        let bytes = width * size(self.letter);
        if x.len() == bytes {
            return x.to_vec();
        }
        let (even, odd) = x.split_at(x.len() - x.len() % (2 * bytes));
        let side =
            |first: usize| even.chunks(bytes).skip(first).step_by(2).collect::<Vec<_>>().concat();
        let level = [&self.combine(&side(0), &side(1)), odd].concat();
        self.pairs(&level, width)
    }

    fn row(&mut self, x: &[u8]) -> Vec<u8> {
        let group = Reduce::LANES * size(self.letter);
        if x.len() < group {
            return self.pairs(x, 1);
        }
        let (groups, tail) = x.split_at(x.len() - x.len() % group);
        let mut lanes = self.pairs(groups, Reduce::LANES);
        let joined = self.combine(&lanes[..tail.len()], tail);
        lanes[..tail.len()].copy_from_slice(&joined);
        for _ in 0..Reduce::LANES.ilog2() {
            let (low, high) = lanes.split_at(lanes.len() / 2);
            lanes = self.combine(low, high);
        }
        lanes
    }

    /// Elements whose result depends on each of them and, for floats, on the order.
    fn elements(&self, count: usize, random: &mut Random) -> Vec<u8> {
        let (name, letter) = (self.combine.name, self.letter);
        let (style, edges) = (random.below(4), fixture::edges(letter, 2));
        let mut element = || match real(letter) {
            Some(_) if style == 0 && random.below(count) < 2 => {
                edges[random.below(edges.len())].clone()
            }
            // Two of these overflow, so a lane that meets itself shows.
            Some(real) if style == 2 && name == "add" && random.below(count) == 0 => {
                from_f64(real, if real == 'f' { f32::MAX.into() } else { f64::MAX })
                    .repeat(size(letter) / size(real))
            }
            Some(real) if style == 1 && name.contains(['x', 'n']) => (0..size(letter) / size(real))
                .flat_map(|_| from_f64(real, [0.0, -0.0][random.below(2)]))
                .collect(),
            Some(real) if name == "multiply" => {
                // An imaginary part is near zero, so that long products stay finite.
                let centres = [0.9, -0.1].into_iter().take(size(letter) / size(real));
                centres
                    .flat_map(|at| from_f64(real, at + random.below(1000) as f64 / 4999.0))
                    .collect()
            }
            None if (letter == '?' || name.ends_with("_and") || name.ends_with("_or"))
                && random.below(count) > 0 =>
            {
                let full = name.ends_with("and") || name.contains("min") || name == "multiply";
                vec![if full { 0xff } else { 0 }; size(letter)]
            }
            None if name == "multiply" && letter != '?' => {
                random.element(letter).iter().map(|byte| byte | 1).collect()
            }
            _ => random.element(letter),
        };
        (0..count).flat_map(|_| element()).collect()
    }

    /// Compares a kernel's results and errors with `wanted` and the errors on the way to it.
    fn check(&mut self, wanted: &[u8], (got, errors): (Vec<u8>, FpFlags), grid: Grid) {
        let wanted = if self.letter == '?' {
            wanted.iter().map(|&byte| byte.min(1)).collect()
        } else {
            wanted.to_vec()
        };
        assert!(same(self.letter, &got, &wanted), "{} on {grid:?}", self.combine);
        let errors = errors & self.combine.kernel.flags();
        assert_eq!(errors, std::mem::take(&mut self.errors), "{} on {grid:?}", self.combine);
    }
}

fn for_each_kernel(mut test: impl FnMut(&Reduce, &mut Tree)) {
    let Some(backend) = crate::backend() else { return };
    let find = |name, letter| {
        find_in::<Reduce>(backend, Op::new(name), Key::Classes(&[dtype(letter).class()]))
    };
    assert!(
        find("add", 'f').is_some()
            && find("maximum", if crate::EXTENT == Extent::Wide { 'i' } else { 'h' }).is_some()
    );
    for (name, letter) in
        NAMES.split_whitespace().flat_map(|name| LETTERS.chars().map(move |letter| (name, letter)))
    {
        if let Some(kernel) = find(name, letter) {
            let combine = Subject::portable(name, &format!("{letter}{letter}->{letter}"));
            assert!(combine.kernel.is_reorderable());
            test(kernel, &mut Tree { combine, letter, errors: FpFlags::NONE });
        }
    }
}

/// # Safety
/// The block keeps the kernel's contract.
unsafe fn errors_of(kernel: unsafe fn(&Block<'_>), block: &Block<'_>) -> FpFlags {
    let watch = Watch::start(true);
    // SAFETY: the caller's promise.
    unsafe { std::hint::black_box(kernel)(block) };
    watch.finish()
}

fn place(index: usize, size: usize) -> Place {
    if index.is_multiple_of(2) { Place::Last } else { Place::After(index / 2 * size % 32) }
}

#[test]
fn rows_follow_the_tree() {
    let ([mut input, mut output], mut random) = ([Arena::new(), Arena::new()], Random(2));
    for_each_kernel(|kernel, tree| {
        let is_complex_product = tree.combine.name == "multiply" && "FD".contains(tree.letter);
        assert!(kernel.rows.is_some() || is_complex_product, "{} has no rows", tree.combine);
        let (Some(kernel), size) = (kernel.rows, size(tree.letter)) else { return };
        let short = (1..=17).flat_map(|columns| [(columns, 3), (columns, 11)]);
        let short =
            short.chain((2..=4).flat_map(|columns| (17..=20).map(move |rows| (columns, rows))));
        let long = (16..=130).chain([255, 256, 400, 1023, 1950]).map(|columns| (columns, 1));
        // A wide backend starts at rows of 2048 bytes, or of 8192.
        let wide = (0..if crate::EXTENT == Extent::Wide { 80 } else { 0 })
            .map(|more| ([2048, 8192][more / 40] / size - 1 + more % 40 * 7, 1 + more % 2));
        for (columns, rows) in short.chain(long).chain(wide) {
            let place = place(random.below(64), size);
            let from = Grid {
                rows,
                outer: (columns + random.below(2)) as isize,
                ..Grid::row(size, columns, place)
            };
            let to =
                Grid { rows, outer: 1 + random.below(2) as isize, ..Grid::row(size, 1, place) };
            let elements: Vec<_> = (0..rows).map(|_| tree.elements(columns, &mut random)).collect();
            input.put(from, &elements.concat());
            let operands = [input.operand(from), output.operand(to)];
            // SAFETY: the input's rows are contiguous, and the output has an element for each.
            let errors = unsafe { errors_of(kernel, &Block::new(&operands, columns, rows)) };
            let wanted: Vec<u8> = elements.iter().flat_map(|row| tree.row(row)).collect();
            tree.check(&wanted, (output.take(to), errors), from);
            assert_eq!(input.take(from), elements.concat());
        }
    });
}

#[test]
fn gathered_rows_follow_the_tree() {
    let ([mut input, mut output], mut random) = ([Arena::new(), Arena::new()], Random(6));
    for_each_kernel(|kernel, tree| {
        let (Some(gathered), size) = (kernel.gathered, size(tree.letter)) else { return };
        for (columns, inner) in
            [16, 17, 47, 127, 128, 129, 256, 400, 1001].into_iter().zip([2, 3, -1, 5].repeat(3))
        {
            let place = place(random.below(64), size);
            let from = Grid { inner, ..Grid::row(size, columns, place) };
            let (to, elements) = (Grid::row(size, 1, place), tree.elements(columns, &mut random));
            input.put(from, &elements);
            let operands = [input.operand(from), output.operand(to)];
            // SAFETY: the row is long enough, and the output has an element.
            let errors = unsafe { errors_of(gathered, &Block::new(&operands, columns, 1)) };
            let wanted = tree.row(&elements);
            tree.check(&wanted, (output.take(to), errors), from);
            assert_eq!(input.take(from), elements);
        }
    });
}

#[test]
fn gathered_groups_follow_the_tree() {
    let ([mut input, mut output], mut random) = ([Arena::new(), Arena::new()], Random(7));
    for_each_kernel(|kernel, tree| {
        let (Some(groups), size) = (kernel.gathered_groups, size(tree.letter)) else { return };
        for (columns, inner) in [(16, 2), (17, 3), (47, -1), (131, 2)] {
            let row = Grid::row(size, columns, place(random.below(64), size));
            let from = Grid { inner, outer: 3 * columns as isize, rows: 2 * Reduce::GROUP, ..row };
            let to = Grid { outer: columns as isize, rows: 2, ..row };
            let elements = tree.elements(columns * from.rows, &mut random);
            input.put(from, &elements);
            let operands = [input.operand(from), output.operand(to)];
            // SAFETY: the rows are long enough, and the output has one for each group.
            let errors = unsafe { errors_of(groups, &Block::new(&operands, columns, 2)) };
            let halves = elements.chunks(Reduce::GROUP * columns * size);
            let wanted: Vec<u8> = halves.flat_map(|group| tree.pairs(group, columns)).collect();
            tree.check(&wanted, (output.take(to), errors), from);
        }
    });
}

#[test]
fn groups_follow_the_tree_also_in_place() {
    let ([mut input, mut output], mut random) = ([Arena::new(), Arena::new()], Random(3));
    for_each_kernel(|kernel, tree| {
        let size = size(tree.letter);
        for (columns, groups) in (1..=9)
            .chain([16, 31, 32, 33, 48, 70])
            .map(|columns| (columns, 2))
            .chain([(3, 25), (16, 18), (2048 / size + 3, 2)])
        {
            let (place, in_place) = (place(random.below(64), size), random.below(2) == 0);
            let row = Grid {
                outer: (columns + random.below(2)) as isize,
                ..Grid::row(size, columns, place)
            };
            let (from, to) =
                (Grid { rows: Reduce::GROUP * groups, ..row }, Grid { rows: groups, ..row });
            let elements = tree.elements(columns * from.rows, &mut random);
            input.put(from, &elements);
            let source = input.operand(from);
            let operands = [source, if in_place { source } else { output.operand(to) }];
            // SAFETY: both have contiguous rows, and the output is the input or lies apart.
            let errors =
                unsafe { errors_of(kernel.groups, &Block::new(&operands, columns, groups)) };
            let wanted: Vec<u8> = elements
                .chunks(Reduce::GROUP * columns * size)
                .flat_map(|group| tree.pairs(group, columns))
                .collect();
            let after = input.take(from);
            let (got, kept) = if in_place {
                (after[..wanted.len()].to_vec(), wanted.len())
            } else {
                (output.take(to), 0)
            };
            tree.check(&wanted, (got, errors), from);
            assert_eq!(after[kept..], elements[kept..]);
        }
    });
}

#[test]
fn a_few_rows_follow_the_tree() {
    let ([mut input, mut output], mut random) = ([Arena::new(), Arena::new()], Random(4));
    for_each_kernel(|kernel, tree| {
        let (Some(few), size) = (kernel.few, size(tree.letter)) else { return };
        for rows in 1..Reduce::LANES {
            let columns = Reduce::NARROWEST / size + random.below(40);
            let to = Grid::row(size, columns, place(random.below(64), size));
            let from = Grid { rows, outer: (columns + random.below(2)) as isize, ..to };
            let elements = tree.elements(columns * rows, &mut random);
            input.put(from, &elements);
            let operands = [input.operand(from), output.operand(to)];
            // SAFETY: both have contiguous rows that are long enough, and lie apart.
            let errors = unsafe { errors_of(few, &Block::new(&operands, columns, rows)) };
            let wanted = tree.pairs(&elements, columns);
            tree.check(&wanted, (output.take(to), errors), from);
            assert_eq!(input.take(from), elements);
        }
    });
}

#[test]
fn a_group_merges_onto_a_stack_as_the_tree_does() {
    let ([mut input, mut output], mut random) = ([Arena::new(), Arena::new()], Random(5));
    for_each_kernel(|kernel, tree| {
        let (Some(onto), size) = (kernel.onto, size(tree.letter)) else { return };
        for depth in (0..4).chain(0..4) {
            let columns = Reduce::NARROWEST / size + random.below(80) * random.below(2);
            let row = Grid::row(size, columns, place(random.below(64), size));
            let from = Grid { rows: Reduce::GROUP, outer: (columns + depth) as isize, ..row };
            let to = Grid { rows: depth.max(1), outer: columns as isize + 1, ..row };
            let elements = tree.elements(columns * Reduce::GROUP, &mut random);
            let stack = tree.elements(columns * to.rows, &mut random);
            input.put(from, &elements);
            output.put(to, &stack);
            let operands = [input.operand(from), output.operand(to)];
            // SAFETY: both have contiguous rows that are long enough, and lie apart.
            let errors = unsafe { errors_of(onto, &Block::new(&operands, columns, depth)) };
            let mut wanted = tree.pairs(&elements, columns);
            for left in stack.chunks(columns * size).take(depth).rev() {
                wanted = tree.combine(left, &wanted);
            }
            let after = output.take(to);
            tree.check(&wanted, (after[..wanted.len()].to_vec(), errors), from);
            assert_eq!(after[wanted.len()..], stack[wanted.len()..]);
            assert_eq!(input.take(from), elements);
        }
    });
}
