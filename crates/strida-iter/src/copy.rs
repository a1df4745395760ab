//! Copies and casts of whole operands.

use smallvec::{SmallVec, smallvec};
use strida_dtype::{Casting, DType, Result, check_cast, ensure};
use strida_kernel::Strided;
use strida_layout::Order;
use strida_memory::{Operand, OwnedOperand, Transform};

use crate::iterators::Items;
use crate::nest::Place;
use crate::overlap::{coincides, shares_bytes};
use crate::plan::{Plan, Request};
use crate::transfer::Transfer;

/// A contiguous copy of so few elements would be one block on one thread, so it skips the planner.
const UNPLANNED: usize = 4096;

/// Copies `source` into `target`, broadcasting and casting it, as `numpy.copyto`.
///
/// Leading axes of length 1 that `target` lacks are dropped. The two may overlap.
pub fn copy(target: &mut Operand, source: &Operand, casting: Casting) -> Result<()> {
    if copy_unplanned(target, source) {
        return Ok(());
    }
    checked_copy(target, source, None, casting)
}

/// Copies a few contiguous elements, or spreads one over them, if that only moves bytes. Says
/// whether it did.
#[inline]
fn copy_unplanned(target: &mut Operand, source: &Operand) -> bool {
    #[inline(always)]
    unsafe fn spread<T: Copy>(from: *const u8, to: *mut u8, count: usize) {
        // SAFETY: the caller gives one `T`, and room for `count`.
        unsafe {
            let value = from.cast::<T>().read_unaligned();
            (0..count).for_each(|index| to.cast::<T>().add(index).write_unaligned(value));
        }
    }
    let (dtype, count, flags) = (target.dtype(), target.size(), target.flags());
    let simple = dtype.is(source.dtype()) && dtype.is_plain() && !dtype.has_parts();
    if !(simple && flags.writeable() && flags.c_contiguous() && (1..=UNPLANNED).contains(&count)) {
        return false;
    }
    let (from, to) = (source.as_ptr(), target.as_ptr().cast_mut());
    // SAFETY: the target is `count` adjacent plain elements that may be written (invariants 1 and
    // 4). The source is as many or one, and is read as it was before, should the two overlap.
    unsafe {
        match dtype.itemsize() {
            size if source.flags().c_contiguous()
                && source.layout().has_shape_of(target.layout()) =>
            {
                from.copy_to(to, count * size);
            }
            _ if source.ndim() > 0 => return false,
            1 => spread::<u8>(from, to, count),
            2 => spread::<u16>(from, to, count),
            4 => spread::<u32>(from, to, count),
            8 => spread::<u64>(from, to, count),
            _ => return false,
        }
    }
    true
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
    mask.layout().broadcast_to(target.shape())?;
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
    copy_to_fresh(source, source.dtype(), order)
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
    check_cast(source.dtype(), &dtype, casting)?;
    let fresh = copy_to_fresh(source, &dtype, order)?;
    match dtype.sub_array() {
        Some(_) => fresh.transform(&Transform::Part(&dtype, 0)),
        None => Ok(fresh),
    }
}

/// As [`cast`], to exactly `dtype` and at any casting level.
pub fn copy_to_fresh(source: &Operand, dtype: &DType, order: Order) -> Result<OwnedOperand> {
    let (count, flags) = (source.size(), source.flags());
    if count <= UNPLANNED && flags.c_contiguous() && (order != Order::F || source.ndim() <= 1) {
        let transfer = Transfer::new((source.dtype(), flags.aligned()), (dtype, true), count)?;
        let row = |first, dtype: &DType| Strided::dense(first, dtype.itemsize(), count);
        // SAFETY: both are `count` adjacent elements, and the transfer writes all or fails.
        return unsafe {
            OwnedOperand::filled_like(source, dtype, |first| {
                transfer.start()?.run(
                    row(source.as_ptr(), source.dtype()),
                    row(first, dtype),
                    count,
                    1,
                )
            })
        };
    }
    let layout = source.layout().like(source.itemsize(), dtype.itemsize(), order)?;
    // SAFETY: the layout is dense and of the source's shape. The copy writes every element of the
    // fresh operand, or fails, and then it is dropped unread (invariant 2).
    unsafe {
        let fresh = OwnedOperand::uninit(layout, dtype.clone())?;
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
    let request = Request {
        shape: target.layout.shape(),
        places: &places,
        inputs: 1,
        dtypes: &dtypes,
        cost: transfer.cost(),
    };
    let plan = Plan::for_transfer(&request, &mut transfer);
    plan.spread(&|tasks| {
        let mut transferrer = transfer.start()?;
        // SAFETY: the caller's promise, and the plan visits each element once.
        unsafe {
            plan.walk(tasks, &mut |operands, inner, outer| match *operands {
                [from, to] => transferrer.run(from, to, inner, outer),
                _ => transferrer.run_masked(operands, inner, outer),
            })
        }
    })
}
