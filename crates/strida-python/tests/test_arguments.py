"""The routines that are bound straight to Rust take NumPy's arguments, and refuse what it does."""

# ruff: noqa: E501

import datetime
import sys

import numpy
import pytest
import strida as np
from oracle import describe, lines, outcome

SETUP = """
v = np.array([3, 1, 4, 1, 5], 'i2')
m = np.array([[3.0, -1.0, 2.0], [0.0, 5.0, 5.0]])
r = np.array([(2, 1.0), (1, 2.0), (1, 0.5)], 'i4,f8')
class Sub(np.ndarray): pass
class High(np.ndarray): __array_priority__ = 9
s, h = m.view(Sub), m.view(High)
def after(target, call): call(target); return target
"""

WORKING = """
v.argsort(kind='mergesort'), v.argsort(None, b'Stable'), s.argsort(0, stable=True), r.argsort(order='f1'), r.argsort(order=('f0', 'f1'))
after(v, lambda v: v.sort(kind='h')), after(r, lambda r: r.sort(0, order=['f0'])), after(m, lambda m: m.sort(axis=np.int8(0)))
after(v, lambda v: v.partition([0, 1, 2, 3])), v[v.argpartition(np.array([1, 4], 'u8'))][[1, 4]], m.ravel()[m.argpartition(-1, None, b'introselect')][-1]
np.arange(5).searchsorted(2), np.arange(5).searchsorted([2], b'right'), v.searchsorted(v=[1, 5], sorter=[1, 3, 0, 2, 4]), s[1].searchsorted([5.0])
v.take(1), v.take([1.0]), v.take(np.array([True])), s.take(1), s.take([1], 1), r.take(0), v.take([7, -9], mode=0), v.take([7, -9], mode=1), v.take(0, mode=None)
v.take([0, 1], out=np.zeros(2, 'i2')), v.take(np.array(1), out=np.zeros((), 'i2')), v.take([[0, 1], [2, -1]], -1), v.take([], 0)
after(v, lambda v: v.put([0, 9], [7.5], mode='clip')), after(m, lambda m: m.put(indices=1, values=v)), after(v.astype(object), lambda o: o.put([1], ['x']))
s.compress([1, 0], 0), v.compress([0, 1], out=np.zeros(1, 'i2')), s.repeat(2), m.repeat([1, 2], axis=0), [x.tolist() for x in s.nonzero()]
np.concatenate([m, s]), np.concatenate([m, h]), np.concatenate((s, h), 1), np.concatenate(m), np.concatenate([v, 7], axis=None), np.concatenate([v, v], dtype='f4')
np.concatenate([v, m[0]], out=np.zeros(8)), np.concatenate([m.T, m.T]), np.concatenate([m.T, m.T.copy()], 1), np.concatenate([v[:0], v, v[::-1]])
np.stack([v, v], -1), np.stack(arrays=(1, 2.5)), np.stack([s, h], out=np.zeros((2, 2, 3))), np.vstack([v, v], dtype='i8'), np.hstack(tup=[1, v]), np.dstack([m, h]), np.column_stack([m, [1, 2]])
np.append(v, 1.5), np.append(h, [[1, 2, 3]], 0), np.append(arr=[1], values=2)
np.empty_like(s).shape, np.zeros_like(s), np.zeros_like(s, subok=False), np.zeros_like(m.T), np.zeros_like([1], 'f4', 'F', shape=(2, 2), device='cpu'), np.ones_like(h)
np.count_nonzero(m), np.count_nonzero(a=m, axis=(0, 1), keepdims=True), np.count_nonzero(s, 0).tolist()
after(m, lambda m: np.putmask(m, m > 2, [7, 8])), after(m, lambda m: np.putmask(m, mask=m.ravel() > 2, values=v)), after(v, lambda v: np.place(v, v > 2, 9))
np.vdot([1j, 2], [1j, 3]), np.vdot(s, m), np.inner(s, m), np.inner(m, h), np.inner(v, v), np.kron(s, [1]), np.packbits(v, bitorder='little'), np.packbits(m > 2, 1)
np.atleast_1d(1), np.atleast_1d(), np.atleast_2d(v, s), np.atleast_3d(s), np.atleast_1d(s) is s
np.array([]), np.array((), 'i1'), np.array([[]]), np.array([], 'U'), np.array(range(0)), np.array(range(9, 0, -4)), np.array(range(3), 'f4'), np.array(range(2**63 - 1, 2**63 + 1))
np.array([[1, 2], [3, 4]], order='F'), np.array([1, 2], order='F', ndmin=2), np.array(1, ndmin=2), np.asarray(v, np.dtype('i2')) is v, np.asarray(s, s.dtype)
np.array([memoryview(m[0]), memoryview(m[1])]), np.asarray(memoryview(m.T)), np.asarray(memoryview(b'ab')[::-1]), np.asarray(memoryview(np.array(2.0)))
m.T.tobytes(), m.tobytes('F'), r[::-1].tobytes(), m[:0].tobytes(), int(np.array(2.5)), float(np.array(2)), m.flat[4], s.T.flat[1], r.flat[2]
np.from_dlpack(m.T), np.from_dlpack(s), np.from_dlpack(v > 1, device='cpu'), np.from_dlpack(v.astype('c8'), copy=True), m.__dlpack_device__()
np.add(v, 1, **{}), np.add(v, v, out=(np.zeros(5),)), np.add.reduce(m, 1, None, np.zeros(2)), np.add.reduce(array=m, initial=1), np.add(v, v, sig='ff->f')
np.einsum(',i...->', 2, m, optimize=True), np.einsum('i...->i', m, optimize=True), [np.einsum(s, m, optimize=True).base is m for s in ('...', 'i...->...i')]
np.rec.format_parser(['i1', ('f8', 2)], None, None).dtype.descr, np.rec.format_parser('i1,f8', None, None, True).dtype.descr, np.rec.fromstring(b'abcd', formats='u1,u1').tolist()
"""

REFUSED = """
v.sort(kind='none')
v.sort(kind=1)
v.sort(kind='stable', stable=True)
v.argsort(order='f0')
v.sort(None)
v.partition(True)
v.partition(1.0)
v.partition([[1]])
v.partition(9)
v.partition(1, kind='quick')
v.searchsorted(1, 'middle')
v.searchsorted(1, 1)
v.take(np.array([1.0]))
v.take(5)
v.take(0, mode=3)
v.take(0, mode='other')
v.take(0, (0,))
v.take([0], out=[0])
v.repeat(2, True)
np.putmask(v, v > 1, m[0])
np.putmask([1], [True], 2)
np.concatenate(x for x in (v, v))
np.concatenate({0: v})
np.concatenate([v, v], out=np.zeros(10), dtype=float)
np.concatenate([v, m[0]], dtype='i8')
np.concatenate([m, m.T])
np.concatenate([])
np.stack([v, v[1:]])
np.stack([v, 1], 1)
np.zeros_like(v, device='gpu')
np.array(1, ndmin='2')
m.flat[6]
r[0]['f9']
v.astype('V2')[0]['f0']
np.from_dlpack(v.astype('>i2'))
np.from_dlpack(r)
v.__dlpack__(stream=1)
v.__dlpack__(dl_device=(2, 0))
v.__dlpack__(max_version=1)
np.add(v, v, sig='ff->f', signature='ff->f')
np.add.reduce(m, 0, axis=0)
np.add.reduce(m, other=0)
np.einsum(',i...->', 2, m)
"""


def result(code, module):
    def work(module):
        names = {"np": module}
        exec(SETUP, names)
        return eval(code, names)

    return outcome(work, module)


@pytest.mark.parametrize("code", lines(WORKING))
def test_arguments_give_numpys_results(code):
    expected = result(code, numpy)
    assert expected[0] != "raised"
    assert result(code, np) == expected


@pytest.mark.parametrize("code", lines(REFUSED))
def test_bad_arguments_raise_numpys_errors(code):
    expected = result(code, numpy)
    assert expected[0] == "raised"
    assert result(code, np) == expected


def test_a_join_gives_the_subclass_of_its_first_array():
    """NumPy's would be plain; docs/differences.md has the rule."""
    kind = type("Sub", (np.ndarray,), {})
    a = np.zeros(2).view(kind)
    assert {type(np.concatenate([a, a])), type(np.stack([a, a])), type(np.append(a, 1))} == {kind}


def test_an_array_of_numpys_can_be_the_output():
    out, target = numpy.zeros(2), numpy.zeros(3)
    assert np.concatenate([[1.0], [2.0]], out=out) is out
    assert np.arange(3.0).take([2, 0], out=out) is out
    np.putmask(target, [True, False, True], 5)
    assert (out.tolist(), target.tolist()) == ([2, 0], [5, 0, 5])


def test_dlpack_between_our_arrays_is_a_view():
    a = np.zeros(3)
    np.from_dlpack(a)[1] = 7
    assert a.tolist() == [0, 7, 0]
    a.flags.writeable = False
    assert not np.from_dlpack(a).flags.writeable


@pytest.mark.parametrize("dtype", ["O", "i4,O"])
def test_moving_objects_counts_their_references(dtype):
    item = datetime.date(2001, 2, 3)
    a = np.zeros((4, 3), dtype)
    (a if dtype == "O" else a["f1"])[...] = item
    before = sys.getrefcount(item)
    moved = [a.take([3, 0], 0), a[[1, 2], [0, 1]], a[:, [0]], np.where([True, False, True], a, a)]
    assert sys.getrefcount(item) - before == sum(one.size for one in moved)
    a[[0, 1], [0, 0]] = a[3, 0]
    del moved
    assert sys.getrefcount(item) == before


def test_a_number_is_stored_in_a_float64_as_its_cast():
    for value in np.int16(-3), np.uint64(2**64 - 1), np.int64(2**53 + 1), np.float16(0.1), np.True_:
        a = np.zeros(1)
        a[0] = value
        assert describe(a[0]) == describe(np.array(value).astype(float)[()])
