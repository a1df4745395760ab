"""`einsum_path` finds NumPy's paths, and `einsum` follows them."""

import random

import numpy
import pytest
import strida
from oracle import assert_same_code, lines


def problems():
    rng = random.Random(1)
    for _ in range(60):
        lens = dict(zip("abcdefg", rng.choices(range(2, 6), k=7), strict=True))
        terms = [rng.choices(list(lens), k=rng.randint(1, 3)) for _ in range(rng.randint(1, 5))]
        used = sorted({letter for term in terms for letter in term})
        output = rng.sample(used, min(len(used), rng.randint(0, 2)))
        shapes = [[lens[letter] for letter in term] for term in terms]
        arrays = [numpy.arange(numpy.prod(shape)).reshape(shape) % 5 - 1 for shape in shapes]
        yield ",".join(map("".join, terms)) + "->" + "".join(output), *arrays


@pytest.mark.parametrize("optimize", [False, True, "optimal", ("greedy", 9), ("optimal", 9.0)])
def test_paths_reports_and_sums_are_numpys(optimize):
    for problem in problems():
        path, report = strida.einsum_path(*problem, optimize=optimize)
        assert (path, report) == numpy.einsum_path(*problem, optimize=optimize)
        assert strida.einsum(*problem, optimize=path).tolist() == numpy.einsum(*problem).tolist()


@pytest.mark.parametrize(
    ("steps", "wanted"),
    [
        ([(0, 1), (0, 1), (0, 1)], "((ab)(cd))"),
        ([(2, 3), (0, 2), (0, 1)], "(b(a(cd)))"),
        ([(0,), (0, 1, 2), (1, 0)], "(a(d(bc)))"),
    ],
)
def test_the_products_are_taken_in_the_order_of_the_path(steps, wanted):
    class Factor(str):
        def __mul__(self, other):
            return Factor(f"({self}{other})")

    factors = [strida.array([Factor(name)], object) for name in "abcd"]
    assert strida.einsum("i,i,i,i->i", *factors, optimize=["einsum_path", *steps])[0] == wanted


@pytest.mark.parametrize(
    "code",
    lines("""
    np.einsum_path(a, [0, 1], a, [1, 2], a[0], [2])
    np.einsum_path("...i,...i,i", a, a, a[0])[0]
    np.einsum_path("ij,jk,kl", a, a, a, optimize="best")
    np.einsum_path("ij,jk,kl", a, a, a, optimize=(1, 2))
    np.einsum("ij,jk,kl", a, a, a, optimize=["einsum_path", (0, 1)])
    """),
)
def test_as_numpy(code):
    assert_same_code("a = np.ones((3, 3)); " + code)


@pytest.mark.parametrize("steps", [[(0, 3), (0, 1)], [(1, 1), (0, 1)], [(-1, 0), (0, 1)]])
def test_a_step_names_operands_that_are_left(steps):
    with pytest.raises(ValueError, match="operands that are left"):
        strida.einsum("i,i,i", [1], [2], [3], optimize=["einsum_path", *steps])
