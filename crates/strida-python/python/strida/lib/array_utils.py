"""Help for functions that take arrays."""

from typing import Any

from .._axes import normalize_axis_index, normalize_axis_tuple
from .._strida import asarray

__all__ = ["byte_bounds", "normalize_axis_index", "normalize_axis_tuple"]


def byte_bounds(a: Any) -> tuple[int, int]:
    """The address of the lowest byte that an array reaches, and that just past the highest."""
    a = asarray(a)
    return span(a._address, a.shape, a.strides, a.itemsize)


def span(first: int, shape: Any, strides: Any, itemsize: int) -> tuple[int, int]:
    """As `byte_bounds`, for a layout."""
    if 0 in shape:
        return first, first
    reaches = [(length - 1) * stride for length, stride in zip(shape, strides, strict=True)]
    low = first + sum(reach for reach in reaches if reach < 0)
    return low, first + sum(reach for reach in reaches if reach > 0) + itemsize
