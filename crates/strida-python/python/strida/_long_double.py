"""The scalars `longdouble` and `clongdouble`, which none of Python's own numbers can hold."""

import numbers
import re
import sys
from typing import Any

from . import _strida
from ._errstate import errstate
from ._extend import extends
from ._printoptions import has_bare_scalars
from ._strida import asarray, clongdouble, longdouble

# Enough decimal digits that rounding them again to the widest longdouble changes nothing.
_DIGITS = 80


def digits(value: Any) -> str | None:
    """The decimal text of a value that `float()` would round, and None for any other."""
    from decimal import Context, Decimal

    if isinstance(value, bytes):
        return value.decode("ascii")
    if isinstance(value, numbers.Rational):
        return str(Context(_DIGITS).divide(int(value.numerator), int(value.denominator)))
    return str(value) if isinstance(value, (str, Decimal)) else None


def _formatted(value: Any, spec: str) -> str:
    """`format` of a finite value, through `Decimal` but with the defaults of a float."""
    from decimal import Context

    exact = Context(20_000).divide(*value.as_integer_ratio())
    if "." not in spec and spec[-1] in "eEfFgG%":
        spec = f"{spec[:-1]}.6{spec[-1]}"
    elif "." not in spec:
        exact = Context(_DIGITS).create_decimal(str(value))
    return re.sub(r"(?: (?= ))?( ?\S*[eE][+-])(\d)\b", r"\g<1>0\2", format(exact, spec))


class _Wide:
    def __repr__(self: Any) -> str:
        if has_bare_scalars():
            return str(self)
        return f"np.{self.dtype.type.__name__}('{str(self).strip('()')}')"

    def __float__(self: Any) -> float:
        real = asarray(self).astype("g")
        with errstate(all="ignore"):
            return float(real.astype("d"))

    def __int__(self: Any) -> int:
        top, bottom = asarray(self).astype("g")[()].as_integer_ratio()
        return int(top // bottom if top >= 0 else -(-top // bottom))

    def __hash__(self: Any) -> int:
        """That of the equal int, float or complex number, where there is one."""
        if self != self:
            return object.__hash__(self)
        if self.imag or abs(self) == float("inf"):
            return hash(complex(self))
        top, bottom = self.real.as_integer_ratio()
        return hash(top * pow(bottom, -1, sys.hash_info.modulus))

    def __complex__(self: Any) -> complex:
        return complex(float(self.real), float(self.imag))

    def __format__(self: Any, spec: str) -> str:
        if not spec:
            return str(self)
        near = complex(self) if self.dtype.kind == "c" else float(self)
        if near == self or self != self:
            return format(near, spec)
        if self.dtype.kind == "c":
            raise TypeError("a format would round this clongdouble; format its real and imag")
        return _formatted(self, spec)


class _Real:
    def as_integer_ratio(self: Any, /) -> tuple[int, int]:
        if not abs(self) < float("inf"):
            return float(self).as_integer_ratio()
        fraction, power = _strida._ufuncs["frexp"](abs(self))
        top, power = 0, int(power)
        while fraction:
            fraction, whole = _strida._ufuncs["modf"](fraction * 2**32)
            top, power = top << 32 | int(whole.astype("u8")), power - 32
        zeros = min(max(-power, 0), (top & -top).bit_length() - 1) if top else 0
        top = (top >> zeros) << max(power, 0)
        return -top if self < 0 else top, 1 << max(-power - zeros, 0)

    def is_integer(self: Any, /) -> bool:
        return bool(abs(self) < float("inf") and self == self.round())

    def __round__(self: Any, ndigits: int | None = None) -> Any:
        return int(self.round()) if ndigits is None else self.round(ndigits)

    def __floor__(self: Any) -> int:
        return int(_strida._ufuncs["floor"](self))

    def __ceil__(self: Any) -> int:
        return int(_strida._ufuncs["ceil"](self))


def install() -> None:
    """Gives the two classes their methods, unless they are float64 and complex128 here."""
    if _strida._LONG_DOUBLE_SIZE > 8:
        extends(longdouble, clongdouble)(_Wide)
        extends(longdouble)(_Real)
