"""The quick ways with scalars, indices, lists and reductions agree with NumPy, also at their edges."""
# ruff: noqa: E501

import gc
import inspect
import itertools
import operator
import pickle
import weakref

import numpy
import pytest
import strida
from oracle import assert_same, assert_same_code, lines, outcome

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


NUMBERS = "bool int8 uint8 int32 uint32 int64 uint64 float16 float32 float64 complex64 complex128"


def test_scalars_of_any_two_classes():
    """There are more pairs than the table of remembered loops holds, and each is met twice."""
    operators = [getattr(operator, name) for name in ("add", "mul", "truediv", "rshift", "eq")]
    for a, b, op in list(itertools.product(NUMBERS.split(), NUMBERS.split(), operators)) * 2:
        assert_same(lambda np, a=a, b=b, op=op: op(getattr(np, a)(100), getattr(np, b)(2)))


@pytest.mark.parametrize("name", ["float64", "float32", "float16", "int8", "uint64"])
def test_a_ufunc_gives_for_scalars_what_it_gives_for_arrays(name):
    for ufunc in (getattr(strida, key) for key in dir(strida)):
        if not isinstance(ufunc, strida.ufunc) or ufunc.nout > 1 or ufunc.signature:
            continue
        for values in zip(edges(name), edges(name)[::-1], edges(name), strict=True):
            scalars = [getattr(strida, name)(value) for value in values[: ufunc.nin]]
            assert outcome(lambda _, f=ufunc, x=scalars: f(*x), strida) == outcome(
                lambda _, f=ufunc, x=scalars: f(*map(strida.asarray, x)), strida
            ), (ufunc, values)


@pytest.mark.parametrize("name", ["float16", "complex64", "complex128"])
def test_a_power_of_scalars_is_that_of_arrays(name):
    for a, b in itertools.product(edges("float16"), [0, 2, -1, 0.5, 70, 1000]):
        base = getattr(strida, name)(a)
        assert outcome(lambda np, x=base, n=b: np.power(x, n), strida) == outcome(
            lambda np, x=base, n=b: np.power(np.asarray([x]), n)[0], strida
        ), (a, b)


def test_a_flag_from_elsewhere_is_not_reported_for_scalars():
    large = 1e308
    with strida.errstate(all="raise"):
        assert large * 10 == float("inf")
        assert strida.float64(1) - strida.float64(1) == 0
        assert large * 10 == float("inf")
        assert strida.complex128(1j) * strida.complex128(1j) == -1


def test_a_loop_over_objects_does_not_report_the_flags_of_their_operators():
    objects = strida.array([strida.float64("nan"), strida.float64(1e308)], object)
    with strida.errstate(all="raise"):
        assert (objects < strida.array([strida.float64(1)], object)).tolist() == [False, False]
    with pytest.warns(RuntimeWarning) as caught:
        objects * objects
    assert [str(one.message) for one in caught] == ["overflow encountered in scalar multiply"]


@pytest.mark.parametrize("dtype", ["u1", "i4", "f4", "f8", "c16"])
def test_an_operator_in_place_does_each_element_once(dtype):
    for length in range(140):
        ours, theirs = (np.arange(length + 2).astype(dtype) for np in (strida, numpy))
        for a in ours, theirs:
            a[1:-1] += 3
            a[1:-1] *= a[1:-1]
        assert ours.tolist() == theirs.tolist()


@pytest.mark.parametrize("dtype", ["?", "i1", "i8", "f4", "c16"])
def test_a_lone_dot_product_with_any_strides(dtype):
    def work(np, length, step):
        a = (np.arange(120) % 7 * (1 + 2j if dtype == "c16" else 1)).astype(dtype)
        left, right = a[::step][:length], a[5 : 5 + length]
        return np.dot(left, right), right @ left, np.vecdot(left, right)

    for length, step in itertools.product([*range(19), 39], [1, -1, 3]):
        assert_same(lambda np, length=length, step=step: work(np, length, step))


@pytest.mark.parametrize("name", NUMBERS.split() + ["longlong"])
def test_numpys_values_are_read_as_ours(name):
    ours, theirs = strida.arange(1, 4).astype(name), numpy.arange(1, 4).astype(name)
    for values in theirs, theirs[::-1], theirs[1], theirs.astype(theirs.dtype.newbyteorder()):
        own = strida.array(values.tolist(), name)[()]
        for use in (
            lambda x: ours * x,
            lambda x: x * ours,
            lambda x: strida.add(x, x),
            lambda x: strida.dot(x, ours),
            lambda x: operator.imul(ours.copy(), x),
            lambda x: (a := ours.copy(), operator.setitem(a, slice(None), x)),
            lambda x: strida.arange(5)[x],
        ):
            assert outcome(use, values) == outcome(use, own)
    assert type(ours[1] * theirs[1]) is type(theirs[1] * ours[1]) is type(ours[1])
    assert outcome(lambda x: theirs * x, ours[1]) == outcome(lambda x: theirs * x, theirs[1])
    assert type(theirs * ours[1]) is numpy.ndarray


def test_numpys_array_is_written_in_place_unless_it_is_read_only():
    theirs = original = numpy.ones(3)
    theirs += strida.arange(3)
    assert theirs is original and strida.negative(theirs, theirs) is theirs
    assert theirs.tolist() == [-1, -2, -3]
    theirs.flags.writeable = False
    assert not strida.asarray(theirs).flags.writeable
    with pytest.raises(ValueError, match="read-only"):
        strida.add(strida.ones(3), 1, out=theirs)


@pytest.mark.parametrize("function", [strida.dot, strida.flip, strida.max, strida.hstack])
def test_a_dispatched_function_behaves_as_a_function(function):
    assert pickle.loads(pickle.dumps(function)) is function is getattr(strida, function.__name__)
    assert inspect.isroutine(function) and function.__doc__ and function.__module__ == "strida"
    holder = type("Holder", (), {"method": function})
    assert holder.method is function and holder().method.__func__ is function


CODE = """
m = np.arange(6).reshape(2, 3); np.flip(m), np.flip(m, -1), np.flip(m, [1, 0]), np.flip(m, ()), np.flip(m[:0]), np.flip(3.5), np.flip([1, 2], np.int8(0)), np.flip(m, {1}), np.flip(m, np.array(1))
np.flip(np.ones((2, 3)), (0, 0))
np.flip(np.ones((2, 3)), 2)
np.flip(np.ones((2, 3)), 1.0)
np.uint64(1) + (2**64 - 2), np.uint32(0) + (2**32 - 1), np.int32(0) + -2**31, np.int64(1) + 2**30, np.int64(1) + (2**30 - 1), np.int8(1) + 0
np.uint32(0) + 2**32
np.int32(0) + (-2**31 - 1)
a = np.arange(24).reshape(2, 3, 4); a[np.uint8(1), np.int32(-1), np.uint64(2)], a[np.int8(1):, :np.uint32(2)], a[..., ::np.int16(-2)], a[1, -9:9, 2**70:], a[:, :, True:]
np.arange(3)[::-2**63], np.arange(3)[np.uint64(2**63):], np.arange(3)[-2**63:2**63-1]
np.arange(3)[1.0:]
np.arange(3)[::np.int8(0)]
a = np.arange(4).reshape(2, 2); a[:] = a.T; b = np.arange(4.0); b[:] = b.view('i8'); b[:2] = b[:1]; a, b
bool(np.float32(-0.0)), bool(np.float64('nan')), bool(np.uint64(2**63)), bool(np.int8(0)), bool(np.True_), bool(np.False_)
np.ldexp(1, 2), np.sqrt(4), np.sqrt(-4 + 0j), np.add(1, 2.0), np.add(True, True), np.negative(2**63), np.logical_and(0.5, 2)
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
