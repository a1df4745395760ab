"""`strida.random` beside `numpy.random`: the same values, and the same state after them."""

import copy
import inspect
import pickle
import subprocess
import sys
import threading

import numpy
import pytest
import strida
from oracle import IS_OLD, assert_same_code, lines

pytestmark = pytest.mark.skipif(IS_OLD, reason="the streams are those of NumPy 2.5")

ALGORITHMS = ["PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64"]
KINDS = ["Generator", "RandomState"]

# Each distribution, with parameters that reach each branch of its algorithms.
CASES = """
    random(); uniform(-2, 5); uniform(3, 3); standard_normal(); normal(3, 0.1); normal(1, 0)
    lognormal(1, 2); standard_exponential(); exponential(2.5); standard_cauchy()
    standard_gamma(0); standard_gamma(0.3); standard_gamma(1); standard_gamma(1.01)
    standard_gamma(80); standard_gamma(nan); standard_gamma(inf); gamma(0.5, 3); gamma(7, 0.1)
    beta(0.4, 1); beta(0.001, 0.002); beta(1e-200, 3e-200); beta(0.5, 3); beta(9, 2); beta(nan, 1)
    chisquare(1); chisquare(2); chisquare(30); f(1, 7); f(12, 0.5); standard_t(1); standard_t(9)
    noncentral_chisquare(3, 0); noncentral_chisquare(3, 2); noncentral_chisquare(0.5, 2)
    noncentral_chisquare(1, 90); noncentral_chisquare(0.5, nan); noncentral_chisquare(4, nan)
    noncentral_f(0.7, 4, 3); noncentral_f(5, 2, 3)
    vonmises(1, 0); vonmises(1, 1e-6); vonmises(-3, 2); vonmises(40, 500); vonmises(3.1415, 1e7)
    vonmises(-3.1415, 1e7); vonmises(0, nan); pareto(0.5); pareto(1e9); weibull(0); weibull(1.5)
    power(0.2); power(7); laplace(1, 2); gumbel(1, 2); logistic(1, 2); rayleigh(3)
    wald(1, 2); wald(1e9, 2.25); triangular(0, 0, 1); triangular(-1, 2, 3); triangular(0, 1, 1)
    binomial(0, 0.5); binomial(9, 0); binomial(9, 1); binomial(20, 0.3); binomial(100, 0.9)
    binomial(10**9, 1e-9); binomial(70, 0.5); binomial(1000, 0.2); binomial(5000, 0.7)
    binomial(10**12, 0.4); negative_binomial(3, 0.4); negative_binomial(0.5, 0.01)
    negative_binomial(5, 1); poisson(0); poisson(0.1); poisson(9.9); poisson(10); poisson(300)
    poisson(1e15); zipf(1.05); zipf(2); zipf(900); geometric(1); geometric(1 / 3); geometric(0.33)
    geometric(1e-9); logseries(0); logseries(0.3); logseries(0.999999)
    hypergeometric(5, 9, 3); hypergeometric(9, 5, 10); hypergeometric(30, 2, 27)
    hypergeometric(0, 30, 15); hypergeometric(7, 0, 4); hypergeometric(40, 25, 20)
    hypergeometric(25, 40, 50); hypergeometric(4000, 9000, 700); hypergeometric(10**8, 10**8, 10**8)
    multinomial(20, [0.1, 0, 0.6, 0.3]); multinomial(900, [0.5, 0.5, 0]); multinomial(0, [0.5, 0.5])
    dirichlet([0.5, 1, 7]); dirichlet([0.05, 0.09, 0.02]); choice(1); choice(10); choice(2**40)
    choice([4, 5, 6], p=[0.2, 0, 0.8])
"""
ONLY_NEW = """
    random(dtype='f4'); standard_normal(dtype='f4'); standard_exponential(dtype='f4')
    standard_exponential(method='inv'); standard_exponential(dtype='f4', method='inv')
    standard_gamma(0.3, dtype='f4'); standard_gamma(1, dtype='f4'); standard_gamma(4.1, dtype='f4')
    zipf(2000); zipf(1 + 1e-12); geometric(1e-30); vonmises(1, 1e300); hypergeometric(5, 5, 0)
    dirichlet([0.01, 0, 0.02, 0, 0]); dirichlet([0, 0]); dirichlet([0, 2, 3])
    multivariate_hypergeometric([30, 0, 50, 8], 20); multivariate_hypergeometric([3, 4, 5], 9)
    multivariate_hypergeometric([3, 4, 5], 4, method='count')
    multivariate_hypergeometric([3, 4, 5], 9, method='count')
    multivariate_hypergeometric([3, 4, 5], 12, method='count')
"""


def calls(text):
    return [call for line in lines(text) for call in line.split("; ")]


def plain(state):
    if isinstance(state, dict):
        return {key: plain(value) for key, value in state.items()}
    return (state.dtype.name, state.tolist()) if hasattr(state, "tolist") else state


def assert_same_draws(kind, algorithm, *codes):
    """Each of `codes` is a call of a method. They run in turn on one generator."""
    made = [getattr(m.random, kind)(getattr(m.random, algorithm)(7)) for m in (strida, numpy)]
    for code in codes:
        ours, theirs = (
            eval(f"rng.{code}", {"rng": rng, "np": np, "nan": np.nan, "inf": np.inf})
            for rng, np in zip(made, (strida, numpy), strict=True)
        )
        assert type(ours).__name__ == type(theirs).__name__, code
        numpy.testing.assert_array_equal(numpy.asarray(ours), theirs, code, strict=True)
        states = [
            r.bit_generator.state if kind == "Generator" else r.get_state(False) for r in made
        ]
        assert plain(states[0]) == plain(states[1]), code


def sized(call, size):
    return f"{call[:-1]}{'' if call.endswith('()') else ', '}size={size})"


@pytest.mark.parametrize(
    ("kind", "call"),
    [(kind, call) for kind in KINDS for call in calls(CASES)]
    + [("Generator", call) for call in calls(ONLY_NEW)],
)
def test_a_distribution_gives_numpys_values(kind, call):
    algorithm = "PCG64" if kind == "Generator" else "MT19937"
    assert_same_draws(kind, algorithm, call, sized(call, 2001), sized(call, (2, 0)), call)


@pytest.mark.parametrize("kind", KINDS)
def test_the_rare_branches_of_the_binomial(kind):
    assert_same_draws(kind, "SFC64", "binomial(200, 0.5, 100_000)", "binomial(900, 0.1, 50_000)")


@pytest.mark.parametrize("name", ["standard_normal", "standard_exponential"])
@pytest.mark.parametrize("dtype", ["f4", "f8"])
def test_the_wedges_and_tails_of_the_ziggurats(name, dtype):
    assert_same_draws("Generator", "PCG64", f"{name}(100_000, '{dtype}')")


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_draws_of_each_width_interleave(kind, algorithm):
    integers = "integers" if kind == "Generator" else "randint"
    codes = ["random({})", "standard_normal({})", integers + "(9, size={})", "permutation({})"]
    codes += ["bytes({})", "exponential(2, {})", integers + "(2**50, size={})"]
    if kind == "Generator":
        codes += ["random({}, 'f4')", "standard_normal({}, 'f4')"]
    assert_same_draws(
        kind, algorithm, *(c.format(n) for n in (0, 1, 2, 9, 256, 701) for c in codes)
    )


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"])
def test_integers_of_every_span(kind, dtype):
    name = "integers" if kind == "Generator" else "randint"
    low, high = (0, 1) if dtype == "?" else (numpy.iinfo(dtype).min, numpy.iinfo(dtype).max)
    whole = high - low + 1
    spans = {1, 2, 3, 129, 2**32 - 1, 2**32, 2**32 + 1, whole // 2 + 1, whole - 1, whole}
    ends = sorted(low + span for span in spans if span <= whole)
    codes = [f"{name}({low}, {end}, {size}, '{dtype}')" for end in ends for size in (None, 3, 601)]
    codes.append(f"{name}([[{low}]] * 9, np.array({ends}, object), None, '{dtype}')")
    if kind == "Generator":
        codes.append(f"integers({low}, np.array([{high}], '{dtype}'), 50, '{dtype}', True)")
    assert_same_draws(kind, "PCG64", *codes)


@pytest.mark.parametrize("kind", KINDS)
def test_parameters_broadcast_from_any_layout_and_dtype(kind):
    assert_same_draws(
        kind,
        "Philox",
        "normal([[1], [2]], np.arange(6, dtype='>i2')[::-2])",
        "normal(np.arange(3000.0), 2, (2, 3000))",
        "uniform(np.float32(0.1), np.arange(1, 7, dtype='f2').reshape(2, 3).T)",
        "gamma([0, 0.5, 1, 5], np.array([[True]]), (3, 4))",
        "binomial(np.array([[5], [500]], 'u2'), [0, 0.2, 0.8])",
        "binomial(10.9, 0.5, 5)",
        "poisson([0, 3, 30], (4, 3))",
        "hypergeometric([5, 50], 40, [[3], [30]])",
        "triangular(0, [1, 2], np.array(3))",
        "normal(np.array(1.0))",
        "normal(size=())",
        "normal([], 1)",
    )


@pytest.mark.parametrize("kind", KINDS)
def test_choices(kind):
    weights = "np.arange(50) / 1225"
    assert_same_draws(
        kind,
        "PCG64",
        *(f"choice({n}, {k}, False)" for n, k in [(9, 9), (9, None), (500, (3, 4)), (20000, 900)]),
        f"choice(50, 49, False, {weights})",
        f"choice(np.arange(50.0), None, False, ({weights}).astype('f4'))",
        "choice(['a', 'bc'], ())",
        "choice(['a', 'bc'])",
        "choice(0, 0)",
        "choice([], (3, 0), False)",
    )


def test_what_only_the_new_generator_has():
    assert_same_draws(
        "Generator",
        "PCG64",
        *(f"choice({n}, {k}, False, shuffle=False)" for n, k in [(20000, 900), (20000, 1100)]),
        "choice(10001, 10001, False)",
        "choice(2**62, 5, False)",
        "choice(np.arange(24).reshape(2, 3, 4), (2, 5), axis=-2)",
        "choice(np.eye(3))",
        "multinomial([[3], [300]], [[0.2, 0.8], [0.5, 0.5], [1, 0]], (4, 2, 3))",
        "random(out=np.zeros((3, 4), order='F'))",
        "standard_gamma([1, 2], dtype='f4', out=np.zeros((3, 2), 'f4'))",
    )


def covariances(n):
    rng = numpy.random.default_rng(n)
    factor, scales = rng.normal(size=(n, n)), 10 ** rng.uniform(-3, 3, n)
    yield factor @ factor.T
    yield factor @ factor.T * numpy.outer(scales, scales)
    yield factor[:, : n // 2] @ factor[:, : n // 2].T
    yield factor @ factor.T * 1e200
    yield numpy.diag(rng.integers(0, 4, n))
    yield (-0.8) ** abs(numpy.subtract.outer(range(n), range(n)))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("n", [1, 2, 3, 4, 7, 25])
def test_normal_vectors_are_numpys(kind, n):
    for cov in covariances(n):
        pair = (getattr(np.random, kind)(np.random.PCG64(1)) for np in (strida, numpy))
        ours, theirs = (rng.multivariate_normal(range(n), cov, (2, 3), "ignore") for rng in pair)
        # A variance of zero comes out as a rounding error, whose root is in the samples.
        error = 1e-7 if numpy.linalg.matrix_rank(cov) < n else 1e-11
        numpy.testing.assert_allclose(numpy.asarray(ours), theirs, 0, error * abs(theirs).max())


@pytest.mark.parametrize("method", ["svd", "eigh", "cholesky"])
def test_long_normal_vectors_have_the_covariance(method):
    cov, rng = next(covariances(30)), strida.random.default_rng(1)
    ours = numpy.asarray(rng.multivariate_normal([0] * 30, cov, 60, method=method))
    factor = numpy.linalg.lstsq(numpy.random.default_rng(1).standard_normal((60, 30)), ours)[0]
    numpy.testing.assert_allclose(factor.T @ factor, cov, atol=1e-11)
    if method == "cholesky":
        numpy.testing.assert_allclose(factor.T, numpy.linalg.cholesky(cov), atol=1e-11)


ARRAYS = """
    np.arange(600); np.arange(40, dtype='u1'); np.arange(40, dtype='>i2'); np.arange(40, dtype='f4')
    np.arange(40) * 1j; np.arange(40).astype('U3'); np.arange(40).astype('O'); np.arange(80)[::-2]
    np.arange(60).reshape(3, 4, 5); np.arange(60).reshape(3, 4, 5).T; np.zeros((3, 0))
    np.arange(60).reshape(3, 4, 5)[:, ::2].swapaxes(0, 1); np.arange(12).astype('O').reshape(3, 4)
    np.array([(i, i / 2) for i in range(9)], 'i1, f8')
"""
SHUFFLES = """
    g.shuffle(x); g.shuffle(x, -1); r.shuffle(x); x = g.permutation(x, -1); x = r.permutation(x)
    x = g.permuted(x); x = g.permuted(x, axis=0); g.permuted(x, out=x)
    g.permuted(x, axis=-1, out=x)
"""
BOTH = "g = np.random.default_rng(3); r = np.random.RandomState(3)"


@pytest.mark.parametrize("array", calls(ARRAYS))
def test_shuffles(array):
    for shuffle in calls(SHUFFLES):
        assert_same_code(f"{BOTH}; x = {array}; {shuffle}; x.tolist(), g.random(), r.random()")


@pytest.mark.parametrize(
    "code",
    lines("""
        x = list(range(30)); g.shuffle(x); x
        x = bytearray(range(30)); r.shuffle(x); x
        x = {0: 'a', 1: 'b', 2: 'c'}; g.shuffle(x); x
        x = np.arange(12).reshape(4, 3).view(type('Sub', (np.ndarray,), {})); g.shuffle(x, 1); x
        g.shuffle((1, 2, 3))
        g.shuffle([1, 2], 1)
        g.shuffle(np.array(1))
        g.shuffle(np.broadcast_to(1, 3))
        g.permutation(np.int8(5)), r.permutation(np.int8(5)), g.permutation(-1)
        g.permutation('abc')
        g.permuted(np.array(1))
        x = np.ones(5); g.standard_gamma(x, out=x)
        g.random(out=np.zeros(4)[::2])
        g.random(3, out=np.zeros(4))
        g.random(out=np.zeros(4, 'f4'))
        g.random(dtype='i8')
        g.standard_gamma(1, out=np.zeros((2, 2), order='F'))
        g.normal([1, 2], size=())
        g.normal([1, 2], size=3)
        g.normal([[1], [2]], size=3)
        g.normal(1j)
        g.normal(np.array([1j]))
        g.normal(0, -0.0)
        g.normal(0, [1, -1], (0, 2))
        g.normal(size=-1)
        g.normal(size=1.0)
        g.uniform(1, 0)
        r.uniform(1, 0)
        g.uniform(-1e308, 1e308)
        g.binomial(np.array([1.0]), 0.5)
        g.binomial(2**63, 0.5)
        g.binomial(-1, 0.5)
        g.poisson(1e19)
        g.poisson(np.nan)
        g.negative_binomial(1, 0)
        g.negative_binomial(2**62, 0.1)
        g.hypergeometric(10**9, 1, 1)
        r.hypergeometric(3, 3, 0)
        g.hypergeometric(3, 3, 7)
        g.triangular(1, 1, 1)
        g.multinomial(3, [0.7, 0.7, 0])
        g.multinomial(3, [])
        r.multinomial(3, [])
        g.dirichlet([]), g.dirichlet([[1]])
        r.dirichlet([0, 1])
        g.multivariate_normal([0, 0], [[1, 2], [2, 1]], 3).shape
        g.multivariate_normal([0, 0], [[1, 2], [2, 1]], method='eigh').shape
        g.multivariate_normal([0, 0], [[1, 2], [2, 1]], method='cholesky')
        r.multivariate_normal([0, 0], [[1, 0.5], [0, 1]], check_valid='raise')
        r.multivariate_normal([0, 0], [[1, 2], [2, 1]], (2, 0), 'ignore').shape
        g.multivariate_normal([0, 0], [[1, np.nan], [np.nan, 1]])
        g.multivariate_normal([0], [[1, 0], [0, 1]])
        g.multivariate_normal([0], [[1j]])
        g.integers(0)
        g.integers(0, 257, dtype='u1')
        g.integers([-1], 5, dtype='u8')
        g.integers(5, dtype='>i4')
        g.integers(5, dtype=float)
        g.integers(9, 0, 0), g.integers(1.9, 7.9)
        g.integers(2, dtype=bool), g.integers(9, dtype=int)
        g.choice(3, 4, False)
        g.choice(3, 3, False, [0.5, 0.5, 0])
        g.choice(2, p=[0.5, 0.6])
        g.choice(2, p=[1.5, -0.5])
        g.choice(2, p=[np.nan, 1])
        g.choice(2.0)
        r.choice([[1]])
        r.tomaxint(), r.tomaxint(3), r.rand(2, 1), r.randn(3), r.random_integers(3, size=9)
        r.randn(); s = r.get_state(); r.randn(5); r.set_state(s); s, r.randn(2)
        r.seed([1]); a = r.rand(); r.seed(np.array([1])); a, r.rand()
        r.seed(range(700)); r.rand()
        r.seed(-1)
        r.seed([])
        r.seed(0.5)
        np.random.seed(5); np.random.rand(2), np.random.randint(9), np.random.choice(5, 2)
        s = np.random.SeedSequence([2**70, '0x1f'], pool_size=5); s.spawn(2); repr(s), s.pool
        s = np.random.SeedSequence(3); s.spawn(2); s.spawn(1)[0].generate_state(3, 'u8')
        np.random.SeedSequence(-1)
        np.random.SeedSequence(1.0)
        np.random.SeedSequence([[1]])
        [child.random() for child in g.spawn(2) + g.spawn(1)[0].spawn(2)]
        np.random.default_rng(r).random(), r.random(), str(g), str(r)
        np.random.Philox(key=2**100, counter=2**256 - 1).random_raw(9)
        np.random.Philox(key=-1)
    """),
)
def test_calls_and_mistakes(code):
    assert_same_code(f"{BOTH}; {code}")


@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_bit_generators_move_as_numpys_do(algorithm):
    moves = ["b.random_raw(5)", "b.random_raw((2, 700), False)"]
    if algorithm != "SFC64":
        moves += ["b.jumped()", "b.random_raw(700)", "b.jumped(2)"]
    if algorithm not in ("SFC64", "MT19937"):
        moves += ["b.advance(12345)", "b.advance(-1)", "b.advance(2**200 + 2**128 - 1)"]
    pair = [getattr(np.random, algorithm)(2**90) for np in (strida, numpy)]
    for move in moves:
        results = [eval(move, {"b": bits}) for bits in pair]
        pair = [
            new if hasattr(new, "state") else old for new, old in zip(results, pair, strict=True)
        ]
        assert plain(pair[0].state) == plain(pair[1].state), move
    ours = getattr(strida.random, algorithm)()
    ours.state = pair[1].state
    assert ours.random_raw(9).tolist() == pair[1].random_raw(9).tolist()


def test_states_that_no_generator_can_have_are_refused():
    bits = strida.random.MT19937(1)
    key = bits.state["state"]["key"]
    for state in [("MT19937", key, 625), ("MT19937", key * 0, 0)]:
        with pytest.raises(ValueError):
            bits.state = state
    assert plain(bits.state) == plain(numpy.random.MT19937(1).state)


def test_extreme_parameters_that_numpy_mishandles():
    legacy, most = strida.random.RandomState(0), 2**63 - 1
    assert legacy.zipf(2000) == 1
    assert legacy.vonmises(1, 1e300) == 1
    assert legacy.geometric(1e-30) == legacy.negative_binomial(1, 0) == most
    assert strida.random.default_rng(0).vonmises(100, 1e300) == pytest.approx(100 - 32 * numpy.pi)


@pytest.mark.parametrize("algorithm", ALGORITHMS)
@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_goes_on_from_the_same_place(algorithm, duplicate):
    rng = strida.random.Generator(getattr(strida.random, algorithm)(4))
    legacy = strida.random.RandomState(rng.bit_generator)
    legacy.randn(), rng.random(dtype="f4"), rng.spawn(2)

    def draws(rng, legacy):
        return legacy.randn(), rng.random(dtype="f4"), legacy.rand(), rng.spawn(1)[0].random()

    assert draws(*duplicate((rng, legacy))) == draws(rng, legacy)


def test_pickles_name_only_public_classes():
    rng = strida.random.default_rng(1), strida.random.RandomState(1)
    assert b"strida.random." not in pickle.dumps(rng)


def test_numpys_arrays_are_shuffled_in_place():
    ours, theirs = ([numpy.ma.masked_less(numpy.arange(9), 3), numpy.eye(5)] for _ in range(2))
    for np, arrays in ((strida, ours), (numpy, theirs)):
        for array in arrays:
            np.random.default_rng(2).shuffle(array)
    assert [x.tolist() for x in ours] == [x.tolist() for x in theirs]


def test_threads_that_share_a_generator_get_whole_runs_of_its_stream():
    rng, runs = strida.random.default_rng(9), []

    def draw():
        for _ in range(10):
            runs.append(rng.random(5000).tolist())
            with rng.bit_generator.lock:
                runs.append(rng.random(4999).tolist() + [rng.random()])

    threads = [threading.Thread(target=draw) for _ in range(4)]
    [thread.start() for thread in threads]
    [thread.join() for thread in threads]
    assert sorted(runs) == sorted(numpy.random.default_rng(9).random((80, 5000)).tolist())


def test_the_names_and_signatures_are_numpys():
    assert [name for name in numpy.random.__all__ if not hasattr(strida.random, name)] == []
    for kind in KINDS:
        for name, theirs in vars(getattr(numpy.random, kind)).items():
            if callable(theirs) and not name.startswith("_"):
                pair = getattr(getattr(strida.random, kind), name), theirs
                ours, wanted = (list(inspect.signature(f).parameters)[1:] for f in pair)
                assert ours == wanted, name


def test_the_module_is_loaded_only_when_it_is_used():
    code = "import strida, sys; assert 'strida.random._seeds' not in sys.modules"
    subprocess.run([sys.executable, "-c", f"{code}; strida.random.rand()"], check=True)
