"""The bit generators, and the classes of their seeds.

The native side keeps a state as a list of words. Each class lays those out as NumPy's `state`.
"""

import math
import operator
import threading
from typing import Any, Self

from .. import _core as np
from .._dispatch import native
from .._shape import broadcast_shapes
from ._seeds import ISeedSequence as ISeedSequence
from ._seeds import ISpawnableSeedSequence as ISpawnableSeedSequence
from ._seeds import SeedlessSeedSequence as SeedlessSeedSequence
from ._seeds import SeedSequence, child_count, split

__all__ = ["MT19937", "PCG64", "PCG64DXSM", "SFC64", "BitGenerator", "Philox", "SeedSequence"]

# A field is the keys that lead to it, its number of words, and its dtype if it is an array.
_Field = tuple[str, int, str | None]
_HALF_WORD: list[_Field] = [("has_uint32", 1, None), ("uinteger", 1, None)]


def _integer_words(value: Any, count: int, name: str) -> list[int]:
    if not 0 <= (number := int(value)) < 1 << 64 * count:
        raise ValueError(f"{name} must be from 0 to 2**{64 * count} - 1, not {number}")
    return split(number, 64, count)


class BitGenerator:
    """A source of random bits. This is the base of the five that can be made."""

    __module__ = "strida.random"
    _algorithm: str
    _fields: list[_Field]
    _seed_dtype = "u8"

    def __init__(self, seed: Any = None) -> None:
        if not hasattr(self, "_algorithm"):
            raise NotImplementedError("BitGenerator is only a base class; make a PCG64 or the like")
        self._lock = threading.RLock()
        self._source = native.Source(self._algorithm, self._lock)
        self._seed_seq: Any = seed if hasattr(seed, "generate_state") else SeedSequence(seed)
        self._seed_from(self._seed_seq)

    def _seed_from(self, seed: Any) -> None:
        dtype = np.dtype(self._seed_dtype)
        state = seed.generate_state(4 * self._source.seed_words() // dtype.itemsize, dtype.type)
        words = np.asarray(state).astype(dtype.newbyteorder("<")).view("<u4")
        self._source.seed(words.tolist())

    @property
    def lock(self) -> threading.RLock:
        """The lock that each draw takes. Hold it to keep other threads out of a series of draws."""
        return self._lock

    @property
    def seed_seq(self) -> Any:
        """The sequence that this was seeded from, if any."""
        return self._seed_seq

    @property
    def state(self) -> Any:
        """The whole state, as a dictionary that can be assigned back."""
        state: dict[str, Any] = {"bit_generator": type(self).__name__}
        words = self._source.state
        for path, count, dtype in self._fields:
            own, words = words[:count], words[count:]
            group, _, name = path.rpartition(".")
            (state.setdefault(group, {}) if group else state)[name] = (
                np.array(own, dtype) if dtype else sum(n << 64 * i for i, n in enumerate(own))
            )
        return state

    @state.setter
    def state(self, state: Any) -> None:
        self._source.state = self._state_words(state)

    def _state_words(self, state: Any) -> list[int]:
        if not isinstance(state, dict):
            raise TypeError(f"state must be a dict, not {type(state).__name__}")
        if (given := state.get("bit_generator")) != type(self).__name__:
            raise ValueError(f"state must be for a {type(self).__name__}, not for {given!r}")
        words = []
        for path, count, dtype in self._fields:
            group, _, name = path.rpartition(".")
            value = (state[group] if group else state)[name]
            if dtype:
                words += [int(value[place]) for place in range(count)]
            else:
                words += _integer_words(value, count, name)
        return words

    def __getstate__(self) -> tuple[Any, Any]:
        return self.state, self._seed_seq

    def __setstate__(self, state: Any) -> None:
        self.state, self._seed_seq = (state, self._seed_seq) if isinstance(state, dict) else state

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (), self.__getstate__()

    def spawn(self, n_children: int) -> list[Self]:
        """Bit generators of this class with independent streams."""
        count = child_count(n_children)
        if not hasattr(self._seed_seq, "spawn"):
            raise TypeError("The underlying SeedSequence is missing, or cannot spawn")
        return [type(self)(seed) for seed in self._seed_seq.spawn(count)]

    def random_raw(self, size: Any = None, output: bool = True) -> Any:
        """The algorithm's own outputs, as uint64. Without `output`, they are only skipped."""
        if output:
            return self._source.random_raw(size)
        count = 1 if size is None else math.prod(broadcast_shapes(size))
        with self._lock:
            for done in range(0, count, 1 << 16):
                self._source.random_raw(min(count - done, 1 << 16))
        return None


class _Jumping(BitGenerator):
    def jumped(self, jumps: int = 1) -> Self:
        """A copy that is so many jumps further on, each too long for a program to catch up with."""
        copy = type(self)()
        copy._source.state = self._source.state
        copy._source.jump(int(jumps) % (1 << 128))
        return copy


class _Congruential(_Jumping):
    _fields = [("state.state", 2, None), ("state.inc", 2, None), *_HALF_WORD]

    def advance(self, delta: int) -> Self:
        """Skips `delta` words, or goes back if that is negative."""
        self._source.advance(operator.index(delta) % (1 << 128))
        return self


class PCG64(_Congruential):
    """O'Neill's permuted congruential generator, the default."""

    __module__ = "strida.random"
    _algorithm = "PCG64"


class PCG64DXSM(_Congruential):
    """A PCG64 whose stronger output suits a very large number of parallel streams."""

    __module__ = "strida.random"
    _algorithm = "PCG64DXSM"


class MT19937(_Jumping):
    """The Mersenne Twister, which `RandomState` uses."""

    __module__ = "strida.random"
    _algorithm = "MT19937"
    _fields = [("state.key", 624, "u4"), ("state.pos", 1, None)]
    _seed_dtype = "u4"

    def jumped(self, jumps: int = 1) -> Self:
        """A copy that is `jumps * 2**128` draws further on."""
        return super().jumped(max(operator.index(jumps), 0))

    def _state_words(self, state: Any) -> list[int]:
        if isinstance(state, tuple):
            if len(state) not in (3, 5) or state[0] != "MT19937":
                raise ValueError("a state that is a tuple must be one that get_state() gave")
            state = {"bit_generator": state[0], "state": {"key": state[1], "pos": state[2]}}
        return super()._state_words(state)

    def _legacy_seeding(self, seed: Any) -> None:
        if seed is None:
            self._seed_from(SeedSequence())
        else:
            if hasattr(seed, "squeeze"):
                seed = seed.squeeze()
            if is_list := not hasattr(seed, "__index__") or getattr(seed, "ndim", 0) > 0:
                array = np.asarray(seed)
                words = array.astype(np.int64, casting="safe").tolist() if array.size else []
                if array.ndim != 1:
                    raise ValueError(f"a seed must have 1 dimension, not {array.ndim}")
            else:
                words = [operator.index(seed)]
            if not all(0 <= word < 1 << 32 for word in words):
                raise ValueError("Seed must be between 0 and 2**32 - 1")
            self._source.seed_legacy(words, is_list)
        self._seed_seq = None


def _philox_words(value: Any, count: int, name: str) -> list[int]:
    array = np.asarray(value)
    if array.ndim == 0:
        return _integer_words(value, count, name)
    if array.shape != (count,):
        raise ValueError(f"{name} must have {count} elements, not the shape {array.shape}")
    return [int(word) % (1 << 64) for word in value]


class Philox(_Jumping):
    """A cipher run on a counter. In place of a seed it takes a `key`, each a stream of its own."""

    __module__ = "strida.random"
    _algorithm = "Philox"
    _fields = [
        ("state.counter", 4, "u8"),
        ("state.key", 2, "u8"),
        ("buffer", 4, "u8"),
        ("buffer_pos", 1, None),
        *_HALF_WORD,
    ]

    def __init__(self, seed: Any = None, counter: Any = None, key: Any = None) -> None:
        if seed is not None and key is not None:
            raise ValueError("Philox takes a seed or a key, not both")
        super().__init__(seed)
        if key is None:
            key = self.state["state"]["key"]
        else:
            self._seed_seq = None
        counter = _philox_words(0 if counter is None else counter, 4, "counter")
        self._source.seed_philox(_philox_words(key, 2, "key"), counter)

    def advance(self, delta: int) -> Self:
        """Skips `delta` blocks of four words, or goes back if that is negative."""
        blocks, jumps = split(operator.index(delta), 128, 2)
        with self._lock:
            self._source.advance(blocks)
            self._source.jump(jumps)
        return self


class SFC64(BitGenerator):
    """Doty-Humphrey's Small Fast Chaotic generator."""

    __module__ = "strida.random"
    _algorithm = "SFC64"
    _fields = [("state.state", 4, "u8"), *_HALF_WORD]
