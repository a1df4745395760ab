"""Records whose fields are attributes too."""

from typing import Any, Self

from . import _strida
from ._choices import PlainOrder
from ._print import array2string
from ._scalars import void
from ._strida import asarray, ndarray

__all__ = ["recarray", "record"]


def _labels(given: Any, what: str, count: int) -> list[Any]:
    """`count` names or titles, of which those that were not given are None."""
    if not isinstance(given, (str, list, tuple, type(None))):
        raise TypeError(f"{what} must be a list, or text with commas, not {given!r}")
    labels = given.split(",") if isinstance(given, str) and given else given or ()
    return [*(label.strip() for label in labels), *[None] * count][:count]


def _labelled(layout: Any, names: Any, titles: Any) -> Any:
    """A record with the dtypes and offsets of `layout`, and these names and titles."""
    fields = [*map(layout.fields.get, layout.names)]
    names = _labels(names, "names", len(fields))
    columns = {
        "names": [f"f{place}" if name is None else name for place, name in enumerate(names)],
        "titles": _labels(titles, "titles", len(fields)),
        "formats": [field[0] for field in fields],
        "offsets": [field[1] for field in fields],
        "itemsize": layout.itemsize,
    }
    return _strida.dtype(columns)


class format_parser:
    """Makes a record `dtype` from lists, or from text with commas between the fields.

    A field without a name is called "f" and its position. `byteorder` is one for `newbyteorder`.
    """

    __module__ = "strida.rec"

    def __init__(
        self, formats: Any, names: Any, titles: Any, aligned: bool = False, byteorder: Any = None
    ) -> None:
        if formats is None:
            raise ValueError("records need a dtype, or the formats of their fields")
        if isinstance(formats, list):
            fields = [("", _strida.dtype(own, aligned), None) for own in formats]
            layout = _strida._record(fields, None, bool(aligned))
        elif (layout := _strida.dtype(formats, aligned)).names is None:
            layout = _strida.dtype([("", layout)], aligned)
        is_numbered = isinstance(formats, (list, str))
        if aligned or not is_numbered or names is not None or titles is not None:
            layout = _labelled(layout, names, titles)
        self.dtype: _strida.dtype = layout
        if byteorder is not None:
            self.dtype = self.dtype.newbyteorder(byteorder)


def record_dtype(dtype: Any, formats: Any, *options: Any) -> Any:
    """`dtype` if it was given, and otherwise what `format_parser` makes of the rest."""
    if dtype is None:
        return format_parser(formats, *options).dtype
    return dtype if isinstance(dtype, _strida.dtype) else _strida.dtype(dtype)


def _has_field(own: Any, name: str) -> bool:
    return name in (own.dtype.fields or ())


def _no_attribute(own: Any, name: str) -> AttributeError:
    return AttributeError(f"this {type(own).__name__} has no attribute or field {name!r}")


class record(void):
    """One element of a `recarray`, and a view of it. Its fields are attributes too."""

    __module__ = "strida"
    __slots__ = ()

    def __getattr__(self, name: str) -> Any:
        if name == "_array" or not _has_field(self, name):
            raise _no_attribute(self, name)
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if _has_field(self, name):
            self[name] = value
        else:
            super().__setattr__(name, value)

    def __getitem__(self, key: Any) -> Any:
        found = super().__getitem__(key)
        if type(found) is void and found.dtype.names is not None:
            return found._array.view((type(self), found.dtype))[()]
        return found

    def pprint(self) -> str:
        """The fields, one on each line."""
        names = self.dtype.names or ()
        width = max(map(len, names), default=0)
        return "\n".join(f"{name:>{width}}: {self[name]}" for name in names)


class recarray(ndarray):
    """An array of records whose fields are attributes too, as in `table.price`.

    A method or an attribute of `ndarray` hides a field of its name; index the array for that field.
    `strida.rec` has functions that make one from data.
    """

    __module__ = "strida.rec"

    def __new__(
        cls,
        shape: Any,
        dtype: Any = None,
        buf: Any = None,
        offset: int = 0,
        strides: Any = None,
        formats: Any = None,
        names: Any = None,
        titles: Any = None,
        byteorder: Any = None,
        aligned: bool = False,
        order: PlainOrder = "C",
    ) -> Self:
        dtype = record_dtype(dtype, formats, names, titles, aligned, byteorder)
        return ndarray.__new__(cls, shape, dtype, buf, offset, strides, order)

    def __array_finalize__(self: Any, obj: Any, /) -> None:
        if (own := self.dtype).type is void and own.names is not None:
            self._set_dtype(_strida._with_scalar_class(own, record))

    def __getattr__(self, name: str) -> Any:
        if not _has_field(self, name):
            raise _no_attribute(self, name)
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        if _has_field(self, name):
            self[name] = value
            return
        super().__setattr__(name, value)
        if name == "dtype":
            recarray.__array_finalize__(self, None)

    def __getitem__(self, index: Any) -> Any:
        found = super().__getitem__(index)
        is_column = isinstance(found, recarray) and found.dtype.names is None
        return found.view(ndarray) if is_column else found

    def __repr__(self) -> str:
        start, dtype = "rec.array(", _strida._with_scalar_class(self.dtype, void)
        values = array2string(asarray(self), separator=", ", prefix=start, suffix=",")
        shape = f", shape={self.shape}" if self.size == 0 and self.shape != (0,) else ""
        return f"{start}{values}{shape},\n{' ' * len(start)}dtype={dtype})"

    def field(self, attr: int | str, val: Any = None) -> Any:
        """The field that has this name or position or, if `val` is given, assigns it."""
        name = attr if isinstance(attr, str) else (self.dtype.names or ())[attr]
        if val is None:
            return self[name]
        self[name] = val
        return None
