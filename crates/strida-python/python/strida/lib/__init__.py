"""The parts of the namespace that NumPy keeps under `lib`."""

from . import array_utils, format, mixins, npyio, recfunctions, stride_tricks
from ._arrayterator import Arrayterator

__all__ = [
    "Arrayterator",
    "array_utils",
    "format",
    "mixins",
    "npyio",
    "recfunctions",
    "stride_tricks",
]
