"""Paths and file objects, as the binary streams that the engine reads and writes."""

import codecs
import contextlib
import errno
import importlib
import io
import os
import sys
from collections.abc import Iterator
from typing import Any

from ._dispatch import native

_COMPRESSORS = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma", ".lzma": "lzma"}


def reading(file: Any, mode: str = "rb") -> Any:
    """A context for a file: an open one stays open, and a path is opened and closed."""
    return contextlib.nullcontext(file) if hasattr(file, "read") else open(os.fspath(file), mode)


def writing(file: Any) -> Any:
    """As `reading`. The file at a path is replaced only if the block ends without an error."""
    if hasattr(file, "write"):
        return contextlib.nullcontext(file)
    return native.AtomicFile(os.fsdecode(file))


def compressed(file: Any, path: Any, mode: str) -> Any:
    """A context for the contents of `file`, which the extension of `path` may say are packed."""
    module = _COMPRESSORS.get(os.path.splitext(os.fsdecode(path))[1])
    if module is None:
        return contextlib.nullcontext(file)
    return importlib.import_module(module).open(file, mode)


@contextlib.contextmanager
def opened_text(path: Any, encoding: str | None) -> Iterator[Any]:
    """The unpacked file at `path`: text if `encoding` is given, and otherwise bytes."""
    with open(path, "rb") as packed, compressed(packed, path, "rb") as file:
        with io.TextIOWrapper(file, encoding) if encoding else contextlib.nullcontext(file) as text:
            yield text


@contextlib.contextmanager
def binary(file: Any) -> Iterator[Any]:
    """The bytes of a file from its position on, even if it is open for text."""
    if not isinstance(getattr(file, "file", file), io.TextIOWrapper):
        yield file
        return
    if file.seekable():
        file.buffer.seek(file.tell())
    else:
        file.flush()
    yield file.buffer
    if file.seekable():
        file.seek(file.buffer.tell())


class Recoded:
    """Takes UTF-8, and writes it to a file as text or, if the file refuses that, in `encoding`."""

    def __init__(self, file: Any, encoding: str) -> None:
        self._file = file
        self._decode = codecs.getincrementaldecoder("utf-8")().decode
        self._encode = codecs.getincrementalencoder(encoding)().encode
        self._takes_text = True

    def write(self, data: bytes) -> None:
        """Writes all of `data` that makes whole characters, and keeps the rest for later."""
        text = self._decode(data)
        if self._takes_text:
            try:
                self._file.write(text)
                return
            except TypeError:
                self._takes_text = False
        native.write_all(self._file, self._encode(text))


def is_memory_file(file: Any) -> bool:
    """Whether `file` has the `write` of a `BytesIO`, which keeps nothing that it is lent."""
    return type(file) is io.BytesIO and "write" not in vars(file)


def is_builtin(file: Any) -> bool:
    """Whether `file` is one of the interpreter's own, which may be lent the engine's memory."""
    raw = file.raw if type(file) in (io.BufferedReader, io.BufferedRandom) else file
    return type(raw) in (io.FileIO, io.BytesIO) and "readinto" not in vars(file)


def write_some(file: Any, data: bytes) -> int:
    """Writes the start of `data`, and gives its length. Most classes write all and say nothing."""
    count = file.write(data)
    if count is None and isinstance(file, io.RawIOBase):
        raise BlockingIOError(errno.EAGAIN, "the file does not block, and has no room")
    return count if type(count) is int else len(data)


def os_error(code: int, message: str, platform: str = sys.platform) -> OSError:
    """The exception for an error code of the system, which on Windows is not an `errno`."""
    return OSError(0, message, None, code) if platform == "win32" else OSError(code, message)
