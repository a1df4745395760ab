"""The functions that make arrays and need more than a shape."""

import enum
import operator
from typing import Any

from . import _strida
from ._choices import Device
from ._dispatch import check_device, dispatch
from ._protocols import create_like
from ._strida import ndarray


class _CopyMode(enum.Enum):
    """NumPy's older spelling of `copy=True`, `False` and `None`."""

    ALWAYS = True
    NEVER = False
    IF_NEEDED = 2

    def __bool__(self) -> bool:
        if self is IF_NEEDED:
            raise ValueError(f"{self} is neither True nor False")
        return bool(self.value)


IF_NEEDED = _CopyMode.IF_NEEDED


full = _strida.full
empty_like = dispatch("prototype")(_strida.empty_like)
zeros_like = dispatch("a")(_strida.zeros_like)
ones_like = dispatch("a")(_strida.ones_like)
full_like = dispatch("a")(_strida.full_like)


def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = None,
    dtype: Any = None,
    *,
    device: Device | None = None,
    like: Any = None,
) -> ndarray:
    """The values from `start`, by default 0, up to and without `stop`, in steps of `step`."""
    if like is not None:
        bounds = tuple(bound for bound in (start, stop, step) if bound is not None)
        return create_like("arange", like, bounds, {"dtype": dtype})
    if device is not None:
        check_device(device)
    if stop is None and start is None:
        raise TypeError("arange() requires stop to be specified.")
    if stop is None or start is None:
        start, stop = 0, start if stop is None else stop
    return _strida._arange(start, stop, 1 if step is None else step, dtype)


def fromiter(iter: Any, dtype: Any, count: int = -1, *, like: Any = None) -> ndarray:
    """An array of the first `count` values of an iterable, by default all."""
    if like is not None and type(like) is not ndarray:
        return create_like("fromiter", like, (iter, dtype, count), {})
    kind, count = _strida.dtype(dtype), operator.index(count)
    if kind.itemsize == 0 and kind.base.names is None:
        raise ValueError("Must specify length when using variable-size data-type.")
    wanted = count if count >= 0 else None
    return _strida._from_iterator(iter, kind, wanted, operator.length_hint(iter))
