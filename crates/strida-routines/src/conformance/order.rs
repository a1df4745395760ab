//! The laws of an order, and the routines that need nothing else.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use strida_array::ufuncs::{
    EQUAL, FMAX, FMIN, GREATER, GREATER_EQUAL, LESS, LESS_EQUAL, MAXIMUM, MINIMUM, NOT_EQUAL,
};
use strida_array::{
    Array, Result, Side, Ufunc, argsort, array_equal_nan, isin, partition, searchsorted, sort,
    unique,
};
use strida_dtype::ensure;

use super::agreement::Agreement::{Exact, Tie};
use super::needs::Need::{Loop, Order};
use super::statistics::skipped_by_nan_routines;
use super::trial::{Trial, integers, is_missing, item, pick, truths};
use crate::{nanargmax, nanargmin, nanmax, nanmin};

pub(super) fn check(trial: &Trial) -> Result<()> {
    trial.law("compare is a total order", &[Order], &|| is_total(&trial.elements));
    sorting(trial);
    extremes(trial);
    comparisons(trial);
    Ok(())
}

fn order(a: &Array, b: &Array) -> Result<Ordering> {
    item(a).compare(item(b))
}

fn is_total(all: &[Array]) -> Result<()> {
    for (a, b) in all.iter().flat_map(|a| all.iter().map(move |b| (a, b))) {
        let (forth, back) = (order(a, b)?, order(b, a)?);
        ensure!(
            forth == back.reverse(),
            Value,
            "{a} is {forth:?} against {b}, which is {back:?} against it"
        );
        ensure!(
            !is_missing(a) || is_missing(b) || forth.is_gt(),
            Value,
            "the missing {a} is not after {b}"
        );
        for c in all {
            let breaks = forth.is_le() && order(b, c)?.is_le() && order(a, c)?.is_gt();
            ensure!(!breaks, Value, "{a} <= {b} <= {c}, but {a} > {c}");
        }
    }
    Ok(())
}

/// The positions in sorted order, with ties as they stand: an insertion sort.
fn ranking(all: &[Array]) -> Result<Vec<usize>> {
    let mut places: Vec<usize> = Vec::new();
    for (at, x) in all.iter().enumerate() {
        let mut place = at;
        while place > 0 && order(&all[places[place - 1]], x)?.is_gt() {
            place -= 1;
        }
        places.insert(place, at);
    }
    Ok(places)
}

pub(super) fn sorted(all: &[Array]) -> Result<Vec<Array>> {
    pick(all, ranking(all)?)
}

fn sorting(trial: &Trial) {
    let (a, needs) = (&trial.sample, &[Order]);
    trial.compare("sort", needs, Tie, sort(a, 0), &sorted);
    let by_positions = argsort(a, 0).and_then(|places| a.flat_get(&places));
    trial.compare("argsort", needs, Tie, by_positions, &sorted);
    let second = partition(a, 1, 0).and_then(|parted| parted.into_index_axis(0, 1));
    trial.compare("partition", needs, Tie, second, &|all| pick(&sorted(all)?, [1]));
    let places = sort(a, 0).and_then(|sorted| searchsorted(sorted, a, Side::Left));
    trial.compare("searchsorted", needs, Exact, places, &|all| {
        integers(all.iter().map(|x| all.iter().filter(|y| matches!(order(y, x), Ok(Less))).count()))
    });
    trial.compare("unique", needs, Tie, unique(a), &|all| {
        let mut distinct = sorted(all)?;
        distinct
            .dedup_by(|x, y| matches!(order(x, y), Ok(Equal)) || is_missing(x) && is_missing(y));
        Ok(distinct)
    });
    let found = a.slice_axis(0, ..2).and_then(|two| isin(a, two));
    trial.compare("isin", &[Order, Loop(&EQUAL)], Exact, found, &|all| {
        truths(
            all.iter().map(|x| {
                !is_missing(x) && all[..2].iter().any(|y| matches!(order(x, y), Ok(Equal)))
            }),
        )
    });
    trial.law("array_equal", needs, &|| {
        ensure!(array_equal_nan(a, a.copy()?)?, Value, "the sample differs from its copy");
        Ok(())
    });
}

/// The position of the first NaN among `places`, or else of the first that none is on `side` of.
fn extreme(all: &[Array], places: impl Iterator<Item = usize>, side: Ordering) -> Result<usize> {
    let is_nan = |x: &Array| is_missing(x) && x.dtype().missing_acts_as_nan();
    let mut best: Option<usize> = None;
    for at in places {
        let wins = match best.map(|best| &all[best]) {
            Some(best) => !is_nan(best) && (is_nan(&all[at]) || order(&all[at], best)? == side),
            None => true,
        };
        best = if wins { Some(at) } else { best };
    }
    best.ok_or_else(|| strida_dtype::err!(Value, "the sample has only missing values"))
}

fn extremes(trial: &Trial) {
    let a = &trial.sample;
    let sides = [
        ("max", Greater, [&MAXIMUM, &FMAX], [a.max(0), a.argmax(0), nanmax(a, 0), nanargmax(a, 0)]),
        ("min", Less, [&MINIMUM, &FMIN], [a.min(0), a.argmin(0), nanmin(a, 0), nanargmin(a, 0)]),
    ];
    for (name, side, [plain, skipping], [value, place, nan_value, nan_place]) in sides {
        let among = |all: &[Array], skips: fn(&Array) -> bool| {
            extreme(all, (0..all.len()).filter(|&at| !skips(&all[at])), side)
        };
        trial.compare(name, &[Order, Loop(plain)], Tie, value, &|all| {
            pick(all, [among(all, |_| false)?])
        });
        trial.compare(&format!("arg{name}"), &[Order], Exact, place, &|all| {
            integers([among(all, |_| false)?])
        });
        trial.compare(&format!("nan{name}"), &[Order, Loop(skipping)], Tie, nan_value, &|all| {
            pick(all, [among(all, |x| is_missing(x))?])
        });
        trial.compare(&format!("nanarg{name}"), &[Order], Exact, nan_place, &|all| {
            integers([among(all, skipped_by_nan_routines)?])
        });
    }
}

/// The comparison ufuncs agree with the order for sorting, and at most `!=` holds for a missing value.
fn comparisons(trial: &Trial) {
    let unequal = [Some(Less), Some(Greater), None];
    let tests: [(&'static Ufunc, &[Option<Ordering>]); 6] = [
        (&EQUAL, &[Some(Equal)]),
        (&NOT_EQUAL, &unequal[..2 + usize::from(trial.sample.dtype().missing_acts_as_nan())]),
        (&LESS, &[Some(Less)]),
        (&LESS_EQUAL, &[Some(Less), Some(Equal)]),
        (&GREATER, &[Some(Greater)]),
        (&GREATER_EQUAL, &[Some(Greater), Some(Equal)]),
    ];
    for (ufunc, holds) in
        tests.into_iter().filter(|&(ufunc, _)| trial.lacking(&[Order, Loop(ufunc)]).is_none())
    {
        let found = ufunc.outer(&trial.sample, &trial.sample).run();
        trial.compare(&format!("{} follows compare", ufunc.name()), &[], Exact, found, &|all| {
            let outcome = |x: &Array, y: &Array| {
                order(x, y).ok().filter(|_| !is_missing(x) && !is_missing(y))
            };
            truths(
                all.iter()
                    .flat_map(|x| all.iter().map(move |y| (x, y)))
                    .map(|(x, y)| holds.contains(&outcome(x, y))),
            )
        });
    }
}
