"""Operations on the elements of object arrays that Python has no one operator for."""

import math
from typing import Any

from . import _strida


def sign(x: Any) -> int:
    if x < 0:
        return -1
    if x > 0:
        return 1
    if x == 0:
        return 0
    raise TypeError("unorderable types for comparison")


def gcd(a: Any, b: Any) -> Any:
    try:
        return math.gcd(a, b)
    except TypeError:
        pass
    if not (math.isfinite(a) and math.isfinite(b)):
        raise ValueError(f"Can only find greatest common divisor of finite arguments, not {a}, {b}")
    while b:
        a, b = b, a % b
    return abs(a)


def lcm(a: Any, b: Any) -> Any:
    return abs(a // gcd(a, b) * b)


def arange(start: Any, stop: Any, step: Any) -> list[Any]:
    values = [start] * max(math.ceil((stop - start) / step), 0)
    for index in range(1, len(values)):
        values[index] = values[index - 1] + step
    return values


def parts(objects: Any, name: str) -> Any:
    """The "real" or "imag" of each object. One that has neither counts as real."""
    part = _strida.frompyfunc(lambda x: getattr(x, name, x if name == "real" else 0), 1, 1)
    found = part(objects)
    if objects.ndim:
        found.setflags(write=False)
    return found
