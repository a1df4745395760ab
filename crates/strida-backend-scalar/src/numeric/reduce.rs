//! Portable reduction kernels for sums and extrema.
//!
//! The engine can run the same tree with an elementwise loop, but these keep the lanes in arrays
//! that the compiler vectorises for whatever the target always has.

use core::array::from_fn;

use bytemuck::Pod;
use strida_dtype::{DType, Element, Result};
use strida_kernel::{Block, Key, Op, Reduce};

use super::{integer, real};
use crate::BACKEND;

const LANES: usize = Reduce::LANES;

pub(super) fn register() -> Result<()> {
    macro_rules! kernels {
        ($module:ident, $tree:literal, $names:tt, $($type:ty),+) => {$(kernels!(@ $module $tree $names $type);)+};
        (@ $module:ident $tree:literal [$($name:ident),+] $type:ty) => {
            $(add::<$type, _, $tree>(stringify!($name), $module::$name::<$type>)?;)+
        };
    }
    kernels!(real, true, [add, maximum, minimum], f32, f64);
    kernels!(integer, false, [maximum, minimum], i8, u8, i16, u16, i32, u32, i64, u64);
    kernels!(integer, false, [add], i64, u64);
    Ok(())
}

/// Without `TREE`, the function gives the same in any order.
fn add<T: Pod + Element, F: Copy + Fn(T, T) -> T, const TREE: bool>(
    name: &'static str,
    _: F,
) -> Result<()> {
    const { assert!(size_of::<F>() == 0) };
    let (kernel, class) =
        (Reduce::new(rows::<T, F, TREE>, groups::<T, F>), DType::of::<T>().class());
    // SAFETY: the kernel is for elements of `T`, and in portable code.
    unsafe { strida_kernel::register(BACKEND, Op::new(name), Key::Classes(&[class]), kernel) }
}

/// # Safety
/// The contract of [`Reduce::rows`], and `add` was given a value of `F`.
unsafe fn rows<T: Pod, F: Copy + Fn(T, T) -> T, const TREE: bool>(block: &Block<'_>) {
    let [input, output] = block.split();
    // SAFETY: `F` has no bytes. Rows are aligned, contiguous and not empty, and are read before
    // their result is written.
    unsafe {
        let f: F = core::mem::zeroed();
        for index in 0..block.outer() {
            let x = core::slice::from_raw_parts(input.at(index, 0).cast::<T>(), block.inner());
            let result = if TREE { row(x, f) } else { x[1..].iter().copied().fold(x[0], f) };
            output.at(index, 0).cast::<T>().write(result);
        }
    }
}

/// # Safety
/// The contract of [`Reduce::groups`], and `add` was given a value of `F`.
unsafe fn groups<T: Pod, F: Copy + Fn(T, T) -> T>(block: &Block<'_>) {
    let [input, output] = block.split();
    // SAFETY: `F` has no bytes, and each output row has a group of input rows.
    unsafe {
        let f: F = core::mem::zeroed();
        for group in 0..block.outer() {
            let from: [*mut T; Reduce::GROUP] =
                from_fn(|row| input.at(Reduce::GROUP * group + row, 0).cast());
            for column in 0..block.inner() {
                let pair =
                    |row: usize| f(from[row].add(column).read(), from[row + 1].add(column).read());
                let result = f(f(pair(0), pair(2)), f(pair(4), pair(6)));
                output.at(group, 0).cast::<T>().add(column).write(result);
            }
        }
    }
}

fn row<T: Copy>(x: &[T], f: impl Copy + Fn(T, T) -> T) -> T {
    let (groups, tail) = x.as_chunks::<LANES>();
    // Left to itself, the compiler does these few in vectors whose spare lanes raise false errors.
    let alone = move |a, b| core::hint::black_box(f(a, b));
    if groups.is_empty() {
        return pairs(x, alone);
    }
    let mut lanes = pairs(groups, move |a, b| from_fn(|lane| f(a[lane], b[lane])));
    lanes.iter_mut().zip(tail).for_each(|(lane, &last)| *lane = alone(*lane, last));
    for half in [8, 4, 2, 1] {
        (0..half).for_each(|lane| lanes[lane] = alone(lanes[lane], lanes[lane + half]));
    }
    lanes[0]
}

/// The left side of the tree is the largest whole one that leaves something for the right.
fn pairs<T: Copy>(x: &[T], f: impl Copy + Fn(T, T) -> T) -> T {
    match *x {
        [a] => a,
        [a, b] => f(a, b),
        [a, b, c] => f(f(a, b), c),
        [a, b, c, d] => f(f(a, b), f(c, d)),
        _ => {
            let (left, right) = x.split_at(x.len().next_power_of_two() / 2);
            f(pairs(left, f), pairs(right, f))
        }
    }
}
