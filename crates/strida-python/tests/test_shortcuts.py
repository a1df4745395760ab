"""The quick ways with scalars, indices, lists and reductions agree with NumPy, also at their edges."""
# ruff: noqa: E501

import gc
import itertools
import operator
import weakref

import numpy
import pytest
import strida
from oracle import assert_same, assert_same_code, lines

BINARY = "add sub mul truediv floordiv mod and_ or_ xor lt eq ge"


def edges(name):
    if name[0] == "f":
        info = numpy.finfo(name)
        values = [0.0, -0.0, 1.5, -3.0, info.max, info.tiny, info.smallest_subnormal, "inf", "nan"]
        return [float(value) for value in values]
    info = numpy.iinfo(name)
    return sorted({0, 2, 7, max(info.min, -1), max(info.min, -7), info.min, info.max})


@pytest.mark.parametrize("name", ["float64", "float32", "int64", "int8", "uint8", "uint64"])
@pytest.mark.parametrize("op", BINARY.split())
def test_operators_of_scalars(name, op):
    def work(np, a, b):
        # NumPy's floor division underflows in a quotient that it then throws away.
        with np.errstate(under="ignore" if op == "floordiv" else "warn"):
            return getattr(operator, op)(getattr(np, name)(a), b(np))

    others = [lambda np, b=b: getattr(np, name)(b) for b in edges(name)]
    others += [lambda np, b=b: b for b in (3, -1, 2**40 + 1, 2**63, 0.1, 1e300)]
    others += [lambda np: np.int64(2**53 + 1), lambda np: np.float64(0.1)]
    for a, b in itertools.product(edges(name), others):
        assert_same(lambda np, a=a, b=b: work(np, a, b))


@pytest.mark.parametrize("name", ["float64", "float32", "int64", "int8", "uint8", "uint64"])
def test_conversions_and_unary_operators_of_scalars(name):
    for value, use in itertools.product(edges(name), [operator.neg, int, float, lambda x: 5 - x]):
        assert_same(lambda np, value=value, use=use: use(getattr(np, name)(value)))


CODE = """
np.float32(1.1) ** 2, np.int8(11) ** 2, np.float64(-0.0) ** 2, np.uint8(3).item(), np.float32(1.1).item(0)
np.float64(1e200) ** 2
pow(np.int64(3), 2, 5)
np.float64(1) + 10**400
np.int8(300)
np.float32(1e300)
{np.float64(2): 1}[2], hash(np.int8(-1)), hash(np.float32(0.5))
m = np.arange(12).reshape(3, 4); m[1, 2], m[-3, -4], m[np.int64(1), 2], m[1], m[-1, ::-2], m[None, ..., 1], m[2:0, 1], m[()], m[1, 2, ...], m[1, None, 2]
np.arange(12).reshape(3, 4)[1, 4]
np.arange(12).reshape(3, 4)[-4, :]
np.arange(12).reshape(3, 4)[0, 0, 0]
np.arange(12).reshape(3, 4)[..., ...]
np.arange(3)[::0]
np.array(1)[()], np.array(1)[None, ...], np.arange(3)[True], np.arange(6)[np.array([[1], [-1]])]
np.array(1)[:]
len(np.array(1))
a = np.zeros(3, '>f4'); a[0] = 1.5; a[1] = 2; a[2] = np.float32(3); a
a = np.zeros(2, 'u1'); a[0] = 256; a
a = np.zeros(2, 'f4'); a[0] = 1e300; a[1] = 2**40 + 1; a
a = np.broadcast_to(1.0, 2); a[0] = 2.0; a
a = np.zeros(2); op.delitem(a, 0)
a = np.arange(6); a[1:] = a[:-1]; a[:2] = a[4, ...]; a[4:] = np.int8(9); a
a = np.arange(6.0); a[:-1] = a[1:]; a[:] = a; a[2:2] = 1; a
np.array([1, 2.5]), np.array([(1, 2), [3, 4]]), np.array([np.int64(1), np.float64(2)]), np.array([1, 2**63]), np.array([1, True]), np.array([[], []])
np.array([1, 2], 'f4'), np.array([1.9], 'i2'), np.array([[1, 2], [3, 4]], order='F'), np.array([1.0, np.float32(2)]), np.array(3)
np.array([[1, 2], [3]])
np.array([1, [2]])
np.array([[1], 2])
np.array([1, 300], 'u1')
np.array([1], copy=False)
np.zeros((2, 3), 'c8', 'F'), np.zeros(()), np.zeros((0, 2), bool), np.zeros(np.int64(2)), np.arange(7, 1, 2), np.arange(-3, 4, 3)
np.zeros((2, -1))
np.zeros((True, 2))
m = np.arange(12).reshape(3, 4); m.reshape(2, -1), m.reshape((1, 12, 1)), m.T.reshape(2, 6), m.T.reshape(4, 3, 1), m[:0].reshape(4, 0), m.T.ravel(), m[:1].ravel(), m[::-1, ::2].tolist()
np.arange(12).reshape(5, -1)
np.arange(12).reshape(24, -1)
np.arange(32).reshape((2,) * 5)[1, ::-1], np.arange(32).reshape((2,) * 5).T[1], np.ones(1).reshape(()), np.ones(()).reshape(-1), np.ones(()).T
m = np.arange(24).reshape(2, 3, 4); [(v.flags.c_contiguous, v.flags.f_contiguous) for v in (m.T, m[1], m[:, 1], m[:1, 1], m.T[:, :, 0], m[1, 1:2, :1], m[::-1])]
m = np.zeros(41, 'u1')[1:].view('f4').reshape(2, 5); m.T.flags.aligned, m[0].flags.aligned, np.zeros((2, 2)).T.flags.aligned
np.arange(12).reshape(-1, -1)
np.arange(12).reshape(2**62, 4, 3)
m = np.arange(12, dtype='i1').reshape(3, 4); m.sum(), m.sum(-1), m.max(0, None, True), m.prod(axis=1, keepdims=True), m.any(0), m.all(dtype=object), m.min(initial=-1), np.add.reduce(m), m.cumsum()
np.ones(2).sum(1)
np.ones(2).sum(0, axis=0)
np.ones(2).sum(nonsense=1)
np.ones(0).max()
np.sqrt(2.25), np.add(1.5, 2.0), np.add(np.int8(1), 2), np.ones(2, 'f4') * np.float64(2), np.ones(2, 'f4') * 2.0, np.add(np.int8(100), np.int8(100))
"""


@pytest.mark.parametrize("code", lines(CODE))
def test_as_numpy_does(code):
    assert_same_code(code)


def test_an_array_that_reuses_the_memory_of_a_dead_one_starts_afresh():
    base, died = strida.arange(4.0), []
    watched = base[1:]
    reference = weakref.ref(watched, died.append)
    watched.flags.writeable = False
    del watched
    views = [base[1:] for _ in range(100)]
    gc.collect()
    assert died == [reference] and reference() is None
    assert all(view.flags.writeable and not weakref.getweakrefcount(view) for view in views)
    owner = weakref.ref(base)
    del base
    assert views[0].tolist() == [1, 2, 3]
    del views
    assert owner() is None
