"""The archives that `load` returns."""

import io
import os
import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

from .._dispatch import native
from .format import refusals

__all__ = ["NpzFile"]


class _Attributes:
    def __init__(self, archive: "NpzFile") -> None:
        self._archive = archive

    def __getattr__(self, name: str) -> Any:
        if name not in self._archive:
            raise AttributeError(name)
        return self._archive[name]

    def __dir__(self) -> list[str]:
        return list(self._archive)


class NpzFile(Mapping[str, Any]):
    """The arrays of an `.npz` file by name. Each is read when it is asked for."""

    fid: Any = None
    _file: Any = None
    _archive: Any = None

    def __init__(self, fid: Any, own_fid: bool = False, allow_pickle: bool = False) -> None:
        if not hasattr(fid, "read"):
            fid, own_fid = open(os.fspath(fid), "rb"), True
        self._file, self.fid = fid, fid if own_fid else None
        try:
            with refusals():
                self._archive = native.Archive(fid)
        except BaseException:
            self.close()
            raise
        self.allow_pickle = allow_pickle
        self.files: list[str] = self._archive.names()
        self._names = frozenset(self.files)

    @property
    def zip(self) -> zipfile.ZipFile | None:
        """The archive as Python's `zipfile` sees it, or None once it is closed."""
        return None if self._file is None else zipfile.ZipFile(self._file)

    @property
    def f(self) -> _Attributes:
        """The arrays as attributes."""
        return _Attributes(self)

    def __getitem__(self, key: str) -> Any:
        if key not in self:
            raise KeyError(f"{key} is not a file in the archive")
        if self._archive is None:
            raise ValueError("the archive is closed")
        with refusals():
            array = self._archive.read(key)
            if array is not None:
                return array
            self._archive.extract(key, other := io.BytesIO())
            return other.getvalue()

    def __contains__(self, key: object) -> bool:
        return isinstance(key, str) and not self._names.isdisjoint((key, key.removesuffix(".npy")))

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def __repr__(self) -> str:
        name = getattr(self._file, "name", None) or "object"
        more = "..." if len(self) > 5 else ""
        return f"NpzFile {name!r} with keys: {', '.join(self.files[:5])}{more}"

    def close(self) -> None:
        """Closes the archive."""
        if self.fid is not None:
            self.fid.close()
        self.fid = self._file = self._archive = None

    def __enter__(self) -> "NpzFile":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()
