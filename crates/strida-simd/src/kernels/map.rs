//! The steps that apply an operation lane by lane.

use core::marker::PhantomData;

use strida_kernel::FpFlags;

use super::dense::{Step, sizes};
use super::stored::{Stored, load_as, shrink, shrink_masks};
use crate::ops::complex::{OfParts, swap_parts};
use crate::ops::{Lanewise, Predicate};
use crate::packed::{Integer, Packed};
use crate::{Real, math};

/// All operands are of `T`.
pub(crate) struct Map<T, Op>(PhantomData<(T, Op)>);

impl<T: Stored, Op: Lanewise> Step for Map<T, Op> {
    const SIZES: [usize; 4] = sizes(Op::INPUTS, size_of::<T>(), size_of::<T>());
    const LANE: usize = T::LANE_BYTES;

    #[inline(always)]
    unsafe fn step<B: Packed>(
        isa: B::Isa,
        inputs: [*const u8; 3],
        output: *mut u8,
        flags: &mut FpFlags,
    ) {
        // SAFETY: a step is one register of each operand.
        unsafe {
            let a = T::load(isa, inputs[0], 0);
            let b = if const { Op::INPUTS > 1 } { T::load(isa, inputs[1], 0) } else { a };
            let c = if const { Op::INPUTS > 2 } { T::load(isa, inputs[2], 0) } else { a };
            T::store(Op::apply::<B>([a, b, c], flags), output);
        }
    }
}

/// The inputs are of `T`, and `Op`'s masks become bools.
pub(crate) struct Test<T, Op>(PhantomData<(T, Op)>);

impl<T: Stored, Op: Predicate> Step for Test<T, Op> {
    const SIZES: [usize; 4] = sizes(Op::INPUTS, size_of::<T>(), 1);
    const LANE: usize = 1;

    #[inline(always)]
    unsafe fn step<B: Packed>(
        isa: B::Isa,
        inputs: [*const u8; 3],
        output: *mut u8,
        _: &mut FpFlags,
    ) {
        // SAFETY: a step is one register of bools, and `shrink_masks` asks for no more elements.
        unsafe {
            let mask = shrink_masks::<T, B>(
                #[inline(always)]
                |index| {
                    let a = T::load(isa, inputs[0], index);
                    let b =
                        if const { Op::INPUTS > 1 } { T::load(isa, inputs[1], index) } else { a };
                    Op::test::<B>([a, b])
                },
            );
            (B::from_mask::<u8>(isa, mask) & B::splat::<u8>(isa, 1)).store(output);
        }
    }
}

/// All three operands are of `T`, and `Op` works on lanes of at least 32 bits.
pub(crate) struct Widened<T, Op>(PhantomData<(T, Op)>);

impl<T: Integer<Wide: Stored> + Stored, Op: Lanewise> Step for Widened<T, Op> {
    const SIZES: [usize; 4] = sizes(2, T::SIZE, T::SIZE);
    const LANE: usize = T::SIZE;

    #[inline(always)]
    unsafe fn step<B: Packed>(
        isa: B::Isa,
        [a, b, _]: [*const u8; 3],
        output: *mut u8,
        flags: &mut FpFlags,
    ) {
        // SAFETY: a step is one register of `T`, and `shrink` asks for no more elements.
        unsafe {
            shrink::<T::Wide, T, B>(
                #[inline(always)]
                |index| {
                    let b = load_as::<T, T::Wide, B>(isa, b, index);
                    Op::apply([load_as::<T, T::Wide, B>(isa, a, index), b, b], flags)
                },
            )
            .store(output);
        }
    }
}

/// `where`, for elements of `T`'s size.
pub(crate) struct Select<T>(PhantomData<T>);

impl<T: Integer + Stored> Step for Select<T> {
    const SIZES: [usize; 4] = [1, T::SIZE, T::SIZE, T::SIZE];
    const LANE: usize = T::SIZE;

    #[inline(always)]
    unsafe fn step<B: Packed>(
        isa: B::Isa,
        [condition, yes, no]: [*const u8; 3],
        output: *mut u8,
        _: &mut FpFlags,
    ) {
        // SAFETY: a step is one register of `T`, and as many bools.
        unsafe {
            let unset = load_as::<u8, T, B>(isa, condition, 0).is_zero::<T>();
            B::select::<T>(unset, T::load(isa, no, 0), T::load(isa, yes, 0)).store(output);
        }
    }
}

/// `ldexp` of `T`, by exponents of `E`, which is no larger.
pub(crate) struct Ldexp<T, E>(PhantomData<(T, E)>);

impl<T: Real, E: Integer + Stored> Step for Ldexp<T, E> {
    const SIZES: [usize; 4] = [size_of::<T>(), E::SIZE, size_of::<T>(), 0];
    const LANE: usize = size_of::<T>();

    #[inline(always)]
    unsafe fn step<B: Packed>(
        isa: B::Isa,
        [x, exponent, _]: [*const u8; 3],
        output: *mut u8,
        flags: &mut FpFlags,
    ) {
        // SAFETY: a step is one register of `T`, and as many exponents.
        unsafe {
            let n = match const { size_of::<T>() } {
                4 => B::load(isa, exponent),
                _ => load_as::<E, i64, B>(isa, exponent, 0),
            };
            B::of(math::ldexp(B::load(isa, x).floats::<T>(), n.as_vector(), flags)).store(output);
        }
    }
}

/// The magnitudes of complex numbers with parts of `T`.
pub(crate) struct Magnitude<T>(PhantomData<T>);

impl<T: Real> Step for Magnitude<T> {
    const SIZES: [usize; 4] = sizes(1, 2 * size_of::<T>(), size_of::<T>());
    const LANE: usize = size_of::<T>();

    #[inline(always)]
    unsafe fn step<B: Packed>(
        isa: B::Isa,
        [z, ..]: [*const u8; 3],
        output: *mut u8,
        _: &mut FpFlags,
    ) {
        // SAFETY: a step is two registers of the input and one of the output.
        unsafe {
            let (first, next) = (B::load(isa, z), B::load(isa, z.add(B::BYTES)));
            let re = real_parts::<T, B>(first, next);
            let im = real_parts::<T, B>(swap_parts::<T, B>(first), swap_parts::<T, B>(next));
            // NumPy reports no overflow here.
            B::of(math::hypot(re.floats::<T>(), im.floats::<T>(), &mut { FpFlags::NONE }))
                .store(output);
        }
    }
}

/// `Op` of complex numbers with parts of `T`.
pub(crate) struct ByParts<T, Op>(PhantomData<(T, Op)>);

impl<T: Real, Op: OfParts> Step for ByParts<T, Op> {
    const SIZES: [usize; 4] = sizes(1, 2 * size_of::<T>(), 2 * size_of::<T>());
    const LANE: usize = size_of::<T>();

    #[inline(always)]
    unsafe fn step<B: Packed>(
        isa: B::Isa,
        [z, ..]: [*const u8; 3],
        output: *mut u8,
        flags: &mut FpFlags,
    ) {
        // SAFETY: a step is two registers of each operand.
        unsafe {
            // Two zips of float32, or one of float64, are undone by one more.
            let mut pair = zip::<T, B>([B::load(isa, z), B::load(isa, z.add(B::BYTES))]);
            if const { size_of::<T>() == 4 } {
                pair = zip::<T, B>(pair);
            }
            let [re, im] = Op::apply([pair[0].floats::<T>(), pair[1].floats::<T>()], flags);
            let [first, next] = zip::<T, B>([B::of(re), B::of(im)]);
            first.store(output);
            next.store(output.add(B::BYTES));
        }
    }
}

#[inline(always)]
fn zip<T: Real, B: Packed>([a, b]: [B; 2]) -> [B; 2] {
    if const { size_of::<T>() == 4 } { a.zip::<u32>(b) } else { a.zip::<u64>(b) }
}

#[inline(always)]
fn real_parts<T: Real, B: Packed>(first: B, next: B) -> B {
    if const { size_of::<T>() == 4 } { first.narrow::<8>(next) } else { first.narrow::<16>(next) }
}
