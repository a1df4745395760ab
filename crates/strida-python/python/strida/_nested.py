"""`nested_iters`: iterators that each walk some axes of the same arrays."""

import itertools
from typing import Any

from ._choices import Casting, Order
from ._dispatch import native
from ._nditer import nditer

# What only the innermost level does, and only to its operands.
_INNER = {"buffered", "external_loop", "grow_inner", "growinner", "delay_bufalloc"}
_INNER_OPERAND = {"aligned", "arraymask", "contig", "nbo", "writemasked"}


def nested_iters(
    op: Any,
    axes: Any,
    flags: Any = None,
    op_flags: Any = None,
    op_dtypes: Any = None,
    order: Order | None = "K",
    casting: Casting = "safe",
    buffersize: int = 0,
) -> tuple[nditer, ...]:
    """An `nditer` for each list in `axes`. Each step of one starts the next again from there."""
    used = [axis for level in axes for axis in level]
    if len(axes) < 2 or len(set(used)) < len(used):
        raise ValueError("axes must have at least two lists, and no axis twice")
    # This one broadcasts the operands, and makes any outputs and copies.
    whole = nditer(op, flags, op_flags, op_dtypes, order, casting)
    operands, shape, levels = whole._operands, whole._shape, []
    arrays = [native.broadcast_to(one.aligned(len(shape)), shape, one.writes) for one in operands]
    for depth, level in enumerate(axes, 1):
        is_last = depth == len(axes)
        kept = {"readonly", "readwrite", "writeonly"} | (_INNER_OPERAND if is_last else set())
        levels.append(
            nditer(
                arrays,
                list(whole._flags if is_last else whole._flags - _INNER),
                [list(one.flags & kept) for one in operands],
                [one.dtype if is_last else None for one in operands],
                order,
                casting,
                [list(level)] * len(arrays),
                buffersize=buffersize,
            )
        )
    for (outer, inner), level in zip(itertools.pairwise(levels), axes, strict=False):
        outer._nested = inner, list(level)
    for one, first in zip(operands, levels[0]._operands, strict=True):
        if one.original is not None:
            first.written, first.original, one.original = one.array, one.original, None
    levels[0].reset()
    return tuple(levels)
