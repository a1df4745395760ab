//! Several vector kernels, run in turn on each small piece of a row.
//!
//! A kernel that has a long block to itself reads only its own operands, and memory idles for those
//! of the others. Pieces of a few cache lines keep all the streams going, as one fused loop would.
//! They leave a few nanoseconds for each call, so a chain takes only [`DenseKernel`] kernels, and only the
//! part of a row that needs no checks. Its caller does the rest in the usual way.

use alloc::collections::BTreeSet;
use core::ops::Range;

use smallvec::SmallVec;
use strida_dtype::{DType, Result};
use strida_kernel::cache::{LINE, prefetch_near, prefetch_once};
use strida_kernel::{Block, DenseKernel, Fence, Stream, Strided};

use crate::buffer_size::buffer_size;
use crate::bytes::copy_sized;
use crate::scratch::Scratch;

/// The bytes of a piece of the widest operand. A chain that prefetches takes half as many, but at
/// least a step, so that the prefetches are spread out.
const PIECE_BYTES: usize = DenseKernel::STEP * DenseKernel::WIDEST;
/// The prefetch distance, in bytes.
const AHEAD: usize = 2048;

/// Where a kernel finds an operand, and the size of its elements.
#[derive(Clone, Copy, Debug)]
pub enum Slot {
    /// One of the operands that the chain is run on.
    Given(usize, usize),
    /// Room for one piece of an intermediate value.
    Register(usize, usize),
}

impl Slot {
    fn itemsize(self) -> usize {
        let (Self::Given(_, size) | Self::Register(_, size)) = self;
        size
    }
}

#[derive(Debug)]
struct Link {
    kernel: unsafe fn(&Block<'_>),
    /// Its part of the chain's slots.
    operands: Range<usize>,
    /// What the kernel counts, per element.
    units: usize,
    /// A bit for each of its operands that it prefetches.
    prefetches: u8,
}

/// The kernels of a chain that is being made.
#[derive(Debug, Default)]
pub struct Links {
    links: SmallVec<[Link; 4]>,
    slots: SmallVec<[Slot; 8]>,
    registers: usize,
    /// The given operands that may not be scalars.
    contiguous: SmallVec<[usize; 4]>,
    /// The streaming form of the last kernel.
    streaming: Option<unsafe fn(&Block<'_>)>,
}

impl Links {
    /// No kernels yet. The caller numbers the first `registers` registers itself.
    pub fn new(registers: usize) -> Self {
        Self { registers, ..Self::default() }
    }

    /// One more register.
    pub fn register(&mut self, itemsize: usize) -> Slot {
        self.registers += 1;
        Slot::Register(self.registers - 1, itemsize)
    }

    /// Appends a kernel. Its output is the last of `slots`.
    pub fn push(&mut self, kernel: DenseKernel, slots: impl IntoIterator<Item = Slot>) {
        let first = self.slots.len();
        self.slots.extend(slots);
        self.links.push(Link {
            kernel: kernel.run,
            operands: first..self.slots.len(),
            units: 1,
            prefetches: 0,
        });
        self.streaming = kernel.streaming;
    }

    /// Appends a kernel that only moves bytes, and so needs a contiguous source. It counts
    /// `units` for each element.
    pub(crate) fn push_move(&mut self, run: unsafe fn(&Block<'_>), units: usize, slots: [Slot; 2]) {
        if let Slot::Given(source, _) = slots[0] {
            self.contiguous.push(source);
        }
        self.push(DenseKernel { run, streaming: None }, slots);
        self.links.last_mut().expect("a link has just been pushed").units = units;
    }

    /// The chain, unless the buffer size is too small for one. Only the last kernel has written to
    /// a given operand; with `streams`, the chain writes that past the caches.
    pub fn finish(mut self, streams: bool) -> Result<Option<Chain>> {
        let widest = self.slots.iter().map(|slot| slot.itemsize()).fold(1, usize::max);
        let Some(&Slot::Given(output, size)) = self.slots.last() else { return Ok(None) };
        let stream = streams.then(Stream::find).flatten();
        match (stream, self.streaming, self.links.last_mut()) {
            (Some(_), Some(streaming), Some(last)) => last.kernel = streaming,
            (Some(stream), ..) => {
                let (register, target) = (self.register(size), Slot::Given(output, size));
                self.slots.pop();
                self.slots.push(register);
                self.push_move(stream.copy, size, [register, target]);
            }
            (None, ..) => {}
        }
        self.contiguous.push(output);
        let prefetches = self.share_out_prefetches(stream.map(|_| output));
        let wanted = (if prefetches { PIECE_BYTES / 2 } else { PIECE_BYTES } / widest)
            .max(DenseKernel::STEP);
        let piece = wanted.min(buffer_size()) / DenseKernel::STEP * DenseKernel::STEP;
        if piece == 0 {
            return Ok(None);
        }
        let Self { links, slots, registers, contiguous, .. } = self;
        let given = slots.iter().filter(|slot| matches!(slot, Slot::Given(..)));
        let copies: usize = given.map(|slot| DenseKernel::COPIES * slot.itemsize()).sum();
        let bytes = registers * PIECE_BYTES + copies;
        let room = Scratch::new(&DType::of::<u8>(), bytes)?;
        Ok(Some(Chain { links, slots, registers, contiguous, room, piece, output, stream }))
    }

    /// The processor cannot tell the streams apart when one kernel reads several in turn, and falls
    /// behind when they come from memory. Then the first kernel to touch a given operand prefetches a
    /// later piece of it, unless it is the `streamed` output. Says whether they do.
    fn share_out_prefetches(&mut self, streamed: Option<usize>) -> bool {
        let mut kernels = BTreeSet::new();
        if streamed.is_none() && self.links.iter().all(|link| kernels.insert(link.kernel as usize))
        {
            return false;
        }
        let mut seen: BTreeSet<usize> = streamed.into_iter().collect();
        for link in &mut self.links {
            for (bit, slot) in self.slots[link.operands.clone()].iter().enumerate() {
                let first = matches!(*slot, Slot::Given(index, _) if seen.insert(index));
                link.prefetches |= u8::from(first) << bit;
            }
        }
        true
    }
}

/// One thread's state for running a list of kernels.
#[derive(Debug)]
pub struct Chain {
    links: SmallVec<[Link; 4]>,
    slots: SmallVec<[Slot; 8]>,
    registers: usize,
    contiguous: SmallVec<[usize; 4]>,
    /// The registers, and then enough to spread a scalar for each given operand.
    room: Scratch,
    piece: usize,
    output: usize,
    stream: Option<Stream>,
}

impl Chain {
    /// Rows shorter than this do not pay for starting a chain.
    pub const SHORTEST_ROW: usize = 256;
    /// Fewer elements than this in all do not pay for making one.
    pub const FEWEST: usize = 2048;

    /// What to hold while the chain runs, and drop before anything else touches its output.
    pub fn fence(&self) -> Option<Fence> {
        // SAFETY: a registered kernel can run on this processor.
        self.stream.map(|stream| unsafe { stream.begin() })
    }

    /// Whether the chain can walk rows of `width` elements with these strides.
    pub fn suits(&self, given: &[Strided], width: usize) -> bool {
        let walks = |slot: &Slot| match *slot {
            Slot::Given(index, size) => {
                given[index].inner == size as isize
                    || (given[index].inner == 0 && !self.contiguous.contains(&index))
            }
            Slot::Register(..) => true,
        };
        width >= Self::SHORTEST_ROW && self.slots.iter().all(walks)
    }

    /// The columns of a row that the chain can do, if it [suits](Self::suits) the operands.
    pub fn reach(&self, given: &[Strided], row: usize, width: usize) -> Range<usize> {
        let (output, size) = (given[self.output].at(row, 0), given[self.output].inner as usize);
        let lead = self.stream.map_or(0, |_| output.addr().wrapping_neg() % LINE);
        if !lead.is_multiple_of(size) {
            return 0..0;
        }
        lead / size..lead / size + (width - lead / size) / DenseKernel::STEP * DenseKernel::STEP
    }

    /// Runs the kernels over some columns of a row.
    ///
    /// # Safety
    /// - The chain suits the operands. `columns` lies in the row's reach, and both its ends are a
    ///   multiple of [`DenseKernel::STEP`] from the start of that. The caller holds the fence.
    /// - Each kernel is for the dtypes in its slots, and each register is written before it is read.
    /// - The given operands keep the caller's side of `LoopFn`. If the chain streams, the output is
    ///   none of the inputs.
    pub unsafe fn run(&mut self, given: &[Strided], row: usize, columns: Range<usize>) {
        let mut operands = SmallVec::<[Strided; 24]>::new();
        let mut moving = SmallVec::<[usize; 12]>::new();
        let mut used = self.registers * PIECE_BYTES;
        for (at, &slot) in self.slots.iter().enumerate() {
            let place = |offset| self.room.as_ptr().wrapping_add(offset);
            operands.push(match slot {
                Slot::Register(index, size) => Strided::dense(place(index * PIECE_BYTES), size, 0),
                Slot::Given(index, size) if given[index].inner == 0 => {
                    let copies = place(used);
                    used += DenseKernel::COPIES * size;
                    let ends = [given[index].offset(row, 0), Strided::dense(copies, size, 0)];
                    // SAFETY: the operand has an element, and `finish` left room for its copies.
                    unsafe { copy_sized(size, &Block::new(&ends, DenseKernel::COPIES, 1)) };
                    Strided::new(copies, 0, 0)
                }
                Slot::Given(index, _) => {
                    moving.push(at);
                    given[index].offset(row, columns.start)
                }
            });
        }
        let (whole, rest) = (columns.len() / self.piece, columns.len() % self.piece);
        // SAFETY: the caller's promise; a piece is whole steps and fits a register, as does the rest.
        unsafe {
            match self.stream {
                Some(_) => self.pieces(&mut operands, &moving, (whole, self.piece), prefetch_once),
                None => self.pieces(&mut operands, &moving, (whole, self.piece), prefetch_near),
            }
            self.pieces(&mut operands, &[], (usize::from(rest > 0), rest), |_| ());
        }
    }

    /// Runs the kernels on some pieces of `count` elements, and moves past them.
    ///
    /// # Safety
    /// There is an operand for each slot, as its kernel needs it. `moving` numbers some of them.
    #[inline(always)]
    unsafe fn pieces(
        &self,
        operands: &mut [Strided],
        moving: &[usize],
        (pieces, count): (usize, usize),
        prefetch: impl Fn(*const u8),
    ) {
        let links = &self.links[..];
        // SAFETY: the caller's promise. A link's range and bits are those of its slots.
        unsafe {
            for _ in 0..pieces {
                for link in links {
                    let (own, mut prefetches) =
                        (operands.get_unchecked(link.operands.clone()), link.prefetches);
                    while prefetches != 0 {
                        let operand = own.get_unchecked(prefetches.trailing_zeros() as usize);
                        let (mut line, end) = (operand.ptr, operand.at(0, count));
                        // Eight lines at a time: a narrow operand's are prefetched more than once.
                        while line < end {
                            (0..8).for_each(|at| prefetch(line.wrapping_add(AHEAD + at * LINE)));
                            line = line.wrapping_add(8 * LINE);
                        }
                        prefetches &= prefetches - 1;
                    }
                    (link.kernel)(&Block::new(own, count * link.units, 1));
                }
                for &at in moving {
                    let operand = operands.get_unchecked_mut(at);
                    operand.ptr = operand.at(0, count);
                }
            }
        }
    }
}
