//! Products of floats against exact sums, with each matrix next to a page that faults.

use strida_dtype::{Complex, DType, c128};
use strida_kernel::fp::Watch;
use strida_kernel::{FpFlags, Key, MatMul, Op, Product, find_in};

use super::arena::{Arena, Grid, Place};
use super::elements::Random;

const DTYPES: [&str; 4] = ["f4", "f8", "c8", "c16"];

fn encode(values: &[c128], dtype: &str) -> Vec<u8> {
    let parts =
        values.iter().flat_map(|z| [z.re, z.im].into_iter().take(1 + is_complex(dtype) as usize));
    match dtype {
        "f4" | "c8" => parts.flat_map(|x| (x as f32).to_ne_bytes()).collect(),
        _ => parts.flat_map(f64::to_ne_bytes).collect(),
    }
}

fn is_complex(dtype: &str) -> bool {
    dtype.starts_with('c')
}

/// Multiplies, with matrix `i` in Fortran order if `orders` has bit `i`. Returns the result's bytes.
fn multiply(
    arenas: &mut [Arena; 3],
    (dtype, orders, conjugate): (&str, usize, bool),
    [rows, depth, columns]: [usize; 3],
    factors: [&[c128]; 2],
) -> Option<(Vec<u8>, FpFlags)> {
    let class = dtype.parse::<DType>().unwrap().class();
    let kernel = find_in::<MatMul>(crate::backend()?, Op::ONLY, Key::Classes(&[class])).unwrap();
    let shapes = [[rows, depth], [depth, columns], [rows, columns]];
    let grids = [0, 1, 2].map(|index| {
        let ([rows, columns], size) = (shapes[index], encode(&[c128::ZERO], dtype).len());
        let (inner, outer) =
            if orders >> index & 1 == 0 { (1, columns + 1) } else { (rows + 1, 1) };
        let place = if depth % 3 == 0 { Place::After(0) } else { Place::Last };
        Grid { size, columns, rows, inner: inner as isize, outer: outer as isize, place }
    });
    (0..2).for_each(|index| arenas[index].put(grids[index], &encode(factors[index], dtype)));
    let matrices = [0, 1, 2].map(|index| arenas[index].operand(grids[index]));
    let mut product = Product::new(matrices, [rows, depth, columns]);
    product.conjugate = conjugate;
    let watch = Watch::start(true);
    // SAFETY: the grids have the product's shapes and the kernel's dtype, in separate arenas.
    unsafe { kernel.0(&product) };
    let flags = watch.finish();
    let [.., result] = [0, 1, 2].map(|index| arenas[index].take(grids[index]));
    Some((result, flags))
}

fn check(arenas: &mut [Arena; 3], (dtype, orders): (&str, usize), shape: [usize; 3]) {
    let ([rows, depth, columns], mut random) = (shape, Random(orders as u64));
    let conjugate = is_complex(dtype) && (rows + depth + columns) % 2 == 0;
    let mut whole = || (random.bits() % 7) as f64 + 1.0;
    let mut number =
        |_| Complex::new(whole(), if is_complex(dtype) { whole() * 0.125 } else { 0.0 });
    let left: Vec<c128> = (0..rows * depth).map(&mut number).collect();
    let right: Vec<c128> = (0..depth * columns).map(&mut number).collect();
    let Some((found, _)) = multiply(arenas, (dtype, orders, conjugate), shape, [&left, &right])
    else {
        return;
    };
    let sum = |at: usize| {
        let row = left[at / columns * depth..][..depth].iter();
        let terms = row.zip(right[at % columns..].iter().step_by(columns));
        terms.map(|(a, b)| if conjugate { a.conj() * b } else { a * b }).sum()
    };
    let wanted: Vec<c128> = (0..rows * columns).map(sum).collect();
    assert!(found == encode(&wanted, dtype), "{shape:?} of {dtype}, in orders {orders:03b}");
}

#[test]
fn vectors_and_thin_matrices_of_every_width_give_exact_sums() {
    let mut arenas = [Arena::new(), Arena::new(), Arena::new()];
    for len in (1..=35).chain([49, 63, 65, 81, 129, 147]) {
        for (index, dtype) in DTYPES.into_iter().enumerate() {
            let (other, orders) = (1 + (len + index) % 9, (len + index) % 8);
            check(&mut arenas, (dtype, 0), [1, other, len]);
            check(&mut arenas, (dtype, 2), [1, len, other]);
            check(&mut arenas, (dtype, orders), [len, other, 1]);
            check(&mut arenas, (dtype, orders), [other, 1 + len % 10, len]);
        }
    }
}

#[test]
fn sums_that_are_taken_in_blocks_lose_no_term() {
    let mut arenas = [Arena::new(), Arena::new(), Arena::new()];
    for (dtype, shape) in [
        ("f4", [1, 19, 531]),
        ("f8", [1, 19, 267]),
        ("c16", [1, 19, 131]),
        ("f8", [2, 70, 67]),
        ("f8", [8, 19, 267]),
        ("f4", [5, 17, 531]),
        ("f8", [3, 8, 259]),
        ("c16", [2, 2, 131]),
        ("c8", [2, 8, 300]),
        ("f8", [1, 1100, 3]),
        ("f8", [5, 1100, 3]),
    ] {
        check(&mut arenas, (dtype, 0), shape);
    }
}

#[test]
fn lanes_that_pad_a_register_raise_no_flag() {
    let mut arenas = [Arena::new(), Arena::new(), Arena::new()];
    let (infinite, ones) = ([c128::from(f64::INFINITY); 99], [c128::ONE; 99]);
    for (dtype, orders) in [("f4", 0), ("f4", 2), ("f8", 0), ("f8", 2)] {
        for shape in [[1, 9, 3], [5, 9, 3], [1, 9, 11], [9, 11, 1], [2, 2, 2], [5, 3, 3], [3, 2, 1]]
        {
            for factors in [[&infinite[..], &ones], [&ones, &infinite]] {
                let outcome = multiply(&mut arenas, (dtype, orders, false), shape, factors);
                assert!(outcome.is_none_or(|(_, flags)| flags.is_empty()), "{shape:?} of {dtype}");
            }
        }
    }
}

#[test]
fn adding_up_the_lanes_raises_no_false_overflow() {
    let (mut arenas, ones) = ([Arena::new(), Arena::new(), Arena::new()], [c128::ONE; 100]);
    for dtype in DTYPES {
        let largest = if ["f4", "c8"].contains(&dtype) { f32::MAX.into() } else { f64::MAX };
        for (place, columns) in (0..20).flat_map(|place| [(place, 1), (place, 5)]) {
            let mut row = [c128::ZERO; 20];
            row[place].re = largest;
            let outcome = multiply(&mut arenas, (dtype, 2, false), [1, 20, columns], [&row, &ones]);
            assert!(outcome.is_none_or(|(_, flags)| flags.is_empty()), "at {place} of {dtype}");
        }
    }
}
