"""`ndarray.flags`."""

from collections.abc import Callable
from typing import Any

_KEYS = {
    "c_contiguous": "C C_CONTIGUOUS",
    "contiguous": "CONTIGUOUS",
    "f_contiguous": "F F_CONTIGUOUS",
    "fortran": "FORTRAN",
    "owndata": "O OWNDATA",
    "writeable": "W WRITEABLE",
    "aligned": "A ALIGNED",
    "writebackifcopy": "X WRITEBACKIFCOPY",
    "behaved": "B BEHAVED",
    "carray": "CA CARRAY",
    "farray": "FA FARRAY",
    "fnc": "FNC",
    "forc": "FORC",
}
_ATTRIBUTES = {key: name for name, keys in _KEYS.items() for key in keys.split()}
_SETTABLE = {"writeable": "write", "aligned": "align", "writebackifcopy": "uic"}
_C, _F, _OWNS, _WRITEABLE, _ALIGNED = 1, 2, 4, 0x400, 0x100
_BEHAVED = _WRITEABLE | _ALIGNED


def _flag(test: Callable[[int], object]) -> property:
    return property(lambda flags: bool(test(flags._array._flag_bits())))


class flagsobj:
    """Facts about an array's memory, as attributes or by NumPy's upper-case keys."""

    __slots__ = ("_array",)
    _array: Any

    def __init__(self, array: Any) -> None:
        object.__setattr__(self, "_array", array)

    @property
    def num(self) -> int:
        return int(self._array._flag_bits())

    c_contiguous = contiguous = _flag(lambda num: num & _C)
    f_contiguous = fortran = _flag(lambda num: num & _F)
    owndata = _flag(lambda num: num & _OWNS)
    writeable = _flag(lambda num: num & _WRITEABLE)
    aligned = _flag(lambda num: num & _ALIGNED)
    writebackifcopy = _flag(lambda num: False)
    behaved = _flag(lambda num: num & _BEHAVED == _BEHAVED)
    carray = _flag(lambda num: num & (_BEHAVED | _C) == _BEHAVED | _C)
    farray = _flag(lambda num: num & (_BEHAVED | _F) and not num & _C)
    fnc = _flag(lambda num: num & (_C | _F) == _F)
    forc = _flag(lambda num: num & (_C | _F))

    def __setattr__(self, name: str, value: object) -> None:
        if name not in _SETTABLE:
            raise AttributeError(f"the flag {name!r} cannot be set")
        self._array.setflags(**{_SETTABLE[name]: bool(value)})

    def __getitem__(self, key: str | bytes) -> bool:
        name = _ATTRIBUTES.get(key.decode() if isinstance(key, bytes) else key)
        if name is None:
            raise KeyError("Unknown flag")
        return bool(getattr(self, name))

    def __setitem__(self, key: str, value: object) -> None:
        if _ATTRIBUTES.get(key) not in _SETTABLE:
            raise KeyError("Unknown flag")
        setattr(self, _ATTRIBUTES[key], value)

    def __eq__(self, other: object) -> bool:
        return self.num == other.num if isinstance(other, flagsobj) else NotImplemented

    def __repr__(self) -> str:
        keys = "C_CONTIGUOUS F_CONTIGUOUS OWNDATA WRITEABLE ALIGNED WRITEBACKIFCOPY".split()
        return "".join(f"  {key} : {self[key]}\n" for key in keys)
