//! Elements that are computed when they are needed, as those of a fused expression are.
//!
//! They have the layout of the dense array that would hold them, at address 0. A reduction walks
//! that array as it would a real one, and so builds the same tree; an address in it tells which
//! element to compute.

use alloc::boxed::Box;
use core::fmt;
use core::ops::Range;

use strida_dtype::{DType, Result};
use strida_kernel::Strided;
use strida_layout::Layout;

use crate::buffer_size::block_len;
use crate::scratch::Scratch;
use crate::tiles::tiles;
use crate::transfer::RunningTransfer;

/// An array that is never stored.
///
/// # Safety
/// The layout is dense for the dtype, with no negative strides, and its elements have a size. Neither
/// changes. Producers do as [`Producer::produce`] says.
pub unsafe trait Computed: Sync {
    /// The layout that it would have.
    fn layout(&self) -> &Layout;
    /// The dtype.
    fn dtype(&self) -> &DType;
    /// The rough time per element, in nanoseconds.
    fn cost(&self) -> f32;
    /// The dtypes of the values that the computation meets.
    fn intermediates(&self) -> &[DType];
    /// One thread's working state.
    fn start(&self) -> Result<Box<dyn Producer + '_>>;
}

/// Computes the elements of a [`Computed`].
pub trait Producer {
    /// Writes a range of the elements, counted in memory order, side by side at `to`, or fails.
    ///
    /// # Safety
    /// The range lies within the array. `to` is aligned room for it, which nothing else uses, and
    /// which holds valid elements if they own resources.
    unsafe fn produce(&mut self, range: Range<usize>, to: *mut u8) -> Result<()>;
}

impl fmt::Debug for dyn Computed + '_ {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Computed({}, {})", self.dtype(), self.layout())
    }
}

/// One thread's state for reading a [`Computed`].
pub(super) struct Computing<'a> {
    producer: Box<dyn Producer + 'a>,
    itemsize: usize,
    converts: bool,
    /// Holds elements on their way to another dtype or order.
    scratch: Scratch,
    capacity: usize,
}

impl fmt::Debug for Computing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Computing").finish_non_exhaustive()
    }
}

impl<'a> Computing<'a> {
    pub(super) fn new(computed: &'a dyn Computed, converts: bool) -> Result<Self> {
        let itemsize = computed.dtype().itemsize();
        let capacity = block_len(itemsize).min(computed.layout().size());
        let scratch = Scratch::new(computed.dtype(), capacity)?;
        Ok(Self { producer: computed.start()?, itemsize, converts, scratch, capacity })
    }

    /// # Safety
    /// As for [`RunningTransfer::run`], where `from` lies within the computed array.
    pub(super) unsafe fn run(
        &mut self,
        transfer: &mut RunningTransfer<'_>,
        mut from: Strided,
        mut to: Strided,
        mut columns: usize,
        mut rows: usize,
    ) -> Result<()> {
        // Neighbours are computed together, so they go along the rows.
        if columns == 1 || from.outer == self.itemsize as isize && rows > 1 {
            (from, to, columns, rows) = (from.transposed(), to.transposed(), rows, columns);
        }
        // SAFETY: the caller's promise. A piece fits the scratch, and is written before it is read.
        unsafe {
            let dense = to.inner == self.itemsize as isize && (rows == 1 || to.is_flat(columns));
            if dense && !self.converts {
                return self.fill(from, to.ptr, columns, rows);
            }
            for (row, column, rows, columns) in tiles(rows, columns, self.capacity) {
                self.fill(from.offset(row, column), self.scratch.as_ptr(), columns, rows)?;
                transfer.run(self.scratch.rows(columns), to.offset(row, column), columns, rows)?;
            }
        }
        Ok(())
    }

    /// Computes a block into dense rows at `to`, in the longest runs of neighbours that it has.
    unsafe fn fill(
        &mut self,
        from: Strided,
        to: *mut u8,
        columns: usize,
        rows: usize,
    ) -> Result<()> {
        let run = match () {
            () if from.inner != self.itemsize as isize => 1,
            () if from.is_flat(columns) => columns * rows,
            () => columns,
        };
        (0..columns * rows).step_by(run.max(1)).try_for_each(|at| {
            let first = from.at(at / columns, at % columns).addr() / self.itemsize;
            // SAFETY: the caller's promise.
            unsafe { self.producer.produce(first..first + run, to.add(at * self.itemsize)) }
        })
    }
}
