//! Searches strings by their first characters, and compares whole ones only among a few neighbours.

use strida_dtype::{Item, Kind, Result};
use strida_memory::{Operand, try_vec};

use crate::ranks::descend;
use crate::search::{Side, bisect};

/// The places for each entry in the table of prefixes.
const SPACING: usize = 2;
/// The searches that advance together.
const GROUP: usize = 16;

/// An integer that never contradicts the order of the elements. A missing value has none.
fn prefix(item: Item<'_>) -> Option<i64> {
    let mut bytes = [0; 8];
    if item.dtype().kind() == Kind::Unicode {
        // Characters that do not fit a byte all tie, so what follows them must tie too.
        let mut floor = 0;
        for (byte, code) in bytes.iter_mut().zip(item.code_points()?.chain([0; 8])) {
            floor = if code >= 0xff { 0xff } else { floor };
            *byte = code as u8 | floor;
        }
    } else {
        bytes.iter_mut().zip(item.order_key()?).for_each(|(byte, own)| *byte = *own);
    }
    Some(i64::from_be_bytes(bytes) ^ i64::MIN)
}

/// Fills in the `places` of `values` in `a`, whose element at each place is the `record` of it. Both
/// have one axis. Gives `false` if that would not pay, or an element has no prefix.
pub(crate) fn search(
    (a, record): (&Operand, &impl Fn(usize) -> usize),
    values: &Operand,
    side: Side,
    places: &mut [i64],
) -> Result<bool> {
    let (len, item) = (a.size(), |place| a.item(&[record(place)]));
    if places.len().saturating_mul(len.ilog2() as usize) < len || prefix(item(0)?).is_none() {
        return Ok(false);
    }
    let mut table = try_vec(len / SPACING)?;
    for place in (SPACING - 1..len).step_by(SPACING) {
        let Some(own) = prefix(item(place)?) else { return Ok(false) };
        table.push(own);
    }
    for (group, places) in places.chunks_mut(GROUP).enumerate() {
        let (value, mut bounds) = (|nth| values.item(&[group * GROUP + nth]), [0; GROUP]);
        for (nth, bound) in bounds[..places.len()].iter_mut().enumerate() {
            let Some(own) = prefix(value(nth)?) else { return Ok(false) };
            *bound = own;
        }
        let [mut starts, mut ends] = [[0; GROUP]; 2];
        descend(table.len(), &mut starts, &bounds, |entry, bound| table[entry] < bound);
        descend(table.len(), &mut ends, &bounds, |entry, bound| table[entry] <= bound);
        for (nth, place) in places.iter_mut().enumerate() {
            let (start, value) = (starts[nth] as usize * SPACING, value(nth)?);
            let end = len.min((ends[nth] as usize + 1) * SPACING - 1);
            let is_before = |at| Ok(side.is_past(item(start + at)?.compare(value)?));
            *place = (start + bisect(end.saturating_sub(start), is_before)?) as i64;
        }
    }
    Ok(true)
}
