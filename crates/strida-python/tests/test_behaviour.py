"""Each line is run under NumPy and under strida."""
# ruff: noqa: E501

import pytest
from oracle import assert_same_code, lines

DTYPES = """
[repr(np.dtype(x)) for x in (int, float, complex, bool, str, bytes, object, None, np.int8, np.str_)]
[repr(np.dtype(x)) for x in (('U', 3), ('i4', (2, 3)), [('a', 'i1'), ('b', 'f4', 2)], 'i1,>f8')]
repr(np.dtype({'names': ['a', 'b'], 'formats': ['i1', 'f4'], 'offsets': [8, 0], 'itemsize': 12}))
repr(np.dtype({'a': ('i1', 4), 'b': ('i2', 0)}))
d = np.dtype('i1,f8', align=True); d.descr, d.itemsize, d.names, d.fields['f1'][1], len(d), str(d[1])
[(d.char, d.num, d.kind, d.byteorder, d.str, d.type) for d in map(np.dtype, '? >i2 e D S3 U2 O M8[s]'.split())]
np.dtype('f4') == 'f4', np.dtype('f4') < 'f8', np.dtype('f4') == 'nonsense', np.dtype('f8') is np.dtype(float)
type(np.dtype('i2')), isinstance(np.dtype('U3'), np.dtypes.StrDType), repr(np.dtypes.Int8DType())
np.dtype('nonsense')
np.dtype([('a', 'i1'), ('a', 'i1')])
np.dtype(('i4', -1))
np.dtype(3)
str(np.result_type(np.int8(1), 300, np.zeros(1, 'u1'))), str(np.result_type('f2', 1j))
np.promote_types('M8[s]', 'f8')
np.can_cast(1, 'i8')
"""

SCALARS = """
[[c.__name__ for c in t.__mro__] for t in (np.float64, np.complex128, np.str_, np.uint8, np.void)]
np.float64(2) + 1, 1 - np.float32(2), np.int8(7) // 2, divmod(np.int8(7), 2), np.int8(2) ** 3
np.int8(100) * np.int8(2)
-np.int8(-128)
np.uint8(1) - 2
np.int8(1) + 300
np.int8(1) // 0
np.float32(1) / 0
[1] * np.int8(2), np.int8(2) * 'ab', np.int8(1) + [1, 2]
[hash(x) == hash(x.item()) for x in (np.int8(-1), np.float32(0.5), np.complex64(1j), np.True_, np.str_('a'))]
hash(np.datetime64('2020-01-01')) == hash(np.datetime64('2020-01-01T00:00:00.000000000'))
np.bool_(3) is np.True_, np.int8('12'), np.float32([1, 2]), np.complex64(1, 2), np.uint8(np.int64(300))
np.int8(300)
np.integer(1)
x = np.complex64(1 + 2j); x.real, x.imag, x.shape, x.ndim, x.itemsize, x[()], x[...], x[None], x.T
f'{np.float32(0.1)} {np.float32(0.1):.9f} {np.int8(3):03d} {np.True_} {np.array(1.5):.2f}'
[repr(x) for x in (np.uint8(1), np.float16(0.1), np.complex128(1 - 1j), np.False_, np.void(b'a'))]
[repr(np.datetime64(1, unit)) for unit in ('Y', 'W', 'D', 'h', '5m', 'ns')], repr(np.timedelta64('NaT', 's'))
[np.datetime64(1, u).item() for u in ('M', 'ms', 'ps')], [np.timedelta64(-1, u).item() for u in 'YWs']
import datetime as d; np.datetime64(d.date(2020, 1, 2)), np.timedelta64(d.timedelta(1, 2, 3))
int(np.float32(2.5)), float(np.int8(1)), op.index(np.uint8(1)), round(np.float32(2.5)), bool(np.float16(0))
op.index(np.float32(1))
a = np.zeros(2, 'i1,f4'); s = a[0]; s['f1'] = 2; s[0] = 1; a, s.item(), len(s), list(s), repr(s)
np.str_('a') + 'b', np.str_('a') == 'a', np.bytes_(b'ab').dtype.str, str(np.str_('a'))
"""

ARRAYS = """
a = np.arange(24).reshape(4, 6); [(v, v.flags.num) for x in (a, a.T, a[0], a[:, 0]) for v in (x[1:], x[-3:9], x[1:2])]
a = np.arange(6); a[1:] += a[:-1]; a
a = np.arange(4).reshape(2, 2); a += a.T; a
a = np.arange(4); a[[1, 2, 3, 0]] = a; a
a = np.arange(6); v = a[1:][::2].T; v.base is a, a.base, v.flags.owndata, a.flags['OWNDATA']
a = np.arange(6); a.flags.writeable = False; a[1:][0] = 1; a
a = np.arange(6); a.flags.writeable = False; v = a[1:]; v.flags.writeable = True; v
a = np.arange(6); v = a[:]; a.shape = (2, -1); a.dtype = 'i4'; a, v
a = np.arange(6).reshape(2, 3).T; a.shape = (6,); a
a = np.arange(3); a.resize(2, 3, refcheck=False); a
a = np.arange(3); v = a[1:]; a.resize(9); a
a = np.zeros(2, 'c8'); a.real = 1; a.imag = [2, 3]; a, a.real, np.ones(2).imag.flags.writeable
a = np.arange(6).reshape(2, 3).T; a.flat[1:4] = [7, 8]; a, list(a.flat), a.flat[-1], a.flat[[0, 2]]
a = np.arange(6).reshape(2, 3); a.item(4), a.item(1, -1), a.tolist(), a.T.tobytes(), a.tobytes('F'), a.mT
a = np.zeros(2, 'i1,f4,u2'); a['f1'] = 3; a[['f0', 'f2']] = (1, 2); a, a['f1'], a == a
np.zeros(2, 'i1,f4')['other']
a = np.zeros(2, 'i1,f4'); np.asarray(a[0])['f0'] = 5; a
np.bitwise_count(2**64 - 1), np.negative(2**70), np.sqrt(4.0)
np.ndarray((2,), 'i2', b'abcdef', 2), np.frombuffer(b'abcd', 'u1', 2, 1), np.fromiter(range(3), 'f4')
np.ndarray((9,), 'i2', b'abcdef')
np.ndarray((2,), 'i2', b'abcdef', strides=(8,))
np.full((2, 2), [1, 2.5]), np.ones(2, 'U2'), np.zeros(2, object), np.empty(2, object), np.zeros(2, '2i1')
a = np.ones((2, 3, 4)).transpose(1, 0, 2); np.zeros_like(a), np.full_like(a, 2, 'i1', shape=(2, 2, 2))
np.arange(3), np.arange(1, 2, 0.25), np.arange(np.int8(3)), np.arange('2020', '2022', dtype='M8[Y]')
np.zeros((2**40, 2**40))
np.zeros(-1)
bool(np.zeros(2))
float(np.array(2)), complex(np.array(1j)), [1, 2][np.array(1)], 2 in np.arange(3), list(np.ones((2, 1)))
len(np.array(1))
np.arange(2) == 'a', np.arange(2) != None, np.arange(2.0) ** 0.5, np.array([True]) ** 2
np.arange(2) < 'a'
a = np.arange(4).reshape(2, 2); a @= a; a, a @ [1, 2], np.vecdot(a, a, axis=0), np.matmul.signature
a = np.arange(3); a += 0.5; a
"""

OBJECTS = """
a = np.array([2**70, -3], object); a * a, a // 2, a + 2**200, abs(a), a < 0, np.add.reduce(a)
np.array([1], object) // 0
np.cos(np.array([1.0], object))
np.invert(np.zeros(1))
np.array([1.5, '2', None], object).astype('f4'), np.array([1, 'abc'], object).astype('U')
np.zeros(1, 'i1,f4').astype(object), np.array(['2020'], 'M8[D]').astype(object)
a = np.empty(2, object); a[0] = [1, 2]; a[1:] = [[3]]; a
f = np.frompyfunc(divmod, 2, 2); f([7, 9], 2), f(7, 2), f.nin, f.__name__
f = np.frompyfunc(op.add, 2, 1, identity=0); f.reduce([[1, 2], [3, 4]], axis=None), f.reduce([])
"""

ERROR_STATE = """
np.geterr(), np.ones(2) / 0, np.zeros(1) / 0
np.exp(np.array([-1e4]))
np.errstate(divide='raise')(lambda: np.ones(1, int) // 0)()
np.errstate(all='ignore')(lambda: np.log(np.array([0.0, -1.0])))(), np.geterr()
seen = []; np.errstate(over='call', call=lambda *a: seen.append(a))(lambda: np.float32(1e30) ** 2)(); seen
np.seterr(over='loudly')
"""


@pytest.mark.parametrize("code", lines(DTYPES))
def test_dtypes(code):
    assert_same_code(code)


@pytest.mark.parametrize("code", lines(SCALARS))
def test_scalars(code):
    assert_same_code(code)


@pytest.mark.parametrize("code", lines(ARRAYS))
def test_arrays(code):
    assert_same_code(code)


@pytest.mark.parametrize("code", lines(OBJECTS))
def test_objects(code):
    assert_same_code(code)


@pytest.mark.parametrize("code", lines(ERROR_STATE))
def test_error_state(code):
    assert_same_code(code)
