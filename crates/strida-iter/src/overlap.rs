//! When an input must be copied before an output is written.

use alloc::vec::Vec;

use strida_dtype::{Result, ensure};
use strida_layout::{Order, overlaps};
use strida_memory::{Operand, OwnedOperand};

use crate::copy::duplicate;
use crate::place::Place;
use crate::stacks::Access;

/// How long to search for a shared byte before assuming one. A needless copy only costs time.
const SEARCH_LIMIT: usize = 64;

/// Whether the two may have a byte in common.
#[inline]
pub fn shares_bytes(a: &Operand, b: &Operand) -> bool {
    a.may_overlap(b) && overlaps(a.region(), b.region(), Some(SEARCH_LIMIT)) != Some(false)
}

/// Whether an elementwise loop could read from `input` what it has already written to `output`.
///
/// It cannot if the two are apart, or are the same elements in the same places.
#[inline]
pub fn clashes(input: &Operand, output: &Operand) -> bool {
    input.may_overlap(output) && !coincides(input, output) && shares_bytes(input, output)
}

pub(crate) fn coincides(input: &Operand, output: &Operand) -> bool {
    let (from, to, ndim) = (Place::from(input), Place::from(output), output.ndim());
    from.first == to.first
        && input.itemsize() == output.itemsize()
        && (0..ndim).all(|axis| from.stride(axis, ndim) == to.stride(axis, ndim))
}

/// Checks that the outputs are writeable and apart, and copies each input that overlaps one. The
/// copies come with the numbers of their operands.
pub(crate) fn separate<'a>(
    operands: impl Iterator<Item = (&'a Operand, Access)> + Clone,
) -> Result<Vec<(usize, OwnedOperand)>> {
    let (mut copies, all) = (Vec::new(), operands.enumerate());
    for (index, (operand, access)) in all.clone() {
        let overlaps = all.clone().any(|(other, (output, access))| {
            other != index && access != Access::Read && shares_bytes(operand, output)
        });
        if access != Access::Read {
            operand.check_writeable()?;
            ensure!(!overlaps, Value, "two outputs share memory");
        } else if overlaps {
            copies.push((index, duplicate(operand, Order::K)?));
        }
    }
    Ok(copies)
}
