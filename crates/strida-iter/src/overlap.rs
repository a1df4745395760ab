//! When an input must be copied before an output is written.

use strida_layout::overlaps;
use strida_memory::Operand;

use crate::place::Place;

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
