"""The routines of data analysis give NumPy's results, to rounding, and its errors and warnings."""

# ruff: noqa: E501

import fractions
import math
import warnings

import numpy
import pytest
import strida
from oracle import lines, public_class

SETUP = """
a = np.arange(60).reshape(3, 4, 5)[:, ::-1] ** 2 % 23
m = np.array([[3.0, -1.0, 2.0, 7.5], [0.0, 5.0, 5.0, 1.0]])
v = np.array([3, 1, 4, 1, 5, 9, 2], 'i2')
x = np.array([0.0, 0.5, 2.0, 2.25])
n = np.where(a % 4 == 1, np.nan, a)
g = np.array([[np.nan, 1.0, 3.0], [np.nan, np.nan, np.nan]])
z = np.array([1 + 2j, -3j, 4, 2 - 1j])
t = np.array([3, 'NaT', 8, 20], 'm8[s]')
class Sub(np.ndarray): pass
s = m.view(Sub)
"""

CASES = """
np.nanmedian(n), np.nanmedian(n, 1), np.nanmedian(n, (0, 2), keepdims=True), np.nanmedian(v), np.nanmedian(t)
np.nanmedian(g, 1), np.nanmedian(g.astype('f2'), 0), np.nanmedian(np.nan)
np.nanmedian(np.zeros((0, 2)), 0), np.nanquantile(np.zeros((2, 0)), 0.5, 1)
np.nanquantile(n, [[0.1, 0.9]], 2), np.nanpercentile(n.astype('f4'), 30, 0), np.nanquantile(n, 0.4, 1, method='nearest')
np.nanquantile(n, [0.3, 1], 1, method='inverted_cdf', weights=a + 0.5), np.nanpercentile(g, [50], 1)
np.nanpercentile(g, 101)
np.nanargmax(n, 1), np.nanargmin(n), np.nanargmin(n, 2, keepdims=True), np.nanargmax(v), np.nanargmax(g[0].astype(object))
np.nanargmin(g, 1)
np.nanargmax([1.0, 3.0], out=np.zeros(()))
np.nancumsum(n, 1), np.nancumprod(g), np.nancumsum(v), np.nancumsum(g, 0, 'i1'), np.nancumsum(np.nan), np.nancumsum(s, 1)
np.nansum(n, 0, where=a > 3, initial=2), np.nanprod(g, 1, out=np.zeros(2, 'f4')), np.nansum(s), np.nansum(v, keepdims=True)
np.nanmin(g.astype(object), 1), np.nanmax(g.astype(object))
np.nanmean(g.astype(object)), np.nanvar(g.astype(object)), np.nanstd(g.astype(object))
np.quantile([True, False], [False, True]), np.quantile([1, 2], Fraction(1, 3)), np.percentile([Fraction(1, 3), 1], [Fraction(25)])
np.gradient(a), np.gradient(v), np.gradient(m, 0.5, x), np.gradient(m.astype('f4'), 2, axis=1), np.gradient(z)
np.gradient(m, x, axis=-1, edge_order=2), np.gradient(a, 3, edge_order=2), np.gradient(x, [2, 4, 6, 8]), np.gradient(s)
np.gradient(v.astype('u1'), np.arange(7, 0, -1, 'u1')), np.gradient(v.astype('M8[D]')), np.gradient(np.zeros((0, 2)), axis=1)
np.gradient(m, edge_order=2)
np.gradient(m, x)
np.gradient(v, x)
np.trapezoid(a), np.trapezoid(a, x, axis=1), np.trapezoid(m, m), np.trapezoid(m.astype('f4'), dx=0.1), np.trapezoid([])
np.unwrap(a * 1.5, axis=1), np.unwrap(v, period=4), np.unwrap(v, period=5), np.unwrap(v, 5, period=4.0), np.unwrap(x[:1])
[f(p, q, mode) for f in (np.convolve, np.correlate) for mode in ('full', 'same', 'valid') for p in (v, z, x[:3]) for q in (v[:2], z, x)]
np.convolve(n[0, 0], [np.inf, 1]), np.convolve(a.ravel() / 3, np.arange(20.0), 1), np.convolve(2, v), np.convolve(v > 2, [True, True])
np.convolve(z.astype(object), z), np.correlate(x.astype('f4'), x.astype('f4'))
np.convolve(v, [])
np.correlate(m, v)
np.cov(m), np.cov(v), np.cov(m, z), np.cov(m.T, x, rowvar=False, bias=True), np.cov(m, dtype='f4'), np.cov(np.zeros((0, 2)))
np.cov(m, fweights=[1, 3, 0, 2]), np.cov(m, aweights=x, ddof=2), np.cov(m, fweights=[1, 3, 1, 2], aweights=x)
np.cov(m, ddof=4)
np.cov(m, fweights=x)
np.cov(m, aweights=v)
np.cov(a)
np.corrcoef(m), np.corrcoef(v), np.corrcoef(x, z), np.corrcoef(a[0], rowvar=False)
np.histogram2d(a[0].ravel(), a[1].ravel(), (2, 3)), np.histogram2d(x, m[0], [0, 1, 3], weights=x, density=True)
np.histogramdd(a[0].T, 2, [(0, 9), None, None, (3, 20)]), np.histogramdd([x, x], ([0, 2], 3)), np.histogramdd(v, 2)
np.histogramdd(m, (1, 2))
np.histogram(np.ones(1, 'f4'), 1, np.array([1 + 1e-15, 2])), np.histogram(np.ones(1, 'f4'), 1, (1 + 1e-15, 2))
np.logspace(0, [1, 2], 3, base=[[2], [3]], axis=1), np.logspace(0, 2, 2, False, dtype='f4'), np.logspace(np.float32(0), 1, 3)
np.geomspace(1, 1000, 4), np.geomspace(-8, [-1, -2], 3, False, axis=-1), np.geomspace(1j, -4, 3), np.geomspace(1, 9, 3, dtype='f4')
np.geomspace(0, 1)
np.linspace(0, [1, 2], 3, retstep=True), np.linspace(0, 1, 1, retstep=True), np.linspace(-1, 1, 4, dtype=int)
[f(k) for f in (np.bartlett, np.blackman, np.hamming, np.hanning) for k in (-1, 1, 2, 7, 8.0)], np.kaiser(9, 25), np.kaiser(1, 2)
np.sinc(m), np.sinc(0), np.sinc(z), np.sinc(v > 2), np.sinc(x.astype('f4')), np.i0(m), np.i0(v * 9), np.i0(x.astype('f4'))
np.i0(z)
np.angle(z), np.angle(m, True), np.angle(-1), np.angle(z.astype('c8'), deg=True), np.angle(s), np.iscomplex(z), np.iscomplex(2)
np.real_if_close(z.real + 1e-15j), np.real_if_close(z, 0.5), np.isposinf(-np.inf), np.isneginf([-np.inf, 0], np.ones(2))
np.isposinf(z)
np.isclose(v, v, atol=np.inf)
np.ediff1d(m), np.ediff1d(v, [7, 8], 0), np.ediff1d([], 1.0), np.ediff1d(s), np.array_equiv(m, x), np.array_equiv([v, v], v), np.array_equiv(v, x)
np.ediff1d(v, 0.5)
np.vander(v, 3), np.vander(x), np.vander(z, 2, True), np.vander(v, 0), np.mask_indices(3, np.triu, 1), np.tril_indices(2, -1, 3)
np.fill_diagonal(m, [8, 9, 7]), m, np.fill_diagonal(c := a[:2, :2, :2], -1), c, np.fill_diagonal(w := np.zeros((5, 2)), 1, True), w
np.fill_diagonal(a, 0)
np.trim_zeros([0, 1, 0], 'f'), np.trim_zeros(np.pad(m, 1), 'b', 1), np.trim_zeros(np.pad(m, 1)), np.trim_zeros(x * 0, 'f')
np.sort_complex(v), np.sort_complex(z), np.sort_complex(m), np.intersect1d(a, v, return_indices=True), np.mintypecode('dF')
np.mgrid[np.float32(0) : np.float32(1) : np.float32(0.5)], np.mgrid[np.float32(0) : np.float32(1) : np.float32(0.5),]
np.piecewise(m, [m < 1, m > 4], [np.negative, 9, lambda y: y / 2]), np.piecewise(3, [True, False], [1, 2]), np.piecewise(v[:2], [True, False], [7])
np.piecewise(m, [m < 1], [])
np.piecewise(m, [m < 1], [lambda y: 1 / 0])
np.piecewise(m.astype('u1'), [m > 99], [-1])
np.piecewise(m, [m > 99, m < 1], [lambda y: 1 / 0, lambda y, by, plus: y * by + plus], 2, plus=1)
np.apply_over_axes(np.sum, a, [0, -1]), np.apply_over_axes(np.cumsum, m, 1)
np.vectorize(lambda p, q=1: p if p > q else q)(v, q=[[2], [4]]), np.vectorize(divmod)(v, 2), np.vectorize(str)(v * 30), np.vectorize(abs)(-2)
np.vectorize(lambda p, q: p + sum(q), 'f', excluded={1})(s, [1, 2]), np.vectorize(otypes=[int])(abs)([]), np.vectorize(abs, cache=True)(m)
np.vectorize(np.outer, signature='(i),(j)->(i,j)')(m, v), np.vectorize(lambda y: (y[1:], y[0]), signature='(n)->(k),()')(a)
np.vectorize(abs)([])
np.median(v.astype(object)[1:]), np.quantile(m.astype(object), 0.3), np.nanmedian(g.astype(object)), np.gradient(x.astype(object))
np.pad(v, 1, constant_values=np.nan)
np.pad(v, 1, constant_values=2**15)
np.pad(v, 1, constant_values=(-1.5, 3)), np.pad(v.astype('u1'), 1, constant_values=-1)
np.packbits(a > 9), np.packbits(a, 1), np.packbits(a.reshape(3, 20), -1, 'little'), np.packbits(1, 0), np.packbits(a[:0], 2)
np.unpackbits(u := a.astype('u1') * 11), np.unpackbits(u, 1, bitorder='little'), np.unpackbits(u, 0, -3), np.unpackbits(u, -1, 43), np.unpackbits(u[0, 0], count=0)
np.packbits(m)
np.unpackbits(v)
np.einsum('ij,kj', m, m), np.einsum('i,i', v * 99, v), np.einsum('...j,j->...', a > 3, a[0, 0] > 3), np.einsum(m, [0, 27], z, [27], [27, 0])
np.einsum('ji', m).base is m, np.einsum('ii->i', a[0, :, :4]).flags.writeable, np.einsum('i->', v, dtype='f4'), np.einsum(',', 2, 3.5)
np.einsum('ij->j', m, out=np.zeros(4, 'c16')), np.einsum('i,j', x.astype(object), v), np.einsum('ij,jk', m, m.T, order='F').strides
np.einsum('ij,kj', f := np.asfortranarray(m), f, order='A').strides, np.einsum('ij,kj->ki', f, m, order='A').strides
np.einsum('i,i', v, x[0] * v, casting='no')
np.einsum('ij,jk', m, m)
np.einsum('ij->ii', m)
np.einsum('i', m)
np.einsum('...j->j', m)
np.einsum('i.j', m)
np.einsum('ii', m)
np.einsum('i->', x, dtype='i4')
np.vectorize(np.add, signature='(n),(n)->(n)')(m, v)
"""


def run(code, module):
    names = {"np": module, "Fraction": fractions.Fraction}
    exec(SETUP, names)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            return eval(code, names), {warning.category.__name__ for warning in caught}
        except Exception as error:
            return public_class(error), None


def assert_close(ours, theirs):
    assert type(ours).__name__ == type(theirs).__name__
    if isinstance(theirs, tuple | list):
        for pair in zip(ours, theirs, strict=True):
            assert_close(*pair)
    elif not isinstance(theirs, numpy.ndarray | numpy.generic):
        assert repr(ours) == repr(theirs)
    elif theirs.dtype.kind in "fc":
        slack = 16 * numpy.finfo(theirs.dtype).eps
        numpy.testing.assert_allclose(numpy.asarray(ours), theirs, slack, slack, strict=True)
    else:
        assert (str(ours.dtype), repr(ours.tolist())) == (str(theirs.dtype), repr(theirs.tolist()))


@pytest.mark.parametrize("code", lines(CASES))
def test_agrees_with_numpy(code):
    (ours, our_warnings), (theirs, their_warnings) = run(code, strida), run(code, numpy)
    if their_warnings is None:
        # Only a line with one call is there to raise.
        assert theirs != "NameError" and code.count("np.") <= 2 and "), np." not in code
    assert_close(ours, theirs)
    assert our_warnings == their_warnings


@pytest.mark.parametrize("seed", range(4))
def test_random_einsums_agree_with_numpy(seed):
    rng = numpy.random.default_rng(seed)
    for _ in range(150):
        lengths = dict(zip("abcDE", rng.choice([0, 1, 2, 2, 3, 3, 4], 5), strict=True))
        terms, operands = [], []
        for _ in range(rng.integers(1, 5)):
            term = list(rng.choice(list(lengths), rng.integers(4)))
            own = {letter: 1 if rng.random() < 0.15 else n for letter, n in lengths.items()}
            shape, place = [own[letter] for letter in term], rng.integers(len(term) + 1)
            if rng.random() < 0.3:
                term.insert(place, "...")
                shape[place:place] = [[], [2], [3, 1], [1, 2]][rng.integers(4)]
            terms.append("".join(term))
            operands.append(rng.integers(-3, 4, shape).astype(rng.choice(["i1", "i8", "f4"])))
        text = ",".join(terms)
        if rng.random() < 0.7:
            kept = [letter for letter in lengths if letter in text and rng.random() < 0.5]
            text += "->" + "".join(rng.permutation([*kept, "..."]))
        assert_close(strida.einsum(text, *operands), numpy.einsum(text, *operands))


def test_i0_is_accurate_on_both_sides_of_its_switch():
    points = [0.1, 3.0, 12.5, 19.99, 20.0, 45.0, 700.0, 713.0]
    squares = [fractions.Fraction(x) ** 2 / 4 for x in points]
    exact = [
        float(sum(y**k / math.factorial(k) ** 2 for k in range(int(x) + 30)))
        for x, y in zip(points, squares, strict=True)
    ]
    numpy.testing.assert_allclose(strida.i0(points).tolist(), exact, rtol=2e-15)


def test_a_cached_first_call_is_not_repeated():
    seen = []
    strida.vectorize(lambda x: seen.append(x) or 0, cache=True)([4, 5])
    assert seen == [4, 5]
