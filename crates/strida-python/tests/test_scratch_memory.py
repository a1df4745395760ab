"""Routines need little memory beyond their results, and a lack of it is a `MemoryError`."""

import os
import subprocess
import sys

import numpy
import pytest
import strida
from oracle import lines

CAPPED = """
import resource, sys, strida as np
from strida.lib.stride_tricks import sliding_window_view as windows
setup, work, spare = sys.argv[1], compile(sys.argv[2], "work", "exec"), float(sys.argv[3])
exec(setup)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_AS, (used + int(spare * 2**20),) * 2)
try:
    exec(work)
except MemoryError:
    sys.exit(3)
"""

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="it caps the address space")


def capped(setup, work, spare):
    """The exit status of `work` with `spare` MiB to allocate: 0 if done, 3 for `MemoryError`."""
    env = os.environ | {"STRIDA_NUM_THREADS": "1", "RUST_BACKTRACE": "0"}
    command = [sys.executable, "-c", CAPPED, setup, work, str(spare)]
    return subprocess.run(command, env=env, timeout=300).returncode


# Each array of `n` elements has 16 MiB.
ARRAYS = {
    "a": "np.arange(n, dtype='f8')",
    "out": "np.zeros(n)",
    "ints": "np.zeros(n, 'i8')",
    "i": "np.arange(n)",
    "pairs": "np.arange(2.0 * n).reshape(2, n)",
    "square": "out.reshape(-1, 1024)",
    "m": "a.reshape(-1, 1024)",
    "v": "np.arange(1024.0)",
    "mask": "np.ones(n, bool)",
    "bits": "np.arange(n, dtype='u1'); bits &= 1",
    "third": "np.arange(n, dtype='f4')",
}


def arrays_for(work, n):
    """Code that makes only the arrays that `work` needs. Making all takes longer than most work."""
    setup = ""
    for name, value in reversed(ARRAYS.items()):
        if name in compile(setup + work, "work", "exec").co_names:
            setup = f"{name} = {value}\n{setup}"
    return f"n = {n}\n{setup}"


INTO_OUT = lines("""
    np.round(a, -1, out=a)
    a.round(0, out)
    np.round(a.view(complex), 30, out=out.view(complex))
    np.round(i, -2, out=out)
    np.round(third, 2, out=out)
    np.clip(a, 3, 7, out=out)
    np.take(a[::-1], i, out=out)
    np.take(m, i[:1024][::-1], 1, square, 'wrap')
    np.choose(bits, [a, 5], out=out)
    np.compress(mask, a, out=out)
    np.compress(mask[:1024], m, 1, square)
    np.concatenate([a[9:], a[:9]], out=out)
    np.stack([a[::2], a[1::2]], 1, out.reshape(-1, 2))
    np.cumsum(a, out=out)
    np.cumulative_sum(a[1:], out=out, include_initial=True)
    np.nancumsum(a, out=out)
    np.outer(m[:, 0], v, square)
    np.dot(m[:, :1], v[None], square)
    np.dot(a, 2, out)
    np.dot(m[:, :1], v.reshape(2, 1, 512), out.reshape(-1, 2, 512))
    np.einsum('i,j->ij', m[:, 0], v, out=square)
    np.einsum('ij->j', pairs, out=out)
    np.einsum('i,i,i->i', a, third, a, out=out)
    np.sum(pairs, 0, out=out)
    np.min(pairs.T, 1, out[:, None], True, 99, mask[:, None])
    np.add.reduce(pairs.reshape(2, 1, -1, 4), (0, 1), out=out.reshape(-1, 4))
    np.add.reduceat(pairs.reshape(-1, 1024), i[: n // 512 : 2], out=square)
    np.mean(pairs, 0, out=out)
    np.std(pairs.T, 1, out=out[:, None], keepdims=True, where=mask[:, None])
    np.nanmean(pairs, 0, out=out)
    np.nanvar(pairs, 0, out=out, mean=a)
    np.nansum(pairs, 0, out=out)
    np.nanmax(pairs, 0, out=out)
    np.ptp(pairs, 0, out=out)
    np.argmin(pairs, 0, out=ints)
    np.nanargmax(pairs, 0, out=ints)
    np.median(pairs, 0, out=out)
    np.quantile(pairs[:, ::2], [0.25, 1], 0, out=out.reshape(2, -1))
    np.isposinf(a, out=out)
""")


@on_linux
@pytest.mark.parametrize("work", INTO_OUT)
def test_out_needs_no_second_array(work):
    assert capped(arrays_for(work, 2**21), work, 14) == 0


def evaluated(module, setup, work):
    names = {"np": module, "windows": module.lib.stride_tricks.sliding_window_view}
    exec(setup, names)
    return numpy.asarray(eval(work, names))


@pytest.mark.parametrize("work", INTO_OUT)
def test_out_that_is_filled_in_blocks_has_the_values_of_numpy(work):
    setup = arrays_for(work, 2**20)
    ours, theirs = (evaluated(module, setup, work) for module in (strida, numpy))
    numpy.testing.assert_allclose(
        ours, theirs, rtol=1e-7 if "third" in work else 1e-14, strict=True
    )


@pytest.mark.parametrize(
    "work",
    [
        "np.take(a, i[::-1], out=a)",
        "np.choose(bits, [a[::-1], 5], out=a)",
        "np.compress(mask, a[::-1], out=a)",
        "np.round(a[::-1], -1, out=a)",
        "np.einsum('i,i,i->i', a[::-1], a, third, out=a)",
        "np.mean(pairs[:, ::-1], 0, out=pairs[0])",
    ],
)
def test_out_may_overlap_the_input(work):
    fresh = work.partition(", out=")[0] + ")"
    setup = arrays_for(work, 2**19)
    numpy.testing.assert_allclose(evaluated(strida, setup, work), evaluated(numpy, setup, fresh))


def test_rounding_integers_into_out_warns_once():
    out = strida.zeros(2**18, "f2")
    with pytest.warns(RuntimeWarning, match="overflow encountered in cast") as caught:
        strida.arange(2**18).round(-1, out)
    assert len(caught) == 1 and out[[14, 15, 25, -1]].tolist() == [10, 20, 20, numpy.inf]


def test_a_bad_index_leaves_out_as_it_was():
    n = 2**17
    a, out, picks = strida.ones(n), strida.zeros(n), strida.zeros(n, int)
    picks[-1] = n
    with pytest.raises(IndexError):
        a.take(picks, out=out)
    with pytest.raises(ValueError):
        picks.choose([a, a], out=out)
    with pytest.raises(IndexError):
        a[1:].compress(strida.ones(n, bool), out=out)
    with pytest.raises(TypeError):
        a.take(picks[:-1], out=picks[1:].copy())
    assert not out.any()


# The windows would have 21 MiB as a copy.
WINDOWS = """
image = (np.arange(120.0 * 130) % 11).reshape(120, 130)
w, k = windows(image, (15, 14)), image[:15, :14].copy()
small = windows(image.astype("u1"), (15, 14))
line = windows(image.ravel().astype("i2"), 400)[::2]
"""

PRODUCTS = lines("""
    np.einsum('ijkl,kl->ij', w, k)
    np.einsum('ijkl,ij->lk', w, image[14:, 13:])
    np.einsum('ijkl,ijkl->', w, w)
    np.einsum('ijkl,ijkl,kl->ji', w, w, k)
    np.einsum('ijkl,kl', small, k)
    np.einsum('ijkl,kl', small, small[0, 0], dtype='i8')
    np.einsum('ij,ij,ij->', *[np.broadcast_to(image.ravel(), (200, image.size))] * 3)
    np.tensordot(w, k)
    np.tensordot(k.T, small, ([0, 1], [3, 2]))
    np.dot(w, k[0])
    np.inner(small, k[0])
    np.vdot(w, w)
    line @ image.ravel()[:400]
    np.vecdot(line[::-1, ::-1], image.ravel()[:400])
    small[:, :, 0] @ k.T[:, :2]
    np.broadcast_to(line[0], (8000, 400)) @ image.ravel()[:400]
    windows(image.ravel().astype('f2') // 10, 400) @ np.ones(400, 'f2')
""")


@pytest.mark.parametrize("work", PRODUCTS)
def test_products_do_not_copy_windows(work):
    ours, theirs = (evaluated(module, WINDOWS, work) for module in (strida, numpy))
    numpy.testing.assert_array_equal(ours, theirs, strict=True)
    if sys.platform == "linux":
        assert capped(WINDOWS, work, 16) == 0


LONG = """
n = 2**18
a, i = np.arange(n) / n, np.arange(n)
many, numbers, positions = [a[:1]] * n, [1.5] * n, i.tolist()
"""

GREEDY = lines("""
    np.concatenate(many)
    np.concatenate(numbers, axis=None)
    np.concatenate([[1, 2]] * n)
    np.logspace(a, a, 2)
    np.geomspace(a[1:], a[1:], 2)
    np.nan_to_num(a, False, a, a, a)
    np.stack(many, dtype='f4')
    np.lexsort(many)
    np.choose([0], numbers)
    np.select([i[:1] > 0] * n, many)
    np.broadcast_shapes(*[(1,)] * n)
    np.quantile(a, a)
    np.nanpercentile(a[:9], a, method='nearest')
    np.partition(a, i)
    np.insert(a, i, 0)
    np.split(a, positions)
    np.interp(a, a, a, period=3)
    np.unique(np.zeros((2, n), complex), axis=0)
    np.lexsort([i, i // 2])
""")


@on_linux
@pytest.mark.parametrize("work", GREEDY)
@pytest.mark.parametrize("spare", [3, 12, 30])
def test_a_lack_of_memory_is_a_memory_error(work, spare):
    assert capped(LONG, work, spare) in (0, 3)


@on_linux
def test_result_type_needs_memory_only_for_its_arguments():
    assert capped(LONG, "np.result_type(*many)", 7) == 0


@on_linux
@pytest.mark.parametrize("spare", [0.25, 1, 4])
def test_a_matrix_product_is_right_without_memory_to_pack_its_factors(spare):
    setup = "a, out = np.ones((100, 1000)), np.zeros((100, 100)); a[:2] @ a[:2].T"
    assert capped(setup, "np.matmul(a, a.T, out=out); assert out.min() == 1000", spare) == 0
