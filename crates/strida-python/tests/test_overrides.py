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
