"""Text is read exactly as NumPy reads it, no row is lost with detection, and both ways stream."""

import gzip
import io
import os
import subprocess
import sys

import numpy
import pytest
import strida
from hypothesis import assume, given
from hypothesis import strategies as st
from oracle import assert_same, outcome

WORDS = ["1", "-2", "+3", "4.5", "6e1", "nan", "7e999", "8_0", "1+2j", "j", "ab", "é", "Total", ""]
MARKS = [",", ",", ";", " ", " ", "\t", "\xa0", "\x1c", '"', '""', "#", "//", "\n", "\n", "\r\n"]
SOUP = st.lists(st.sampled_from(WORDS + MARKS), max_size=12).map("".join)
DTYPES = [float, "f4", "i1", "u2", bool, complex, str, "S", "U2", "S2", object, "U1,f8", ">i4"]
OPTIONS = st.fixed_dictionaries(
    {"dtype": st.sampled_from(DTYPES)},
    optional={
        "delimiter": st.sampled_from([",", ";", " ", "\t", "/"]),
        "quotechar": st.just('"'),
        "comments": st.sampled_from([None, "//", ["#", "//"], ";"]),
        "skiprows": st.integers(0, 2),
        "max_rows": st.integers(1, 3),
        "usecols": st.lists(st.integers(-2, 2), min_size=1, max_size=2),
        "ndmin": st.integers(0, 2),
        "converters": st.sampled_from([len, {0: len}, {-1: len}, {1: len, -1: bool}]),
    },
)


@st.composite
def tables(draw):
    """Text that is likely to be a table, and options that are likely to read it."""
    options, width = draw(OPTIONS), draw(st.integers(1, 3))
    cell = st.sampled_from(["1", "2", "30", " 4", "5 "]) | st.sampled_from(
        [*WORDS, '"6"', '"a\nb"']
    )
    row = st.lists(cell, min_size=width, max_size=width).map(options.get("delimiter", " ").join)
    lines = draw(st.lists(row | row | row | SOUP, max_size=4))
    return draw(st.sampled_from(["\n", "\r\n", "\r"])).join(lines), options


@given(tables() | st.tuples(SOUP, OPTIONS), st.sampled_from(["text", "bytes", "list", "path"]))
def test_loadtxt_reads_as_numpy_does(tmp_path_factory, case, form):
    text, options = case
    # Between whitespace, NumPy judges a row's last cell by whether its first one is quoted.
    assume("delimiter" in options or "quotechar" not in options or '"' not in text)
    path = tmp_path_factory.getbasetemp() / "table.txt"
    path.write_bytes(text.encode())

    def work(np):
        stream = io.BytesIO(text.encode()) if form == "bytes" else io.StringIO(text, newline="")
        source = {"list": text.split("\n"), "path": path}.get(form, stream)
        return np.loadtxt(source, **options), stream.read()

    assert_same(work)


def test_between_whitespace_a_last_cell_counts_if_it_is_quoted():
    table = strida.loadtxt(['a ""', '"b" c  '], str, quotechar='"')
    assert table.tolist() == [["a", ""], ["b", "c"]]


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        (["2021-03,", "2021-03-04T05,NaT"], {"dtype": "M8", "delimiter": ","}),
        (["7,", "nat,-1"], {"dtype": "m8[s]", "delimiter": ","}),
        (["a" * length for length in range(1, 60)], {"dtype": str}),
        (["x 1"], {"dtype": "U1,i4", "usecols": [0]}),
        (["1"], {"max_rows": 0}),
        ([b"1\r# note\r2"], {}),
        (["a é"], {"dtype": "S", "converters": {0: len}}),
        (["1"], {"dtype": "V2"}),
        (["€"], {"dtype": "S3"}),
        ([b"\xe9"], {"dtype": "S1", "converters": lambda cell: cell * 2, "encoding": "bytes"}),
        (["é".encode()], {"dtype": str, "encoding": "utf-8"}),
        (["1 # \udcb5"], {}),
        (["1 2"], {"converters": {"a": int}}),
        (["1 2"], {"comments": "//", "quotechar": '"'}),
        ([1], {}),
    ],
)
def test_loadtxt_in_rarer_cases(lines, options):
    assert_same(lambda np: np.loadtxt(lines, **options))


def test_a_converters_exception_is_the_cause_of_one_that_names_the_cell():
    with pytest.raises(ValueError, match="line 2, column 1") as caught:
        strida.loadtxt(["1", "0"], converters=lambda cell: 1 / int(cell))
    assert isinstance(caught.value.__cause__, ZeroDivisionError)

    def interrupt(cell):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        strida.loadtxt(["1"], converters=interrupt)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["a.txt", "a.gz"])
def test_a_byte_order_mark_is_no_part_of_the_first_cell(tmp_path, encoding, name):
    strida.savetxt(tmp_path / name, [["é", "b"]], "%s", encoding=encoding)
    for stated in (None, encoding):
        assert strida.loadtxt(tmp_path / name, str, encoding=stated).tolist() == ["é", "b"]


@pytest.mark.parametrize("options", [{"detect": True}, {"header": True, "delimiter": ";"}])
def test_reading_in_chunks_loses_no_row(options):
    file = io.StringIO("# log\nlow;high\n" + "".join(f'{n};"{n}.5"\n' for n in range(9)))
    first = strida.loadtxt(file, max_rows=2, quotechar='"', **options)
    assert first.tolist() == [[0, 0.5], [1, 1.5]]
    assert file.readline() == '2;"2.5"\n'


@pytest.mark.parametrize("options", [{"detect": True}, {"delimiter": ","}])
def test_a_missing_value_is_no_comment(options):
    lines = ["#N/A,1", "2,#N/A", "# note", ",", "3,4"]
    table = strida.loadtxt(lines, missing="#N/A", fill=-1, **options)
    assert table.tolist() == [[-1, 1], [2, -1], [-1, -1], [3, 4]]


def test_detection_names_an_error_code_and_can_leave_out_a_footer():
    with pytest.raises(ValueError, match="line 2, column 1.*#DIV/0!"):
        strida.loadtxt(["1;2", "#DIV/0!;3"], detect=True)
    assert strida.loadtxt(["1;2", "Total;2"], detect=True, skip_footer=1).tolist() == [1, 2]


SEPARATED = ["1,2,", " 1 , 2 ", "1,,2", ",1", "1,x", "1.5,2", "1_0", "1 2", "1e999,nan", "4,5\n6,7"]


@pytest.mark.parametrize("text", SEPARATED)
@pytest.mark.parametrize("dtype", [float, "i4", bool])
@pytest.mark.parametrize("sep", [",", " ", ", "])
def test_separated_values(text, dtype, sep):
    assert_same(lambda np: np.fromstring(text, dtype, sep=sep))


@pytest.mark.parametrize("wrap", [io.BytesIO, lambda data: io.BufferedReader(io.BytesIO(data), 4)])
def test_fromfile_takes_no_text_beyond_its_count(wrap):
    file = wrap(b"-1-2e-1-30\n40-50 rest")
    assert strida.fromfile(file, float, 3, "-").tolist() == [-1, 0.2, 30]
    assert strida.fromfile(file, float, 2, "-").tolist() == [40, 50]
    assert file.read() == b"rest"


def test_fromfile_reads_each_part_of_a_text_once():
    class Counting(io.BytesIO):
        taken = 0

        def read(self, size=-1):
            data = super().read(size)
            self.taken += len(data)
            return data

    file = Counting(b"1.5 " * 250_000)
    assert strida.fromfile(file, count=3, sep=" ").tolist() == [1.5] * 3
    assert file.taken < 100_000


def test_savetxt_writes_every_digit_of_a_huge_integer():
    def work(np):
        np.savetxt(file := io.StringIO(), np.array([-(3**99)], object), "%d")
        return file.getvalue()

    assert_same(work)


@pytest.mark.parametrize("shape", [(2, 0), (0, 2), (1, 3000)])
@pytest.mark.parametrize("dtype", [float, complex])
def test_savetxt_of_any_width_to_bytes(shape, dtype):
    def work(np):
        np.savetxt(file := io.BytesIO(), np.full(shape, -1, dtype), "<%.1f>", "é")
        return file.getvalue()

    assert outcome(work, strida) == outcome(work, numpy)


def test_a_compressed_table_is_whole(tmp_path):
    strida.savetxt(tmp_path / "a.gz", strida.arange(30_000), "%d")
    assert gzip.decompress((tmp_path / "a.gz").read_bytes()).split()[-1] == b"29999"


@pytest.mark.skipif(sys.platform != "linux", reason="caps the address space")
@pytest.mark.parametrize(
    "work",
    [
        "np.savetxt('out', np.broadcast_to(1, (30_000, 1)), '%1000d')",
        "np.savetxt('out', np.broadcast_to(1, (1, 300_000)), '%100d')",
        "np.broadcast_to(1, 100_000).tofile('out', ' ', '%300d')",
        "assert np.loadtxt('in').shape == (300, 2)",
        "assert np.loadtxt('in', detect=True).shape == (300, 2)",
        "assert np.loadtxt(open('in'), str).shape == (300, 2)",
    ],
)
def test_text_of_30_mb_takes_under_16_mib(tmp_path, work):
    (tmp_path / "in").write_text(("1 2 #" + "x" * 100_000 + "\n") * 300)
    script = f"""import resource, strida as np
used = int(open('/proc/self/statm').read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (16 << 20), -1))
{work}"""
    path = os.pathsep.join(map(os.path.abspath, sys.path))
    env = os.environ | {"PYTHONPATH": path, "STRIDA_NUM_THREADS": "1"}
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=env, check=True)
