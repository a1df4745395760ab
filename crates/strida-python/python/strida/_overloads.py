"""Decorators that change nothing at run time. `_overloads.pyi` says what type checkers see."""

from collections.abc import Callable
from typing import Any

Fused = Callable


def _unchanged(function: Any) -> Any:
    return function


axis_by_name = like_first = like_second = reduction = _unchanged
size_at_0 = size_at_1 = size_at_2 = size_at_3 = _unchanged
with_fit_details = with_positions = with_step = with_total_weight = _unchanged
