"""Names for annotations: `def scale(a: NDArray[float64], by: ArrayLike) -> NDArray[float64]`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias, TypeVar

from ._strida import dtype, generic, ndarray

__all__ = ["ArrayLike", "DTypeLike", "NDArray"]

if TYPE_CHECKING:
    # The stub's variable has a default, which `typing` offers only from Python 3.13 on.
    from ._strida import _ScalarT
else:
    _ScalarT = TypeVar("_ScalarT", bound=generic, covariant=True)


class _SupportsArray(Protocol):
    def __array__(self) -> Any: ...


class _SupportsBuffer(Protocol):
    def __buffer__(self, flags: int, /) -> memoryview: ...


class _ForeignDType(Protocol):
    """A dtype of NumPy's."""

    @property
    def descr(self) -> Any: ...


# An array of any shape, whose elements are of the given scalar class.
NDArray: TypeAlias = ndarray[tuple[Any, ...], dtype[_ScalarT]]
# What `asarray` makes an array of, objects aside.
ArrayLike: TypeAlias = _SupportsArray | _SupportsBuffer | Sequence[Any] | complex
# What `dtype` takes.
DTypeLike: TypeAlias = (
    dtype[Any] | _ForeignDType | type | str | tuple[Any, Any] | list[Any] | dict[str, Any] | None
)
