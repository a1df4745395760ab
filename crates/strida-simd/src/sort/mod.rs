//! A quicksort for 32- and 64-bit integers, to which the engine maps every dtype that it can.
//!
//! `split` divides long runs, `buckets` breaks up shorter ones in one pass if their keys allow it,
//! and `network` sorts those that fit in the registers.

mod buckets;
mod network;
mod quick;
mod split;

use strida_dtype::Result;
use strida_kernel::{Backend, Key, Op, Sort, register};

use crate::Isa;
use crate::packed::{Integer, Packed};

/// An integer type that is sorted.
///
/// # Safety
/// Its `SIZE` is its size, which is 4 or 8. Its order and [`above`](Self::above) are those of
/// integers.
pub(crate) unsafe trait Sortable: Integer + Ord {
    /// The greatest value.
    const MAX: Self;

    /// The bits, as [`Packed::splat`] takes them.
    fn bits(self) -> u64;

    /// The distance from a value that is not greater.
    fn above(self, least: Self) -> u64;

    /// The next value, if there is one.
    fn successor(self) -> Option<Self>;

    /// The portable [`rows`](Sort::rows). It is not generic, so that it is compiled once.
    fn sort_portably(keys: &mut [Self], len: usize);
}

macro_rules! key {
    ($($ty:ty),+) => {$(
        // SAFETY: it is `i32` or `i64`.
        unsafe impl Sortable for $ty {
            const MAX: Self = Self::MAX;

            #[inline(always)]
            fn bits(self) -> u64 {
                self as u64
            }

            #[inline(always)]
            fn above(self, least: Self) -> u64 {
                self.wrapping_sub(least).cast_unsigned().into()
            }

            #[inline(always)]
            fn successor(self) -> Option<Self> {
                self.checked_add(1)
            }

            #[inline(never)]
            fn sort_portably(keys: &mut [Self], len: usize) {
                keys.chunks_exact_mut(len).for_each(<[Self]>::sort_unstable);
            }
        }
    )+};
}

key!(i32, i64);

/// The vector [`rows`](Sort::rows), on a processor that has the instruction set.
pub(crate) fn rows<B: Packed, K: Sortable>(keys: &mut [K], len: usize) {
    quick::sort_rows::<B, K>(detected(), keys, len);
}

/// The vector [`split`](Sort::split), on a processor that has the instruction set.
pub(crate) fn split<B: Packed, K: Sortable>(keys: &mut [K], pivot: K) -> usize {
    split::split_registers::<B, K>(detected(), keys, pivot)
}

/// Registers the kernels for `K` as `backend`'s.
pub(crate) fn register_for<B: Packed, K: Sortable>(_proof: B::Isa, backend: Backend) -> Result<()> {
    // SAFETY: the kernels are safe functions, for keys of that size.
    unsafe {
        register(backend, Op::ONLY, Key::Size(K::SIZE), Sort::new(rows::<B, K>, split::<B, K>))
    }
}

/// Registers, as `backend`'s, the [`Sort`] kernels that use no vectors. The vector kernels arrange
/// keys exactly as these do.
pub fn register_portable_sorts(backend: Backend) -> Result<()> {
    let narrow = Sort::new(i32::sort_portably, split::split_portably);
    let wide = Sort::new(i64::sort_portably, split::split_portably);
    // SAFETY: the kernels are safe functions, for keys of those sizes.
    unsafe {
        register(backend, Op::ONLY, Key::Size(4), narrow)?;
        register(backend, Op::ONLY, Key::Size(8), wide)
    }
}

fn detected<I: Isa>() -> I {
    I::detect().expect("a token proved the instruction set when the kernel was registered")
}
