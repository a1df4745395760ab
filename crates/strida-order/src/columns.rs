//! What records are ordered by: columns of words, or of elements that only their dtype can compare.
//!
//! A *record* here is what is sorted as a whole: an element, or for `unique` along an axis a slice.
//! Its dtype is taken apart once into columns, from the most significant on. A number is one word, a
//! string a series of words, and a structure the columns of its fields. A complex number has two more
//! columns in front, which say whether each part is NaN.
//!
//! The *rank* of a word is an `i64` with the same order, so that one algorithm serves every word.

use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Ordering;

use strida_dtype::{Complex, DType, Element, Item, Kind, LongDouble, Result, ensure, err};
use strida_kernel::{Key, Op, SortKey, find};
use strida_memory::Operand;
use strida_platform::HAS_STD;

/// The key of `dtype`, if it is plain and a whole number of words.
pub(crate) fn sort_key(dtype: &DType) -> Option<SortKey> {
    let key = **find::<SortKey>(Op::ONLY, Key::Classes(&[dtype.class()]))?;
    (dtype.is_plain() && dtype.itemsize().is_multiple_of(key.size())).then_some(key)
}

/// The key of `dtype`, if an element is one word.
pub(crate) fn word_key(dtype: &DType) -> Option<SortKey> {
    sort_key(dtype).filter(|key| key.size() == dtype.itemsize())
}

/// The least and the greatest of `ranks`.
#[inline]
pub(crate) fn extremes_of(ranks: impl Iterator<Item = i64>) -> (i64, i64) {
    ranks
        .fold((i64::MAX, i64::MIN), |(least, greatest), rank| (least.min(rank), greatest.max(rank)))
}

// Before AVX2, x86-64 cannot compare vectors of ranks.
#[cfg_attr(feature = "std", multiversion::multiversion(targets("x86_64+avx2")))]
fn fill_ranks(words: Words<'_>, first: usize, ranks: &mut [i64]) -> (i64, i64) {
    let (mut least, mut greatest) = extremes_of(core::iter::empty());
    words.each_rank(first, ranks, |slot, rank| {
        (*slot, least, greatest) = (rank, least.min(rank), greatest.max(rank));
    });
    (least, greatest)
}

#[cfg_attr(feature = "std", multiversion::multiversion(targets("x86_64+avx2")))]
fn any_missing(words: Words<'_>, records: usize) -> bool {
    let mut found = false;
    words.each_rank(0, &mut alloc::vec![(); records], |(), rank| found |= words.is_missing(rank));
    found
}

/// One word of each record.
#[derive(Clone, Copy)]
pub(crate) struct Words<'a> {
    bytes: &'a [u8],
    step: usize,
    key: SortKey,
    swapped: bool,
}

impl<'a> Words<'a> {
    /// The elements of a dense `array` that is not empty, if each is one word.
    pub(crate) fn of(array: &'a Operand) -> Option<Self> {
        let (key, bytes) = (word_key(array.dtype())?, array.as_bytes().ok()?);
        Some(Self { bytes, step: key.size(), key, swapped: array.dtype().is_swapped() })
    }

    /// An integer in the order of the words, which is the same for those that tie.
    #[inline(always)]
    pub(crate) fn rank(&self, record: usize) -> i64 {
        let bytes = &self.bytes[record * self.step..];
        match self.key.size() {
            8 => self.rank_of::<8>(bytes),
            4 => self.rank_of::<4>(bytes),
            2 => self.rank_of::<2>(bytes),
            _ => self.rank_of::<1>(bytes),
        }
    }

    /// Replaces each of `records` with its rank.
    pub(crate) fn look_up(self, records: &mut [i64]) {
        match self.key.size() {
            8 => self.look_up_sized::<8>(records),
            4 => self.look_up_sized::<4>(records),
            2 => self.look_up_sized::<2>(records),
            _ => self.look_up_sized::<1>(records),
        }
    }

    #[inline(always)]
    fn look_up_sized<const N: usize>(self, records: &mut [i64]) {
        for slot in records {
            *slot = self.rank_of::<N>(&self.bytes[*slot as usize * self.step..]);
        }
    }

    #[inline(always)]
    pub(crate) fn prefetch(&self, record: usize) {
        strida_kernel::cache::prefetch_near(self.bytes.as_ptr().wrapping_add(record * self.step));
    }

    /// Gives `visit` each of `slots`, with the ranks from record `first` on.
    #[inline(always)]
    pub(crate) fn each_rank<T>(
        self,
        first: usize,
        slots: &mut [T],
        visit: impl FnMut(&mut T, i64),
    ) {
        // After the last record, the offset of a word that is not its first lies beyond the bytes.
        let words = Self { bytes: self.bytes.get(first * self.step..).unwrap_or(&[]), ..self };
        match self.key.size() {
            8 => words.each_sized::<8, T>(slots, visit),
            4 => words.each_sized::<4, T>(slots, visit),
            2 => words.each_sized::<2, T>(slots, visit),
            _ => words.each_sized::<1, T>(slots, visit),
        }
    }

    #[inline(always)]
    fn each_sized<const N: usize, T>(self, slots: &mut [T], mut visit: impl FnMut(&mut T, i64)) {
        let (native, is_native) = (Self { swapped: false, ..self }, !self.swapped || N == 1);
        // The parts of complex numbers, in a form that vectorises. A last part may have no pair.
        if HAS_STD && N >= 4 && self.step == 2 * N && is_native {
            let (pairs, last) = self.bytes.as_chunks::<N>().0.as_chunks::<2>();
            let (paired, rest) = slots.split_at_mut(pairs.len().min(slots.len()));
            for (slot, [word, _]) in paired.iter_mut().zip(pairs) {
                visit(slot, native.rank_of::<N>(word));
            }
            let rest = rest.iter_mut().zip(last);
            return rest.for_each(|(slot, word)| visit(slot, native.rank_of::<N>(word)));
        }
        if self.step != N || !is_native {
            let words = self.bytes.chunks(self.step);
            return slots
                .iter_mut()
                .zip(words)
                .for_each(|(slot, at)| visit(slot, self.rank_of::<N>(at)));
        }
        // For adjacent native words, this form has no bounds checks and vectorises.
        let words = &self.bytes.as_chunks::<N>().0[..slots.len()];
        let pairs = slots.iter_mut().zip(words);
        match self.key.only_offset() {
            Some(offset) => pairs
                .for_each(|(slot, word)| visit(slot, native.word::<N>(word).wrapping_add(offset))),
            None => pairs.for_each(|(slot, word)| visit(slot, native.rank_of::<N>(word))),
        }
    }

    /// Fills `ranks` from record `first` on, and gives the least and the greatest.
    pub(crate) fn fill(self, first: usize, ranks: &mut [i64], descending: bool) -> (i64, i64) {
        let extremes = fill_ranks(self, first, ranks);
        if !descending {
            return extremes;
        }
        ranks.iter_mut().for_each(|rank| *rank = self.reversed(*rank));
        extremes_of(ranks.iter().copied())
    }

    /// The rank of the word that `bytes` start with.
    #[inline(always)]
    fn rank_of<const N: usize>(&self, bytes: &[u8]) -> i64 {
        self.key.rank(self.word::<N>(bytes))
    }

    /// The word that `bytes` start with, in the top bits.
    #[inline(always)]
    fn word<const N: usize>(&self, bytes: &[u8]) -> i64 {
        let mut padded = [0; 8];
        padded[..N].copy_from_slice(&bytes[..N]);
        if self.swapped != cfg!(target_endian = "little") {
            i64::from_le_bytes(padded) << (64 - 8 * N)
        } else {
            i64::from_be_bytes(padded)
        }
    }

    #[inline(always)]
    pub(crate) fn is_missing(&self, rank: i64) -> bool {
        rank > self.key.last()
    }

    /// Whether any of the records has a missing value among `count` words from this one on.
    fn has_missing(self, records: usize, count: usize) -> bool {
        match self.step == count * self.key.size() {
            true => any_missing(Self { step: self.key.size(), ..self }, records * count),
            false => (0..count).any(|part| any_missing(self.shifted(part), records)),
        }
    }

    /// The rank in descending order, in which missing values still come last.
    #[inline(always)]
    pub(crate) fn reversed(&self, rank: i64) -> i64 {
        if self.is_missing(rank) { rank } else { self.key.last().wrapping_sub(rank) ^ i64::MIN }
    }

    /// The number of low bits that are zero in every rank.
    pub(crate) fn spare_bits(&self) -> u32 {
        64 - 8 * self.key.size() as u32
    }

    /// This word and those after it in a record, if they have four bytes and this machine's order.
    #[inline(always)]
    fn codes(&self, record: usize, count: usize) -> impl Iterator<Item = u32> {
        self.bytes[record * self.step..].as_chunks().0[..count]
            .iter()
            .copied()
            .map(u32::from_ne_bytes)
    }

    /// The last word of each `count` records, of which there are at least that many.
    pub(crate) fn last_of_each(self, count: usize) -> Self {
        Self { bytes: &self.bytes[(count - 1) * self.step..], step: count * self.step, ..self }
    }

    /// The word that is `count` further on in each record.
    fn shifted(self, count: usize) -> Self {
        Self { bytes: &self.bytes[count * self.key.size()..], ..self }
    }
}

/// Several adjacent characters of each record, packed into one rank.
#[derive(Clone, Copy)]
pub(crate) struct Characters<'a> {
    /// The first of them.
    words: Words<'a>,
    count: usize,
    /// The bits that the greatest character of all takes.
    bits: u32,
}

impl Characters<'_> {
    #[inline(always)]
    pub(crate) fn rank(&self, record: usize) -> i64 {
        let codes = self.words.codes(record, self.count);
        codes.fold(0, |rank, code| rank << self.bits | i64::from(code))
    }
}

/// One element of each record.
#[derive(Clone, Copy)]
pub(crate) enum Items<'a> {
    Plain {
        bytes: &'a [u8],
        step: usize,
        dtype: &'a DType,
    },
    /// Whole elements, or one field of each.
    Owning {
        flat: &'a Operand,
        step: usize,
        first: usize,
        field: Option<usize>,
    },
}

impl<'a> Items<'a> {
    pub(crate) fn get(self, record: usize) -> Result<Item<'a>> {
        match self {
            Self::Plain { bytes, step, dtype } => {
                Item::from_bytes(&bytes[record * step..][..dtype.itemsize()], dtype)
            }
            Self::Owning { flat, step, first, field } => {
                let whole = flat.item(&[record * step + first])?;
                Ok(field.and_then(|index| whole.part(index)).unwrap_or(whole))
            }
        }
    }

    /// The order of two records. Missing values come last in either direction.
    pub(crate) fn compare(self, a: usize, b: usize, descending: bool) -> Result<Ordering> {
        let (a, b) = (self.get(a)?, self.get(b)?);
        if descending && missing_parts(a) == missing_parts(b) { b.compare(a) } else { a.compare(b) }
    }
}

/// Whether an element is missing or, for a complex number that has no columns of words, which parts.
fn missing_parts(item: Item<'_>) -> [bool; 2] {
    let is_wide_complex = item.dtype().kind() == Kind::Complex && item.dtype().is_long_double();
    match is_wide_complex.then(|| item.get::<Complex<LongDouble>>()) {
        Some(Ok(z)) => [z.re.is_missing(), z.im.is_missing()],
        _ => [item.is_missing(); 2],
    }
}

/// One step in comparing two records.
#[derive(Clone, Copy)]
pub(crate) enum Column<'a> {
    Words(Words<'a>),
    /// Whether the word is a missing value.
    Missing(Words<'a>),
    Characters(Characters<'a>),
    Items(Items<'a>),
}

impl Column<'_> {
    /// The column that is `count` further on in each record.
    fn shifted(self, count: usize) -> Self {
        match self {
            Self::Words(words) => Self::Words(words.shifted(count)),
            Self::Missing(words) => Self::Missing(words.shifted(count)),
            Self::Characters(own) => {
                Self::Characters(Characters { words: own.words.shifted(count * own.count), ..own })
            }
            Self::Items(Items::Plain { bytes, step, dtype }) => {
                Self::Items(Items::Plain { bytes: &bytes[count * dtype.itemsize()..], step, dtype })
            }
            Self::Items(Items::Owning { flat, step, first, field }) => {
                Self::Items(Items::Owning { flat, step, first: first + count, field })
            }
        }
    }

    /// The order of record `a` of this column and record `b` of a like one.
    fn compare(self, a: usize, other: Self, b: usize) -> Result<Ordering> {
        Ok(match (self, other) {
            (Self::Words(x), Self::Words(y)) => x.rank(a).cmp(&y.rank(b)),
            (Self::Items(x), Self::Items(y)) => x.get(a)?.compare(y.get(b)?)?,
            _ => self.is_missing(a)?.cmp(&other.is_missing(b)?),
        })
    }

    /// An integer in the column's order. Elements have none, and all give 0.
    #[inline(always)]
    pub(crate) fn rank(&self, record: usize) -> i64 {
        match self {
            Self::Words(words) => words.rank(record),
            Self::Missing(words) => words.is_missing(words.rank(record)).into(),
            Self::Characters(characters) => characters.rank(record),
            Self::Items(_) => 0,
        }
    }

    fn is_missing(self, record: usize) -> Result<bool> {
        Ok(match self {
            Self::Words(words) | Self::Missing(words) => words.is_missing(words.rank(record)),
            Self::Characters(_) => false,
            Self::Items(items) => items.get(record)?.is_missing(),
        })
    }
}

/// The place of a column: its series, and its index in that.
pub(crate) type Level = (usize, usize);

/// Columns from the most significant on, as series of like ones that lie side by side.
#[derive(Default)]
pub(crate) struct Columns<'a>(Vec<(Column<'a>, usize)>);

impl<'a> Columns<'a> {
    /// The columns of `flat`, which is dense, has one axis, and has `width` elements to a record.
    pub(crate) fn of(flat: &'a Operand, width: usize) -> Result<Self> {
        let mut columns = Self::default();
        columns.push(flat, width)?;
        Ok(columns)
    }

    /// As [`of`](Self::of), for single elements, with the fields named in `first` before the others.
    pub(crate) fn by_fields(flat: &'a Operand, first: Option<&[String]>) -> Result<Self> {
        let Some(names) = first else { return Self::of(flat, 1) };
        let dtype = flat.dtype();
        let fields = dtype
            .fields()
            .ok_or_else(|| err!(Value, "cannot order by fields, since {dtype} has none"))?;
        let mut rest: Vec<_> = fields.iter().enumerate().collect();
        let mut chosen = Vec::new();
        for name in names {
            ensure!(
                fields.iter().any(|field| field.name() == name),
                Value,
                "unknown field name: {name}"
            );
            let at = rest.iter().position(|(_, field)| field.name() == name);
            chosen
                .push(rest.remove(at.ok_or_else(|| err!(Value, "duplicate field name: {name}"))?));
        }
        let mut columns = Self::default();
        for (index, field) in chosen.into_iter().chain(rest).filter(|_| flat.size() > 0) {
            if dtype.is_plain() {
                let bytes = &flat.as_bytes()?[field.offset()..];
                columns.push_plain(bytes, dtype.itemsize(), field.dtype(), 1)?;
            } else {
                let items = Items::Owning { flat, step: 1, first: 0, field: Some(index) };
                columns.push_series(Column::Items(items), 1)?;
            }
        }
        Ok(columns)
    }

    /// Adds less significant columns, as [`of`](Self::of) makes them.
    pub(crate) fn push(&mut self, flat: &'a Operand, width: usize) -> Result<()> {
        if flat.size() == 0 {
            return Ok(());
        }
        if flat.dtype().is_plain() {
            self.push_plain(flat.as_bytes()?, width * flat.itemsize(), flat.dtype(), width)
        } else {
            self.push_series(
                Column::Items(Items::Owning { flat, step: width, first: 0, field: None }),
                width,
            )
        }
    }

    fn push_plain(
        &mut self,
        bytes: &'a [u8],
        step: usize,
        dtype: &'a DType,
        count: usize,
    ) -> Result<()> {
        let size = dtype.itemsize();
        if size == 0 {
            return Ok(());
        }
        let mut each = (0..count).map(|index| &bytes[index * size..]);
        let words = |bytes, key| Words { bytes, step, key, swapped: dtype.is_swapped() };
        match (sort_key(dtype), dtype.sub_array(), dtype.fields()) {
            (Some(key), ..) if key.is_complex() => each.try_for_each(|bytes| {
                self.push_series(Column::Missing(words(bytes, key)), size / key.size())?;
                self.push_series(Column::Words(words(bytes, key)), size / key.size())
            }),
            (Some(key), ..) if key == SortKey::unsigned(1) => {
                self.push_bytes(bytes, step, count * size)
            }
            (Some(key), ..) => {
                self.push_series(Column::Words(words(bytes, key)), count * size / key.size())
            }
            (_, Some((base, shape)), _) => {
                self.push_plain(bytes, step, base, count * shape.iter().product::<usize>())
            }
            (.., Some(fields)) if dtype.kind() == Kind::Void => each.try_for_each(|bytes| {
                fields.iter().try_for_each(|field| {
                    self.push_plain(&bytes[field.offset()..], step, field.dtype(), 1)
                })
            }),
            _ => self.push_series(Column::Items(Items::Plain { bytes, step, dtype }), count),
        }
    }

    /// Bytes are in the same order as the big-endian integers that they make up.
    fn push_bytes(&mut self, mut bytes: &'a [u8], step: usize, mut count: usize) -> Result<()> {
        for size in [8, 4, 2, 1] {
            let (key, swapped) = (SortKey::unsigned(size), cfg!(target_endian = "little"));
            self.push_series(Column::Words(Words { bytes, step, key, swapped }), count / size)?;
            (bytes, count) = (&bytes[count - count % size..], count % size);
        }
        Ok(())
    }

    fn push_series(&mut self, first: Column<'a>, count: usize) -> Result<()> {
        if count > 0 {
            let full = |_| err!(OutOfMemory, "cannot allocate the list of keys to compare");
            self.0.try_reserve(1).map_err(full)?;
            self.0.push((first, count));
        }
        Ok(())
    }

    /// The same order for `records` records, with as many characters in each column as fit `room`
    /// bits, and no column for missing values if there are none. The columns depend on the values, so
    /// they cannot be compared with another array's.
    pub(crate) fn packed(&self, records: usize, room: u32) -> Result<Self> {
        let mut packed = Self::default();
        for &(column, len) in &self.0 {
            match column {
                Column::Words(words)
                    if len > 1 && words.key == SortKey::unsigned(4) && !words.swapped =>
                {
                    let all = (0..records).flat_map(|record| words.codes(record, len));
                    let bits = all.fold(1, |all, code| all | code).ilog2() + 1;
                    let count = (room / bits).max(1) as usize;
                    let rest = Characters {
                        words: words.shifted(len - len % count),
                        count: len % count,
                        bits,
                    };
                    packed.push_series(
                        Column::Characters(Characters { words, count, bits }),
                        len / count,
                    )?;
                    packed.push_series(Column::Characters(rest), rest.count.min(1))?;
                }
                Column::Missing(words) if !words.has_missing(records, len) => {}
                _ => packed.push_series(column, len)?,
            }
        }
        Ok(packed)
    }

    /// The column at `level`, and the level after it if there is one.
    pub(crate) fn at(&self, (series, index): Level) -> Option<(Column<'a>, Option<Level>)> {
        let &(first, count) = self.0.get(series)?;
        let next = if index + 1 < count { (series, index + 1) } else { (series + 1, 0) };
        Some((first.shifted(index), (next.0 < self.0.len()).then_some(next)))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = Column<'a>> {
        self.0.iter().flat_map(|&(first, count)| (0..count).map(move |index| first.shifted(index)))
    }

    /// The columns of words, if they are all that tells records apart, and are at most `most`.
    pub(crate) fn few_words(&self, most: usize) -> Option<impl Iterator<Item = Words<'a>>> {
        let words = self.iter().filter_map(|column| match column {
            Column::Words(words) => Some(words),
            _ => None,
        });
        let count = self.0.iter().try_fold(0, |count, (column, len)| match column {
            Column::Words(_) => Some(count + len),
            Column::Missing(_) => Some(count),
            _ => None,
        });
        (count? <= most).then_some(words)
    }

    /// Whether no dtype's own comparison is called, so that other threads may do the work.
    pub(crate) fn are_words(&self) -> bool {
        self.0.iter().all(|(column, _)| !matches!(column, Column::Items(_)))
    }

    /// The order of record `a` and record `b` of `other`, whose dtype is the same.
    pub(crate) fn compare(&self, a: usize, other: &Columns<'a>, b: usize) -> Result<Ordering> {
        let mut orders = self.iter().zip(other.iter()).map(|(x, y)| x.compare(a, y, b));
        orders.find(|order| !matches!(order, Ok(Ordering::Equal))).unwrap_or(Ok(Ordering::Equal))
    }

    /// Whether any part of a record is NaN or the like.
    pub(crate) fn has_missing(&self, record: usize) -> Result<bool> {
        let mut parts = self.iter().map(|column| column.is_missing(record));
        parts.find(|missing| !matches!(missing, Ok(false))).unwrap_or(Ok(false))
    }
}
