"""Arrays whose memory is a file."""

import operator
import os
from typing import Any, Literal, Self

from . import _strida
from ._axes import several
from ._choices import PlainOrder
from ._dispatch import native
from ._streams import reading
from ._strida import ndarray

_MODES = {"readonly": "r", "copyonwrite": "c", "readwrite": "r+", "write": "w+"}


def map_mode(mode: Any) -> Any:
    """The short name of a mode."""
    if mode not in (*_MODES, *_MODES.values()):
        raise ValueError(f"mode must be one of {[*_MODES.values(), *_MODES]} (got {mode!r})")
    return str(_MODES.get(mode, mode))


def opened_to_map(file: Any, mode: str) -> Any:
    """A context for a file that exists, with the access that a map in `mode` needs."""
    return reading(file, "rb" if mode in ("r", "c") else "r+b")


def header_of(shape: Any, dtype: Any, order: Any, version: int | None = None) -> Any:
    """Checks all that describes the data, so that no file is touched for a call that must fail."""
    shape = tuple(map(operator.index, several(shape)))
    if min(shape, default=0) < 0:
        raise ValueError("negative dimensions are not allowed")
    fortran = _strida.empty((2, 2), "u1", order).flags.fnc
    return native.Header(shape, fortran, dtype, version)


def as_memmap(cls: Any, mapped: Any, file: Any, mode: str, offset: int) -> Any:
    """An instance of `cls` over the array that the engine mapped from a path or an open file."""
    memory = mapped.ravel("K").view("u1")
    order: PlainOrder = "F" if mapped.flags.fnc else "C"
    self: Any = ndarray.__new__(cls, mapped.shape, mapped.dtype, memory, order=order)
    self._mmap, self.offset, self.mode = memory, offset, mode
    name = getattr(file, "name", None) if hasattr(file, "read") else os.fspath(file)
    if hasattr(file, "resolve"):
        self.filename = file.resolve()
    elif isinstance(name, str):
        self.filename = os.path.abspath(name)
    return self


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
        mode: Literal["r", "r+", "w+", "c", "readonly", "readwrite", "write", "copyonwrite"] = "r+",
        offset: int = 0,
        shape: Any = None,
        order: PlainOrder = "C",
    ) -> Self:
        mode, dtype = map_mode(mode), _strida.dtype(dtype)
        if mode == "w+" and shape is None:
            raise ValueError("shape must be given if mode == 'w+'")
        if mode == "w+" and not hasattr(filename, "read"):
            mapped = native.create_map(
                os.fsdecode(filename), offset, header_of(shape, dtype, order)
            )
            return as_memmap(cls, mapped, filename, mode, offset)
        with opened_to_map(filename, mode) as file:
            size = file.seek(0, os.SEEK_END)
            if shape is None:
                shape, rest = divmod(size - offset, dtype.itemsize)
                if rest:
                    raise ValueError("Size of available data is not a multiple of the item size.")
            header, access = header_of(shape, dtype, order), "r+" if mode == "w+" else mode
            mapped = native.map_file(file, offset, header, access, True)
        return as_memmap(cls, mapped, filename, mode, offset)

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
        if self._mmap is not None:
            native.flush(self._mmap)
