//! The laws of arithmetic, and the routines that add, subtract and multiply.

use strida_array::ufuncs::{ADD, EQUAL, MAXIMUM, MINIMUM, MULTIPLY, NEGATIVE, SUBTRACT};
use strida_array::{
    Array, Result, add, count_nonzero, divide, flatnonzero, matmul, multiply, negative, subtract,
    zeros,
};
use strida_dtype::{CastKey, DType, find_cast_rule};

use super::agreement::Agreement::{Exact, Rounded};
use super::needs::Need::{Counts, Fold, Fractions, Loop, Numbers};
use super::trial::{Trial, each, fold, integers, is_missing, pick, scan, truths};
use crate::{ConvolveMode, convolve, diff, gradient, outer, polyval, ptp, trapezoid};

pub(super) fn check(trial: &Trial) -> Result<()> {
    laws(trial);
    truth(trial);
    totals(trial);
    products(trial);
    series(trial);
    Ok(())
}

/// The sample's elements that are not missing, each with the next.
fn neighbours(trial: &Trial) -> Vec<(&Array, &Array)> {
    let present: Vec<_> = trial.elements.iter().filter(|x| !is_missing(x)).collect();
    present.windows(2).map(|pair| (pair[0], pair[1])).collect()
}

fn laws(trial: &Trial) {
    let pairs = neighbours(trial);
    let stays = |side: &Array| side.dtype().class() == trial.sample.dtype().class();
    let law = |name, needs: &[_], sides: &dyn Fn(&Array, &Array) -> Result<[Array; 2]>| {
        // A law says nothing where a step fails, as in an overflow, or takes another dtype's loop.
        let case =
            |&(a, b)| Some((a, b, sides(a, b).ok().filter(|sides| sides.iter().all(stays))?));
        let cases: Vec<_> = pairs.iter().filter_map(case).collect();
        if !cases.is_empty() && trial.lacking(needs).is_none() {
            trial.law(name, &[], &|| {
                cases.iter().try_for_each(|(a, b, sides)| {
                    let outcome = trial.agree(Rounded, &sides[0], &sides[1..]);
                    outcome.map_err(|error| error.context(format_args!("for a = {a} and b = {b}")))
                })
            });
        }
    };
    law("a + b - b is a", &[Loop(&ADD), Loop(&SUBTRACT)], &|a, b| {
        Ok([subtract(add(a, b)?, b)?, a.copy()?])
    });
    law("a + -b is a - b", &[Loop(&ADD), Loop(&SUBTRACT), Loop(&NEGATIVE)], &|a, b| {
        Ok([add(a, negative(b)?)?, subtract(a, b)?])
    });
    // Sums start from `zeros`, and products from 1.
    law("a + 0 is a", &[Fold(&ADD), Numbers], &|a, _| {
        Ok([add(a, zeros((), a.dtype())?)?, a.copy()?])
    });
    law("a * 1 is a", &[Fold(&MULTIPLY), Numbers], &|a, _| {
        Ok([multiply(a, strida_array::ones((), a.dtype())?)?, a.copy()?])
    });
}

fn truth(trial: &Trial) {
    let (a, needs) = (&trial.sample, &[Loop(&EQUAL), Numbers]);
    // A dtype's own cast to bool defines its truth: a string that stands for a missing one is false.
    let boolean = DType::of::<bool>();
    let has_cast = matches!(find_cast_rule(a.dtype(), &boolean), Some((CastKey::Between(..), _)));
    let is_zero = |x: &Array| match has_cast {
        true => x.astype(&boolean)?.item().map(|is_true: bool| !is_true),
        false => x.equal(zeros((), a.dtype())?)?.item(),
    };
    let nonzero = |all: &[Array]| -> Result<Vec<usize>> {
        let is_zero = all.iter().map(is_zero).collect::<Result<Vec<bool>>>()?;
        Ok((0..all.len()).filter(|&at| !is_zero[at]).collect())
    };
    if a.dtype().fields().is_some() {
        return;
    }
    trial.compare("any", needs, Exact, a.any(0), &|all| truths([!nonzero(all)?.is_empty()]));
    trial.compare("all", needs, Exact, a.all(0), &|all| truths([nonzero(all)?.len() == all.len()]));
    trial.compare("count_nonzero", needs, Exact, count_nonzero(a, ..), &|all| {
        integers([nonzero(all)?.len()])
    });
    trial.compare("nonzero", needs, Exact, flatnonzero(a), &|all| integers(nonzero(all)?));
}

fn totals(trial: &Trial) {
    let a = &trial.sample;
    for (name, ufunc, total, running) in
        [("sum", &ADD, a.sum(0), a.cumsum(0)), ("prod", &MULTIPLY, a.prod(0), a.cumprod(0))]
    {
        trial.compare_widened(name, &[Fold(ufunc)], total, &|all| Ok(vec![fold(ufunc, all)?]));
        trial.compare_widened(&format!("cum{name}"), &[Fold(ufunc)], running, &|all| {
            scan(ufunc, all)
        });
    }
    let needs = [Loop(&MAXIMUM), Loop(&MINIMUM), Loop(&SUBTRACT)];
    trial.compare("ptp", &needs, Rounded, ptp(a, 0), &|all| {
        Ok(vec![subtract(fold(&MAXIMUM, all)?, fold(&MINIMUM, all)?)?])
    });
}

fn dot(xs: &[Array], ys: &[Array]) -> Result<Array> {
    fold(&ADD, &xs.iter().zip(ys).map(|(x, y)| multiply(x, y)).collect::<Result<Vec<_>>>()?)
}

fn products(trial: &Trial) {
    let (a, n) = (&trial.sample, trial.sample.size());
    let ring = [Fold(&ADD), Loop(&MULTIPLY)];
    trial.compare("outer", &[Loop(&MULTIPLY)], Rounded, outer(a, a), &|all| {
        all.iter().flat_map(|x| all.iter().map(move |y| multiply(x, y))).collect()
    });
    let found = a.flip(0).and_then(|back| matmul(a, back));
    trial.compare("matmul", &ring, Rounded, found, &|all| {
        Ok(vec![dot(all, &pick(all, (0..n).rev())?)?])
    });
    let found = a.slice_axis(0, ..2).and_then(|taps| convolve(a, taps, ConvolveMode::Valid));
    trial.compare("convolve", &ring, Rounded, found, &|all| {
        all.windows(2).map(|window| dot(window, &pick(all, [1, 0])?)).collect()
    });
    let found = a.slice_axis(0, ..3).and_then(|p| polyval(p, a));
    trial.compare("polyval", &[Loop(&ADD), Loop(&MULTIPLY), Numbers], Rounded, found, &|all| {
        each(all, |x| {
            all[..3].iter().try_fold(zeros((), x.dtype())?, |sum, c| add(multiply(sum, x)?, c))
        })
    });
}

fn series(trial: &Trial) {
    let (a, n) = (&trial.sample, trial.sample.size());
    trial.compare("diff", &[Loop(&SUBTRACT)], Rounded, diff(a, 0), &|all| {
        all.windows(2).map(|pair| subtract(&pair[1], &pair[0])).collect()
    });
    let needs = [Loop(&SUBTRACT), Counts, Fractions];
    trial.compare_widened("gradient", &needs, gradient(a, 0), &|all| {
        let slope =
            |low: usize, high: usize| divide(subtract(&all[high], &all[low])?, (high - low) as f64);
        (0..n).map(|at| slope(at.saturating_sub(1), (at + 1).min(n - 1))).collect()
    });
    trial.compare_widened("trapezoid", &[Fold(&ADD), Counts, Fractions], trapezoid(a, 0), &|all| {
        let areas =
            all.windows(2).map(|pair| divide(multiply(add(&pair[0], &pair[1])?, 1.0)?, 2.0));
        Ok(vec![fold(&ADD, &areas.collect::<Result<Vec<_>>>()?)?])
    });
}
