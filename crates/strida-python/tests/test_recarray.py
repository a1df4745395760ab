"""`recarray`, `record` and `rec`, against NumPy's."""

import copy
import io
import pickle

import numpy
import pytest
import strida
from oracle import assert_same_code, lines

TABLE = """t = np.dtype([('id', 'i2'), ('at', [('x', 'f4'), ('y', 'f4')]), ('v', 'f8', (2,)), \
('size', 'u1')]); r = np.rec.array([(1, (2, 3), [4, 5], 6), (7, (8, 9), [0, 1], 2)], t); """


@pytest.mark.parametrize(
    "code",
    lines("""
    r.id, r.at.y, r.v, r.size, r['size'], r.field(0), r.field('v'), r[::-1].id
    [type(x) for x in (r.id, r.at, r[0], r[0].at, r[0]['at'], r[:1], r[['id']], r == r)]
    r[1].at.x, r[1].v, r[1].size, r[1]['size'], r[['id', 'at']][0].pprint(), [x.id for x in r]
    r.id = 5; r[0].at.y = -1; r.at.x += 1; r.field('size', [0, 1]); r.size = 9; repr(r)
    repr(r), repr(r[0]), str(r[0]), repr(r[:0]), repr(r[:0].reshape(0, 2)), repr(r.at)
    repr(r.dtype), str(r.dtype), r.dtype.name, r.dtype.type, r.dtype == t, r.dtype.metadata
    repr(np.dtype((np.record, np.dtype('i1,i4', align=True)))), np.dtype(np.record).name
    r.copy()[0].id, np.sort(r, order='size').id, r[[1]].id, r.reshape(2, 1)[1, 0].id
    np.asarray(r)[0].id, type(r.view(t, np.ndarray)[0]), type(np.zeros(1, t)[0])
    r.note = 'kept'; r.note, r.dtype.names
    r.missing
    r[0].missing
    r.flags.writeable = False; setattr(r, 'id', 0)
    repr(np.rec.array(r)), np.shares_memory(r, np.rec.array(r, copy=False))
    repr(np.rec.array(r[0]))
    repr(np.rec.fromarrays([[1, 2], ['a', 'bc']], names='n, s', titles=['Number']))
    repr(np.rec.fromarrays([np.ones((2, 3)), [1, 2]], formats='3f4,i4', aligned=True))
    np.rec.fromarrays([[1], [2, 3]])
    np.rec.fromarrays([[1], [2]], dtype='i4,i4,i4')
    np.rec.fromarrays([[1], [2]], names='a,a')
    repr(np.rec.fromrecords([(1, 'a', 2.5), (2, 'bc', 1)], names=['n', 's']))
    repr(np.rec.fromrecords([(1, 2), (3, 4)], formats=['u1', 'f4'], shape=(1, 2)))
    repr(np.rec.fromstring(b'abcdefg', formats='i2,u1', offset=1, byteorder='big'))
    repr(np.rec.array(b'abcdefg', formats='i2', shape=2)), repr(np.rec.array([np.ones(2)] * 2))
    repr(np.rec.array(np.arange(3))), np.rec.array(None, formats='i4', shape=(0, 2)).shape
    np.rec.array(3)
    np.rec.find_duplicate([3, 1, 1, 3, 2, 3])
    """),
)
def test_as_numpy_does(code):
    assert_same_code(TABLE + code)


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_copies_keep_the_classes(duplicate):
    table = strida.rec.fromarrays([[1, 2], [None, "x"]], names="n,o")
    assert duplicate(table).o.tolist() == [None, "x"]
    assert duplicate(table[1]).n == 2
    assert duplicate(table.dtype).type is strida.record


def test_records_travel_through_files_and_to_numpy():
    table, file = strida.rec.fromarrays([[1, 2, 3], [0.5, 1.5, 2.5]], names="n,x"), io.BytesIO()
    strida.save(file, table)
    assert numpy.load(io.BytesIO(file.getvalue())).tolist() == table.tolist()
    assert numpy.asarray(table).tolist() == table.tolist()
    raw = table.tobytes()
    assert strida.rec.fromfile(io.BytesIO(raw), table.dtype, offset=16).n.tolist() == [2, 3]
    with pytest.raises(ValueError, match="has 3 records"):
        strida.rec.fromfile(io.BytesIO(raw), table.dtype, shape=(2, 2))
