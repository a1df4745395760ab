//! Times typed arrays and `zip` against ndarray, and a registered closure against a built-in loop.
//! With `--write`, the table goes in the docs.

use std::fmt::Write;
use std::hint::black_box;

use anyhow::{Result, ensure};
use ndarray::{Array1, Array2, Dimension, Zip};
use strida::dtype::StorageOf;
use strida::prelude::*;
use strida::{Element, zip};
use strida_benches::data::Data;
use strida_benches::race::{processor, race};

type Matrix = TypedArray<f64, 2>;

struct Table(String);

impl Table {
    /// Adds a row, if the two give the same elements. Both may write to the array that they are given.
    fn row<T: Element + PartialEq, const N: usize, D: Dimension>(
        &mut self,
        name: &str,
        (mut our_out, mut ours): (TypedArray<T, N>, impl FnMut(&mut TypedArray<T, N>)),
        (mut their_out, mut theirs): (ndarray::Array<T, D>, impl FnMut(&mut ndarray::Array<T, D>)),
    ) -> Result<()> {
        ours(&mut our_out);
        theirs(&mut their_out);
        ensure!(our_out.iter().eq(&their_out), "the results of {name} differ");
        let [our_time, their_time] = race(
            our_out.size(),
            [&mut || ours(black_box(&mut our_out)), &mut || theirs(black_box(&mut their_out))],
        );
        let ratio = their_time / our_time;
        Ok(writeln!(self.0, "| {name} | {their_time:.3} | {our_time:.3} | {ratio:.2}x |")?)
    }
}

/// The same square matrices for both.
fn matrices<const K: usize>(side: usize) -> ([Matrix; K], [Array2<f64>; K]) {
    let mut data = Data::default();
    let ours = [(); K]
        .map(|()| data.of(&[side, side], "f8").and_then(Array::into_typed).expect("it is float64"));
    let theirs =
        ours.each_ref().map(|m: &Matrix| Array2::from_shape_fn(m.shape(), |(i, j)| m[[i, j]]));
    (ours, theirs)
}

/// The same source for both libraries.
macro_rules! stencil {
    ($name:ident, $matrix:ty) => {
        #[inline(never)]
        fn $name(a: &$matrix, out: &mut $matrix, n: usize) {
            for i in 1..n - 1 {
                for j in 1..n - 1 {
                    out[[i, j]] = 0.2
                        * (a[[i, j]]
                            + a[[i, j - 1]]
                            + a[[i, j + 1]]
                            + a[[i - 1, j]]
                            + a[[i + 1, j]]);
                }
            }
        }
    };
}

stencil!(our_stencil, TypedRef<f64, 2>);
stencil!(their_stencil, Array2<f64>);

fn five_terms(a: f64, b: f64, c: f64) -> f64 {
    3.0 * a + 4.0 * b + 9.0 - a * b + c * c
}

fn loops(table: &mut Table) -> Result<()> {
    for n in [64, 1000] {
        let ([a, out], [x, other]) = matrices(n);
        table.row(
            &format!("Indexed 5-point stencil, {n}²"),
            (out, |out| our_stencil(&a, out, n)),
            (other, |out| their_stencil(&x, out, n)),
        )?;
    }
    let ([a, out], [x, other]) = matrices(64);
    table.row(
        "`for` over `iter_mut`, 64²",
        (out.clone(), |out| {
            for element in out.iter_mut() {
                *element = 1.0 - *element;
            }
        }),
        (other.clone(), |out| {
            for element in out.iter_mut() {
                *element = 1.0 - *element;
            }
        }),
    )?;
    table.row(
        "Sum of each row by `iter`, 64²",
        (out.clone(), |out| a.rows().zip(out).for_each(|(row, to)| *to = row.iter().sum())),
        (other.clone(), |out| {
            x.rows().into_iter().zip(out).for_each(|(row, to)| *to = row.iter().sum())
        }),
    )?;
    table.row(
        "Sum of each 3 x 3 window by `iter`, 64²",
        (out, |out| a.windows([3, 3]).zip(out).for_each(|(window, to)| *to = window.iter().sum())),
        (other, |out| {
            x.windows((3, 3))
                .into_iter()
                .zip(out)
                .for_each(|(window, to)| *to = window.iter().sum())
        }),
    )
}

fn zips(table: &mut Table) -> Result<()> {
    const AGREE: &str = "the shapes agree";
    for (n, is_turned) in
        [(32, false), (100, false), (2000, false), (300, true), (1000, true), (2000, true)]
    {
        let ([a, b, c, out], [x, y, z, other]) = matrices(n);
        let (b, y) = if is_turned { (b.t(), y.t()) } else { (b.view(), y.view()) };
        let name =
            format!("`zip` of five terms, {n}²{}", if is_turned { ", one transposed" } else { "" });
        table.row(
            &name,
            (out, |out| {
                zip((out, &a, &b, &c))
                    .for_each(|to, a, b, c| *to = five_terms(a, b, c))
                    .expect(AGREE)
            }),
            (other, |out| {
                Zip::from(out)
                    .and(&x)
                    .and(&y)
                    .and(&z)
                    .for_each(|to, &a, &b, &c| *to = five_terms(a, b, c))
            }),
        )?;
    }
    Ok(())
}

fn operators(table: &mut Table) -> Result<()> {
    for len in [8, 100, 1000] {
        let (a, x) =
            (TypedArray::from_fn([len], |[i]| i as f64), Array1::from_shape_fn(len, |i| i as f64));
        let (b, y) = (a.clone(), x.clone());
        table.row(
            &format!("`&a + &b`, {len}"),
            (a.clone(), |out| *out = black_box(&a) + black_box(&b)),
            (x.clone(), |out| *out = black_box(&x) + black_box(&y)),
        )?;
    }
    let ([a, out], [x, other]) = matrices(4);
    let (a, x) = (a.map(f64::round), x.mapv(f64::round));
    table.row(
        "`a.dot(&a.t()) + &a`, 4²",
        (out, |out| *out = black_box(&a).dot(&a.t()) + &a),
        (other, |out| *out = black_box(&x).dot(&x.t()) + &x),
    )
}

/// A fixed-point number, registered as a user would.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Q16(i32);

impl Element for Q16 {
    const NAME: &'static str = "q16";
    const STORAGE: StorageOf<Self> = StorageOf::plain();

    fn format(&self, out: &mut dyn Write) -> std::fmt::Result {
        write!(out, "{}", f64::from(self.0) / 65536.0)
    }
}

/// A second table. Both dtypes work on the very same memory.
fn closures(table: &mut Table) -> Result<()> {
    strida::register::<Q16>().reorderable(&ADD, |a, b| Q16(a.0.wrapping_add(b.0))).finish()?;
    table.0 +=
        "\n| `add` of a fixed-point dtype | int32, µs | Closure, µs | Time |\n|---|--:|--:|--:|\n";
    type Work = fn(&ArrayRef, &ArrayRef, &mut ArrayRef) -> strida::Result<()>;
    let forms: [(&str, Work); 3] = [
        ("Into an array", |a, b, out| ADD.call((a, b)).out(out).run()),
        ("With a scalar", |a, b, out| ADD.call((a, b.index_axis(0, 0)?)).out(out).run()),
        ("In place", |a, _, out| ADD.update(out, a)),
    ];
    let dtypes = [DType::of::<i32>(), DType::of::<Q16>()];
    for len in [1000, 30_000, 1_000_000, 30_000_000] {
        let mut data = Data::default();
        let (a, b) = (data.of(&[len], "i4")?, data.of(&[len], "i4")?);
        let out = std::cell::RefCell::new(a.copy()?);
        for (name, work) in forms {
            let run = |dtype: &DType| {
                work(
                    &a.view_as(dtype)?,
                    &b.view_as(dtype)?,
                    &mut out.borrow_mut().view_as_mut(dtype)?,
                )
            };
            let result = |dtype| {
                out.borrow_mut().assign(&b)?;
                run(dtype).and_then(|()| out.borrow().copy())
            };
            ensure!(result(&dtypes[0])? == result(&dtypes[1])?, "the results of {name} differ");
            let [mut built_in, mut own] =
                dtypes.each_ref().map(|dtype| move || run(dtype).expect("it ran before"));
            let [built_in, own] = race(len, [&mut built_in, &mut own]);
            writeln!(
                table.0,
                "| {name}, {len} | {built_in:.3} | {own:.3} | {:.2}x |",
                own / built_in
            )?;
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    strida::set_num_threads(1)?;
    let heading = "| Work on float64 | ndarray, µs | strida, µs | Speed |\n|---|--:|--:|--:|";
    let mut table = Table(format!("{}, one thread, ndarray 0.17.\n\n{heading}\n", processor()));
    loops(&mut table)?;
    zips(&mut table)?;
    operators(&mut table)?;
    closures(&mut table)?;
    print!("{}", table.0);
    if std::env::args().any(|arg| arg == "--write") {
        let mark = "<!-- Generated by `cargo xtask bench --typed --write`. Do not edit. -->";
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/generated/typed.md");
        std::fs::write(path, format!("{mark}\n\n{}", table.0))?;
    }
    Ok(())
}
