"""`fuse`: a function of arrays, run as one pass over memory.

The function is called with stand-ins that record the ufuncs applied to them. The engine runs what
was recorded when a value is needed, and before any array is written or exported.

A step is recorded only if its operands are stand-ins and numbers, and the handling of errors and
warnings is the caller's. Anything else is done at once, by the code that does it without `fuse`.
"""

import functools
import itertools
import operator
from collections.abc import Callable
from typing import Any

from . import _errstate, _strida
from ._dispatch import deliver, native
from ._dtype import is_numpy
from ._numpy import OPERATORS
from ._protocols import own_ufunc
from ._strida import _ufuncs, ndarray
from ._trace import Result, Step, Trace, run_steps, tracing

_REDUCTIONS = {"amin": "min", "amax": "max"} | {x: x for x in ("sum", "mean", "min", "max")}
_UNARY = {"neg": "negative", "pos": "positive", "abs": "absolute", "invert": "invert"}
# The exponents for which `**` is another ufunc, and the kinds of dtype for which it is.
_POWERS = {
    (int, 2): ("square", "biufc"),
    (int, -1): ("reciprocal", "fc"),
    (float, 0.5): ("sqrt", "fc"),
}
_EXPORTS = ("__array_interface__", "__array_struct__", "__dlpack__", "ctypes", "data", "to_numpy")


def _model(value: Any) -> Any:
    """Something with the shape and dtype of `value`."""
    if type(value) is not _Lazy:
        return value
    return value._source.model if _is_pending(value) else value._source


def _is_pending(value: Any) -> bool:
    return type(value) is _Lazy and type(value._source) is Result


def _record(trace: Trace, operation: Any, operands: Any) -> Any:
    """Stand-ins for the results of a step, or None if it has to be done at once."""

    def is_traced(x: Any) -> bool:
        if type(x) is _Lazy:
            return x._trace is trace
        if isinstance(x, _strida.generic) or is_numpy(x, "generic"):
            return x.dtype.kind in "biufc"
        return type(x) in (bool, int, float, complex)

    if not trace.may_record() or not all(map(is_traced, operands)):
        return None
    places = list(range(getattr(operation, "nout", 1)))
    outputs, program = [len(operands) + x for x in places], [(operation, range(len(operands)))]
    try:
        forms = native.fused(map(_model, operands), program, outputs, "describe", None, False)
    except (TypeError, ValueError, OverflowError):
        return None  # The operation itself says what is wrong.
    if any(kind.kind not in "biufc" for _, kind in forms):
        return None
    step = Step(operation, [x._source if type(x) is _Lazy else x for x in operands])
    for source in step.operands:
        if type(source) is Result:
            trace.unused.pop(source.step.time, None)
    trace.unused[step.time] = step
    models = (native.broadcast_to(_strida.zeros((), kind), shape, False) for shape, kind in forms)
    results = [_Lazy(trace, Result(step, *pair)) for pair in enumerate(models)]
    return results[0] if len(results) == 1 else tuple(results)


def _replace(value: Any, change: Callable[[Any], Any]) -> Any:
    """`value` with `change` applied inside its tuples, lists and dicts, if that changes any."""
    rebuild = getattr(type(value), "_make", None) if isinstance(value, tuple) else None
    if rebuild is None and type(value) not in (tuple, list, dict):
        return change(value)
    old = list(value.values() if type(value) is dict else value)
    new = [_replace(item, change) for item in old]
    if all(map(operator.is_, old, new)):
        return value
    return (rebuild or type(value))(zip(value, new, strict=True) if type(value) is dict else new)


def _pending(value: Any) -> list["_Lazy"]:
    found: dict[int, Any] = {}
    _replace(value, lambda x: found.setdefault(id(x), x))
    return list(filter(_is_pending, found.values()))


def _computed(value: Any) -> Any:
    """`value` with arrays for its stand-ins, which are computed in one pass."""
    for trace, values in itertools.groupby(_pending(value), lambda x: x._trace):
        trace.compute(list(values))
    return _replace(value, lambda x: x._source if type(x) is _Lazy else x)


def _lazy(trace: Trace, value: Any, is_argument: bool = False) -> Any:
    """A stand-in for `value` if it is an array of numbers, or for each such in a tuple.

    Memory that another library can write gets none, so it is never read late.
    """
    if type(value) is tuple:
        return tuple(_lazy(trace, item, is_argument) for item in value)
    is_traced = type(value) is ndarray and value.ndim and value.size and value.dtype.kind in "biufc"
    if is_traced and trace.is_recording and (trace.is_dry or not value._is_exposed):
        return _Lazy(trace, value, is_argument)
    return value


class _Lazy:
    """An array that may not have been computed yet."""

    __slots__ = ("__weakref__", "_is_argument", "_source", "_trace")
    __hash__: Any = None

    def __init__(self, trace: Trace, source: Any, is_argument: bool = False) -> None:
        self._trace, self._source, self._is_argument = trace, source, is_argument
        if type(source) is Result:
            trace.pending[id(self)] = self

    def _now(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Calls `function` with the arrays that the stand-ins stand for."""
        args, kwargs = _computed((args, kwargs))
        return _lazy(self._trace, function(*args, **kwargs))

    def _check_writing(self) -> None:
        if self._is_argument and self._trace.is_recording:
            raise TypeError("a fused function cannot write to its arguments; return a new array")

    def __array_ufunc__(self, ufunc: Any, method: str, /, *inputs: Any, **keywords: Any) -> Any:
        own = own_ufunc(ufunc)
        if own is not None and method == "__call__" and not own.signature and not keywords:
            if (recorded := _record(self._trace, own, inputs)) is not None:
                return recorded
        for target in inputs[:1] if method == "at" else keywords.get("out", ()):
            if type(target) is _Lazy:
                target._check_writing()
        result = self._now(getattr(ufunc, method), *inputs, **keywords)
        # `array += x` must leave `array` what it was.
        return _computed(result) if "out" in keywords else result

    def __array_function__(self, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
        name, is_first = func.__name__, bool(args) and args[0] is self
        if name == "where" and len(args) == 3:
            if (recorded := _record(self._trace, None, args)) is not None:
                return recorded
        if name in _REDUCTIONS and is_first:
            return self._reduce(_REDUCTIONS[name], *args[1:], **kwargs)
        if name == "clip" and len(args) == 3 and is_first and not kwargs:
            return self.clip(*args[1:])
        return self._now(func, *args, **kwargs)

    def _reduce(self, name: str, axis: Any = None, *args: Any, **kwargs: Any) -> Any:
        if (
            args
            or set(kwargs) - {"keepdims"}
            or not (_is_pending(self) and self._trace.may_record())
        ):
            return self._now(getattr(ndarray, name), self, axis, *args, **kwargs)
        total = self._trace.run([self._source], name, axis, kwargs.get("keepdims", False))[0]
        return _lazy(self._trace, deliver(total))

    def _apply(self, name: str, left: Any, right: Any) -> Any:
        """Records a binary operator, if that can be done."""
        if name == "power" and left is self and type(right) in (int, float):
            unary, kinds = _POWERS.get((type(right), right), ("", ""))
            if self.dtype.kind in kinds:
                return _record(self._trace, _ufuncs[unary], [self])
        return None if name == "matmul" else _record(self._trace, _ufuncs[name], [left, right])

    def _update(self, name: str, in_place: Any, other: Any) -> Any:
        """An operator such as `+=`. A value that is not computed yet has no views to keep up."""
        self._check_writing()
        new = self._apply(name, self, other) if _is_pending(self) else None
        if new is not None:
            if (new.shape, new.dtype) == (self.shape, self.dtype) and new._source.step.in_c_order:
                self._source = new._source
                return self
            del self._trace.unused[new._source.step.time], new
        in_place(*_computed((self, other)))
        return self

    def astype(self, dtype: Any, *args: Any, **kwargs: Any) -> Any:
        # A cast from complex numbers may warn.
        is_simple = not args and not kwargs and self.dtype.kind != "c"
        recorded = _record(self._trace, _strida.dtype(dtype), [self]) if is_simple else None
        return (
            self._now(ndarray.astype, self, dtype, *args, **kwargs)
            if recorded is None
            else recorded
        )

    clip: Any = ndarray.clip
    # So that the function's own `isinstance` tests answer as they would for the array.
    __class__: Any = property(lambda self: ndarray)

    def __getattr__(self, name: str) -> Any:
        if name in ("dtype", "itemsize", "nbytes", "ndim", "shape", "size"):
            return getattr(_model(self), name)
        if name in ("sum", "mean", "min", "max"):
            return functools.partial(self._reduce, name)
        if name in ("fill", "partition", "put", "resize", "sort"):
            self._check_writing()
        if name in _EXPORTS:
            # Writes through another library's view cannot be seen.
            self._trace.flush()
            self._trace.is_recording = False
        getattr(ndarray, name)  # What no array has is no reason to compute one.
        return _lazy(self._trace, getattr(_computed(self), name), self._is_argument)

    def __getitem__(self, index: Any) -> Any:
        array, index = _computed((self, index))
        part = array[index]
        is_view = getattr(part, "base", None) is not None
        return _lazy(self._trace, part, self._is_argument and is_view)

    def __setitem__(self, index: Any, value: Any) -> None:
        self._check_writing()
        operator.setitem(*_computed((self, index, value)))

    def __bytes__(self) -> bytes:
        return bytes(_computed(self))

    def __len__(self) -> int:
        return len(_model(self))


def _forward(name: str) -> Any:
    return lambda self, *args: getattr(_computed(self), name)(*_computed(args))


def _define(name: str, apply: Any) -> None:
    """Gives `_Lazy` the forms of the operator that stands for the ufunc `name`."""

    def either(self: _Lazy, left: Any, right: Any) -> Any:
        recorded = self._apply(name, left, right)
        return self._now(apply, left, right) if recorded is None else recorded

    stem = apply.__name__.rstrip("_")
    setattr(_Lazy, f"__{stem}__", lambda self, other: either(self, self, other))
    if hasattr(ndarray, f"__r{stem}__"):
        setattr(_Lazy, f"__r{stem}__", lambda self, other: either(self, other, self))
    if in_place := getattr(operator, f"i{stem}", None):
        setattr(_Lazy, f"__i{stem}__", lambda self, other: self._update(name, in_place, other))


for _name, _operator in OPERATORS.items():
    _define(_name, _operator)
for _stem, _name in _UNARY.items():
    setattr(_Lazy, f"__{_stem}__", lambda self, func=_ufuncs[_name]: func(self))
for _stem in "bool complex contains copy deepcopy float format int reduce_ex repr str".split():
    setattr(_Lazy, f"__{_stem}__", _forward(f"__{_stem}__"))


def fuse(function: Callable[..., Any]) -> Any:
    """A decorator that runs the elementwise work of a function in one pass, with no temporaries.

    The results have the same bits as without it. Ufuncs, operators, `where`, `clip` and `astype`
    of the arguments and of numbers fuse, and so does a final `sum`, `mean`, `min` or `max`.
    Anything else is computed as usual. The function must not write to its arguments.
    `f.explain(*args)` shows the program.
    """

    def call(trace: Trace, args: Any, kwargs: Any) -> Any:
        kwargs = {name: _lazy(trace, value, True) for name, value in kwargs.items()}
        return function(*_lazy(trace, args, True), **kwargs)

    @functools.wraps(function)
    def fused(*args: Any, **kwargs: Any) -> Any:
        # Inside another fused function, the work joins that one's.
        is_nested = any(type(x) is _Lazy for x in (*args, *kwargs.values()))
        # An exception or a callback must come from the very line that causes it.
        if is_nested or not set(_errstate.geterr().values()) <= {"ignore", "warn"}:
            return function(*args, **kwargs)
        with tracing() as trace:
            try:
                result = call(trace, args, kwargs)
            finally:
                # This also settles any stand-in that the function has stored somewhere.
                trace.flush()
            return _computed(result)

    def explain(*args: Any, **kwargs: Any) -> str:
        with tracing() as trace:
            trace.is_dry = True
            pending = _pending(call(trace, args, kwargs))
            if not pending:
                raise ValueError("the function returns no elementwise result to explain")
            return str(run_steps([value._source for value in pending], "explain"))

    vars(fused)["explain"] = explain
    return fused
