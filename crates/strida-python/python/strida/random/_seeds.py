"""Seeds: integers of any size, mixed into the states of bit generators."""

import abc
import operator
import os
from collections.abc import Iterable
from typing import Any, Self

from .. import _core as np
from .._dispatch import native
from .._strida import ndarray

_LEAST_POOL = 4


def split(number: int, bits: int, count: int) -> list[int]:
    """The lowest `count` words of `number`, lowest first."""
    return [number >> (bits * place) & ((1 << bits) - 1) for place in range(count)]


def _words(numbers: Iterable[Any]) -> list[int]:
    words = []
    for given in numbers:
        if isinstance(given, str):
            number = int(given, 16 if given.startswith("0x") else 10)
        elif hasattr(given, "__index__") and not hasattr(given, "__len__"):
            number = operator.index(given)
        else:
            raise TypeError(f"a seed is an integer or a flat sequence of them, not {given!r}")
        if number < 0:
            raise ValueError(f"a seed cannot be negative, as {number} is")
        words += split(number, 32, max(1, -(-number.bit_length() // 32)))
    return words


def child_count(n_children: int) -> int:
    if operator.index(n_children) < 0:
        raise ValueError(f"n_children must be non-negative, not {n_children}")
    return operator.index(n_children)


class ISeedSequence(abc.ABC):
    """What a bit generator can be seeded from."""

    @abc.abstractmethod
    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> ndarray:
        """An array of well-mixed words, of uint32 or uint64."""


class ISpawnableSeedSequence(ISeedSequence):
    """A seed from which independent ones can be made."""

    @abc.abstractmethod
    def spawn(self, n_children: int) -> list[Self]:
        """Seeds that are independent of this one, of each other and of those spawned before."""


class SeedlessSeedSequence(ISpawnableSeedSequence):
    """The seed of a bit generator that needs none."""

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> ndarray:
        raise NotImplementedError("a seedless sequence has no state to give")

    def spawn(self, n_children: int) -> list[Self]:
        return [self] * child_count(n_children)


class SeedSequence(ISpawnableSeedSequence):
    """Mixes an integer, or a sequence of them, into states. With none, it asks the system."""

    __module__ = "strida.random"

    def __init__(
        self,
        entropy: Any = None,
        *,
        spawn_key: Iterable[int] = (),
        pool_size: int = _LEAST_POOL,
        n_children_spawned: int = 0,
    ) -> None:
        if pool_size < _LEAST_POOL:
            raise ValueError(f"the pool must have at least {_LEAST_POOL} words, not {pool_size}")
        if isinstance(entropy, (str, bytes, dict, set)):
            raise TypeError(f"a seed is an integer or a sequence of them, not {entropy!r}")
        self.entropy = int.from_bytes(os.urandom(4 * pool_size)) if entropy is None else entropy
        self.spawn_key = tuple(spawn_key)
        self.pool_size = pool_size
        self.n_children_spawned = n_children_spawned
        numbers: Any = self.entropy if hasattr(self.entropy, "__len__") else [self.entropy]
        self._parts = _words(numbers), _words(self.spawn_key), pool_size

    @property
    def pool(self) -> Any:
        """The mixed entropy."""
        return native.expand_seed(*self._parts, 0)[0]

    @property
    def state(self) -> dict[str, Any]:
        """The arguments that make this sequence again."""
        names = "entropy", "spawn_key", "pool_size", "n_children_spawned"
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        usual = {"spawn_key": (), "pool_size": _LEAST_POOL, "n_children_spawned": 0}
        shown = ["entropy", *(name for name in usual if getattr(self, name) != usual[name])]
        lines = "".join(f"    {name}={getattr(self, name)!r},\n" for name in shown)
        return f"{type(self).__name__}(\n{lines})"

    def __getstate__(self) -> dict[str, Any]:
        return self.state

    def __setstate__(self, state: dict[str, Any]) -> None:
        SeedSequence.__init__(self, **state)

    def generate_state(self, n_words: int, dtype: Any = np.uint32) -> ndarray:
        """An array of well-mixed words, of uint32 or uint64."""
        dtype = np.dtype(dtype)
        if dtype not in (np.uint32, np.uint64):
            raise ValueError(f"a state is of uint32 or uint64, not {dtype}")
        _, words = native.expand_seed(*self._parts, n_words * (dtype.itemsize // 4))
        return words.astype("<u4", copy=False).view(dtype.newbyteorder("<")).astype(dtype)

    def spawn(self, n_children: int) -> list[Self]:
        """Sequences that are independent of this one, of each other and of those spawned before."""
        first = self.n_children_spawned
        self.n_children_spawned += child_count(n_children)
        return [
            type(self)(self.entropy, spawn_key=(*self.spawn_key, number), pool_size=self.pool_size)
            for number in range(first, first + n_children)
        ]
