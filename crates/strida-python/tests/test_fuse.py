"""A fused function gives what the plain one gives."""

import collections
import ctypes
import types
import warnings

import numpy
import pytest
import strida as np
from oracle import describe, outcome
from strida import _strida


@pytest.fixture(autouse=True)
def small_arrays_fuse():
    """Nothing is fused across statements while a warning would raise."""
    fewest = _strida._defer_from(0)
    with warnings.catch_warnings():
        warnings.resetwarnings()
        yield
    _strida._defer_from(fewest)


def updating(a, b):
    t = a * 2
    t += b
    return t


FUNCTIONS = [
    lambda a, b: np.sqrt(a * a + b * b) - 1,
    lambda a, b: (np.where(a > 2, a, -b), a // 2, b),
    lambda a, b: divmod(a + 1, b + 2),
    lambda a, b: ((a - b) ** 2).sum(axis=1),
    lambda a, b: np.exp(a - np.max(a + b, axis=0, keepdims=True)),
    lambda a, b: (a * 1.5).astype("i2").clip(1, 4) + np.clip(b, 0, 1),
    lambda a, b: (a + 1)[::-1] @ (b * 2) + len(a) + a.shape[1],
    lambda a, b: np.sort(-a) * np.fuse(lambda x: x + 1)(b),
    lambda a, b: a[0, 0] + (b + 1).mean(),
    updating,
]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_results_are_unchanged(function):
    a, b = np.arange(6, dtype="f4").reshape(2, 3), np.array([3, 1, 2], "i1")
    assert describe(np.fuse(function)(a, b)) == describe(function(a, b))


def test_the_steps_share_one_program():
    text = np.fuse(FUNCTIONS[0]).explain(np.ones(4), np.ones(4))
    assert all(name in text for name in ("multiply", "add", "sqrt", "subtract"))


def test_arguments_can_be_written():
    a = np.ones(2)
    assert np.fuse(lambda a: a.__iadd__(a * 2))(a) is a and a.tolist() == [3, 3]


def test_numpys_arrays_are_fused_without_a_copy_and_come_back():
    def step(grid, rate):
        change = rate * (grid[2:] + grid[:-2])
        total = numpy.where(change > 1, numpy.sqrt(change), 0) + 1
        return total, {"same": grid, "sum": total.sum()}

    def update(grid, other):
        grid[1:] += other[:-1] * 2 + 1

    grid, fused = numpy.arange(9.0), np.fuse(step)
    (total, rest), expected = fused(grid, rate=0.5), step(grid, 0.5)
    assert type(total) is numpy.ndarray and type(rest["sum"]) is numpy.float64
    assert describe([total, rest["sum"]]) == describe([expected[0], expected[1]["sum"]])
    assert rest["same"] is grid
    first = fused.explain(grid, 0.5).split("pass 0")[1]
    assert all(name in first for name in ("multiply", "greater", "sqrt", "where"))
    np.fuse(update)(grid, numpy.ones(9))
    assert grid.tolist() == [0, *range(4, 12)]


def test_numpys_arrays_obey_numpys_error_state():
    with numpy.errstate(divide="raise"), pytest.raises(FloatingPointError):
        np.fuse(lambda a: 1 / a + 1)(numpy.zeros(2))


def test_a_loop_stays_fused_and_bounded():
    def series(x):
        total = x * 0
        for power in range(500):
            total = total * x + power
        return total

    x = np.linspace(0, 0.5, 7)
    assert describe(np.fuse(series)(x)) == describe(series(x))
    # A graph has up to 200 of the 1000 steps, and takes one or two passes.
    assert 5 <= np.fuse(series).explain(x).count("pass ") <= 11


def test_errors_are_the_usual_ones():
    with pytest.raises(ValueError, match="broadcast"):
        np.fuse(lambda a, b: a + b)(np.ones(2), np.ones(3))
    with pytest.warns(RuntimeWarning, match="divide"):
        np.fuse(lambda a: 1 / a + 1)(np.zeros(2))


Pair = collections.namedtuple("Pair", "low high")

# The body of a function of `a`. `same` is the array that is passed as `a`, and `box` is an object.
BODIES = [
    "t = a + 1; v = t[0]; v *= 3; return t",
    "t = a + 1; v = t[0]; t *= 3; return v",
    "t = a + 1; u = t * 2; t.T[0] = 9; return t, u",
    "t = a + 1; u = t * 2; t.reshape(-1).fill(0); return t, u",
    "t = a + 1; u = t * 2; np.copyto(t, 5); return t + u",
    "t = a + 1; u = t * 2; np.add.at(t, 0, 1); np.negative(t, out=t); return t + u",
    "t = a + 1; u = t; t += 2; t **= 2; return u",
    "t = -a; u = t * 2; t.sort(); return t, u",
    "t = a + 1; n = numpy.asarray(t); u = t * 2; n[:] = 0; return t, u",
    "t = a.T + 1; t += a.reshape(3, 2) * np.ones_like(a.T, order='C'); return t",
    "t = a.astype('i4'); t += 0.5; return t",
    "t = a[0] * 2; t += a; return t",
    "t = a * 2; same[...] = 7; return t + a",
    "t = a * 2; same[0, 0] = 7.0; return t + a",
    "t = a * 2; same.flat[1] = 7; return t",
    "t = a * 2; np.multiply(same, 0, out=same); return t",
    "t = a * 2; numpy.asarray(same)[0] = 7; return t",
    "t = a * 2; memoryview(same)[0, 0] = 7; return t",
    "t = a * 2; same.resize(3, 2); return t",
    "w = [1, 2, 3]; t = a * w; w[0] = 9; return t",
    "w = numpy.ones(3); t = a * w; w[0] = 9; return t",
    "w = np.zeros((2, 3)); w += a * 2; t = a + w; w += 1; return t, w",
    "w = np.zeros_like(a); t = a + w; w[0] = 4; return t + w",
    "box.kept = a * 2; return 0",
    "return Pair(a - 1, [a + 1, {'x': a}])",
    "return a * 2 if isinstance(a, np.ndarray) else None",
    "return repr(a + 1), f'{a * 2}', 4 in a * 2, [float(x) for x in a[0] * 2]",
    "return a == 'text', a * numpy.ma.masked_equal([1, 2, 3], 2)[0]",
    "return bytes(a.astype('i4'))",
    "1 / (a - a); return a",
    "a + a[:, :2]; return a",
    "t = 1 / (a - a)\n with np.errstate(all='ignore'): return t[0]",
    "t = a - a\n with np.errstate(all='ignore'): u = 1 / t\n return u + 1",
    "t = a - a\n with np.errstate(divide='raise'): u = 1 / t\n return u + 1",
    "t = 1 / (a - a)\n with np.errstate(all='raise'): return t.max()",
    "with warnings.catch_warnings(action='ignore'): t = 1 / (a - a)\n return t",
    "try: t = a + a.T\n except ValueError: t = -a\n return t",
    "return a.astype('u1') + 300",
    "return (a * 1j).astype('f8'), a.astype('f4', copy=False)",
    "return (a > 2) ** 2, (-a * 0) ** 0.5, (a * 1j - 9) ** 0.5, (a * 1j) ** -1, 2**a",
    "return a.astype('i1') ** -1",
]


@pytest.mark.parametrize("body", BODIES)
def test_a_function_does_what_it_does_undecorated(body):
    def work(decorate):
        same, box = np.array([[1.0, 2, 3], [4, 5, 6]]), types.SimpleNamespace(kept=0)
        names = {"np": np, "numpy": numpy, "warnings": warnings, "Pair": Pair}
        names |= {"same": same, "box": box}
        exec(f"def function(a):\n {body}", names)
        result = decorate(names["function"])(same)
        before = describe(result), describe(same)
        same += 100
        return repr(before), np.array(box.kept)

    expected = outcome(work, lambda function: function)
    assert expected[-1] not in ("NameError", "SyntaxError", "AttributeError")
    assert outcome(work, np.fuse) == expected


@pytest.mark.parametrize("dtype", ["?", "i1", "u8", "f2", "f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("exponent", [2, 2.0, -1, 0.5, 3, True, np.float32(0.5), np.int8(2)])
def test_a_power_has_the_same_bits(dtype, exponent):
    a = np.array([-0.0, 3, 7, 1.1, 101]).astype(dtype)

    def powers(a):
        t = a * 1
        t **= exponent
        return t

    for function in (lambda a: a**exponent, lambda a: (-1 * a) ** exponent, powers):
        assert outcome(np.fuse(function), a) == outcome(function, a)


def test_an_error_is_raised_where_the_function_can_catch_it():
    @np.fuse
    def guarded(a):
        try:
            return 1 / a
        except FloatingPointError:
            return a + 5

    with np.errstate(divide="raise"):
        assert guarded(np.zeros(2)).tolist() == [5, 5]


def test_a_list_that_is_passed_is_the_callers():
    seen = []
    np.fuse(lambda a, log: log.append(a.shape))(np.ones(2), seen)
    assert seen == [(2,)]


def test_updates_and_powers_still_fuse():
    def function(a, b):
        t = a**2
        t += b * np.float32(2) / numpy.sqrt(2)
        return np.where(t > 1, t, 0).clip(0, 9).astype("f4")

    text = np.fuse(function).explain(np.ones(4), np.ones(4))
    assert all(name in text for name in ("square", "add", "multiply", "where", "clip"))


@pytest.mark.parametrize(
    "share",
    [
        "other = numpy.ones(4); a = np.asarray(other)[1:]",
        "a = np.ones(4); other = numpy.asarray(a[::-1])",
        "a = np.ones(4); other = memoryview(a); a = a[1:]",
        "a = np.ones(4); other = numpy.from_dlpack(a)",
        "a = np.ones(4); other = (ctypes.c_double * 4).from_address(a.ctypes.data)",
    ],
)
def test_memory_that_another_library_can_write_is_not_read_late(share):
    names = {"np": np, "numpy": numpy, "ctypes": ctypes}
    exec(share, names)

    @np.fuse
    def doubled(a):
        result = a * 2
        names["other"][2] = 7.0
        return result

    assert set(doubled(names["a"]).tolist()) == {2}


def test_an_array_fuses_again_once_its_export_is_gone():
    @np.fuse
    def twice(a, log):
        doubled = a * 2
        log.append(0)
        return doubled + 1

    a = np.ones(4)
    with memoryview(a):
        assert "multiply" not in twice.explain(a, [])
    for fusable in (a, np.lib.stride_tricks.sliding_window_view(a, 2)):
        text = twice.explain(fusable, [])
        assert "multiply" in text and text.count("pass ") == 1
