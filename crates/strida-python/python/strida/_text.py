"""Tables of text."""

import operator
import os
import sys
from collections.abc import Callable
from typing import Any

from . import _strida
from ._axes import several
from ._dispatch import dispatch, native, warn
from ._protocols import create_like
from ._streams import Recoded, compressed, opened_text, writing
from ._strida import ndarray

__all__ = ["loadtxt", "savetxt"]


def from_latin1(text: Any) -> Any:
    """An option that may be given as bytes."""
    return text.decode("latin1") if isinstance(text, bytes) else text


def single_character(value: Any, name: str) -> Any:
    """An option that is one character, or None."""
    if value is not None and (not isinstance(value, str) or len(value) != 1):
        raise TypeError(f"{name} must be a single unicode character or None, not {value!r}")
    if value in ("\r", "\n"):
        raise TypeError(f"the control character {name} cannot be a newline")
    return value


def count_of(value: Any, name: str) -> int:
    """An option that counts something."""
    if not hasattr(value, "__index__"):
        raise TypeError(f"the {name} argument must be an integer, not {value!r}")
    if value < 0:
        raise ValueError(f"the {name} argument must be nonnegative, not {value}")
    return operator.index(value)


def check_ndmin(ndmin: Any) -> int:
    """The fewest axes of a table."""
    if ndmin not in (0, 1, 2):
        raise ValueError(f"Illegal value of ndmin keyword: {ndmin}")
    return operator.index(ndmin)


def on_bytes(function: Any) -> Callable[[str], Any]:
    """A converter of text, from one of bytes."""
    return lambda cell: function(cell.encode("latin1"))


def _positions(usecols: Any) -> list[int]:
    for column in (columns := several(usecols)):
        if not hasattr(column, "__index__"):
            raise TypeError(f"usecols must be integers, but one is a {type(column).__name__}")
        if abs(operator.index(column)) > sys.maxsize:
            raise OverflowError(f"no table has a column {column}")
    return list(map(operator.index, columns))


def _comment_marks(comments: Any, delimiter: Any, quote: Any, detect: bool) -> list[str]:
    listed = [comments] if isinstance(comments, (str, bytes)) else comments or ()
    marks: list[str] = [from_latin1(mark) for mark in listed]
    if "" in marks:
        raise ValueError("comments cannot be an empty string. Use comments=None to disable them.")
    is_simple = len("".join(marks)) <= 1
    simple = [single_character(mark, "comment") for mark in marks if is_simple]
    if delimiter in marks and not is_simple:
        raise TypeError(f"Comment characters {marks} cannot include the delimiter")
    if delimiter in marks or quote in simple or (quote is not None and quote == delimiter):
        raise TypeError("The values for control characters are incompatible")
    if delimiter is None and any(map(str.isspace, [*simple, quote or ""])):
        raise TypeError("The values for control characters are incompatible with whitespace")
    if quote is not None and not is_simple and not detect:
        raise ValueError(
            "when multiple comments or a multi-character comment is given, quotechar must be None"
        )
    return marks


def _converters(converters: Any, as_bytes: bool) -> list[tuple[int | None, Any]]:
    """Each function with its column, or with None if it is for all of them."""
    pairs: list[tuple[int | None, Any]]
    if converters is None:
        return []
    if callable(converters):
        pairs = [(None, converters)]
    elif not isinstance(converters, dict):
        raise TypeError(
            "converters must be a dictionary mapping columns to converter functions, or a callable"
        )
    elif not all(hasattr(key, "__index__") for key in converters):
        raise TypeError("keys of the converters dictionary must be integers")
    elif not all(map(callable, converters.values())):
        raise TypeError("values of the converters dictionary must be callable")
    else:
        pairs = [(operator.index(key), function) for key, function in converters.items()]
    return [(key, on_bytes(function)) for key, function in pairs] if as_bytes else pairs


def _read(source: Any, dtype: Any, options: dict[str, Any], encoding: str | None) -> Any:
    """Reads from a path, an open file, or any iterable of lines."""
    if isinstance(source, (str, os.PathLike)):
        with opened_text(source, encoding) as file:
            if encoding is None:
                return native.read_txt(file, dtype, options)
            return native.read_lines(file, dtype, options, None)
    try:
        lines = iter(source)
    except TypeError:
        raise ValueError(
            f"fname must be a string, filehandle, list of strings or generator, not {type(source)}"
        ) from None
    if encoding is None and not options["detect"]:
        encoding = getattr(source, "encoding", None) or "latin1"
    return native.read_lines(lines, dtype, options, encoding)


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
    skip_footer: int | None = None,
) -> ndarray:
    """Reads a table from a path, an open file or lines of text.

    Beyond NumPy's options: `detect` takes the delimiter, a header, quotes and the decimal mark
    from the file; `header` says whether the first row names the columns; `decimal` and
    `thousands` are the marks in numbers; `fill` stands in for empty and `missing` cells; and
    `skip_footer` leaves out rows at the bottom.
    """
    if like is not None:
        rest = comments, delimiter, converters, skiprows, usecols, unpack, ndmin, encoding, max_rows
        return create_like("loadtxt", like, (fname, dtype, *rest), {"quotechar": quotechar})
    delimiter, quote = (
        single_character(from_latin1(delimiter), "delimiter"),
        single_character(quotechar, "quotechar"),
    )
    marks = _comment_marks(comments, delimiter, quote, detect)
    options: dict[str, Any] = {
        "detect": bool(detect),
        "delimiter": delimiter,
        "comments": None if detect and comments == "#" else marks,
        "quote": quote,
        "skip_rows": count_of(skiprows, "skiprows"),
        "skip_footer": None if skip_footer is None else count_of(skip_footer, "skip_footer"),
        "max_rows": None if max_rows is None else count_of(max_rows, "max_rows"),
        "read_ahead": isinstance(fname, (str, os.PathLike, list, tuple)),
        "columns": None if usecols is None else _positions(usecols),
        "ndmin": check_ndmin(ndmin),
        "header": header,
        "decimal": decimal,
        "thousands": thousands,
        "fill": None if fill is None else str(fill),
        "missing": [missing] if isinstance(missing, str) else list(missing),
        "converters": _converters(converters, encoding == "bytes"),
    }
    dtype, encoding = _strida.dtype(dtype), None if encoding == "bytes" else encoding
    # Only the values that converters give can tell the length or unit that the dtype leaves open.
    if options["converters"] and dtype in ("S", "U", "M8", "m8"):
        if dtype == "S":
            options["converters"].insert(0, (None, operator.methodcaller("encode", "latin1")))
        table = _read(fname, object, options, encoding).astype(dtype)
    else:
        table = _read(fname, dtype, options, encoding)
    if table.shape[:1] == (0,):
        warn(f'loadtxt: input contained no data: "{fname}"', UserWarning)
    if not unpack:
        return table
    names = table.dtype.names
    return table.T if names is None else [table[name] for name in names]  # type: ignore[return-value]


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
    if not isinstance(fmt, (str, bytes, list, tuple)):
        raise ValueError(f"invalid fmt: {fmt!r}")
    if isinstance(fmt, (list, tuple)) and table.ndim == 2 and len(fmt) != table.shape[1]:
        raise AttributeError(f"fmt has wrong shape.  {fmt}")
    formats = [from_latin1(one) for one in (fmt if isinstance(fmt, (list, tuple)) else [fmt])]
    parts = from_latin1(delimiter), newline, header, footer, comments
    if isinstance(fname, (str, os.PathLike)):
        with writing(fname) as packed, compressed(packed, fname, "wb") as file:
            native.write_txt(Recoded(file, encoding) if encoding else file, table, formats, parts)
    elif hasattr(fname, "write"):
        native.write_txt(Recoded(fname, encoding or "latin1"), table, formats, parts)
    else:
        raise ValueError("fname must be a string or file handle")
