//! A ufunc's dispatch cache: a few lock-free slots in front of a concurrent map.

use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use dashmap::DashMap;
use once_cell::sync::OnceCell;
use strida_dtype::Class;

use super::{Dispatch, Key, ShortKey};

const SLOTS: usize = 32;

struct Slots([AtomicPtr<Dispatch>; SLOTS]);

impl Slots {
    const fn new() -> Self {
        Self([const { AtomicPtr::new(ptr::null_mut()) }; SLOTS])
    }

    #[inline(always)]
    fn of(&self, addresses: impl IntoIterator<Item = usize>) -> &AtomicPtr<Dispatch> {
        let mixed = addresses
            .into_iter()
            .fold(0_u64, |hash, address| hash.rotate_left(23) ^ address as u64);
        &self.0[(mixed.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (u64::BITS - SLOTS.ilog2())) as usize]
    }
}

pub(crate) struct Cache {
    /// Each is null, or points into `Store::entries`.
    slots: Slots,
    /// The same, found by dtypes and not by classes, which saves a step.
    shortcuts: Slots,
    store: OnceCell<Store>,
}

#[derive(Default)]
pub(super) struct Store {
    latest: DashMap<Key, Arc<Dispatch>>,
    /// Every entry ever made. A running call may still use a stale one, so none is dropped before
    /// the ufunc is. Only a registration makes entries stale, so there are few.
    entries: Mutex<Vec<Arc<Dispatch>>>,
}

impl Cache {
    pub(crate) const fn new() -> Self {
        Self { slots: Slots::new(), shortcuts: Slots::new(), store: OnceCell::new() }
    }

    /// Whether any search has begun.
    pub(crate) fn is_in_use(&self) -> bool {
        self.store.get().is_some()
    }

    pub(super) fn open(&self) -> &Store {
        self.store.get_or_init(Store::default)
    }

    #[inline]
    fn slot(&self, key: &[Option<Class>]) -> &AtomicPtr<Dispatch> {
        self.slots.of(key.iter().map(|class| class.map_or(1, Class::address)))
    }

    #[inline(always)]
    fn read(&self, slot: &AtomicPtr<Dispatch>) -> Option<&Dispatch> {
        // SAFETY: a slot points into `entries`, which lives as long as `self` and never shrinks.
        unsafe { slot.load(Ordering::Acquire).as_ref() }
    }

    /// The entry in the slot of `key`, which may be another key's, or stale.
    #[inline(always)]
    pub(super) fn by_dtypes(&self, key: ShortKey) -> Option<&Dispatch> {
        self.read(self.shortcuts.of(key))
    }

    #[inline]
    pub(super) fn recent(&self, key: &[Option<Class>], epoch: u64) -> Option<&Dispatch> {
        let entry =
            self.read(self.slot(key)).filter(|entry| entry.epoch == epoch && *entry.key == *key)?;
        self.offer(entry);
        Some(entry)
    }

    /// Gives the entry its shortcut's slot. It writes only on a change, so that threads which all
    /// make the same call share the cache line.
    #[inline]
    fn offer(&self, entry: &Dispatch) {
        let ((key, most), entry) = (entry.shortcut, ptr::from_ref(entry).cast_mut());
        if most > 0 && self.shortcuts.of(key).load(Ordering::Relaxed) != entry {
            self.shortcuts.of(key).store(entry, Ordering::Release);
        }
    }

    pub(super) fn get(
        &self,
        store: &Store,
        key: &[Option<Class>],
        epoch: u64,
    ) -> Option<&Dispatch> {
        let entry = store.latest.get(key).filter(|entry| entry.epoch == epoch)?;
        Some(self.publish(&entry))
    }

    pub(super) fn insert(&self, store: &Store, dispatch: Dispatch) -> &Dispatch {
        let entry = Arc::new(dispatch);
        store.entries.lock().unwrap_or_else(PoisonError::into_inner).push(entry.clone());
        store.latest.insert(entry.key.clone(), entry.clone());
        self.publish(&entry)
    }

    fn publish(&self, entry: &Arc<Dispatch>) -> &Dispatch {
        self.slot(&entry.key).store(Arc::as_ptr(entry).cast_mut(), Ordering::Release);
        self.offer(entry);
        // SAFETY: the entry is in `entries`, which lives as long as `self` and never shrinks.
        unsafe { &*Arc::as_ptr(entry) }
    }
}
