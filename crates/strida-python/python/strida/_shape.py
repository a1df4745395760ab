"""Changing shapes and the order of axes, and broadcasting."""

import math
from typing import Any

from . import _strida
from ._axes import axes_or_all, normalize_axis_index, normalize_axis_tuple, several
from ._choices import Device, Order, ReshapeOrder
from ._dispatch import check_device, dispatch, native, receiver, same_class, warn
from ._overloads import like_first
from ._protocols import create_like
from ._strida import array, asanyarray, asarray, generic, ndarray
from .exceptions import AxisError, TooHardError

__all__ = [
    "astype",
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "broadcast_arrays",
    "broadcast_shapes",
    "broadcast_to",
    "copy",
    "diagonal",
    "expand_dims",
    "flip",
    "fliplr",
    "flipud",
    "isfortran",
    "matrix_transpose",
    "may_share_memory",
    "moveaxis",
    "ndim",
    "permute_dims",
    "ravel",
    "require",
    "reshape",
    "roll",
    "rollaxis",
    "rot90",
    "shape",
    "shares_memory",
    "size",
    "squeeze",
    "swapaxes",
    "transpose",
]


@dispatch("a")
def ndim(a: Any) -> int:
    """The number of axes."""
    return int(a.ndim if hasattr(a, "ndim") else asarray(a).ndim)


@dispatch("a")
def shape(a: Any) -> tuple[int, ...]:
    """The length of each axis."""
    return tuple(a.shape if hasattr(a, "shape") else asarray(a).shape)


@dispatch("a")
def size(a: Any, axis: Any = None) -> int:
    """The number of elements, in all or along some axes."""
    if axis is None:
        return int(a.size if hasattr(a, "size") else asarray(a).size)
    lengths = shape(a)
    return math.prod(lengths[one] for one in normalize_axis_tuple(axis, len(lengths)))


@dispatch("a")
def copy(a: Any, order: Order | None = "K", subok: bool = False) -> ndarray:
    """A copy, by default with the same memory order."""
    return array(a, order=order, subok=subok)


@like_first
@dispatch("x")
def astype(x: Any, dtype: Any, /, *, copy: bool = True, device: Device | None = None) -> Any:
    """An array or a scalar with another dtype."""
    if not isinstance(x, (ndarray, generic)) and not hasattr(x, "__array_namespace__"):
        raise TypeError(f"Input should be a NumPy array or scalar. It is a {type(x)} instead.")
    check_device(device)
    return (x if isinstance(x, generic) else asanyarray(x)).astype(dtype, copy=copy)


def require(a: Any, dtype: Any = None, requirements: Any = None, *, like: Any = None) -> ndarray:
    """`a`, copied only if it lacks one of the `requirements`.

    They are "C" and "F" for contiguous in that order, "A" for aligned, "W" for writeable, and "O"
    for owning its memory. "E" drops a subclass.
    """
    if like is not None:
        return create_like("require", like, (a, dtype, requirements), {})
    if not requirements:
        return asanyarray(a, dtype)
    wanted = {flag[0].upper() for flag in requirements}
    if wanted >= {"C", "F"}:
        raise ValueError('Cannot specify both "C" and "F" order')
    order: Order = "F" if "F" in wanted else "C" if "C" in wanted else "A"
    result = array(a, dtype, order=order, copy=None, subok="E" not in wanted)
    return result if all(result.flags[flag] for flag in wanted - {"E"}) else result.copy(order)


def isfortran(a: Any) -> bool:
    """Whether the array is contiguous in Fortran's order and not in C's."""
    return a._flag_bits() & 3 == 2 if type(a) is ndarray else bool(a.flags.fnc)


def _own(a: Any, method: str) -> Any:
    """As `receiver`, but a scalar of ours stays one."""
    is_own = type(a) is ndarray or (isinstance(a, generic) and hasattr(a, method))
    return a if is_own else receiver(a, method)


@dispatch("a")
def reshape(
    a: Any, /, shape: Any, order: ReshapeOrder | None = "C", *, copy: bool | None = None
) -> ndarray:
    """The same elements with another shape: a view if there can be one."""
    a = _own(a, "reshape")
    return (
        a.reshape(shape, order=order) if copy is None else a.reshape(shape, order=order, copy=copy)
    )


@dispatch("a")
def ravel(a: Any, order: Order | None = "C") -> ndarray:
    """The elements along one axis: a view if they are contiguous."""
    return asanyarray(a).ravel(order=order)


@dispatch("a")
def transpose(a: Any, axes: Any = None) -> ndarray:
    """A view with the axes in the given order, by default reversed."""
    return _own(a, "transpose").transpose(axes)


permute_dims = transpose


@dispatch("x")
def matrix_transpose(x: Any, /) -> ndarray:
    """A view with the last two axes exchanged."""
    return asanyarray(x).mT


@dispatch("a")
def swapaxes(a: Any, axis1: int, axis2: int) -> ndarray:
    """A view with two axes exchanged."""
    return receiver(a, "swapaxes").swapaxes(axis1, axis2)


@dispatch("a")
def moveaxis(a: Any, source: Any, destination: Any) -> ndarray:
    """A view with some axes moved, and the others in their order."""
    a = asanyarray(a)
    source = normalize_axis_tuple(source, a.ndim, "source")
    return native.moveaxis(a, source, normalize_axis_tuple(destination, a.ndim, "destination"))


@dispatch("a")
def rollaxis(a: Any, axis: int, start: int = 0) -> ndarray:
    """A view with `axis` moved to lie before the one that is now at `start`."""
    ndim = a.ndim
    axis = normalize_axis_index(axis, ndim)
    if not -ndim <= start <= ndim:
        raise AxisError(f"'start' must be from {-ndim} to {ndim}, but is {start}")
    start = start + ndim if start < 0 else start
    start = start - 1 if axis < start else start
    return a[...] if axis == start else moveaxis(a, axis, start)


@dispatch("a")
def squeeze(a: Any, axis: Any = None) -> ndarray:
    """A view without the given axes of length 1, or without all such."""
    a = a if type(a) is ndarray else _own(a, "squeeze")
    return a.squeeze() if axis is None else a.squeeze(axis=axis)


@dispatch("a")
def expand_dims(a: Any, axis: Any) -> ndarray:
    """A view with new axes of length 1 at the given places of the result."""
    return native.expand_dims(asanyarray(a), axis)


atleast_1d = dispatch("arys")(_strida.atleast_1d)
atleast_2d = dispatch("arys")(_strida.atleast_2d)
atleast_3d = dispatch("arys")(_strida.atleast_3d)
flip = dispatch("m")(_strida.flip)


@dispatch("m")
def flipud(m: Any) -> ndarray:
    """A view with the rows in reverse order."""
    return native.flipud(asanyarray(m))


@dispatch("m")
def fliplr(m: Any) -> ndarray:
    """A view with the columns in reverse order."""
    return native.fliplr(asanyarray(m))


@dispatch("m")
def rot90(m: Any, k: int = 1, axes: Any = (0, 1)) -> ndarray:
    """A view turned by `k` right angles, from the first of `axes` towards the second."""
    if len(axes := tuple(axes)) != 2:
        raise ValueError("len(axes) must be 2.")
    if not hasattr(k, "__index__"):
        warn("a `k` that is not an integer type has been deprecated", DeprecationWarning)
    return native.rot90(asanyarray(m), int(k % 4), axes)


@dispatch("a")
def roll(a: Any, shift: Any, axis: Any = None) -> ndarray:
    """A copy with the elements shifted along some axes. Those that fall off come in again."""
    a = asanyarray(a)
    if asarray(shift).ndim > 1 or asarray(axis).ndim > 1:
        raise ValueError("'shift' and 'axis' should be scalars or 1D sequences")
    shifts = [int(one) % max(a.size, 1) for one in several(shift)]
    return same_class(native.roll(a, shifts, axes_or_all(axis)), a)


@dispatch("a")
def diagonal(a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> ndarray:
    """A read-only view of a diagonal, which becomes the last axis."""
    return asanyarray(a).diagonal(offset=offset, axis1=axis1, axis2=axis2)


def broadcast_shapes(*args: Any) -> tuple[int, ...]:
    """The shape that arrays of these shapes broadcast to."""
    return native.broadcast_shapes(args)


@dispatch("array")
def broadcast_to(array: Any, shape: Any, subok: bool = False) -> ndarray:
    """A read-only view with the given shape, in which elements repeat."""
    if any(length < 0 for length in several(shape)):
        raise ValueError("all elements of broadcast shape must be non-negative")
    return native.broadcast_to(asanyarray(array) if subok else asarray(array), shape, False)


@dispatch("args")
def broadcast_arrays(*args: Any, subok: bool = False) -> tuple[ndarray, ...]:
    """The arrays as views of one shape."""
    arrays = [asanyarray(a) if subok else asarray(a) for a in args]
    common = native.broadcast_shapes([a.shape for a in arrays])
    return tuple(a if a.shape == common else native.broadcast_to(a, common, True) for a in arrays)


def _shares(a: Any, b: Any, max_work: Any) -> Any:
    if max_work < -2:
        raise ValueError("Invalid value for max_work")
    return native.may_share_memory(a, b) if max_work == 0 else native.shares_memory(a, b, max_work)


@dispatch("a b")
def shares_memory(a: Any, b: Any, /, max_work: int | None = -1) -> bool:
    """Whether two arrays have a byte in common."""
    is_exact = max_work == -1 or max_work is None
    answer = native.shares_memory(a, b, -1) if is_exact else _shares(a, b, max_work)
    if answer is None or (answer and max_work == 0):
        raise TooHardError("Exceeded max_work")
    return bool(answer)


@dispatch("a b")
def may_share_memory(a: Any, b: Any, /, max_work: int = 0) -> bool:
    """Whether two arrays might have a byte in common. By default only their bounds are compared."""
    return _shares(a, b, max_work or 0) is not False
