"""Questions about dtypes: their limits, and their place among the scalar classes."""

import functools
import numbers
import types
from typing import Any, ClassVar, Literal

from . import _strida
from ._dispatch import dispatch, native
from ._dtype import is_numpy
from ._strida import asarray, generic

__all__ = [
    "ScalarType",
    "common_type",
    "finfo",
    "iinfo",
    "isdtype",
    "isscalar",
    "issubdtype",
    "iterable",
    "min_scalar_type",
    "mintypecode",
    "sctypeDict",
    "typecodes",
]

_RULE = "-" * 63
_PYTHON_SCALARS = (int, float, complex, bool, bytes, str, memoryview)
_Kind = Literal[
    "bool", "signed integer", "unsigned integer", "integral", "real floating", "complex floating",
    "numeric",
]  # fmt: skip
_KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}

typecodes = {
    "Character": "c",
    "Integer": "bhilqnp",
    "UnsignedInteger": "BHILQNP",
    "Float": "efdg",
    "Complex": "FDG",
    "AllInteger": "bBhHiIlLqQnNpP",
    "AllFloat": "efdgFDG",
    "Datetime": "Mm",
    "All": "?bhilqnpBHILQNPefdgFDGSUVOMm",
}
ScalarType = (
    *_PYTHON_SCALARS,
    *dict.fromkeys(_strida.dtype(code).type for code in "?bhilBHILefdgFDGSUVOMm"),
)

_TYPE_NAMES = """bool bool_ byte bytes bytes_ cdouble clongdouble complex complex128 complex64
    csingle datetime64 double float float16 float32 float64 half int int16 int32 int64 int8 int_
    intc intp long longdouble longlong object object_ short single str str_ timedelta64 ubyte uint
    uint16 uint32 uint64 uint8 uintc uintp ulong ulonglong unicode ushort void"""
sctypeDict = {
    name: _strida.dtype(name).type
    for name in (*_TYPE_NAMES.split(), _strida.dtype("g").name, _strida.dtype("G").name)
}


def _dtype_or_its(value: Any) -> Any:
    try:
        return _strida.dtype(value)
    except TypeError:
        return _strida.dtype(getattr(value, "dtype", type(value)))


class finfo:
    """The limits of a float dtype, or of the parts of a complex one."""

    _known: ClassVar[dict[Any, "finfo"]] = {}
    __class_getitem__: Any = classmethod(types.GenericAlias)

    dtype: Any
    bits: int
    nexp: int
    iexp: int
    nmant: int
    precision: int
    minexp: int
    maxexp: int
    machep: int
    negep: int
    eps: Any
    epsneg: Any
    max: Any
    min: Any
    tiny: Any
    smallest_normal: Any
    smallest_subnormal: Any
    resolution: Any

    def __new__(cls, dtype: Any) -> "finfo":
        if dtype is None:
            raise TypeError("dtype must not be None")
        kind = _dtype_or_its(dtype)
        if kind.kind not in "fc":
            raise ValueError(f"data type {kind!r} not compatible with finfo: it is not inexact")
        kind = _strida.dtype(f"f{kind.itemsize // 2}" if kind.kind == "c" else kind.type)
        if kind not in cls._known:
            cls._known[kind] = object.__new__(cls)._describe(kind)
        return cls._known[kind]

    def _describe(self, kind: Any) -> "finfo":
        counts, (self.minexp, self.maxexp) = native.float_limits(kind)
        self.dtype = kind
        self.bits, self.nexp, self.nmant, self.precision = counts
        self.iexp, self.machep, self.negep = self.nexp, -self.nmant, -self.nmant - 1
        ldexp, one = _strida._ufuncs["ldexp"], kind.type(1)
        powers = [self.machep, self.negep, self.minexp, self.minexp + self.machep]
        self.eps, self.epsneg, self.tiny, self.smallest_subnormal = ldexp(one, powers)
        self.max = ldexp(one - self.epsneg, self.maxexp)
        self.resolution = kind.type(f"1e-{self.precision}")
        self.min, self.smallest_normal = -self.max, self.tiny
        return self

    def __reduce__(self) -> Any:
        return finfo, (self.dtype,)

    def __repr__(self) -> str:
        limits = f"resolution={self.resolution!s}, min={self.min!s}, max={self.max!s}"
        return f"finfo({limits}, dtype={self.dtype})"

    def __str__(self) -> str:
        return (
            f"Machine parameters for {self.dtype}\n{_RULE}\n"
            f"precision = {self.precision}   resolution = {self.resolution!s}\n"
            f"machep = {self.machep}   eps =        {self.eps!s}\n"
            f"negep =  {self.negep}   epsneg =     {self.epsneg!s}\n"
            f"minexp = {self.minexp}   tiny =       {self.tiny!s}\n"
            f"maxexp = {self.maxexp}   max =        {self.max!s}\n"
            f"nexp =   {self.nexp}   min =        -max\n"
            f"smallest_normal = {self.tiny!s}   smallest_subnormal = {self.smallest_subnormal!s}\n"
            f"{_RULE}\n"
        )


class iinfo:
    """The limits of an integer dtype."""

    __class_getitem__: Any = classmethod(types.GenericAlias)

    def __init__(self, int_type: Any) -> None:
        self.dtype = _dtype_or_its(int_type)
        self.kind: str = self.dtype.kind
        if self.kind not in "iu":
            raise ValueError(f"Invalid integer data type {self.kind!r}.")
        self.bits: int = 8 * self.dtype.itemsize
        self.key = f"{self.kind}{self.bits}"
        self.min: int = -(1 << self.bits - 1) if self.kind == "i" else 0
        self.max: int = self.min + (1 << self.bits) - 1

    def __repr__(self) -> str:
        return f"iinfo(min={self.min}, max={self.max}, dtype={self.dtype})"

    def __str__(self) -> str:
        limits = f"min = {self.min}\nmax = {self.max}"
        return f"Machine parameters for {self.dtype}\n{_RULE}\n{limits}\n{_RULE}\n"


def _scalar_class(value: Any) -> Any:
    if isinstance(value, type) and issubclass(value, generic):
        return value
    if isinstance(value, type) and value.__module__ == "numpy":
        twin = getattr(_strida, value.__name__, None)
        if isinstance(twin, type) and issubclass(twin, generic):
            return twin
    return _strida.dtype(value).type


def issubdtype(arg1: Any, arg2: Any) -> bool:
    """Whether the first dtype or scalar class is the second, or lies below it."""
    return issubclass(_scalar_class(arg1), _scalar_class(arg2))


def _strict_dtype(value: Any, what: str) -> Any:
    is_class = isinstance(value, type) and (
        issubclass(value, generic) or value.__module__ == "numpy"
    )
    if not (is_class or isinstance(value, _strida.dtype) or is_numpy(value, "dtype")):
        raise TypeError(f"{what} argument must be a NumPy dtype, but it is a {type(value)}.")
    return _strida.dtype(value)


def isdtype(dtype: Any, kind: _Kind | Any) -> bool:
    """Whether `dtype` is of a kind such as "integral", is a given dtype, or is any in a tuple."""
    own, answers = _strict_dtype(dtype, "dtype"), []
    for one in kind if isinstance(kind, tuple) else (kind,):
        if not isinstance(one, str):
            answers.append(own.type is _strict_dtype(one, "kind").type)
        elif one in _KINDS:
            answers.append(own.kind in _KINDS[one])
        else:
            raise ValueError(f"kind argument is a string, but {one!r} is not a known kind name.")
    return any(answers)


def isscalar(element: Any) -> bool:
    """Whether `element` is a number, a string or an array scalar. A 0-d array is not."""
    return (
        type(element) in _PYTHON_SCALARS
        or isinstance(element, (generic, numbers.Number))
        or is_numpy(element, "generic")
    )


def iterable(y: Any) -> bool:
    """Whether `y` can be iterated over."""
    try:
        iter(y)
    except TypeError:
        return False
    return True


@dispatch("arrays")
def common_type(*arrays: Any) -> Any:
    """The smallest inexact scalar class for all the arrays. Integers count as float64."""
    precision, is_complex = 0, False
    for a in arrays:
        kind, size = a.dtype.kind, a.dtype.itemsize
        if kind not in "iufc":
            raise TypeError("can't get common type for non-numeric array")
        size = size if kind == "f" else size // 2 if kind == "c" else 8
        precision, is_complex = max(precision, size), is_complex or kind == "c"
    return _inexact_class(precision or 2, is_complex)


@functools.cache
def _inexact_class(precision: int, is_complex: bool) -> Any:
    return _strida.dtype(f"c{2 * precision}" if is_complex else f"f{precision}").type


min_scalar_type = dispatch("a")(_strida.min_scalar_type)


def mintypecode(typechars: Any, typeset: str = "GDFgdf", default: str = "d") -> str:
    """The character of the least dtype that holds those of `typechars` that are in `typeset`."""
    codes = (one if isinstance(one, str) else asarray(one).dtype.char for one in typechars)
    kept = [code for code in codes if code in typeset]
    return str(_strida.result_type(*kept).char) if kept else default
