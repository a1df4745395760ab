//! Products of floats through the `gemm` crate.

use alloc::vec::Vec;
use core::cell::Cell;
use core::hint::black_box;

use num_traits::{One, Zero};
use strida_kernel::{Product, Strided};

use super::flags::with_true_flags;
use super::{Ring, direct};

/// The fewest multiplications that earn back the cost of setting `gemm` up: for any layout, and for
/// contiguous rows, which the direct loops take in vectors.
const WORTH_PACKING: [usize; 2] = [256, 2048];
/// Likewise, the most elements of a right factor that is too small to fill the tiles of `gemm`.
const SMALL_FACTOR: [usize; 2] = [16, 32];
/// Upper bounds on what `gemm` allocates: the depth of the panels that it packs, the rows and columns
/// that pad them, and the bytes that each thread keeps, which are as many as its L2 cache has.
const PANEL_DEPTH: usize = 2048;
const PANEL_PADDING: usize = 128;
const KEPT_BYTES: usize = 16 << 20;

/// Whether there is memory for `gemm` to pack the factors in. It would abort the process if not.
fn has_room(product: &Product, itemsize: usize) -> bool {
    std::thread_local!(static HAS_RUN: Cell<bool> = const { Cell::new(false) });
    let breadth = product.rows.saturating_add(product.columns).saturating_add(PANEL_PADDING);
    let panels = breadth.saturating_mul(product.depth.min(PANEL_DEPTH) * itemsize);
    let kept = if HAS_RUN.get() { 0 } else { KEPT_BYTES };
    let mut room = Vec::<u8>::new();
    let found = room.try_reserve_exact(panels.saturating_add(kept)).is_ok();
    black_box(&mut room);
    // The smallest products are not packed, and so leave the thread's memory for later.
    HAS_RUN
        .set(HAS_RUN.get() || found && product.rows * product.columns > 256 && product.depth > 2);
    found
}

/// # Safety
/// The contract of [`MatMul`](strida_kernel::MatMul) for `T`, which is a real or complex float.
pub(super) unsafe fn multiply<T: Ring + Zero + One + PartialEq>(product: &Product) {
    let (Product { rows, depth, columns, .. }, size) = (*product, size_of::<T>() as isize);
    // A complex number is aligned to half its size, and `gemm` counts strides in elements.
    let whole =
        product.matrices.iter().all(|matrix| matrix.inner % size == 0 && matrix.outer % size == 0);
    let (per_row, dense) = (depth.saturating_mul(columns), direct::has_dense_rows::<T>(product));
    let small = per_row.saturating_mul(rows) < WORTH_PACKING[usize::from(dense)]
        || per_row <= SMALL_FACTOR[usize::from(dense)];
    if rows == 1 || columns == 1 || small || !whole || !has_room(product, size_of::<T>()) {
        // SAFETY: the caller's promise.
        return unsafe { direct::multiply_floats::<T>(product) };
    }
    let multiply = |[left, right, result]: [Strided; 3]| {
        // SAFETY: the caller's promise; the result is not read.
        unsafe {
            gemm::gemm::<T>(
                rows,
                columns,
                depth,
                result.ptr.cast(),
                result.inner / size,
                result.outer / size,
                false,
                left.ptr.cast(),
                left.inner / size,
                left.outer / size,
                right.ptr.cast(),
                right.inner / size,
                right.outer / size,
                T::zero(),
                T::one(),
                false,
                product.conjugate,
                false,
                gemm::Parallelism::None,
            );
        }
    };
    let all = || (0..product.count).for_each(|index| multiply(product.at(index)));
    // SAFETY: the caller's promise.
    unsafe { with_true_flags::<T>(product, all) }
}
