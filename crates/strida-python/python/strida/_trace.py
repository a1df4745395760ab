"""The steps that a fused function has recorded, and running them in the engine."""

import contextlib
import itertools
import threading
import warnings
import weakref
from collections.abc import Iterator
from typing import Any

from . import _errstate
from ._dispatch import native
from ._strida import ndarray

_clock = itertools.count()


class Trace:
    """What one call of a fused function has recorded."""

    def __init__(self) -> None:
        self.is_recording, self.thread = True, threading.get_ident()
        # Whether the steps are only to be explained, so that their values do not matter.
        self.is_dry = False
        self.errors, self.filters = _errstate._state.get(), warnings.filters
        self.pending = weakref.WeakValueDictionary[int, Any]()
        # Steps that nothing uses still run, since they may warn or raise.
        self.unused: dict[int, Step] = {}

    def may_record(self) -> bool:
        as_at_first = _errstate._state.get() is self.errors and warnings.filters is self.filters
        return self.is_recording and as_at_first and threading.get_ident() == self.thread

    def run(self, results: list["Result"], *action: Any) -> Any:
        for result in results:
            self.unused.pop(result.step.time, None)
        token = _errstate._state.set(self.errors)
        try:
            return run_steps(results, *action)
        finally:
            _errstate._state.reset(token)

    def compute(self, values: list[Any], others: Any = ()) -> None:
        if results := [*(value._source for value in values), *others]:
            for value, array in zip(values, self.run(results, "eval"), strict=False):
                value._source = array
                self.pending.pop(id(value), None)

    def flush(self) -> None:
        values = list(self.pending.values())
        held = {value._source.step.time for value in values}
        self.compute(values, [Result(x, 0) for time, x in self.unused.items() if time not in held])


class _Running(threading.local):
    def __init__(self) -> None:
        self.traces: list[Trace] = []


_running = _Running()


def flush() -> None:
    """Computes all that this thread has recorded. The binding calls it before an array changes."""
    for trace in _running.traces:
        trace.flush()


class Step:
    """An operation (a ufunc, a dtype to cast to, or None for `where`) and its operands."""

    def __init__(self, operation: Any, operands: list[Any]) -> None:
        self.operation, self.operands, self.time = operation, operands, next(_clock)
        arrays = (x for x in operands if isinstance(x, ndarray))
        steps = (x.step for x in operands if isinstance(x, Result))
        self.in_c_order: bool = all(x.flags.c_contiguous for x in arrays) and all(
            step.in_c_order for step in steps
        )


class Result:
    """One of the results of a step. `model` has its shape and dtype, and takes no memory."""

    def __init__(self, step: Step, place: int, model: Any = None) -> None:
        self.step, self.place, self.model = step, place, model


def run_steps(results: list[Result], action: str, axis: Any = None, keepdims: bool = False) -> Any:
    """Numbers the inputs and then the steps behind `results`, and hands them to the engine."""
    inputs: dict[int, Any] = {}
    steps: dict[int, Step] = {}
    waiting: list[Any] = list(results)
    while waiting:
        source = waiting.pop()
        if not isinstance(source, Result):
            inputs[id(source)] = source
        elif source.step.time not in steps:
            steps[source.step.time] = source.step
            waiting += source.step.operands
    places = {key: place for place, key in enumerate(inputs)}
    firsts, count = {}, len(inputs)
    for time in sorted(steps):
        firsts[time], count = count, count + getattr(steps[time].operation, "nout", 1)

    def number(source: Any) -> int:
        is_result = isinstance(source, Result)
        return firsts[source.step.time] + source.place if is_result else places[id(source)]

    program = [(steps[time].operation, list(map(number, steps[time].operands))) for time in firsts]
    outputs = list(map(number, results))
    return native.fused(inputs.values(), program, outputs, action, axis, bool(keepdims))


@contextlib.contextmanager
def tracing() -> Iterator[Trace]:
    trace = Trace()
    _running.traces.append(trace)
    native.count_traces(1)
    try:
        yield trace
    finally:
        trace.is_recording = False
        native.count_traces(-1)
        _running.traces.remove(trace)
