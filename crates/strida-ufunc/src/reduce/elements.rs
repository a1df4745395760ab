//! The elements that a reduction reads: stored in an operand, or computed when they are needed.
//!
//! Computed elements have the layout of the dense array that would hold them, at address 0. The
//! reduction walks that array as it would a real one, and so builds the same tree; an address in it
//! tells which element to compute.

use std::ops::Range;

use strida_dtype::{DType, Result};
use strida_iter::BufferReason;
use strida_iter::engine::{
    Place, Scratch, Transfer, Transferrer, block_len, blocks, buffer_reason, is_flat, selected_runs,
};
use strida_kernel::Strided;
use strida_layout::Layout;
use strida_memory::Operand;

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
    /// Whether no dtype that the computation meets owns resources.
    fn is_plain(&self) -> bool;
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

/// What kind of elements there are to read.
#[derive(Clone, Copy)]
pub(super) struct Origin<'a> {
    pub(super) dtype: &'a DType,
    aligned: bool,
    computed: Option<&'a dyn Computed>,
}

/// The input of a reduction.
#[derive(Clone, Copy)]
pub(super) struct Elements<'a> {
    pub(super) place: Place<'a>,
    pub(super) origin: Origin<'a>,
}

impl<'a> From<&'a Operand> for Elements<'a> {
    fn from(operand: &'a Operand) -> Self {
        let origin =
            Origin { aligned: operand.flags().aligned(), ..Origin::stored(operand.dtype()) };
        Self { place: operand.into(), origin }
    }
}

impl<'a> From<&'a dyn Computed> for Elements<'a> {
    fn from(computed: &'a dyn Computed) -> Self {
        let (layout, dtype) = (computed.layout(), computed.dtype());
        let origin = Origin { computed: Some(computed), ..Origin::stored(dtype) };
        Self { place: Place { first: std::ptr::null_mut(), layout, dtype }, origin }
    }
}

impl<'a> Elements<'a> {
    pub(super) fn dtype(&self) -> &'a DType {
        self.place.dtype
    }

    pub(super) fn shape(&self) -> &'a [usize] {
        self.place.layout.shape()
    }

    pub(super) fn ndim(&self) -> usize {
        self.place.layout.ndim()
    }

    pub(super) fn size(&self) -> usize {
        self.place.layout.size()
    }

    /// Why a loop on `wanted` cannot read them where they are, if it cannot.
    pub(super) fn buffer_reason(&self, wanted: &DType) -> Option<BufferReason> {
        buffer_reason(&self.place, wanted).or(self.origin.computed.map(|_| BufferReason::Computed))
    }
}

impl<'a> Origin<'a> {
    /// Aligned elements in memory.
    pub(super) fn stored(dtype: &'a DType) -> Self {
        Self { dtype, aligned: true, computed: None }
    }

    pub(super) fn is_plain(&self) -> bool {
        self.dtype.is_plain() && self.computed.is_none_or(Computed::is_plain)
    }

    /// The way to get about `count` of them as aligned elements of `dtype`.
    pub(super) fn feed(self, dtype: &DType, count: usize) -> Result<Feed<'a>> {
        let transfer = Transfer::new((self.dtype, self.aligned), (dtype, true), count)?;
        Ok(Feed { origin: self, transfer, converts: self.dtype != dtype })
    }
}

/// Brings elements into a loop's dtype. [`start`](Self::start) gives one thread's working state.
pub(super) struct Feed<'a> {
    origin: Origin<'a>,
    transfer: Transfer,
    converts: bool,
}

impl Feed<'_> {
    pub(super) fn cost(&self) -> f32 {
        self.transfer.cost() + self.origin.computed.map_or(0.0, Computed::cost)
    }

    pub(super) fn start(&self) -> Result<Reader<'_>> {
        let start = |computed| Computing::new(computed, self.converts).map(Box::new);
        let computing = self.origin.computed.map(start).transpose()?;
        Ok(Reader { transfer: self.transfer.start()?, computing })
    }
}

pub(super) struct Reader<'a> {
    transfer: Transferrer<'a>,
    computing: Option<Box<Computing<'a>>>,
}

struct Computing<'a> {
    producer: Box<dyn Producer + 'a>,
    itemsize: usize,
    converts: bool,
    /// Holds elements on their way to another dtype or order.
    scratch: Scratch,
    capacity: usize,
}

impl Reader<'_> {
    /// As [`run`](Self::run), for the elements that the third operand selects.
    ///
    /// # Safety
    /// As for `run`, and the mask is initialised bytes.
    pub(super) unsafe fn run_masked(
        &mut self,
        operands: &[Strided],
        columns: usize,
        rows: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            if self.computing.is_none() {
                return self.transfer.run_masked(operands, columns, rows);
            }
            selected_runs(operands, columns, rows, &mut |run, len, _| {
                self.run(run[0], run[1], len, 1)
            })
        }
    }
    /// Brings `rows` rows of `columns` elements from the input to `to`.
    ///
    /// # Safety
    /// As for [`Transferrer::run`], where `from` lies within the input.
    #[inline]
    pub(super) unsafe fn run(
        &mut self,
        from: Strided,
        to: Strided,
        columns: usize,
        rows: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match &mut self.computing {
                None => self.transfer.run(from, to, columns, rows),
                Some(state)
                    if columns == 1 || from.outer == state.itemsize as isize && rows > 1 =>
                {
                    state.run(&mut self.transfer, from.transposed(), to.transposed(), rows, columns)
                }
                Some(state) => state.run(&mut self.transfer, from, to, columns, rows),
            }
        }
    }
}

impl<'a> Computing<'a> {
    fn new(computed: &'a dyn Computed, converts: bool) -> Result<Self> {
        let itemsize = computed.dtype().itemsize();
        let capacity = block_len(itemsize).min(computed.layout().size());
        let scratch = Scratch::new(computed.dtype(), capacity)?;
        Ok(Self { producer: computed.start()?, itemsize, converts, scratch, capacity })
    }

    unsafe fn run(
        &mut self,
        transfer: &mut Transferrer<'_>,
        from: Strided,
        to: Strided,
        columns: usize,
        rows: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise. A piece fits the scratch, and is written before it is read.
        unsafe {
            let dense = to.inner == self.itemsize as isize && (rows == 1 || is_flat(to, columns));
            if dense && !self.converts {
                return self.fill(from, to.ptr, columns, rows);
            }
            for (row, column, rows, columns) in blocks(rows, columns, self.capacity) {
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
            () if is_flat(from, columns) => columns * rows,
            () => columns,
        };
        (0..columns * rows).step_by(run.max(1)).try_for_each(|at| {
            let first = from.at(at / columns, at % columns).addr() / self.itemsize;
            // SAFETY: the caller's promise.
            unsafe { self.producer.produce(first..first + run, to.add(at * self.itemsize)) }
        })
    }
}
