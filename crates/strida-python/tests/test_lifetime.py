"""Cycles are collected, memory is freed, and neither a lack of it nor exiting is a crash."""

import gc
import io
import signal
import subprocess
import sys
import weakref

import pytest
import strida as np

linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc, and caps the memory")


class Owner:
    def method(self, *values):
        return values[0]


class Sub(np.ndarray):
    pass


def holding(value, dtype=object):
    array = np.zeros(3, dtype)
    array[1] = value
    return array


def resized(owner):
    array = holding(owner)
    array.resize(9)
    return array


def holding_itself(owner):
    array = holding(owner)
    array[0] = array


def holding_its_view(owner):
    array = np.zeros(3).view(Sub).copy()
    array.owner, array.part = owner, array[1:]


@pytest.mark.parametrize(
    "hold",
    [
        lambda owner: np.frompyfunc(owner.method, 1, 1),
        lambda owner: np.frompyfunc(max, 2, 1, identity=owner),
        lambda owner: np.vectorize(owner.method),
        lambda owner: np.fuse(owner.method),
        holding,
        lambda owner: holding((1, owner), "i1,O"),
        lambda owner: holding(owner)[::2],
        lambda owner: holding(owner).flat,
        lambda owner: iter(holding(owner)),
        resized,
        holding_itself,
        holding_its_view,
    ],
)
def test_a_cycle_is_collected(hold):
    owner = Owner()
    owner.held = hold(owner)
    if isinstance(owner.held, np.ufunc):
        owner.held(*[np.ones(2)] * owner.held.nin)
    alive = weakref.ref(owner)
    gc.collect()
    assert hasattr(alive(), "held")
    del owner
    gc.collect()
    assert alive() is None


def test_the_collector_may_run_while_objects_are_moved():
    class Collecting(int):
        def __lt__(self, other):
            gc.collect(0)
            return int(self) < int(other)

        def __del__(self):
            gc.collect(0)

    a = np.array([Collecting(n) for n in (3, 1, 2, 0)], object)
    a.sort()
    a[:2] = a[2:]
    assert a.tolist() == [2, 3, 2, 3]


def run(script):
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=120)
    assert (done.returncode, done.stderr.decode()) == (0, "")


@linux
@pytest.mark.parametrize(
    "work",
    [
        "for n in range(150): a.resize(n * 20_000); a[...] = 1",
        "for n in range(150): grow(a, n * 20_000); a[...] = 1",
        "for n in range(150): a.resize(3_000_000 if n % 2 else 5); a[...] = 1",
        "a.resize(50_000_000); a[...] = 1; a.resize(10)",
        "for n in range(100): a.__setstate__(state)",
        "for n in range(100): restore(a)",
    ],
)
def test_old_memory_is_freed(work):
    run(f"""
import resource, strida as np
resident = lambda: int(open("/proc/self/statm").read().split()[1]) * resource.getpagesize()
grow = lambda array, size: array.resize(size, refcheck=False)
restore = lambda array: array.__setstate__(state)
a, state = np.zeros(0), np.ones(1_000_000).__reduce__()[2]
before = resident()
{work}
assert resident() - before < 330 << 20  # The pool may keep 256 MiB.
""")


@linux
@pytest.mark.parametrize(
    ("values", "work"),
    [
        *(
            (f"np.broadcast_to(np.array({one}), 3_000_000)", work)
            for one in ("1.5", "1j", "2**40", "'abc'", "b'abc'", "(1, 2), 'f4,f4'")
            + ("10**9, 'm8[ns]'", "'2001-02-03', 'M8[s]'")
            for work in ("a.astype(object)", "a.tolist()")
        ),
        ("[[1, 'a']] * 2_000_000", "np.array(a, object)"),
        ("[np.ones(4)] * 2_000_000", "np.array(a)"),
        ("[numpy.ones(4)] * 2_000_000", "np.array(a)"),
        ("[None] * 8_000_000", "np.array(a)"),
        ("np.ones(3)", "[a.copy() for _ in range(10**7)]"),
    ],
)
def test_a_lack_of_memory_is_a_memory_error(values, work):
    run(f"""
import numpy, resource, strida as np
np.set_num_threads(1)
a = {values}
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + (30 << 20), resource.RLIM_INFINITY))
try:
    {work}
except MemoryError:
    assert np.arange(3).tolist() == [0, 1, 2]
else:
    raise AssertionError("it fitted")
""")


@pytest.mark.parametrize("work", ["a + a", "each(a[:50])", "sub[1:]", "a[Index()]", "a.flags"])
def test_a_daemon_thread_may_be_inside_at_exit(work):
    run(f"""
import sys, threading, time, strida as np
slow = lambda x: [x for _ in range(1000)][0]
class Sub(np.ndarray):
    __array_finalize__ = lambda self, source: slow(0)
class Index:
    __index__ = lambda self: slow(0)
class Late:
    __del__ = lambda self, sleep=time.sleep: sleep(0.1)
a = np.arange(1e5)
sub, each, sys.late = a.view(Sub), np.frompyfunc(slow, 1, 1), Late()
def loop():
    while True:
        {work}
for _ in range(3):
    threading.Thread(target=loop, daemon=True).start()
time.sleep(0.1)
""")


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer")
@pytest.mark.parametrize(("value", "count"), [(1, 300), ("a", 20)])
def test_a_signal_interrupts_the_walk_over_lists(value, count):
    """The handler spoils the last row, so the error tells whether it ran before the walk ended."""

    def handler(*_):
        rows[-1][-1] = [0]

    rows = [[[value] * 100] * 100] * count + [[[value] * 100] * 100]
    old = signal.signal(signal.SIGALRM, handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.001)
        with pytest.raises(ValueError, match="inhomogeneous"):
            np.array(rows, type(value))
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, old)


def test_a_method_that_is_set_on_a_file_is_lent_no_memory():
    file, given = io.BytesIO(), []
    file.write = given.append
    np.save(file, np.arange(5))
    assert {type(piece) for piece in given} == {bytes}
    file = io.BytesIO(b"".join(given))
    file.readinto = pytest.fail
    assert np.load(file).tolist() == [0, 1, 2, 3, 4]
