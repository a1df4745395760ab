"""The scalars that are not of a fixed size, and the attributes of all scalars."""

import datetime
import numbers
import operator
import types
from typing import Any, cast

from . import _long_double, _strida
from ._dtype import NumPyDType
from ._extend import extends
from ._printoptions import has_bare_scalars, is_legacy
from ._strida import (
    array,
    asarray,
    character,
    complexfloating,
    datetime64,
    dtype,
    flexible,
    floating,
    generic,
    integer,
    ndarray,
    number,
    timedelta64,
)

# What a scalar does as its 0-d array would.
_ATTRIBUTES = "dtype imag itemsize nbytes real"
_METHODS = """all any argmax argmin argsort astype choose clip compress conj conjugate
    cumprod cumsum diagonal dump dumps fill flatten getfield item max mean min nonzero prod put
    ravel repeat reshape resize round searchsorted sort std sum swapaxes take tobytes tofile
    tolist trace var view __array_namespace__"""
_SHARED_PROTOCOLS = ("__array_namespace__", "__copy__", "__deepcopy__")

_SUBSCRIPTABLE = (
    *(number, integer, _strida.signedinteger, _strida.unsignedinteger, _strida.inexact),
    *(floating, complexfloating, _strida.bool, datetime64),
)


def _as_scalar(result: Any) -> Any:
    return result[()] if type(result) is ndarray and result.ndim == 0 else result


def _frozen(scalar: Any) -> Any:
    copy = array(scalar)
    copy.flags.writeable = False
    return copy


def _attribute(name: str) -> property:
    return property(lambda self: _as_scalar(getattr(asarray(self), name)))


def _method(name: str) -> Any:
    def method(self: Any, *args: Any, **kwargs: Any) -> Any:
        return _as_scalar(getattr(asarray(self), name)(*args, **kwargs))

    method.__name__ = method.__qualname__ = name
    method.__doc__ = f"As `ndarray.{name}`."
    return method


def share_signatures() -> None:
    """Gives the scalars' methods the signatures of the arrays', once those are all there."""
    for name, method in vars(generic).items():
        is_shared = not name.startswith("_") or name in _SHARED_PROTOCOLS
        model = getattr(ndarray, name, method)
        if is_shared and isinstance(method, types.FunctionType) and model is not method:
            vars(method)["__wrapped__"] = model


def _unpickle(kind: Any, data: bytes) -> Any:
    return ndarray((), kind, data).copy()[()]


@extends(generic)
class _Generic:
    __array_priority__ = -1000000.0
    __numpy_dtype__ = NumPyDType()
    __iter__ = None
    base = None
    device = "cpu"
    ndim = 0
    shape = strides = ()
    size = 1
    to_device = ndarray.to_device

    @property
    def T(self) -> Any:
        return self

    @property
    def flags(self) -> Any:
        return _frozen(self).flags

    @property
    def data(self) -> Any:
        return _frozen(self).data

    def byteswap(self, inplace: bool = False) -> Any:
        if inplace:
            raise ValueError("cannot byteswap a scalar in-place")
        return asarray(self).byteswap()[()]

    @property
    def flat(self) -> Any:
        return asarray(self).flat

    @property
    def __array_interface__(self) -> dict[str, Any]:
        owner = array(self)
        return {**owner.__array_interface__, "data": owner.tobytes()}

    def __array__(self, dtype: Any = None, *, copy: bool | None = None) -> Any:
        return asarray(self, dtype, copy=copy)

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: Any = None, /) -> Any:
        return _as_scalar(array) if return_scalar is None or return_scalar else array

    def __getitem__(self, index: Any) -> Any:
        try:
            return asarray(self)[index]
        except IndexError:
            raise IndexError("invalid index to scalar variable.") from None

    def __repr__(self: Any) -> str:
        if has_bare_scalars():
            return str(self)
        return f"np.{self.dtype.name}({str(self).strip('()')})"

    def __format__(self: Any, spec: str) -> str:
        is_number = self.dtype.kind in "biufc"
        return format(self.item() if is_number else str(self), spec)

    def __reduce__(self: Any) -> Any:
        return _unpickle, (self.dtype, self.tobytes())

    def __copy__(self) -> Any:
        return array(self)[()]

    def __deepcopy__(self, memo: Any) -> Any:
        return self

    def copy(self, order: Any = "C") -> Any:
        return array(self)[()]

    def squeeze(self, axis: Any = None) -> Any:
        return asarray(self).squeeze(axis)[()]

    def transpose(self, *axes: Any) -> Any:
        return asarray(self).transpose(*axes)[()]

    def setflags(self, write: Any = None, align: Any = None, uic: Any = None) -> None:
        """Does nothing: a scalar never changes."""

    def setfield(self, val: Any, dtype: Any, offset: int = 0) -> None:
        raise TypeError("Can't set fields in a non-void array scalar.")


for _name in _ATTRIBUTES.split():
    setattr(generic, _name, _attribute(_name))
for _name in _METHODS.split():
    setattr(generic, _name, _method(_name))


@extends(number, _strida.bool, datetime64)
class _Generics:
    __array_ufunc__ = generic._array_ufunc

    @classmethod
    def __class_getitem__(cls: Any, args: Any) -> Any:
        count = len(args) if isinstance(args, tuple) else 1
        if cls not in _SUBSCRIPTABLE:
            raise TypeError(f"There are no type variables left in {cls.__name__}")
        if not 1 <= count <= 1 + (cls is complexfloating):
            raise TypeError(f"Too {'many' if count else 'few'} arguments for {cls.__name__}")
        return types.GenericAlias(cls, args)


@extends(_strida.bool)
class _Bool:
    def __repr__(self) -> str:
        return str(self) if has_bare_scalars() else f"np.{self}_"


@extends(integer, floating)
class _Real:
    def item(self: Any, /, *args: Any) -> Any:
        """The value as one of Python's own numbers."""
        return asarray(self).item(*args) if args else _strida._scalar_item(self)

    def __round__(self: Any, ndigits: int | None = None) -> Any:
        return round(self.item()) if ndigits is None else self.round(ndigits)

    def is_integer(self: Any, /) -> bool:
        return self.dtype.kind != "f" or bool(self.item().is_integer())


@extends(integer)
class _Integer:
    denominator = 1

    @property
    def numerator(self) -> Any:
        return self

    def bit_count(self: Any, /) -> int:
        return operator.index(self).bit_count()

    def __repr__(self: Any) -> str:
        is_ours = type(self) is self.dtype.type
        return generic.__repr__(self) if is_ours else f"{type(self).__name__}({self.item()})"


@extends(floating)
class _Floating:
    def as_integer_ratio(self: Any, /) -> tuple[int, int]:
        return float(self).as_integer_ratio()


def narrow_float_text(value: Any, text: str) -> str:
    """Up to NumPy 2.2, a float16 or a float32 took an exponent only where a float64 does."""
    return str(float(text)) if is_legacy() and abs(float(value)) < 1e16 else text


@extends(complexfloating)
class _Complex:
    def __complex__(self: Any) -> complex:
        return complex(self.item())


def _unit(value: Any) -> str:
    unit, count = _strida.datetime_data(value.dtype)
    return "" if unit == "generic" else f"{count if count > 1 else ''}{unit}"


def time_array(kind: str, args: tuple[Any, ...]) -> Any:
    """The array for the arguments of `datetime64` or `timedelta64`."""
    if len(args) > 2:
        raise TypeError(f"a time takes a value and a unit, but {len(args)} arguments were given")
    value = args[0] if args else "NaT" if kind == "M" else 0
    unit = args[1] if len(args) == 2 else "generic"
    if isinstance(unit, tuple) and len(unit) >= 2:
        unit = f"{operator.index(unit[1])}{_text(unit[0])}"
    wanted = dtype(f"{kind}8[{_text(unit).strip('[]')}]")
    if isinstance(value, (datetime64, timedelta64)) and value.dtype.kind == kind:
        return asarray(value).astype(wanted, casting="same_kind")
    if isinstance(value, (datetime64, timedelta64, floating, list, tuple)):
        raise ValueError(f"Could not convert {type(value).__name__} to {wanted}")
    return array(value, wanted)


def _text(unit: Any) -> str:
    if not isinstance(unit, (str, bytes)):
        raise TypeError(f"a unit of time is a string or a (string, multiple) pair, not {unit!r}")
    return unit if isinstance(unit, str) else unit.decode()


@extends(datetime64, timedelta64)
class _Time:
    def __repr__(self: Any) -> str:
        unit, text, np = _unit(self), str(self), "numpy" if has_bare_scalars() else "np"
        if not unit and self.dtype.kind == "M":
            return f"{np}.datetime64('NaT','generic')"
        if text != "NaT" and self.dtype.kind == "m":
            return f"{np}.timedelta64({self.view('i8')}{f',{unit!r}' if unit else ''})"
        implied = text != "NaT" and unit.isalpha() and unit != "h"
        return f"{np}.{type(self).__name__}({text!r}{f',{unit!r}' if unit and not implied else ''})"

    def __hash__(self: Any) -> int:
        """Equal times have equal hashes, whatever their units, and so do Python's."""
        unit, count = _strida.datetime_data(self.dtype)
        if self != self:
            return object.__hash__(self)
        if unit == "generic":
            raise ValueError("Can't hash generic timedelta64")
        if self.dtype.kind == "m" and unit in "YM":
            return hash(int(self.view("i8")) * count * (12 if unit == "Y" else 1))
        finer = {"ns": 10**3, "ps": 10**6, "fs": 10**9, "as": 10**12}.get(unit, 1)
        micros, rest = divmod(int(self.view("i8")) * count, finer)
        if rest:
            return hash((micros, rest * 10**12 // finer))
        value = (self if finer == 1 else type(self)(micros, "us")).item()
        if type(value) is datetime.date:
            value = datetime.datetime.combine(value, datetime.time())
        if type(value) is int and self.dtype.kind == "M":
            day = self.astype("M8[D]")
            return hash((int(day.view("i8")), (self - day).astype("m8[us]").item()))
        return hash(value)


class _Text:
    """What `str_` and `bytes_` share. They compare, add and repeat as Python's strings do."""

    def __str__(self: Any) -> str:
        return str(self.item())

    def __new__(cls: Any, value: Any = "", /, *args: Any, **kwargs: Any) -> Any:
        builtin: Any = str if issubclass(cls, str) else bytes
        if isinstance(value, (list, tuple, ndarray)) and not args and not kwargs:
            return _as_scalar(asarray(value, builtin))
        try:
            return builtin.__new__(cls, value, *args, **kwargs)
        except (TypeError, ValueError):
            if args or kwargs:
                raise
        return builtin.__new__(cls, str(value).encode("ascii"))

    @property
    def dtype(self: Any) -> Any:
        return dtype((self._spelling, len(self)))

    def __add__(self: Any, other: Any) -> Any:
        return self.item() + other if isinstance(other, (str, bytes)) else NotImplemented

    def __radd__(self: Any, other: Any) -> Any:
        return NotImplemented

    def __mul__(self: Any, count: Any) -> Any:
        return self.item() * count

    __rmul__ = __mul__

    def __repr__(self: Any) -> str:
        if has_bare_scalars():
            return repr(self.item())
        return f"np.{'str_' if isinstance(self, str) else 'bytes_'}({self.item()!r})"


str_ = type("str_", (str, character), {"__slots__": (), "_spelling": "U"})
bytes_ = type("bytes_", (bytes, character), {"__slots__": (), "_spelling": "S"})
str_.__doc__, bytes_.__doc__ = "One element of a text dtype.", "One element of a bytes dtype."
extends(str_, bytes_)(_Text)


def _read_only_buffer(scalar: Any, flags: int, /) -> memoryview:
    return memoryview(cast(Any, asarray(scalar))).toreadonly()


cast(Any, str_).__buffer__ = _read_only_buffer


class object_(generic):
    """The scalar class of objects. It has no instances: an element is the object itself."""

    __slots__ = ()
    _spelling = "O"

    def __new__(cls, value: Any = None, /) -> Any:
        return _as_scalar(asarray(value, object))


class void(flexible):
    """Raw bytes, or a record. A record that came from an array is a view of it."""

    __slots__ = ("_array",)
    _spelling = "V"
    _array: Any

    def __new__(cls, length_or_data: Any, /, dtype: Any = None) -> Any:
        value = length_or_data
        is_array = isinstance(value, (ndarray, generic))
        if dtype is None and (
            value.shape == () and value.dtype.kind in "iu" if is_array else isinstance(value, int)
        ):
            if not 0 <= value < 2**31:
                raise OverflowError(f"size must be non-negative and less than {2**31}")
            return _strida.zeros((), (cls, operator.index(value)))[()]
        if dtype is not None and (_strida.dtype(dtype).kind != "V" or _strida.dtype(dtype).shape):
            raise TypeError(f"void: descr must be a `void` dtype, got {_strida.dtype(dtype)!r}")
        return _as_scalar(array(value, cls if dtype is None else (cls, _strida.dtype(dtype))))

    @property
    def base(self) -> Any:
        return self._array.base

    @property
    def flags(self) -> Any:
        return self._array.flags

    def _key(self, key: Any) -> Any:
        names = self._array.dtype.names
        if names is not None and hasattr(type(key), "__index__"):
            if not -len(names) <= key < len(names):
                raise IndexError(f"invalid index ({key})")
            return names[key]
        if names is None and isinstance(key, (str, int)):
            raise IndexError("can't index void scalar without fields")
        return key

    def __len__(self) -> int:
        return len(self._array.dtype)

    def __iter__(self) -> Any:
        return (self[name] for name in self._array.dtype.names or ())

    def __getitem__(self, key: Any) -> Any:
        found = self._array[key if type(key) is str else self._key(key)]
        return found if key is Ellipsis else _as_scalar(found)

    def __setitem__(self, key: Any, value: Any) -> None:
        key = key if type(key) is str else self._key(key)
        if isinstance(key, str):
            # A field of objects takes any value whole, as an element does.
            self._array[key][()] = value
        else:
            self._array[key] = value

    def __delitem__(self, key: Any) -> None:
        raise ValueError("the fields of a record cannot be deleted")

    def __reduce__(self) -> Any:
        return operator.getitem, (self._array.copy(), ())

    def __deepcopy__(self, memo: Any) -> Any:
        return self._array.__deepcopy__(memo)[()]

    def setfield(self, val: Any, dtype: Any, offset: int = 0) -> None:
        self._array.setfield(val, dtype, offset)

    __buffer__ = _read_only_buffer

    def __bytes__(self) -> bytes:
        return bytes(self._array.tobytes())

    def __hash__(self) -> int:
        if self._array.dtype.names is None:
            return hash(bytes(self))
        if self._array.flags.writeable:
            raise TypeError("unhashable type: 'writeable void-scalar'")
        return hash(tuple(self))

    def __str__(self) -> str:
        return str(self._array)

    def __repr__(self) -> str:
        from ._print import array2string

        kind, cls = _strida._with_scalar_class(self._array.dtype, void), type(self)
        if has_bare_scalars():
            return f"void({self})" if kind.names is None else array2string(self._array)
        name = f"{'np' if cls.__module__ == 'strida' else cls.__module__}.{cls.__name__}"
        return f"{name}({self})" if kind.names is None else f"{name}({self}, dtype={kind})"


def void_over(view: Any, cls: type[void]) -> Any:
    """The `void`, of the class `cls`, for a 0-d array, whose memory it shares."""
    scalar = _strida._blank_scalar(cls)
    # A record would take the name for that of a field.
    object.__setattr__(scalar, "_array", view)
    return scalar


for _class in (str_, bytes_, object_, void):
    _class.__module__ = "strida"
_long_double.install()
numbers.Number.register(number)
numbers.Integral.register(integer)
numbers.Real.register(floating)
numbers.Complex.register(_strida.inexact)
