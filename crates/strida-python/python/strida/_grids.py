"""Ranges, grids, and matrices of a given pattern."""

from math import nan
from typing import Any, Literal, overload

from . import _strida
from ._choices import Device, PlainOrder
from ._create import arange
from ._dispatch import check_device, deliver, dispatch, native, same_class, writable
from ._overloads import with_step
from ._protocols import create_like
from ._strida import array, asanyarray, asarray, ndarray

__all__ = [
    "c_",
    "diag",
    "diag_indices",
    "diag_indices_from",
    "diagflat",
    "eye",
    "fill_diagonal",
    "fromfunction",
    "geomspace",
    "identity",
    "index_exp",
    "indices",
    "linspace",
    "logspace",
    "mask_indices",
    "meshgrid",
    "mgrid",
    "ogrid",
    "r_",
    "s_",
    "tri",
    "tril",
    "tril_indices",
    "tril_indices_from",
    "triu",
    "triu_indices",
    "triu_indices_from",
    "vander",
]


def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: Any = float,
    order: PlainOrder = "C",
    *,
    device: Device | None = None,
    like: Any = None,
) -> ndarray:
    """A matrix with ones on the `k`th diagonal and zeros elsewhere."""
    if like is not None:
        return create_like("eye", like, (N,), {"M": M, "k": k, "dtype": dtype, "order": order})
    _strida.empty(0, order=order, device=device)
    return native.eye(N, N if M is None else M, k, dtype, order)


def identity(n: int, dtype: Any = None, *, like: Any = None) -> ndarray:
    """The identity matrix."""
    if like is not None:
        return create_like("identity", like, (n,), {"dtype": dtype})
    return eye(n, dtype=dtype)


def tri(
    N: int, M: int | None = None, k: int = 0, dtype: Any = float, *, like: Any = None
) -> ndarray:
    """A matrix with ones on and below the `k`th diagonal."""
    if like is not None:
        return create_like("tri", like, (N,), {"M": M, "k": k, "dtype": dtype})
    return native.tri(N, N if M is None else M, k, dtype)


@dispatch("m")
def tril(m: Any, k: int = 0) -> ndarray:
    """A copy with zeros above the `k`th diagonal."""
    return native.tril(m, k)


@dispatch("m")
def triu(m: Any, k: int = 0) -> ndarray:
    """A copy with zeros below the `k`th diagonal."""
    return native.triu(m, k)


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ndarray]:
    """The positions on and below the `k`th diagonal of an `n` by `m` matrix."""
    return native.tril_indices(n, n if m is None else m, k)


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ndarray]:
    """The positions on and above the `k`th diagonal of an `n` by `m` matrix."""
    return native.triu_indices(n, n if m is None else m, k)


def mask_indices(n: int, mask_func: Any, k: int = 0) -> tuple[ndarray, ndarray]:
    """The positions that a function such as `triu` keeps of an `n` by `n` matrix."""
    rows, columns = asarray(mask_func(_strida.ones((n, n), int), k)).nonzero()
    return rows, columns


@dispatch("x")
def vander(x: Any, N: int | None = None, increasing: bool = False) -> ndarray:
    """A row for each element of a vector, with `N` of its powers, by default falling to 0."""
    x = asarray(x)
    powers = native.vander(x, x.size if N is None else N)
    return powers[:, ::-1].copy() if increasing else powers


def _sides(arr: Any) -> tuple[int, int]:
    if arr.ndim != 2:
        raise ValueError("input array must be 2-d")
    return arr.shape[0], arr.shape[1]


@dispatch("arr")
def tril_indices_from(arr: Any, k: int = 0) -> tuple[ndarray, ndarray]:
    """`tril_indices` for the shape of a matrix."""
    rows, columns = _sides(arr)
    return tril_indices(rows, k, columns)


@dispatch("arr")
def triu_indices_from(arr: Any, k: int = 0) -> tuple[ndarray, ndarray]:
    """`triu_indices` for the shape of a matrix."""
    rows, columns = _sides(arr)
    return triu_indices(rows, k, columns)


@dispatch("v")
def diag(v: Any, k: int = 0) -> ndarray:
    """The `k`th diagonal of a matrix, or the matrix with a vector on that diagonal."""
    v = asanyarray(v)
    return v.diagonal(k) if v.ndim == 2 else native.diag(v, k)


@dispatch("v")
def diagflat(v: Any, k: int = 0) -> ndarray:
    """The matrix with the elements of `v` on its `k`th diagonal."""
    return same_class(native.diag(asarray(v).ravel(), k), v)


def diag_indices(n: int, ndim: int = 2) -> tuple[ndarray, ...]:
    """The index of the main diagonal."""
    return (arange(n),) * ndim


@dispatch("arr")
def diag_indices_from(arr: Any) -> tuple[ndarray, ...]:
    """The index of the main diagonal of an array whose axes have one length."""
    if arr.ndim < 2:
        raise ValueError("input array must be at least 2-d")
    if len(set(arr.shape)) > 1:
        raise ValueError("All dimensions of input must be of equal length")
    return diag_indices(len(arr), arr.ndim)


@dispatch("a")
def fill_diagonal(a: Any, val: Any, wrap: bool = False) -> None:
    """Sets the main diagonal. With `wrap`, it starts again further down a tall matrix."""
    if wrap and a.ndim == 2:
        a.flat[:: a.shape[1] + 1] = val
    else:
        native.fill_diagonal(writable(a), asarray(val, a.dtype))


@with_step
@dispatch("start stop")
def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: Any = None,
    axis: int = 0,
    *,
    device: Device | None = None,
) -> Any:
    """`num` evenly spaced values from `start` to `stop`."""
    check_device(device)
    ends = (start, stop, num, endpoint, dtype, axis)
    values = same_class(native.spaced(*ends, "linear", 0), start, stop)
    if not retstep:
        return values
    has_step = num > bool(endpoint)
    return values, deliver(native.spaced(*ends, "step", 0), None, start, stop) if has_step else nan


@dispatch("start stop base")
def logspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    base: Any = 10.0,
    dtype: Any = None,
    axis: int = 0,
) -> ndarray:
    """`base` to the powers that `linspace` gives."""
    values = native.spaced(start, stop, num, endpoint, dtype, axis, "powers", base)
    return same_class(values, start, stop, base)


@dispatch("start stop")
def geomspace(
    start: Any, stop: Any, num: int = 50, endpoint: bool = True, dtype: Any = None, axis: int = 0
) -> ndarray:
    """`num` values from `start` to `stop`, each a constant multiple of the one before."""
    values = native.spaced(start, stop, num, endpoint, dtype, axis, "geometric", 0)
    return same_class(values, start, stop)


@dispatch("xi")
def meshgrid(
    *xi: Any, copy: bool = True, sparse: bool = False, indexing: Literal["xy", "ij"] = "xy"
) -> tuple[ndarray, ...]:
    """The coordinates of a grid, from those along each axis."""
    if indexing not in ("xy", "ij"):
        raise ValueError("Valid values for `indexing` are 'xy' and 'ij'.")
    grids = native.meshgrid([asanyarray(x).reshape(-1) for x in xi], indexing == "ij", bool(sparse))
    return tuple(grid.copy() if copy else grid for grid in grids)


@overload
def indices(dimensions: Any, dtype: Any = ..., sparse: Literal[False] = ...) -> ndarray: ...
@overload
def indices(dimensions: Any, dtype: Any = ..., sparse: bool = ...) -> Any: ...
def indices(dimensions: Any, dtype: Any = int, sparse: bool = False) -> Any:
    """For each axis of a shape, the position along it of every element."""
    grids = native.indices(tuple(dimensions), dtype, sparse)
    return grids if sparse else grids[0]


def fromfunction(
    function: Any, shape: Any, *, dtype: Any = float, like: Any = None, **kwargs: Any
) -> Any:
    """What `function` gives for the `indices` of a shape."""
    if like is not None:
        return create_like("fromfunction", like, (function, shape), {"dtype": dtype, **kwargs})
    return function(*indices(shape, dtype), **kwargs)


def _range(item: slice, narrow: bool = True) -> Any:
    """The values of a slice, in float64 unless its floats may stay `narrow`.

    An imaginary step is a count, and includes the end.
    """
    start = 0 if item.start is None else item.start
    if asarray(item.step).dtype.kind == "c":
        return linspace(start, item.stop, int(abs(item.step)))
    bounds = [bound for bound in (start, item.stop, item.step) if bound is not None]
    dtype = _strida.result_type(*bounds)
    return arange(start, item.stop, item.step, dtype if narrow and dtype.kind == "f" else None)


class _Grid:
    """Indexing with slices gives the coordinates of a grid."""

    def __init__(self, sparse: bool) -> None:
        self.sparse = sparse

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return _range(key, False)
        ranges = [_range(item) for item in key]
        dtype = _strida.result_type(*ranges)
        grids = meshgrid(*(x.astype(dtype) for x in ranges), sparse=self.sparse, indexing="ij")
        return grids if self.sparse else array(grids)


class _Joiner:
    """Indexing joins arrays, numbers and the values of slices.

    A first entry such as "0,2,-1" gives the axis, the fewest axes, and where a vector's axis goes.
    """

    def __init__(self, *settings: int) -> None:
        self._settings = settings

    def __getitem__(self, key: Any) -> ndarray:
        items, settings = list(key) if isinstance(key, tuple) else [key], list(self._settings)
        if isinstance(items[0], str):
            chosen = [int(part) for part in items.pop(0).split(",")]
            settings[: len(chosen)] = chosen
        axis, ndmin, place = settings
        items = [_range(item) if isinstance(item, slice) else item for item in items]
        items = [x if type(x) in (int, float, complex) else asanyarray(x) for x in items]
        dtype, parts = _strida.result_type(*items), []
        for part in (asanyarray(item, dtype) for item in items):
            missing = max(ndmin - part.ndim, 0)
            before = min(place if place >= 0 else missing + place + 1, missing)
            parts.append(part.reshape((1,) * before + part.shape + (1,) * (missing - before)))
        return same_class(asarray(_strida.concatenate(parts, axis)), *parts)


class _IndexExpression:
    """Indexing gives the index itself."""

    def __init__(self, as_tuple: bool) -> None:
        self._as_tuple = as_tuple

    def __getitem__(self, item: Any) -> Any:
        return (item,) if self._as_tuple and not isinstance(item, tuple) else item


mgrid, ogrid = _Grid(sparse=False), _Grid(sparse=True)
r_, c_ = _Joiner(0, 1, -1), _Joiner(-1, 2, 0)
s_, index_exp = _IndexExpression(False), _IndexExpression(True)
