"""The rarer behaviour of scalars, ufuncs and flat iterators, under NumPy and under strida."""
# ruff: noqa: E501

import inspect

import numpy
import pytest
import strida
from oracle import assert_same, assert_same_code, lines

CODE = """
np.float32(1) == None, np.datetime64('NaT', 'D') == None, np.int8(1) != None
np.complex64(1, np.float32(2))
np.complex64(1j, 1j)
np.float64(1) == object(), np.int8(1) < __import__('fractions').Fraction(3, 2), np.int8(1) == range(2)
np.float32(1) < object()
x = np.int16(1); x.flags.writeable, x.data.readonly, x.byteswap(), np.iinfo(x).key
np.int16(1).byteswap(True)
np.complex128(1, None)
'a' + np.str_('b'), b'a' + np.bytes_(b'b'), np.str_('a').__radd__('b')
'a' + np.float64(1)
repr(type('Mine', (np.int16,), {})(3)), repr(np.uint8(3))
np.float64(1) < type('Mine', (np.float16,), {'__gt__': lambda *_: 'gt', '__array_ufunc__': None})(2)
np.float32(1) + type('Mine', (np.float16,), {'__radd__': lambda *_: 'radd', '__array_priority__': 1})(2)
np.int8(1).__array_wrap__(np.array(3), None, None), np.int8(1).__array_wrap__(np.array(3), None, False)
np.number[int].__args__, np.complexfloating[int, int].__args__, np.bool[int].__args__
np.int8[int]
np.number[int, int]
np.seterr(all=1)
a = np.ones(2); S = type('S', (np.ndarray,), {}); np.asarray(a[:].view(S)).base is a, a[:][:].base is a
np.setbufsize(-16)
np.add(1, 2, signature='%^->#')
np.add.resolve_dtypes((np.dtype('i4'),) * 3, reduction=True)
np.equal.reduce(np.array([0, 2]), dtype=bool), np.less.accumulate(np.array([0, 2.0, 1]), dtype=bool)
np.equal.reduce(np.array([0, 2]))
np.frompyfunc(max, 3, 1).at(np.arange(3), [0])
a = np.arange(4); a.flat[True], a.flat[False], a.flat[[1.0, 2.0]]
np.arange(2).flat[[True, False]]
np.arange(2).flat[['a']]
a = np.arange(2); a.flat[()] = 1; a
a = np.arange(3); np.shares_memory(a, a[1:], max_work=None)
a = np.zeros(4); np.lib.stride_tricks.sliding_window_view(a, 2, writeable=True)[1:] = 7; a
a = np.arange(2); u = np.lib.stride_tricks.as_strided(a, (2, 2), (0, 8)); u += 10; a, u
a = np.zeros(1); np.negative(np.arange(3.0), out=np.lib.stride_tricks.as_strided(a, (3,), (0,))), a
a = np.zeros(1); np.add([1, 2], 1, out=np.lib.stride_tricks.as_strided(a, (2,), (0,)), where=[True, False]), a
r = np.ones(4, 'i8,i8'); np.lib.stride_tricks.sliding_window_view(r, 2, writeable=True)[['f0']] = 7; r
"""


@pytest.mark.parametrize("code", lines(CODE))
def test_as_numpy_does(code):
    assert_same_code(code)


@pytest.mark.parametrize("name", ["add", "sin", "frexp", "matmul", "int8", "complex64", "bool"])
def test_signatures_are_numpys(name):
    ours, theirs = (str(inspect.signature(getattr(np, name))) for np in (strida, numpy))
    assert ours == theirs


def test_a_scalars_methods_show_the_signatures_of_an_arrays():
    for name in ("sum", "astype", "copy", "clip"):
        methods = (getattr(cls, name) for cls in (strida.generic, strida.ndarray))
        assert len(set(map(inspect.signature, methods))) == 1


def test_each_ufunc_has_a_docstring_of_its_own():
    ufuncs = {value for value in vars(strida).values() if isinstance(value, strida.ufunc)}
    assert strida.add.__doc__.startswith("add(x1, x2, /, out=None") and "sum" in strida.add.__doc__
    assert not any("Python function" in func.__doc__ for func in ufuncs)


@pytest.mark.skipif(not hasattr(bytes, "__buffer__"), reason="needs Python 3.12")
def test_strings_and_records_offer_buffers():
    def work(np):
        views = map(memoryview, (np.str_("ab"), np.ones(1, "i2,f4")[0]))
        return [(view.shape, view.itemsize, view.readonly, view.tobytes()) for view in views]

    assert_same(work)
