"""The exceptions and warnings that NumPy has besides Python's own."""

__all__ = [
    "AxisError",
    "ComplexWarning",
    "DTypePromotionError",
    "ModuleDeprecationWarning",
    "RankWarning",
    "TooHardError",
    "VisibleDeprecationWarning",
]


class AxisError(ValueError, IndexError):
    """An axis does not exist. Give it with the number of dimensions, or give a message."""

    def __init__(
        self, axis: int | str, ndim: int | None = None, msg_prefix: str | None = None
    ) -> None:
        is_message = ndim is None and msg_prefix is None
        self.axis = None if is_message else axis
        self.ndim = ndim
        text = axis if is_message else f"axis {axis} is out of bounds for array of dimension {ndim}"
        self._text = str(text) if msg_prefix is None else f"{msg_prefix}: {text}"

    def __str__(self) -> str:
        return self._text


class ComplexWarning(RuntimeWarning):
    """A cast dropped an imaginary part."""


class DTypePromotionError(TypeError):
    """Dtypes have no common dtype."""


class ModuleDeprecationWarning(DeprecationWarning):
    """A whole module will go away."""


class RankWarning(RuntimeWarning):
    """A matrix has a lower rank than it should."""


class TooHardError(RuntimeError):
    """An answer would take more work than was allowed."""


class VisibleDeprecationWarning(UserWarning):
    """A deprecation that Python's default filters do not hide."""


class UFuncTypeError(TypeError):
    """A ufunc cannot take operands of these dtypes."""


class _UFuncNoLoopError(UFuncTypeError):
    """No loop takes the inputs."""


class _UFuncCastingError(UFuncTypeError):
    """The casting rule forbids a cast to or from the loop."""


def _not_ascii(code: int, is_byte: bool) -> UnicodeError:
    """The error of a cast between bytes and str."""
    if is_byte:
        return UnicodeDecodeError("ascii", bytes([code]), 0, 1, "decode the bytes first")
    return UnicodeEncodeError("ascii", chr(min(code, 0x10FFFF)), 0, 1, "encode the text first")
