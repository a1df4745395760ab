//! Gets elements from one dtype and place to another.
//!
//! Within one dtype that is a copy or a byte swap ([`copier`]). Records and sub-arrays go field by
//! field ([`parts`]). Anything else is a cast loop, which needs aligned elements in native order, so
//! a copy into a buffer may come before it, and one out of a buffer after it. Dtypes with no
//! loop between them may be cast in two steps ([`chained`]).

mod chained;
mod copier;
mod parts;

use alloc::boxed::Box;
use alloc::vec::Vec;

pub use copier::Copier;
use strida_dtype::{DType, Result, find_cast_chain};
use strida_kernel::{
    Backend, Block, Cast, Context, FpFlags, Fusable, Registered, Strided, find_cast,
};

use self::chained::{Chained, RunningChained};
use self::parts::Parts;
use crate::buffer_size::block_len;
use crate::bytes::COLUMN_RUN;
use crate::chain::{Links, Slot};
use crate::masked::{Compactor, selected_runs};
use crate::scratch::Scratch;
use crate::tiles::tiles;

/// A cast takes rows shorter than this by columns: starting a vector loop for each costs more.
const SHORT_ROW: usize = 24;

/// The steps from one dtype to another. It is immutable; [`start`](Self::start) gives the working
/// state for one thread.
#[derive(Clone, Debug)]
pub struct Transfer(Steps);

#[derive(Clone, Debug)]
enum Steps {
    Move(Copier),
    Cast(CastSteps),
    Parts(Parts),
    Chained(Box<Chained>),
}

#[derive(Clone, Debug)]
struct CastSteps {
    before: Option<Copier>,
    kernel: &'static Registered<Cast>,
    after: Option<Copier>,
    dtypes: [DType; 2],
    block: usize,
}

impl Transfer {
    /// The transfer of about `count` elements between two dtypes, each given with whether its
    /// elements are aligned. It does not check the casting level.
    pub fn new(
        (from, from_aligned): (&DType, bool),
        (to, to_aligned): (&DType, bool),
        count: usize,
    ) -> Result<Self> {
        if Parts::applies(from, to) {
            return Parts::new((from, from_aligned), (to, to_aligned), count)
                .map(|parts| Self(Steps::Parts(parts)));
        }
        if from == to || from.eq_ignore_byte_order(to) {
            return Ok(Self(Steps::Move(Copier::new(
                from,
                from.is_swapped() != to.is_swapped(),
                count,
            ))));
        }
        let tidy = |dtype: &DType, aligned: bool| {
            (!aligned || dtype.is_swapped()).then(|| Copier::new(dtype, dtype.is_swapped(), count))
        };
        let dtypes =
            [from, to].map(|dtype| if dtype.is_swapped() { dtype.native() } else { dtype.clone() });
        let kernel = match find_cast(&dtypes[0], &dtypes[1]) {
            Ok(kernel) => kernel,
            Err(error) => {
                let (middle, _) = find_cast_chain(&dtypes[0], &dtypes[1]).ok_or(error)?;
                let chained = Chained::new((from, from_aligned), middle, (to, to_aligned), count)?;
                return Ok(Self(Steps::Chained(Box::new(chained))));
            }
        };
        Ok(Self(Steps::Cast(CastSteps {
            before: tidy(from, from_aligned),
            kernel,
            // A loop writes whole elements, and the padding of a view of some fields holds the others.
            after: if to.has_padding() {
                Some(Copier::sparing_padding(to))
            } else {
                tidy(to, to_aligned)
            },
            block: block_len(from.itemsize().max(to.itemsize())).min(count.max(1)),
            dtypes,
        })))
    }

    /// Whether it casts nothing, and so cannot fail.
    pub(crate) fn is_move(&self) -> bool {
        matches!(self.0, Steps::Move(_))
    }

    /// Makes a plain copy's transposes write around the caches, and says whether it could.
    pub(crate) fn stream_transposes(&mut self) -> bool {
        if let Steps::Move(copier) = &mut self.0 { copier.stream_transposes() } else { false }
    }

    /// Appends the transfer to a chain, if it is made of dense kernels.
    pub(crate) fn link(&self, links: &mut Links, from: Slot, to: Slot) -> Option<()> {
        let steps = match &self.0 {
            Steps::Move(copier) => return copier.link(links, from, to),
            Steps::Cast(steps) => steps,
            Steps::Parts(_) | Steps::Chained(_) => return None,
        };
        let kernel = steps.kernel.dense()?;
        let mut staged = |copier: &Option<Copier>, dtype: &DType| {
            copier.as_ref().map(|_| links.register(dtype.itemsize()))
        };
        let source = staged(&steps.before, &steps.dtypes[0]).unwrap_or(from);
        let target = staged(&steps.after, &steps.dtypes[1]).unwrap_or(to);
        steps.before.as_ref().map_or(Some(()), |copier| copier.link(links, from, source))?;
        links.push(kernel, [source, target]);
        steps.after.as_ref().map_or(Some(()), |copier| copier.link(links, target, to))
    }

    /// How an interpreter does the transfer, if it is one cast loop that has an opcode.
    pub fn fusable(&self) -> Option<Fusable> {
        match &self.0 {
            Steps::Cast(CastSteps { before: None, kernel, after: None, .. }) => kernel.fusable(),
            _ => None,
        }
    }

    /// The hardware flags that count, if there is a cast loop.
    pub(crate) fn flags(&self) -> Option<FpFlags> {
        match &self.0 {
            Steps::Move(_) | Steps::Parts(_) => None,
            Steps::Cast(steps) => Some(steps.kernel.flags()),
            Steps::Chained(chained) => Some(chained.steps[0].flags()? | chained.steps[1].flags()?),
        }
    }

    /// The backend of the cast loop, if there is one.
    pub fn backend(&self) -> Option<Backend> {
        match &self.0 {
            Steps::Move(_) | Steps::Parts(_) => None,
            Steps::Cast(steps) => Some(steps.kernel.backend()),
            Steps::Chained(chained) => chained.steps[1].backend(),
        }
    }

    /// The rough time per element, in nanoseconds.
    pub fn cost(&self) -> f32 {
        match &self.0 {
            Steps::Move(_) => 0.15,
            Steps::Parts(parts) => parts.cost(),
            Steps::Cast(steps) => steps.kernel.cost(),
            Steps::Chained(chained) => chained.steps.iter().map(Self::cost).sum(),
        }
    }

    /// Readies the transfer to run.
    pub fn start(&self) -> Result<RunningTransfer<'_>> {
        Ok(RunningTransfer(match &self.0 {
            Steps::Move(copier) => Running::Move(copier),
            Steps::Parts(parts) => Running::Parts(parts, parts.start()?),
            Steps::Chained(chained) => Running::Chained(Box::new(chained.start()?)),
            Steps::Cast(steps) => {
                let scratch = |copier: &Option<Copier>, dtype| {
                    copier
                        .as_ref()
                        .map(|_| Scratch::new(dtype, steps.block).map(Box::new))
                        .transpose()
                };
                Running::Cast(RunningCast {
                    steps,
                    context: Context::new(steps.kernel, &steps.dtypes, &[])?,
                    before: scratch(&steps.before, &steps.dtypes[0])?,
                    after: scratch(&steps.after, &steps.dtypes[1])?,
                })
            }
        }))
    }
}

/// A [`Transfer`] with its working memory.
#[derive(Debug)]
pub struct RunningTransfer<'a>(Running<'a>);

#[derive(Debug)]
enum Running<'a> {
    Move(&'a Copier),
    Cast(RunningCast<'a>),
    Parts(&'a Parts, Vec<RunningTransfer<'a>>),
    Chained(Box<RunningChained<'a>>),
}

#[derive(Debug)]
struct RunningCast<'a> {
    steps: &'a CastSteps,
    context: Context<'a>,
    before: Option<Box<Scratch>>,
    after: Option<Box<Scratch>>,
}

impl RunningTransfer<'_> {
    /// Transfers `outer` rows of `inner` elements.
    ///
    /// # Safety
    /// As for [`Copier::run`], with the dtypes and alignments that the transfer was made for; the
    /// destination's elements are distinct.
    #[inline(always)]
    pub unsafe fn run(
        &mut self,
        from: Strided,
        to: Strided,
        inner: usize,
        outer: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            match &mut self.0 {
                Running::Parts(parts, running) => parts.run(running, [from, to], inner, outer)?,
                Running::Chained(chained) => chained.run(from, to, inner, outer)?,
                Running::Move(copier) => copier.run(from, to, inner, outer),
                // With no scratch, both ends are aligned and native, as the loop needs.
                Running::Cast(cast @ RunningCast { before: None, after: None, .. }) => {
                    cast.convert(from, to, inner, outer)?
                }
                Running::Cast(cast) => cast.run(from, to, inner, outer)?,
            }
        }
        Ok(())
    }

    /// As [`run`](Self::run), for the elements that the third operand selects. The others are not
    /// cast, so they raise no error.
    ///
    /// # Safety
    /// As for `run`, and the mask is initialised bytes.
    pub unsafe fn run_masked(
        &mut self,
        operands: &[Strided],
        inner: usize,
        outer: usize,
    ) -> Result<()> {
        // SAFETY: the caller's promise.
        unsafe {
            let compactor = match &self.0 {
                Running::Move(copier) if copier.run_masked(&Block::new(operands, inner, outer)) => {
                    return Ok(());
                }
                Running::Cast(cast) => Compactor::new(&cast.steps.dtypes, 1),
                _ => None,
            };
            let each = &mut |run: &[Strided], len, _| self.run(run[0], run[1], len, 1);
            match compactor {
                Some(compactor) => compactor.run(operands, inner, outer, each),
                None => selected_runs(operands, inner, outer, each),
            }
        }
    }
}

impl RunningCast<'_> {
    unsafe fn run(&self, from: Strided, to: Strided, inner: usize, outer: usize) -> Result<()> {
        for (row, column, rows, columns) in tiles(outer, inner, self.steps.block) {
            let (from, to) = (from.offset(row, column), to.offset(row, column));
            let source = self.before.as_ref().map_or(from, |scratch| scratch.rows(columns));
            let target = self.after.as_ref().map_or(to, |scratch| scratch.rows(columns));
            // SAFETY: a block fits the scratch, which is written before it is read.
            unsafe {
                if let Some(copier) = &self.steps.before {
                    copier.run(from, source, columns, rows);
                }
                self.convert(source, target, columns, rows)?;
                if let Some(copier) = &self.steps.after {
                    copier.run(target, to, columns, rows);
                }
            }
        }
        Ok(())
    }

    #[inline(always)]
    unsafe fn convert(&self, from: Strided, to: Strided, inner: usize, outer: usize) -> Result<()> {
        let flat = from.is_flat(inner) && to.is_flat(inner);
        let (inner, outer) = if flat { (inner * outer, 1) } else { (inner, outer) };
        // SAFETY: the caller's promise; a flat block has the same elements as one long row, and a
        // turned one as the block.
        unsafe {
            // The order decides which error is reported first, but a dense kernel cannot fail.
            if inner >= SHORT_ROW || outer <= inner || self.steps.kernel.dense().is_none() {
                return self.context.run(&Block::new(&[from, to], inner, outer));
            }
            (0..outer).step_by(COLUMN_RUN).try_for_each(|row| {
                let turned = [from, to].map(|side| side.offset(row, 0).transposed());
                self.context.run(&Block::new(&turned, COLUMN_RUN.min(outer - row), inner))
            })
        }
    }
}
