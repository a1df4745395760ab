"""Exchanging arrays through DLPack."""

from typing import Any

from . import _strida
from ._choices import Device
from ._dispatch import check_device
from ._extend import extends
from ._strida import ndarray

_CPU = (1, 0)


def from_dlpack(x: Any, /, *, device: Device | None = None, copy: bool | None = None) -> ndarray:
    """An array over the memory of any object that has `__dlpack__`."""
    check_device(device)
    try:
        capsule = x.__dlpack__(dl_device=device and _CPU, copy=copy, max_version=(1, 0))
    except TypeError:
        if device is not None or copy is not None:
            raise
        capsule = x.__dlpack__()
    return _strida._from_dlpack(capsule)


@extends(_strida.ndarray)
class _DLPack:
    def __dlpack__(
        self: Any,
        *,
        stream: Any = None,
        max_version: Any = None,
        dl_device: Any = None,
        copy: bool | None = None,
    ) -> Any:
        if stream is not None:
            raise ValueError("strida only supports stream=None.")
        if not isinstance(max_version, tuple | None) or not isinstance(dl_device, tuple | None):
            raise TypeError("max_version and dl_device must each be None or a tuple")
        if dl_device not in (None, _CPU):
            raise BufferError("unsupported device requested")
        source = _strida.array(self, copy=copy)
        return _strida._to_dlpack(source, bool(max_version and max_version[0] >= 1), bool(copy))

    def __dlpack_device__(self) -> tuple[int, int]:
        return _CPU
