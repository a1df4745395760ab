//! Writes a result block by block, so that no second array of its size is made.
//!
//! The target is halved along its outermost axis until a part is small enough, and the caller computes
//! each part from its ranges. This serves only what a `Job` of the executor cannot do. `take` must
//! know where a part lies, which a batch does not tell. `choose` may have any number of operands, and a
//! batch holds a buffer for each.

use alloc::vec::Vec;
use core::ops::Range;

use strida_dtype::{check_cast, ensure};
use strida_layout::Shape;

use crate::{Array, ArrayRef, Casting, DType, Result, Unwritten, View};

/// The most bytes in a block.
pub(crate) const BLOCK_BYTES: usize = 1 << 18;

/// Fails unless `target` can take a result of this shape and dtype.
pub(crate) fn check_target(
    target: &ArrayRef,
    shape: &[usize],
    dtype: &DType,
    casting: Casting,
) -> Result<()> {
    let (has, needs) = (Shape::from(target.shape()), Shape::from(shape));
    ensure!(has == needs, Shape, "the output array has shape {has}, but the result {needs}");
    target.operand().check_writeable()?;
    check_cast(dtype, target.dtype(), casting)
}

/// Copies a finished result into `target`.
pub(crate) fn store(target: &mut ArrayRef, result: &ArrayRef, casting: Casting) -> Result<()> {
    check_target(target, result.shape(), result.dtype(), casting)?;
    target.assign(result)
}

/// Gives the part of a result that lies in a range of each axis.
type Block<'a> = &'a dyn Fn(&[Range<usize>]) -> Result<Array>;

/// Assigns what `block` gives to each part of `target`. A part has at most `most` elements.
pub(crate) fn fill(target: Unwritten<'_>, most: usize, block: Block<'_>) -> Result<()> {
    let ranges: Vec<_> = target.shape().iter().map(|&len| 0..len).collect();
    fill_part(target, ranges, most, block)
}

fn fill_part(
    target: Unwritten<'_>,
    ranges: Vec<Range<usize>>,
    most: usize,
    block: Block<'_>,
) -> Result<()> {
    let long = target.shape().iter().position(|&len| len > 1);
    let Some(axis) = long.filter(|_| target.shape().iter().product::<usize>() > most) else {
        return target.assign(&block(&ranges)?);
    };
    let half = ranges[axis].len() / 2;
    let (mut first, mut second) = (ranges.clone(), ranges);
    first[axis].end = first[axis].start + half;
    second[axis].start += half;
    let (head, tail) = target.split_at(axis, half)?;
    fill_part(head, first, most, block)?;
    fill_part(tail, second, most, block)
}

/// The part of `array` in a range of each axis.
pub(crate) fn part<'a>(array: &'a ArrayRef, ranges: &[Range<usize>]) -> Result<View<'a>> {
    let mut ranges = ranges.iter().cloned().enumerate();
    ranges.try_fold(array.view(), |view, (axis, range)| view.slice_axis(axis, range))
}
