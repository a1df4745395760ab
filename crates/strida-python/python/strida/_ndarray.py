"""The protocols and rarer methods of `ndarray`."""

import abc
import copy
import inspect
import math
import pickle
import sys
import types
import weakref
from collections.abc import Iterator
from typing import Any

from . import _protocols, _strida
from ._choices import Device, PlainOrder
from ._dispatch import native
from ._exchange import copied_strings
from ._extend import extends
from ._strida import array, asanyarray, asarray, ndarray


def _rebuild(cls: Any, data: Any, kind: Any, shape: tuple[int, ...], fortran: bool) -> Any:
    """Unpickles an array. A buffer that came out of band is used in place."""
    order: PlainOrder = "F" if fortran else "C"
    if kind.hasobject:
        result = ndarray.__new__(cls, shape, kind, order=order)
        for place, value in enumerate(data):
            result.flat[place] = value
        return result
    return ndarray.__new__(cls, shape, kind, data, order=order)


def _rebuild_turned(data: Any, kind: Any, shape: tuple[int, ...], axes: list[int]) -> Any:
    """Unpickles an array that is contiguous with its axes in another order."""
    return _rebuild(ndarray, data, kind, shape, False).transpose(axes)


def _object_fields(a: Any) -> Iterator[Any]:
    """Views that together have all the objects in `a`."""
    if a.dtype.kind == "O":
        yield a
    for name in a.dtype.names or ():
        yield from _object_fields(a[name])


def _blank(cls: Any) -> Any:
    """The array that `__setstate__` fills."""
    return ndarray.__new__(cls, (0,), "b")


def from_state(state: Any) -> Any:
    """The contiguous array that `__setstate__` copies."""
    shape, kind, fortran, data = state[-4:]
    if not kind.hasobject and len(data) != math.prod(shape) * kind.itemsize:
        raise ValueError("buffer size does not match array size")
    values = _rebuild(ndarray, data, kind, shape, fortran)
    return values.astype(kind.newbyteorder()) if kind.byteorder in "<>" else values


def uncounted_references(a: Any) -> tuple[int, bool]:
    """What the reference count of `a` may hide from a native method.

    From Python 3.14 on, a call borrows its operands from local variables. This gives the number of
    the caller's variables that it may have borrowed `a` from, and whether `a` has weak references.
    """
    caller, names = sys._getframe().f_back, 0
    if sys.version_info >= (3, 14) and caller and caller.f_code.co_flags & inspect.CO_OPTIMIZED:
        names = [value is a for value in caller.f_locals.values()].count(True)
    return names, weakref.getweakrefcount(a) > 0


def check_same_value(source: Any, cast: Any) -> Any:
    """`cast`, if it has the very values of `source`."""
    native.check_same_values(source, cast)
    return cast


def ndinfo(a: Any) -> None:
    """Prints an array's shape, strides, item size, dtype, flags and address."""
    print(_strida._info(asanyarray(a)))


class _CTypes:
    """An array as `ctypes` sees it."""

    def __init__(self, owner: Any) -> None:
        self._owner = owner
        self.data: int = owner._export_address()

    def data_as(self, pointer_type: Any) -> Any:
        import ctypes

        pointer = ctypes.cast(ctypes.c_void_p(self.data), pointer_type)
        pointer._owner = self._owner
        return pointer

    def shape_as(self, integer_type: Any) -> Any:
        return (integer_type * self._owner.ndim)(*self._owner.shape) if self._owner.ndim else None

    def strides_as(self, integer_type: Any) -> Any:
        return (integer_type * self._owner.ndim)(*self._owner.strides) if self._owner.ndim else None

    def __getattr__(self, name: str) -> Any:
        import ctypes

        if name == "_as_parameter_":
            return self.data_as(ctypes.c_void_p)
        if name in ("shape", "strides"):
            return getattr(self, f"{name}_as")(ctypes.c_ssize_t)
        raise AttributeError(name)


class _Matchable(abc.ABC):  # noqa: B024
    """Its members fit the sequence patterns of `match`, though they are no `Sequence`."""

    __abc_tpflags__ = 1 << 5


_Matchable.register(ndarray)


@extends(_strida.flatiter)
class _FlatIter:
    @property
    def __array_interface__(self: Any) -> dict[str, Any]:
        """A copy for NumPy, which accepts only its own arrays from `__array__`."""
        values = self.copy()
        if values.dtype.hasobject:
            raise AttributeError("__array_interface__")
        return {**values.__array_interface__, "data": bytearray(values.tobytes())}


@extends(ndarray)
class _NdArray:
    __array_priority__ = 0.0
    __array_function__ = _protocols.array_function
    __hash__: Any = None
    device = "cpu"

    @classmethod
    def __class_getitem__(cls, args: Any) -> Any:
        if isinstance(args, tuple) and len(args) not in (1, 2):
            raise TypeError(f"Too {'many' if args else 'few'} arguments for {cls.__name__}")
        return types.GenericAlias(cls, args)

    def __array_finalize__(self, obj: Any, /) -> None:
        """Called for each new instance of a subclass, with the array that it came from."""

    def __array_wrap__(
        self: Any, array: Any, context: Any = None, return_scalar: bool = False, /
    ) -> Any:
        """`array` as an instance of this array's class."""
        if not isinstance(array, ndarray):
            array = asarray(array)
        if return_scalar and type(self) is ndarray and array.ndim == 0:
            return array[()]
        return array if type(array) is type(self) else self._view_like(array)

    def __array__(self: Any, /, dtype: Any = None, *, copy: bool | None = None) -> Any:
        if self.dtype._has_strings and (numpy := sys.modules.get("numpy")):
            # This is NumPy's last resort, and it takes only its own arrays.
            return copied_strings(asarray(self), numpy, numpy.dtype(self.dtype), copy)
        return asarray(self, dtype, copy=copy)

    @property
    def __array_interface__(self: Any) -> dict[str, Any]:
        if self.dtype._has_strings:
            raise AttributeError("__array_interface__")
        try:
            descr = self.dtype.descr
        except ValueError:
            descr = [("", self.dtype.str)]
        flags = self.flags
        return {
            "data": (self._export_address(), not flags.writeable),
            "strides": None if flags.c_contiguous else self.strides,
            "descr": descr,
            "typestr": self.dtype.str,
            "shape": self.shape,
            "version": 3,
        }

    @property
    def data(self: Any) -> memoryview:
        """The memory, as a buffer."""
        return memoryview(self)

    @property
    def ctypes(self) -> _CTypes:
        """The address, shape and strides, for calls through `ctypes`."""
        return _CTypes(self)

    def to_device(self: Any, device: Device, /, *, stream: Any = None) -> ndarray:
        """The array itself, since the only device is "cpu"."""
        if device != "cpu" or stream is not None:
            raise ValueError(f"Unsupported device {device!r} or stream; only 'cpu' is accepted")
        return self

    def setflags(self: Any, /, write: Any = None, align: Any = None, uic: Any = None) -> None:
        """Sets whether the array may be written. The other flags only state facts."""
        if uic:
            raise ValueError("cannot set WRITEBACKIFCOPY flag to True")
        if align is not None and bool(align) != self.flags.aligned:
            raise ValueError("the ALIGNED flag follows from the address, and cannot be changed")
        if write is not None:
            self._set_writeable(bool(write))

    def __format__(self: Any, spec: str) -> str:
        return (
            format(self[()], spec)
            if self.ndim == 0 and not isinstance(self[()], ndarray)
            else object.__format__(self, spec)
        )

    def __sizeof__(self: Any) -> int:
        return int(object.__sizeof__(self) + self.nbytes * self.flags.owndata)

    def __copy__(self: Any, /) -> Any:
        return array(self, subok=True)

    def __deepcopy__(self: Any, memo: Any, /) -> Any:
        result = array(self, subok=True)
        if self.dtype.hasobject:
            memo = {} if memo is None else memo
            memo[id(self)] = result
            for objects in _object_fields(asarray(result)):
                for place, value in enumerate(objects.flat):
                    objects.flat[place] = copy.deepcopy(value, memo)
        return result

    def __reduce__(self: Any, /) -> Any:
        plain = asarray(self)
        data = plain.ravel().tolist() if plain.dtype.hasobject else plain.tobytes("A")
        return _blank, (type(self),), (1, plain.shape, plain.dtype, plain.flags.fnc, data)

    def __reduce_ex__(self: Any, protocol: Any, /) -> Any:
        if protocol < 5 or type(self) is not ndarray or self.dtype.hasobject or self.nbytes == 0:
            return self.__reduce__()
        if self.flags.forc:
            data = pickle.PickleBuffer(self.ravel("A").view("u1"))
            return _rebuild, (ndarray, data, self.dtype, self.shape, self.flags.fnc)
        order = sorted(range(self.ndim), key=lambda axis: -self.strides[axis])
        turned = self.transpose(order)
        if not turned.flags.c_contiguous:
            return self.__reduce__()
        data, back = (
            pickle.PickleBuffer(turned.ravel().view("u1")),
            [*map(order.index, sorted(order))],
        )
        return _rebuild_turned, (data, self.dtype, turned.shape, back)

    def dumps(self, /) -> bytes:
        """The array as a pickle."""
        return pickle.dumps(self, protocol=2)
