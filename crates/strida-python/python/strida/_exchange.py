"""Arrays over the memory of other libraries' objects."""

import functools
import warnings
from typing import Any

from . import _dtype, _formats, _strida
from ._dtype import is_numpy
from ._strida import dtype, ndarray


def is_numpy_array(value: object) -> bool:
    return is_numpy(value, "ndarray")


def own_scalar(value: Any) -> Any:
    """Our scalar for one of NumPy's, and None for anything else."""
    if not is_numpy(value, "generic"):
        return None
    if value.dtype.hasobject:
        return _strida.array(value.__array__())[()]
    return _strida._from_bytes(value.tobytes(), value.dtype, (), None, 0).copy()[()]


@functools.lru_cache(maxsize=256)
def simple_dtype(theirs: Any) -> Any:
    """Our dtype for a native one of NumPy's numbers or times, and None for any other."""
    is_simple = theirs.kind in "biufcmM" and theirs.isnative and theirs.names is None
    return dtype(theirs.str) if is_simple else None


def offered_array(value: Any, wanted: Any, copy: bool | None) -> tuple[Any, bool]:
    """The array that `value` offers through any protocol, or None; and whether it is a copy."""
    if is_numpy(value, "generic"):
        # A void would otherwise be taken for the sequence of its fields.
        return (own_scalar(value)._array if is_numpy(value, "void") else None), False
    if is_numpy_array(value) and value.dtype.kind == "T":
        return copied_strings(value, _strida, dtype(value.dtype), copy), bool(copy)
    if is_numpy_array(value):
        return _from_interface(value, value.__array_interface__, dtype(value.dtype)), False
    if isinstance(value, _strida.flatiter):
        return value.__array__(wanted, copy=copy), False
    if (found := _from_buffer(value)) is not None:
        return found, False
    if (interface := _offer(value, "__array_interface__")) is not None:
        return _from_interface(value, interface, None), False
    if (capsule := _offer(value, "__array_struct__")) is not None:
        return _from_struct(value, capsule), False
    if (method := _offer(value, "__array__")) is not None:
        return _from_method(method, wanted, copy)
    return None, False


def copied_strings(value: Any, library: Any, kind: Any, copy: bool | None) -> Any:
    """Variable-width strings in an array of `library`, which lays them out in another way.

    Unless a copy was asked for, it is read-only, since a write would not reach `value`.
    """
    if copy is False:
        raise ValueError("Unable to avoid copy: NumPy and strida cannot share a StringDType array")
    result = library.array(value.ravel().tolist(), kind).reshape(value.shape)
    result.flags.writeable = bool(copy)
    return result


def _offer(value: Any, protocol: str) -> Any:
    """The attribute, unless `value` is a class that has it for its instances."""
    found = getattr(value, protocol, None)
    return None if isinstance(value, type) and hasattr(found, "__get__") else found


def _survives_a_format(kind: Any) -> bool:
    """Whether a buffer's format can say all of a dtype. It has no titles, and no unnamed bytes."""
    kind = kind.base
    if kind.names is None:
        return True
    fields = [kind.fields[name] for name in kind.names]
    return all(len(field) == 2 and _survives_a_format(field[0]) for field in fields)


def buffer_format(kind: Any, grain: int) -> str:
    """The format of a buffer. NumPy tries a buffer first, so what it would misread has none."""
    if kind.kind == "V" and (kind.names is None or not _survives_a_format(kind)):
        raise ValueError(f"a buffer's format cannot describe {kind}; use the array's `view('u1')`")
    return _formats.format_of(kind, grain)


def struct_descr(array: Any) -> Any:
    """What an `__array_struct__` says of the dtype. A list of fields would lose gaps and order."""
    if array.dtype._has_strings:
        raise AttributeError("__array_struct__")
    return array.dtype if array.dtype.kind == "V" else array.dtype.str


def _from_struct(owner: Any, capsule: Any) -> Any:
    interface = _strida._read_array_struct(capsule)
    is_native, letter, size = interface["typestr"]
    if (descr := interface.get("descr")) is not None:
        kind = _dtype.from_descr(descr) if isinstance(descr, list) else dtype(descr)
    else:
        kind = dtype(f"{letter}{size // 4 if letter == 'U' else size}")
        kind = kind if is_native else kind.newbyteorder()
    return _from_interface((owner, capsule), interface, kind)


def _from_buffer(value: Any) -> Any:
    try:
        view = memoryview(value)
    except (TypeError, ValueError, BufferError):
        return None
    if _dtype._ctypes_base(type(value)):
        return _strida._from_bytes(value, type(value), (), None, 0)
    return _strida._from_buffer(view, _formats.dtype_of(view.format))


def _from_interface(owner: Any, interface: Any, kind: Any) -> Any:
    if not isinstance(interface, dict):
        raise ValueError("Invalid __array_interface__ value, must be a dict")
    if "typestr" not in interface:
        raise ValueError("Missing __array_interface__ typestr")
    if kind is None:
        kind = dtype(interface["typestr"])
        if kind.kind == "V" and "descr" in interface:
            kind = _dtype.from_descr(interface["descr"])
    if "shape" not in interface and "data" in interface:
        raise ValueError("Missing __array_interface__ shape")
    shape, strides = interface.get("shape", ()), interface.get("strides")
    if not isinstance(shape, tuple) or not isinstance(strides, (tuple, type(None))):
        raise TypeError("shape and strides must be tuples")
    if "data" not in interface:
        one = _strida.empty(shape, kind)
        if one.size != 1:
            raise ValueError("cannot coerce scalar to array with size > 1")
        one.fill({"b": bool, "f": float, "c": complex}.get(kind.kind, int)(owner))
        return one
    data = interface["data"]
    if not isinstance(data, tuple):
        exporter = owner if data is None else data
        return _strida._from_bytes(exporter, kind, shape, strides, interface.get("offset", 0))
    if len(data) != 2:
        raise TypeError("__array_interface__ data must be a tuple of an address and a flag")
    return _strida._from_address(owner, (data[0], bool(data[1])), kind, shape, strides)


def _from_method(method: Any, wanted: Any, copy: bool | None) -> tuple[Any, bool]:
    args = () if wanted is None else (wanted,)
    try:
        result = method(*args) if copy is None else method(*args, copy=copy)
    except TypeError as error:
        if copy is None or "unexpected keyword argument 'copy'" not in str(error):
            raise
        message = "__array__ should take the keywords 'dtype' and 'copy'"
        warnings.warn(message, DeprecationWarning, stacklevel=3)
        if not copy:
            raise ValueError("Unable to avoid copy while creating an array as requested") from error
        result, copy = method(*args), None
    if is_numpy_array(result):
        return offered_array(result, None, None)
    if not isinstance(result, ndarray):
        raise ValueError("object __array__ method not producing an array")
    return result, bool(copy)
