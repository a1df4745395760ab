"""Sums of products."""

import operator
import string
import sys
from collections.abc import Sequence
from typing import Any, Literal, get_args

from . import _strida
from ._axes import several
from ._choices import Casting
from ._dispatch import deliver, dispatch, native, warn
from ._out import run_into
from ._strida import _ufuncs, asarray, ndarray, result_type
from .exceptions import ComplexWarning

__all__ = ["cross", "dot", "einsum", "einsum_path", "inner", "kron", "outer", "tensordot", "vdot"]

_CASTINGS = get_args(Casting)

dot = dispatch("a b out")(_strida.dot)
inner = dispatch("a b")(_strida.inner)
kron = dispatch("a b")(_strida.kron)
vdot = dispatch("a b")(_strida.vdot)


@dispatch("a b out")
def outer(a: Any, b: Any, out: Any = None) -> ndarray:
    """The product of each element of `a` with each of `b`, as a matrix."""
    return _ufuncs["multiply"].outer(asarray(a).ravel(), asarray(b).ravel(), out=out)


@dispatch("a b")
def tensordot(a: Any, b: Any, axes: Any = 2) -> ndarray:
    """The sum of products over two lists of axes, or over `axes` last ones and first ones."""
    first, second = axes if hasattr(axes, "__len__") else (range(-axes, 0), range(axes))
    return native.tensordot(a, b, several(first), several(second))


@dispatch("a b")
def cross(
    a: Any, b: Any, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: int | None = None
) -> ndarray:
    """The cross products of vectors of length 3."""
    return native.cross(a, b, *((axisa, axisb, axisc) if axis is None else (axis,) * 3))


def _letters(sublist: Any) -> str:
    """Subscripts that are given as numbers, in letters of the same order."""
    letters = string.ascii_uppercase + string.ascii_lowercase
    if not all(one is ... or 0 <= operator.index(one) < len(letters) for one in sublist):
        raise ValueError(f"subscripts must be from 0 to {len(letters) - 1}, unlike {sublist}")
    return "".join("..." if one is ... else letters[one] for one in sublist)


def _subscripts_and_arrays(operands: Any) -> tuple[str, Sequence[Any]]:
    if len(operands) < 2:
        raise ValueError("einsum needs subscripts and at least one operand")
    if isinstance(text := operands[0], (str, bytes)):
        return text if isinstance(text, str) else text.decode(), operands[1:]
    text = ",".join(map(_letters, operands[1::2]))
    return text + ("->" + _letters(operands[-1]) if len(operands) % 2 else ""), operands[:-1:2]


def _search(optimize: Any, count: int) -> tuple[Any, Any, Any]:
    """`optimize` for `count` operands, as the name of a search, its memory limit, and steps."""
    match optimize:
        case None | False:
            return None, None, None
        case True:
            return "greedy", None, None
        case ["einsum_path", *steps]:
            if (left := count - sum(len(step) - 1 for step in steps)) > 1:
                raise RuntimeError(f"the path leaves {left} operands, and not one")
            return None, None, steps
        case [str(name), int(limit) | float(limit)]:
            return _search(name, count)[0], min(int(limit), sys.maxsize), None
        case str(name):
            if count > 2 and name not in ("greedy", "optimal"):
                raise KeyError(f"the searches are 'greedy' and 'optimal', not {name!r}")
            return name, None, None
    raise TypeError(f"optimize must be a bool, a search or a path, not {optimize!r}")


@dispatch("operands")
def einsum_path(
    *operands: Any,
    optimize: bool | Literal["greedy", "optimal"] | Sequence[Any] | None = "greedy",
    einsum_call: bool = False,
) -> tuple[list[Any], str]:
    """A cheap order for the products of an `einsum`, to pass as its `optimize`, and a report.

    `optimize` is "greedy" or "optimal", one of those with the most elements that an intermediate
    result may have, or a path. `einsum_call` is private to NumPy, and must be false.
    """
    if einsum_call:
        raise ValueError("einsum_call must be false; pass the path to einsum as `optimize`")
    text, arrays = _subscripts_and_arrays(operands)
    steps, report = native.einsum_path(text, arrays, *_search(optimize, len(arrays)))
    return ["einsum_path", *map(tuple, steps)], report


def _options(
    operands: Any, /, dtype: Any = None, order: Any = "K", casting: Any = "safe", **others: Any
) -> tuple[Any, Any, Any]:
    """The `dtype`, `order` and `casting` of an `einsum`."""
    if others:
        raise TypeError(f"einsum does not take the keywords {list(others)}")
    if casting not in _CASTINGS:
        raise ValueError(f"casting must be one of {_CASTINGS}, not {casting!r}")
    is_real = dtype is not None and casting == "unsafe" and result_type(dtype).kind in "iuf"
    if is_real and any(asarray(one).dtype.kind == "c" for one in operands):
        warn("Casting complex values to real discards the imaginary part", ComplexWarning)
    if order in ("A", "a"):
        order = "F" if all(asarray(one).flags.f_contiguous for one in operands) else "C"
    return dtype, order, casting


@dispatch("operands out")
def einsum(
    *operands: Any,
    out: Any = None,
    optimize: bool | Literal["greedy", "optimal"] | Sequence[Any] | None = False,
    **kwargs: Any,
) -> Any:
    """Sums of products in Einstein's notation, such as `einsum("ij,jk->ik", a, b)`.

    Each array may instead be followed by a list of numbers, and then all by that of the output.
    `optimize` is as for `einsum_path`; without it, the pair of operands with the smallest product
    is always multiplied first. The keywords are `dtype`; `order`, which is "C", "F", "A" or "K";
    and `casting`, which is "no", "equiv", "safe", "same_kind" or "unsafe".
    """
    text, arrays = _subscripts_and_arrays(operands)
    dtype, order, casting = _options(arrays, **kwargs) if kwargs else (None, None, "safe")
    search, limit, steps = (None,) * 3 if optimize is False else _search(optimize, len(arrays))
    if out is not None:
        return run_into(native.einsum, out, text, arrays, dtype, casting, search, limit, steps)
    sums_dots = optimize and "..." in text and "..." not in text.rpartition("->")[2]
    alone = asarray(arrays[0]) if len(arrays) == 1 and not sums_dots else None
    if alone is not None and (dtype is None or alone.dtype == dtype):
        result = native.einsum_alone(alone, text)
    else:
        result = native.einsum(text, arrays, dtype, casting, search, limit, steps, None)
    return deliver(result if order is None else asarray(result, order=order))
