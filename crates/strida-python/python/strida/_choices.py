"""The strings that options take. As annotations, they reach both `help()` and type checkers."""

import functools
import inspect
import sys
from collections.abc import Mapping
from types import FunctionType
from typing import Any, Literal

from ._strida import _Dispatcher

BinRule = Literal["auto", "fd", "doane", "scott", "stone", "rice", "sturges", "sqrt"]
BitOrder = Literal["big", "little"]
Casting = Literal["no", "equiv", "safe", "same_kind", "unsafe"]
ConvolveMode = Literal["full", "same", "valid"]
Device = Literal["cpu"]
FloatMode = Literal["fixed", "unique", "maxprec", "maxprec_equal"]
IndexMode = Literal["raise", "wrap", "clip"]
Legacy = Literal["1.21", "1.25", "2.1", "2.2", False]
Order = Literal["C", "F", "A", "K"]
# Without an array to follow, "A" and "K" mean nothing.
PlainOrder = Literal["C", "F"]
PadMode = Literal[
    "constant", "edge", "linear_ramp", "maximum", "mean", "median", "minimum", "reflect",
    "symmetric", "wrap", "empty",
]  # fmt: skip
PartitionKind = Literal["introselect"]
QuantileMethod = Literal[
    "linear", "lower", "higher", "midpoint", "nearest", "inverted_cdf", "averaged_inverted_cdf",
    "closest_observation", "interpolated_inverted_cdf", "hazen", "weibull", "median_unbiased",
    "normal_unbiased",
]  # fmt: skip
ReshapeOrder = Literal["C", "F", "A"]
Side = Literal["left", "right"]
Sign = Literal["-", "+", " "]
SortKind = Literal["quicksort", "mergesort", "heapsort", "stable"]

# The members of `annotationlib.Format`, which is new in Python 3.14.
_VALUE, _STRING = 1, 4


def _evaluated(annotate: Any, format: int) -> Any:
    values = annotate(_VALUE)
    if format != _STRING:
        return values
    return {name: inspect.formatannotation(value) for name, value in values.items()}


def spell_out(*namespaces: Mapping[str, Any]) -> None:
    """Makes `help()` of the functions in `namespaces` show the strings behind an alias.

    From Python 3.14 on, it would show an annotation as it is written, such as `mode: PadMode`.
    """
    if sys.version_info >= (3, 14):
        for namespace in namespaces:
            for value in namespace.values():
                # `isinstance` would load a lazy module.
                function: Any = value._implementation if type(value) is _Dispatcher else value
                function = function.__func__ if type(value) is staticmethod else function
                if type(function) is FunctionType and function.__annotate__:
                    function.__annotate__ = functools.partial(_evaluated, function.__annotate__)
