//! The string that an algorithm builds for one element.

use strida_array::Result;
use strida_array::dtype::err;

use crate::text::Text;

/// No string may have more units than this.
const LONGEST: usize = isize::MAX as usize / 8;

/// Keeps as many units as there is room for, and counts all of them. With no room it only measures.
///
/// Pushing never fails: [`finish`](Self::finish) reports what went wrong. With unlimited room, a
/// buffer of `str` holds valid UTF-8, since only whole strings and characters can be pushed.
pub(crate) struct Scratch<T: Text + ?Sized> {
    /// The first `kept` are the string's, and the rest are spare.
    units: Vec<T::Unit>,
    kept: usize,
    room: usize,
    len: usize,
    is_missing: bool,
}

impl<T: Text + ?Sized> Scratch<T> {
    pub(crate) fn with_room(room: usize) -> Self {
        Self { units: Vec::new(), kept: 0, room, len: 0, is_missing: false }
    }

    #[inline]
    pub(crate) fn push(&mut self, text: &T) {
        self.push_units(text.units());
    }

    #[inline]
    pub(crate) fn push_code(&mut self, code: u32) {
        let mut units = [0.into(); 4];
        match T::encode(code, &mut units) {
            1 => self.push_units(&units[..1]),
            count => self.push_units(&units[..count]),
        }
    }

    #[inline(always)]
    fn push_units(&mut self, units: &[T::Unit]) {
        self.len = self.len.saturating_add(units.len());
        if self.room > 0 {
            let target = self.extend(units.len());
            copy_short(target, &units[..target.len()]);
        }
    }

    /// Keeps up to `count` more units, as room and memory allow, and lends them to be filled.
    #[inline(always)]
    fn extend(&mut self, count: usize) -> &mut [T::Unit] {
        let start = self.kept;
        self.kept = match count <= self.units.len() - start {
            true => start + count,
            false => self.grow(count),
        };
        &mut self.units[start..self.kept]
    }

    /// Where the kept units end once `count` more have been added.
    #[cold]
    fn grow(&mut self, count: usize) -> usize {
        let end = self.kept.saturating_add(count).min(self.room);
        if self.len > LONGEST || self.units.try_reserve(end - self.units.len()).is_err() {
            return self.kept;
        }
        self.units.resize(end, 0.into());
        end
    }

    /// Pushes `text` so many times.
    #[inline(always)]
    pub(crate) fn repeat(&mut self, text: &T, times: usize) {
        self.repeat_units(text.units(), times);
    }

    /// Pushes `text` with `fill` so many times on either side.
    #[inline(always)]
    pub(crate) fn push_padded(&mut self, text: &T, fill: &T, [left, right]: [usize; 2]) {
        if fill.size() != 1 {
            self.repeat(fill, left);
            self.push(text);
            return self.repeat(fill, right);
        }
        // The length of the whole varies less than its parts, so filling it mispredicts less.
        let start = self.kept.saturating_add(left);
        self.repeat(fill, left.saturating_add(right).saturating_add(text.size()));
        if let Some(target) = self.units[..self.kept].get_mut(start..) {
            copy_short(target, &text.units()[..text.size().min(target.len())]);
        }
    }

    /// Pushes an ASCII character so many times.
    #[inline(always)]
    pub(crate) fn repeat_ascii(&mut self, byte: u8, times: usize) {
        self.repeat_units(&[(byte & 0x7f).into()], times);
    }

    #[inline(always)]
    fn repeat_units(&mut self, units: &[T::Unit], times: usize) {
        let more = units.len().saturating_mul(times);
        self.len = self.len.saturating_add(more);
        if self.room == 0 {
            return;
        }
        let target = self.extend(more);
        if let [unit] = *units {
            return match target.len() {
                len @ ..=16 => copy_short(target, &[unit; 16][..len]),
                _ => target.fill(unit),
            };
        }
        let mut done = units.len().min(target.len());
        copy_short(target, &units[..done]);
        // Each round doubles what is there.
        while done < target.len() {
            let count = done.min(target.len() - done);
            let (written, rest) = target.split_at_mut(done);
            copy_short(rest, &written[..count]);
            done += count;
        }
    }

    pub(crate) fn set_missing(&mut self) {
        self.is_missing = true;
    }

    /// Gives `take` the units that were kept, unless the string is missing, and the number of all.
    /// The buffer is then empty again.
    #[inline(always)]
    pub(crate) fn finish(
        &mut self,
        take: impl FnOnce(Option<&[T::Unit]>, usize) -> Result<()>,
    ) -> Result<()> {
        if self.len > LONGEST || self.kept != self.len.min(self.room) {
            return Err(too_long(self.len));
        }
        take((!self.is_missing).then_some(&self.units[..self.kept]), self.len)?;
        (self.kept, self.len, self.is_missing) = (0, 0, false);
        Ok(())
    }
}

/// `copy_from_slice`, with no branch among the lengths of most words: `memcpy` would mispredict them.
#[inline(always)]
pub(crate) fn copy_short<U: Copy>(target: &mut [U], source: &[U]) {
    let len = source.len();
    let target = &mut target[..len];
    match len {
        0 => {}
        1..4 => [0, len / 2, len - 1].into_iter().for_each(|at| target[at] = source[at]),
        // Four pieces that overlap cover any of these lengths.
        4..=16 => {
            for at in [0, 4.min(len - 4), 8.min(len - 4), len - 4] {
                target[at..at + 4].copy_from_slice(&source[at..at + 4]);
            }
        }
        _ => target.copy_from_slice(source),
    }
}

#[cold]
fn too_long(len: usize) -> strida_array::Error {
    match len > LONGEST {
        true => err!(Overflow, "the new string is too long"),
        false => err!(OutOfMemory, "cannot allocate a string of length {len}"),
    }
}
