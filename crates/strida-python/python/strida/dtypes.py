"""The classes of dtypes: `type(dtype("f8"))` is `Float64DType`."""

import operator
from typing import Any

from ._strida import _LONG_DOUBLE_SIZE, _string_dtype, _string_parameters, dtype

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


def _is_nan_like(value: Any) -> bool:
    """Whether `value` differs from itself or, as pandas' NA, will not say."""
    differs = value != value
    try:
        return bool(differs)
    except TypeError:
        return True


def _rebuild_string_dtype(parameters: dict[str, Any]) -> Any:
    return StringDType(**parameters)


_UNSET: Any = object()


class StringDType(dtype):
    """UTF-8 strings of any length.

    `na_object` is the object that stands for a missing value, if there are any. With
    `coerce=False`, storing anything but a string is an error.
    """

    __slots__ = ()
    _spelling, _is_numeric, type = "T", False, str

    def __new__(cls, *, na_object: Any = _UNSET, coerce: bool = True) -> Any:
        if na_object is _UNSET:
            return _string_dtype(None, bool(coerce))
        is_nan = _is_nan_like(na_object)
        is_plain = isinstance(na_object, str) or (is_nan and isinstance(na_object, float))
        label = str(na_object) if is_plain else repr(na_object)
        return _string_dtype((na_object, label, is_nan), bool(coerce))

    @property
    def na_object(self) -> Any:
        """The object that stands for a missing value. Without one, there is no such attribute."""
        for given in _string_parameters(self)[0]:
            return given
        raise AttributeError("this StringDType has no na_object")

    @property
    def coerce(self) -> bool:
        """Whether an object that is no string is stored as its text."""
        return _string_parameters(self)[1]

    def __reduce__(self) -> Any:
        return _rebuild_string_dtype, (_parameters_of(self),)


def _parameters_of(kind: Any) -> dict[str, Any]:
    """The arguments that make a `StringDType`, ours or NumPy's."""
    return {name: getattr(kind, name) for name in ("na_object", "coerce") if hasattr(kind, name)}


_CLASSES["utf8"] = StringDType
__all__ += ["StringDType"]
