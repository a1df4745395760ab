"""The classes of dtypes: `type(dtype("f8"))` is `Float64DType`."""

from typing import Any

from ._strida import dtype

__all__: list[str] = []

#: Each class by the engine's name for it.
_CLASSES: dict[str, type] = {}


def _define(name: str, spelling: str, *aliases: str) -> None:
    def new(cls: type, *size: int) -> Any:
        if spelling in ("bytes", "str") and len(size) == 1:
            return dtype((spelling, *size))
        if size or spelling in ("bytes", "str", "void", "datetime64", "timedelta64"):
            raise TypeError(f"{name}() cannot make this dtype; use dtype()")
        return dtype(spelling)

    members = {"__slots__": (), "__new__": new, "__module__": __name__, "_spelling": spelling}
    members["_is_numeric"] = spelling.startswith(("bool", "int", "uint", "bf", "float", "complex"))
    _CLASSES[spelling] = type(name, (dtype,), members)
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
_define("Float64DType", "float64", "LongDoubleDType")
_define("Complex64DType", "complex64")
_define("Complex128DType", "complex128", "CLongDoubleDType")
_define("ObjectDType", "object")
_define("BytesDType", "bytes")
_define("StrDType", "str")
_define("VoidDType", "void")
_define("DateTime64DType", "datetime64")
_define("TimeDelta64DType", "timedelta64")
_CLASSES["record"] = _CLASSES["sub-array"] = _CLASSES["void"]
