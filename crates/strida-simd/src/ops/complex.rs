//! Operations on complex numbers, whose parts take turns in a register of floats.

use super::{lanewise, same};
use crate::packed::{Packed, byte_pattern};
use crate::{Float, Real};

lanewise! {
    <T: Real, B> _flags, from same, to same;
    Multiply(a, b) = multiply::<T, B>(a, b);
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

/// `a.re * b + a.im * (-b.im, b.re)`, with the first product fused.
#[inline(always)]
fn multiply<T: Real, B: Packed>(a: B, b: B) -> B {
    let re = a.shuffle(const { byte_pattern(!(size_of::<T>() as u8), 0) });
    let im = a.shuffle(const { byte_pattern(!(size_of::<T>() as u8), size_of::<T>() as u8) });
    let cross =
        B::of(im.floats::<T>() * swap_parts::<T, B>(b).floats::<T>()) ^ real_signs::<T, B>(a);
    B::of(re.floats::<T>().mul_add(b.floats::<T>(), cross.floats::<T>()))
}
