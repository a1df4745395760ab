//! Operations on complex numbers, whose parts take turns in a register of floats.

use core::hint::black_box;

use strida_kernel::FpFlags;

use super::{lanewise, neutrals, same};
use crate::packed::{Packed, byte_pattern};
use crate::{Float, Mask, Real, Vector, math};

lanewise! {
    <T: Real, B> _flags, from same, to same;
    Multiply(a, b) = multiply::<T, B>(a, b);
    Divide(a, b) = divide::<T, B>(a, b);
    Square(a) = multiply::<T, B>(a, a);
    Conjugate(a) = a ^ swap_parts::<T, B>(real_signs::<T, B>(a));
    Reciprocal(a) = reciprocal::<T, B>(a);

    Maximum(a, b) = B::select::<T>(has_nan::<T, B>(a) | at_least::<T, B>(a, b), a, b);
    Minimum(a, b) = B::select::<T>(has_nan::<T, B>(a) | at_least::<T, B>(b, a), a, b);
    Fmax(a, b) = B::select::<T>(has_nan::<T, B>(b) | at_least::<T, B>(a, b), a, b);
    Fmin(a, b) = B::select::<T>(has_nan::<T, B>(b) | at_least::<T, B>(b, a), a, b);
    Clip(x, low, high) = {
        let raised = B::select::<T>(has_nan::<T, B>(x) | above::<T, B>(x, low), x, low);
        B::select::<T>(has_nan::<T, B>(raised) | above::<T, B>(high, raised), raised, high)
    };
}

neutrals! {
    Maximum = f64::NEG_INFINITY;
    Minimum = f64::INFINITY;
    Fmax = f64::NAN;
    Fmin = f64::NAN;
}

/// A function of numbers whose real and imaginary parts are in vectors of their own.
pub(crate) trait OfParts {
    fn apply<V: Float>(z: [V; 2], flags: &mut FpFlags) -> [V; 2];
}

macro_rules! of_parts {
    ($($name:ident $function:ident)+) => {$(
        pub(crate) struct $name;

        impl OfParts for $name {
            #[inline(always)]
            fn apply<V: Float>(z: [V; 2], flags: &mut FpFlags) -> [V; 2] {
                math::complex::$function(z, flags)
            }
        }
    )+};
}

of_parts!(Exp exp Exp2 exp2 Sin sin Cos cos Sinh sinh Cosh cosh);

/// The parts, each in both lanes of its number.
#[inline(always)]
fn parts<T: Real, B: Packed>(z: B) -> [T::Vector<B::Isa>; 2] {
    let (re, im) = spread::<T, B>(z);
    [re.floats::<T>(), im.floats::<T>()]
}

#[inline(always)]
fn has_nan<T: Real, B: Packed>(z: B) -> B::Mask {
    let [re, im] = parts::<T, B>(z);
    B::of_mask::<T::Vector<B::Isa>>(re.is_nan() | im.is_nan())
}

/// `a >= b`, which no number with a NaN is.
#[inline(always)]
fn at_least<T: Real, B: Packed>(a: B, b: B) -> B::Mask {
    let ([a_re, a_im], [b_re, b_im]) = (parts::<T, B>(a), parts::<T, B>(b));
    let by_real = a_re.gt(b_re) & !(a_im.is_nan() | b_im.is_nan());
    B::of_mask::<T::Vector<B::Isa>>(by_real | a_re.eq(b_re) & a_im.ge(b_im))
}

/// `a > b`, with the imaginary parts looked at only if the real ones are equal.
#[inline(always)]
fn above<T: Real, B: Packed>(a: B, b: B) -> B::Mask {
    let ([a_re, a_im], [b_re, b_im]) = (parts::<T, B>(a), parts::<T, B>(b));
    B::of_mask::<T::Vector<B::Isa>>(a_re.gt(b_re) | a_re.eq(b_re) & a_im.gt(b_im))
}

/// Smith's algorithm, for a dividend of one.
#[inline(always)]
fn reciprocal<T: Real, B: Packed>(z: B) -> B {
    let [re, im] = parts::<T, B>(B::of(z.floats::<T>().abs()));
    let tall = B::of_mask::<T::Vector<B::Isa>>(re.to_bits().lt(im.to_bits()));
    let [large, small] = parts::<T, B>(B::select::<T>(tall, swap_parts::<T, B>(z), z));
    let (ratio, signs) = (small / large, real_signs::<T, B>(z));
    let is_real = B::of_mask::<T::Vector<B::Isa>>(signs.floats::<T>().to_bits().lt(0));
    let dividend = B::select::<T>(is_real ^ tall, B::of(ratio.constant(1.0)), B::of(ratio));
    B::of((dividend ^ swap_parts::<T, B>(signs)).floats::<T>() / (large + small * ratio))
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
