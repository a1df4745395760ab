//! Summaries and histograms.

use strida::{
    ArrayRef, Axes, BinRule, Bins, Covariance, DType, Histogram, Interp, JointHistogram, Number,
    Quantile, QuantileMethod, Statistic,
};

use super::options::OneAxis;
use super::parameter::{In, Word};
use super::results::OrScalar;
use super::{routines, when, with};
use crate::coerce::Value;

fn kept(axes: Axes, keepdims: bool) -> Axes {
    when(axes, keepdims, strida::keepdims)
}

/// A rule if there is one, and otherwise a count or the edges.
fn bins(rule: Option<BinRule>, count: isize, edges: Option<&ArrayRef>) -> Bins {
    rule.map(Bins::from).or(edges.map(Bins::from)).unwrap_or_else(|| count.into())
}

routines! {
    fn mean(a: In, axes: Axes, keep: bool, dtype: Option<DType>, mask: Option<In>, skip_nan: bool) {
        let mean = with(Statistic::new(a, kept(axes, keep)), dtype, Statistic::dtype);
        when(with(mean, mask, Statistic::mask), skip_nan, Statistic::skip_nan).mean()
    }
    fn spread(
        a: In, axes: Axes, keep: bool, dtype: Option<DType>, mask: Option<In>, skip_nan: bool,
        ddof: f64, center: Option<In>, root: bool
    ) {
        let spread = with(Statistic::new(a, kept(axes, keep)).ddof(ddof), dtype, Statistic::dtype);
        let spread = with(with(spread, mask, Statistic::mask), center, Statistic::center);
        let spread = when(spread, skip_nan, Statistic::skip_nan);
        if root { spread.std() } else { spread.var() }
    }
    fn nan_fold(
        name: String, a: In, axes: Axes, keep: bool, dtype: Option<DType>, initial: Option<Value>,
        mask: Option<In>
    ) {
        let of = with(Statistic::new(a, kept(axes, keep)).skip_nan(), dtype, Statistic::dtype);
        let of = with(with(of, mask, Statistic::mask), initial, Statistic::initial);
        match name.as_str() {
            "sum" => of.sum(),
            "prod" => of.prod(),
            "cumsum" => of.cumsum(),
            "cumprod" => of.cumprod(),
            "min" => of.min(),
            _ => of.max(),
        }
    }
    fn count(a: In, axes: Axes, keep: bool, mask: Option<In>, skip_nan: bool) {
        let of = with(Statistic::new(a, kept(axes, keep)), mask, Statistic::mask);
        when(of, skip_nan, Statistic::skip_nan).count()
    }
    fn ptp(a: In, axes: Axes, keep: bool) { strida::ptp(a, kept(axes, keep)) }
    fn nanargmax(a: In, axes: Axes, keep: bool) { strida::nanargmax(a, kept(axes, keep)) }
    fn nanargmin(a: In, axes: Axes, keep: bool) { strida::nanargmin(a, kept(axes, keep)) }
    fn argmax(a: In, axes: OneAxis, keep: bool) { a.argmax(kept(axes, keep)) }
    fn argmin(a: In, axes: OneAxis, keep: bool) { a.argmin(kept(axes, keep)) }
    /// The number of true elements.
    #[def = "count_nonzero(a, axis=None, *, keepdims=False)"]
    fn count_nonzero(a: In, axes: Axes, keep: bool) {
        strida::count_nonzero(a, kept(axes, keep)).map(OrScalar)
    }
    fn average(a: In, weights: In, axes: Axes, keep: bool, with_total: bool) {
        match with_total {
            true => strida::average_with_total(a, weights, kept(axes, keep)).map(|(mean, total)| vec![mean, total]),
            false => strida::average(a, weights, kept(axes, keep)).map(|mean| vec![mean]),
        }
    }
    fn median(a: In, axes: Axes, keep: bool, skip_nan: bool) {
        when(Quantile::new(a, kept(axes, keep)), skip_nan, Quantile::skip_nan).median()
    }
    fn quantile(
        a: In, q: Value, axes: Axes, keep: bool, method: Word<QuantileMethod>, weights: Option<In>,
        percent: bool, skip_nan: bool
    ) {
        let of = with(Quantile::new(a, kept(axes, keep)).method(method), weights, Quantile::weights);
        let of = when(of, skip_nan, Quantile::skip_nan);
        if percent { of.percentile(q) } else { of.quantile(q) }
    }
    fn bincount(a: In, weights: Option<In>, minlength: isize) {
        strida::bincount_with(a, weights, minlength)
    }
    fn histogram(
        a: In, rule: Option<Word<BinRule>>, count: isize, edges: Option<In>, low: Option<f64>,
        high: Option<f64>, weights: Option<In>, density: bool, only_edges: bool
    ) {
        let histogram = Histogram::new(a, bins(rule, count, edges));
        let histogram = with(histogram, low.zip(high), |it, (low, high)| it.range(low, high));
        let histogram = with(histogram, weights, Histogram::weights);
        if only_edges {
            return histogram.edges().map(|edges| vec![edges]);
        }
        when(histogram, density, Histogram::density).run().map(|(counts, edges)| vec![counts, edges])
    }
    fn histogramdd(
        columns: Vec<In>, counts: Vec<isize>, edges: Vec<Option<In>>, ranges: Vec<Vec<f64>>,
        weights: Option<In>, density: bool
    ) {
        let mut joint = with(JointHistogram::new(), weights, JointHistogram::weights);
        for (((column, count), edges), range) in columns.into_iter().zip(counts).zip(edges).zip(ranges) {
            joint = match range[..] {
                [low, high] => joint.axis_within(column, bins(None, count, edges), low, high),
                _ => joint.axis(column, bins(None, count, edges)),
            };
        }
        let (content, edges) = when(joint, density, JointHistogram::density).run()?;
        Ok(std::iter::once(content).chain(edges).collect::<Vec<_>>())
    }
    fn covariance(
        m: In, y: Option<In>, columns: bool, ddof: isize, fweights: Option<In>,
        aweights: Option<In>, dtype: Option<DType>, scaled: bool
    ) {
        let of = when(with(Covariance::new(m).ddof(ddof), y, Covariance::and), columns, Covariance::columns);
        let of = with(with(of, fweights, Covariance::fweights), aweights, Covariance::aweights);
        let of = with(of, dtype, Covariance::dtype);
        Ok((if scaled { of.corrcoef() } else { of.cov() }?, of.degrees_of_freedom()?))
    }
    fn digitize(a: In, edges: In, right: bool) {
        if right { strida::digitize_right(a, edges) } else { strida::digitize(a, edges) }
    }
    fn interp(
        x: In, xp: In, fp: In, left: Option<Number>, right: Option<Number>, period: Option<f64>
    ) {
        let curve = with(with(Interp::new(xp, fp), left, Interp::left), right, Interp::right);
        with(curve, period, Interp::period).at(x)
    }
}
