//! Distributions of vectors. Each vector lies along the last axis of the result.

use strida_array::{Arg, Array, ArrayLike, ArrayRef, Element, Integers, Result, Shape, arange};
use strida_dtype::{Kind, ensure, err};
use strida_layout::checked_size;
use strida_memory::try_vec;

use crate::Stream;
use crate::distribution::{Domain, TOO_MANY_ITEMS, count};
use crate::parameter::{
    check_kind, compensated_sum, filled, real, result_shape, shapes, values, vector, whole,
    with_rows,
};
use crate::variates::binomial::Binomial;
use crate::variates::bounded::masked;
use crate::variates::continuous::beta;
use crate::variates::hypergeometric::hypergeometric;
use crate::variates::standard::gamma;

/// An array of `size` vectors of `len` values. `fill` gets each in turn, as zeros.
fn vectors<T: Element>(size: &[usize], len: usize, fill: impl FnMut(&mut [T])) -> Result<Array> {
    filled(&[size, &[len]].concat(), |out| out.chunks_exact_mut(len.max(1)).for_each(fill))
}

impl Stream<'_> {
    pub(crate) fn multinomial_counts(
        &mut self,
        n: &Arg<'_>,
        pvals: &Arg<'_>,
        size: Option<&[usize]>,
    ) -> Result<Array> {
        Domain::Count.check_all("n", n)?;
        Domain::Probability.check_all("pvals", pvals)?;
        let parts = pvals.array().and_then(|array| Some((array, array.shape().split_last()?)));
        let Some((pvals, (&len, stack))) =
            parts.filter(|(_, (len, _))| **len > 0 || self.is_legacy())
        else {
            return Err(err!(Value, "pvals must have a last axis, with at least one outcome"));
        };
        let chances = values(pvals, real)?;
        chances.chunks_exact(len.max(1)).try_for_each(|row| check_sum(row, pvals))?;

        let rows = arange(0, checked_size(stack)? as i64, 1)?.into_reshape(stack)?;
        let parameters = [n.clone(), rows.to_arg()?];
        let shape = result_shape(size, shapes(&parameters))?;
        with_rows(&parameters, &shape, |rows| {
            vectors(&shape, len, |out| {
                let [trials, row] = rows.next().map(count);
                self.share_out(trials, &chances[row as usize * len..][..len], out);
            })
        })?
    }

    /// Each outcome takes a binomial share of the trials that are left, and the last takes the rest.
    fn share_out(&mut self, mut trials: i64, chances: &[f64], out: &mut [i64]) {
        let Some((last, others)) = out.split_last_mut() else { return };
        let mut remaining = 1.0;
        for (share, chance) in others.iter_mut().zip(chances) {
            *share = Binomial::new(self, trials, chance / remaining).sample(self);
            (trials, remaining) = (trials - *share, remaining - chance);
            if trials == 0 {
                break;
            }
        }
        *last = trials;
    }

    pub(crate) fn dirichlet_shares(&mut self, alpha: &Arg<'_>, size: &[usize]) -> Result<Array> {
        check_kind("alpha", alpha, false)?;
        let alpha = vector("alpha", alpha, real)?;
        let domain = if self.is_legacy() { Domain::Positive } else { Domain::NonNegative };
        alpha.iter().try_for_each(|a| domain.check("alpha", (a + 0.0).into()))?;
        if !self.is_legacy() && alpha.iter().all(|&a| a < 0.1) {
            return self.break_sticks(&alpha, size);
        }
        vectors(size, alpha.len(), |out: &mut [f64]| {
            out.iter_mut().zip(&alpha).for_each(|(share, &a)| *share = gamma(self, a));
            let scale = out.iter().sum::<f64>().recip();
            out.iter_mut().for_each(|share| *share *= scale);
        })
    }

    /// With small shapes every gamma variate may underflow, so each share is instead a beta variate's
    /// part of what is left.
    fn break_sticks(&mut self, alpha: &[f64], size: &[usize]) -> Result<Array> {
        let mut from_here = try_vec(alpha.len())?;
        from_here.extend_from_slice(alpha);
        (1..alpha.len()).rev().for_each(|i| from_here[i - 1] += from_here[i]);
        vectors(size, alpha.len(), |out: &mut [f64]| {
            let mut left = f64::from(from_here[0] > 0.0);
            for i in (0..alpha.len() - 1).take_while(|&i| from_here[i] > 0.0) {
                let part = beta(self, [alpha[i], from_here[i + 1]]);
                (out[i], left) = (left * part, left * (1.0 - part));
            }
            out[alpha.len() - 1] = left;
        })
    }
}

/// The last outcome has whatever chance the others leave.
fn check_sum(chances: &[f64], given: &ArrayRef) -> Result<()> {
    let sum = compensated_sum(&chances[..chances.len() - 1]);
    let is_narrow = given.dtype().kind() == Kind::Float && given.itemsize() < 8;
    ensure!(
        sum <= 1.0 + 1e-12,
        Value,
        "the pvals but the last add up to {sum}, which is above 1{}",
        if is_narrow { " once the pvals array is cast to 64-bit floating point" } else { "" }
    );
    Ok(())
}

/// The options of
/// [`Generator::multivariate_hypergeometric`](crate::Generator::multivariate_hypergeometric).
///
/// ```
/// use strida::random::{MultivariateHypergeometric, default_rng};
///
/// let mut rng = default_rng(1);
/// let hands = MultivariateHypergeometric::new(&mut rng, &[13; 4], 5).by_count().size(100).run()?;
/// assert_eq!(hands.sum(1)?, strida::full(100, 5)?);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct MultivariateHypergeometric<'a> {
    stream: Stream<'a>,
    colors: Result<Arg<'a>>,
    nsample: i64,
    size: Result<Shape>,
    by_count: bool,
}

impl<'a> MultivariateHypergeometric<'a> {
    /// Draws `nsample` items from an urn that holds so many of each colour.
    pub fn new(
        rng: impl Into<Stream<'a>>,
        colors: &'a (impl ArrayLike + ?Sized),
        nsample: i64,
    ) -> Self {
        let (stream, colors) = (rng.into(), colors.to_arg());
        Self { stream, colors, nsample, size: ().to_shape(), by_count: false }
    }

    /// Sets how many samples are drawn, by default one.
    pub fn size(mut self, size: impl Integers) -> Self {
        self.size = size.to_shape();
        self
    }

    /// Draws item by item from a list of them all, and not colour by colour: NumPy's
    /// `method="count"`. That is quicker for a small sample of many colours.
    pub fn by_count(mut self) -> Self {
        self.by_count = true;
        self
    }

    /// The number of each colour in each sample.
    pub fn run(self) -> Result<Array> {
        let Self { mut stream, nsample, by_count, .. } = self;
        let colors = checked_colors(&self.colors?)?;
        let total: i128 = colors.iter().map(|&n| i128::from(n)).sum();
        let most = if by_count { (isize::MAX / 8) as i64 } else { TOO_MANY_ITEMS - 1 };
        ensure!(total <= most.into(), Value, "this method takes up to {most} items, not {total}");
        let total = total as i64;
        ensure!(
            (0..=total).contains(&nsample),
            Value,
            "nsample must be from 0 to the sum of colors, {total}, not {nsample}"
        );
        // It is quicker to draw what stays in the urn, if that is less.
        let takes_rest = nsample > total / 2;
        let taken = if takes_rest { total - nsample } else { nsample };
        let mut urn = Vec::new();
        if by_count && taken > 0 {
            urn = try_vec(total as usize)?;
            for (color, &n) in colors.iter().enumerate() {
                urn.extend(std::iter::repeat_n(color, n as usize));
            }
        }
        vectors(&self.size?, colors.len(), |out: &mut [i64]| {
            if by_count {
                for i in 0..taken as usize {
                    let other = i + masked(stream.bits, (urn.len() - i - 1) as u64) as usize;
                    urn.swap(i, other);
                    out[urn[i]] += 1;
                }
            } else {
                by_marginals(&mut stream, &colors, total, taken, out);
            }
            if takes_rest {
                out.iter_mut().zip(&colors).for_each(|(drawn, all)| *drawn = all - *drawn);
            }
        })
    }
}

fn checked_colors(colors: &Arg<'_>) -> Result<Vec<i64>> {
    let all = vector("colors", colors, |n| whole(n).and_then(|n| n.try_into().ok()).unwrap_or(-1))?;
    let are_integers = all.is_empty() || colors.dtype().is_some_and(|it| it.kind().is_integer());
    ensure!(
        are_integers && all.iter().all(|&n| n >= 0),
        Value,
        "colors must be integers from 0 to 2^63 - 1"
    );
    Ok(all)
}

/// Each colour in turn is drawn against all those after it.
fn by_marginals(
    stream: &mut Stream<'_>,
    colors: &[i64],
    mut others: i64,
    mut wanted: i64,
    out: &mut [i64],
) {
    let Some((last, out)) = out.split_last_mut() else { return };
    for (drawn, &color) in out.iter_mut().zip(colors) {
        others -= color;
        *drawn = if wanted > 0 { hypergeometric(stream, [color, others, wanted]) } else { 0 };
        wanted -= *drawn;
    }
    *last = wanted;
}
