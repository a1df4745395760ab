"""Binary files: `.npy`, `.npz` and raw bytes."""

import io
import operator
import os
import stat
from typing import Any, Literal

from . import _strida
from ._dispatch import dispatch, native
from ._extend import extends
from ._memmap import map_mode, memmap
from ._protocols import create_like
from ._streams import binary, is_builtin, reading, writing
from ._strida import asarray, ndarray
from .lib import format
from .lib.npyio import NpzFile

__all__ = ["fromfile", "fromstring", "load", "memmap", "save", "savez", "savez_compressed"]


# How many elements `tofile` turns into text at a time.
_TEXT_CHUNK = 4096


def _with_extension(file: Any, extension: str) -> Any:
    if hasattr(file, "write"):
        return file
    path = os.fsdecode(file)
    return path if path.endswith(extension) else path + extension


@dispatch("arr")
def save(file: Any, arr: Any, allow_pickle: bool = True) -> None:
    """Writes an array in `.npy` format. A path gets that extension, and is replaced atomically."""
    array = format.storable(arr)
    with writing(_with_extension(file, ".npy")) as stream:
        native.write_npy(stream, array)


def _can_rewrite(file: Any) -> bool:
    """Whether a writer can go back in `file`. One that appends or compresses only seems to."""
    own = isinstance(file, (native.AtomicFile, io.BytesIO, io.FileIO)) or hasattr(file, "raw")
    return bool(own and file.seekable() and "a" not in getattr(file, "mode", ""))


def _savez(file: Any, unnamed: tuple[Any, ...], named: dict[str, Any], deflate: bool) -> None:
    for place, array in enumerate(unnamed):
        if f"arr_{place}" in named:
            raise ValueError(f"Cannot use un-named variables and keyword arr_{place}")
        named[f"arr_{place}"] = array
    members = [(name, format.storable(array)) for name, array in named.items()]
    with writing(_with_extension(file, ".npz")) as stream:
        native.write_npz(stream, members, deflate, _can_rewrite(stream))


@dispatch("args")
def savez(file: Any, *args: Any, allow_pickle: bool = True, **kwds: Any) -> None:
    """Writes arrays to an `.npz` archive. Those without a name become `arr_0`, `arr_1`, ..."""
    _savez(file, args, kwds, False)


@dispatch("args")
def savez_compressed(file: Any, *args: Any, allow_pickle: bool = True, **kwds: Any) -> None:
    """As `savez`, with each array deflated."""
    _savez(file, args, kwds, True)


def load(
    file: Any,
    mmap_mode: Literal["r", "r+", "c"] | None = None,
    allow_pickle: bool = False,
    fix_imports: bool = True,
    encoding: Literal["ASCII", "latin1", "bytes"] = "ASCII",
    *,
    max_header_size: int = 10000,
) -> Any:
    """Reads a `.npy` file as an array, or opens an `.npz` archive. Nothing is ever unpickled."""
    if encoding not in ("ASCII", "latin1", "bytes"):
        raise ValueError("encoding must be 'ASCII', 'latin1', or 'bytes'")
    if mmap_mode and map_mode(mmap_mode) == "w+":
        raise ValueError("mode 'w+' would empty the file; use 'r+', or open_memmap to make one")
    with reading(file) as stream:
        start = stream.read(len(format.MAGIC_PREFIX))
        if not start:
            raise EOFError("No data left in file")
        stream.seek(-len(start), os.SEEK_CUR)
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return NpzFile(file if stream is file else os.fsdecode(file), allow_pickle=allow_pickle)
    if mmap_mode:
        return format.open_memmap(file, mmap_mode)
    with format.refusals():
        return native.read_npy(file) if stream is file else native.load(os.fsdecode(file))


def _limit(count: Any) -> int | None:
    return None if operator.index(count) < 0 else operator.index(count)


def fromstring(
    string: Any, dtype: Any = float, count: int = -1, *, sep: str = "", like: Any = None
) -> ndarray:
    """The numbers in a text, between which stands `sep`. Spaces around it do not matter."""
    if like is not None:
        return create_like("fromstring", like, (string, dtype, count), {"sep": sep})
    if not sep:
        raise ValueError("The binary mode of fromstring is removed, use frombuffer instead")
    data = string if isinstance(string, (str, bytes)) else memoryview(string).tobytes()
    return native.parse_separated(data, dtype, _str(sep), _limit(count))


def _str(text: Any) -> Any:
    return text.decode() if isinstance(text, bytes) else text


def fromfile(
    file: Any,
    dtype: Any = float,
    count: int = -1,
    sep: str = "",
    offset: int = 0,
    *,
    like: Any = None,
) -> ndarray:
    """Reads raw elements from a file or, if `sep` is given, numbers as text."""
    if like is not None:
        return create_like("fromfile", like, (file, dtype, count, sep, offset), {})
    dtype = _strida.dtype(dtype)
    if sep and offset:
        raise TypeError("'offset' argument only permitted for binary files")
    if dtype.itemsize == 0:
        raise ValueError("The elements are 0-sized.")
    if dtype.hasobject:
        raise ValueError("Cannot read into object array")
    with reading(file) as given, binary(given) as stream:
        if sep:
            return native.read_separated(stream, dtype, _str(sep), _limit(count))
        if offset:
            stream.seek(offset, os.SEEK_CUR)
        known = (n for n in (_limit(count), _elements_left(stream, dtype)) if n is not None)
        return native.read_raw(stream, dtype, min(known, default=None))


def _elements_left(stream: Any, dtype: Any) -> int | None:
    """How many elements a regular file still has, so that they can be read straight into place."""
    if not is_builtin(stream) or isinstance(getattr(stream, "raw", stream), io.BytesIO):
        return None
    about = os.fstat(stream.fileno())
    # The files of /proc claim to be regular and empty.
    if not stat.S_ISREG(about.st_mode) or about.st_size == 0:
        return None
    return int(max(about.st_size - stream.tell(), 0) // dtype.itemsize)


@extends(_strida.ndarray)
class _ToFile:
    def tofile(self: Any, fid: Any, /, sep: str = "", format: str = "%s") -> None:
        """Writes the elements in C order: as raw bytes or, if `sep` is given, as text."""
        if not sep and self.dtype.hasobject:
            raise OSError("cannot write object arrays to a file in binary mode")
        array = asarray(self)
        with writing(fid) as given, binary(given) as stream:
            if not sep:
                native.write_raw(stream, array)
            for start in range(0, array.size if sep else 0, _TEXT_CHUNK):
                values = array.flat[start : start + _TEXT_CHUNK].tolist()
                text = sep * (start > 0) + sep.join((format or "%s") % (x,) for x in values)
                native.write_all(stream, text.encode("ascii"))
            stream.flush()

    def dump(self: Any, /, file: Any) -> None:
        """Pickles the array to a path or an open file."""
        data = self.dumps()
        with writing(file) as stream:
            native.write_all(stream, data)
