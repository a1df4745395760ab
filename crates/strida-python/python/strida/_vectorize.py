"""Python functions that broadcast over arrays."""

import functools
import itertools
import re
from collections.abc import Callable
from typing import Any

from . import _strida
from ._dispatch import native, same_class
from ._strida import asanyarray, asarray
from ._ufunc import _NoValue

_OPERAND = r"\((?:\w+(?:,\w+)*)?\)"
_SIDE = rf"{_OPERAND}(?:,{_OPERAND})*"
_NEEDS_OTYPES = "the dtypes cannot be learnt from inputs of size 0; give `otypes`"

Core = list[list[str]]


def _parse(signature: str) -> list[Core]:
    """The names of the core axes of each input, and of each output."""
    text = "".join(signature.split())
    if not re.fullmatch(f"{_SIDE}->{_SIDE}", text):
        raise ValueError(f"not a valid gufunc signature: {signature}")
    sides = (re.findall(_OPERAND, side) for side in text.split("->"))
    return [[re.findall(r"\w+", operand) for operand in side] for side in sides]


def _outer_shape(array: Any, names: list[str], lengths: dict[str, int]) -> tuple[int, ...]:
    """The shape before the core axes, whose lengths are noted or else checked."""
    outer = array.ndim - len(names)
    if outer < 0:
        raise ValueError(f"shape {array.shape} does not have enough dimensions for {names}")
    for name, length in zip(names, array.shape[outer:], strict=True):
        if lengths.setdefault(name, length) != length:
            raise ValueError(
                f"inconsistent size for core dimension {name!r}: {length} and {lengths[name]}"
            )
    return tuple(array.shape[:outer])


def _results(value: Any) -> tuple[Any, ...]:
    return value if isinstance(value, tuple) else (value,)


def _kind(dtype: Any) -> Any:
    """A dtype without its length, which the values then decide."""
    dtype = _strida.dtype(dtype)
    return dtype.kind if dtype.kind in "SU" else dtype


class vectorize:
    """Calls a Python function on each element of arrays that broadcast together.

    It is a convenience, and no faster than a loop. The dtypes of the results are `otypes`, or else
    those of a first call, which `cache` keeps from being repeated. Arguments whose position or
    name is in `excluded` are passed as they are. With a `signature` such as "(n),(n)->()", the
    function gets sub-arrays. Without a function, the result is a decorator.
    """

    def __init__(
        self,
        pyfunc: Any = _NoValue,
        otypes: Any = None,
        doc: str | None = None,
        excluded: Any = None,
        cache: bool = False,
        signature: str | None = None,
    ) -> None:
        self.otypes = None if otypes is None else [_kind(one) for one in otypes]
        self.excluded, self.cache, self.signature = set(excluded or ()), cache, signature
        self._doc, self._cores = doc, None if signature is None else _parse(signature)
        self.pyfunc = _NoValue
        if pyfunc is not _NoValue:
            self._wrap(pyfunc)

    def _wrap(self, pyfunc: Any) -> None:
        if not callable(pyfunc):
            raise TypeError(f"vectorize needs a function, not {type(pyfunc).__name__}")
        functools.update_wrapper(self, pyfunc, updated=())
        self.pyfunc, self.__doc__ = pyfunc, self._doc or self.__doc__

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self.pyfunc is _NoValue:
            if kwargs or len(args) != 1:
                raise TypeError("as a decorator, vectorize takes one function")
            self._wrap(args[0])
            return self
        given: dict[Any, Any] = dict(enumerate(args)) | kwargs
        varying = [key for key in given if key not in self.excluded]

        def call(*values: Any) -> Any:
            now = given | dict(zip(varying, values, strict=True))
            positional = [now.pop(place) for place in range(len(args))]
            return self.pyfunc(*positional, **now)

        if not varying:
            return call()
        function = self.pyfunc if not kwargs and len(varying) == len(args) else call
        run = self._on_elements if self._cores is None else self._on_cores
        results = run(function, [given[key] for key in varying])
        return results[0] if len(results) == 1 else tuple(results)

    def _on_elements(self, function: Callable[..., Any], values: list[Any]) -> list[Any]:
        dtypes, each = self.otypes, function
        if dtypes is None:
            arrays = [asarray(value) for value in values]
            if any(array.size == 0 for array in arrays):
                raise ValueError(_NEEDS_OTYPES)
            known = [function(*(array.flat[0] for array in arrays))]
            dtypes = [_kind(asarray(one).dtype) for one in _results(known[0])]
            if self.cache:
                each = lambda *items: known.pop() if known else function(*items)  # noqa: E731
        objects = [asanyarray(value, object) for value in values]
        results = _strida.frompyfunc(each, len(values), len(dtypes))(*objects, out=...)
        return [one.astype(dtype) for one, dtype in zip(_results(results), dtypes, strict=True)]

    def _on_cores(self, function: Callable[..., Any], values: list[Any]) -> list[Any]:
        inputs, outputs = self._cores or ([], [])
        if len(values) != len(inputs):
            raise TypeError(f"wrong number of positional arguments for {self.signature}")
        arrays, lengths = [asanyarray(value) for value in values], dict[str, int]()
        outers = [_outer_shape(a, names, lengths) for a, names in zip(arrays, inputs, strict=True)]
        shape = native.broadcast_shapes(outers)
        spread = [
            native.broadcast_to(a, shape + a.shape[len(outer) :], False)
            for a, outer in zip(arrays, outers, strict=True)
        ]

        def allocate(dtypes: Any) -> list[Any]:
            if any(name not in lengths for names in outputs for name in names):
                raise ValueError("new output dimensions cannot be learnt from inputs of size 0")
            shapes = [shape + tuple(lengths[name] for name in names) for names in outputs]
            return [_strida.empty(*pair) for pair in zip(shapes, dtypes, strict=True)]

        results: list[Any] = []
        for index in itertools.product(*map(range, shape)):
            parts = _results(function(*(a[index] for a in spread)))
            if len(parts) != len(outputs):
                raise ValueError(f"wrong number of outputs for {self.signature}: {len(parts)}")
            if not results:
                for part, names in zip(parts, outputs, strict=True):
                    _outer_shape(asarray(part), names, lengths)
                results = allocate(self.otypes or [asarray(part).dtype for part in parts])
            for result, part in zip(results, parts, strict=True):
                result[index] = part
        if not results and self.otypes is None:
            raise ValueError(_NEEDS_OTYPES)
        return [same_class(result, *arrays) for result in results or allocate(self.otypes)]
