//! Typical NumPy scripts, line by line, on data whose answers are known.

use std::f64::consts::TAU;

use strida::prelude::*;
use strida::{
    ConvolveMode, Covariance, Gradient, JointHistogram, Result, Spaced, Statistic, Trapezoid,
    UniqueOptions,
};

#[test]
fn a_table_with_gaps_is_filled_and_ranked() -> Result<()> {
    let nan = f64::NAN;
    let mut table = array![[1.0, 10.0], [nan, 30.0], [3.0, nan], [8.0, 20.0]];
    assert_eq!(strida::nanargmax(&table, 0)?, array![3, 1]);
    assert_eq!(strida::nancumsum(&table, 0)?.slice(s![-1])?, array![12, 60]);
    let medians = strida::nanmedian(&table, 0)?;
    let gaps = strida::isnan(&table)?;
    table.set(s![&gaps], medians.take(&gaps.nonzero()?[1], 0)?)?;
    assert_eq!(table, array![[1, 10], [3, 30], [3, 20], [8, 20]]);

    let columns = Statistic::new(&table, 0).ddof(1);
    let scores = (&table - columns.mean()?) / columns.std()?;
    let by_hand = scores.t().matmul(&scores)? / 3;
    assert!(strida::allclose(Covariance::new(&table).columns().corrcoef()?, by_hand)?);
    let order = strida::lexsort((table.slice(s![.., 0])?, -table.slice(s![.., 1])?), 0)?;
    assert_eq!(order, array![1, 2, 3, 0]);
    Ok(())
}

#[test]
fn a_wave_is_smoothed_differentiated_and_integrated() -> Result<()> {
    let times = Spaced::new(0, 2, 2001);
    let (t, dt) = (times.linear()?, times.step()?);
    let wave = strida::sin(TAU * &t)?;
    let window = strida::hanning(5)?;
    let smooth = strida::convolve(&wave, &window / window.sum(..)?, ConvolveMode::Same)?;
    assert!((&smooth - &wave).abs()?.max(..)?.item_as::<f64>()? < 2e-3);

    let slope = Gradient::new(&wave, 0).dx(&dt).edge_order(2).run()?;
    assert!(strida::Tolerance::new().atol(1e-3).allclose(&slope, TAU * strida::cos(TAU * &t)?)?);
    assert!(strida::allclose(Trapezoid::new(&wave.pow(2)?, 0).x(&t).run()?, 1)?);
    let phase = strida::unwrap(strida::angle(slope / TAU + &wave * strida::c128::I)?, 0)?;
    assert!((phase.at::<f64>(-1)? - 2.0 * TAU).abs() < 1e-3);
    Ok(())
}

#[test]
fn sales_are_grouped_by_name() -> Result<()> {
    let shops = Array::from_strs(&["b", "a", "b", "c", "a", "b"], -1)?;
    let sales = array![4, 1, 6, 9, 3, 2];
    let groups = strida::unique_with(&shops, &UniqueOptions::new().inverse(true).counts(true))?;
    let (labels, counts) = (groups.inverse.unwrap(), groups.counts.unwrap());
    let means = strida::bincount_with(&labels, Some(&sales), 0)? / counts;
    assert_eq!(means, array![2, 4, 9]);
    assert_eq!(groups.values.get(s![means.argmax(..)?])?.to_string(), "c");
    assert_eq!(sales.get(s![!strida::isin(&shops, "b")?])?.clip(2, None)?, array![2, 9, 3]);

    let (table, _) = JointHistogram::new().axis(&labels, 3).axis_within(&sales, 2, 0, 10).run()?;
    assert_eq!(table, array![[2, 0], [2, 1], [0, 1]]);
    Ok(())
}

#[test]
fn nearest_neighbours_come_from_a_distance_matrix() -> Result<()> {
    let points = array![[0.0, 0.0], [3.0, 4.0], [3.0, 5.0], [-1.0, 0.0]];
    let apart = points.slice(s![.., NewAxis])? - &points;
    let mut distances = strida::sqrt(apart.pow(2)?.sum(-1)?)?;
    let pairs = distances.get(strida::triu_indices((4, 4), 1)?)?;
    assert_eq!(pairs.round(1)?, array![5.0, 5.8, 1.0, 1.0, 5.7, 6.4]);
    strida::fill_diagonal(&mut distances, f64::INFINITY)?;
    assert_eq!(distances.argmin(1)?, array![3, 2, 1, 0]);
    assert_eq!(distances.argsort(1)?.slice(s![.., 1])?, array![1, 0, 0, 1]);
    Ok(())
}

#[test]
fn a_mask_and_nans_both_drop_out_of_running_totals() -> Result<()> {
    let (a, mask) = (array![2.0, f64::NAN, 5.0, 3.0], array![true, true, false, true]);
    let kept = Statistic::new(&a, 0).skip_nan().mask(&mask);
    assert_eq!((kept.cumsum()?, kept.cumprod()?), (array![2, 2, 2, 5], array![2, 2, 2, 6]));
    Ok(())
}

#[test]
fn a_function_of_lanes_may_give_matrices() -> Result<()> {
    let a = strida::arange(0, 12, 1)?.into_reshape([2, 3, 2])?;
    let squares = strida::apply_along_axis(&a, 1, |lane| strida::outer(&lane, &lane))?;
    assert_eq!(squares, a.expand_dims(2)? * a.expand_dims(1)?);
    Ok(())
}
