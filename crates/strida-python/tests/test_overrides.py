import operator

import numpy
import pytest
import strida
from oracle import assert_same


class Recorder:
    def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
        return (
            ufunc.__name__,
            method,
            len(inputs),
            {k: type(v) for k, v in sorted(keywords.items())},
        )


@pytest.mark.parametrize(
    "call",
    [
        lambda np, x: np.divmod(1, 2, None, x),
        lambda np, x: np.add(1, 2, out=(None,), where=x),
        lambda np, x: np.add.reduce(x, 0, None, None, True),
        lambda np, x: np.add.reduceat(x, [0], axis=0),
        lambda np, x: np.add.outer(1, x),
        lambda np, x: np.negative.at(x, [0]),
        lambda np, x: np.float32(1) * x,
        lambda np, x: operator.iadd(np.ones(1), x),
    ],
)
def test_an_override_gets_normalised_arguments(call):
    assert_same(lambda np: call(np, Recorder()))


def test_subclasses_are_asked_first_and_all_may_decline():
    class Base:
        def __array_ufunc__(self, *args, **keywords):
            asked.append(type(self).__name__)
            return NotImplemented

    class Derived(Base):
        pass

    asked = []
    with pytest.raises(TypeError, match="NotImplemented"):
        strida.add(Base(), Derived())
    assert asked == ["Derived", "Base"]


@pytest.mark.parametrize("members", [{"__array_ufunc__": None}, {"__array_priority__": 5}])
@pytest.mark.parametrize("apply", [operator.sub, operator.isub, operator.gt])
def test_operators_defer(members, apply):
    other = type("Other", (), {"__rsub__": lambda *_: "rsub", "__lt__": lambda *_: "lt", **members})
    assert_same(lambda np: apply(np.ones(2), other()))


def test_subclasses_are_finalised_and_wrapped():
    def work(np):
        class Tagged(np.ndarray):
            def __array_finalize__(self, source):
                self.tag = getattr(source, "tag", None)

        class Higher(Tagged):
            __array_priority__ = 1

        a = np.arange(3).view(Tagged)
        a.tag = "metres"
        made = a[1:], a[[0]], a.copy(), a.T, a + 1, np.add.reduce(a), a + a.view(Higher), Tagged(0)
        return [(x, x.tag) for x in made], np.asarray(a), np.add(a, 1, subok=False), a[0]

    assert_same(work)


def test_numpy_calls_land_in_strida():
    ours = strida.arange(3)
    for result in (numpy.add(ours, 1), numpy.ones(3, int) + ours, ours + numpy.int64(1)):
        assert type(result) is strida.ndarray and result.tolist() == [1, 2, 3]
    assert type(numpy.zeros_like(ours)) is strida.ndarray


def test_a_numpy_array_can_be_the_output():
    theirs = kept = numpy.ones(3)
    theirs += strida.arange(3)
    assert theirs is kept and theirs.tolist() == [1, 2, 3]


@pytest.mark.parametrize("spec", ["f4", ">i2", "U3", "M8[5s]", "O", "i1,(2,)f8"])
def test_dtypes_go_both_ways(spec):
    assert numpy.dtype(strida.dtype(spec)) == numpy.dtype(spec)
    assert strida.dtype(numpy.dtype(spec)) == strida.dtype(spec)
    assert numpy.zeros(1, strida.float32).dtype == numpy.float32
    assert strida.zeros(1, numpy.float32).dtype == strida.float32


@pytest.mark.parametrize("method", ["mean", "var", "std"])
@pytest.mark.parametrize("dtype", ["i2", "f4", "c16"])
@pytest.mark.parametrize("options", [{}, {"axis": 0, "keepdims": True}, {"where": [True, False]}])
def test_moments_go_through_a_subclasses_ufuncs(method, dtype, options):
    class Watched(strida.ndarray):
        def __array_ufunc__(self, ufunc, name, *inputs, **keywords):
            seen.append((ufunc.__name__, name))
            plain = (strida.asarray(x) if isinstance(x, Watched) else x for x in inputs)
            return strida.asarray(getattr(ufunc, name)(*plain, **keywords)).view(Watched)

    seen, values = [], numpy.array([[1, 2], [5, 10]], dtype)
    result = getattr(strida.array(values).view(Watched), method)(**options)
    assert type(result) is Watched and {("add", "reduce"), ("divide", "__call__")} <= set(seen)
    expected = getattr(values, method)(**options)
    numpy.testing.assert_allclose(numpy.asarray(result), expected, rtol=1e-6, strict=True)


@pytest.mark.parametrize("name", ["ptp", "nanmin", "nanmax"])
def test_extremes_go_through_a_subclasses_ufuncs(name):
    def calls(np):
        class Watched(np.ndarray):
            def __array_ufunc__(self, ufunc, method, *inputs, **keywords):
                seen.append(ufunc.__name__)
                plain = map(np.asarray, inputs)
                return np.asarray(getattr(ufunc, method)(*plain, **keywords)).view(Watched)

        seen = []
        return getattr(np, name)(np.array([[1, 7], [5, 2]]).view(Watched), 0).tolist(), seen

    steps = ["maximum", "minimum", "subtract"] if name == "ptp" else ["f" + name[3:]]
    result, seen = calls(strida)
    assert result == calls(numpy)[0] and seen[: len(steps)] == steps


def test_numpys_ufuncs_keep_our_scalars_but_its_own_arrays():
    four = strida.float64(4)
    assert type(numpy.sqrt(four)) is type(numpy.divide(numpy.int64(1), four)) is strida.float64
    theirs = numpy.ones(2, "f4")
    theirs *= strida.float32(3)
    for result in (theirs * four, four * theirs.tolist()[0] * numpy.ones(2)):
        assert result.tolist() == [12, 12] and result.dtype == "f8"
    assert type(theirs * four) is type(numpy.add(four, [1])) is numpy.ndarray
