"""Dask computes on our arrays, other libraries accept them, and NumPy is not needed."""

import os
import subprocess
import sys

import dask.array as da
import numpy
import pandas
import pytest
import strida
from distributed import Client, LocalCluster
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from sklearn.linear_model import LinearRegression

# These libraries' own warnings are not ours to fail on.
pytestmark = pytest.mark.filterwarnings("default")

WORK = [
    "np.sqrt(x * x + 1) - x / 2",
    "np.where(x > 20, x, -x)",
    "x + np.arange(6)",
    "x * np.float32(2) - x.mean()",
    "np.concatenate([np.ones((1, 6)), x])",
    "x.sum(axis=0)",
    "x.mean(axis=1)",
    "x.std(axis=0)",
    "x.max(axis=1, keepdims=True)",
    "x.argmin(axis=0)",
    "x.cumsum(axis=1)",
    "x[1:7:2, ::-1]",
    "x[[5, 0, 2]]",
    "rechunk(x)",
    "np.concatenate([x, x.astype('f4')], axis=1)",
    "x @ x.T",
]


@pytest.fixture(scope="module")
def client():
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=2, processes=True, **options) as cluster, Client(cluster) as client:
        yield client


def chunk_class(chunk):
    return type(chunk).__module__


@pytest.mark.parametrize("code", WORK)
def test_a_dask_cluster_keeps_our_arrays(code, client):
    plain = numpy.arange(48.0).reshape(8, 6) * 7 % 31
    x = da.from_array(strida.array(plain), chunks=(3, 4), asarray=False)
    lazy = eval(code, {"np": strida, "x": x, "rechunk": lambda x: x.rechunk((5, 2))})
    assert isinstance(lazy, da.Array)
    chunks = client.compute(list(lazy.to_delayed().flat))
    assert set(client.gather(client.map(chunk_class, chunks))) == {"strida"}
    result, expected = lazy.compute(), eval(code, {"np": numpy, "x": plain, "rechunk": numpy.copy})
    assert type(result) is strida.ndarray
    numpy.testing.assert_allclose(numpy.asarray(result), expected, rtol=1e-14, strict=True)


def test_the_cluster_has_two_processes_and_reduces_to_a_scalar(client):
    assert len(set(client.run(os.getpid).values()) - {os.getpid()}) == 2
    total = da.from_array(strida.arange(100), chunks=30, asarray=False).sum().compute()
    assert type(total) is strida.int64 and total == 4950


@pytest.mark.parametrize("code", ["x.mean()", "x.var()", "x.std(ddof=1)", "x.max() / x.sum()"])
def test_a_summary_of_a_whole_dask_array_is_our_scalar(code, client):
    plain = numpy.arange(48.0).reshape(8, 6) * 7 % 31
    x = da.from_array(strida.array(plain), chunks=(3, 4), asarray=False)
    result = eval(code, {"x": x}).compute()
    assert type(result) is strida.float64
    assert float(result) == pytest.approx(eval(code, {"x": plain}), rel=1e-14)


def test_matplotlib_draws_the_same_picture():
    def draw(np):
        figure, x = Figure((2, 1), 50), np.linspace(0, 4, 9)
        left, right = figure.subplots(1, 2)
        left.plot(x, x * x)
        left.scatter(x, x, c=x)
        right.imshow(np.outer(x, x))
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        return bytes(canvas.buffer_rgba())

    assert draw(strida) == draw(numpy)


def test_pandas_builds_the_same_tables():
    def tables(np):
        x = np.arange(6.0).reshape(3, 2)
        return pandas.DataFrame(x), pandas.DataFrame({"a": x[:, 0], "b": np.arange(3)})

    for ours, theirs in zip(tables(strida), tables(numpy), strict=True):
        pandas.testing.assert_frame_equal(ours, theirs)


def test_pandas_computes_with_our_scalars():
    def results(np):
        column, two = pandas.Series([1.0, 4.0]), np.int64(2)
        return pandas.DataFrame([column * two, column > two, numpy.maximum(column, two)])

    pandas.testing.assert_frame_equal(results(strida), results(numpy))


def test_scikit_learn_fits():
    x = strida.arange(12.0).reshape(6, 2) ** 2
    model = LinearRegression().fit(x, x @ strida.array([2.0, -1.0]) + 3)
    numpy.testing.assert_allclose([*model.coef_, model.intercept_], [2, -1, 3])


def test_numpy_is_not_needed():
    script = (
        "import sys; sys.modules['numpy'] = None; import strida as np; "
        "print(np.sort(np.concatenate([np.eye(2).mean(0), [0]])), np.finfo('f4').bits)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script], text=True) == "[0.  0.5 0.5] 32\n"
    )
