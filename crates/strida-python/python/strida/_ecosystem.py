"""The hooks through which Dask, Matplotlib, pandas and PyArrow understand our arrays."""

import functools
import importlib
import sys
from typing import Any

from ._extend import extends
from ._strida import dtype, generic, ndarray


def register_sizeof(sizeof: Any) -> None:
    """Tells Dask how much memory a chunk stands for. It is the entry point `dask.sizeof`."""

    def size(array: Any) -> int:
        # An axis along which the array is broadcast takes no room.
        once = tuple(slice(None if stride else 1) for stride in array.strides)
        return int(array[(*once, ...)].nbytes)

    sizeof.register(ndarray, size)


# A package that is run from its source has no entry points. A worker imports Dask before us.
if hasattr(sys.modules.get("dask.sizeof"), "sizeof"):
    register_sizeof(sys.modules["dask.sizeof"].sizeof)


@functools.cache
def _register_chunks(dask_array: Any) -> None:
    dask_array.register_chunk_type(ndarray)
    dask_array.register_chunk_type(generic)


def introduce_to(taker: Any) -> bool:
    """Whether `taker` is a Dask array, which mixes only with classes that it has been told of."""
    dask_array = sys.modules.get("dask.array")
    is_dask = isinstance(taker, getattr(dask_array, "Array", ()))
    if is_dask:
        _register_chunks(dask_array)
    return is_dask


@extends(ndarray, generic)
class _ForMatplotlib:
    def to_numpy(self) -> Any:
        """NumPy's view of the same memory. Matplotlib converts through this method."""
        return importlib.import_module("numpy").asarray(self)


@extends(ndarray)
class _ForTables:
    def __arrow_array__(self: Any, type: Any = None) -> Any:
        return importlib.import_module("pyarrow").array(self.to_numpy(), type)

    @property
    def __pandas_priority__(self: Any) -> int | None:
        """Takes `frame * table` from pandas, which would see a list of rows and refuse it.

        Other shapes are left to pandas, whose operators such as `+=` cannot give way.
        """
        return 5000 if self.ndim == 2 else None


@extends(generic)
class _ForNumPy:
    @property
    def __array_struct__(self: Any) -> Any:
        """Only a `void` has it, whose dtype the other protocols cannot always describe."""
        return self._array.__array_struct__


@extends(dtype)
class _ForDask:
    # Dask's `result_type` reads this from whatever is not one of NumPy's dtypes.
    dtype = property(lambda self: self)
