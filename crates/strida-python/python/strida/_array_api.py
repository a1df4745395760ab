"""What the array API standard asks for besides functions."""

import sys
from typing import Any

from . import _strida
from ._dispatch import check_device
from ._extend import extends
from ._types import isdtype

__array_api_version__ = "2025.12"

_VERSIONS = ("2021.12", "2022.12", "2023.12", "2024.12", __array_api_version__)
_DTYPES = """bool int8 int16 int32 int64 uint8 uint16 uint32 uint64 float32 float64 complex64
    complex128"""


@extends(_strida.ndarray)
class _Namespace:
    def __array_namespace__(self, /, *, api_version: str | None = None) -> Any:
        """The module that has the array API's functions for this array."""
        if api_version is not None and api_version not in _VERSIONS:
            raise ValueError(f'Version "{api_version}" of the Array API Standard is not supported.')
        return sys.modules["strida"]


class __array_namespace_info__:
    """What this implementation of the array API can do, and its devices and dtypes."""

    __module__ = "strida"

    def capabilities(self) -> dict[str, Any]:
        """Which of the standard's optional features there are."""
        return {"boolean indexing": True, "data-dependent shapes": True, "max dimensions": 64}

    def default_device(self) -> str:
        """The only device, "cpu"."""
        return "cpu"

    def devices(self) -> tuple[str, ...]:
        """The devices."""
        return ("cpu",)

    def default_dtypes(self, *, device: Any = None) -> dict[str, Any]:
        """The dtype that each kind has unless another is asked for."""
        check_device(device)
        codes = {
            "real floating": "f8",
            "complex floating": "c16",
            "integral": "i8",
            "indexing": "i8",
        }
        return {kind: _strida.dtype(code) for kind, code in codes.items()}

    def dtypes(self, *, device: Any = None, kind: Any = None) -> dict[str, Any]:
        """The standard's dtypes by name: all, or those of a kind that `isdtype` takes."""
        check_device(device)
        named = {name: _strida.dtype(name) for name in _DTYPES.split()}
        try:
            return {name: x for name, x in named.items() if kind is None or isdtype(x, kind)}
        except ValueError as error:
            raise ValueError(f"unsupported kind: {kind!r}") from error
