"""A routine whose input another thread writes may give any answer or an error, but not a panic."""

import contextlib
import threading

import pytest
import strida as np
from oracle import lines

CALLS = lines("""
    np.bincount(a)
    np.bincount(a, weights=a)
    np.histogram(a, 5)
    np.histogram(a, [1000, 2000])
    np.histogram(a, [1000])
    np.histogram2d(a, a, 3)
    np.isin(a[:9], a)
    np.isin(a, a)
    np.repeat(a[:2000], a[:2000])
    np.nonzero(a)
    np.trim_zeros(a)
    np.compress(a, a, out=np.zeros(len(a), int))
    np.unique(a, return_inverse=True)
    np.argsort(a)
    np.argpartition(a, 77)
    np.lexsort([a, a])
    a.sort()
    a.partition(77)
    np.searchsorted(a, a, sorter=a)
    np.take(a, a)
    np.choose(a, [1, 2], out=np.zeros(len(a), int))
    np.insert(a, a, 0)
    np.unravel_index(a, (9, 9))
    np.add.at(np.zeros(9), a, 1)
    np.add.reduceat(a[:9], a)
    np.interp(a, a, a)
""")


@pytest.mark.parametrize("call", CALLS)
def test_input_that_changes_meanwhile(call):
    a, done = np.zeros(40_000, int), threading.Event()
    states = [np.zeros(len(a), int), np.arange(len(a)) % 7, np.full(len(a), 1000)]

    def write():
        while not done.is_set():
            for state in states:
                a[...] = state

    writer = threading.Thread(target=write)
    writer.start()
    try:
        for _ in range(25):
            # A panic is no `Exception`, and so fails the test.
            with contextlib.suppress(ValueError, IndexError):
                eval(call, {"np": np, "a": a})
    finally:
        done.set()
        writer.join()
