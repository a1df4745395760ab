//! The shortcut for a few contiguous elements that need a cast.
//!
//! Each input that the loop cannot read in place is converted whole, on the stack. That leaves one
//! block, and nothing to plan.

use std::mem::MaybeUninit;

use strida_dtype::{DType, Result};
use strida_iter::buffer_size;
use strida_iter::engine::{Place, Transfer, buffer_reason};
use strida_kernel::{Block, Context, Loop, Strided};

const MOST_OPERANDS: usize = 4;

/// Room for one converted input.
#[repr(align(64))]
struct Room {
    _bytes: [u8; 2048],
}

/// Whether the shortcut applies to `places`: inputs and outputs that broadcast to `count` elements.
pub(super) fn suits(kernel: &Loop, dtypes: &[DType], places: &[Place<'_>], count: usize) -> bool {
    let inputs = kernel.inputs().len();
    let fits = |dtype: &DType| {
        count.saturating_mul(dtype.itemsize().max(1)) <= size_of::<Room>()
            && dtype.alignment() <= align_of::<Room>()
            && dtype.is_plain()
            // A cast leaves the padding of a record unwritten.
            && !dtype.has_parts()
    };
    let walks = |(index, (place, dtype)): (usize, (&Place<'_>, &DType))| {
        let (size, dense) =
            (place.layout.size(), place.layout.is_c_contiguous(place.dtype.itemsize()));
        (size == 1 || size == count && dense)
            && (index < inputs || buffer_reason(place, dtype).is_none())
    };
    (1..=buffer_size()).contains(&count)
        && places.len() <= MOST_OPERANDS
        && !kernel.prepares()
        && dtypes.iter().all(fits)
        && places.iter().zip(dtypes).enumerate().all(walks)
}

/// # Safety
/// As for [`Plan::run`](strida_iter::Plan::run), and the shortcut [suits] the arguments.
#[inline(never)]
pub(super) unsafe fn run(
    kernel: &Loop,
    dtypes: &[DType],
    places: &[Place<'_>],
    count: usize,
) -> Result<()> {
    let mut rooms = [const { MaybeUninit::<Room>::uninit() }; MOST_OPERANDS - 1];
    let mut operands = [Strided::new(std::ptr::null(), 0, 0); MOST_OPERANDS];
    for (index, (place, dtype)) in places.iter().zip(dtypes).enumerate() {
        let len = place.layout.size();
        let row = |first: *mut u8, dtype: &DType| {
            Strided::new(first, if len == count { dtype.itemsize() as isize } else { 0 }, 0)
        };
        operands[index] = row(place.first, place.dtype);
        if buffer_reason(place, dtype).is_some() {
            let converted = row(rooms[index].as_mut_ptr().cast(), dtype);
            let transfer = Transfer::new((place.dtype, place.is_aligned()), (dtype, true), len)?;
            // SAFETY: the input has `len` elements in that row, and the room holds as many plain ones.
            unsafe { transfer.start()?.run(operands[index], converted, len, 1) }?;
            operands[index] = converted;
        }
    }
    let block = Block::new(&operands[..places.len()], count, 1);
    // SAFETY: the caller's promise, and every operand is now aligned and of the loop's dtype.
    unsafe { Context::new(kernel, dtypes, &[])?.run(&block) }
}
