//! Times whole calls on whichever backend is in use. `cargo xtask test-wasm --bench` compares two.
//!
//! Each line has a call, a tab, and its least time in nanoseconds per element. A call is timed if its
//! name contains one of the arguments.

use std::hint::black_box;
use std::time::Instant;

use strida::Result;
use strida::prelude::*;
use strida::ufuncs::{ADD, DIVIDE, MULTIPLY, SUBTRACT};

/// The operands are squares, small enough for the second-level cache.
const SIDE: usize = 128;
const TURNS: usize = 15;
/// The least seconds of a turn.
const TURN: f64 = 0.002;

fn time<T>(name: &str, mut call: impl FnMut() -> Result<T>) -> Result<()> {
    let filters: Vec<_> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    if !filters.is_empty() && !filters.iter().any(|filter| name.contains(filter)) {
        return Ok(());
    }
    let mut turn = |calls: usize| -> Result<f64> {
        let start = Instant::now();
        (0..calls).try_for_each(|_| black_box(call()).map(drop))?;
        Ok(start.elapsed().as_secs_f64() / calls as f64)
    };
    // The first call compiles the code.
    turn(1)?;
    let calls = (TURN / turn(1)?).ceil().min(1e4) as usize;
    let least = (0..TURNS).try_fold(f64::INFINITY, |least, _| turn(calls).map(|t| t.min(least)))?;
    println!("{name}\t{}", least * 1e9 / (SIDE * SIDE) as f64);
    Ok(())
}

/// Numbers between 0.5 and 1.5, in no order.
fn square(seed: u64, dtype: &str) -> Result<Array> {
    let value = |at: u64| {
        let bits = (at + (seed << 20)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        0.5 + ((bits ^ bits >> 29).wrapping_mul(0xbf58_476d_1ce4_e5b9) >> 40) as f64 / 16_777_216.0
    };
    Array::from_vec((0..(SIDE * SIDE) as u64).map(value).collect(), [SIDE, SIDE])?.astype(dtype)
}

fn floats(dtype: &str) -> Result<()> {
    let (a, b, mut out) = (square(1, dtype)?, square(2, dtype)?, square(3, dtype)?);
    let (named, mask) = (|call: &str| format!("{dtype} {call}"), strida::less(&a, &b)?);
    let points = strida::resize(&a, [SIDE * SIDE / 3, 3])?;
    for ufunc in [&ADD, &SUBTRACT, &MULTIPLY, &DIVIDE] {
        time(&named(ufunc.name()), || ufunc.call((&a, &b)).out(&mut out).run().map(drop))?;
    }
    time(&named("multiply by a scalar"), || strida::multiply(&a, 3.0))?;
    time(&named("sqrt"), || strida::sqrt(&a))?;
    time(&named("less"), || strida::less(&a, &b))?;
    time(&named("fused a * a + b * b"), || (a.lazy() * &a + b.lazy() * &b).eval())?;
    time(&named("sum"), || a.sum(..))?;
    time(&named("sum along axis 0"), || a.sum(0))?;
    time(&named("sum along axis 1"), || a.sum(1))?;
    time(&named("sum of three columns"), || points.sum(0))?;
    time(&named("prod along axis 0"), || a.prod(0))?;
    time(&named("max"), || a.max(..))?;
    time(&named("max along axis 0"), || a.max(0))?;
    time(&named("argmax"), || a.argmax(..))?;
    time(&named("exp"), || strida::exp(&a))?;
    time(&named("log"), || strida::log(&a))?;
    time(&named("sin"), || strida::sin(&a))?;
    time(&named("power"), || strida::power(&a, &b))?;
    time(&named("matrix times vector"), || a.matmul(b.slice(s![0])?))?;
    time(&named("vector times matrix"), || b.slice(s![0])?.matmul(&a))?;
    time(&named("sort along axis 1"), || strida::sort(&a, 1))?;
    time(&named("assign through a mask"), || out.set(s![&mask], 1.0))?;
    time(&named("nonzero of a mask"), || mask.nonzero())
}

/// What depends only on the size of an element.
fn moves(dtype: &str) -> Result<()> {
    let (a, mask) = (square(1, dtype)?, strida::less(square(2, "f4")?, 1.0)?);
    let (named, mut out) = (|call: &str| format!("{dtype} {call}"), a.copy()?);
    time(&named("select by a mask"), || a.get(s![&mask]))?;
    time(&named("copy a transpose"), || out.set(s![..], a.t()))?;
    time(&named("byteswap"), || a.byteswap())
}

fn main() -> Result<()> {
    strida::backend::active_backend()?;
    ["float32", "float64"].into_iter().try_for_each(floats)?;
    ["uint8", "int16", "float32", "float64", "complex128"].into_iter().try_for_each(moves)?;
    for dtype in ["uint8", "int32", "int64"] {
        let a = square(1, dtype)?;
        let (points, three) = (strida::resize(&a, [SIDE * SIDE / 3, 3])?, array![3].astype(dtype)?);
        time(&format!("{dtype} max of three columns"), || points.max(0))?;
        time(&format!("{dtype} shift by a scalar"), || strida::left_shift(&a, &three))?;
        time(&format!("{dtype} sum"), || a.sum(..))?;
        time(&format!("{dtype} prod"), || a.prod(..))?;
    }
    Ok(())
}
