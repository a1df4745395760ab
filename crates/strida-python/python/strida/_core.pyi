"""The names that `_core.py` takes from the native module when it is imported."""

import builtins

from . import dtypes as dtypes
from . import exceptions as exceptions
from ._create import arange as arange
from ._create import empty_like as empty_like
from ._create import fromiter as fromiter
from ._create import full as full
from ._create import full_like as full_like
from ._create import ones_like as ones_like
from ._create import zeros_like as zeros_like
from ._dlpack import from_dlpack as from_dlpack
from ._errstate import errstate as errstate
from ._errstate import geterr as geterr
from ._errstate import geterrcall as geterrcall
from ._errstate import seterr as seterr
from ._errstate import seterrcall as seterrcall
from ._exchange import frombuffer as frombuffer
from ._ndarray import ndinfo as ndinfo
from ._scalars import bytes_ as bytes_
from ._scalars import object_ as object_
from ._scalars import str_ as str_
from ._scalars import void as void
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

__version__: str
False_: bool
True_: bool
abs: ufunc
absolute: ufunc
acos: ufunc
acosh: ufunc
add: ufunc
arccos: ufunc
arccosh: ufunc
arcsin: ufunc
arcsinh: ufunc
arctan: ufunc
arctan2: ufunc
arctanh: ufunc
asin: ufunc
asinh: ufunc
atan: ufunc
atan2: ufunc
atanh: ufunc
bitwise_and: ufunc
bitwise_count: ufunc
bitwise_invert: ufunc
bitwise_left_shift: ufunc
bitwise_not: ufunc
bitwise_or: ufunc
bitwise_right_shift: ufunc
bitwise_xor: ufunc
bool_ = bool
byte = int8
cbrt: ufunc
cdouble = complex128
ceil: ufunc
complex256 = clongdouble
conj: ufunc
conjugate: ufunc
copysign: ufunc
cos: ufunc
cosh: ufunc
csingle = complex64
deg2rad: ufunc
degrees: ufunc
divide: ufunc
divmod: ufunc
double = float64
e: float
equal: ufunc
euler_gamma: float
exp: ufunc
exp2: ufunc
expm1: ufunc
fabs: ufunc
float128 = longdouble
float_power: ufunc
floor: ufunc
floor_divide: ufunc
fmax: ufunc
fmin: ufunc
fmod: ufunc
frexp: ufunc
gcd: ufunc
greater: ufunc
greater_equal: ufunc
half = float16
heaviside: ufunc
hypot: ufunc
inf: float
int_ = int64
intc = int32
intp = int64
invert: ufunc
isfinite: ufunc
isinf: ufunc
isnan: ufunc
isnat: ufunc
lcm: ufunc
ldexp: ufunc
left_shift: ufunc
less: ufunc
less_equal: ufunc
little_endian: builtins.bool
log: ufunc
log10: ufunc
log1p: ufunc
log2: ufunc
logaddexp: ufunc
logaddexp2: ufunc
logical_and: ufunc
logical_not: ufunc
logical_or: ufunc
logical_xor: ufunc
long = int64
longlong = int64
matmul: ufunc
matvec: ufunc
maximum: ufunc
minimum: ufunc
mod: ufunc
modf: ufunc
multiply: ufunc
nan: float
negative: ufunc
newaxis: None
nextafter: ufunc
not_equal: ufunc
pi: float
positive: ufunc
pow: ufunc
power: ufunc
rad2deg: ufunc
radians: ufunc
reciprocal: ufunc
remainder: ufunc
right_shift: ufunc
rint: ufunc
short = int16
sign: ufunc
signbit: ufunc
sin: ufunc
single = float32
sinh: ufunc
spacing: ufunc
sqrt: ufunc
square: ufunc
subtract: ufunc
tan: ufunc
tanh: ufunc
true_divide: ufunc
trunc: ufunc
ubyte = uint8
uint = uint64
uintc = uint32
uintp = uint64
ulong = uint64
ulonglong = uint64
ushort = uint16
vecdot: ufunc
vecmat: ufunc
