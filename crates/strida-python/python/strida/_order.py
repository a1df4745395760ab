"""Sorting, searching and sets."""

from typing import Any, Literal, NamedTuple

from ._axes import one_axis
from ._choices import PartitionKind, Side, SortKind
from ._dispatch import deliver, dispatch, given, native, receiver, same_class
from ._overloads import like_second, with_positions
from ._strida import asanyarray, asarray, ndarray
from ._ufunc import _NoValue

__all__ = [
    "argpartition",
    "argsort",
    "intersect1d",
    "isin",
    "lexsort",
    "partition",
    "searchsorted",
    "setdiff1d",
    "setxor1d",
    "sort",
    "sort_complex",
    "union1d",
    "unique",
    "unique_all",
    "unique_counts",
    "unique_inverse",
    "unique_values",
]


def _scratch(a: Any, axis: Any) -> tuple[Any, int]:
    a = asanyarray(a)
    return (a.flatten(), -1) if axis is None else (a.copy("K"), axis)


@dispatch("a")
def sort(
    a: Any,
    axis: Any = -1,
    kind: SortKind | None = None,
    order: Any = None,
    *,
    stable: Any = None,
    descending: Any = _NoValue,
) -> ndarray:
    """A sorted copy, with NaN last."""
    if type(a) is ndarray:
        is_descending = None if descending is _NoValue else descending
        return native.sorted(a, axis, kind, order, stable, is_descending)
    result, axis = _scratch(a, axis)
    result.sort(axis=axis, kind=kind, order=order, stable=stable, **given(descending=descending))
    return result


@dispatch("a")
def argsort(
    a: Any,
    axis: Any = -1,
    kind: SortKind | None = None,
    order: Any = None,
    *,
    stable: Any = None,
    descending: Any = _NoValue,
) -> ndarray:
    """The positions that would sort the array."""
    method = receiver(a, "argsort").argsort
    if descending is _NoValue:
        return method(axis=axis, kind=kind, order=order, stable=stable)
    return method(axis=axis, kind=kind, order=order, stable=stable, descending=descending)


@dispatch("a")
def partition(
    a: Any, kth: Any, axis: Any = -1, kind: PartitionKind = "introselect", order: Any = None
) -> ndarray:
    """A copy with the `kth` elements in their sorted places, and the smaller ones before them."""
    result, axis = _scratch(a, axis)
    result.partition(kth, axis=axis, kind=kind, order=order)
    return result


@dispatch("a")
def argpartition(
    a: Any, kth: Any, axis: Any = -1, kind: PartitionKind = "introselect", order: Any = None
) -> ndarray:
    """The positions that would partition the array."""
    return receiver(a, "argpartition").argpartition(kth, axis=axis, kind=kind, order=order)


@dispatch("a")
def sort_complex(a: Any) -> ndarray:
    """A copy as complex numbers, sorted by real and then by imaginary part."""
    return native.sort_complex(a)


@dispatch("*keys")
def lexsort(keys: Any, axis: int = -1) -> ndarray:
    """The positions that sort by the last key, then by the one before it, and so on."""
    if len(keys) == 0:
        raise TypeError("need sequence of keys with len > 0 in lexsort")
    return deliver(native.lexsort(keys, axis))


@like_second
@dispatch("a v sorter")
def searchsorted(a: Any, v: Any, side: Side = "left", sorter: Any = None) -> Any:
    """Where `v` would go in the sorted array `a`."""
    return receiver(a, "searchsorted").searchsorted(v, side=side, sorter=sorter)


@with_positions
@dispatch("ar")
def unique(
    ar: Any,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    axis: Any = None,
    *,
    equal_nan: bool = True,
    sorted: bool = True,
) -> Any:
    """The distinct elements, or slices along an axis. They always come sorted."""
    if axis is not None and asarray(ar).ndim > 1 and asarray(ar).dtype._has_objects:
        raise TypeError("The axis argument to unique is not supported for dtype object")
    wanted = return_index, return_inverse, return_counts
    values, *more = native.unique(ar, *wanted, one_axis(axis), equal_nan)
    return (same_class(values, ar), *more) if more else same_class(values, ar)


class UniqueAllResult(NamedTuple):
    values: ndarray
    indices: ndarray
    inverse_indices: ndarray
    counts: ndarray


class UniqueCountsResult(NamedTuple):
    values: ndarray
    counts: ndarray


class UniqueInverseResult(NamedTuple):
    values: ndarray
    inverse_indices: ndarray


@dispatch("x")
def unique_all(x: Any) -> UniqueAllResult:
    """The distinct values, where each first is, which each element is, and their counts."""
    return UniqueAllResult(*unique(x, True, True, True, equal_nan=False))


@dispatch("x")
def unique_counts(x: Any) -> UniqueCountsResult:
    """The distinct values, and how often each occurs."""
    return UniqueCountsResult(*unique(x, return_counts=True, equal_nan=False))


@dispatch("x")
def unique_inverse(x: Any) -> UniqueInverseResult:
    """The distinct values, and which of them each element is."""
    return UniqueInverseResult(*unique(x, return_inverse=True, equal_nan=False))


@dispatch("x")
def unique_values(x: Any) -> ndarray:
    """The distinct values. Each NaN counts as one."""
    return unique(x, equal_nan=False)


@dispatch("element test_elements")
def isin(
    element: Any,
    test_elements: Any,
    assume_unique: bool = False,
    invert: bool = False,
    *,
    kind: Literal["sort", "table"] | None = None,
) -> ndarray:
    """Whether each element is among `test_elements`. The method is chosen from the data."""
    if kind not in (None, "sort", "table"):
        raise ValueError(f"Invalid kind: '{kind}'. Please use None, 'sort' or 'table'.")
    both = asarray(element), asarray(test_elements)
    if kind == "table" and any(a.dtype.kind not in "biu" for a in both):
        raise ValueError("The 'table' method is only supported for boolean or integer arrays.")
    return native.isin(*both, invert)


@dispatch("ar1 ar2")
def union1d(ar1: Any, ar2: Any) -> ndarray:
    """The sorted values that are in either array."""
    return same_class(native.union1d(ar1, ar2), ar1, ar2)


@with_positions
@dispatch("ar1 ar2")
def intersect1d(
    ar1: Any, ar2: Any, assume_unique: bool = False, return_indices: bool = False
) -> Any:
    """The sorted values that are in both arrays, and optionally where each first is in them."""
    values = same_class(native.intersect1d(ar1, ar2), ar1, ar2)
    if not return_indices:
        return values
    return values, *native.intersect1d_indices(ar1, ar2)


@dispatch("ar1 ar2")
def setdiff1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> ndarray:
    """The values of the first array that are not in the second."""
    if not assume_unique:
        return same_class(native.setdiff1d(ar1, ar2), ar1)
    values = asarray(ar1).ravel()
    return values[native.isin(values, ar2, True)]


@dispatch("ar1 ar2")
def setxor1d(ar1: Any, ar2: Any, assume_unique: bool = False) -> ndarray:
    """The sorted values that are in just one of the arrays."""
    return same_class(native.setxor1d(ar1, ar2), ar1, ar2)
