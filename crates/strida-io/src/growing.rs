//! An array whose length is known only once its last element has been read.

use strida_dtype::{Casting, DType, ItemMut, Result, err};
use strida_layout::{Layout, Order, Slice};
use strida_memory::{OwnedOperand, Transform};

const WORD: usize = size_of::<u128>();
/// The words that are cleared ahead of the elements, so that adding a short row clears none.
const AHEAD: usize = 64;

/// Elements in a row. New ones are zero bytes, or the default value of a dtype that owns resources.
pub(crate) struct Growing {
    dtype: DType,
    len: usize,
    store: Store,
}

enum Store {
    /// Allocators grow a large block by moving its pages, so the array is never there twice.
    Plain(Vec<u128>),
    #[cfg_attr(not(feature = "text"), allow(dead_code))]
    Owning(OwnedOperand),
}

impl Growing {
    /// No elements yet. `dtype` is not a sub-array.
    pub(crate) fn new(dtype: DType) -> Result<Self> {
        let store = match dtype.is_plain() {
            true => Store::Plain(Vec::new()),
            false => Store::Owning(OwnedOperand::zeroed(&[0], dtype.clone(), Order::C)?),
        };
        Ok(Self { dtype, len: 0, store })
    }

    pub(crate) fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub(crate) fn extend(&mut self, count: usize) -> Result<()> {
        let len = self.len.saturating_add(count);
        let bytes = len.saturating_mul(self.dtype.itemsize());
        if !matches!(&self.store, Store::Plain(words) if bytes <= words.len() * WORD) {
            self.make_room(len)?;
        }
        self.len = len;
        Ok(())
    }

    fn make_room(&mut self, len: usize) -> Result<()> {
        match &mut self.store {
            Store::Plain(words) => resize(words, len.saturating_mul(self.dtype.itemsize()))?,
            Store::Owning(old) if old.size() < len => {
                let room = [len.saturating_add(len / 2)];
                let mut new = OwnedOperand::zeroed(&room, self.dtype.clone(), Order::C)?;
                let mut start = new.view_mut().transform(&first(old.size()))?;
                strida_iter::copy(&mut start, old, Casting::No)?;
                *old = new;
            }
            Store::Owning(_) => {}
        }
        Ok(())
    }

    /// The bytes of all elements, if they are plain.
    #[inline]
    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        match &mut self.store {
            Store::Plain(words) => {
                &mut bytemuck::cast_slice_mut(words)[..self.len * self.dtype.itemsize()]
            }
            Store::Owning(_) => &mut [],
        }
    }

    /// The first elements, as an array of `shape`.
    pub(crate) fn finish(self, shape: &[usize]) -> Result<OwnedOperand> {
        let layout = Layout::contiguous(shape, self.dtype.itemsize(), Order::C)?;
        match self.store {
            Store::Plain(mut words) => {
                words.truncate((layout.size() * self.dtype.itemsize()).div_ceil(WORD));
                words.shrink_to_fit();
                OwnedOperand::from_words(words, layout, self.dtype)
            }
            Store::Owning(all) => {
                strida_iter::duplicate(&all.view().transform(&first(layout.size()))?, Order::C)?
                    .transform(&Transform::Reshape(shape, Order::C))
            }
        }
    }
}

#[cfg_attr(not(feature = "text"), allow(dead_code))]
impl Growing {
    pub(crate) fn dtype(&self) -> &DType {
        &self.dtype
    }

    pub(crate) fn item_mut(&mut self, index: usize) -> Result<ItemMut<'_>> {
        let size = self.dtype.itemsize();
        match &mut self.store {
            Store::Plain(words) => {
                let bytes = &mut bytemuck::cast_slice_mut(words)[index * size..][..size];
                ItemMut::from_bytes(bytes, &self.dtype)
            }
            Store::Owning(all) => all.item_mut(&[index]),
        }
    }

    /// Adds plain elements, which are not of size zero.
    pub(crate) fn push_bytes(&mut self, items: &[u8]) -> Result<()> {
        let start = self.bytes_mut().len();
        self.extend(items.len() / self.dtype.itemsize())?;
        self.bytes_mut()[start..].copy_from_slice(items);
        Ok(())
    }

    /// `len` bytes at `offset` in an element, if it is plain.
    #[inline]
    pub(crate) fn part_bytes(
        &mut self,
        index: usize,
        offset: usize,
        len: usize,
    ) -> Option<&mut [u8]> {
        let start = index * self.dtype.itemsize() + offset;
        self.bytes_mut().get_mut(start..start + len)
    }

    /// Sees the bytes of each element as another plain dtype, cut short or padded with zeros.
    pub(crate) fn retype(&mut self, dtype: DType) -> Result<()> {
        let (old, new) = (self.dtype.itemsize(), dtype.itemsize());
        if let Store::Plain(words) = &mut self.store {
            resize(words, self.len.saturating_mul(old.max(new)))?;
            let bytes: &mut [u8] = bytemuck::cast_slice_mut(words);
            // Elements move in the order in which none is overwritten before its turn.
            for turn in 0..self.len {
                let index = if new > old { self.len - 1 - turn } else { turn };
                bytes.copy_within(index * old..index * old + old.min(new), index * new);
                bytes[index * new..][old.min(new)..new].fill(0);
            }
            bytes[self.len * new..].fill(0);
        }
        self.dtype = dtype;
        Ok(())
    }
}

fn first(len: usize) -> Transform<'static> {
    Transform::SliceAxis(0, Slice::new(None, Some(len as isize), 1))
}

/// Makes `words` hold at least `bytes` bytes, with an eighth to spare whenever it has to move.
fn resize(words: &mut Vec<u128>, bytes: usize) -> Result<()> {
    let len = (bytes.div_ceil(WORD) + AHEAD).max(words.len());
    if len > words.capacity() {
        let refused = |_| err!(OutOfMemory, "cannot allocate {bytes} bytes");
        words.try_reserve_exact(len - words.len() + len / 8).map_err(refused)?;
    }
    words.resize(len, 0);
    Ok(())
}
