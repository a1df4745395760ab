"""A write that fails loses nothing, damage is noticed, and maps and saves agree."""

import errno
import gzip
import io
import os
import pickle
import sys
import tempfile
import zipfile

import numpy
import pytest
import strida
from strida._streams import os_error

WRITERS = {
    "a.npy": strida.save,
    "a.npz": strida.savez,
    "a.txt": strida.savetxt,
    "a.bin": lambda file, a: a.tofile(file),
    "a.csv": lambda file, a: a.tofile(file, ","),
    "a.pickle": lambda file, a: a.dump(file),
}
on_unix = pytest.mark.skipif(os.name != "posix", reason="needs Unix's files")


@on_unix
@pytest.mark.parametrize("old", [b"old", b""])
@pytest.mark.parametrize("name", WRITERS)
def test_a_full_disk_leaves_the_old_file(tmp_path, name, old):
    import resource

    (path := tmp_path / name).write_bytes(old)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    # The limit holds for the files that capture this process's output too, so it is generous.
    array = strida.full(150_000, 1 / 3)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, limits[1]))
    try:
        with pytest.raises(OSError) as caught:
            WRITERS[name](path, array)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert caught.value.errno == errno.EFBIG and name in str(caught.value)
    assert path.read_bytes() == old and os.listdir(tmp_path) == [name]


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("a.gz", lambda path: strida.savetxt(path, strida.array([1, "x"], object), "%d")),
        ("a", lambda path: strida.savetxt(path, ["€"], "%s", encoding="ascii")),
        ("a", lambda path: strida.savetxt(path, [1], encoding="no such codec")),
        ("a", lambda path: strida.array(["é"]).tofile(path, ",")),
        ("a", lambda path: strida.array([(x for x in ())]).dump(path)),
        ("a", lambda path: strida.memmap(path, object, "w+", shape=2)),
        ("a", lambda path: strida.memmap(path, "u1", "w+", shape=-2)),
        ("a", lambda path: strida.memmap(path, "u1", "w+", shape=2, order="Z")),
        ("a", lambda path: strida.lib.format.open_memmap(path, "w+", "u1")),
        ("a", lambda path: strida.lib.format.open_memmap(path, "w+", "u1", 2, version=(9, 0))),
        ("a", lambda path: strida.lib.format.open_memmap(path, "wrong", "u1", 2)),
        ("a", lambda path: strida.load(path, "w+")),
    ],
)
def test_a_call_that_is_refused_leaves_the_old_file(tmp_path, name, write):
    (path := tmp_path / name).write_bytes(b"old")
    with pytest.raises((ValueError, TypeError, LookupError)):
        write(path)
    assert path.read_bytes() == b"old" and os.listdir(tmp_path) == [name]


class Trickle(io.RawIOBase):
    """A stream that cannot seek, and takes few bytes at a time."""

    def __init__(self, step):
        self.data, self.step = bytearray(), step

    def write(self, data):
        self.data += data[: self.step or 0]
        return self.step and min(len(data), self.step)


@pytest.mark.parametrize("name", WRITERS)
def test_short_writes_are_continued_or_reported(name):
    whole, slow = Trickle(1 << 30), Trickle(7)
    for file in (whole, slow):
        WRITERS[name](file, strida.arange(20.0))
    assert slow.data == whole.data and len(whole.data) > 80
    for step in (0, None):
        with pytest.raises(OSError):
            WRITERS[name](Trickle(step), strida.arange(20.0))


@on_unix
@pytest.mark.parametrize("name", WRITERS)
def test_an_empty_file_is_written_for_whoever_has_it_open(name):
    with tempfile.NamedTemporaryFile(suffix=name) as file:
        WRITERS[name](file.name, strida.arange(3))
        with open(file.name, "rb") as again:
            assert file.read() == again.read() != b""


def test_archives_go_to_streams_that_cannot_go_back(tmp_path):
    strida.savez(pipe := Trickle(100), a=[1, 2])
    with open(tmp_path / "a", "ab") as file:
        strida.savez(file, a=[1, 2])
    with gzip.open(tmp_path / "b", "wb") as file:
        strida.savez(file, a=[1, 2])
    packed = (tmp_path / "b").read_bytes()
    for data in (pipe.data, (tmp_path / "a").read_bytes(), gzip.decompress(packed)):
        for np in (numpy, strida):
            assert np.load(io.BytesIO(data))["a"].tolist() == [1, 2]


@pytest.mark.parametrize("change", [(b"(500,)", b"(400,)"), (b"NUMPY", b"NUMPZ"), (b"\7", b"\6")])
def test_a_damaged_member_is_refused(change):
    strida.savez(file := io.BytesIO(), a=strida.full(500, 7, "i8"), b=[1])
    data = file.getvalue()
    start = data.index(b"\x93NUMPY")
    archive = strida.load(io.BytesIO(data[:start] + data[start:].replace(*change, 1)))
    with pytest.raises(zipfile.BadZipFile):
        archive["a"]
    assert archive["b"].tolist() == [1]


def test_a_cut_archive_is_refused_and_closed(tmp_path):
    strida.savez(path := tmp_path / "a.npz", [1])
    os.truncate(path, 100)
    with pytest.raises(zipfile.BadZipFile):
        strida.load(path)


@pytest.mark.parametrize("method", [zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA, zipfile.ZIP_DEFLATED])
def test_archives_of_other_makers(method):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        archive.writestr("notes.txt", "hello")
        with archive.open("a.npy", "w", force_zip64=True) as member:
            numpy.save(member, [1.5])
    with strida.load(io.BytesIO(file.getvalue())) as archive:
        assert (archive["notes.txt"], archive["a"].tolist()) == (b"hello", [1.5])
        assert archive.zip.namelist() == ["notes.txt", "a.npy"]


@pytest.mark.parametrize("mode", ["readonly", "copyonwrite", "readwrite", "r", "c", "r+"])
def test_mapping_changes_no_file(tmp_path, mode):
    strida.save(path := tmp_path / "a.npy", strida.arange(2000))
    whole = path.read_bytes()
    assert strida.load(path, mode)[-1] == 1999 and path.read_bytes() == whole
    os.truncate(path, 9000)
    with pytest.raises(ValueError, match="cut short"):
        strida.load(path, mode)
    assert path.read_bytes() == whole[:9000]


@on_unix
@pytest.mark.parametrize("name", WRITERS)
@pytest.mark.parametrize("np", [strida, numpy] if sys.platform == "linux" else [strida])
def test_a_file_that_is_mapped_for_writing_is_not_replaced(tmp_path, name, np):
    (path := tmp_path / name).write_bytes(b"old")
    view = np.memmap(path)[1:]
    with pytest.raises(OSError, match="mapped for writing"):
        WRITERS[name](path, strida.arange(3))
    view[0] = ord("d")
    assert path.read_bytes() == b"odd" and os.listdir(tmp_path) == [name]
    del view
    WRITERS[name](path, strida.arange(3))
    assert path.read_bytes() != b"odd"


@on_unix
def test_a_map_can_be_saved_over_its_own_file(tmp_path):
    mapped = strida.lib.format.open_memmap(path := tmp_path / "a.npy", "w+", "i2", (2, 3), True)
    strida.save(path, mapped)
    mapped[1] = 5
    assert mapped.offset == 128 and numpy.load(path).tolist() == [[0] * 3, [5] * 3]
    del mapped
    strida.save(path, strida.load(path, "r")[1, ::2])
    assert numpy.load(path).tolist() == [5, 5]


@on_unix
def test_making_a_mapped_file_again_reaches_the_older_map(tmp_path):
    old = strida.memmap(path := tmp_path / "a", "u1", "w+", shape=4)
    old[:] = 9
    with pytest.raises(OSError, match="mapped for writing"):
        strida.memmap(path, "u1", "w+", shape=3)
    assert path.read_bytes() == b"\x09" * 4
    new = strida.memmap(path, "u1", "w+", offset=1, shape=4)
    old[1], new[3] = 1, 2
    assert path.read_bytes() == b"\0\1\0\0\2"


def test_a_raw_map_grows_its_file_only_for_writing(tmp_path):
    (path := tmp_path / "a").write_bytes(b"ab")
    with pytest.raises(ValueError):
        strida.memmap(path, mode="c", shape=3)
    with open(path, "r+b") as file:
        strida.memmap(file, shape=3)[2] = ord("c")
    assert path.read_bytes() == b"abc"


def test_raw_elements_are_read_from_any_stream():
    data = strida.arange(70_000, dtype="i4").tobytes() + b"odd"
    for wrap in (io.BytesIO, lambda data: gzip.GzipFile(fileobj=io.BytesIO(gzip.compress(data)))):
        for count in (-1, 99_000):
            assert strida.fromfile(wrap(data), "(2,)i4", count)[-1].tolist() == [69_998, 69_999]


def test_dump_is_a_pickle(tmp_path):
    strida.arange(3).dump(tmp_path / "a")
    assert pickle.loads((tmp_path / "a").read_bytes()).tolist() == [0, 1, 2]


def test_the_systems_error_picks_the_exception(tmp_path):
    with pytest.raises(FileNotFoundError):
        strida.save(tmp_path / "absent" / "a", [1])
    # Windows's 3 is a missing folder, but `errno` 3 is a missing process.
    error = os_error(3, "no such folder", "win32")
    assert error.errno != 3 and not isinstance(error, ProcessLookupError)


def test_a_map_may_have_no_elements(tmp_path):
    assert strida.memmap(tmp_path / "a", "f8", "w+", offset=4096, shape=(0, 2)).shape == (0, 2)
    strida.save(tmp_path / "b", strida.zeros(0))
    assert strida.load(tmp_path / "b.npy", "r+").shape == (0,)
