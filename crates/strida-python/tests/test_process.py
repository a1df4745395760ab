"""The package in a process that forks, and in one that lives long."""

import os
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs fork and resource")

FORK = """
import os, signal, strida as np
np.set_num_threads(4)
def threads():
    return len(os.listdir("/proc/self/task")) if os.path.isdir("/proc/self/task") else 2
large = np.arange(300_000.0)
expected = np.sin(large).sum()
assert threads() > 1
child = os.fork()
if child == 0:
    signal.alarm(100)
    os._exit(int(np.sin(large).sum() != expected or threads() == 1))
assert os.waitpid(child, 0)[1] == 0 and np.sin(large).sum() == expected
"""

# Twenty operations: views, copies, scalars, objects, errors, overrides and exchange.
MIXED = """
import gc, pickle, resource, sys, strida as np
class Sub(np.ndarray): pass
token, a, m = object(), np.arange(8.0), np.arange(12).reshape(3, 4)
def failing(work, *args):
    try:
        work(*args)
    except (IndexError, TypeError, ValueError):
        return
    raise AssertionError
def work():
    a + a; a[1:][::2]; m.T.sum(axis=0); a[2] * 2 + m[1, 1]; a[[1, 2]]; np.array([[1, 2.5]]).tolist()
    np.array([token, 1]).copy(); a.view(Sub)[1:] * 2; np.zeros(3, "i1,U2")[0]; memoryview(a[1:])
    np.datetime64("2020-01-02") + np.timedelta64(1, "D"); pickle.loads(pickle.dumps(m)); str(a[1])
    a[:4] = m[0]; np.from_dlpack(a); np.sort(m, axis=None); list(m)
    failing(np.add, a, m); failing(a.__getitem__, 99); failing(a[0].__add__, token)
def kilobytes():
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10 * (sys.platform == "darwin")
    # There `ru_maxrss` starts at the parent's, which hides any growth.
    with open("/proc/self/status") as status:
        return int(status.read().split("RssAnon:")[1].split()[0])
def usage(rounds):
    for _ in range(rounds):
        work()
    # Python's cache of attributes keeps thousands of the names that it was asked for.
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
    gc.collect()
    counts = [sys.getrefcount(x) for x in (token, a, m, Sub, np.ndarray, np.float64, a.dtype)]
    return kilobytes(), sys.getallocatedblocks(), counts
usage(100)
before = usage(100)
after = usage(int(sys.argv[1]) // 20)
print(before, after)
assert after[0] - before[0] < 512 and after[1] - before[1] < 200 and after[2] == before[2]
"""


def run(script, *args):
    subprocess.run([sys.executable, "-W", "ignore", "-c", script, *args], check=True, timeout=900)


def test_a_child_that_is_forked_after_threads_ran_gets_its_own():
    run(FORK)


def test_mixed_operations_leave_memory_flat():
    """STRIDA_LONG_TESTS=1 makes it a million, where a leak of one word in any of them shows."""
    run(MIXED, "1000000" if os.environ.get("STRIDA_LONG_TESTS") else "20000")
