//! The one place that decides on threads.

#[cfg(feature = "threads")]
mod team;

use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use strida_dtype::{DType, Result, err};
use strida_platform::Mutex;

use crate::threads::{MAX_THREADS, gate_is_open, num_threads};

/// The work, in nanoseconds, that a thread must be given to earn back the cost of waking it.
const WORTH_A_THREAD: f32 = 60_000.0;

/// The executor's decision on the threads for one piece of work.
///
/// An algorithm states what its work costs and which dtypes it touches, and cuts it into tasks.
/// Workers compute in the caller's floating-point mode, and their flags are raised on the caller.
///
/// A [`Job`](crate::Job) makes its own schedule. Use one directly for work whose tasks are not the
/// elements, lanes or sub-arrays of operands, such as the halves of a quicksort.
///
/// ```
/// use strida_iter::Schedule;
///
/// let mut values: Vec<f64> = (0..100_000).map(f64::from).collect();
/// let schedule = Schedule::new(5.0 * values.len() as f32);
/// schedule.for_each(values.chunks_mut(4096), &|chunk| {
///     chunk.iter_mut().for_each(|value| *value = value.sqrt());
///     Ok(())
/// })?;
/// assert_eq!(values[81], 9.0);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Schedule {
    threads: usize,
}

impl Schedule {
    /// Everything runs on the caller, in order.
    pub const SERIAL: Self = Self { threads: 1 };

    /// The schedule for work that would take about this long on one thread.
    #[inline]
    pub fn new(nanoseconds: f32) -> Self {
        if Self::is_short(nanoseconds) || !gate_is_open() {
            return Self::SERIAL;
        }
        // Converting a float that is out of range would raise the "invalid" flag.
        let paid_for = (nanoseconds / WORTH_A_THREAD).min(MAX_THREADS as f32) as usize;
        Self { threads: num_threads().min(paid_for).max(1) }
    }

    /// Whether work is too short for threads, however many there are.
    #[inline(always)]
    pub(crate) fn is_short(nanoseconds: f32) -> bool {
        nanoseconds < 2.0 * WORTH_A_THREAD
    }

    /// The schedule for the same work on elements of `dtypes`. It is serial if any of them is
    /// tied to the caller's thread, as Python's objects are.
    #[inline]
    #[must_use]
    pub fn touching<'a>(self, dtypes: impl IntoIterator<Item = &'a DType>) -> Self {
        if self.is_parallel() && dtypes.into_iter().all(|dtype| dtype.storage().allows_threads()) {
            self
        } else {
            Self::SERIAL
        }
    }

    /// The most threads that will run tasks at once.
    #[inline]
    pub fn threads(self) -> usize {
        self.threads
    }

    /// Whether more than one thread may run tasks.
    #[inline]
    pub fn is_parallel(self) -> bool {
        self.threads > 1
    }

    /// Whether this many tasks keep all the threads busy. If not, cut the work more finely.
    #[inline]
    pub fn is_filled_by(self, tasks: usize) -> bool {
        !self.is_parallel() || tasks >= 2 * self.threads
    }

    /// Covers `0..tasks` with calls of `work`. If several ranges fail, the error is the first one's.
    #[inline]
    pub fn run(
        self,
        tasks: usize,
        work: &(dyn Fn(Range<usize>) -> Result<()> + Sync),
    ) -> Result<()> {
        #[cfg(feature = "threads")]
        if self.threads.min(tasks) > 1 && gate_is_open() {
            return team::split(tasks, self.threads.min(tasks), work);
        }
        work(0..tasks)
    }

    /// Calls `work` on each task. If several fail, the error is the first one's.
    pub fn for_each<T: Send>(
        self,
        tasks: impl IntoIterator<Item = T>,
        work: &(dyn Fn(T) -> Result<()> + Sync),
    ) -> Result<()> {
        if !self.is_parallel() {
            return tasks.into_iter().try_for_each(work);
        }
        let mut slots = Vec::new();
        for task in tasks {
            slots
                .try_reserve(1)
                .map_err(|_| err!(OutOfMemory, "cannot allocate a list of tasks"))?;
            slots.push(Mutex::new(Some(task)));
        }
        let take = |slot: &Mutex<Option<T>>| slot.with(Option::take);
        self.run(slots.len(), &|range| slots[range].iter().filter_map(take).try_for_each(work))
    }
}

/// The end of a plan's description: `, on 4 threads`, or nothing for one.
impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.is_parallel() { write!(f, ", on {} threads", self.threads) } else { Ok(()) }
    }
}
