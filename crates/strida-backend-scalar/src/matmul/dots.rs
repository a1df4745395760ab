//! Products whose every element is a dot product of two contiguous runs, and lone dot products.

use core::mem::MaybeUninit;

use strida_kernel::{Product, Strided};

use super::Ring;

/// The partial sums of a dot product.
const LANES: usize = 8;
/// The rows whose partial sums are kept, and then added up together.
const BATCH: usize = 32;

/// # Safety
/// The contract of [`MatMul`](strida_kernel::MatMul) for `T`. The left factor's rows and the right
/// one's columns are contiguous, and have at least [`LANES`] elements.
pub(super) unsafe fn multiply<T: Ring>(product: &Product) {
    let (mut product, mut right_step) = (*product, 0);
    // A stack of single dot products is taken as rows that each have a column of their own.
    if [product.rows, product.columns] == [1; 2] {
        let [left, _, result] = &mut product.matrices;
        [left.outer, right_step, result.outer] = product.steps;
        (product.rows, product.count) = (product.count, 1);
    }
    let Product { rows, depth, columns, conjugate, .. } = product;
    let mut partials = [MaybeUninit::<[T; LANES]>::uninit(); BATCH];
    for [left, right, result] in (0..product.count).map(|index| product.at(index)) {
        for first in (0..rows).step_by(BATCH) {
            let partials = &mut partials[..BATCH.min(rows - first)];
            for column in 0..columns {
                let others = Strided::new(right.at(0, column), 0, right_step).offset(first, 0);
                let terms = (others, depth, conjugate);
                // SAFETY: the caller's promise, and `sum_by_lanes` fills the partial sums.
                unsafe {
                    sum_by_lanes::<T>(left.offset(first, 0), terms, partials);
                    for (row, lanes) in partials.iter().enumerate() {
                        let sum = total(lanes.assume_init());
                        result.at(first + row, column).cast::<T>().write(sum);
                    }
                }
            }
        }
    }
}

/// One product of a row and a column, with any strides.
///
/// # Safety
/// The contract of [`MatMul`](strida_kernel::MatMul) for `T`, and the product is of that shape.
#[inline(never)]
pub(super) unsafe fn lone<T: Ring>(product: &Product) {
    let (&Product { matrices: [left, right, result], depth, conjugate, .. }, size) =
        (product, size_of::<T>() as isize);
    // SAFETY: the caller's promise, and `sum_by_lanes` fills the partial sums.
    unsafe {
        if depth >= LANES && left.inner == size && right.outer == size {
            let mut partials = [MaybeUninit::uninit()];
            sum_by_lanes::<T>(left, (right, depth, conjugate), &mut partials);
            return result.ptr.cast::<T>().write(total(partials[0].assume_init()));
        }
        if strida_platform::HAS_STD
            && depth >= LANES
            && left.inner == -right.outer
            && left.inner.abs() == size
        {
            let rows = [left.ptr, right.ptr].map(|first| first.cast_const().cast());
            return result.ptr.cast::<T>().write(opposed::<T>(
                rows,
                depth,
                conjugate,
                left.inner < 0,
            ));
        }
        let term = |at| {
            let [a, b] = [left.at(0, at), right.at(at, 0)].map(|from| from.cast::<T>().read());
            a.conjugated_if(conjugate).times(b)
        };
        // Only every fourth addition waits for the one before.
        let (groups, mut sum) = (if depth >= LANES { depth / 4 } else { 0 }, T::zeroed());
        for at in (0..groups).map(|group| 4 * group) {
            sum = sum.plus(term(at).plus(term(at + 1)).plus(term(at + 2).plus(term(at + 3))));
        }
        result.ptr.cast::<T>().write((4 * groups..depth).map(term).fold(sum, T::plus));
    }
}

/// The sum of products of two adjacent runs, of which one goes backwards, as in a convolution.
///
/// # Safety
/// Both have `depth` elements, from their addresses on or back.
#[cfg_attr(feature = "std", multiversion::multiversion(targets("x86_64+avx2+fma+popcnt")))]
unsafe fn opposed<T: Ring>(
    [left, right]: [*const T; 2],
    depth: usize,
    conjugate: bool,
    is_left_backwards: bool,
) -> T {
    // SAFETY: the caller's promise. Seen from their other ends, the right run is the one that goes back.
    unsafe {
        let (left, right) = match is_left_backwards {
            true => (left.sub(depth - 1), right.add(depth - 1)),
            false => (left, right),
        };
        let term = |at| left.add(at).read().conjugated_if(conjugate).times(right.sub(at).read());
        let (mut sums, whole) = ([[T::zeroed(); LANES]; 2], depth - depth % (2 * LANES));
        for at in (0..whole / (2 * LANES)).map(|group| 2 * LANES * group) {
            for (lane, sum) in sums.as_flattened_mut().iter_mut().enumerate() {
                *sum = sum.plus(term(at + lane));
            }
        }
        (whole..depth).map(term).fold(total(plus(sums[0], sums[1])), T::plus)
    }
}

#[inline(always)]
fn total<T: Ring>([a, b, c, d, e, f, g, h]: [T; LANES]) -> T {
    a.plus(e).plus(c.plus(g)).plus(b.plus(f).plus(d.plus(h)))
}

/// The lanes are left apart, so that the compiler lays them out for this loop and not for their sum.
///
/// # Safety
/// `left` and `right` have a row of `depth >= LANES` contiguous elements for each of `partials`.
#[cfg_attr(feature = "std", multiversion::multiversion(targets("x86_64+avx2+fma+popcnt")))]
#[inline(never)]
unsafe fn sum_by_lanes<T: Ring>(
    left: Strided,
    (right, depth, conjugate): (Strided, usize, bool),
    partials: &mut [MaybeUninit<[T; LANES]>],
) {
    // The last group moves back to fit, and these lanes of it are new.
    let (whole, fresh) = (depth - depth % LANES, LANES - depth % LANES);
    for (row, partial) in partials.iter_mut().enumerate() {
        let rows = [left, right].map(|it| it.at(row, 0).cast_const().cast::<T>());
        // SAFETY: the caller's promise; no group reaches past `depth`.
        unsafe {
            let mut sums = [T::zeroed(); LANES];
            if const { T::IS_EXACT && size_of::<T>() < 4 } {
                // The compiler fills its vectors, which hold more than that many lanes.
                let term = |at| rows[0].add(at).read().times(rows[1].add(at).read());
                sums[0] = (0..depth).map(term).fold(sums[0], T::plus);
                partial.write(sums);
                continue;
            }
            let last = terms(rows, depth - LANES, conjugate);
            for lane in 0..LANES {
                sums[lane] =
                    core::hint::select_unpredictable(lane >= fresh, last[lane], sums[lane]);
            }
            let mut at = 0;
            // Only every fourth addition waits for the one before.
            while at + 4 * LANES <= whole {
                let low = plus(terms(rows, at, conjugate), terms(rows, at + LANES, conjugate));
                at += 2 * LANES;
                let high = plus(terms(rows, at, conjugate), terms(rows, at + LANES, conjugate));
                (sums, at) = (plus(sums, plus(low, high)), at + 2 * LANES);
            }
            while at < whole {
                (sums, at) = (plus(sums, terms(rows, at, conjugate)), at + LANES);
            }
            partial.write(sums);
        }
    }
}

/// # Safety
/// Both rows have a group of elements from `at` on.
#[inline(always)]
unsafe fn terms<T: Ring>([left, right]: [*const T; 2], at: usize, conjugate: bool) -> [T; LANES] {
    // SAFETY: the caller's promise.
    let (mut a, b) = unsafe {
        (left.add(at).cast::<[T; LANES]>().read(), right.add(at).cast::<[T; LANES]>().read())
    };
    for lane in 0..LANES {
        a[lane] = a[lane].conjugated_if(conjugate).times(b[lane]);
    }
    a
}

#[inline(always)]
fn plus<T: Ring>(mut a: [T; LANES], b: [T; LANES]) -> [T; LANES] {
    for lane in 0..LANES {
        a[lane] = a[lane].plus(b[lane]);
    }
    a
}
