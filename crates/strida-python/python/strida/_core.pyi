"""The names that `_core.py` takes from the native module when it is imported."""

import builtins
from typing import TypeAlias

from . import dtypes as dtypes
from . import exceptions as exceptions
from ._create import arange as arange
from ._create import empty_like as empty_like
from ._create import fromiter as fromiter
from ._create import full as full
from ._create import full_like as full_like
from ._create import ones_like as ones_like
from ._create import zeros_like as zeros_like
from ._errstate import errstate as errstate
from ._errstate import geterr as geterr
from ._errstate import geterrcall as geterrcall
from ._errstate import seterr as seterr
from ._errstate import seterrcall as seterrcall
from ._ndarray import ndinfo as ndinfo
from ._scalars import object_ as object_
from ._scalars import void as void
from ._strida import _BuiltinUfunc
from ._strida import array as array
from ._strida import asanyarray as asanyarray
from ._strida import asarray as asarray
from ._strida import ascontiguousarray as ascontiguousarray
from ._strida import asfortranarray as asfortranarray
from ._strida import bfloat16 as bfloat16
from ._strida import bool as bool
from ._strida import can_cast as can_cast
from ._strida import character as character
from ._strida import clongdouble as clongdouble
from ._strida import complex64 as complex64
from ._strida import complex128 as complex128
from ._strida import complexfloating as complexfloating
from ._strida import datetime64 as datetime64
from ._strida import datetime_data as datetime_data
from ._strida import dtype as dtype
from ._strida import empty as empty
from ._strida import flatiter as flatiter
from ._strida import flexible as flexible
from ._strida import float16 as float16
from ._strida import float32 as float32
from ._strida import float64 as float64
from ._strida import floating as floating
from ._strida import from_dlpack as from_dlpack
from ._strida import frombuffer as frombuffer
from ._strida import frompyfunc as frompyfunc
from ._strida import generic as generic
from ._strida import get_num_threads as get_num_threads
from ._strida import getbufsize as getbufsize
from ._strida import inexact as inexact
from ._strida import int8 as int8
from ._strida import int16 as int16
from ._strida import int32 as int32
from ._strida import int64 as int64
from ._strida import integer as integer
from ._strida import longdouble as longdouble
from ._strida import ndarray as ndarray
from ._strida import number as number
from ._strida import ones as ones
from ._strida import promote_types as promote_types
from ._strida import result_type as result_type
from ._strida import set_num_threads as set_num_threads
from ._strida import setbufsize as setbufsize
from ._strida import signedinteger as signedinteger
from ._strida import timedelta64 as timedelta64
from ._strida import ufunc as ufunc
from ._strida import uint8 as uint8
from ._strida import uint16 as uint16
from ._strida import uint32 as uint32
from ._strida import uint64 as uint64
from ._strida import unsignedinteger as unsignedinteger
from ._strida import zeros as zeros
from ._ufunc import _NoValue as _NoValue
from ._ufunc import explain as explain

_OneResult: TypeAlias = _BuiltinUfunc[ndarray]
_TwoResults: TypeAlias = _BuiltinUfunc[tuple[ndarray, ndarray]]

class bytes_(bytes, character): ...  # type: ignore[misc]
class str_(str, character): ...  # type: ignore[misc]

__version__: str
False_: bool
True_: bool
abs: _OneResult
absolute: _OneResult
acos: _OneResult
acosh: _OneResult
add: _OneResult
arccos: _OneResult
arccosh: _OneResult
arcsin: _OneResult
arcsinh: _OneResult
arctan: _OneResult
arctan2: _OneResult
arctanh: _OneResult
asin: _OneResult
asinh: _OneResult
atan: _OneResult
atan2: _OneResult
atanh: _OneResult
bitwise_and: _OneResult
bitwise_count: _OneResult
bitwise_invert: _OneResult
bitwise_left_shift: _OneResult
bitwise_not: _OneResult
bitwise_or: _OneResult
bitwise_right_shift: _OneResult
bitwise_xor: _OneResult
bool_ = bool
byte = int8
cbrt: _OneResult
cdouble = complex128
ceil: _OneResult
complex256 = clongdouble
conj: _OneResult
conjugate: _OneResult
copysign: _OneResult
cos: _OneResult
cosh: _OneResult
csingle = complex64
deg2rad: _OneResult
degrees: _OneResult
divide: _OneResult
divmod: _TwoResults
double = float64
e: float
equal: _OneResult
euler_gamma: float
exp: _OneResult
exp2: _OneResult
expm1: _OneResult
fabs: _OneResult
float128 = longdouble
float_power: _OneResult
floor: _OneResult
floor_divide: _OneResult
fmax: _OneResult
fmin: _OneResult
fmod: _OneResult
frexp: _TwoResults
gcd: _OneResult
greater: _OneResult
greater_equal: _OneResult
half = float16
heaviside: _OneResult
hypot: _OneResult
inf: float
int_ = int64
intc = int32
intp = int64
invert: _OneResult
isfinite: _OneResult
isinf: _OneResult
isnan: _OneResult
isnat: _OneResult
lcm: _OneResult
ldexp: _OneResult
left_shift: _OneResult
less: _OneResult
less_equal: _OneResult
little_endian: builtins.bool
log: _OneResult
log10: _OneResult
log1p: _OneResult
log2: _OneResult
logaddexp: _OneResult
logaddexp2: _OneResult
logical_and: _OneResult
logical_not: _OneResult
logical_or: _OneResult
logical_xor: _OneResult
long = int64
longlong = int64
matmul: _OneResult
matvec: _OneResult
maximum: _OneResult
minimum: _OneResult
mod: _OneResult
modf: _TwoResults
multiply: _OneResult
nan: float
negative: _OneResult
newaxis: None
nextafter: _OneResult
not_equal: _OneResult
pi: float
positive: _OneResult
pow: _OneResult
power: _OneResult
rad2deg: _OneResult
radians: _OneResult
reciprocal: _OneResult
remainder: _OneResult
right_shift: _OneResult
rint: _OneResult
short = int16
sign: _OneResult
signbit: _OneResult
sin: _OneResult
single = float32
sinh: _OneResult
spacing: _OneResult
sqrt: _OneResult
square: _OneResult
subtract: _OneResult
tan: _OneResult
tanh: _OneResult
true_divide: _OneResult
trunc: _OneResult
ubyte = uint8
uint = uint64
uintc = uint32
uintp = uint64
ulong = uint64
ulonglong = uint64
ushort = uint16
vecdot: ufunc
vecmat: _OneResult
