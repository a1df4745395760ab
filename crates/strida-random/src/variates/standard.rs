//! The standard normal, exponential and gamma variates, of which most others are made.
//!
//! These come in both float types. The legacy algorithms compute in float64 only.

use super::ziggurat::{Curve, Exponential, Normal, Real};
use crate::Stream;
use crate::bits::BLOCK;

fn unit<T: Real>(stream: &mut Stream<'_>) -> T {
    let word = T::word(stream.bits);
    T::unit(stream.bits, word)
}

/// A point of the square around the unit circle, and its squared radius if the polar method takes it.
#[inline(always)]
fn in_disc(units: [f64; 2]) -> ([f64; 2], f64, bool) {
    let [x, y] = units.map(|unit| 2.0 * unit - 1.0);
    let square = x * x + y * y;
    ([x, y], square, (square < 1.0) & (square != 0.0))
}

/// Marsaglia's polar method: two normals from a point of the disc, in the order of their use.
#[inline(always)]
fn polar([x, y]: [f64; 2], square: f64) -> [f64; 2] {
    let factor = (-2.0 * square.ln() / square).sqrt();
    [factor * y, factor * x]
}

#[inline]
pub fn normal<T: Real>(stream: &mut Stream<'_>) -> T {
    let Some(spare) = &mut stream.spare_normal else { return Normal::sample(stream.bits) };
    if let Some(value) = spare.take() {
        return T::of(value);
    }
    loop {
        let words = [stream.bits.u64(), stream.bits.u64()];
        if let (point, square, true) = in_disc(words.map(|word| stream.bits.to_f64(word))) {
            let [first, second] = polar(point, square);
            **spare = Some(second);
            return T::of(first);
        }
    }
}

pub fn fill_normal<T: Real>(stream: &mut Stream<'_>, out: &mut [T]) {
    let Some(spare) = &stream.spare_normal else { return Normal::fill(stream.bits, out) };
    let (first, out) = out.split_at_mut(out.len().min(spare.is_some().into()));
    first.fill_with(|| normal(stream));
    let (mut pairs, last) = out.as_chunks_mut();
    while !pairs.is_empty() {
        let (mut units, mut points) = ([[0.0; 2]; BLOCK / 2], [([0.0; 2], 0.0); BLOCK / 2]);
        let units = &mut units[..pairs.len().min(BLOCK / 2)];
        stream.bits.fill_f64(units.as_flattened_mut());
        // A fifth of the points are rejected, so they are dropped without a branch.
        let mut kept = 0;
        for &pair in &*units {
            let (point, square, is_inside) = in_disc(pair);
            points[kept] = (point, square);
            kept += usize::from(is_inside);
        }
        let (now, later) = pairs.split_at_mut(kept);
        for (pair, &(point, square)) in now.iter_mut().zip(&points) {
            *pair = polar(point, square).map(T::of);
        }
        pairs = later;
    }
    last.fill_with(|| normal(stream));
}

#[inline]
pub fn exponential<T: Real>(stream: &mut Stream<'_>) -> T {
    match stream.is_legacy() {
        true => T::of(-(1.0 - stream.unit()).ln()),
        false => Exponential::sample(stream.bits),
    }
}

pub fn fill_exponential<T: Real>(stream: &mut Stream<'_>, out: &mut [T]) {
    match stream.is_legacy() {
        true => out.fill_with(|| exponential(stream)),
        false => Exponential::fill(stream.bits, out),
    }
}

pub fn fill_exponential_by_inversion<T: Real>(stream: &mut Stream<'_>, out: &mut [T]) {
    T::fill_units(stream.bits, out);
    out.iter_mut().for_each(|value| *value = T::of(-f64::ln_1p(-(*value).into())));
}

#[inline]
pub fn gamma<T: Real>(stream: &mut Stream<'_>, shape: T) -> T {
    match shape.into() {
        0.0 => T::zero(),
        1.0 => exponential(stream),
        ..1.0 => gamma_below_one(stream, shape),
        _ => gamma_above_one(stream, shape),
    }
}

/// Rejection from a power below 1 and an exponential above, after Ahrens and Dieter (1974).
fn gamma_below_one<T: Real>(stream: &mut Stream<'_>, shape: T) -> T {
    let one = T::one();
    loop {
        let (u, mut bound): (T, T) = (unit(stream), exponential(stream));
        let mut base = u;
        if u > one - shape {
            let beyond = -((one - u) / shape).ln();
            (base, bound) = (one - shape + shape * beyond, bound + beyond);
        }
        let x = base.powf(shape.recip());
        if x <= bound {
            return x;
        }
    }
}

/// Marsaglia and Tsang (2000): the cube of a shifted normal, with a squeeze before the exact test.
#[inline]
fn gamma_above_one<T: Real>(stream: &mut Stream<'_>, shape: T) -> T {
    let (one, d) = (T::one(), shape - T::of(1.0 / 3.0));
    let c = (T::of(9.0) * d).sqrt().recip();
    loop {
        let x: T = normal(stream);
        let root = one + c * x;
        if root <= T::zero() {
            continue;
        }
        let (v, u): (T, T) = (root * root * root, unit(stream));
        if u < one - T::of(0.0331) * (x * x) * (x * x)
            || u.ln() < T::of(0.5) * x * x + d * (one - v + v.ln())
        {
            return d * v;
        }
    }
}
