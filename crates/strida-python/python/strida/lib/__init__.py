"""The parts of the namespace that NumPy keeps under `lib`."""

from . import array_utils, format, mixins, npyio, recfunctions, stride_tricks

__all__ = ["array_utils", "format", "mixins", "npyio", "recfunctions", "stride_tricks"]
