//! Integer division by one divisor, as a multiplication.
//!
//! The unsigned quotient is that of Granlund and Montgomery, "Division by invariant integers using
//! multiplication". A negative quotient rounds down as `!(!x / d)` does.

use std::marker::PhantomData;

use strida_kernel::Block;

use super::dense::Cursor;
use super::stored::{Stored, load_as, shrink};
use crate::packed::{Integer, Kernel, Packed, read_bits};

/// The kernel for `floor_divide`, or for `remainder` if `REST` is set. Its block is that of a
/// [`Dense`](super::dense::Dense) whose second input is a scalar, and neither 0 nor all ones.
pub(crate) struct ByScalar<T, const REST: bool>(PhantomData<T>);

impl<T: Integer<Wide: Stored> + Stored, const REST: bool> Kernel for ByScalar<T, REST> {
    #[inline(always)]
    unsafe fn run<B: Packed>(isa: B::Isa, block: &Block<'_>) {
        let lanes = B::BYTES / T::SIZE;
        // SAFETY: the block has three operands, and a step is one register of each.
        unsafe {
            let mut cursor = Cursor::new(block, 2, lanes);
            let bits = read_bits::<T>(cursor.inputs[1], 0, 0);
            let reciprocal = Reciprocal::new(bits, T::SIZE, T::SIGNED);
            for _ in 0..block.inner() / lanes {
                let x = cursor.inputs[0];
                let mut result = shrink::<T::Wide, T, B, false>(
                    #[inline(always)]
                    |index| reciprocal.floor::<T::Wide, B>(load_as::<T, T::Wide, B>(isa, x, index)),
                );
                if REST {
                    result = B::load(isa, x).sub::<T>(result.mul::<T>(B::splat::<T>(isa, bits)));
                }
                result.store(cursor.output);
                cursor.advance(B::BYTES);
            }
        }
    }
}

/// For lanes of 32 bits, or of 64 if the elements are that wide.
struct Reciprocal {
    factor: u64,
    shifts: [u64; 2],
    negative: bool,
}

impl Reciprocal {
    fn new(bits: u64, size: usize, signed: bool) -> Self {
        let unused = 64 - 8 * size as u32;
        let value = (bits << unused) as i64 >> unused;
        let magnitude = u128::from(if signed { value.unsigned_abs() } else { bits });
        let log = magnitude.next_power_of_two().trailing_zeros();
        let factor = (((1 << log) - magnitude) << (8 * size.max(4))) / magnitude + 1;
        let shifts = [log.min(1).into(), log.saturating_sub(1).into()];
        Self { factor: factor as u64, shifts, negative: signed && value < 0 }
    }

    #[inline(always)]
    fn floor<W: Integer, B: Packed>(&self, x: B) -> B {
        if !W::SIGNED {
            return self.unsigned::<W, B>(x);
        }
        let zero = x.constant::<W>(0);
        // Negating the minimum gives its magnitude without a sign, which is what is needed.
        let (x, below) =
            if self.negative { (zero.sub::<W>(x), x.gt::<W>(zero)) } else { (x, zero.gt::<W>(x)) };
        self.unsigned::<W, B>(x ^ below) ^ below
    }

    #[inline(always)]
    fn unsigned<W: Integer, B: Packed>(&self, x: B) -> B {
        if const { W::SIZE == 4 } {
            self.finish::<u32, B>(x, high_product_32(x, self.factor))
        } else {
            self.finish::<u64, B>(x, high_product_64(x, self.factor))
        }
    }

    #[inline(always)]
    fn finish<U: Integer, B: Packed>(&self, x: B, high: B) -> B {
        let half = x.sub::<U>(high).shr::<U>(x.constant::<U>(self.shifts[0]));
        high.add::<U>(half).shr::<U>(x.constant::<U>(self.shifts[1]))
    }
}

#[inline(always)]
fn upper<B: Packed>(x: B) -> B {
    x.shr::<u64>(x.constant::<u64>(32))
}

#[inline(always)]
fn high_product_32<B: Packed>(x: B, factor: u64) -> B {
    let factor = x.constant::<u32>(factor);
    upper(x.mul_halves(factor)) | upper(x).mul_halves(factor) & x.constant::<u64>(!0 << 32)
}

#[inline(always)]
fn high_product_64<B: Packed>(x: B, factor: u64) -> B {
    let (low, high) = (x.constant::<u32>(factor), x.constant::<u32>(factor >> 32));
    let first = upper(x).mul_halves(low).add::<u64>(upper(x.mul_halves(low)));
    let second = x.mul_halves(high).add::<u64>(first & x.constant::<u64>(!0 >> 32));
    upper(x).mul_halves(high).add::<u64>(upper(first)).add::<u64>(upper(second))
}
