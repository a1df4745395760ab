"""The `.npy` format. Arrays of objects are refused, since files are never unpickled."""

import contextlib
import io
import os
from collections.abc import Iterator
from typing import Any

from .. import _strida
from .._dispatch import native, warn
from .._dtype import from_descr
from .._memmap import memmap

__all__ = [
    "descr_to_dtype",
    "dtype_to_descr",
    "header_data_from_array_1_0",
    "magic",
    "open_memmap",
    "read_array",
    "read_array_header_1_0",
    "read_array_header_2_0",
    "read_magic",
    "write_array",
    "write_array_header_1_0",
    "write_array_header_2_0",
]

MAGIC_PREFIX = b"\x93NUMPY"
MAGIC_LEN = len(MAGIC_PREFIX) + 2
ARRAY_ALIGN = 64
BUFFER_SIZE = 2**18
GROWTH_AXIS_MAX_DIGITS = 21


def magic(major: int, minor: int) -> bytes:
    """The bytes that a file of this version starts with."""
    return MAGIC_PREFIX + bytes([major, minor])


def read_magic(fp: Any) -> tuple[int, int]:
    """Reads the start of a file, and gives its version."""
    start = fp.read(MAGIC_LEN)
    if len(start) < MAGIC_LEN or not start.startswith(MAGIC_PREFIX):
        raise ValueError(
            f"the magic string is not correct; expected {MAGIC_PREFIX!r}, got {start!r}"
        )
    return start[-2], start[-1]


def dtype_to_descr(dtype: Any) -> Any:
    """A dtype as a header describes it."""
    dtype = _strida.dtype(dtype)
    return dtype.str if dtype.names is None else dtype.descr


def descr_to_dtype(descr: Any) -> Any:
    """The dtype that a header's description stands for."""
    return from_descr(descr) if isinstance(descr, list | tuple) else _strida.dtype(descr)


def header_data_from_array_1_0(array: Any) -> dict[str, Any]:
    """The entries of an array's header."""
    descr = dtype_to_descr(array.dtype)
    return {"shape": array.shape, "fortran_order": bool(array.flags.fnc), "descr": descr}


def _in_version(file: bytes, version: Any) -> bytes:
    """A file that the engine wrote, in the oldest version that it could, in another version."""
    if version is None or version == (file[6], 0):
        return file
    if version not in ((1, 0), (2, 0), (3, 0)):
        raise ValueError(f"we only support format version (1,0), (2,0), and (3,0), not {version}")
    if version[0] < file[6]:
        raise ValueError(f"the header needs version {file[6]}.0, and does not fit {version}")
    start = MAGIC_LEN + (2 if file[6] == 1 else 4)
    end = start + int.from_bytes(file[MAGIC_LEN:start], "little")
    text = file[start:end].rstrip()
    text = text.decode("latin1").encode() if version[0] == 3 else text
    text += b" " * (-(MAGIC_LEN + 4 + len(text) + 1) % ARRAY_ALIGN) + b"\n"
    return magic(*version) + len(text).to_bytes(4, "little") + text + file[end:]


def _write_header(fp: Any, shape: Any, fortran: bool, dtype: Any, version: Any) -> None:
    header = io.BytesIO()
    native.write_header(header, shape, fortran, dtype)
    fp.write(_in_version(header.getvalue(), version))


def write_array_header_1_0(fp: Any, d: dict[str, Any]) -> None:
    """Writes the magic string and a header of version 1."""
    _write_header(fp, d["shape"], d["fortran_order"], descr_to_dtype(d["descr"]), (1, 0))


def write_array_header_2_0(fp: Any, d: dict[str, Any]) -> None:
    """Writes the magic string and a header of version 2."""
    _write_header(fp, d["shape"], d["fortran_order"], descr_to_dtype(d["descr"]), (2, 0))


@contextlib.contextmanager
def refusals() -> Iterator[None]:
    """A file whose dtype is not supported is a bad value, not a bad type."""
    try:
        yield
    except TypeError as error:
        raise ValueError(str(error)) from None


def _read_header(fp: Any, major: int) -> tuple[tuple[int, ...], bool, Any]:
    length = fp.read(2 if major == 1 else 4)
    header = magic(major, 0) + length + fp.read(int.from_bytes(length, "little"))
    with refusals():
        shape, fortran, dtype = native.read_header(io.BytesIO(header))
    return tuple(shape), fortran, dtype


def read_array_header_1_0(fp: Any, max_header_size: int = 10000) -> Any:
    """The shape, whether the order is Fortran's, and the dtype, from after `read_magic`."""
    return _read_header(fp, 1)


def read_array_header_2_0(fp: Any, max_header_size: int = 10000) -> Any:
    """As `read_array_header_1_0`, for version 2."""
    return _read_header(fp, 2)


def _has_metadata(dtype: Any) -> bool:
    parts = [dtype.base] if dtype.shape else [kind for kind, *_ in (dtype.fields or {}).values()]
    return dtype.metadata is not None or any(map(_has_metadata, parts))


def storable(array: Any) -> Any:
    """`array` as one that a file can hold."""
    array = _strida.asarray(array)
    if array.dtype.hasobject:
        raise ValueError("Object arrays cannot be saved: files are never pickled; use `pickle`")
    if _has_metadata(array.dtype):
        warn("a file cannot hold the metadata of a dtype, so it is dropped", UserWarning)
    return array


def write_array(
    fp: Any, array: Any, version: Any = None, allow_pickle: bool = True, pickle_kwargs: Any = None
) -> None:
    """Writes an array to an open file, by default in the oldest version that holds its header."""
    target = fp if version is None else io.BytesIO()
    native.write_npy(target, storable(array))
    if version is not None:
        fp.write(_in_version(target.getvalue(), version))


def read_array(
    fp: Any, allow_pickle: bool = False, pickle_kwargs: Any = None, *, max_header_size: int = 10000
) -> Any:
    """Reads one array from an open file, and not a byte more."""
    with refusals():
        return native.read_npy(fp)


def open_memmap(
    filename: Any,
    mode: str = "r+",
    dtype: Any = None,
    shape: Any = None,
    fortran_order: bool = False,
    version: Any = None,
    *,
    max_header_size: int = 10000,
) -> Any:
    """Maps a `.npy` file. Mode "w+" makes it, with the given dtype and shape."""
    if not isinstance(filename, str | bytes | os.PathLike):
        raise ValueError("Filename must be a string or a path-like object to be memory-mapped.")
    if "w" in mode:
        dtype = storable(_strida.empty(0, dtype)).dtype
    with open(filename, "wb" if "w" in mode else "rb") as file, refusals():
        if "w" in mode:
            _write_header(file, shape, fortran_order, dtype, version)
        else:
            shape, fortran_order, dtype = native.read_header(file)
        offset = file.tell()
    mode = "r+" if "w" in mode else mode
    return memmap(filename, dtype, mode, offset, shape, "F" if fortran_order else "C")
