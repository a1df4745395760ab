//! Runs ranges of tasks on rayon's threads and the caller's.

use std::ops::Range;
use std::sync::atomic::{AtomicU8, AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use rayon::{Scope, ThreadPool, ThreadPoolBuilder};
use strida_dtype::{Error, Result};
use strida_kernel::fp::{self, FpFlags, Watch};

/// More ranges than threads, so that one that starts late just takes fewer.
const RANGES_PER_THREAD: usize = 8;
/// Going to sleep and being woken takes longer than the others' last ranges usually do.
const SPINS_BEFORE_SLEEP: usize = 4000;

struct Job<'a> {
    work: &'a (dyn Fn(Range<usize>) -> Result<()> + Sync),
    tasks: usize,
    step: usize,
    next: AtomicUsize,
    helpers_left: AtomicUsize,
    watching: bool,
    flags: AtomicU8,
    failure: Mutex<Option<(usize, Error)>>,
}

impl Job<'_> {
    fn take_ranges(&self) {
        loop {
            let start = self.next.fetch_add(self.step, Relaxed);
            if start >= self.tasks {
                return;
            }
            if let Err(error) = (self.work)(start..self.tasks.min(start + self.step)) {
                // Ranges are handed out in order, so all before this one still run to their end.
                self.next.fetch_max(self.tasks, Relaxed);
                let mut failure = self.failure.lock().unwrap_or_else(PoisonError::into_inner);
                if failure.as_ref().is_none_or(|&(first, _)| start < first) {
                    *failure = Some((start, error));
                }
            }
        }
    }

    fn lead<'s>(&'s self, scope: &Scope<'s>) {
        for _ in 0..self.helpers_left.load(Relaxed) {
            scope.spawn(|_| {
                let watch = Watch::start(self.watching);
                self.take_ranges();
                self.flags.fetch_or(watch.finish().bits(), Relaxed);
                self.helpers_left.fetch_sub(1, Relaxed);
            });
        }
        self.take_ranges();
        (0..SPINS_BEFORE_SLEEP)
            .take_while(|_| self.helpers_left.load(Relaxed) > 0)
            .for_each(|_| std::hint::spin_loop());
    }
}

pub(super) fn split(
    tasks: usize,
    threads: usize,
    work: &(dyn Fn(Range<usize>) -> Result<()> + Sync),
) -> Result<()> {
    let inside_pool = rayon::current_thread_index().is_some();
    let pool = if inside_pool { None } else { own_pool() };
    let available = if inside_pool {
        rayon::current_num_threads() - 1
    } else {
        pool.as_ref().map_or(0, |pool| pool.current_num_threads())
    };
    let helpers = available.min(threads - 1);
    if helpers == 0 {
        return work(0..tasks);
    }
    let job = Job {
        work,
        tasks,
        step: tasks.div_ceil(threads * RANGES_PER_THREAD),
        next: AtomicUsize::new(0),
        helpers_left: AtomicUsize::new(helpers),
        watching: fp::is_watching(),
        flags: AtomicU8::new(0),
        failure: Mutex::new(None),
    };
    match pool {
        Some(pool) => pool.in_place_scope(|scope| job.lead(scope)),
        None => rayon::in_place_scope(|scope| job.lead(scope)),
    }
    fp::raise(FpFlags::from_bits(job.flags.into_inner()));
    job.failure
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner)
        .map_or(Ok(()), |(_, error)| Err(error))
}

/// The pool for callers outside any, or `None` if threads cannot be had just now.
///
/// A forked child inherits the pool but not its threads, so the pool remembers its process. The
/// lock is never waited for, since a fork may have left it held.
fn own_pool() -> Option<Arc<ThreadPool>> {
    static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);
    if cfg!(target_family = "wasm") {
        return None;
    }
    let (process, size) = (std::process::id(), super::num_threads().max(2) - 1);
    let mut slot = POOL.try_lock().ok()?;
    if slot.as_ref().is_some_and(|(owner, _)| *owner != process) {
        std::mem::forget(slot.take());
    }
    if slot.as_ref().is_none_or(|(_, pool)| pool.current_num_threads() != size) {
        let pool = ThreadPoolBuilder::new()
            .num_threads(size)
            .thread_name(|i| format!("strida-{i}"))
            .build()
            .ok()?;
        *slot = Some((process, Arc::new(pool)));
    }
    slot.as_ref().map(|(_, pool)| pool.clone())
}
