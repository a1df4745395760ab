"""Tables with missing values, and records from a regular expression."""

import importlib
import operator
import os
import re
from collections.abc import Callable, Iterable
from typing import Any, Literal

from . import _strida
from ._axes import several
from ._dispatch import native, warn
from ._protocols import create_like
from ._streams import opened_text
from ._strida import ndarray
from ._text import check_ndmin, count_of, from_latin1, on_bytes, single_character
from .exceptions import VisibleDeprecationWarning

__all__ = ["fromregex", "genfromtxt"]

_PUNCTUATION = " !#$%&'()*+,-./:;<=>?@[\\]^{|}~"
_RESERVED = ("return", "file", "print")
# How many of the lines that were left out a warning lists.
_LISTED = 10


def _renamer(reserved: Any, deleted: Any, space: str, case: Any) -> Callable[[str], str]:
    """The function that makes a field's name of a column's."""
    if case not in (None, True, False) and case[:5] not in ("u", "l", "upper", "lower"):
        raise ValueError(f"case_sensitive must be True, False, 'upper' or 'lower', not {case!r}")
    recase = str if case in (None, True) else str.lower if case and case[0] == "l" else str.upper
    dropped = {'"', *(_PUNCTUATION if deleted is None else deleted)}

    def rename(name: str) -> str:
        name = "".join(c for c in recase(name).replace(" ", space or " ") if c not in dropped)
        return name + "_" * (name in _RESERVED or name in (reserved or ()))

    return rename


def _dtype(spec: Any) -> Any:
    """A dtype, which may also be given as a sequence with that of each column."""
    try:
        return _strida.dtype(spec)
    except TypeError:
        if not isinstance(spec, (list, tuple)):
            raise
        return _strida.dtype([("", column) for column in spec])


def _delimiter(delimiter: Any) -> Any:
    """A text, a width, several widths, or None for whitespace."""
    if delimiter is None or isinstance(delimiter, (str, bytes)):
        return from_latin1(delimiter) or None
    if isinstance(delimiter, Iterable):
        return [count_of(width, "width") for width in delimiter]
    return count_of(delimiter, "width") or None


def _key(column: Any) -> Any:
    return column if isinstance(column, str) else operator.index(column)


def _listed(value: Any) -> list[Any]:
    """The items of a sequence or of a text with commas between them, or a lone value."""
    if isinstance(value, str):
        return [item.strip() for item in value.split(",")]
    return list(several(value))


def _by_column(values: Any, columns: list[Any] | None) -> list[tuple[Any, Any]]:
    """Each value with its column, or with None if it is for all. A list follows `columns`."""
    if isinstance(values, dict):
        pairs = [(key if key is None else _key(key), value) for key, value in values.items()]
    elif isinstance(values, (list, tuple)):
        pairs = list(zip(columns or range(len(values)), values, strict=False))
    else:
        pairs = [(None, values)]
    return [pair for pair in pairs if pair[1] is not None]


def _missing(values: Any, columns: list[Any] | None) -> list[tuple[Any, list[str]]]:
    if isinstance(values, (str, bytes)):
        return [(None, from_latin1(values).split(","))]
    return [
        (key, [str(x) for x in (value if isinstance(value, (list, tuple)) else [value])])
        for key, value in _by_column(values, columns)
    ]


def _converters(converters: Any, as_bytes: bool) -> list[tuple[Any, Any]]:
    if not isinstance(converters or {}, dict):
        raise TypeError(f"converters must be a dictionary, not {type(converters).__name__}")
    return [
        (_key(key), on_bytes(function) if as_bytes or function is bytes else function)
        for key, function in (converters or {}).items()
    ]


def _read(fname: Any, options: dict[str, Any], encoding: str | None) -> Any:
    if isinstance(fname, (str, os.PathLike)):
        with opened_text(fname, encoding) as file:
            return native.genfromtxt(file, encoding is None, None, options)
    if not isinstance(fname, Iterable):
        raise TypeError(f"fname must be a string, a path, a file or lines, not {type(fname)}")
    default = None if options["detect"] else "latin1"
    return native.genfromtxt(fname, False, encoding or default, options)


def _masked_array() -> Callable[[Any, Any], Any]:
    """What makes NumPy's masked array of a table and its mask, since strida has none."""
    try:
        numpy = importlib.import_module("numpy")
    except ImportError:
        raise ImportError(
            "usemask=True gives NumPy's masked array; install NumPy, or set filling_values"
        ) from None
    return lambda data, mask: numpy.ma.MaskedArray(numpy.asarray(data), numpy.asarray(mask))


def _report(fname: Any, table: ndarray, skipped: list[int], options: dict[str, Any]) -> None:
    """Gives the warnings about the table as a whole."""
    dtypes = [table.dtype[name] for name in table.dtype.names or ()] or [table.dtype]
    if skipped:
        lines = ", ".join(map(str, skipped[:_LISTED])) + ", ..." * (len(skipped) > _LISTED)
        warn(f"genfromtxt: lines of the wrong length were left out: {lines}", UserWarning)
    elif table.size == 0 and not (options["header"] and table.dtype.names):
        warn(f'genfromtxt: Empty input file: "{fname}"', UserWarning)
    if options["byte_strings"] and any(dtype.kind in "SU" for dtype in dtypes):
        warn('encoding="bytes" is deprecated; name the encoding', VisibleDeprecationWarning)


def genfromtxt(
    fname: Any,
    dtype: Any = float,
    comments: Any = "#",
    delimiter: Any = None,
    skip_header: int = 0,
    skip_footer: int | None = None,
    converters: Any = None,
    missing_values: Any = None,
    filling_values: Any = None,
    usecols: Any = None,
    names: Any = None,
    excludelist: Any = None,
    deletechars: Any = _PUNCTUATION,
    replace_space: str = "_",
    autostrip: bool = False,
    case_sensitive: bool | Literal["upper", "lower"] = True,
    defaultfmt: str = "f%i",
    unpack: bool | None = None,
    usemask: bool = False,
    loose: bool | None = None,
    invalid_raise: bool = True,
    max_rows: int | None = None,
    encoding: str | None = None,
    *,
    ndmin: int = 0,
    like: Any = None,
    quotechar: Any = None,
    detect: bool = False,
    decimal: str | None = None,
    thousands: str | None = None,
) -> Any:
    """Reads a table that may have missing values, from a path, an open file or lines of text.

    `dtype=None` infers the dtype of each column, and `names=True` takes names from the first row.
    `usemask=True` gives NumPy's masked array. `loose` is on unless `detect` is.

    Beyond NumPy's options: `quotechar` quotes cells; `decimal` and `thousands` are the marks in
    numbers; and `detect` takes the delimiter, quotes and the decimal mark from the file.
    """
    if like is not None:
        given = {key: value for key, value in locals().items() if key not in ("fname", "like")}
        own = ("quotechar", "detect", "decimal", "thousands")
        given = {key: value for key, value in given.items() if value or key not in own}
        given |= {"skip_footer": skip_footer or 0, "loose": not detect if loose is None else loose}
        return create_like("genfromtxt", like, (fname,), given)
    if max_rows is not None and (skip_footer or max_rows < 1):
        raise ValueError("max_rows must be at least 1, and cannot be given with skip_footer")
    masked = _masked_array() if usemask else None
    as_bytes, encoding = encoding == "bytes", None if encoding == "bytes" else encoding
    columns = None if usecols is None else list(map(_key, _listed(usecols))) or None
    options = {
        "detect": bool(detect),
        "dtype": None if dtype is None else _dtype(dtype),
        "byte_strings": as_bytes and dtype is None,
        "delimiter": _delimiter(delimiter),
        "comments": None if detect and comments == "#" else [from_latin1(comments or "")],
        "quote": single_character(quotechar, "quotechar"),
        "decimal": decimal,
        "thousands": thousands,
        "keep_spaces": not (autostrip or detect),
        "skip_rows": count_of(skip_header, "skip_header"),
        "skip_footer": None if skip_footer is None else count_of(skip_footer, "skip_footer"),
        "max_rows": None if max_rows is None else count_of(max_rows, "max_rows"),
        "header": names is True,
        "names": None if names is None or isinstance(names, bool) else _listed(names) or None,
        "rename": _renamer(excludelist, deletechars, replace_space, case_sensitive),
        "default_name": defaultfmt.__mod__,
        "columns": columns,
        "missing": _missing(missing_values, columns),
        "fills": _by_column(filling_values, columns),
        "converters": _converters(converters, as_bytes),
        "loose": not detect if loose is None else bool(loose),
        "skip_invalid": not invalid_raise,
        "mask": bool(usemask),
        "ndmin": check_ndmin(ndmin),
    }
    table, mask, skipped, doubt = _read(fname, options, encoding)
    _report(fname, table, skipped, options)
    if doubt:
        warn(f"genfromtxt: {doubt}", UserWarning)
    table = masked(table, mask) if masked else table
    if not unpack:
        return table
    fields = [table[name] for name in table.dtype.names or ()]
    return table.T if not fields else fields[0] if len(fields) == 1 else fields


def fromregex(file: Any, regexp: Any, dtype: Any, encoding: str | None = None) -> ndarray:
    """A record for each match of `regexp` in a path or an open file. The groups are its fields."""
    dtype = _strida.dtype(dtype)
    if dtype.names is None:
        raise TypeError(f"fromregex needs a structured datatype, not {dtype}")
    if hasattr(file, "read"):
        content = file.read()
    else:
        with opened_text(file, encoding) as opened:
            content = opened.read() if encoding else native.read_text(opened)
    if isinstance(content, bytes):
        content = content.removeprefix("\ufeff".encode())
        regexp = regexp.encode("latin1") if isinstance(regexp, str) else regexp
    else:
        content = content.removeprefix("\ufeff")
    matches = (regexp if hasattr(regexp, "findall") else re.compile(regexp)).findall(content)
    if not matches or isinstance(matches[0], tuple):
        return _strida.array(matches, dtype)
    if len(dtype) != 1 or dtype[0].kind not in "biufc":
        return _strida.array(list(zip(matches)), dtype)
    records = _strida.zeros(len(matches), dtype)
    records[dtype.names[0]] = matches
    return records
