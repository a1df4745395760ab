//! Values that repeat for as long as they are needed, and evenly spaced positions.

use strida_dtype::{DType, Result};
use strida_iter::raw::copy_as;
use strida_layout::{Order, Slice};
use strida_memory::{Operand, OwnedOperand, Transform};

use crate::counted::fresh_positions;
use crate::cow::CowOperand;

/// Calls `then` with an operand that broadcasts to `shape`: the elements of `values` in C order,
/// over and over, cast to `dtype`. If there are no values, it is not called.
pub(super) fn with_cycled(
    values: &Operand,
    dtype: &DType,
    shape: &[usize],
    then: &mut dyn FnMut(&Operand) -> Result<()>,
) -> Result<()> {
    if values.size() > 0 && (values.ndim() == 0 || values.shape() == shape) {
        let values = CowOperand::as_dtype(values, dtype)?;
        return then(&values);
    }
    let (values, wanted) = (CowOperand::dense(values, dtype)?, shape.iter().product::<usize>());
    let given = values.size();
    let flat = values.view().transform(&Transform::Reshape(&[given], Order::C))?;
    let repeated;
    let enough = match given {
        0 => return Ok(()),
        1 => return then(&flat.transform(&Transform::IndexAxis(0, 0))?),
        _ if given >= wanted => flat,
        _ => {
            let rows = flat.transform(&Transform::Broadcast(&[wanted.div_ceil(given), given]))?;
            repeated = copy_as(&rows, dtype, Order::C)?;
            repeated.view().transform(&Transform::Reshape(&[repeated.size()], Order::C))?
        }
    };
    let first = enough.transform(&Transform::SliceAxis(0, Slice::from(..wanted)))?;
    then(&first.transform(&Transform::Reshape(shape, Order::C))?)
}

/// Positions from `start`, `step` apart, in an operand of `shape`.
pub(super) fn spaced(shape: &[usize], start: usize, step: isize) -> Result<OwnedOperand> {
    // SAFETY: the loop writes every element of the contiguous result (invariant 2).
    unsafe {
        let result = fresh_positions(shape, Order::C)?;
        let to = result.as_ptr().cast_mut().cast::<i64>();
        (0..result.size()).for_each(|i| to.add(i).write(start as i64 + i as i64 * step as i64));
        Ok(result)
    }
}
