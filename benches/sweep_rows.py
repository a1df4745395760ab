"""The calls that `sweep.py` times.

`a` and `b` are vectors of the size, `rising` is an ordered one, and `mask` and `at` index them.
`m` and `n` are square matrices of about that size, with `k` rows; `v` is one row, and `few` has
eight elements.
"""

import importlib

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
    """,
    "np.{}(a, b)": """
        allclose append array_equal corrcoef cov dot inner intersect1d isclose isin setdiff1d
        setxor1d union1d vdot
    """,
    "np.{}([a, b])": "array block column_stack concatenate dstack lexsort stack vstack",
    "np.{}(m, axis=0)": ALONG_AXIS,
    "np.{}(m, axis=1)": ALONG_AXIS,
    "np.{}(m)": "ascontiguousarray asfortranarray ravel trace tril triu",
    "np.{}(v, v)": "convolve kron meshgrid outer",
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
"""


def rows() -> list[str]:
    """Every elementwise ufunc, and the calls above."""
    numpy = importlib.import_module("numpy")
    ufuncs = {it for it in vars(numpy).values() if isinstance(it, numpy.ufunc) and not it.signature}
    found = sorted(f"np.{ufunc.__name__}({', '.join('ab'[: ufunc.nin])})" for ufunc in ufuncs)
    found += [form.format(name) for form, names in FORMS.items() for name in names.split()]
    return found + [row.strip() for line in OTHERS.strip().splitlines() for row in line.split(";")]
