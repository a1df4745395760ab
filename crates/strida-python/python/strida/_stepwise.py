"""Summaries as one ufunc call after another, for a class that overrides those calls.

Such a class, one of quantities with units say, must see every step to get its result right, so the
native routines cannot serve it.
"""

from typing import Any

from ._dispatch import native
from ._strida import _ufuncs


def _count(a: Any, axis: Any, keepdims: Any, mask: Any) -> Any:
    counts = native.count(a, axis, keepdims, mask, False)
    # A Python number is weak, and leaves the dtype of the sum as it is.
    return counts.item() if mask is None else counts


def _share(total: Any, count: Any, out: Any) -> Any:
    if hasattr(count, "astype") and getattr(total, "dtype", count.dtype).kind in "fc":
        count = count.astype(total.dtype)
    return _ufuncs["divide"](total, count, out=out, casting="unsafe")


def _sum(a: Any, axis: Any, dtype: Any, keepdims: Any, mask: Any) -> Any:
    options = {} if mask is None else {"where": mask}
    return _ufuncs["add"].reduce(a, axis, dtype, None, keepdims, **options)


def mean(a: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, mask: Any) -> Any:
    """As `ndarray.mean`."""
    dtype = "f8" if dtype is None and a.dtype.kind in "biu" else dtype
    return _share(_sum(a, axis, dtype, keepdims, mask), _count(a, axis, keepdims, mask), out)


def variance(
    a: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, mask: Any, ddof: Any, center: Any
) -> Any:
    """As `ndarray.var`."""
    center = mean(a, axis, dtype, None, True, mask) if center is None else center
    distances = _ufuncs["subtract"](a, center)
    if a.dtype.kind == "c":
        distances = _ufuncs["absolute"](distances)
    total = _sum(_ufuncs["multiply"](distances, distances), axis, dtype, keepdims, mask)
    freedom = _count(a, axis, keepdims, mask) - ddof
    return _share(total, freedom * (freedom > 0), out)


def ptp(a: Any, axis: Any, out: Any, keepdims: Any) -> Any:
    """As `strida.ptp`."""
    ends = [_ufuncs[func].reduce(a, axis, None, None, keepdims) for func in ("maximum", "minimum")]
    return _ufuncs["subtract"](*ends, out=out)
