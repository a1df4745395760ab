"""StringDType, `strings` and `char`, against Python's own strings and NumPy."""

import gc
import io
import itertools
import pickle
import random
import unicodedata

import numpy
import pytest
import strida
from strida.dtypes import StringDType

NAN = StringDType(na_object=strida.nan)
TESTS = "isalnum isalpha isdecimal isdigit islower isnumeric isspace istitle isupper".split()
CASES = "capitalize lower swapcase title upper".split()

# Versions of Unicode before 17 gave these another numeric value, case or capital.
IS_OLDER = int(unicodedata.unidata_version.partition(".")[0]) < 17
CHANGED = set("ƛɤʕჼ两京俩倆拐洞皕秭鈎钩ꟓꟕꟲꟳꟴꭩ𒀸𒀹𒁹𒈦𒈫𒌋𒌍𒎙" * IS_OLDER)


def texts(letters, count=150):
    draw = random.Random(7)
    return ["".join(draw.choices(letters, k=draw.randrange(7))) for _ in range(count)]


@pytest.mark.parametrize("name", TESTS + CASES)
def test_every_character_has_the_properties_that_python_gives_it(name):
    everything = map(chr, range(1, 0x20000))
    rare = ("Cn", "Co", "Cs")
    known = [c for c in everything if unicodedata.category(c) not in rare and c not in CHANGED]
    known = [c for c in known if unicodedata.category(c) != "Lo" or c.isnumeric() or c < "\u1100"]
    ours = getattr(strida.strings, name)(strida.array(known)).tolist()
    assert [c for c, own in zip(known, ours, strict=True) if own != getattr(c, name)()] == []


@pytest.mark.parametrize("dtype", ["T", "U"])
@pytest.mark.parametrize("name", TESTS + CASES + ["strip", "lstrip", "expandtabs"])
def test_words_behave_as_pythons(name, dtype):
    words = texts("aBΣσǅß1 \t\n'.")
    ours = getattr(strida.strings, name)(strida.array(words, dtype)).tolist()
    assert ours == [getattr(word, name)() for word in words]


@pytest.mark.parametrize("name", CASES + ["isalpha", "islower", "isspace", "istitle", "strip"])
def test_bytes_beyond_ascii_have_no_properties(name):
    words = [word.encode("latin-1") for word in texts("aB \x1c\x85\xa0éÉ")]
    ours = getattr(strida.strings, name)(strida.array(words)).tolist()
    assert ours == [getattr(word, name)() for word in words]


@pytest.mark.parametrize("name", ["find", "rfind", "count", "startswith", "endswith"])
def test_ranges_are_pythons(name):
    bounds = list(itertools.product(["", "é", "aé"], range(-5, 6), range(-5, 6)))
    sub, start, end = map(list, zip(*bounds, strict=True))
    ours = getattr(strida.strings, name)(strida.array("aéaé", "T"), sub, start, end)
    assert ours.tolist() == [getattr("aéaé", name)(*one) for one in bounds]


@pytest.mark.parametrize("dtype", ["S", "U"])
@pytest.mark.parametrize(
    "call",
    [
        lambda np, a, text: np.strings.center(a, [[3], [6]], text("*")),
        lambda np, a, text: np.strings.zfill(a, 5),
        lambda np, a, text: np.strings.replace(a, text("a"), text("xyz"), 1),
        lambda np, a, text: np.strings.multiply(a, 2),
        lambda np, a, text: np.strings.slice(a, None, None, -2),
        lambda np, a, text: np.strings.strip(a, text("-a")),
        lambda np, a, text: np.strings.mod(np.add(a, text("%03d")), 7),
        lambda np, a, text: np.char.rpartition(a, text("a")),
        lambda np, a, text: np.char.join(", ", a.astype("U")),
        lambda np, a, text: np.char.split(a, text("a")),
        lambda np, a, text: np.char.less_equal(np.add(a, text(" ")), a),
    ],
)
def test_fixed_width_results_are_numpys(call, dtype):
    words = ["-12", "banana", "", "+a"]
    text = str.encode if dtype == "S" else str
    ours, theirs = (call(np, np.array(words, dtype), text) for np in (strida, numpy))
    assert (ours.dtype.str, ours.tolist()) == (theirs.dtype.str, theirs.tolist())


def test_codecs_and_tables_are_pythons():
    words = strida.array(["née", "x"], "T")
    encoded = strida.strings.encode(words, "cp437")
    assert encoded.tolist() == [b"n\x82e", b"x"]
    assert strida.strings.decode(encoded, "cp437").tolist() == ["née", "x"]
    with pytest.raises(UnicodeDecodeError):
        strida.strings.decode(encoded)
    grown = strida.strings.translate(words.astype("U"), {ord("é"): "ee", ord("x"): None})
    assert grown.tolist() == ["neee", ""]
    assert strida.strings.translate([b"abc"], None, b"b").tolist() == [b"ac"]


def test_the_na_object_itself_comes_back():
    marker = object()
    a = strida.array(["a", marker, 1.5], StringDType(na_object=marker))
    assert a.tolist() == ["a", marker, "1.5"]
    assert a.astype(NAN)[1] is strida.nan
    with pytest.raises(ValueError, match="coercion is disabled"):
        strida.array([1.5], StringDType(coerce=False))


def test_a_number_beside_strings_is_not_made_an_object():
    a = strida.array(["ab", "c"], "T")
    assert (a * 2).dtype == StringDType()
    assert (a == 1).tolist() == [False, False]
    with pytest.raises(TypeError):
        a + 1
    strida.multiply.at(a, [0, 0], 2)
    assert a.tolist() == ["ab" * 4, "c"]


def test_the_truth_of_one_string_is_numpys():
    for value in ("a", "", "b" * 40, strida.nan):
        ours, theirs = (
            np.array([value], np.dtypes.StringDType(na_object=np.nan)) for np in (strida, numpy)
        )
        assert bool(ours) == bool(theirs)
        strida.testing.assert_array_equal(ours, ours)
    with pytest.raises(AssertionError):
        strida.testing.assert_array_equal(ours, strida.array(["nan"], NAN))


def test_printing_is_numpys():
    for parameters in ({}, {"na_object": None}, {"na_object": "it's", "coerce": False}):
        values = ["a\n", parameters.get("na_object", "é")]
        ours, theirs = (
            np.array(values, np.dtypes.StringDType(**parameters)) for np in (strida, numpy)
        )
        assert (repr(ours), str(ours)) == (repr(theirs), str(theirs))


def test_numpy_gets_a_copy_and_never_the_memory():
    ours = strida.array([["a" * 40, strida.nan]], NAN)
    theirs = numpy.asarray(ours)
    assert (theirs.dtype, theirs.shape) == (numpy.dtypes.StringDType(na_object=numpy.nan), (1, 2))
    assert strida.asarray(theirs).tolist() == ours.tolist()
    assert numpy.array(ours).flags.writeable
    assert strida.array(theirs).flags.writeable
    table = strida.array([(1, "one")], [("id", "i4"), ("name", "T")])
    assert numpy.asarray(table).tolist() == [(1, "one")]
    for a in (ours, table):
        assert not hasattr(a, "__array_interface__")
        assert not hasattr(a, "__array_struct__")
        for export in (memoryview, strida.ndarray.tobytes, lambda a: a.view("u1")):
            with pytest.raises((TypeError, ValueError)):
                export(a)


def test_a_write_that_could_not_reach_the_other_library_is_refused():
    ours, theirs = strida.array(["a"], "T"), numpy.array(["b"], "T")
    with pytest.raises(ValueError, match="read-only"):
        strida.add(ours, ours, out=theirs)
    with pytest.raises(ValueError, match="read-only"):
        numpy.asarray(ours)[0] = "c"


def test_files_and_pickles_keep_strings_without_running_code():
    a = strida.array([["é" * 200, strida.nan], ["", "x\0"]], NAN).T
    file, archive, low_level = io.BytesIO(), io.BytesIO(), io.BytesIO()
    strida.save(file, a)
    strida.savez_compressed(archive, a=a)
    strida.lib.format.write_array(low_level, a)
    assert low_level.getvalue() == file.getvalue()
    # NumPy sees only bytes, and saving them again loses nothing.
    again = io.BytesIO()
    numpy.save(again, numpy.load(io.BytesIO(file.getvalue())))
    loaded = [strida.load(io.BytesIO(one.getvalue())) for one in (file, again, archive)]
    for back in (*loaded[:2], loaded[2]["a"], pickle.loads(pickle.dumps(a))):
        assert (back.dtype, repr(back.tolist())) == (a.dtype, repr(a.tolist()))


def test_a_file_of_strings_cannot_be_mapped(tmp_path):
    strida.save(tmp_path / "a.npy", strida.array(["a"], "T"))
    with pytest.raises((TypeError, ValueError)):
        strida.load(tmp_path / "a.npy", mmap_mode="r")


def test_text_files_read_into_strings_of_any_length():
    rows = strida.loadtxt(["1,a", "2," + "b" * 99], delimiter=",", dtype=[("n", int), ("s", "T")])
    gc.collect()
    assert rows["s"].tolist() == ["a", "b" * 99]


def test_a_python_function_takes_strings_of_any_kind():
    both = strida.frompyfunc(lambda a, b: a + b, 2, 1)
    assert both(strida.array(["a"]), strida.array(["b"], "T")).tolist() == ["ab"]
    assert strida.vectorize(len)(strida.array(["abc"], "T")).tolist() == [3]


def test_the_ufuncs_are_ufuncs():
    out = strida.zeros(2)
    strida.strings.str_len(["a", "bcd"], out=out, where=[False, True])
    assert out.tolist() == [0, 3]
    assert pickle.loads(pickle.dumps(strida.strings.isalpha)) is strida.char.isalpha
    assert numpy.strings.upper(strida.array(["a"], "T")).tolist() == ["A"]
