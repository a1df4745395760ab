"""Arrays and floats as text."""

import datetime
import operator
import reprlib
import string
import sys
from typing import Any, Literal, cast

from . import _strida
from ._choices import Casting, FloatMode, Legacy, Sign
from ._dispatch import dispatch, native
from ._extend import extends
from ._overloads import like_first
from ._printoptions import checked
from ._strida import asarray, ndarray

__all__ = [
    "array2string",
    "array_repr",
    "array_str",
    "base_repr",
    "binary_repr",
    "datetime_as_string",
    "format_float_positional",
    "format_float_scientific",
]

# For each kind of dtype, the keys of `formatter` that apply to it, the most specific first.
_FORMATTER_KEYS = {
    "b": "bool",
    "i": "int int_kind",
    "u": "int int_kind",
    "f": "float float_kind",
    "c": "complexfloat complex_kind",
    "g": "longfloat float_kind",
    "G": "longcomplexfloat complex_kind",
    "M": "datetime",
    "m": "timedelta",
    "S": "numpystr str_kind",
    "U": "numpystr str_kind",
    "T": "numpystr str_kind",
    "V": "void",
    "O": "object",
}
_MOST_DIGITS = 16000
_UNITS = "generic Y M W D h m s ms us ns ps fs as".split()


def _element_formatter(formatter: Any, dtype: Any) -> Any:
    def text(element: Any, kind: str) -> str | None:
        is_long = kind in "fc" and element.dtype.char in "gG"
        for key in (*_FORMATTER_KEYS[element.dtype.char if is_long else kind].split(), "all"):
            if formatter.get(key) is not None:
                result = formatter[key](element)
                if not isinstance(result, str):
                    raise TypeError(f"a formatter must return a string, not {type(result)}")
                return result
        if kind != "O":
            return None
        return f"list({element!r})" if type(element) is list else repr(element)

    return text if formatter or dtype._has_objects else None


def _for_engine(a: Any, **changes: Any) -> dict[str, Any]:
    options = checked(**changes)
    for key in ("threshold", "edgeitems", "linewidth"):
        options[key] = int(max(0, min(options[key], sys.maxsize)))
    if options["precision"] < 0:
        raise ValueError("precision must be >= 0")
    options["legacy"] = bool(options["legacy"])
    return options | {"formatter": _element_formatter(options["formatter"] or {}, a.dtype)}


@dispatch("a")
def array2string(
    a: Any,
    max_line_width: int | None = None,
    precision: int | None = None,
    suppress_small: bool | None = None,
    separator: str = " ",
    prefix: str = "",
    *,
    formatter: Any = None,
    threshold: Any = None,
    edgeitems: int | None = None,
    sign: Sign | None = None,
    floatmode: FloatMode | None = None,
    suffix: str = "",
    legacy: Legacy | None = None,
) -> str:
    """The elements in nested brackets. Lines leave room for `prefix` and `suffix`."""
    a = asarray(a)
    options = _for_engine(
        a,
        linewidth=max_line_width,
        precision=precision,
        suppress=suppress_small,
        formatter=formatter,
        threshold=threshold,
        edgeitems=edgeitems,
        sign=sign,
        floatmode=floatmode,
        legacy=legacy,
    )
    return str(native.array2string(a, options, (separator, prefix, suffix)))


@dispatch("arr")
def array_repr(
    arr: Any,
    max_line_width: int | None = None,
    precision: int | None = None,
    suppress_small: bool | None = None,
) -> str:
    """What `repr` gives for an array."""
    a = _strida.asanyarray(arr)
    options = _for_engine(a, linewidth=max_line_width, precision=precision, suppress=suppress_small)
    if options["override_repr"] is not None:
        return str(options["override_repr"](a))
    return str(native.array_repr(a, options, "array" if type(a) is ndarray else type(a).__name__))


@dispatch("a")
def array_str(
    a: Any,
    max_line_width: int | None = None,
    precision: int | None = None,
    suppress_small: bool | None = None,
) -> str:
    """What `str` gives for an array."""
    a = asarray(a)
    if a.ndim == 0 and a.dtype.kind in "OS":
        return str(a[()])
    options = _for_engine(a, linewidth=max_line_width, precision=precision, suppress=suppress_small)
    return str(native.array_str(a, options))


@extends(ndarray)
class _Text:
    # An array of objects may hold itself.
    @reprlib.recursive_repr("array(..., dtype=object)")
    def __repr__(self) -> str:
        return str(cast(Any, array_repr)._implementation(self))

    @reprlib.recursive_repr("...")
    def __str__(self) -> str:
        return str(cast(Any, array_str)._implementation(self))


def _format_float(x: Any, scientific: bool, **style: Any) -> str:
    style = {"fractional": True, "pad_right": None, "exp_digits": None} | style
    for name in ("precision", "min_digits", "pad_left", "pad_right", "exp_digits"):
        if style[name] is not None and style[name] < 0:
            raise ValueError(f"{name} must be >= 0")
        if style[name] is not None and style[name] > _MOST_DIGITS:
            raise RuntimeError("Float formatting result too large")
    precision, least = style["precision"], style["min_digits"]
    if style["trim"] not in ("k", ".", "0", "-"):
        raise TypeError("if supplied, trim must be 'k', '.', '0' or '-'")
    if not style["unique"] and precision is None:
        raise TypeError("in non-unique mode `precision` must be supplied")
    if not style["fractional"] and precision == 0:
        raise ValueError("precision must be greater than 0 if fractional=False")
    if least and precision and least > precision:
        raise ValueError("min_digits must be less than or equal to precision")
    style |= {flag: bool(style[flag]) for flag in ("unique", "fractional", "sign")}
    own = asarray(x)
    x, dtype = (own[()], own.dtype) if own.dtype.kind == "f" else (x, "f8")
    return str(native.format_float(x, dtype, scientific, style))


def format_float_positional(
    x: Any,
    precision: int | None = None,
    unique: bool = True,
    fractional: bool = True,
    trim: Literal["k", ".", "0", "-"] = "k",
    sign: bool = False,
    pad_left: int | None = None,
    pad_right: int | None = None,
    min_digits: int | None = None,
) -> str:
    """A float without an exponent, by default in the fewest digits that identify it."""
    return _format_float(**locals(), scientific=False)


def format_float_scientific(
    x: Any,
    precision: int | None = None,
    unique: bool = True,
    trim: Literal["k", ".", "0", "-"] = "k",
    sign: bool = False,
    pad_left: int | None = None,
    exp_digits: int | None = None,
    min_digits: int | None = None,
) -> str:
    """A float with an exponent, by default in the fewest digits that identify it."""
    return _format_float(**locals(), scientific=True)


def binary_repr(num: Any, width: int | None = None) -> str:
    """An integer in base 2. With a `width`, a negative one is in two's complement."""
    value = operator.index(num)
    if width is None:
        return format(value, "b")
    needed = (~value).bit_length() + 1 if value < 0 else value.bit_length()
    if needed > width:
        raise ValueError(f"Insufficient bit width={width} for {value}, which needs {needed}")
    return format(value % (1 << width), f"0{width}b")


def base_repr(number: Any, base: int = 2, padding: int = 0) -> str:
    """An integer in a base from 2 to 36, after `padding` zeros."""
    if not 2 <= base <= 36:
        raise ValueError(f"the base must be from 2 to 36, not {base}")
    rest, digits = abs(int(number)), ""
    while rest:
        rest, digit = divmod(rest, base)
        digits = (string.digits + string.ascii_uppercase)[digit] + digits
    return "-" * (int(number) < 0) + ("0" * padding + digits or "0")


def _offsets(dates: Any, zone: Any) -> list[int]:
    """The minutes by which `zone`, or with None this machine's, is ahead of UTC at each date."""

    def offset(moment: Any) -> int:
        if not isinstance(moment, datetime.datetime):
            return 0  # NaT, or a year that Python's time zones know nothing of.
        ahead: Any = moment.replace(tzinfo=datetime.UTC).astimezone(zone).utcoffset()
        return int(ahead.total_seconds() / 60)

    return list(map(offset, dates.astype("M8[s]").ravel().tolist()))


@like_first
@dispatch("arr")
def datetime_as_string(
    arr: Any,
    unit: Any = None,
    timezone: Literal["naive", "UTC", "local"] | datetime.tzinfo = "naive",
    casting: Casting = "same_kind",
) -> Any:
    """Dates in ISO 8601, to the given unit or, with "auto", to the longest that loses nothing.

    The units are "Y", "M", "W", "D", "h", "m", "s", "ms", "us", "ns", "ps", "fs" and "as".
    """
    dates = asarray(arr)
    unit, zone = (x.decode() if isinstance(x, bytes) else x for x in (unit, timezone))
    if dates.dtype.kind != "M":
        raise TypeError(f"the input must be of datetime64, not {dates.dtype}")
    if isinstance(zone, str) and zone not in ("naive", "UTC", "local"):
        raise ValueError(f"timezone must be 'naive', 'UTC', 'local' or a tzinfo, not {zone!r}")
    own, _ = _strida.datetime_data(dates.dtype)
    shown = own if unit is None else "as" if unit == "auto" else unit
    is_local = zone not in ("naive", "UTC")
    # Any finer unit is exact, even one so fine that no cast could reach it.
    if not _strida.can_cast(f"M8[{own}]", f"M8[{shown}]", casting):
        if shown not in _UNITS or _UNITS.index(shown) < _UNITS.index(own):
            raise TypeError(f"cannot show dates in {own!r} as {shown!r} under the rule {casting!r}")
    if is_local and shown in ("Y", "M", "W", "D") and casting != "unsafe":
        raise TypeError("a date in a local time zone, with no time of day, takes casting='unsafe'")
    offsets = _offsets(dates, None if zone == "local" else zone) if is_local else None
    return native.datetime_as_string(dates, unit, zone == "UTC", offsets)[()]
