"""Summaries that leave out NaNs."""

from typing import Any

from . import _reductions
from ._dispatch import deliver, dispatch, given, native, value_or, warn, writable
from ._errstate import errstate
from ._methods import mask_of
from ._strida import _ufuncs, asanyarray
from ._ufunc import _NoValue

__all__ = [
    "nanargmax",
    "nanargmin",
    "nancumprod",
    "nancumsum",
    "nanmax",
    "nanmean",
    "nanmin",
    "nanprod",
    "nanstd",
    "nansum",
    "nanvar",
]


def _nans(a: Any) -> Any:
    """Which elements are NaN, or None if the dtype has none."""
    return _ufuncs["not_equal"](a, a, dtype=bool) if a.dtype.kind in "fcO" else None


def _replaced(a: Any, value: Any) -> Any:
    a = asanyarray(a)
    nans = _nans(a)
    if nans is not None:
        a = a.copy("K")
        native.copyto(a, value, "unsafe", nans)
    return a


def _named(function: Any, name: str, doc: str) -> Any:
    function.__name__ = function.__qualname__ = f"nan{name}"
    function.__doc__ = f"As `{name}`, {doc}."
    return dispatch("a out")(function)


def _fold(name: str, identity: int) -> Any:
    def fold(
        a: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: Any = _NoValue,
        initial: Any = _NoValue,
        where: Any = _NoValue,
    ) -> Any:
        plain = getattr(_reductions, name)
        return plain(_replaced(a, identity), axis, dtype, out, keepdims, initial, where)

    return _named(fold, name, f"with {identity} for each NaN")


def _running(name: str, identity: int) -> Any:
    def running(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> Any:
        return getattr(_reductions, name)(_replaced(a, identity), axis, dtype, out)

    return _named(running, name, f"with {identity} for each NaN")


def _extreme(name: str, loser: float) -> Any:
    def extreme(
        a: Any,
        axis: Any = None,
        out: Any = None,
        keepdims: Any = _NoValue,
        initial: Any = _NoValue,
        where: Any = _NoValue,
    ) -> Any:
        a, more = asanyarray(a), given(keepdims=keepdims, initial=initial, where=where)
        if a.dtype.kind != "O":
            result = _ufuncs[f"f{name}"].reduce(a, axis, None, out, **more)
            empty = asanyarray(result != result)
        else:
            result = getattr(_replaced(a, loser), name)(axis, out, **more)
            empty = asanyarray(_nans(a).all(axis, keepdims=value_or(keepdims, False)))
            if empty.any():
                result = deliver(native.select_where(empty, float("nan"), result), out)
        if empty.any():
            warn("All-NaN slice encountered")
        return result

    return _named(extreme, name, "without the NaNs")


def _position(name: str, loser: float) -> Any:
    def position(a: Any, axis: Any = None, out: Any = None, *, keepdims: Any = _NoValue) -> Any:
        a = asanyarray(a)
        nans = _nans(a)
        if nans is not None and nans.size and nans.all(axis).any():
            raise ValueError("All-NaN slice encountered")
        return getattr(_reductions, name)(_replaced(a, loser), axis, out, keepdims=keepdims)

    return _named(position, name, "without the NaNs")


def _check_moment(a: Any, axis: Any, out: Any, mask: Any, most: Any, message: str) -> None:
    if out is not None and writable(out).dtype.kind not in "fc" + a.dtype.kind:
        raise TypeError("If a is inexact, then out must be inexact")
    counts = _ufuncs["add"].reduce(~_nans(a), axis, where=True if mask is None else mask)
    if (counts <= most).any():
        warn(message)


@dispatch("a out")
def nanmean(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = _NoValue,
    *,
    where: Any = _NoValue,
) -> Any:
    """As `mean`, without the NaNs."""
    a, mask = asanyarray(a), mask_of(where)
    if a.dtype.kind not in "fcO":
        return _reductions.mean(a, axis, dtype, out, keepdims, where=where)
    _check_moment(a, axis, out, mask, 0, "Mean of empty slice")
    with errstate(invalid="ignore", divide="ignore"):
        result = native.mean(a, axis, value_or(keepdims, False), dtype, mask, True)
    return deliver(result, out, a)


def _spread(name: str) -> Any:
    def spread(
        a: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: Any = 0,
        keepdims: Any = _NoValue,
        *,
        where: Any = _NoValue,
        mean: Any = _NoValue,
        correction: Any = _NoValue,
    ) -> Any:
        a, mask, ddof = asanyarray(a), mask_of(where), _reductions.freedom(ddof, correction)
        if a.dtype.kind not in "fcO":
            plain = getattr(_reductions, name)
            return plain(a, axis, dtype, out, ddof, keepdims, where=where, mean=mean)
        _check_moment(a, axis, out, mask, ddof, "Degrees of freedom <= 0 for slice.")
        keep, center = value_or(keepdims, False), value_or(mean, None)
        with errstate(invalid="ignore", divide="ignore"):
            result = native.spread(a, axis, keep, dtype, mask, True, ddof, center, name == "std")
        return deliver(result, out, a)

    return _named(spread, name, "without the NaNs")


_INFINITY = float("inf")
nansum, nanprod = _fold("sum", 0), _fold("prod", 1)
nancumsum, nancumprod = _running("cumsum", 0), _running("cumprod", 1)
nanmin, nanmax = _extreme("min", _INFINITY), _extreme("max", -_INFINITY)
nanargmin, nanargmax = _position("argmin", _INFINITY), _position("argmax", -_INFINITY)
nanvar, nanstd = _spread("var"), _spread("std")
