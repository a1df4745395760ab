"""The operands of an `nditer`, and the order in which it visits their elements."""

from typing import Any

from . import _strida
from ._dispatch import native
from ._dtype import is_numpy
from ._strida import asarray, can_cast, ndarray

_ACCESS = {"readonly", "readwrite", "writeonly"}
_OPERAND_FLAGS = _ACCESS | {
    "aligned",
    "allocate",
    "arraymask",
    "contig",
    "copy",
    "nbo",
    "no_broadcast",
    "no_subtype",
    "overlap_assume_elementwise",
    "updateifcopy",
    "writemasked",
}


def flag_set(flags: Any, known: set[str], what: str) -> set[str]:
    """The flags of a list, which must all be known."""
    if not isinstance(flags, list | tuple):
        raise ValueError(f"Iterator {what} flags must be a list or tuple of strings")
    for flag in flags:
        if flag not in known:
            raise ValueError(f'Unexpected iterator {what} flag "{flag}"')
    return set(flags)


def _is_array(value: Any) -> bool:
    return isinstance(value, ndarray) or is_numpy(value, "ndarray")


class Operand:
    """One array of an iteration. `axes` has, for each axis of the iteration, its own or None."""

    def __init__(self, value: Any, flags: Any, dtype: Any, axes: Any) -> None:
        if flags is None:
            flags = ["writeonly", "allocate"] if value is None else ["readonly"]
        self.flags = flag_set(flags, _OPERAND_FLAGS, "per-op")
        if len(self.flags & _ACCESS) != 1:
            raise ValueError("An operand needs exactly one of READWRITE, READONLY and WRITEONLY")
        self.reads, self.writes = "writeonly" not in self.flags, "readonly" not in self.flags
        if "allocate" in self.flags and not self.writes:
            raise ValueError("Automatic allocation was requested for an operand that is only read")
        if "writemasked" in self.flags and (not self.writes or "arraymask" in self.flags):
            raise ValueError("A WRITEMASKED operand must be written, and cannot be the ARRAYMASK")
        if value is None and "allocate" not in self.flags:
            raise ValueError("Iterator operand was NULL, but the ALLOCATE flag was not specified")
        if self.writes and value is not None and not _is_array(value):
            raise TypeError("Iterator operand is flagged as writeable, but is not an array")
        self.array: Any = value if value is None or isinstance(value, ndarray) else asarray(value)
        if self.writes and self.array is not None and not self.array.flags.writeable:
            raise ValueError("operand array with iterator write flag set is read-only")
        self.dtype: Any = (
            getattr(self.array, "dtype", None) if dtype is None else _strida.dtype(dtype)
        )
        if self.dtype is None and "arraymask" in self.flags:
            self.dtype = _strida.dtype(bool)
        self.axes: Any = axes and [None if axis is None or axis < 0 else axis for axis in axes]
        # A temporary copy, and the array that it is written back to.
        self.written: Any = None
        self.original: Any = None
        self.buffered = False

    def aligned(self, ndim: int) -> Any:
        """A view with the axes of the iteration, of length 1 where the array has none."""
        array = asarray(self.array)
        if self.axes is None:
            if array.ndim > ndim:
                raise ValueError("input operand has more dimensions than the axis remapping allows")
            return native.expand_dims(array, range(ndim - array.ndim))
        used = [axis for axis in self.axes if axis is not None]
        if len(set(used)) < len(used) or any(axis >= array.ndim for axis in used):
            raise ValueError(f"op_axes {self.axes} do not fit an array of {array.ndim} dimensions")
        rest = [axis for axis in range(array.ndim) if axis not in used]
        if any(array.shape[axis] == 0 for axis in rest):
            raise ValueError("op_axes leave out an axis of length 0")
        view = array.transpose(rest + used)[(0,) * len(rest) + (...,)]
        return native.expand_dims(view, [at for at, axis in enumerate(self.axes) if axis is None])

    def allocate(self, shape: tuple[int, ...], order: list[int], model: Any) -> None:
        """Makes the array, laid out so that the iteration goes through it in sequence."""
        axes = range(len(shape)) if self.axes is None else self.axes
        slowest_first = [at for at in order if axes[at] is not None]
        own = [axes[at] for at in slowest_first]
        if sorted(own) != list(range(len(own))):
            raise ValueError(
                f"op_axes {self.axes} leave a gap in an automatically allocated output"
            )
        array = _strida.zeros([shape[at] for at in slowest_first], self.dtype)
        if own != sorted(own):
            axes = [*map(own.index, sorted(own)), *range(len(own), array.ndim)]
            array = array.transpose(axes).copy("K")
        plain = "no_subtype" in self.flags or not isinstance(model, ndarray)
        self.array = array if plain else model._view_like(array)

    def may_overwrite(self, other: "Operand") -> bool:
        """Whether writing this operand could change an element of `other` before it is read."""
        own, its = ((x.array.__array_interface__, x.axes) for x in (self, other))
        if own == its and "overlap_assume_elementwise" in self.flags & other.flags:
            return False
        return native.shares_memory(self.array, other.array, 1000) is not False

    def prepare(self, casting: str, buffered: bool, overlaps: bool) -> None:
        """Arranges for the elements to be seen as `dtype`: through buffers, or in a copy."""
        own = self.array.dtype
        if self.dtype.itemsize == 0:
            self.dtype = self.array.flat[:0].astype(self.dtype).dtype
        if "nbo" in self.flags:
            self.dtype = self.dtype.newbyteorder("=")
        for used, source, target in ((self.reads, own, self.dtype), (self.writes, self.dtype, own)):
            if used and not can_cast(source, target, casting):
                raise TypeError(
                    f"Iterator operand could not be cast from {source!r} to {target!r} according "
                    f"to the rule {casting!r}"
                )
        if self.writes and self.flags & {"copy", "updateifcopy"} == {"copy"}:
            raise ValueError("A writeable iterator operand must use UPDATEIFCOPY instead of COPY")
        changes = own != self.dtype or ("aligned" in self.flags and not self.array.flags.aligned)
        is_constant = self.array.ndim == 0 and not self.writes
        if overlaps or (changes and (is_constant or self.flags & {"copy", "updateifcopy"})):
            self.original = self.array if self.writes else None
            self.array = self.written = self.array.astype(self.dtype)
        elif changes and not buffered:
            raise TypeError(
                "Iterator operand required copying or buffering, but neither was enabled"
            )
        else:
            self.buffered = changes


def mask_among(operands: list[Operand], shapes: list[Any], buffered: bool) -> int | None:
    """The position of the operand that says which elements of the "writemasked" ones to keep."""
    masks = [place for place, one in enumerate(operands) if "arraymask" in one.flags]
    masked = [own for one, own in zip(operands, shapes, strict=True) if "writemasked" in one.flags]
    if len(masks) != bool(masked):
        raise ValueError("WRITEMASKED operands need exactly one ARRAYMASK, and it needs them")
    if not masks:
        return None
    mask = operands[masks[0]]
    if buffered and mask.dtype not in ("?", "u1"):
        raise TypeError(f"The ARRAYMASK must be of bool or uint8, not {mask.dtype}")
    for shape in masked:
        if any(n < m for n, m in zip(shape, shapes[masks[0]], strict=True)):
            raise ValueError("A WRITEMASKED reduction cannot have several mask values per element")
    if mask.writes and any(shape != shapes[masks[0]] for shape in shapes):
        raise ValueError("The ARRAYMASK cannot be the result of a reduction")
    return masks[0]


def common_shape(views: list[Any], itershape: Any) -> tuple[int, ...]:
    """The shape of the iteration. A negative length in `itershape` is left to the operands."""
    shapes = [view.shape for view in views]
    forced = [1 if length < 0 else length for length in itershape or ()]
    shape: tuple[int, ...] = native.broadcast_shapes([*shapes, forced])
    if any(0 <= want != got for want, got in zip(itershape or (), shape, strict=False)):
        raise ValueError(f"operands of shapes {shapes} do not fit the requested shape {itershape}")
    return shape


def _steps(view: Any) -> list[int]:
    return [step * (length > 1) for length, step in zip(view.shape, view.strides, strict=True)]


def axis_order(views: list[Any], ndim: int, order: str) -> list[int]:
    """The axes from slowest to fastest. "K" follows memory, and C order where that is mixed."""
    if order != "K":
        fortran = order == "F" or (order == "A" and all(view.flags.f_contiguous for view in views))
        return list(range(ndim))[:: -1 if fortran else 1]
    steps = [list(map(abs, _steps(view))) for view in views]
    axes: list[int] = []
    for axis in reversed(range(ndim)):
        place = 0
        for at, other in enumerate(axes):
            faster = [own[axis] < own[other] for own in steps if own[axis] and own[other]]
            if faster and not all(faster):
                break
            place = at + 1 if faster else place
        axes.insert(place, axis)
    return axes


def backward_axes(views: list[Any]) -> list[int]:
    """The axes along which every operand that moves at all moves down in memory."""
    by_axis = zip(*map(_steps, views), strict=True)
    return [axis for axis, steps in enumerate(by_axis) if min(steps) < 0 and max(steps) <= 0]


def coalesced(views: list[Any]) -> list[Any]:
    """Views of one shape, with neighbouring axes merged wherever all of them allow it."""
    shape, steps = views[0].shape, [view.strides for view in views]
    lengths: list[int] = []
    previous = 0
    for axis in (axis for axis, length in enumerate(shape) if length != 1):
        if lengths and all(own[previous] == own[axis] * shape[axis] for own in steps):
            lengths[-1] *= shape[axis]
        else:
            lengths.append(shape[axis])
        previous = axis
    return [view.reshape([0] if 0 in shape else lengths or [1]) for view in views]
