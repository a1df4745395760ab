"""Polynomials, as coefficients from the highest power down, and the class `poly1d`."""

from collections.abc import Iterator
from typing import Any, Literal

from ._dispatch import deliver, dispatch, native, warn
from ._dtype import is_numpy
from ._overloads import like_second, with_fit_details
from ._strida import array, asarray, dtype, ndarray, zeros
from .exceptions import RankWarning

__all__ = [
    "poly", "poly1d", "polyadd", "polyder", "polydiv", "polyfit", "polyint", "polymul", "polysub",
    "polyval", "roots",
]  # fmt: skip

# A printed polynomial starts a new pair of lines where it would pass this width.
_LINE = 70


def _is_poly1d(value: Any) -> bool:
    """NumPy's counts too, since its functions leave calls that have our arrays to these."""
    return isinstance(value, poly1d) or is_numpy(value, "poly1d")


def _like(coefficients: Any, *models: Any) -> Any:
    """A `poly1d` if any of the models is one."""
    return poly1d(coefficients) if any(map(_is_poly1d, models)) else coefficients


@dispatch("seq_of_zeros")
def poly(seq_of_zeros: Any) -> ndarray:
    """The polynomial with these roots, or the characteristic polynomial of a square matrix."""
    found = asarray(seq_of_zeros)
    if found.ndim == 2 and found.shape[0] == found.shape[1] != 0:
        found = native.eigvals(found)
    product = native.poly(found)
    return product if found.size else 1.0  # type: ignore[return-value]


@dispatch("p")
def roots(p: Any) -> ndarray:
    """The roots of a polynomial."""
    return native.roots(p)


@like_second
@dispatch("p x")
def polyval(p: Any, x: Any) -> Any:
    """The value of the polynomial `p` at each `x`, or its composition with a `poly1d`."""
    if not _is_poly1d(x):
        return deliver(native.polyval(p, x), None, x)
    total: Any = 0
    for coefficient in asarray(p):
        total = poly1d(x) * total + coefficient
    return total


@dispatch("a1 a2")
def polyadd(a1: Any, a2: Any) -> Any:
    """The sum of two polynomials."""
    return _like(native.polyadd(a1, a2), a1, a2)


@dispatch("a1 a2")
def polysub(a1: Any, a2: Any) -> Any:
    """The difference of two polynomials."""
    return _like(native.polysub(a1, a2), a1, a2)


@dispatch("a1 a2")
def polymul(a1: Any, a2: Any) -> Any:
    """The product of two polynomials."""
    return _like(native.polymul(a1, a2), a1, a2)


@dispatch("u v")
def polydiv(u: Any, v: Any) -> tuple[Any, Any]:
    """The quotient and remainder of two polynomials."""
    quotient, remainder = native.polydiv(u, v)
    return _like(quotient, u, v), _like(remainder, u, v)


@dispatch("p")
def polyder(p: Any, m: int = 1) -> Any:
    """The derivative of order `m`."""
    return _like(native.polyder(p, int(m)), p)


@dispatch("p")
def polyint(p: Any, m: int = 1, k: Any = None) -> Any:
    """The antiderivative of order `m`, with the constants `k`."""
    return _like(native.polyint(p, int(m), k), p)


@with_fit_details
@dispatch("x y w")
def polyfit(
    x: Any,
    y: Any,
    deg: int,
    rcond: float | None = None,
    full: bool = False,
    w: Any = None,
    cov: bool | Literal["unscaled"] = False,
) -> Any:
    """The polynomial of degree `deg` that fits the points with the least squared error.

    `full` adds the residuals, rank, singular values and `rcond`. Otherwise `cov`, which may be
    "unscaled", adds the covariance matrix of the coefficients.
    """
    x, is_scaled = asarray(x), cov != "unscaled" if cov and not full else None
    (p, covariance, residuals, s), (rank, used) = native.polyfit(
        x, y, int(deg), rcond, w, is_scaled
    )
    if full:
        used = (x.real + 0.0).dtype.type(used) if rcond is None else rcond
        return p, residuals, dtype("i4").type(rank), s, used
    if rank < len(p):
        warn("Polyfit may be poorly conditioned", RankWarning)
    return (p, covariance) if cov else p


def _is_number(value: Any) -> bool:
    return asarray(value).ndim == 0


def _coefficient_text(value: Any) -> str:
    """A coefficient to four digits, with no part that is zero."""
    real, imag = float(value.real), float(value.imag)
    if not imag:
        return f"{real:.4g}"
    return f"({real:.4g} + {imag:.4g}j)" if real else f"{imag:.4g}j"


class poly1d:
    """A polynomial, from its coefficients or, with `r`, from its roots. It has the operators."""

    __module__ = "strida"
    __hash__ = None  # type: ignore[assignment]
    _coeffs: Any
    _variable: str

    def __init__(self, c_or_r: Any, r: bool = False, variable: str | None = None) -> None:
        if isinstance(c_or_r, poly1d):
            self._coeffs = c_or_r._coeffs
            self._variable = c_or_r._variable if variable is None else variable
            return
        given = array(poly(c_or_r) if r else c_or_r, copy=None, ndmin=1)
        if given.ndim > 1:
            raise ValueError(f"Polynomial must be 1d only, not of shape {given.shape}")
        (used,) = given.nonzero()
        self._coeffs = given[used[0] :] if used.size else zeros(1, given.dtype)
        self._variable = "x" if variable is None else variable

    @property
    def coeffs(self) -> Any:
        """The coefficients, from the highest power down. They can be changed only in place."""
        return self._coeffs

    @coeffs.setter
    def coeffs(self, value: Any) -> None:
        # `p.coeffs += 1` assigns the same array.
        if value is not self._coeffs:
            raise AttributeError("Cannot set attribute")

    @property
    def variable(self) -> str:
        """The name of the variable, for printing."""
        return self._variable

    @property
    def order(self) -> int:
        """The degree."""
        return len(self._coeffs) - 1

    @property
    def roots(self) -> Any:
        """The roots."""
        return roots(self._coeffs)

    c = coef = coefficients = coeffs
    o = order
    r = roots

    def __array__(self, t: Any = None, copy: bool | None = None) -> Any:
        return asarray(self._coeffs, t, copy=copy)

    def __len__(self) -> int:
        return self.order

    def __iter__(self) -> Iterator[Any]:
        yield from self._coeffs

    def __getitem__(self, power: int) -> Any:
        if 0 <= power <= self.order:
            return self._coeffs[self.order - power]
        return zeros((), self._coeffs.dtype)[()]

    def __setitem__(self, power: int, value: Any) -> None:
        if power < 0:
            raise ValueError("Does not support negative powers.")
        if power > self.order:
            self._coeffs = polyadd(zeros(power + 1, self._coeffs.dtype), self._coeffs)
        self._coeffs[self.order - power] = value

    def __call__(self, val: Any) -> Any:
        return polyval(self._coeffs, val)

    def __repr__(self) -> str:
        return "poly1d" + repr(self._coeffs).removeprefix("array")

    def _terms(self) -> Iterator[tuple[str, str]]:
        """Each term that is printed, with its sign, and the exponent that goes above its end."""
        is_first = True
        for power, value in zip(range(self.order, -1, -1), self._coeffs, strict=True):
            text = _coefficient_text(value)
            if text == "0":
                continue
            if not is_first:
                text = " - " + text[1:] if text.startswith("-") else " + " + text
            yield text + f" {self._variable}" * (power > 0), str(power) * (power > 1)
            is_first = False

    def __str__(self) -> str:
        lines, upper, lower = [], "", ""
        for text, exponent in list(self._terms()) or [("0", "")]:
            if exponent and lower and len(lower) + len(text) + len(exponent[1:]) > _LINE:
                lines += [upper, lower]
                upper, lower = "", ""
            if exponent:
                upper = upper.ljust(len(lower) + len(text)) + exponent
            lower += text + " " * len(exponent[1:])
        return "\n".join([*lines, upper or " ", lower])

    def __eq__(self, other: object) -> Any:
        if not isinstance(other, poly1d):
            return NotImplemented
        return self.order == other.order and (self._coeffs == other._coeffs).all()

    def __neg__(self) -> "poly1d":
        return poly1d(-self._coeffs)

    def __pos__(self) -> "poly1d":
        return self

    def __add__(self, other: Any) -> Any:
        return polyadd(self, poly1d(other))

    __radd__ = __add__

    def __sub__(self, other: Any) -> Any:
        return polysub(self, poly1d(other))

    def __rsub__(self, other: Any) -> Any:
        return polysub(poly1d(other), self)

    def __mul__(self, other: Any) -> Any:
        return poly1d(self._coeffs * other) if _is_number(other) else polymul(self, other)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Any:
        return poly1d(self._coeffs / other) if _is_number(other) else polydiv(self, poly1d(other))

    def __rtruediv__(self, other: Any) -> Any:
        return poly1d(other / self._coeffs) if _is_number(other) else polydiv(poly1d(other), self)

    def __pow__(self, val: Any) -> Any:
        if not _is_number(val) or int(val) != val or val < 0:
            raise ValueError("Power to non-negative integers only.")
        product = poly1d([1])
        for _ in range(int(val)):
            product = polymul(self, product)
        return product

    def integ(self, m: int = 1, k: Any = 0) -> Any:
        """The antiderivative of order `m`, with the constants `k`."""
        return polyint(self, m, k)

    def deriv(self, m: int = 1) -> Any:
        """The derivative of order `m`."""
        return polyder(self, m)
