//! Vectors of one lane, in plain Rust: for the scalar backend, strided elements and tails.

use half::f16;
#[allow(unused_imports)]
use strida_platform::float::*;

use super::{Float, Int, Isa, Mask, Operand, Vector};
use crate::{binary_operators, comparison_methods, unary_methods, unary_operator};

/// The instruction set that every processor has.
#[derive(Clone, Copy, Debug, Default)]
pub struct Portable;

/// A vector of one lane.
#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct One<T>(pub T);

impl Isa for Portable {
    type F32 = One<f32>;
    type F64 = One<f64>;
    type I32 = One<i32>;
    type I64 = One<i64>;
    type M32 = bool;
    type M64 = bool;

    #[inline(always)]
    fn detect() -> Option<Self> {
        Some(Self)
    }

    #[inline(always)]
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    #[inline(always)]
    fn fence(self) {}

    #[inline(always)]
    fn i32_to_f32(self, x: One<i32>) -> One<f32> {
        One(x.0 as f32)
    }

    #[inline(always)]
    fn f32_to_i32(self, x: One<f32>) -> One<i32> {
        One(x.0 as i32)
    }

    #[inline(always)]
    unsafe fn load_f16(self, from: *const f16) -> One<f32> {
        // SAFETY: the caller vouches for one element.
        One(unsafe { from.read_unaligned() }.to_f32())
    }

    #[inline(always)]
    unsafe fn store_f16(self, to: *mut f16, x: One<f32>) {
        // SAFETY: the caller vouches for one element.
        unsafe { to.write_unaligned(f16::from_f32(x.0)) }
    }

    #[inline(always)]
    unsafe fn load_f32(self, from: *const f32) -> One<f64> {
        // SAFETY: the caller vouches for one element.
        One(unsafe { from.read_unaligned() }.into())
    }

    #[inline(always)]
    unsafe fn store_f32(self, to: *mut f32, x: One<f64>) {
        // SAFETY: the caller vouches for one element.
        unsafe { to.write_unaligned(x.0 as f32) }
    }

    #[inline(always)]
    unsafe fn load_i32(self, from: *const i32) -> One<f64> {
        // SAFETY: the caller vouches for one element.
        One(unsafe { from.read_unaligned() }.into())
    }

    #[inline(always)]
    unsafe fn store_i32(self, to: *mut i32, x: One<f64>) {
        // SAFETY: the caller vouches for one element.
        unsafe { to.write_unaligned(x.0 as i32) }
    }
}

impl Mask for bool {
    unary_methods!(|mask| -> u32 { bitmask => mask as u32 });
    unary_methods!(|mask| -> bool { any => mask, all => mask });
}

// SAFETY: it is a transparent `Pod`, and its mask is a `bool`.
unsafe impl<T: bytemuck::Pod + PartialOrd + core::fmt::Debug> Vector for One<T> {
    type Isa = Portable;
    type Lane = T;
    type Array = [T; 1];
    type Mask = bool;

    unary_methods!(|_x| -> Portable { isa => Portable });
    unary_methods!(|x| -> [T; 1] { to_array => [x.0] });
    comparison_methods!(|a, b| { eq => a.0 == b.0, lt => a.0 < b.0, le => a.0 <= b.0 });

    #[inline(always)]
    fn splat(_: Portable, lane: T) -> Self {
        One(lane)
    }

    #[inline(always)]
    fn from_array(_: Portable, [lane]: [T; 1]) -> Self {
        One(lane)
    }

    #[inline(always)]
    fn select(mask: bool, yes: Self, no: Self) -> Self {
        core::hint::select_unpredictable(mask, yes, no)
    }
}

#[inline(never)]
fn called_mul_add<V: Float>(a: V, b: V, c: V) -> V {
    super::fused::software_mul_add(a, b, c)
}

macro_rules! float_and_bits {
    ($float:ty, $int:ty, $unsigned:ty) => {
        binary_operators!(One<$float>, with f64, |a, b| {
            Add::add => One(a.0 + b.0),
            Sub::sub => One(a.0 - b.0),
            Mul::mul => One(a.0 * b.0),
            Div::div => One(a.0 / b.0),
        });
        unary_operator!(One<$float>, Neg::neg, |x| One(-x.0));

        impl Float for One<$float> {
            type Bits = One<$int>;

            unary_methods!(|x| -> One<$int> { to_bits => One(x.0.to_bits() as $int) });
            unary_methods!(|x| -> [One<f64>; 2] { widen => [One(x.0 as f64); 2] });
            unary_methods!(|x| -> Self {
                sqrt => One(x.0.sqrt()),
                abs => One(x.0.abs()),
                round_ties_even => One(x.0.round_ties_even()),
                floor => One(x.0.floor()),
                ceil => One(x.0.ceil()),
                trunc => One(x.0.trunc()),
            });

            #[inline(always)]
            fn from_bits(bits: One<$int>) -> Self {
                One(<$float>::from_bits(bits.0 as $unsigned))
            }

            // One instruction where the enclosing function enables FMA, and otherwise a call that
            // emulates it exactly. The C library's is wrong for some tiny results on WebAssembly.
            #[inline(always)]
            fn mul_add(self, factor: impl Operand<Self>, addend: impl Operand<Self>) -> Self {
                let (factor, addend) = (factor.broadcast(self), addend.broadcast(self));
                // WebAssembly's library misrounds tiny results, and bare metal has no library.
                if cfg!(any(target_family = "wasm", not(feature = "std"))) {
                    return called_mul_add(self, factor, addend);
                }
                One(self.0.mul_add(factor.0, addend.0))
            }

            #[inline(always)]
            fn narrow([x, _]: [One<f64>; 2]) -> Self {
                One(x.0 as $float)
            }
        }

        binary_operators!(One<$int>, with i64, |a, b| {
            Add::add => One(a.0.wrapping_add(b.0)),
            Sub::sub => One(a.0.wrapping_sub(b.0)),
            BitAnd::bitand => One(a.0 & b.0),
            BitOr::bitor => One(a.0 | b.0),
            BitXor::bitxor => One(a.0 ^ b.0),
        });
        unary_operator!(One<$int>, Shl::shl, |x, count: u32| One(x.0 << count));
        unary_operator!(One<$int>, Shr::shr, |x, count: u32| One(x.0 >> count));

        impl Int for One<$int> {
            #[inline(always)]
            fn constant(self, value: i64) -> Self {
                One(value as $int)
            }

            #[inline(always)]
            fn shr_logical(self, count: u32) -> Self {
                One((self.0 as $unsigned >> count) as $int)
            }
        }
    };
}

float_and_bits!(f32, i32, u32);
float_and_bits!(f64, i64, u64);
