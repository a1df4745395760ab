//! The one dispatcher: from the classes of the operands to a loop.

mod cache;
mod search;

pub(crate) use cache::Cache;
use smallvec::SmallVec;
use strida_dtype::{Class, DType, Result, epoch};
use strida_iter::threads::SPLIT_FROM;
use strida_kernel::{KernelKind, Loop, Op, Registered, find};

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
    /// The key under which [`Ufunc::shortcut`] finds this entry, and the most elements that it then
    /// serves; 0 if it serves none.
    shortcut: (ShortKey, usize),
}

/// For each of at most two inputs, the address of its dtype or, for a bare number, of its class.
type ShortKey = [usize; 2];

/// A loop of one output that runs on its inputs' own dtypes.
#[derive(Clone, Copy)]
pub(crate) struct Shortcut<'a> {
    pub(crate) kernel: &'a Loop,
    pub(crate) dtypes: &'a [DType],
}

/// Larger outputs go to the planner, which may write them around the cache.
const MOST_ELEMENTS: usize = 1 << 18;

fn shortcut_of(key: &[Option<Class>], kernel: &Loop) -> Option<(ShortKey, usize)> {
    let simple = key.len() <= 2 && kernel.classes().len() == key.len() + 1 && !kernel.prepares();
    let simple = simple && kernel.core_signature().is_none();
    let mut short = [0; 2];
    for ((part, given), dtype) in
        short.iter_mut().zip(key).zip(kernel.fixed_dtypes().filter(|_| simple)?)
    {
        let given = (*given)?;
        *part = if given.is_weak() {
            given.address()
        } else {
            (dtype.class() == given).then(|| dtype.address())?
        };
    }
    Some((short, MOST_ELEMENTS.min((SPLIT_FROM / kernel.cost()) as usize)))
}

impl Dispatch {
    /// A kernel of `op` that does what repeating this loop on `dtype` would. If the loop has
    /// replaced a backend's, that backend's kernels no longer speak for it, unless it is a vector
    /// backend's twin of a portable loop.
    pub(crate) fn companion<K: KernelKind>(
        &self,
        op: Option<Op>,
        dtype: &DType,
    ) -> Option<&'static Registered<K>> {
        let classes = [dtype.class()];
        let kernel =
            find::<K>(op.filter(|_| dtype.is_plain())?, strida_kernel::Key::Classes(&classes))?;
        let speaks = kernel.backend().priority() >= self.kernel.backend().priority();
        (speaks || self.kernel.twin() == Some(kernel.backend())).then_some(kernel)
    }
}

/// The class of each input, followed by the classes that an explicit signature asks for, if any.
type Key = SmallVec<[Option<Class>; 6]>;

impl Ufunc {
    /// The loop for a call of `size` elements, if one like it has been dispatched and needs no plan.
    #[inline(always)]
    pub(crate) fn shortcut(&self, key: ShortKey, size: usize) -> Option<Shortcut<'_>> {
        let entry = self.cache.by_dtypes(key)?;
        let (own, most) = entry.shortcut;
        let serves = (own[0] == key[0])
            & (own[1] == key[1])
            & (entry.epoch == epoch())
            & (size.wrapping_sub(1) < most);
        Some(Shortcut {
            kernel: &entry.kernel,
            dtypes: entry.dtypes.as_deref().filter(|_| serves)?,
        })
    }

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
        let (dtypes, shortcut) =
            (kernel.fixed_dtypes(), shortcut_of(key, &kernel).unwrap_or_default());
        let dispatch = Dispatch { key: key.into(), epoch, dtypes, kernel, resolution, shortcut };
        Ok((self.cache.insert(store, dispatch), false))
    }
}
