//! Operations on integers, and on bools that are 0 or 1.

use super::{Neutral, lanewise, predicates, same};
use crate::packed::{Integer, Packed};

lanewise! {
    <T: Integer, B> _flags, from same, to same;
    Add(a, b) = a.add::<T>(b);
    Subtract(a, b) = a.sub::<T>(b);
    Multiply(a, b) = a.mul::<T>(b);
    Square(a) = a.mul::<T>(a);
    Negative(a) = a.constant::<T>(0).sub::<T>(a);
    Positive(a) = a;
    Absolute(a) = (a ^ a.signs::<T>()).sub::<T>(a.signs::<T>());
    Sign(a) = a.signs::<T>() | B::from_mask::<T>(a.isa(), a.is_zero::<T>()).add::<T>(a.constant::<T>(1));
    Maximum(a, b) = a.max::<T>(b);
    Minimum(a, b) = a.min::<T>(b);
    // The least integer counts as the greatest. It is the NaT of times.
    TimeMaximum(a, b) = before::<T, B>(a).max::<T>(before::<T, B>(b)).add::<T>(a.constant::<T>(1));
    TimeFmin(a, b) = before::<T, B>(a).min::<T>(before::<T, B>(b)).add::<T>(a.constant::<T>(1));
    Clip(x, low, high) = x.max::<T>(low).min::<T>(high);

    BitwiseAnd(a, b) = a & b;
    BitwiseOr(a, b) = a | b;
    BitwiseXor(a, b) = a ^ b;
    Invert(a) = !a;
    Any(a, b) = a | b;
    All(a, b) = a & b;
    // On the bits of floats.
    FlipSign(a) = a ^ a.constant::<T>(1 << (8 * T::SIZE - 1));
    ClearSign(a) = a & !a.constant::<T>(1 << (8 * T::SIZE - 1));
    LeftShift(a, count) = a.shl::<T::Wide>(count);
    RightShift(a, count) = a.shr::<T::Wide>(count);
}

predicates! {
    <T: Integer, B> from same, to same;
    Equal(a, b) = a.eq::<T>(b);
    NotEqual(a, b) = !a.eq::<T>(b);
    Less(a, b) = b.gt::<T>(a);
    LessEqual(a, b) = !a.gt::<T>(b);
    Greater(a, b) = a.gt::<T>(b);
    GreaterEqual(a, b) = !b.gt::<T>(a);
    LogicalAnd(a, b) = !(a.is_zero::<T>() | b.is_zero::<T>());
    LogicalOr(a, b) = !(a | b).is_zero::<T>();
    LogicalXor(a, b) = a.is_zero::<T>() ^ b.is_zero::<T>();
    LogicalNot(a) = a.is_zero::<T>();
    NonZero(a) = !a.is_zero::<T>();
}

#[inline(always)]
fn before<T: Integer, B: Packed>(x: B) -> B {
    x.sub::<T>(x.constant::<T>(1))
}

const fn lowest<T: Integer>() -> u64 {
    (T::SIGNED as u64) << (8 * T::SIZE - 1)
}

macro_rules! neutrals {
    ($($name:ident = $value:expr $(, until |$lanes:ident| $deciding:expr)?;)+) => {$(
        impl<T: Integer> Neutral for $name<T> {
            #[inline(always)]
            fn neutral<B: Packed>(isa: B::Isa) -> B {
                B::splat::<T>(isa, const { $value })
            }

            $(#[inline(always)]
            fn is_decided<B: Packed>($lanes: B) -> bool {
                $deciding
            })?
        }
    )+};
}

neutrals! {
    Add = 0;
    Multiply = 1;
    Maximum = lowest::<T>();
    Minimum = !lowest::<T>();
    TimeMaximum = lowest::<T>() + 1;
    TimeFmin = lowest::<T>();
    BitwiseAnd = !0;
    BitwiseOr = 0;
    BitwiseXor = 0;
    Any = 0, until |lanes| !lanes.is_clear();
    All = 1, until |lanes| B::any::<T>(lanes.is_zero::<T>());
}
