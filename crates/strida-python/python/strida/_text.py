"""Tables of text."""

import functools
import importlib
import io
import itertools
import operator
import os
from collections.abc import Iterator
from typing import Any

from . import _strida
from ._axes import several
from ._dispatch import dispatch, native, warn
from ._protocols import create_like

__all__ = ["loadtxt", "savetxt"]

_COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".lzma": "lzma"}


def _open(path: Any, mode: str) -> Any:
    module = _COMPRESSORS.get(os.path.splitext(os.fsdecode(path))[1], "builtins")
    return importlib.import_module(module).open(path, mode)


def _str(text: Any, encoding: str | None = None) -> Any:
    return text.decode(encoding or "latin1") if isinstance(text, bytes) else text


def _without_comment(line: str, marks: list[str]) -> str:
    for mark in marks:
        line = line.partition(mark)[0]
    return line


def _first_rows(lines: Any, skipped: int, count: int, marks: list[str]) -> Iterator[Any]:
    """The lines up to the last row that is wanted. The rest stay unread, for the next call."""
    lines = iter(lines)
    yield from itertools.islice(lines, skipped)
    while count and (line := next(lines, None)) is not None:
        count -= bool(_without_comment(str(_str(line)), marks).strip())
        yield line


def _utf8(source: Any, encoding: str | None) -> bytes:
    """The text of a path, an open file, or any iterable of lines."""
    if isinstance(source, str | os.PathLike):
        with _open(source, "rb") as file:
            data: bytes = file.read()
        return data if encoding is None else data.decode(encoding).encode()
    if hasattr(source, "read"):
        return bytes(_str(source.read(), encoding or "utf-8").encode())
    try:
        rows = iter(source)
    except TypeError:
        raise ValueError(f"fname must be a path, a file or lines, not {type(source)}") from None
    texts = [_str(row, encoding or "utf-8") for row in rows]
    if not all(isinstance(text, str) for text in texts):
        raise TypeError("non-string returned while reading data")
    return "\n".join(text.removesuffix("\n").removesuffix("\r") for text in texts).encode()


def _character(value: Any, name: str) -> Any:
    value = _str(value)
    if value is not None and (not isinstance(value, str) or len(value) != 1 or value in "\r\n"):
        raise TypeError(f"{name} must be a single unicode character, but no newline, or None")
    return value


def _count(value: Any, name: str) -> int:
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be an integer")
    if value < 0:
        raise ValueError(f"{name} must be nonnegative")
    return operator.index(value)


def _width(text: bytes, skipped: int, marks: list[str], delimiter: Any) -> int:
    """The number of cells in the first row."""
    for data in itertools.islice(io.BytesIO(text), skipped, None):
        line = _without_comment(data.decode(errors="replace"), marks)
        if line.strip():
            return len(line.split(delimiter))
    return 0


def _read(text: bytes, dtype: Any, options: dict[str, Any]) -> Any:
    dtype = _strida.dtype(dtype)
    finds_unit = dtype.kind == "M" and _strida.datetime_data(dtype)[0] == "generic"
    finds_length = dtype.kind in "SU" and dtype.itemsize == 0 and options["converter"] is not None
    stand_in = "U" if finds_unit else "O" if finds_length else None
    try:
        table = native.read_txt(text, stand_in or dtype, options)
    except OverflowError as error:
        raise ValueError(str(error)) from None
    return table.astype(dtype) if stand_in else table


def _converter(converters: Any, columns: Any, count_columns: Any, as_bytes: bool) -> Any:
    if converters is None:
        return None
    if isinstance(converters, dict):
        if not all(map(callable, converters.values())):
            raise TypeError("values of the converters dictionary must be callable")
        width = count_columns()
        if columns is not None:
            converters = {key: value for key, value in converters.items() if key in columns}
        if width and not all(-width <= operator.index(key) < width for key in converters):
            raise ValueError(f"converter specified for columns {[*converters]} of only {width}")
        by_column = {key + width * (key < 0): value for key, value in converters.items()}
    elif not callable(converters):
        raise TypeError(
            "converters must be a dictionary mapping columns to functions, or a callable"
        )

    def convert(column: int, cell: str) -> Any:
        function = by_column.get(column) if isinstance(converters, dict) else converters
        try:
            return function and (function(cell.encode("latin1") if as_bytes else cell),)
        except Exception as error:
            raise ValueError(f"could not convert string {cell!r} in column {column + 1}") from error

    return convert


def loadtxt(
    fname: Any,
    dtype: Any = float,
    comments: Any = "#",
    delimiter: Any = None,
    converters: Any = None,
    skiprows: int = 0,
    usecols: Any = None,
    unpack: bool = False,
    ndmin: int = 0,
    encoding: str | None = None,
    max_rows: int | None = None,
    *,
    quotechar: Any = None,
    like: Any = None,
    detect: bool = False,
    header: bool | None = None,
    decimal: str | None = None,
    thousands: str | None = None,
    fill: Any = None,
    missing: Any = (),
) -> Any:
    """Reads a table from a path, an open file or lines of text.

    Beyond NumPy's options: `detect` takes the delimiter, a header, quotes and the decimal mark
    from the file; `header` says whether the first row names the columns; `decimal` and
    `thousands` are the marks in numbers; and `fill` stands in for empty and `missing` cells.
    """
    if like is not None:
        rest = comments, delimiter, converters, skiprows, usecols, unpack, ndmin, encoding, max_rows
        return create_like("loadtxt", like, (fname, dtype, *rest), {"quotechar": quotechar})
    if ndmin not in (0, 1, 2):
        raise ValueError(f"Illegal value of ndmin keyword: {ndmin}")
    listed = [comments] if isinstance(comments, str | bytes) else comments or ()
    marks: list[str] = [_str(mark) for mark in listed]
    columns = None if usecols is None else list(map(operator.index, several(usecols)))
    delimiter, quote = _character(delimiter, "delimiter"), _character(quotechar, "quotechar")
    if "" in marks:
        raise ValueError("comments cannot be an empty string. Use comments=None to disable them.")
    if delimiter in marks or quote in marks or (quote is not None and quote == delimiter):
        raise TypeError("The values for control characters are incompatible")
    as_bytes = encoding == "bytes"
    if any(map(str.isspace, [*marks, quote or ""])) and (delimiter is None or "\n" in marks):
        raise TypeError("The values for control characters are incompatible with whitespace")
    skiprows = _count(skiprows, "skiprows")
    max_rows = None if max_rows is None else _count(max_rows, "max_rows")
    # Only then is each row known to be one line.
    stops_early = max_rows is not None and not (quote or detect or header)
    source = fname
    if stops_early and isinstance(fname, Iterator):
        source = _first_rows(fname, skiprows, max_rows or 0, marks)
    text = _utf8(source, "latin1" if as_bytes else encoding)
    width = functools.partial(_width, text, skiprows, marks, delimiter)
    options = {
        "detect": detect,
        "delimiter": delimiter,
        "comments": marks or [""],
        "quote": quote or ('"' if detect else None),
        "skip_rows": skiprows,
        "max_rows": max_rows,
        "columns": columns,
        "ndmin": ndmin,
        "header": header if detect else bool(header),
        "decimal": decimal or (None if detect else "."),
        "thousands": thousands,
        "fill": None if fill is None else str(fill),
        "missing": [missing] if isinstance(missing, str) else list(missing),
        "converter": _converter(converters, columns, width, as_bytes),
    }
    table = _read(text, dtype, options)
    if table.size == 0 and max_rows != 0:
        warn(f'loadtxt: input contained no data: "{fname}"', UserWarning)
    if not unpack:
        return table
    return table.T if table.dtype.names is None else [table[name] for name in table.dtype.names]


@dispatch("X")
def savetxt(
    fname: Any,
    X: Any,
    fmt: Any = "%.18e",
    delimiter: Any = " ",
    newline: str = "\n",
    header: str = "",
    footer: str = "",
    comments: str = "# ",
    encoding: str | None = None,
) -> None:
    """Writes a vector, a matrix or records as a table, with `%` formats."""
    table = _strida.asarray(X)
    if not isinstance(fmt, str | bytes | list | tuple):
        raise ValueError(f"invalid fmt: {fmt!r}")
    if isinstance(fmt, list | tuple) and table.ndim == 2 and len(fmt) != table.shape[1]:
        raise AttributeError(f"fmt has wrong shape.  {fmt}")
    formats = [_str(one) for one in (fmt if isinstance(fmt, list | tuple) else [fmt])]
    data = native.write_txt(table, formats, (_str(delimiter), newline, header, footer, comments))
    if isinstance(fname, str | os.PathLike):
        with _open(fname, "wb") as file:
            file.write(data.decode().encode(encoding) if encoding else data)
    elif not hasattr(fname, "write"):
        raise ValueError("fname must be a string or file handle")
    else:
        try:
            fname.write(data.decode())
        except TypeError:
            fname.write(data.decode().encode(encoding or "latin1"))
