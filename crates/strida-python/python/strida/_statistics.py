"""Averages, quantiles and covariances."""

from typing import TYPE_CHECKING, Any

from ._axes import axes_or_all
from ._choices import QuantileMethod
from ._dispatch import deliver, dispatch, given, native, unboxed, value_or, warn
from ._out import summarised_in_halves
from ._overloads import axis_by_name, reduction, with_total_weight
from ._strida import asanyarray, asarray, empty, ndarray
from ._ufunc import _NoValue

if TYPE_CHECKING:
    from ._overloads import AxisByName

__all__ = [
    "average",
    "corrcoef",
    "cov",
    "median",
    "percentile",
    "quantile",
]


@with_total_weight
@dispatch("a weights")
def average(
    a: Any,
    axis: Any = None,
    weights: Any = None,
    returned: bool = False,
    *,
    keepdims: Any = _NoValue,
) -> Any:
    """The weighted mean and, if `returned`, the sum of the weights."""
    a, axis = asanyarray(a), axes_or_all(axis)
    if weights is None:
        mean = a.mean(axis, **given(keepdims=keepdims))
        if not returned:
            return mean
        total = empty(asarray(mean).shape, asarray(mean).dtype)
        total.fill(a.size / total.size)
        return mean, deliver(total)
    weights = asanyarray(weights)
    if axis is None and weights.shape != a.shape:
        raise TypeError("Axis must be specified when shapes of a and weights differ.")
    try:
        parts = native.average(a, weights, axis, value_or(keepdims, False), returned)
    except FloatingPointError as error:
        if "Weights" in str(error):
            raise ZeroDivisionError(str(error)) from None
        raise
    results = tuple(deliver(part, None, a, weights) for part in parts)
    return results if returned else results[0]


@reduction
@dispatch("a out")
def median(
    a: Any, axis: Any = None, out: Any = None, overwrite_input: bool = False, keepdims: Any = False
) -> Any:
    """The middle value, or the mean of the two middle values."""
    a = asanyarray(a)
    if out is not None and summarised_in_halves(median, a, axis, out, keepdims):
        return out
    result = native.median(a, axes_or_all(axis), keepdims, False)
    if a.size == 0 and result.size:
        warn("Mean of empty slice")
    return deliver(unboxed(result), out, a, casting="unsafe")


def _ranked(name: str, scale: str) -> "AxisByName[...]":
    def ranked(
        a: Any,
        q: Any,
        axis: Any = None,
        out: Any = None,
        overwrite_input: bool = False,
        method: QuantileMethod = "linear",
        keepdims: Any = False,
        *,
        weights: Any = None,
    ) -> Any:
        a = asanyarray(a)
        if a.dtype.kind == "c":
            raise TypeError("a must be an array of real numbers")
        if out is not None and summarised_in_halves(
            ranked, a, axis, out, keepdims, q=q, method=method, weights=weights
        ):
            return out
        axes, percent = axes_or_all(axis), scale == "100"
        result = native.quantile(a, q, axes, keepdims, method, weights, percent, False)
        if out is not None and result.ndim == 0 and out.shape == (1,):
            result = result.reshape(1)
        return deliver(unboxed(result), out, *([a] if result.ndim else []))

    ranked.__name__ = ranked.__qualname__ = name
    ranked.__doc__ = f"The values below which the share `q`, from 0 to {scale}, of the data lies."
    return axis_by_name(dispatch("a q out weights")(ranked))


quantile, percentile = _ranked("quantile", "1"), _ranked("percentile", "100")


def _covariance(*options: Any) -> Any:
    matrix, freedom = native.covariance(*options)
    if freedom <= 0 and matrix.size:
        warn("Degrees of freedom <= 0 for slice")
    return matrix


@dispatch("m y fweights aweights")
def cov(
    m: Any,
    y: Any = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: Any = None,
    fweights: Any = None,
    aweights: Any = None,
    *,
    dtype: Any = None,
) -> ndarray:
    """The covariance of each pair of variables, which are by default the rows of `m` and `y`."""
    if ddof is not None and ddof != int(ddof):
        raise ValueError("ddof must be integer")
    ddof = int(bias == 0) if ddof is None else int(ddof)
    try:
        return _covariance(m, y, not rowvar, ddof, fweights, aweights, dtype, False)
    except ValueError as error:
        if "weights of shape" in str(error):
            raise RuntimeError(str(error)) from None
        raise


@dispatch("x y")
def corrcoef(x: Any, y: Any = None, rowvar: bool = True, *, dtype: Any = None) -> ndarray:
    """Pearson's correlation coefficient of each pair of variables, given as for `cov`."""
    return deliver(_covariance(x, y, not rowvar, 1, None, None, dtype, True))
