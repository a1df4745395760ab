use strida::prelude::*;
use strida::*;

use super::{cases, check};

fn eighths(a: &ArrayRef, method: &str) -> Result<Array> {
    Quantile::new(a, ..).method(method.parse()?).quantile(linspace(0, 1, 9)?)
}

fn edges(a: &ArrayRef, rule: &str) -> Result<Array> {
    Histogram::new(a, rule.parse::<BinRule>()?).range(0, 9.5).edges()
}

#[test]
fn a_long_histogram_puts_each_value_between_its_edges() -> Result<()> {
    let values = arange(0, 20_001, 1)? / 1000;
    let (counts, edges) = histogram(&values, 200)?;
    let below = searchsorted(&values, edges.slice(s![..-1])?, Side::Left)?;
    assert!(array_equal(&counts, Diff::new(&below, 0).append(20_001).run()?)?);
    assert!(array_equal(counts, histogram(&values, edges)?.0)?);
    Ok(())
}

#[test]
fn statistics_agree_with_numpy() {
    check(
        "statistics",
        false,
        cases! { |a|
            "a.prod(-1)" => a.prod(-1),
            "a.any(0)" => a.any(0),
            "a.all(keepdims=True)" => a.all(keepdims(..)),
            "a.mean(-1)" => a.mean(-1),
            "a.mean(dtype='f4', where=[True, False, True, True])" => Statistic::new(a, ..).dtype("f4").mask(&array![true, false, true, true]).mean(),
            "a.var()" => a.var(..),
            "a.std((0, -1), keepdims=True)" => a.std(keepdims([0, -1])),
            "a.var(0, ddof=1)" => Statistic::new(a, 0).ddof(1).var(),
            "a.std(-1, ddof=4)" => Statistic::new(a, -1).ddof(4).std(),
            "a.var(-1, where=[True, False, True, True])" => Statistic::new(a, -1).mask(&array![true, false, true, true]).var(),
            "a.var(0, mean=np.ones(1, 'f4'))" => Statistic::new(a, 0).center(&array![1_f32]).var(),
            "np.count_nonzero(a)" => count_nonzero(a, ..),
            "np.count_nonzero(a, -1)" => count_nonzero(a, -1),
            "np.ptp(a, 0)" => ptp(a, 0),
            "np.average(a, -1, np.array([1, 0, 2, 5], 'f4'))" => average(a, [1_f32, 0.0, 2.0, 5.0], -1),
            "np.average(a, (1, 0), np.arange(12).reshape(4, 3), True)" => average_with_total(a, arange(0, 12, 1)?.reshape([4, 3])?, [1, 0]),
            "np.average(a, None, np.zeros(a.shape))" => average(a, zeros(a.shape(), "f8")?, ..),
            "np.nansum(a, -1)" => nansum(a, -1),
            "np.nanprod(a, 0)" => nanprod(a, 0),
            "np.nansum(a, dtype='f4', initial=2)" => Statistic::new(a, ..).skip_nan().dtype("f4").initial(2).sum(),
            "np.nanmean(a, -1)" => nanmean(a, -1),
            "np.nanmin(a, -1)" => nanmin(a, -1),
            "np.nanmax(a)" => nanmax(a, ..),
            "np.nanvar(a, -1)" => nanvar(a, -1),
            "np.nanstd(a)" => nanstd(a, ..),
            "np.nanvar(a, -1, ddof=2, where=[True, True, True, False])" => Statistic::new(a, -1).skip_nan().ddof(2).mask(&array![true, true, true, false]).var(),
            "np.diff(a)" => diff(a, -1),
            "np.diff(a, 4, 0)" => Diff::new(a, 0).n(4).run(),
            "np.diff(a, 2, prepend=1, append=a)" => Diff::new(a, -1).n(2).prepend(1).append(a).run(),
            "np.bincount(a.ravel())" => bincount(a.ravel()?),
            "np.bincount(a, np.arange(6) / 2, 14)" => bincount_with(a, Some(&(arange(0, 6, 1)? / 2)), 14),
            "np.interp(a, [1, 2, 2, 9], [3, -1, 4, 0.5])" => interp(a, [1, 2, 2, 9], [3.0, -1.0, 4.0, 0.5]),
            "np.interp(a, [3], [5], -1, 2)" => Interp::new(&array![3], &array![5]).left(-1).right(2).at(a),
            "np.interp(a, [7, -3, 1], [1, 2j, 3], period=5)" => Interp::new(&array![7, -3, 1], &array![c128::ONE, c128::I * 2.0, c128::ONE * 3.0]).period(5).at(a),
            "np.interp([-1, 0, 0.5, 1.5, 3.5, 4], np.arange(6), a)" => interp([-1.0, 0.0, 0.5, 1.5, 3.5, 4.0], arange(0, 6, 1)?, a),
            "np.isclose(a, 3.00001)" => isclose(a, 3.00001),
            "np.isclose(5, a, 0.25, 1)" => Tolerance::new().rtol(0.25).atol(1).isclose(5, a),
            "np.allclose(a, a)" => allclose(a, a),
            "np.isclose(a, a, equal_nan=True)" => Tolerance::new().equal_nan(true).isclose(a, a),
            "np.array_equal(a, a.copy())" => array_equal(a, a.copy()?),
            "np.array_equal(a, np.roll(a, 1))" => array_equal(a, roll(a, 1, ..)?),
            "np.median(a)" => median(a, ..),
            "np.median(a, 0, keepdims=True)" => median(a, keepdims(0)),
            "np.median(a, (0, -1))" => median(a, [0, -1]),
            "np.quantile(a, 0.3, -1)" => quantile(a, 0.3, -1),
            "np.quantile(a, 1, 0)" => quantile(a, 1, 0),
            "np.quantile(a, 1.5)" => quantile(a, 1.5, ..),
            "np.percentile(a, [[10, 95]], 0, keepdims=True)" => percentile(a, array![[10, 95]], keepdims(0)),
            "np.quantile(a, np.array([0.25, 0.625], 'f4'))" => quantile(a, [0.25_f32, 0.625], ..),
            "np.quantile(a, np.arange(9) / 8, method='inverted_cdf')" => eighths(a, "inverted_cdf"),
            "np.quantile(a, np.arange(9) / 8, method='averaged_inverted_cdf')" => eighths(a, "averaged_inverted_cdf"),
            "np.quantile(a, np.arange(9) / 8, method='closest_observation')" => eighths(a, "closest_observation"),
            "np.quantile(a, np.arange(9) / 8, method='interpolated_inverted_cdf')" => eighths(a, "interpolated_inverted_cdf"),
            "np.quantile(a, np.arange(9) / 8, method='hazen')" => eighths(a, "hazen"),
            "np.quantile(a, np.arange(9) / 8, method='weibull')" => eighths(a, "weibull"),
            "np.quantile(a, np.arange(9) / 8, method='median_unbiased')" => eighths(a, "median_unbiased"),
            "np.quantile(a, np.arange(9) / 8, method='normal_unbiased')" => eighths(a, "normal_unbiased"),
            "np.quantile(a, np.arange(9) / 8, method='lower')" => eighths(a, "lower"),
            "np.quantile(a, np.arange(9) / 8, method='higher')" => eighths(a, "higher"),
            "np.quantile(a, np.arange(9) / 8, method='midpoint')" => eighths(a, "midpoint"),
            "np.quantile(a, np.arange(9) / 8, method='nearest')" => eighths(a, "nearest"),
            "np.quantile(a, [0, 0.5, 1], -1, method='inverted_cdf', weights=[0, 2, 1, 1])" => Quantile::new(a, -1).method(QuantileMethod::InvertedCdf).weights(&array![0, 2, 1, 1]).quantile([0.0, 0.5, 1.0]),
            "np.histogram(a, 5)" => histogram(a, 5),
            "np.histogram(a, 4, (1, 9), density=True)" => Histogram::new(a, 4).range(1, 9).density().run(),
            "np.histogram(a, 3, (0, 7), weights=a)" => Histogram::new(a, 3).range(0, 7).weights(a).run(),
            "np.histogram(a, np.array([1, 2, 2, 7], 'i4'))" => histogram(a, [1, 2, 2, 7]),
            "np.histogram_bin_edges(a, 'auto', (0, 9.5))" => edges(a, "auto"),
            "np.histogram_bin_edges(a, 'fd', (0, 9.5))" => edges(a, "fd"),
            "np.histogram_bin_edges(a, 'doane', (0, 9.5))" => edges(a, "doane"),
            "np.histogram_bin_edges(a, 'scott', (0, 9.5))" => edges(a, "scott"),
            "np.histogram_bin_edges(a, 'stone', (0, 9.5))" => edges(a, "stone"),
            "np.histogram_bin_edges(a, 'rice', (0, 9.5))" => edges(a, "rice"),
            "np.histogram_bin_edges(a, 'sturges', (0, 9.5))" => edges(a, "sturges"),
            "np.histogram_bin_edges(a, 'sqrt', (0, 9.5))" => edges(a, "sqrt"),
            "np.digitize(a, [1, 3, 3, 8])" => digitize(a, [1, 3, 3, 8]),
            "np.digitize(a, [8, 3, 1], right=True)" => digitize_right(a, [8, 3, 1]),
            "np.pad(a, (2, 1), 'maximum', stat_length=2)" => Pad::new(a, (2, 1)).mode(PadMode::Maximum).stat_length(2).run(),
            "np.pad(a, 1, 'minimum')" => pad(a, 1, PadMode::Minimum),
            "np.pad(a, 1, 'mean')" => pad(a, 1, PadMode::Mean),
            "np.pad(a, 1, 'median')" => pad(a, 1, PadMode::Median),
            "np.pad(a, 4, 'linear_ramp', end_values=(5, 1))" => Pad::new(a, 4).mode(PadMode::LinearRamp).values([5_i64, 1]).run(),
            "np.pad(a, (7, 2), 'reflect', reflect_type='odd')" => Pad::new(a, (7, 2)).mode(PadMode::Reflect).odd().run(),
            "np.nan_to_num(a)" => nan_to_num(a),
            "np.nan_to_num(a, nan=7, posinf=8, neginf=-9.5)" => NanToNum::new().nan(7).posinf(8).neginf(-9.5).apply(a),
        },
    );
}

#[test]
fn missing_values_are_equal_only_on_request() -> Result<()> {
    let (a, b) = ([1.0, f64::NAN], [f64::NAN, 1.0]);
    assert!(array_equal_nan(a, a)? && !array_equal(a, a)? && !array_equal_nan(a, b)?);
    Ok(())
}

#[test]
fn a_bare_number_is_compared_in_the_precision_of_the_array() -> Result<()> {
    assert!(Tolerance::new().rtol(0).atol(0.1).allclose([0.1_f32], 0)?);
    assert!(!Tolerance::new().rtol(0).atol([0.1]).allclose([0.1_f32], 0)?);
    Ok(())
}
