//! Real arithmetic that raises its floating-point exceptions.

use core::ops::{Add, Div, Mul, Neg, Sub};

use rustc_apfloat::ieee::Quad;
use rustc_apfloat::{Float, FloatConvert, Round, Status, StatusAnd};
use strida_dtype::Soft;
use strida_kernel::{FpFlags, fp};

/// A longdouble, taken apart.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) struct Real(pub(super) Soft);

/// The value, after raising the exceptions that came with it.
pub(super) fn raising<T>(StatusAnd { status, value }: StatusAnd<T>) -> T {
    let flags = [
        (Status::DIV_BY_ZERO, FpFlags::DIVIDE),
        (Status::OVERFLOW, FpFlags::OVERFLOW),
        (Status::UNDERFLOW, FpFlags::UNDERFLOW),
        (Status::INVALID_OP, FpFlags::INVALID),
    ];
    flags.iter().filter(|(met, _)| status.contains(*met)).for_each(|&(_, flag)| fp::raise(flag));
    value
}

macro_rules! operators {
    ($($trait:ident $method:ident),+) => {$(
        impl $trait for Real {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(raising(self.0.$method(other.0)))
            }
        }
    )+};
}

operators!(Add add, Sub sub, Mul mul, Div div);

impl Neg for Real {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl Real {
    pub(super) const ZERO: Self = Self(Soft::ZERO);

    pub(super) fn one() -> Self {
        Self(Soft::from_u128(1).value)
    }

    pub(super) fn is_nan(self) -> bool {
        self.0.is_nan()
    }

    pub(super) fn is_zero(self) -> bool {
        self.0.is_zero()
    }

    pub(super) fn abs(self) -> Self {
        Self(self.0.abs())
    }

    pub(super) fn copysign(self, other: Self) -> Self {
        Self(self.0.copy_sign(other.0))
    }

    pub(super) fn sign(self) -> Self {
        if self.is_nan() || self.is_zero() { self.abs() } else { Self::one().copysign(self) }
    }

    pub(super) fn maximum(self, other: Self) -> Self {
        if self.is_nan() || self >= other { self } else { other }
    }

    pub(super) fn whole(self, round: Round) -> Self {
        Self(self.0.round_to_integral(round).value)
    }

    pub(super) fn rint(self) -> Self {
        self.whole(Round::NearestTiesToEven)
    }

    pub(super) fn modf(self) -> (Self, Self) {
        let whole = self.whole(Round::TowardZero);
        (if self.0.is_infinite() { Self::ZERO } else { self - whole }.copysign(self), whole)
    }

    pub(super) fn frexp(self) -> (Self, i32) {
        let mut power = 0;
        (if self.0.is_finite_non_zero() { Self(self.0.frexp(&mut power)) } else { self }, power)
    }

    pub(super) fn ldexp(self, power: i64) -> Self {
        let power = power.clamp(-100_000, 100_000) as i32;
        let scaled = self.0.scalbn(power);
        if self.0.is_finite() && scaled.scalbn(-power) != self.0 {
            fp::raise(if scaled.is_finite() { FpFlags::UNDERFLOW } else { FpFlags::OVERFLOW });
        }
        Self(scaled)
    }

    pub(super) fn next_after(self, towards: Self) -> Self {
        let next = match self.partial_cmp(&towards) {
            None => return self + towards,
            Some(order) if order.is_eq() => return towards,
            Some(order) if order.is_lt() => self.0.next_up().value,
            Some(_) => self.0.next_down().value,
        };
        if !next.is_normal() {
            fp::raise(if next.is_finite() { FpFlags::UNDERFLOW } else { FpFlags::OVERFLOW });
        }
        Self(next)
    }

    pub(super) fn spacing(self) -> Self {
        let infinity = Self(Soft::INFINITY);
        match self.0.is_infinite() {
            true => Self(Soft::NAN),
            false => self.next_after(if self < Self::ZERO { -infinity } else { infinity }) - self,
        }
    }

    pub(super) fn fmod(self, divisor: Self) -> Self {
        Self(raising(self.0.c_fmod(divisor.0)))
    }

    /// Whether `rest`, from `fmod`, belongs to a quotient that was rounded up and not down.
    fn is_rounded_up(rest: Self, divisor: Self) -> bool {
        !rest.is_zero() && (rest < Self::ZERO) != (divisor < Self::ZERO)
    }

    /// Python's `%`.
    pub(super) fn remainder(self, divisor: Self) -> Self {
        let rest = self.fmod(divisor);
        if Self::is_rounded_up(rest, divisor) { rest + divisor } else { rest.copysign(divisor) }
    }

    /// Python's `//`. Without the remainder, the quotient is within a rounding error of a whole one.
    pub(super) fn floor_divide(self, divisor: Self) -> Self {
        if divisor.is_zero() {
            return self / divisor;
        }
        let rest = self.fmod(divisor);
        let near = (self - rest) / divisor;
        let near = if Self::is_rounded_up(rest, divisor) { near - Self::one() } else { near };
        let whole = near.whole(Round::NearestTiesToAway);
        let whole = if (whole.0 - near.0).value.scalbn(1) == Self::one().0 {
            whole - Self::one()
        } else {
            whole
        };
        if whole.is_zero() { whole.copysign(Self((self.0 / divisor.0).value)) } else { whole }
    }

    pub(super) fn sqrt(self) -> Self {
        Self(if self < Self::ZERO {
            raising(Status::INVALID_OP.and(Soft::NAN))
        } else {
            root(self.0)
        })
    }

    /// Computed in quadruple precision, and scaled so that no square is out of range.
    pub(super) fn hypot(self, other: Self) -> Self {
        let (a, b) = (self.0.abs(), other.0.abs());
        if !a.is_finite_non_zero() || !b.is_finite_non_zero() {
            let is_infinite = a.is_infinite() || b.is_infinite();
            return Self(if is_infinite { Soft::INFINITY } else { (a + b).value });
        }
        let power = a.max(b).ilogb();
        let [a, b] =
            [a, b].map(|x| FloatConvert::<Quad>::convert(x, &mut false).value.scalbn(-power));
        let length = root(a.max(b).mul_add(a.max(b), (a.min(b) * a.min(b)).value).value);
        Self(length.convert(&mut false).value).ldexp(power.into())
    }
}

/// The square root of what is not negative, rounded once. It is found a bit at a time.
fn root<F: Float>(x: F) -> F {
    if !x.is_finite_non_zero() {
        return x;
    }
    // `x` is `whole` times four to the power `half`, and `whole` has at most `pairs` pairs of bits.
    let half = (x.ilogb() + 1 - F::PRECISION as i32).div_euclid(2);
    let whole = x.scalbn(-2 * half).to_u128(128).value;
    let pairs = F::PRECISION as u32 / 2 + 1;
    // Pairs of zeros follow, until the root has two bits beyond the precision.
    let zeros = pairs + 2;
    let (mut root, mut rest) = (0_u128, 0_u128);
    for place in (0..pairs + zeros).rev() {
        rest = rest << 2 | place.checked_sub(zeros).map_or(0, |at| whole >> (2 * at) & 3);
        let step = root << 2 | 1;
        root = root << 1 | u128::from(rest >= step);
        rest -= step * (root & 1);
    }
    F::from_u128(root | u128::from(rest != 0)).value.scalbn(half - zeros as i32)
}
