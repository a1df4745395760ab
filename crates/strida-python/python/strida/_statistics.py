"""Averages, quantiles, differences, histograms and interpolation."""

import operator
from typing import Any

from ._axes import axes_or_all, normalize_axis_index
from ._dispatch import deliver, dispatch, given, native, same_class, value_or, warn
from ._strida import _ufuncs, asanyarray, asarray, can_cast, empty
from ._ufunc import _NoValue

__all__ = [
    "average",
    "bincount",
    "diff",
    "digitize",
    "ediff1d",
    "histogram",
    "histogram_bin_edges",
    "interp",
    "median",
    "percentile",
    "quantile",
]


@dispatch("a weights")
def average(
    a: Any,
    axis: Any = None,
    weights: Any = None,
    returned: bool = False,
    *,
    keepdims: Any = _NoValue,
) -> Any:
    """The weighted mean and, if `returned`, the sum of the weights."""
    a, axis = asanyarray(a), axes_or_all(axis)
    if weights is None:
        mean = a.mean(axis, **given(keepdims=keepdims))
        if not returned:
            return mean
        total = empty(asarray(mean).shape, asarray(mean).dtype)
        total.fill(a.size / total.size)
        return mean, deliver(total)
    weights = asanyarray(weights)
    if axis is None and weights.shape != a.shape:
        raise TypeError("Axis must be specified when shapes of a and weights differ.")
    try:
        both = native.average(a, weights, axis, value_or(keepdims, False))
    except FloatingPointError as error:
        if "Weights" in str(error):
            raise ZeroDivisionError(str(error)) from None
        raise
    mean, total = (deliver(part, None, a, weights) for part in both)
    return (mean, total) if returned else mean


@dispatch("a out")
def median(
    a: Any, axis: Any = None, out: Any = None, overwrite_input: bool = False, keepdims: bool = False
) -> Any:
    """The middle value, or the mean of the two middle values."""
    a = asanyarray(a)
    result = native.median(a, axes_or_all(axis), keepdims)
    if a.size == 0 and result.size:
        warn("Mean of empty slice")
    return deliver(result, out, a, casting="unsafe")


def _ranked(name: str, scale: str) -> Any:
    def ranked(
        a: Any,
        q: Any,
        axis: Any = None,
        out: Any = None,
        overwrite_input: bool = False,
        method: str = "linear",
        keepdims: bool = False,
        *,
        weights: Any = None,
    ) -> Any:
        a = asanyarray(a)
        if a.dtype.kind == "c":
            raise TypeError("a must be an array of real numbers")
        result = native.quantile(a, q, axes_or_all(axis), keepdims, method, weights, scale == "100")
        if out is not None and result.ndim == 0 and out.shape == (1,):
            result = result.reshape(1)
        return deliver(result, out, *([a] if result.ndim else []))

    ranked.__name__ = ranked.__qualname__ = name
    ranked.__doc__ = f"The values below which the share `q`, from 0 to {scale}, of the data lies."
    return dispatch("a q out weights")(ranked)


quantile, percentile = _ranked("quantile", "1"), _ranked("percentile", "100")


@dispatch("a prepend append")
def diff(
    a: Any, n: int = 1, axis: int = -1, prepend: Any = _NoValue, append: Any = _NoValue
) -> Any:
    """The differences of neighbours along an axis, taken `n` times."""
    if n == 0:
        return a
    a = asanyarray(a)
    if a.ndim and n > 0:
        axis = normalize_axis_index(axis, a.ndim)
    return same_class(native.diff(a, n, axis, value_or(prepend, None), value_or(append, None)), a)


@dispatch("ary to_end to_begin")
def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> Any:
    """The differences of neighbours in the flattened array, between optional ends."""
    flat = asanyarray(ary).ravel()
    steps = _ufuncs["subtract"](flat[1:], flat[:-1])
    for name, end in (("to_begin", to_begin), ("to_end", to_end)):
        if end is not None and not can_cast(asarray(end).dtype, flat.dtype, "same_kind"):
            raise TypeError(f"dtype of `{name}` must be compatible with input `ary`")
    parts = [asarray(part) for part in (to_begin, steps, to_end) if part is not None]
    return same_class(native.join(parts, None, False, None, steps.dtype, "unsafe"), flat)


@dispatch("x weights")
def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> Any:
    """How often each integer from 0 up occurs, or the sum of its weights."""
    x = asarray(x, "i8" if isinstance(x, list | tuple) and not x else None)
    return native.bincount(x, weights, minlength)


def _histogram(a: Any, bins: Any, bounds: Any, weights: Any, density: Any, edges: bool) -> Any:
    a = asarray(a)
    if a.dtype.kind == "b":
        warn("Converting input from bool to uint8 for compatibility.")
        a = a.astype("u1")
    low, high = (None, None) if bounds is None else bounds
    if isinstance(bins, str):
        choice = (bins, 0, None)
    elif asarray(bins).ndim:
        choice = (None, 0, bins)  # type: ignore[assignment]
    elif hasattr(bins, "__index__"):
        choice = (None, operator.index(bins), None)  # type: ignore[assignment]
    else:
        raise TypeError("`bins` must be an integer, a string, or an array")
    return native.histogram(a, *choice, low, high, weights, density, edges)


@dispatch("a bins weights")
def histogram(
    a: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> Any:
    """How many values fall in each bin, and the bins' edges."""
    return _histogram(a, bins, range, weights, density, False)


@dispatch("a bins weights")
def histogram_bin_edges(a: Any, bins: Any = 10, range: Any = None, weights: Any = None) -> Any:
    """The edges that `histogram` would use."""
    return _histogram(a, bins, range, weights, False, True)[0]


@dispatch("x bins")
def digitize(x: Any, bins: Any, right: bool = False) -> Any:
    """The bin that each value falls in."""
    return deliver(native.digitize(x, bins, right))


def _number(value: Any) -> Any:
    return None if value is None else asarray(value).item()


@dispatch("x xp fp")
def interp(
    x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None, period: Any = None
) -> Any:
    """The values at `x` of the straight lines through the points (`xp`, `fp`)."""
    return deliver(native.interp(x, xp, fp, _number(left), _number(right), period))
