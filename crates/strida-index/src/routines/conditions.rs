//! `compress`, `putmask` and `place`. Their conditions may have any dtype that casts to bool.

use strida_dtype::{Casting, DType, Result, ensure};
use strida_layout::{Order, Shape};
use strida_memory::{Operand, OwnedOperand, Transform};

use super::cycle::with_cycled;
use crate::counted::CountedMask;
use crate::cow::CowOperand;
use crate::{Mode, mask, take};

/// The slices along `axis`, or the elements in C order, where `condition` is true.
///
/// The condition has one axis. If it is too short, the rest counts as false.
pub fn compress(
    condition: &Operand,
    source: &Operand,
    axis: Option<isize>,
) -> Result<OwnedOperand> {
    let shape = condition.shape();
    ensure!(shape.len() == 1, Shape, "a condition must have one axis, not {}", Shape::from(shape));
    let truths = CountedMask::new(condition)?;
    let flat = axis.is_none() || (source.ndim() == 1 && matches!(axis, Some(0 | -1)));
    if flat && truths.len() == source.size() {
        return mask::get(source, &truths);
    }
    take(source, &truths.positions()?, axis, Mode::Raise)
}

/// Where element `n` of `mask` is true, sets that of `target` to element `n` of `values`.
///
/// All three count in C order. The values repeat as needed, and must cast safely.
pub fn putmask(target: &mut Operand, mask: &Operand, values: &Operand) -> Result<()> {
    check_operands(target, mask, values)?;
    let (dtype, shape) = (target.dtype().clone(), Shape::from(target.shape()));
    with_cycled(values, &dtype, &shape, &mut |values| {
        let truths = CowOperand::dense(mask, &DType::of::<bool>())?;
        if truths.shape() == &*shape {
            return strida_iter::copy_where(target, values, &truths, Casting::No);
        }
        let truths = truths.view().transform(&Transform::Reshape(&shape, Order::C))?;
        strida_iter::copy_where(target, values, &truths, Casting::No)
    })
}

/// Sets the element of `target` at the `n`th true one of `mask` to element `n` of `values`.
///
/// All three count in C order. The values repeat as needed, and must cast safely.
pub fn place(target: &mut Operand, mask: &Operand, values: &Operand) -> Result<()> {
    check_operands(target, mask, values)?;
    let (truths, dtype) = (CountedMask::apart_from(mask, target)?, target.dtype().clone());
    let wanted = truths.total();
    ensure!(values.size() > 0 || wanted == 0, Value, "cannot place {wanted} values from none");
    with_cycled(values, &dtype, &[wanted], &mut |values| mask::set(target, &truths, values))
}

fn check_operands(target: &Operand, mask: &Operand, values: &Operand) -> Result<()> {
    target.check_writeable()?;
    let (given, wanted) = (mask.size(), target.size());
    ensure!(given == wanted, Shape, "the mask has {given} elements, but the array has {wanted}");
    strida_dtype::check_cast(values.dtype(), target.dtype(), Casting::Safe)
}
