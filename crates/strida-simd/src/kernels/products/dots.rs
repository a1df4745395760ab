//! Dot products of contiguous runs: one row of the left factor with several columns of the right
//! one at a time, so that the row is loaded once for all of them and their sums do not wait for each
//! other. Long strided runs of complex numbers are gathered.

use core::ptr::from_ref;

use strida_kernel::rows::copy_row;
use strida_kernel::{Product, Strided};

use super::{Lanes, Number, exchanged, load_padded};
use crate::packed::Packed;
use crate::{Float, Isa, Real, Vector};

/// The columns that are taken together.
const GROUP: usize = 4;

/// # Safety
/// The contract of [`MatMul`](strida_kernel::MatMul) for `T`. The left factor's rows and the right
/// one's columns are contiguous.
#[inline(never)]
pub(super) unsafe fn multiply<B: Packed, T: Number>(isa: B::Isa, product: &Product) {
    let Product { count, rows, depth, columns, conjugate, .. } = *product;
    let (bytes, grouped) = (depth * T::SIZE, columns - columns % GROUP);
    isa.vectorize(
        #[inline(always)]
        || {
            // Starting the loops below takes as long as a short dot product.
            if rows == 1 && columns == 1 {
                for index in 0..count {
                    // SAFETY: the caller's promise.
                    unsafe { sum::<B, T, 1, 4>(isa, product.at(index), bytes, conjugate) };
                }
                return;
            }
            for index in 0..count {
                let [left, right, result] = product.at(index);
                let mut column = 0;
                while column < columns {
                    for row in 0..rows {
                        let part = [
                            left.offset(row, 0),
                            right.offset(0, column),
                            result.offset(row, column),
                        ];
                        // SAFETY: the caller's promise, and the product has those columns.
                        unsafe {
                            match column < grouped {
                                true => sum::<B, T, GROUP, 1>(isa, part, bytes, conjugate),
                                false => sum::<B, T, 1, 4>(isa, part, bytes, conjugate),
                            }
                        }
                    }
                    column += if column < grouped { GROUP } else { 1 };
                }
            }
        },
    );
}

/// For each column, the products of like parts and those of unlike parts. Reals have only the first.
type Sums<B, T, const COLUMNS: usize> = [[Lanes<B, T>; 2]; COLUMNS];

/// Writes the dot products of a row with `COLUMNS` columns, in `CHAINS` sums each.
///
/// # Safety
/// The row and the columns are runs of `bytes` bytes, and the results may be written.
#[inline(always)]
#[allow(clippy::needless_range_loop, reason = "the loops are unrolled over registers")]
unsafe fn sum<B: Packed, T: Number, const COLUMNS: usize, const CHAINS: usize>(
    isa: B::Isa,
    [left, right, result]: [Strided; 3],
    bytes: usize,
    conjugate: bool,
) {
    let zero = Lanes::<B, T>::splat(isa, Real::from_f64(0.0));
    let (mut chains, mut at) = ([[[zero; 2]; COLUMNS]; CHAINS], 0);
    // SAFETY: the caller's promise, and no step reads past `bytes`.
    unsafe {
        while at + CHAINS * B::BYTES <= bytes {
            for sums in &mut chains {
                add::<B, T, COLUMNS>(isa, [left, right], at, None, sums);
                at += B::BYTES;
            }
        }
        let mut sums = chains[0];
        while at < bytes {
            add::<B, T, COLUMNS>(isa, [left, right], at, Some(bytes - at), &mut sums);
            at += B::BYTES;
        }
        for column in 0..COLUMNS {
            let [mut like, mut unlike] = sums[column];
            for chain in &chains[1..] {
                (like, unlike) = (like + chain[column][0], unlike + chain[column][1]);
            }
            write_total::<B, T>([like, unlike], result.at(0, column).cast(), conjugate);
        }
    }
}

/// # Safety
/// A number may be written at `to`.
#[inline(always)]
unsafe fn write_total<B: Packed, T: Number>(
    [like, unlike]: [Lanes<B, T>; 2],
    to: *mut T::Lane,
    conjugate: bool,
) {
    let like = totals::<B, T>(like);
    // SAFETY: the caller's promise.
    unsafe {
        if const { T::IS_COMPLEX } {
            let unlike = totals::<B, T>(unlike);
            // The row's real parts are in the even lanes of `like`, and the odd ones of `unlike`.
            let (real, imaginary) = match conjugate {
                true => (like[0] + like[1], unlike[1] - unlike[0]),
                false => (like[0] - like[1], unlike[1] + unlike[0]),
            };
            to.write(real.to_array().as_ref()[0]);
            to.add(1).write(imaginary.to_array().as_ref()[0]);
        } else {
            to.write((like[0] + like[1]).to_array().as_ref()[0]);
        }
    }
}

/// Dot products of rows and columns with any strides, which are gathered a register at a time.
///
/// # Safety
/// The contract of [`MatMul`](strida_kernel::MatMul) for `T`, which has eight bytes or more.
#[inline(never)]
pub(super) unsafe fn multiply_strided<B: Packed, T: Number>(isa: B::Isa, product: &Product) {
    let (Product { count, rows, depth, columns, conjugate, .. }, lanes) =
        (*product, B::BYTES / T::SIZE);
    let (zero, whole) = (Lanes::<B, T>::splat(isa, Real::from_f64(0.0)), depth - depth % lanes);
    isa.vectorize(
        #[inline(always)]
        || {
            for place in 0..count * rows * columns {
                let [left, right, result] = product.at(place / (rows * columns));
                let (row, column) = (place / columns % rows, place % columns);
                let (runs, mut sums) =
                    ([left.offset(row, 0), right.offset(0, column).transposed()], [[zero; 2]]);
                let mut registers = [B::of(zero); 2];
                // SAFETY: the caller's promise. The last terms fill only the start of zeroed registers.
                unsafe {
                    for at in (0..depth).step_by(lanes) {
                        for (run, register) in runs.iter().zip(&mut registers) {
                            *register = match T::SIZE {
                                _ if at == whole => {
                                    last_terms(isa, run.offset(0, at), T::SIZE, depth - at)
                                }
                                8 => B::gather::<u64>(isa, run.at(0, at), run.inner),
                                _ => B::gather::<[u64; 2]>(isa, run.at(0, at), run.inner),
                            };
                        }
                        let [a, b] = [&registers[0], &registers[1]];
                        let [a, b] = [
                            Strided::new(from_ref(a).cast(), 0, 0),
                            Strided::new(from_ref(b).cast(), 0, 0),
                        ];
                        add::<B, T, 1>(isa, [a, b], 0, None, &mut sums);
                    }
                    write_total::<B, T>(sums[0], result.at(row, column).cast(), conjugate);
                }
            }
        },
    );
}

/// A register of `count` elements of `size` bytes, and then zeros.
///
/// # Safety
/// `run` has that many, and they fit.
#[inline(always)]
unsafe fn last_terms<B: Packed>(isa: B::Isa, run: Strided, size: usize, count: usize) -> B {
    let mut register = B::splat::<u8>(isa, 0);
    // SAFETY: the caller's promise.
    unsafe { copy_row(run, Strided::dense((&raw mut register).cast(), size, 0), size, count) };
    register
}

/// Adds the terms of one register, or only of its first `tail` bytes.
///
/// # Safety
/// The row and the columns have those bytes from `at` on.
#[inline(always)]
unsafe fn add<B: Packed, T: Number, const COLUMNS: usize>(
    isa: B::Isa,
    [left, right]: [Strided; 2],
    at: usize,
    tail: Option<usize>,
    sums: &mut Sums<B, T, COLUMNS>,
) {
    // SAFETY: the caller's promise.
    unsafe {
        let factor = load::<B, T>(isa, left.ptr.add(at), tail);
        for (column, [like, unlike]) in sums.iter_mut().enumerate() {
            let values = load::<B, T>(isa, right.at(0, column).add(at), tail);
            *like = factor.mul_add_fast(values, *like);
            if const { T::IS_COMPLEX } {
                *unlike = exchanged::<B, T>(factor).mul_add_fast(values, *unlike);
            }
        }
    }
}

/// # Safety
/// A register, or its first `tail` bytes, can be read at `from`.
#[inline(always)]
unsafe fn load<B: Packed, T: Number>(
    isa: B::Isa,
    from: *const u8,
    tail: Option<usize>,
) -> Lanes<B, T> {
    // SAFETY: the caller's promise.
    unsafe {
        match tail {
            Some(bytes) => load_padded::<B, T>(isa, from, bytes.min(B::BYTES), 0.0),
            None => Vector::load(isa, from.cast()),
        }
    }
}

/// The sum of the even lanes, and that of the odd ones.
#[inline(always)]
fn totals<B: Packed, T: Number>(lanes: Lanes<B, T>) -> [One<T>; 2] {
    let mut lanes = lanes.to_array();
    let (lanes, mut half) = (lanes.as_mut(), Lanes::<B, T>::LANES / 2);
    while half * size_of::<T::Lane>() >= 16 {
        for lane in 0..half {
            lanes[lane] =
                (one::<T>(lanes[lane]) + one::<T>(lanes[lane + half])).to_array().as_ref()[0];
        }
        half /= 2;
    }
    // The last lanes are read one by one. Otherwise the optimiser would add them in a register whose
    // other lanes it fills as it likes, and those could overflow.
    // SAFETY: a reference is valid for reading.
    let lane = |at: usize| one::<T>(unsafe { core::ptr::read_volatile(&lanes[at]) });
    match const { size_of::<T::Lane>() } {
        4 => [lane(0) + lane(2), lane(1) + lane(3)],
        _ => [lane(0), lane(1)],
    }
}

/// One lane, with its arithmetic.
type One<T> = <<T as Number>::Lane as Real>::Vector<crate::Portable>;

#[inline(always)]
fn one<T: Number>(lane: T::Lane) -> One<T> {
    Vector::splat(crate::Portable, lane)
}
