"""Selecting and setting elements by position or by condition."""

from collections.abc import Sequence
from typing import Any, overload

from . import _strida
from ._axes import one_axis
from ._choices import Casting, IndexMode, PlainOrder
from ._dispatch import deliver, dispatch, native, receiver, same_class, warn, writable
from ._methods import mask_of
from ._overloads import like_first, like_second
from ._strida import asanyarray, asarray, ndarray
from ._ufunc import _NoValue
from .exceptions import ComplexWarning

__all__ = [
    "argwhere",
    "choose",
    "compress",
    "copyto",
    "extract",
    "flatnonzero",
    "ix_",
    "nonzero",
    "place",
    "put",
    "put_along_axis",
    "putmask",
    "ravel_multi_index",
    "select",
    "take",
    "take_along_axis",
    "unravel_index",
    "where",
]


@like_second
@dispatch("a out")
def take(a: Any, indices: Any, axis: Any = None, out: Any = None, mode: IndexMode = "raise") -> Any:
    """The elements at `indices` along an axis, by default of the flattened array."""
    return receiver(a, "take").take(indices, axis=axis, out=out, mode=mode)


@dispatch("a ind v")
def put(a: Any, ind: Any, v: Any, mode: IndexMode = "raise") -> None:
    """Sets the elements at flat positions. The values repeat if there are too few."""
    writable(a).put(ind, v, mode=mode)


@dispatch("arr indices")
def take_along_axis(arr: Any, indices: Any, axis: Any = -1) -> ndarray:
    """From each lane along an axis, the elements that the same lane of `indices` names."""
    return same_class(native.take_along_axis(arr, indices, one_axis(axis)), arr)


@dispatch("arr indices values")
def put_along_axis(arr: Any, indices: Any, values: Any, axis: Any) -> None:
    """Sets the elements that `take_along_axis` would give."""
    native.put_along_axis(writable(arr), indices, asarray(values, arr.dtype), one_axis(axis))


@dispatch("condition a out")
def compress(condition: Any, a: Any, axis: Any = None, out: Any = None) -> ndarray:
    """The slices along an axis for which `condition` is true."""
    return receiver(a, "compress").compress(condition, axis=axis, out=out)


@dispatch("condition arr")
def extract(condition: Any, arr: Any) -> ndarray:
    """The elements for which `condition` is true, both being flattened."""
    return asanyarray(arr).compress(asarray(condition).ravel())


@like_first
@dispatch("a *choices out")
def choose(a: Any, choices: Any, out: Any = None, mode: IndexMode = "raise") -> Any:
    """For each element of `a`, the element at the same place in the choice that it names."""
    return receiver(a, "choose").choose(choices, out=out, mode=mode)


@overload
def where(condition: Any, /) -> tuple[ndarray, ...]: ...
@overload
def where(condition: Any, x: Any, y: Any, /) -> ndarray: ...
@dispatch("condition x y")
def where(condition: Any, x: Any = _NoValue, y: Any = _NoValue, /) -> Any:
    """`x` where the condition is true and `y` elsewhere; without them, as `nonzero`."""
    if x is _NoValue:
        return asarray(condition).nonzero()
    if y is _NoValue:
        raise ValueError("either both or neither of x and y should be given")
    fused = _strida._fused_where(condition, x, y)
    return native.select_where(condition, x, y) if fused is None else fused


@dispatch("*condlist *choicelist")
def select(condlist: Any, choicelist: Any, default: Any = 0) -> ndarray:
    """For each element, that of the first choice whose condition is true."""
    return native.select(condlist, choicelist, default)


@dispatch("dst src where")
def copyto(dst: Any, src: Any, casting: Casting = "same_kind", where: Any = True) -> None:
    """Copies `src` into `dst`, broadcasting and casting it."""
    target, mask = writable(dst), mask_of(where)
    if casting == "unsafe" and target.dtype.kind in "iuf" and asarray(src).dtype.kind == "c":
        warn("Casting complex values to real discards the imaginary part", ComplexWarning)
    native.copyto(target, src, casting, True if mask is None else mask)


putmask = dispatch("a mask values")(_strida.putmask)
place = dispatch("arr mask vals")(_strida.place)


@dispatch("a")
def nonzero(a: Any) -> tuple[ndarray, ...]:
    """The positions of the true elements, as one array for each axis."""
    return receiver(a, "nonzero").nonzero()


@dispatch("a")
def flatnonzero(a: Any) -> ndarray:
    """The positions of the true elements in the flattened array."""
    return native.flatnonzero(a)


@dispatch("a")
def argwhere(a: Any) -> ndarray:
    """The positions of the true elements, one to a row."""
    return native.argwhere(a)


@dispatch("args")
def ix_(*args: Any) -> tuple[ndarray, ...]:
    """Index arrays that pick every combination of the given positions."""
    mesh = []
    for axis, given in enumerate(args):
        line = asanyarray(given)
        if line.ndim != 1:
            raise ValueError("Cross index must be 1 dimensional")
        if line.size == 0 and line is not given:
            line = line.astype("i8")
        line = line.nonzero()[0] if line.dtype.kind == "b" else line
        mesh.append(line.reshape([line.size if at == axis else 1 for at in range(len(args))]))
    return tuple(mesh)


def _integers(indices: Any) -> Any:
    indices = asarray(indices)
    if indices.dtype.kind not in "biu":
        raise TypeError(
            f"only int indices permitted, and indices must be integral: {indices.dtype}"
        )
    return indices


@dispatch("*multi_index")
def ravel_multi_index(
    multi_index: Any,
    dims: Any,
    mode: IndexMode | Sequence[IndexMode] = "raise",
    order: PlainOrder = "C",
) -> Any:
    """The flat positions of coordinates in an array of shape `dims`."""
    modes = mode if isinstance(mode, (list, tuple)) else [mode]
    return deliver(native.ravel_multi_index(map(_integers, multi_index), dims, modes, order))


@dispatch("indices")
def unravel_index(indices: Any, shape: Any, order: PlainOrder = "C") -> tuple[Any, ...]:
    """The coordinates of flat positions in an array of the given shape."""
    return tuple(map(deliver, native.unravel_index(_integers(indices), shape, order)))
