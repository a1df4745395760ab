"""Assertions about arrays, for tests."""

import operator
import unittest
from collections.abc import Callable
from typing import Any

from ._elementwise import imag, isclose, iscomplexobj, real
from ._errstate import errstate
from ._numpy import assertion
from ._shape import broadcast_arrays
from ._strida import _ufuncs, asarray, result_type
from ._types import isscalar

__all__ = [
    "assert_",
    "assert_allclose",
    "assert_almost_equal",
    "assert_array_almost_equal",
    "assert_array_equal",
    "assert_array_less",
    "assert_equal",
    "assert_raises",
    "assert_raises_regex",
]

assert_raises = unittest.TestCase().assertRaises
assert_raises_regex = unittest.TestCase().assertRaisesRegex


def assert_(val: Any, msg: Any = "") -> None:
    """As `assert`, but not removed by `python -O`."""
    if not val:
        raise AssertionError(msg() if callable(msg) else msg)


def _holds_beside_missing(holds: Callable[[Any, Any], Any], x: Any, y: Any, equal_nan: bool) -> Any:
    """Where `holds`, or both are NaN or NaT. Records and objects are left to their own `==`."""
    x, y = broadcast_arrays(x, y)
    kinds = {x.dtype.kind, y.dtype.kind}
    if not equal_nan or not (kinds <= set("biufc") or kinds in ({"M"}, {"m"}, {"T"})):
        return holds(x, y)
    missing = ~((x == x) | (y == y))
    return missing if missing.all() else holds(x, y) | missing


def _compare(
    holds: Callable[[Any, Any], Any],
    claim: str,
    x: Any,
    y: Any,
    message: str,
    strict: bool = False,
    equal_nan: bool = True,
) -> None:
    __tracebackhide__ = True
    x, y = asarray(x), asarray(y)
    if x.shape != y.shape and (strict or (x.ndim and y.ndim)):
        fault = f"(shapes {x.shape}, {y.shape} mismatch)"
    elif strict and x.dtype != y.dtype:
        fault = f"(dtypes {x.dtype}, {y.dtype} mismatch)"
    elif (good := asarray(_holds_beside_missing(holds, x, y, equal_nan))).all():
        return
    else:
        fault = f"Mismatched elements: {(~good).sum()} / {good.size}"
    raise AssertionError(
        f"\nArrays are not {claim}\n{message}\n{fault}\n ACTUAL: {x!r}\n DESIRED: {y!r}"
    )


@assertion
def assert_array_equal(
    actual: Any, desired: Any, err_msg: str = "", verbose: bool = True, *, strict: bool = False
) -> None:
    """The shapes and elements are equal, NaN being equal to NaN. `strict` compares dtypes too."""
    _compare(operator.eq, "equal", actual, desired, err_msg, strict)


@assertion
def assert_array_less(
    x: Any, y: Any, err_msg: str = "", verbose: bool = True, *, strict: bool = False
) -> None:
    """Each element of `x` is less than that of `y`."""
    _compare(operator.lt, "strictly ordered", x, y, err_msg, strict)


@assertion
def assert_allclose(
    actual: Any,
    desired: Any,
    rtol: float = 1e-7,
    atol: float = 0,
    equal_nan: bool = True,
    err_msg: str = "",
    verbose: bool = True,
    *,
    strict: bool = False,
) -> None:
    """Each element is within `atol + rtol * abs(desired)` of the desired one."""
    claim = f"equal to tolerance rtol={rtol:g}, atol={atol:g}"

    def is_close(x: Any, y: Any) -> Any:
        if y.dtype.hasobject or (x.dtype.hasobject and equal_nan):
            raise TypeError("objects have no test for NaN or infinity; cast them to float")
        close = isclose(x, y, rtol, atol, equal_nan)
        if x.dtype.kind in "biufc" and y.dtype.kind in "biufc":
            # No tolerance brings a number close to an infinity.
            close &= (x == y) | ~(_ufuncs["isinf"](x) | _ufuncs["isinf"](y))
        return close

    _compare(is_close, claim, actual, desired, err_msg, strict, equal_nan)


@assertion
def assert_array_almost_equal(
    actual: Any, desired: Any, decimal: int = 6, err_msg: str = "", verbose: bool = True
) -> None:
    """The elements agree to about `decimal` places."""

    def agree(x: Any, y: Any) -> Any:
        with errstate(invalid="ignore"):
            distance = asarray(abs(x - y.astype(result_type(y, 1.0))))
        if x.dtype.hasobject or y.dtype.hasobject:
            return distance.astype(float) < 1.5 * 10.0**-decimal
        return (distance < 1.5 * 10.0**-decimal) | ((x == y) & _ufuncs["isinf"](x))

    _compare(agree, f"almost equal to {decimal} decimals", actual, desired, err_msg)


def _parts(actual: Any, desired: Any) -> list[tuple[Any, Any]]:
    """The real parts of both and the imaginary ones, if either is complex."""
    if not (iscomplexobj(actual) or iscomplexobj(desired)):
        return []
    x, y = (imag(one) if iscomplexobj(one) else 0 for one in (actual, desired))
    return [(real(actual), real(desired)), (x, y)]


@assertion
def assert_almost_equal(
    actual: Any, desired: Any, decimal: int = 7, err_msg: str = "", verbose: bool = True
) -> None:
    """As `assert_array_almost_equal`, by default to 7 places."""
    for pair in _parts(actual, desired):
        assert_array_almost_equal(*pair, decimal, err_msg)
    assert_array_almost_equal(actual, desired, decimal, err_msg)


def _are_same(actual: Any, desired: Any) -> bool:
    """Whether two scalars are equal, and of one sign if zero, or are both NaN or both NaT."""
    x, y = asarray(actual), asarray(desired)
    if x.dtype.kind == y.dtype.kind and x.dtype.kind in "fmM" and x != x and y != y:
        return True
    if {x.dtype.kind, y.dtype.kind} <= set("biuf") and x == 0 and y == 0:
        return bool(_ufuncs["signbit"](x) == _ufuncs["signbit"](y))
    return bool(actual == desired)


@assertion
def assert_equal(
    actual: Any, desired: Any, err_msg: str = "", verbose: bool = True, *, strict: bool = False
) -> None:
    """Two values are equal. Dicts, lists and tuples are compared item by item."""
    if isinstance(desired, dict):
        assert_(
            isinstance(actual, dict) and actual.keys() == desired.keys(), f"keys differ {err_msg}"
        )
        actual, desired = [actual[key] for key in desired], list(desired.values())
    if isinstance(actual, (list, tuple)) and isinstance(desired, (list, tuple)):
        assert_(len(actual) == len(desired), f"lengths {len(actual)}, {len(desired)} {err_msg}")
        for pair in zip(actual, desired, strict=True):
            assert_equal(pair[0], pair[1], err_msg, strict=strict)
        return
    if any(hasattr(x, "__array__") and not isscalar(x) for x in (actual, desired)):
        return assert_array_equal(actual, desired, err_msg, strict=strict)
    if not (isscalar(actual) and isscalar(desired)):
        same = isscalar(actual) == isscalar(desired) and actual == desired
    elif parts := _parts(actual, desired):
        same = all(_are_same(*pair) for pair in parts)
    else:
        same = _are_same(actual, desired)
    assert_(same, f"Items are not equal: {actual!r}, {desired!r} {err_msg}")
