"""Sums of products."""

from typing import Any

from ._axes import several
from ._dispatch import deliver, dispatch, native
from ._strida import _ufuncs, asanyarray, asarray, ndarray

__all__ = ["cross", "dot", "inner", "kron", "outer", "tensordot", "vdot"]


@dispatch("a b out")
def dot(a: Any, b: Any, out: Any = None) -> Any:
    """The sum of products over the last axis of `a` and the last but one of `b`."""
    return ndarray.dot(asanyarray(a), b, out)


@dispatch("a b")
def inner(a: Any, b: Any, /) -> Any:
    """The sum of products over the last axes."""
    return deliver(native.inner(a, b), None, a, b)


@dispatch("a b")
def vdot(a: Any, b: Any, /) -> Any:
    """The dot product of the flattened arrays, with the first conjugated."""
    return deliver(native.vdot(a, b))


@dispatch("a b out")
def outer(a: Any, b: Any, out: Any = None) -> Any:
    """The product of each element of `a` with each of `b`, as a matrix."""
    return _ufuncs["multiply"].outer(asarray(a).ravel(), asarray(b).ravel(), out=out)


@dispatch("a b")
def tensordot(a: Any, b: Any, axes: Any = 2) -> Any:
    """The sum of products over two lists of axes, or over `axes` last ones and first ones."""
    first, second = axes if hasattr(axes, "__len__") else (range(-axes, 0), range(axes))
    return native.tensordot(a, b, several(first), several(second))


@dispatch("a b")
def cross(
    a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> Any:
    """The cross products of vectors of length 3."""
    return native.cross(a, b, *((axisa, axisb, axisc) if axis is None else (axis,) * 3))


@dispatch("a b")
def kron(a: Any, b: Any) -> Any:
    """The Kronecker product: a block for each element of `a`, which is that element times `b`."""
    return deliver(native.kron(a, b), None, a, b)
