"""Bools as the bits of bytes, and back."""

import operator
from typing import Any

from . import _strida
from ._axes import along
from ._choices import BitOrder
from ._dispatch import dispatch, native, same_class
from ._strida import ndarray

__all__ = ["packbits", "unpackbits"]

packbits = dispatch("a")(_strida.packbits)


@dispatch("a")
def unpackbits(
    a: Any, /, axis: Any = None, count: Any = None, bitorder: BitOrder = "big"
) -> ndarray:
    """The bits of bytes. `count` keeps that many or, if it is negative, drops that many."""
    bits = native.unpackbits(a, axis, bitorder)
    if count is not None:
        place, count = (axis or 0) % bits.ndim, operator.index(count)
        extra = count - bits.shape[place]
        if count < -bits.shape[place]:
            raise ValueError(f"cannot drop {-count} bits from {bits.shape[place]}")
        widths = [side for one in range(bits.ndim) for side in (0, max(extra, 0) * (one == place))]
        bits = native.pad(bits[along(place, slice(count))], widths, "constant", None, None, False)
    return same_class(bits, a)
