//! Copies and casts of whole operands.

use smallvec::{SmallVec, smallvec};
use strida_dtype::{Casting, DType, Result, check_cast, ensure};
use strida_layout::Order;
use strida_memory::{Operand, OwnedOperand, Transform};

use crate::elements::{Plan, Request};
use crate::iterators::Items;
use crate::one_block::OneBlock;
use crate::overlap::{coincides, shares_bytes};
use crate::place::Place;
use crate::transfer::Transfer;

/// The time to copy one element, in nanoseconds, and the most that a cast between numbers, and any
/// other, is expected to take.
const COPY_COST: f32 = 0.15;
const NUMERIC_COST: f32 = 2.0;
const CAST_COST: f32 = 30.0;

/// Whether a transfer is small enough to be one block, without looking up its loop.
#[inline]
fn is_cheap(from: &DType, to: &DType, count: usize) -> bool {
    let cost = match () {
        () if from.is(to) && !from.has_parts() => COPY_COST,
        () if from.kind().is_numeric() && to.kind().is_numeric() => NUMERIC_COST,
        () => CAST_COST,
    };
    OneBlock::admits(count, cost)
}

/// Copies `source` into `target`, broadcasting and casting it, as `numpy.copyto`.
///
/// Leading axes of length 1 that `target` lacks are dropped. The two may overlap.
pub fn copy(target: &mut Operand, source: &Operand, casting: Casting) -> Result<()> {
    checked_copy(target, source, None, casting)
}

/// As [`copy`], but only where `mask`, a bool operand that broadcasts to `target`, is true.
pub fn copy_where(
    target: &mut Operand,
    source: &Operand,
    mask: &Operand,
    casting: Casting,
) -> Result<()> {
    ensure!(
        mask.dtype().holds::<bool>(),
        DType,
        "a mask must be of dtype bool, not {}",
        mask.dtype()
    );
    if mask.shape() != target.shape() {
        mask.layout().broadcast_to(target.shape())?;
    }
    let apart = shares_bytes(mask, target).then(|| duplicate(mask, Order::K)).transpose()?;
    checked_copy(target, source, Some(apart.as_deref().unwrap_or(mask)), casting)
}

fn checked_copy(
    target: &mut Operand,
    source: &Operand,
    mask: Option<&Operand>,
    casting: Casting,
) -> Result<()> {
    target.check_writeable()?;
    check_cast(source.dtype(), target.dtype(), casting)?;
    if let Some(block) = OneBlock::elements(&[Some(&*target), Some(source), mask])
        && block.has_shape_of(target)
        && is_cheap(source.dtype(), target.dtype(), block.size())
        && !source.may_overlap(target)
    {
        let to = (block.strides(target), target.dtype(), target.flags().aligned());
        // SAFETY: the block is all of the target, which is writeable and apart from the others.
        return unsafe {
            let Some(mask) = mask else {
                return block.transfer((block.strides(source), source), to);
            };
            let from = (source.dtype(), source.flags().aligned());
            let transfer = Transfer::new(from, (to.1, to.2), block.size())?;
            let operands = [block.strides(source), to.0, block.strides(mask)];
            transfer.start()?.run_masked(&operands, block.columns(), block.rows())
        };
    }
    if source.ndim() > target.ndim() && source.shape()[0] == 1 {
        return checked_copy(
            target,
            &source.view().transform(&Transform::IndexAxis(0, 0))?,
            mask,
            casting,
        );
    }
    if source.ndim() > 0 && source.shape() != target.shape() {
        source.layout().broadcast_to(target.shape())?;
    }
    if source.dtype() == target.dtype() && coincides(source, target) {
        return Ok(());
    }
    let apart = shares_bytes(source, target).then(|| duplicate(source, Order::K)).transpose()?;
    // SAFETY: the target is writeable, and the source and mask broadcast to it and are apart from it.
    unsafe { copy_in_place(Place::from(&*target), apart.as_deref().unwrap_or(source), mask) }
}

/// A new operand with the same dtype and values.
pub fn duplicate(source: &Operand, order: Order) -> Result<OwnedOperand> {
    copy_as(source, source.dtype(), order)
}

/// A new operand with the values of `source` cast to `dtype`, as NumPy's `astype`.
pub fn cast(
    source: &Operand,
    dtype: &DType,
    order: Order,
    casting: Casting,
) -> Result<OwnedOperand> {
    let dtype = if dtype.class().dtype().is_none() {
        dtype.complete_for_values(source.dtype(), Items::new(source))?
    } else {
        dtype.clone()
    };
    // Looking a loop up is quicker than asking for the level of its cast.
    let are_simple = source.dtype().is_singleton() && dtype.is_singleton();
    if !(casting == Casting::Unsafe
        && are_simple
        && (source.dtype().is(&dtype) || strida_kernel::find_cast(source.dtype(), &dtype).is_ok()))
    {
        check_cast(source.dtype(), &dtype, casting)?;
    }
    let fresh = copy_as(source, &dtype, order)?;
    match dtype.sub_array() {
        Some(_) => fresh.transform(&Transform::Part(&dtype, 0)),
        None => Ok(fresh),
    }
}

/// As [`cast`], at any casting level, and to exactly `dtype`: one that leaves its length or unit
/// open is not completed.
pub fn copy_as(source: &Operand, dtype: &DType, order: Order) -> Result<OwnedOperand> {
    let keeps_c_order = source.ndim() <= 1 || source.flags().c_contiguous() && order != Order::F;
    if let Some(block) = OneBlock::elements(&[Some(source)])
        && keeps_c_order
        && is_cheap(source.dtype(), dtype, block.size())
    {
        // SAFETY: the block is all of the source. The transfer writes every element, or fails.
        return unsafe {
            block.allocate(dtype, |to| {
                block.transfer((block.strides(source), source), (to, dtype, true))
            })
        };
    }
    let layout = source.layout().like(source.itemsize(), dtype.itemsize(), order)?;
    // SAFETY: the layout is dense and of the source's shape. The copy writes every element of the
    // fresh operand, or fails, and then it is dropped unread (invariant 2).
    unsafe {
        // Records would be zeroed first, for the sake of their padding.
        let is_whole = dtype.fields().is_some() && dtype.is(source.dtype()) && dtype.is_plain();
        let fresh = match is_whole && !dtype.has_padding() && dtype.alignment() <= align_of::<u64>()
        {
            true => OwnedOperand::uninit(layout, DType::void(dtype.itemsize())?)?
                .transform(&Transform::Reinterpret(dtype))?,
            false => OwnedOperand::uninit(layout, dtype.clone())?,
        };
        copy_in_place(Place::from(&*fresh), source, None)?;
        Ok(fresh)
    }
}

/// Copies and casts with no checks.
///
/// # Safety
/// `target` is writable, with distinct elements that are valid if they own resources. `source` and
/// the bool `mask` broadcast to its shape, and share no bytes with it.
pub unsafe fn copy_in_place(
    target: Place<'_>,
    source: &Operand,
    mask: Option<&Operand>,
) -> Result<()> {
    let count = target.layout.size();
    let mut transfer = Transfer::new(
        (source.dtype(), source.flags().aligned()),
        (target.dtype, target.is_aligned()),
        count,
    )?;
    // There can be any number of elements of no size, and nothing to do for them.
    if target.dtype.itemsize() == 0 && target.dtype.is_plain() && source.dtype() == target.dtype {
        return Ok(());
    }
    let mut places: SmallVec<[Place<'_>; 3]> = smallvec![source.into(), target];
    places.extend(mask.map(Place::from));
    let dtypes = [source.dtype().clone(), target.dtype.clone()];
    let request = Request::new(target.layout.shape(), &places, 1, &dtypes, transfer.cost());
    let plan = Plan::for_transfer(&request, &mut transfer);
    plan.spread(&|tasks| {
        let mut running = transfer.start()?;
        // SAFETY: the caller's promise, and the plan visits each element once.
        unsafe {
            plan.walk(tasks, &mut |operands, inner, outer| match *operands {
                // Field by field: a wide copy would wait until the last block's stores are done.
                [ref from, ref to] => running.run(from.offset(0, 0), to.offset(0, 0), inner, outer),
                _ => running.run_masked(operands, inner, outer),
            })
        }
    })
}
