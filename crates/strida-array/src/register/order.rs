//! The loops that follow from an element's order.

use core::cmp::Ordering::{self, Equal, Greater, Less};

use strida_dtype::err;
use strida_kernel::FpFlags;

use super::Registration;
use super::lift::ValueLoop;
use crate::ufunc::Loop;
use crate::ufuncs::{
    CLIP, EQUAL, FMAX, FMIN, GREATER, GREATER_EQUAL, LESS, LESS_EQUAL, MAXIMUM, MINIMUM, NOT_EQUAL,
};
use crate::{Element, Result, Ufunc};

/// Each comparison, and the outcomes for which it is true. `None` stands for a missing value.
static COMPARISONS: [(&Ufunc, &[Option<Ordering>]); 6] = [
    (&EQUAL, &[Some(Equal)]),
    (&NOT_EQUAL, &[Some(Less), Some(Greater), None]),
    (&LESS, &[Some(Less)]),
    (&LESS_EQUAL, &[Some(Less), Some(Equal)]),
    (&GREATER, &[Some(Greater)]),
    (&GREATER_EQUAL, &[Some(Greater), Some(Equal)]),
];

/// Each ufunc for a minimum or maximum, the ordering that it selects, and whether it propagates a
/// missing value.
static EXTREMA: [(&Ufunc, Ordering, bool); 4] = [
    (&MINIMUM, Less, true),
    (&MAXIMUM, Greater, true),
    (&FMIN, Less, false),
    (&FMAX, Greater, false),
];

impl<V: Element, F> Registration<V, F> {
    /// Adds the six comparisons, `minimum`, `maximum`, `fmin`, `fmax` and `clip`, from
    /// [`Element::compare`]. A [missing](Element::is_missing) value behaves as NaN does.
    ///
    /// Members of a family are first cast to their common dtype.
    pub fn ordered(mut self) -> Self {
        let quiet = |kernel: Loop| kernel.with_flags(FpFlags::NONE);
        for (ufunc, holds) in COMPARISONS {
            let test = move |a: &V, b: &V| Ok(holds.contains(&order(a, b)?));
            self.pending
                .value_loops
                .push(ValueLoop::comparison(ufunc, move || quiet(pairwise(test))));
        }
        // Equal elements that own resources can still be distinguished, so the first must win a tie.
        let is_plain = self.pending.stored.is_plain();
        for (ufunc, side, missing_wins) in EXTREMA {
            let make = move || {
                let kernel =
                    quiet(pairwise(move |a: &V, b: &V| pick(a, b, side, missing_wins).cloned()));
                if is_plain { kernel.reorderable() } else { kernel }
            };
            self.pending.value_loops.push(ValueLoop::alike(ufunc, make));
        }
        let clip = |(x, low, high): (V, V, V)| {
            pick(pick(&x, &low, Greater, true)?, &high, Less, true).cloned()
        };
        self.pending.value_loops.push(ValueLoop::alike(&CLIP, move || quiet(Loop::try_map(clip))));
        self
    }
}

/// A loop that copies plain elements, so that it can be vectorised, and borrows the others.
fn pairwise<V: Element, R: Element>(
    f: impl Fn(&V, &V) -> Result<R> + Send + Sync + 'static,
) -> Loop {
    match const { V::STORAGE.is_plain() } {
        true => Loop::try_map(move |(a, b): (V, V)| f(&a, &b)),
        false => Loop::borrowing_binary(f),
    }
}

#[inline]
fn order<V: Element>(a: &V, b: &V) -> Result<Option<Ordering>> {
    if a.is_missing() || b.is_missing() {
        return Ok(None);
    }
    a.compare(b).map(Some).ok_or_else(|| err!(DType, "{} has no order", V::NAME))
}

#[inline]
fn pick<'a, V: Element>(a: &'a V, b: &'a V, side: Ordering, missing_wins: bool) -> Result<&'a V> {
    let keeps_first = match order(a, b)? {
        Some(order) => order != side.reverse(),
        None => a.is_missing() == missing_wins,
    };
    Ok(if keeps_first { a } else { b })
}
