"""Results that can be represented are right, even where a step of NumPy's formula overflows,
wraps or rounds. The right values come from exact arithmetic, and the dtypes from NumPy."""

import bisect
import itertools
import math
import statistics
import warnings
from decimal import ROUND_HALF_EVEN, Context, Decimal
from fractions import Fraction

import numpy
import pytest
import strida as np

pytestmark = pytest.mark.filterwarnings("error")

INF, NAN = math.inf, math.nan
INTEGERS = ["i1", "u1", "i2", "i4", "u4", "i8", "u8", ">i8"]
FLOATS = ["f2", "f4", "f8"]


def extremes(dtype):
    info = (numpy.finfo if dtype[0] == "f" else numpy.iinfo)(dtype)
    return (float(info.min), float(info.max)) if dtype[0] == "f" else (info.min, info.max)


def check(call, right):
    """`call(module)` has NumPy's dtype, and the `right` values to a few places of that."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        dtype = call(numpy).dtype
    result = np.asarray(call(np))
    assert str(result.dtype) == str(dtype)
    right = [float(value) for value in (right if isinstance(right, list) else [right])]
    assert result.ravel().tolist() == pytest.approx(
        right, rel=4 * float(numpy.finfo(dtype).eps), abs=0
    )


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
@pytest.mark.parametrize("name", ["quantile", "nanquantile"])
def test_quantiles_between_the_extremes_of_a_dtype(dtype, name):
    low, high = extremes(dtype)
    for method, q, share in [
        ("linear", 0.25, 0.25),
        ("linear", 0.5, 0.5),
        ("linear", 1.0, 1),
        ("midpoint", 0.1, 0.5),
        ("averaged_inverted_cdf", 0.5, 0.5),
        ("hazen", 0.625, 0.75),
        ("interpolated_inverted_cdf", 0.625, 0.25),
        ("weibull", 0.5, 0.5),
    ]:
        right = Fraction(low) + (Fraction(high) - Fraction(low)) * Fraction(share)
        for given in (q, [q]):
            call = lambda m: getattr(m, name)(m.array([high, low], dtype), given, method=method)  # noqa: B023, E731
            check(call, right)


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
@pytest.mark.parametrize("name", ["median", "nanmedian"])
def test_medians_of_extremes(dtype, name):
    low, high = extremes(dtype)
    rows = [[low, high], [high, high], [1, 2]]
    right = [(Fraction(a) + Fraction(b)) / 2 for a, b in rows]
    check(lambda m: getattr(m, name)(m.array(rows, dtype), axis=1), right)


@pytest.mark.parametrize("dtype", FLOATS)
def test_quantiles_beside_infinities(dtype):
    a = np.array([-INF, 3, 5, INF, INF], dtype)
    right = [-INF, -INF, 3, 4, 5, INF, INF, INF, INF]
    assert np.quantile(a, np.arange(9) / 8).tolist() == right
    assert [np.nanquantile(np.append(a, NAN), q / 8) for q in range(9)] == right
    assert np.isnan(np.quantile([-INF, INF], 0.5))


def test_huge_weights():
    weights = [1e308, 1e308, 1e308]
    assert np.quantile([1, 2, 3], 0.5, method="inverted_cdf", weights=weights) == 2
    check(lambda m: m.average([1.0, 2, 6], weights=weights), 3)
    check(lambda m: m.average(m.array([300, 500], "f2"), weights=m.array([6e4, 6e4], "f2")), 400)
    check(lambda m: m.average(m.array([2**-13], "f2"), weights=m.array([2**-13], "f2")), 2**-13)


@pytest.mark.parametrize("dtype", FLOATS)
def test_moments_of_huge_floats(dtype):
    big = 2.0 ** (numpy.finfo(dtype).maxexp - 1)
    rows = [[big, big, big / 2, big / 2], [1, 2, 3, 4]]
    for prefix, extra in [("", []), ("nan", [NAN])]:
        for name, right in [("mean", statistics.mean), ("std", statistics.pstdev)]:
            data = [row + extra for row in rows]
            call = lambda m: getattr(m, prefix + name)(m.array(data, dtype), axis=1)  # noqa: B023, E731
            check(call, [right(row) for row in rows])
    check(lambda m: m.average(m.array([big, big], dtype), weights=m.array([3, 5], dtype)), big)
    check(lambda m: m.std(m.array([big, 1, 3], dtype), where=[False, True, True]), 1)
    root = 2.0 ** (numpy.finfo(dtype).maxexp // 2)
    check(lambda m: m.var(m.array([root, -root] + [0] * 6, dtype)), Fraction(root) ** 2 / 4)
    assert np.fuse(lambda a: (a * 1).mean())(np.array([big] * 4, dtype)) == big


def test_moments_of_complex_and_tiny_numbers():
    assert np.mean([1e308 + 1e308j] * 2) == 1e308 + 1e308j
    check(lambda m: m.std([3e200 + 4e200j, -3e200 - 4e200j]), 5e200)
    check(lambda m: m.std([1e-200, -1e-200]), 1e-200)


def test_a_result_that_overflows_still_warns():
    with pytest.warns(RuntimeWarning, match="overflow"):
        assert np.var([1e200, -1e200]) == INF
    with np.errstate(over="raise"), pytest.raises(FloatingPointError):
        np.var(np.array([6e4, -6e4], "f2"))


@pytest.mark.parametrize("name", ["var", "std", "nanvar", "nanstd"])
def test_spread_of_many_float16(name):
    right = 4 if "var" in name else 2
    check(lambda m: getattr(m, name)(m.tile(m.array([3, 7], "f2"), (50_000, 1)).T.ravel()), right)
    check(lambda m: getattr(m, name)(m.array([-300, 300], "f2"), dtype="f8"), 300 ** (right // 2))


@pytest.mark.parametrize("dtype", ["i8", "u8"])
def test_large_integers_keep_their_distances(dtype):
    steps = [0, 1, 4, 9, 16]
    t = lambda m: m.array([2**62 + step for step in steps], dtype)  # noqa: E731
    x = [0, 1, 2, 3, 4]
    check(lambda m: m.var(t(m)), statistics.pvariance(steps))
    check(lambda m: m.cov(t(m)), statistics.variance(steps))
    check(lambda m: m.gradient(t(m), edge_order=2)[1:], [2, 4, 6, 8])
    check(lambda m: m.gradient(t(m), steps, edge_order=2), [1] * 5)
    check(lambda m: m.gradient(steps, t(m)), [1] * 5)
    check(lambda m: m.trapezoid([1] * 5, t(m)), 16)
    check(lambda m: m.interp(t(m)[1:3] + 1, t(m), x), [4 / 3, 2.2])
    check(lambda m: m.linspace(t(m)[0], t(m)[4], 5, retstep=True)[1], 4)
    assert np.isclose(t(np), t(np)[0], rtol=0, atol=4).tolist() == [True] * 3 + [False] * 2
    assert np.pad(t(np), (0, 1), "mean")[-1] == 2**62 + 6
    assert np.pad(t(np), (0, 1), "median")[-1] == 2**62 + 4
    ramp = np.pad(t(np), (2, 0), "linear_ramp", end_values=2**62 - 6)
    assert ramp[:2].tolist() == [2**62 - 6, 2**62 - 3]


def test_covariance_of_huge_floats():
    check(lambda m: m.corrcoef([1e200, 2e200, 3e200], [3e-200, 2e-200, 1e-200]), [1, -1, -1, 1])
    check(lambda m: m.cov([2.0**511, -(2.0**511)] * 4, ddof=0), 2.0**1022)


@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_series_of_extremes(dtype):
    low, high = extremes(dtype)
    span = Fraction(high) - Fraction(low)
    pair = lambda m: m.array([low, high], dtype)  # noqa: E731
    check(lambda m: m.trapezoid(m.array([high, high], dtype)), high)
    check(lambda m: m.trapezoid(m.array([0.25, 0.25], "f4"), pair(m)), span / 4)
    check(lambda m: m.gradient(pair(m), 4), [span / 4] * 2)
    check(lambda m: m.gradient(pair(m), pair(m)), [1, 1])
    check(lambda m: m.interp([0.75], [0, 1], pair(m)), Fraction(low) + span * 3 / 4)
    check(
        lambda m: m.interp([high / 2], pair(m), [0, 1]), (Fraction(high / 2) - Fraction(low)) / span
    )
    check(lambda m: m.linspace(*pair(m), 5)[[0, 3, 4]], [low, Fraction(low) + span * 3 / 4, high])
    if dtype != "f8":
        check(lambda m: m.histogram(pair(m), pair(m), density=True)[0], 1 / span)


def test_small_integers_in_series():
    check(lambda m: m.trapezoid([True, True, True]), 2)
    check(lambda m: m.trapezoid([1, 1], m.array([9, 2], "u1")), -7)
    check(lambda m: m.gradient([0, 1, 4], m.int8(100), edge_order=2)[1:], [0.02, 0.04])
    check(lambda m: m.unwrap(m.array([5, 4, 0], "u1")), [5, 4, math.tau])
    assert np.unwrap(np.array([95, 5, 2], "u1"), period=100).tolist() == [95, 105, 102]
    assert np.unwrap(np.array([-100, 110], "i1"), period=100).tolist() == [-100, -90]


def test_histograms_of_float16():
    counts, edges = np.histogram(np.array([-6e4, 1, 6e4], "f2"), 2)
    assert (counts.tolist(), edges.tolist()) == ([1, 2], [-6e4, 0, 6e4])
    sums, _ = np.histogram(np.zeros(4096), 10_000, weights=np.ones(4096, "f2"))
    assert (sums.max(), sums.dtype) == (4096, "f2")


def test_linspace_of_many_float16():
    values = np.linspace(np.float16(0), np.float16(1), 2**17 + 1)
    assert values.dtype == "f2"
    assert values[:: 2**15].tolist() == [0, 0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize("dtype", INTEGERS)
@pytest.mark.parametrize("endpoint", [True, False])
def test_linspace_of_integers_is_exact(dtype, endpoint):
    for (start, stop), num in itertools.product(
        itertools.permutations([*extremes(dtype), 77], 2), [0, 1, 2, 7, 50]
    ):
        right = [start + (stop - start) * n // max(num - endpoint, 1) for n in range(num)]
        assert np.linspace(start, stop, num, endpoint, dtype=dtype).tolist() == right
    rows = np.linspace([0, 2**60], 2**60 + 3, 4, dtype="i8", axis=1)
    assert rows[1].tolist() == [2**60 + n for n in range(4)]


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integers_round_exactly(dtype):
    low, high = extremes(dtype)
    values = [low // 2, high // 2, high // 3, 5, 15, 25, 51, high // 1000 * 500]
    for decimals in [*range(-21, 1), -400]:
        right = [round(value, decimals) for value in values]
        rounded = np.round(np.array(values, dtype), decimals)
        assert (rounded.dtype, rounded.tolist()) == (dtype, right)


def rounded_exactly(value, decimals, dtype):
    unit = Decimal(1).scaleb(-decimals)
    exact = Decimal(value).quantize(unit, ROUND_HALF_EVEN, Context(prec=2000))
    return float(numpy.dtype(dtype).type(float(exact)))


@pytest.mark.parametrize("dtype", FLOATS)
def test_floats_round_at_any_scale(dtype):
    info = numpy.finfo(dtype)
    sizes = [info.max / 3, info.smallest_subnormal * 77, info.smallest_normal * 1.7, 0, 1.234, 987]
    values = numpy.array(sizes + [-size for size in sizes], dtype).tolist()
    for decimals in [*range(-45, 50), -307, -308, -400, 308, 309, 320, 330, 900]:
        right = [rounded_exactly(value, decimals, dtype) for value in values]
        rounded = np.round(np.array(values, dtype), decimals)
        assert rounded.tolist() == pytest.approx(right, rel=float(info.eps), abs=0), decimals
        assert np.signbit(rounded).tolist() == np.signbit(values).tolist()
        assert str(np.round(np.array([INF, -INF, NAN], dtype), decimals)) == "[ inf -inf  nan]"


def test_rounding_leaves_floats_without_such_digits():
    values = [56294995342131.5, 1e22, 5.1e73, 0.1 + 0.2]
    assert np.round(values, 17).tolist() == values
    assert np.round([1e308 + 0.126j], 2).tolist() == [1e308 + 0.13j]
    every = numpy.arange(0x7C00, dtype="u2").view("f2").tolist()
    right = [rounded_exactly(value, 2, "f2") for value in every]
    assert np.round(np.array(every, "f2"), 2).tolist() == right


@pytest.mark.parametrize("dtype", ["f2", "f8", "c16", "O"])
def test_nanargmax_and_nanargmin_never_find_a_nan(dtype):
    a = np.array([[NAN, -INF, -INF], [NAN, NAN, -INF], [1, NAN, 2]], dtype)
    assert np.nanargmax(a, 1).tolist() == np.nanargmin(-a.T, 0).tolist() == [1, 2, 2]
    assert np.nanargmax(a[:2], keepdims=True).tolist() == [[1]]
    assert np.nanargmax([complex(-INF, -1), NAN]) == 0


@pytest.mark.parametrize("side", ["left", "right"])
def test_signed_integers_and_uint64_compare_exactly(side):
    signed = [-(2**63), -1, 0, 2**62, 2**62 + 1, 2**62 + 2, 2**63 - 1]
    unsigned = [0, 2**62 + 1, 2**62 + 3, 2**63 - 1, 2**63, 2**64 - 1]
    arrays = [(signed, np.array(signed, "i8")), (unsigned, np.array(unsigned, "u8"))]
    for (table, a), (keys, b) in itertools.permutations(arrays):
        right = [getattr(bisect, f"bisect_{side}")(table, key) for key in keys]
        assert np.searchsorted(a, b, side).tolist() == right
        assert [np.searchsorted(a, key, side) for key in keys] == right
        assert np.searchsorted(a[::-1], b, side, np.arange(len(a))[::-1]).tolist() == right
        assert np.digitize(b, a, right=side == "left").tolist() == right
        assert np.isin(a, b).tolist() == [value in keys for value in table]
        assert np.setdiff1d(a, b).tolist() == sorted(set(table) - set(keys))
        assert np.intersect1d(a, b).tolist() == [0, 2**62, 2**63]


def test_unique_merges_nans_in_rows_and_records():
    rows = np.array([[NAN, 2], [1, NAN], [-NAN, 1], [1, NAN], [NAN, 2]])
    for a in (rows, rows.astype("c8"), rows.astype(">f2")):
        _, index, inverse, counts = np.unique(a, True, True, True, axis=0)
        assert (index.tolist(), counts.tolist()) == ([1, 2, 0], [2, 1, 2])
        assert inverse.tolist() == [2, 0, 1, 0, 2]
        assert np.unique(a.T, axis=1).shape == (2, 3)
        assert len(np.unique(a, axis=0, equal_nan=False)) == 5
    assert len(np.unique([[complex(NAN, 1), 0], [complex(2, NAN), 0], [NAN, 1]], axis=0)) == 2
    assert len(np.unique(np.array([["NaT", 1]] * 2, "m8[s]"), axis=0)) == 1
    records = np.array([(NAN, NAN, 1), (NAN, 1, 1), (NAN, complex(1, NAN), 1)], "f4,c16,i1")
    assert np.unique(records, return_counts=True)[1].tolist() == [1, 2]
    assert len(np.unique(records, equal_nan=False)) == 3
