"""What type checkers see. `cargo xtask lint` checks this, and `test_hints.py` runs it."""

import math
from typing import Any, assert_type

import strida as np
from strida import ndarray
from strida.typing import ArrayLike, DTypeLike, NDArray

Pair = tuple[ndarray, ndarray]

a = np.linspace(0, 1, 4)
m = np.eye(4)
rng = np.random.default_rng(0)


def making() -> None:
    assert_type(a, ndarray)
    assert_type(np.arange(3), ndarray)
    assert_type(np.zeros((2, 3), np.float32, "F"), ndarray)
    assert_type(np.full_like(a, 2), ndarray)
    assert_type(np.r_[a, 1], ndarray)
    assert_type(np.linspace(a, 2, retstep=True), tuple[ndarray, Any])
    assert_type(np.meshgrid(a, a, indexing="ij"), tuple[ndarray, ...])


def operators() -> None:
    assert_type(a + 1, ndarray)
    assert_type(2 * a, ndarray)
    assert_type(-a, ndarray)
    assert_type(abs(a), ndarray)
    assert_type(m @ a, ndarray)
    assert_type((a > 0) & (a != 1), ndarray)
    assert_type(np.float32(2) * a, ndarray)
    assert_type(np.float64(2) * a, ndarray)
    assert_type(np.float32(2) * 2, Any)
    assert_type(divmod(a, 2), Pair)


def indexing() -> None:
    assert_type(a[1:], ndarray)
    assert_type(a[a > 0], ndarray)
    assert_type(m[:, 0], ndarray)
    assert_type(m[[0, 1]], ndarray)
    assert_type(m[0, 1], Any)
    assert_type(a[a.argmax()], Any)
    assert_type(np.where(a > 0, a, 0), ndarray)
    assert_type(np.where(a), tuple[ndarray, ...])


def elementwise() -> None:
    assert_type(np.sin(a), ndarray)
    assert_type(np.sin([1, 2]), ndarray)
    assert_type(np.maximum(0, a), ndarray)
    assert_type(np.maximum(a, a.mean()), ndarray)
    assert_type(np.modf(a), Pair)
    assert_type(np.add.outer(a, a), ndarray)
    assert_type(np.clip(a, 0, 1), ndarray)
    assert_type(np.interp(a, a, a), ndarray)
    assert_type(np.searchsorted(a, a, side="right"), ndarray)
    assert_type(np.emath.sqrt(a), ndarray)
    assert_type(np.sin(1.0), Any)
    assert_type(np.hypot(3, 4), Any)
    assert_type(np.sqrt(a.sum()), Any)
    assert_type(np.clip(0.5, 0, 1), Any)
    assert_type(np.searchsorted(a, 0.5), Any)


def reductions() -> None:
    assert_type(m.sum(axis=0), ndarray)
    assert_type(m.std(1, keepdims=True), ndarray)
    assert_type(np.mean(m, axis=0), ndarray)
    assert_type(np.max(m, 0), ndarray)
    assert_type(np.nansum(m, axis=(0,)), ndarray)
    assert_type(np.quantile(m, 0.5, axis=0, method="lower"), ndarray)
    assert_type(np.linalg.norm(m, axis=1), ndarray)
    assert_type(np.cumsum(a), ndarray)
    assert_type(m.sum(), Any)
    assert_type(np.max(m), Any)


def routines() -> None:
    assert_type(a.reshape(2, 2).T.astype(int).copy(), ndarray)
    assert_type(np.concatenate([a, a]), ndarray)
    assert_type(np.pad(a, 1, "edge"), ndarray)
    assert_type(np.flip(a), ndarray)
    assert_type(np.atleast_2d(a), ndarray)
    assert_type(np.unique(a), ndarray)
    assert_type(np.unique(a, return_counts=True), tuple[ndarray, ...])
    assert_type(np.histogram(a, "auto"), Pair)
    assert_type(np.polyfit(a, a, 1), ndarray)
    assert_type(np.fft.rfft(a, norm="ortho").real, ndarray)
    assert_type(np.linalg.solve(m, a), ndarray)
    assert_type(np.linalg.qr(m).Q, ndarray)
    assert_type(np.linalg.qr(m, "r"), ndarray)
    assert_type(np.linalg.svd(m).S, ndarray)
    assert_type(np.linalg.svd(m, compute_uv=False), ndarray)


def sampling() -> None:
    assert_type(rng.random(3), ndarray)
    assert_type(rng.poisson(2, 3), ndarray)
    assert_type(rng.normal(a, size=a.shape), ndarray)
    assert_type(rng.integers(0, 9, (2, 3)), ndarray)
    assert_type(rng.triangular(0, 1, 2, 3), ndarray)
    assert_type(rng.permutation(3), ndarray)
    assert_type(np.random.uniform(0, 1, 3), ndarray)
    assert_type(np.random.rand(2, 3), ndarray)
    assert_type(rng.integers(0, 9), Any)
    assert_type(rng.normal(loc=1), Any)


@np.fuse
def scaled(values: NDArray[np.float64], by: ArrayLike) -> NDArray[np.float64]:
    values += 1
    return values * np.asarray(by)


def converted(values: ArrayLike, dtype: DTypeLike) -> np.typing.NDArray[Any]:
    return np.asarray(values, dtype)


def spread(values: NDArray[np.floating[Any]], axis: int | None = None) -> float:
    return math.sqrt(np.var(values, axis))


def annotations() -> None:
    floats: NDArray[np.float64] = np.linspace(0, 1, 4)
    assert_type(scaled(floats, [2]), NDArray[np.float64])
    assert_type(floats.dtype, np.dtype[np.float64])
    names: NDArray[np.str_] = converted(["a"], str)
    counts: NDArray[np.intp] = floats.astype(np.intp)
    converted(names, "U2")
    converted(1.5, np.float32)
    converted(range(2), counts.dtype)
    with np.printoptions(precision=2):
        spread(floats)


def mistakes(integers: NDArray[np.int64]) -> None:
    """Never run. mypy fails on an `ignore` that has nothing to hide."""
    scaled(integers, 2)  # type: ignore[arg-type]
    np.pad(a, 1, mode="mirror")  # type: ignore[arg-type]
    np.zeros(3, order="K")  # type: ignore[arg-type]
    np.searchsorted(a, a, side="middle")  # type: ignore[call-overload]
    np.linspace(0, 1, number=3)  # type: ignore[call-overload]
    np.printoptions(digits=2)  # type: ignore[call-arg]
    a.summ()  # type: ignore[attr-defined]


for part in (making, operators, indexing, elementwise, reductions, routines, sampling, annotations):
    part()
