import copy
import ctypes
import pickle
import subprocess
import sys
import threading
import weakref

import numpy
import pytest
import strida
from oracle import describe

DTYPES = ["?", "i1", ">u4", "i8", "f2", "c16", "S3", "U2", "M8[s]", "O", "i1,>f8,(2,)u2"]


def sample(np, dtype):
    return np.arange(12).astype(dtype).reshape(3, 4)[::-1, ::2].T


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize(("maker", "taker"), [(numpy, strida), (strida, numpy)])
def test_arrays_are_shared_without_a_copy(maker, taker, dtype):
    made = sample(maker, dtype)
    taken = taker.asarray(made)
    taken[0, 0] = taken[1, 1]
    assert describe(taken) == describe(made)
    assert taken.__array_interface__["data"] == made.__array_interface__["data"]


@pytest.mark.parametrize("dtype", [d for d in DTYPES if d[0] not in "MO"])
def test_buffers_round_trip(dtype):
    for np in (numpy, strida):
        made = sample(np, dtype)
        assert describe(strida.asarray(memoryview(made))) == describe(made)


def test_a_buffer_is_held_while_an_array_uses_it():
    data = bytearray(8)
    view = strida.frombuffer(data, "u2")[1:]
    with pytest.raises(BufferError):
        data.clear()
    del view
    data.clear()


def test_flat_iterators_become_arrays():
    flat = strida.arange(4).reshape(2, 2).T.flat
    assert numpy.asarray(flat).tolist() == strida.asarray(flat).tolist() == [0, 2, 1, 3]


def test_ctypes_arrays_are_shared():
    pair = (ctypes.c_int16 * 2)(1, 2)
    strida.asarray(pair)[0] = 7
    assert list(pair) == [7, 2]


@pytest.mark.parametrize(("maker", "taker"), [(numpy, strida), (strida, numpy), (strida, strida)])
def test_dlpack_shares_memory_and_frees_it(maker, taker):
    made = sample(maker, "f4")
    taken = taker.from_dlpack(made)
    taken[0, 0] = 99
    assert describe(taken) == describe(made)
    alive = weakref.ref(made)
    del made
    assert alive() is not None
    del taken
    assert alive() is None


def test_dlpack_keeps_read_only_and_refuses_text():
    assert not numpy.from_dlpack(strida.frombuffer(b"ab", "u1")).flags.writeable
    with pytest.raises(BufferError):
        numpy.from_dlpack(strida.array(["a"]))


@pytest.mark.parametrize("dtype", DTYPES)
@pytest.mark.parametrize("protocol", [2, 5])
def test_pickles_round_trip(dtype, protocol):
    array = sample(strida, dtype)
    for value in (array.copy(), array.copy("F"), array[:0], array[0, 0], array.dtype, strida.add):
        loaded = pickle.loads(pickle.dumps(value, protocol))
        if dtype == ">u4" and isinstance(value, strida.ndarray):
            # NumPy makes the byte order native, unless the memory travels as it is.
            value = value.astype(
                pickle.loads(pickle.dumps(numpy.asarray(value), protocol)).dtype
                if value.size
                else "u4"
            )
        assert describe(loaded) == describe(value)
    assert pickle.loads(pickle.dumps(array.copy(), protocol)).flags.writeable


def test_protocol_5_sends_the_memory_out_of_band():
    array, buffers = strida.zeros(1000), []
    text = pickle.dumps(array, 5, buffer_callback=buffers.append)
    pickle.loads(text, buffers=buffers)[0] = 1
    assert len(text) < 500 and array[0] == 1


def test_deep_copies_copy_objects():
    array = strida.empty(1, object)
    array[0] = [1]
    assert copy.copy(array)[0] is array[0] and copy.deepcopy(array)[0] is not array[0]


def test_objects_are_counted_exactly():
    token = object()
    before = sys.getrefcount(token)
    array = strida.full((300, 400), token)
    assert sys.getrefcount(token) == before + array.size
    made = [array.T.copy(), array[[0, 1]], array == array, array.astype("U9"), array[::2].ravel()]
    array[1:] = array[:-1]
    with pytest.raises(TypeError):
        array + array
    del array, made
    assert sys.getrefcount(token) == before


def test_long_loops_let_other_threads_run():
    large, ticks = strida.ones(200_000), []
    interval = sys.getswitchinterval()
    go = threading.Event()
    thread = threading.Thread(target=lambda: (go.wait(), ticks.append(1)))
    thread.start()
    # With so long an interval, the other thread runs only if the GIL is given up.
    sys.setswitchinterval(1000)
    try:
        go.set()
        for _ in range(500):
            if not ticks:
                strida.sin(large)
        assert ticks
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_the_package_never_imports_numpy():
    code = """
import pickle, sys, strida as np
a = np.array([[1, 2.5], [np.int8(3), 4]]) @ np.asarray(memoryview(b'ab'))
assert pickle.loads(pickle.dumps(a)).tolist() == [342.0, 683.0] and 'numpy' not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_explain_and_ndinfo_describe_arrays(capsys):
    array = strida.arange(6, dtype="i4").reshape(2, 3)
    assert "buffered as float64" in strida.explain(strida.add, array, strida.ones(3))
    assert strida.explain(strida.add.reduce, array, axis=1).startswith("add.reduce")
    strida.ndinfo(array.T)
    assert "strides:  (4, 12)" in capsys.readouterr().out
