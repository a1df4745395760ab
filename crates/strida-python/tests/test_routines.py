"""The routines give NumPy's values, dtypes, shapes, warnings and exception classes."""

# ruff: noqa: E501

import ast
import inspect

import numpy
import pytest
import strida
from oracle import describe, lines, outcome

SETUP = """
a = np.arange(24).reshape(2, 3, 4)[:, ::-1] % 7
m = np.array([[3.0, -1.0, 2.0], [0.0, 5.0, 5.0]])
v = np.array([3, 1, 4, 1, 5], 'i2')
n = np.array([[np.nan, 1.0, 3.0], [np.nan, np.nan, np.nan]])
z = np.array([1 + 2j, -3j, 4])
e = np.zeros((0, 3))
class Sub(np.ndarray): pass
s = m.view(Sub)
"""

REDUCTIONS = """
np.sum(a), a.sum((0, -1), keepdims=True), np.sum(v), v.sum(dtype='i1'), np.sum([]), np.sum(3)
np.prod(v, initial=2), np.sum(m, 1, where=m > 0), np.sum(s, 0), s.sum(), np.float32(2).sum()
np.max(a, 1), np.amin(m), m.max(initial=9), e.max(1), np.ptp(m, 0), np.ptp(v)
e.max(0)
a.sum(3)
np.any(a, 0), np.all(m), m.all(1, keepdims=True), np.any([]), np.all(np.array([1, None]))
np.mean(a, (0, 1)), v.mean(), m.astype('f2').mean(), m.mean(1, where=m > 0), s.mean(0)
e.mean()
v.astype(object).mean(), m.astype(object).var(0), v[:2].astype(object).std(), np.kron(2, 3)
np.sort(["a", ""])[0], np.unique(v.astype(object), axis=0)
m.mean(0, out=np.zeros(3, 'f4')), np.var(m, 0, ddof=1), np.std(m, 0), np.var(m, 0, correction=1)
m.var(0, ddof=2)
np.var(m, ddof=1, correction=1)
np.argmax(a), a.argmin(1), np.argmax(m, 1, keepdims=True), n.argmax(), np.argmax(3)
e.argmax()
np.cumsum(a, 1), v.cumprod(), np.cumsum(m), np.cumsum(4), np.cumsum(v, dtype='f4')
np.cumulative_sum(m, axis=1, include_initial=True), np.cumulative_prod(v, include_initial=True)
np.cumulative_sum(m)
np.count_nonzero(a), np.count_nonzero(m, 0), np.trace(a), np.trace(m, 1, dtype='i4')
np.nansum(n, 1), np.nanprod(n), np.nancumsum(n), np.nanmax(n), np.nanargmin(n[0]), np.nanmin(v)
np.nanmin(n, 1)
np.nanmean(n, 1)
np.nanstd(n, 1)
np.nanargmax(n, 1)
np.nanmean(m, 1, out=np.empty(2, object))
np.average(m), np.average(m, 1, [1, 2, 1], True), np.average(v, returned=True)
np.average(v, weights=[1, -1, 0, 0, 0])
np.median(a, (0, 2)), np.median(v), np.quantile(m, [0, 0.5], 1), np.percentile(v, 25, method='lower')
np.quantile(v, 2)
np.diff(a, 2), np.diff(v, prepend=0), np.diff([True, False]), np.ediff1d(v, to_end=[7])
np.bincount(v), np.bincount(v, v / 2, 8), np.digitize(m, [0, 3], right=True), np.digitize(1, [0])
np.histogram(v, 4), np.histogram(m, [0, 1, 5], weights=m), np.histogram_bin_edges(v, 2, (0, 8))
np.interp([0, 1.5, 9], [1, 2], [4, 8], left=-1), np.interp(1.25, [1, 2], [4, 8j])
"""

SHAPES = """
np.ndim([[1]]), np.shape(a), np.size(a), np.size(a, -1), np.copy(m.T).strides, np.astype(v, 'f4')
np.reshape(a, (4, -1), order='F'), np.ravel(m.T), np.transpose(a, (1, 0, 2)), np.swapaxes(a, 0, 2)
np.moveaxis(a, [0, 1], [-1, 0]), np.rollaxis(a, 2), np.squeeze(m[:1]), np.matrix_transpose(a)
np.moveaxis(a, [0, 0], [1, 2])
np.expand_dims(s, (0, -1)), np.atleast_1d(1), np.atleast_2d(v, 2), np.atleast_3d(v), np.atleast_3d(m)
np.expand_dims(v, 2)
np.flip(a), np.flip(s, 1), np.fliplr(m), np.flipud(v), np.rot90(a, -1, (1, 2)), np.flip(m).base is m
np.roll(m, 1), np.roll(a, (1, -5), (0, 2)), np.roll(e, 1), np.diagonal(a, 1, 1, 2)
np.diagonal(m).flags.writeable, np.diag(m).flags.writeable, np.broadcast_to(v, 5).flags.writeable
np.broadcast_to(v, (2, 5)).strides, np.broadcast_arrays(m, 1), np.broadcast_shapes((2, 1), 3)
np.broadcast_to(m, (3,))
np.shares_memory(v[::2], v[1::2]), np.may_share_memory(v[::2], v[1::2]), np.shares_memory(m, s)
np.lib.stride_tricks.sliding_window_view(a, 2, 2), np.lib.stride_tricks.as_strided(v[:2], (4, 2), (2, 2))
v.byteswap(), z.conj(), m.conjugate() is m, np.require(m.T, 'f4', ['C']), np.isfortran(m.T)
np.concatenate([m, s]), np.concatenate([m, v], None), np.concat((v, [1.5])), np.concatenate(a, -1)
np.concatenate([v, v], out=np.zeros(10)), np.concatenate([v, v], dtype='u1', casting='unsafe')
np.concatenate([m, v])
np.concatenate([m, m], dtype=int)
np.concatenate([])
np.stack([m, m], -1), np.vstack([v, v]), np.hstack([m, m]), np.dstack([v, v]), np.column_stack([v, v])
np.block([[m, m], [v[:3], v[2:]]]), np.append(m, 1), np.append(m, m, 0), np.unstack(m, axis=1)
np.split(a, 2, 2), np.array_split(v, 3), np.split(v, [1, -1, 9]), np.hsplit(m, 3), np.vsplit(m, [1])
np.split(v, 2)
np.array_split(v, 0)
np.split(s, [1])[1].base is s, np.split(v, np.array([3, 1])), np.array_split(e, 2)
np.tile(v, (2, 2)), np.repeat(m, [1, 2], 0), v.repeat(2), np.repeat(3, 2), np.resize(v, (3, 3))
np.delete(m, 1, 1), np.delete(v, [0, -1]), np.delete(v, slice(None, None, 2)), np.delete(v, [])
np.insert(m, 1, [7, 8], 1), np.insert(v, [0, 5], 9), np.insert(v, slice(1, 3), [6, 7])
np.delete(v, 5)
np.pad(m, 1), np.pad(v, (2, 7), 'reflect'), np.pad(m, [(0, 1), (2, 0)], constant_values=(8, 9))
np.pad(v, 2, 'edge'), np.pad(v, 2, 'maximum', stat_length=2), np.trim_zeros(np.array([0, 1, 0]))
np.pad(v, 1, 'edge', constant_values=1)
np.eye(2, 3, 1, 'u1'), np.identity(2), np.tri(2, 3), np.tril(a), np.triu(m, 1), np.diag(v[:2], -1)
np.triu_indices(3, 1), np.tril_indices_from(m), np.diag_indices(2), np.fill_diagonal(m, 9), m
np.linspace(0, 1, 5, retstep=True), np.linspace([0, 4], 8, 4, False, dtype=int, axis=1), np.logspace(0, 2, 3)
np.linspace(0, 1, -1)
np.meshgrid(v, [1.0, 2.0]), np.meshgrid(v, v, v, sparse=True, indexing='ij'), np.indices((2, 1))
np.fromfunction(lambda i, j: i - j, (2, 2)), np.mgrid[:2, 0:1:3j], np.ogrid[1:3, :2], np.s_[1:]
np.r_[v, 0, 1:3], np.c_[v, v], np.r_['0,2', v, v]
"""

SELECTIONS = """
np.take(a, [[0, -1]], 2), v.take(1), v.take([7], mode='wrap'), v.take([]), s.take([0], 1)
v.take(5)
np.put(v, [0, 9], [7.5], 'clip'), v, np.putmask(m, m > 2, [1, 2]), m
np.place(m, m > 2, [1, 2]), m, np.copyto(v, 9, where=v > 3), v
np.copyto(v, 1.5)
np.take_along_axis(m, m.argsort(1), 1), np.put_along_axis(m, np.array([[0], [2]]), 9, 1), m
np.compress([0, 1], m, 0), np.extract(m > 0, m), np.choose([0, 1, 1], m), np.choose(v, [1, 2.5], mode='clip')
np.where(m > 0, m, 0), np.where(v > 1, v, 2), np.where(m), np.where(True, 1, 2.0)
np.where(v, v)
np.choose([2], m)
np.select([v], [v])
np.choose(1, [v, 2]), np.choose([-1], [1, 2], mode="wrap"), np.choose(0, [3]), np.kron(2, e)
np.select([v > 3, v > 1], [v, -v], 7), np.nonzero(a), np.flatnonzero(m), np.argwhere(m), np.argwhere(1)
np.ix_([0, 1], [True, False, True]), np.ravel_multi_index(([1], [2]), (2, 3)), np.unravel_index(5, (2, 3))
np.unravel_index(6, (2, 3))
np.apply_along_axis(np.sort, 1, a), np.apply_along_axis(sum, 0, m)
np.sort(a, 1), np.sort(m, None), np.sort(n), np.sort(s), np.argsort(v, kind='stable'), np.sort(z)
np.sort(v, kind='other')
np.sort(np.array([(2, 1), (1, 2)], 'i4,i4'), order='f1'), np.lexsort((v, v % 2)), v.sort(), v
np.partition(v, 2)[2], v[np.argpartition(v, [0, 4])[[0, 4]]], np.searchsorted([1, 3, 3], 3, 'right')
np.partition(v, 5)
np.unique(a, True, True, True), np.unique(a, axis=2), np.unique(n), tuple(np.unique_counts(v))
np.isin(m, [0, 5]), np.union1d(v, m), np.intersect1d(v, m, return_indices=True)
np.setdiff1d(v, [1]), np.setxor1d(v, [1, 2])
"""

ARITHMETIC = """
np.dot(m, m.T), v.dot(v), np.dot(a, a[0].T), np.dot(2, v), np.inner(m, m), np.vdot(z, z), s.dot(m.T)
np.dot(m, m)
np.dot(m, m.T, out=np.zeros((2, 2), 'f4'))
np.outer(v, m), np.tensordot(a, a, ([0, 2], [0, 2])), np.tensordot(m, m), np.kron(m, v), np.cross(m, m[::-1])
np.clip(v, 2, 4), v.clip(max=2), np.clip(m, min=0), np.clip(v, -10**9, 10**9), np.clip(5, 1, 2.5)
np.round(m / 4, 1), np.round(2.5), (v * 15).round(-1), round(np.float32(1.25), 1), np.fix(m / 2)
np.real(z), np.imag(3), np.iscomplexobj(z), np.isreal(z), np.iscomplex(m), np.real_if_close(z * 0)
np.nan_to_num(n, nan=2), np.nan_to_num(-np.inf), np.isposinf([np.inf, 1]), np.isneginf(v)
np.isclose(m, m + 1e-7), np.isclose(1, 1), np.allclose(n, n), np.allclose(n, n, equal_nan=True)
np.isclose(np.float32(1), 2, atol=0, rtol=0.5 - 1e-12), np.isclose(z, 4, 0, 1), np.isclose(v, 1j)
np.array_equal(v, v[:2]), np.array_equal(n, n, True), np.array_equiv([1, 1], 1), np.array_equal(v, 'a')
[str(np.finfo(t)) + repr(np.finfo(t)) for t in 'fdF'], np.finfo('e').max, np.finfo(1.0).eps
[(str(i), i.min, i.max, i.bits) for i in map(np.iinfo, ('i1', 'u8', int))]
np.iinfo(float)
np.finfo(int)
np.issubdtype('i4', np.integer), np.issubdtype(float, np.float32), np.issubdtype('U3', np.str_)
np.isdtype(v.dtype, 'integral'), np.isdtype(np.float32, ('bool', np.float64))
np.isdtype('f4', 'numeric')
[np.isscalar(x) for x in (1, 'a', v[0], v, np.array(1), None)], np.iterable(np.array(1))
[str(np.min_scalar_type(x)) for x in (0, -129, 2**40, 1.5, 1e39, 1j, v)], np.common_type(v, z)
[str(np.min_scalar_type(x)) for x in (np.float16(65504), complex('inf'), np.array(1e300, '>f8'), np.nan, True, 2**70)]
np.array([2**60, -1]).astype('f8', casting='same_value'), n.astype('f2', casting='same_value')
np.array([2**53 + 1]).astype('f8', casting='same_value')
m.astype('u1', casting='same_value')
np.__array_api_version__, v.__array_namespace__() is np, np.__array_namespace_info__().capabilities()
list(np.__array_namespace_info__().dtypes(kind='integral'))
"""

PRINTING = """
repr(a), str(m), repr(s), repr(v[0]), str(np.array('a')), repr(e), repr(np.array([[1], 'a'], object))
np.array2string(m / 3, precision=2, separator=', ', prefix='x = '), np.array_repr(a, 20), np.array_str(m / 7, None, 1)
np.array2string(v, formatter={'int': hex}), np.array2string(m, formatter={'all': str, 'int': hex})
np.array2string(a, threshold=5, edgeitems=1, sign='+'), np.array2string(m, floatmode='fixed')
np.set_printoptions(sign='?')
np.binary_repr(-5), np.binary_repr(-8, 4), np.binary_repr(v[0], 5), np.base_repr(-255, 16, 1), np.base_repr(0)
np.binary_repr(-9, 4)
np.datetime_as_string(np.array(['2020-01-02T03', 'NaT'], 'M8[h]'), 'D'), np.datetime_as_string(np.datetime64(1, 's'))
np.printoptions(precision=2, nanstr='?')(lambda: (repr(n / 3), np.get_printoptions()))(), repr(n / 3)
np.format_float_positional(np.float32(0.1), 12, False), np.format_float_positional(1.0, trim='-', pad_left=3)
np.format_float_scientific(np.float16(1234), exp_digits=3), np.format_float_scientific(0.25, 1, sign=True)
"""

ITERATORS = """
list(np.ndindex(2, 2)), list(np.ndindex(())), list(np.ndenumerate(m.T)), list(np.broadcast(m, [[1], [2]]))
(b := np.broadcast(m, 1)).shape, b.size, b.numiter, next(b), b.index
list(np.nditer(a.T)), list(np.nditer(m, order='F')), list(np.nditer([m, v[:3]])), list(np.nditer(np.array(1)))
list(np.nditer(a[:, ::-1, :2], ['external_loop'])), list(np.nditer(m.T, ['external_loop']))
[(it.multi_index, it.index, x) for it in [np.nditer(m[::-1].T, ['multi_index', 'c_index'])] for x in it]
[x.copy() for x in np.nditer(m, ['external_loop', 'buffered'], op_dtypes='c16', order='F', buffersize=4)]
np.nditer(v, op_dtypes='f8')
np.nditer(m, ['buffered'], op_dtypes='i4')
np.nditer(e)
(it := np.nditer(a, ["multi_index"])).remove_axis(2), it.shape, list(it), list(np.nditer(3, op_dtypes="f8"))
np.nditer([m, np.zeros(3)], op_flags=[['readonly'], ['readwrite']])
[x.__imul__(2).item() for x in np.nditer(m, op_flags=['readwrite'])], m
[x.__iadd__(1).item() for x in np.nditer(v, ['buffered'], ['readwrite'], 'f8', casting='unsafe', buffersize=2)], v
(it := np.nditer([m.T, None])).shape, [y.fill(x * x) for x, y in it], it.operands[1], it.operands[1].strides
(t := np.zeros(2)).ndim, [y.__iadd__(x).item() for x, y in np.nditer([m, t], ['reduce_ok'], [['readonly'], ['readwrite']], op_axes=[None, [0, -1]])], t
"""


def without_strides(description):
    """The layout of a new array is not part of a routine's contract."""
    if isinstance(description, tuple) and len(description) == 5:
        description = description[:3] + description[4:]
    if isinstance(description, tuple | list):
        return [without_strides(part) for part in description]
    return description


GROUPS = REDUCTIONS, SHAPES, SELECTIONS, ARITHMETIC, PRINTING, ITERATORS


@pytest.mark.parametrize("code", [code for group in GROUPS for code in lines(group)])
def test_agrees_with_numpy(code):
    def work(module):
        names = {"np": module}
        exec(SETUP, names)
        return eval(code, names)

    expected = outcome(work, numpy)
    assert expected[-1] not in ("NameError", "SyntaxError")
    # Only a line with one call is there to raise.
    assert expected[0] != "raised" or not isinstance(ast.parse(code, mode="eval").body, ast.Tuple)
    assert without_strides(outcome(work, strida)) == without_strides(expected)


def shared_functions():
    for name in dir(strida):
        is_in_python = inspect.isfunction(inspect.unwrap(getattr(strida, name)))
        # NumPy's signatures of these two hide their parameters.
        is_comparable = name in numpy.__all__ and name not in ("arange", "printoptions")
        if (is_in_python or name in ("dot", "flip")) and is_comparable:
            yield name


@pytest.mark.parametrize("name", list(shared_functions()))
def test_parameters_have_numpys_names_and_order(name):
    ours = list(inspect.signature(getattr(strida, name)).parameters)
    try:
        theirs = list(inspect.signature(getattr(numpy, name)).parameters)
    except ValueError:
        pytest.skip("this NumPy does not give the signature")
    assert ours[: len(theirs)] == theirs


def test_as_strided_stays_inside_the_owner():
    with pytest.raises(ValueError, match="out of bounds"):
        strida.lib.stride_tricks.as_strided(strida.arange(4), (5,), (8,))


def test_numpys_functions_land_here():
    x = strida.arange(6.0).reshape(2, 3)
    for call in ("concatenate([x, x])", "sum(x, 0)", "where(x > 1, x, 0)", "zeros_like(x)"):
        through, own = (eval(f"np.{call}", {"np": np, "x": x}) for np in (numpy, strida))
        assert type(through) is strida.ndarray and describe(through) == describe(own)


def test_other_classes_take_functions_over():
    class Taker:
        def __array_function__(self, func, types, args, kwargs):
            return NotImplemented if func is strida.sort else (func, types, len(args), kwargs)

    taker, x = Taker(), strida.ones(2)
    types = (strida.ndarray, Taker)
    assert strida.concatenate([x, taker], axis=0) == (strida.concatenate, types, 1, {"axis": 0})
    assert strida.sum(x, out=taker)[0] is strida.sum
    assert strida.zeros_like(taker)[0] is strida.zeros_like
    assert strida.block([[x], [taker]])[0] is strida.block
    with pytest.raises(TypeError, match="no implementation found for 'strida.sort'"):
        strida.sort(taker)


def test_assertions_fail_when_they_should():
    check = strida.testing
    check.assert_equal({"a": [strida.array([1.0, strida.nan])]}, {"a": [[1, float("nan")]]})
    check.assert_allclose([1.0], [1 + 1e-9])
    for failing in (check.assert_equal, check.assert_allclose, check.assert_array_less):
        for other in ([1, 3], [1, 2, 3]):
            with pytest.raises(AssertionError):
                failing(strida.array([1, 2]), other)
