//! An interpreter's working memory. A thread keeps its last, since allocating takes as long as a
//! pass over a thousand elements.

use core::cell::Cell;

use strida_dtype::{DType, Result};
use strida_iter::raw::Scratch;
use strida_platform::thread_cache;

/// Larger room is freed after its pass.
const MOST_KEPT: usize = 128 << 10;

thread_cache! {
    static KEPT: Cell<Option<(Scratch, usize)>> = const { Cell::new(None) };
}

/// Uninitialised bytes that start on a cache line, and their number.
#[derive(Default)]
pub(crate) struct Room(Option<(Scratch, usize)>);

impl Room {
    #[inline]
    pub(crate) fn new(bytes: usize) -> Result<Self> {
        let kept = KEPT.try_with(Cell::take).ok().flatten().filter(|kept| kept.1 >= bytes);
        let fresh = || Scratch::new(&DType::of::<u8>(), bytes).map(|scratch| (scratch, bytes));
        let room = kept.map_or_else(fresh, Ok)?;
        assert!(room.0.as_ptr().addr().is_multiple_of(64), "so large a buffer starts on a line");
        Ok(Self(Some(room)))
    }

    #[inline]
    pub(crate) fn as_ptr(&self) -> *mut u8 {
        self.0.as_ref().map_or(core::ptr::null_mut(), |room| room.0.as_ptr())
    }
}

impl Drop for Room {
    fn drop(&mut self) {
        if let Some(room) = self.0.take().filter(|room| room.1 <= MOST_KEPT) {
            _ = KEPT.try_with(|kept| kept.set(Some(room)));
        }
    }
}
