"""Records that hold objects, titles, metadata and renaming."""

import copy
import io
import pickle
import sys

import numpy
import pytest
import strida
from oracle import assert_same_code, lines

MIXED = """t = np.dtype([('a', 'i1'), ('o', 'O'), ('s', 'S2'), ('b', 'O', (2,))])
a = np.array([(2, 'x', b'p', [1, None]), (1, 'y', b'q', [2.5, ()][:1] * 2)], t); """
TITLED = "t = np.dtype([(('T', 'a'), 'i4'), ('b', 'f8', (2,))]); a = np.ones(2, t); "
NOTED = "t = np.dtype('i4', metadata={'x': 1}); a = np.arange(3).astype(t); "


@pytest.mark.parametrize(
    "code",
    lines("""
    t, t.itemsize, t.alignment, t.hasobject, t.flags, t.descr, t.fields
    np.dtype('i1,O', align=True).itemsize, np.dtype(('O', 2)).hasobject
    repr(a), str(a[0]), repr(a[1]), a['o'], a['b'], a['o'].flags.aligned
    repr(np.zeros(1, t)), repr(np.empty(1, t)), repr(np.ones(1, t)), repr(np.zeros_like(a))
    a['o'] + a['o'], a['o'].sum(), a['o'] == 'x', np.sort(a['o'][::-1]), a['o'].argmax()
    a['o'] *= 2; a['o'][::-1].sort(); a['a'] += 1; repr(a)
    a == a[::-1], a != a, a[0] == a[0], a.nonzero()
    repr(np.sort(a, order='o')), repr(np.sort(a)), repr(a[[1, 1, 0]]), repr(np.concatenate([a, a]))
    a[['s', 'a']] = (b'z', 5); a[['a']][[0]] = 3; repr(a), a[['a']].dtype.hasobject
    a[0] = a[1]; a[1]['o'] = [1]; repr(a)
    a[['a', 'o']].astype('f4,U3'), np.ones(2, 'i2,f8').astype('O,O'), a[['a', 'o']].astype(object)
    repr(a.byteswap()), a.getfield('O', 1), a.getfield('i1', 0)
    a.view('V27')
    a[['a']].view('u1')
    a.getfield('i8', 1)
    a.getfield('O', 2)
    np.zeros(2, 'V27').view(t)
    np.frombuffer(bytes(27), t)
    np.dtype({'names': ['a', 'b'], 'formats': ['O', 'i1'], 'offsets': [0, 1]})
    np.dtype({'names': ['a', 'b'], 'formats': ['O', 'O'], 'offsets': [0, 0]})
    """),
)
def test_objects_in_records(code):
    assert_same_code(MIXED + code)


@pytest.mark.parametrize(
    "code",
    lines("""
    t, str(t), t.descr, t.fields, t.names, len(t), t['T'], t[['b', 'a']], a['T'], a[0]['T']
    t[['T']]
    np.dtype(t.fields), np.dtype(t.descr), t.newbyteorder(), np.promote_types(t, t.newbyteorder())
    np.dtype({'names': ['a'], 'formats': ['i4'], 'titles': ['T'], 'itemsize': 8})
    np.dtype({'b': ('i2', 4), 'a': ('i4', 0, 'T')})
    np.dtype([(('a', 'a'), 'i4')])
    np.dtype([(('T', 'a'), 'i4'), ('T', 'i4')])
    u = [('a', 'i4'), ('b', 'f8', (2,))]; t == u, np.can_cast(t, u, 'equiv'), np.can_cast(t, u)
    np.promote_types(t, [('a', 'i4'), ('b', 'f8', (2,))])
    a.dtype.names = 'x', 'y'; a.dtype, a['x']
    t.names = ['x', 'y']; t, t == np.dtype(t.descr)
    t.names = ['x']; t
    t.names = ['x', 'x']; t
    t.names = [1, 2]; t
    np.dtype('i4').names = ['x']; t
    """),
)
def test_titles_and_renaming(code):
    assert_same_code(TITLED + code)


@pytest.mark.parametrize(
    "code",
    lines("""
    [x.dtype.metadata for x in (a, a[1:], a.copy(), a[[0]], a.astype('i4'), np.asarray(a, 'i4'))]
    t == 'i4', t.isbuiltin, t.newbyteorder().metadata, np.dtype([('a', t)])['a'].metadata
    np.dtype(t, metadata={'x': 2, 'y': 3}).metadata, np.zeros(1, [('a', t)])['a'].dtype.metadata
    a + a, a * 1.5, a.sum(), a[1], np.sort(-a), a[a], a @ a, a.cumsum(), repr(a), a.mean()
    """),
)
def test_metadata(code):
    assert_same_code(NOTED + code)


@pytest.mark.parametrize("setup", [MIXED, TITLED, NOTED], ids=["objects", "titles", "metadata"])
def test_pickles_and_exchange_keep_everything(setup):
    ours, theirs = {"np": strida}, {"np": numpy}
    exec(setup, ours)
    exec(setup, theirs)
    a = ours["a"]
    copies = [pickle.loads(pickle.dumps(a, protocol)) for protocol in (2, 5)]
    for same in [*copies, copy.deepcopy(a), strida.asarray(theirs["a"])]:
        assert (repr(same), same.dtype.metadata) == (repr(a), a.dtype.metadata)
    assert repr(numpy.asarray(a, a.dtype)) == repr(theirs["a"])


def test_titles_are_saved_as_numpy_saves_them():
    kind, ours, theirs = [(("T", "a"), "i4"), ("b", "u1")], io.BytesIO(), io.BytesIO()
    strida.save(ours, strida.ones(2, kind))
    numpy.save(theirs, numpy.ones(2, kind))
    assert ours.getvalue() == theirs.getvalue()
    assert strida.load(io.BytesIO(theirs.getvalue())).dtype == kind


def test_references_in_packed_fields_are_counted():
    thing = object()
    before = sys.getrefcount(thing)
    a = strida.empty(3, [("a", "i1"), ("o", "O"), ("b", "O", (2,))])
    a["o"], a["b"] = thing, thing
    b = a[[0, 0]]
    assert sys.getrefcount(thing) == before + 15
    with pytest.raises(TypeError):
        a.astype("i1,f8,2O")
    a[0] = 0
    assert sys.getrefcount(thing) == before + 12
    del a, b
    assert sys.getrefcount(thing) == before


def test_objects_between_numpys_selected_fields_stay_private():
    with pytest.raises(TypeError):
        strida.asarray(numpy.zeros(2, "i8,O")[["f0"]]).view("u1")


def test_many_empty_rows_of_objects_take_no_time():
    inner = strida.dtype([("o", "O", (0,))])
    a = strida.zeros(2, [("a", [("b", inner, 2**30)], 2**30), ("o", "O")])
    assert str(a.copy()) == "[([...], 0) ([...], 0)]"


def test_strides_cannot_mix_references_with_plain_data():
    as_strided = strida.lib.stride_tricks.as_strided
    a = strida.array([(1, "x"), (2, "y")], "i8,O")
    assert as_strided(a["f1"], (2, 2), (0, 16)).tolist() == [["x", "y"]] * 2
    for view, step in ((a["f0"], 8), (a["f1"], 8), (a["f1"].copy(), 1)):
        with pytest.raises(ValueError, match="whole elements"):
            as_strided(view, (2,), (step,))
    for fields in ([("empty", "O", (0,)), ("f", "i8")], [("empty", "u1", (0,)), ("f", "O")]):
        with pytest.raises(ValueError, match="no element to step from"):
            as_strided(strida.ones(4, fields)["empty"], (4,), (8,))


@pytest.mark.parametrize("kind", ["i1,O", "i1,f4", "V2"])
def test_numpys_void_scalars_are_single_elements(kind):
    scalar = numpy.ones(1, kind)[0]
    for value in (scalar, [scalar, scalar]):
        assert repr(strida.array(value)) == repr(numpy.array(value))


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_a_dtype_that_is_set_brings_its_own_metadata():
    a = strida.zeros(2)
    for mark in (1, 2):
        a.dtype = strida.dtype("f8", metadata={"mark": mark})
        assert a.dtype.metadata["mark"] == mark
