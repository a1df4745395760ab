//! What an instruction set must provide: a token, and the vector types that it unlocks.

mod float;
pub mod fused;
mod macros;
pub mod orders;
pub mod packed;
pub mod portable;
mod vector;

use core::fmt::Debug;

use half::f16;

pub use float::{Float, Real, Table};
pub use portable::Portable;
pub use vector::{Int, Mask, Operand, Vector};

/// An instruction set. Holding a value of this type, or one of its vectors, proves that the
/// processor has it.
///
/// The conversions between types of different sizes go through memory, and move as many elements
/// as their vector has lanes. Their pointers need no alignment.
pub trait Isa: Copy + Debug + Send + Sync + 'static {
    /// A vector of `f32`.
    type F32: Float<Isa = Self, Lane = f32, Bits = Self::I32, Mask = Self::M32>;
    /// A vector of `f64`.
    type F64: Float<Isa = Self, Lane = f64, Bits = Self::I64, Mask = Self::M64>;
    /// A vector of `i32`, with as many lanes as [`Self::F32`].
    type I32: Int<Isa = Self, Lane = i32, Mask = Self::M32>;
    /// A vector of `i64`, with as many lanes as [`Self::F64`].
    type I64: Int<Isa = Self, Lane = i64, Mask = Self::M64>;
    /// The result of comparing 32-bit lanes.
    type M32: Mask;
    /// The result of comparing 64-bit lanes.
    type M64: Mask;

    /// The token, if this processor has the instruction set.
    fn detect() -> Option<Self>;

    /// Runs `work`, an `#[inline(always)]` closure, with the instruction set enabled.
    fn vectorize<R>(self, work: impl FnOnce() -> R) -> R;

    /// Orders every earlier [`Vector::stream`] before any later memory access.
    fn fence(self);

    /// Converts to the nearest `f32`, ties to even.
    fn i32_to_f32(self, x: Self::I32) -> Self::F32;

    /// Converts towards zero. Lanes that are NaN or out of range depend on the instruction set.
    fn f32_to_i32(self, x: Self::F32) -> Self::I32;

    /// Loads `f16` elements and widens them.
    ///
    /// # Safety
    /// `from` must be valid for reading `F32::LANES` elements.
    unsafe fn load_f16(self, from: *const f16) -> Self::F32;

    /// Rounds to the nearest `f16` and stores.
    ///
    /// # Safety
    /// `to` must be valid for writing `F32::LANES` elements.
    unsafe fn store_f16(self, to: *mut f16, x: Self::F32);

    /// Loads `f32` elements and widens them.
    ///
    /// # Safety
    /// `from` must be valid for reading `F64::LANES` elements.
    unsafe fn load_f32(self, from: *const f32) -> Self::F64;

    /// Rounds to the nearest `f32` and stores.
    ///
    /// # Safety
    /// `to` must be valid for writing `F64::LANES` elements.
    unsafe fn store_f32(self, to: *mut f32, x: Self::F64);

    /// Loads `i32` elements and converts them.
    ///
    /// # Safety
    /// `from` must be valid for reading `F64::LANES` elements.
    unsafe fn load_i32(self, from: *const i32) -> Self::F64;

    /// Converts towards zero and stores. Lanes that are NaN or out of range depend on the
    /// instruction set.
    ///
    /// # Safety
    /// `to` must be valid for writing `F64::LANES` elements.
    unsafe fn store_i32(self, to: *mut i32, x: Self::F64);
}
