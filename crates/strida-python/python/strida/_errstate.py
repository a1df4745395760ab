"""What happens on a floating-point exception. The state is per context, so per thread and task."""

import functools
import sys
import warnings
from collections.abc import Callable
from contextvars import ContextVar, Token
from typing import Any, NamedTuple, ParamSpec, TypeVar

from ._strida import getbufsize, setbufsize

P = ParamSpec("P")
R = TypeVar("R")

_MODES = ("ignore", "warn", "raise", "call", "print", "log")
_KEYS = {
    "divide by zero": "divide",
    "overflow": "over",
    "underflow": "under",
    "invalid value": "invalid",
}
_UNCHANGED: Any = object()


class _State(NamedTuple):
    """The binding reads the last two fields by position."""

    modes: dict[str, str]
    call: Any
    # The flags of the exceptions that are not ignored.
    watched: int
    only_warns: bool


def _state_of(modes: dict[str, str], call: Any) -> _State:
    only_warns = set(modes.values()) <= {"ignore", "warn"}
    # A callback is told of all the flags. Filters that are local to a context cannot be read.
    flags = (1 << bit for bit, mode in enumerate(modes.values()) if mode != "ignore")
    is_local = getattr(sys.flags, "context_aware_warnings", False)
    return _State(modes, call, sum(flags) if only_warns else 15, only_warns and not is_local)


_DEFAULT = _state_of({"divide": "warn", "over": "warn", "under": "ignore", "invalid": "warn"}, None)
_state = ContextVar("strida.errstate", default=_DEFAULT)
current, set_current = _state.get, _state.set
# `warnings.showwarning`, unless a program has replaced it.
SHOW_WARNING = getattr(warnings, "_showwarning_orig", None)


def _changed(all: str | None, call: Any = _UNCHANGED, **modes: str | None) -> _State:
    old = _state.get()
    new = {key: all if mode is None else mode for key, mode in modes.items()}
    for mode in new.values():
        if not isinstance(mode, (str, type(None))):
            raise TypeError(f"an error mode is a string, not {type(mode).__name__}")
        if mode is not None and mode not in _MODES:
            raise ValueError(f"invalid error mode; use one of {_MODES}")
    if call is _UNCHANGED:
        call = old.call
    elif not (call is None or callable(call) or callable(getattr(call, "write", None))):
        raise TypeError("python object must be callable or have a callable write method")
    return _state_of({key: new.get(key) or mode for key, mode in old.modes.items()}, call)


def geterr() -> dict[str, str]:
    """The mode of each kind of floating-point exception."""
    return dict(_state.get().modes)


def seterr(
    all: str | None = None,
    divide: str | None = None,
    over: str | None = None,
    under: str | None = None,
    invalid: str | None = None,
) -> dict[str, str]:
    """Sets modes to 'ignore', 'warn', 'raise', 'call', 'print' or 'log', and returns the old."""
    old = geterr()
    _state.set(_changed(all, divide=divide, over=over, under=under, invalid=invalid))
    return old


def geterrcall() -> Any:
    """The function of the mode 'call', or the object whose `write` the mode 'log' uses."""
    return _state.get().call


def seterrcall(func: Any) -> Any:
    """Sets what `geterrcall` gives, and returns the old value."""
    old = geterrcall()
    _state.set(_changed(None, func))
    return old


class errstate:
    """A context manager or decorator that sets what `seterr` and `seterrcall` do, for a while.

    Each mode is 'ignore', 'warn', 'raise', 'call', 'print' or 'log'.
    """

    def __init__(
        self,
        *,
        call: Any = _UNCHANGED,
        all: str | None = None,
        divide: str | None = None,
        over: str | None = None,
        under: str | None = None,
        invalid: str | None = None,
    ) -> None:
        self._settings = dict(
            call=call, all=all, divide=divide, over=over, under=under, invalid=invalid
        )
        self._saved: tuple[Token[_State], int] | None = None

    def __enter__(self) -> None:
        if self._saved is not None:
            raise TypeError("Cannot enter `np.errstate` twice.")
        self._saved = _state.set(_changed(**self._settings)), getbufsize()

    def __exit__(self, *exc_info: object) -> None:
        if self._saved is not None:
            _state.reset(self._saved[0])
            setbufsize(self._saved[1])

    def __call__(self, func: Callable[P, R]) -> Callable[P, R]:
        @functools.wraps(func)
        def under_state(*args: P.args, **kwargs: P.kwargs) -> R:
            with errstate(**self._settings):
                return func(*args, **kwargs)

        return under_state


def report(exception: str, operation: str, flags: int) -> None:
    """Acts on an exception that the engine met."""
    modes, call, *_ = _state.get()
    mode, message = modes[_KEYS[exception]], f"{exception} encountered in {operation}"
    if mode == "warn":
        warnings.warn(message, RuntimeWarning, stacklevel=2)
    elif mode == "raise":
        raise FloatingPointError(message)
    elif mode == "print":
        print(f"Warning: {message}", file=sys.stderr)
    elif mode != "ignore" and call is None:
        raise NameError(f"the mode for {message} is {mode!r}, but seterrcall was not called")
    elif mode == "call":
        call(exception, flags)
    elif mode == "log":
        call.write(f"Warning: {message}\n")
