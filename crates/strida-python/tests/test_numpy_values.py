"""NumPy's values in our arrays, and our dtypes in NumPy's."""

import sys

import numpy
import pytest
import strida
from oracle import assert_same

KINDS = ["?", "i1", "u2", "i8", "u8", "f2", "f4", "f8", "c8", "M8[D]", "m8[s]"]


@pytest.mark.parametrize("kind", [*KINDS, ">i4", "U2"])
@pytest.mark.parametrize("wanted", [None, "f4", "i8", object])
def test_lists_of_numpy_values(kind, wanted):
    table = numpy.arange(6).reshape(2, 3).astype(kind)
    rows = [list(row) for row in table]
    for values in (rows, list(table), [rows[0], table[1, ::-1]], [table.T], [table[0, 0, ...]]):
        if wanted is object:
            assert strida.array(values, wanted).shape == numpy.array(values, wanted).shape
        elif wanted is None or table.dtype.kind in "biuf":
            assert_same(lambda np, values=values: np.array(values, wanted))


def test_scalars_of_several_classes_are_promoted():
    for other in (numpy.float64(0.1), numpy.int64(3), 2, 1j):
        assert_same(lambda np, other=other: np.array([numpy.float32(1), other]))
    assert_same(lambda np: np.array([numpy.int64(300)], "i1"))


@pytest.mark.parametrize("kind", KINDS)
def test_no_python_code_runs_for_each_value(kind):
    table, calls = numpy.zeros((100, 2), kind), []
    for values in (list(table), list(table[:, 0])):
        strida.array(values)
        sys.setprofile(lambda frame, event, _: event == "call" and calls.append(frame))
        try:
            strida.array(values)
        finally:
            sys.setprofile(None)
    assert len(calls) < 10


@pytest.mark.parametrize(
    "code",
    [
        "np.zeros(2, 'V4')",
        "np.zeros(2, 'V4')[0]",
        "np.zeros(2, 'i1,f8,i2')[['f2', 'f0']]",
        "np.zeros(2, 'i1,f8,i2')[['f0', 'f1']]",
        "np.zeros(2, 'i2,f8,i1')[['f1']]",
        "np.zeros(2, 'i4,i4,i1')[['f0']]",
        "np.zeros(2, 'i1,M8[s],i2')[['f0', 'f1']]",
        "np.zeros(2, 'i1,O,i2')[['f1']]",
        "np.zeros(2, np.dtype('i1,M8[s]', align=True))",
        "np.zeros(2, np.dtype('i1,M8[s]', align=True))[0]",
        "np.zeros(2, np.dtype('f8,i1', align=True))",
        "np.zeros(2, np.dtype('i1,O', align=True))",
        "np.zeros(2, np.dtype([('a', 'f8,i1', 2), ('b', 'i2')], align=True))",
        "np.zeros(2, [('a', np.dtype('f8,i1', align=True)), ('b', 'V3')])",
        "np.zeros(2, [(('title', 'name'), 'i4')])",
    ],
)
def test_numpy_sees_the_same_dtype(code):
    ours, theirs = (numpy.asarray(eval(code, {"np": np})) for np in (strida, numpy))
    assert (ours.dtype, ours.shape, ours.strides) == (theirs.dtype, theirs.shape, theirs.strides)
