//! The reduction to Hessenberg form, `A = Q H Qᴴ`.

use faer::Par;
use faer::dyn_stack::MemStack;
use faer::linalg::evd::hessenberg::{hessenberg_in_place, hessenberg_in_place_scratch};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use multiversion::multiversion;

use crate::field::Field;
use crate::matrix::{identity, scratch, zeros};
use crate::reflectors::{Form, reflect};
use crate::{Matrix, Result, Threads, qr};

/// Up to this order, plain loops are quicker than faer's products.
const SMALL: usize = 40;

/// `H`, and `count` columns of `Q`, which is all or none. The matrix is not empty.
pub(crate) fn reduce<T: Field>(mut a: Matrix<T>, count: usize) -> Result<[Matrix<T>; 2]> {
    let (n, mut q) = (a.shape().0, identity(count, count)?);
    if n <= SMALL {
        return reduce_top([&mut a, &mut q], n).map(|()| [a, q]);
    }
    let block = recommended_block_size::<T>(n - 1, n - 1);
    let mut factors = Matrix::zeros(block, n - 1)?;
    let needed = hessenberg_in_place_scratch::<T>(n, block, Par::Seq, Default::default());
    let mut buffer = scratch(needed, (n, n))?;
    let stack = MemStack::new(&mut buffer);
    hessenberg_in_place(a.view_mut(), factors.view_mut(), Par::Seq, stack, Default::default());
    if count > 0 {
        let (reflectors, target) =
            ((a.view().get(1.., ..), &factors), q.view_mut().get_mut(1.., 1..));
        reflect(reflectors, Form::Plain, target, Threads::SERIAL)?;
    }
    (2..n).for_each(|i| a.column_mut(i - 2)[i..].fill(T::ZERO));
    Ok([a, q])
}

/// Reduces the rows of `a` before `end`, below which its columns before `end` are zero. `q` is
/// multiplied by the reflectors, unless it is empty.
#[multiversion(targets("x86_64+avx2"))]
pub(crate) fn reduce_top<T: Field>(pair: [&mut Matrix<T>; 2], end: usize) -> Result<()> {
    let [a, q] = pair;
    let n = a.shape().0;
    let mut room = zeros(2 * n)?;
    for k in 1..end.saturating_sub(1) {
        let (v, images) = room.split_at_mut(n);
        let (column, v) = (&mut a.column_mut(k - 1)[k..end], &mut v[k..end]);
        let tau = qr::reflect(column);
        v.copy_from_slice(column);
        v[0] = T::ONE;
        column[1..].fill(T::ZERO);
        for j in k..n {
            let x = &mut a.column_mut(j)[k..end];
            let dot = x.iter().zip(&*v).fold(T::ZERO, |sum, (&x, v)| sum + v.conjugated() * x);
            add_multiple(x, -tau.conjugated() * dot, v);
        }
        let all = q.shape().0;
        for (matrix, rows) in [(&mut *a, end), (&mut *q, all)] {
            let images @ [_, ..] = &mut images[..rows] else { continue };
            images.fill(T::ZERO);
            for (j, &v) in (k..).zip(&*v) {
                add_multiple(images, v, matrix.column(j));
            }
            for (j, v) in (k..).zip(&*v) {
                add_multiple(matrix.column_mut(j), -tau * v.conjugated(), images);
            }
        }
    }
    Ok(())
}

#[inline(always)]
fn add_multiple<T: Field>(target: &mut [T], factor: T, x: &[T]) {
    target.iter_mut().zip(x).for_each(|(target, &x)| *target += factor * x);
}
