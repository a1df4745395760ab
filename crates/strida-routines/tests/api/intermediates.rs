//! Results that can be represented are right, whatever their intermediate steps.

use strida::prelude::*;
use strida::ufunc::{Action, ErrorState};
use strida::{Result, Side, Spaced, Statistic, UniqueOptions, f16};

const INF: f64 = f64::INFINITY;

#[test]
fn quantiles_neither_wrap_nor_overflow() -> Result<()> {
    assert_eq!(strida::quantile([-30_000_i16, 30_000], [0.25, 0.5], ..)?, array![-15_000.0, 0.0]);
    assert_eq!(strida::median([i64::MIN, i64::MAX], ..)?.item::<f64>()?, -0.5);
    assert_eq!(strida::median([f64::MAX; 2], ..)?.item::<f64>()?, f64::MAX);
    assert_eq!(strida::quantile([-f32::MAX, f32::MAX], 0.5, ..)?.item::<f32>()?, 0.0);
    assert_eq!(strida::quantile([-INF, 7.0, INF], [0.25, 0.5, 1.0], ..)?, array![-INF, 7.0, INF]);
    Ok(())
}

#[test]
fn moments_report_only_an_overflow_of_the_result() -> Result<()> {
    let huge = 2_f64.powi(1023);
    ErrorState::all(Action::Error).scope(|| {
        assert_eq!(array![huge, huge].mean(..)?.item::<f64>()?, huge);
        assert_eq!(array![huge, huge].lazy().mean(..)?.item::<f64>()?, huge);
        assert_eq!(array![huge, -huge].std(..)?.item::<f64>()?, huge);
        assert_eq!(strida::average([1.0, 3.0], [huge, huge], ..)?.item::<f64>()?, 2.0);
        assert!(array![huge, -huge].var(..).is_err());
        Ok::<_, strida::Error>(())
    })?;
    assert_eq!(array![huge, -huge].var(..)?.item::<f64>()?, INF);
    let halves = strida::tile(array![-300, 300].astype("f2")?, 500)?;
    assert_eq!(Statistic::new(&halves, ..).skip_nan().std()?.item::<f16>()?.to_f32(), 300.0);
    assert_eq!(array![i64::MAX, i64::MAX - 4].var(..)?.item::<f64>()?, 4.0);
    Ok(())
}

#[test]
fn integers_keep_all_their_digits() -> Result<()> {
    let base = 1_u64 << 62;
    let (times, key) = (array![base, base + 2, base + 4], array![base as i64 + 3]);
    assert_eq!(strida::searchsorted(&times, &key, Side::Left)?, array![2]);
    assert_eq!(strida::interp(&key, &times, [0, 10, 30])?, array![20.0]);
    assert_eq!(strida::gradient(&times, 0)?, array![2.0, 2.0, 2.0]);
    assert_eq!(strida::trapezoid([100_i8, 120], 0)?.item::<f64>()?, 110.0);
    assert_eq!(Spaced::new(base, base + 4, 3).dtype("uint64").linear()?, times);
    assert_eq!(strida::round([i64::MAX - 12], -1)?, array![i64::MAX - 7]);
    Ok(())
}

#[test]
fn nans_are_passed_over_or_merged() -> Result<()> {
    assert_eq!(strida::nanargmin([f64::NAN, INF, INF], ..)?.item::<i64>()?, 1);
    let rows = array![[f64::NAN, 1.0], [f64::NAN, 2.0], [f64::NAN, 1.0]];
    let found = strida::unique_with(&rows, &UniqueOptions::new().axis(0).counts(true))?;
    assert_eq!(found.counts.unwrap(), array![2, 1]);
    Ok(())
}
