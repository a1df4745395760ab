//! Routines that make arrays out of others: joining, splitting, editing and padding.

mod apply;
mod block;
mod concatenate;
mod edit;
mod grids;
mod pad;
mod split;
mod triangles;

pub use apply::apply_along_axis;
pub use block::{Blocks, block};
pub use concatenate::{Join, append, column_stack, concatenate, dstack, hstack, stack, vstack};
pub use edit::{delete, insert};
pub use grids::{Meshgrid, indices, indices_sparse, meshgrid};
pub use pad::{Pad, PadMode, Widths, pad};
pub use split::{Sections, array_split, dsplit, hsplit, split, unstack, vsplit};
pub use triangles::{
    diag, eye, eye_offset, fill_diagonal, tri, tril, tril_indices, triu, triu_indices, vander,
};

use strida_array::{ArrayRef, CowArray, Order, Result};
use strida_dtype::err;
use strida_layout::{Shape, normalize_axis};

/// The array and the axis that a routine works along. With no axis, the array is flattened.
fn along(array: &ArrayRef, axis: Option<isize>) -> Result<(CowArray<'_>, usize)> {
    match axis {
        Some(axis) => Ok((array.view().into(), normalize_axis(axis, array.ndim())?)),
        None => Ok((array.reshape(array.size())?, 0)),
    }
}

/// `shape`, with another length for `axis`.
fn with_length(shape: &[usize], axis: usize, len: usize) -> Shape {
    shape.iter().enumerate().map(|(other, &own)| if other == axis { len } else { own }).collect()
}

/// The length of an axis that is made of parts of these lengths.
pub(crate) fn total(lengths: impl IntoIterator<Item = usize>) -> Result<usize> {
    let len = lengths.into_iter().try_fold(0, usize::checked_add);
    len.filter(|&len| isize::try_from(len).is_ok())
        .ok_or_else(|| err!(TooLarge, "an axis of the result would be longer than {}", isize::MAX))
}

/// Fortran order if `array` is contiguous only in that, and otherwise C order.
fn order_like(array: &ArrayRef) -> Order {
    if array.flags().f_contiguous() && !array.flags().c_contiguous() { Order::F } else { Order::C }
}
