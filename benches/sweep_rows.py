"""The calls that `sweep.py` times, in families that share the operands of `sweep_operands.py`."""

import importlib
from collections.abc import Callable
from typing import NamedTuple

import sweep_operands

# The place of each is the fewest axes that an array needs for it.
LAYOUTS = ("contiguous", "strided", "transposed")
ALONG_AXIS = "any argmax argsort count_nonzero cumsum diff max mean median prod sort std sum"

# Each form, and the functions that it suits.
FORMS = {
    "np.{}(a)": """
        all amax amin angle any argmax argmin argsort argwhere average copy count_nonzero cumprod
        cumsum diff ediff1d fix flatnonzero gradient i0 iscomplex isneginf isposinf isreal mean
        median nan_to_num nanargmax nanargmin nancumprod nancumsum nanmax nanmean nanmedian nanmin
        nanprod nanstd nansum nanvar nonzero ones_like packbits prod ptp real_if_close round sinc
        sort sort_complex std sum trapezoid trim_zeros unique unique_counts unique_inverse
        unpackbits unwrap var zeros_like fft.fft fft.rfft fft.fftshift linalg.norm
        around array2string array_repr array_str asanyarray asarray asarray_chkfinite atleast_1d
        atleast_2d atleast_3d common_type cumulative_prod cumulative_sum empty_like flip from_dlpack
        histogram_bin_edges imag iscomplexobj isfortran isrealobj isscalar iterable min
        min_scalar_type ndim real require result_type shape size squeeze unique_all unique_values
        fft.hfft fft.ifft fft.ifftshift fft.ihfft fft.irfft linalg.vector_norm emath.arccos
        emath.arcsin emath.arctanh emath.log emath.log10 emath.log2 emath.sqrt
    """,
    "np.{}(a, b)": """
        allclose append array_equal corrcoef cov dot inner intersect1d isclose isin setdiff1d
        setxor1d union1d vdot
        array_equiv broadcast_arrays may_share_memory polyadd polysub shares_memory emath.logn
        emath.power
    """,
    "np.{}([a, b])": """
        array block column_stack concat concatenate dstack hstack lexsort stack vstack
    """,
    "np.{}(m, axis=0)": ALONG_AXIS,
    "np.{}(m, axis=1)": ALONG_AXIS,
    "np.{}(m)": """
        ascontiguousarray asfortranarray diag_indices_from diagonal fliplr flipud matrix_transpose
        permute_dims ravel rot90 trace transpose tril tril_indices_from triu triu_indices_from
        unstack fft.fft2 fft.fftn fft.ifft2 fft.ifftn fft.irfft2 fft.irfftn fft.rfft2 fft.rfftn
        linalg.diagonal linalg.matrix_norm linalg.matrix_transpose linalg.trace
    """,
    "np.{}(m, n)": "vecdot linalg.vecdot",
    "np.{}(m, 0, 1)": "moveaxis rollaxis swapaxes",
    "np.{}(m, [1, 2])": "array_split hsplit split vsplit",
    "np.{}(v, v)": "convolve correlate ix_ kron meshgrid outer polymul linalg.outer",
}

OTHERS = """
    a[mask]; a[at]; m[at[:k] % k]; m[:, at[:k] % k]; np.take(a, at)
    np.take(m, at[:k], 1, mode="wrap"); np.compress(mask, a); np.extract(mask, a)
    np.where(mask, a, b); np.where(mask, a, 0); np.choose(mask, [a, b]); np.select([mask], [a], 0)
    np.clip(a, 10, 50); np.delete(a, at[:k]); np.insert(a, at[:k], 0); np.put(a.copy(), at, b)
    np.putmask(a.copy(), mask, b); np.place(a.copy(), mask, few); np.copyto(a.copy(), b, where=mask)
    np.add.at(a.copy(), at, b); np.take_along_axis(a, at, 0); np.repeat(a, 3); np.repeat(a, mask)
    np.tile(a, 3); np.tile(m, 2); np.roll(a, 5); np.roll(m, 1, 1); np.pad(a, 5)
    np.pad(m, 2, "edge"); np.resize(few, a.size); np.partition(a, a.size // 2)
    np.argpartition(a, a.size // 2); np.searchsorted(rising, a); np.searchsorted(rising, rising)
    np.digitize(a, np.arange(10, 90, 5)); np.isin(a, few); np.percentile(a, [10, 90])
    np.nanpercentile(a, 30); np.quantile(m, 0.3, axis=0); np.histogram(a, 100); np.histogram2d(a, b)
    np.bincount(at); np.bincount(at % 16, a); np.interp(a, np.arange(100.0), np.arange(100.0))
    np.polyval(few, a); np.convolve(a, few); np.average(a, weights=b)
    np.add.reduceat(a, np.arange(0, a.size, 5)); np.maximum.accumulate(a)
    np.add.reduce(a, where=mask); np.add(a, b, out=a.copy(), where=mask); np.round(a, 2); m + v
    m * v[:, None]; m + n.T; m @ v; v @ m; np.einsum("ij,ij->i", m, n); np.einsum("ij->j", m)
    np.cross(m[:, :3], n[:, :3]); np.diag(v); np.vander(v); np.eye(k, dtype=a.dtype); np.tri(k)
    np.full_like(a, 3); np.arange(a.size, dtype=a.dtype); np.linspace(0, 1, a.size)
    np.indices((k, k)); np.triu_indices(k); np.unravel_index(at % (k * k), (k, k))
    np.ravel_multi_index([at % k] * 2, (k, k)); a.astype("f4"); a.astype("i4"); a.astype(bool)
    a.astype("c16"); a.byteswap(); m.tobytes(); a.tolist(); a ** 2; a ** 3; a // 3; a % 3
    np.apply_along_axis(np.sum, 0, m); np.apply_over_axes(np.sum, m, [0, 1]); np.astype(a, "f4")
    np.broadcast_to(a, (2, a.size)); np.diagflat(v); np.dsplit(m[None], [1]); np.expand_dims(a, 0)
    np.fill_diagonal(m.copy(), 1); np.histogramdd([a, b]); np.matvec(m, v); np.vecmat(v, m)
    np.nanquantile(a, 0.3); np.piecewise(a, [mask], [np.negative, 1]); np.polyder(a); np.polyint(a)
    np.polyfit(a, b, 2); np.polydiv(v, few); np.poly(v); np.put_along_axis(a.copy(), at, b, 0)
    np.reshape(m, -1); np.tensordot(m, n); np.linalg.tensordot(m, n); np.einsum_path("ij,jk", m, n)
    np.linalg.cross(m[:, :3], n[:, :3])
"""

LINEAR_ALGEBRA = {
    "np.linalg.{}(m)": "cond det eig eigvals inv matrix_rank pinv qr slogdet svd svdvals",
    "np.linalg.{}(pd)": "cholesky eigh eigvalsh",
    "np.linalg.{}(stack)": "cholesky det eig eigh inv qr svd",
    "np.linalg.{}(m, v)": "lstsq solve tensorsolve",
    "np.{}(m, n)": "matmul linalg.matmul linalg.solve",
}

OTHER_ALGEBRA = """
    np.linalg.matrix_power(m, 3); np.linalg.multi_dot([m, n, v]); np.linalg.tensorinv(m, 1)
    np.roots(v); stack @ stack; m.T @ n; m[:, ::2] @ n[::2]
"""

STRINGS = {
    "np.strings.{}(a)": """
        capitalize decode encode expandtabs isalnum isalpha isdecimal isdigit islower isnumeric
        isspace istitle isupper lower lstrip rstrip str_len strip swapcase title upper
    """,
    'np.strings.{}(a, text("a"))': "count endswith find partition rfind rpartition startswith",
    'np.strings.{}(forms, text("m"))': "index rindex",
    "np.strings.{}(a, 15)": "center ljust rjust zfill",
    "np.{}(a)": "argmax argsort copy count_nonzero sort unique unique_inverse",
    "np.{}(a, b)": "add append equal intersect1d isin less maximum",
}

OTHER_STRINGS = """
    np.strings.mod(forms, at); np.strings.multiply(a, 2); np.strings.slice(a, 1, 5); a[at]; a[mask]
    np.strings.replace(a, text("a"), text("bc")); np.strings.translate(a, bytes(range(256)))
    np.searchsorted(rising, a); np.isin(a, few); np.where(mask, a, b); a.tolist(); a.astype("U12")
    a.astype("T"); digits.astype("i8"); digits.astype("f8"); at.astype(a.dtype)
    np.array(values); np.array(values, a.dtype)
"""

DATES = """
    np.busday_count(a, b); np.busday_offset(a, at, "forward"); np.is_busday(a); a - b; a + at; a < b
    np.datetime_as_string(a); iso.astype(a.dtype); a.astype("M8[M]"); a.astype("M8[ms]"); a.tolist()
    np.sort(a); np.unique(a); np.max(a); np.isnat(a)
"""

FILES = """
    np.loadtxt(io.StringIO(csv), m.dtype, delimiter=","); np.savetxt(io.StringIO(), m)
    np.genfromtxt(io.StringIO(csv), m.dtype, delimiter=","); np.fromstring(line, m.dtype, sep=",")
    np.fromregex(io.StringIO(csv), "([^,\\n]+)", [("x", m.dtype)]); np.load(io.BytesIO(npy))
    np.save(io.BytesIO(), m); np.savez(io.BytesIO(), m); np.savez_compressed(io.BytesIO(), m)
    np.frombuffer(npy, "u1"); np.fromiter(values, m.dtype); np.array(values); m.astype("U")
    np.fromfile(saved.name, "u1"); np.frompyfunc(abs, 1, 1)(m)
"""

# Each has a method of `Generator`, and a function of the module.
DISTRIBUTIONS = {
    "{}(size=size)": """
        exponential gumbel laplace logistic lognormal normal poisson random rayleigh standard_cauchy
        standard_exponential standard_normal uniform
    """,
    "{}(3, size=size)": """
        chisquare choice gamma pareto power standard_gamma standard_t weibull zipf
    """,
    "{}(0.3, size)": "geometric logseries",
    "{}(5, 0.3, size)": "beta binomial f negative_binomial noncentral_chisquare vonmises wald",
    "{}(5, 7, 9, size)": "hypergeometric noncentral_f triangular",
    "{}(size)": "bytes permutation",
}

OTHER_DRAWS = """
    dirichlet(chances, size // 8); multinomial(20, chances, size // 8); shuffle(np.arange(size))
    multivariate_normal(chances, np.eye(8), size // 8); choice(8, size, p=chances)
"""

MADE_FROM_NOTHING = """
    np.bartlett(size); np.blackman(size); np.hamming(size); np.hanning(size); np.kaiser(size, 5)
    np.empty(size); np.zeros(size); np.ones(size); np.full(size, 3); np.identity(k)
    np.diag_indices(k); np.tril_indices(k); np.mask_indices(k, np.triu); np.fft.fftfreq(size)
    np.fft.rfftfreq(size); np.fromfunction(np.add, (k, k)); np.geomspace(1, 9, size)
    np.logspace(0, 1, size); np.random.rand(size); np.random.randn(size); rng.integers(9, size=size)
    np.random.randint(9, size=size); np.random.random_sample(size); np.random.ranf(size)
    np.random.sample(size); np.random.random_integers(9, size=size)
    rng.permuted(np.ones((k, k)), axis=1); rng.multivariate_hypergeometric([9] * 8, 20, size // 8)
"""


class Family(NamedTuple):
    rows: list[str]
    operands: Callable[[str, int], sweep_operands.Names]
    dtypes: tuple[str, ...]
    # It stands in for any greater size, at which the family would take NumPy too long.
    largest: int = 1_000_000
    layouts: tuple[str, ...] = LAYOUTS


def filled(forms: dict[str, str]) -> list[str]:
    return [form.format(name) for form, names in forms.items() for name in names.split()]


def listed(text: str) -> list[str]:
    return [row.strip() for line in text.strip().splitlines() for row in line.split(";")]


def families() -> list[Family]:
    """Every elementwise ufunc, and the calls above."""
    numpy = importlib.import_module("numpy")
    ufuncs = {it for it in vars(numpy).values() if isinstance(it, numpy.ufunc) and not it.signature}
    calls = sorted(f"np.{ufunc.__name__}({', '.join('ab'[: ufunc.nin])})" for ufunc in ufuncs)
    draws = filled(DISTRIBUTIONS) + listed(OTHER_DRAWS)
    made = [source + draw for source in ("rng.", "np.random.") for draw in draws]
    inexact = ("float64", "float32", "complex128")
    return [
        Family(
            calls + filled(FORMS) + listed(OTHERS),
            sweep_operands.numbers,
            (*inexact, "int64", "uint8"),
            largest=10_000_000,
        ),
        # A decomposition starts by copying its matrix, so the layout hardly matters.
        Family(
            filled(LINEAR_ALGEBRA) + listed(OTHER_ALGEBRA),
            sweep_operands.matrices,
            inexact,
            layouts=LAYOUTS[:1],
        ),
        Family(
            filled(STRINGS) + listed(OTHER_STRINGS),
            sweep_operands.words,
            ("U12", "S12", "T"),
            largest=100_000,
        ),
        Family(listed(DATES), sweep_operands.dates, ("datetime64[D]", "datetime64[s]")),
        Family(listed(FILES), sweep_operands.files, ("float64", "int64"), largest=100_000),
        Family(made + listed(MADE_FROM_NOTHING), sweep_operands.counts, ("float64",)),
    ]
