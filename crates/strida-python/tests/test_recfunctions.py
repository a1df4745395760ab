"""`lib.recfunctions`, against NumPy's."""

import numpy
import numpy.lib.recfunctions
import pytest
import strida
from oracle import assert_same_code, lines
from strida.lib import recfunctions

TABLES = """R = np.lib.recfunctions
a = np.array([(3, 1.5, b'c'), (1, 2.5, b'a'), (2, 0.5, b'b')], 'i4,f8,S1')
b = np.array([(2, 7, 'x'), (5, 8, 'yz')], [('f0', 'i8'), ('f1', 'i2'), ('u', 'U2')])
t = np.dtype([('k', 'u1'), ('p', [('x', 'f4'), ('y', 'i2')]), ('v', 'f4', (2,))], align=True)
n = np.array([(1, (2, 3), [4, 5]), (6, (7, 8), [9, 0])], t)
o = np.array([(None, 2), ('s', 3)], [('o', 'O'), ('f0', 'i4')]); """


@pytest.mark.parametrize(
    "code",
    lines("""
    R.get_names(t), R.get_names_flat(t), R.get_fieldstructure(t), R.flatten_descr(t)
    R.drop_fields(n, 'x'), R.drop_fields(n, ['x', 'y', 'none']), R.drop_fields(o, 'f0')
    R.rec_drop_fields(a.reshape(1, 3), 'f1').f2, R.rec_append_fields(a, 'z', [1, 2, 3]).z
    R.rename_fields(a, {'f0': 'f1', 'f1': 'f0', 'none': 'x'}), R.rename_fields(b, {})
    R.repack_fields(n), R.repack_fields(t, recurse=True), R.repack_fields(a, align=True)
    R.repack_fields(a) is a, R.repack_fields(a[['f2', 'f0']]), R.repack_fields(np.dtype('i2'))
    R.require_fields(n, [('p', [('y', 'f8'), ('z', 'i1')]), ('k', 'i8'), ('s', 'S2')])
    R.assign_fields_by_name(a, b[:1]); a
    R.assign_fields_by_name(a, b[:1], zero_unassigned=False); a
    R.recursive_fill_fields(b, a)
    R.append_fields(n, ['c', 'd'], [[1, 2], [3.5, 4.5]], ['i2', 'f4'], usemask=False)
    R.append_fields(o, 'c', b, usemask=False), R.append_fields(np.ones(1), 'c', [2], usemask=False)
    R.append_fields(a, 'f0', [1, 2, 3], usemask=False)
    R.merge_arrays((a, b[['u']], np.arange(4))), R.merge_arrays(a), R.merge_arrays(np.eye(2))
    R.merge_arrays((b, n[['p']]), flatten=True), R.merge_arrays((np.ones(1), a['f0']), 9)
    R.stack_arrays((a, b), usemask=False, autoconvert=True), R.stack_arrays([a]) is a
    R.stack_arrays((a, n[['k', 'v']], np.ones(1)), {'k': 4, 'none': 0}, usemask=False)
    R.stack_arrays((np.zeros(1, '?,i1,u2,c8,U5,M8[D],m8[s],O'), n[['k']]), usemask=False)
    R.stack_arrays((a, b), usemask=False)
    [R.join_by('f0', a, b, how, usemask=False) for how in ('inner', 'leftouter', 'outer')]
    R.join_by('f0', a, b, 'outer', '', '_b', {'u': '-'}, usemask=False), R.rec_join('f0', a, o).o
    R.join_by(['f2', 'f0'], a, a[::-1], usemask=False)
    R.join_by('u', a, b)
    R.join_by('f0', a, b, 'cross')
    R.structured_to_unstructured(n), R.structured_to_unstructured(n, 'i1', copy=True)
    R.structured_to_unstructured(n, 'i1', casting='safe')
    R.structured_to_unstructured(a['f0'])
    R.apply_along_fields(np.sum, n), R.unstructured_to_structured(np.arange(10).reshape(2, 5), t)
    x = np.ones((2, 3)); R.unstructured_to_structured(x, names='abc')['b'] = 0; x
    x = np.ones((2, 3)); R.unstructured_to_structured(x, copy=True)['f1'] = 0; x
    x = np.ones(2, 'f4,f4,f4'); R.structured_to_unstructured(x[['f2', 'f0']])[:] = 4, 5; x
    R.unstructured_to_structured(np.ones((2, 4)), t)
    """),
)
def test_as_numpy_does(code):
    assert_same_code(TABLES + code)


def test_gaps_are_refused_unless_they_are_to_be_filled():
    table = strida.array([(1,), (2,)], [("n", "i2")])
    assert recfunctions.append_fields(table, "x", [5, 6]).tolist() == [(1, 5), (2, 6)]
    with pytest.raises(ValueError, match="usemask=False"):
        recfunctions.append_fields(table, "x", [5])
    filled = recfunctions.append_fields(table, "x", [5], fill_value=0, usemask=False)
    assert filled.tolist() == [(1, 5), (2, 0)]


def test_masked_arrays_are_left_to_numpy():
    table = numpy.ma.array([(1,), (2,)], [("n", "i2")], mask=[(True,), (False,)])
    assert recfunctions.append_fields(table, "x", strida.ones(1)).tolist() == [(None, 1), (2, None)]


def test_duplicates_are_those_of_a_masked_array():
    table = numpy.array([(2, (1, 0)), (1, (0, 0)), (2, (1, 0)), (2, (0, 1))], "i2,2i2")
    table = table.view([("k", "i2"), ("p", [("x", "i2"), ("y", "i2")])])
    for key in (None, "k", "p", "y"):
        _, theirs = numpy.lib.recfunctions.find_duplicates(numpy.ma.array(table), key, True, True)
        rows, ours = recfunctions.find_duplicates(strida.array(table), key, return_index=True)
        assert (ours.tolist(), rows.tolist()) == (theirs.tolist(), table[theirs].tolist())


def test_renaming_keeps_padding_and_objects():
    inner = strida.dtype([("b", "i1"), ("o", "O")], align=True)
    table = strida.array([(1, (2, "x"))], strida.dtype([("a", "i1"), ("in", inner)], align=True))
    assert recfunctions.rename_fields(table, {"o": "text"})["in"]["text"].tolist() == ["x"]


def test_fields_of_one_array_can_be_swapped_by_name():
    table = strida.array([(1, 2)], "i4,i4")
    swapped = recfunctions.rename_fields(table, {"f0": "f1", "f1": "f0"})
    recfunctions.assign_fields_by_name(table, swapped)
    assert table.tolist() == [(2, 1)]


def test_strings_of_any_length_are_keys_and_values():
    text = strida.dtypes.StringDType()
    left = strida.rec.fromarrays([strida.array(["b" * 40, "a"], text), [1, 2]], names="k,n")
    right = strida.rec.fromarrays([left.k[:1], strida.array(["x" * 40], text)], names="k,s")
    joined = recfunctions.join_by("k", left, right, "outer", usemask=False)
    assert joined.tolist() == [("a", 2, "N/A"), ("b" * 40, 1, "x" * 40)]
