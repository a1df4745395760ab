"""NumPy and strida get the same random dtypes, layouts, indices and ufunc calls."""

import math
import operator
import warnings
from dataclasses import dataclass

import numpy
from hypothesis import assume, given
from hypothesis import strategies as st
from oracle import assert_same

NUMBERS = "? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8 c16 >i2 >u4 >f8 >c8".split()
OTHERS = ["S3", "U3", ">U2", "M8[s]", "m8[ms]", "O"]
# Their results are exact, so the two libraries must agree to the last bit.
BINARY = """add subtract multiply maximum minimum fmax fmin equal not_equal less greater_equal
    logical_and logical_or logical_xor bitwise_and bitwise_or bitwise_xor left_shift right_shift
    floor_divide remainder fmod copysign gcd""".split()
UNARY = "negative positive square conjugate invert logical_not isnan isfinite floor rint".split()
REDUCERS = "add maximum minimum subtract logical_and logical_or bitwise_or bitwise_xor".split()


@dataclass
class Recipe:
    """An array of small whole numbers, in a layout with gaps, reversed axes and any axis order."""

    dtype: str
    shape: tuple
    steps: tuple
    axes: tuple
    seed: int

    def make(self, np):
        stored = [self.shape[axis] * abs(self.steps[axis]) for axis in self.axes]
        values = (np.arange(math.prod(stored)) * 5 + self.seed) % 7
        whole = values.astype(self.dtype).reshape(stored)
        whole = whole.transpose([self.axes.index(axis) for axis in range(len(stored))])
        return whole[(*(slice(None, None, step) for step in self.steps), ...)]


shapes = st.lists(st.sampled_from([0, 1, 2, 2, 3, 3, 4]), max_size=3).map(tuple)
orders = st.sampled_from("CFAK")
python_numbers = st.sampled_from([True, 0, 3, -2, 300, 2**40, 2**63, 1.5, 2j])


@st.composite
def arrays(draw, dtypes=NUMBERS, shape=None):
    shape = draw(shapes) if shape is None else shape
    steps = tuple(draw(st.sampled_from([1, 1, -1, 2])) for _ in shape)
    axes = tuple(draw(st.permutations(range(len(shape)))))
    return Recipe(draw(st.sampled_from(dtypes)), shape, steps, axes, draw(st.integers(0, 6)))


@st.composite
def broadcast_with(draw, recipe):
    tail = recipe.shape[draw(st.integers(0, len(recipe.shape))) :]
    return draw(arrays(shape=tuple(draw(st.sampled_from([n, n, 1])) for n in tail)))


def operand(value, np):
    return value.make(np) if isinstance(value, Recipe) else value


bounds = st.none() | st.integers(-4, 4)
positions = st.integers(-3, 2)
entries = st.one_of(
    positions,
    st.builds(slice, bounds, bounds, st.sampled_from([None, 1, 2, -1, -2])),
    st.sampled_from([None, ..., True, False, [[0], [1]]]),
    st.lists(positions, max_size=3),
    st.lists(st.booleans(), min_size=1, max_size=3),
)
indices = st.lists(entries, max_size=3).map(tuple)


@given(arrays(NUMBERS + OTHERS), indices)
def test_reading_an_index(array, index):
    # The memory order of a copy that an index array makes is not part of NumPy's contract.
    copies = any(isinstance(entry, list | bool) for entry in index)
    assert_same(lambda np: array.make(np)[index].copy() if copies else array.make(np)[index])


@given(arrays(), indices, arrays(["i1", "f8", "?"]) | python_numbers)
def test_assigning_to_an_index(array, index, value):
    def work(np):
        target = array.make(np)
        target[index].shape  # noqa: B018  (a bad index and a bad value together may give either error)
        target[index] = operand(value, np)
        return target

    assert_same(work)


@given(arrays(NUMBERS + OTHERS), st.sampled_from(NUMBERS + ["O", "U"]), orders)
def test_casts(array, dtype, order):
    assert_same(lambda np: array.make(np).astype(dtype, order))


@given(arrays(NUMBERS + OTHERS), st.sampled_from(["copy", "ravel", "flatten"]), orders)
def test_copies(array, method, order):
    assert_same(lambda np: getattr(array.make(np), method)(order))


@given(arrays(), st.lists(st.sampled_from([-1, 1, 2, 3]), max_size=3), st.sampled_from("CFA"))
def test_reshaping(array, shape, order):
    assert_same(lambda np: array.make(np).reshape(shape, order=order))


@given(arrays(), st.sampled_from(NUMBERS[1:9]))
def test_viewing_as_another_dtype(array, dtype):
    assert_same(lambda np: array.make(np).view(dtype))


@given(st.sampled_from(UNARY), arrays())
def test_unary_calls(name, array):
    assert_same(lambda np: getattr(np, name)(array.make(np)))


@given(st.sampled_from(BINARY), arrays(), orders, st.data())
def test_binary_calls(name, a, order, data):
    b = data.draw(broadcast_with(a) | python_numbers)
    # NumPy refuses to take the truth of an integer beyond int64; strida takes it.
    assume(not (name.startswith("logical") and b == 2**63))
    a, b = data.draw(st.permutations([a, b]))
    assert_same(lambda np: getattr(np, name)(operand(a, np), operand(b, np), order=order))


@given(st.sampled_from(BINARY), arrays(), st.sampled_from(["safe", "same_kind"]), st.data())
def test_calls_into_an_output(name, out, casting, data):
    a, b, mask = (data.draw(broadcast_with(out)) for _ in range(3))

    def work(np):
        options = {"out": out.make(np), "where": mask.make(np) != 0, "casting": casting}
        with warnings.catch_warnings():
            # NumPy reads a masked output into the loop's dtype first, and may warn about that.
            warnings.simplefilter("ignore", np.exceptions.ComplexWarning)
            return getattr(np, name)(a.make(np), b.make(np), **options)

    assert_same(work)


@given(
    st.sampled_from("add sub mul floordiv mod and lshift lt eq".split()),
    arrays(shape=()),
    arrays(shape=()) | python_numbers,
)
def test_scalar_operators(name, a, b):
    def work(np):
        other = b.make(np)[()] if isinstance(b, Recipe) else b
        return getattr(operator, f"__{name}__")(a.make(np)[()], other)

    assert_same(work)


@given(
    st.sampled_from(REDUCERS), arrays(), st.sampled_from([None, 0, -1, (0, 1), ()]), st.booleans()
)
def test_reduce(name, array, axis, keepdims):
    assert_same(lambda np: getattr(np, name).reduce(array.make(np), axis, keepdims=keepdims))


@given(st.sampled_from(REDUCERS), arrays(), st.integers(-2, 1))
def test_accumulate(name, array, axis):
    assert_same(lambda np: getattr(np, name).accumulate(array.make(np), axis).copy())


@given(st.sampled_from(REDUCERS), arrays(shape=(4, 3)), st.lists(st.integers(0, 3), min_size=1))
def test_reduceat_and_at(name, array, places):
    def at(np):
        target = array.make(np)
        getattr(np, name).at(target, places, target[0].copy())
        return target

    assert_same(lambda np: getattr(np, name).reduceat(array.make(np), places).copy())
    assert_same(at)


@given(st.lists(st.sampled_from(NUMBERS + OTHERS), min_size=2, max_size=2))
def test_promotion_and_casting_rules(pair):
    assert_same(lambda np: str(np.promote_types(*pair)))
    for casting in ["no", "equiv", "safe", "same_kind", "unsafe"]:
        assert_same(lambda np, casting=casting: np.can_cast(*pair, casting))


def test_the_recipes_make_awkward_layouts():
    array = Recipe("i2", (2, 3), (-1, 2), (1, 0), 0).make(numpy)
    assert (array.shape, array.strides) == ((2, 3), (-2, 8))
