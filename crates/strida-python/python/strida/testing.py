"""Assertions about arrays, for tests."""

import unittest
from collections.abc import Callable
from typing import Any

from ._elementwise import isclose
from ._shape import broadcast_arrays
from ._strida import asarray, generic, ndarray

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


def _compare(
    holds: Callable[[Any, Any], Any], claim: str, x: Any, y: Any, message: str, strict: bool
) -> None:
    __tracebackhide__ = True
    x, y = asarray(x), asarray(y)
    if x.shape != y.shape and (strict or (x.ndim and y.ndim)):
        fault = f"(shapes {x.shape}, {y.shape} mismatch)"
    elif strict and x.dtype != y.dtype:
        fault = f"(dtypes {x.dtype}, {y.dtype} mismatch)"
    elif (good := asarray(holds(*broadcast_arrays(x, y)))).all():
        return
    else:
        fault = f"Mismatched elements: {(~good).sum()} / {good.size}"
    raise AssertionError(
        f"\nArrays are not {claim}\n{message}\n{fault}\n ACTUAL: {x!r}\n DESIRED: {y!r}"
    )


def _both_nan(x: Any, y: Any) -> Any:
    return (x != x) & (y != y)


def assert_array_equal(
    actual: Any, desired: Any, err_msg: str = "", verbose: bool = True, *, strict: bool = False
) -> None:
    """The shapes and elements are equal, NaN being equal to NaN. `strict` compares dtypes too."""
    _compare(lambda x, y: (x == y) | _both_nan(x, y), "equal", actual, desired, err_msg, strict)


def assert_array_less(
    x: Any, y: Any, err_msg: str = "", verbose: bool = True, *, strict: bool = False
) -> None:
    """Each element of `x` is less than that of `y`."""
    _compare(lambda x, y: (x < y) | _both_nan(x, y), "strictly ordered", x, y, err_msg, strict)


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
    _compare(
        lambda x, y: isclose(x, y, rtol, atol, equal_nan), claim, actual, desired, err_msg, strict
    )


def assert_array_almost_equal(
    actual: Any, desired: Any, decimal: int = 6, err_msg: str = "", verbose: bool = True
) -> None:
    """The elements agree to about `decimal` places."""
    assert_allclose(actual, desired, 0, 1.5 * 10.0**-decimal, err_msg=err_msg)


def assert_almost_equal(
    actual: Any, desired: Any, decimal: int = 7, err_msg: str = "", verbose: bool = True
) -> None:
    """As `assert_array_almost_equal`, by default to 7 places."""
    assert_array_almost_equal(actual, desired, decimal, err_msg)


def assert_equal(
    actual: Any, desired: Any, err_msg: str = "", verbose: bool = True, *, strict: bool = False
) -> None:
    """Two values are equal. Dicts, lists and tuples are compared item by item."""
    if isinstance(desired, dict):
        assert_(
            isinstance(actual, dict) and actual.keys() == desired.keys(), f"keys differ {err_msg}"
        )
        actual, desired = [actual[key] for key in desired], list(desired.values())
    if isinstance(actual, list | tuple) and isinstance(desired, list | tuple):
        assert_(len(actual) == len(desired), f"lengths {len(actual)}, {len(desired)} {err_msg}")
        for pair in zip(actual, desired, strict=True):
            assert_equal(pair[0], pair[1], err_msg, strict=strict)
    elif any(isinstance(x, ndarray | generic | float | complex) for x in (actual, desired)):
        assert_array_equal(actual, desired, err_msg, strict=strict)
    else:
        assert_(actual == desired, f"Items are not equal: {actual!r}, {desired!r} {err_msg}")
