"""The options for printing, which belong to the current context."""

import contextlib
import contextvars
import inspect
import numbers
import operator
from collections.abc import Callable, Iterator
from typing import Any, ParamSpec, TypeVar

from ._choices import FloatMode, Legacy, Sign
from ._dispatch import warn

__all__ = ["get_printoptions", "printoptions", "set_printoptions"]

P = ParamSpec("P")
R = TypeVar("R")

# The versions of NumPy that can be imitated.
_LEGACY = (False, "2.2", "2.1", "1.25", "1.21")
_DEFAULTS: dict[str, Any] = {
    "edgeitems": 3,
    "threshold": 1000,
    "floatmode": "maxprec",
    "precision": 8,
    "suppress": False,
    "linewidth": 75,
    "nanstr": "nan",
    "infstr": "inf",
    "sign": "-",
    "formatter": None,
    "legacy": False,
    "override_repr": None,
}
_options = contextvars.ContextVar("printoptions", default=_DEFAULTS)


def checked(**changes: Any) -> dict[str, Any]:
    """The current options, with those changes that are not None."""
    options = _options.get() | {key: value for key, value in changes.items() if value is not None}
    if options["floatmode"] not in ("fixed", "unique", "maxprec", "maxprec_equal"):
        raise ValueError("floatmode must be 'fixed', 'unique', 'maxprec' or 'maxprec_equal'")
    if options["sign"] not in ("-", "+", " "):
        raise ValueError("sign option must be one of ' ', '+', or '-'")
    if options["legacy"] == "1.13":
        raise ValueError("the printing of NumPy 1.13 is not offered; the oldest is '1.21'")
    if options["legacy"] not in _LEGACY:
        warn(f"legacy must be one of {_LEGACY}, not {options['legacy']!r}", FutureWarning)
        options["legacy"] = False
    if not isinstance(options["threshold"], numbers.Real):
        raise TypeError("threshold must be numeric")
    if options["threshold"] != options["threshold"]:
        raise ValueError(
            "threshold must be non-NAN, try sys.maxsize for untruncated representation"
        )
    options["precision"] = operator.index(options["precision"])
    options["suppress"] = bool(options["suppress"])
    return options


def set_printoptions(
    precision: int | None = None,
    threshold: Any = None,
    edgeitems: int | None = None,
    linewidth: int | None = None,
    suppress: bool | None = None,
    nanstr: str | None = None,
    infstr: str | None = None,
    formatter: Any = None,
    sign: Sign | None = None,
    floatmode: FloatMode | None = None,
    *,
    legacy: Legacy | None = None,
    override_repr: Any = None,
) -> None:
    """Sets how arrays print in this context. Each call resets `formatter` and `override_repr`."""
    _options.set(checked(**locals()) | {"formatter": formatter, "override_repr": override_repr})


def get_printoptions() -> dict[str, Any]:
    """The options that `set_printoptions` sets."""
    return dict(_options.get())


def _with_parameters_of(
    model: Callable[P, None],
) -> Callable[[Callable[..., R]], Callable[P, R]]:
    """Shows the parameters of `model` for a function that passes its arguments on to it."""

    def decorate(function: Callable[..., R]) -> Callable[P, R]:
        signature = inspect.signature(model)
        vars(function)["__signature__"] = signature.replace(return_annotation=signature.empty)
        return function

    return decorate


@_with_parameters_of(set_printoptions)
@contextlib.contextmanager
def printoptions(*args: Any, **kwargs: Any) -> Iterator[dict[str, Any]]:
    """As `set_printoptions`, for the length of a `with` block."""
    before = _options.get()
    try:
        set_printoptions(*args, **kwargs)
        yield get_printoptions()
    finally:
        _options.set(before)


def is_legacy() -> bool:
    """Whether printing is that of an earlier NumPy."""
    return bool(_options.get()["legacy"])


def has_bare_scalars() -> bool:
    """Whether the `repr` of a scalar is that of NumPy 1, without its type."""
    return _options.get()["legacy"] in ("1.25", "1.21")
