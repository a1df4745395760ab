//! How many threads large operations use.
//!
//! Work is split only where its estimated cost says that it pays, and results do not depend on the
//! count. A caller inside a rayon pool uses that pool; any other uses one of strida's own, and
//! takes a share of the work. Without the `threads` feature everything runs on the caller.

use core::sync::atomic::{AtomicUsize, Ordering};

use strida_dtype::{Result, ensure};
use strida_platform::OnceCell;

/// The most threads that can be asked for.
pub(crate) const MAX_THREADS: usize = 1024;

/// Zero until it is first asked for or set.
static COUNT: AtomicUsize = AtomicUsize::new(0);

/// The most threads that one operation uses.
///
/// It starts as `STRIDA_NUM_THREADS`, else `OMP_NUM_THREADS`, else the number of cores. A variable
/// that is not a positive number is passed over.
///
/// ```
/// # use strida_iter::threads::{num_threads, set_num_threads};
/// set_num_threads(1)?;
/// assert_eq!(num_threads(), 1);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn num_threads() -> usize {
    if !cfg!(feature = "threads") {
        return 1;
    }
    if COUNT.load(Ordering::Relaxed) == 0 {
        // OpenMP allows a list, one count per level of nesting.
        let named = |name| {
            strida_platform::variable(name)?
                .split(',')
                .next()?
                .trim()
                .parse()
                .ok()
                .filter(|&n| n > 0)
        };
        let count: usize = named("STRIDA_NUM_THREADS")
            .or_else(|| named("OMP_NUM_THREADS"))
            .unwrap_or_else(strida_platform::cores);
        let _ =
            COUNT.compare_exchange(0, count.min(MAX_THREADS), Ordering::Relaxed, Ordering::Relaxed);
    }
    COUNT.load(Ordering::Relaxed)
}

/// Sets [`num_threads`] for the whole process, to a count from 1 to 1024.
///
/// ```
/// # use strida_iter::threads::{num_threads, set_num_threads};
/// set_num_threads(1)?;
/// assert!(set_num_threads(0).is_err());
/// assert_eq!(num_threads(), 1);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn set_num_threads(count: usize) -> Result<()> {
    ensure!(
        (1..=MAX_THREADS).contains(&count),
        Value,
        "the thread count must be from 1 to {MAX_THREADS}, not {count}"
    );
    COUNT.store(count, Ordering::Relaxed);
    Ok(())
}

static GATE: OnceCell<fn() -> bool> = OnceCell::new();

/// Keeps all work on the calling thread whenever `is_open` returns false there.
///
/// This is for a language binding with a global lock, such as Python's: a worker that needed the
/// lock would wait for ever while the caller holds it. Only the first call counts.
pub fn set_gate(is_open: fn() -> bool) {
    GATE.get_or_init(|| is_open);
}

pub(crate) fn gate_is_open() -> bool {
    GATE.get().is_none_or(|is_open| is_open())
}
