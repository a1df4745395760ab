//! Every function of `strida_simd::math` as data, so that one test serves them all.

use strida_kernel::FpFlags;
use strida_simd::math;
use strida_simd::{Isa, Real, Vector};

/// Computes whole vectors of `x` and `y` into the last slice. Unary functions ignore `y`.
pub type Loop<I, T> = fn(I, &[T], &[T], &mut [T]) -> FpFlags;

macro_rules! entry {
    ($name:ident, |$x:ident, $y:pat_param| $($argument:ident),+) => {
        (stringify!($name), |isa: I, xs: &[T], ys: &[T], results: &mut [T]| {
            isa.vectorize(
                #[inline(always)]
                || {
                    let (mut flags, lanes) = (FpFlags::NONE, T::Vector::<I>::LANES);
                    let inputs = xs.chunks_exact(lanes).zip(ys.chunks_exact(lanes));
                    for ((x, y), result) in inputs.zip(results.chunks_exact_mut(lanes)) {
                        let ($x, $y) = (load::<I, T>(isa, x), load::<I, T>(isa, y));
                        let vector = math::$name($($argument,)+ &mut flags);
                        result.copy_from_slice(vector.to_array().as_ref());
                    }
                    flags
                },
            )
        })
    };
}

/// A vector of exactly these lanes.
#[inline(always)]
pub fn load<I: Isa, T: Real>(isa: I, lanes: &[T]) -> T::Vector<I> {
    Vector::from_array(isa, bytemuck::cast_slice(lanes)[0])
}

/// The functions by name.
pub fn functions<I: Isa, T: Real>() -> Vec<(&'static str, Loop<I, T>)> {
    macro_rules! list {
        ($($unary:ident)*; $($binary:ident)*) => {
            vec![$(entry!($unary, |x, _| x),)* $(entry!($binary, |x, y| x, y),)*]
        };
    }
    list! {
        exp exp2 expm1 log log2 log10 log1p sin cos tan arcsin arccos arctan
        sinh cosh tanh arcsinh arccosh arctanh cbrt;
        power arctan2 hypot
    }
}
