//! The operators on two machine numbers, where no floating-point exception or overflow can arise.
//!
//! Reading the status register and calling a loop take ten times as long as one addition. The result
//! itself shows whether anything may have gone wrong; only then is the loop needed, to report it.

/// An operator whose result is exactly defined, so that every loop gives the same bits.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs, reason = "each is the ufunc of its name")]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    FloorDivide,
    Remainder,
    BitwiseAnd,
    BitwiseOr,
    BitwiseXor,
}

/// A number that the machine computes with directly.
pub trait Unexceptional: Copy + PartialOrd {
    /// What the ufunc gives, or `None` if it may have something to report, or another dtype.
    fn operate(self, operator: Operator, other: Self) -> Option<Self>;

    /// As [`operate`](Self::operate), for `negative`.
    fn negate(self) -> Option<Self>;
}

macro_rules! floats {
    ($($ty:ty),+) => {$(
        impl Unexceptional for $ty {
            #[inline(always)]
            fn operate(self, operator: Operator, other: Self) -> Option<Self> {
                // A sum that is tiny is exact, and so is a zero that comes of a zero.
                let (result, may_be_tiny) = match operator {
                    Operator::Add => (self + other, true),
                    Operator::Subtract => (self - other, true),
                    Operator::Multiply => (self * other, self == 0.0 || other == 0.0),
                    Operator::Divide => (self / other, self == 0.0),
                    _ => return None,
                };
                (result.is_finite() && (may_be_tiny || result.abs() > Self::MIN_POSITIVE))
                    .then_some(result)
            }

            #[inline(always)]
            fn negate(self) -> Option<Self> {
                Some(-self)
            }
        }
    )+};
}

macro_rules! integers {
    ($($ty:ty),+) => {$(
        impl Unexceptional for $ty {
            #[inline(always)]
            fn operate(self, operator: Operator, other: Self) -> Option<Self> {
                match operator {
                    Operator::Add => self.checked_add(other),
                    Operator::Subtract => self.checked_sub(other),
                    Operator::Multiply => self.checked_mul(other),
                    // With a positive divisor, Euclid's quotient is the floor.
                    Operator::FloorDivide if other > 0 => Some(self.div_euclid(other)),
                    Operator::Remainder if other > 0 => Some(self.rem_euclid(other)),
                    Operator::BitwiseAnd => Some(self & other),
                    Operator::BitwiseOr => Some(self | other),
                    Operator::BitwiseXor => Some(self ^ other),
                    _ => None,
                }
            }

            #[inline(always)]
            fn negate(self) -> Option<Self> {
                self.checked_neg()
            }
        }
    )+};
}

floats!(f32, f64);
integers!(i8, i16, i32, i64, u8, u16, u32, u64);
