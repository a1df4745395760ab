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
pub(crate) struct Buffer<T: Text + ?Sized> {
    units: Vec<T::Unit>,
    room: usize,
    len: usize,
    is_missing: bool,
}

impl<T: Text + ?Sized> Buffer<T> {
    pub(crate) fn with_room(room: usize) -> Self {
        Self { units: Vec::new(), room, len: 0, is_missing: false }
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
        let kept =
            if self.len <= self.room { units } else { &units[..units.len().min(self.spare())] };
        if self.units.try_reserve(kept.len()).is_ok() {
            self.units.extend_from_slice(kept);
        }
    }

    /// Pushes `text` so many times.
    pub(crate) fn repeat(&mut self, text: &T, times: usize) {
        self.repeat_units(text.units(), times);
    }

    /// Pushes an ASCII character so many times.
    pub(crate) fn repeat_ascii(&mut self, byte: u8, times: usize) {
        self.repeat_units(&[(byte & 0x7f).into()], times);
    }

    fn repeat_units(&mut self, units: &[T::Unit], times: usize) {
        let more = units.len().saturating_mul(times);
        self.len = self.len.saturating_add(more);
        let (start, kept) = (self.units.len(), more.min(self.spare()));
        if self.len <= LONGEST && self.units.try_reserve(kept).is_ok() {
            self.units.extend_from_slice(&units[..units.len().min(kept)]);
            // Each round doubles what is there.
            while self.units.len() - start < kept {
                let done = self.units.len() - start;
                self.units.extend_from_within(start..start + done.min(kept - done));
            }
        }
    }

    #[inline]
    fn spare(&self) -> usize {
        self.room - self.units.len()
    }

    pub(crate) fn set_missing(&mut self) {
        self.is_missing = true;
    }

    /// Gives `take` the units that were kept, unless the string is missing, and the number of all.
    /// The buffer is then empty again.
    #[inline]
    pub(crate) fn finish(
        &mut self,
        take: impl FnOnce(Option<&[T::Unit]>, usize) -> Result<()>,
    ) -> Result<()> {
        if self.len > LONGEST || self.units.len() != self.len.min(self.room) {
            return Err(too_long(self.len));
        }
        take((!self.is_missing).then_some(&self.units), self.len)?;
        self.units.clear();
        (self.len, self.is_missing) = (0, false);
        Ok(())
    }
}

#[cold]
fn too_long(len: usize) -> strida_array::Error {
    match len > LONGEST {
        true => err!(Overflow, "the new string is too long"),
        false => err!(OutOfMemory, "cannot allocate a string of length {len}"),
    }
}
