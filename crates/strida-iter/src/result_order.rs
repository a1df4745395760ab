//! The memory order of a new result.

use strida_dtype::Result;
use strida_layout::{Dims, Layout, Order};

use crate::place::Place;

/// The layout that NumPy gives a result of `shape` that is computed from `sources`.
pub fn result_layout(
    shape: &[usize],
    sources: &[Place<'_>],
    order: Order,
    itemsize: usize,
) -> Result<Layout> {
    let fortran = |place: &Place<'_>| place.layout.is_f_contiguous(place.dtype.itemsize());
    let row_major = |place: &Place<'_>| place.layout.is_c_contiguous(place.dtype.itemsize());
    let arrays = || sources.iter().filter(|place| place.layout.ndim() > 0);
    let alike = || arrays().all(|place| place.layout.shape() == shape);
    let order = match order {
        _ if shape.len() <= 1 => Order::C,
        Order::K | Order::A if alike() && arrays().all(row_major) => Order::C,
        Order::K if alike() && arrays().all(fortran) => Order::F,
        Order::K => {
            return Ok(Layout::permuted(
                shape,
                itemsize,
                &axes_in_memory_order(shape.len(), sources),
            )?);
        }
        Order::A if arrays().all(fortran) => Order::F,
        order => order,
    };
    Ok(Layout::contiguous(shape, itemsize, order)?)
}

/// The axes of a broadcast shape, outermost first, in the order that `sources` have in memory.
///
/// This is an insertion sort under a partial order. An operand orders two axes only if its stride
/// is not zero along either. Where operands disagree, the axes stay in C order.
pub fn axes_in_memory_order(ndim: usize, sources: &[Place<'_>]) -> Dims<usize> {
    let belongs_inside = |axis, other| {
        let steps =
            sources.iter().map(|place| (place.stride(axis, ndim), place.stride(other, ndim)));
        let votes = steps
            .filter(|&(a, b)| a != 0 && b != 0)
            .map(|(a, b)| a.unsigned_abs() < b.unsigned_abs());
        votes.reduce(|all, next| all && next)
    };
    let mut axes: Dims<usize> = (0..ndim).rev().collect();
    for next in 1..ndim {
        let mut place = next;
        for inner in (0..next).rev() {
            match belongs_inside(axes[next], axes[inner]) {
                Some(true) => place = inner,
                Some(false) => break,
                None => {}
            }
        }
        axes[place..=next].rotate_right(1);
    }
    axes.reverse();
    axes
}
