"""Pickles that released versions wrote keep loading.

Each file in `format-1` is a dictionary from Python code to the value of that code, written by
commit a369b1a in the pickle protocol that its name gives. They are never written again.
"""

import pathlib
import pickle

import pytest
import strida
from oracle import describe

FILES = sorted((pathlib.Path(__file__).parent / "format-1").glob("*.pickle"))


def test_each_protocol_has_a_file():
    assert [file.stem for file in FILES] == ["protocol-0", "protocol-2", "protocol-5"]


@pytest.mark.parametrize("file", FILES, ids=lambda file: file.stem)
def test_a_stored_value_is_what_its_code_gives(file):
    stored = pickle.loads(file.read_bytes())
    assert len(stored) > 30
    for code, value in stored.items():
        fresh = eval(code, {"np": strida})
        if (
            file.stem != "protocol-5"
            and isinstance(fresh, strida.ndarray)
            and not fresh.dtype.names
        ):
            # As in NumPy, these protocols give plain arrays back in the machine's byte order.
            fresh = fresh.astype(fresh.dtype.newbyteorder("="))
        assert (type(value), repr(value)) == (type(fresh), repr(fresh)), code
        assert describe(value) == describe(fresh), code
