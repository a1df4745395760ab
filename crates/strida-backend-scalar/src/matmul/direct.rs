//! Products that read their factors where they are.

use core::array::from_fn;

use strida_kernel::{Product, Strided};
use strida_platform::HAS_STD;

use super::flags::with_true_flags;
use super::{Ring, dots};

/// Shorter rows than this are not worth a vector loop.
const LONG: usize = 8;
/// Rows of the result with this many elements are summed in memory, and not in registers.
const WIDE: usize = 32;
/// The bytes of a result's row that are worked on at a time, so that they stay in the cache.
const STRIP_BYTES: usize = 8 << 10;

/// # Safety
/// The contract of [`MatMul`](strida_kernel::MatMul) for `T`, which is a real or complex float.
pub(super) unsafe fn multiply_floats<T: Ring + PartialEq>(product: &Product) {
    // The compiler may compute two float32 values in a vector of four. Two of float64 fill one.
    // SAFETY: the caller's promise.
    unsafe {
        if align_of::<T>() <= 4 {
            with_true_flags::<T>(product, || multiply::<T>(product))
        } else {
            multiply::<T>(product)
        }
    }
}

/// # Safety
/// The contract of [`MatMul`](strida_kernel::MatMul) for `T`.
pub(super) unsafe fn multiply<T: Ring>(product: &Product) {
    let ([left, right, result], size) = (product.matrices, size_of::<T>() as isize);
    let Product { rows, depth, columns, conjugate, .. } = *product;
    // SAFETY: the caller's promise, and each arm checks the strides that its loop needs.
    unsafe {
        // Sliding windows are contiguous both ways, and are best taken along the longer.
        let slides = rows == 1 && columns > depth && has_dense_rows::<T>(product);
        let dotted = !slides && depth >= if columns == 1 { LONG } else { 2 * LONG };
        if [rows, columns] == [1; 2] && product.steps == [size; 3] && left.inner != size {
            across_stack::<T>(product);
        } else if [product.count, rows, columns] == [1; 3] {
            dots::lone::<T>(product);
        } else if dotted && left.inner == size && right.outer == size {
            dots::multiply::<T>(product);
        } else if [rows, columns] == [1; 2] && depth >= WIDE {
            for index in 0..product.count {
                let mut one = *product;
                (one.matrices, one.count) = (product.at(index), 1);
                dots::lone::<T>(&one);
            }
        } else if depth == columns && (2..=4).contains(&depth) {
            by_squares::<T>(product);
        } else if columns == 1 && (2..=4).contains(&depth) && left.outer != size {
            by_short_vectors::<T>(product);
        } else if columns > 1 && has_dense_rows::<T>(product) {
            if columns < WIDE { by_tiles::<T>(product) } else { by_rows::<T>(product) }
        } else if rows >= LONG && left.outer == size && result.outer == size && !conjugate {
            by_rows::<T>(&product.transposed());
        } else if has_wide_rows::<T>(product) {
            by_rows::<T>(product);
        } else if !conjugate && has_wide_rows::<T>(&product.transposed()) {
            by_rows::<T>(&product.transposed());
        } else {
            by_elements::<T>(product);
        }
    }
}

/// # Safety
/// As for [`multiply`].
#[inline(never)]
unsafe fn by_elements<T: Ring>(product: &Product) {
    for index in 0..product.count {
        let matrices = product.at(index);
        // SAFETY: the caller's promise. The shortest sums take longer to count than to add.
        (0..product.columns).for_each(|column| unsafe {
            match product.depth {
                2 => tile::<T, 1>(product, matrices, column, 2),
                3 => tile::<T, 1>(product, matrices, column, 3),
                4 => tile::<T, 1>(product, matrices, column, 4),
                depth => tile::<T, 1>(product, matrices, column, depth),
            }
        });
    }
}

/// Whether the result has long contiguous rows, and the right factor is best read along its rows too.
fn has_wide_rows<T>(product: &Product) -> bool {
    let [_, right, result] = product.matrices;
    HAS_STD
        && product.columns >= WIDE
        && result.inner == size_of::<T>() as isize
        && right.inner.unsigned_abs() < right.outer.unsigned_abs()
}

/// Whether the rows of the right factor and of the result are contiguous.
pub(super) fn has_dense_rows<T>(product: &Product) -> bool {
    product.matrices[1..].iter().all(|matrix| matrix.inner == size_of::<T>() as isize)
}

/// # Safety
/// That element is in the matrix.
#[inline(always)]
unsafe fn read<T: Ring>(matrix: Strided, row: usize, column: usize) -> T {
    // SAFETY: the caller's promise.
    unsafe { matrix.at(row, column).cast::<T>().read() }
}

/// Computes `N` columns of a result from `first` on, a row at a time, with the sums in registers.
///
/// # Safety
/// As for [`multiply`]. The matrices and `depth` are the product's, and it has those columns.
#[inline(always)]
unsafe fn tile<T: Ring, const N: usize>(
    product: &Product,
    [left, right, result]: [Strided; 3],
    first: usize,
    depth: usize,
) {
    for row in 0..product.rows {
        let mut sums = [T::zeroed(); N];
        // SAFETY: the caller's promise.
        unsafe {
            for term in 0..depth {
                let factor = read::<T>(left, row, term).conjugated_if(product.conjugate);
                for (column, sum) in sums.iter_mut().enumerate() {
                    *sum = sum.plus(factor.times(read(right, term, first + column)));
                }
            }
            for (column, sum) in sums.into_iter().enumerate() {
                result.at(row, first + column).cast::<T>().write(sum);
            }
        }
    }
}

/// # Safety
/// As for [`multiply`]; the right factor is a square of side 2, 3 or 4.
#[inline(never)]
unsafe fn by_squares<T: Ring>(product: &Product) {
    // SAFETY: the caller's promise.
    unsafe {
        match product.depth {
            2 => by_small_factors::<T, 2, 2>(product),
            3 => by_small_factors::<T, 3, 3>(product),
            _ => by_small_factors::<T, 4, 4>(product),
        }
    }
}

/// # Safety
/// As for [`multiply`]; the right factor is one column of 2, 3 or 4 elements.
#[inline(never)]
unsafe fn by_short_vectors<T: Ring>(product: &Product) {
    // SAFETY: the caller's promise.
    unsafe {
        match product.depth {
            2 => by_small_factors::<T, 2, 1>(product),
            3 => by_small_factors::<T, 3, 1>(product),
            _ => by_small_factors::<T, 4, 1>(product),
        }
    }
}

/// Keeps each right factor in registers.
///
/// # Safety
/// As for [`multiply`]; the right factor has `DEPTH` rows and `N` columns.
#[inline(always)]
unsafe fn by_small_factors<T: Ring, const DEPTH: usize, const N: usize>(product: &Product) {
    let product = *product;
    for [left, right, result] in (0..product.count).map(|index| product.at(index)) {
        // SAFETY: the caller's promise.
        unsafe {
            let factor: [[T; N]; DEPTH] = from_fn(|term| from_fn(|at| read(right, term, at)));
            for row in 0..product.rows {
                let mut sums = [T::zeroed(); N];
                for (term, values) in factor.iter().enumerate() {
                    let weight = read::<T>(left, row, term).conjugated_if(product.conjugate);
                    for (sum, &value) in sums.iter_mut().zip(values) {
                        *sum = sum.plus(weight.times(value));
                    }
                }
                for (column, sum) in sums.into_iter().enumerate() {
                    result.at(row, column).cast::<T>().write(sum);
                }
            }
        }
    }
}

/// # Safety
/// As for [`multiply`]; the rows of the right factor and of the result are contiguous, and have at
/// least two elements.
#[cfg_attr(feature = "std", multiversion::multiversion(targets("x86_64+avx2+fma+popcnt")))]
unsafe fn by_tiles<T: Ring>(product: &Product) {
    let Product { depth, columns, .. } = *product;
    for index in 0..product.count {
        let [left, right, result] = product.at(index);
        let dense = |matrix| Strided { inner: size_of::<T>() as isize, ..matrix };
        let (matrices, mut first) = ([left, dense(right), dense(result)], 0);
        // SAFETY: the caller's promise. The last tile may move back to fit, and repeat some columns.
        unsafe {
            while columns - first > 4 && columns >= 8 {
                tile::<T, 8>(product, matrices, first.min(columns - 8), depth);
                first = columns.min(first + 8);
            }
            while first < columns && columns >= 4 {
                tile::<T, 4>(product, matrices, first.min(columns - 4), depth);
                first += 4;
            }
            while first < columns {
                tile::<T, 2>(product, matrices, first.min(columns - 2), depth);
                first += 2;
            }
        }
    }
}

/// Adds multiples of the right factor's rows to each row of the result, four at a time.
///
/// # Safety
/// As for [`multiply`]; the rows of the result are contiguous.
#[cfg_attr(feature = "std", multiversion::multiversion(targets("x86_64+avx2+fma+popcnt")))]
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
                    let four = [pair(term), pair(term + 1), pair(term + 2), pair(term + 3)];
                    add_multiples(totals, (width, right.inner), four);
                }
                for term in depth / 4 * 4..depth {
                    add_multiples(totals, (width, right.inner), [pair(term)]);
                }
            }
        }
    }
}

/// # Safety
/// `totals` and each of the rows have `width` elements, which in the rows are `step` bytes apart.
#[inline(always)]
unsafe fn add_multiples<T: Ring, const N: usize>(
    totals: *mut T,
    (width, step): (usize, isize),
    rows: [(T, *const T); N],
) {
    // SAFETY: the caller's promise.
    let add = |at: usize, step: isize| unsafe {
        let mut total = totals.add(at).read();
        for (factor, row) in rows {
            total = total.plus(factor.times(row.byte_offset(at as isize * step).read()));
        }
        totals.add(at).write(total);
    };
    // With the step a constant, the compiler uses vectors.
    match size_of::<T>() as isize {
        size if size == step || !HAS_STD => (0..width).for_each(|at| add(at, size)),
        _ => (0..width).for_each(|at| add(at, step)),
    }
}

/// Dot products whose stack is contiguous. They advance together, a few terms at a time.
///
/// # Safety
/// The contract of `MatMul`, for one row and one column, and each step of the stack is one element.
#[cfg_attr(feature = "std", multiversion::multiversion(targets("x86_64+avx2+fma+popcnt")))]
unsafe fn across_stack<T: Ring>(product: &Product) {
    let (Product { count, depth, conjugate, .. }, strip) =
        (*product, 4 * STRIP_BYTES / size_of::<T>());
    for first in (0..count).step_by(strip) {
        let ([left, right, result], width) = (product.at(first), strip.min(count - first));
        // SAFETY: the caller's promise. The totals are zeroed before they are lent, and overlap
        // neither factor.
        unsafe {
            result.ptr.cast::<T>().write_bytes(0, width);
            let totals = core::slice::from_raw_parts_mut(result.ptr.cast::<T>(), width);
            let rows =
                |term| [left.at(0, term), right.at(term, 0)].map(|it| it.cast_const().cast());
            for term in (0..depth / 4).map(|group| 4 * group) {
                add_products(totals, [0, 1, 2, 3].map(|at| rows(term + at)), conjugate);
            }
            (depth / 4 * 4..depth).for_each(|term| add_products(totals, [rows(term)], conjugate));
        }
    }
}

/// # Safety
/// Each pair of rows is as long as `totals`.
#[inline(always)]
unsafe fn add_products<T: Ring, const N: usize>(
    totals: &mut [T],
    pairs: [[*const T; 2]; N],
    conjugate: bool,
) {
    for (at, total) in totals.iter_mut().enumerate() {
        for [a, b] in pairs {
            // SAFETY: the caller's promise.
            let (a, b) = unsafe { (a.add(at).read(), b.add(at).read()) };
            *total = total.plus(a.conjugated_if(conjugate).times(b));
        }
    }
}
