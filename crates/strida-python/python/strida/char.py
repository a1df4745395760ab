"""The functions of `strings`, under NumPy's older name for them.

Here comparisons ignore white space at the ends of strings, and a partition is one array.
"""

from typing import Any

from . import strings
from ._dispatch import dispatch, native
from ._join import stack
from ._strida import asarray, ndarray
from .strings import (
    _each,
    add,
    capitalize,
    center,
    count,
    decode,
    encode,
    endswith,
    expandtabs,
    find,
    index,
    isalnum,
    isalpha,
    isdecimal,
    isdigit,
    islower,
    isnumeric,
    isspace,
    istitle,
    isupper,
    ljust,
    lower,
    lstrip,
    mod,
    replace,
    rfind,
    rindex,
    rjust,
    rstrip,
    slice,
    startswith,
    str_len,
    strip,
    swapcase,
    title,
    translate,
    upper,
    zfill,
)

__all__ = [
    "add",
    "capitalize",
    "center",
    "compare_chararrays",
    "count",
    "decode",
    "encode",
    "endswith",
    "equal",
    "expandtabs",
    "find",
    "greater",
    "greater_equal",
    "index",
    "isalnum",
    "isalpha",
    "isdecimal",
    "isdigit",
    "islower",
    "isnumeric",
    "isspace",
    "istitle",
    "isupper",
    "join",
    "less",
    "less_equal",
    "ljust",
    "lower",
    "lstrip",
    "mod",
    "multiply",
    "not_equal",
    "partition",
    "replace",
    "rfind",
    "rindex",
    "rjust",
    "rpartition",
    "rsplit",
    "rstrip",
    "slice",
    "split",
    "splitlines",
    "startswith",
    "str_len",
    "strip",
    "swapcase",
    "title",
    "translate",
    "upper",
    "zfill",
]

_COMPARISONS = {
    "==": strings.equal,
    "!=": strings.not_equal,
    "<": strings.less,
    "<=": strings.less_equal,
    ">": strings.greater,
    ">=": strings.greater_equal,
}


def compare_chararrays(a1: Any, a2: Any, cmp: str, rstrip: bool) -> ndarray:
    """Compares strings by the operator `cmp`, after dropping trailing white space if `rstrip`."""
    if cmp not in _COMPARISONS:
        raise ValueError(f"comparison must be one of {', '.join(_COMPARISONS)}, not {cmp!r}")
    operands = [asarray(a1), asarray(a2)]
    if any(one.dtype.kind not in "STU" for one in operands):
        raise TypeError("comparison of non-string arrays")
    return asarray(_COMPARISONS[cmp](*(map(strings.rstrip, operands) if rstrip else operands)))


@dispatch("x1 x2", __name__)
def equal(x1: Any, x2: Any) -> ndarray:
    """`x1 == x2`, without trailing white space."""
    return compare_chararrays(x1, x2, "==", True)


@dispatch("x1 x2", __name__)
def not_equal(x1: Any, x2: Any) -> ndarray:
    """`x1 != x2`, without trailing white space."""
    return compare_chararrays(x1, x2, "!=", True)


@dispatch("x1 x2", __name__)
def less(x1: Any, x2: Any) -> ndarray:
    """`x1 < x2`, without trailing white space."""
    return compare_chararrays(x1, x2, "<", True)


@dispatch("x1 x2", __name__)
def less_equal(x1: Any, x2: Any) -> ndarray:
    """`x1 <= x2`, without trailing white space."""
    return compare_chararrays(x1, x2, "<=", True)


@dispatch("x1 x2", __name__)
def greater(x1: Any, x2: Any) -> ndarray:
    """`x1 > x2`, without trailing white space."""
    return compare_chararrays(x1, x2, ">", True)


@dispatch("x1 x2", __name__)
def greater_equal(x1: Any, x2: Any) -> ndarray:
    """`x1 >= x2`, without trailing white space."""
    return compare_chararrays(x1, x2, ">=", True)


@dispatch("a", __name__)
def multiply(a: Any, i: Any) -> Any:
    """Each string repeated `i` times."""
    if asarray(i).dtype.kind not in "iu":
        raise ValueError("Can only multiply by integers")
    return strings.multiply(a, i)


@dispatch("a", __name__)
def partition(a: Any, sep: Any) -> ndarray:
    """The three parts that `strings.partition` gives, along a new last axis."""
    return stack(strings.partition(a, sep), axis=-1)


@dispatch("a", __name__)
def rpartition(a: Any, sep: Any) -> ndarray:
    """The three parts that `strings.rpartition` gives, along a new last axis."""
    return stack(strings.rpartition(a, sep), axis=-1)


@dispatch("sep seq", __name__)
def join(sep: Any, seq: Any) -> ndarray:
    """Each string of `seq` with `sep` between its characters."""
    return native.string_join(sep, seq)


@dispatch("a", __name__)
def split(a: Any, sep: Any = None, maxsplit: Any = None) -> ndarray:
    """A list of the words in each string, cut at the first `maxsplit` separators or at all."""
    return _each("split", a, sep, -1 if maxsplit is None else maxsplit)


@dispatch("a", __name__)
def rsplit(a: Any, sep: Any = None, maxsplit: Any = None) -> ndarray:
    """A list of the words in each string, cut at the last `maxsplit` separators or at all."""
    return _each("rsplit", a, sep, -1 if maxsplit is None else maxsplit)


@dispatch("a", __name__)
def splitlines(a: Any, keepends: Any = None) -> ndarray:
    """A list of the lines in each string, with their breaks if `keepends`."""
    return _each("splitlines", a, False if keepends is None else keepends)
