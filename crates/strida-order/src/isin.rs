//! Membership in a set of candidates.
//!
//! A few candidates are compared with one at a time. Strings are looked up in a hash table, words in a
//! small range in a direct one, and other plain elements by binary search. Other elements that own
//! resources are sorted together with the candidates if they prove to have a total order, and
//! otherwise compared with each.

use strida_dtype::{Casting, DType, Kind, Result, promote_types};
use strida_index::Mode;
use strida_iter::Iter;
use strida_layout::{Order, Slice};
use strida_memory::{Operand, OwnedOperand, Transform, try_vec};
use strida_ufunc::{Input, Ufunc, builtin};

use crate::columns::{Words, extremes_of};
use crate::dense::{Dense, reshaped, to_int64, zeros};
use crate::hashed;
use crate::options::SortOptions;
use crate::search::{Side, searchsorted};
use crate::sort::{argsort, sort};

/// Up to this many candidates are compared with one at a time.
const FEW: usize = 4;
/// So are this many, if no table can hold them: a search takes longer.
const FEW_TO_SEARCH: usize = 24;
/// A table may take this many bytes for each element of the two arrays.
const TABLE_BYTES: u64 = 8;
/// A larger table misses the cache, which takes longer than a few comparisons.
const CACHED: u64 = 1 << 18;

/// For each element of `a`, whether it equals any of `candidates`. NaN equals nothing.
///
/// ```
/// # use {strida_layout::Order, strida_memory::OwnedOperand};
/// # strida_backend_scalar::install();
/// let ports = OwnedOperand::from_vec(vec![80_u16, 22, 443], &[3], Order::C)?;
/// let web = OwnedOperand::from_vec(vec![443, 80], &[2], Order::C)?;
/// assert_eq!(strida_order::isin(&ports, &web)?.as_slice::<bool>()?, [true, false, true]);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn isin(a: &Operand, candidates: &Operand) -> Result<OwnedOperand> {
    let comparable = in_range(candidates, a.dtype())?;
    let candidates = comparable.as_deref().unwrap_or(candidates);
    let is_alike = a.dtype().kind().is_text() == candidates.dtype().kind().is_text();
    match promote_types(a.dtype(), candidates.dtype()) {
        Ok(dtype) if (is_alike || !dtype.is_plain()) && a.size() > 0 && candidates.size() > 0 => {
            let (all, candidates) =
                (Dense::cast(a.view(), &dtype)?, Dense::cast(candidates.view(), &dtype)?);
            reshaped(members(&all.flat()?, &candidates.flat()?)?, a.shape())
        }
        _ => zeros::<bool>(a.shape()),
    }
}

/// [`isin`] for dense vectors of one dtype, which are not empty.
fn members(a: &Operand, candidates: &Operand) -> Result<OwnedOperand> {
    if candidates.size() > FEW
        && let Some(found) = hashed::isin(a, candidates)?
    {
        return Ok(found);
    }
    if !a.dtype().is_plain() {
        let are_many = candidates.size().min(a.size()) > FEW;
        let found = if are_many { by_merging(a, candidates)? } else { None };
        return found.map_or_else(|| one_at_a_time(a, candidates), Ok);
    }
    if candidates.size() <= FEW {
        return one_at_a_time(a, candidates);
    }
    let are_few = candidates.size() <= FEW_TO_SEARCH && a.dtype().fields().is_none();
    let room = TABLE_BYTES.saturating_mul((a.size() + candidates.size()) as u64);
    if let Some(found) = by_table(a, candidates, if are_few { room.min(CACHED) } else { room })? {
        return Ok(found);
    }
    if are_few {
        return one_at_a_time(a, candidates);
    }
    let mut sorted = strida_iter::duplicate(candidates, Order::C)?;
    sort(&mut sorted, 0, &SortOptions::new())?;
    let places = searchsorted(&sorted, a, Side::Left, None)?;
    compare(&builtin::EQUAL, a, &strida_index::take(&sorted, &places, None, Mode::Clip)?)
}

fn compare(comparison: &Ufunc, a: &Operand, b: &Operand) -> Result<OwnedOperand> {
    comparison.apply(&[Input::Operand(a), Input::Operand(b)])
}

fn one_at_a_time(a: &Operand, candidates: &Operand) -> Result<OwnedOperand> {
    let equal_to = |index: usize| {
        let candidate = candidates.view().transform(&Transform::IndexAxis(0, index as isize))?;
        compare(&builtin::EQUAL, a, &candidate)
    };
    let mut found = equal_to(0)?;
    for index in 1..candidates.size() {
        let more = equal_to(index)?;
        found.as_bytes_mut()?.iter_mut().zip(more.as_bytes()?).for_each(|(any, one)| *any |= one);
    }
    Ok(found)
}

/// Sorts both arrays together, so that each element follows the candidates that it equals.
///
/// Elements that own resources may have equality but no order, or only a partial one. It gives
/// `None` unless each proves to be either equal to the next or less.
fn by_merging(a: &Operand, candidates: &Operand) -> Result<Option<OwnedOperand>> {
    let mut all =
        OwnedOperand::zeroed(&[candidates.size() + a.size()], a.dtype().clone(), Order::C)?;
    let (mut head, mut tail) = all.view_mut().split_at(0, candidates.size())?;
    strida_iter::copy(&mut head, candidates, Casting::No)?;
    strida_iter::copy(&mut tail, a, Casting::No)?;
    let chain = || -> Result<_> {
        let order = argsort(&all, None, &SortOptions::new())?;
        let sorted = strida_index::take(&all, &order, None, Mode::Raise)?;
        let part = |slice: Slice| sorted.view().transform(&Transform::SliceAxis(0, slice));
        let (earlier, later) = (part((..-1).into())?, part((1..).into())?);
        let ties = compare(&builtin::EQUAL, &earlier, &later)?;
        let rises = compare(&builtin::LESS, &earlier, &later)?;
        let is_chain = Iter::<bool>::new(&ties)?
            .zip(Iter::<bool>::new(&rises)?)
            .all(|(tie, rise)| tie != rise);
        Ok(is_chain.then_some((order, ties)))
    };
    let (order, ties) = match chain() {
        Ok(Some(chain)) => chain,
        Ok(None) => return Ok(None),
        // The lack of an order fails every time. Any other failure, such as an interrupt, stands.
        Err(error) => return if chain().is_err() { Ok(None) } else { Err(error) },
    };
    let mut result = zeros::<bool>(a.shape())?;
    let (slots, mut found) = (result.as_slice_mut::<bool>()?, false);
    for (position, tie) in
        Iter::<i64>::new(&order)?.zip([false].into_iter().chain(Iter::new(&ties)?))
    {
        found &= tie;
        match (position as usize).checked_sub(candidates.size()) {
            Some(element) => slots[element] = found,
            None => found = true,
        }
    }
    Ok(Some(result))
}

/// Signed integers and `uint64` would promote to `float64`, and lose digits. For such a pair, this
/// gives the candidates that both `int64` and `uint64` can hold, in the one that suits `other`.
fn in_range(candidates: &Operand, other: &DType) -> Result<Option<OwnedOperand>> {
    let own = candidates.dtype();
    let integers = own.kind().is_integer() && other.kind().is_integer();
    if !integers || promote_types(own, other).is_ok_and(|common| common.kind().is_integer()) {
        return Ok(None);
    }
    let mut kept = try_vec(candidates.size())?;
    kept.extend(
        to_int64(candidates)?.as_slice::<i64>()?.iter().copied().filter(|&value| value >= 0),
    );
    let dtype = if other.kind() == Kind::UInt { DType::of::<u64>() } else { DType::of::<i64>() };
    let shape = [kept.len()];
    OwnedOperand::from_vec(kept, &shape, Order::C)?
        .transform(&Transform::Reinterpret(&dtype))
        .map(Some)
}

/// Looks each element up in a table, if the candidates are words within a small range.
fn by_table(a: &Operand, candidates: &Operand, room: u64) -> Result<Option<OwnedOperand>> {
    let Some((words, listed)) = Words::of(a).zip(Words::of(candidates)) else { return Ok(None) };
    let each = &mut alloc::vec![(); candidates.size()];
    let (mut least, mut greatest) = extremes_of(core::iter::empty());
    listed.each_rank(0, each, |(), rank| {
        if !listed.is_missing(rank) {
            (least, greatest) = (least.min(rank), greatest.max(rank));
        }
    });
    if least > greatest {
        return Ok(None);
    }
    let slot = |rank: i64| rank.wrapping_sub(least) as u64 >> words.spare_bits();
    if slot(greatest) >= room.min(isize::MAX as u64) {
        return Ok(None);
    }
    // One more slot stands for everything outside the range.
    let outside = slot(greatest) + 1;
    let mut table = try_vec(outside as usize + 1)?;
    table.resize(outside as usize + 1, false);
    listed.each_rank(0, each, |(), rank| table[slot(rank).min(outside) as usize] = true);
    // That is where missing candidates went.
    table[outside as usize] = false;
    let mut result = zeros::<bool>(a.shape())?;
    words.each_rank(0, result.as_slice_mut::<bool>()?, |found, rank| {
        *found = table[slot(rank).min(outside) as usize];
    });
    Ok(Some(result))
}
