//! A ufunc's dispatch cache: a few lock-free slots in front of a concurrent map.
//!
//! Without `std`, the list of entries is searched in place of the map.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::ptr;
use core::sync::atomic::{AtomicPtr, Ordering};

use strida_dtype::Class;
use strida_platform::{Mutex, OnceCell};

use super::Dispatch;

const SLOTS: usize = 32;

pub(crate) struct Cache {
    /// Each is null, or points into `Store::entries`.
    slots: [AtomicPtr<Dispatch>; SLOTS],
    store: OnceCell<Store>,
}

#[derive(Default)]
pub(super) struct Store {
    #[cfg(feature = "std")]
    latest: dashmap::DashMap<super::Classes, Arc<Dispatch>>,
    /// Every entry ever made. A running call may still use a stale one, so none is dropped before
    /// the ufunc is. Only a registration makes entries stale, so there are few.
    entries: Mutex<Vec<Arc<Dispatch>>>,
}

impl Cache {
    pub(crate) const fn new() -> Self {
        Self { slots: [const { AtomicPtr::new(ptr::null_mut()) }; SLOTS], store: OnceCell::new() }
    }

    /// Whether any search has begun.
    pub(crate) fn is_in_use(&self) -> bool {
        self.store.get().is_some()
    }

    pub(super) fn open(&self) -> &Store {
        self.store.get_or_init(Store::default)
    }

    #[inline(always)]
    fn slot(&self, key: &[Option<Class>]) -> &AtomicPtr<Dispatch> {
        let addresses = key.iter().map(|class| class.map_or(1, Class::address));
        let mixed = addresses.fold(0_u64, |hash, address| hash.rotate_left(23) ^ address as u64);
        &self.slots
            [(mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - SLOTS.ilog2())) as usize]
    }

    /// The entry for `key`, if it is in its slot.
    #[inline(always)]
    pub(super) fn recent(&self, key: &[Option<Class>], epoch: u64) -> Option<&Dispatch> {
        // SAFETY: a slot points into `entries`, which lives as long as `self` and never shrinks.
        let entry = unsafe { self.slot(key).load(Ordering::Acquire).as_ref() }?;
        let same =
            entry.key.len() == key.len() && core::iter::zip(key, &*entry.key).all(|(a, b)| a == b);
        (same & (entry.epoch == epoch)).then_some(entry)
    }

    pub(super) fn get(
        &self,
        store: &Store,
        key: &[Option<Class>],
        epoch: u64,
    ) -> Option<&Dispatch> {
        #[cfg(feature = "std")]
        let latest = store.latest.get(key);
        #[cfg(not(feature = "std"))]
        let latest =
            store.entries.with(|all| all.iter().rfind(|entry| *entry.key == *key).cloned());
        latest.filter(|entry| entry.epoch == epoch).map(|entry| self.publish(&entry))
    }

    pub(super) fn insert(&self, store: &Store, dispatch: Dispatch) -> &Dispatch {
        let entry = Arc::new(dispatch);
        store.entries.with(|entries| entries.push(entry.clone()));
        #[cfg(feature = "std")]
        store.latest.insert(entry.key.clone(), entry.clone());
        self.publish(&entry)
    }

    fn publish(&self, entry: &Arc<Dispatch>) -> &Dispatch {
        self.slot(&entry.key).store(Arc::as_ptr(entry).cast_mut(), Ordering::Release);
        // SAFETY: the entry is in `entries`, which lives as long as `self` and never shrinks.
        unsafe { &*Arc::as_ptr(entry) }
    }
}
