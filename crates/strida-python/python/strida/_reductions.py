"""Sums, extremes, means and running totals."""

from types import GeneratorType
from typing import TYPE_CHECKING, Any

from . import _stepwise, _strida
from ._axes import along, normalize_axis_index
from ._dispatch import deliver, dispatch, given, native, receiver, value_or
from ._out import summarised_in_halves
from ._overloads import reduction
from ._strida import _ufuncs, asanyarray, ndarray
from ._ufunc import _NoValue

if TYPE_CHECKING:
    from ._overloads import Reduction

__all__ = [
    "all",
    "amax",
    "amin",
    "any",
    "argmax",
    "argmin",
    "count_nonzero",
    "cumprod",
    "cumsum",
    "cumulative_prod",
    "cumulative_sum",
    "max",
    "mean",
    "min",
    "prod",
    "ptp",
    "std",
    "sum",
    "trace",
    "var",
]


def _reduce(
    a: Any,
    name: str,
    func: str,
    axis: Any,
    dtype: Any,
    out: Any,
    keepdims: Any,
    initial: Any,
    where: Any,
) -> Any:
    """Leaves the work to the method `name` if `a` has its own, and else to the ufunc."""
    if type(a) is ndarray and keepdims is initial is where is _NoValue:
        return _ufuncs[func].reduce(a, axis, dtype, out)
    more = given(keepdims=keepdims, initial=initial, where=where)
    if type(a) is not ndarray and hasattr(type(a), name):
        if dtype is not None and name not in ("any", "all"):
            more["dtype"] = dtype
        return getattr(receiver(a, name), name)(axis=axis, out=out, **more)
    return _ufuncs[func].reduce(a, axis, dtype, out, **more)


@reduction
@dispatch("a out")
def sum(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = _NoValue,
    initial: Any = _NoValue,
    where: Any = _NoValue,
) -> Any:
    """The sum along some axes, by default all. Small integers are added as 64-bit ones."""
    if type(a) is GeneratorType:
        raise TypeError("sum does not take a generator; use fromiter, or Python's own sum")
    return _reduce(a, "sum", "add", axis, dtype, out, keepdims, initial, where)


@reduction
@dispatch("a out")
def prod(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = _NoValue,
    initial: Any = _NoValue,
    where: Any = _NoValue,
) -> Any:
    """The product along some axes, by default all."""
    return _reduce(a, "prod", "multiply", axis, dtype, out, keepdims, initial, where)


def _extreme(public: str, name: str, func: str, doc: str) -> "Reduction[...]":
    def extreme(
        a: Any,
        axis: Any = None,
        out: Any = None,
        keepdims: Any = _NoValue,
        initial: Any = _NoValue,
        where: Any = _NoValue,
    ) -> Any:
        return _reduce(a, name, func, axis, None, out, keepdims, initial, where)

    extreme.__name__ = extreme.__qualname__ = public
    extreme.__doc__ = f"The {doc} element along some axes, by default all. NaN wins."
    return reduction(dispatch("a out")(extreme))


max = _extreme("max", "max", "maximum", "largest")
amax = _extreme("amax", "max", "maximum", "largest")
min = _extreme("min", "min", "minimum", "smallest")
amin = _extreme("amin", "min", "minimum", "smallest")


@reduction
@dispatch("a where out")
def any(
    a: Any, axis: Any = None, out: Any = None, keepdims: Any = _NoValue, *, where: Any = _NoValue
) -> Any:
    """Whether any element is true."""
    return _reduce(a, "any", "logical_or", axis, bool, out, keepdims, _NoValue, where)


@reduction
@dispatch("a where out")
def all(
    a: Any, axis: Any = None, out: Any = None, keepdims: Any = _NoValue, *, where: Any = _NoValue
) -> Any:
    """Whether all elements are true."""
    return _reduce(a, "all", "logical_and", axis, bool, out, keepdims, _NoValue, where)


@reduction
@dispatch("a out")
def ptp(a: Any, axis: Any = None, out: Any = None, keepdims: Any = _NoValue) -> Any:
    """The largest element less the smallest."""
    if out is not None and summarised_in_halves(ptp, a, axis, out, keepdims):
        return out
    keep = value_or(keepdims, False)
    if type(a) is not ndarray or a.dtype.hasobject or out is not None:
        return _stepwise.ptp(a, axis, out, keep)
    return deliver(native.ptp(a, axis, keep))


@reduction
@dispatch("a where out")
def mean(
    a: Any,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    keepdims: Any = _NoValue,
    *,
    where: Any = _NoValue,
) -> Any:
    """The arithmetic mean, which is float64 for integers."""
    more = given(keepdims=keepdims, where=where)
    return receiver(a, "mean").mean(axis=axis, dtype=dtype, out=out, **more)


def freedom(ddof: Any, correction: Any) -> Any:
    """`ddof`, which the array API calls `correction`."""
    if correction is not _NoValue and ddof != 0:
        raise ValueError("ddof and correction can't be provided simultaneously.")
    return value_or(correction, ddof)


def _spread(name: str, doc: str) -> "Reduction[...]":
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
        more = given(keepdims=keepdims, where=where, mean=mean)
        method = getattr(receiver(a, name), name)
        return method(axis=axis, dtype=dtype, out=out, ddof=freedom(ddof, correction), **more)

    spread.__name__ = spread.__qualname__ = name
    spread.__doc__ = f"The {doc}. The divisor is the count less `ddof`."
    return reduction(dispatch("a where out mean")(spread))


var = _spread("var", "variance")
std = _spread("std", "standard deviation")


@reduction
@dispatch("a out")
def argmax(a: Any, axis: Any = None, out: Any = None, *, keepdims: Any = _NoValue) -> Any:
    """The position of the first largest element, or of the first NaN."""
    if keepdims is _NoValue:
        return receiver(a, "argmax").argmax(axis=axis, out=out)
    return receiver(a, "argmax").argmax(axis=axis, out=out, keepdims=keepdims)


@reduction
@dispatch("a out")
def argmin(a: Any, axis: Any = None, out: Any = None, *, keepdims: Any = _NoValue) -> Any:
    """The position of the first smallest element, or of the first NaN."""
    if keepdims is _NoValue:
        return receiver(a, "argmin").argmin(axis=axis, out=out)
    return receiver(a, "argmin").argmin(axis=axis, out=out, keepdims=keepdims)


count_nonzero = reduction(dispatch("a")(_strida.count_nonzero))


@dispatch("a out")
def cumsum(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> ndarray:
    """The running sums along an axis, by default of the flattened array."""
    return receiver(a, "cumsum").cumsum(axis=axis, dtype=dtype, out=out)


@dispatch("a out")
def cumprod(a: Any, axis: Any = None, dtype: Any = None, out: Any = None) -> ndarray:
    """The running products along an axis, by default of the flattened array."""
    return receiver(a, "cumprod").cumprod(axis=axis, dtype=dtype, out=out)


def _cumulative(name: str, x: Any, axis: Any, dtype: Any, out: Any, initial: bool) -> Any:
    func, x = _ufuncs[name], asanyarray(x)
    x = x.reshape(1) if x.ndim == 0 else x
    if axis is None and x.ndim > 1:
        raise ValueError("For arrays which have more than one dimension `axis` is required.")
    axis = normalize_axis_index(axis or 0, x.ndim)
    if not initial:
        return func.accumulate(x, axis, dtype, out)
    if out is not None:
        func.accumulate(x, axis, dtype, out[along(axis, slice(1, None))])
        out[along(axis, 0)] = func.identity
        return out
    totals = func.accumulate(x, axis, dtype)
    widths = [side for place in range(x.ndim) for side in (int(place == axis), 0)]
    return native.pad(totals, widths, "constant", func.identity, None, False)


@dispatch("x out")
def cumulative_sum(
    x: Any,
    /,
    *,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    include_initial: bool = False,
) -> ndarray:
    """The running sums, optionally starting with 0."""
    return _cumulative("add", x, axis, dtype, out, include_initial)


@dispatch("x out")
def cumulative_prod(
    x: Any,
    /,
    *,
    axis: Any = None,
    dtype: Any = None,
    out: Any = None,
    include_initial: bool = False,
) -> ndarray:
    """The running products, optionally starting with 1."""
    return _cumulative("multiply", x, axis, dtype, out, include_initial)


@dispatch("a out")
def trace(
    a: Any, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None, out: Any = None
) -> Any:
    """The sum along a diagonal."""
    return asanyarray(a).trace(offset=offset, axis1=axis1, axis2=axis2, dtype=dtype, out=out)
