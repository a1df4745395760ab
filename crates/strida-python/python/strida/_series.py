"""Routines that see a lane as the samples of a function: differences, integrals and filters."""

import math
import operator
from typing import Any

from ._axes import normalize_axis_index, normalize_axis_tuple
from ._choices import ConvolveMode
from ._dispatch import deliver, dispatch, native, same_class
from ._overloads import like_first
from ._strida import asanyarray, asarray, ndarray
from ._ufunc import _NoValue

__all__ = [
    "bartlett",
    "blackman",
    "convolve",
    "correlate",
    "diff",
    "ediff1d",
    "gradient",
    "hamming",
    "hanning",
    "interp",
    "kaiser",
    "trapezoid",
    "unwrap",
]

_MODES = ("valid", "same", "full")


@dispatch("a prepend append")
def diff(
    a: Any, n: int = 1, axis: int = -1, prepend: Any = _NoValue, append: Any = _NoValue
) -> ndarray:
    """The differences of neighbours along an axis, taken `n` times."""
    if n == 0:
        return a
    a = asanyarray(a)
    if a.ndim and n > 0:
        axis = normalize_axis_index(axis, a.ndim)
    ends = (None if end is _NoValue else asarray(end) for end in (prepend, append))
    return same_class(native.diff(a, n, axis, *ends), a)


@dispatch("ary to_end to_begin")
def ediff1d(ary: Any, to_end: Any = None, to_begin: Any = None) -> ndarray:
    """The differences of neighbours in the flattened array, between optional ends."""
    return same_class(native.ediff1d(ary, to_begin, to_end), ary)


@dispatch("f varargs")
def gradient(f: Any, *varargs: Any, axis: Any = None, edge_order: int = 1) -> Any:
    """The derivatives along some axes, by default all.

    The spacing is one step for all axes, or for each a step or the coordinates of its samples.
    """
    f = asanyarray(f)
    axes = range(f.ndim) if axis is None else normalize_axis_tuple(axis, f.ndim)
    spacings = [_step_or_coordinates(one) for one in varargs] or [(1.0, None)]
    if len(spacings) == 1 and spacings[0][1] is None:
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient was given {len(varargs)} spacings for {len(axes)} axes")
    slopes = [
        same_class(native.gradient(f, one, *spacings[at], edge_order), f)
        for at, one in enumerate(axes)
    ]
    return slopes[0] if len(slopes) == 1 else tuple(slopes)


def _step_or_coordinates(spacing: Any) -> tuple[Any, Any]:
    if spacing is None:
        raise TypeError("a spacing must be a step or coordinates, not None")
    return (None, spacing) if asarray(spacing).ndim else (spacing, None)


@dispatch("y x")
def trapezoid(y: Any, x: Any = None, dx: Any = 1.0, axis: int = -1) -> Any:
    """The area under the straight lines that join samples at `x`, or else `dx` apart."""
    return deliver(native.trapezoid(y, axis, dx, x), None, y, x)


@dispatch("p")
def unwrap(p: Any, discont: Any = None, axis: int = -1, *, period: Any = math.tau) -> ndarray:
    """Phases with whole periods added, so that neighbours are at most half of one apart."""
    return native.unwrap(p, axis, _number(period), discont)


def _mode(mode: Any) -> Any:
    if isinstance(mode, (str, bytes)):
        return mode
    if not 0 <= operator.index(mode) < len(_MODES):
        raise ValueError(f"mode must be one of {_MODES}, or its position, not {mode}")
    return _MODES[mode]


@dispatch("a v")
def convolve(a: Any, v: Any, mode: ConvolveMode = "full") -> ndarray:
    """The convolution of two vectors."""
    return native.convolve(a, v, _mode(mode))


@dispatch("a v")
def correlate(a: Any, v: Any, mode: ConvolveMode = "valid") -> ndarray:
    """The cross-correlation of two vectors, the second of them conjugated."""
    return native.correlate(a, v, _mode(mode))


def _length(count: Any) -> int:
    if count != int(count):
        raise ValueError(f"a window has a whole number of samples, not {count}")
    return int(count)


def bartlett(M: Any) -> ndarray:
    """A triangular window of `M` samples."""
    return native.bartlett(_length(M))


def blackman(M: Any) -> ndarray:
    """The Blackman window of `M` samples."""
    return native.blackman(_length(M))


def hamming(M: Any) -> ndarray:
    """The Hamming window of `M` samples."""
    return native.hamming(_length(M))


def hanning(M: Any) -> ndarray:
    """The Hann window of `M` samples."""
    return native.hanning(_length(M))


def kaiser(M: Any, beta: Any) -> ndarray:
    """The Kaiser window of `M` samples, which narrows as `beta` grows."""
    return native.kaiser(_length(M), beta)


def _number(value: Any) -> Any:
    return None if value is None else asarray(value).item()


@like_first
@dispatch("x xp fp")
def interp(
    x: Any, xp: Any, fp: Any, left: Any = None, right: Any = None, period: Any = None
) -> Any:
    """The values at `x` of the straight lines through the points (`xp`, `fp`)."""
    return deliver(native.interp(x, xp, fp, _number(left), _number(right), period))
