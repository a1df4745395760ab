"""`__array_function__` dispatch, and what the routines share for handing back results."""

import functools
import importlib
import inspect
import sys
import warnings
from collections.abc import Callable
from typing import Any, TypeVar, cast

from . import _numpy, _strida
from ._ecosystem import introduce_to
from ._protocols import _is_default, by_precedence, find_wrapper, leaves
from ._strida import asarray, ndarray
from ._ufunc import _NoValue

Function = TypeVar("Function", bound=Callable[..., Any])

native: Any = _strida.routines
deliver: Callable[..., Any] = _strida._deliver
same_class: Callable[..., Any] = _strida._same_class

# Classes that neither take a function over nor have methods to leave its work to.
_ORDINARY = frozenset(
    {ndarray, type(None), type(_NoValue), type, bool, int, float, complex, str, list, tuple}
)
_WRITERS = ("save", "savetxt", "savez", "savez_compressed")


def _candidates(places: list[tuple[str, int, str]], args: Any, kwargs: Any) -> list[Any]:
    found: list[Any] = []
    for name, position, form in places:
        value = args[position] if position < len(args) else kwargs.get(name)
        if form == "rest":
            found += args[position:]
        elif form == "nested":
            found += leaves(value)
        elif form == "each" and isinstance(value, (list, tuple)):
            found += value
        else:
            found.append(value)
    return found


def _numpy_twin(func: Any) -> Any:
    """NumPy's function of the same name, if NumPy is loaded."""
    found = sys.modules.get("numpy")
    if found and func.__module__ == "strida.lib.recfunctions":
        importlib.import_module("numpy.lib.recfunctions")  # NumPy does not load it of itself.
    for part in (*func.__module__.split(".")[1:], func.__name__):
        found = getattr(found, part, None)
    return found


def _is_in_package(taker: Any) -> bool:
    """Libraries that know only NumPy recognise its function, and not ours of the same name."""
    return hasattr(sys.modules.get(type(taker).__module__.partition(".")[0]), "__path__")


def _elements(value: Any) -> Any:
    """What a file keeps of `value`. We write every file ourselves, and never through NumPy."""
    if not _numpy.is_subclass(value):
        return value
    if (masked := sys.modules.get("numpy.ma")) and masked.flatten_mask(masked.getmask(value)).any():
        raise TypeError("a file cannot keep the mask; save the array's `filled()` and its `mask`")
    return asarray(value)


def _override(func: Any, values: list[Any], args: Any, kwargs: Any) -> Any:
    takers = by_precedence(x for x in values if hasattr(type(x), "__array_function__"))
    others = [
        x for x in takers if not _is_default(type(x).__array_function__, "__array_function__")
    ]
    has_subclass = any(map(_numpy.is_subclass, (*takers, *args, *kwargs.values())))
    if has_subclass and all(map(_numpy.is_subclass, others)):
        if func.__name__ not in _WRITERS:
            return _numpy.hand_over(_numpy_twin(func), args, kwargs)
        args, kwargs = tuple(map(_elements, args)), {k: _elements(x) for k, x in kwargs.items()}
    if not others:
        return func._implementation(*args, **kwargs)
    types = tuple(map(type, takers))
    for taker in takers:
        method = type(taker).__array_function__
        if _is_default(method, "__array_function__"):
            method = ndarray.__array_function__
        introduce_to(taker)
        twin = (
            _numpy_twin(func) if _is_in_package(taker) and not isinstance(taker, ndarray) else None
        )
        result = method(taker, twin or func, types, args, kwargs)
        if result is NotImplemented and twin is not None:
            result = method(taker, func, types, args, kwargs)
        if result is not NotImplemented:
            return result
    raise TypeError(
        f"no implementation found for '{func.__module__}.{func.__name__}' on types that "
        f"implement __array_function__: {list(types)}"
    )


@functools.cache
def _places(func: Any) -> list[tuple[str, int, str]]:
    parameters = inspect.signature(func).parameters
    positional = [name for name, own in parameters.items() if own.kind < own.VAR_POSITIONAL]
    places = []
    for marked in func._takers.split():
        name = marked.lstrip("*")
        if name in parameters and parameters[name].kind is inspect.Parameter.VAR_POSITIONAL:
            places.append((name, len(positional), "rest"))
        else:
            position = positional.index(name) if name in positional else sys.maxsize
            places.append((name, position, ("one", "each", "nested")[len(marked) - len(name)]))
    return places


def call_with_any(func: Any, args: Any, kwargs: Any) -> Any:
    """Calls a function that `dispatch` made, with arguments that may take it over."""
    return _override(func, _candidates(_places(func), args, kwargs), args, kwargs)


def dispatch(names: str, module: str = "strida") -> Callable[[Function], Function]:
    """Lets the arguments `names` take a function over through `__array_function__`.

    `*name` stands for the items of a sequence, and `**name` for those of nested lists.
    """

    def decorate(implementation: Function) -> Function:
        public = _strida._Dispatcher(implementation, "*" in names)
        functools.update_wrapper(public, implementation)
        vars(public).update(__module__=module, _takers=names)
        return cast(Function, public)

    return decorate


def given(**keywords: Any) -> dict[str, Any]:
    """Those of the keywords that the caller did not leave out."""
    return {name: value for name, value in keywords.items() if value is not _NoValue}


def value_or(value: Any, default: Any) -> Any:
    """`value`, unless the caller left it out."""
    return default if value is _NoValue else value


def is_foreign(value: Any) -> bool:
    """Whether `value` is of another library, whose own methods should get the work.

    NumPy's plain arrays and scalars are not: they convert, so that the result is ours.
    """
    kind = type(value)
    if kind in _ORDINARY or isinstance(value, (ndarray, _strida.generic)):
        return False
    numpy = sys.modules.get("numpy")
    return numpy is None or not (kind is numpy.ndarray or isinstance(value, numpy.generic))


def receiver(a: Any, method: str) -> Any:
    """The object whose `method` does the work of the function of that name."""
    if isinstance(a, ndarray) or (is_foreign(a) and hasattr(a, method)):
        return a
    return _strida.asanyarray(a)


def in_subclass(result: Any, models: Any) -> Any:
    """`result` in the class of the model with the highest priority, for `same_class`."""
    wrapper = find_wrapper(x for x in models if isinstance(x, ndarray))
    return result if wrapper is None else wrapper._view_like(result)


def check_device(device: Any) -> None:
    """Refuses a device that arrays cannot be made on."""
    if device is not None:
        _strida.empty(0, device=device)


def first_class(result: Any, models: Any) -> Any:
    """As `same_class`, but among equal priorities the first model wins, even a plain array."""
    arrays = [x for x in models if isinstance(x, ndarray)]
    if all(type(x) is ndarray for x in arrays):
        return result
    return same_class(result, max(arrays, key=lambda x: x.__array_priority__))


def filled(out: Any, result: Any, casting: str) -> Any:
    """`out` with the elements of `result`, for `deliver`."""
    target = writable(out)
    if target.shape != result.shape:
        raise ValueError(f"the output has shape {target.shape}, but the result {result.shape}")
    native.copyto(target, result, casting, True)
    return out


def writable(out: Any) -> Any:
    """The array through which `out`, ours or NumPy's, is written."""
    if isinstance(out, ndarray):
        return out
    if not isinstance(out, getattr(sys.modules.get("numpy"), "ndarray", ())):
        raise TypeError(f"the output must be an array, not {type(out).__name__}")
    return asarray(out)


def warn(message: str, category: type[Warning] = RuntimeWarning) -> None:
    """Warns at the first line outside this package."""
    frame: Any = sys._getframe(1)
    level = 2
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("strida."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def unboxed(result: Any) -> Any:
    """A statistic of objects, as a number of our own if it is a lone Python float or complex."""
    is_lone = result.ndim == 0 and result.dtype.hasobject
    return asarray(result[()]) if is_lone and type(result[()]) in (float, complex) else result
