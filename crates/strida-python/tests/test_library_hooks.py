"""Other libraries give for our arrays what they give for NumPy's."""

import pathlib
import subprocess
import sys
import tomllib

import dask.array as da
import numba
import numpy
import pandas
import pyarrow
import pytest
import strida
import xarray
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

# These libraries' own warnings are not ours to fail on.
pytestmark = pytest.mark.filterwarnings("default")


@pytest.mark.parametrize(
    "code",
    [
        "axes.boxplot(table)",
        "axes.hist(table)",
        "axes.violinplot(table)",
        "axes.plot(days, table); axes.set_xlim(days[1], days[3])",
    ],
)
def test_matplotlib(code):
    def draw(np):
        figure = Figure((4, 2), 50)
        table, days = np.arange(30.0).reshape(10, 3) ** 2, np.arange(10).astype("M8[D]")
        exec(code, {"axes": figure.subplots(), "table": table, "days": days})
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        return bytes(canvas.buffer_rgba())

    assert draw(strida) == draw(numpy)


@pytest.mark.parametrize("kind", ["?", "i2", "u8", "f4", "U3", "M8[D]", "m8[s]", "O"])
def test_pyarrow(kind):
    ours, theirs = (np.arange(6).astype(kind)[::2] for np in (strida, numpy))
    assert pyarrow.array(ours).equals(pyarrow.array(theirs))
    assert pyarrow.table({"a": ours}).equals(pyarrow.table({"a": theirs}))


def test_pyarrow_with_a_type():
    assert pyarrow.array(strida.arange(2), pyarrow.int8()).type == pyarrow.int8()


@pytest.mark.parametrize(
    "code",
    [
        "numpy.maximum(series, column)",
        "numpy.hypot(column, series)",
        "np.maximum(series, column)",
        "np.maximum(frame, table)",
        "np.arctan2(series.index, column).to_series()",
        "column * series",
        "table * frame",
        "frame - table",
        "frame > table",
        "table[:, :1] / frame",
        "table.T @ frame",
        "series.__iadd__(column)",
    ],
)
def test_pandas(code):
    def result(np):
        table = np.array([[1.0, 5], [4, 2], [0, 7]])
        series = pandas.Series([3.0, 1, 2], [7, 8, 9])
        frame = pandas.DataFrame({"a": series, "b": series * 2})
        names = {"table": table, "column": table[:, 0], "series": series, "frame": frame}
        return eval(code, {"np": np, "numpy": numpy, **names})

    assert type(result(strida)) is type(result(numpy))
    pandas.testing.assert_frame_equal(*(pandas.DataFrame(result(np)) for np in (strida, numpy)))


@pytest.mark.parametrize(
    "code", ["x.where(x > 1, -1)", "xarray.where(x > 1, x, a)", "plain.where(a > 1)", "a * plain"]
)
def test_xarray(code):
    def result(np):
        a = np.arange(4.0)
        names = {"a": a, "x": xarray.DataArray(a), "plain": xarray.DataArray(numpy.arange(4))}
        return eval(code, {"xarray": xarray, **names}).as_numpy()

    xarray.testing.assert_identical(result(strida), result(numpy))


def test_numba():
    @numba.vectorize
    def add(x, y):
        return 10 * x + y

    a, out = strida.arange(3.0), strida.empty(3)
    assert add(a, a).tolist() == strida.fuse(add)(a, a).tolist() == [0, 11, 22]
    assert add(a[1], a[2]) == add.reduce(a) == 12
    assert add(a, 1.0, out=out) is out and out.tolist() == [1, 11, 21]


@pytest.mark.parametrize("weights", [strida.array, numpy.array, da.array])
def test_a_weighted_average_in_dask(weights):
    x = da.from_array(strida.array([1, 2, 6]), chunks=2, asarray=False)
    assert da.average(x, weights=weights([2, 1, 1])).compute() == 2.5


def run(script):
    return subprocess.check_output([sys.executable, "-c", script], text=True).strip()


@pytest.mark.parametrize("code", ["numpy.add(d, a)", "numpy.concatenate([d, a])"])
def test_the_first_meeting_with_dask_may_be_in_numpy(code):
    script = "import dask.array, numpy, strida; d, a = dask.array.ones(2), strida.ones(2)"
    assert run(f"{script}; print(float({code}.sum().compute()))") == "4.0"


@pytest.mark.parametrize("first", ["strida", "dask"])
def test_dask_counts_the_bytes_of_a_chunk(first, tmp_path):
    project = tomllib.loads((pathlib.Path(__file__).parents[1] / "pyproject.toml").read_text())
    entry = project["project"]["entry-points"]["dask.sizeof"]["strida"]
    (tmp_path / "strida-0.dist-info").mkdir()
    (tmp_path / "strida-0.dist-info/METADATA").write_text("Name: strida\nVersion: 0\n")
    (tmp_path / "strida-0.dist-info/entry_points.txt").write_text(f"[dask.sizeof]\nstrida={entry}")
    script = f"""
import sys; sys.path.append({str(tmp_path)!r})
import {first}, pickle, strida
from dask.sizeof import sizeof
a = strida.ones(1000)
print(*map(sizeof, [a[500:], pickle.loads(pickle.dumps(a, 5)), strida.broadcast_to(a, (9, 1000))]))
"""
    assert run(script) == "4000 8000 8000"
