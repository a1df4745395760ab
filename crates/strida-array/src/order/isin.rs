//! `isin`.

use strida_dtype::Kind;
use strida_index::Mode;
use strida_memory::try_vec;

use super::columns::{Words, extremes_of};
use super::lanes::dense;
use crate::argsort;
use crate::{
    Array, ArrayLike, ArrayRef, CowArray, DType, Result, Side, asarray, equal, greater_equal,
    logical_or, promote_types, searchsorted, sort, zeros,
};

/// Up to this many candidates are compared with one at a time.
const FEW: usize = 4;
/// A table may take this many bytes for each element of the two arrays.
const TABLE_BYTES: u64 = 8;

/// For each element of `a`, whether it equals any of `candidates`. NaN equals nothing.
///
/// NumPy's `invert=True` is `!isin(a, candidates)?`.
///
/// ```
/// # use strida::prelude::*;
/// let found = strida::isin(array![[0, 2], [4, 6]], [1, 2, 4, 8])?;
/// assert_eq!(found.to_vec::<bool>()?, [false, true, true, false]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn isin(a: impl ArrayLike, candidates: impl ArrayLike) -> Result<Array> {
    members(&asarray(&a)?, &asarray(&candidates)?)
}

fn members(a: &ArrayRef, candidates: &ArrayRef) -> Result<Array> {
    let nothing = || zeros(a.shape(), DType::of::<bool>());
    let candidates = in_range(candidates.reshape(candidates.size())?, a.dtype())?;
    let dtype = match promote_types(a.dtype(), candidates.dtype()) {
        Ok(dtype) if is_text(a.dtype()) == is_text(candidates.dtype()) || !dtype.is_plain() => {
            dtype
        }
        _ => return nothing(),
    };
    if a.is_empty() || candidates.is_empty() {
        return nothing();
    }
    let (a, candidates) = (dense(a, &dtype)?, dense(&candidates, &dtype)?);
    if !dtype.is_plain()
        && candidates.size().min(a.size()) > FEW
        && let Some(found) = by_merging(&a, &candidates)?
    {
        return Ok(found);
    }
    if candidates.size() <= FEW || !dtype.is_plain() {
        let each = |index| equal(&a, candidates.slice(crate::s![index])?);
        return (1..candidates.size())
            .try_fold(each(0)?, |found, index| logical_or(found, each(index)?));
    }
    if let Some(found) = by_table(&a, &candidates)? {
        return Ok(found);
    }
    let sorted = sort(&candidates, 0)?;
    let places = searchsorted(&sorted, &a, Side::Left)?;
    equal(
        &a,
        Array::from(strida_index::take(sorted.operand(), places.operand(), None, Mode::Clip)?),
    )
}

/// Sorts both arrays together, so that each element follows the candidates that it equals.
///
/// Elements that own resources may have equality but no order, or only a partial one. It gives
/// `None` unless each proves to be either equal to the next or less.
fn by_merging(a: &ArrayRef, candidates: &ArrayRef) -> Result<Option<Array>> {
    let mut all = zeros(candidates.size() + a.size(), a.dtype())?;
    all.slice_axis_mut(0, ..candidates.size())?.assign(candidates)?;
    all.slice_axis_mut(0, candidates.size()..)?.assign(a.ravel()?)?;
    let chain = || -> Result<_> {
        let order = argsort(&all, 0)?;
        let sorted = all.take(&order, 0)?;
        let (earlier, later) = (sorted.slice_axis(0, ..-1)?, sorted.slice_axis(0, 1..)?);
        let ties = earlier.equal(&later)?;
        let is_chain: bool = earlier.less(&later)?.not_equal(&ties)?.all(..)?.item()?;
        Ok(is_chain.then_some((order, ties)))
    };
    let (order, ties) = match chain() {
        Ok(Some(chain)) => chain,
        Ok(None) => return Ok(None),
        // The lack of an order fails every time. Any other failure, such as an interrupt, stands.
        Err(error) => return if chain().is_err() { Ok(None) } else { Err(error) },
    };
    let mut result = zeros(a.shape(), DType::of::<bool>())?;
    let (slots, mut found) = (result.as_slice_mut::<bool>()?, false);
    for (position, tie) in order.iter::<i64>()?.zip([false].into_iter().chain(ties.iter::<bool>()?))
    {
        found &= tie;
        match (position as usize).checked_sub(candidates.size()) {
            Some(element) => slots[element] = found,
            None => found = true,
        }
    }
    Ok(Some(result))
}

fn is_text(dtype: &DType) -> bool {
    matches!(dtype.kind(), Kind::Bytes | Kind::Unicode)
}

/// Signed integers and `uint64` would promote to `float64`, and lose digits. So the candidates
/// that both `int64` and `uint64` can hold are kept, in the one that suits `other`.
fn in_range<'a>(candidates: CowArray<'a>, other: &DType) -> Result<CowArray<'a>> {
    let own = candidates.dtype();
    let integers = own.kind().is_integer() && other.kind().is_integer();
    if !integers || promote_types(own, other).is_ok_and(|common| common.kind().is_integer()) {
        return Ok(candidates);
    }
    let signed = candidates.astype(DType::of::<i64>())?;
    let kept = Array::from(strida_index::compress(
        greater_equal(&signed, 0)?.operand(),
        signed.operand(),
        None,
    )?);
    Ok(if other.kind() == Kind::UInt { kept.astype(DType::of::<u64>())? } else { kept }.into())
}

/// Looks each element up in a table, if the candidates are words within a small range.
fn by_table(a: &ArrayRef, candidates: &ArrayRef) -> Result<Option<Array>> {
    let Some((words, listed)) = Words::of(a).zip(Words::of(candidates)) else { return Ok(None) };
    let present = (0..candidates.size())
        .map(|index| listed.rank(index))
        .filter(|&rank| !listed.is_missing(rank));
    let (least, greatest) = extremes_of(present.clone());
    if least > greatest {
        return Ok(None);
    }
    let slot = |rank: i64| rank.wrapping_sub(least) as u64 >> words.spare_bits();
    if slot(greatest) / TABLE_BYTES >= (a.size() + candidates.size()) as u64 {
        return Ok(None);
    }
    // One more slot stands for everything outside the range.
    let outside = slot(greatest) + 1;
    let mut table = try_vec(outside as usize + 1)?;
    table.resize(outside as usize + 1, false);
    // A candidate is outside only if another thread has written it meanwhile.
    present.for_each(|rank| table[slot(rank).min(outside) as usize] = true);
    let mut result = zeros(a.shape(), DType::of::<bool>())?;
    words.each_rank(0, result.as_slice_mut::<bool>()?, |found, rank| {
        *found = table[slot(rank).min(outside) as usize];
    });
    Ok(Some(result))
}
