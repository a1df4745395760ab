//! Matrix products.
//!
//! Large products of floats go to the `gemm` crate, which first packs its factors. That does not pay
//! for small ones or for vectors, and it has no integers; those run [directly](direct).

mod direct;
mod dots;
mod flags;
#[cfg(feature = "gemm")]
mod packed;

use bytemuck::Pod;
use strida_dtype::{Complex, DType, Element, Result};
use strida_kernel::{Key, MatMul, Op, Product};

#[cfg(not(feature = "gemm"))]
use self::direct::multiply_floats as inexact;
#[cfg(feature = "gemm")]
use self::packed::multiply as inexact;
use crate::BACKEND;
use crate::numeric::each::Bool;

/// What a product needs of its elements. All zero bytes must be the number zero.
trait Ring: Pod {
    /// Whether sums are the same in any order.
    const IS_EXACT: bool = false;

    fn plus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;

    #[inline(always)]
    fn conjugated_if(self, _condition: bool) -> Self {
        self
    }
}

macro_rules! rings {
    ($($($type:ty),+ => |$a:ident, $b:ident| ($plus:expr, $times:expr) $more:tt)+) => {
        $($(rings!(@ $type, $a, $b, $plus, $times, $more);)+)+
    };
    (@ $type:ty, $a:ident, $b:ident, $plus:expr, $times:expr, {$($more:tt)*}) => {
        impl Ring for $type {
            #[inline(always)]
            fn plus(self, $b: Self) -> Self {
                let $a = self;
                $plus
            }

            #[inline(always)]
            fn times(self, $b: Self) -> Self {
                let $a = self;
                $times
            }

            $($more)*
        }
    };
}

rings! {
    Bool => |a, b| (Bool::new(a.get() | b.get()), Bool::new(a.get() & b.get())) {
        const IS_EXACT: bool = true;
    }
    u8, u16, u32, u64 => |a, b| (a.wrapping_add(b), a.wrapping_mul(b)) { const IS_EXACT: bool = true; }
    f32, f64 => |a, b| (a + b, a * b) {}
    Complex<f32>, Complex<f64> => |a, b| (a + b, a * b) {
        #[inline(always)]
        fn conjugated_if(self, condition: bool) -> Self {
            if condition { self.conj() } else { self }
        }
    }
}

pub(crate) fn register() -> Result<()> {
    // SAFETY: each kernel is for elements of the dtype's size, and the sign changes no bit of a
    // wrapping product. They are in portable code, or pick their instructions as they run.
    unsafe {
        add::<bool>(direct::multiply::<Bool>)?;
        add::<i8>(direct::multiply::<u8>).and(add::<u8>(direct::multiply::<u8>))?;
        add::<i16>(direct::multiply::<u16>).and(add::<u16>(direct::multiply::<u16>))?;
        add::<i32>(direct::multiply::<u32>).and(add::<u32>(direct::multiply::<u32>))?;
        add::<i64>(direct::multiply::<u64>).and(add::<u64>(direct::multiply::<u64>))?;
        add::<f32>(inexact::<f32>).and(add::<Complex<f32>>(inexact::<Complex<f32>>))?;
        add::<f64>(inexact::<f64>).and(add::<Complex<f64>>(inexact::<Complex<f64>>))
    }
}

/// # Safety
/// `kernel` keeps the contract of [`MatMul`] for `T`.
unsafe fn add<T: Element>(kernel: unsafe fn(&Product)) -> Result<()> {
    let class = DType::of::<T>().class();
    // SAFETY: the caller's promise.
    unsafe { strida_kernel::register(BACKEND, Op::ONLY, Key::Classes(&[class]), MatMul(kernel)) }
}
