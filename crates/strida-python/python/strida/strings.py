"""Functions on arrays of strings: variable-width ones, `str_` and `bytes_`.

Each does to every element what Python's method of that name does, and all arguments broadcast.
"""

from typing import Any

from . import _strida
from ._dispatch import deliver, dispatch, native, same_class
from ._strida import _string_ufuncs, _ufuncs, asarray, empty, frompyfunc, ndarray
from ._ufunc import _NoValue

__all__ = [
    "add",
    "capitalize",
    "center",
    "count",
    "decode",
    "encode",
    "endswith",
    "equal",
    "expandtabs",
    "find",
    "greater",
    "greater_equal",
    "index",
    "isalnum",
    "isalpha",
    "isdecimal",
    "isdigit",
    "islower",
    "isnumeric",
    "isspace",
    "istitle",
    "isupper",
    "less",
    "less_equal",
    "ljust",
    "lower",
    "lstrip",
    "mod",
    "multiply",
    "not_equal",
    "partition",
    "replace",
    "rfind",
    "rindex",
    "rjust",
    "rpartition",
    "rstrip",
    "slice",
    "startswith",
    "str_len",
    "strip",
    "swapcase",
    "title",
    "translate",
    "upper",
    "zfill",
]

add = _ufuncs["add"]
equal = _ufuncs["equal"]
greater = _ufuncs["greater"]
greater_equal = _ufuncs["greater_equal"]
less = _ufuncs["less"]
less_equal = _ufuncs["less_equal"]
not_equal = _ufuncs["not_equal"]
isalnum = _string_ufuncs["isalnum"]
isalpha = _string_ufuncs["isalpha"]
isdecimal = _string_ufuncs["isdecimal"]
isdigit = _string_ufuncs["isdigit"]
islower = _string_ufuncs["islower"]
isnumeric = _string_ufuncs["isnumeric"]
isspace = _string_ufuncs["isspace"]
istitle = _string_ufuncs["istitle"]
isupper = _string_ufuncs["isupper"]
str_len = _string_ufuncs["str_len"]

capitalize = dispatch("a", __name__)(_strida.capitalize)
count = dispatch("a", __name__)(_strida.count)
endswith = dispatch("a", __name__)(_strida.endswith)
find = dispatch("a", __name__)(_strida.find)
index = dispatch("a", __name__)(_strida.index)
lower = dispatch("a", __name__)(_strida.lower)
lstrip = dispatch("a", __name__)(_strida.lstrip)
rfind = dispatch("a", __name__)(_strida.rfind)
rindex = dispatch("a", __name__)(_strida.rindex)
rstrip = dispatch("a", __name__)(_strida.rstrip)
startswith = dispatch("a", __name__)(_strida.startswith)
strip = dispatch("a", __name__)(_strida.strip)
swapcase = dispatch("a", __name__)(_strida.swapcase)
title = dispatch("a", __name__)(_strida.title)
upper = dispatch("a", __name__)(_strida.upper)


@dispatch("a", __name__)
def ljust(a: Any, width: Any, fillchar: Any = " ") -> Any:
    """Each string with `fillchar` after it, up to `width` characters."""
    return _sized(native.string_justify("ljust", a, width, fillchar), a)


@dispatch("a", __name__)
def rjust(a: Any, width: Any, fillchar: Any = " ") -> Any:
    """Each string with `fillchar` before it, up to `width` characters."""
    return _sized(native.string_justify("rjust", a, width, fillchar), a)


@dispatch("a", __name__)
def center(a: Any, width: Any, fillchar: Any = " ") -> Any:
    """Each string with `fillchar` on both sides, up to `width` characters."""
    return _sized(native.string_justify("center", a, width, fillchar), a)


@dispatch("a", __name__)
def zfill(a: Any, width: Any) -> Any:
    """Each string with zeros before it but after any sign, up to `width` characters."""
    return _sized(native.string_zfill(a, width), a)


@dispatch("a", __name__)
def replace(a: Any, old: Any, new: Any, count: Any = -1) -> Any:
    """Each string with `new` for the first `count` occurrences of `old`, by default for all."""
    return _sized(native.string_replace(a, old, new, count), a)


@dispatch("a", __name__)
def multiply(a: Any, i: Any) -> Any:
    """Each string repeated `i` times."""
    return _sized(native.string_multiply(a, i), a)


@dispatch("a", __name__)
def expandtabs(a: Any, tabsize: Any = 8) -> Any:
    """Each string with spaces for its tabs, up to the next multiple of `tabsize`."""
    return _sized(native.string_expandtabs(a, tabsize), a)


@dispatch("a", __name__)
def partition(a: Any, sep: Any) -> tuple[Any, ...]:
    """What comes before the first `sep` in each string, `sep`, and what comes after it."""
    return tuple(_sized(part, a) for part in native.string_partition(a, sep, False))


@dispatch("a", __name__)
def rpartition(a: Any, sep: Any) -> tuple[Any, ...]:
    """What comes before the last `sep` in each string, `sep`, and what comes after it."""
    return tuple(_sized(part, a) for part in native.string_partition(a, sep, True))


@dispatch("a", __name__)
def slice(a: Any, start: Any = None, stop: Any = _NoValue, step: Any = None, /) -> Any:
    """A slice of each string. As with Python's `slice`, a lone bound is the stop."""
    bounds = (None, start) if stop is _NoValue else (start, stop)
    return deliver(native.string_slice(a, *bounds, step), None, a)


def _sized(result: Any, a: Any) -> Any:
    """A result whose width depends on the values. NumPy makes no scalar of a fixed-width one."""
    return deliver(result, None, a) if result.dtype.kind == "T" else same_class(result, a)


# The rest rely on Python's own codecs, formatting and mappings, so they go through its strings.


def _each(name: str, a: Any, *more: Any) -> ndarray:
    """An array of objects, from the method `name` of each string. The arguments broadcast."""
    strings = asarray(a)
    method = getattr(bytes if strings.dtype.kind == "S" else str, name, None)
    if strings.dtype.kind not in "STU" or method is None:
        raise TypeError(f"`{name}` is not an operation on strings of {strings.dtype}")
    return asarray(frompyfunc(method, 1 + len(more), 1)(strings, *more, out=...))


def _whole(value: Any) -> ndarray:
    """`value` as one element, though it may be a sequence."""
    box = empty((), object)
    box[()] = value
    return box


def _codec(encoding: str | None, errors: str | None) -> tuple[str, ...]:
    """The arguments of `encode` or `decode`, without defaults, which Python would look up."""
    return (encoding or "utf-8", errors) if errors else (encoding,) if encoding else ()


def _like(objects: ndarray, a: Any) -> ndarray:
    """Python's strings in an array of the kind of `a`."""
    own = asarray(a).dtype
    return objects.astype(own if own.kind == "T" else own.kind)


@dispatch("a values", __name__)
def mod(a: Any, values: Any) -> ndarray:
    """Each string as a format, filled in with `%`."""
    return _like(_each("__mod__", a, values), a)


@dispatch("a", __name__)
def encode(a: Any, encoding: str | None = None, errors: str | None = None) -> ndarray:
    """Each string as bytes, by default in UTF-8."""
    return _each("encode", a, *_codec(encoding, errors)).astype("S")


@dispatch("a", __name__)
def decode(a: Any, encoding: str | None = None, errors: str | None = None) -> ndarray:
    """The characters that the bytes of each element spell, by default in UTF-8."""
    return _each("decode", a, *_codec(encoding, errors)).astype("U")


# So many strings at a time become objects, which take several times their room.
_BATCH = 2048


@dispatch("a", __name__)
def translate(a: Any, table: Any, deletechars: Any = None) -> ndarray:
    """Each string with its characters looked up in `table`. Bytes first lose `deletechars`."""
    strings = asarray(a)
    more = (deletechars,) if deletechars is not None and strings.dtype.kind == "S" else ()
    tables = [_whole(value) for value in (table, *more)]
    flat, result = strings.reshape(-1), empty(strings.size, strings.dtype)
    for start in range(0, flat.size or 1, _BATCH):
        part = _each("translate", flat[start : start + _BATCH], *tables)
        # Bytes never grow, but a character may become several.
        if strings.dtype.kind == "U":
            part = part.astype("U")
            result = result.astype(part.dtype) if part.itemsize > result.itemsize else result
        result[start : start + _BATCH] = part
    return result.reshape(strings.shape)
