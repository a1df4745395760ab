//! The heat equation on a square plate with cold edges, by a five-point stencil on slices.

use std::f64::consts::PI;

use strida::prelude::*;
use strida::{Result, Tolerance};

/// Advances `u` by one step, in which heat spreads by `rate` = dt / dx².
fn step(u: &mut ArrayRef, rate: f64) -> Result<()> {
    // u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * u[1:-1, 1:-1]
    let laplacian = u.slice(s![..-2, 1..-1])?
        + u.slice(s![2.., 1..-1])?
        + u.slice(s![1..-1, ..-2])?
        + u.slice(s![1..-1, 2..])?
        - 4.0 * u.slice(s![1..-1, 1..-1])?;
    *u.slice_mut(s![1..-1, 1..-1])? += rate * laplacian;
    Ok(())
}

fn main() -> Result<()> {
    let (n, steps, rate) = (33, 200, 0.2);
    let side = strida::linspace(0, 1, n)?;
    let [x, y] = strida::meshgrid([&side, &side])?;
    let start = strida::sin(PI * x)? * strida::sin(PI * y)?;

    let mut u = start.clone();
    for _ in 0..steps {
        step(&mut u, rate)?;
    }

    // This start keeps its shape, and fades at a known rate.
    let time = f64::from(steps) * rate / f64::from(n - 1).powi(2);
    let exact = start * (-2.0 * PI * PI * time).exp();
    println!("peak {} at time {time:.4}; error {}", u.max(..)?, (&u - &exact).abs()?.max(..)?);
    assert!(Tolerance::new().rtol(2e-3).allclose(&u, exact)?);
    Ok(())
}
