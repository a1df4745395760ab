"""`Generator`, and the usual way to make one."""

import operator
from typing import Any, Literal, Self

from .. import _core as np
from .._overloads import size_at_0, size_at_1, size_at_2
from .._select import copyto
from .._strida import ndarray
from ._legacy import RandomState
from ._sampler import Sampler, checked_bit_generator, is_array
from .bit_generator import PCG64, BitGenerator


class Generator(Sampler):
    """All the distributions, on any bit generator. `default_rng` makes one from a seed."""

    __module__ = "strida.random"

    def __init__(self, bit_generator: BitGenerator) -> None:
        self._bit_generator = checked_bit_generator(bit_generator)
        self._source = bit_generator._source

    def __reduce__(self) -> tuple[Any, ...]:
        return Generator, (self._bit_generator,), None

    @property
    def bit_generator(self) -> BitGenerator:
        """The source of the bits, which has the state."""
        return self._bit_generator

    def spawn(self, n_children: int) -> list[Self]:
        """Generators with independent streams, such as one for each thread or process."""
        return [type(self)(bits) for bits in self._bit_generator.spawn(n_children)]

    def _standard(
        self, name: str, parameters: Any, size: Any, dtype: Any, out: Any, inverts: bool = False
    ) -> Any:
        if out is None and dtype is np.float64:
            return self._source.draw(name, parameters, size, None, None, inverts)
        target = np.asarray(out) if is_array(out) else out
        dtype = np.dtype(dtype)
        drawn = self._source.draw(name, parameters, size, dtype, target, inverts)
        return drawn if out is None else out

    @size_at_0
    def random(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        """Uniform values from 0 up to, but not including, 1."""
        return self._standard("random", (), size, dtype, out)

    @size_at_0
    def standard_normal(self, size: Any = None, dtype: Any = np.float64, out: Any = None) -> Any:
        """Normal values with mean 0 and standard deviation 1."""
        return self._standard("standard_normal", (), size, dtype, out)

    @size_at_0
    def standard_exponential(
        self,
        size: Any = None,
        dtype: Any = np.float64,
        method: Literal["zig", "inv"] = "zig",
        out: Any = None,
    ) -> Any:
        """Exponential values with mean 1, by the ziggurat or, with `method="inv"`, by inversion."""
        return self._standard("standard_exponential", (), size, dtype, out, method != "zig")

    @size_at_1
    def standard_gamma(
        self, shape: Any, size: Any = None, dtype: Any = np.float64, out: Any = None
    ) -> Any:
        """Gamma values with scale 1."""
        return self._standard("standard_gamma", (shape,), size, dtype, out)

    @size_at_2
    def integers(
        self,
        low: Any,
        high: Any = None,
        size: Any = None,
        dtype: Any = np.int64,
        endpoint: bool = False,
    ) -> Any:
        """Uniform integers from `low` up to `high`, or from 0 up to `low`."""
        return self._integers(low, high, size, dtype, endpoint)

    @size_at_1
    def choice(
        self,
        a: Any,
        size: Any = None,
        replace: bool = True,
        p: Any = None,
        axis: int = 0,
        shuffle: bool = True,
    ) -> Any:
        """A sample of the slices of an array, or of the integers below `a`, with chances `p`."""
        return self._choice(a, size, replace, p, axis, shuffle)

    def shuffle(self, x: Any, axis: int = 0) -> None:
        """Puts a sequence, or an array's slices along `axis`, in a random order, in place."""
        self._shuffle(x, axis)

    def permutation(self, x: Any, axis: int = 0) -> ndarray:
        """A shuffled copy of an array, or the integers below `x` in a random order."""
        if hasattr(x, "__index__") and not hasattr(x, "__len__"):
            return self._order(x)
        return self._shuffled(np.asarray(x), axis)

    def permuted(self, x: Any, *, axis: int | None = None, out: Any = None) -> ndarray:
        """A copy with each lane along `axis` shuffled by itself, or with all elements shuffled."""
        x = np.asarray(x)
        if out is None:
            out = x.copy(order="K")
        elif not is_array(out):
            raise TypeError(f"out must be an array, not {type(out).__name__}")
        elif out.shape != x.shape:
            raise ValueError(f"out must have the same shape as x, {x.shape}, not {out.shape}")
        else:
            copyto(np.asarray(out), x, casting="safe")
        self._source.shuffle(np.asarray(out), axis, True)
        return out

    def multivariate_normal(
        self,
        mean: Any,
        cov: Any,
        size: Any = None,
        check_valid: Literal["warn", "raise", "ignore"] = "warn",
        tol: float = 1e-8,
        *,
        method: Literal["svd", "eigh", "cholesky"] = "svd",
    ) -> ndarray:
        """Normal vectors, whose covariance is factored by `"svd"`, `"eigh"` or `"cholesky"`."""
        return self._normal_vectors(mean, cov, size, check_valid, tol, method)

    def multivariate_hypergeometric(
        self,
        colors: Any,
        nsample: int,
        size: Any = None,
        method: Literal["marginals", "count"] = "marginals",
    ) -> ndarray:
        """How many of each colour are among `nsample` items that are drawn without replacement."""
        if method not in ("count", "marginals"):
            raise ValueError(f"method must be 'count' or 'marginals', not {method!r}")
        if not hasattr(nsample, "__index__") or not 0 <= operator.index(nsample) < 1 << 63:
            raise ValueError(f"nsample must be an integer from 0 to 2**63 - 1, not {nsample!r}")
        return self._source.multivariate_hypergeometric(colors, nsample, size, method == "count")


def default_rng(seed: Any = None) -> Generator:
    """A generator on PCG64, seeded with an integer, a list of them, a `SeedSequence` or nothing.

    A `Generator` is returned as it is. A bit generator, or that of a `RandomState`, is shared.
    """
    if isinstance(seed, Generator):
        return seed
    if isinstance(seed, RandomState):
        seed = seed._bit_generator
    return Generator(seed if isinstance(seed, BitGenerator) else PCG64(seed))


default_rng.__module__ = "strida.random"
