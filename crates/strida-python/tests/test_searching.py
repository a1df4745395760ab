"""Searches look at few elements, and sets of objects make few comparisons."""

import math

import numpy
import pytest
import strida as np


@pytest.mark.parametrize("dtype", ["f8", ">f8", "f4", "i4", "c16", "M8[s]", "U7", "O"])
@pytest.mark.parametrize("side", ["left", "right"])
def test_few_keys_in_a_long_array_that_is_not_dense(dtype, side):
    table = numpy.sort((numpy.arange(40_001) // 3).astype(dtype))
    order = numpy.random.default_rng(1).permutation(len(table))
    strided, shuffled = np.asarray(table.repeat(2))[::2], np.asarray(table[order])
    sorter = np.asarray(order.argsort().astype("i4"))
    for count in (1, 5, 100):
        keys = numpy.linspace(-1, 13_334, count).astype("i8").astype(dtype)
        for keys in (keys, table[-count:], table[:count]):  # noqa: B020
            right = table.searchsorted(keys, side).tolist()
            assert strided.searchsorted(keys, side).tolist() == right
            assert shuffled.searchsorted(keys, side, sorter).tolist() == right


@pytest.mark.parametrize("dtype", ["f2", "f4", "f8", "m8[s]"])
def test_missing_values_come_last_in_a_strided_array(dtype):
    table = numpy.array([-1, 0, math.nan]).astype(dtype).repeat(20_000)
    strided = np.asarray(table)[::2]
    for key, start in zip(np.asarray(table[::20_000]), [0, 10_000, 20_000], strict=True):
        assert strided.searchsorted(key) == strided.searchsorted([key, key])[0] == start
        assert strided.searchsorted(key, "right") == start + 10_000


def test_the_array_is_not_read_in_full():
    """It has more elements than could be copied."""
    ones = np.broadcast_to(np.array(1, ">i2"), 2**45)
    assert ones.searchsorted([0.5, 1, 1.5], "right").tolist() == [0, 2**45, 2**45]
    assert ones.searchsorted(1, sorter=ones) == 0
    assert np.interp([0, 2], ones, ones, 7, 9).tolist() == [7, 9]
    with pytest.raises(ValueError, match="out of range"):
        ones.searchsorted(1, sorter=np.broadcast_to(-1, 2**45))


def test_interp_of_few_points_on_a_long_curve():
    xp = numpy.arange(0, 90_000, 3, dtype="i4")
    x = [-5, 0, 1.5, 4000, 4001, 89_996, 89_997, 1e6, math.nan]
    for fp in (xp % 7, (xp % 5) * 1j):
        numpy.testing.assert_array_equal(np.interp(x, xp, fp, 9), numpy.interp(x, xp, fp, 9))
        assert np.isnan(np.interp(math.nan, xp, fp))


class Counted(int):
    comparisons = 0

    def __eq__(self, other):
        Counted.comparisons += 1
        return int(self) == int(other)

    def __lt__(self, other):
        Counted.comparisons += 1
        return int(self) < int(other)


@pytest.mark.parametrize("name", ["isin", "intersect1d", "setdiff1d", "setxor1d", "union1d"])
def test_sets_of_objects_are_not_quadratic(name):
    plain = [[n * 389 % 1009 for n in range(1000)], [n * 7 % 1500 for n in range(1000)]]
    a, b = (np.array([Counted(n) for n in values], object) for values in plain)
    Counted.comparisons = 0
    result = getattr(np, name)(a, b)
    assert 1000 < Counted.comparisons < 200_000
    assert [int(n) for n in result.tolist()] == getattr(numpy, name)(*plain).tolist()


@pytest.mark.parametrize(
    "values",
    [
        [None, "a", 1, 2.5, (1, 2), "b", 3, None, b"c", 7, 8, 9],
        [frozenset({n % 5, n % 3}) for n in range(20)],
        [3, math.nan, 1, 2, math.nan, 9, 4, 1, 0, 3, 7, 5],
    ],
)
def test_isin_of_objects_without_a_total_order(values):
    a, b = (np.fromiter(part, object) for part in (values, values[1::2]))
    assert np.isin(a, b).tolist() == [any(x == y for y in values[1::2]) for x in values]


def test_an_interrupt_in_isin_is_not_taken_for_a_lack_of_order():
    interrupts = [KeyboardInterrupt()]

    class Interrupted(int):
        def __lt__(self, other):
            if interrupts:
                raise interrupts.pop()
            return int(self) < int(other)

    a = np.array([Interrupted(n) for n in range(9)], object)
    with pytest.raises(KeyboardInterrupt):
        np.isin(a, a)
