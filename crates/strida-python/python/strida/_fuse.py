"""`fuse`: a function of arrays, run as one pass over memory.

The function is called with stand-ins that record the ufuncs applied to them. The engine runs what
was recorded when a value is needed: as a result, in a reduction, or by anything that is not
elementwise.
"""

import functools
import itertools
from collections.abc import Callable
from typing import Any

from . import _strida
from ._dispatch import deliver, native
from ._select import where
from ._strida import asarray, ndarray
from .lib.mixins import NDArrayOperatorsMixin

_REDUCTIONS = {
    "sum": "sum",
    "mean": "mean",
    "min": "min",
    "amin": "min",
    "max": "max",
    "amax": "max",
}
_clock = itertools.count()


class _Step:
    """An operation (a ufunc, a dtype to cast to, or None for `where`) and its operands."""

    def __init__(self, operation: Any, operands: Any) -> None:
        self.operation, self.time = operation, next(_clock)
        self.operands = [x._source if isinstance(x, _Lazy) else x for x in operands]


class _Result:
    """One of the results of a step."""

    def __init__(self, step: _Step, place: int) -> None:
        self.step, self.place = step, place


def _record(operation: Any, operands: Any) -> Any:
    step = _Step(operation, operands)
    results = [_Lazy(_Result(step, place)) for place in range(getattr(operation, "nout", 1))]
    return results[0] if len(results) == 1 else tuple(results)


def _run(values: list["_Lazy"], action: str, axis: Any = None, keepdims: bool = False) -> Any:
    """Numbers the inputs and then the steps behind `values`, and hands them to the engine."""
    inputs: dict[int, Any] = {}
    steps: dict[int, _Step] = {}
    waiting = [value._source for value in values]
    while waiting:
        source = waiting.pop()
        if not isinstance(source, _Result):
            inputs[id(source)] = source
        elif source.step.time not in steps:
            steps[source.step.time] = source.step
            waiting += source.step.operands
    places = {key: place for place, key in enumerate(inputs)}
    firsts, count = {}, len(inputs)
    for time in sorted(steps):
        firsts[time], count = count, count + getattr(steps[time].operation, "nout", 1)

    def number(source: Any) -> int:
        is_result = isinstance(source, _Result)
        return firsts[source.step.time] + source.place if is_result else places[id(source)]

    program = [(steps[time].operation, list(map(number, steps[time].operands))) for time in firsts]
    outputs = [number(value._source) for value in values]
    return native.fused(inputs.values(), program, outputs, action, axis, bool(keepdims))


def _replace(value: Any, change: Callable[[Any], Any]) -> Any:
    """`value` with `change` applied to everything inside its tuples, lists and dicts."""
    if type(value) in (tuple, list):
        return type(value)(_replace(item, change) for item in value)
    if type(value) is dict:
        return {key: _replace(item, change) for key, item in value.items()}
    return change(value)


def _pending(value: Any) -> list["_Lazy"]:
    found: list[Any] = []
    _replace(value, found.append)
    return [x for x in found if isinstance(x, _Lazy) and isinstance(x._source, _Result)]


def _computed(value: Any) -> Any:
    """`value` with arrays for its stand-ins, which are all computed in one pass."""
    if pending := _pending(value):
        for lazy, array in zip(pending, _run(pending, "eval"), strict=True):
            lazy._source = deliver(array)
    return _replace(value, lambda x: x._source if isinstance(x, _Lazy) else x)


def _refuse_writing(*args: Any) -> Any:
    raise TypeError("a fused function cannot write to its arrays; return a new one instead")


class _Lazy(NDArrayOperatorsMixin):
    """An array that may not have been computed yet."""

    def __init__(self, source: Any, is_argument: bool = False) -> None:
        self._source, self._is_argument = source, is_argument

    def __array_ufunc__(self, ufunc: Any, method: str, /, *inputs: Any, **keywords: Any) -> Any:
        func = _strida._ufuncs.get(ufunc.__name__, ufunc)
        elementwise = (
            method == "__call__" and isinstance(func, _strida.ufunc) and not func.signature
        )
        if elementwise and not keywords:
            return _record(func, inputs)
        out = keywords.get("out", ())
        if elementwise and len(keywords) == len(out) == 1 and out[0] is self:
            return self._become(_record(func, inputs))
        if out or method == "at":
            _refuse_writing()
        return _lazy(getattr(func, method)(*_computed(inputs), **_computed(keywords)))

    def _become(self, result: "_Lazy") -> "_Lazy":
        """An operator such as `+=`, on an intermediate result."""
        if self._is_argument:
            _refuse_writing()
        if result.shape != self.shape:
            raise ValueError(f"an output of shape {self.shape} cannot hold shape {result.shape}")
        if not _strida.can_cast(result.dtype, self.dtype, "same_kind"):
            raise TypeError(f"Cannot cast output from {result.dtype} to {self.dtype}")
        self._source = result.astype(self.dtype)._source
        return self

    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        name = func.__name__
        if name == where.__name__ and len(args) == 3:
            return _record(None, args)
        if name in _REDUCTIONS and args and args[0] is self:
            return self._reduce(_REDUCTIONS[name], *args[1:], **kwargs)
        if name == "clip" and len(args) == 3 and args[0] is self and not kwargs:
            return self.clip(*args[1:])
        return _lazy(func(*_computed(args), **_computed(kwargs)))

    def _reduce(self, name: str, axis: Any = None, *args: Any, **kwargs: Any) -> Any:
        if args or set(kwargs) - {"keepdims"} or not _pending(self):
            return _lazy(getattr(_computed(self), name)(axis, *args, **_computed(kwargs)))
        return _lazy(deliver(_run([self], name, axis, **kwargs)[0]))

    def astype(self, dtype: Any) -> Any:
        return _record(_strida.dtype(dtype), [self])

    clip = ndarray.clip
    shape = property(lambda self: tuple(_run([self], "describe")[0][0]))
    dtype = property(lambda self: _run([self], "describe")[0][1])
    itemsize = property(lambda self: self.dtype.itemsize)
    ndim = property(lambda self: len(self.shape))
    __setitem__ = _refuse_writing

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name in ("sum", "mean", "min", "max"):
            return functools.partial(self._reduce, name)
        if name in ("fill", "partition", "put", "resize", "sort"):
            return _refuse_writing
        return _lazy(getattr(_computed(self), name))

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return asarray(_computed(self), dtype, copy=copy)

    def __getitem__(self, index: Any) -> Any:
        return _lazy(_computed(self)[_computed(index)], self._is_argument)

    def __len__(self) -> int:
        return len(_computed(self))

    def __bool__(self) -> bool:
        return bool(_computed(self))


def _lazy(value: Any, is_argument: bool = False) -> Any:
    return _replace(value, lambda x: _Lazy(x, is_argument) if type(x) is ndarray else x)


def fuse(function: Callable[..., Any]) -> Any:
    """A decorator that runs the elementwise work of a function in one pass, with no temporaries.

    The results have the same bits as without it. Ufuncs, operators, `where`, `clip` and `astype`
    fuse, and so does a final `sum`, `mean`, `min` or `max`; anything else is computed as usual.
    The function must not write to its arguments. `f.explain(*args)` shows the program.
    """

    def trace(args: Any, kwargs: Any) -> Any:
        return function(*_lazy(args, True), **_lazy(kwargs, True))

    @functools.wraps(function)
    def fused(*args: Any, **kwargs: Any) -> Any:
        result = trace(args, kwargs)
        # Inside another fused function, the work joins that one's.
        nested = any(isinstance(x, _Lazy) for x in (*args, *kwargs.values()))
        return result if nested else _computed(result)

    def explain(*args: Any, **kwargs: Any) -> str:
        pending = _pending(trace(args, kwargs))
        if not pending:
            raise ValueError("the function returns no elementwise result to explain")
        return str(_run(pending, "explain"))

    vars(fused)["explain"] = explain
    return fused
