//! The one dispatcher: from the classes of the operands to a loop.

mod cache;
mod search;

pub(crate) use cache::Cache;
use smallvec::SmallVec;
use strida_dtype::{Class, DType, Result, epoch};
use strida_kernel::Loop;

use crate::ufunc::Held;
use crate::{Resolution, Ufunc};

/// The dispatcher's answer for one tuple of classes.
pub(crate) struct Dispatch {
    key: Key,
    epoch: u64,
    pub(crate) kernel: Held<Loop>,
    /// The loop's dtypes, if they are the same for every call.
    pub(crate) dtypes: Option<Vec<DType>>,
    pub(crate) resolution: Resolution,
}

/// The class of each input, followed by the classes that an explicit signature asks for, if any.
type Key = SmallVec<[Option<Class>; 6]>;

impl Ufunc {
    /// The loop for `key`, and whether it came from the cache.
    #[inline]
    pub(crate) fn dispatch(&self, key: &[Option<Class>]) -> Result<(&Dispatch, bool)> {
        match self.cache.recent(key, epoch()) {
            Some(hit) => Ok((hit, true)),
            None => self.dispatch_slowly(key),
        }
    }

    #[inline(never)]
    fn dispatch_slowly(&self, key: &[Option<Class>]) -> Result<(&Dispatch, bool)> {
        let store = self.cache.open();
        // Read before the search: a registration during it then leaves the entry stale, not wrong.
        let epoch = epoch();
        if let Some(hit) = self.cache.get(store, key, epoch) {
            return Ok((hit, true));
        }
        let (inputs, signature) = key.split_at(self.nin());
        let inputs: Vec<Class> = inputs.iter().flatten().copied().collect();
        let (kernel, resolution) = search::find_loop(self, &inputs, signature)?;
        let dispatch =
            Dispatch { key: key.into(), epoch, dtypes: kernel.fixed_dtypes(), kernel, resolution };
        Ok((self.cache.insert(store, dispatch), false))
    }
}
