"""`RandomState`, whose streams NumPy has frozen."""

import warnings
from typing import Any, Literal, SupportsIndex, overload

from .. import _core as np
from .._overloads import size_at_0, size_at_1, size_at_2
from .._strida import ndarray
from ._sampler import Sampler, checked_bit_generator
from .bit_generator import MT19937, BitGenerator


class RandomState(Sampler):
    """The legacy generator. It takes what `seed` takes, or a bit generator."""

    __module__ = "strida.random"

    def __init__(self, seed: Any = None) -> None:
        if isinstance(seed, (BitGenerator, type)):
            self._attach(seed)
        else:
            self._attach(MT19937())
            if seed is not None:
                self.seed(seed)

    def _attach(self, bit_generator: Any) -> None:
        self._bit_generator = checked_bit_generator(bit_generator)
        self._source = bit_generator._source.legacy()

    def __getstate__(self) -> Any:
        return self.get_state(legacy=False)

    def __setstate__(self, state: Any) -> None:
        self.set_state(state)

    def __reduce__(self) -> tuple[Any, ...]:
        return RandomState, (self._bit_generator,), self.__getstate__()

    def seed(self, seed: Any = None) -> None:
        """Starts again from an integer below 2**32, a list of them, or the system's entropy."""
        if not isinstance(bits := self._bit_generator, MT19937):
            raise TypeError(f"only an MT19937 can be seeded again, not a {type(bits).__name__}")
        with bits.lock:
            bits._legacy_seeding(seed)
            self._source.spare_normal = None

    def get_state(self, legacy: bool = True) -> Any:
        """The state, as a dictionary or, with `legacy` and an MT19937, as a tuple."""
        with self._bit_generator.lock:
            state, spare = self._bit_generator.state, self._source.spare_normal
        state |= {"has_gauss": int(spare is not None), "gauss": 0.0 if spare is None else spare}
        if legacy and state["bit_generator"] == "MT19937":
            return "MT19937", *state["state"].values(), state["has_gauss"], state["gauss"]
        if legacy:
            message = "only the state of an MT19937 can be a tuple; pass legacy=False"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
        return state

    def set_state(self, state: Any) -> None:
        """Restores what `get_state` gave."""
        if isinstance(state, (tuple, list)):
            if state[0] != "MT19937":
                raise ValueError(f"a state that is a tuple is of an MT19937, not of {state[0]!r}")
            spare = {"has_gauss": state[3], "gauss": state[4]} if len(state) > 3 else {}
            state = {"bit_generator": state[0], "state": {"key": state[1], "pos": state[2]}} | spare
        if not isinstance(state, dict):
            raise TypeError(f"state must be a dict or a tuple, not {type(state).__name__}")
        if not {"bit_generator", "state"} <= state.keys():
            raise ValueError("a state needs the keys 'bit_generator' and 'state'")
        normal = float(state.get("gauss", 0.0)) if state.get("has_gauss") else None
        with self._bit_generator.lock:
            self._bit_generator.state = state
            self._source.spare_normal = normal

    @size_at_0
    def random_sample(self, size: Any = None) -> Any:
        """Uniform values from 0 up to, but not including, 1."""
        return self._source.draw("random", (), size)

    random = random_sample

    @overload
    def rand(self) -> float: ...
    @overload
    def rand(self, length: SupportsIndex, /, *args: SupportsIndex) -> ndarray: ...
    def rand(self, *args: SupportsIndex) -> Any:
        """As `random_sample`, with the lengths of the axes as the arguments."""
        return self._source.draw("random", (), args or None)

    @overload
    def randn(self) -> float: ...
    @overload
    def randn(self, length: SupportsIndex, /, *args: SupportsIndex) -> ndarray: ...
    def randn(self, *args: SupportsIndex) -> Any:
        """As `standard_normal`, with the lengths of the axes as the arguments."""
        return self._source.draw("standard_normal", (), args or None)

    @size_at_0
    def standard_normal(self, size: Any = None) -> Any:
        """Normal values with mean 0 and standard deviation 1."""
        return self._source.draw("standard_normal", (), size)

    @size_at_0
    def standard_exponential(self, size: Any = None) -> Any:
        """Exponential values with mean 1."""
        return self._source.draw("standard_exponential", (), size)

    @size_at_1
    def standard_gamma(self, shape: Any, size: Any = None) -> Any:
        """Gamma values with scale 1."""
        return self._source.draw("standard_gamma", (shape,), size)

    @size_at_2
    def randint(self, low: Any, high: Any = None, size: Any = None, dtype: Any = int) -> Any:
        """Uniform integers from `low` up to `high`, or from 0 up to `low`."""
        if dtype is not int and not np.dtype(dtype).isnative:
            message = "a dtype with a non-native byteorder is not supported; the result is native"
            warnings.warn(message, DeprecationWarning, stacklevel=2)
            dtype = np.dtype(dtype).newbyteorder()
        return self._integers(low, high, size, dtype, False)

    @size_at_2
    def random_integers(self, low: Any, high: Any = None, size: Any = None) -> Any:
        """Uniform integers from `low` to `high` inclusive, or from 1 to `low`. It is deprecated."""
        if high is None:
            low, high = 1, low
        message = f"random_integers is deprecated; call randint({low}, {high} + 1)"
        warnings.warn(message, DeprecationWarning, stacklevel=2)
        return self._integers(low, int(high), size, np.int64, True)

    @size_at_0
    def tomaxint(self, size: Any = None) -> Any:
        """Uniform integers from 0 to the largest int64."""
        words = self._source.integers(0, 1 << 64, size, np.uint64, False) >> 1
        return int(words) if size is None else np.asarray(words, np.int64)

    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> ndarray:
        """How often each outcome comes up in `n` trials. The last has whatever chance is left."""
        if (ndim := np.asarray(pvals).ndim) != 1:
            error = ValueError if ndim else TypeError
            raise error(f"pvals must be a 1-d sequence, not one of {ndim} dimensions")
        return super().multinomial(int(n), pvals, size)

    def multivariate_normal(
        self,
        mean: Any,
        cov: Any,
        size: Any = None,
        check_valid: Literal["warn", "raise", "ignore"] = "warn",
        tol: float = 1e-8,
    ) -> ndarray:
        """Normal vectors with this mean and covariance."""
        return self._normal_vectors(mean, cov, size, check_valid, tol, "svd")

    @size_at_1
    def choice(self, a: Any, size: Any = None, replace: bool = True, p: Any = None) -> Any:
        """A sample of a 1-d array, or of the integers below `a`, with chances `p`."""
        if type(a) is not int and (a := np.asarray(a)).ndim > 1:
            raise ValueError(f"a must have 1 dimension, not {a.ndim}")
        return self._choice(a, size, replace, p, 0, True)

    def shuffle(self, x: Any) -> None:
        """Puts a sequence, or an array's rows, in a random order, in place."""
        self._shuffle(x, 0)

    def permutation(self, x: Any) -> ndarray:
        """A shuffled copy of an array, or the integers below `x` in a random order."""
        if hasattr(x, "__index__") and not hasattr(x, "__len__"):
            return self._order(x, np.result_type(x, np.int64))
        return self._shuffled(np.asarray(x), 0)
