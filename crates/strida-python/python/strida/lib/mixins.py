"""Python's operators for classes that define `__array_ufunc__`."""

from typing import Any

from .._strida import _ufuncs

__all__ = ["NDArrayOperatorsMixin"]

_COMPARISONS = "lt:less le:less_equal eq:equal ne:not_equal gt:greater ge:greater_equal"
_ARITHMETIC = """add:add sub:subtract mul:multiply matmul:matmul truediv:divide mod:remainder
    floordiv:floor_divide divmod:divmod pow:power lshift:left_shift rshift:right_shift
    and:bitwise_and xor:bitwise_xor or:bitwise_or"""
_UNARY = "neg:negative pos:positive abs:absolute invert:invert"


class NDArrayOperatorsMixin:
    """Defines every operator as a call of its ufunc."""

    __slots__ = ()
    __hash__: Any = None


def _define(prefix: str, entry: str) -> None:
    name, _, target = entry.partition(":")
    func = _ufuncs[target]

    def method(self: Any, *other: Any) -> Any:
        if prefix == "i":
            return func(self, *other, out=(self,))
        if other and getattr(other[0], "__array_ufunc__", True) is None:
            return NotImplemented
        return func(*other, self) if prefix == "r" else func(self, *other)

    method.__name__ = f"__{prefix}{name}__"
    setattr(NDArrayOperatorsMixin, method.__name__, method)


for _entry in f"{_COMPARISONS} {_UNARY}".split():
    _define("", _entry)
for _entry in _ARITHMETIC.split():
    for _prefix in ("", "r") if _entry.startswith("divmod") else ("", "r", "i"):
        _define(_prefix, _entry)
