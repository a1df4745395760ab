"""Views whose elements may share memory."""

import operator
from typing import Any

from .. import _strida
from .._axes import axes_or_all
from .._dispatch import dispatch, native, same_class
from .._strida import array, ndarray
from .array_utils import byte_bounds, span

__all__ = ["as_strided", "sliding_window_view"]


def as_strided(
    x: Any,
    shape: Any = None,
    strides: Any = None,
    subok: bool = False,
    writeable: bool = True,
    *,
    check_bounds: bool | None = None,
) -> ndarray:
    """A view with any shape and strides that stay in the memory that `x` is part of.

    Unlike NumPy, it always checks that they do.
    """
    x = owner = array(x, copy=None, subok=subok)
    shape = x.shape if shape is None else tuple(map(operator.index, shape))
    if strides is None:
        strides = x.strides if not x.flags.c_contiguous else _c_strides(shape, x.itemsize)
    strides = tuple(map(operator.index, strides))
    if len(strides) != len(shape):
        raise ValueError("mismatch in length of strides and shape")
    while isinstance(owner.base, ndarray):
        owner = owner.base
    low, high = span(x._address, shape, strides, x.itemsize)
    start, end = byte_bounds(owner)
    if low != high and not start <= low <= high <= end:
        raise ValueError(f"shape {shape} and strides {strides} reach out of bounds of the array")
    if low != high and x.size == 0 and (x.dtype.hasobject or owner.dtype.hasobject):
        # An empty field has the address of whatever follows it.
        raise ValueError("an empty array has no element to step from, in memory that holds objects")
    if owner.dtype.hasobject and low != high:
        # Any other step could take a reference for plain data, or the other way round.
        steps = [step for step, length in zip(strides, shape, strict=True) if length > 1]
        if end - start != owner.nbytes or any(step % owner.itemsize for step in steps):
            raise ValueError(f"strides {strides} must step over whole elements that hold objects")
    data = (x._address, not (writeable and x.flags.writeable))
    view: ndarray = same_class(_strida._from_address(x, data, x.dtype, shape, strides), x)
    return view


def _c_strides(shape: tuple[int, ...], step: int) -> list[int]:
    strides: list[int] = []
    for length in reversed(shape):
        strides.insert(0, step)
        step *= max(length, 1)
    return strides


@dispatch("x", __name__)
def sliding_window_view(
    x: Any, window_shape: Any, axis: Any = None, *, subok: bool = False, writeable: bool = False
) -> ndarray:
    """A view of every window of the given shape, whose axes come last."""
    x = array(x, copy=None, subok=subok)
    windows = native.sliding_window_view(x, window_shape, axes_or_all(axis))
    if not writeable:
        windows.setflags(write=False)
    return windows
