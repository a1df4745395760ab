"""`strida.testing` passes nothing that NumPy's does not, and fails no array that it passes."""

import itertools
import warnings

import numpy
import numpy.testing
import pytest
import strida
import strida.testing

VALUES = """
0; 0.0; -0.0; 1; 1.0; 1 + 1.5e-7; 1.5; True; nan; inf; -inf; 1j; None; 'a'; b'a'; 2**70
complex(nan, 1); complex(nan, 2); complex(inf, 1); complex(inf, 2); complex(0, -0.0)
np.float32(nan); np.float64(-0.0); [1.0]; [1, 1]; (1, 1); []; {'a': 0.0}; {'a': -0.0}
[nan]; [[1, 1]]
np.array(1.0); np.array([1, 1]); np.array([nan, 1]); np.array([nan, 2]); np.array([inf, 1])
np.array([nan, 1], object); np.array([1, 1], object); np.array([], int); np.array(['a'])
np.array([(nan, 1)], 'f8,i4'); np.array([(nan, 2)], 'f8,i4'); np.array([(0, 2)], 'f8,i4')
np.array([(nan, 2)], 'f8,i4')[0]; np.array([(nan, 3)], 'f8,i4')[0]
np.datetime64('NaT', 's'); np.timedelta64('NaT', 's'); np.timedelta64(1, 's')
np.timedelta64(0, 's')
np.array(['NaT'], 'M8[s]'); np.array(['NaT'], 'm8[s]'); np.array([255], 'u1'); np.array([-1], 'i1')
"""
VALUES = [value.strip() for line in VALUES.strip().splitlines() for value in line.split(";")]

CALLS = [
    "assert_equal(x, y)",
    "assert_equal(x, y, strict=True)",
    "assert_array_equal(x, y)",
    "assert_array_equal(x, y, strict=True)",
    "assert_array_less(x, y)",
    "assert_allclose(x, y)",
    "assert_allclose(x, y, equal_nan=False)",
    "assert_allclose(x, y, atol=inf)",
    "assert_almost_equal(x, y)",
    "assert_almost_equal(x, y, 0)",
    "assert_array_almost_equal(x, y, 0)",
]


def verdicts(module, call):
    names = {"np": module, "nan": numpy.nan, "inf": numpy.inf}
    values, code = [eval(text, names) for text in VALUES], compile(call, "", "eval")
    names |= vars(module.testing)
    for x, y in itertools.product(values, repeat=2):
        try:
            eval(code, names, {"x": x, "y": y})
            yield True
        except AttributeError:
            yield None  # NumPy trips over objects without axes, and gives no verdict.
        except Exception:
            yield False


@pytest.mark.parametrize("call", CALLS)
def test_assertions_agree_with_numpy(call):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        pairs = itertools.product(VALUES, repeat=2)
        outcomes = list(zip(pairs, verdicts(strida, call), verdicts(numpy, call), strict=True))
    assert [pair for pair, ours, theirs in outcomes if ours and theirs is False] == []
    # On some odd scalars NumPy is the laxer one: NaT equals NaN, and 2**70 is close to NaN.
    refused = [pair for pair, ours, theirs in outcomes if theirs and not ours]
    assert [pair for pair in refused if not any("NaT" in x or "2**70" in x for x in pair)] == []
    assert [x for x, y in refused if x == y] == []
