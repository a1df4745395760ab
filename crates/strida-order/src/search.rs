//! Binary search for many values at once.
//!
//! Words are searched by their [ranks](crate::ranks), a few hundred at a time. If the values
//! are few, and the sorted operand would need a copy or a cast, only the elements that the searches
//! look at are fetched. Dtypes of several words are searched so by the first, and then narrow a range of
//! ties word by word. Strings of characters go by their [prefixes], and the others take a plain
//! bisection.

use core::cmp::Ordering;
use core::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use strida_dtype::{Casting, DType, Kind, Result, ensure, promote_types};
use strida_index::Mode;
use strida_iter::Job;
use strida_layout::{Order, Shape};
use strida_memory::{Operand, OwnedOperand, Transform, try_vec};

use crate::columns::{Column, Columns, Words, word_key};
use crate::dense::{Dense, to_int64, zeros};
use crate::prefixes;
use crate::ranks::{INTERLEAVED, Ranks, descend};

/// The values of one byte. If more are searched for, each of these is searched for once.
const BYTES: usize = 256;
/// About how many elements are fetched in each round of a search by samples.
const SAMPLES: usize = 32;

/// Which place [`searchsorted`] gives among elements that tie with a value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Side {
    /// Before the first.
    #[default]
    Left,
    /// After the last.
    Right,
}

impl Side {
    /// Whether a value goes after an element, given the element's order relative to the value.
    pub(crate) fn is_past(self, element: Ordering) -> bool {
        if self == Self::Left { element.is_lt() } else { element.is_le() }
    }
}

/// The places where `values` would go in `a`, which has one axis. It ascends, or does so in the order
/// of the positions `sorter`; if it does not, the places are in bounds but otherwise unspecified.
///
/// Both are promoted to one dtype. Signed integers and `uint64` are compared exactly.
///
/// ```
/// # use {strida_layout::Order, strida_memory::OwnedOperand, strida_order::Side};
/// # strida_backend_scalar::install();
/// let edges = OwnedOperand::from_vec(vec![0, 10, 20], &[3], Order::C)?;
/// let values = OwnedOperand::from_vec(vec![10.0, 12.5], &[2], Order::C)?;
/// let places = strida_order::searchsorted(&edges, &values, Side::Left, None)?;
/// assert_eq!(places.as_slice::<i64>()?, [1, 2]);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn searchsorted(
    a: &Operand,
    values: &Operand,
    side: Side,
    sorter: Option<&Operand>,
) -> Result<OwnedOperand> {
    let dtype = promote_types(a.dtype(), values.dtype())?;
    let (shape, len) = (Shape::from(a.shape()), a.size());
    ensure!(a.ndim() == 1, Value, "the array to search must have one axis, not shape {shape}");
    sorter.map(|sorter| check_sorter(sorter, len)).transpose()?;
    let integers = a.dtype().kind().is_integer() && values.dtype().kind().is_integer();
    if integers && !dtype.kind().is_integer() {
        return across_signs(a, values, side, sorter);
    }
    let is_ready = |it: &Operand, dtype: &DType| {
        it.flags().c_contiguous() && it.flags().aligned() && it.dtype() == dtype
    };
    let int64 = DType::of::<i64>();
    let in_place = is_ready(a, &dtype) && sorter.is_none_or(|sorter| is_ready(sorter, &int64));
    let are_few = are_few_keys(values.size(), len);
    if !in_place && are_few {
        let values = Dense::cast(values.view(), &dtype)?;
        let is_word = sorter.is_none() && *a.dtype() == dtype && word_key(&dtype).is_some();
        return match is_word && values.size() == 1 {
            true => one_word(a, &values, side),
            false => by_samples(a, &values, side, sorter),
        };
    }
    let copy = sorter.filter(|sorter| !is_ready(sorter, &int64)).map(to_int64).transpose()?;
    let sorter = copy.as_deref().or(sorter).map(Operand::as_slice::<i64>).transpose()?;
    sorter.filter(|_| !are_few).map(|sorter| check_positions(sorter, len)).transpose()?;
    let mut result = zeros::<i64>(values.shape())?;
    if len == 0 || values.size() == 0 {
        return Ok(result);
    }
    // A few searches check only the positions that they meet.
    let (a, stray) = (Dense::cast(a.view(), &dtype)?, AtomicUsize::new(len));
    let record = |place: usize| match sorter.map_or(place as u64, |sorter| sorter[place] as u64) {
        position if position < len as u64 => position as usize,
        _ => {
            stray.store(place, Relaxed);
            0
        }
    };
    let searches = if dtype.itemsize() == 1 { values.size().min(BYTES) } else { values.size() };
    let records = (&record, sorter.is_none());
    match Words::of(&a) {
        Some(a) => by_ranks(
            len,
            &Ranks::new((a, len), records, searches)?,
            (values, &dtype),
            side,
            &mut result,
        )?,
        None => {
            let values = Dense::cast(values.view(), &dtype)?;
            let flat = values.flat()?;
            let places = result.as_slice_mut()?;
            if !prefixes::search((&a, &record), &flat, side, places)? {
                let columns = [Columns::of(&a, 1)?, Columns::of(&flat, 1)?];
                let ranked = |words| Ranks::new((words, len), records, searches);
                places.fill(0);
                by_columns(len, &record, ranked, &columns, side, places)?;
            }
        }
    }
    let met = sorter.and_then(|sorter| sorter.get(stray.into_inner()));
    met.map_or(Ok(()), |position| check_positions(&[*position], len)).map(|()| result)
}

/// Searches `len` records, at least one, of a dtype that is not one word. `ranked` gives the ranks of
/// a column.
fn by_columns<'a, R: Fn(usize) -> usize>(
    len: usize,
    record: &impl Fn(usize) -> usize,
    ranked: impl FnOnce(Words<'a>) -> Result<Ranks<'a, R>>,
    [a, values]: &[Columns<'a>; 2],
    side: Side,
    places: &mut [i64],
) -> Result<()> {
    if !a.are_words() {
        for (value, place) in places.iter_mut().enumerate() {
            let is_before = |place| Ok(side.is_past(a.compare(record(place), values, value)?));
            *place = bisect(len, is_before)? as i64;
        }
        return Ok(());
    }
    let mut pairs = try_vec(a.iter().count())?;
    pairs.extend(a.iter().zip(values.iter()));
    // If the last record has no missing parts, none has, and the columns for them decide nothing.
    let is_idle = |(own, _): &&(Column<'_>, _)| {
        matches!(own, Column::Missing(_)) && own.rank(record(len - 1)) == 0
    };
    let (idle, rest) = pairs.split_at(pairs.iter().take_while(is_idle).count());
    let leading = match rest.first() {
        Some((Column::Words(own), Column::Words(wanted))) => Some((ranked(*own)?, wanted)),
        _ => None,
    };
    for (group, places) in places.chunks_mut(INTERLEAVED).enumerate() {
        let first = group * INTERLEAVED;
        if let Some((ranks, wanted)) = &leading {
            let bounds = &mut [0; INTERLEAVED][..places.len()];
            wanted.fill(first, bounds, false);
            ranks.find(places, bounds, Side::Left)?;
        }
        for (value, place) in (first..).zip(places) {
            let (start, end) = (*place as usize, usize::from(side == Side::Right));
            // Most runs of ties are at most one record long.
            let stops = |&place: &usize| !side.is_past(order(rest, record(place), value));
            *place = match idle.iter().any(|(_, wanted)| wanted.rank(value) != 0) {
                true => len,
                false => (start..len.min(start + 2))
                    .find(stops)
                    .unwrap_or_else(|| ties(rest, start..len, record, value)[end]),
            } as i64;
        }
    }
    Ok(())
}

/// Searches signed integers for `uint64`, or the reverse, which would both promote to `float64`.
fn across_signs(
    a: &Operand,
    values: &Operand,
    side: Side,
    sorter: Option<&Operand>,
) -> Result<OwnedOperand> {
    let (dtype, end) = match a.dtype().kind() {
        Kind::UInt => (DType::of::<u64>(), 0),
        _ => (DType::of::<i64>(), a.size() as i64),
    };
    let bits = to_int64(values)?;
    let mut places =
        searchsorted(a, &bits.view().transform(&Transform::Reinterpret(&dtype))?, side, sorter)?;
    // A value with the top bit set does not fit the dtype of `a`, and lies beyond one of its ends.
    let pairs = places.as_slice_mut::<i64>()?.iter_mut().zip(bits.as_slice::<i64>()?);
    pairs.filter(|(_, bits)| **bits < 0).for_each(|(place, _)| *place = end);
    Ok(places)
}

/// Whether fetching what `keys` searches look at is cheaper than converting all `len` elements.
fn are_few_keys(keys: usize, len: usize) -> bool {
    keys > 0 && keys.max(SAMPLES).saturating_mul(16 * len.max(1).ilog2() as usize + 1) < len
}

/// Searches for a single value of the array's own dtype, reading each element where it lies.
fn one_word(a: &Operand, value: &Dense<'_>, side: Side) -> Result<OwnedOperand> {
    let flat = value.flat()?;
    let key = flat.item(&[0])?;
    let is_before = |place| Ok(side.is_past(a.item(&[place])?.compare(key)?));
    OwnedOperand::from_vec(vec![bisect(a.size(), is_before)? as i64], value.shape(), Order::C)
}

/// Searches without reading all of `a`. Each round fetches and converts evenly spaced samples of
/// the range that is left to each of `values`, and narrows it to that between two samples.
fn by_samples(
    a: &Operand,
    values: &Dense<'_>,
    side: Side,
    sorter: Option<&Operand>,
) -> Result<OwnedOperand> {
    let (len, flat) = (a.size(), values.flat()?);
    let (keys, each) = (Columns::of(&flat, 1)?, SAMPLES.div_ceil(flat.size()));
    let mut result = zeros::<i64>(values.shape())?;
    let mut positions = zeros::<i64>(&[flat.size() * each])?;
    // Each answer is one of `width` places from its start on, and at most `len`.
    let (starts, mut width) = (result.as_slice_mut::<i64>()?, len + 1);
    while width > 1 {
        width = width.div_ceil(each + 1);
        let position = |start: i64, nth: usize| start as usize + (nth + 1) * width - 1;
        for (own, &start) in positions.as_slice_mut::<i64>()?.chunks_exact_mut(each).zip(&*starts) {
            for (nth, slot) in own.iter_mut().enumerate() {
                *slot = position(start, nth).min(len - 1) as i64;
            }
        }
        let take =
            |from: &Operand, at: &Operand| strida_index::take(from, at, Some(0), Mode::Raise);
        let samples = match sorter {
            Some(sorter) => take(a, &checked_positions(&take(sorter, &positions)?, len)?)?,
            None => take(a, &positions)?,
        };
        let samples = Dense::cast(samples.view(), values.dtype())?;
        let samples = Columns::of(&samples, 1)?;
        for (key, start) in starts.iter_mut().enumerate() {
            let passed = bisect(each, |nth| {
                let inside = position(*start, nth) < len;
                Ok(inside && side.is_past(samples.compare(key * each + nth, &keys, key)?))
            })?;
            *start += (passed * width) as i64;
        }
    }
    Ok(result)
}

fn check_sorter(sorter: &Operand, len: usize) -> Result<()> {
    let (dtype, shape) = (sorter.dtype(), Shape::from(sorter.shape()));
    ensure!(sorter.ndim() == 1, DType, "the sorter must have one axis, not shape {shape}");
    ensure!(dtype.kind().is_integer(), DType, "the sorter must only contain integers, not {dtype}");
    ensure!(sorter.size() == len, Value, "the sorter must have {len} elements, not shape {shape}");
    Ok(())
}

/// Some or all of a sorter, as `int64`.
fn checked_positions(sorter: &Operand, len: usize) -> Result<OwnedOperand> {
    let sorter = to_int64(sorter)?;
    check_positions(sorter.as_slice()?, len).map(|()| sorter)
}

fn check_positions(positions: &[i64], len: usize) -> Result<()> {
    for &position in positions {
        let inside = (position as u64) < len as u64;
        ensure!(inside, Value, "sorter index {position} is out of range for {len} elements");
    }
    Ok(())
}

/// How a record compares with a value. The pairs are as for [`ties`].
#[inline(always)]
fn order(pairs: &[(Column<'_>, Column<'_>)], record: usize, value: usize) -> Ordering {
    let mut orders = pairs.iter().map(|(own, wanted)| own.rank(record).cmp(&wanted.rank(value)));
    orders.find(|order| order.is_ne()).unwrap_or(Ordering::Equal)
}

/// The start and the end of the places that tie with a value, within a range. Each pair is a
/// column of words of the sorted records, and that of the values.
#[inline]
fn ties(
    pairs: &[(Column<'_>, Column<'_>)],
    core::ops::Range { mut start, mut end }: core::ops::Range<usize>,
    record: impl Fn(usize) -> usize,
    value: usize,
) -> [usize; 2] {
    for (sorted, values) in pairs {
        let (wanted, rank) = (values.rank(value), |place| sorted.rank(record(place)));
        let first_above = |from: usize, bound: i64| {
            let mut place = [from as i64];
            descend(end - from, &mut place, &[bound], |place, bound| rank(place) <= bound);
            place[0] as usize
        };
        if start < end && rank(start) < wanted {
            start = first_above(start + 1, wanted - 1);
        }
        if start == end || rank(start) != wanted {
            return [start; 2];
        }
        if rank(end - 1) != wanted {
            end =
                if rank(start + 1) == wanted { first_above(start + 1, wanted) } else { start + 1 };
        }
    }
    [start, end]
}

/// The number of leading places, of `len`, that `is_before` holds for.
pub(crate) fn bisect(len: usize, is_before: impl Fn(usize) -> Result<bool>) -> Result<usize> {
    let (mut start, mut end) = (0, len);
    while start < end {
        let middle = start.midpoint(end);
        if is_before(middle)? { start = middle + 1 } else { end = middle }
    }
    Ok(start)
}

/// Searches `len` ranks, at least one, for `values` cast to a dtype of single words.
fn by_ranks(
    len: usize,
    ranks: &Ranks<'_, impl Fn(usize) -> usize + Sync>,
    (values, dtype): (&Operand, &DType),
    side: Side,
    result: &mut Operand,
) -> Result<()> {
    let table = (dtype.itemsize() == 1 && values.size() > BYTES).then(|| {
        let (mut places, bytes) =
            ([0; BYTES], core::array::from_fn::<_, BYTES, _>(|byte| (byte as i64) << 56));
        ranks.find(&mut places, &bytes, side).map(|()| places)
    });
    let table = table.transpose()?;
    let each_group = |values: &Operand, places: &mut Operand| {
        let values = Words::of(values).expect("the values have the dtype that is searched");
        if let Some(table) = &table {
            let look_up = |place: &mut i64, rank| *place = table[usize::from((rank >> 56) as u8)];
            values.each_rank(0, places.as_slice_mut()?, look_up);
            return Ok(());
        }
        let mut bounds = [0; INTERLEAVED];
        for (index, places) in places.as_slice_mut()?.chunks_mut(INTERLEAVED).enumerate() {
            let bounds = &mut bounds[..places.len()];
            values.fill(index * INTERLEAVED, bounds, false);
            ranks.find(places, bounds, side)?;
        }
        Ok(())
    };
    if values.size() <= INTERLEAVED {
        let values = Dense::cast(values.view(), dtype)?;
        return each_group(&values, result);
    }
    let job = Job::new().read_as(values, dtype.clone()).write(result).casting(Casting::Unsafe);
    job.cost((len.ilog2() + 2) as f32).elements(|batch| each_group(batch.input(0), batch.output(0)))
}
