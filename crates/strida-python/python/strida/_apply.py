"""Calling Python functions on the parts of arrays."""

from typing import Any

from . import _strida
from ._axes import normalize_axis_index, several
from ._dispatch import dispatch, native, same_class
from ._strida import asanyarray, asarray, ndarray

__all__ = ["apply_along_axis", "apply_over_axes", "piecewise"]


@dispatch("arr")
def apply_along_axis(func1d: Any, axis: int, arr: Any, *args: Any, **kwargs: Any) -> ndarray:
    """Calls a function on each lane along an axis. The axes of its results replace that one."""
    arr = asanyarray(arr)
    axis = normalize_axis_index(axis, arr.ndim)
    lanes = native.moveaxis(arr, axis, -1)
    outer = lanes.shape[:-1]
    if 0 in outer:
        raise ValueError("Cannot apply_along_axis when any iteration dimensions are 0")
    first = results = None
    for index in native.argwhere(_strida.ones(outer, bool)).tolist():
        value = asanyarray(func1d(lanes[(*index, ...)], *args, **kwargs))
        if results is None:
            first, results = value, _strida.empty(outer + value.shape, value.dtype)
        results[(*index, ...)] = value
    inner = range(value.ndim)
    moved = native.moveaxis(results, [len(outer) + at for at in inner], [axis + at for at in inner])
    return same_class(moved, first)


@dispatch("a")
def apply_over_axes(func: Any, a: Any, axes: Any) -> ndarray:
    """Calls `func(a, axis)` for each axis in turn, and puts back the axes that it removes."""
    a = asanyarray(a)
    for axis in (normalize_axis_index(one, a.ndim) for one in several(axes)):
        result = asanyarray(func(a, axis))
        if a.ndim - result.ndim not in (0, 1):
            raise ValueError("the function must keep all axes, or all but the given one")
        a = result if result.ndim == a.ndim else native.expand_dims(result, axis)
    return a


@dispatch("x *condlist")
def piecewise(x: Any, condlist: Any, funclist: Any, *args: Any, **kw: Any) -> ndarray:
    """For each element, the value of the last function or constant whose condition holds.

    One more function than there are conditions serves the elements for which none does.
    """
    x, masks = asanyarray(x), asarray(condlist, bool)
    if masks.ndim == 0 or (x.ndim and not isinstance(condlist[0], (list, ndarray))):
        masks = masks[None]

    def stored(values: Any, shape: tuple[int, ...]) -> Any:
        """`values` as an assignment through a mask converts them, which a subclass may decide."""
        slots = same_class(_strida.zeros(shape, x.dtype), x)
        slots[_strida.ones(shape[:1], bool)] = values
        return slots

    def converted(piece: Any) -> Any:
        if callable(piece):
            return lambda part: stored(piece(same_class(part, x), *args, **kw), part.shape)
        return stored(piece, asarray(piece, x.dtype if x.dtype.kind in "OV" else None).shape)

    pieces = list(map(converted, funclist))
    return same_class(native.piecewise(asarray(x), list(map(asarray, masks)), pieces), x)
