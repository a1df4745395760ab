//! Products with the reflectors that faer's reductions leave.

use faer::dyn_stack::MemStack;
use faer::linalg::householder::{
    apply_block_householder_sequence_on_the_left_in_place_scratch as needed,
    apply_block_householder_sequence_on_the_left_in_place_with_conj as apply,
};
use faer::{Conj, MatMut, MatRef, Par};

use crate::field::Field;
use crate::matrix::scratch;
use crate::{Matrix, Result, Threads};

/// Multiplies `target` from the left by the reflectors whose vectors are below the diagonal of
/// `vectors`, or by their conjugates. `factors` has the triangles of their blocks.
pub(crate) fn reflect<T: Field>(
    (vectors, factors): (MatRef<'_, T>, &Matrix<T>),
    conj: Conj,
    target: MatMut<'_, T>,
    threads: Threads,
) -> Result<()> {
    let (block, count) = factors.shape();
    threads.for_columns(target, count, &|_, tile| {
        let mut buffer = scratch(needed::<T>(tile.nrows(), block, tile.ncols()), tile.shape())?;
        let stack = MemStack::new(&mut buffer);
        apply(vectors.subcols(0, count), factors.view(), conj, tile, Par::Seq, stack);
        Ok(())
    })
}
