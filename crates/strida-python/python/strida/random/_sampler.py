"""What `Generator` and `RandomState` have in common."""

import builtins
import operator
import sys
import warnings
from collections.abc import Sequence
from typing import Any

from .. import _core as np
from .._axes import normalize_axis_index
from .._overloads import size_at_0, size_at_1, size_at_2, size_at_3
from .._strida import ndarray
from .bit_generator import BitGenerator


def _whole(count: Any) -> Any:
    """A parameter that counts. As in NumPy, floats lose their fractions unless in an array."""
    if type(count) in (int, np.ndarray):
        return count
    if hasattr(count, "__array__"):
        return np.asarray(count) if getattr(count, "ndim", 1) else int(count)
    return np.asarray(count, np.int64)


def is_array(x: Any) -> bool:
    """Whether `x` is one of our arrays or one of NumPy's."""
    return isinstance(x, (np.ndarray, getattr(sys.modules.get("numpy"), "ndarray", np.ndarray)))


def checked_bit_generator(given: Any) -> BitGenerator:
    if not isinstance(given, BitGenerator):
        error = ValueError if isinstance(given, type) else TypeError
        raise error(f"expected one of strida's bit generators, such as PCG64(), not {given!r}")
    return given


class Sampler:
    """The methods that have the same signature in both.

    Parameters broadcast to `size`. Without one, the result has their shape, or is a number.
    """

    _bit_generator: BitGenerator
    _source: Any

    def __str__(self) -> str:
        return f"{type(self).__name__}({type(self._bit_generator).__name__})"

    def __repr__(self) -> str:
        return f"{self} at 0x{id(self):X}"

    @size_at_2
    def uniform(self, low: Any = 0.0, high: Any = 1.0, size: Any = None) -> Any:
        """Uniform values from `low` up to `high`."""
        return self._source.draw("uniform", (low, high), size)

    @size_at_2
    def normal(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        """Normal values with mean `loc` and standard deviation `scale`."""
        return self._source.draw("normal", (loc, scale), size)

    @size_at_2
    def lognormal(self, mean: Any = 0.0, sigma: Any = 1.0, size: Any = None) -> Any:
        """Values whose logarithm is normal, with this `mean` and standard deviation `sigma`."""
        return self._source.draw("lognormal", (mean, sigma), size)

    @size_at_1
    def exponential(self, scale: Any = 1.0, size: Any = None) -> Any:
        """Exponential values with mean `scale`."""
        return self._source.draw("exponential", (scale,), size)

    @size_at_2
    def gamma(self, shape: Any, scale: Any = 1.0, size: Any = None) -> Any:
        """Gamma values, whose mean is `shape * scale`."""
        return self._source.draw("gamma", (shape, scale), size)

    @size_at_2
    def beta(self, a: Any, b: Any, size: Any = None) -> Any:
        """Beta values, between 0 and 1 with mean `a / (a + b)`."""
        return self._source.draw("beta", (a, b), size)

    @size_at_1
    def chisquare(self, df: Any, size: Any = None) -> Any:
        """Chi-square values with `df` degrees of freedom."""
        return self._source.draw("chisquare", (df,), size)

    @size_at_2
    def noncentral_chisquare(self, df: Any, nonc: Any, size: Any = None) -> Any:
        """Sums of `df` squared normals, whose squared means add up to `nonc`."""
        return self._source.draw("noncentral_chisquare", (df, nonc), size)

    @size_at_2
    def f(self, dfnum: Any, dfden: Any, size: Any = None) -> Any:
        """Fisher's F: ratios of two chi-square values, each over its degrees of freedom."""
        return self._source.draw("f", (dfnum, dfden), size)

    @size_at_3
    def noncentral_f(self, dfnum: Any, dfden: Any, nonc: Any, size: Any = None) -> Any:
        """Fisher's F with a noncentral numerator."""
        return self._source.draw("noncentral_f", (dfnum, dfden, nonc), size)

    @size_at_0
    def standard_cauchy(self, size: Any = None) -> Any:
        """Cauchy values with median 0 and quartiles -1 and 1."""
        return self._source.draw("standard_cauchy", (), size)

    @size_at_1
    def standard_t(self, df: Any, size: Any = None) -> Any:
        """Student's t with `df` degrees of freedom."""
        return self._source.draw("standard_t", (df,), size)

    @size_at_2
    def vonmises(self, mu: Any, kappa: Any, size: Any = None) -> Any:
        """Angles from -pi to pi, gathered around `mu` with concentration `kappa`."""
        return self._source.draw("vonmises", (mu, kappa), size)

    @size_at_1
    def pareto(self, a: Any, size: Any = None) -> Any:
        """Pareto values of the second kind (Lomax), which start at 0."""
        return self._source.draw("pareto", (a,), size)

    @size_at_1
    def weibull(self, a: Any, size: Any = None) -> Any:
        """Weibull values with shape `a` and scale 1."""
        return self._source.draw("weibull", (a,), size)

    @size_at_1
    def power(self, a: Any, size: Any = None) -> Any:
        """Values between 0 and 1 with density `a * x**(a - 1)`."""
        return self._source.draw("power", (a,), size)

    @size_at_2
    def laplace(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        """Laplace values, which fall off exponentially on both sides of `loc`."""
        return self._source.draw("laplace", (loc, scale), size)

    @size_at_2
    def gumbel(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        """Gumbel values, the limit of the largest of many, with mode `loc`."""
        return self._source.draw("gumbel", (loc, scale), size)

    @size_at_2
    def logistic(self, loc: Any = 0.0, scale: Any = 1.0, size: Any = None) -> Any:
        """Logistic values with mean `loc`."""
        return self._source.draw("logistic", (loc, scale), size)

    @size_at_1
    def rayleigh(self, scale: Any = 1.0, size: Any = None) -> Any:
        """Rayleigh values with mode `scale`."""
        return self._source.draw("rayleigh", (scale,), size)

    @size_at_2
    def wald(self, mean: Any, scale: Any, size: Any = None) -> Any:
        """Wald's, or inverse Gaussian, values."""
        return self._source.draw("wald", (mean, scale), size)

    @size_at_3
    def triangular(self, left: Any, mode: Any, right: Any, size: Any = None) -> Any:
        """Values whose density rises in a line from `left` to `mode`, and falls to `right`."""
        return self._source.draw("triangular", (left, mode, right), size)

    @size_at_2
    def binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        """The successes in `n` trials of chance `p`."""
        return self._source.draw("binomial", (_whole(n), p), size)

    @size_at_2
    def negative_binomial(self, n: Any, p: Any, size: Any = None) -> Any:
        """The failures before `n` successes of chance `p`."""
        return self._source.draw("negative_binomial", (n, p), size)

    @size_at_1
    def poisson(self, lam: Any = 1.0, size: Any = None) -> Any:
        """Poisson counts with mean `lam`."""
        return self._source.draw("poisson", (lam,), size)

    @size_at_1
    def zipf(self, a: Any, size: Any = None) -> Any:
        """Ranks `k` from 1 up, with chances in proportion to `k**-a`."""
        return self._source.draw("zipf", (a,), size)

    @size_at_1
    def geometric(self, p: Any, size: Any = None) -> Any:
        """The trials up to and including the first success of chance `p`."""
        return self._source.draw("geometric", (p,), size)

    @size_at_3
    def hypergeometric(self, ngood: Any, nbad: Any, nsample: Any, size: Any = None) -> Any:
        """The good items among `nsample` that are drawn without replacement."""
        return self._source.draw(
            "hypergeometric", (_whole(ngood), _whole(nbad), _whole(nsample)), size
        )

    @size_at_1
    def logseries(self, p: Any, size: Any = None) -> Any:
        """Counts `k` from 1 up, with chances in proportion to `p**k / k`."""
        return self._source.draw("logseries", (p,), size)

    def multinomial(self, n: Any, pvals: Any, size: Any = None) -> ndarray:
        """How often each outcome comes up in `n` trials. The last has whatever chance is left."""
        return self._source.multinomial(_whole(n), pvals, size)

    def dirichlet(self, alpha: Any, size: Any = None) -> ndarray:
        """Vectors of shares that add up to 1, with means in proportion to `alpha`."""
        len(alpha)  # A number is a `TypeError`.
        return self._source.dirichlet(alpha, size)

    def bytes(self, length: int) -> builtins.bytes:
        """Uniform bytes."""
        if length < 0:
            raise ValueError(f"the length cannot be negative, as {length} is")
        drawn: builtins.bytes = self._source.bytes(length)
        return drawn

    def _normal_vectors(
        self, mean: Any, cov: Any, size: Any, check_valid: str, tol: float, method: str
    ) -> Any:
        if check_valid not in ("warn", "raise", "ignore"):
            raise ValueError(f"check_valid is 'warn', 'raise' or 'ignore', not {check_valid!r}")

        def complain() -> None:
            message = "covariance is not symmetric positive-semidefinite."
            if check_valid == "raise":
                raise ValueError(message)
            if check_valid == "warn":
                warnings.warn(message, RuntimeWarning, stacklevel=4)

        return self._source.multivariate_normal((mean, cov), size, method, tol, complain)

    def _integers(self, low: Any, high: Any, size: Any, dtype: Any, endpoint: bool) -> Any:
        if high is None:
            low, high = 0, low
        if dtype is int:
            return self._source.integers(low, high, size, None, endpoint)
        drawn = self._source.integers(low, high, size, float if dtype is None else dtype, endpoint)
        return bool(drawn) if dtype is bool and isinstance(drawn, np.generic) else drawn

    def _choice(self, a: Any, size: Any, replace: Any, p: Any, axis: int, shuffle: Any) -> Any:
        if p is not None:
            len(p)  # A number is a `TypeError`.
        if type(a) is not int:
            a = np.asarray(a)
            a = a if a.ndim else a.item()
        if not isinstance(a, np.ndarray):
            if not hasattr(a, "__index__"):
                raise ValueError(f"a must be a sequence or an integer, not {a!r}")
            return self._source.choice(operator.index(a), size, replace, p, shuffle)
        chosen = self._source.choice(a.shape[axis], size, replace, p, shuffle)
        if a.ndim > 1:
            return a.take(chosen, axis)
        return a[chosen] if size is None else a.take(chosen.ravel()).reshape(chosen.shape)

    def _order(self, count: Any, dtype: Any = None) -> Any:
        order = np.arange(count, dtype=dtype)
        self._source.shuffle(order, 0, False)
        return order

    def _shuffle(self, x: Any, axis: int) -> None:
        count = len(x)
        if is_array(x):
            if not x.flags.writeable:
                raise ValueError("cannot shuffle an array that is read-only")
            axis = normalize_axis_index(axis, x.ndim)
            if type(x).__base__ is object:
                self._source.shuffle(np.asarray(x), axis, False)
            elif x.size:  # A subclass may keep more than the elements, such as a mask.
                x[...] = x[(slice(None),) * axis + (self._order(x.shape[axis]).tolist(),)]
            return
        if not isinstance(x, Sequence):
            message = (
                f"you are shuffling a '{type(x).__name__}' object, which is not a Sequence; "
                "if its items are views of it, some will be lost and others repeated"
            )
            warnings.warn(message, UserWarning, stacklevel=3)
        if axis != 0:
            raise NotImplementedError("only an array can be shuffled along another axis than 0")
        if type(x) is list:
            x[:] = map(x.__getitem__, self._order(count).tolist())
        elif count > 1:
            for place, item in enumerate([x[old] for old in self._order(count).tolist()]):
                x[place] = item

    def _shuffled(self, x: Any, axis: int) -> Any:
        axis = normalize_axis_index(axis, x.ndim)
        if x.ndim > 1:
            return x[(slice(None),) * axis + (self._order(x.shape[axis]),)]
        copy = x.copy()
        self._source.shuffle(copy, 0, False)
        return copy
