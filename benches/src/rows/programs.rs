//! Whole programs, written in plain eager style in every library.

use strida::Result;
use strida::prelude::*;

use super::{K100, M1};
use crate::data::Data;
use crate::row::Row;

const TERRAIN: &str = "east = (a[1:-1, 2:] - a[1:-1, :-2]) / 2; south = (a[2:, 1:-1] - a[:-2, 1:-1]) / 2; \
    slope = np.sqrt(east * east + south * south); \
    light = ((east + south) / 2 + 30) / np.sqrt(slope * slope + 1800); np.clip(light, 0, 1) * 255";

fn terrain(z: &ArrayRef) -> Result<Array> {
    let east = (z.slice(s![1..-1, 2..])? - z.slice(s![1..-1, ..-2])?) / 2;
    let south = (z.slice(s![2.., 1..-1])? - z.slice(s![..-2, 1..-1])?) / 2;
    let slope = strida::sqrt(&east * &east + &south * &south)?;
    let light = ((&east + &south) / 2 + 30) / strida::sqrt(&slope * &slope + 1800)?;
    Ok(strida::clip(light, 0, 1)? * 255)
}

const K_MEANS: &str = "gaps = a[:, None] - b; nearest = (gaps * gaps).sum(2).argmin(1); \
    np.stack([a[nearest == k].mean(0) for k in range(8)])";

fn k_means_step(points: &ArrayRef, centres: &ArrayRef) -> Result<Array> {
    let gaps = points.slice(s![.., NewAxis])? - centres;
    let nearest = (&gaps * &gaps).sum(2)?.argmin(1)?;
    let centre = |k| points.get(s![&strida::equal(&nearest, k)?])?.mean(0);
    strida::stack((0..8).map(centre).collect::<Result<Vec<_>>>()?, 0)
}

// NumPy has no error function, so the normal distribution is approximated by a hyperbolic tangent.
const BLACK_SCHOLES: &str = "normal = lambda x: 0.5 + 0.5 * np.tanh(0.7978845608 * (x + 0.044715 * x * x * x)); \
    spread = 0.3 * np.sqrt(c); high = (np.log(a / b) + 0.065 * c) / spread; \
    a * normal(high) - b * np.exp(-0.02 * c) * normal(high - spread)";

fn black_scholes(price: &ArrayRef, strike: &ArrayRef, years: &ArrayRef) -> Result<Array> {
    let normal = |x: &ArrayRef| -> Result<Array> {
        Ok(0.5 + 0.5 * strida::tanh(0.797_884_560_8 * (x + 0.044_715 * x * x * x))?)
    };
    let spread = 0.3 * strida::sqrt(years)?;
    let high = (strida::log(price / strike)? + 0.065 * years) / &spread;
    Ok(price * normal(&high)? - strike * strida::exp(-0.02 * years)? * normal(&(&high - &spread))?)
}

const SOFTMAX: &str =
    "weights = np.exp(a - np.amax(a, 1)[:, None]); weights / weights.sum(1)[:, None]";

fn softmax(scores: &ArrayRef) -> Result<Array> {
    let weights = strida::exp(scores - scores.max(keepdims(1))?)?;
    Ok(&weights / weights.sum(keepdims(1))?)
}

const STENCIL: &str = "middle = a[1:-1, 1:-1]; \
    middle + 0.2 * (a[2:, 1:-1] + a[:-2, 1:-1] + a[1:-1, 2:] + a[1:-1, :-2] - 4 * middle)";

fn stencil(u: &ArrayRef) -> Result<Array> {
    let middle = u.slice(s![1..-1, 1..-1])?;
    let around = u.slice(s![2.., 1..-1])?
        + u.slice(s![..-2, 1..-1])?
        + u.slice(s![1..-1, 2..])?
        + u.slice(s![1..-1, ..-2])?;
    Ok(&middle + 0.2 * (around - 4 * &middle))
}

pub(super) fn rows() -> Vec<Row> {
    let grid = |data: &mut Data| data.several(1, &[1000, 1000], "f8");
    let points = |data: &mut Data| Ok(vec![data.of(&[K100, 3], "f8")?, data.of(&[8, 3], "f8")?]);
    let options = |data: &mut Data| {
        Ok(vec![
            data.of(&[M1], "f8")?,
            data.of(&[M1], "f8")?,
            data.between(0.25, 10.0, &[M1], "f8")?,
        ])
    };
    let scores = |data: &mut Data| Ok(vec![data.between(-5.0, 5.0, &[K100, 10], "f4")?]);
    let program = |name| ("program", name);
    vec![
        Row::new(program("terrain, 1000 x 1000"), grid, TERRAIN, |x| terrain(&x[0]))
            .within(1e-14)
            .alike(""),
        Row::new(program("k-means step, 1e5 x 3, k = 8"), points, K_MEANS, |x| {
            k_means_step(&x[0], &x[1])
        })
        .within(1e-12)
        .peer("torch", K_MEANS.replace("np.", "torch.")),
        Row::new(program("Black-Scholes, 1e6"), options, BLACK_SCHOLES, |x| {
            black_scholes(&x[0], &x[1], &x[2])
        })
        .within(1e-13)
        .alike(""),
        Row::new(program("softmax, 1e5 x 10, float32"), scores, SOFTMAX, |x| softmax(&x[0]))
            .within(1e-6)
            .alike(""),
        Row::new(program("heat stencil, 1000 x 1000"), grid, STENCIL, |x| stencil(&x[0]))
            .within(1e-14)
            .alike(""),
    ]
}
