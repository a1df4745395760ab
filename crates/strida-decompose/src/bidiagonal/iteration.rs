//! The implicit QR iteration of Demmel and Kahan (1990).
//!
//! A sweep chases a bulge from the larger end of an unreduced part to the smaller, where the
//! superdiagonal then shrinks. An element there is dropped only if that changes no singular value by
//! more than a few of its own last digits. The shift is zero wherever another would cost the smallest
//! value its accuracy.

use faer::prelude::ReborrowMut;

use super::{Block, Rotation};
use crate::field::{largest, scale};
use crate::matrix::slice;
use crate::{Failure, Result};

const TOLERANCE: f64 = 4.0 * f64::EPSILON;
/// Elements below this are dropped whatever their neighbours are, since they have few digits.
const NEGLIGIBLE: f64 = 1e-305;
/// The most sweeps per singular value. Two are usual.
const SWEEPS: usize = 100;

pub(super) fn solve(mut block: Block<'_>) -> Result<()> {
    drop_last_column(&mut block);
    let Block { d, e, mut u, mut v } = block;
    let (mut end, mut sweeps) = (d.len(), SWEEPS * d.len());
    // The start of the part whose direction was last chosen, and that direction.
    let (mut chosen, mut is_upward) = (end, false);
    while end > 1 {
        let start = (1..end).rfind(|&i| e[i - 1].abs() < NEGLIGIBLE).unwrap_or(0);
        if start + 1 == end {
            end = start;
            continue;
        }
        sweeps = sweeps.checked_sub(1).ok_or(Failure::NoConvergence)?;
        let (d, e) = (&mut d[start..end], &mut e[start..end - 1]);
        if end <= chosen {
            (chosen, is_upward) = (start, d[0].abs() < d[d.len() - 1].abs());
        }
        if is_upward {
            // The reversed transpose is upper bidiagonal too, with `U` and `V` exchanged.
            d.reverse();
            e.reverse();
            step(d, e, &mut |i, right, left| {
                right.apply(&mut u, end - 1 - i, end - 2 - i);
                left.apply(&mut v, end - 1 - i, end - 2 - i);
            });
            d.reverse();
            e.reverse();
        } else {
            step(d, e, &mut |i, right, left| {
                right.apply(&mut v, start + i, start + i + 1);
                left.apply(&mut u, start + i, start + i + 1);
            });
        }
    }
    for (j, value) in d.iter_mut().enumerate().filter(|(_, value)| value.is_sign_negative()) {
        *value = -*value;
        if v.nrows() > 0 {
            scale(slice(v.rb_mut().col_mut(j)), -1.0);
        }
    }
    Ok(())
}

/// Rotates the extra column of a block that has one into the others.
fn drop_last_column(block: &mut Block<'_>) {
    let n = block.d.len();
    let Some(mut rest) = block.e.get(n.wrapping_sub(1)).copied() else { return };
    for i in (0..n).rev() {
        let rotation;
        (rotation, block.d[i]) = Rotation::zeroing(block.d[i], rest);
        rotation.apply(&mut block.v, i, n);
        if i > 0 {
            rest = -rotation.s * block.e[i - 1];
            block.e[i - 1] *= rotation.c;
        }
    }
}

/// Takes an index, and the rotations of that column and row with the next.
type Record<'a> = &'a mut dyn FnMut(usize, Rotation, Rotation);

/// Splits an unreduced part if it can, and otherwise sweeps it downward.
fn step(d: &mut [f64], e: &mut [f64], record: Record<'_>) {
    let last = e.len() - 1;
    if e[last].abs() <= TOLERANCE * d[last + 1].abs() {
        e[last] = 0.0;
        return;
    }
    // This recurrence estimates the smallest singular value of each leading part.
    let (mut bound, mut least) = (d[0].abs(), d[0].abs());
    for (i, above) in e.iter_mut().enumerate() {
        if above.abs() <= TOLERANCE * bound {
            *above = 0.0;
            return;
        }
        bound = d[i + 1].abs() * (bound / (bound + above.abs()));
        least = least.min(bound);
    }
    let shift = lesser_singular_value(d[last], e[last], d[last + 1]);
    let is_graded = 100.0 * d.len() as f64 * least <= largest(d).max(largest(e));
    if is_graded || (shift / d[0]).powi(2) < f64::EPSILON {
        sweep_unshifted(d, e, record);
    } else {
        sweep(d, e, shift, record);
    }
}

/// That of the matrix with the rows `(a, b)` and `(0, c)`, where `b` is not zero.
fn lesser_singular_value(a: f64, b: f64, c: f64) -> f64 {
    let (a, c) = (a.abs(), c.abs());
    let greater = (a + c).hypot(b).midpoint((a - c).hypot(b));
    a / greater * c
}

fn sweep(d: &mut [f64], e: &mut [f64], shift: f64, record: Record<'_>) {
    let (mut x, mut bulge) = ((d[0].abs() - shift) * (d[0].signum() + shift / d[0]), e[0]);
    for i in 0..e.len() {
        let (right, r) = Rotation::zeroing(x, bulge);
        if i > 0 {
            e[i - 1] = r;
        }
        let (above, next) = (right.c * e[i] - right.s * d[i], right.c * d[i + 1]);
        let (left, r) = Rotation::zeroing(right.c * d[i] + right.s * e[i], right.s * d[i + 1]);
        (d[i], d[i + 1], x) = (r, left.c * next - left.s * above, left.c * above + left.s * next);
        if let Some(after) = e.get_mut(i + 1) {
            (bulge, *after) = (left.s * *after, left.c * *after);
        }
        record(i, right, left);
    }
    e[e.len() - 1] = x;
}

/// The sweep with a shift of zero, which subtracts nothing.
fn sweep_unshifted(d: &mut [f64], e: &mut [f64], record: Record<'_>) {
    let [mut right, mut left] = [Rotation { c: 1.0, s: 0.0 }; 2];
    for i in 0..e.len() {
        let r;
        (right, r) = Rotation::zeroing(d[i] * right.c, e[i]);
        if i > 0 {
            e[i - 1] = left.s * r;
        }
        (left, d[i]) = Rotation::zeroing(left.c * r, d[i + 1] * right.s);
        record(i, right, left);
    }
    let (last, corner) = (e.len(), d[e.len()] * right.c);
    (d[last], e[last - 1]) = (corner * left.c, corner * left.s);
}
