//! Transforms in `longdouble`, which `rustfft` has no tables for, from operations on whole arrays.
//!
//! A short transform is a product with the matrix of the roots of unity. A longer one is split into
//! two factors (Cooley and Tukey), or if its length is prime, it becomes a convolution whose length
//! is a power of two (Bluestein). The arithmetic is in software, so all of this is slow.

use std::f64::consts::FRAC_PI_2;

use strida_array::{
    Array, ArrayRef, DType, LongDouble, Result, add, array, c128, conjugate, divide, matmul,
    multiply, sqrt, take, zeros,
};
use strida_fft_plans::{Direction, Domain, Transform};

use crate::Norm;
use crate::pass::{Pass, Precision};

/// Up to this length, a transform is one matrix product.
const DIRECT: usize = 32;
/// What π/2 exceeds [`FRAC_PI_2`] by, in two parts.
const QUARTER_TURN_REST: [f64; 2] = [6.123233995736766e-17, -1.4973849048591698e-33];
/// The terms of the exponential series that reach 113 bits, for angles up to π/4.
const TERMS: i64 = 30;

/// The result of `pass`, for an input that is no longer than it reads.
pub(crate) fn run(pass: &Pass, input: &ArrayRef) -> Result<Array> {
    let Transform { domain, direction, len, .. } = pass.transform;
    let mut lanes = padded(&input.moveaxis(pass.axis, -1)?, len)?;
    if domain == Domain::ToReal {
        let mirrored = conjugate(lanes.slice_axis(-1, 1..len.div_ceil(2))?.flip(-1)?)?;
        lanes.slice_axis_mut(-1, len / 2 + 1..)?.assign(mirrored)?;
    }
    let sums = match direction {
        Direction::Forward => forward(&lanes)?,
        Direction::Inverse => inverse(&lanes)?,
    };
    let points = array![len as u64].astype(DType::of::<LongDouble>())?;
    let scaled = match pass.norm {
        Norm::Ortho => divide(sums, sqrt(points)?)?,
        norm if norm.divides(direction) => divide(sums, points)?,
        _ => sums,
    };
    let kept = scaled.slice_axis(-1, ..pass.transform.output_len())?.moveaxis(-1, pass.axis)?;
    if domain == Domain::ToReal { kept.real()?.copy() } else { kept.copy() }
}

/// `lanes` as complex numbers, with zeros up to `len` along the last axis.
fn padded(lanes: &ArrayRef, len: usize) -> Result<Array> {
    let (&own, stack) = lanes.shape().split_last().expect("a lane has an axis");
    let mut result = zeros([stack, &[len]].concat(), Precision::Long.complex())?;
    result.slice_axis_mut(-1, ..own)?.assign(lanes)?;
    Ok(result)
}

/// The unscaled transform along the last axis.
fn forward(lanes: &ArrayRef) -> Result<Array> {
    let (&len, stack) = lanes.shape().split_last().expect("a lane has an axis");
    let products = |rows: usize, columns: usize| {
        take(roots(len)?, Array::from_fn([rows, columns], |at| (at[0] * at[1] % len) as i64)?, 0)
    };
    if len <= DIRECT {
        return matmul(lanes, products(len, len)?);
    }
    let Some(rows) = (2..=len.isqrt()).rfind(|&rows| len.is_multiple_of(rows)) else {
        return by_convolution(lanes, len);
    };
    let (count, columns) = (stack.iter().product(), len / rows);
    let inner = forward(&lanes.reshape([count, columns, rows])?.swapaxes(1, 2)?)?;
    let outer = forward(&multiply(inner, products(rows, columns)?)?.swapaxes(1, 2)?)?;
    outer.swapaxes(1, 2)?.reshape(lanes.shape())?.copy()
}

fn inverse(lanes: &ArrayRef) -> Result<Array> {
    conjugate(forward(&conjugate(lanes)?)?)
}

/// Since `2jk = j² + k² - (k - j)²`, the transform is a convolution with a chirp.
fn by_convolution(lanes: &ArrayRef, len: usize) -> Result<Array> {
    let squares = Array::from_fn(len, |at| ((at[0] as u128).pow(2) % (2 * len as u128)) as i64)?;
    let (chirp, wide) = (take(roots(2 * len)?, squares, 0)?, (2 * len).next_power_of_two());
    let mut filter = padded(&conjugate(&chirp)?, wide)?;
    let mirrored = filter.slice_axis(0, 1..len)?.flip(0)?.copy()?;
    filter.slice_axis_mut(0, wide - len + 1..)?.assign(mirrored)?;
    let signal = padded(&multiply(lanes, &chirp)?, wide)?;
    let convolved = inverse(&multiply(forward(&signal)?, forward(&filter)?)?)?;
    multiply(convolved.slice_axis(-1, ..len)?, divide(chirp, wide as f64)?)
}

/// `exp(-2πi k / len)` for each `k` below `len`: whole quarter turns, times a series for the rest.
fn roots(len: usize) -> Result<Array> {
    let (real, quarters) = (DType::of::<LongDouble>(), |k: usize| (4 * k + len / 2) / len);
    let rest = Array::from_fn(len, |at| (quarters(at[0]) * len) as i64 - 4 * at[0] as i64)?;
    let quarter_turn = array![FRAC_PI_2].astype(&real)?;
    let quarter_turn = QUARTER_TURN_REST.into_iter().try_fold(quarter_turn, add)?;
    let angles = multiply(divide(rest.astype(&real)?, len as f64)?, quarter_turn)?;
    let (square, mut cosine, mut sine) = (multiply(&angles, &angles)?, array![1.0], array![1.0]);
    for term in (1..=TERMS / 2).rev() {
        let next = |sum, divisor: i64| add(divide(multiply(&square, sum)?, -divisor)?, 1.0);
        cosine = next(cosine, (2 * term - 1) * 2 * term)?;
        sine = next(sine, 2 * term * (2 * term + 1))?;
    }
    let turns = Array::from_fn(len, |at| (-c128::i()).powu(quarters(at[0]) as u32))?;
    multiply(add(multiply(multiply(sine, angles)?, c128::i())?, cosine)?, turns)
}
