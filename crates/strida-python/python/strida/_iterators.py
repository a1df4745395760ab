"""Iterating over positions, and over arrays that broadcast together."""

import itertools
import math
import operator
from collections.abc import Iterator
from typing import Any

from ._dispatch import native
from ._strida import asarray

__all__ = ["broadcast", "ndenumerate", "ndindex"]

_MOST_ARRAYS = 64


class ndindex:
    """Every index of a shape, in C order."""

    def __init__(self, *shape: Any) -> None:
        lengths = shape[0] if len(shape) == 1 and isinstance(shape[0], tuple) else shape
        if any(operator.index(length) < 0 for length in lengths):
            raise ValueError("negative dimensions are not allowed")
        self._indices = itertools.product(*map(range, lengths))

    def __iter__(self) -> Iterator[tuple[int, ...]]:
        return self

    def __next__(self) -> tuple[int, ...]:
        return next(self._indices)


class ndenumerate:
    """Every index of an array with its element, in C order."""

    def __init__(self, arr: Any) -> None:
        self.iter = asarray(arr).flat

    def __iter__(self) -> Iterator[tuple[tuple[int, ...], Any]]:
        return self

    def __next__(self) -> tuple[tuple[int, ...], Any]:
        return self.iter.coords, next(self.iter)


class broadcast:
    """The elements of arrays that broadcast together, as tuples, in C order."""

    def __init__(self, *arrays: Any) -> None:
        groups = (a._arrays if isinstance(a, broadcast) else [asarray(a)] for a in arrays)
        self._arrays: list[Any] = [array for group in groups for array in group]
        if len(self._arrays) > _MOST_ARRAYS:
            raise ValueError(f"Need at least 0 and at most {_MOST_ARRAYS} array objects.")
        self.shape: tuple[int, ...] = native.broadcast_shapes([a.shape for a in self._arrays])
        self.ndim = self.nd = len(self.shape)
        self.size, self.numiter = math.prod(self.shape), len(self._arrays)
        self.reset()

    def reset(self, /) -> None:
        """Starts again."""
        self.index = 0
        self.iters = tuple(
            (a if a.shape == self.shape else native.broadcast_to(a, self.shape, True)).flat
            for a in self._arrays
        )

    def __iter__(self) -> Iterator[tuple[Any, ...]]:
        return self

    def __next__(self) -> tuple[Any, ...]:
        if self.index >= self.size:
            raise StopIteration
        self.index += 1
        return tuple([next(elements) for elements in self.iters])
