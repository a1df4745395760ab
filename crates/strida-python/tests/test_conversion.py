"""Making arrays, casting them, and handing them over, at the edges."""

import datetime
import pickle

import numpy
import pytest
import strida
from oracle import assert_same, assert_same_code, lines

IMPORTS = "import copy, datetime, io, pickle; "


@pytest.mark.parametrize(
    "code",
    lines("""
    np.array([(1, 2), (3, 4)], '2i'), np.array([[1, 2]], '2i'), np.array(3, '(2, 2)f4')
    np.array([[(1,), (2,)], np.array([1, 2])], '2i'), np.array([], '2f4')
    np.zeros(2, ('f8', (2, 3)), order='F'), np.dtype('(2,)3S,3U2')
    np.array(np.int64(300), 'i1'), np.array([np.float32(1.1)], 'U')
    np.array([np.int64(300)], 'i1')
    np.array([['a', b'bcd', 1.5], ['', 'e', 'longer']]), np.array(['a', ['b', 'c'], 'd'], 'O')
    np.array([['a', 'b'], 'c', 'd'], 'O'), np.array(['1', '2.5', b'3'], 'f4')
    np.array(['a', 'b', ['c']])
    np.array([['a', 'b'], 'c', 'd'])
    np.array([np.datetime64('2020-01-01')], 'U4')
    np.array(['é']).astype('S')
    np.array([b'\\xff']).astype('U')
    a = np.ones(2, 'i4,f8,i2'); a[['f0', 'f2']] = np.array([7, 9], object); a
    a = np.ones(2, 'i4,f8'); a[0] = np.array([(2, 3)], 'i8,i8'); a
    a = np.zeros(1, [('x', 'O')]); a[0]['x'] = np.arange(3); a['x'][0]
    a = np.array([(0, [1])], 'i1,O'); copy.deepcopy(a)[0][1] is a[0][1]
    a = np.array([(0, [1])], 'i1,O'); copy.deepcopy(a[0])[1] is a[0][1]
    pickle.loads(pickle.dumps(np.array([(0, [1])], 'i1,O')[0])).item()
    np.loadtxt(io.StringIO('1 a\\n2 b'), 'i1,O').tolist()
    f = io.StringIO(); np.savetxt(f, np.array([(1, 'a')], 'i1,O'), '%d %s'); f.getvalue()
    np.fromiter([()] * 2, []).shape, np.frombuffer(b'', [], 2).shape
    np.fromiter((n for n in range(99)), int), np.fromiter(iter([1, 2]), 'f', 1)
    np.fromiter(((n, 2) for n in range(20)), '2i'), np.fromiter([1], '2i'), np.fromiter([], '2i')
    np.fromiter([[1], [2, 3]], 'O'), np.fromiter([[1, 2]], '2O'), np.fromiter([(1, 'a')], 'i, U2')
    np.fromiter([1, 2], int, 3)
    np.fromiter([300], 'u1')
    np.frombuffer(b'abcd', 'u1', offset=4), np.frombuffer(bytearray(8), '2u2'), np.frombuffer(b'')
    np.frombuffer(b'abc', 'u2')
    np.frombuffer(b'abc', 'u1', 4)
    np.frombuffer(b'abc', 'u1', offset=-1)
    np.array(['abc', b'ab', 'a', b'abcd']), np.array([b'abc', 'a']), np.array(['abc', 'a'], '>U')
    [np.array(['0', '', '\\0a', ' '], t).astype(bool) for t in ('S5', 'U5', '>U5')]
    [np.array(['é', '\\ud800a', 'a\\0b', '\\ufeffa', 'a' * 65], t).tolist() for t in ('U', '>U')]
    [np.array(['', 'a'], t).tolist() for t in ('U', '>U')]
    np.fromstring('1,2', '2i4', sep=',')
    np.result_type(np.dtype('>i4,i1,i8')[['f0', 'f2']]), np.result_type(np.dtype('i1,O')[['f0']])
    np.dtype('i4,i4') == [('a', 'i4'), ('a', 'i4')], np.dtype([('a', ('f8', 5), 2)]).descr
    np.dtype(type('C', (), {'dtype': 'f8'})())
    np.dtype(type('C', (), {'dtype': property(id)})), np.dtypes.Int8DType.type
    np.dtype({'names': {'a'}, 'formats': ['i4']})
    np.dtype[int, int]
    np.dtype({'names': ['a'], 'formats': ['i4'], 'offsets': [2**70]})
    a = np.zeros(2, int); a[0] = [1]; a
    a = np.zeros(2); a[0] = [1]; a
    np.array([np.datetime64('2020')], int)
    np.array([np.timedelta64(1, 'ns')], int), np.arange(2).astype('M8').tolist()
    np.timedelta64(datetime.timedelta(3), 'M')
    np.array([np.timedelta64(1, 'Y')], 'm8[D]')
    np.arange(datetime.date(2020, 1, 1), datetime.date(2020, 1, 3))
    np.ones(1, 'c8').astype('O,f4')['f1'], np.ones(1, 'c8,f4').astype('c16,f8')
    a = np.array([1 + 2j, 'a'], object); a.real, a.imag, a.real.flags.writeable, a[0, ...].imag
    a = np.array([1j], object); a.real = 1; a
    [x.dtype for x in np.nditer(np.arange(1), ['buffered'], op_dtypes='U')]
    a = np.ones(1); [np.array(a, copy=mode) is a for mode in np._CopyMode]
    a = np.ones(1); np.array(type('C', (), {'__array__': lambda *_, copy: a})()) is a
    a = np.ones(1); np.array(type('C', (), {'__array_interface__': a.__array_interface__}))
    np.array([np.ndarray, np.float64]).shape
    type(np.asarray(bytearray(2)).base), type(np.frombuffer(bytearray(2), 'u1').base)
    [pickle.loads(pickle.dumps(np.ones(2, '>i4'), protocol)) for protocol in (4, 5)]
    pickle.loads(pickle.dumps(np.arange(24).reshape(2, 3, 4).transpose(1, 2, 0), 5))
    [memoryview(np.zeros(2, t)).format for t in ('i4,f8', 'i4,i4', 'i1,>i8,i8', [('a', 'i2', 2)])]
    np.save(io.BytesIO(), np.ones(1, [('a', np.dtype('i4', metadata={'x': 1}))]))
    """),
)
def test_conversions(code):
    assert_same_code(IMPORTS + code)


@pytest.mark.parametrize("unit", [None, "auto", "Y", "W", "D", "h", "s", "as"])
@pytest.mark.parametrize("casting", ["safe", "same_kind", "unsafe"])
@pytest.mark.parametrize(
    "zone", ["naive", "UTC", datetime.timezone(-datetime.timedelta(hours=1.5))]
)
def test_dates_as_text(unit, casting, zone):
    dates = ["2020-01-02T03:04:05.006", "1969-12-31", "2020-01-01T01:00"]
    dates += ["NaT"] * isinstance(zone, str)
    assert_same(lambda np: np.datetime_as_string(np.array(dates, "M8[ms]"), unit, zone, casting))


def test_a_row_of_text_fills_a_sub_array():
    assert strida.loadtxt(["1 2", "3 4"], "2i4").tolist() == [[1, 2], [3, 4]]


def test_times_that_are_equal_are_alike():
    far = strida.datetime64(500_000, "W")
    assert {hash(far.astype(f"M8[{unit}]")) for unit in ("D", "h", "s", "us")} == {hash(far)}
    assert_same_code("[np.can_cast(a, 'M8[s]') for a in ('M8[1000ms]', 'M8[500ms]', 'M8[2000ms]')]")


@pytest.mark.parametrize("legacy", [False, "2.2", "2.1", "1.25", "1.21"])
def test_legacy_printing(legacy):
    def texts(np):
        values = [
            np.arange(2000),
            np.float32([1e7]),
            np.float16([65504]),
            np.True_,
            np.int8(1),
            np.complex64(1 + 1j),
        ]
        values += [np.str_("a"), np.datetime64("2020"), np.timedelta64(1, "s"), np.void(b"a")]
        with np.printoptions(legacy=legacy):
            return [*map(repr, values), repr(np.ones(1, "i1,f4")[0])]

    assert_same(texts)


@pytest.mark.parametrize("kind", [">i4", "U3", "M8[s]", "O", "i1,f8"])
def test_the_array_struct_goes_both_ways(kind):
    def offer(array):
        return type("Offer", (), {"__array_struct__": array.__array_struct__})()

    for giver, taker in ((strida, numpy), (strida, strida)):
        given = giver.arange(6).astype(kind).reshape(2, 3)[:, ::-1]
        taken = taker.asarray(offer(given))
        assert (repr(taken), taken.ctypes.data) == (repr(given), given.ctypes.data)
    assert strida.asarray(offer(numpy.arange(3, dtype=">i2"))).tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match="capsule"):
        strida.asarray(type("Offer", (), {"__array_struct__": 1})())


@pytest.mark.parametrize("align", [False, True])
@pytest.mark.parametrize("inner", ["i1,i4", "f8,i1", "i2,>i4,i2"])
def test_a_buffer_of_records_is_read_back_as_it_was(inner, align):
    kind = strida.dtype([("a", "i1"), ("b", inner, 2), ("c", "f8")], align)
    for length in (1, 3):
        view = memoryview(strida.zeros(length, kind))
        assert strida.asarray(view).dtype == kind == numpy.asarray(view).dtype


def test_a_turned_array_is_pickled_out_of_band():
    a, buffers = strida.arange(24).reshape(2, 3, 4).transpose(1, 0, 2), []
    data = pickle.dumps(a, 5, buffer_callback=buffers.append)
    assert strida.shares_memory(pickle.loads(data, buffers=buffers), a)


def test_arrays_fit_sequence_patterns():
    match strida.eye(2):
        case [[a, b], _]:
            assert (a, b) == (1, 0)
        case _:
            pytest.fail("no match")


@pytest.mark.parametrize("code", ["np.timedelta64(1)", "a.shape = 2, 1", "a.dtype = 'i8'"])
def test_what_numpy_deprecates_warns(code):
    with pytest.warns(DeprecationWarning):
        exec(code, {"np": strida, "a": strida.ones(2)})


@pytest.mark.parametrize("axes", [[[0], [1, 2]], [[2, 0], [], [1]], [[1, 0, 2], []]])
@pytest.mark.parametrize("order", ["K", "C"])
def test_nested_iterators(axes, order):
    def walk(levels):
        first, *rest = levels
        return [walk(rest) if rest else int(x) for x in first]

    def nested(np):
        return walk(np.nested_iters(np.arange(12).reshape(2, 3, 2)[:, ::-1], axes, order=order))

    assert_same(nested)


@pytest.mark.parametrize("flags", [([], ["updateifcopy"]), (["buffered"], [])])
def test_nested_iterators_write_through_casts(flags):
    a = strida.arange(6, dtype="f4").reshape(2, 3)
    i, j = strida.nested_iters(
        a, [[0], [1]], flags[0], ["readwrite", *flags[1]], "f8", "K", "unsafe"
    )
    with i, j:
        for _ in i:
            for x in j:
                x += 1
    assert a.tolist() == [[1, 2, 3], [4, 5, 6]]


def test_an_iterator_writes_its_buffers_where_the_mask_says():
    def write(np):
        a, flags = np.full(3, 0.5), [["readwrite", "writemasked"], ["readonly", "arraymask"]]
        with np.nditer(
            [a, np.arange(3) != 1], ["buffered"], flags, ["i8", None], casting="unsafe"
        ) as it:
            for x, _ in it:
                x[...] = 3
        return a

    assert_same(write)


def test_an_iterator_that_is_dropped_writes_its_copy_back():
    a = strida.zeros(2, "f4")
    it = strida.nditer(a, [], ["readwrite", "updateifcopy"], "f8", casting="same_kind")
    it.operands[0][:] = 1
    with pytest.warns(RuntimeWarning):
        del it
    assert a.tolist() == [1, 1]


def test_a_mask_that_an_iterator_allocates_is_of_bools():
    flags = [["readwrite", "writemasked"], ["readwrite", "allocate", "arraymask"]]
    assert_same(lambda np: np.nditer([np.ones(2), None], [], flags).dtypes)


@pytest.mark.parametrize(
    "code",
    lines("""
    np.array('abc', 'c'), np.array(['ab', 'cd'], 'c'), np.array(['a', 'b'], 'c'), np.array('', 'c')
    a = np.zeros((2, 3), 'c'); a[0] = 'xyz'; a[1] = np.str_('pqr'); a, a.dtype.char, a.dtype.num
    np.array(['ab', 'c'], 'c')
    np.ndarray(0, object, b''), np.array('abc', 'S1')
    """),
)
def test_text_is_split_for_the_char_dtype_alone(code):
    assert_same_code(code)


def test_bytes_are_split_into_bytes_for_the_char_dtype():
    assert strida.array(b"ab", "c").tolist() == [b"a", b"b"]
