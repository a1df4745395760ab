"""Axis arguments."""

import operator
from typing import Any

from .exceptions import AxisError


def normalize_axis_index(axis: Any, ndim: int, msg_prefix: str | None = None) -> int:
    """`axis` as a number from 0 to `ndim - 1`."""
    place: int = operator.index(axis)
    if not -ndim <= place < ndim:
        raise AxisError(place, ndim, msg_prefix)
    return place % ndim


def normalize_axis_tuple(
    axis: Any, ndim: int, argname: str | None = None, allow_duplicate: bool = False
) -> tuple[int, ...]:
    """One axis or several, as a tuple of numbers from 0 to `ndim - 1`."""
    axes = tuple(normalize_axis_index(one, ndim, argname) for one in several(axis))
    if not allow_duplicate and len(set(axes)) < len(axes):
        raise ValueError(f"repeated axis in `{argname}` argument" if argname else "repeated axis")
    return axes


def several(value: Any) -> tuple[Any, ...]:
    """The items of a sequence, or a lone value as the only one."""
    try:
        return tuple(value)
    except TypeError:
        return (value,)


def axes_or_all(axis: Any) -> tuple[Any, ...] | None:
    """An `axis` that may be any sequence, as the native routines take it."""
    return None if axis is None else several(axis)


def one_axis(axis: Any) -> int | None:
    """An `axis` that is one integer, or None for the flattened array."""
    if isinstance(axis, bool):
        raise TypeError("an integer is required for the axis")
    return None if axis is None else operator.index(axis)


def along(axis: int, index: Any) -> tuple[Any, ...]:
    """The index that applies `index` to one axis, which is not negative."""
    return (slice(None),) * axis + (index,)
