"""Sorting values into bins."""

import operator
from collections.abc import Iterable
from typing import Any, SupportsIndex

from ._choices import BinRule
from ._dispatch import deliver, dispatch, native, warn
from ._overloads import like_first
from ._strida import asarray, ndarray, result_type

__all__ = ["bincount", "digitize", "histogram", "histogram2d", "histogram_bin_edges", "histogramdd"]


@dispatch("x weights")
def bincount(x: Any, /, weights: Any = None, minlength: int = 0) -> ndarray:
    """How often each integer from 0 up occurs, or the sum of its weights."""
    x = asarray(x, "i8" if isinstance(x, (list, tuple)) and not x else None)
    return native.bincount(x, weights, minlength)


def _histogram(a: Any, bins: Any, bounds: Any, weights: Any, density: Any, edges: bool) -> Any:
    a = asarray(a)
    if a.dtype.kind == "b":
        warn("Converting input from bool to uint8 for compatibility.")
        a = a.astype("u1")
    low, high = (None, None) if bounds is None else bounds
    if bounds is not None and (low is None or high is None) and not asarray(bins).ndim:
        raise TypeError(f"both ends of a range must be numbers, unlike those of {bounds}")
    if bounds is not None and a.dtype.kind == "f":
        # The ends of a range that are not Python's numbers have a precision of their own.
        a = a.astype(result_type(a, low, high), copy=False)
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
    a: Any,
    bins: SupportsIndex | Iterable[Any] | BinRule = 10,
    range: Any = None,
    density: Any = None,
    weights: Any = None,
) -> tuple[ndarray, ndarray]:
    """How many values fall in each bin, and the bins' edges."""
    return _histogram(a, bins, range, weights, density, False)


@dispatch("a bins weights")
def histogram_bin_edges(
    a: Any,
    bins: SupportsIndex | Iterable[Any] | BinRule = 10,
    range: Any = None,
    weights: Any = None,
) -> ndarray:
    """The edges that `histogram` would use."""
    return _histogram(a, bins, range, weights, False, True)[0]


@like_first
@dispatch("x bins")
def digitize(x: Any, bins: Any, right: bool = False) -> Any:
    """The bin that each value falls in."""
    return deliver(native.digitize(x, bins, right))


def _is_sequence(value: Any) -> bool:
    return hasattr(value, "__len__") and getattr(value, "shape", None) != ()


def _per_axis(bins: Any, count: int) -> list[Any]:
    listed = list(bins) if _is_sequence(bins) else [bins] * count
    if len(listed) != count:
        raise ValueError(f"there are bins for {len(listed)} axes, but the points have {count}")
    return listed


def _joint(columns: list[Any], bins: Any, bounds: Any, density: Any, weights: Any) -> Any:
    bins = _per_axis(bins, len(columns))
    edges = [one if asarray(one).ndim else None for one in bins]
    if any(own is None and one < 1 for one, own in zip(bins, edges, strict=True)):
        raise ValueError(f"the numbers of bins must be positive, unlike those of {bins}")
    counts = [one if own is None else 0 for one, own in zip(bins, edges, strict=True)]
    ranges = [() if pair is None else pair for pair in _per_axis(bounds, len(columns))]
    if any(len(pair) not in (0, 2) for pair in ranges):
        raise ValueError("each range must have a lower and an upper end")
    return native.histogramdd(columns, counts, edges, ranges, weights, density)


@dispatch("*sample *bins weights")
def histogramdd(
    sample: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> tuple[ndarray, list[ndarray]]:
    """How many points fall in each cell of a grid, and a list of the edges along each axis.

    `sample` is a matrix with a row for each point, or a sequence with a vector for each axis.
    """
    points = asarray(sample)
    if points.ndim > 2:
        raise ValueError(f"a sample has at most two axes, not shape {points.shape}")
    columns = points.T if getattr(sample, "ndim", 0) == 2 else points
    listed = list(columns) if columns.ndim == 2 else [columns.reshape(-1)]
    content, *edges = _joint(listed, bins, range, density, weights)
    return content, edges


@dispatch("x y *bins weights")
def histogram2d(
    x: Any, y: Any, bins: Any = 10, range: Any = None, density: Any = None, weights: Any = None
) -> tuple[ndarray, ndarray, ndarray]:
    """How many of the points (`x`, `y`) fall in each cell of a grid, and the edges of both axes."""
    if len(x) != len(y):
        raise ValueError("x and y must have the same length.")
    if _is_sequence(bins) and len(bins) > 2:
        bins = [bins, bins]
    return _joint([x, y], bins, range, density, weights)
