//! Without the standard library. `hosted.rs` has the same items with it.
//!
//! A spin lock would hang an interrupt handler that found it held. In a critical section no handler
//! and no other core runs this code, so none ever finds a lock held.

use alloc::string::String;
use core::cell::{Cell, RefCell};
use core::fmt;
use core::marker::PhantomData;
use core::time::Duration;

use rustc_hash::FxBuildHasher;

use crate::OnceCell;

/// A hash map.
pub type HashMap<K, V> = hashbrown::HashMap<K, V, FxBuildHasher>;
/// A hash set.
pub type HashSet<T> = hashbrown::HashSet<T, FxBuildHasher>;
/// A map with a fast hash, for keys that no input chooses.
pub type FxHashMap<K, V> = HashMap<K, V>;

/// A value that one caller at a time may use.
#[derive(Debug)]
pub struct Mutex<T>(critical_section::Mutex<RefCell<T>>);

impl<T> Mutex<T> {
    /// Guards `value`.
    pub const fn new(value: T) -> Self {
        Self(critical_section::Mutex::new(RefCell::new(value)))
    }

    /// Runs `work` under the lock, which `work` must not take again.
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        critical_section::with(|section| work(&mut self.0.borrow_ref_mut(section)))
    }

    /// The value, which needs no lock since nobody else can reach it.
    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().get_mut()
    }

    /// As [`with`](Self::with), unless the lock is held.
    pub fn try_with<R>(&self, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        critical_section::with(|section| {
            self.0.borrow(section).try_borrow_mut().ok().map(|mut value| work(&mut value))
        })
    }
}

impl<T: Default> Default for Mutex<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

/// A value that callers read or write, one at a time.
#[derive(Debug, Default)]
pub struct RwLock<T>(Mutex<T>);

impl<T> RwLock<T> {
    /// Guards `value`.
    pub const fn new(value: T) -> Self {
        Self(Mutex::new(value))
    }

    /// Runs `work`, which must not take the lock again, while nobody writes.
    pub fn read<R>(&self, work: impl FnOnce(&T) -> R) -> R {
        self.0.with(|value| work(value))
    }

    /// Runs `work`, which must not take the lock again, while nobody else reads or writes.
    pub fn write<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        self.0.with(work)
    }
}

/// The value is not there.
#[derive(Debug, PartialEq, Eq)]
pub struct AccessError;

/// What [`thread_local!`](crate::thread_local) declares: one value for the whole program.
#[derive(Debug)]
pub struct Local<T> {
    value: OnceCell<Mutex<T>>,
    start: fn() -> T,
}

impl<T> Local<T> {
    /// A value that `start` makes on first use.
    pub const fn new(start: fn() -> T) -> Self {
        Self { value: OnceCell::new(), start }
    }

    /// Runs `work` on the value, in a critical section.
    pub fn try_with<R>(&self, work: impl FnOnce(&T) -> R) -> Result<R, AccessError> {
        Ok(self.with(work))
    }

    fn with<R>(&self, work: impl FnOnce(&T) -> R) -> R {
        self.value.get_or_init(|| Mutex::new((self.start)())).with(|value| work(value))
    }
}

impl<T: Copy> Local<Cell<T>> {
    /// The value.
    pub fn get(&self) -> T {
        self.with(Cell::get)
    }

    /// Sets the value.
    pub fn set(&self, value: T) {
        self.replace(value);
    }

    /// Sets the value, and returns the old one.
    pub fn replace(&self, value: T) -> T {
        self.with(|cell| cell.replace(value))
    }
}

/// Declares settings as the standard macro does. Interrupt handlers and cores share them.
#[macro_export]
macro_rules! thread_local {
    ($($(#[$attribute:meta])* static $name:ident: $type:ty = $start:expr;)+) => {
        $($(#[$attribute])* static $name: $crate::Local<$type> = $crate::Local::new(|| $start);)+
    };
}

/// What [`thread_cache!`](crate::thread_cache) declares: a cache that is never there.
#[derive(Debug)]
pub struct NoCache<T>(pub PhantomData<fn() -> T>);

impl<T> NoCache<T> {
    /// Fails, as a thread-local value does while its thread ends.
    pub fn try_with<R>(&self, _: impl FnOnce(&T) -> R) -> Result<R, AccessError> {
        Err(AccessError)
    }
}

/// Declares a value that only saves time. Memory is scarcer than time here, so none is kept.
#[macro_export]
macro_rules! thread_cache {
    (static $name:ident: $type:ty = $start:expr;) => {
        static $name: $crate::NoCache<$type> = $crate::NoCache(::core::marker::PhantomData);
    };
}

/// The environment variable `name`, which is never set.
#[inline]
pub fn variable(_name: &str) -> Option<String> {
    None
}

/// How many threads can run at once.
pub fn cores() -> usize {
    1
}

/// The time since 1970, which is unknown.
pub fn unix_time() -> Option<Duration> {
    None
}

/// Drops a line, since there is no standard error.
pub fn log(_line: fmt::Arguments<'_>) {}
