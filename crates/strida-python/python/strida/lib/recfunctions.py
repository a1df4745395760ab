"""Editing the fields of records, and merging, stacking and joining them.

strida has no masked arrays. With `usemask=True`, a result is a plain array if it has no gaps, and
is otherwise refused. With `usemask=False`, the gaps are filled.
"""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, Literal

from .. import _strida
from .._choices import Casting
from .._dispatch import dispatch, native, writable
from .._recarray import recarray
from .._strida import asanyarray, asarray, ndarray

__all__ = [
    "append_fields",
    "apply_along_fields",
    "assign_fields_by_name",
    "drop_fields",
    "find_duplicates",
    "flatten_descr",
    "get_fieldstructure",
    "get_names",
    "get_names_flat",
    "join_by",
    "merge_arrays",
    "rec_append_fields",
    "rec_drop_fields",
    "rec_join",
    "recursive_fill_fields",
    "rename_fields",
    "repack_fields",
    "require_fields",
    "stack_arrays",
    "structured_to_unstructured",
    "unstructured_to_structured",
]

JoinType = Literal["inner", "leftouter", "outer"]


def _walk(dtype: Any, parents: tuple[str, ...] = ()) -> Iterator[tuple[str, Any, tuple[str, ...]]]:
    """The name, dtype and parents of each field, with a record before its own fields."""
    for name in dtype.names or ():
        yield name, dtype[name], parents
        yield from _walk(dtype[name], (*parents, name))


def get_names(adtype: Any) -> tuple[Any, ...]:
    """The names of the fields. A nested record is a pair of its name and the names in it."""
    return tuple(
        name if adtype[name].names is None else (name, get_names(adtype[name]))
        for name in adtype.names
    )


def get_names_flat(adtype: Any) -> tuple[str, ...]:
    """The names of the fields at every depth."""
    return tuple(name for name, _, _ in _walk(adtype))


def flatten_descr(ndtype: Any) -> tuple[tuple[str, Any], ...]:
    """The name and dtype of each field that is not itself a record."""
    if ndtype.names is None:
        return (("", ndtype),)
    return tuple((name, own) for name, own, _ in _walk(ndtype) if own.names is None)


def get_fieldstructure(
    adtype: Any, lastname: str | None = None, parents: Mapping[str, list[str]] | None = None
) -> dict[str, list[str]]:
    """For each field, the names of the records that it is nested in.

    They start with `lastname`, if that is given, and its own `parents`.
    """
    known = dict(parents or {})
    outer = (*known.get(lastname, ()), lastname) if lastname else ()
    return known | {name: list(above) for name, _, above in _walk(adtype, outer)}


def _filling(usemask: bool, value: Any = None, defaults: Mapping[str, Any] | None = None) -> Any:
    return None if usemask else (value, (defaults or {}).keys(), (defaults or {}).values())


def _result(records: Any, asrecarray: bool) -> ndarray:
    return asanyarray(records.view(recarray) if asrecarray else records)


def _several(names: Any) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _is_one(arrays: Any) -> bool:
    return hasattr(type(arrays), "__array_interface__")


@dispatch("input output", __name__)
def recursive_fill_fields(input: Any, output: Any) -> Any:
    """Assigns the fields of `input`, by name, to the first rows of `output`, and returns that."""
    native.assign_fields(writable(output)[: len(input)], input, False)
    return output


@dispatch("*seqarrays", __name__)
def merge_arrays(
    seqarrays: Any,
    fill_value: Any = -1,
    flatten: bool = False,
    usemask: bool = False,
    asrecarray: bool = False,
) -> ndarray:
    """Flattened arrays side by side: each as one field or, with `flatten`, as its fields."""
    arrays = [seqarrays] if _is_one(seqarrays) else seqarrays
    return _result(native.merge_arrays(arrays, flatten, _filling(usemask, fill_value)), asrecarray)


@dispatch("base", __name__)
def drop_fields(
    base: Any, drop_names: Any, usemask: bool = True, asrecarray: bool = False
) -> ndarray:
    """A copy without the fields of these names, at any depth."""
    base = asarray(base)
    names = set(_several(drop_names)).intersection(get_names_flat(base.dtype))
    return _result(native.drop_fields(base, names), asrecarray)


@dispatch("base", __name__)
def rec_drop_fields(base: Any, drop_names: Any) -> ndarray:
    """As `drop_fields`, and gives a `recarray`."""
    return drop_fields(base, drop_names, False, True)


@dispatch("base", __name__)
def rename_fields(base: Any, namemapper: Mapping[str, str]) -> ndarray:
    """A view in which fields, at any depth, have the names that `namemapper` gives for theirs."""
    base = asanyarray(base)
    names = [(old, namemapper[old]) for old in get_names_flat(base.dtype) if old in namemapper]
    return asanyarray(native.rename_fields(base, names))


@dispatch("base *data", __name__)
def append_fields(
    base: Any,
    names: Any,
    data: Any,
    dtypes: Any = None,
    fill_value: Any = -1,
    usemask: bool = True,
    asrecarray: bool = False,
) -> ndarray:
    """The flattened records with new fields: a name and an array, or a list of each."""
    columns = [data] if isinstance(names, str) else list(data)
    dtypes = list(dtypes) if isinstance(dtypes, (list, tuple)) else [dtypes]
    if len(dtypes) not in (1, len(columns)):
        raise ValueError(f"there are {len(dtypes)} dtypes for {len(columns)} fields")
    columns = list(map(asarray, columns, dtypes * len(columns)))
    records = native.append_fields(base, _several(names), columns, _filling(usemask, fill_value))
    return _result(records, asrecarray)


@dispatch("base *data", __name__)
def rec_append_fields(base: Any, names: Any, data: Any, dtypes: Any = None) -> ndarray:
    """As `append_fields` with `usemask=False`, and gives a `recarray`."""
    return append_fields(base, names, data, dtypes, -1, False, True)


@dispatch("a", __name__)
def repack_fields(a: Any, align: bool = False, recurse: bool = False) -> Any:
    """A dtype or an array with the fields in order, and with no padding or, with `align`, C's."""
    if not isinstance(a, _strida.dtype) and hasattr(a, "astype"):
        records = asanyarray(a)
        return records.astype(repack_fields(records.dtype, align, recurse), copy=False)
    return _strida._with_scalar_class(native.repack(a, align, recurse), _strida.dtype(a).type)


def _unshared(result: Any, source: Any, copy: bool) -> ndarray:
    return asanyarray(result.copy() if copy and native.may_share_memory(result, source) else result)


@dispatch("arr", __name__)
def structured_to_unstructured(
    arr: Any, dtype: Any = None, copy: bool = False, casting: Casting = "unsafe"
) -> ndarray:
    """A plain array with a new last axis for the values of each record; a view if it can be."""
    arr = asanyarray(arr)
    if arr.dtype.names == () and dtype is not None:
        raise NotImplementedError("records with no fields cannot be converted")
    return _unshared(native.to_unstructured(arr, dtype, casting), arr, copy)


@dispatch("arr", __name__)
def unstructured_to_structured(
    arr: Any,
    dtype: Any = None,
    names: Any = None,
    align: bool = False,
    copy: bool = False,
    casting: Casting = "unsafe",
) -> ndarray:
    """The last axis as records of `dtype`, or with these `names`; a view if it can be."""
    arr = asanyarray(arr)
    if arr.shape[-1:] == (0,):
        raise NotImplementedError("a last axis of length 0 cannot be converted")
    if dtype is None:
        names = [""] * sum(arr.shape[-1:]) if names is None else names
        dtype = _strida.dtype([(name, arr.dtype) for name in names], align)
    elif names is not None:
        raise ValueError("give either a dtype or names, but not both")
    elif align and not _strida.dtype(dtype).isalignedstruct:
        raise ValueError(f"align is True, but {dtype} is not aligned")
    return _unshared(native.to_structured(arr, dtype, casting), arr, copy)


@dispatch("arr", __name__)
def apply_along_fields(func: Callable[..., Any], arr: Any) -> Any:
    """Reduces the values of each record with `func`, which must take an `axis`."""
    return func(structured_to_unstructured(arr), axis=-1)


@dispatch("dst src", __name__)
def assign_fields_by_name(dst: Any, src: Any, zero_unassigned: bool = True) -> None:
    """Assigns each field of `dst` from the field of `src` that has its name, or else 0."""
    native.assign_fields(writable(dst), src, zero_unassigned)


@dispatch("array", __name__)
def require_fields(array: Any, required_dtype: Any) -> ndarray:
    """A copy as `required_dtype`, with the fields matched by name. New ones are 0."""
    return asanyarray(native.require_fields(array, required_dtype))


@dispatch("*arrays", __name__)
def stack_arrays(
    arrays: Any,
    defaults: Mapping[str, Any] | None = None,
    usemask: bool = True,
    asrecarray: bool = False,
    autoconvert: bool = False,
) -> Any:
    """Flattened records end to end, with the fields matched by name. A lone array is returned."""
    arrays = [arrays] if _is_one(arrays) else list(arrays)
    if len(arrays) == 1:
        return arrays[0]
    records = native.stack_arrays(arrays, autoconvert, _filling(usemask, None, defaults))
    return _result(records, asrecarray)


@dispatch("a", __name__)
def find_duplicates(
    a: Any, key: str | None = None, ignoremask: bool = True, return_index: bool = False
) -> Any:
    """The flattened records whose field `key`, or whose whole, equals another's; sorted by that."""
    records = keys = asanyarray(a).ravel()
    for name in (*get_fieldstructure(records.dtype)[key], key) if key else ():
        keys = keys[[name] if keys.dtype[name].shape else name]
    positions = native.find_duplicates(keys)
    return (records[positions], positions) if return_index else records[positions]


@dispatch("r1 r2", __name__)
def join_by(
    key: Any,
    r1: Any,
    r2: Any,
    jointype: JoinType = "inner",
    r1postfix: str = "1",
    r2postfix: str = "2",
    defaults: Mapping[str, Any] | None = None,
    usemask: bool = True,
    asrecarray: bool = False,
) -> ndarray:
    """A row for each pair of rows that are equal in the fields `key`, sorted by those."""
    filling = _filling(usemask, None, defaults)
    records = native.join_by(_several(key), r1, r2, jointype, r1postfix, r2postfix, filling)
    return _result(records, asrecarray)


@dispatch("r1 r2", __name__)
def rec_join(
    key: Any,
    r1: Any,
    r2: Any,
    jointype: JoinType = "inner",
    r1postfix: str = "1",
    r2postfix: str = "2",
    defaults: Mapping[str, Any] | None = None,
) -> ndarray:
    """As `join_by` with `usemask=False`, and gives a `recarray`."""
    return join_by(key, r1, r2, jointype, r1postfix, r2postfix, defaults, False, True)
