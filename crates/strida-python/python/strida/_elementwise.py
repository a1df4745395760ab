"""The elementwise functions that are not ufuncs, and comparisons of whole arrays."""

import math
from typing import Any

from ._choices import Order
from ._dispatch import deliver, dispatch, is_foreign, native, receiver, same_class, value_or, warn
from ._overloads import like_first
from ._strida import _ufuncs, array, asanyarray, asarray, empty, full_like, generic, ndarray
from ._ufunc import _NoValue

__all__ = [
    "allclose",
    "angle",
    "around",
    "array_equal",
    "array_equiv",
    "asarray_chkfinite",
    "clip",
    "fix",
    "i0",
    "imag",
    "isclose",
    "iscomplex",
    "iscomplexobj",
    "isneginf",
    "isposinf",
    "isreal",
    "isrealobj",
    "nan_to_num",
    "real",
    "real_if_close",
    "round",
    "sinc",
]


@like_first  # type: ignore[arg-type]  # mypy fears that `a` could land in `kwargs`.
@dispatch("a a_min a_max out min max")
def clip(
    a: Any,
    a_min: Any = _NoValue,
    a_max: Any = _NoValue,
    out: Any = None,
    *,
    min: Any = _NoValue,
    max: Any = _NoValue,
    **kwargs: Any,
) -> Any:
    """The elements, limited to a range. None leaves a side open.

    The keywords are those of a ufunc such as `add`: `where`, `casting`, `order` and `dtype`.
    """
    if a_min is _NoValue and a_max is _NoValue:
        a_min, a_max = value_or(min, None), value_or(max, None)
    elif a_min is _NoValue or a_max is _NoValue:
        missing = "a_min" if a_min is _NoValue else "a_max"
        raise TypeError(f"clip() missing 1 required positional argument: '{missing}'")
    elif min is not _NoValue or max is not _NoValue:
        raise ValueError(
            "Passing `min` or `max` keyword argument when `a_min` and `a_max` are provided is "
            "forbidden."
        )
    return receiver(a, "clip").clip(a_min, a_max, out=out, **kwargs)


@like_first
@dispatch("a out")
def round(a: Any, decimals: int = 0, out: Any = None) -> Any:
    """The elements rounded to `decimals` places, halves to even."""
    return receiver(a, "round").round(decimals=decimals, out=out)


@like_first
@dispatch("a out")
def around(a: Any, decimals: int = 0, out: Any = None) -> Any:
    """Another name for `round`."""
    return round(a, decimals, out)


@like_first
@dispatch("x out")
def fix(x: Any, out: Any = None) -> Any:
    """The elements rounded towards zero. Use `trunc`."""
    warn("numpy.fix is deprecated, and so is this one; use trunc", DeprecationWarning)
    return _ufuncs["trunc"](x) if out is None else _ufuncs["trunc"](x, out=out)


def _part(value: Any, name: str) -> Any:
    has_own = isinstance(value, (ndarray, generic, int, float, complex)) or is_foreign(value)
    return getattr(value if has_own and hasattr(value, name) else asanyarray(value), name)


@like_first
@dispatch("val")
def real(val: Any) -> Any:
    """The real parts."""
    return val.real if type(val) is ndarray else _part(val, "real")


@like_first
@dispatch("val")
def imag(val: Any) -> Any:
    """The imaginary parts."""
    return val.imag if type(val) is ndarray else _part(val, "imag")


@like_first
@dispatch("z")
def angle(z: Any, deg: bool = False) -> Any:
    """The angles of complex numbers, in radians or degrees."""
    radians = deliver(native.angle(z), None, z)
    return _ufuncs["degrees"](radians) if deg else radians


@dispatch("x")
def iscomplexobj(x: Any) -> bool:
    """Whether the dtype is complex."""
    kind = getattr(getattr(x, "dtype", None), "kind", None)
    return bool((kind or asarray(x).dtype.kind) == "c")


@dispatch("x")
def isrealobj(x: Any) -> bool:
    """Whether the dtype is not complex."""
    return not iscomplexobj(x)


@like_first
@dispatch("x")
def iscomplex(x: Any) -> Any:
    """Which elements have an imaginary part other than 0."""
    return deliver(native.iscomplex(x), None, x)


@like_first
@dispatch("x")
def isreal(x: Any) -> Any:
    """Which elements have the imaginary part 0."""
    if type(x) is ndarray and x.ndim and x.dtype.kind in "biuf":
        return full_like(x, True, bool)
    return imag(x) == 0


@dispatch("a")
def real_if_close(a: Any, tol: float = 100) -> ndarray:
    """The real parts, if every imaginary part is within `tol` machine epsilons of 0."""
    a = asanyarray(a)
    if a.dtype.kind != "c":
        return a
    real = native.real_if_close(a, tol)
    return a if real.dtype == a.dtype else real


def _is_infinity(test: Any, infinity: float, x: Any, out: Any) -> Any:
    if out is None:
        return deliver(test(x), None, x)
    test(empty(0, asarray(x).dtype))  # This refuses what has no sign.
    return _ufuncs["equal"](x, infinity, out=out)


@like_first
@dispatch("x out")
def isposinf(x: Any, out: Any = None) -> Any:
    """Which elements are positive infinity."""
    return _is_infinity(native.isposinf, math.inf, x, out)


@like_first
@dispatch("x out")
def isneginf(x: Any, out: Any = None) -> Any:
    """Which elements are negative infinity."""
    return _is_infinity(native.isneginf, -math.inf, x, out)


@like_first
@dispatch("x")
def sinc(x: Any) -> Any:
    """`sin(pi * x) / (pi * x)`, which is 1 at zero."""
    return deliver(native.sinc(x), None, x)


@dispatch("x")
def i0(x: Any) -> ndarray:
    """The modified Bessel function of the first kind and of order zero."""
    return same_class(native.i0(x), x)


def asarray_chkfinite(a: Any, dtype: Any = None, order: Order | None = None) -> ndarray:
    """As `asarray`, but refuses NaN and infinity."""
    a = asarray(a, dtype, order)
    if a.dtype.kind in "fc" and not _is_finite(a):
        raise ValueError("array must not contain infs or NaNs")
    return a


@like_first
@dispatch("x")
def nan_to_num(
    x: Any, copy: bool | None = True, nan: Any = 0.0, posinf: Any = None, neginf: Any = None
) -> Any:
    """Replaces NaN with 0, and the infinities with the largest finite values."""
    result = array(x, subok=True, copy=copy)
    if result.dtype.kind in "fc":
        native.nan_to_num(result, nan, posinf, neginf)
    return result if result.ndim else result[()]


def _close(a: Any, b: Any, rtol: Any, atol: Any, equal_nan: bool) -> Any:
    for limit in (rtol, atol):
        if not (math.isfinite(limit) if type(limit) is float else _is_finite(limit)):
            warn(f"One of rtol or atol is not valid, atol: {atol}, rtol: {rtol}")
            break
    return native.isclose(a, b, rtol, atol, equal_nan)


def _is_finite(values: Any) -> bool:
    values = asarray(values)
    return values.dtype.kind not in "fc" or bool(_ufuncs["isfinite"](values).all())


@like_first
@dispatch("a b rtol atol")
def isclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> Any:
    """Where `a` is within `atol + rtol * abs(b)` of `b`."""
    return deliver(_close(a, b, rtol, atol, equal_nan), None, a, b)


@dispatch("a b rtol atol")
def allclose(a: Any, b: Any, rtol: Any = 1e-05, atol: Any = 1e-08, equal_nan: bool = False) -> bool:
    """Whether `isclose` holds everywhere."""
    return bool(_close(a, b, rtol, atol, equal_nan).all())


@dispatch("a1 a2")
def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> bool:
    """Whether two arrays have the same shape and equal elements."""
    try:
        a1, a2 = asarray(a1), asarray(a2)
    except (TypeError, ValueError):
        return False
    if equal_nan:
        return bool(native.array_equal(a1, a2, True))
    return a1.shape == a2.shape and bool(asarray(a1 == a2).all())


@dispatch("a1 a2")
def array_equiv(a1: Any, a2: Any) -> bool:
    """Whether two arrays broadcast together and have equal elements."""
    try:
        a1, a2 = asarray(a1), asarray(a2)
    except (TypeError, ValueError):
        return False
    return bool(native.array_equiv(a1, a2))
