"""The rarer attributes of `ufunc`, and `explain`."""

import inspect
from collections.abc import Callable
from typing import Any, cast, get_args

from . import _strida
from ._choices import Casting, Order
from ._extend import extends
from ._strida import dtype, ufunc

_TYPE_ORDER = "?bBhHiIlLefdgFDGmMO"
_OPTIONS = {"casting": "same_kind", "order": "K", "dtype": None, "subok": True, "signature": None}
_SUMMARIES = {
    "matmul": "The product of matrices. An operand with one axis is a vector.",
    "matvec": "The product of a matrix and a vector.",
    "vecdot": "The dot product of two vectors, of which the first is conjugated.",
    "vecmat": "The product of a conjugated vector and a matrix.",
    "str_len": "The number of characters in a string, or of bytes.",
} | {
    name: f"What the method `{name}` of a string gives."
    for name in _strida._string_ufuncs
    if name.startswith("is")
}


class _NoValueType:
    """The default of an argument for which None means something."""

    def __repr__(self) -> str:
        return "<no value>"

    def __reduce__(self) -> str:
        return "_NoValue"


_NoValue: Any = _NoValueType()


def split_signature(func: Any, signature: Any) -> tuple[Any, ...]:
    """A `signature` argument as one dtype or None for each operand."""
    if isinstance(signature, bytes):
        signature = signature.decode()
    if not isinstance(signature, (str, tuple)):
        raise TypeError("the signature object to ufunc must be a string or a tuple.")
    if len(signature) == 1:
        raise TypeError("a signature needs an entry for each operand; use dtype= for just one")
    if isinstance(signature, str):
        inputs, arrow, outputs = signature.partition("->")
        if not arrow or (len(inputs), len(outputs)) != (func.nin, func.nout):
            raise ValueError(f"a type-string for {func.__name__} has the form {func.types[0]!r}")
        try:
            return tuple(map(dtype, inputs + outputs))
        except TypeError as error:
            raise ValueError(f"the type-string {signature!r} has an unknown letter") from error
    if len(signature) != func.nargs:
        raise ValueError(f"a type-tuple for {func.__name__} must have length {func.nargs}")
    return signature


def explain(func: Any, /, *args: Any, **kwargs: Any) -> str:
    """Tells what a ufunc, or its `reduce`, would do with these arguments, without doing it."""
    if isinstance(func, ufunc):
        return str(_strida._explain(func, args, kwargs)[0])
    if isinstance(getattr(func, "__self__", None), ufunc) and func.__name__ == "reduce":
        return str(func.__self__._explain_reduce(*args, **kwargs))
    raise TypeError(f"explain takes a ufunc or its reduce method, not {func!r}")


def _signature(func: Any) -> inspect.Signature:
    inputs = ["x"] if func.nin == 1 else [f"x{place + 1}" for place in range(func.nin)]
    core = {"axes": _NoValue, "axis": _NoValue, "keepdims": False}
    options = (core if func.signature else {"where": True}) | _OPTIONS
    one = inspect.Parameter
    out = None if func.nout == 1 else (None,) * func.nout
    return inspect.Signature(
        [one(name, one.POSITIONAL_ONLY) for name in inputs]
        + [one("out", one.POSITIONAL_OR_KEYWORD, default=out)]
        + [one(name, one.KEYWORD_ONLY, default=value) for name, value in options.items()]
    )


def _documentation(func: Any) -> str:
    summary = func._summary() or _SUMMARIES.get(func.__name__, "A Python function, as a ufunc.")
    choices = f"`casting` is one of {get_args(Casting)}.\n`order` is one of {get_args(Order)}."
    return f"{func.__name__}{_signature(func)}\n\n{summary}\n\n{choices}"


class _Derived:
    """An attribute that is worked out from each ufunc, unless it was set on it."""

    def __init__(self, derive: Callable[[Any], Any], of_class: Any) -> None:
        self._derive, self._of_class = derive, of_class

    def __get__(self, func: Any, owner: Any = None) -> Any:
        return self._of_class if func is None else self._derive(func)


ufunc.__doc__ = cast(str, _Derived(_documentation, ufunc.__doc__))
for _name, _func in _strida._ufuncs.items():
    vars(_func).update(__module__="strida", __qualname__=_name)
for _name, _func in _strida._string_ufuncs.items():
    vars(_func).update(__module__="strida.strings", __qualname__=_name)


@extends(ufunc)
class _Ufunc:
    __signature__ = _Derived(_signature, None)

    @property
    def types(self: Any) -> list[str]:
        """The loops, each as the letters of its inputs and outputs."""
        loops = [
            "".join(dtype(name).char for name in names)
            for names in self._loops()
            if "record" not in names
        ]
        loops = [letters for letters in loops if set(letters) <= set(_TYPE_ORDER)]
        loops.sort(
            key=lambda letters: (
                max(map(_TYPE_ORDER.index, letters[: self.nin])),
                len(set(letters)),
            )
        )
        return [f"{letters[: self.nin]}->{letters[self.nin :]}" for letters in loops]

    @property
    def ntypes(self: Any) -> int:
        """The number of loops in `types`."""
        return len(self.types)

    def resolve_dtypes(
        self: Any,
        dtypes: Any,
        *,
        signature: Any = None,
        casting: Casting | None = None,
        reduction: bool = False,
    ) -> tuple[Any, ...]:
        """The dtypes that the loop would have. Python's number types stand for weak numbers."""
        if not isinstance(dtypes, tuple) or len(dtypes) != self.nargs:
            raise TypeError("resolve_dtypes: give a tuple with one dtype for each operand")
        if reduction:
            if dtypes[2] is not None or not isinstance(dtypes[1], dtype):
                raise TypeError("resolve_dtypes: a reduction takes (output or None, input, None)")
            out = None if dtypes[0] is None else _strida.zeros((), dtypes[0])
            result = self.reduce(_strida.zeros(1, dtypes[1]), out=out, keepdims=out is None)
            return (result.dtype,) * 3
        operands = []
        for place, kind in enumerate(dtypes):
            if any(kind is weak for weak in (int, float, complex)):
                operands.append(kind())
            elif isinstance(kind, dtype):
                operands.append(_strida.zeros((1,) * (2 if self.signature else 0), kind))
            elif kind is None and place >= self.nin:
                operands.append(None)
            else:
                raise TypeError(
                    "resolve_dtypes takes dtypes, int, float, complex, or None for an output"
                )
        options = {"signature": signature, "casting": casting}
        options = {key: value for key, value in options.items() if value is not None}
        return tuple(_strida._explain(self, tuple(operands), options)[1])

    def __reduce__(self: Any) -> Any:
        if self not in (_strida._ufuncs | _strida._string_ufuncs).values():
            raise TypeError(f"cannot pickle {self!r}")
        return _builtin, (self.__name__,)


def _builtin(name: str) -> Any:
    return (_strida._ufuncs | _strida._string_ufuncs)[name]
