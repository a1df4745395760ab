"""`nditer`: several arrays in step, element by element or in runs."""

import copy
import math
from typing import Any

from . import _strida
from ._choices import Casting, Order
from ._dispatch import native, warn
from ._protocols import find_wrapper
from ._walk import Operand, flag_set, mask_among

_FLAGS = """buffered c_index common_dtype copy_if_overlap delay_bufalloc external_loop f_index
    grow_inner growinner multi_index ranged reduce_ok refs_ok zerosize_ok"""


def _each(value: Any, count: int, is_one: bool, what: str) -> list[Any]:
    """An option that is given once for all operands, or for each."""
    if is_one or not isinstance(value, (list, tuple)):
        return [value] * count
    if len(value) != count:
        raise ValueError(f"{what} must be a tuple or list matching the number of operands")
    return list(value)


def _is_record(spelling: Any) -> bool:
    """Whether a list spells one dtype, and not one for each operand."""
    try:
        return isinstance(spelling, list) and bool(_strida.dtype(spelling).names)
    except (TypeError, ValueError):
        return False


def _unravel(position: int, shape: Any) -> list[int]:
    index = []
    for length in reversed(shape):
        position, place = divmod(position, length)
        index.append(place)
    return index[::-1]


def _ravel(index: Any, shape: Any) -> int:
    position = 0
    for place, length in zip(index, shape, strict=True):
        position = position * length + place
    return position


class nditer:
    """Iterates over arrays that broadcast together, by default in the order of memory.

    It yields 0-d views or, with the flag "external_loop", vectors. With "buffered", operands are
    cast to `op_dtypes` a block at a time. Use it in a `with` block if it writes through a cast.
    """

    __module__ = "strida"
    _closed = True
    # The next level of `nested_iters`, and the whole operands that both walk.
    _nested: Any = None

    def __init__(
        self,
        op: Any,
        flags: Any = None,
        op_flags: Any = None,
        op_dtypes: Any = None,
        order: Order | None = "K",
        casting: Casting = "safe",
        op_axes: Any = None,
        itershape: Any = None,
        buffersize: int = 0,
    ) -> None:
        self._flags = flag_set(flags or (), set(_FLAGS.split()), "global")
        self._check_flags()
        if (letter := (order or "K").upper()) not in ("C", "F", "A", "K"):
            raise ValueError(f"order must be one of 'C', 'F', 'A', or 'K' (got {letter!r})")
        values = list(op) if isinstance(op, (list, tuple)) else [op]
        if not values:
            raise ValueError("Must provide at least one operand")
        count = len(values)
        each_flags = _each(
            op_flags, count, bool(op_flags) and isinstance(op_flags[0], str), "op_flags"
        )
        dtypes = _each(op_dtypes, count, _is_record(op_dtypes), "op_dtypes")
        axes = _each(op_axes, count, False, "op_axes")
        self._operands = list(map(Operand, values, each_flags, dtypes, axes))
        self._buffersize = buffersize if buffersize > 0 else 8192
        self._started = False
        self._block: Any = None
        self._settle(letter, casting, itershape)
        self._protect_originals()
        self._closed = False
        self._range = (0, self.itersize)
        self._position = 0
        self._delayed = {"buffered", "delay_bufalloc"} <= self._flags

    def _check_flags(self) -> None:
        if {"c_index", "f_index"} <= self._flags:
            raise ValueError("Iterator flags C_INDEX and F_INDEX cannot both be specified")
        if "external_loop" in self._flags and (self.has_index or self.has_multi_index):
            raise ValueError("Iterator flag EXTERNAL_LOOP cannot be used if an index is tracked")
        if {"ranged", "external_loop"} <= self._flags and "buffered" not in self._flags:
            raise ValueError(
                "Iterator flag RANGED cannot be used with EXTERNAL_LOOP unless BUFFERED"
            )

    def _settle(self, order: str, casting: Casting, itershape: Any) -> None:
        """Finds the shape and the order, and makes the outputs and copies."""
        operands = self._operands
        given = [one for one in operands if one.array is not None]
        ranks = {len(one.axes) for one in operands if one.axes is not None}
        ranks |= set() if itershape is None else {len(itershape)}
        if len(ranks) > 1:
            raise ValueError("Each entry of op_axes, and itershape, must have the same size")
        ndim = max(ranks or (one.array.ndim for one in given), default=0)
        views = [one.aligned(ndim) for one in given]
        self._plan = native.Plan(views, [-1] * ndim if itershape is None else itershape, order)
        self._shape: tuple[int, ...] = tuple(self._plan.shape())
        if self.itersize == 0 and "zerosize_ok" not in self._flags:
            raise ValueError("Iteration of zero-sized operands is not enabled")
        self._choose_dtypes(given)
        model = find_wrapper(one.array for one in given if one.reads)
        for one in operands:
            if one.array is None:
                if one.reads and self._flags & {"buffered", "delay_bufalloc"} == {"buffered"}:
                    raise ValueError("An allocated operand that is read needs DELAY_BUFALLOC")
                one.allocate(self._plan, model)
            one.prepare(casting, "buffered" in self._flags, self._overlaps(one))
            self._check(one, one.aligned(ndim).shape)
        shapes = [one.aligned(ndim).shape for one in operands]
        self._mask = mask_among(operands, shapes, "buffered" in self._flags)
        if order == "K" and len(given) == len(operands):
            self._plan = self._plan.follow_directions([one.aligned(ndim) for one in given])
        self._reduces = any(
            o.writes and own != self._shape for o, own in zip(operands, shapes, strict=True)
        )
        self._arrange()

    def _protect_originals(self) -> None:
        """Makes arrays read-only while a copy stands for them, which will overwrite any change."""
        in_place = [one.array for one in self._operands if one.writes]
        for original in (one.original for one in self._operands if one.original is not None):
            original.flags.writeable = any(original is array for array in in_place)

    def _choose_dtypes(self, given: list[Operand]) -> None:
        shared = "common_dtype" in self._flags
        known = [one.dtype for one in (self._operands if shared else given) if shared or one.reads]
        known = [dtype for dtype in known if dtype is not None]
        for one in self._operands:
            if one.dtype is None and not known:
                raise TypeError("An automatically allocated output needs a dtype, or an input")
            if shared or one.dtype is None:
                one.dtype = known[0] if len(known) == 1 else _strida.result_type(*known)

    def _overlaps(self, one: Operand) -> bool:
        if "copy_if_overlap" not in self._flags or not one.writes:
            return False
        read = (o for o in self._operands if o is not one and o.reads and o.array is not None)
        return any(one.may_overwrite(other) for other in read)

    def _check(self, one: Operand, shape: tuple[int, ...]) -> None:
        if one.dtype.hasobject and "refs_ok" not in self._flags:
            raise TypeError(
                "Iterator operand holds references, but the REFS_OK flag was not enabled"
            )
        fewer = one.axes is None and one.array.ndim < len(shape)
        if (shape != self._shape or fewer) and "no_broadcast" in one.flags:
            raise ValueError(
                f"non-broadcastable operand with shape {one.array.shape} in {self._shape}"
            )
        if shape != self._shape and one.writes and not ("reduce_ok" in self._flags and one.reads):
            raise ValueError("output operand requires a reduction: give REDUCE_OK and READWRITE")

    def _arrange(self) -> None:
        """Makes the views whose C order is the order of the iteration."""
        views = [
            native.broadcast_to(one.aligned(len(self._shape)), self._shape, one.writes)
            for one in self._operands
        ]
        self._views = self._plan.views(views)
        unmerged = tuple(self._shape[axis] for axis in self._plan.axes())
        self._lengths = unmerged if self.has_multi_index else self._views[0].shape
        for one, view in zip(self._operands, self._views, strict=True):
            if "contig" in one.flags and view.shape[-1] > 1 and view.strides[-1] != view.itemsize:
                if "buffered" not in self._flags:
                    raise TypeError("Iterator operand required buffering to be contiguous")
                one.buffered = True

    def _run_length(self) -> tuple[int, bool]:
        """How many elements the block at this position has, and whether they are in one row."""
        row = self._views[0].shape[-1]
        in_row, left = row - self._position % row, self._range[1] - self._position
        casts = any(one.buffered for one in self._operands)
        if "buffered" not in self._flags or (
            not casts and self._flags & {"grow_inner", "growinner"}
        ):
            return min(in_row, left), True
        length = min(left, self._buffersize, in_row if self._reduces else left)
        return length, length <= in_row

    def _load(self) -> None:
        start, (length, in_row) = self._position, self._run_length()
        *outer, first = _unravel(start, self._views[0].shape)
        parts, pending = [], []
        for one, view in zip(self._operands, self._views, strict=True):
            home = view[(*outer, ...)] if in_row else view.flat
            repeats = in_row and one.writes and home.strides == (0,)
            begin = first if in_row else start
            place = slice(begin, begin + (1 if repeats else length))
            part = home[place].astype(one.dtype, order="C") if one.buffered else home[place]
            if one.writes and (one.buffered or not in_row):
                pending.append((home, place, part, one.buffered and "writemasked" in one.flags))
            parts.append(native.broadcast_to(part, length, one.writes))
        self._block = (start, start + length, parts, pending)

    def _unload(self) -> None:
        for home, place, part, is_masked in self._block[3] if self._block else ():
            if is_masked:
                kept, mask = home[place].copy(), self._block[2][self._mask][: len(part)] != 0
                kept[mask] = part[mask]
            home[place] = kept if is_masked else part
        self._block = None

    def _current(self) -> list[Any]:
        if self._closed or self.finished:
            raise ValueError("Iterator is closed" if self._closed else "Iterator is past the end")
        if self._delayed:
            raise ValueError("Iterator construction used delayed buffer allocation; call reset")
        if self._block is None:
            self._load()
        start, _, parts, _ = self._block
        whole = "external_loop" in self._flags
        return list(parts) if whole else [part[self._position - start, ...] for part in parts]

    def _go_to(self, position: int) -> None:
        self._unload()
        self._position, self._started = position, False
        self._lead()

    def _lead(self) -> None:
        """Starts the next level of `nested_iters` again, from the current position."""
        if self._nested is None or self.finished:
            return
        inner, axes = self._nested
        fixed = dict(zip(axes, self._coordinates(True), strict=True))
        inner._unload()
        for outer, one in zip(self._operands, inner._operands, strict=True):
            index = [slice(None)] * outer.array.ndim
            for axis, at in fixed.items():
                index[axis] = slice(at, at + 1)
            one.array = outer.array[(*index, ...)]
        inner._arrange()
        inner.reset()

    def iternext(self, /) -> bool:
        """Moves on, and tells whether there is more."""
        if self._closed or self.finished:
            return False
        if self._block is None:
            self._current()
        self._position = self._block[1] if "external_loop" in self._flags else self._position + 1
        if self._position >= self._block[1]:
            self._unload()
        self._lead()
        return not self.finished

    def __iter__(self) -> "nditer":
        return self

    def __next__(self) -> Any:
        if self._closed or self.finished or (self._started and not self.iternext()):
            raise StopIteration
        self._started = True
        current = self._current()
        return current[0] if len(current) == 1 else tuple(current)

    def __len__(self) -> int:
        return len(self._operands)

    def __getitem__(self, index: Any) -> Any:
        return tuple(self._current())[index]

    def __setitem__(self, index: Any, value: Any) -> None:
        many = isinstance(index, slice)
        targets, values = (self[index], value) if many else ([self[index]], [value])
        for target, one in zip(targets, values, strict=True):
            if not target.flags.writeable:
                raise RuntimeError("Iterator operand is not writeable")
            target[...] = one

    def __delitem__(self, index: Any) -> None:
        raise TypeError("Cannot delete iterator elements")

    def __del__(self) -> None:
        if not self._closed and any(one.original is not None for one in self._operands):
            self.close()
            warn("An nditer with a copy to write back was not closed; use it in a `with` block")

    def reset(self, /) -> None:
        """Goes back to the start."""
        self._delayed = False
        self._go_to(self._range[0])

    def close(self, /) -> None:
        """Writes buffers and copies back to their arrays."""
        if not self._closed:
            self._unload()
            for one in self._operands:
                if one.original is not None:
                    one.original.flags.writeable = True
                    one.original[...], one.original = one.written, None
        self._closed = True

    def __enter__(self) -> "nditer":
        if self._closed:
            raise RuntimeError("operation on non-initialized iterator")
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def copy(self, /) -> "nditer":
        """An iterator at the same position, which moves on its own."""
        self._unload()
        twin = copy.copy(self)
        twin._flags = set(self._flags)
        return twin

    def remove_axis(self, i: int, /) -> None:
        """Leaves an axis out of the iteration, which must track a multi-index, and starts again."""
        ndim = len(self._shape)
        if not self.has_multi_index or "buffered" in self._flags or not 0 <= i < ndim:
            raise ValueError(f"cannot remove axis {i}: it needs MULTI_INDEX, and no buffering")
        self.reset()
        self._operands = [copy.copy(one) for one in self._operands]
        for one in self._operands:
            own = one.axes or [None] * (ndim - one.array.ndim) + list(range(one.array.ndim))
            one.axes = own[:i] + own[i + 1 :]
        self._plan = self._plan.without_axis(i)
        self._shape = tuple(self._plan.shape())
        self._range = (0, self.itersize)
        self._arrange()

    def remove_multi_index(self, /) -> None:
        """Stops tracking the multi-index, and starts again."""
        self._flags.discard("multi_index")
        self.reset()
        self._arrange()

    def enable_external_loop(self, /) -> None:
        """Yields vectors from now on, and starts again."""
        if self.has_index or self.has_multi_index:
            raise ValueError("Iterator flag EXTERNAL_LOOP cannot be used if an index is tracked")
        self._flags.add("external_loop")
        self.reset()

    def _open_operands(self) -> list[Operand]:
        if self._closed:
            raise ValueError("Iterator is closed")
        return self._operands

    value = property(lambda self: self[0] if len(self) == 1 else self[:])
    operands = property(lambda self: tuple(one.array for one in self._open_operands()))
    dtypes = property(lambda self: tuple(one.dtype for one in self._open_operands()))
    itviews = property(lambda self: tuple(view.reshape(self._lengths) for view in self._views))
    nop = property(len)
    itersize = property(lambda self: math.prod(self._shape))
    ndim = property(lambda self: len(self._lengths) if self._shape else 0)
    finished = property(lambda self: self._position >= self._range[1])
    has_multi_index = property(lambda self: "multi_index" in self._flags)
    has_index = property(lambda self: bool(self._flags & {"c_index", "f_index"}))
    has_delayed_bufalloc = property(lambda self: self._delayed)
    iterationneedsapi = property(lambda self: any(dtype.hasobject for dtype in self.dtypes))

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the iteration; without a multi-index, its merged axes, fastest first."""
        if self.finished:
            raise ValueError("Iterator is past the end")
        return self._shape if self.has_multi_index or not self._shape else self._lengths[::-1]

    def _coordinates(self, tracked: bool) -> list[int]:
        if not tracked or self._delayed:
            raise ValueError("Iterator is not tracking that index, or has yet to be reset")
        return list(self._plan.index_at(self.iterindex))

    def _seek(self, index: Any, tracked: bool) -> None:
        if not tracked or "buffered" in self._flags or len(index) != len(self._shape):
            raise ValueError("Iterator cannot go to that index: it is not tracked, or is buffered")
        self.iterindex = self._plan.position_of(index)

    @property
    def multi_index(self) -> tuple[int, ...]:
        """The current position in the broadcast shape."""
        return tuple(self._coordinates(self.has_multi_index))

    @multi_index.setter
    def multi_index(self, index: Any) -> None:
        self._seek(index, self.has_multi_index)

    @property
    def index(self) -> int:
        """The current flat position, in C's or Fortran's order."""
        step = -1 if "f_index" in self._flags else 1
        return _ravel(self._coordinates(self.has_index)[::step], self._shape[::step])

    @index.setter
    def index(self, position: int) -> None:
        if self.has_index and not 0 <= position < self.itersize:
            raise IndexError(f"index {position} is out of bounds for size {self.itersize}")
        step = -1 if "f_index" in self._flags else 1
        self._seek(_unravel(position, self._shape[::step])[::step], self.has_index)

    @property
    def iterindex(self) -> int:
        """How many elements come before the current one."""
        if self.finished:
            raise ValueError("Iterator is past the end")
        return self._position

    @iterindex.setter
    def iterindex(self, position: int) -> None:
        if "external_loop" in self._flags:
            raise ValueError("Cannot set iterindex on an iterator with the flag EXTERNAL_LOOP")
        if not self._range[0] <= position < self._range[1]:
            raise IndexError(f"iterindex {position} is outside the iteration range {self._range}")
        self._go_to(position)

    @property
    def iterrange(self) -> tuple[int, int]:
        """The part of the iteration that is visited. Setting it needs the flag "ranged"."""
        return self._range

    @iterrange.setter
    def iterrange(self, bounds: tuple[int, int]) -> None:
        start, stop = bounds
        if "ranged" not in self._flags or not 0 <= start <= stop <= self.itersize:
            raise ValueError(f"Cannot set the range {bounds}: it is out of bounds, or not RANGED")
        self._range = (start, stop)
        self.reset()
