"""The methods of `ndarray` that summarise and select."""

import operator
from typing import Any

from . import _numpy, _stepwise, _strida
from ._axes import one_axis
from ._choices import IndexMode
from ._dispatch import deliver, native, unboxed, value_or, warn, writable
from ._extend import extends
from ._out import run_into, summarised_in_halves
from ._protocols import has_ufuncs_of_its_own
from ._strida import _ufuncs, asanyarray, asarray, ndarray
from ._ufunc import _NoValue

_add, _multiply = _ufuncs["add"], _ufuncs["multiply"]


def mask_of(where: Any) -> Any:
    """A `where` argument as an array of bools, or None if it takes everything."""
    if where is True or where is _NoValue:
        return None
    if isinstance(where, ndarray):
        return where.astype(bool, casting="safe", copy=False)
    return asarray(where, bool)


def _check_count(a: Any, axis: Any, mask: Any, most: Any, message: str) -> None:
    if mask is None and most == 0 and a.size:
        return
    try:
        too_few = (native.count(a, axis, False, mask, False) <= most).any()
    except (IndexError, TypeError):
        return  # The routine itself says what is wrong with the axis.
    if too_few:
        warn(message)


def _moment_dtype(dtype: Any, out: Any) -> Any:
    return object if dtype is None and getattr(out, "dtype", None) == "O" else dtype


def _summary(result: Any, out: Any, a: Any) -> Any:
    """As `deliver`, but a subclass wraps the result as it would that of a ufunc."""
    if out is None and type(a) is ndarray and not result.dtype.hasobject:
        return result if result.ndim else result[()]
    result = unboxed(result)
    if out is None and type(a) is not ndarray:
        return a.__array_wrap__(result, None, result.ndim == 0)
    return deliver(result, out, casting="unsafe")


def _spread(
    a: Any,
    root: bool,
    axis: Any,
    dtype: Any,
    out: Any,
    ddof: Any,
    keepdims: Any = False,
    *,
    where: Any = True,
    mean: Any = None,
) -> Any:
    if out is not None:
        options = {"root": root, "dtype": dtype, "ddof": ddof, "where": where, "mean": mean}
        if summarised_in_halves(_spread, a, axis, out, keepdims, **options):
            return out
    mask, keep = mask_of(where), value_or(keepdims, False)
    _check_count(a, axis, mask, ddof, "Degrees of freedom <= 0 for slice")
    dtype, mean = _moment_dtype(dtype, out), value_or(mean, None)
    if has_ufuncs_of_its_own(a):
        variance = _stepwise.variance(a, axis, dtype, out, keep, mask, ddof, mean)
        return _ufuncs["sqrt"](variance, out=out) if root else variance
    if root and a.dtype.hasobject:
        variance = _spread(a, False, axis, dtype, out, ddof, keep, where=where, mean=mean)
        return _ufuncs["sqrt"](variance, out=out)
    result = native.spread(a, axis, keep, dtype, mask, False, ddof, mean, root)
    return _summary(result, out, a)


def _running(func: Any, a: Any, axis: Any, dtype: Any, out: Any) -> Any:
    if axis is None and type(a) is ndarray:
        return func.accumulate(a if a.ndim == 1 else a.ravel(), 0, dtype, out)
    if axis is None or a.ndim == 0:
        a, axis = a.ravel(), axis or 0
    return func.accumulate(a, one_axis(axis), dtype, out)


def delivered_position(result: Any, a: Any, out: Any) -> Any:
    """The positions that a search of `a` found, as a scalar, an array or in `out`."""
    if out is None and type(a) is ndarray:
        return result if result.ndim else result[()]
    if out is not None and not _strida.can_cast(writable(out).dtype, "i8"):
        raise TypeError(f"cannot write positions to an array of {out.dtype}")
    return deliver(result, out, *([a] if result.ndim else []), casting="unsafe")


def _binding(a: Any, bound: Any, sign: int) -> Any:
    """A bound of `clip`, or None for a Python integer beyond every value of the dtype."""
    if type(bound) is not int or a.dtype.kind not in "iu":
        return bound
    bits = 8 * a.itemsize - (a.dtype.kind == "i")
    beyond = bound >= 2**bits - 1 if sign > 0 else bound <= -(2**bits) * (a.dtype.kind == "i")
    return None if beyond else bound


def _dot_into(a: Any, b: Any, out: Any) -> None:
    is_scaling = a.ndim == 0 or b.ndim == 0
    columns = b.shape[:-2] + b.shape[-1:] if b.ndim > 1 else ()
    shape = a.shape + b.shape if is_scaling else a.shape[:-1] + columns
    if (out.shape, out.dtype) != (shape, _strida.result_type(a, b)) or not out.flags.c_contiguous:
        raise ValueError(
            "output array is not acceptable: it needs the result's shape and dtype, in C order"
        )
    if is_scaling:
        _multiply(a, b, out=out)
    elif b.ndim <= 2:
        _ufuncs["matmul"](a, b, out=out)
    else:
        # Each row of `a` is a stack of one vector, which meets every matrix of `b`.
        rows = a[(..., *[None] * (b.ndim - 1), slice(None))]
        _ufuncs["matmul"](rows, b, out=out[..., None, :])


def dot_of_any(a: Any, b: Any, out: Any) -> Any:
    """`dot` with an output, or of subclasses or objects."""
    a, b = asanyarray(a), asanyarray(b)
    if not isinstance(a, ndarray) or not isinstance(b, ndarray):
        return _numpy.call("dot", (a, b, out), {})
    if out is not None:
        _dot_into(asarray(a), asarray(b), writable(out))
        return out
    result = native.dot(a, b)
    return deliver(result, None, a, b) if result.ndim else result[()]


@extends(ndarray)
class _Summaries:
    def mean(
        self,
        /,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        keepdims: Any = False,
        *,
        where: Any = True,
    ) -> Any:
        """The arithmetic mean."""
        if out is not None and summarised_in_halves(
            ndarray.mean, self, axis, out, keepdims, dtype=dtype, where=where
        ):
            return out
        mask, keep = mask_of(where), value_or(keepdims, False)
        is_plain = mask is None and dtype is None and out is None
        if is_plain and (fused := _strida._fused_mean(self, axis, keep)) is not None:
            return fused
        _check_count(self, axis, mask, 0, "Mean of empty slice")
        if has_ufuncs_of_its_own(self):
            return _stepwise.mean(self, axis, dtype, out, keep, mask)
        result = native.mean(self, axis, keep, _moment_dtype(dtype, out), mask, False)
        return _summary(result, out, self)

    def var(
        self,
        /,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: Any = 0,
        keepdims: Any = False,
        *,
        where: Any = True,
        mean: Any = None,
    ) -> Any:
        """The variance, with the count less `ddof` as its divisor."""
        return _spread(self, False, axis, dtype, out, ddof, keepdims, where=where, mean=mean)

    def std(
        self,
        /,
        axis: Any = None,
        dtype: Any = None,
        out: Any = None,
        ddof: Any = 0,
        keepdims: Any = False,
        *,
        where: Any = True,
        mean: Any = None,
    ) -> Any:
        """The standard deviation."""
        return _spread(self, True, axis, dtype, out, ddof, keepdims, where=where, mean=mean)

    def argmax(self, /, axis: Any = None, out: Any = None, *, keepdims: Any = False) -> Any:
        """The position of the first largest element, or of the first NaN."""
        if out is not None and summarised_in_halves(ndarray.argmax, self, axis, out, keepdims):
            return out
        return delivered_position(native.argmax(self, axis, keepdims), self, out)

    def argmin(self, /, axis: Any = None, out: Any = None, *, keepdims: Any = False) -> Any:
        """The position of the first smallest element, or of the first NaN."""
        if out is not None and summarised_in_halves(ndarray.argmin, self, axis, out, keepdims):
            return out
        return delivered_position(native.argmin(self, axis, keepdims), self, out)

    def cumsum(self, /, axis: Any = None, dtype: Any = None, out: Any = None) -> ndarray:
        """The running sums."""
        return _running(_add, self, axis, dtype, out)

    def cumprod(self, /, axis: Any = None, dtype: Any = None, out: Any = None) -> ndarray:
        """The running products."""
        return _running(_multiply, self, axis, dtype, out)

    def trace(
        self, /, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: Any = None, out: Any = None
    ) -> Any:
        """The sum along a diagonal."""
        return _add.reduce(native.diagonal(self, offset, axis1, axis2), -1, dtype, out)


@extends(ndarray)
class _Selection:
    def choose(
        self, /, choices: Any, *more: Any, out: Any = None, mode: IndexMode = "raise"
    ) -> ndarray:
        """For each element, the element at the same place in the choice that it names."""
        choices = (choices, *more) if more else choices
        arguments = self, choices, mode
        if out is not None:
            return run_into(native.choose, out, *arguments)
        return deliver(native.choose(*arguments, None), None, self)

    def diagonal(self, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> ndarray:
        """A read-only view of a diagonal, which becomes the last axis."""
        return native.diagonal(self, offset, axis1, axis2)


@extends(ndarray)
class _Arithmetic:
    def clip(self, /, min: Any = None, max: Any = None, out: Any = None, **kwargs: Any) -> ndarray:
        """The elements, limited to a range. None leaves a side open.

        The keywords are those of a ufunc such as `add`: `where`, `casting`, `order` and `dtype`.
        """
        low, high = _binding(self, min, -1), _binding(self, max, 1)
        if low is None and high is None:
            return _ufuncs["positive"](self, out=out, **kwargs)
        if low is None or high is None:
            func, bound = ("minimum", high) if low is None else ("maximum", low)
            return _ufuncs[func](self, bound, out=out, **kwargs)
        return _ufuncs["clip"](self, low, high, out=out, **kwargs)

    def round(self, /, decimals: int = 0, out: Any = None) -> ndarray:
        """The elements rounded to `decimals` places, halves to even."""
        if out is not None:
            return run_into(native.round, out, self, operator.index(decimals))
        return deliver(native.round(self, operator.index(decimals), None), None, self)

    def conjugate(self: Any, out: Any = None, /) -> ndarray:
        """The complex conjugates. An array of real numbers is returned as it is."""
        if self.dtype.kind in "cO":
            return _ufuncs["conjugate"](self, out=out)
        if self.dtype.kind not in "biuf":
            raise TypeError("cannot conjugate non-numeric dtype")
        return self if out is None else deliver(self, out)

    conj = conjugate
