"""Summaries that leave out NaNs."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from . import _reductions
from ._axes import axes_or_all, normalize_axis_index, one_axis
from ._choices import QuantileMethod
from ._dispatch import deliver, dispatch, given, native, unboxed, value_or, warn, writable
from ._errstate import errstate
from ._methods import delivered_position, mask_of
from ._out import summarised_in_halves
from ._overloads import reduction
from ._protocols import has_ufuncs_of_its_own
from ._strida import _ufuncs, asanyarray, asarray, count_nonzero, ndarray, result_type
from ._ufunc import _NoValue

if TYPE_CHECKING:
    from ._overloads import AxisByName, Reduction

__all__ = [
    "nanargmax",
    "nanargmin",
    "nancumprod",
    "nancumsum",
    "nanmax",
    "nanmean",
    "nanmedian",
    "nanmin",
    "nanpercentile",
    "nanprod",
    "nanquantile",
    "nanstd",
    "nansum",
    "nanvar",
]


def _nans(a: Any) -> Any:
    return _ufuncs["not_equal"](a, a, dtype=bool)


def _skipping(
    name: str, a: Any, axis: Any, dtype: Any, out: Any, keepdims: Any, initial: Any, where: Any
) -> Any:
    a, keep, mask = asanyarray(a), value_or(keepdims, False), mask_of(where)
    if dtype is None and out is not None:
        dtype = result_type(a.dtype, writable(out).dtype)
    result = native.nan_fold(name, a, axis, keep, dtype, value_or(initial, None), mask)
    if out is None and type(a) is not ndarray:
        return a.__array_wrap__(result, None, result.ndim == 0)
    return deliver(result, out, casting="unsafe")


def _named(function: Any, name: str, doc: str, arrays: str = "a out") -> Any:
    function.__name__ = function.__qualname__ = f"nan{name}"
    function.__doc__ = f"As `{name}`, {doc}."
    return dispatch(arrays)(function)


def _fold(name: str, identity: int) -> "Reduction[...]":
    def fold(
        a: Any,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: Any = _NoValue,
        initial: Any = _NoValue,
        where: Any = _NoValue,
    ) -> Any:
        if initial is None:
            # That asks for no starting value at all, which only the ufunc can do.
            method = getattr(native.fill_nan(asarray(a), identity), name)
            return method(axis, dtype, out, initial=None, **given(keepdims=keepdims, where=where))
        if out is not None and summarised_in_halves(
            fold, a, axis, out, keepdims, dtype=dtype, initial=initial, where=where
        ):
            return out
        return _skipping(name, a, axis, dtype, out, keepdims, initial, where)

    return _named(fold, name, f"with {identity} for each NaN")


def _running(name: str, identity: int) -> Callable[..., ndarray]:
    def running(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> ndarray:
        if out is None:
            return _skipping(name, a, one_axis(axis), dtype, None, False, _NoValue, True)
        a, target = asarray(a), writable(out)
        in_place = dtype is None and (a.shape, a.dtype) == (target.shape, target.dtype)
        if in_place and a.dtype.kind in "fc" and (a.ndim == 1 or axis is not None):
            normalize_axis_index(axis or 0, a.ndim)
            target[...] = a
            native.copyto(target, identity, "same_kind", _nans(target))
            return getattr(target, name)(axis, None, out)
        return getattr(native.fill_nan(a, identity), name)(axis, dtype, out)

    return _named(running, name, f"with {identity} for each NaN")


def _extreme(name: str) -> "Reduction[...]":
    def extreme(
        a: Any,
        axis: Any = None,
        out: Any = None,
        keepdims: Any = _NoValue,
        initial: Any = _NoValue,
        where: Any = _NoValue,
    ) -> Any:
        a = asanyarray(a)
        # Only a ufunc call can promote with `out`, take `initial=None`, or be overridden.
        is_overridden = has_ufuncs_of_its_own(a) or (
            where is not _NoValue and has_ufuncs_of_its_own(where)
        )
        if (out is not None or initial is None or is_overridden) and a.dtype.kind != "O":
            more = given(keepdims=keepdims, initial=initial, where=where)
            result = _ufuncs[f"f{name}"].reduce(a, axis, None, out, **more)
        else:
            result = _skipping(name, a, axis, None, out, keepdims, initial, where)
        nans = result != result
        if nans.any() if isinstance(nans, ndarray) else nans:
            warn("All-NaN slice encountered")
        return result

    return _named(extreme, name, "without the NaNs")


def _position(name: str) -> "Reduction[...]":
    def position(a: Any, axis: Any = None, out: Any = None, *, keepdims: Any = _NoValue) -> Any:
        if out is not None and summarised_in_halves(position, a, axis, out, keepdims):
            return out
        found = getattr(native, f"nan{name}")(a, one_axis(axis), value_or(keepdims, False))
        return delivered_position(found, a, out)

    return _named(position, name, "without the NaNs")


def _check_moment(a: Any, axis: Any, out: Any, mask: Any, most: Any, message: str) -> None:
    if out is not None and writable(out).dtype.kind not in "fc" + a.dtype.kind:
        raise TypeError("If a is inexact, then out must be inexact")
    if (native.count(a, axis, False, mask, True) <= most).any():
        warn(message)


@reduction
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
    if out is not None and summarised_in_halves(
        nanmean, a, axis, out, keepdims, dtype=dtype, where=where
    ):
        return out
    _check_moment(a, axis, out, mask, 0, "Mean of empty slice")
    with errstate(invalid="ignore", divide="ignore"):
        result = native.mean(a, axis, value_or(keepdims, False), dtype, mask, True)
    return deliver(unboxed(result), out, a)


def _spread(name: str) -> "Reduction[...]":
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
            function = getattr(_reductions, name)
            return function(a, axis, dtype, out, ddof, keepdims, where=where, mean=mean)
        if out is not None and summarised_in_halves(
            spread, a, axis, out, keepdims, dtype=dtype, ddof=ddof, where=where, mean=mean
        ):
            return out
        _check_moment(a, axis, out, mask, ddof, "Degrees of freedom <= 0 for slice.")
        keep, center = value_or(keepdims, False), value_or(mean, None)
        # Python's floats have no method `sqrt`, so a variance of objects is converted first.
        root, plain = name == "std", not a.dtype.hasobject
        with errstate(invalid="ignore", divide="ignore"):
            result = native.spread(a, axis, keep, dtype, mask, True, ddof, center, root and plain)
        result = deliver(unboxed(result), out, a)
        return _ufuncs["sqrt"](result, out=out) if root and not plain else result

    return _named(spread, name, "without the NaNs")


@reduction
@dispatch("a out")
def nanmedian(
    a: Any,
    axis: Any = None,
    out: Any = None,
    overwrite_input: bool = False,
    keepdims: Any = _NoValue,
) -> Any:
    """As `median`, without the NaNs."""
    a = asanyarray(a)
    if a.size == 0:
        return nanmean(a, axis, out=out, keepdims=keepdims)
    if out is not None and summarised_in_halves(nanmedian, a, axis, out, keepdims):
        return out
    result = native.median(a, axes_or_all(axis), value_or(keepdims, False), True)
    _check_lanes(a, axis, result)
    return deliver(unboxed(result), out, a, casting="unsafe")


def _check_lanes(a: Any, axis: Any, result: Any) -> None:
    if _nans(result).any():
        for _ in range(count_nonzero(_nans(a).all(axes_or_all(axis)))):
            warn("All-NaN slice encountered")


def _ranked(name: str) -> "AxisByName[...]":
    def ranked(
        a: Any,
        q: Any,
        axis: Any = None,
        out: Any = None,
        overwrite_input: bool = False,
        method: QuantileMethod = "linear",
        keepdims: Any = _NoValue,
        *,
        weights: Any = None,
    ) -> Any:
        a, keep = asanyarray(a), value_or(keepdims, False)
        if a.size == 0:
            return nanmean(a, axis, out=out, keepdims=keepdims)
        if out is not None and summarised_in_halves(
            ranked, a, axis, out, keepdims, q=q, method=method, weights=weights
        ):
            return out
        percent = name == "percentile"
        result = native.quantile(a, q, axes_or_all(axis), keep, method, weights, percent, True)
        _check_lanes(a, axis, result)
        return deliver(unboxed(result), out, *([a] if result.ndim else []), casting="unsafe")

    return _named(ranked, name, "without the NaNs", "a q out weights")


nansum, nanprod = _fold("sum", 0), _fold("prod", 1)
nancumsum, nancumprod = _running("cumsum", 0), _running("cumprod", 1)
nanmin, nanmax = _extreme("min"), _extreme("max")
nanargmin, nanargmax = _position("argmin"), _position("argmax")
nanvar, nanstd = _spread("var"), _spread("std")
nanquantile, nanpercentile = _ranked("quantile"), _ranked("percentile")
