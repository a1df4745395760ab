"""The core of the namespace: arrays, dtypes, scalars and ufuncs."""

import math
import sys

from . import _strida, dtypes, exceptions
from ._create import arange, empty_like, fromiter, full, full_like, ones_like, zeros_like
from ._errstate import errstate, geterr, geterrcall, seterr, seterrcall
from ._ndarray import ndinfo
from ._scalars import bytes_, object_, str_, void
from ._ufunc import _NoValue, explain

_ALIASES = {
    "bool": "bool_",
    "int8": "byte",
    "uint8": "ubyte",
    "int16": "short",
    "uint16": "ushort",
    "int32": "intc",
    "uint32": "uintc",
    "int64": "int_ intp long longlong",
    "uint64": "uint uintp ulong ulonglong",
    "float16": "half",
    "float32": "single",
    "float64": "double",
    "complex64": "csingle",
    "complex128": "cdouble",
    "absolute": "abs",
    "arccos": "acos",
    "arccosh": "acosh",
    "arcsin": "asin",
    "arcsinh": "asinh",
    "arctan": "atan",
    "arctan2": "atan2",
    "arctanh": "atanh",
    "conjugate": "conj",
    "divide": "true_divide",
    "invert": "bitwise_invert bitwise_not",
    "left_shift": "bitwise_left_shift",
    "power": "pow",
    "remainder": "mod",
    "right_shift": "bitwise_right_shift",
}

_NATIVE = """array asanyarray asarray ascontiguousarray asfortranarray bfloat16 bool can_cast
    character complex128 complex64 complexfloating datetime64 datetime_data dtype empty flatiter
    flexible float16 float32 float64 floating frombuffer frompyfunc generic get_num_threads
    getbufsize inexact
    int16 int32 int64 int8 integer ndarray number ones promote_types result_type set_num_threads
    setbufsize signedinteger timedelta64 ufunc uint16 uint32 uint64 uint8 unsignedinteger zeros
    longdouble clongdouble from_dlpack"""

_names = {name: getattr(_strida, name) for name in _NATIVE.split()}
# The functions `clip` and `where` do more than the ufuncs of those names.
_names |= {name: func for name, func in _strida._ufuncs.items() if name not in ("clip", "where")}
_names |= {alias: _names[name] for name, more in _ALIASES.items() for alias in more.split()}
_names |= {_strida.dtype(code).name: _strida.dtype(code).type for code in "gG"}
_names |= {"True_": _strida.bool(True), "False_": _strida.bool(False)}
# The interpreter finds an attribute soonest if its name is interned.
globals().update({sys.intern(name): value for name, value in _names.items()})

__version__: str = _strida.__version__
e, inf, nan, pi = math.e, math.inf, math.nan, math.pi
euler_gamma = 0.5772156649015329
little_endian = sys.byteorder == "little"
newaxis = None

__all__ = [
    "_NoValue",
    "arange",
    "bytes_",
    "dtypes",
    "e",
    "empty_like",
    "errstate",
    "euler_gamma",
    "exceptions",
    "explain",
    "fromiter",
    "full",
    "full_like",
    "geterr",
    "geterrcall",
    "inf",
    "little_endian",
    "nan",
    "ndinfo",
    "newaxis",
    "object_",
    "ones_like",
    "pi",
    "seterr",
    "seterrcall",
    "str_",
    "void",
    "zeros_like",
]
__all__ += map(sys.intern, _names)
