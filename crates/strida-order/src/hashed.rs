//! Finds equal strings by their bytes: with a hash table, which beats sorting when many of them
//! repeat, or among neighbours in sorted order.

use alloc::vec::Vec;
use core::hash::BuildHasher;

use hashbrown::{DefaultHashBuilder, HashMap, HashTable};
use strida_dtype::{Error, Item, Result, err};
use strida_index::Mode;
use strida_iter::Items;
use strida_kernel::cache::prefetch_near;
use strida_layout::Order;
use strida_memory::{Operand, OwnedOperand, try_vec};

use crate::dense::zeros;
use crate::options::SortOptions;
use crate::sort::argsort;
use crate::unique::{Unique, listed};

/// The table is given up once more than one element in this many is distinct, since all of those
/// have to be sorted anyway.
const REPEATS: usize = 8;
/// So many elements are asked for before the first is read, so that their cache misses overlap.
const BATCH: usize = 32;

/// Bytes that are equal just where the elements are. A missing value has none.
#[inline]
fn identity(item: Item<'_>) -> Option<&[u8]> {
    match item.bytes() {
        Some(bytes) => item.dtype().kind().is_text().then_some(bytes),
        None => item.order_key(),
    }
}

fn full<E>(_: E) -> Error {
    err!(OutOfMemory, "cannot allocate a table of the distinct strings")
}

/// The distinct elements of the vector `a`, with all the parts of the result but perhaps `inverse`.
/// It is `None` if too many are distinct, or if one has no [`identity`].
pub(crate) fn unique(a: &Operand, with_inverse: bool) -> Result<Option<Unique>> {
    let mut table = HashMap::new();
    // For each distinct element in the order in which they appear: its position, and its count.
    let mut groups: Vec<(usize, usize)> = Vec::new();
    let mut inverse = Vec::new();
    for (position, item) in Items::new(a).enumerate() {
        let Some(key) = identity(item).filter(|_| groups.len() < a.size() / REPEATS) else {
            return Ok(None);
        };
        table.try_reserve(1).map_err(full)?;
        let group = *table.entry(key).or_insert(groups.len());
        if group == groups.len() {
            groups.try_reserve(1).map_err(full)?;
            groups.push((position, 0));
        }
        groups[group].1 += 1;
        if with_inverse {
            inverse.try_reserve(a.size() - position).map_err(full)?;
            inverse.push(group as i64);
        }
    }
    let take = |positions: &Operand| strida_index::take(a, positions, None, Mode::Raise);
    let firsts = listed(groups.len(), |group| groups[group].0)?;
    let distinct = take(&firsts)?;
    let order = argsort(&distinct, None, &SortOptions::new())?;
    let order = order.as_slice::<i64>()?;
    let mut ranks = try_vec(order.len())?;
    ranks.resize(order.len(), 0);
    order.iter().zip(0..).for_each(|(&group, rank)| ranks[group as usize] = rank);
    inverse.iter_mut().for_each(|group| *group = ranks[*group as usize]);
    let index = listed(order.len(), |rank| groups[order[rank] as usize].0)?;
    Ok(Some(Unique {
        values: take(&index)?,
        index: Some(index),
        inverse: with_inverse
            .then(|| OwnedOperand::from_vec(inverse, &[a.size()], Order::C))
            .transpose()?,
        counts: Some(listed(order.len(), |rank| groups[order[rank] as usize].1)?),
    }))
}

/// Marks each place of `order` whose element of the vector `a` differs from the one before. It gives
/// `false`, with the marks unfinished, if one has no [`identity`].
pub(crate) fn mark_changes(a: &Operand, order: &[i64], marks: &mut [bool]) -> Result<bool> {
    let (mut before, mut items) = (None, [None; BATCH]);
    for (positions, marks) in order.chunks(BATCH).zip(marks.chunks_mut(BATCH)) {
        for (slot, &position) in items.iter_mut().zip(positions) {
            let item = a.item(&[position as usize])?;
            prefetch_near(item.as_ptr());
            *slot = Some(item);
        }
        for (item, mark) in items.iter().flatten().zip(marks) {
            let key @ Some(_) = identity(*item) else { return Ok(false) };
            (*mark, before) = (key != before, key);
        }
    }
    Ok(true)
}

/// Whether each element of the vector `a` is among `candidates`, which have its dtype. It is `None`
/// if one of those has no [`identity`].
pub(crate) fn isin(a: &Operand, candidates: &Operand) -> Result<Option<OwnedOperand>> {
    let (hasher, mut table) = (DefaultHashBuilder::default(), HashTable::new());
    // The table holds positions, which take half the room of the keys' slices.
    let key_at = |&position: &usize| candidates.item(&[position]).ok().and_then(identity);
    let rehash = |position: &usize| hasher.hash_one(key_at(position));
    if key_at(&0).is_none() {
        return Ok(None);
    }
    table.try_reserve(candidates.size(), rehash).map_err(full)?;
    for (position, item) in Items::new(candidates).enumerate() {
        let key @ Some(_) = identity(item) else { return Ok(None) };
        table.entry(hasher.hash_one(key), |at| key_at(at) == key, rehash).or_insert(position);
    }
    let mut result = zeros::<bool>(a.shape())?;
    for (found, item) in result.as_slice_mut::<bool>()?.iter_mut().zip(Items::new(a)) {
        let key = identity(item);
        *found = table.find(hasher.hash_one(key), |at| key_at(at) == key).is_some();
    }
    Ok(Some(result))
}
