"""`fuse`: a function whose array operations stay deferred from one statement to the next."""

import functools
import operator
import sys
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

from . import _strida
from ._dtype import is_numpy
from ._errstate import errstate
from ._overloads import Fused
from ._strida import generic, ndarray

P = ParamSpec("P")
R = TypeVar("R")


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


class _Views:
    """Our views of the NumPy arrays among a call's arguments."""

    def __init__(self) -> None:
        self.ours: dict[int, Any] = {}
        self.theirs: dict[int, Any] = {}

    def lend(self, value: Any) -> Any:
        is_plain = is_numpy(value, "ndarray") and type(value) is sys.modules["numpy"].ndarray
        if not is_plain or value.dtype.kind not in "biufc":
            return value
        if id(value) not in self.ours:
            view = self.ours[id(value)] = _strida.asarray(value)
            self.theirs[id(view)] = value
        return self.ours[id(value)]

    def give_back(self, value: Any) -> Any:
        if id(value) in self.theirs:
            return self.theirs[id(value)]
        if type(value) is ndarray:
            return sys.modules["numpy"].asarray(value)
        return sys.modules["numpy"].asarray(value)[()] if isinstance(value, generic) else value


def fuse(function: Callable[P, R]) -> Fused[P, R]:
    """A decorator that fuses the elementwise work of a function across its statements.

    The results have the same bits as without it, and its warnings come when it returns. If it is
    given NumPy's arrays, it works on them without a copy and returns NumPy's.
    `f.explain(*args)` calls it, and tells which passes that took.
    """

    def in_scope(args: Any, kwargs: Any, explains: bool) -> Any:
        if not _strida._enter_fused(getattr(function, "__code__", None), explains):
            return function(*args, **kwargs)
        try:
            result = function(*args, **kwargs)
        finally:
            passes = _strida._leave_fused()
        return "\n".join(passes or ["nothing is fused"]) if explains else result

    def call(args: Any, kwargs: Any, explains: bool) -> Any:
        views = _Views()
        args, kwargs = [*map(views.lend, args)], {key: views.lend(x) for key, x in kwargs.items()}
        if views.ours:
            numpy = sys.modules["numpy"]
            with errstate(call=numpy.geterrcall(), **numpy.geterr()):
                return _replace(in_scope(args, kwargs, explains), views.give_back)
        # Inside another fused function, the work joins that one's.
        joins = not explains and _strida._is_fusing()
        return function(*args, **kwargs) if joins else in_scope(args, kwargs, explains)

    @functools.wraps(function)
    def fused(*args: Any, **kwargs: Any) -> Any:
        return call(args, kwargs, False)

    def explain(*args: Any, **kwargs: Any) -> str:
        fewest = _strida._defer_from(0)
        try:
            return str(call(args, kwargs, True))
        finally:
            _strida._defer_from(fewest)

    vars(fused)["explain"] = explain
    return cast("Fused[P, R]", fused)
