//! Products with the reflectors that reductions leave, in faer's form.

use faer::dyn_stack::MemStack;
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as needed,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as apply,
    apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj as apply_transpose,
};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::{Conj, MatMut, MatRef, Par};

use crate::field::Field;
use crate::matrix::{check_room, multiply, scratch};
use crate::{Matrix, Result, Threads};

/// What becomes of a product of reflectors before it is applied.
#[derive(Clone, Copy)]
pub(crate) enum Form {
    Plain,
    Conjugate,
    Adjoint,
}

/// Multiplies `target` from the left by the reflectors whose vectors are below the diagonal of
/// `vectors`. `factors` has the triangles of their blocks.
pub(crate) fn reflect<T: Field>(
    (vectors, factors): (MatRef<'_, T>, &Matrix<T>),
    form: Form,
    target: MatMut<'_, T>,
    threads: Threads,
) -> Result<()> {
    let (block, count) = factors.shape();
    threads.for_columns(target, count, &|_, tile| {
        let mut buffer = scratch(needed::<T>(tile.nrows(), block, tile.ncols()), tile.shape())?;
        let stack = MemStack::new(&mut buffer);
        let (vectors, factors) = (vectors.subcols(0, count), factors.view());
        match form {
            Form::Plain => apply(vectors, factors, Conj::No, tile, Par::Seq, stack),
            Form::Conjugate => apply(vectors, factors, Conj::Yes, tile, Par::Seq, stack),
            Form::Adjoint => apply_transpose(vectors, factors, Conj::Yes, tile, Par::Seq, stack),
        }
        Ok(())
    })
}

/// As [`reflect`], given only the `τ` of each reflector.
pub(crate) fn reflect_by<T: Field>(
    (vectors, taus): (MatRef<'_, T>, &[f64]),
    form: Form,
    target: MatMut<'_, T>,
    threads: Threads,
) -> Result<()> {
    let (rows, count) = (vectors.nrows(), taus.len());
    // The triangles would take longer to make than they save on a few columns.
    let block = recommended_block_size::<T>(rows, count).min(target.ncols().max(1));
    let mut factors = Matrix::zeros(block, count)?;
    // Above its diagonal, a triangle has the inner products of the block's vectors.
    for first in (0..count).step_by(block).filter(|_| block > 1) {
        let width = block.min(count - first);
        let element = |i, j| match i > j {
            true => vectors[(first + i, first + j)],
            false => T::of(f64::from(i == j)),
        };
        let v = Matrix::from_fn((rows - first, width), element)?;
        check_room(v.shape())?;
        multiply(
            factors.view_mut().get_mut(..width, first..first + width),
            (v.view(), true),
            v.view(),
        );
    }
    taus.iter().enumerate().for_each(|(j, &tau)| factors[(j % block, j)] = T::of(tau));
    reflect((vectors, &factors), form, target, threads)
}
