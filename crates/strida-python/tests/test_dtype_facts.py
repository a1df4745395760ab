"""What a dtype's text, fields and clock mean."""

import datetime
import subprocess
import sys
import time

import numpy
import pytest
import strida


@pytest.mark.parametrize("align", [False, True])
@pytest.mark.parametrize("text", ["i8", "u8", "u1,i8, (2,)u8", "3i8", "f16,i1"])
def test_type_strings_count_bytes(text, align):
    if "f16" in text and numpy.dtype("g").itemsize != 16:
        pytest.skip("there is no float of 16 bytes here")
    assert str(strida.dtype(text, align)) == str(numpy.dtype(text, align))


@pytest.mark.parametrize("text", ["f32", "i64", "u1,u16"])
def test_rusts_names_are_not_pythons(text):
    with pytest.raises(TypeError):
        strida.dtype(text)


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="the zone cannot be changed")
def test_today_follows_the_time_zone(monkeypatch):
    # The two zones are over a day apart, so at least one is not on UTC's date.
    try:
        for zone in ("EAST-13:30", "WEST+11:30"):
            monkeypatch.setenv("TZ", zone)
            time.tzset()
            before, ours, after = (
                datetime.date.today(),
                strida.datetime64("today"),
                datetime.date.today(),
            )
            assert before <= ours.item() <= after
    finally:
        monkeypatch.undo()
        time.tzset()


def test_fields_and_names_are_made_once():
    a = strida.zeros(2, [((f"title {i}", f"c{i}"), "i2") for i in range(40)])
    assert a.dtype.fields is a.dtype.fields is a[1:].dtype.fields
    assert a.dtype.names is a.dtype.names
    a["title 37"] = 5
    assert (a["c37"].tolist(), a["c36"].tolist()) == ([5, 5], [0, 0])
    with pytest.raises(KeyError):
        a.dtype["c40"]


def test_renaming_shows_in_fields_and_spares_other_arrays():
    kind = strida.dtype([("a", "i2"), ("b", [("x", "u1")])])
    other = strida.zeros(1, kind)
    assert list(kind.fields) == ["a", "b"]
    kind.fields["b"][0].names = ["y"]
    kind.names = ["c", "d"]
    assert (list(kind.fields), kind.names) == (["c", "d"], ("c", "d"))
    assert other.dtype.fields["b"][0].names == other["b"].dtype.names == ("x",)


def test_float32_text_is_rounded_once():
    tricky = strida.array([0x15AE43FD], "u4").view("f4")
    for a in (tricky, tricky * strida.complex64(1j)):
        assert a.astype("U").astype(a.dtype) == a


CAPPED = """
import resource, strida as np
np.set_num_threads(1)
a = {make}
size = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (size + (24 << 20), -1))
with np.printoptions(threshold=10**9):
    try:
        {show}(a)
    except MemoryError:
        print("refused")
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap is Linux's")
@pytest.mark.parametrize(
    ("make", "show"),
    [
        ("np.broadcast_to(0.5, 10**7)", "str"),
        ("np.zeros(1, [('a', 'u1', 10**7)])", "repr"),
        ("np.broadcast_to(np.array('x' * 1000), 30000)", "np.array2string"),
        ("np.broadcast_to(np.array('x' * 1000), 15000)", "repr"),
        ("np.full(1, b'x' * 30_000_000)", "str"),
    ],
)
def test_printing_short_of_memory_is_a_memory_error(make, show):
    script = CAPPED.format(make=make, show=show)
    run = subprocess.run([sys.executable, "-c", script], capture_output=True)
    assert run.stdout.strip() == b"refused", run.stderr
