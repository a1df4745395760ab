//! Operations on complex numbers, whose parts take turns in a register of floats.

use core::hint::black_box;

use super::{lanewise, same};
use crate::packed::{Packed, byte_pattern};
use crate::{Float, Mask, Real, Vector};

lanewise! {
    <T: Real, B> _flags, from same, to same;
    Multiply(a, b) = multiply::<T, B>(a, b);
    Divide(a, b) = divide::<T, B>(a, b);
    Square(a) = multiply::<T, B>(a, a);
    Conjugate(a) = a ^ swap_parts::<T, B>(real_signs::<T, B>(a));
}

/// Exchanges the real and imaginary parts.
#[inline(always)]
pub(crate) fn swap_parts<T: Real, B: Packed>(z: B) -> B {
    z.shuffle(const { byte_pattern(15, size_of::<T>() as u8) })
}

/// The sign bit of every real part.
#[inline(always)]
fn real_signs<T: Real, B: Packed>(like: B) -> B {
    if const { size_of::<T>() == 4 } {
        like.constant::<u64>(1 << 31)
    } else {
        like.constant::<u64>(1 << 63).zip::<u64>(like.constant::<u64>(0))[0]
    }
}

/// The real parts, and the imaginary ones, each in both lanes of its number.
#[inline(always)]
fn spread<T: Real, B: Packed>(z: B) -> (B, B) {
    let re = z.shuffle(const { byte_pattern(!(size_of::<T>() as u8), 0) });
    (re, z.shuffle(const { byte_pattern(!(size_of::<T>() as u8), size_of::<T>() as u8) }))
}

/// `a.re * b + a.im * (-b.im, b.re)`, with the first product fused.
#[inline(always)]
fn multiply<T: Real, B: Packed>(a: B, b: B) -> B {
    let (re, im) = spread::<T, B>(a);

    let cross =
        B::of(im.floats::<T>() * swap_parts::<T, B>(b).floats::<T>()) ^ real_signs::<T, B>(a);
    B::of(re.floats::<T>().mul_add(b.floats::<T>(), cross.floats::<T>()))
}

/// Smith's algorithm, with zero divisors kept out of it.
#[inline(always)]
fn divide<T: Real, B: Packed>(a: B, b: B) -> B {
    let (re, im) = spread::<T, B>(B::of(b.floats::<T>().abs()));
    // Bits are compared, since comparing a NaN would raise "invalid".
    let tall =
        B::of_mask::<T::Vector<B::Isa>>(re.floats::<T>().to_bits().lt(im.floats::<T>().to_bits()));
    let zero = (re | im).floats::<T>().to_bits().eq(0);
    if !zero.any() {
        return smith::<T, B>(a, b, tall);
    }
    let (zero, one) = (B::of_mask::<T::Vector<B::Isa>>(zero), B::of(a.floats::<T>().constant(1.0)));
    // The compiler must not see through the selections, or it may divide the other lanes too.
    let [a_or_one, b_or_one, zero_or_one] = black_box([
        B::select::<T>(zero, one, a),
        B::select::<T>(zero, one, b),
        one & !B::from_mask::<T>(a.isa(), zero),
    ]);
    let pole = B::of(a.floats::<T>() / zero_or_one.floats::<T>());
    B::select::<T>(zero, pole, smith::<T, B>(a_or_one, b_or_one, tall))
}

/// `tall` has the numbers of `b` whose imaginary part is the larger.
#[inline(always)]
fn smith<T: Real, B: Packed>(a: B, b: B, tall: B::Mask) -> B {
    let (large, small) = spread::<T, B>(B::select::<T>(tall, swap_parts::<T, B>(b), b));
    let (large, small) = (large.floats::<T>(), small.floats::<T>());
    let ratio = small / large;
    let scale = large.constant(1.0) / (large + small * ratio);
    let (a, signs) =
        (B::select::<T>(tall, swap_parts::<T, B>(a), a), swap_parts::<T, B>(real_signs::<T, B>(a)));
    let tall = B::from_mask::<T>(a.isa(), tall);
    let cross = B::of(swap_parts::<T, B>(a).floats::<T>() * ratio) ^ signs & !tall;
    B::of(((a ^ signs & tall).floats::<T>() + cross.floats::<T>()) * scale)
}
