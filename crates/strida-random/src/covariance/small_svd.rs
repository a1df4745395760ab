//! The singular vectors of a small square matrix, with the signs and the order that LAPACK gives.
//!
//! Any signs make a valid decomposition, but other signs make other samples of a seed. So this takes
//! the steps that LAPACK takes on up to 25 rows, with its conventions for each:
//!
//! 1. Householder reflections make the matrix bidiagonal (Golub and Kahan, 1965).
//! 2. QR sweeps chase the off-diagonal away, from the larger end of a block to the smaller, and with
//!    no shift where one would drown the small values (Demmel and Kahan, 1990). A block of two rows
//!    is solved directly.
//! 3. The values are made positive and sorted.

use std::ops::Range;

/// Beyond this, LAPACK divides and conquers, and the signs depend on rounding.
pub const MOST_ROWS: usize = 25;

const ROUNDOFF: f64 = f64::EPSILON / 2.0;
/// The relative accuracy aimed at: the roundoff to the power 7/8.
const TOLERANCE: f64 = 98.7 * ROUNDOFF;

type Vectors = Vec<Vec<f64>>;
/// A cosine and a sine.
type Rotation = [f64; 2];

/// The matrix is the sum of each value times its left vector times its right one.
pub struct Svd {
    pub values: Vec<f64>,
    left: Vectors,
    pub right: Vectors,
    /// The diagonal above the values, which is zero in the end.
    above: Vec<f64>,
}

impl Svd {
    /// Decomposes `rows`. It gives up on those that are not finite or do not converge.
    pub fn new(mut rows: Vectors) -> Option<Self> {
        let largest = rows
            .iter()
            .flatten()
            .try_fold(f64::MIN_POSITIVE, |most, x| x.is_finite().then(|| x.abs().max(most)))?;
        let scale = 2.0_f64.powi((largest.log2() as i32).clamp(-1000, 1000));
        rows.iter_mut().flatten().for_each(|x| *x /= scale);
        let mut svd = Self::bidiagonal(rows);
        svd.converge()?;
        for (value, vector) in svd.values.iter_mut().zip(&mut svd.right) {
            if *value < 0.0 {
                vector.iter_mut().for_each(|x| *x = -*x);
            }
            *value = value.abs() * scale;
        }
        svd.sort();
        Some(svd)
    }

    fn bidiagonal(mut rows: Vectors) -> Self {
        let n = rows.len();
        let unit = |i| (0..n).map(|j| f64::from(i == j)).collect();
        // These hold the rows of U and V, until the end.
        let (mut u, mut v): (Vectors, Vectors) = (0..n).map(|i| (unit(i), unit(i))).unzip();
        for i in 0..n {
            let mut columns = transposed(&rows);
            reflect(&mut columns[i..], &mut u, i);
            rows = transposed(&columns);
            reflect(&mut rows[i..], &mut v, i + 1);
        }
        let values = (0..n).map(|i| rows[i][i]).collect();
        let above = (1..n).map(|i| rows[i - 1][i]).collect();
        Self { values, above, left: transposed(&u), right: transposed(&v) }
    }

    fn converge(&mut self) -> Option<()> {
        let n = self.values.len();
        let least = lower_bounds(&self.values, &self.above).fold(f64::INFINITY, f64::min);
        let negligible = (TOLERANCE * least / (n as f64).sqrt()).max(1e-300);
        let (mut end, mut last_block, mut is_upwards) = (n, 0..0, false);
        for _ in 0..=12 * n * n {
            if end <= 1 {
                return Some(());
            }
            let split = self.above[..end - 1].iter().rposition(|e| e.abs() <= negligible);
            split.into_iter().for_each(|at| self.above[at] = 0.0);
            let block = split.map_or(0, |at| at + 1)..end;
            if block.len() <= 2 {
                self.solve_pair(&block);
                end = block.start;
                continue;
            }
            if block.start >= last_block.end || block.end <= last_block.start {
                is_upwards = self.values[block.start].abs() < self.values[end - 1].abs();
            }
            // A sweep upwards is one downwards on the block's mirror image.
            is_upwards.then(|| self.mirror(&block));
            let has_swept = self.step(&block);
            is_upwards.then(|| self.mirror(&block));
            if has_swept {
                last_block = block;
            }
        }
        None
    }

    fn mirror(&mut self, block: &Range<usize>) {
        self.values[block.clone()].reverse();
        self.above[block.start..block.end - 1].reverse();
        std::mem::swap(&mut self.left, &mut self.right);
        self.left[block.clone()].reverse();
        self.right[block.clone()].reverse();
    }

    /// Splits a block where it has converged, or else sweeps it and says so.
    fn step(&mut self, block: &Range<usize>) -> bool {
        let (d, e) = (&self.values[block.clone()], &self.above[block.start..block.end - 1]);
        let last = e.len() - 1;
        let converged = match e[last].abs() <= TOLERANCE * d[last + 1].abs() {
            true => Some(last),
            false => lower_bounds(d, e).zip(e).position(|(bound, e)| e.abs() <= TOLERANCE * bound),
        };
        if let Some(at) = converged {
            self.above[block.start + at] = 0.0;
            return false;
        }
        let least = lower_bounds(d, e).fold(f64::INFINITY, f64::min);
        let most = d.iter().chain(e).fold(0.0, |most, x| x.abs().max(most));
        let shift = pair(d[last], e[last], d[last + 1]).0[1].abs();
        let is_graded = self.values.len() as f64 * TOLERANCE * (least / most) <= ROUNDOFF;
        if is_graded || (shift / d[0]).powi(2) < ROUNDOFF {
            self.sweep_unshifted(block);
        } else {
            self.sweep(block, shift);
        }
        true
    }

    fn sweep(&mut self, block: &Range<usize>, shift: f64) {
        let (d, e, last) = (&mut self.values, &mut self.above, block.end - 1);
        let first = d[block.start];
        let mut bulge = [(first.abs() - shift) * (first.signum() + shift / first), e[block.start]];
        for i in block.start..last {
            let (right, length) = givens(bulge);
            if i > block.start {
                e[i - 1] = length;
            }
            let (upper, lower) = (rotated([d[i], e[i]], right), rotated([0.0, d[i + 1]], right));
            let left;
            (left, d[i]) = givens([upper[0], lower[0]]);
            [bulge[0], d[i + 1]] = rotated([upper[1], lower[1]], left);
            if i + 1 < last {
                [bulge[1], e[i + 1]] = rotated([0.0, e[i + 1]], left);
            }
            rotate(&mut self.right[i..], right);
            rotate(&mut self.left[i..], left);
        }
        e[last - 1] = bulge[0];
    }

    /// This form has no subtractions, so tiny values keep their digits.
    fn sweep_unshifted(&mut self, block: &Range<usize>) {
        let (d, e, last) = (&mut self.values, &mut self.above, block.end - 1);
        let (mut right, mut left) = ([1.0, 0.0], [1.0, 0.0]);
        for i in block.start..last {
            let length;
            (right, length) = givens([d[i] * right[0], e[i]]);
            if i > block.start {
                e[i - 1] = left[1] * length;
            }
            (left, d[i]) = givens([left[0] * length, d[i + 1] * right[1]]);
            rotate(&mut self.right[i..], right);
            rotate(&mut self.left[i..], left);
        }
        [d[last], e[last - 1]] = left.map(|part| d[last] * right[0] * part);
    }

    fn solve_pair(&mut self, block: &Range<usize>) {
        if let [first, second] = &mut self.values[block.clone()] {
            let (values, left, right) = pair(*first, self.above[block.start], *second);
            [*first, *second] = values;
            rotate(&mut self.left[block.start..], left);
            rotate(&mut self.right[block.start..], right);
        }
    }

    /// LAPACK sorts by selection three times over, which decides the order of equal values.
    fn sort(&mut self) {
        let n = self.values.len();
        for end in (1..n).rev() {
            self.select(end, (0..=end).rev(), |new, best| new < best);
        }
        (0..n).for_each(|start| self.select(start, start..n, |new, best| new < best));
        (0..n).for_each(|start| self.select(start, start..n, |new, best| new > best));
    }

    fn select(
        &mut self,
        to: usize,
        from: impl Iterator<Item = usize>,
        beats: fn(f64, f64) -> bool,
    ) {
        let better =
            |best, new| if beats(self.values[new], self.values[best]) { new } else { best };
        let best = from.fold(to, better);
        self.values.swap(to, best);
        self.left.swap(to, best);
        self.right.swap(to, best);
    }
}

fn transposed(rows: &Vectors) -> Vectors {
    (0..rows.len()).map(|j| rows.iter().map(|row| row[j]).collect()).collect()
}

/// Reflects `vectors` and `others` so that the first vector has zeros after `pivot`.
fn reflect(vectors: &mut [Vec<f64>], others: &mut Vectors, pivot: usize) {
    let mut normal = vectors[0][pivot..].to_vec();
    if normal.iter().skip(1).all(|&x| x == 0.0) {
        return;
    }
    let length = normal.iter().fold(0.0, |length, &x| x.hypot(length)).copysign(normal[0]);
    let head = normal[0] + length;
    normal[0] = head;
    normal.iter_mut().for_each(|x| *x /= head);
    for vector in vectors.iter_mut().chain(others) {
        let along: f64 = vector[pivot..].iter().zip(&normal).map(|(x, n)| x * n).sum();
        vector[pivot..].iter_mut().zip(&normal).for_each(|(x, n)| *x -= head / length * along * n);
    }
    vectors[0][pivot] = -length;
}

/// Estimates from below of the least singular value of each leading block.
fn lower_bounds(d: &[f64], e: &[f64]) -> impl Iterator<Item = f64> {
    d.iter().zip([0.0].iter().chain(e)).scan(1.0, |bound, (d, e)| {
        *bound = if *bound == 0.0 { 0.0 } else { d.abs() * (*bound / (*bound + e.abs())) };
        Some(*bound)
    })
}

/// The rotation, by at most a right angle, that takes a point to the first axis, and where it lands.
fn givens([x, y]: [f64; 2]) -> (Rotation, f64) {
    if y == 0.0 {
        return ([1.0, 0.0], x);
    }
    let length = if x < 0.0 { -x.hypot(y) } else { x.hypot(y) };
    ([x / length, y / length], length)
}

fn rotated([x, y]: [f64; 2], [cos, sin]: Rotation) -> [f64; 2] {
    [cos * x + sin * y, cos * y - sin * x]
}

/// Rotates the first two vectors.
fn rotate(vectors: &mut [Vec<f64>], by: Rotation) {
    if let [first, second, ..] = vectors {
        first.iter_mut().zip(second).for_each(|(x, y)| [*x, *y] = rotated([*x, *y], by));
    }
}

/// The signed singular values of `[[f, g], [0, h]]`, the larger first, and its left and right
/// rotations. `g` is not zero.
fn pair(f: f64, g: f64, h: f64) -> ([f64; 2], Rotation, Rotation) {
    if h.abs() > f.abs() {
        let (values, [a, b], [c, d]) = pair(h, g, f);
        return (values, [d, c], [b, a]);
    }
    if (f / g).abs() < ROUNDOFF {
        return ([g, f / g * h], [1.0, h / g], [f / g, 1.0]);
    }
    // In units of `f`, these are the difference and the sum of the two values.
    let (slope, gap) = (g / f, (f.abs() - h.abs()) / f.abs());
    let (difference, sum) = (gap.hypot(slope), (2.0 - gap).hypot(slope));
    let growth = (sum + difference) / 2.0;
    let tangent = (slope / (sum + 2.0 - gap) + slope / (difference + gap)) * (1.0 + growth) / 2.0;
    let [cos, sin] = [1.0, tangent].map(|side| side / tangent.hypot(1.0));
    ([f * growth, h / growth], [(cos + sin * slope) / growth, h / f * sin / growth], [cos, sin])
}
