//! The one dispatcher: from the classes of the operands to a loop.

mod cache;
mod search;

use alloc::boxed::Box;
use alloc::vec::Vec;

pub(crate) use cache::Cache;
use strida_dtype::{Class, DType, Result, epoch};
use strida_iter::raw::OneBlock;
use strida_kernel::{KernelKind, Key, Loop, Op, Registered, find, find_in};
use strida_platform::OnceCell;

use crate::reduce::BlockReducer;
use crate::ufunc::KernelRef;
use crate::{Resolution, Ufunc};

/// The dispatcher's answer for one tuple of classes.
pub(crate) struct Dispatch {
    key: Classes,
    epoch: u64,
    pub(crate) kernel: KernelRef<Loop>,
    /// The loop's dtypes, if they are the same for every call.
    pub(crate) dtypes: Option<Vec<DType>>,
    pub(crate) resolution: Resolution,
    /// The most elements of a call that is one block: 0 unless the loop is elementwise.
    pub(crate) block_limit: usize,
    /// Under the key of one class taken twice: how an array of that class is reduced as one block.
    pub(crate) block_reducer: OnceCell<Option<BlockReducer>>,
}

impl Dispatch {
    /// A kernel of `op` that does what repeating this loop on `dtype` would. If the loop has
    /// replaced a backend's, that backend's kernels no longer speak for it, unless it is their twin.
    pub(crate) fn companion<K: KernelKind>(
        &self,
        op: Option<Op>,
        dtype: &DType,
    ) -> Option<&'static Registered<K>> {
        let (op, classes) = (op.filter(|_| dtype.is_plain())?, [dtype.class()]);
        let key = Key::Classes(&classes);
        let (best, twins) = (find::<K>(op, key)?, self.kernel.twins());
        if best.backend().priority() >= self.kernel.backend().priority()
            || twins.contains(&best.backend())
        {
            return Some(best);
        }
        twins.iter().filter(|twin| twin.is_enabled()).find_map(|&twin| find_in::<K>(twin, op, key))
    }
}

/// The class of each input, followed by the classes that an explicit signature asks for, if any.
type Classes = Box<[Option<Class>]>;

impl Ufunc {
    /// The loop for `key`, and whether it came from the cache.
    #[inline(always)]
    pub(crate) fn dispatch(&self, key: &[Option<Class>]) -> Result<(&Dispatch, bool)> {
        match self.cache.recent(key, epoch()) {
            Some(hit) => Ok((hit, true)),
            None => self.dispatch_slowly(key),
        }
    }

    /// As [`dispatch`](Self::dispatch), by the inputs alone, for a caller that leaves errors to be found
    /// again later.
    #[inline(always)]
    pub(crate) fn try_dispatch(&self, key: &[Option<Class>]) -> Option<&Dispatch> {
        #[cold]
        fn slowly<'a>(ufunc: &'a Ufunc, key: &[Option<Class>]) -> Option<&'a Dispatch> {
            (key.len() == ufunc.nin())
                .then(|| ufunc.dispatch_slowly(key).ok())
                .flatten()
                .map(|(dispatch, _)| dispatch)
        }
        self.cache.recent(key, epoch()).or_else(|| slowly(self, key))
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
        let (dtypes, block_reducer) = (kernel.fixed_dtypes(), OnceCell::new());
        let is_simple = kernel.core_signature().is_none();
        let block_limit = if is_simple { OneBlock::limit(kernel.cost()) } else { 0 };
        let dispatch = Dispatch {
            key: key.into(),
            epoch,
            dtypes,
            kernel,
            resolution,
            block_limit,
            block_reducer,
        };
        Ok((self.cache.insert(store, dispatch), false))
    }
}
