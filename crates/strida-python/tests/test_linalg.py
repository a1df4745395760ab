"""`strida.linalg`, the polynomials and `emath` beside NumPy's. Rust tests the hard matrices."""

import inspect

import numpy
import pytest
import strida
from oracle import IS_OLD, assert_same_code, lines

pytestmark = pytest.mark.skipif(IS_OLD, reason="the reference is NumPy 2.5")

REAL, IMAGINARY = numpy.random.default_rng(0).uniform(-9, 9, (2, 2, 12, 12))

# `a` is a stack of square matrices, `h` one of positive definite ones, and `t` is tall.
ON_MATRICES = """
    L.solve(a, t), L.solve(a, t[0, :, 0]), L.inv(a), L.det(a), L.det(a[0]), L.slogdet(a)
    L.cholesky(h), L.cholesky(h, upper=True)
    [L.qr(x, mode) for x in (t, t.mT) for mode in ("reduced", "complete", "r", "raw")]
    np.sort(np.round(L.eigvals(a), 2)), np.sort(abs(L.eig(h).eigenvectors), axis=None)
    L.eigvalsh(a), L.eigvalsh(a, "u"), abs(L.eigh(a, "U").eigenvectors)
    L.svdvals(t), abs(L.svd(t, False).U), L.svd(t).U.shape, L.svd(t.mT).Vh.shape
    L.svd(a, compute_uv=False, hermitian=True), abs(L.svd(a, hermitian=True).Vh)
    L.pinv(t), L.pinv(t.mT, [0.5, 0.9]), L.pinv(h, hermitian=True), L.pinv(t + 0.0, rtol=None)
    L.lstsq(t[0], a[0]), L.lstsq(t[0].T, t[1, 0]), L.lstsq(a[0], t[0], 0.5)
    L.matrix_rank(a), L.matrix_rank(t, [5, 15]), L.matrix_rank(a, rtol=0.5), L.matrix_rank(a[0, 0])
    [L.cond(a, p) for p in (None, 1, -1, -2, "fro", "nuc", np.inf)], L.cond(t[0])
    L.norm(a), L.norm(a, keepdims=True), L.norm(a[0], 2), L.norm(a[0, 0], 3), L.norm(a, axis=1)
    [L.norm(t, p, (2, 0), True) for p in (None, 1, -1, 2, -2, "nuc", np.inf, -np.inf)]
    [L.vector_norm(t, ord=p, axis=(0, 2)) for p in (0, 1, 2, 2.5, np.inf, -np.inf)]
    L.matrix_norm(t), [L.matrix_power(a, n) for n in (0, 1, 2, 5, -2)]
    L.multi_dot([t[0].T, a[0], a[1], t[1]]), L.multi_dot([a[0, 0], a[0], a[1], a[1, 1]])
    L.tensorsolve(a[0][:, None], t[0, :, :1]), L.tensorinv(a[0][:, None]), L.tensorinv(a[0], 1)
    L.trace(t, offset=-1), L.diagonal(t), L.matrix_transpose(t), L.outer(a[0, 0], t[0, 0])
    L.matmul(a, t), L.vecdot(t, t, axis=1), L.tensordot(t, t, axes=3), L.cross(*a[..., :3])
"""

CLOSE = """
    np.roots([1, -3, 2]), np.roots([0, 1, 0, 1, 0]), np.roots(np.float32([2, -1]))
    np.roots([1j, 1]), np.poly([[1, 2], [3, 4]])
    np.poly([1j, -1j, 2]), np.poly(np.complex64([1j, 2]))
    np.polyfit([0, 1, 2, 4], [1, 3, 4, 9], 2, full=True), np.polyfit([0, 1, 2], np.eye(3), 1)
    [np.polyfit([0, 1, 2, 4], [1, 3, 4, 9], 1, w=[1, 2, 3, 1], cov=c) for c in (True, "unscaled")]
    np.polyfit(np.float32([0, 1, 2, 4]), np.eye(4, 2, dtype="f4"), 1, cov=True)
    [getattr(np.emath, name)(x) for name in UNARY for x in (0.5, [-4, 2], np.int8(-2), 2j)]
    np.emath.arcsin([-1e9, -1 - 1e-15, -1, 0.3, 1, 1.5]), np.arccos(np.conj([-3 + 0j, -1, 0.3, 7]))
    np.emath.logn(2, [-4, 8]), np.emath.power([2, 4], -2), np.emath.power([-2, 4], 0.5)
    L.eigh([[1, 2], [np.nan, 4]]), L.eigh([[4, np.nan], [1, 4]]).eigenvalues, L.eigh([[np.inf]])
    L.cholesky([[1, 2], [np.nan, 4]]), L.inv([[1, 2], [np.inf, 4]]), L.cond([[1, 2], [np.nan, 4]])
    L.lstsq([[1, 2], [3, 4], [1, 1]], [1, np.nan, 1]), L.lstsq(np.zeros((3, 0)), np.ones(3))
    L.lstsq(np.zeros((0, 3)), np.zeros(0)), L.svd(np.zeros((0, 3))), L.pinv(np.zeros((0, 3)))
"""

EXACT = """
    np.linalg.inv([[1, 2, 3], [4, 5, 6], [7, 8, 9]])
    np.linalg.inv(np.eye(2, dtype="f2"))
    np.linalg.inv(np.eye(2, dtype="O"))
    np.linalg.inv(np.ones((2, 3)))
    np.linalg.solve(np.eye(2), np.ones(3))
    np.linalg.det(np.eye(3) * 1e200)
    np.linalg.det([[1, 2], [np.nan, 4]])
    np.linalg.det(np.zeros((2, 0, 0), "f4"))
    tuple(np.linalg.slogdet([[1, 2], [2, 4]]))
    np.linalg.cholesky([[1, 2], [2, 1]])
    np.linalg.eig([[1, 2], [np.inf, 4]])
    np.linalg.svd([[1, 2], [np.nan, 4]])
    np.linalg.eigh(np.eye(2), "x")
    np.linalg.qr(np.eye(2), "x")
    np.linalg.cond(np.zeros((0, 0)))
    np.linalg.cond(np.zeros((2, 2), "F"), 1)
    np.linalg.norm([], np.inf), np.linalg.norm(np.zeros((0, 3)), 2), np.linalg.norm(-3)
    np.linalg.norm([1, 2], "fro")
    np.linalg.norm(np.ones((2, 2)), 3)
    np.linalg.norm(np.ones((2, 2)), axis=(0, -2))
    np.linalg.norm(np.ones((2, 2)), axis=(0, 2))
    np.linalg.norm(np.float16([3, 4])), np.linalg.norm(np.longdouble([3, 4]), axis=0)
    np.linalg.matrix_power(np.eye(2), 1.5)
    np.linalg.matrix_power(np.array([[1, 1], [1, 0]], "O"), 100)
    np.linalg.matrix_power([[1, 1], [0, 1]], 2**100 + 5), np.linalg.norm(np.longdouble([2, 2]), -1)
    np.linalg.pinv(np.eye(2), 0.1, rtol=0.1)
    np.polyval([1, 2], np.float32(3)), np.polyval([[1, 2], [3, 4]], [[1], [2]]), np.poly([])
    np.polyadd([1, 2], [1.5]), np.polysub(1, [1, 2, 3]), np.polymul([0, 1, 2], [1, 1])
    np.polydiv([1, 3, 2], [1, 1]), np.polydiv([1, 2], [1, 2, 3]), np.polydiv([3, 5, 2, 1], [2, 1j])
    np.polyder([1, 2, 3], 2), np.polyder([1], 5), np.polyint([1, 2], 2, k=[1, 2]), np.polyint([3])
    np.polyint([1], 3, [1, 2])
    np.polyfit([1, 2], [1, 2, 3], 1)
    np.polyfit([1, 1], [1, 2], 1).shape
    np.roots([0, 0]), np.roots([1, 0, 0])
    p = np.poly1d([1, 2, 3]); p * p, p + 1, 2 - p, p / 2, p / [1, 1], p**3, p(p), p(2), -p
    p = np.poly1d([1, 2], True, "z"); p[5] = 7; p, str(p), p[9], p.order, p.integ(2, 1), p.deriv()
    [str(np.poly1d(c)) for c in ([0], [-1, 2], [1.5, -1, 0, -2e-7, 3j, 1 + 1j], [1] + [0] * 12)]
    [str(np.poly1d(np.arange(1, n) * step)) for n in (16, 30) for step in (1 / 7, -1.1, 1)]
"""


def assert_close(found, wanted, tolerance):
    if isinstance(wanted, tuple | list):
        assert type(found).__name__ == type(wanted).__name__
        for pair in zip(found, wanted, strict=True):
            assert_close(*pair, tolerance)
        return
    assert type(found).__name__ == type(wanted).__name__
    assert type(found).__module__.partition(".")[0] != "numpy"
    found, wanted = numpy.asarray(found), numpy.asarray(wanted)
    scale = abs(numpy.nan_to_num(wanted, posinf=0)).max(initial=0)
    numpy.testing.assert_allclose(found, wanted, rtol=0, atol=tolerance * scale, strict=True)


def evaluate(code, module, **arrays):
    names = {name: module.asarray(array) for name, array in arrays.items()}
    unary = ["sqrt", "log", "log2", "log10", "arccos", "arcsin", "arctanh"]
    return eval(code, {"np": module, "L": module.linalg, "UNARY": unary, **names})


@pytest.mark.parametrize("order, dtype", [(3, "i2"), (4, ">f4"), (12, "f8"), (3, "c8"), (9, "c16")])
@pytest.mark.parametrize("code", lines(ON_MATRICES))
def test_matrices_give_numpys_results(code, order, dtype):
    a = (REAL + 1j * IMAGINARY if "c" in dtype else REAL)[:, :order, :order].astype(dtype)
    arrays = {"a": a, "h": a @ a.conj().mT + numpy.eye(order, dtype=dtype), "t": a[..., 1:]}
    tolerance = 1e-5 if dtype in (">f4", "c8") else 1e-11
    assert_close(evaluate(code, strida, **arrays), evaluate(code, numpy, **arrays), tolerance)


@pytest.mark.parametrize("code", lines(CLOSE))
def test_results_are_close_to_numpys(code):
    tolerance = 1e-6 if "int8" in code or "float32" in code else 1e-13
    assert_close(evaluate(code, strida), evaluate(code, numpy), tolerance)


@pytest.mark.parametrize("code", lines(EXACT))
def test_results_errors_and_warnings_are_numpys(code):
    assert_same_code(code)


def test_a_dependent_row_gives_a_determinant_of_zero_or_of_rounding():
    rng = numpy.random.default_rng(1)
    a = rng.integers(-9, 10, (200, 3, 3))
    a[:, 2] = a[:, 0] - 2 * a[:, 1]
    found = numpy.asarray(strida.linalg.det(a))
    assert abs(found).max() < 1e-12 and (found == 0).mean() > 0.5


def test_arithmetic_inside_a_decomposition_raises_no_exceptions():
    a = strida.asarray(REAL[0] * numpy.logspace(0, -200, 12))
    with strida.errstate(all="raise"):
        for name in ["inv", "qr", "eig", "eigh", "svd", "slogdet"]:
            getattr(strida.linalg, name)(a)
        strida.linalg.svd(strida.eye(500, 40))
        with pytest.raises(FloatingPointError):
            strida.linalg.det(strida.eye(2) * 1e200)


def parameters(function):
    found = inspect.signature(function).parameters.values()
    return [(one.name, one.kind, repr(one.default)) for one in found]


@pytest.mark.parametrize("module", ["linalg", "emath"])
def test_the_module_has_numpys_functions(module):
    ours, theirs = getattr(strida, module), getattr(numpy, module)
    assert sorted(ours.__all__) == sorted(theirs.__all__)
    for name in set(ours.__all__) - {"LinAlgError"}:
        assert parameters(getattr(ours, name)) == parameters(getattr(theirs, name))
