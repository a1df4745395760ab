//! Integer kernels whose second input is one scalar: shifts, and division as a multiplication.
//!
//! Their block is that of a [`Dense`](super::dense::Dense) with a zero stride for that input.

use core::marker::PhantomData;

use strida_kernel::Block;

use super::dense::Cursor;
use crate::packed::{Integer, Kernel, Packed, read_bits};

/// An operation that works something out from its scalar first.
pub(crate) trait WithScalar {
    type Lane: Integer;

    /// `bits` has the scalar, with zeros above it.
    fn new(bits: u64) -> Self;

    fn apply<B: Packed>(&self, x: B) -> B;
}

pub(crate) struct ByScalar<Op>(PhantomData<Op>);

impl<Op: WithScalar> Kernel for ByScalar<Op> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        let lanes = B::BYTES / Op::Lane::SIZE;
        // SAFETY: the block has three operands, and a step is one register of each (invariants 1
        // and 8).
        unsafe {
            let mut cursor = Cursor::new(block, 2, lanes);
            let op = Op::new(read_bits::<Op::Lane>(cursor.inputs[1], 0, 0));
            for _ in 0..block.inner() / lanes {
                op.apply(B::load(isa, cursor.inputs[0])).store(cursor.output);
                cursor.advance(1, B::BYTES);
            }
        }
    }
}

/// Shifts lanes right, bringing in zeros; `count` is at most their width. Lanes narrower than the
/// instruction's lose the bits that come from their neighbours.
#[inline(always)]
fn shift_right<T: Integer, B: Packed>(x: B, count: u64) -> B {
    match const { T::SIZE } {
        8 => x.shr::<u64>(x.constant::<u64>(count)),
        4 => x.shr::<u32>(x.constant::<u32>(count)),
        size => {
            x.shr::<u32>(x.constant::<u32>(count))
                & x.constant::<T>(((1 << (8 * size)) - 1) >> count)
        }
    }
}

/// `left_shift` or `right_shift`, for lanes of one or two bytes.
pub(crate) struct Shift<T, const LEFT: bool>(u64, PhantomData<T>);

impl<T: Integer, const LEFT: bool> WithScalar for Shift<T, LEFT> {
    type Lane = T;

    #[inline(always)]
    fn new(bits: u64) -> Self {
        Self(bits.min(8 * T::SIZE as u64), PhantomData)
    }

    #[inline(always)]
    fn apply<B: Packed>(&self, x: B) -> B {
        if LEFT {
            x.shl::<u32>(x.constant::<u32>(self.0)) & x.constant::<T>(!0 << self.0)
        } else {
            shift_right::<T, B>(x ^ x.signs::<T>(), self.0) ^ x.signs::<T>()
        }
    }
}

/// `floor_divide`, or `remainder` if `REST` is set, by a divisor that is not 0, 1 or all ones.
///
/// The quotient of magnitudes is that of Granlund and Montgomery, "Division by invariant integers
/// using multiplication". A negative quotient rounds down as `!(!x / d)` does.
pub(crate) struct Divide<T, const REST: bool> {
    divisor: u64,
    negative: bool,
    factor: u64,
    shift: u64,
    lane: PhantomData<T>,
}

impl<T: Integer, const REST: bool> WithScalar for Divide<T, REST> {
    type Lane = T;

    #[inline(always)]
    fn new(divisor: u64) -> Self {
        let unused = 64 - 8 * T::SIZE;
        let value = (divisor << unused) as i64 >> unused;
        let magnitude = if T::SIGNED { value.unsigned_abs() } else { divisor };
        let (factor, shift) = reciprocal(magnitude, 8 * T::SIZE - usize::from(T::SIGNED));
        Self { divisor, negative: T::SIGNED && value < 0, factor, shift, lane: PhantomData }
    }

    #[inline(always)]
    fn apply<B: Packed>(&self, x: B) -> B {
        let quotient = if T::SIGNED {
            let zero = x.constant::<T>(0);
            // Negating the minimum gives its magnitude without a sign, which is what is needed.
            let (y, below) = if self.negative {
                (zero.sub::<T>(x), B::from_mask::<T>(x.isa(), x.gt::<T>(zero)))
            } else {
                (x, x.signs::<T>())
            };
            shift_right::<T, B>(high_product::<T, B>(y ^ below, self.factor), self.shift) ^ below
        } else {
            // The factor has one bit more than a lane, which adds `x`; halving first avoids a carry.
            let high = high_product::<T, B>(x, self.factor);
            shift_right::<T, B>(high.add::<T>(shift_right::<T, B>(x.sub::<T>(high), 1)), self.shift)
        };
        if REST { x.sub::<T>(quotient.mul::<T>(x.constant::<T>(self.divisor))) } else { quotient }
    }
}

/// For dividends of `bits` bits, and `2^shift < divisor <= 2^(shift + 1)`: the low 64 bits of
/// `2^(bits + shift + 1) / divisor` rounded up, and `shift`.
fn reciprocal(divisor: u64, bits: usize) -> (u64, u64) {
    let shift = (divisor - 1).ilog2();
    let below = u128::MAX >> (127 - bits as u32 - shift);
    ((below / u128::from(divisor) + 1) as u64, shift.into())
}

#[inline(always)]
fn upper<B: Packed>(x: B) -> B {
    x.shr::<u64>(x.constant::<u64>(32))
}

/// The upper half of each lane times `factor`, without sign.
#[inline(always)]
fn high_product<T: Integer, B: Packed>(x: B, factor: u64) -> B {
    let low = x.constant::<u32>(factor);
    match const { T::SIZE } {
        1 => {
            let (odd, factor) = (x.constant::<u16>(0xff00), x.constant::<u16>(factor << 8));
            (x & !odd).mul_high16(factor) | (x & odd).mul_high16(factor) & odd
        }
        2 => x.mul_high16(x.constant::<u16>(factor)),
        4 => upper(x.mul_halves(low)) | upper(x).mul_halves(low) & x.constant::<u64>(!0 << 32),
        _ => {
            let high = x.constant::<u32>(factor >> 32);
            let first = upper(x).mul_halves(low).add::<u64>(upper(x.mul_halves(low)));
            let second = x.mul_halves(high).add::<u64>(first & x.constant::<u64>(!0 >> 32));
            upper(x).mul_halves(high).add::<u64>(upper(first)).add::<u64>(upper(second))
        }
    }
}
