//! What all vectors share, integer vectors, and masks.

use core::fmt::Debug;
use core::ops::{Add, BitAnd, BitOr, BitXor, Not, Shl, Shr, Sub};

use bytemuck::Pod;

use super::{Float, Isa};

/// A fixed number of lanes of one plain type, held in a register.
///
/// Comparisons treat NaN as Rust's do: only [`ne`](Self::ne) is true for it.
///
/// # Safety
/// Kernels reinterpret a register as any vector of its size and instruction set, and back. So the
/// type holds nothing but its lanes and the token, and is valid for any bits; neither it nor its
/// [`Mask`](Self::Mask) has padding; and [`LANES`](Self::LANES) keeps its default.
///
/// ```compile_fail,E0200
/// #[derive(Clone, Copy, Debug)]
/// struct Pointers([&'static u8; 4]);
/// # use strida_simd::{Operand, Portable};
///
/// impl strida_simd::Vector for Pointers {
///     // ...
/// #   type Isa = Portable;
/// #   type Lane = u8;
/// #   type Array = [u8; 1];
/// #   type Mask = bool;
/// #   fn isa(self) -> Portable { Portable }
/// #   fn splat(_: Portable, _: u8) -> Self { Self([&0; 4]) }
/// #   fn from_array(_: Portable, _: [u8; 1]) -> Self { Self([&0; 4]) }
/// #   fn to_array(self) -> [u8; 1] { [*self.0[0]] }
/// #   fn select(_: bool, yes: Self, _: Self) -> Self { yes }
/// #   fn eq(self, _: impl Operand<Self>) -> bool { true }
/// #   fn lt(self, _: impl Operand<Self>) -> bool { false }
/// #   fn le(self, _: impl Operand<Self>) -> bool { true }
/// }
/// ```
pub unsafe trait Vector: Copy + Debug + 'static {
    /// The instruction set that this vector belongs to.
    type Isa: Isa;
    /// The type of one lane.
    type Lane: Pod + Debug;
    /// `[Self::Lane; Self::LANES]`.
    type Array: Pod + Debug + AsRef<[Self::Lane]> + AsMut<[Self::Lane]>;
    /// One truth value for each lane.
    type Mask: Mask;

    /// The number of lanes.
    const LANES: usize = size_of::<Self::Array>() / size_of::<Self::Lane>();

    /// The token of the instruction set.
    fn isa(self) -> Self::Isa;

    /// A vector with `lane` in every lane.
    fn splat(isa: Self::Isa, lane: Self::Lane) -> Self;

    /// A vector with the given lanes.
    fn from_array(isa: Self::Isa, lanes: Self::Array) -> Self;

    /// The lanes.
    fn to_array(self) -> Self::Array;

    /// Reads a vector from any address.
    ///
    /// # Safety
    /// `from` must be valid for reading `LANES` elements.
    #[inline(always)]
    unsafe fn load(isa: Self::Isa, from: *const Self::Lane) -> Self {
        // SAFETY: an `Array` is `LANES` elements, which the caller vouches for.
        Self::from_array(isa, unsafe { from.cast::<Self::Array>().read_unaligned() })
    }

    /// Writes the vector to any address.
    ///
    /// # Safety
    /// `to` must be valid for writing `LANES` elements.
    #[inline(always)]
    unsafe fn store(self, to: *mut Self::Lane) {
        // SAFETY: an `Array` is `LANES` elements, which the caller vouches for.
        unsafe { to.cast::<Self::Array>().write_unaligned(self.to_array()) }
    }

    /// Writes the vector past the caches, where the instruction set can.
    ///
    /// # Safety
    /// `to` must be valid for writing `LANES` elements, and aligned to their total size. This
    /// thread must call [`Isa::fence`] before anything else accesses them.
    #[inline(always)]
    unsafe fn stream(self, to: *mut Self::Lane) {
        // SAFETY: the caller vouches for more than `store` needs.
        unsafe { self.store(to) }
    }

    /// Each lane from `yes` where `mask` is set, and from `no` elsewhere.
    fn select(mask: Self::Mask, yes: Self, no: Self) -> Self;

    /// Where `self == other`.
    fn eq(self, other: impl Operand<Self>) -> Self::Mask;

    /// Where `self < other`.
    fn lt(self, other: impl Operand<Self>) -> Self::Mask;

    /// Where `self <= other`.
    fn le(self, other: impl Operand<Self>) -> Self::Mask;

    /// Where `self != other`.
    #[inline(always)]
    fn ne(self, other: impl Operand<Self>) -> Self::Mask {
        !self.eq(other)
    }

    /// Where `self > other`.
    #[inline(always)]
    fn gt(self, other: impl Operand<Self>) -> Self::Mask {
        other.broadcast(self).lt(self)
    }

    /// Where `self >= other`.
    #[inline(always)]
    fn ge(self, other: impl Operand<Self>) -> Self::Mask {
        other.broadcast(self).le(self)
    }
}

/// A vector, or a constant that stands for one: an `f64` beside floats of either width, an `i64`
/// beside integers.
pub trait Operand<V>: Copy {
    /// The vector that this stands for, on the instruction set of `like`.
    fn broadcast(self, like: V) -> V;
}

impl<V: Vector> Operand<V> for V {
    #[inline(always)]
    fn broadcast(self, _: V) -> V {
        self
    }
}

impl<V: Float> Operand<V> for f64 {
    #[inline(always)]
    fn broadcast(self, like: V) -> V {
        like.constant(self)
    }
}

impl<V: Int> Operand<V> for i64 {
    #[inline(always)]
    fn broadcast(self, like: V) -> V {
        like.constant(self)
    }
}

/// A vector of signed integers. Arithmetic wraps, `>>` copies the sign, and the count of a shift
/// must be less than the width of a lane.
pub trait Int:
    Vector
    + Add<Output = Self>
    + Add<i64, Output = Self>
    + Sub<Output = Self>
    + Sub<i64, Output = Self>
    + BitAnd<Output = Self>
    + BitAnd<i64, Output = Self>
    + BitOr<Output = Self>
    + BitOr<i64, Output = Self>
    + BitXor<Output = Self>
    + BitXor<i64, Output = Self>
    + Shl<u32, Output = Self>
    + Shr<u32, Output = Self>
{
    /// A vector like this one with the low bits of `value` in every lane.
    fn constant(self, value: i64) -> Self;

    /// Shifts right, bringing in zeros.
    fn shr_logical(self, count: u32) -> Self;
}

/// One truth value for each lane of a vector.
pub trait Mask:
    Copy
    + Debug
    + BitAnd<Output = Self>
    + BitOr<Output = Self>
    + BitXor<Output = Self>
    + Not<Output = Self>
    + 'static
{
    /// Lane `i` as bit `i`; the higher bits are zero.
    fn bitmask(self) -> u32;

    /// Whether some lane is set.
    fn any(self) -> bool;

    /// Whether every lane is set.
    fn all(self) -> bool;
}
