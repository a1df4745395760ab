//! Buffers for elements that a kernel cannot read where they are.

use alloc::boxed::Box;

use strida_dtype::{DType, Result, Scalar};
use strida_kernel::Strided;
use strida_layout::Layout;
use strida_memory::Operand;

use super::computed::{Computed, Computing};
use crate::masked::selected_runs;
use crate::place::{BufferReason, Place};
use crate::schedule::Schedule;
use crate::scratch::Scratch;
use crate::transfer::{Copier, RunningTransfer, Transfer};

/// The elements that work along lanes reads.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    place: Place<'a>,
    aligned: bool,
    computed: Option<&'a dyn Computed>,
}

impl<'a> From<&'a Operand> for Source<'a> {
    #[inline]
    fn from(operand: &'a Operand) -> Self {
        Self { place: operand.into(), aligned: operand.flags().aligned(), computed: None }
    }
}

impl<'a> Source<'a> {
    /// Aligned elements of `dtype` in scratch memory, whose layout the caller keeps track of.
    pub fn scratch(dtype: &'a DType) -> Self {
        static SCALAR: Layout = Layout::scalar();
        let place = Place { first: core::ptr::null_mut(), layout: &SCALAR, dtype };
        Self { place, aligned: true, computed: None }
    }

    /// Where they are.
    #[inline]
    pub fn place(&self) -> Place<'a> {
        self.place
    }

    /// Their dtype.
    #[inline]
    pub fn dtype(&self) -> &'a DType {
        self.place.dtype
    }

    /// Why a kernel for `wanted` cannot read them in place, if it cannot.
    pub fn buffer_reason(&self, wanted: &DType) -> Option<BufferReason> {
        self.place.buffer_reason(wanted).or(self.computed.map(|_| BufferReason::Computed))
    }

    /// The schedule for reading them as `dtype`, in work that takes this long.
    pub fn schedule(&self, dtype: &DType, nanoseconds: f32) -> Schedule {
        let intermediates = self.computed.map_or(&[][..], Computed::intermediates);
        Schedule::new(nanoseconds).touching([self.dtype(), dtype].into_iter().chain(intermediates))
    }

    /// The way to get about `count` of them as aligned elements of `dtype`.
    pub fn buffering(&self, dtype: &DType, count: usize) -> Result<Buffering<'a>> {
        let transfer = Transfer::new((self.dtype(), self.aligned), (dtype, true), count)?;
        Ok(Buffering { source: *self, dtype: dtype.clone(), transfer })
    }
}

impl<'a> From<&'a dyn Computed> for Source<'a> {
    fn from(computed: &'a dyn Computed) -> Self {
        let place = Place {
            first: core::ptr::null_mut(),
            layout: computed.layout(),
            dtype: computed.dtype(),
        };
        Self { place, aligned: true, computed: Some(computed) }
    }
}

/// How the elements of a [`Source`] get into a kernel's dtype. Threads share it.
#[derive(Debug)]
pub struct Buffering<'a> {
    source: Source<'a>,
    dtype: DType,
    transfer: Transfer,
}

impl Buffering<'_> {
    /// The rough time per element, in nanoseconds.
    pub fn cost(&self) -> f32 {
        self.transfer.cost() + self.source.computed.map_or(0.0, Computed::cost)
    }

    /// One thread's buffer, for tiles of up to `capacity` elements.
    pub fn start(&self, capacity: usize) -> Result<TileBuffer<'_>> {
        let converts = *self.source.dtype() != self.dtype;
        let computing =
            self.source.computed.map(|computed| Computing::new(computed, converts).map(Box::new));
        Ok(TileBuffer {
            transfer: self.transfer.start()?,
            computing: computing.transpose()?,
            scratch: Scratch::new(&self.dtype, capacity)?,
        })
    }
}

/// One thread's buffer for the tiles of a [`Source`]. Each fetch overwrites the one before.
#[derive(Debug)]
pub struct TileBuffer<'a> {
    transfer: RunningTransfer<'a>,
    computing: Option<Box<Computing<'a>>>,
    scratch: Scratch,
}

impl TileBuffer<'_> {
    /// Fetches a tile, and gives it with contiguous rows.
    ///
    /// # Safety
    /// The tile lies within the source, which is still valid, and fits the buffer.
    #[inline]
    pub unsafe fn fetch(&mut self, tile: Strided, columns: usize, rows: usize) -> Result<Strided> {
        let buffer = self.scratch.rows(columns);
        // SAFETY: the caller's promise, and the buffer is apart from the source.
        unsafe { self.fetch_into(tile, buffer, columns, rows) }.map(|()| buffer)
    }

    /// Fetches a tile, and gives it with contiguous columns.
    ///
    /// # Safety
    /// As for [`fetch`](Self::fetch).
    #[inline]
    pub unsafe fn fetch_lanes(
        &mut self,
        tile: Strided,
        columns: usize,
        rows: usize,
    ) -> Result<Strided> {
        // SAFETY: the caller's promise.
        unsafe { self.fetch(tile.transposed(), rows, columns) }.map(Strided::transposed)
    }

    /// As [`fetch`](Self::fetch), with `filler` for the elements that `mask` does not select. Those
    /// are not cast, so they raise no error.
    ///
    /// # Safety
    /// As for `fetch`. The mask has an initialised byte for each element, and `filler` is of the
    /// buffer's dtype.
    pub unsafe fn fetch_masked(
        &mut self,
        [tile, mask]: [Strided; 2],
        filler: &Scalar,
        columns: usize,
        rows: usize,
    ) -> Result<Strided> {
        let (buffer, blank) =
            (self.scratch.rows(columns), Strided::new(filler.as_item().as_ptr(), 0, 0));
        let operands = [tile, buffer, mask];
        // SAFETY: the caller's promise, and the buffer is apart from the source.
        unsafe {
            Copier::of(filler.dtype()).run(blank, buffer, columns * rows, 1);
            match self.computing {
                None => self.transfer.run_masked(&operands, columns, rows)?,
                Some(_) => selected_runs(&operands, columns, rows, &mut |run, len, _| {
                    self.fetch_into(run[0], run[1], len, 1)
                })?,
            }
        }
        Ok(buffer)
    }

    /// Fetches a tile of any size to `to`, and not into the buffer.
    ///
    /// # Safety
    /// The tile lies within the source, which is still valid. `to` is aligned, and otherwise as the
    /// destination of [`RunningTransfer::run`].
    #[inline]
    pub unsafe fn fetch_into(
        &mut self,
        tile: Strided,
        to: Strided,
        columns: usize,
        rows: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match &mut self.computing {
                None => self.transfer.run(tile, to, columns, rows),
                Some(computing) => computing.run(&mut self.transfer, tile, to, columns, rows),
            }
        }
    }
}
