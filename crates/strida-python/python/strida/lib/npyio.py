"""The archives that `load` returns."""

import zipfile
from collections.abc import Iterator, Mapping
from typing import Any

from .format import MAGIC_PREFIX, read_array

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

    zip: Any = None
    fid: Any = None

    def __init__(self, fid: Any, own_fid: bool = False, allow_pickle: bool = False) -> None:
        self.zip = zipfile.ZipFile(fid)
        self.fid = fid if own_fid else None
        self.allow_pickle = allow_pickle
        members = self.zip.namelist()
        self.files = [member.removesuffix(".npy") for member in members]
        self._members = dict(zip(self.files + members, members + members, strict=True))

    @property
    def f(self) -> _Attributes:
        """The arrays as attributes."""
        return _Attributes(self)

    def __getitem__(self, key: str) -> Any:
        if key not in self._members:
            raise KeyError(f"{key} is not a file in the archive")
        with self.zip.open(self._members[key]) as member:
            return read_array(member) if member.peek(6).startswith(MAGIC_PREFIX) else member.read()

    def __contains__(self, key: object) -> bool:
        return key in self._members

    def __iter__(self) -> Iterator[str]:
        return iter(self.files)

    def __len__(self) -> int:
        return len(self.files)

    def __repr__(self) -> str:
        name = getattr(self.zip, "filename", None) or "object"
        more = "..." if len(self) > 5 else ""
        return f"NpzFile {name!r} with keys: {', '.join(self.files[:5])}{more}"

    def close(self) -> None:
        """Closes the archive."""
        for file in (self.zip, self.fid):
            if file is not None:
                file.close()
        self.zip = self.fid = None

    def __enter__(self) -> "NpzFile":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __del__(self) -> None:
        self.close()
