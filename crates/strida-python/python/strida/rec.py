"""Making a `recarray` from columns, rows, bytes or a file.

Each function takes a `dtype`, or else the arguments of `format_parser`.
"""

import collections
import math
from collections.abc import Iterable
from typing import Any

from . import _files, _strida
from ._axes import several
from ._dispatch import native
from ._recarray import format_parser, recarray, record, record_dtype
from ._strida import asarray

__all__ = [
    "array",
    "find_duplicate",
    "format_parser",
    "fromarrays",
    "fromfile",
    "fromrecords",
    "fromstring",
    "recarray",
    "record",
]


def find_duplicate(list: Iterable[Any]) -> list[Any]:
    """The items that occur more than once, in the order in which they first do."""
    return [item for item, count in collections.Counter(list).items() if count > 1]


def _as_recarray(records: Any, shape: Any = None) -> recarray:
    result: recarray = (records if shape is None else records.reshape(shape)).view(recarray)
    return result


def fromarrays(
    arrayList: Any,
    dtype: Any = None,
    shape: Any = None,
    formats: Any = None,
    names: Any = None,
    titles: Any = None,
    aligned: bool = False,
    byteorder: Any = None,
) -> recarray:
    """Records with a copy of each array as one field, by default of that array's dtype."""
    columns = [asarray(column) for column in arrayList]
    if formats is None:
        formats = [column.dtype for column in columns]
    dtype = record_dtype(dtype, formats, names, titles, aligned, byteorder)
    records = native.from_columns(columns, dtype)
    if shape is not None and records.shape != tuple(several(shape)):
        raise ValueError(f"the arrays make records of shape {records.shape}, not {shape}")
    return _as_recarray(records)


def fromrecords(
    recList: Any,
    dtype: Any = None,
    shape: Any = None,
    formats: Any = None,
    names: Any = None,
    titles: Any = None,
    aligned: bool = False,
    byteorder: Any = None,
) -> recarray:
    """Records from tuples. Without a dtype or formats, each field gets the dtype of its values."""
    if dtype is not None or formats is not None:
        dtype = record_dtype(dtype, formats, names, titles, aligned, byteorder)
        return _as_recarray(_strida.array(recList, dtype), shape)
    cells = asarray(recList, object)
    columns = [cells[..., place].tolist() for place in range(cells.shape[-1])]
    return fromarrays(columns, None, shape, None, names, titles, aligned, byteorder)


def _count(shape: Any, dtype: Any) -> int:
    """How many records to read for `shape`, or -1 for all that there are."""
    if dtype.hasobject:
        raise ValueError(f"Arrays containing references are not supported: {dtype} has no bytes")
    return -1 if shape is None or -1 in several(shape) else math.prod(several(shape))


def fromstring(
    datastring: Any,
    dtype: Any = None,
    shape: Any = None,
    offset: int = 0,
    formats: Any = None,
    names: Any = None,
    titles: Any = None,
    aligned: bool = False,
    byteorder: Any = None,
) -> recarray:
    """Records over the bytes of a buffer, without a copy. By default, as many as there are."""
    if dtype is None and formats is None:
        raise TypeError("fromstring needs a dtype, or the formats of the fields")
    dtype = record_dtype(dtype, formats, names, titles, aligned, byteorder)
    if _count(shape, dtype) < 0:
        count = (memoryview(datastring).nbytes - offset) // max(dtype.itemsize, 1)
        records = _strida.ndarray.__new__(recarray, count, dtype, datastring, offset)
        return records if shape is None else _as_recarray(records, shape)
    return recarray(shape, dtype, datastring, offset)


def fromfile(
    fd: Any,
    dtype: Any = None,
    shape: Any = None,
    offset: int = 0,
    formats: Any = None,
    names: Any = None,
    titles: Any = None,
    aligned: bool = False,
    byteorder: Any = None,
) -> recarray:
    """Reads raw records from a path or an open file. By default, as many as there are."""
    if dtype is None and formats is None:
        raise TypeError("fromfile needs a dtype, or the formats of the fields")
    dtype = record_dtype(dtype, formats, names, titles, aligned, byteorder)
    count = _count(shape, dtype)
    records = _files.fromfile(fd, dtype, count, offset=offset)
    if len(records) < count:
        raise ValueError(f"the file has {len(records)} records, but shape {shape} takes {count}")
    return _as_recarray(records, shape)


def array(
    obj: Any,
    dtype: Any = None,
    shape: Any = None,
    offset: int = 0,
    strides: Any = None,
    formats: Any = None,
    names: Any = None,
    titles: Any = None,
    aligned: bool = False,
    byteorder: Any = None,
    copy: bool = True,
) -> recarray:
    """Records from a list of rows or of columns, from bytes, a file or an array, or from None.

    An array is viewed as the dtype, and not cast to it. None gives new records of `shape`.
    """
    options = {"names": names, "titles": titles, "aligned": aligned, "byteorder": byteorder}
    is_raw = obj is None or isinstance(obj, bytes) or hasattr(obj, "readinto")
    if is_raw or dtype is not None or formats is not None:
        dtype = record_dtype(dtype, formats, *options.values())
    if obj is None:
        if shape is None:
            raise ValueError("records that are made from None need a shape")
        return recarray(shape, dtype, None, offset, strides)
    if is_raw:
        return (fromstring if isinstance(obj, bytes) else fromfile)(obj, dtype, shape, offset)
    if isinstance(obj, (list, tuple)):
        has_rows = not obj or isinstance(obj[0], (list, tuple))
        return (fromrecords if has_rows else fromarrays)(obj, dtype, shape, **options)
    if not hasattr(obj, "__array_interface__"):
        raise ValueError(f"cannot make records from a {type(obj).__name__}")
    records = obj if isinstance(obj, recarray) else asarray(obj)
    if dtype is not None and dtype != records.dtype:
        records = records.view(dtype)
    records = records.copy() if copy else records
    return records if isinstance(records, recarray) else _as_recarray(records)
