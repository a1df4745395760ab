//! Times `lazy()` against loops that LLVM compiles for this processor, and against eager calls.

use std::hint::black_box;

use anyhow::{Result, ensure};
use multiversion::multiversion;
use strida::prelude::*;
use strida_benches::race::race;

fn stencil(a: &Array, b: &mut Array) -> strida::Result<()> {
    let sum = Expr::new(a.slice(s![1..-1, 1..-1])?)
        + a.slice(s![1..-1, ..-2])?
        + a.slice(s![1..-1, 2..])?
        + a.slice(s![2.., 1..-1])?
        + a.slice(s![..-2, 1..-1])?;
    (0.2 * sum).eval_into(&mut b.slice_mut(s![1..-1, 1..-1])?)
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn stencil_loop(a: &[f64], b: &mut [f64], n: usize) {
    for start in (1..n - 1).map(|row| row * n + 1) {
        let [middle, left, right, below, above] =
            [start, start - 1, start + 1, start + n, start - n].map(|at| &a[at..][..n - 2]);
        for (i, out) in b[start..][..n - 2].iter_mut().enumerate() {
            *out = 0.2 * (middle[i] + left[i] + right[i] + below[i] + above[i]);
        }
    }
}

fn heat(a: &Array, b: &mut Array) -> strida::Result<()> {
    let middle = Expr::new(a.slice(s![1..-1, 1..-1, 1..-1])?);
    let term = |after, before| 0.125 * (Expr::new(after) - 2.0 * &middle + before);
    let sum = term(a.slice(s![2.., 1..-1, 1..-1])?, a.slice(s![..-2, 1..-1, 1..-1])?)
        + term(a.slice(s![1..-1, 2.., 1..-1])?, a.slice(s![1..-1, ..-2, 1..-1])?)
        + term(a.slice(s![1..-1, 1..-1, 2..])?, a.slice(s![1..-1, 1..-1, ..-2])?);
    (sum + &middle).eval_into(&mut b.slice_mut(s![1..-1, 1..-1, 1..-1])?)
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn heat_loop(a: &[f64], b: &mut [f64], n: usize) {
    for start in (1..n - 1).flat_map(|plane| (1..n - 1).map(move |row| (plane * n + row) * n + 1)) {
        let row = |at: usize| &a[at..][..n - 2];
        let [x, y, z] = [n * n, n, 1].map(|step| [row(start + step), row(start - step)]);
        let middle = row(start);
        for (i, out) in b[start..][..n - 2].iter_mut().enumerate() {
            let term =
                |[after, before]: [&[f64]; 2]| 0.125 * (after[i] - 2.0 * middle[i] + before[i]);
            *out = term(x) + term(y) + term(z) + middle[i];
        }
    }
}

fn formula<'a>(a: &'a ArrayRef, b: &'a ArrayRef) -> Expr<'a> {
    a.lazy() * 3 + b.lazy() * 4 + 9 - a.lazy() * b
}

fn formula_of_halves(a: &Array, b: &mut Array) -> strida::Result<()> {
    formula(&a.slice(s![0])?, &a.slice(s![1])?).eval_into(&mut b.slice_mut(s![0])?)
}

#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn formula_loop(halves: &[f64], out: &mut [f64], n: usize) {
    for (out, (a, b)) in out.iter_mut().zip(halves[..n].iter().zip(&halves[n..])) {
        *out = a * 3.0 + b * 4.0 + 9.0 - a * b;
    }
}

fn noise(shape: &[usize]) -> strida::Result<Array> {
    strida::sin(strida::arange(0, shape.iter().product::<usize>() as i64, 1)?)?.into_reshape(shape)
}

fn against_a_loop(
    name: &str,
    shape: &[usize],
    lazy: fn(&Array, &mut Array) -> strida::Result<()>,
    compiled: fn(&[f64], &mut [f64], usize),
) -> Result<()> {
    let (a, n) = (noise(shape)?, shape[shape.len() - 1]);
    let (mut ours, mut theirs) = (strida::zeros(shape, "f8")?, strida::zeros(shape, "f8")?);
    let (input, output) = (a.as_slice()?, theirs.as_slice_mut()?);
    let [fused, plain] = race(
        a.size(),
        [&mut || lazy(&a, &mut ours).expect("the shapes agree"), &mut || {
            compiled(black_box(input), output, n)
        }],
    );
    ensure!(strida::array_equal(&ours, &theirs)?, "the results of {name} differ");
    println!("| {name} | {plain:.1} | {fused:.1} | {:.2} |", fused / plain);
    Ok(())
}

fn main() -> Result<()> {
    strida::set_num_threads(1)?;
    println!("| From Rust, into an output | Compiled loop, µs | `lazy()`, µs | Times as long |");
    println!("|---|--:|--:|--:|");
    for n in [150, 350, 1500] {
        against_a_loop(&format!("5-point stencil, {n}²"), &[n, n], stencil, stencil_loop)?;
    }
    for n in [40, 120] {
        against_a_loop(&format!("7-point heat step, {n}³"), &[n, n, n], heat, heat_loop)?;
    }
    against_a_loop("`3a + 4b + 9 - ab`, 1e5", &[2, 100_000], formula_of_halves, formula_loop)?;

    println!(
        "\n| `3a + 4b - ab`, elements | Eager, µs | `eval()` alone, µs | Built and evaluated, µs |"
    );
    println!("|--:|--:|--:|--:|");
    for len in [16, 1000, 4000, 16_000] {
        let (a, b) = (noise(&[len])?, noise(&[len])?);
        let build = || a.lazy() * 3 + b.lazy() * 4 - a.lazy() * &b;
        let built = build();
        let [eager, warm, whole] = race(
            len,
            [
                &mut || drop(black_box(&a * 3 + &b * 4 - &a * &b)),
                &mut || drop(black_box(built.eval())),
                &mut || drop(black_box(build().eval())),
            ],
        );
        println!("| {len} | {eager:.2} | {warm:.2} | {whole:.2} |");
    }
    Ok(())
}
