"""Arrays whose memory is a file."""

import contextlib
import math
import mmap
import operator
import os
from typing import Any

from . import _strida
from ._axes import several
from ._dispatch import native
from ._strida import ndarray

_LONG_MODES = {"readonly": "r", "copyonwrite": "c", "readwrite": "r+", "write": "w+"}
_ACCESS = {"r": mmap.ACCESS_READ, "c": mmap.ACCESS_COPY}


def opened(file: Any, mode: str) -> Any:
    """A context for a file: an open one stays open, and a path is opened and closed."""
    if hasattr(file, "read" if mode.startswith("r") else "write"):
        return contextlib.nullcontext(file)
    return open(os.fspath(file), mode)


def _map(file: Any, mode: str, offset: int, nbytes: int) -> tuple[mmap.mmap, int]:
    """A map that has these bytes of the file, and where in it they start."""
    end = max(offset + nbytes, 1)
    if mode in ("r+", "w+") and file.seek(0, os.SEEK_END) < end:
        file.truncate(end)
        file.flush()
    start = (end - 1 if nbytes == 0 else offset) // mmap.ALLOCATIONGRANULARITY
    start *= mmap.ALLOCATIONGRANULARITY
    access = _ACCESS.get(mode, mmap.ACCESS_WRITE)
    return mmap.mmap(file.fileno(), end - start, access=access, offset=start), offset - start


class memmap(ndarray):
    """An array over the raw bytes of a file.

    The mode is "r" to read, "r+" to write too, "w+" to make the file, or "c" to keep changes
    in memory. The file must not be shortened while it is mapped.
    """

    __module__ = "strida"
    __array_priority__ = -100.0
    _mmap: Any = None
    filename: Any = None
    offset: Any = None
    mode: Any = None

    def __new__(
        cls,
        filename: Any,
        dtype: Any = "u1",
        mode: str = "r+",
        offset: int = 0,
        shape: Any = None,
        order: Any = "C",
    ) -> Any:
        mode, dtype = _LONG_MODES.get(mode, mode), _strida.dtype(dtype)
        if mode not in _LONG_MODES.values():
            raise ValueError(f"mode must be one of {[*_LONG_MODES.values()]} (got {mode!r})")
        if mode == "w+" and shape is None:
            raise ValueError("shape must be given if mode == 'w+'")
        with opened(filename, ("r" if mode == "c" else mode) + "b") as file:
            if shape is None:
                shape, rest = divmod(file.seek(0, os.SEEK_END) - offset, dtype.itemsize)
                if rest:
                    raise ValueError("Size of available data is not a multiple of the item size.")
            shape = tuple(map(operator.index, several(shape)))
            memory, first = _map(file, mode, offset, math.prod(shape) * dtype.itemsize)
            name = getattr(file, "name", None)
        self = ndarray.__new__(cls, shape, dtype, memory, first, order=order)
        self._mmap, self.offset, self.mode = memory, offset, mode
        if hasattr(filename, "resolve"):
            self.filename = filename.resolve()
        elif isinstance(name, str):
            self.filename = os.path.abspath(name)
        return self

    def __array_finalize__(self, obj: Any, /) -> None:
        if isinstance(obj, memmap) and native.may_share_memory(self, obj):
            self._mmap, self.filename = obj._mmap, obj.filename
            self.offset, self.mode = obj.offset, obj.mode

    def __array_wrap__(
        self, array: Any, context: Any = None, return_scalar: bool = False, /
    ) -> Any:
        if array is self or type(self) is not memmap:
            return super().__array_wrap__(array, context)
        return array[()] if return_scalar else array.view(ndarray)

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        return found.view(ndarray) if type(found) is memmap and found._mmap is None else found

    def flush(self) -> None:
        """Writes any changes to the file."""
        if self._mmap is not None and self.mode in ("r+", "w+"):
            self._mmap.flush()
