"""The compound spellings of dtypes, and the rarer attributes of `dtype`."""

import inspect
import operator
import sys
import types
from collections.abc import Mapping
from typing import Any

from . import _strida
from ._extend import extends
from ._strida import dtype, generic
from .dtypes import StringDType, _parameters_of

# NumPy's letter for each dtype without parameters, and its number for each letter.
_LETTERS = dict(
    zip("b1 i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8 c8 c16".split(), "?bBhHiIlLefdFD", strict=True)
)
_LETTERS |= {"f12": "g", "f16": "g", "c24": "G", "c32": "G"}
_NUMBERS = "?bBhHiIlLqQfdgFDGOSUVMme"


def is_numpy(value: object, name: str) -> bool:
    """Whether `value` is an instance of that class of NumPy's. This never imports NumPy."""
    numpy = sys.modules.get("numpy")
    # A program may have put this package in NumPy's place.
    return (
        isinstance(value, getattr(numpy, name, ())) and getattr(numpy, "dtype", None) is not dtype
    )


def parse(spec: Any, align: bool) -> Any:
    """The dtype for any spelling but a string."""
    if isinstance(spec, tuple):
        return _from_tuple(spec, align)
    if isinstance(spec, list):
        return _strida._record([_list_field(entry, align) for entry in spec], None, align)
    if isinstance(spec, (dict, types.MappingProxyType)):
        return _from_mapping(spec, align)
    if is_numpy(spec, "dtype"):
        return _from_numpy(spec)
    if isinstance(spec, _strida.ndarray):
        raise TypeError("Cannot construct a dtype from an array")
    if isinstance(spec, type):
        return _from_type(spec)
    if isinstance(_ctypes_base(type(spec)), type):
        return _from_type(type(spec))
    found = _attribute(spec)
    if found is None:
        raise TypeError(f"Cannot interpret '{spec!r}' as a data type")
    return found


def _attribute(spec: Any) -> Any:
    """The dtype that an object or a class names as its own, or None."""
    for name in ("__numpy_dtype__", "dtype"):
        if isinstance(inspect.getattr_static(spec, name, None), NumPyDType):
            continue  # It is one of ours, and would ask for this very dtype.
        if not hasattr(spec, name):
            continue
        own = getattr(spec, name)
        if isinstance(own, dtype) or is_numpy(own, "dtype"):
            return dtype(own)
        if not (isinstance(spec, type) and hasattr(own, "__get__")):
            raise ValueError(f"the attribute `{name}` of {spec!r} is {own!r}, and not a dtype")
    return None


def own_dtype(value: Any) -> Any:
    """The dtype of an array or a scalar of any library; anything else as it is."""
    own = getattr(value, "dtype", None)
    return own if isinstance(own, dtype) or is_numpy(own, "dtype") else value


def _from_type(cls: Any) -> Any:
    if issubclass(cls, dtype) or issubclass(cls, generic):
        if not hasattr(cls, "_spelling"):
            raise TypeError(f"Converting '{cls.__name__}' to a dtype is not allowed")
        own = dtype(cls._spelling)
        return _strida._with_scalar_class(own, cls) if issubclass(cls, generic) else own
    numpy = sys.modules.get("numpy")
    if numpy is not None and issubclass(cls, getattr(numpy, "generic", ())):
        return _from_numpy(numpy.dtype(cls))
    if numpy is not None and cls is getattr(getattr(numpy, "dtypes", None), "StringDType", None):
        return StringDType()
    if _ctypes_base(cls):
        return _from_ctypes(cls)
    builtin = {str: "U", bytes: "S", memoryview: "V"}.get(cls)
    return dtype(builtin) if builtin else _attribute(cls) or dtype("O")


def _ctypes_base(cls: type) -> type | None:
    bases = (base for base in cls.__mro__ if getattr(base, "__module__", "") == "_ctypes")
    return next(bases, None)


def _from_ctypes(cls: Any) -> Any:
    import ctypes

    if issubclass(cls, ctypes.Array):
        return dtype((cls._type_, (cls._length_,)))
    if issubclass(cls, (ctypes.Structure, ctypes.Union)):
        if any(len(field) > 2 for field in cls._fields_):
            raise TypeError("ctypes bitfields have no dtype equivalent")
        fields = [(name, dtype(kind), getattr(cls, name).offset) for name, kind in cls._fields_]
        return _strida._record(fields, ctypes.sizeof(cls), not getattr(cls, "_pack_", 0))
    if not isinstance(getattr(cls, "_type_", None), str):
        raise TypeError(f"{cls.__name__} has no dtype equivalent")
    order = ">" if getattr(cls, "__ctype_be__", None) is cls else "<"
    return dtype((order if hasattr(cls, "__ctype_be__") else "=") + cls._type_)


def fields_of(record: Any) -> list[tuple[Any, Any, int]]:
    """The label, dtype and offset of each field. A label is a name, or a title and a name."""
    entries = map(record.fields.get, record.names)
    return [
        ((title[0], name) if title else name, kind, offset)
        for name, (kind, offset, *title) in zip(record.names, entries, strict=True)
    ]


def _from_numpy(foreign: Any) -> Any:
    if foreign.subdtype is not None:
        own = dtype(foreign.subdtype)
    elif foreign.kind == "T":
        own = StringDType(**_parameters_of(foreign))
    elif foreign.names is None:
        own = dtype("bfloat16" if foreign.name == "bfloat16" else foreign.str)
    else:
        fields = [(_label(label), dtype(kind), at) for label, kind, at in fields_of(foreign)]
        own = _strida._record(fields, foreign.itemsize, foreign.isalignedstruct, foreign.hasobject)
    return own if foreign.metadata is None else dtype(own, metadata=dict(foreign.metadata))


def _from_tuple(spec: tuple[Any, ...], align: bool) -> Any:
    if len(spec) != 2:
        raise TypeError(f"Tuple must have size 2, but has size {len(spec)}")
    base, more = dtype(spec[0], align), spec[1]
    is_shape = hasattr(type(more), "__index__") or (
        isinstance(more, (tuple, list)) and all(hasattr(type(n), "__index__") for n in more)
    )
    unsized = base.itemsize == 0 and base.names is None and base.subdtype is None
    if is_shape and unsized:
        if isinstance(more, (tuple, list)) or operator.index(more) < 0:
            raise ValueError("invalid itemsize in generic type tuple")
        return _strida._with_scalar_class(dtype(f"{base.str[:2]}{operator.index(more)}"), base.type)
    if is_shape:
        return _strida._sub_array(base, more)
    try:
        overlay = dtype(more)
    except TypeError:
        raise ValueError("invalid shape in fixed-type tuple.") from None
    if not unsized and overlay.itemsize != base.itemsize:
        raise ValueError("mismatch in size of old and new data-descriptor")
    if base.kind != "V" and overlay.names is not None:
        raise TypeError(f"a {base} cannot have fields as well; view the array as the record")
    return _strida._with_scalar_class(overlay, base.type) if base.kind == "V" else base


def characters(text: Any) -> tuple[Any, ...]:
    """The elements that a string gives an array of the dtype `c`."""
    return tuple(text) if isinstance(text, str) else tuple(bytes([code]) for code in text)


def _label(label: Any) -> Any:
    title, name = label if isinstance(label, tuple) and len(label) == 2 else (None, label)
    if not isinstance(name, str):
        raise TypeError(f"a field's name must be a str, or a title and a str, not {label!r}")
    if not isinstance(title, (str, type(None))):
        raise TypeError(f"a field's title must be a str, not {title!r}")
    return name if title is None else (title, name or title)


def _list_field(entry: Any, align: bool) -> tuple[Any, Any, None]:
    if not isinstance(entry, tuple) or len(entry) not in (2, 3):
        raise TypeError(f"Field elements must be 2- or 3-tuples, got '{entry!r}'")
    return _label(entry[0]), dtype(entry[1] if len(entry) == 2 else entry[1:], align), None


def _count(value: Any, what: str) -> int:
    count = operator.index(value)
    if abs(count) > sys.maxsize:
        raise OverflowError(f"{what} {count} does not fit an index")
    if not 0 <= count < 2**31:
        raise ValueError(f"{what} must be from 0 to {2**31 - 1}, not {count}")
    return count


def _columns(fields: Mapping[Any, Any]) -> dict[str, Any]:
    """Names, formats, offsets and titles, from a mapping such as `dtype.fields`."""
    if not all(isinstance(entry, tuple) and len(entry) in (2, 3) for entry in fields.values()):
        raise ValueError("each field must be a tuple of a dtype, an offset and perhaps a title")
    rows: list[Any]
    rows = [(name, *entry, None)[:4] for name, entry in fields.items() if entry[2:] != (name,)]
    rows.sort(key=lambda row: operator.index(row[2]))
    keys = "names", "formats", "offsets", "titles"
    return {key: [row[place] for row in rows] for place, key in enumerate(keys)}


def _from_mapping(spec: Mapping[Any, Any], align: bool) -> Any:
    if "names" not in spec or "formats" not in spec:
        spec = _columns(spec)
    if spec.get("aligned", False) not in (True, False):
        raise ValueError("'aligned' must be True or False")
    align = align or bool(spec.get("aligned"))
    names, formats = spec["names"], spec["formats"]
    if not hasattr(names, "__getitem__"):
        raise TypeError("'names' must be a sequence")
    offsets, titles = (spec.get(key, [None] * len(names)) for key in ("offsets", "titles"))
    if min(map(len, (formats, offsets, titles))) < len(names):
        raise ValueError("'names', 'formats', 'offsets' and 'titles' must have the same length")
    if not all(isinstance(name, str) for name in names):
        raise ValueError("field names must be strings")
    fields = [
        (
            _label((titles[place], name)),
            dtype(formats[place], align),
            _count(offsets[place], "offset") if "offsets" in spec else None,
        )
        for place, name in enumerate(names)
    ]
    itemsize = _count(spec["itemsize"], "itemsize") if "itemsize" in spec else None
    record = _strida._record(fields, itemsize, align)
    return dtype(record, metadata=spec["metadata"]) if "metadata" in spec else record


def _arguments(own: Any, part: Any) -> tuple[Any, ...]:
    """What `dtype()`, ours or NumPy's, turns back into this dtype. `part` converts inner dtypes."""
    spec: Any = own.name if own.name == "bfloat16" else own.str
    if own.subdtype is not None:
        spec = part(own.base), own.shape
    elif own.names is not None:
        fields = fields_of(own)
        spec = {
            "names": list(own.names),
            "formats": [part(kind) for _, kind, _ in fields],
            "offsets": [offset for _, _, offset in fields],
            "titles": [label[0] if isinstance(label, tuple) else None for label, _, _ in fields],
            "itemsize": own.itemsize,
            "aligned": own.isalignedstruct,
        }
    return (spec,) if own.metadata is None else (spec, False, False, dict(own.metadata))


def _to_numpy(own: Any) -> Any:
    numpy = sys.modules["numpy"]
    if own.kind == "T":
        return numpy.dtypes.StringDType(**_parameters_of(own))
    # NumPy has no variable-width strings inside records.
    return numpy.dtype(
        *_arguments(own, lambda part: object if part.kind == "T" else _to_numpy(part))
    )


def from_descr(descr: Any) -> Any:
    """The dtype for a `descr`, in which raw bytes without a name are padding."""
    if isinstance(descr, str):
        return dtype(descr)
    if isinstance(descr, tuple):
        return dtype((from_descr(descr[0]), descr[1]))
    fields: list[tuple[Any, Any, int]] = []
    offset = 0
    for name, kind, *shape in descr:
        field = dtype((from_descr(kind), *shape)) if shape else from_descr(kind)
        if name or field.kind != "V" or field.names is not None:
            fields.append((_label(name) or f"f{len(fields)}", field, offset))
        offset += field.itemsize
    return _strida._record(fields, offset, False) if fields else dtype(f"V{offset}")


def _descr(own: Any) -> Any:
    if own.subdtype is not None:
        return _descr(own.base), own.shape
    if own.names is None:
        return own.str
    entries: list[Any] = []
    end = 0
    for name, kind, offset in fields_of(own):
        if offset < end:
            raise ValueError(
                "dtype.descr is not defined for types with overlapping or out-of-order fields"
            )
        entries += [("", f"|V{offset - end}")] * (offset > end)
        entries.append((name, _descr(kind.base), kind.shape)[: 3 if kind.shape else 2])
        end = offset + kind.itemsize
    return entries + [("", f"|V{own.itemsize - end}")] * (own.itemsize > end)


class NumPyDType:
    """`__numpy_dtype__`, by which NumPy takes our dtypes and scalar classes for its own."""

    def __get__(self, instance: Any, cls: type) -> Any:
        numpy = sys.modules.get("numpy")
        try:
            own = dtype(cls if instance is None else own_dtype(instance))
        except TypeError:
            numpy = None
        if numpy is None:
            raise AttributeError("__numpy_dtype__")
        return _to_numpy(own)


@extends(dtype)
class _DType:
    __numpy_dtype__ = NumPyDType()

    @classmethod
    def __class_getitem__(cls, args: Any) -> Any:
        if isinstance(args, tuple) and len(args) != 1:
            raise TypeError(f"dtype takes one type argument, not {len(args)}")
        return types.GenericAlias(cls, args)

    @property
    def char(self: Any) -> Any:
        """NumPy's letter for the dtype."""
        if self._is_char:
            return "c"
        return _LETTERS.get(self.str[1:], "E" if self.name == "bfloat16" else self.kind)

    @property
    def num(self: Any) -> int:
        """NumPy's number for the dtype."""
        return {"c": 18, "E": 256, "T": 2056}.get(self.char) or _NUMBERS.index(self.char)

    @property
    def shape(self: Any) -> Any:
        """The shape of a sub-array, and otherwise ()."""
        return self.subdtype[1] if self.subdtype else ()

    @property
    def ndim(self: Any) -> int:
        """The number of axes of a sub-array, and otherwise 0."""
        return len(self.shape)

    @property
    def base(self: Any) -> Any:
        """The element dtype of a sub-array, and otherwise the dtype itself."""
        return self.subdtype[0] if self.subdtype else self

    @property
    def descr(self: Any) -> Any:
        """The fields, as `__array_interface__` lists them."""
        return [("", self.str)] if self.names is None else _descr(self)

    @property
    def isbuiltin(self: Any) -> int:
        """1 for a native dtype with no parameters, and otherwise 0."""
        unsized = self.itemsize == 0 and self.names is None
        return int(self.isnative and self.metadata is None and (self.kind in "biufcO" or unsized))

    @property
    def flags(self: Any) -> int:
        """NumPy's bits for how elements must be handled."""
        if self.base.names is None:
            return {"O": 0x3F, "T": 0x6B, "U": 0x08}.get(self.base.kind, 0)
        bits = 0x10 | 0x80 * self.isalignedstruct | 0x0B * self.hasobject
        for _, kind, _ in fields_of(self.base):
            bits |= kind.flags & 0x08
        return int(bits)

    def __bool__(self) -> bool:
        return True

    def __len__(self: Any) -> int:
        return len(self.names or ())

    def __getitem__(self: Any, key: Any) -> Any:
        if isinstance(key, str):
            return self._field(key)
        if self.names is None:
            raise KeyError(f"There are no fields in dtype {self}.")
        if isinstance(key, list) and all(isinstance(name, str) for name in key):
            return _strida._select_fields(self, key)
        if not hasattr(type(key), "__index__"):
            raise TypeError("Field key must be an integer, a name, or a list of names.")
        return self._field(self.names[key])

    __iter__ = None

    def __mul__(self: Any, count: int) -> Any:
        return dtype((self, operator.index(count)))

    __rmul__ = __mul__

    def __reduce__(self: Any) -> Any:
        spec, *rest = _arguments(self, dtype)
        is_subclass = self.kind == "V" and self.type is not dtype("V").type
        return dtype, ((self.type, spec) if is_subclass else spec, *rest)
