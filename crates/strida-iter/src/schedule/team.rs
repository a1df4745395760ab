//! Runs ranges of tasks on rayon's threads and the caller's.
//!
//! The caller posts its job on a board, asks the pool for helpers, and takes ranges itself. When
//! none are left it takes the job down, which waits for the helpers that are at work on it. One that
//! starts later finds the board empty.
//!
//! A rayon scope would not do. While that waits, its thread runs other jobs of the pool, and they
//! would see the caller's error state and other thread-local settings, and set its flags.

use alloc::boxed::Box;
use alloc::sync::Arc;
use core::any::Any;
use core::ops::Range;
use core::sync::atomic::{AtomicU8, AtomicUsize, Ordering::Relaxed};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, PoisonError, RwLock};

use rayon::{ThreadPool, ThreadPoolBuilder};
use strida_dtype::{Error, Result};
use strida_kernel::fp::{self, FpFlags, Mode, Watch};

use crate::threads::{MAX_THREADS, num_threads};

/// More ranges than threads, so that one that starts late just takes fewer.
const RANGES_PER_THREAD: usize = 8;
/// Going to sleep and being woken takes longer than the others' last ranges usually do.
const SPINS_BEFORE_SLEEP: usize = 4000;

std::thread_local! {
    /// Cloned into each helper that this thread asks for, so its count says how many are pending.
    static PENDING: Arc<()> = Arc::default();
}

struct Work<'a> {
    work: &'a (dyn Fn(Range<usize>) -> Result<()> + Sync),
    tasks: usize,
    step: usize,
    next: AtomicUsize,
    mode: Mode,
    watching: bool,
    flags: AtomicU8,
    failure: Mutex<Option<(usize, Error)>>,
    panic: Mutex<Option<Box<dyn Any + Send>>>,
}

impl Work<'_> {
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

    fn help(&self) {
        let watch = Watch::start(self.watching);
        let work = AssertUnwindSafe(|| self.mode.scope(|| self.take_ranges()));
        if let Err(payload) = catch_unwind(work) {
            *self.panic.lock().unwrap_or_else(PoisonError::into_inner) = Some(payload);
        }
        self.flags.fetch_or(watch.finish().bits(), Relaxed);
    }

    /// Does the job with `helpers` threads of `pool`, or else of the pool that this thread is in.
    fn lead(&self, helpers: usize, pool: Option<&ThreadPool>, pending: &Arc<()>) {
        // SAFETY: helpers use the job only while they hold the board's lock. Dropping `board` takes
        // the job down under that lock, before this returns or unwinds.
        let job = unsafe { core::mem::transmute::<&Self, &'static Work<'static>>(self) };
        let board = Board(Arc::new(RwLock::new(Some(job))));
        for _ in 0..helpers {
            let (board, pending) = (board.0.clone(), pending.clone());
            let helper = move || {
                drop(pending);
                if let Ok(posted) = board.try_read() {
                    posted.iter().for_each(|job| job.help());
                }
            };
            match pool {
                Some(pool) => pool.spawn(helper),
                None => rayon::spawn(helper),
            }
        }
        self.take_ranges();
    }
}

/// Where helpers find a job, until this is dropped.
struct Board(Arc<RwLock<Option<&'static Work<'static>>>>);

impl Drop for Board {
    fn drop(&mut self) {
        let soon = (0..SPINS_BEFORE_SLEEP).find_map(|_| {
            core::hint::spin_loop();
            self.0.try_write().ok()
        });
        *soon.unwrap_or_else(|| self.0.write().unwrap_or_else(PoisonError::into_inner)) = None;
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
    // In a pool whose threads are all busy, helpers would pile up without end.
    let pending = PENDING.try_with(Arc::clone).unwrap_or_default();
    if helpers == 0 || Arc::strong_count(&pending) > 4 * MAX_THREADS {
        return work(0..tasks);
    }
    let job = Work {
        work,
        tasks,
        step: tasks.div_ceil(threads * RANGES_PER_THREAD),
        next: AtomicUsize::new(0),
        mode: Mode::current(),
        watching: fp::is_watching(),
        flags: AtomicU8::new(0),
        failure: Mutex::new(None),
        panic: Mutex::new(None),
    };
    job.lead(helpers, pool.as_deref(), &pending);
    if let Some(payload) = job.panic.into_inner().unwrap_or_else(PoisonError::into_inner) {
        resume_unwind(payload);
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
    let (process, size) = (std::process::id(), num_threads().max(2) - 1);
    let mut slot = POOL.try_lock().ok()?;
    if slot.as_ref().is_some_and(|(owner, _)| *owner != process) {
        core::mem::forget(slot.take());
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
