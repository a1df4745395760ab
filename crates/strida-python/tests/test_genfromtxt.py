"""`genfromtxt` and `fromregex` read as NumPy's do, but for the differences that the docs list."""

import io
import re
import sys
import warnings

import numpy
import pytest
import strida
from hypothesis import assume, given
from hypothesis import strategies as st
from oracle import assert_same, outcome

COLUMNS = [
    ["1", "-20", "+3", " 4", "5 "],
    ["1.5", "2e3", "7", "nan", "-inf", " .5"],
    ["1+2j", "3", "2.5j"],
    ["ab", "é", " x y", "1", "N/A"],
]
OPTIONS = st.fixed_dictionaries(
    {
        "dtype": st.sampled_from([None, None, float, "f4", complex, str, "S", "U2", object]),
        "delimiter": st.sampled_from([",", ";", "\t", "::", None, " ", 3]),
    },
    optional={
        "comments": st.sampled_from([None, "//"]),
        "skip_header": st.integers(0, 1),
        "max_rows": st.integers(1, 3),
        "usecols": st.lists(st.integers(-1, 1), min_size=1, max_size=2, unique_by=abs),
        "autostrip": st.booleans(),
        "loose": st.booleans(),
        "invalid_raise": st.booleans(),
        "missing_values": st.sampled_from(["N/A", {0: "ab"}]),
        "filling_values": st.just(9),
        "unpack": st.booleans(),
        "ndmin": st.integers(0, 2),
    },
)


@st.composite
def tables(draw):
    options = draw(OPTIONS)
    mark = options["delimiter"] if isinstance(options["delimiter"], str) else " "
    columns = draw(st.lists(st.sampled_from(COLUMNS), min_size=2, max_size=3))
    full = st.tuples(*map(st.sampled_from, columns)).map(mark.join)
    gappy = st.tuples(*(st.sampled_from([*cells, ""]) for cells in columns)).map(mark.join)
    other = st.sampled_from(["", "  ", "# remark", "1", f"1{mark}2 // remark"])
    lines = [draw(full), draw(full), *draw(st.lists(gappy | gappy | other, max_size=4))]
    return draw(st.sampled_from(["\n", "\r\n"])).join(lines), options


def has_empty_column(text, options):
    """NumPy's dtype for a column with no value is one of the listed differences."""
    plain = {**options, "dtype": str, "unpack": False, "ndmin": 2, "invalid_raise": False}
    cells = numpy.strings.strip(numpy.genfromtxt(text.splitlines(), **plain))
    return numpy.isin(cells, ["", "N/A", "ab"]).all(axis=0).any()


@pytest.mark.filterwarnings("ignore")
@given(tables(), st.sampled_from(["text", "bytes", "path"]))
def test_genfromtxt_reads_as_numpy_does(tmp_path_factory, case, form):
    text, options = case
    if options["dtype"] is None and has_empty_column(text, options):
        options["dtype"] = float
    path = tmp_path_factory.getbasetemp() / "gaps.txt"
    path.write_bytes(text.encode())

    def work(np):
        stream = io.BytesIO(text.encode("latin1")) if form == "bytes" else io.StringIO(text)
        with warnings.catch_warnings(action="ignore"):
            return np.genfromtxt(path if form == "path" else stream, **options), stream.read()

    # NumPy fails to infer the dtype of a column that has an integer above a word.
    assume(outcome(work, numpy) != ("raised", "TypeError"))
    assert_same(work)


SURVEY = "# Site name,file,n (m),n (m),\nN,1,2.5,x,True\nSouth,,-,y,false\nW,3,1e2,,TRUE\n"


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"case_sensitive": "lower", "excludelist": ["site_name"]},
        {"deletechars": "", "replace_space": "-"},
        {"usecols": ("file_", "Site_name")},
        {"usecols": "n_m, f0", "missing_values": "-", "filling_values": {"n_m": 0}},
        {"usecols": (1, 2), "missing_values": ("", "-"), "filling_values": (7, 8), "unpack": True},
        {"dtype": float},
        {"dtype": "U2,i2,f4,S1,?"},
        {"dtype": ("U2", int, float), "usecols": (0, 1, 2)},
        {"converters": {"Site_name": str.lower, 1: lambda cell: int(cell or 5)}},
        {"skip_footer": 1},
        {"names": "a,b", "dtype": float},
        {"names": None, "defaultfmt": "c%02i"},
        {"names": None, "dtype": [("s", "U1"), ("p", [("x", "f4", (2,))])]},
        {"names": None, "dtype": float, "converters": {0: bytes, 3: len}},
        {"names": None, "dtype": float, "converters": {2: float}, "filling_values": 0.5},
        {"names": None, "dtype": object, "converters": {0: list}, "usecols": (3, 4)},
        {"encoding": "bytes"},
        {"converters": {2: lambda cell: 1 // 0}},
        {"usecols": "absent"},
        {"dtype": "U1,u1", "usecols": (0, 1), "filling_values": 300},
        {"names": None, "dtype": float, "converters": {1: lambda x: float(x) if x else None}},
        {"names": None, "dtype": float, "converters": {0: len}, "filling_values": 0.5},
        {"converters": {1: lambda cell: cell or None}, "dtype": "U1,O,f8"},
    ],
    ids=repr,
)
def test_names_fills_and_converters_are_numpys(options):
    given = {"delimiter": ",", "names": True, "dtype": None, **options}

    def work(np):
        with warnings.catch_warnings(action="ignore"):
            table = np.genfromtxt(io.StringIO(SURVEY), **given)
        return repr(table)

    assert_same(work)


@pytest.mark.parametrize("text", ["", "# remark\n", "\n\n"])
@pytest.mark.parametrize("options", [{}, {"ndmin": 2}, {"usecols": (0, 1)}, {"names": "a,b"}])
def test_an_empty_file_is_an_empty_table_with_a_warning(text, options):
    assert_same(lambda np: np.genfromtxt(io.StringIO(text), **options))


@pytest.mark.parametrize("options", [{}, {"names": "a,b", "dtype": None}])
def test_usemask_gives_numpys_masked_array(options):
    tables = [
        np.genfromtxt(["1,", "-9,4.5"], delimiter=",", missing_values="-9", usemask=True, **options)
        for np in (strida, numpy)
    ]
    assert type(tables[0]) is numpy.ma.MaskedArray
    assert len({repr((table.data, table.mask)) for table in tables}) == 1


def test_usemask_without_numpy_says_so_before_reading(monkeypatch):
    monkeypatch.setitem(sys.modules, "numpy", None)
    lines = iter(["1"])
    with pytest.raises(ImportError, match="install NumPy"):
        strida.genfromtxt(lines, usemask=True)
    assert list(lines) == ["1"]


@pytest.mark.parametrize(
    ("text", "options", "wanted"),
    [
        ("1.0,2e1", {"dtype": int}, [1, 20]),
        ("1, true,0", {"dtype": bool}, [True, True, False]),
        ("1.5,,2.5", {"dtype": None}, [1.5, "nan", 2.5]),
        ("1\n,\n", {"dtype": None, "usecols": 0, "filling_values": 0.5}, [1.0, 0.5]),
        ("1\nx", {"dtype": None}, ["1", "x"]),
        ("#DIV/0!,2\n#NOTE!\n−3,４", {}, [["nan", 2.0], [-3.0, 4.0]]),  # noqa: RUF001
        ("1,2.5", {"dtype": [("a", int), ("b", float)], "usecols": ("b", "a")}, (2.5, 1)),
        ("abc,1", {"dtype": [("s", str), ("n", int)]}, ("abc", 1)),
        ("1,#N/A\n#N/A,4", {"missing_values": "#N/A"}, [[1.0, "nan"], ["nan", 4.0]]),
        ("1\n2.5", {"dtype": None, "converters": {0: eval}}, [1.0, 2.5]),
        ("12\n34\n\n", {"delimiter": (1, 1)}, [[1.0, 2.0], [3.0, 4.0]]),
        ('"1.5","a,b"', {"dtype": None, "quotechar": '"'}, (1.5, "a,b")),
        ("a;b\n1,5;2", {"delimiter": None, "names": True, "detect": True}, (1.5, 2.0)),
        ("1.234,5;2", {"delimiter": ";", "decimal": ",", "thousands": "."}, [1234.5, 2.0]),
    ],
)
def test_no_value_is_lost_where_numpy_loses_it(text, options, wanted):
    table = strida.genfromtxt(io.StringIO(text), **{"delimiter": ",", **options})
    assert repr(table.tolist()) == repr(wanted).replace("'nan'", "nan")


@pytest.mark.parametrize(
    ("text", "words"),
    [('1;"2.5"', "quote"), ("1;2,5", "decimal"), ("1;2\t3", "delimiter"), ("1;5%", "converter")],
)
def test_a_number_that_is_filled_gets_a_warning_with_its_cause(text, words):
    with pytest.warns(UserWarning, match=f"line 1, column 2: .*{words}"):
        assert str(strida.genfromtxt([text], delimiter=";")) == "[ 1. nan]"


@pytest.mark.parametrize("read", [strida.genfromtxt, strida.loadtxt])
def test_strings_of_any_length_keep_their_spaces_and_may_be_empty(read):
    assert read(["é, b ,,d"], "T", delimiter=",").tolist() == ["é", " b ", "", "d"]


def test_a_second_header_gets_a_warning():
    with pytest.warns(UserWarning, match="line 2, column 1: .* above a column of numbers"):
        assert strida.genfromtxt(["t x", "s m", "1 2"], names=True).shape == (2,)


def test_rows_of_the_wrong_length_are_named():
    lines = ["1 2", "3", "4 5", "6 7 8"]
    with pytest.raises(ValueError, match="line 2, column 2"):
        strida.genfromtxt(lines)
    with pytest.warns(UserWarning, match="left out: 2, 4$"):
        assert strida.genfromtxt(lines, invalid_raise=False).tolist() == [[1, 2], [4, 5]]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, encoding, end):
    (path := tmp_path / "saved.csv").write_bytes(f"1,é{end}2,ü{end}{end}".encode(encoding))
    for stated in (None, encoding):
        table = strida.genfromtxt(path, None, delimiter=",", encoding=stated)
        found = strida.fromregex(path, r"(?m)^(\d),(.)$", "i8,U1", stated)
        assert table.tolist() == found.tolist() == [(1, "é"), (2, "ü")]


@pytest.mark.parametrize("content", ["a=1.5 bb=22\nc=", b"a=1.5 bb=22", ""])
@pytest.mark.parametrize(
    ("pattern", "dtype"),
    [
        (r"(\w+)=([\d.]+)", "S1,f4"),
        (r"(\w+)=([\d.]+)", "U2,i4"),
        (r"=(\d+)", [("n", int)]),
        (r"\d+", [("n", int)]),
        (r"(\w)=(\d)", "U1,i4,i4"),
        (re.compile(r"(\w)=(\d)"), "U1,u1"),
        (r"(\d)", float),
    ],
)
def test_fromregex_reads_as_numpy_does(content, pattern, dtype):
    stream = io.BytesIO if isinstance(content, bytes) else io.StringIO
    assert_same(lambda np: np.fromregex(stream(content), pattern, dtype))


SOUP = ["1", "2.5", "1,5", "é", "a", "true", "#N/A", *',,;\t  "#', "\n", "\n", "\r\n"]


@pytest.mark.filterwarnings("ignore")
@given(st.lists(st.sampled_from(SOUP)).map("".join), OPTIONS, st.tuples(*[st.booleans()] * 3))
def test_any_text_gives_a_table_or_an_ordinary_error(text, options, flags):
    detect, header, usemask = flags
    given = {**options, "detect": detect, "names": header or None, "usemask": usemask}
    try:
        table = strida.genfromtxt(io.StringIO(text), **{**given, "unpack": False})
    except ValueError:
        return
    assert table.ndim >= options.get("ndmin", 0)
    assert not usemask or table.mask.shape == table.shape


def test_like_takes_the_call_over_with_numpys_options():
    class Taker:
        def __array_function__(self, func, types, args, kwargs):
            return numpy.genfromtxt(*args, **kwargs)

    own = outcome(lambda np: np.genfromtxt(["1,x"], delimiter=",", like=Taker()), strida)
    assert own == outcome(lambda np: np.genfromtxt(["1,x"], delimiter=","), numpy)
