"""The classes of dtypes: `type(dtype("f8"))` is `Float64DType`."""

import operator
from typing import Any

from ._strida import _LONG_DOUBLE_SIZE, dtype

__all__: list[str] = []

#: Each class by the engine's name for it.
_CLASSES: dict[str, type] = {}


class _ScalarType:
    """`type`, which a class of dtypes has as well as its instances."""

    def __get__(self, instance: Any, cls: Any) -> Any:
        return vars(dtype)["type"].__get__(dtype(cls._spelling) if instance is None else instance)


def _only(cls: Any) -> Any:
    return dtype(cls._spelling)


def _sized(cls: Any, size: int, /) -> Any:
    return dtype((cls._spelling, operator.index(size)))


def _refuse(cls: Any, *parameters: Any) -> Any:
    raise TypeError(f"{cls.__name__}() cannot make a dtype; use dtype()")


_PARAMETRIC = {"bytes": _sized, "str": _sized} | dict.fromkeys(
    ("void", "datetime64", "timedelta64"), _refuse
)


def _define(name: str, spelling: str, *aliases: str) -> None:
    members = {
        "__slots__": (),
        "__module__": __name__,
        "_spelling": spelling,
        "type": _ScalarType(),
    }
    members["__new__"] = _PARAMETRIC.get(spelling, _only)
    members["_is_numeric"] = spelling.startswith(("bool", "int", "uint", "bf", "float", "complex"))
    # A longdouble that is no wider than a double has the class of that.
    _CLASSES.setdefault(spelling, type(name, (dtype,), members))
    for public in (name, *aliases):
        globals()[public] = _CLASSES[spelling]
        __all__.append(public)


_define("BoolDType", "bool")
for _bits, _in_c in [(8, ["Byte"]), (16, ["Short"]), (32, ["Int"]), (64, ["Long", "LongLong"])]:
    _define(f"Int{_bits}DType", f"int{_bits}", *(f"{name}DType" for name in _in_c))
    _define(f"UInt{_bits}DType", f"uint{_bits}", *(f"U{name}DType" for name in _in_c))
_define("BFloat16DType", "bfloat16")
_define("Float16DType", "float16")
_define("Float32DType", "float32")
_define("Float64DType", "float64")
_define("Complex64DType", "complex64")
_define("Complex128DType", "complex128")
_define("LongDoubleDType", f"float{8 * _LONG_DOUBLE_SIZE}")
_define("CLongDoubleDType", f"complex{16 * _LONG_DOUBLE_SIZE}")
_define("ObjectDType", "object")
_define("BytesDType", "bytes")
_define("StrDType", "str")
_define("VoidDType", "void")
_define("DateTime64DType", "datetime64")
_define("TimeDelta64DType", "timedelta64")
_CLASSES["record"] = _CLASSES["sub-array"] = _CLASSES["void"]
