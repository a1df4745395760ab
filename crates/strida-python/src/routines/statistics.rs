//! Summaries, histograms and comparisons.

use strida::{
    ArrayRef, Axes, BinRule, Bins, DType, Diff, Histogram, Interp, NanToNum, Number, Quantile,
    QuantileMethod, Statistic, Tolerance,
};

use super::parameter::{In, Out, Word};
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
    fn argmax(a: In, axes: Axes, keep: bool) { a.argmax(kept(axes, keep)) }
    fn argmin(a: In, axes: Axes, keep: bool) { a.argmin(kept(axes, keep)) }
    fn count_nonzero(a: In, axes: Axes, keep: bool) { strida::count_nonzero(a, kept(axes, keep)) }
    fn average(a: In, weights: In, axes: Axes, keep: bool) {
        strida::average_with_total(a, weights, kept(axes, keep)).map(|(mean, sum)| vec![mean, sum])
    }
    fn median(a: In, axes: Axes, keep: bool) { strida::median(a, kept(axes, keep)) }
    fn quantile(
        a: In, q: Value, axes: Axes, keep: bool, method: Word<QuantileMethod>, weights: Option<In>,
        percent: bool
    ) {
        let of = with(Quantile::new(a, kept(axes, keep)).method(method), weights, Quantile::weights);
        if percent { of.percentile(q) } else { of.quantile(q) }
    }
    fn diff(a: In, n: isize, axis: isize, before: Option<In>, after: Option<In>) {
        with(with(Diff::new(a, axis).n(n), before, Diff::prepend), after, Diff::append).run()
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
    fn digitize(a: In, edges: In, right: bool) {
        if right { strida::digitize_right(a, edges) } else { strida::digitize(a, edges) }
    }
    fn interp(
        x: In, xp: In, fp: In, left: Option<Number>, right: Option<Number>, period: Option<f64>
    ) {
        let curve = with(with(Interp::new(xp, fp), left, Interp::left), right, Interp::right);
        with(curve, period, Interp::period).at(x)
    }
    fn isclose(a: Value, b: Value, rtol: Value, atol: Value, equal_nan: bool) {
        when(Tolerance::new().rtol(rtol).atol(atol), equal_nan, Tolerance::equal_nan).isclose(a, b)
    }
    fn array_equal(a: In, b: In, equal_nan: bool) {
        if equal_nan { strida::array_equal_nan(a, b) } else { strida::array_equal(a, b) }
    }
    fn nan_to_num(a: Out, nan: Value, posinf: Option<Value>, neginf: Option<Value>) {
        let numbers = with(NanToNum::new().nan(nan), posinf, NanToNum::posinf);
        with(numbers, neginf, NanToNum::neginf).apply_in_place(&mut a)
    }
}
