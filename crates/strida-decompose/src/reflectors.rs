//! Products with the reflectors that faer's reductions leave.

use faer::dyn_stack::MemStack;
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as needed,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as apply,
    apply_block_householder_sequence_transpose_on_the_left_in_place_with_conj as apply_transpose,
};
use faer::{Conj, MatMut, MatRef, Par};

use crate::field::Field;
use crate::matrix::scratch;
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
