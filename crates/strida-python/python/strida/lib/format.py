"""The `.npy` format. Arrays of objects are refused, since files are never unpickled."""

import contextlib
import io
import os
from collections.abc import Iterator
from typing import Any

from .. import _strida
from .._dispatch import native, warn
from .._dtype import from_descr
from .._memmap import as_memmap, header_of, map_mode, memmap, opened_to_map

__all__ = [
    "descr_to_dtype",
    "drop_metadata",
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
    return from_descr(descr) if isinstance(descr, (list, tuple)) else _strida.dtype(descr)


def header_data_from_array_1_0(array: Any) -> dict[str, Any]:
    """The entries of an array's header."""
    descr = dtype_to_descr(array.dtype)
    return {"shape": array.shape, "fortran_order": bool(array.flags.fnc), "descr": descr}


def _major(version: Any) -> int | None:
    if version not in (None, (1, 0), (2, 0), (3, 0)):
        raise ValueError(f"we only support format version (1,0), (2,0), and (3,0), not {version}")
    return None if version is None else int(version[0])


def _write_header(fp: Any, d: dict[str, Any], major: int) -> None:
    native.Header(d["shape"], d["fortran_order"], descr_to_dtype(d["descr"]), major).write(fp)


def write_array_header_1_0(fp: Any, d: dict[str, Any]) -> None:
    """Writes the magic string and a header of version 1."""
    _write_header(fp, d, 1)


def write_array_header_2_0(fp: Any, d: dict[str, Any]) -> None:
    """Writes the magic string and a header of version 2."""
    _write_header(fp, d, 2)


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
        shape, fortran, dtype = native.Header.read(io.BytesIO(header)).parts()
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


def drop_metadata(dtype: Any, /) -> Any:
    """`dtype` with no metadata in any part. One that has none is returned as it is."""
    if not _has_metadata(dtype):
        return dtype
    if dtype.subdtype is not None:
        return _strida.dtype((drop_metadata(dtype.base), dtype.shape))
    if dtype.names is None:
        return _strida.dtype(dtype.str)
    kinds, offsets, titles = [], [], []
    for name in dtype.names:
        kind, offset, *title = dtype.fields[name]
        kinds.append(drop_metadata(kind))
        offsets.append(offset)
        titles.append(title[0] if title else None)
    layout = {"formats": kinds, "offsets": offsets, "titles": titles, "itemsize": dtype.itemsize}
    return _strida.dtype({"names": dtype.names, **layout}, align=dtype.isalignedstruct)


def _warn_of_version(array: Any) -> None:
    """Warns, as NumPy does, if the names of fields need more than the first version."""
    native.Header(array.shape, array.flags.fnc, array.dtype).write(header := io.BytesIO())
    major = header.getvalue()[len(MAGIC_PREFIX)]
    if major > 1:
        warn(f"the array is stored in format {major}.0, which old readers refuse", UserWarning)


def storable(array: Any, version: Any = None) -> Any:
    """`array` as one that a file can hold."""
    array = _strida.asarray(array)
    if array.dtype._has_objects:
        raise ValueError("Object arrays cannot be saved: files are never pickled; use `pickle`")
    if _has_metadata(array.dtype):
        warn("a file cannot hold the metadata of a dtype, so it is dropped", UserWarning)
    if version is None and array.dtype.names and not array.dtype.hasobject:
        _warn_of_version(array)
    return array


def write_array(
    fp: Any, array: Any, version: Any = None, allow_pickle: bool = True, pickle_kwargs: Any = None
) -> None:
    """Writes an array to an open file, by default in the oldest version that holds its header."""
    major, array = _major(version), storable(array, version)
    if array.dtype.hasobject:
        if version is not None:
            raise ValueError("the version of a file of variable-width strings cannot be chosen")
        native.write_npy(fp, array)
        return
    native.Header(array.shape, array.flags.fnc, array.dtype, major).write(fp)
    native.write_raw(fp, array.T if array.flags.fnc else array)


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
    if not isinstance(filename, (str, bytes, os.PathLike)):
        raise ValueError("Filename must be a string or a path-like object to be memory-mapped.")
    mode = map_mode(mode)
    if mode == "w+":
        storable(_strida.empty(0, dtype), version)
        header = header_of(shape, dtype, "F" if fortran_order else "C", _major(version))
        mapped = native.create_map(os.fsdecode(filename), None, header)
        return as_memmap(memmap, mapped, filename, "r+", os.path.getsize(filename) - mapped.nbytes)
    with opened_to_map(filename, mode) as file, refusals():
        header = native.Header.read(file)
        mapped = native.map_file(file, file.tell(), header, mode, False)
        return as_memmap(memmap, mapped, filename, mode, file.tell())
