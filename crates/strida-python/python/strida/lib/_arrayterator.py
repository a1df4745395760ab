"""Walking a large array, such as a map of a file, in blocks."""

import itertools
import operator
from collections.abc import Iterator
from typing import Any

from .._strida import asarray


class Arrayterator:
    """Gives `var` in C order, in blocks of at most `buf_size` elements that have all its axes.

    `var` needs only a shape and slicing. Indexing selects a part of it, and reads nothing.
    """

    def __init__(self, var: Any, buf_size: int | None = None) -> None:
        self.var, self.buf_size = var, buf_size
        self._ranges = [range(length) for length in var.shape]

    def __getattr__(self, name: str) -> Any:
        if name == "var":
            raise AttributeError(name)
        return getattr(self.var, name)

    @property
    def shape(self) -> tuple[int, ...]:
        """The shape of the selected part."""
        return tuple(map(len, self._ranges))

    @property
    def flat(self) -> Iterator[Any]:
        """The elements one by one."""
        return itertools.chain.from_iterable(block.flat for block in self)

    def __getitem__(self, index: Any) -> "Arrayterator":
        items = list(index) if isinstance(index, tuple) else [index]
        at = next((at for at, item in enumerate(items) if item is ...), len(items))
        before, after = items[:at], items[at + 1 :]
        spare = len(self._ranges) - len(before) - len(after)
        if spare < 0:
            raise IndexError(f"too many indices for {len(self._ranges)} axes")
        part = type(self)(self.var, self.buf_size)
        part._ranges = list(map(_select, self._ranges, before + [slice(None)] * spare + after))
        return part

    def _read(self, ranges: Any) -> Any:
        return self.var[tuple(map(_as_slice, ranges))]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return asarray(self._read(self._ranges), dtype, copy=copy)

    def __iter__(self) -> Iterator[Any]:
        if 0 in self.shape:
            return
        # The last axes are taken whole while they fit, then one in pieces, and the rest singly.
        room, pieces = self.buf_size, list[list[range]]()
        for axis in reversed(self._ranges):
            step = len(axis) if not self.buf_size else max(min(room or 0, len(axis)), 1)
            pieces.insert(0, [axis[at : at + step] for at in range(0, len(axis), step)])
            room = (room or 0) // len(axis)
        yield from map(self._read, itertools.product(*pieces))


def _select(axis: range, item: Any) -> range:
    """A slice of an axis. An integer leaves one of length 1."""
    if isinstance(item, slice):
        return axis[item]
    position = axis[operator.index(item)]
    return range(position, position + 1)


def _as_slice(axis: range) -> slice:
    return slice(axis.start, axis.stop if axis.stop >= 0 else None, axis.step) if axis else slice(0)
