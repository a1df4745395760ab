//! Vectors of `f32` and `f64`.

use core::fmt::Debug;
use core::ops::{Add, Div, Mul, Neg, Sub};

use bytemuck::{Pod, bytes_of};

use super::{Int, Isa, Operand, Vector};

/// `f32` or `f64`: the lane of a [`Float`].
pub trait Real: Pod + Debug + PartialOrd + Into<f64> + Send + Sync {
    /// The vector of this type on the instruction set `I`.
    type Vector<I: Isa>: Float<Isa = I, Lane = Self>;

    /// The nearest value, ties to even.
    fn from_f64(value: f64) -> Self;
}

impl Real for f32 {
    type Vector<I: Isa> = I::F32;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    type Vector<I: Isa> = I::F64;

    #[inline(always)]
    fn from_f64(value: f64) -> Self {
        value
    }
}

/// 128 rows of three numbers, each padded to 32 bytes.
#[derive(Debug)]
#[repr(align(32))]
pub struct Table(pub [[f64; 4]; 128]);

impl Table {
    pub(crate) const fn of(rows: &[[f64; 3]; 128]) -> Self {
        let (mut padded, mut at) = ([[0.0; 4]; 128], 0);
        while at < rows.len() {
            let [a, b, c] = rows[at];
            padded[at] = [a, b, c, 0.0];
            at += 1;
        }
        Self(padded)
    }
}

/// A vector of floats. Every operation is correctly rounded, so all instruction sets agree, NaN
/// payloads aside.
///
/// The right operand of an operator may be an `f64` constant, which is rounded to the lane's type.
pub trait Float:
    Vector<Lane: Real>
    + Add<Output = Self>
    + Add<f64, Output = Self>
    + Sub<Output = Self>
    + Sub<f64, Output = Self>
    + Mul<Output = Self>
    + Mul<f64, Output = Self>
    + Div<Output = Self>
    + Div<f64, Output = Self>
    + Neg<Output = Self>
{
    /// The integer vector with the same lanes.
    type Bits: Int<Isa = Self::Isa, Mask = Self::Mask>;

    /// A vector like this one with `value` in every lane.
    #[inline(always)]
    fn constant(self, value: f64) -> Self {
        Self::splat(self.isa(), Real::from_f64(value))
    }

    /// The bits of each lane.
    fn to_bits(self) -> Self::Bits;

    /// The floats with these bits.
    fn from_bits(bits: Self::Bits) -> Self;

    /// `self * factor + addend`, rounded once.
    fn mul_add(self, factor: impl Operand<Self>, addend: impl Operand<Self>) -> Self;

    /// `self * factor + addend`, rounded once or twice, whichever is faster. Unless the product is
    /// exact, it may give other bits on another instruction set.
    #[inline(always)]
    fn mul_add_fast(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }

    /// The square root.
    fn sqrt(self) -> Self;

    /// Clears the sign.
    fn abs(self) -> Self;

    /// The nearest integer, ties to even.
    fn round_ties_even(self) -> Self;

    /// Rounds down.
    fn floor(self) -> Self;

    /// Rounds up.
    fn ceil(self) -> Self;

    /// Rounds towards zero.
    fn trunc(self) -> Self;

    /// The first and the second half of the lanes, as `f64`. If they all fit into one vector of
    /// `f64`, both halves are that vector.
    fn widen(self) -> [<Self::Isa as Isa>::F64; 2];

    /// Undoes [`widen`](Self::widen), rounding to nearest.
    fn narrow(halves: [<Self::Isa as Isa>::F64; 2]) -> Self;

    /// `self` where it is above `other`, and else `other`, even if either is NaN.
    #[inline(always)]
    fn above_or(self, other: Self) -> Self {
        Self::select(self.gt(other), self, other)
    }

    /// `self` where it is below `other`, and else `other`, even if either is NaN.
    #[inline(always)]
    fn below_or(self, other: Self) -> Self {
        Self::select(self.lt(other), self, other)
    }

    /// The three columns of `table`, in the rows that the low seven bits of each lane name. Plain
    /// loads are faster than gather instructions.
    #[inline(always)]
    fn look_up(table: &Table, rows: Self::Bits) -> [Self; 3] {
        let (isa, rows) = (rows.isa(), Self::from_bits(rows).to_array());
        let [mut first, mut second, mut third] = [rows; 3];
        for lane in 0..Self::LANES {
            let low_byte =
                if cfg!(target_endian = "little") { 0 } else { size_of::<Self::Lane>() - 1 };
            let row =
                &table.0[usize::from(bytes_of(&rows.as_ref()[lane])[low_byte]) % table.0.len()];
            first.as_mut()[lane] = Real::from_f64(row[0]);
            second.as_mut()[lane] = Real::from_f64(row[1]);
            third.as_mut()[lane] = Real::from_f64(row[2]);
        }
        [Self::from_array(isa, first), Self::from_array(isa, second), Self::from_array(isa, third)]
    }

    /// Where the lane is NaN.
    #[inline(always)]
    fn is_nan(self) -> Self::Mask {
        self.ne(self)
    }

    /// The sign bit of each lane, with all other bits cleared.
    #[inline(always)]
    fn sign_bit(self) -> Self::Bits {
        self.to_bits() & self.constant(-0.0).to_bits()
    }

    /// The magnitude of `self` with the sign of `sign`.
    #[inline(always)]
    fn copysign(self, sign: Self) -> Self {
        Self::from_bits(self.abs().to_bits() | sign.sign_bit())
    }
}
