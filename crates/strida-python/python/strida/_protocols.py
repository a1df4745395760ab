"""How other classes take over ufuncs, operators and functions, and how we take over NumPy's."""

import sys
import warnings
from collections.abc import Iterable
from typing import Any

from . import _numpy, _strida
from ._dtype import is_numpy
from ._ecosystem import introduce_to
from ._strida import generic, ndarray

_SCALAR_PRIORITY = -1000000.0
_MISSING: Any = object()
_OF_SCALARS = generic._array_ufunc


def _is_default(method: Any, name: str) -> bool:
    """Whether `method` is that of a plain array, ours or NumPy's."""
    foreign = getattr(sys.modules.get("numpy"), "ndarray", None)
    return method is getattr(ndarray, name) or method is getattr(foreign, name, _MISSING)


def _ufunc_override(value: Any) -> Any:
    method = getattr(type(value), "__array_ufunc__", _MISSING)
    return _MISSING if method is _OF_SCALARS or _is_default(method, "__array_ufunc__") else method


def by_precedence(values: Iterable[Any]) -> list[Any]:
    """The first value of each class: subclasses before their bases, and else from the left."""
    ordered: list[Any] = []
    for value in values:
        if all(type(value) is not type(other) for other in ordered):
            bases = (i for i, other in enumerate(ordered) if isinstance(value, type(other)))
            ordered.insert(next(bases, len(ordered)), value)
    return ordered


def own_ufunc(ufunc: Any) -> Any:
    """The built-in ufunc that `ufunc` is, ours or NumPy's of the same name; or else None."""
    name = getattr(ufunc, "__name__", "")
    own, twin = _strida._ufuncs.get(name), getattr(sys.modules.get("numpy"), name, None)
    is_clip = name == "clip" and is_numpy(ufunc, "ufunc")
    return own if ufunc is own or ufunc is twin or is_clip else None


def is_for_numpy(values: Any, takers: Iterable[Any]) -> bool:
    """Whether a call is NumPy's: one of `values` needs it, and no other class overrides it."""
    return any(map(_numpy.needs_numpy, values)) and all(map(_numpy.needs_numpy, takers))


def _operands(inputs: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
    return (*inputs, *keywords.get("out", ()), keywords.get("where"))


def override_ufunc(ufunc: Any, method: str, inputs: Any, keywords: dict[str, Any]) -> Any:
    """The result of the first override that takes the call; NotImplemented if there are none."""
    operands = _operands(inputs, keywords)
    takers = by_precedence(x for x in operands if _ufunc_override(x) is not _MISSING)
    for taker in takers:
        if _ufunc_override(taker) is None:
            raise TypeError(
                f"operand '{type(taker).__name__}' does not support ufuncs (__array_ufunc__=None)"
            )
    if is_for_numpy(operands, takers) and own_ufunc(ufunc) is ufunc:
        twin = getattr(sys.modules["numpy"], ufunc.__name__)
        return _numpy.hand_over(getattr(twin, method), inputs, keywords)
    for taker in takers:
        introduce_to(taker)
        result = _ufunc_override(taker)(taker, ufunc, method, *inputs, **keywords)
        if result is not NotImplemented:
            return result
    if takers:
        names = ", ".join(repr(type(x).__name__) for x in inputs + keywords.get("out", ()))
        shown = [*map(repr, (ufunc, method, *inputs)), *(f"{k}={v!r}" for k, v in keywords.items())]
        raise TypeError(
            "operand type(s) all returned NotImplemented from "
            f"__array_ufunc__({', '.join(shown)}): {names}"
        )
    return NotImplemented


def array_ufunc(self: Any, ufunc: Any, method: str, /, *inputs: Any, **keywords: Any) -> Any:
    """Runs a ufunc, ours or NumPy's of the same name, unless an operand overrides it."""
    operands = _operands(inputs, keywords)
    takers = [x for x in operands if _ufunc_override(x) is not _MISSING]
    if isinstance(ufunc, _strida.ufunc):
        return NotImplemented if takers else getattr(ufunc, method)(*inputs, **keywords)
    own = own_ufunc(ufunc)
    # Another library's ufunc, such as SciPy's or Numba's, runs on our memory.
    if is_for_numpy(operands, takers) or (own is None and not takers):
        return _numpy.run(getattr(ufunc, method), inputs, keywords)
    if not takers:
        return getattr(own, method)(*inputs, **keywords)
    # Dask may have declined already, when it did not yet know our arrays.
    for taker in filter(introduce_to, takers):
        return taker.__array_ufunc__(ufunc, method, *inputs, **keywords)
    return NotImplemented


def scalar_ufunc(self: Any, ufunc: Any, method: str, /, *inputs: Any, **keywords: Any) -> Any:
    """Runs NumPy's ufunc in strida if all operands are scalars, so that the result stays ours.

    Next to anything else, our scalars become NumPy's: one number must not decide an array's class.
    """
    if isinstance(ufunc, _strida.ufunc):
        return array_ufunc(self, ufunc, method, *inputs, **keywords)
    numpy = sys.modules["numpy"]
    scalars = generic | numpy.generic | int | float | complex
    if own_ufunc(ufunc) and all(isinstance(x, scalars) for x in inputs) and "out" not in keywords:
        return array_ufunc(self, ufunc, method, *inputs, **keywords)
    if any(isinstance(x, generic) for x in keywords.get("out", ())):
        return NotImplemented

    def convert(x: Any) -> Any:
        return numpy.asarray(x)[()] if isinstance(x, generic) else x

    keywords = {key: convert(value) for key, value in keywords.items()}
    return getattr(ufunc, method)(*map(convert, inputs), **keywords)


def has_ufuncs_of_its_own(array: Any) -> bool:
    """Whether the class of `array` overrides `__array_ufunc__`."""
    return type(array) is not ndarray and _ufunc_override(array) is not _MISSING


def leaves(value: Any) -> Iterable[Any]:
    """What is inside nested lists and tuples."""
    if type(value) not in (list, tuple):
        return (value,)
    return (leaf for item in value for leaf in leaves(item))


def array_function(self: Any, /, func: Any, types: Any, args: Any, kwargs: Any) -> Any:
    """Runs a function, ours or NumPy's of the same name, if all arguments are plain arrays."""
    if not isinstance(args, tuple) or not isinstance(kwargs, dict):
        raise TypeError("args must be a tuple, and kwargs must be a dict")
    foreign = getattr(sys.modules.get("numpy"), "ndarray", ndarray)
    if not all(issubclass(cls, (ndarray, foreign)) for cls in types):
        # Dask may have declined already, when it did not yet know our arrays.
        for taker in filter(introduce_to, leaves((args, tuple(kwargs.values())))):
            return taker.__array_function__(func, types, args, kwargs)
        return NotImplemented
    module = getattr(func, "__module__", None) or ""
    has_subclass = any(cls is not foreign and not issubclass(cls, ndarray) for cls in types)
    if has_subclass and module.partition(".")[0] == "numpy":
        return _numpy.run(func, args, kwargs)
    if module == "numpy":
        func = getattr(sys.modules["strida"], func.__name__, func)
    return getattr(func, "_implementation", func)(*args, **kwargs)


def create_like(name: str, like: Any, args: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    """Hands a call of the function `name` to the object that was given as `like`."""
    func, method = (
        getattr(sys.modules["strida"], name),
        getattr(type(like), "__array_function__", None),
    )
    if method is None:
        raise TypeError(
            "The `like` argument must be an array-like that implements `__array_function__`"
        )
    if _is_default(method, "__array_function__"):
        return func(*args, **keywords)
    result = method(like, func, (type(like),), args, keywords)
    if result is NotImplemented:
        raise TypeError(f"no implementation found for 'strida.{name}' on {type(like)}")
    return result


def _priority(value: Any, default: float) -> float:
    try:
        return float(getattr(value, "__array_priority__", default))
    except Exception:  # As in NumPy, a priority that cannot be had counts as none.
        return default


def defers(own: Any, other: Any, in_place: bool) -> bool:
    """Whether `own` should leave an operator to the reflected method of `other`."""
    if type(own) is type(other):
        return False
    method = getattr(type(other), "__array_ufunc__", _MISSING)
    if method is not _MISSING and method is not _OF_SCALARS:
        return method is None and not in_place
    if isinstance(other, type(own)):
        return False
    return _priority(own, _SCALAR_PRIORITY) < _priority(other, _SCALAR_PRIORITY)


def is_mere_object(value: Any) -> bool:
    """Whether `value` overrides no ufunc, and converts to an array only as one object."""
    if hasattr(type(value), "__array_ufunc__") or hasattr(type(value), "__len__"):
        return False
    array = _strida.asarray(value)
    return bool(array.shape == () and array.dtype == object and array[()] is value)


def incomparable(own: Any, other: Any, answer: bool) -> Any:
    """`==` or `!=` of operands whose dtypes cannot be compared: `answer` throughout."""
    a, b = _strida.asarray(own), _strida.asarray(other)
    if "V" in (a.dtype.kind, b.dtype.kind):
        raise TypeError(f"Cannot compare structured or void arrays of {a.dtype} and {b.dtype}")
    blanks = _strida.zeros(a.shape, bool), _strida.zeros(b.shape, bool)
    result = _strida._ufuncs["not_equal" if not answer else "equal"](*blanks)
    return wrap_result(_strida.asarray(result), None, (own,), None, result.ndim == 0)


def find_wrapper(inputs: Iterable[Any]) -> Any:
    """The input whose `__array_wrap__` a result goes through, or None for a plain array."""
    best, highest = _MISSING, 0.0
    plain = (ndarray, getattr(sys.modules.get("numpy"), "ndarray", None))
    for value in inputs:
        if type(value) in plain:
            candidate, priority = None, 0.0
        elif isinstance(value, (generic, int, float, complex, str, bytes)) or is_numpy(
            value, "generic"
        ):
            candidate, priority = None, _SCALAR_PRIORITY
        elif hasattr(value, "__array_wrap__") and not isinstance(value, type):
            candidate, priority = value, _priority(value, 0.0)
        else:
            continue
        beats_plain = candidate is not None and best is None and priority == highest == 0
        if best is _MISSING or priority > highest or beats_plain:
            best, highest = candidate, priority
    return None if best is _MISSING else best


def wrap_result(array: Any, out: Any, inputs: Any, context: Any, scalar: bool) -> Any:
    """What the caller gets for `array`, which lies in `out` if that was given."""
    if is_numpy(out, "ndarray"):
        return out
    wrapper = find_wrapper(inputs) if out is None else out
    if wrapper is None:
        return array[()] if scalar else array
    if is_numpy(wrapper, "ndarray"):
        array = array.to_numpy()
    wrap = wrapper.__array_wrap__
    try:
        return wrap(array, context, scalar)
    except TypeError:
        try:
            result = wrap(array, context)
        except TypeError:
            result = wrap(array)
    message = "__array_wrap__ must accept context and return_scalar arguments"
    warnings.warn(message, DeprecationWarning, stacklevel=2)
    return result
