"""Business days."""

import functools
from typing import Any, Literal

from ._dispatch import deliver, dispatch, native, writable
from ._dtype import is_numpy
from ._strida import asarray, ndarray

__all__ = ["busday_count", "busday_offset", "busdaycalendar", "is_busday"]

Roll = Literal[
    "raise", "nat", "forward", "following", "backward", "preceding", "modifiedfollowing",
    "modifiedpreceding",
]  # fmt: skip


class _Default(str):
    """The default weekmask. Unlike an equal one that is given, it may stand beside a calendar."""


_WEEKDAYS, _NO_HOLIDAYS = _Default("1111100"), ()


def _as(dtype: str, value: Any) -> Any:
    """An array keeps its dtype, which must cast safely. Anything else is read as `dtype`."""
    is_array = isinstance(value, ndarray) or is_numpy(value, "ndarray")
    return value if is_array else asarray(value, dtype)


class busdaycalendar:
    """A working week and its holidays, prepared once for the business day functions.

    `weekmask` is seven digits or truth values from Monday on, or names such as "Sat Sun".
    """

    __module__ = "strida"

    def __init__(self, weekmask: Any = _WEEKDAYS, holidays: Any = None) -> None:
        if not isinstance(weekmask, (str, bytes)):
            days = asarray(weekmask)
            if days.shape != (7,) or days.dtype.kind not in "biu":
                raise ValueError(f"a weekmask is text, or seven truth values, not {weekmask!r}")
            weekmask = "".join("1" if day else "0" for day in days)
        holidays = _as("M8[D]", () if holidays is None else holidays)
        if holidays.ndim != 1:
            raise ValueError(f"the holidays must have one axis, not shape {holidays.shape}")
        self._calendar = native.calendar(weekmask, holidays)

    @property
    def weekmask(self) -> ndarray:
        """Whether each day is worked, from Monday on."""
        return asarray(native.calendar_days(self._calendar)[0])

    @property
    def holidays(self) -> ndarray:
        """The holidays that fall on working days, in order."""
        return asarray(native.calendar_days(self._calendar)[1])

    def __reduce__(self) -> Any:
        return type(self), (self.weekmask, self.holidays)


@functools.cache
def _usual() -> busdaycalendar:
    return busdaycalendar()


def _calendar(weekmask: Any, holidays: Any, given: Any) -> Any:
    is_usual = weekmask is _WEEKDAYS and (holidays is None or holidays is _NO_HOLIDAYS)
    if given is None:
        return (_usual() if is_usual else busdaycalendar(weekmask, holidays))._calendar
    if not is_usual:
        raise ValueError("give either a weekmask and holidays, or a busdaycal, but not both")
    if is_numpy(given, "busdaycalendar"):
        given = busdaycalendar(given.weekmask, given.holidays)
    if not isinstance(given, busdaycalendar):
        raise TypeError(f"busdaycal must be a busdaycalendar, not {type(given).__name__}")
    return given._calendar


def _result(found: Any, out: Any) -> Any:
    if out is not None:
        found = native.broadcast_to(found, writable(out).shape, False)
    return deliver(found, out, casting="safe")


@dispatch("dates weekmask holidays out")
def is_busday(
    dates: Any,
    weekmask: Any = _WEEKDAYS,
    holidays: Any = None,
    busdaycal: busdaycalendar | None = None,
    out: Any = None,
) -> Any:
    """Whether each date is a business day."""
    calendar = _calendar(weekmask, holidays, busdaycal)
    return _result(native.is_busday(calendar, _as("M8[D]", dates)), out)


@dispatch("dates offsets weekmask holidays out")
def busday_offset(
    dates: Any,
    offsets: Any,
    roll: Roll = "raise",
    weekmask: Any = _WEEKDAYS,
    holidays: Any = None,
    busdaycal: busdaycalendar | None = None,
    out: Any = None,
) -> Any:
    """Each date rolled to a business day, and then moved by so many business days."""
    calendar = _calendar(weekmask, holidays, busdaycal)
    moved = native.busday_offset(calendar, _as("M8[D]", dates), _as("i8", offsets), roll)
    return _result(moved, out)


@dispatch("begindates enddates weekmask holidays out")
def busday_count(
    begindates: Any,
    enddates: Any,
    weekmask: Any = _WEEKDAYS,
    holidays: Any = _NO_HOLIDAYS,
    busdaycal: busdaycalendar | None = None,
    out: Any = None,
) -> Any:
    """The number of business days from each beginning, which counts, to its end, which does not."""
    calendar = _calendar(weekmask, holidays, busdaycal)
    begin, end = _as("M8[D]", begindates), _as("M8[D]", enddates)
    return _result(native.busday_count(calendar, begin, end), out)
