"""A fused function gives what the plain one gives."""

import pytest
import strida as np
from oracle import describe


def updating(a, b):
    t = a * 2
    t += b
    return t


FUNCTIONS = [
    lambda a, b: np.sqrt(a * a + b * b) - 1,
    lambda a, b: (np.where(a > 2, a, -b), a // 2, b),
    lambda a, b: divmod(a + 1, b + 2),
    lambda a, b: ((a - b) ** 2).sum(axis=1),
    lambda a, b: np.exp(a - np.max(a + b, axis=0, keepdims=True)),
    lambda a, b: (a * 1.5).astype("i2").clip(1, 4) + np.clip(b, 0, 1),
    lambda a, b: (a + 1)[::-1] @ (b * 2) + len(a) + a.shape[1],
    lambda a, b: np.sort(-a) * np.fuse(lambda x: x + 1)(b),
    lambda a, b: a[0, 0] + (b + 1).mean(),
    updating,
]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_results_are_unchanged(function):
    a, b = np.arange(6, dtype="f4").reshape(2, 3), np.array([3, 1, 2], "i1")
    assert describe(np.fuse(function)(a, b)) == describe(function(a, b))


def test_the_steps_share_one_program():
    text = np.fuse(FUNCTIONS[0]).explain(np.ones(4), np.ones(4))
    assert all(name in text for name in ("multiply", "add", "sqrt", "subtract"))


def test_arguments_cannot_be_written():
    with pytest.raises(TypeError, match="cannot write"):
        np.fuse(lambda a: a.__iadd__(1))(np.ones(2))


def test_errors_are_the_usual_ones():
    with pytest.raises(ValueError, match="broadcast"):
        np.fuse(lambda a, b: a + b)(np.ones(2), np.ones(3))
    with pytest.warns(RuntimeWarning, match="divide"):
        np.fuse(lambda a: 1 / a + 1)(np.zeros(2))
