"""Functions whose results are complex if any argument is outside their real domain."""

from typing import Any

from ._dispatch import deliver, dispatch, native
from ._overloads import like_first, like_second

__all__ = ["arccos", "arcsin", "arctanh", "log", "log10", "log2", "logn", "power", "sqrt"]


@like_first
@dispatch("x", __name__)
def sqrt(x: Any) -> Any:
    """The principal square root."""
    return deliver(native.emath_sqrt(x))


@like_first
@dispatch("x", __name__)
def log(x: Any) -> Any:
    """The principal natural logarithm."""
    return deliver(native.emath_log(x))


@like_first
@dispatch("x", __name__)
def log2(x: Any) -> Any:
    """The principal logarithm to base 2."""
    return deliver(native.emath_log2(x))


@like_first
@dispatch("x", __name__)
def log10(x: Any) -> Any:
    """The principal logarithm to base 10."""
    return deliver(native.emath_log10(x))


@like_second
@dispatch("n x", __name__)
def logn(n: Any, x: Any) -> Any:
    """The principal logarithm of `x` to base `n`."""
    return deliver(native.emath_logn(n, x))


@like_first
@dispatch("x p", __name__)
def power(x: Any, p: Any) -> Any:
    """The principal value of `x` to the power `p`."""
    return deliver(native.emath_power(x, p))


@like_first
@dispatch("x", __name__)
def arccos(x: Any) -> Any:
    """The principal inverse cosine."""
    return deliver(native.emath_arccos(x))


@like_first
@dispatch("x", __name__)
def arcsin(x: Any) -> Any:
    """The principal inverse sine."""
    return deliver(native.emath_arcsin(x))


@like_first
@dispatch("x", __name__)
def arctanh(x: Any) -> Any:
    """The principal inverse hyperbolic tangent."""
    return deliver(native.emath_arctanh(x))
