"""Discrete Fourier transforms.

`n` or `s` is the number of points, to which the input is cut short or padded with zeros. `norm`
names the direction that is divided by that number: "backward", "forward", or "ortho" for both by
its root.
"""

import operator
from typing import Any, Literal

from ._axes import axes_or_all
from ._choices import Device, spell_out
from ._dispatch import check_device, dispatch, native, warn, writable
from ._strida import asarray, generic, ndarray

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

_Norm = Literal["backward", "ortho", "forward"] | None

_transform = dispatch("a out", __name__)


def _run(name: str, a: Any, n: Any, s: Any, axes: Any, norm: Any, out: Any) -> Any:
    if not (norm is None or isinstance(norm, str)):
        raise ValueError(f"norm must be 'backward', 'ortho' or 'forward', not {norm!r}")
    if out is None:
        return native.fft(name, a, n, s, axes, norm, None)
    native.fft(name, a, n, s, axes, norm, writable(out))
    return out


def _along_one(name: str, a: Any, n: Any, axis: Any, norm: Any, out: Any) -> Any:
    return _run(name, a, n, None, operator.index(axis), norm, out)


def _along_several(name: str, a: Any, s: Any, axes: Any, norm: Any, out: Any) -> Any:
    axes = None if axes is None else tuple(axes)
    if s is not None:
        s = list(s)
        # Programs filter these warnings by NumPy's phrases in them.
        if axes is None:
            warn("`axes` should not be `None` if `s` is given; name the axes", DeprecationWarning)
        if any(n is None for n in s):
            warn("give no array containing `None` values to `s`; use -1", DeprecationWarning)
            if name == "irfft" and s[-1] is None:
                a = asarray(a)
                s[-1] = 2 * (a.shape[axes[-1] if axes else -1] - 1)
            s = [-1 if n is None else n for n in s]
    return _run(name, a, None, s, axes, norm, out)


@_transform
def fft(a: Any, n: Any = None, axis: Any = -1, norm: _Norm = None, out: Any = None) -> ndarray:
    """The discrete Fourier transform along an axis."""
    return _along_one("fft", a, n, axis, norm, out)


@_transform
def ifft(a: Any, n: Any = None, axis: Any = -1, norm: _Norm = None, out: Any = None) -> ndarray:
    """The inverse of `fft`."""
    return _along_one("ifft", a, n, axis, norm, out)


@_transform
def rfft(a: Any, n: Any = None, axis: Any = -1, norm: _Norm = None, out: Any = None) -> ndarray:
    """The transform of real numbers: the `n // 2 + 1` terms whose frequencies are not negative."""
    return _along_one("rfft", a, n, axis, norm, out)


@_transform
def irfft(a: Any, n: Any = None, axis: Any = -1, norm: _Norm = None, out: Any = None) -> ndarray:
    """The inverse of `rfft`, to `n` points. By default their number is even."""
    return _along_one("irfft", a, n, axis, norm, out)


@_transform
def hfft(a: Any, n: Any = None, axis: Any = -1, norm: _Norm = None, out: Any = None) -> ndarray:
    """The real transform of a signal with Hermitian symmetry, from its first half."""
    return _along_one("hfft", a, n, axis, norm, out)


@_transform
def ihfft(a: Any, n: Any = None, axis: Any = -1, norm: _Norm = None, out: Any = None) -> ndarray:
    """The inverse of `hfft`."""
    return _along_one("ihfft", a, n, axis, norm, out)


@_transform
def fftn(a: Any, s: Any = None, axes: Any = None, norm: _Norm = None, out: Any = None) -> ndarray:
    """The transform along several axes, by default all."""
    return _along_several("fft", a, s, axes, norm, out)


@_transform
def fft2(
    a: Any, s: Any = None, axes: Any = (-2, -1), norm: _Norm = None, out: Any = None
) -> ndarray:
    """`fftn`, by default along the last two axes."""
    return _along_several("fft", a, s, axes, norm, out)


@_transform
def ifftn(a: Any, s: Any = None, axes: Any = None, norm: _Norm = None, out: Any = None) -> ndarray:
    """The inverse of `fftn`."""
    return _along_several("ifft", a, s, axes, norm, out)


@_transform
def ifft2(
    a: Any, s: Any = None, axes: Any = (-2, -1), norm: _Norm = None, out: Any = None
) -> ndarray:
    """`ifftn`, by default along the last two axes."""
    return _along_several("ifft", a, s, axes, norm, out)


@_transform
def rfftn(a: Any, s: Any = None, axes: Any = None, norm: _Norm = None, out: Any = None) -> ndarray:
    """`rfft` along the last of the axes, and then `fft` along the others."""
    return _along_several("rfft", a, s, axes, norm, out)


@_transform
def rfft2(
    a: Any, s: Any = None, axes: Any = (-2, -1), norm: _Norm = None, out: Any = None
) -> ndarray:
    """`rfftn`, by default along the last two axes."""
    return _along_several("rfft", a, s, axes, norm, out)


@_transform
def irfftn(a: Any, s: Any = None, axes: Any = None, norm: _Norm = None, out: Any = None) -> ndarray:
    """The inverse of `rfftn`."""
    return _along_several("irfft", a, s, axes, norm, out)


@_transform
def irfft2(
    a: Any, s: Any = None, axes: Any = (-2, -1), norm: _Norm = None, out: Any = None
) -> ndarray:
    """`irfftn`, by default along the last two axes."""
    return _along_several("irfft", a, s, axes, norm, out)


def _frequencies(routine: Any, n: Any, d: Any, device: Any) -> Any:
    check_device(device)
    if not hasattr(n, "__index__"):
        raise ValueError(f"n must be an integer, not {n!r}")
    if isinstance(d, (int, float)) and not isinstance(d, generic) and operator.index(n) * d == 0:
        raise ZeroDivisionError("the samples span no time")
    return routine(n, d)


def fftfreq(n: Any, d: Any = 1.0, device: Device | None = None) -> ndarray:
    """The frequency of each term of the `fft` of `n` samples that are `d` apart."""
    return _frequencies(native.fftfreq, n, d, device)


def rfftfreq(n: Any, d: Any = 1.0, device: Device | None = None) -> ndarray:
    """The frequency of each term of the `rfft` of `n` samples that are `d` apart."""
    return _frequencies(native.rfftfreq, n, d, device)


@dispatch("x", __name__)
def fftshift(x: Any, axes: Any = None) -> ndarray:
    """A copy with the term of frequency zero moved to the middle of some axes, by default all."""
    return native.fftshift(x, axes_or_all(axes))


@dispatch("x", __name__)
def ifftshift(x: Any, axes: Any = None) -> ndarray:
    """The inverse of `fftshift`. They differ for odd lengths."""
    return native.ifftshift(x, axes_or_all(axes))


spell_out(globals())
