//! The instruction set and its vectors, lane by lane. Nothing is inlined, so the build stays short.

use std::array::from_fn;
use std::fmt::Debug;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Neg, Not, Shl, Shr, Sub};

use bytemuck::{Pod, cast};
use half::f16;
use strida_simd::{Float, Int, Isa, Mask, Operand, Vector};

#[derive(Clone, Copy, Debug)]
pub struct Wide;

#[derive(Clone, Copy, Debug)]
#[repr(transparent)]
pub struct Lanes<T, const N: usize>([T; N]);

/// A bit for each of `N` lanes.
#[derive(Clone, Copy, Debug)]
pub struct Bits<const N: usize>(u32);

impl<T: Copy, const N: usize> Lanes<T, N> {
    #[inline(never)]
    fn map<R>(self, lane: fn(T) -> R) -> Lanes<R, N> {
        Lanes(self.0.map(lane))
    }

    #[inline(never)]
    fn zip(mut self, other: Self, lane: fn(T, T) -> T) -> Self {
        for at in 0..N {
            self.0[at] = lane(self.0[at], other.0[at]);
        }
        self
    }

    #[inline(never)]
    fn compare(self, other: Self, lane: fn(T, T) -> bool) -> Bits<N> {
        Bits((0..N).map(|at| u32::from(lane(self.0[at], other.0[at])) << at).sum())
    }

    /// # Safety
    /// `from` has `N` elements.
    unsafe fn read(from: *const T) -> Self {
        // SAFETY: the caller's promise.
        unsafe { from.cast::<Self>().read_unaligned() }
    }

    /// # Safety
    /// `to` has `N` elements.
    unsafe fn write(self, to: *mut T) {
        // SAFETY: the caller's promise.
        unsafe { to.cast::<Self>().write_unaligned(self) }
    }
}

impl Isa for Wide {
    type F32 = Lanes<f32, 16>;
    type F64 = Lanes<f64, 8>;
    type I32 = Lanes<i32, 16>;
    type I64 = Lanes<i64, 8>;
    type M32 = Bits<16>;
    type M64 = Bits<8>;

    fn detect() -> Option<Self> {
        Some(Self)
    }

    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R {
        work()
    }

    fn fence(self) {}

    fn i32_to_f32(self, x: Self::I32) -> Self::F32 {
        x.map(|x| x as f32)
    }

    fn f32_to_i32(self, x: Self::F32) -> Self::I32 {
        x.map(|x| x as i32)
    }

    unsafe fn load_f16(self, from: *const f16) -> Self::F32 {
        // SAFETY: the caller's promise.
        unsafe { Lanes::read(from) }.map(f16::to_f32)
    }

    unsafe fn store_f16(self, to: *mut f16, x: Self::F32) {
        // SAFETY: the caller's promise.
        unsafe { x.map(to_half).write(to) }
    }

    unsafe fn load_f32(self, from: *const f32) -> Self::F64 {
        // SAFETY: the caller's promise.
        unsafe { Lanes::read(from) }.map(f64::from)
    }

    unsafe fn store_f32(self, to: *mut f32, x: Self::F64) {
        // SAFETY: the caller's promise.
        unsafe { x.map(|x| x as f32).write(to) }
    }

    unsafe fn load_i32(self, from: *const i32) -> Self::F64 {
        // SAFETY: the caller's promise.
        unsafe { Lanes::read(from) }.map(f64::from)
    }

    unsafe fn store_i32(self, to: *mut i32, x: Self::F64) {
        // SAFETY: the caller's promise.
        unsafe { x.map(|x| x as i32).write(to) }
    }
}

/// Rounds, and raises the processor's flags as its own instruction would, if it has one.
fn to_half(x: f32) -> f16 {
    let half = f16::from_f32_const(x);
    let (exact, rounded) = (x.to_bits() << 1, half.to_f32_const().to_bits() << 1);
    let square = |x: f32| _ = std::hint::black_box(std::hint::black_box(x) * x);
    if exact != rounded && half.is_infinite() {
        square(f32::MAX);
    } else if exact != rounded && exact < f16::MIN_POSITIVE.to_f32_const().to_bits() << 1 {
        square(f32::MIN_POSITIVE);
    }
    half
}

macro_rules! mask_operators {
    ($($trait:ident::$method:ident),+) => {$(
        impl<const N: usize> $trait for Bits<N> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }
    )+};
}

mask_operators!(BitAnd::bitand, BitOr::bitor, BitXor::bitxor);

impl<const N: usize> Not for Bits<N> {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ ((1 << N) - 1))
    }
}

impl<const N: usize> Mask for Bits<N> {
    fn bitmask(self) -> u32 {
        self.0
    }

    fn any(self) -> bool {
        self.0 != 0
    }

    fn all(self) -> bool {
        !(!self).any()
    }
}

// SAFETY: it is an array of a `Pod`, and its mask is an integer.
unsafe impl<T: Pod + PartialOrd + Debug, const N: usize> Vector for Lanes<T, N> {
    type Isa = Wide;
    type Lane = T;
    type Array = [T; N];
    type Mask = Bits<N>;

    fn isa(self) -> Wide {
        Wide
    }

    fn splat(_: Wide, lane: T) -> Self {
        Self([lane; N])
    }

    fn from_array(_: Wide, lanes: [T; N]) -> Self {
        Self(lanes)
    }

    fn to_array(self) -> [T; N] {
        self.0
    }

    fn select(mask: Bits<N>, yes: Self, no: Self) -> Self {
        Self(from_fn(|at| if mask.0 >> at & 1 == 1 { yes.0[at] } else { no.0[at] }))
    }

    fn eq(self, other: impl Operand<Self>) -> Bits<N> {
        self.compare(other.broadcast(self), |a, b| a == b)
    }

    // Ordering a NaN would raise "invalid", which the vector instructions do not.
    fn lt(self, other: impl Operand<Self>) -> Bits<N> {
        self.compare(other.broadcast(self), |a, b| are_ordered(a, b) && a < b)
    }

    fn le(self, other: impl Operand<Self>) -> Bits<N> {
        self.compare(other.broadcast(self), |a, b| are_ordered(a, b) && a <= b)
    }
}

#[allow(clippy::eq_op)]
fn are_ordered<T: PartialEq>(a: T, b: T) -> bool {
    a == a && b == b
}

/// Implements operators with a vector or a constant on the right, from a function of two lanes.
macro_rules! operators {
    ($type:ty, $constant:ty: $($trait:ident::$method:ident => $lane:expr),+) => {$(
        impl $trait for $type {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.zip(other, $lane)
            }
        }

        impl $trait<$constant> for $type {
            type Output = Self;

            fn $method(self, constant: $constant) -> Self {
                self.zip(self.constant(constant), $lane)
            }
        }
    )+};
}

macro_rules! float_and_bits {
    ($float:ident, $int:ident, $unsigned:ty, $lanes:literal) => {
        operators!(Lanes<$float, $lanes>, f64:
            Add::add => Add::add, Sub::sub => Sub::sub, Mul::mul => Mul::mul, Div::div => Div::div);

        impl Neg for Lanes<$float, $lanes> {
            type Output = Self;

            fn neg(self) -> Self {
                self.map(Neg::neg)
            }
        }

        impl Float for Lanes<$float, $lanes> {
            type Bits = Lanes<$int, $lanes>;

            strida_simd::unary_methods!(|x| -> Self {
                sqrt => x.map($float::sqrt),
                abs => x.map($float::abs),
                round_ties_even => x.map($float::round_ties_even),
                floor => x.map($float::floor),
                ceil => x.map($float::ceil),
                trunc => x.map($float::trunc),
            });

            fn to_bits(self) -> Self::Bits {
                Lanes(cast(self.0))
            }

            fn from_bits(bits: Self::Bits) -> Self {
                Self(cast(bits.0))
            }

            fn mul_add(self, factor: impl Operand<Self>, addend: impl Operand<Self>) -> Self {
                let (factor, addend) = (factor.broadcast(self), addend.broadcast(self));
                Self(from_fn(|at| self.0[at].mul_add(factor.0[at], addend.0[at])))
            }

            fn widen(self) -> [Lanes<f64, 8>; 2] {
                [0, $lanes - 8].map(|first| Lanes(from_fn(|at| self.0[first + at] as f64)))
            }

            fn narrow(halves: [Lanes<f64, 8>; 2]) -> Self {
                Self(from_fn(|at| halves[at / 8].0[at % 8] as $float))
            }
        }

        operators!(Lanes<$int, $lanes>, i64:
            Add::add => $int::wrapping_add, Sub::sub => $int::wrapping_sub,
            BitAnd::bitand => BitAnd::bitand, BitOr::bitor => BitOr::bitor, BitXor::bitxor => BitXor::bitxor);

        impl Shl<u32> for Lanes<$int, $lanes> {
            type Output = Self;

            fn shl(self, count: u32) -> Self {
                self.zip(self.constant(count.into()), Shl::shl)
            }
        }

        impl Shr<u32> for Lanes<$int, $lanes> {
            type Output = Self;

            fn shr(self, count: u32) -> Self {
                self.zip(self.constant(count.into()), Shr::shr)
            }
        }

        impl Int for Lanes<$int, $lanes> {
            fn constant(self, value: i64) -> Self {
                Self([value as $int; $lanes])
            }

            fn shr_logical(self, count: u32) -> Self {
                self.zip(self.constant(count.into()), |x, count| (x as $unsigned >> count) as $int)
            }
        }
    };
}

float_and_bits!(f32, i32, u32, 16);
float_and_bits!(f64, i64, u64, 8);
