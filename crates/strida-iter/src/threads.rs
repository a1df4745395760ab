//! How many threads large operations use.
//!
//! Work is split only where its estimated cost says that it pays, and results do not depend on the
//! count. A caller inside a rayon pool uses that pool; any other uses one of strida's own, and
//! takes a share of the work. Without the `threads` feature everything runs on the caller.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use strida_dtype::{Result, ensure};

/// The most threads that can be asked for.
pub const MAX_THREADS: usize = 1024;

/// The work, in nanoseconds, that a thread must be given to earn back the cost of waking it.
const WORTH_A_THREAD: f32 = 60_000.0;

/// Work of fewer nanoseconds than this is never split.
#[doc(hidden)]
pub const SPLIT_FROM: f32 = 2.0 * WORTH_A_THREAD;

/// Zero until it is first asked for or set.
static COUNT: AtomicUsize = AtomicUsize::new(0);

/// The most threads that one operation uses.
///
/// It starts as `STRIDA_NUM_THREADS`, else `OMP_NUM_THREADS`, else the number of cores. A variable
/// that is not a positive number is passed over.
pub fn num_threads() -> usize {
    if !cfg!(feature = "threads") {
        return 1;
    }
    if COUNT.load(Ordering::Relaxed) == 0 {
        // OpenMP allows a list, one count per level of nesting.
        let named = |name| {
            std::env::var(name).ok()?.split(',').next()?.trim().parse().ok().filter(|&n| n > 0)
        };
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let count: usize =
            named("STRIDA_NUM_THREADS").or_else(|| named("OMP_NUM_THREADS")).unwrap_or_else(cores);
        let _ =
            COUNT.compare_exchange(0, count.min(MAX_THREADS), Ordering::Relaxed, Ordering::Relaxed);
    }
    COUNT.load(Ordering::Relaxed)
}

/// Sets [`num_threads`] for the whole process.
pub fn set_num_threads(count: usize) -> Result<()> {
    ensure!(
        (1..=MAX_THREADS).contains(&count),
        Value,
        "the thread count must be from 1 to {MAX_THREADS}, not {count}"
    );
    COUNT.store(count, Ordering::Relaxed);
    Ok(())
}

static GATE: std::sync::OnceLock<fn() -> bool> = std::sync::OnceLock::new();

/// Lets work leave its thread only while `is_open` says so there. A language binding uses this
/// while it holds a lock that elements need. Only the first call counts.
#[doc(hidden)]
pub fn set_gate(is_open: fn() -> bool) {
    GATE.get_or_init(|| is_open);
}

fn gate_is_open() -> bool {
    GATE.get().is_none_or(|is_open| is_open())
}

/// The number of threads that pays for work estimated at `nanoseconds`.
#[doc(hidden)]
#[inline]
pub fn threads_for(nanoseconds: f32) -> usize {
    if nanoseconds < SPLIT_FROM || !gate_is_open() {
        1
    } else {
        num_threads().min((nanoseconds / WORTH_A_THREAD) as usize)
    }
}

/// Covers `0..tasks` with calls of `work` on up to `threads` threads.
///
/// The workers compute in the caller's floating-point mode, and their flags are raised on the
/// caller. If several ranges fail, the error is that of the first.
#[doc(hidden)]
pub fn split(
    tasks: usize,
    threads: usize,
    work: &(dyn Fn(Range<usize>) -> Result<()> + Sync),
) -> Result<()> {
    #[cfg(feature = "threads")]
    if threads.min(tasks) > 1 && gate_is_open() {
        return team::split(tasks, threads.min(tasks), work);
    }
    let _ = threads;
    work(0..tasks)
}

#[cfg(feature = "threads")]
mod team;
