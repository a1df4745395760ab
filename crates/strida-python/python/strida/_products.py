"""Sums of products."""

import operator
import string
from typing import Any

from ._axes import several
from ._dispatch import deliver, dispatch, native, writable
from ._strida import _ufuncs, asanyarray, asarray, ndarray, result_type

__all__ = ["cross", "dot", "einsum", "inner", "kron", "outer", "tensordot", "vdot"]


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


def _letters(sublist: Any) -> str:
    """Subscripts that are given as numbers, in letters of the same order."""
    letters = string.ascii_uppercase + string.ascii_lowercase
    if not all(one is ... or 0 <= operator.index(one) < len(letters) for one in sublist):
        raise ValueError(f"subscripts must be from 0 to {len(letters) - 1}, unlike {sublist}")
    return "".join("..." if one is ... else letters[one] for one in sublist)


@dispatch("operands out")
def einsum(*operands: Any, out: Any = None, optimize: Any = False, **kwargs: Any) -> Any:
    """Sums of products in Einstein's notation, such as `einsum("ij,jk->ik", a, b)`.

    Each array may instead be followed by a list of numbers, and then all by that of the output.
    The keywords are `dtype`, `order` and `casting`. The order of the products is always optimised.
    """
    dtype, order = kwargs.pop("dtype", None), kwargs.pop("order", "K")
    casting = kwargs.pop("casting", "safe")
    if kwargs:
        raise TypeError(f"einsum does not take the keywords {list(kwargs)}")
    if len(operands) < 2:
        raise ValueError("einsum needs subscripts and at least one operand")
    if isinstance(operands[0], str | bytes):
        text = operands[0] if isinstance(operands[0], str) else operands[0].decode()
        given = operands[1:]
    else:
        text, given = ",".join(map(_letters, operands[1::2])), operands[:-1:2]
        text += "->" + _letters(operands[-1]) if len(operands) % 2 else ""
    arrays = [asarray(one) for one in given]
    if dtype is None and (out is not None or casting != "safe"):
        dtype = result_type(*arrays, *([] if out is None else [writable(out)]))
    if dtype is not None:
        arrays = [one.astype(dtype, casting=casting, copy=False) for one in arrays]
    if order in ("A", "a"):
        order = "F" if all(one.flags.f_contiguous for one in arrays) else "C"
    result = native.einsum(text, arrays) if arrays[1:] else native.einsum_alone(arrays[0], text)
    return deliver(asarray(result, order=order), out, casting=casting)
