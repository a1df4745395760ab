"""Filling `out` without a second array of its size."""

from collections.abc import Callable
from typing import Any

from ._axes import along, normalize_axis_tuple
from ._dispatch import native, value_or, writable
from ._strida import asarray, ndarray

# An output of this many bytes is still computed in one piece, and then copied.
_BLOCK_BYTES = 1 << 20


def run_into(routine: Callable[..., Any], out: Any, *args: Any) -> Any:
    """`out`, after a native routine that takes it as its last argument has filled it."""
    routine(*args, writable(out))
    return out


def summarised_in_halves(
    summary: Callable[..., Any], a: Any, axis: Any, out: Any, keepdims: Any, **options: Any
) -> bool:
    """Calls `summary` for each half of a large `out`, and tells whether it did.

    `a` is cut along an axis that the summary keeps, and so are `where`, `mean` and `weights`.
    """
    if axis is None or type(a) is not ndarray or writable(out).nbytes <= _BLOCK_BYTES:
        return False
    target, keep = writable(out), value_or(keepdims, False)
    reduced = normalize_axis_tuple(axis, a.ndim)
    shown = [one for one in range(a.ndim) if keep or one not in reduced]
    shape = tuple(1 if one in reduced else a.shape[one] for one in shown)
    # Quantiles have axes of their own before those.
    leading = asarray(options.get("q", 0)).ndim
    if target.shape[leading:] != shape or max(shape, default=0) < 2:
        return False
    cut = {
        name: asarray(value)
        for name, value in options.items()
        if name in ("where", "mean", "weights") and hasattr(value, "__len__")
    }
    if any(native.may_share_memory(one, target) for one in (a, *cut.values())):
        return False
    if "weights" in cut and cut["weights"].shape != a.shape:
        del cut["weights"]
    cut = {name: native.broadcast_to(value, a.shape, False) for name, value in cut.items()}
    place = next(place for place, length in enumerate(shape) if length > 1)
    for half in (slice(shape[place] // 2), slice(shape[place] // 2, None)):
        index, part = along(shown[place], half), target[along(leading + place, half)]
        parts = {name: value[index] for name, value in cut.items()}
        summary(a[index], axis=axis, out=part, keepdims=keep, **options | parts)
    return True
