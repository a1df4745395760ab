//! With the standard library. `bare.rs` has the same items without it.
//!
//! Locks ignore poisoning: no user's panic can leave the engine's tables half changed.

use alloc::string::String;
use core::fmt;
use std::collections;
use std::sync::{self, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};
pub use std::{thread_local, thread_local as thread_cache};

/// A hash map.
pub type HashMap<K, V> = collections::HashMap<K, V>;
/// A hash set.
pub type HashSet<T> = collections::HashSet<T>;
/// A map with a fast hash, for keys that no input chooses.
pub type FxHashMap<K, V> = collections::HashMap<K, V, rustc_hash::FxBuildHasher>;

/// A value that one caller at a time may use.
#[derive(Debug, Default)]
pub struct Mutex<T>(sync::Mutex<T>);

impl<T> Mutex<T> {
    /// Guards `value`.
    pub const fn new(value: T) -> Self {
        Self(sync::Mutex::new(value))
    }

    /// Runs `work` under the lock, which `work` must not take again.
    pub fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        work(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The value, which needs no lock since nobody else can reach it.
    pub fn get_mut(&mut self) -> &mut T {
        self.0.get_mut().unwrap_or_else(PoisonError::into_inner)
    }

    /// As [`with`](Self::with), unless the lock is held.
    pub fn try_with<R>(&self, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.0.try_lock().ok().map(|mut value| work(&mut value))
    }
}

/// A value that many callers may read at once, or one may write.
#[derive(Debug, Default)]
pub struct RwLock<T>(sync::RwLock<T>);

impl<T> RwLock<T> {
    /// Guards `value`.
    pub const fn new(value: T) -> Self {
        Self(sync::RwLock::new(value))
    }

    /// Runs `work`, which must not take the lock again, while nobody writes.
    pub fn read<R>(&self, work: impl FnOnce(&T) -> R) -> R {
        work(&self.0.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// Runs `work`, which must not take the lock again, while nobody else reads or writes.
    pub fn write<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        work(&mut self.0.write().unwrap_or_else(PoisonError::into_inner))
    }
}

/// The environment variable `name`, if it is set.
pub fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}

/// How many threads can run at once.
pub fn cores() -> usize {
    std::thread::available_parallelism().map_or(1, usize::from)
}

/// The time since 1970, if there is a clock and it is set.
pub fn unix_time() -> Option<Duration> {
    let has_clock = !cfg!(all(target_family = "wasm", target_os = "unknown"));
    has_clock.then(SystemTime::now)?.duration_since(UNIX_EPOCH).ok()
}

/// Writes a line to standard error.
pub fn log(line: fmt::Arguments<'_>) {
    std::eprintln!("{line}");
}
