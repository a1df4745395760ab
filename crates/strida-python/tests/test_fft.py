"""`strida.fft` beside `numpy.fft`."""

import inspect
import itertools

import numpy
import pytest
import strida
from oracle import assert_same_code, lines

REAL = numpy.random.default_rng(0).uniform(-9, 9, (3, 4, 5))
ONE_AXIS = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
SEVERAL = [name + suffix for name in ONE_AXIS[:4] for suffix in "2n"]


def compare(name, x, *args, **kwargs):
    wanted = getattr(numpy.fft, name)(x, *args, **kwargs)
    found = getattr(strida.fft, name)(strida.asarray(x), *args, **kwargs)
    assert type(found) is strida.ndarray
    found = numpy.asarray(found)
    assert (found.dtype, found.shape) == (wanted.dtype, wanted.shape)
    assert found.flags.f_contiguous == wanted.flags.f_contiguous
    # NumPy rounds the scale for half floats to one of them.
    eps = numpy.finfo(x.dtype if x.dtype.kind == "f" else wanted.dtype).eps
    assert abs(found - wanted).max() <= 8 * eps * abs(wanted).max()


def samples(name):
    return REAL if name.startswith(("r", "ih")) else REAL + 1j * REAL[::-1]


def test_the_names_and_signatures_are_numpys():
    assert sorted(strida.fft.__all__) == sorted(numpy.fft.__all__)
    for name in strida.fft.__all__:
        ours, theirs = (inspect.signature(getattr(m.fft, name)).parameters for m in (strida, numpy))
        assert [(p.name, p.default) for p in ours.values()] == [
            (p.name, p.default) for p in theirs.values()
        ]


@pytest.mark.parametrize("name", ONE_AXIS)
def test_one_axis(name):
    norms = itertools.cycle([None, "ortho", "forward", "backward"])
    for n, axis in itertools.product([None, 1, 2, 7, 12], [0, 1, -1]):
        compare(name, samples(name), n, axis, next(norms))
    compare(name, samples(name).T)
    for dtype in ["?", "i1", "u8", "f2", "f4", ">f8", "g"]:
        compare(name, abs(REAL[0]).astype(dtype), norm="ortho")


@pytest.mark.parametrize("name", SEVERAL)
def test_several_axes(name):
    compare(name, samples(name))
    for s, axes in [(None, (2, 0)), ((5, -1), (0, 1)), ((2, 6, 3), (1, 1, 0)), (None, (1, 1))]:
        compare(name, samples(name), s, axes, "forward")
    with pytest.warns(DeprecationWarning):
        compare(name, samples(name), (3, None), None)


@pytest.mark.parametrize("name", ["fft", "ifftn"])
def test_the_output_may_be_the_input_or_overlap_it(name):
    wanted = getattr(numpy.fft, name)(samples(name))
    for view in (lambda x: x, lambda x: x[::-1]):
        x = strida.array(samples(name))
        out = view(x)
        assert getattr(strida.fft, name)(x, out=out) is out
        numpy.testing.assert_allclose(numpy.asarray(out), wanted, atol=1e-13)


@pytest.mark.parametrize(
    "code",
    lines("""
    np.fft.fftfreq(7, 0.3), np.fft.rfftfreq(np.int8(8), 3), np.fft.fftfreq(1, device="cpu")
    np.fft.fftfreq(5, np.float32(0.1)), np.fft.rfftfreq(4, np.array([[1.0], [2.0]]))
    np.fft.fftfreq(0)
    np.fft.fftfreq(-1)
    np.fft.fftfreq(4.0)
    np.fft.rfftfreq(4, device="gpu")
    x = np.arange(15).reshape(3, 5); np.fft.fftshift(x), np.fft.ifftshift(x.T, [1, 1])
    np.fft.fftshift(list("abc"), 0), np.fft.ifftshift([])
    np.fft.fft([1, 2], 0)
    np.fft.fft([1, 2], 2.0)
    np.fft.fft([1, 2], norm="none")
    np.fft.fft([1, 2], norm=1)
    np.fft.fft([1, 2], out=np.zeros(2))
    np.fft.fft([1, 2], out=np.zeros(3, complex))
    np.fft.fft([1e308, 1e308])
    np.fft.fft([], 2), np.fft.fftn([1, 2], axes=())
    np.fft.fft(np.ones(2, object))
    np.fft.rfft([1j, 2])
    np.fft.rfftn([1, 2], axes=())
    np.fft.fft2(np.ones((2, 2)), s=(2,))
    """),
)
def test_as_numpy(code):
    assert_same_code(code)


def test_another_library_can_take_a_transform_over():
    class Other:
        def __array_function__(self, func, types, args, kwargs):
            return func.__module__, func.__name__

    assert strida.fft.rfft2(Other()) == ("strida.fft", "rfft2")
