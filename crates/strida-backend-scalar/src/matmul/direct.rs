//! Products that read their factors where they are.

use multiversion::multiversion;
use strida_kernel::{Product, Strided};

use super::Ring;

/// Shorter rows than this are not worth a vector loop.
const LONG: usize = 8;
/// The partial sums of a dot product, which hide the latency of an addition.
const LANES: usize = 16;
/// The bytes of a result's row that are worked on at a time, so that they stay in the cache.
const STRIP_BYTES: usize = 8 << 10;

/// # Safety
/// The contract of [`MatMul`](strida_kernel::MatMul) for `T`.
pub(super) unsafe fn multiply<T: Ring>(product: &Product) {
    let ([left, right, result], size) = (product.matrices, size_of::<T>() as isize);
    let Product { rows, depth, columns, conjugate, .. } = *product;
    // SAFETY: the caller's promise, and each arm checks the strides that its loop needs.
    unsafe {
        if depth >= 2 * LONG && left.inner == size && right.outer == size {
            by_dots::<T>(product);
        } else if columns >= LONG && right.inner == size && result.inner == size {
            by_rows::<T>(product);
        } else if rows >= LONG && left.outer == size && (result.outer == size) && !conjugate {
            by_rows::<T>(&transposed(product));
        } else {
            match depth {
                2 => by_elements::<T>(product, 2),
                3 => by_elements::<T>(product, 3),
                4 => by_elements::<T>(product, 4),
                _ => by_elements::<T>(product, depth),
            }
        }
    }
}

/// The product of the transposes, in the other order, into the transposed result.
fn transposed(product: &Product) -> Product {
    let mut turned = *product;
    turned.matrices = [1, 0, 2].map(|index| product.matrices[index].transposed());
    turned.steps.swap(0, 1);
    (turned.rows, turned.columns) = (product.columns, product.rows);
    turned
}

/// # Safety
/// That element is in the matrix.
#[inline(always)]
unsafe fn read<T: Ring>(matrix: Strided, row: usize, column: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { matrix.at(row, column).cast::<T>().read() }
}

/// # Safety
/// As for [`multiply`], and `depth` is the product's.
#[inline(always)]
unsafe fn by_elements<T: Ring>(product: &Product, depth: usize) {
    let product = *product;
    for index in 0..product.count {
        let [left, right, result] = product.at(index);
        for row in 0..product.rows {
            for column in 0..product.columns {
                // SAFETY: the caller's promise.
                unsafe {
                    let total = (0..depth).fold(T::zeroed(), |total, term| {
                        let factor = read::<T>(left, row, term).conjugated_if(product.conjugate);
                        total.plus(factor.times(read(right, term, column)))
                    });
                    result.at(row, column).cast::<T>().write(total);
                }
            }
        }
    }
}

/// # Safety
/// As for [`multiply`]; the left factor's rows and the right one's columns are contiguous.
#[multiversion(targets("x86_64+avx2+fma+popcnt"))]
unsafe fn by_dots<T: Ring>(product: &Product) {
    let Product { depth, conjugate, .. } = *product;
    for index in 0..product.count {
        let [left, right, result] = product.at(index);
        for (row, column) in
            (0..product.rows).flat_map(|row| (0..product.columns).map(move |column| (row, column)))
        {
            let (a, b) = (left.at(row, 0).cast::<T>(), right.at(0, column).cast::<T>());
            // SAFETY: the caller's promise; no term past `depth` is read.
            unsafe {
                let term =
                    |at: usize| a.add(at).read().conjugated_if(conjugate).times(b.add(at).read());
                let mut lanes = [T::zeroed(); LANES];
                for group in 0..depth / LANES {
                    for (lane, sum) in lanes.iter_mut().enumerate() {
                        *sum = sum.plus(term(group * LANES + lane));
                    }
                }
                let tail =
                    (depth / LANES * LANES..depth).fold(T::zeroed(), |sum, at| sum.plus(term(at)));
                result.at(row, column).cast::<T>().write(sum_of(lanes).plus(tail));
            }
        }
    }
}

/// Out of line, so that the compiler lays the caller's lanes out for its loop and not for this.
#[inline(never)]
fn sum_of<T: Ring>(mut lanes: [T; LANES]) -> T {
    for half in [8, 4, 2, 1] {
        (0..half).for_each(|lane| lanes[lane] = lanes[lane].plus(lanes[lane + half]));
    }
    lanes[0]
}

/// Adds multiples of the right factor's rows to each row of the result, four at a time.
///
/// # Safety
/// As for [`multiply`]; the rows of the right factor and of the result are contiguous.
#[multiversion(targets("x86_64+avx2+fma+popcnt"))]
unsafe fn by_rows<T: Ring>(product: &Product) {
    let (Product { rows, depth, columns, conjugate, .. }, strip) =
        (*product, STRIP_BYTES / size_of::<T>());
    for index in 0..product.count {
        let [left, right, result] = product.at(index);
        for (first, row) in
            (0..columns).step_by(strip).flat_map(|first| (0..rows).map(move |row| (first, row)))
        {
            let (totals, width) = (result.at(row, first).cast::<T>(), strip.min(columns - first));
            // SAFETY: the caller's promise. The totals are zeroed before they are lent, and overlap
            // neither factor.
            unsafe {
                totals.write_bytes(0, width);
                let pair = |term| {
                    (
                        read::<T>(left, row, term).conjugated_if(conjugate),
                        right.at(term, first).cast::<T>().cast_const(),
                    )
                };
                for term in (0..depth / 4).map(|group| 4 * group) {
                    add_multiples(
                        totals,
                        width,
                        [pair(term), pair(term + 1), pair(term + 2), pair(term + 3)],
                    );
                }
                for term in depth / 4 * 4..depth {
                    add_multiples(totals, width, [pair(term)]);
                }
            }
        }
    }
}

/// # Safety
/// `totals` and each of the rows have `width` elements.
#[inline(always)]
unsafe fn add_multiples<T: Ring, const N: usize>(
    totals: *mut T,
    width: usize,
    rows: [(T, *const T); N],
) {
    for at in 0..width {
        // SAFETY: the caller's promise.
        unsafe {
            let mut total = totals.add(at).read();
            for (factor, row) in rows {
                total = total.plus(factor.times(row.add(at).read()));
            }
            totals.add(at).write(total);
        }
    }
}
