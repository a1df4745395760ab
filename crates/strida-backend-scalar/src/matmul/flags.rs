//! The floating-point flags of products that are computed in partly filled vectors.

use strida_kernel::fp::{self, Watch};
use strida_kernel::{FpFlags, Product, Strided};

use super::Ring;

/// Runs `multiply`, and raises only those of its flags that the values bear out. The lanes that pad a
/// vector raise flags of their own.
///
/// # Safety
/// `multiply` computes `product`, which keeps the contract of [`MatMul`](strida_kernel::MatMul) for `T`.
#[inline]
pub(super) unsafe fn with_true_flags<T: Ring + PartialEq>(
    product: &Product,
    multiply: impl FnOnce(),
) {
    let watch = Watch::start(fp::is_watching());
    multiply();
    let (flags, Product { rows, depth, columns, .. }) = (watch.finish(), *product);
    if flags.is_empty() {
        return;
    }
    for [left, right, result] in (0..product.count).map(|index| product.at(index)) {
        // SAFETY: the caller's promise, and the result has been written.
        let new = unsafe {
            let old = survey::<T>(left, rows, depth) | survey::<T>(right, depth, columns);
            survey::<T>(result, rows, columns).without(old)
        };
        fp::raise(flags & (new | FpFlags::UNDERFLOW));
    }
}

/// `OVERFLOW` if some element is not finite, and `INVALID` too if one is NaN.
///
/// # Safety
/// The matrix has that many elements of `T`.
#[cold]
#[allow(clippy::eq_op)]
unsafe fn survey<T: Ring + PartialEq>(matrix: Strided, rows: usize, columns: usize) -> FpFlags {
    let flag = |raised: bool, flag| if raised { flag } else { FpFlags::NONE };
    let places = (0..rows).flat_map(|row| (0..columns).map(move |column| matrix.at(row, column)));
    fp::counting(FpFlags::NONE, || {
        places.fold(FpFlags::NONE, |flags, place| {
            // SAFETY: the caller's promise.
            let x = unsafe { place.cast::<T>().read() };
            let finite = x.times(T::zeroed()) == T::zeroed();
            flags | flag(!finite, FpFlags::OVERFLOW) | flag(x != x, FpFlags::INVALID)
        })
    })
}
