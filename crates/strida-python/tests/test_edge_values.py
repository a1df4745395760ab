"""Every ufunc on every pair of numeric dtypes, over their edge values, against live NumPy."""

import itertools

import numpy
import pytest
import strida

DTYPES = [numpy.dtype(code) for code in "?bBhHiIlLefdFD"]
UFUNCS = sorted(
    {f.__name__ for f in vars(numpy).values() if isinstance(f, numpy.ufunc) and not f.signature}
)


def edges(dtype):
    if dtype.kind == "b":
        return numpy.array([False, True])
    if dtype.kind in "iu":
        info = numpy.iinfo(dtype)
        return numpy.array([0, 1, 2, max(info.min, -1), info.min, info.max], dtype)
    info = numpy.finfo(dtype)
    limits = [info.max, info.min, info.tiny, info.smallest_subnormal]
    return numpy.array([0.0, -0.0, 1, -1, 2.5, numpy.inf, -numpy.inf, numpy.nan, *limits], dtype)


def outcome(module, name, inputs):
    with module.errstate(all="ignore"):
        try:
            result = getattr(module, name)(*(module.asarray(x) for x in inputs))
        except (TypeError, ValueError) as error:
            return TypeError if isinstance(error, TypeError) else ValueError
    return [numpy.asarray(x) for x in (result if isinstance(result, tuple) else [result])]


def differs_on_purpose(name, inputs, result):
    """The complex cases that docs/differences.md lists, where NumPy loses the value."""
    sizes = [abs(complex(x)) for x in inputs]
    if result.dtype.kind != "c":
        return False
    if name == "log1p":
        return 0 < sizes[0] < 1e-37
    return name in ("expm1", "power", "float_power") and any(size > 1e38 for size in sizes)


def agree(ours, theirs):
    if ours.dtype.kind not in "fc":
        return ours == theirs
    info, parts = numpy.finfo(ours.dtype), [(ours.real, theirs.real), (ours.imag, theirs.imag)]
    scale = numpy.maximum(*(numpy.where(numpy.isfinite(b), abs(b), 0) for _, b in parts))
    with numpy.errstate(all="ignore"):
        allowed = 4 * info.eps * scale + 2 * info.smallest_subnormal
        real, imag = ((a == b) | (abs(a - b) <= allowed) for a, b in parts)
    return (real & imag) | (numpy.isnan(ours) & numpy.isnan(theirs))


@pytest.mark.parametrize("name", UFUNCS)
def test_edge_values_give_numpys_answers(name):
    wrong = []
    for dtypes in itertools.product(DTYPES, repeat=getattr(numpy, name).nin):
        inputs = [grid.ravel() for grid in numpy.meshgrid(*map(edges, dtypes))]
        ours, theirs = outcome(strida, name, inputs), outcome(numpy, name, inputs)
        if isinstance(ours, type) or isinstance(theirs, type):
            assert ours is theirs, dtypes
            continue
        for a, b in zip(ours, theirs, strict=True):
            assert a.dtype == b.dtype, dtypes
            right = agree(a, b)
            if name == "power" and b.dtype == numpy.complex64:
                # In single precision, NumPy's (-1) ** 65535 is off in the third digit.
                with numpy.errstate(all="ignore"):
                    right |= agree(a, numpy.power(*inputs, dtype="c16").astype("c8"))
            for i in numpy.flatnonzero(~right):
                if not differs_on_purpose(name, [x[i] for x in inputs], b):
                    wrong.append(f"{[x[i] for x in inputs]}: {a[i]}, not {b[i]}")
    assert not wrong, f"{len(wrong)} differ: {wrong[:: len(wrong) // 5 + 1]}"
