"""Deferring operations changes nothing but time and memory."""

import contextlib
import dis
import random
import subprocess
import sys
import threading
import warnings

import numpy
import pytest
import strida as np
from strida import _sites, _strida

NEVER = sys.maxsize


@contextlib.contextmanager
def deferring_from(elements):
    old = _strida._defer_from(elements)
    try:
        yield
    finally:
        _strida._defer_from(old)


class Keeper:
    """Keeps its operands without looking at them."""

    def __init__(self):
        self.kept = []

    def __add__(self, other):
        self.kept.append(other)
        return 2

    def __setitem__(self, index, value):
        self.kept.append(value)

    def sqrt(self, value):
        return self + value


class Poker:
    """Writes to an array in the midst of a statement, by way of an operator or an attribute."""

    def __init__(self, array):
        self.array = array

    def __neg__(self):
        self.array[1:3] += 1
        return 3

    value = property(__neg__)


def on_a_thread(function):
    results = []
    thread = threading.Thread(target=lambda: results.append(function()))
    thread.start()
    thread.join()
    return results[0]


def snapshot(value):
    if isinstance(value, list):
        return [snapshot(item) for item in value]
    if not isinstance(value, np.ndarray):
        return repr(value)
    strides = [step for n, step in zip(value.shape, value.strides, strict=True) if n > 1]
    return type(value), str(value.dtype), value.shape, strides, repr(value.tolist())


def variables(seed):
    rng = numpy.random.default_rng(seed)

    def noise(*shape):
        return np.array(rng.integers(-3, 4, shape) * rng.choice([1, 0.37, 1e200], shape))

    base, shared = noise(8, 22), noise(6, 20)
    names = {"a": noise(6, 20), "b": noise(20, 6).T, "base": base, "view": base[1:-1, 1:-1]}
    with np.errstate(all="ignore"):
        names |= {"n": noise(6, 20).clip(-9, 9).astype("i4"), "f": noise(6, 20).astype("f4")}
    names |= {"row": noise(20), "column": noise(6, 1), "t": noise(6, 20), "u": noise(6, 20)}
    return names | {"shared": shared, "alias": numpy.asarray(shared), "keeper": Keeper()}


ARRAYS = "a b view n f t u t u shared base[2:,2:] base[:-2,1:-1] a[::-1]".split()
SMALL = "row column 2 0 0.5 -1 np.float32(3) a[0,0] numpy.float64(2) True".split()
WRITES = [
    "-Poker(a)",
    "Poker(base).value",
    "on_a_thread(Poker(t).__neg__)",
    "-poker",
    "poker.value",
]
WRITES += ["-foreign", "alias.fill(2) is None"]
FORMS = [
    *(f"({{}} {sign} {{}})" for sign in "+ + - - * * / // % < >= == ** &".split()),
    *"(-{}) abs({}) np.sqrt({}) np.exp({}) np.log({}) ({}**2) np.maximum({},{})".split(),
    *"np.where({}>0,{},{}) np.clip({},-1,2) (a*{}).astype('f4') (n+{}).astype(int)".split(),
    *"(a*{}).sum(axis=0) np.max(b+{},axis=1,keepdims=True) (a*{})[::-1] (keeper+{})".split(),
    *"(a*{}).mean(axis=0) np.mean(f+{}) (abs(a*{})*0+1e308).mean(1,keepdims=True)".split(),
    "keeper.sqrt({})",
]
STATEMENTS = [
    *["t = a + {}", "u = t * {}", "t = u - {}"] * 2,
    *"a[:]={} view[...]={} base[2:,:-2]={} f[:,:]={} t[::-1]={} shared[:]={} keeper[:]={}".split(),
    *"a+={} view*={} t-={} u/={} n+={} base[:-2,2:]-={} t**=2 row[:]={}".split(),
    "u = t[::-1]",
    "t.sort()",
    "alias[0] += 1",
    "memoryview(a)[0, 0] = 5.0",
    "numpy.asarray(t)[1] = 4",
    "keeper.kept.append(np.sum({}))",
    "t = {} + missing",
    "t = {} + np.ones(7)",
]


def expression(rng, depth):
    if depth == 0:
        return rng.choice(rng.choices([ARRAYS, SMALL, WRITES], [12, 6, 1])[0]).join("()")
    form = rng.choice(FORMS)
    return form.format(*(expression(rng, rng.randrange(depth)) for _ in range(form.count("{}"))))


def program(seed):
    """A function that notes the error of each statement, and the number of warnings so far."""
    rng, lines = random.Random(seed), []
    for _ in range(8):
        statement = rng.choice(STATEMENTS).format(expression(rng, 3))
        if rng.random() < 0.15:
            mode = rng.choice(["ignore", "raise", "warn"])
            statement = f"with np.errstate(all={mode!r}): {statement}"
        # A statement that lacks a name may say so before an earlier step's error has come.
        error = "Exception" if "missing" in statement else "type(error)"
        lines += ["try:", f" {statement}", "except Exception as error:", f" log.append({error})"]
        lines += ["log.append(len(caught))"]
    names = ", ".join(variables(0))
    body = "".join(f" {line}\n" for line in lines)
    return f"def work({names}, poker, foreign, log, caught):\n{body} return [t, u]"


def run(seed, action, fewest, decorate=lambda function: function):
    scope = {"np": np, "numpy": numpy, "Poker": Poker, "on_a_thread": on_a_thread}
    exec(program(seed), scope)
    names, log = variables(seed), []
    alias, work = names["alias"], decorate(scope["work"])
    # Behind an object, so that a fused function does not take it for an argument of NumPy's.
    more = {"poker": Poker(names["a"]), "foreign": Poker(alias), "log": log}
    names["alias"] = type("Alias", (), {name: getattr(alias, name) for name in ALIAS})()
    with warnings.catch_warnings(record=True) as caught, deferring_from(fewest):
        warnings.simplefilter(action)
        results = work(**names, **more, caught=caught)
    del names["alias"]
    values = snapshot([*results, names.pop("keeper").kept, *names.values()])
    return values, sorted(str(warning.message) for warning in caught), log


ALIAS = ("fill", "__getitem__", "__setitem__")


@pytest.mark.parametrize("action", ["always", "error"])
@pytest.mark.parametrize("batch", range(6))
def test_generated_programs_do_the_same_when_deferred(batch, action):
    for seed in range(25 * batch, 25 * batch + 25):
        eager = run(seed, action, NEVER)
        assert run(seed, action, 0) == eager, program(seed)
        # A fused function warns when it returns, and not statement by statement.
        *fused, log = run(seed, action, 0, np.fuse)
        errors = [[x for x in entries if type(x) is type] for entries in (log, eager[2])]
        assert (*fused, errors[0]) == (*eager[:2], errors[1]), program(seed)


@pytest.mark.parametrize(
    ("statement", "count"),
    [
        ("r = a * 3 + b * 4 + 9 - a * b", 5),
        ("a[1:-1, ...] = 0.2 * (b[2:] + b[:-2])", 2),
        ("a[1:] -= np.sqrt(abs(-b[1:]))", 3),
        ("r = np.where(a > 0, a * 2, b).astype('f4').sum(axis=0)", 4),
        ("r = a * 2 + f(b * 3)", 0),
        ("r['key'] = a * 2", 0),
        ("r = (a * 2) @ (b + 1)", 0),
        ("r = a * 2 + (b if r else 0)", 0),
        ("r = np.add(a * 2, b, out=r)", 0),
        ("r = a * 2 + (yield)", 0),
    ],
)
def test_a_result_is_deferred_only_if_its_statement_consumes_it(statement, count):
    scope = {}
    exec(f"def work(a, b, r): {statement}", scope)
    code = scope["work"].__code__
    offsets = [step.offset for step in dis.get_instructions(code) if step.opname != "PRECALL"]
    assert sum(_sites.hints(code)[at // 2] & _sites.CONSUMED for at in offsets) == count


PEAK = """
import re, strida as np
a, b, out = np.ones(8_000_000), np.ones(8_000_000), np.ones(8_000_000)
def peak(): return int(re.search("VmHWM:(.*)kB", open("/proc/self/status").read())[1]) / 62_500
before = peak()
{}
print(peak() - before)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="peak memory is read from /proc")
@pytest.mark.parametrize(
    ("statement", "arrays"),
    [
        ("r = a * 3 + b * 4 + 9 - a * b", 1),
        ("r = np.where(a > 0, np.sqrt(a * a + b * b), np.clip(b, 0, 1))", 1),
        ("out[1:-1] = 0.5 * (a[2:] + a[:-2])", 0),
        ("out[:] = out * 2 + a", 0),
        ("out[1:-1] = out[2:] * 2 + out[:-2]", 1),
        ("out += a * b - 1", 0),
        ("m = out.reshape(2000, -1); m += np.outer(a[:2000], b[:4000])", 0),
        ("r = ((a - b) ** 2).sum()", 0),
        ("r = ((a - b) ** 2).mean() + np.mean(abs(a - b))", 0),
    ],
)
def test_a_statement_makes_no_temporaries(statement, arrays):
    done = subprocess.run([sys.executable, "-c", PEAK.format(statement)], capture_output=True)
    assert abs(float(done.stdout) - arrays) < 0.2, done.stderr


@pytest.mark.parametrize("statement", ["target[:] = 1 / zeros + 1", "target += 1 / zeros"])
@pytest.mark.parametrize("mode", ["warn", "raise"])
def test_an_error_leaves_the_target_untouched(statement, mode):
    names = {"target": np.ones(5000), "zeros": np.zeros(5000)}
    with deferring_from(0), np.errstate(divide=mode), pytest.raises((Warning, ArithmeticError)):
        exec(statement, names)
    assert set(names["target"].tolist()) == {1}


@pytest.mark.parametrize("statement", ["a[part] += b[part] * 4", "a[part] = a[part] - 1 / b[part]"])
@pytest.mark.parametrize("part", [numpy.s_[...], numpy.s_[1:, 3:-1], numpy.s_[:, ::2]])
@pytest.mark.parametrize("place", [(1, 4), (60, 100), (99, 298)])
def test_a_warning_in_the_midst_of_an_update_changes_no_element_twice(statement, part, place):
    def updated(module):
        a, b = module.arange(30_000.0).reshape(100, -1), module.full((100, 300), 2.0)
        b[place] = 1e308 if "*" in statement else 0
        with pytest.warns(RuntimeWarning) as caught:
            exec(statement, {"a": a, "b": b, "part": part})
        return a.tolist(), [str(warning.message) for warning in caught]

    with deferring_from(0):
        assert updated(np) == updated(numpy)


def test_threads_defer_and_write_side_by_side():
    def work(factor, results):
        a, out = np.arange(20_000.0), np.zeros(20_000)
        for _ in range(100):
            out[1:] += a[1:] * factor - a[:-1]
            a[:] = a * 1 + 0
        results[factor] = out

    results, interval = {}, sys.getswitchinterval()
    threads = [threading.Thread(target=work, args=(factor, results)) for factor in (1, 2, 3)]
    sys.setswitchinterval(1e-5)
    try:
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
    finally:
        sys.setswitchinterval(interval)
    for factor in (1, 2, 3):
        assert results[factor].tolist() == [0] + [
            100 * (i * factor - i + 1) for i in range(1, 20_000)
        ]


def test_a_result_too_large_for_memory_is_an_error_wherever_it_is_computed():
    column = np.broadcast_to(np.ones(1), (1 << 25, 1))

    @np.fuse
    def looks(a):
        huge = a + a.T
        return huge[0, 0]

    with deferring_from(0), warnings.catch_warnings(action="default"):
        with pytest.raises(MemoryError):
            (column + column.T) * 2
        with pytest.raises(MemoryError):
            looks(column)
        assert (np.ones(3) * 2 + 1).tolist() == [3, 3, 3]
