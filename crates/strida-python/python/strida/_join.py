"""Joining, splitting, repeating, editing and padding."""

from collections.abc import Callable
from typing import Any, Literal

from . import _strida
from ._axes import normalize_axis_index, normalize_axis_tuple, one_axis
from ._choices import PadMode
from ._dispatch import dispatch, first_class, native, receiver, same_class
from ._protocols import leaves
from ._strida import array, asanyarray, asarray, ndarray

__all__ = [
    "append",
    "array_split",
    "block",
    "column_stack",
    "concat",
    "concatenate",
    "delete",
    "dsplit",
    "dstack",
    "hsplit",
    "hstack",
    "insert",
    "pad",
    "repeat",
    "resize",
    "split",
    "stack",
    "tile",
    "trim_zeros",
    "unstack",
    "vsplit",
    "vstack",
]

concat = concatenate = dispatch("*arrays out")(_strida.concatenate)
stack = dispatch("*arrays out")(_strida.stack)
vstack = dispatch("*tup")(_strida.vstack)
hstack = dispatch("*tup")(_strida.hstack)
dstack = dispatch("*tup")(_strida.dstack)
column_stack = dispatch("*tup")(_strida.column_stack)
append = dispatch("arr values")(_strida.append)


def _as_blocks(item: Any) -> Any:
    if isinstance(item, tuple):
        raise TypeError("block takes nested lists, not tuples")
    return list(map(_as_blocks, item)) if isinstance(item, list) else asanyarray(item)


@dispatch("**arrays")
def block(arrays: Any) -> ndarray:
    """Assembles an array from nested lists of blocks. The innermost lists join the last axis."""
    blocks = _as_blocks(arrays)
    if not isinstance(blocks, list):
        return array(blocks, subok=True)
    return first_class(native.block(blocks), leaves(blocks))


@dispatch("x")
def unstack(x: Any, /, *, axis: int = 0) -> tuple[ndarray, ...]:
    """The slices along an axis."""
    if x.ndim == 0:
        raise ValueError("Input array must be at least 1-d.")
    return tuple(native.moveaxis(asanyarray(x), axis, 0))


def _split(how: str, ary: Any, cuts: Any, axis: int = 0) -> list[Any]:
    sections = int(cuts) if asarray(cuts).ndim == 0 else list(cuts)
    try:
        return list(native.split(asanyarray(ary), how, sections, axis))
    except ValueError as error:
        if "number of sections" in str(error) and how != "array_split" and cuts == 0:
            raise ZeroDivisionError("cannot split into 0 sections") from None
        raise


@dispatch("ary indices_or_sections")
def array_split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[ndarray]:
    """Views between the given positions, or that many views of nearly equal length."""
    return _split("array_split", ary, indices_or_sections, axis)


@dispatch("ary indices_or_sections")
def split(ary: Any, indices_or_sections: Any, axis: int = 0) -> list[ndarray]:
    """Views between the given positions, or that many views of equal length."""
    return _split("split", ary, indices_or_sections, axis)


@dispatch("ary indices_or_sections")
def hsplit(ary: Any, indices_or_sections: Any) -> list[ndarray]:
    """As `split`, between columns."""
    return _split("hsplit", ary, indices_or_sections)


@dispatch("ary indices_or_sections")
def vsplit(ary: Any, indices_or_sections: Any) -> list[ndarray]:
    """As `split`, between rows."""
    return _split("vsplit", ary, indices_or_sections)


@dispatch("ary indices_or_sections")
def dsplit(ary: Any, indices_or_sections: Any) -> list[ndarray]:
    """As `split`, along the third axis."""
    return _split("dsplit", ary, indices_or_sections)


@dispatch("A reps")
def tile(A: Any, reps: Any) -> ndarray:
    """The whole array, repeated along each axis."""
    return same_class(native.tile(A, reps), A)


@dispatch("a")
def repeat(a: Any, repeats: Any, axis: Any = None) -> ndarray:
    """Each element, `repeats` times, along an axis or in the flattened array."""
    return receiver(a, "repeat").repeat(repeats, axis=axis)


@dispatch("a")
def resize(a: Any, new_shape: Any) -> ndarray:
    """A new array of any shape, filled with the elements of `a` over and over."""
    return same_class(native.resize(a, new_shape), a)


def _places(obj: Any, arr: Any, axis: Any) -> Any:
    if isinstance(obj, slice):
        length = arr.size if axis is None else arr.shape[normalize_axis_index(axis, arr.ndim)]
        return _strida._arange(*obj.indices(length), "i8")
    places = asarray(obj)
    return places.astype("i8") if places.size == 0 and isinstance(obj, (list, tuple)) else places


@dispatch("arr obj")
def delete(arr: Any, obj: Any, axis: Any = None) -> ndarray:
    """A copy without the given slices along an axis, by default of the flattened array."""
    arr, axis = asanyarray(arr), one_axis(axis)
    return same_class(native.delete(arr, _places(obj, arr, axis), axis), arr)


@dispatch("arr obj values")
def insert(arr: Any, obj: Any, values: Any, axis: Any = None) -> ndarray:
    """A copy with `values` before the given positions along an axis."""
    arr, axis = asanyarray(arr), one_axis(axis)
    values = asarray(values, arr.dtype)
    return same_class(native.insert(arr, _places(obj, arr, axis), values, axis), arr)


@dispatch("filt")
def trim_zeros(filt: Any, trim: Literal["fb", "bf", "f", "b"] = "fb", axis: Any = None) -> Any:
    """`filt` without its leading ("f") and trailing ("b") zeros."""
    values, ends = asarray(filt), trim.lower()
    if ends not in ("fb", "bf", "f", "b"):
        raise ValueError(f"unexpected character(s) in `trim`: {ends!r}")
    axes = range(values.ndim) if axis is None else normalize_axis_tuple(axis, values.ndim, "axis")
    index = [slice(None)] * values.ndim
    for one, (start, stop) in enumerate(native.nonzero_bounds(values)):
        if one in axes:
            index[one] = slice(
                start if "f" in ends else 0, stop if "b" in ends or not stop else None
            )
    return filt if not index else filt[index[0]] if len(index) == 1 else filt[tuple(index)]


_PAD_OPTIONS = {
    "constant": "constant_values",
    "linear_ramp": "end_values",
    "reflect": "reflect_type",
    "symmetric": "reflect_type",
    **dict.fromkeys(("maximum", "minimum", "mean", "median"), "stat_length"),
}


def _pairs(lengths: Any, ndim: int) -> Any:
    """A length for each side of each axis."""
    lengths = asarray(lengths)
    try:
        return native.broadcast_to(lengths, (ndim, 2), False)
    except ValueError:
        raise ValueError(
            f"operands could not be broadcast together: {lengths.shape} is no pair for each of "
            f"{ndim} axes"
        ) from None


def _pad_with(function: Any, a: Any, widths: Any, options: dict[str, Any]) -> Any:
    padded = native.pad(a, widths.ravel().tolist(), "constant", None, None, False)
    for axis, pair in enumerate(widths.tolist()):
        lanes = native.moveaxis(padded, axis, -1)
        for index in native.argwhere(_strida.ones(lanes.shape[:-1], bool)).tolist():
            function(lanes[(*index, ...)], tuple(pair), axis, options)
    return padded


@dispatch("array")
def pad(
    array: Any, pad_width: Any, mode: PadMode | Callable[..., Any] = "constant", **kwargs: Any
) -> ndarray:
    """A copy with more elements on each side of each axis, whose values `mode` decides.

    Some modes take a keyword: `constant_values` for "constant", `end_values` for "linear_ramp",
    `stat_length` for the four statistics, and `reflect_type`, "even" or "odd", for "reflect" and
    "symmetric". A function is called as `mode(lane, widths, axis, kwargs)`, and fills the lane.
    """
    a = asarray(array)
    if isinstance(pad_width, dict):
        by_axis = {normalize_axis_index(axis, a.ndim): width for axis, width in pad_width.items()}
        pad_width = [_pairs(by_axis.get(axis, 0), 1)[0] for axis in range(a.ndim)]
    if asarray(pad_width).dtype.kind not in "iu":
        raise TypeError("`pad_width` must be of integral type.")
    widths = _pairs(pad_width, a.ndim)
    if callable(mode):
        return _pad_with(mode, a, widths, kwargs)
    if not isinstance(mode, str):
        raise ValueError(f"mode '{mode}' is not supported")
    if unknown := set(kwargs) - {_PAD_OPTIONS.get(mode)}:
        raise ValueError(f"unsupported keyword arguments for mode '{mode}': {unknown}")
    values, lengths = kwargs.get("constant_values", kwargs.get("end_values", 0)), None
    if "constant_values" in kwargs and a.dtype.kind == "i" and not hasattr(values, "dtype"):
        values = asarray(values, a.dtype)  # This refuses NaN, and integers that do not fit.
    # The native routine takes None for the default, and an array of None for a value.
    values = asarray(values) if {"constant_values", "end_values"} & set(kwargs) else None
    if kwargs.get("stat_length") is not None:
        lengths = _pairs(kwargs["stat_length"], a.ndim).round().astype("i8").ravel().tolist()
        if 0 in lengths and mode in ("maximum", "minimum"):
            raise ValueError("stat_length of 0 yields no value for padding")
    odd = kwargs.get("reflect_type") == "odd"
    return native.pad(a, widths.ravel().tolist(), mode, values, lengths, odd)
