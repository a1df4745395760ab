"""Routines that take their elements in batches, against NumPy across the ends of those batches."""

import io

import numpy
import pytest
import strida

RANDOM = numpy.random.default_rng(5)
LENGTHS = [7, 8, 63, 64, 65, 200, 1031]


def assert_same(work, *inputs):
    ours, theirs = (work(np, *map(np.array, inputs)) for np in (strida, numpy))
    numpy.testing.assert_array_equal(numpy.asarray(ours), theirs, strict=True)


def runs(length):
    """A mask with long runs of each value, and a stretch where they alternate."""
    mask = numpy.arange(length) // 150 % 2 == 0
    mask[-length // 5 :] = RANDOM.random(length)[-length // 5 :] < 0.5
    return mask


@pytest.mark.parametrize("length", LENGTHS)
@pytest.mark.parametrize("order", ["big", "little"])
def test_bits_are_packed_and_unpacked(length, order):
    values = RANDOM.integers(0, 256, (2, length), "u1") * (RANDOM.random((2, length)) < 0.6)
    assert_same(lambda np, a: np.packbits(a, 1, order), values)
    assert_same(lambda np, a: np.packbits(a.view(bool), bitorder=order), values)
    assert_same(lambda np, a: np.unpackbits(a, 1, bitorder=order), values)


@pytest.mark.parametrize("length", LENGTHS)
@pytest.mark.parametrize("dtype", ["i1", "f2", "i4", "f8", "c16", "S3"])
def test_masked_writes_touch_only_what_is_selected(length, dtype):
    def write_each_way(np, target, values, mask):
        targets = [target.copy() for _ in range(5)]
        targets[0][mask] = values[mask]
        targets[1][mask] = values[1]
        np.copyto(targets[2], values, where=mask)
        np.copyto(targets[3], values[::-1], where=mask)
        np.putmask(targets[4], mask, values[:5])
        return np.stack(targets)

    target, values = RANDOM.integers(0, 100, (2, length)).astype(dtype)
    assert_same(write_each_way, target, values, runs(length))


@pytest.mark.parametrize("dtype", ["i1", "u2", "i4", "u8"])
@pytest.mark.parametrize("exponent", [0, 1, 2, 5, 64, 127])
def test_integers_are_raised_to_one_power(dtype, exponent):
    bases = RANDOM.integers(-9, 10, (3, 200)).astype(dtype)
    assert_same(lambda np, a: np.power(a[:, 3:], exponent), bases)
    assert_same(lambda np, a: np.power(a, exponent, out=a), bases)


def test_a_negative_power_of_many_integers_is_refused():
    with pytest.raises(ValueError, match="negative"):
        strida.power(strida.ones(128, "i4"), -1)


@pytest.mark.parametrize("side", ["left", "right"])
def test_ordered_keys_are_found_among_ties_and_beyond_the_ends(side):
    table, keys = numpy.sort(RANDOM.integers(0, 300, 900)), RANDOM.integers(-200, 500, 1500)
    for order in (keys, numpy.sort(keys), numpy.sort(keys)[::-1]):
        assert_same(lambda np, a, v: np.searchsorted(a, v, side), table, order)


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("dtype", ["c16", ">c8", "S11", "U5", "i2,f8"])
def test_keys_of_several_words_are_found_among_ties(dtype, side):
    parts = RANDOM.choice([-1, 0, 1, 2, 100, numpy.nan], (2, 300))
    if "," in dtype:
        values = numpy.array(list(zip(numpy.nan_to_num(parts[0]), parts[1], strict=True)), dtype)
    elif "c" in dtype:
        values = parts.T.copy().view("c16")[:, 0].astype(dtype)
    else:
        values = numpy.strings.add(*numpy.nan_to_num(parts).astype(int).astype(str)).astype(dtype)
    for count in (1, 2, 40, 300):
        table = numpy.sort(values[:count])
        assert_same(lambda np, a, v: np.searchsorted(a, v, side), table, values)


@pytest.mark.parametrize("kind", "SU")
def test_strings_are_ordered_by_their_first_difference(kind):
    high = "\x7f" if kind == "S" else "\u0100"
    words = ["m" * at + end for at in range(19) for end in ("", "a", high, "az", high + "a")]
    left, right = numpy.array(words, f"{kind}21"), numpy.array(words, f"{kind}23")
    assert_same(lambda np, a, b: np.stack([a[:, None] < b, a[:, None] == b]), left, right)


@pytest.mark.parametrize("dtype", ["i1", "i2", "f8", "O"])
def test_many_nonzero_elements_are_counted(dtype):
    values = RANDOM.integers(0, 3, (300, 500)).astype(dtype)
    assert strida.count_nonzero(strida.array(values)[:, 1:]) == numpy.count_nonzero(values[:, 1:])


@pytest.mark.parametrize("dtype", ["f4", "f8", "i4", "i8"])
@pytest.mark.parametrize("step", [2, -1, -3])
def test_long_strided_rows_are_gathered(dtype, step):
    def apply_each(np, a):
        a = a[::step]
        return np.stack([np.sign(a), -a, np.isnan(a), a.astype("i2"), a * a[::-1], 3 - a])

    assert_same(apply_each, RANDOM.integers(-99, 99, 1031).astype(dtype))


def test_plain_cells_mix_with_spaced_quoted_and_commented_ones():
    text = '1,2,3\n 4 ,+5,\t6\r\n7,"8",9 # ten\n-0,11,"12"\n13,14,15'
    for dtype in ("f8", "i2", "U4"):
        assert_same(
            lambda np, kind=dtype: np.loadtxt(io.StringIO(text), kind, delimiter=",", quotechar='"')
        )


def test_reductions_take_several_axes_and_refuse_repeated_ones():
    values = RANDOM.integers(0, 9, (3, 4, 5))
    for axis in [(), (1,), (-1, 0), (0, 1, 2)]:
        assert_same(lambda np, a, axis=axis: np.asarray(np.sum(a, axis=axis)), values)
    with pytest.raises(ValueError, match=r"duplicate|repeated"):
        strida.array(values).sum((0, -3))
