"""Random numbers, with NumPy's streams: a seed gives what it gives in `numpy.random`.

New programs make a generator with `default_rng`. The other functions here are the methods of one
`RandomState`, which all of a program's code shares.
"""

from typing import Any as _Any

from . import bit_generator as bit_generator
from ._generator import Generator as Generator
from ._generator import default_rng as default_rng
from ._legacy import RandomState as RandomState
from .bit_generator import *  # noqa: F403

_rand = RandomState()

beta = _rand.beta
binomial = _rand.binomial
bytes = _rand.bytes
chisquare = _rand.chisquare
choice = _rand.choice
dirichlet = _rand.dirichlet
exponential = _rand.exponential
f = _rand.f
gamma = _rand.gamma
geometric = _rand.geometric
get_state = _rand.get_state
gumbel = _rand.gumbel
hypergeometric = _rand.hypergeometric
laplace = _rand.laplace
logistic = _rand.logistic
lognormal = _rand.lognormal
logseries = _rand.logseries
multinomial = _rand.multinomial
multivariate_normal = _rand.multivariate_normal
negative_binomial = _rand.negative_binomial
noncentral_chisquare = _rand.noncentral_chisquare
noncentral_f = _rand.noncentral_f
normal = _rand.normal
pareto = _rand.pareto
permutation = _rand.permutation
poisson = _rand.poisson
power = _rand.power
rand = _rand.rand
randint = _rand.randint
randn = _rand.randn
random = _rand.random
random_integers = _rand.random_integers
random_sample = _rand.random_sample
rayleigh = _rand.rayleigh
set_state = _rand.set_state
shuffle = _rand.shuffle
standard_cauchy = _rand.standard_cauchy
standard_exponential = _rand.standard_exponential
standard_gamma = _rand.standard_gamma
standard_normal = _rand.standard_normal
standard_t = _rand.standard_t
triangular = _rand.triangular
uniform = _rand.uniform
vonmises = _rand.vonmises
wald = _rand.wald
weibull = _rand.weibull
zipf = _rand.zipf
ranf = sample = random_sample


def seed(seed: _Any = None) -> None:
    """Seeds the module's functions: with an integer, a list of them, or else from the system."""
    bits = get_bit_generator()
    if isinstance(bits, bit_generator.MT19937):
        _rand.seed(seed)
    else:
        _rand.set_state(type(bits)(seed).state)


def get_bit_generator() -> bit_generator.BitGenerator:
    """The bit generator of the module's functions."""
    return _rand._bit_generator


def set_bit_generator(bitgen: bit_generator.BitGenerator) -> None:
    """Makes the module's functions draw from `bitgen`."""
    _rand._attach(bitgen)
