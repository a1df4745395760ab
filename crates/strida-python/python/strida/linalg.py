"""Linear algebra. The last two axes of an argument are a matrix, and the others a stack."""

import operator
from typing import Any, Literal, NamedTuple, overload

from . import _products, _reductions, _shape
from ._axes import axes_or_all
from ._dispatch import deliver, dispatch, native, same_class
from ._overloads import axis_by_name
from ._strida import _ufuncs, asanyarray, asarray, dtype, ndarray
from ._types import finfo
from ._ufunc import _NoValue

__all__ = [
    "LinAlgError", "cholesky", "cond", "cross", "det", "diagonal", "eig", "eigh", "eigvals",
    "eigvalsh", "inv", "lstsq", "matmul", "matrix_norm", "matrix_power", "matrix_rank",
    "matrix_transpose", "multi_dot", "norm", "outer", "pinv", "qr", "slogdet", "solve", "svd",
    "svdvals", "tensordot", "tensorinv", "tensorsolve", "trace", "vecdot", "vector_norm",
]  # fmt: skip

# The native routine takes a machine word.
_LARGE_EXPONENT = 2**63


class LinAlgError(ValueError):
    """A matrix is singular, indefinite or of the wrong shape, or an iteration failed."""


class EigResult(NamedTuple):
    """The eigenvalues of a matrix, and its eigenvectors as columns."""

    eigenvalues: ndarray
    eigenvectors: ndarray


class EighResult(NamedTuple):
    """The ascending eigenvalues of a Hermitian matrix, and its eigenvectors as columns."""

    eigenvalues: ndarray
    eigenvectors: ndarray


class QRResult(NamedTuple):
    """The factors `Q @ R` of a matrix."""

    Q: ndarray
    R: ndarray


class SlogdetResult(NamedTuple):
    """A determinant as `sign * exp(logabsdet)`."""

    sign: Any
    logabsdet: Any


class SVDResult(NamedTuple):
    """The factors `U @ diag(S) @ Vh` of a matrix."""

    U: ndarray
    S: ndarray
    Vh: ndarray


@dispatch("a b", __name__)
def solve(a: Any, b: Any) -> ndarray:
    """The `x` for which `a @ x` is `b`, which is a vector only if it has one axis."""
    return same_class(native.solve(a, b), b)


@dispatch("a", __name__)
def inv(a: Any) -> ndarray:
    """The inverse."""
    return same_class(native.inv(a), a)


@dispatch("a", __name__)
def det(a: Any) -> Any:
    """The determinant."""
    return deliver(native.det(a))


@dispatch("a", __name__)
def slogdet(a: Any) -> SlogdetResult:
    """The sign of the determinant, and the logarithm of its magnitude."""
    return SlogdetResult(*map(deliver, native.slogdet(a)))


@dispatch("a b", __name__)
def tensorsolve(a: Any, b: Any, axes: Any = None) -> ndarray:
    """The `x` for which `tensordot(a, x, x.ndim)` is `b`, once `axes` of `a` are moved last."""
    return same_class(native.tensorsolve(a, b, () if axes is None else axes), a)


@dispatch("a", __name__)
def tensorinv(a: Any, ind: int = 2) -> ndarray:
    """The inverse of `a` under `tensordot(inverse, a, ind)`."""
    return native.tensorinv(a, ind)


@dispatch("a", __name__)
def cholesky(a: Any, /, *, upper: bool = False) -> ndarray:
    """The lower triangular `L` with `L @ L.H == a`, or the upper `U` with `U.H @ U == a`."""
    return same_class(native.cholesky(a, upper), a)


@overload
def qr(a: Any, mode: Literal["reduced", "complete"] = ...) -> QRResult: ...
@overload
def qr(a: Any, mode: Literal["r"]) -> ndarray: ...
@overload
def qr(a: Any, mode: Literal["raw"]) -> tuple[ndarray, ndarray]: ...
@dispatch("a", __name__)
def qr(a: Any, mode: Literal["reduced", "complete", "r", "raw"] = "reduced") -> Any:
    """The QR factorisation: "reduced", "complete", "r" alone, or LAPACK's "raw" `(h, tau)`."""
    if mode in ("reduced", "complete"):
        return QRResult(*(same_class(x, a) for x in native.qr(a, mode == "complete")))
    if mode == "r":
        return same_class(native.qr_r(a), a)
    if mode == "raw":
        return native.qr_raw(a)
    raise ValueError(f"Unrecognized mode {mode!r}: give 'reduced', 'complete', 'r' or 'raw'")


@dispatch("a", __name__)
def eig(a: Any) -> EigResult:
    """The eigenvalues and right eigenvectors of a square matrix, as complex numbers."""
    values, vectors = native.eig(a)
    return EigResult(values, same_class(vectors, a))


@dispatch("a", __name__)
def eigvals(a: Any) -> ndarray:
    """The eigenvalues of a square matrix, as complex numbers."""
    return native.eigvals(a)


def _is_upper(triangle: str) -> bool:
    if triangle.upper() not in ("L", "U"):
        raise ValueError(f"UPLO argument must be 'L' or 'U', not {triangle!r}")
    return triangle.upper() == "U"


@dispatch("a", __name__)
def eigh(a: Any, UPLO: Literal["L", "U"] = "L") -> EighResult:
    """The eigenvalues and eigenvectors of the Hermitian matrix with the given triangle of `a`."""
    values, vectors = native.eigh(a, _is_upper(UPLO))
    return EighResult(values, same_class(vectors, a))


@dispatch("a", __name__)
def eigvalsh(a: Any, UPLO: Literal["L", "U"] = "L") -> ndarray:
    """The ascending eigenvalues of the Hermitian matrix with the given triangle of `a`."""
    return native.eigvalsh(a, _is_upper(UPLO))


@overload
def svd(
    a: Any, full_matrices: bool = ..., compute_uv: Literal[True] = ..., hermitian: bool = ...
) -> SVDResult: ...
@overload
def svd(
    a: Any, full_matrices: bool = ..., *, compute_uv: Literal[False], hermitian: bool = ...
) -> ndarray: ...
@overload
def svd(
    a: Any, full_matrices: bool = ..., compute_uv: bool = ..., hermitian: bool = ...
) -> Any: ...
@dispatch("a", __name__)
def svd(
    a: Any, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> Any:
    """The singular value decomposition, or without `compute_uv` the singular values alone."""
    if not compute_uv:
        return native.svdvals(a, hermitian)
    u, s, vh = native.svd(a, full_matrices, hermitian)
    return SVDResult(same_class(u, a), s, same_class(vh, a))


@dispatch("x", __name__)
def svdvals(x: Any, /) -> ndarray:
    """The singular values, in descending order."""
    return native.svdvals(x, False)


@dispatch("a", __name__)
def pinv(a: Any, rcond: Any = None, hermitian: bool = False, *, rtol: Any = _NoValue) -> ndarray:
    """The pseudo-inverse, without singular values up to `rcond` or `rtol` times the largest.

    The default is 1e-15, but `rtol=None` is the dtype's precision times the longer side.
    """
    if rtol is not _NoValue:
        if rcond is not None:
            raise ValueError("`rtol` and `rcond` can't be both set.")
        a, rcond = asanyarray(a), rtol
        if rtol is None:
            rcond = (
                max(a.shape[-2:], default=0) * finfo(a.dtype if a.dtype.kind in "fc" else "d").eps
            )
    return same_class(native.pinv(a, rcond, hermitian), a)


@dispatch("A", __name__)
def matrix_rank(A: Any, tol: Any = None, hermitian: bool = False, *, rtol: Any = None) -> Any:
    """The number of singular values above `tol`, or above `rtol` times the largest."""
    if tol is not None and rtol is not None:
        raise ValueError("`tol` and `rtol` can't be both set.")
    A = asarray(A)
    rank = native.matrix_rank(A, tol, rtol, hermitian)
    return int(rank) if A.ndim < 2 else deliver(rank)


@dispatch("a b", __name__)
def lstsq(a: Any, b: Any, rcond: float | None = None) -> tuple[ndarray, ndarray, Any, ndarray]:
    """The least-squares solution of `a @ x == b`, its residuals, the rank and singular values."""
    (x, residuals, s), rank = native.lstsq(a, b, rcond)
    return same_class(x, b), same_class(residuals, b), dtype("i4").type(rank), s


def _name_or_number(order: Any, default: Any) -> tuple[str | None, float]:
    order = default if order is None else order
    return (order, 0) if isinstance(order, str) else (None, order)


@axis_by_name
@dispatch("x", __name__)
def norm(
    x: Any,
    ord: float | Literal["fro", "nuc"] | None = None,
    axis: Any = None,
    keepdims: bool = False,
) -> Any:
    """The norm of vectors along one axis, or of matrices along two.

    With neither `ord` nor `axis`, it is the Euclidean norm of all the elements.
    """
    x = asarray(x)
    if axis is None:
        if ord is None:
            return deliver(native.vector_norm(x, 2, None, keepdims))
        axis = tuple(range(x.ndim))
    elif not isinstance(axis, tuple):
        try:
            axis = (int(axis),)
        except (TypeError, ValueError) as error:
            raise TypeError("'axis' must be None, an integer or a tuple of integers") from error
    if len(axis) == 1:
        return _vector_norm(x, ord, axis, keepdims)
    if len(axis) != 2:
        raise ValueError(f"Improper number of dimensions to norm: give 1 or 2, not {len(axis)}")
    return deliver(native.matrix_norm(x, *_name_or_number(ord, "fro"), axis, keepdims))


def _vector_norm(x: Any, order: Any, axis: Any, keepdims: bool) -> Any:
    if isinstance(order, str):
        raise ValueError(f"Invalid norm order '{order}' for vectors")
    return deliver(native.vector_norm(x, 2 if order is None else order, axis, keepdims))


@axis_by_name
@dispatch("x", __name__)
def vector_norm(x: Any, /, *, axis: Any = None, keepdims: bool = False, ord: Any = 2) -> Any:
    """The norm of the elements along any axes, taken as one vector."""
    return _vector_norm(x, ord, axes_or_all(axis), keepdims)


@dispatch("x", __name__)
def matrix_norm(
    x: Any, /, *, keepdims: bool = False, ord: float | Literal["fro", "nuc"] | None = "fro"
) -> Any:
    """The norm of each matrix."""
    return norm(x, ord, (-2, -1), keepdims)


@dispatch("x", __name__)
def cond(x: Any, p: float | Literal["fro", "nuc"] | None = None) -> Any:
    """The condition number in the norm `p`, which is 2 by default."""
    return deliver(native.cond(x, *_name_or_number(p, 2)))


@dispatch("a", __name__)
def matrix_power(a: Any, n: int) -> ndarray:
    """The product of `n` copies of a square matrix, or of its inverse if `n` is negative."""
    try:
        n = operator.index(n)
    except TypeError as error:
        raise TypeError(f"exponent must be an integer, not {n!r}") from error
    if abs(n) < _LARGE_EXPONENT:
        return same_class(native.matrix_power(a, n), a)
    base, (high, low) = inv(a) if n < 0 else a, divmod(abs(n), _LARGE_EXPONENT // 2)
    return matrix_power(matrix_power(base, _LARGE_EXPONENT // 2), high) @ matrix_power(base, low)


@dispatch("*arrays out", __name__)
def multi_dot(arrays: Any, *, out: Any = None) -> Any:
    """The product of a chain of matrices, in the cheapest order. The ends may be vectors."""
    return deliver(native.multi_dot(arrays), out, *arrays, casting="no")


@dispatch("x", __name__)
def trace(x: Any, /, *, offset: int = 0, dtype: Any = None) -> Any:
    """The sum along a diagonal of each matrix."""
    return _reductions.trace(x, offset, -2, -1, dtype)


@dispatch("x", __name__)
def diagonal(x: Any, /, *, offset: int = 0) -> ndarray:
    """A read-only view of a diagonal of each matrix."""
    return _shape.diagonal(x, offset, -2, -1)


@dispatch("x", __name__)
def matrix_transpose(x: Any, /) -> ndarray:
    """A view with the last two axes exchanged."""
    return _shape.matrix_transpose(x)


@dispatch("x1 x2", __name__)
def cross(x1: Any, x2: Any, /, *, axis: int = -1) -> ndarray:
    """The cross products of vectors of length 3."""
    return _products.cross(x1, x2, axis=axis)


@dispatch("x1 x2", __name__)
def outer(x1: Any, x2: Any, /) -> ndarray:
    """The product of each element of one vector with each of another."""
    x1, x2 = asanyarray(x1), asanyarray(x2)
    if x1.ndim != 1 or x2.ndim != 1:
        raise ValueError(f"Input arrays must be one-dimensional, not {x1.shape} and {x2.shape}")
    return _products.outer(x1, x2)


@dispatch("x1 x2", __name__)
def tensordot(x1: Any, x2: Any, /, *, axes: Any = 2) -> ndarray:
    """The sum of products over two lists of axes, or over `axes` last ones and first ones."""
    return _products.tensordot(x1, x2, axes)


@dispatch("x1 x2", __name__)
def matmul(x1: Any, x2: Any, /) -> ndarray:
    """The matrix product."""
    return _ufuncs["matmul"](x1, x2)


@dispatch("x1 x2", __name__)
def vecdot(x1: Any, x2: Any, /, *, axis: int = -1) -> Any:
    """The dot products of vectors, of which the first are conjugated."""
    return _ufuncs["vecdot"](x1, x2) if axis == -1 else _ufuncs["vecdot"](x1, x2, axis=axis)
