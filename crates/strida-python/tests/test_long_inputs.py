"""Inputs that are long enough for the loops that take many elements at once give NumPy's results."""

# ruff: noqa: E501

import warnings

import numpy
import pytest
import strida
from oracle import lines

RANDOM = numpy.random.default_rng(5)
EDGES = [0.0, -0.0, 1.0, -1.0, numpy.inf, -numpy.inf, numpy.nan, 5e-324, 1e-40, 3e38, 1.7e308]


def with_edges(count):
    values = RANDOM.normal(size=count) * 10.0 ** RANDOM.integers(-3, 4, count)
    values[RANDOM.integers(0, count, count // 3)] = RANDOM.choice(EDGES, count // 3)
    return values


def pairs(real, imaginary):
    return numpy.stack([real, imaginary], -1).view(complex)[:, 0]


INPUTS = {
    "x": with_edges(531),
    "y": with_edges(531),
    "z": pairs(with_edges(531), with_edges(531)),
    "w": pairs(*RANDOM.integers(-3, 4, (2, 531)).astype(float)),
    "i": RANDOM.integers(-(2**63), 2**63, 531),
    "k": RANDOM.integers(-6, 7, 531),
    "mask": RANDOM.random(531) < 0.5,
    "rare": RANDOM.random(70_000) < 0.002,
}

CASES = """
[f(a, s) for t in 'SU' for a in [(i >> abs(k) * 10).astype(t).reshape(9, 59)] for s in (np.array('12', t), np.array([['1'], ['234'], ['-']] * 3, t)) for f in (np.strings.partition, np.strings.rpartition)], [part.astype('U4') for f in (np.strings.partition, np.strings.rpartition) for part in f(k.astype('U'), 'absent')]
[np.packbits(a, bitorder=order) for a in (i.view('u1') & 0x81, np.resize(mask, 1031)) for order in ('big', 'little')]
[f(a[::2], b[1::2]) for a, b in [(x[1:], y[1:]), (k[1:], k[:-1])] for f in (np.less, np.greater_equal, np.not_equal, np.logical_or, np.logical_xor)], [f(i[::s]) for s in (2, -3) for f in (np.negative, np.absolute, np.invert)], i * i[::-1], i.reshape(9, 59).prod(0)
[np.frompyfunc(lambda *args: sum(v * 7**at for at, v in enumerate(args)), n, 1)(*[k + at for at in range(n)]).astype(int) for n in range(1, 6)]
[np.array(['+7', '007', ' 8 ', '1_0', '-0', '٣'], object).astype(t) for t in 'bLfd'], np.array(['.5', '5.', '-Infinity', 'NaN', '1e-400', '1E5', '9' * 30], object).astype(float)
[np.is_busday((i >> s).astype('M8[D]'), '1011010', holidays) for s in (40, 58) for holidays in ([], ['1970-01-01', '1969-12-29'])]
[(np.strings.str_len(a), np.strings.find(a, s), np.strings.rfind(a, s), np.strings.partition(a, s), np.strings.find(a, s, k), np.strings.count(a, a[::-1].astype(t + '1'))) for t in 'SU' for n in (3, 5, 8, 15, 16, 33, 70) for a in [np.strings.multiply((i >> abs(k) * 10).astype(t), abs(k)).astype(f'{t}{n}')] for s in [np.array('1', t)]]
[(np.where(m, a, a[::-1]), np.where(m, a[:1], a)) for n in (3, 5, 7, 9, 17, 32, 33, 64, 65) for a in [np.strings.multiply(i.astype('S'), 4).astype(f'S{n}')] for m in (mask, rare[:531], mask[::-1])]
[(np.sort(a), np.argsort(a, kind='stable')) for b in [np.strings.add(np.strings.multiply('ab', abs(k)), (i % 9).astype('U'))] for a in (b.astype('T'), b.astype('T')[::2], b.astype('>U20'))]
np.strings.translate(np.resize(k, (3, 999)).astype('U'), {49: 'x', 45: None}), np.strings.translate(np.resize(k, 4100).astype('S'), None, b'1'), [np.fromstring(s.join(map(str, (i >> 40).tolist() + [n] + k.tolist())), sep=s, count=c) for s in (',', ' ') for n in ('nan', 1) for c in (-1, 128, 129, 600)]
[np.searchsorted(np.sort(a), a[::-1], side) for b in [np.strings.add(np.array(['', 'prefixes', 'ÿ', 'Āb', 'āa'])[k % 5], k.astype('U'))] for a in (b, b.astype('T'), np.strings.encode(b)) for side in ('left', 'right')]
[(a.argmax(), a.argmin(), a.reshape(9, 59).argmax(0), a.reshape(9, 59)[::2].argmin(1)) for t in ('S', 'U', '>U', 'S2') for a in [i.astype(t)]]
[np.ldexp(x.astype(f), (k * s).astype(t)) for f in 'fd' for t in 'il' for s in (3, 40, 200, 2**28)], np.ldexp(x, i), np.ldexp(1.5, k.astype('i4'))
[(np.frexp(a), np.modf(a), np.nextafter(a, y.astype(a.dtype)), np.spacing(a[np.isfinite(a)])) for a in (x, x.astype('f4'), x[::2].repeat(2)[:531])]
[f(a, np.roll(a, 1)) for f in (np.maximum, np.minimum, np.fmax, np.fmin) for a in (w, w.astype('c8'), w + np.where(mask, np.nan, 0))], np.clip(w, -1j, 1 + 1j)
[f.reduce(a) for f in (np.maximum, np.fmin) for a in (w, w[::2], w.astype('c8'))], [f.reduce(a) for f in (np.fmax, np.fmin) for a in (x, x[np.isfinite(x)], x.astype('f4'), x * np.nan)]
[(a // b, a % b) for t in 'bBhH' for a in [i.astype(t)] for b in (k.astype(t), (i >> 20).astype(t))]
[f(a[::2], a[1::2]) for t in 'bhil' for a in [i[1:].astype(t)] for f in (np.maximum, np.add, np.bitwise_xor)], [np.isnan(x.astype('f4')[::3]), (k * 1.5)[::2].astype('i4')]
[f(a, b) for f in (np.less, np.less_equal, np.equal, np.not_equal, np.greater, np.greater_equal) for a, b in [(x.astype('g') / 3, y.astype('g') / 3)]]
[f(x.astype('g'), y.astype('g')).astype('d') + 0 for f in (np.maximum, np.minimum, np.fmax, np.fmin)], np.clip(x.astype('g'), -1, 2).astype('d')
[np.count_nonzero(a) for t in 'hHiIlLfd' for b in [k.astype(t)] for a in (b, b[::2], b.astype(b.dtype.newbyteorder()), np.tile(b, 600))], np.count_nonzero(x), np.count_nonzero(x.astype('f4')), np.count_nonzero(k.astype(object))
np.arange(70_000.0)[rare], np.arange(140_000)[::2][rare], np.arange(70_000).reshape(70, -1).T[rare.reshape(-1, 70)]
[x.take(at, mode=mode) for at in (k * 200, k.astype('i1')) for mode in ('wrap', 'clip')], x.take(i, mode='clip'), x.reshape(-1, 3).take(k * 90, 0, mode='wrap')
[(np.putmask(a, m, v), a)[1] for t in 'bhidD' for m in (mask, mask | True) for v in (7, k.astype(t)) for a in [np.zeros(531, t)]]
[np.unique(a, return_counts=True) for a in (k, k.astype('u1'), mask, k[:1], w, w + np.where(mask, np.nan, 0))], np.setxor1d(k, k[:9] + 4), np.intersect1d(k, i % 9)
np.sort(w), np.partition(w, 200)[200], w[np.argpartition(w, 7)][7], np.sort(w).searchsorted(w + 1), np.sort(w).searchsorted(w[:3], 'right'), np.lexsort([k.astype('i1'), mask])
[np.searchsorted(i, q, sorter=np.argsort(i)) for q in (i[:3], i)], np.dot(k[::-1], i), np.dot(k * 1.0, (k * 2.0)[::-1]), np.vdot(w[::-1], w * 1j), np.vdot(w[:29], w[:29][::-1]), np.dot(k.astype('i1'), k.astype('i1'))
[np.unpackbits(np.packbits(a, axis, order), axis, bitorder=order) for a in (mask, k.reshape(9, 59)) for axis in (None, 0, -1) for order in ('big', 'little')]
np.histogram(k, 5, (-2, 3)), np.histogram(k * 0.1, 7), np.histogram(k, 4, (0, 2), weights=k), np.vander(k[:9], 5), np.arange(-7, 900, 3, 'i2'), np.arange(0.5, 99, 0.25, 'f4')
[np.datetime_as_string((i >> s).astype(f'M8[{u}]')) for u, s in (('Y', 50), ('D', 42), ('m', 30), ('s', 24), ('ms', 14), ('ns', 1), ('as', 1))]
[(i >> s).astype(f'{t}8[{u}]').astype(object).astype(str) for t in 'Mm' for u, s in (('D', 43), ('s', 27), ('us', 7))], [np.arange(-150_000, 150_000, 7).astype('M8[D]').astype(f'M8[{u}]') for u in 'MY']
[f(a, b) for t in 'US' for a in [k.astype(t + '3')] for b in (a[::-1].copy(), k.astype(t + '5'), a[:1]) for f in (np.equal, np.less, np.add)], k.astype('m8[s]') + k.astype('m8[ms]'), k.astype('M8[D]') - k[::-1].astype('M8[D]')
[f(a, b) for a in [i.astype('U')] for b in ('-1', '1', '', a, a[::-1]) for f in (np.strings.startswith, np.strings.endswith, np.strings.find)], x.astype('f4').astype(str), x.astype('f2').astype(str)
[np.random.RandomState(3).randint(0, top, 1001, t) for t, top in (('u1', 95), ('u1', 256), ('u2', 1535), ('?', 2))]
[(g.integers(0, top, 1001, t), g.random()) for g in [np.random.default_rng(3)] for t, top in (('u1', 129), ('i1', 128), ('u2', 40_000), ('u2', 65_536), ('?', 2))]
[np.loadtxt([f'{n}, {abs(n)} ,-0,007 # c' for n in (i >> 38).tolist()], t, delimiter=',') for t in 'fdD']
[(a.copy(), -a, np.sign(a), np.clip(a, 3, 90), np.isfinite(a), a.max(), a.argmin(), a[:260].reshape(-1, 10).max(0)) for t in 'bhilfd' for s in (0, 1) for a in [i.astype(t)[s::2]]]
[(f(z.real), f(z.astype('c8').imag)) for f in (np.floor, np.isnan, np.signbit, np.reciprocal, np.copy)], [np.resize(a, (300, 140))[:, ::2].argmax(0) for a in (x, k, w)]
np.round(w / 7, 2), np.round((w / 7).astype('c8').reshape(9, 59), 1), np.round(w[::2] / 7, 2), [a.byteswap().view('u1') for a in (i, i[::2], w, mask)]
np.repeat(x, mask), np.repeat(x, abs(k)), np.isin(x, np.tile([np.nan, 1], 9)), np.isin(k.astype('i1'), k[:6].astype('i1')), np.sort(w + np.where(k == 6, complex(0, np.nan), 0))
np.array([x, y]), np.array([[k, i], [mask, k]], order='F'), np.array([k, k.tolist()], 'f4'), np.array([k.astype(object)] * 2, 'i2'), np.array([k[0, ...], k[1, ...]])
[(np.sort(a, n), np.argsort(a, n, 'stable'), np.partition(a, 70, n).take(70, n)) for v in (w, k) for a in [np.resize(v, (401, 1003))[:, ::2]] for n in (0, 1)]
[np.searchsorted(np.sort(a[:n]), a[::-1], side) for t in '?bB' for a in [i.astype(t)] for n in (40, 531) for side in ('left', 'right')], np.searchsorted(k.astype('b'), i.astype('b'), sorter=np.argsort(k))
np.repeat(np.arange(70_000), rare), np.repeat(np.arange(32_769), np.resize(abs(k), 32_769)), np.arange(40_000).reshape(2, -1).repeat(np.resize(abs(k), 40_000)[::2], 1)
[f(k.astype(t), k[:n].astype(t), mode) for f in (np.convolve, np.correlate) for t in 'bldD' for n in (32, 99) for mode in ('full', 'same')], np.convolve(abs(k) + 1.0, np.r_[np.inf, np.ones(40)])
[np.packbits(a) for b in (mask, k * 256) for a in (b[::2], b.reshape(9, 59).T, b.reshape(9, 59)[:, ::3])], [(np.add.at(a, abs(k)[::2], i[::2]), a)[1] for a in [np.zeros(7, int)]]
[f(a[::s], a[::s][::-1]) for t in 'bHiLfd' for a in [k.astype(t)] for s in (2, -3) for f in (np.less, np.equal, np.logical_and, np.minimum)], [np.isinf(k.astype(t)[::2]) for t in '?bL']
[f(a[::s]) for a in (y[np.isfinite(y)], y[abs(y) < 1e38].astype('f4')) for s in (2, -3) for f in (np.frexp, np.modf, np.spacing)], z.astype('c8')[::2].astype('c16')
[f(np.resize(k.astype(t), (701, 1600))[:, ::2], 0) for t in 'ifd' for f in (np.sum, np.max, np.any)], np.inner(k.reshape(9, 59), k[:59]), np.inner(k[:59], k.reshape(9, 59)), np.arange(-3, 600, 1.5, complex)
[(a.tolist(), np.ones_like(a), np.ones_like(a.T, 'U2')) for t in '?bLefdD' for a in [abs(k).astype(t).reshape(9, 59)[:, ::2]]], np.gradient(k * 1.0, np.arange(531) * 2), np.gradient(k.reshape(9, 59), 2)
[np.spacing(h[np.isfinite(h)]) for h in [np.arange(65_536).astype('u2').view('f2')]], [f(i.astype(t), (i >> 9).astype(t) * k.astype(t)) for t in 'bBiLl' for f in (np.gcd, np.lcm)]
[np.searchsorted(np.sort(a), a[::-1], side) for a in (x, x.astype('>f8'), i, i.view('u8'), i.view('M8[s]'), z) for side in ('left', 'right')], np.round((w / 7).reshape(9, 59)[:, ::2], -1), np.round((w / 7)[::2].reshape(-1, 1), 3)
[(a.copy(), -a, a + a[::-1], a.sum(), a.max(), np.count_nonzero(a), a[np.resize(mask, a.size)]) for t in 'bhilfdD' for s in (-1, 2, 3, 4, 5) for a in [np.resize(k, 30_011).astype(t)[::s]]]
[(f(a, 1), f(a), np.trace(a)) for t in 'ilfdD' for f in (np.sum, np.min) for a in [np.resize(k, (37, 901)).astype(t)[::2, ::-3]]], [f(a, n) for f in (np.any, np.all) for t in 'bB' for a in [(k * 64).astype(t).reshape(9, 59)] for n in (None, 1)]
[f(a, b) for t in 'bHiL' for f in (np.add, np.subtract, np.multiply) for a in [np.resize(i, (9, 150)).astype(t)[:, :99]] for b in (a[0], a[:, :1], a[::-1], a[:, ::-1])], [i.astype(t)[::s] ** 3 for t in 'bl' for s in (2, -1)]
[a.astype(t) for c in 'FD' for t in 'bBhHiIlL' for b in [(abs(w.real) * 30.7 + 1j * i).astype(c)] for a in (b, b[::3], b[:40])]
[(np.tile(a, 2), np.tile(a, (2, 3)), a[:, None].repeat(4, 1)) for n in (0, 97, 400) for a in [np.resize(k, (n, 300)).astype('b')]]
[np.divmod(a.astype('f4'), b.astype('f4')) for a, b in [(x, y), (k, k[::-1]), (i >> 38, k / 7), (x * 1e-30, k)]]
[np.searchsorted(a, np.arange(-3, 9000), side, *order) for n in (0, 1, 2, 3) for a in [np.arange(70_000 + n) // 9] for side in ('left', 'right') for order in ([], [np.arange(a.size)])], np.searchsorted(np.arange(70_001) // 3 + 1j, np.arange(30_000) + 1j)
[f(a, b, mode) for f in (np.convolve, np.correlate) for t in 'ld' for n in (129, 257, 531) for a, b in [(k.astype(t), k[:n][::-1].astype(t))] for mode in ('full', 'same')]
[(np.vdot(a[0], a[1]), a @ a[2], a[:, 0] @ a, np.vecdot(a, a[::-1])) for t in 'FDl' for a in [np.resize(w, (70, 202)).astype(t)[:, ::2]]]
[(a @ b, np.einsum('ijk,ikl->ilj', a, b), np.matvec(a, b[..., 0]), np.vecmat(a[:, 0], b), np.einsum('ij,ij->i', a[0].T, a[1].T)) for t in '?bedDO' for a, b in [(k[:60].astype(t).reshape(3, 5, 4), k[:24].astype(t).reshape(3, 4, 2))]]
[(np.argsort(a, kind='stable'), np.lexsort([a.astype('b'), (a >> 8).astype('B')])) for t in 'hH' for n in (531, 65_536, 65_537) for a in [np.resize(i, n).astype(t)]], [np.sort(np.resize(i, (7, n)).astype(t)) for t in 'il' for n in range(17, 258, 8)]
[(np.full((2, 3), v, t), np.full_like(k.reshape(9, 59).T, v, t)) for v in (7, 2.5, True, k[0]) for t in (None, 'b', 'D', 'U', 'S4', 'O')], np.full((2, 3), k[:3], order='F'), np.indices((3, 0)), np.indices((3, 4), 'f4')
[f(a, n).view('B') for f in (np.any, np.all, np.logical_xor.reduce) for t in 'bB' for b in [(k * 22).astype(t).reshape(9, 59)] for a in (b, b[:1], b.T, b[::2, ::3]) for n in (0, 1)], [np.resize(k, (301, 4001))[:, ::2].sum(0, 'd')]
[(a[a[::-1] > 0], a[(a > 0)[::-1]], a.T[a.T > 1], np.asfortranarray(a[:, ::2]), a[:, ::3].T.copy()) for t in 'bh' for a in [np.resize(k, (701, 603)).astype(t)]], np.resize(k, 600_001).astype('b')[np.resize(mask, 600_001)[::-1]]
[(a[:, 0] @ a, a.T @ a[:, 1], a[:, :2].T @ a, np.vecmat(a[:, 0], a)) for t in '?BlD' for a in [np.resize(w if t == 'D' else k, (71, 202)).astype(t)[:, ::-2]]]
[(np.packbits(a), np.packbits(a[::2], bitorder='little'), np.packbits(a.reshape(-1, 2), 0), np.unpackbits(a.astype('B')[::2])) for a in [np.resize(k, 300_022)]]
[(a.any(0), a.all(0), a.prod(0), np.isreal(a.T)) for t in 'fl' for b in [np.resize(k % 2 * (abs(k) != 5), (301, 4001)).astype(t)] for a in (b, b[:, ::2], b[:, 1:] - b[:1, 1:] + 1)]
np.cross(k.reshape(9, 59)[:, :3], w.reshape(9, 59)[::-1, 4:10:2]), np.isin(np.resize(x, 99_999).astype('f4'), np.append(x[:9], 1).astype('f4')), np.isin(k * 99_999, k[:9] * 99_999)
[(np.unique(a), *np.unique_counts(a)) for t in 'bB' for a in (i.astype(t), k.astype(t), k[:0].astype(t), np.arange(256).astype(t))]
[(a.copy(), a.sum(0), a.max(0), a > a[::-1]) for t in 'ldD' for s in (2, 3, 4) for a in [np.resize(w if t == 'D' else k, (450, 631)).astype(t)[:, :-9:s]]]
[f(a) for h in [np.arange(65_536).astype('u2').view('f2')] for a in (h[np.isfinite(h)], h[:31_000:3]) for f in (np.modf, np.frexp)]
[np.unpackbits(a, axis, bitorder=order) for b in [i.astype('B').reshape(3, 3, 59)] for a in (b, b.T, b[:, :0], b[..., :1], b[::-1, :, ::2]) for axis in (None, 0, 1, -1) for order in ('big', 'little')]
[np.isclose(a, b, equal_nan=nan, **tolerance) for a, b in [(x, x * (1 + 1e-5)), (x.astype('f4'), x), (x, y.astype('f4')), (k, k[::-1]), (1, k), (mask, k.astype('b')), (x[:59, None], y[:9])] for nan in (False, True) for tolerance in ({}, {'atol': 2, 'rtol': 0}, {'rtol': np.full((2, 1, 1), 0.5)})]
[np.round(a, places) for t in 'fdD' for b in [np.resize(x[~(abs(x) > 1e3)], 300_000).astype(t)] for a in (b, b[::2]) for places in (2, -1)]
[(a.T.copy(), a[:, ::-1].T.copy(), a[1:, 3:].T.copy()) for t in 'dD' for shape in [(5, 7), (101, 99), (64, 128), (300, 9)] for a in [np.resize(i, shape).astype(t)]]
[(np.copyto(a, 1, where=m), a)[1] for n in (64, 65, 70_000) for m in (rare[:n], np.arange(n) == n - 1, np.arange(n) == 32, np.zeros(n, bool)) for a in [np.zeros(n)]]
[f(z, z[::-1]) for f in (np.less, np.less_equal, np.greater)], [f(w, w[::-1]) for f in (np.less, np.greater_equal)], z.astype(bool), z.astype('F').astype(bool)
[(a[np.resize(mask, a.size)], a[np.resize(abs(k), 999)[::3]]) for a in [np.arange(300_000.0)[::2]]]
[np.trim_zeros(np.pad(k[k != 0][:n], (before, after))) for n in (0, 1, 200) for before in (0, 127, 128, 300) for after in (0, 128, 129, 300)]
[np.ldexp(a[:, None], (edge - np.frexp(a)[1][:, None] + np.arange(-60, 4)).astype('i4')) for t, edges in (('f', (-125, 128)), ('d', (-1021, 1024))) for edge in edges for b in [np.r_[i, i >> 13, i >> 42, k].view(t)] for a in [b[np.isfinite(b)]]]
[(np.cumprod(a, 1), np.cumprod(a[:, ::-2], 0), np.vander(a[0, ::2], 6), np.multiply.reduceat(a, [0, 3, 4, 1], 1), (np.multiply.at(a[0], abs(k[:9]) % 7, a[1, :1].repeat(9)), a)[1]) for t in 'FD' for a in [w[:56].reshape(8, 7).astype(t)]]
[(a[:, None] * a, a[:, None] + a, np.kron(a, a), np.resize(a, 1700)[::-1] ** 3) for t in 'BhlD' for a in [k.astype(t)[::2]]], [f.reduce(a[::s]) for f in (np.fmax, np.fmin) for t in 'FD' for s in (2, -3) for a in [(w + np.where(mask, np.nan, 0)).astype(t)]]
[np.arange(edge - 800, edge + 800).astype(f'M8[{u}]').astype(str) for u in 'Ds' for edge in (0, -719_468, 2**30 - 719_468)], [np.tri(*sides, dtype=t) for t in '?fDO' for sides in ((0, 3), (3, 0), (1, 1), (70, 9, -4), (9, 70, 5))]
[f(a, 0) for f in (np.argmax, np.argmin) for b in (k.astype('b'), k.astype('H'), k, k * 1.0, x, x.astype('f4'), w, mask) for n in (17, 18, 33, 200) for a in [np.resize(b, (n, 77))]]
[np.searchsorted(a, np.resize(np.arange(-8, 9), 9001).astype(t), side, *order) for t in 'bhlfD' for n in (531, 70_003) for b in (np.resize(k, n).astype(t), np.zeros(n, t)) for a, *order in [(np.sort(b),), (b, np.argsort(b))] for side in ('left', 'right')]
[a ** n for t in 'FD' for a in [np.r_[w, 0, -0j].astype(t)] for n in (3, 4, np.resize([2, 3, 1], 533).astype(t))]
[(f.at(a, np.resize(k * 11_111, n), np.resize(k, n) % 2 - 1), a)[1] for f in (np.add, np.multiply) for t in 'ldD' for n in (63, 64, 68, 531) for a in [np.ones(70_000, t)]]
[(np.copyto(out, 0), np.sqrt(a[: out.size], out=out), np.where(m, a, 0), np.where(m, a, 0))[1:] for a in [np.arange(4_400_006.0)[::2]] for m in [np.resize(mask, a.size)] for s in (0, 1) for out in [np.empty(a.size)[s:]]]
[np.insert(a, at, 9) for t in ('b', 'D', 'U3', 'O') for a in [np.resize(k, 300_000).astype(t)[::-1]] for at in (k * 49_999, [0, 300_000, 300_000], np.full(40_000, 16_383), [])]
[np.insert(a, k[:9] % 3, np.arange(9).reshape(-1, *[1] * (1 - n)), n) for b in [np.resize(i, (3, 40_001))] for a in (b, b.T, b[:, ::2]) for n in (0, 1)], np.insert(np.ones((0, 4)), [1, 2], 7, 1), np.insert(np.zeros(3, 'V0'), [1, 2], np.zeros(1, 'V0')).shape, np.insert(k.astype('>i2,>c8'), [1, 2], np.ones(1, '>i2,>c8'))
[np.choose(at, [a, a[::-1], a[:1]], mode=mode) for t in 'bDO' for a in [np.resize(i, 100_003).astype(t)] for at, mode in [(np.resize(mask, a.size), 'raise'), (np.resize(k, (2, a.size)), 'wrap')]]
[np.prod(np.resize(w + (w == 0), (9, n)).astype(t)[:, ::s], 0) for t in 'FD' for n in (1024, 1025, 4099) for s in (1, 2)], [f(np.resize(w, 70_001)) for f in (np.sum, np.max)]
"""


def arrays(value):
    if isinstance(value, tuple | list):
        return [one for item in value for one in arrays(item)]
    return [numpy.asarray(value)]


@pytest.mark.parametrize("code", lines(CASES))
def test_agrees_with_numpy(code):
    def results(module):
        names = {name: module.array(values) for name, values in INPUTS.items()}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return arrays(eval(code, names | {"np": module}))

    for place, (ours, theirs) in enumerate(zip(results(strida), results(numpy), strict=True)):
        numpy.testing.assert_array_equal(ours, theirs, f"result {place}", strict=True)


def test_a_wrapped_index_can_be_any_integer():
    for indices in numpy.array([-(2**63), 2**63 - 1, -1]), numpy.array([2**64 - 1, 2**63], "u8"):
        taken = strida.arange(7).take(strida.array(indices), mode="wrap")
        assert taken.tolist() == [index % 7 for index in indices.tolist()]


@pytest.mark.parametrize("dtype", ["c8", "c16"])
def test_complex_functions_are_close_to_numpys(dtype):
    z = pairs(*RANDOM.normal(size=(2, 531)) * 5).astype(dtype)
    for code in "np.exp(z)", "np.reciprocal(z)", "z**2", "z**-3", "z**0.5", "np.i0(z.real * 2)":
        ours, theirs = (eval(code, {"np": np, "z": np.array(z)}) for np in (strida, numpy))
        numpy.testing.assert_allclose(ours, theirs, 8 * numpy.finfo(dtype).eps, err_msg=code)


@pytest.mark.parametrize("name", "arcsin arccos arcsinh arccosh sinh cosh log log2".split())
def test_both_parts_of_a_complex_function_are_close_to_numpys(name):
    sizes = numpy.array([1e-80, 1e-60, 1e-9, 0.3, 1 - 1e-12, 1, 1 + 1e-12, 7, 700, 1e60, 1e80])
    sizes = sizes[sizes < 1e3] if name in ("sinh", "cosh") else sizes
    z = pairs(*(grid.ravel() for grid in numpy.meshgrid(*[numpy.append(sizes, -sizes)] * 2)))
    ours, theirs = (numpy.asarray(getattr(np, name)(np.array(z))) for np in (strida, numpy))
    numpy.testing.assert_allclose(ours.view(float), theirs.view(float), 4 * numpy.finfo(float).eps)


@pytest.mark.parametrize("dtype", ["c8", "c16"])
@pytest.mark.parametrize("name", ["exp", "sin", "cos", "sinh", "cosh"])
def test_rare_complex_arguments_leave_their_neighbours_alone(name, dtype):
    sizes = [0, 1e-30, 0.4, 3, 88.9, 100, 707.9, 709.9, 800, 1e15, numpy.inf, numpy.nan]
    grids = numpy.meshgrid(*[numpy.append(sizes, numpy.negative(sizes))] * 2)
    z = RANDOM.permutation(pairs(*(grid.ravel() for grid in grids))).astype(dtype)
    function, part = getattr(strida, name), numpy.finfo(dtype)
    with numpy.errstate(all="ignore"), strida.errstate(all="ignore"):
        ours = numpy.asarray(function(strida.array(z))).view(part.dtype)
        alone = numpy.array([complex(function(one)) for one in strida.array(z)], dtype)
        theirs = getattr(numpy, name)(z).view(part.dtype)
    numpy.testing.assert_array_equal(ours, alone.view(part.dtype))
    # The sign of an infinity beside a NaN is unspecified.
    known = ~numpy.isnan(theirs.view(dtype)).repeat(2)
    numpy.testing.assert_allclose(ours[known], theirs[known], 4 * part.eps, part.tiny)
    numpy.testing.assert_allclose(abs(ours[~known]), abs(theirs[~known]))


COMPLEX_ROWS = {
    "spread": pairs(*RANDOM.normal(size=(2, 40_000))),
    "edges": pairs(with_edges(40_000), with_edges(40_000)),
    "imaginary": pairs(RANDOM.choice([0.0, -0.0], 40_000), RANDOM.normal(size=40_000)),
    "close": pairs(1 + RANDOM.integers(0, 99, 40_000) * 2.0**-52, RANDOM.normal(size=40_000)),
    "equal": numpy.full(40_000, 1 + 2j),
}


@pytest.mark.parametrize("dtype", ["<c8", "<c16", ">c16"])
@pytest.mark.parametrize("length", [5, 100, 40_000])
@pytest.mark.parametrize("kind", COMPLEX_ROWS)
def test_complex_numbers_sort_and_partition_as_numpys_do(kind, length, dtype):
    def parts(values):
        return numpy.ascontiguousarray(values, complex).view(float)

    with numpy.errstate(over="ignore"):
        rows = COMPLEX_ROWS[kind].astype(dtype).reshape(-1, length)
    expected, places = numpy.sort(rows), [1, length // 2, length - 1]
    numpy.testing.assert_array_equal(parts(strida.sort(strida.array(rows))), parts(expected))
    found = numpy.asarray(strida.partition(strida.array(rows), places))
    for start, end in zip([0, *places], [*places, length], strict=True):
        for run in slice(start, start + 1), slice(start, end):
            numpy.testing.assert_array_equal(
                parts(numpy.sort(found[:, run])), parts(expected[:, run])
            )


def test_a_fill_value_must_fit_if_it_is_a_python_integer():
    for fill in lambda: strida.full(3, 300, "u1"), lambda: strida.full_like([True], 300, "u1"):
        with pytest.raises(OverflowError):
            fill()
    with pytest.warns(strida.exceptions.ComplexWarning):
        assert strida.full_like([0.5], 2 + 1j).tolist() == [2.0]


@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("name", ["logaddexp", "logaddexp2"])
def test_sums_of_logarithms_are_close_to_numpys(name, dtype):
    with numpy.errstate(all="ignore"):
        x, y = (INPUTS[one].astype(dtype) for one in "xy")
        expected = getattr(numpy, name)(x, y)
    with strida.errstate(all="raise"):
        found = getattr(strida, name)(strida.array(x), strida.array(y))
    numpy.testing.assert_allclose(found, expected, *[2 * numpy.finfo(dtype).eps] * 2, strict=True)


def test_counts_that_overflow_together_are_refused():
    with pytest.raises(ValueError, match="longer"):
        strida.repeat([1, 2, 3, 4], [2**62] * 4)
    with pytest.raises(ValueError, match="-3"):
        strida.repeat([1, 2, 3], [5, -3, 2**62])


@pytest.mark.parametrize("pick", [-1, 2])
def test_a_bad_pick_in_the_last_block_is_refused_and_writes_nothing(pick):
    picks, out = strida.append(strida.zeros(99_999, int), pick), strida.zeros(100_000)
    for target in None, out:
        with pytest.raises(ValueError, match=str(pick)):
            strida.choose(picks, [1.5, 2.5], out=target)
    assert not out.any()
