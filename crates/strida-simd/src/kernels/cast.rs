//! The steps of casts. They give the scalar backend's values, and so round once.

use core::marker::PhantomData;

use half::f16;
use strida_kernel::FpFlags;

use super::dense::{Step, sizes};
use super::stored::{Stored, load_as, shrink};
use crate::packed::{Integer, Packed};
use crate::{Float, Int, Isa, Mask, Vector};

/// A float64 whose last place is 1, with room for an integer of 51 bits and either sign.
const SHIFTER: f64 = (3_u64 << 51) as f64;
const TWO_32: f64 = (1_u64 << 32) as f64;
const TWO_52: f64 = (1_u64 << 52) as f64;

type F64<B> = <<B as Packed>::Isa as Isa>::F64;

/// Declares the step of a cast from `A` to `R`, given the body that takes it.
macro_rules! cast {
    ($(#[$doc:meta])* $name:ident<A: [$($from:tt)+], R: [$($to:tt)+]>, lane $lane:expr,
     |$isa:ident, $input:ident, $output:ident, $flags:ident| $body:expr) => {
        $(#[$doc])*
        pub(crate) struct $name<A, R>(PhantomData<(A, R)>);

        impl<A: $($from)+, R: $($to)+> Step for $name<A, R> {
            const SIZES: [usize; 4] = sizes(1, size_of::<A>(), size_of::<R>());
            const LANE: usize = $lane;

            #[inline(always)]
            unsafe fn step<B: Packed>($isa: B::Isa, [$input, ..]: [*const u8; 3], $output: *mut u8, $flags: &mut FpFlags) {
                // SAFETY: the body moves as many elements as a register has lanes of `LANE` bytes.
                unsafe { $body }
            }
        }
    };
}

cast! {
    /// Between integers, or from bools.
    Resize<A: [Integer + Stored], R: [Integer + Stored]>, lane R::SIZE, |isa, input, output, _flags| {
        shrink::<A, R, B>(#[inline(always)] |index| load_as::<A, R, B>(isa, input, index)).store(output)
    }
}

cast! {
    /// From integers to float16 or float32. Whatever float32 rounds is too large for float16.
    IntToSingle<A: [Integer + Stored], R: [Stored]>, lane 4, |isa, input, output, _flags| {
        let single = if const { A::SIZE == 8 } {
            let (low, high): (B, B) = (A::load(isa, input, 0), A::load(isa, input, 1));
            Float::narrow(if all_small::<A, B>(low, high) {
                [exactly(low), exactly(high)]
            } else {
                [to_double::<A, B>(to_odd::<A, B>(low)), to_double::<A, B>(to_odd::<A, B>(high))]
            })
        } else if const { A::SIZE == 4 && !A::SIGNED } {
            let x: <B::Isa as Isa>::I32 = B::load(isa, input).as_vector();
            let high = isa.i32_to_f32(x.shr_logical(16));
            high.mul_add_fast(high.constant(65536.0), isa.i32_to_f32(x & 0xffff))
        } else {
            isa.i32_to_f32(load_as::<A, i32, B>(isa, input, 0).as_vector())
        };
        R::store(B::of(single), output)
    }
}

cast! {
    /// From integers to float64.
    IntToDouble<A: [Integer + Stored], R: [Stored]>, lane 8, |isa, input, output, _flags| {
        if const { A::SIZE == 4 && A::SIGNED } {
            isa.load_i32(input.cast()).store(output.cast())
        } else {
            to_double::<A, B>(load_as::<A, i64, B>(isa, input, 0)).store(output.cast())
        }
    }
}

cast! {
    /// Between floats. The hardware raises the errors.
    Reformat<A: [Stored], R: [Stored]>, lane 4, |isa, input, output, _flags| {
        let first: B = A::load(isa, input, 0);
        if const { R::LANE_BYTES == 8 } {
            let [low, high] = first.floats::<f32>().widen();
            B::of(low).store(output);
            B::of(high).store(output.add(B::BYTES));
        } else if const { A::LANE_BYTES == 8 } {
            let (mut low, mut high) = (first, A::load::<B>(isa, input, 1));
            if const { size_of::<R>() == 2 } {
                (low, high) = (sticky(low, 29), sticky(high, 29));
            }
            R::store(B::of::<<B::Isa as Isa>::F32>(Float::narrow([low.as_vector(), high.as_vector()])), output)
        } else {
            R::store(first, output)
        }
    }
}

cast! {
    /// From floats to integers.
    Truncate<A: [Stored], R: [Integer + Stored]>, lane if R::SIZE == 8 { 4 } else { R::SIZE }, |isa, input, output, flags| {
        if const { R::SIZE == 8 } {
            let [low, high] = if const { A::LANE_BYTES == 8 } {
                [A::load::<B>(isa, input, 0).as_vector(), A::load::<B>(isa, input, 1).as_vector()]
            } else {
                A::load::<B>(isa, input, 0).floats::<f32>().widen()
            };
            to_int64::<R, B>(low, flags).store(output);
            to_int64::<R, B>(high, flags).store(output.add(B::BYTES));
        } else if const { A::LANE_BYTES > R::SIZE } && all_fit_int32::<A, B>(isa, input, A::LANE_BYTES / R::SIZE) {
            if const { R::SIZE == 4 } {
                isa.store_i32(output.cast(), A::load::<B>(isa, input, 0).as_vector());
                isa.store_i32(output.add(B::BYTES / 2).cast(), A::load::<B>(isa, input, 1).as_vector())
            } else {
                shrink::<A, R, B>(#[inline(always)] |index| fitting_to_int32::<A, B>(A::load(isa, input, index))).store(output)
            }
        } else {
            shrink::<A, R, B>(#[inline(always)] |index| to_int32::<A, R, B>(A::load(isa, input, index), flags)).store(output)
        }
    }
}

/// From float32 to float16, raising the errors in software, for loops whose hardware flags do not
/// count.
pub(crate) struct NarrowChecked;

impl Step for NarrowChecked {
    const SIZES: [usize; 4] = sizes(1, 4, 2);
    const LANE: usize = 4;

    #[inline(always)]
    unsafe fn step<B: Packed>(
        isa: B::Isa,
        [input, ..]: [*const u8; 3],
        output: *mut u8,
        flags: &mut FpFlags,
    ) {
        // SAFETY: a step is one register of float32, and as many float16.
        let (exact, rounded) = unsafe {
            let exact = B::load(isa, input);
            f16::store(exact, output);
            (exact.floats::<f32>().abs().to_bits(), isa.load_f16(output.cast()).abs().to_bits())
        };
        // Bits are compared, since comparing a NaN would raise "invalid".
        let overflow = rounded.eq(i64::from(f32::INFINITY.to_bits()));
        let underflow = exact.lt(i64::from(f16::MIN_POSITIVE.to_f32_const().to_bits()));
        let changed = exact.ne(rounded);
        if ((overflow | underflow) & changed).any() {
            raise_if(flags, FpFlags::OVERFLOW, overflow & changed);
            raise_if(flags, FpFlags::UNDERFLOW, underflow & changed);
        }
    }
}

#[inline(always)]
fn raise_if(flags: &mut FpFlags, error: FpFlags, lanes: impl Mask) {
    *flags |= if lanes.any() { error } else { FpFlags::NONE };
}

/// Clears the low `bits` of 64-bit lanes, and sets the next one if any was set. A later rounding
/// then comes out as if it were the only one.
#[inline(always)]
fn sticky<B: Packed>(x: B, bits: u32) -> B {
    let low = x.constant::<u64>((1 << bits) - 1);
    (x | (x & low).add::<u64>(low)) & !low
}

/// Whether all 64-bit lanes of both registers suit [`exactly`].
#[inline(always)]
fn all_small<A: Integer, B: Packed>(a: B, b: B) -> bool {
    let bias = a.constant::<u64>(if A::SIGNED { 1 << 50 } else { 0 });
    let both: <B::Isa as Isa>::I64 = (a.add::<u64>(bias) | b.add::<u64>(bias)).as_vector();
    both.shr_logical(51).eq(0).all()
}

/// Makes 64-bit integers exact in float64, without changing the float32 that they round to.
#[inline(always)]
fn to_odd<A: Integer, B: Packed>(x: B) -> B {
    let small = (x ^ x.signs::<A>()).shr::<u64>(x.constant::<u64>(52)).is_zero::<u64>();
    B::select::<u64>(small, x, sticky(x, 11))
}

/// From 64-bit lanes that hold values of `A`.
#[inline(always)]
fn to_double<A: Integer, B: Packed>(x: B) -> F64<B> {
    if const { A::SIZE < 8 } {
        return exactly(x);
    }
    // Each half goes under an exponent that makes its last place the right one. The upper loses its
    // sign by a bias. Taking all that away from it is exact, which leaves one rounding.
    let bias = if A::SIGNED { TWO_32 * TWO_32 / 2.0 } else { 0.0 };
    let (low_base, high_base) = (TWO_52, TWO_52 * TWO_32 + bias);
    let low = x & x.constant::<u64>(!0 >> 32) | x.constant::<u64>(low_base.to_bits());
    let high = x.shr::<u64>(x.constant::<u64>(32)) ^ x.constant::<u64>(high_base.to_bits());
    (high.floats::<f64>() - (high_base + low_base)) + low.floats::<f64>()
}

/// From integers below 2^51 in magnitude.
#[inline(always)]
fn exactly<B: Packed>(x: B) -> F64<B> {
    x.add::<u64>(x.constant::<u64>(SHIFTER.to_bits())).floats::<f64>() - SHIFTER
}

/// Undoes [`exactly`].
#[inline(always)]
fn whole<B: Packed>(x: F64<B>) -> B {
    B::of((x + SHIFTER).to_bits() - SHIFTER.to_bits() as i64)
}

/// `x` truncated, or `-limit` and "invalid" where that is not from `-limit` up to `limit`.
#[inline(always)]
fn within<V: Float>(x: V, limit: f64, flags: &mut FpFlags) -> V {
    let whole = x.trunc();
    if x.abs().lt(limit).all() {
        return whole;
    }
    rarely();
    let fits = whole.ge(-limit) & whole.lt(limit);
    raise_if(flags, FpFlags::INVALID, !fits);
    V::select(fits, whole, x.constant(-limit))
}

/// Whether `count` registers of floats are all below 2^31 in magnitude. Their bits are compared,
/// which takes one branch for all of them.
///
/// # Safety
/// `row` has that many elements.
#[inline(always)]
unsafe fn all_fit_int32<A: Stored, B: Packed>(isa: B::Isa, row: *const u8, count: usize) -> bool {
    // Of a float64, the upper half tells.
    let (mut most, limit) = (B::splat::<u8>(isa, 0), TWO_32 / 2.0);
    let (magnitude, limit) = if const { A::LANE_BYTES == 8 } {
        (most.constant::<u64>((i32::MAX as u64) << 32), limit.to_bits() >> 32)
    } else {
        (most.constant::<i32>(i32::MAX as u64), (limit as f32).to_bits().into())
    };
    for index in 0..count {
        // SAFETY: the caller's promise.
        most = most.max::<i32>(unsafe { A::load::<B>(isa, row, index) } & magnitude);
    }
    most.as_vector::<<B::Isa as Isa>::I32>().lt(limit as i64).all()
}

/// As [`to_int32`], for lanes that [fit](all_fit_int32).
#[inline(always)]
fn fitting_to_int32<A: Stored, B: Packed>(x: B) -> B {
    if const { A::LANE_BYTES == 8 } {
        B::of(x.floats::<f64>().trunc() + SHIFTER)
    } else {
        B::of(x.isa().f32_to_i32(x.as_vector()))
    }
}

#[cold]
fn rarely() {}

/// Takes `half` from the lanes that are at least that, if `unsigned`, and sets all bits of those.
#[inline(always)]
fn lowered<V: Float, B: Packed<Isa = V::Isa>>(x: V, half: f64, unsigned: bool) -> (V, B) {
    if !unsigned {
        return (x, B::splat::<u8>(x.isa(), 0));
    }
    (
        V::select(x.ge(half), x - half, x),
        B::from_mask::<V::Lane>(x.isa(), B::of_mask::<V>(x.ge(half))),
    )
}

/// The results are in lanes as wide as those that hold `A`.
#[inline(always)]
fn to_int32<A: Stored, R: Integer, B: Packed>(x: B, flags: &mut FpFlags) -> B {
    let (half, unsigned) = (TWO_32 / 2.0, R::SIZE == 4 && !R::SIGNED);
    let (whole, upper): (B, B) = if const { A::LANE_BYTES == 8 } {
        let (x, upper) = lowered(x.floats::<f64>(), half, unsigned);
        (B::of(within(x, half, flags) + SHIFTER), upper)
    } else {
        let (x, upper) = lowered(x.floats::<f32>(), half, unsigned);
        (B::of(x.isa().f32_to_i32(within(x, half, flags))), upper)
    };
    whole ^ upper & whole.constant::<u32>(1 << 31)
}

#[inline(always)]
fn to_int64<R: Integer, B: Packed>(x: F64<B>, flags: &mut FpFlags) -> B {
    if x.abs().lt(SHIFTER / 3.0).all() {
        return whole(x.trunc());
    }
    let half = TWO_32 * TWO_32 / 2.0;
    let (x, upper) = lowered::<_, B>(x, half, !R::SIGNED);
    let x = within(x, half, flags);
    let high = (x * (1.0 / TWO_32)).floor();
    let low: B = whole(high.mul_add_fast(high.constant(-TWO_32), x));
    (whole::<B>(high).shl::<u64>(low.constant::<u64>(32)) | low)
        ^ upper & low.constant::<u64>(1 << 63)
}
