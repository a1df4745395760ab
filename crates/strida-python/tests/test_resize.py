"""An array that changes in place frees its old memory, but never while something still uses it."""

import pickle
import queue
import re
import threading
import weakref

import numpy
import pytest
import strida as np
from oracle import assert_same_code, lines


class Token:
    pass


@pytest.mark.parametrize(
    "code",
    lines("""
    a = np.arange(9); a.resize(4); a.resize(8); a.resize(7); a.resize(3, 3); a, a.base
    a = np.arange(6).reshape(2, 3).copy('F'); a.resize(3, 3); a.resize(2, 2); a.resize(1, 4); a
    a = np.array(['a', 'b', 'c'], object); a.resize(5); a[3] = 7; a.resize(2); a.resize(4); a
    a = np.ones(3, 'i1,U2'); a.resize(5); a.resize(0); a.resize(2); a, a.flags.owndata
    a = np.arange(4); a.resize(()); a
    a = np.arange(4); a.resize(-1); a
    a = np.arange(4)[1:]; a.resize(9); a
    a = np.arange(4)[1:]; a.resize(3, 1); a
    a = np.arange(4); b = a; a.resize(9); b
    a = np.arange(4); a.__setstate__(np.ones((2, 3), '>f4', 'F').__reduce__()[2]); a
    """),
)
def test_results_are_numpys(code):
    # From Python 3.14 on, NumPy takes a global name for one more reference.
    code = re.sub(r"(a\.resize\([^;]*)\);", r"\1, refcheck=False);", code)
    assert_same_code(code)


@pytest.mark.parametrize(
    "hold", [lambda a: a[1:], lambda a: a[1:][1:], memoryview, numpy.asarray, np.from_dlpack]
)
def test_views_and_exports_prevent_a_resize_and_survive_a_forced_one(hold):
    a = np.arange(100_000)
    held = hold(a)
    before = held.tolist()
    with pytest.raises(ValueError, match="referenced"):
        a.resize(5)
    for size in (300_000, 7, 900_000):
        a.resize(size, refcheck=False)
        np.ones(100_000, int)
    assert held.tolist() == before
    del held
    a.resize(3)
    assert a.tolist() == [0, 1, 2]


def test_an_array_that_only_its_view_holds_is_not_resized():
    view = np.arange(4)[1:]
    with pytest.raises(ValueError, match="referenced"):
        view.base.resize(9)


def test_a_second_name_prevents_a_resize():
    a = np.arange(4)
    other = a
    with pytest.raises(ValueError, match="referenced"):
        a.resize(9)
    assert other.size == 4


def test_objects_that_are_cut_off_are_released():
    a = np.array([Token() for _ in range(4)])
    alive = [weakref.ref(token) for token in a]
    a.resize(8)
    a.resize(7)
    a.resize(3)
    assert [token() is not None for token in alive] == [True, True, True, False]
    a.__setstate__(np.zeros(2).__reduce__()[2])
    assert not any(token() for token in alive)


def test_growing_by_steps_seldom_moves_the_array():
    def grow(array):
        array.resize(array.size + 1, refcheck=False)
        array[-1] = array.size
        return array.ctypes.data

    a = np.zeros(0)
    addresses = [grow(a) for _ in range(5000)]
    assert len(set(addresses)) < 40 and a.tolist() == list(range(1, 5001))


def test_a_finaliser_may_resize_the_array():
    class Resizing:
        def __del__(self):
            box[0].resize(50, refcheck=False)

    box = [np.array([1, 2], object)]
    box[0].resize(3)
    box[0][2] = Resizing()
    second = box[0]
    second.resize(2, refcheck=False)
    del second
    box[0].resize(3)
    assert box[0].tolist() == [1, 2] + [0] * 48


def test_an_array_that_another_thread_reads_keeps_its_memory():
    def read(operands):
        while not done.is_set():
            results.put(np.max(*operands) if operands[0].size % 2 else np.add.reduce(*operands))

    shared, results, done = (np.zeros(5_000_000),), queue.SimpleQueue(), threading.Event()
    thread = threading.Thread(target=read, args=[shared])
    thread.start()
    try:
        for size in [10, 5_000_000, 11, 5_000_001] * 5:
            shared[0].resize(size, refcheck=False)
            assert results.get(timeout=100) == 0
    finally:
        done.set()
        thread.join()


def test_an_unpickled_array_can_be_resized():
    a = pickle.loads(pickle.dumps(np.arange(3), 2))
    a.resize(4)
    assert a.tolist() == [0, 1, 2, 0] and a.flags.owndata
