//! Means, spreads, quantiles and tolerances, with missing values and without.

use strida_array::generic::conjugates;
use strida_array::ufuncs::{ADD, DIVIDE, EQUAL, LESS_EQUAL, MAXIMUM, MULTIPLY, SQRT, SUBTRACT};
use strida_array::{Array, Result, Statistic, add, divide, multiply, sqrt, subtract, tile, zeros};
use strida_dtype::{Kind, ensure};

use super::agreement::Agreement::Exact;
use super::needs::Need::{self, Counts, Fold, Fractions, Loop, Numbers, Order};
use super::order::sorted;
use super::trial::{Trial, each, fold, is_missing, truths};
use crate::{Tolerance, average, median, nanmean, nanmedian, nansum, nanvar, quantile};

static MEAN: [Need; 2] = [Fold(&ADD), Counts];
static VARIANCE: [Need; 4] = [Fold(&ADD), Counts, Loop(&SUBTRACT), Loop(&MULTIPLY)];

pub(super) fn check(trial: &Trial) -> Result<()> {
    moments(trial);
    without_missing(trial);
    quantiles(trial);
    closeness(trial);
    Ok(())
}

/// As in NumPy, NaT and a missing string are no NaN.
pub(super) fn skipped_by_nan_routines(x: &Array) -> bool {
    is_missing(x) && x.dtype().time_unit().is_none() && x.dtype().missing_acts_as_nan()
}

fn without(all: &[Array], skips: fn(&Array) -> bool) -> Vec<Array> {
    all.iter().filter(|x| !skips(x)).cloned().collect()
}

/// `total / count`, rounded to the dtype of `total` if there is such a cast.
fn over(total: Array, count: usize) -> Result<Array> {
    let quotient = divide(&total, count as i64)?;
    Ok(quotient.astype(total.dtype()).unwrap_or(quotient))
}

fn mean(all: &[Array]) -> Result<Array> {
    over(fold(&ADD, all)?, all.len())
}

fn variance(all: &[Array], ddof: usize) -> Result<Array> {
    let center = mean(all)?;
    let squares = each(all, |x| {
        let deviation = subtract(x, &center)?;
        multiply(&deviation, conjugates(&deviation)?)?.into_real()
    })?;
    over(fold(&ADD, &squares)?, all.len() - ddof)
}

fn middle(all: &[Array]) -> Result<Array> {
    let all = sorted(all)?;
    match all.last().filter(|last| is_missing(last)) {
        Some(missing) => missing.copy(),
        None => mean(all.get(all.len().saturating_sub(1) / 2..=all.len() / 2).unwrap_or_default()),
    }
}

fn moments(trial: &Trial) {
    let a = &trial.sample;
    trial.compare_widened("mean", &MEAN, a.mean(0), &|all| Ok(vec![mean(all)?]));
    trial.compare_widened("var", &VARIANCE, a.var(0), &|all| Ok(vec![variance(all, 0)?]));
    let found = Statistic::new(a, 0).ddof(1).var();
    trial.compare_widened("var with ddof", &VARIANCE, found, &|all| Ok(vec![variance(all, 1)?]));
    let needs = [&VARIANCE[..], &[Loop(&SQRT)]].concat();
    trial.compare_widened("std", &needs, a.std(0), &|all| Ok(vec![sqrt(variance(all, 0)?)?]));

    let needs = [Fold(&ADD), Loop(&MULTIPLY), Loop(&DIVIDE)];
    trial.compare_widened("average", &needs, average(a, a, 0), &|all| {
        let total = fold(&ADD, all)?;
        ensure!(
            total.astype("bool").and_then(|it| it.item()).unwrap_or(true),
            Value,
            "the sample sums to zero"
        );
        Ok(vec![divide(fold(&ADD, &each(all, |x| multiply(x, x))?)?, total)?])
    });
}

/// These run on two rows, so that the counts are an array.
fn without_missing(trial: &Trial) {
    let rows = tile(&trial.sample, [2, 1]);
    let check = |name,
                 needs: &[Need],
                 routine: fn(&Array) -> Result<Array>,
                 model: &dyn Fn(&[Array]) -> Result<Array>| {
        let found = rows.as_ref().map_err(Clone::clone).and_then(routine);
        let zero = trial.elements.iter().any(skipped_by_nan_routines).then_some(Numbers);
        let needs: Vec<_> = needs.iter().copied().chain(zero).collect();
        trial.compare_widened(name, &needs, found, &|all| Ok(vec![model(all)?; 2]));
    };
    let numbers = |all: &[Array]| without(all, skipped_by_nan_routines);
    check("nansum", &[Fold(&ADD)], |rows| nansum(rows, 1), &|all| fold(&ADD, &numbers(all)));
    check("nanmean", &MEAN, |rows| nanmean(rows, 1), &|all| mean(&numbers(all)));
    check("nanvar", &VARIANCE, |rows| nanvar(rows, 1), &|all| variance(&numbers(all), 0));
    check("nanmedian", &[Order, Fold(&ADD), Counts], |rows| nanmedian(rows, 1), &|all| {
        middle(&without(all, |x| is_missing(x)))
    });
}

fn quantiles(trial: &Trial) {
    let a = &trial.sample;
    trial.compare_widened("median", &[Order, Fold(&ADD), Counts], median(a, 0), &|all| {
        Ok(vec![middle(all)?])
    });
    if a.dtype().kind() == Kind::Complex {
        return;
    }
    // A quarter of the way from the smallest element to the next.
    let found = quantile(a, 0.25 / (a.size() - 1) as f64, 0);
    trial.compare_widened(
        "quantile",
        &[Order, Loop(&ADD), Loop(&SUBTRACT), Fractions],
        found,
        &|all| {
            let all = sorted(all)?;
            Ok(vec![match all.last().filter(|last| is_missing(last)) {
                Some(missing) => missing.copy()?,
                None => add(&all[0], multiply(subtract(&all[1], &all[0])?, 0.25)?)?,
            }])
        },
    );
}

/// With no tolerance, elements are close if they are equal.
fn closeness(trial: &Trial) {
    let a = &trial.sample;
    let needs =
        [Loop(&ADD), Loop(&SUBTRACT), Loop(&MAXIMUM), Loop(&LESS_EQUAL), Loop(&EQUAL), Fractions];
    // A dtype with a unit needs an absolute tolerance in that unit.
    let found = zeros((), a.dtype())
        .and_then(|zero| Tolerance::new().rtol(0.0).atol(zero).isclose(a.expand_dims(1)?, a));
    trial.compare("isclose", &needs, Exact, found, &|all| {
        let pairs = all.iter().flat_map(|x| all.iter().map(move |y| x.equal(y)?.item()));
        truths(pairs.collect::<Result<Vec<bool>>>()?)
    });
}
