"""NumPy's masked arrays and matrices mean beside our arrays what they mean beside NumPy's."""

import inspect
import operator

import numpy
import pytest
import strida
from oracle import lines, public_class

pytestmark = pytest.mark.filterwarnings("ignore")


class Tagged(numpy.ndarray):
    def __add__(self, other):
        return "left" if type(other) is numpy.ndarray else NotImplemented

    def __radd__(self, other):
        return "right" if type(other) is numpy.ndarray else NotImplemented


def subclasses():
    values = numpy.array([[3.0, -999.0], [0.5, 8.0]])
    return numpy.ma.masked_equal(values, -999.0), numpy.matrix(values), values.view(Tagged)


def told(value):
    if isinstance(value, tuple | list):
        return [told(item) for item in value]
    if isinstance(value, strida.ndarray | strida.generic):
        value = numpy.asarray(value)[() if isinstance(value, strida.generic) else ...]
    return type(value).__name__, repr(value)


def assert_same(work):
    def outcome(np, place):
        try:
            return told(work(np, subclasses()[place], np.array([[1.0, 0.0], [2.0, 4.0]])))
        except Exception as error:
            assert not isinstance(error, NameError)
            return public_class(error)

    for place in range(3):
        assert outcome(strida, place) == outcome(numpy, place)


def takes(name, count):
    """Whether the function is one of arrays, and needs this many arguments."""
    function = getattr(strida, name)
    if isinstance(function, strida.ufunc):
        return function.nin == count
    # NumPy's own `dstack` of a bare matrix corrupts its memory.
    if not hasattr(function, "_implementation") or name.startswith(("save", "empty", "dstack")):
        return False
    parameters = inspect.signature(function).parameters.values()
    needed = [x for x in parameters if x.default is x.empty and x.kind is not x.VAR_KEYWORD]
    return len(needed) == count


@pytest.mark.parametrize("name", [name for name in dir(strida) if takes(name, 1)])
def test_a_function_of_one_array(name):
    assert_same(lambda np, x, a: getattr(np, name)(x))


@pytest.mark.parametrize("name", [name for name in dir(strida) if takes(name, 2)])
def test_a_function_of_two_arrays(name):
    assert_same(lambda np, x, a: getattr(np, name)(x, a))
    assert_same(lambda np, x, a: getattr(np, name)(a, x))
    # NumPy does not show us the second argument of these, and a table is none for them anyway.
    if name not in ("argpartition", "partition", "repeat", "resize"):
        assert_same(lambda np, x, a: getattr(numpy, name)(a, x))


@pytest.mark.parametrize(
    "name", "add sub mul truediv floordiv mod pow matmul eq lt iadd imul itruediv".split()
)
def test_an_operator(name):
    apply = getattr(operator, name)
    assert_same(lambda np, x, a: apply(a, x))
    assert_same(lambda np, x, a: apply(x, a))
    if name not in ("add", "iadd"):
        assert_same(lambda np, x, a: apply(np.float32(0), x))
        assert_same(lambda np, x, a: apply(x, np.int64(2)))


@pytest.mark.parametrize(
    "code",
    lines("""
    np.concatenate([a, x]), np.vstack((x, a)), np.block([[a, x]]), np.stack([a, x], axis=1)
    numpy.concatenate([a, x]), numpy.average(x, weights=a), numpy.average(a, 0, x)
    np.average(x, 0, a, True), np.average(a, weights=x)
    np.quantile(x, np.float64(0.5)), np.sum(x, dtype=np.float32), np.std(x, axis=0, ddof=1)
    np.add.reduce(x), np.multiply.outer(a, x), np.maximum.accumulate(x)
    np.clip(a, x, 2), a.clip(x, 2), a.clip(x), np.where(a > 0, x, a)
    a.dot(x), divmod(a, x)
    np.add(x, 1, out=a) is a, np.cumsum(x, 0, None, a) is a, a
    np.add(a, a, out=x) is x, x
    np.asanyarray(x) is x, np.asanyarray(x, 'f4'), np.array(x, subok=True, ndmin=2), np.require(x)
    np.asarray(x), np.array([x, a])
    np.vectorize(abs)(x), np.frompyfunc(abs, 1, 1)(x)
    np.apply_along_axis(np.sum, 0, x), np.einsum('ij,ij->i', a, x)
    np.lib.stride_tricks.sliding_window_view(x, (2, 1), subok=True)
    np.testing.assert_array_equal(x, np.array([[3, 0], [0.5, 8]]))
    np.testing.assert_allclose(a, desired=x)
    [float(item) for item in np.nditer(x)]
    """),
)
def test_other_calls(code):
    assert_same(lambda np, x, a: eval(code, {"np": np, "numpy": numpy, "x": x, "a": a}))


def test_our_error_state_holds_in_a_call_that_is_handed_over():
    with strida.errstate(divide="raise"), pytest.raises(FloatingPointError):
        strida.divide(numpy.matrix([[1.0]]), 0)


@pytest.mark.parametrize("save", [strida.save, strida.savez, strida.savetxt])
def test_masked_elements_are_not_saved_as_data(save, tmp_path):
    masked, matrix, _ = subclasses()
    with pytest.raises(TypeError, match="mask"):
        save(tmp_path / "a", masked)
    assert not list(tmp_path.iterdir())
    save(tmp_path / "a", matrix)
    assert len(list(tmp_path.iterdir())) == 1
