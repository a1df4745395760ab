"""Files that either library writes are the same, and the other reads them."""

import io

import numpy
import pytest
import strida
from oracle import assert_same, describe

ARRAYS = [
    "np.array(3, '>i2')",
    "np.zeros((0, 3), 'f4')",
    "np.arange(6).reshape(2, 3).T",
    "np.arange(6.0)[::-2]",
    "np.array(['2020-01', 'NaT'], 'M8[D]')",
    "np.array([(1, 'é')], np.dtype('u1,U2', align=False))",
]


def saved(module, array):
    file = io.BytesIO()
    module.save(file, array)
    return file.getvalue()


@pytest.mark.parametrize("code", ARRAYS)
def test_npy_has_numpys_bytes_and_loads_back(code, tmp_path):
    ours, theirs = (eval(code, {"np": module}) for module in (strida, numpy))
    strida.save(tmp_path / "a", ours)
    assert saved(strida, ours) == saved(numpy, theirs) == (tmp_path / "a.npy").read_bytes()
    assert_same(lambda np: np.load(tmp_path / "a.npy"))
    assert_same(lambda np: np.load(io.BytesIO(saved(numpy, theirs))))


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_a_version_can_be_asked_for(version):
    file = io.BytesIO()
    strida.lib.format.write_array(file, strida.array([(1,)], [("é", "i2")]), version)
    assert numpy.lib.format.read_magic(io.BytesIO(file.getvalue())) == version
    assert numpy.load(io.BytesIO(file.getvalue()))["é"].tolist() == [1]


def test_a_shape_must_be_a_tuple():
    assert_same(lambda np: np.load(io.BytesIO(saved(np, [1, 2, 3]).replace(b"(3,)", b"(3) "))))


@pytest.mark.parametrize("end", [0, 3, 20, -1])
def test_a_cut_file_is_refused(end):
    assert_same(lambda np: np.load(io.BytesIO(saved(numpy, numpy.arange(3))[:end])))


def test_objects_are_neither_saved_nor_loaded():
    with pytest.raises(ValueError):
        saved(strida, [None])
    with pytest.raises(ValueError):
        strida.load(io.BytesIO(saved(numpy, [None])), allow_pickle=True)


def test_a_files_own_exception_comes_through():
    class Full(io.BytesIO):
        def write(self, data):
            raise KeyError("full")

    with pytest.raises(KeyError):
        strida.save(Full(), [1])


@pytest.mark.parametrize("name", ["savez", "savez_compressed"])
@pytest.mark.parametrize("to_path", [True, False])
def test_archives(name, to_path, tmp_path):
    def work(np, reader):
        file = tmp_path / "a.npz" if to_path else io.BytesIO()
        getattr(np, name)(file, np.arange(3), b=np.eye(2, 3).T)
        with reader.load(file if to_path else io.BytesIO(file.getvalue())) as archive:
            return archive.files, archive["b.npy"], archive.f.arr_0, "c" in archive

    assert_same(lambda np: work(np, numpy))
    assert_same(lambda np: work(numpy, np))


def test_memory_maps_write_through_unless_told_not_to(tmp_path):
    path = tmp_path / "a.npy"
    made = strida.lib.format.open_memmap(path, "w+", "i4", (2, 2))
    made[0] = 7
    made.flush()
    strida.load(path, "r+")[1, 1] = 8
    strida.load(path, "c")[1, 0] = 9
    assert numpy.load(path).tolist() == [[7, 7], [0, 8]]
    assert_same(lambda np: (np.load(path, "r")[1:], np.load(path, "r") + 1))
    assert_same(lambda np: np.load(path, "r").fill(0))


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1 2\n# note\n\n3 4 # more\n", {}),
        ("x,y\n1,2\n3,4\n5,6", {"delimiter": ",", "skiprows": 1, "max_rows": 2, "dtype": int}),
        ("1 2 3\n4 5 6", {"usecols": (-1, 0), "unpack": True}),
        ("a 1\nbc 2", {"dtype": "U2,f4", "unpack": True}),
        ("1 ff", {"converters": {1: lambda text: int(text, 16)}, "ndmin": 2}),
        ('"a,b",c', {"dtype": str, "delimiter": ",", "quotechar": '"'}),
        ("1 2 3\n4 5 6 7", {"converters": {-1: lambda text: 0}, "usecols": (0, 2)}),
        ("1 2 3\n4 5 6", {"converters": {-1: lambda text: 0}, "usecols": (0, -1)}),
        (" a ,1 \nb,  2", {"dtype": "U3,i4", "delimiter": ","}),
        ("(1+-2j) 3", {"dtype": complex}),
        ("a b", {"dtype": str, "converters": lambda text: text * 3}),
        ("1 x", {"converters": {1: int}}),
        ("2020-01 2020-02-03", {"dtype": "M8"}),
        ("-1", {"dtype": "u1"}),
        ("x y\n1 2", {}),
        ("1 2\n3", {}),
        ("", {}),
    ],
)
def test_loadtxt(text, options):
    assert_same(lambda np: np.asarray(np.loadtxt(io.StringIO(text), **options)).tolist())


def test_loadtxt_leaves_later_rows_unread():
    def work(np):
        file = io.StringIO("title\n1 2\n# note\n3 4\n5 6 7\n")
        return np.loadtxt(file, skiprows=1, max_rows=2), np.loadtxt(file)

    assert_same(work)


def test_loadtxt_can_detect_the_dialect():
    table = strida.loadtxt(["low;high", "0,25;4,5", "1;"], detect=True, fill=-1)
    assert describe(table) == describe(numpy.array([[0.25, 4.5], [1, -1]]))


@pytest.mark.parametrize(
    "options", [{}, {"fmt": ["%d", "%.2f"], "delimiter": ","}, {"header": "a\nb", "fmt": "%s|%g"}]
)
def test_savetxt(options, tmp_path):
    def work(np):
        table, file = np.array([[1, 2.5], [-3, 4]]), io.StringIO()
        np.savetxt(file, table, **options)
        np.savetxt(tmp_path / "a.gz", table)
        return file.getvalue(), np.loadtxt(tmp_path / "a.gz")

    assert_same(work)


@pytest.mark.parametrize("sep", ["", ", "])
def test_raw_files(sep, tmp_path):
    def work(np):
        np.arange(6, dtype="i2").reshape(2, 3).T.tofile(tmp_path / "a", sep)
        return (tmp_path / "a").read_bytes(), np.fromfile(tmp_path / "a", "i2", 4, sep)

    assert_same(work)


@pytest.mark.parametrize("mode", ["r", "rb"])
@pytest.mark.parametrize("sep", ["", " "])
def test_fromfile_reads_on_from_where_it_stopped(tmp_path, mode, sep):
    path = tmp_path / "values"
    strida.arange(65, 70, dtype="u1").tofile(path, sep)
    with open(path, mode) as file:
        parts = [strida.fromfile(file, "u1", count, sep).tolist() for count in (2, 0, 1, 9)]
        assert not file.read()
    assert parts == [[65, 66], [], [67], [68, 69]]


@pytest.mark.parametrize("names", [["a"], ["λ"], [f"{n:0100}" for n in range(700)]])
@pytest.mark.parametrize("version", [None, (3, 0)])
def test_a_later_version_than_was_asked_for_gets_a_warning(names, version):
    def work(np):
        table = np.zeros(1, [(name, "u1") for name in names])
        np.lib.format.write_array(file := io.BytesIO(), table, version)
        return file.getvalue()

    assert_same(work)


def test_drop_metadata_keeps_the_layout():
    def record(metadata):
        inner = strida.dtype(">i2", **metadata)
        return strida.dtype([(("title", "a"), "u1"), ("b", inner, (2,))], True, **metadata)

    bare = strida.lib.format.drop_metadata(record({"metadata": {"unit": "m"}}))
    assert (repr(bare), bare.metadata, bare["b"].base.metadata) == (repr(record({})), None, None)


def test_numpy_reads_a_sub_array_of_sub_arrays():
    table = strida.arange(12.0).view([("x", ("f8", (3,)), (2,))])
    assert numpy.asarray(table)["x"].tolist() == numpy.arange(12.0).reshape(2, 2, 3).tolist()


@pytest.mark.parametrize("size", [None, 1, 4, 7, 21, 100])
@pytest.mark.parametrize("index", [..., (slice(1, None), slice(None, None, 2)), (..., 1)])
def test_arrayterator_gives_numpys_blocks(size, index):
    assert_same(lambda np: list(np.lib.Arrayterator(np.arange(60).reshape(3, 4, 5), size)[index]))
