//! A stable merge sort for comparisons that may fail or contradict each other.
//!
//! The sorts of `std` may panic on an inconsistent order, and cannot stop at an error.

use alloc::vec::Vec;

use strida_dtype::Result;
use strida_memory::try_vec;

/// Whether the first position must come before the second.
type Precedes<'a> = &'a dyn Fn(i64, i64) -> Result<bool>;

/// Sorts `positions`. Unless it fails, they are the same ones afterwards, whatever `precedes` says.
pub(crate) fn merge_sort(positions: &mut [i64], precedes: Precedes<'_>) -> Result<()> {
    sort(positions, &mut try_vec(positions.len() / 2)?, precedes)
}

fn sort(positions: &mut [i64], spare: &mut Vec<i64>, precedes: Precedes<'_>) -> Result<()> {
    let (len, half) = (positions.len(), positions.len() / 2);
    if half == 0 {
        return Ok(());
    }
    sort(&mut positions[..half], spare, precedes)?;
    sort(&mut positions[half..], spare, precedes)?;
    if len > 4 && !precedes(positions[half], positions[half - 1])? {
        return Ok(());
    }
    spare.clear();
    spare.extend_from_slice(&positions[..half]);
    let mut right = half;
    for (taken, &left) in spare.iter().enumerate() {
        while right < len && precedes(positions[right], left)? {
            positions[taken + right - half] = positions[right];
            right += 1;
        }
        positions[taken + right - half] = left;
    }
    Ok(())
}
