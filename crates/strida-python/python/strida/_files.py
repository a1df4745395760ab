"""Binary files: `.npy`, `.npz` and raw bytes."""

import contextlib
import io
import os
import re
import zipfile
from collections.abc import Iterator
from typing import Any

from . import _strida
from ._dispatch import dispatch, native
from ._exchange import frombuffer
from ._extend import extends
from ._memmap import memmap, opened
from ._protocols import create_like
from ._strida import asarray
from .lib import format
from .lib.npyio import NpzFile

__all__ = ["fromfile", "fromstring", "load", "memmap", "save", "savez", "savez_compressed"]


def _path(file: Any, extension: str) -> str:
    path = os.fsdecode(file)
    return path if path.endswith(extension) else path + extension


@dispatch("arr")
def save(file: Any, arr: Any, allow_pickle: bool = True) -> None:
    """Writes an array in `.npy` format. A path gets that extension, and is replaced atomically."""
    if hasattr(file, "write"):
        format.write_array(file, arr)
    else:
        native.save(_path(file, ".npy"), format.storable(arr))


def _savez(file: Any, unnamed: tuple[Any, ...], named: dict[str, Any], deflate: bool) -> None:
    for place, array in enumerate(unnamed):
        if f"arr_{place}" in named:
            raise ValueError(f"Cannot use un-named variables and keyword arr_{place}")
        named[f"arr_{place}"] = array
    members = [(name, format.storable(array)) for name, array in named.items()]
    if not hasattr(file, "write"):
        native.savez(_path(file, ".npz"), members, deflate)
        return
    method = zipfile.ZIP_DEFLATED if deflate else zipfile.ZIP_STORED
    with zipfile.ZipFile(file, "w", method) as archive:
        for name, array in members:
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                native.write_npy(member, array)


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
    mmap_mode: str | None = None,
    allow_pickle: bool = False,
    fix_imports: bool = True,
    encoding: str = "ASCII",
    *,
    max_header_size: int = 10000,
) -> Any:
    """Reads a `.npy` file as an array, or opens an `.npz` archive. Nothing is ever unpickled."""
    if encoding not in ("ASCII", "latin1", "bytes"):
        raise ValueError("encoding must be 'ASCII', 'latin1', or 'bytes'")
    with opened(file, "rb") as stream:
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


def _separator(sep: str) -> str:
    mark = r"\s*".join(map(re.escape, sep.split()))
    return rf"\s*{mark}\s*" if mark else r"\s+"


def fromstring(
    string: Any, dtype: Any = float, count: int = -1, *, sep: str, like: Any = None
) -> Any:
    """The numbers in a text, between which stands `sep`. Spaces around it do not matter."""
    if like is not None:
        return create_like("fromstring", like, (string, dtype, count), {"sep": sep})
    if not sep:
        raise ValueError("The binary mode of fromstring is removed, use frombuffer instead")
    if _strida.dtype(dtype).kind in "VO":
        raise ValueError(f"text cannot be read as {_strida.dtype(dtype)}; use loadtxt")
    text = (string if isinstance(string, str) else bytes(string).decode()).strip()
    cells = re.split(_separator(sep), text)
    cells = cells if cells[-1] else cells[:-1]
    values = asarray(cells if count < 0 else cells[:count], str)
    return (values.astype(float) if _strida.dtype(dtype).kind == "b" else values).astype(dtype)


def fromfile(
    file: Any,
    dtype: Any = float,
    count: int = -1,
    sep: str = "",
    offset: int = 0,
    *,
    like: Any = None,
) -> Any:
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
    with opened(file, "rb") as given, _binary(given) as stream:
        if sep:
            return _read_text(stream, dtype, count, sep)
        if offset:
            stream.seek(offset, os.SEEK_CUR)
        return _read_bytes(stream, dtype, count)


@contextlib.contextmanager
def _binary(file: Any) -> Iterator[Any]:
    """The bytes of a file from its position on, even if it is open for text."""
    if not isinstance(file, io.TextIOWrapper) or not file.seekable():
        yield getattr(file, "buffer", file)
        return
    file.buffer.seek(file.tell())
    yield file.buffer
    file.seek(file.buffer.tell())


def _read_text(stream: Any, dtype: Any, count: int, sep: str) -> Any:
    text = stream.read()
    values = fromstring(text, dtype, count, sep=sep)
    if count >= 0 and isinstance(text, bytes) and stream.seekable():
        rest = re.split(_separator(sep).encode(), text.lstrip(), maxsplit=count)[count:]
        stream.seek(-len(b"".join(rest) if count else text), os.SEEK_CUR)
    return values


def _read_bytes(stream: Any, dtype: Any, count: int) -> Any:
    size = count * dtype.itemsize
    if not isinstance(stream, io.BufferedReader) or not os.path.isfile(stream.fileno()):
        data = stream.read(max(size, -1))
        return frombuffer(data, dtype, len(data) // dtype.itemsize).copy()
    # The size of a plain file is known, so it is read straight into the array.
    left = max(os.fstat(stream.fileno()).st_size - stream.tell(), 0)
    values = _strida.empty((left if count < 0 else min(left, size)) // dtype.itemsize, dtype)
    read = stream.readinto(values.reshape(-1).view("u1"))
    return values if read == values.nbytes else values[: read // dtype.itemsize].copy()


@extends(_strida.ndarray)
class _ToFile:
    def tofile(self: Any, fid: Any, /, sep: str = "", format: str = "%s") -> None:
        """Writes the elements in C order: as raw bytes or, if `sep` is given, as text."""
        if not sep and self.dtype.hasobject:
            raise OSError("cannot write object arrays to a file in binary mode")
        with opened(fid, "wb") as stream:
            if sep:
                data = sep.join(format % (x,) for x in self.ravel().tolist()).encode("ascii")
            else:
                data = asarray(self).ravel().view("u1") if self.nbytes else b""
            stream.flush()
            getattr(stream, "buffer", stream).write(data)
            stream.flush()
