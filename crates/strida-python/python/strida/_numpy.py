"""Handing a call to NumPy, with its own views of our arrays.

A subclass of NumPy's array, such as a masked array, means more than its elements, and only NumPy
knows what. So a call that has one among its arguments is NumPy's, and so is its result.
"""

import functools
import importlib
import operator
import sys
from collections.abc import Callable
from typing import Any, ParamSpec

from ._dtype import is_numpy
from ._errstate import geterr, geterrcall
from ._strida import generic, ndarray
from ._ufunc import _NoValue

P = ParamSpec("P")

OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "floor_divide": operator.floordiv,
    "remainder": operator.mod,
    "divmod": divmod,
    "power": operator.pow,
    "matmul": operator.matmul,
    "left_shift": operator.lshift,
    "right_shift": operator.rshift,
    "bitwise_and": operator.and_,
    "bitwise_or": operator.or_,
    "bitwise_xor": operator.xor,
    "equal": operator.eq,
    "not_equal": operator.ne,
    "less": operator.lt,
    "less_equal": operator.le,
    "greater": operator.gt,
    "greater_equal": operator.ge,
}


def is_subclass(value: Any) -> bool:
    """Whether `value` is of a subclass of NumPy's array."""
    return is_numpy(value, "ndarray") and type(value) is not sys.modules["numpy"].ndarray


def needs_numpy(value: Any) -> bool:
    """Whether `value` computes rightly only beside NumPy's own arrays. So do pandas' containers."""
    is_pandas = isinstance(getattr(type(value), "__pandas_priority__", None), int)
    return is_pandas or is_subclass(value)


def run(function: Any, args: Any, kwargs: Any) -> Any:
    """Calls `function` with NumPy's arrays and scalars in the place of ours."""
    numpy, views = sys.modules["numpy"], dict[int, Any]()

    def convert(value: Any) -> Any:
        if type(value) in (list, tuple):
            return type(value)(map(convert, value))
        if isinstance(value, ndarray):
            return views.setdefault(id(value), (numpy.asarray(value), value))[0]
        if isinstance(value, generic):
            return numpy.asarray(value)[()]
        return numpy._NoValue if value is _NoValue else value

    def restore(result: Any) -> Any:
        """An output that was ours comes back as it was given."""
        return next((ours for view, ours in views.values() if view is result), result)

    result = function(*map(convert, args), **{key: convert(x) for key, x in kwargs.items()})
    return tuple(map(restore, result)) if type(result) is tuple else restore(result)


def hand_over(function: Any, args: Any, kwargs: Any) -> Any:
    """As `run`, for a call that was made to strida, and so obeys strida's error state."""
    with sys.modules["numpy"].errstate(call=geterrcall(), **geterr()):
        return run(function, args, kwargs)


def call(name: str, args: Any, kwargs: Any) -> Any:
    """Hands a call to NumPy's function `name`."""
    return hand_over(getattr(sys.modules["numpy"], name), args, kwargs)


def operate(ufunc_name: str, left: Any, right: Any) -> Any:
    """Hands over the operator that stands for a ufunc."""
    return hand_over(OPERATORS[ufunc_name], (left, right), {})


def assertion(own: Callable[P, None]) -> Callable[P, None]:
    """Leaves an assertion about a subclass to the one of the same name in `numpy.testing`."""

    @functools.wraps(own)
    def either(*args: P.args, **kwargs: P.kwargs) -> None:
        __tracebackhide__ = True
        if any(map(is_subclass, (*args, *kwargs.values()))):
            hand_over(getattr(importlib.import_module("numpy.testing"), own.__name__), args, kwargs)
        else:
            own(*args, **kwargs)

    return either
