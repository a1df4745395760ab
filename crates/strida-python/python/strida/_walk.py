"""The operands of an `nditer`: their flags, casts and copies."""

from typing import Any

from . import _strida
from ._choices import Casting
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
    if not isinstance(flags, (list, tuple)):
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
        return native.map_axes(array, self.axes)

    def allocate(self, plan: Any, model: Any) -> None:
        """Makes the array, laid out so that the iteration goes through it in sequence."""
        array = plan.zeros(range(len(plan.axes())) if self.axes is None else self.axes, self.dtype)
        plain = "no_subtype" in self.flags or not isinstance(model, ndarray)
        self.array = array if plain else model._view_like(array)

    def may_overwrite(self, other: "Operand") -> bool:
        """Whether writing this operand could change an element of `other` before it is read."""
        own, its = ((x.array.__array_interface__, x.axes) for x in (self, other))
        if own == its and "overlap_assume_elementwise" in self.flags & other.flags:
            return False
        return native.shares_memory(self.array, other.array, 1000) is not False

    def prepare(self, casting: Casting, buffered: bool, overlaps: bool) -> None:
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
