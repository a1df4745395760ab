//! Times each kernel that both of the including crate's `BACKENDS` have, and prints the first's time
//! divided by the second's.
//!
//! The two take turns on the same memory, and the best turn of each counts. A line is printed if its
//! name contains one of the program's arguments. Its last figure is the second backend's time per
//! element in the last case, in nanoseconds.

use std::time::Instant;

use strida_dtype::{CastKey, DType, f16};
use strida_kernel::{
    ArgReduce, Block, Cast, Compress, Context, KernelKind, Key, Loop, Nonzero, Op, Reduce, Sort,
    Strided, Swap, Transpose, WideningReduce, find_in,
};

use crate::BACKENDS;

/// The first two columns name every loop that there is.
const LOOPS: &str = include_str!("../../../strida-backend-scalar/tests/generated/loops.tsv");
const TURNS: usize = 15;
/// The elements of an operand, which is then mostly in the second-level cache.
const LONG: usize = 100_000;
/// The rows and columns of reductions.
const SHAPES: [(usize, usize); 7] =
    [(4096, 3), (2048, 6), (1024, 20), (512, 40), (256, 100), (1000, 1000), (1, LONG)];

fn dtype(letter: char) -> DType {
    letter.to_string().parse().expect("the letter is NumPy's")
}

/// Random elements that start a cache line. Floats are between `least` and `least + 1`.
struct Operand {
    memory: Vec<u8>,
    size: usize,
}

impl Operand {
    fn new(letter: char, count: usize, least: f64, seed: u64) -> Self {
        let (size, mut state) = (dtype(letter).itemsize(), seed + 1);
        let mut memory = Vec::<u8>::with_capacity(count * size + 256);
        memory.resize(memory.as_ptr().align_offset(64), 0);
        while memory.len() < count * size + 128 {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            let bits = (state ^ state >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            let real = least + (bits >> 11) as f64 / (1_u64 << 53) as f64;
            match letter {
                '?' => memory.push((bits >> 63) as u8),
                'e' => memory.extend(f16::from_f64(real).to_ne_bytes()),
                'f' | 'F' => memory.extend((real as f32).to_ne_bytes()),
                'd' | 'D' => memory.extend(real.to_ne_bytes()),
                _ => memory.extend(bits.to_ne_bytes()),
            }
        }
        Self { memory, size }
    }

    /// Rows of `width` elements, from `shift` bytes into the first line.
    fn rows(&mut self, width: usize, shift: usize) -> Strided {
        let start = self.memory.as_mut_ptr();
        Strided::dense(start.wrapping_add(start.align_offset(64) + shift), self.size, width)
    }
}

/// One line of the report.
struct Line {
    text: String,
    last: f64,
}

impl Line {
    fn start(name: String) -> Option<Self> {
        let filters: Vec<_> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
        let wanted = filters.is_empty() || filters.iter().any(|filter| name.contains(filter));
        wanted.then(|| Self { text: format!("{name:28}"), last: 0.0 })
    }

    /// Times `work`, which handles `count` elements, with each of two kernels.
    fn race<K>(&mut self, kernels: &[K; 2], count: usize, mut work: impl FnMut(&K)) {
        let (mut best, calls) = ([f64::INFINITY; 2], LONG.div_ceil(count));
        for turn in 0..2 * TURNS {
            let start = Instant::now();
            (0..calls).for_each(|_| work(&kernels[turn % 2]));
            best[turn % 2] = best[turn % 2].min(start.elapsed().as_secs_f64());
        }
        self.text += &format!("{:6.2}", best[0] / best[1]);
        self.last = best[1] * 1e9 / (calls * count) as f64;
    }

    fn print(self) {
        println!("{}{:9.3}", self.text, self.last);
    }
}

fn pair<K: KernelKind>(op: Op, key: Key<'_>) -> Option<[&'static K; 2]> {
    Some([find_in::<K>(BACKENDS[0], op, key)?, find_in::<K>(BACKENDS[1], op, key)?])
}

fn elementwise(name: &'static str, signature: &str) -> Option<()> {
    let letters = signature.replace("->", "");
    let dtypes: Vec<_> = letters.chars().map(dtype).collect();
    let classes: Vec<_> = dtypes.iter().map(DType::class).collect();
    let kernels: [&Loop; 2] = match name {
        "cast" => {
            let key = Key::Cast(CastKey::Between(classes[0], classes[1]));
            pair::<Cast>(Op::ONLY, key)?.map(|cast| &**cast)
        }
        _ => pair(Op::new(name), Key::Classes(&classes))?,
    };
    let mut line = Line::start(format!("{name} {signature}"))?;
    let least = if name == "arccosh" { 1.0 } else { 0.0 };
    let operand = |(letter, seed)| Operand::new(letter, LONG, least, seed);
    let mut operands: Vec<_> = letters.chars().zip(0..).map(operand).collect();
    let contexts = kernels.map(|kernel| Context::new(kernel, &dtypes, &[]).expect("no state"));
    for (count, shift) in [(12, 0), (100, 0), (1024, 0), (LONG, 16), (LONG, 0)] {
        let mut rows: Vec<_> = operands.iter_mut().map(|each| each.rows(count, shift)).collect();
        if ["floor_divide", "remainder"].contains(&name) && !letters.contains(['e', 'f', 'd']) {
            rows[1].inner = 0;
        }
        // SAFETY: the operands are apart, and each has that many elements of its dtype.
        let run = |context: &Context<'_>| unsafe { context.run(&Block::new(&rows, count, 1)) };
        line.race(&contexts, count, |context| run(context).expect("numbers do not fail"));
    }
    line.print();
    Some(())
}

type BlockFn = unsafe fn(&Block<'_>);

/// Times two kernels on each of [`SHAPES`] that `block` gives a block's size for.
///
/// # Safety
/// The kernels take such blocks from dense rows of `letter`, and write no more than as many rows of
/// 16-byte elements. `output` gives the output's steps, from the width.
unsafe fn shapes(
    (name, letter): (String, char),
    kernels: Option<[BlockFn; 2]>,
    block: impl Fn(usize, usize) -> Option<[usize; 2]>,
    output: impl Fn(usize) -> [usize; 2],
) {
    let (Some(kernels), Some(mut line)) = (kernels, Line::start(name)) else { return };
    // Products of these stay in range, and sums cannot leave it.
    let mut input = Operand::new(letter, 10 * LONG, 0.54, 0);
    let mut results = Operand::new('D', 10 * LONG, 0.54, 1);
    for (rows, columns) in SHAPES {
        let Some([inner, outer]) = block(rows, columns) else {
            line.text += "     -";
            continue;
        };
        let [across, down] = output(columns).map(|step| step as isize);
        let to = Strided::new(results.rows(0, 0).ptr, across, down);
        let operands = [input.rows(columns, 0), to];
        // SAFETY: the caller's promise.
        let run = |kernel: &BlockFn| unsafe { kernel(&Block::new(&operands, inner, outer)) };
        line.race(&kernels, inner * outer.max(1), run);
    }
    line.print();
}

fn reductions(letter: char) {
    let (class, size) = ([dtype(letter).class()], dtype(letter).itemsize());
    let named = |what: &str| (format!("{what} {letter}"), letter);
    let (all, dense) = (|rows, columns| Some([columns, rows]), |width| [size, width * size]);
    let some = |rows: usize| {
        move |_, columns| (columns * size >= Reduce::NARROWEST).then_some([columns, rows])
    };
    // SAFETY: each kernel gets the blocks that its contract names.
    unsafe {
        for name in ["add", "multiply", "maximum", "minimum", "fmax", "bitwise_or", "bitwise_xor"] {
            let Some(both) = pair::<Reduce>(Op::new(name), Key::Classes(&class)) else { continue };
            let named = |what: &str| named(&format!("{name}.{what}"));
            shapes(named("rows"), both[0].rows.zip(both[1].rows).map(Into::into), all, |_| {
                [size; 2]
            });
            let groups = |rows, columns| (rows >= 8).then_some([columns, rows / Reduce::GROUP]);
            shapes(named("groups"), Some(both.map(|k| k.groups)), groups, dense);
            shapes(named("few"), both[0].few.zip(both[1].few).map(Into::into), some(5), dense);
            shapes(named("onto"), both[0].onto.zip(both[1].onto).map(Into::into), some(0), dense);
        }
        let wide = dtype(if letter.is_uppercase() { 'L' } else { 'l' }).class();
        let both = pair::<WideningReduce>(Op::new("add"), Key::Classes(&[class[0], wide]));
        let long = |rows, columns| (columns >= WideningReduce::SHORTEST).then_some([columns, rows]);
        shapes(named("add.widening"), both.map(|both| both.map(|k| k.0)), long, |_| [8; 2]);
        let both = pair::<ArgReduce>(ArgReduce::ARGMAX, Key::Classes(&class));
        shapes(named("argmax.rows"), both.map(|both| both.map(|k| k.rows)), all, |_| [8; 2]);
        let fits = |rows, columns| {
            let bytes = ArgReduce::NARROWEST..=ArgReduce::WIDEST;
            bytes.contains(&(columns * size)).then_some([columns, rows])
        };
        shapes(named("argmax.columns"), both.map(|both| both.map(|k| k.columns)), fits, |_| [8; 2]);
    }
}

/// Swaps, transposes and selections of elements of `letter`'s size.
fn moves(letter: char) {
    let size = dtype(letter).itemsize();
    let (key, mut mask) = (Key::Size(size), Operand::new('?', 10 * LONG, 0.0, 2));
    let [mut from, mut to] = [0, 1].map(|seed| Operand::new(letter, 10 * LONG, 0.0, seed));
    let (mask, source, target) = (mask.rows(0, 0).ptr, from.rows(0, 0), to.rows(0, 0));
    fn each<K: KernelKind>(name: &str, key: Key<'_>, work: impl Fn(&K, usize)) -> Option<()> {
        let (both, mut line) = (pair(Op::ONLY, key)?, Line::start(format!("{name} {key:?}"))?);
        for count in [100, 1600, 90_000, 10 * LONG] {
            line.race(&both, count, |kernel| work(kernel, count));
        }
        line.print();
        Some(())
    }
    // SAFETY: the operands are apart, and have as many elements as any count.
    unsafe {
        each("swap", key, |k: &Swap, count| k.0(&Block::new(&[source, target], count, 1)));
        each("transpose", key, |k: &Transpose, count| {
            let square = |row: Strided| Strided::dense(row.ptr, size, count.isqrt());
            let operands = [square(source).transposed(), square(target)];
            k.0(&Block::new(&operands, count.isqrt(), count.isqrt()));
        });
        each("compress", key, |k: &Compress, n| _ = k.0(mask, n, source.ptr, target.ptr, n));
        each("nonzero", key, |k: &Nonzero, n| _ = k.0(mask, n, 0, target.ptr.cast(), n));
    }
}

fn sorts<K: bytemuck::Pod>(letter: char) -> Option<()> {
    let both = pair::<Sort<K>>(Op::ONLY, Key::Size(size_of::<K>()))?;
    let mut line = Line::start(format!("sort {letter}"))?;
    let memory = Operand::new(letter, 10 * LONG, 0.0, 0).memory;
    let start = memory.as_ptr().align_offset(64);
    let keys: &[K] = bytemuck::cast_slice(&memory[start..][..10 * LONG * size_of::<K>()]);
    let mut copy = keys.to_vec();
    for len in [7, 20, 30, 50, 100, 300, 1000, LONG, 10 * LONG] {
        let count = len * (LONG / 4).div_ceil(len);
        line.race(&both, count, |kernel| {
            copy[..count].copy_from_slice(&keys[..count]);
            (kernel.rows)(&mut copy[..count], len);
        });
    }
    line.print();
    Some(())
}

pub fn compare() {
    println!("Loops on 12, 100 and 1024 elements, {LONG} that start within a line, and {LONG}:");
    for mut columns in LOOPS.lines().skip(1).map(|line| line.split('\t')) {
        if let (Some(name), Some(signature)) = (columns.next(), columns.next())
            && name != "values"
        {
            elementwise(name, signature);
        }
    }
    println!("Reductions of {SHAPES:?}:");
    "?bBhHiIlLfdFD".chars().for_each(reductions);
    println!("Moves of 100, 1600, 90000 and a million elements:");
    "BHILD".chars().for_each(moves);
    println!("Sorts of rows of 7, 20, 30, 50, 100, 300, 1000, {LONG} and a million keys:");
    sorts::<i32>('i');
    sorts::<i64>('l');
    sorts::<i64>('d');
}
