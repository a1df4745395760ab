//! Reduction by a pairwise tree.
//!
//! Each pass removes one axis, the longest first, so that what is left for the next is small. A
//! pass sees `n` rows (the reduced axis) of `m` columns (the innermost kept axis):
//!
//! - If the reduced axis is the faster one, each column is reduced alone, as [`Reduce`]'s `row`.
//! - Otherwise whole rows are combined, which vectorises across the columns. Rows too narrow for
//!   that are first joined sixteen at a time, and the sixteen lanes folded at the end. With one
//!   column, that is `row` again.
//!
//! So the tree follows from shape and strides alone. Kernels, buffers and threads only change who
//! computes which of its nodes. Integers and bools, whose results are exact, may take another.

use alloc::string::{String, ToString};
use alloc::vec::Vec;

use strida_dtype::Result;
use strida_iter::BufferReason;
use strida_iter::raw::{Copier, Scratch, Traversal};
use strida_kernel::{Backend, Context, Reduce};

use super::Reduction;
use super::axes::{Axes, INPUT, MASK, RESULT};
use super::cascade::Combiner;
use super::pass::{Pass, PassInput};

/// # Safety
/// `axes` are those of the reduction, whose input is not empty, and the result is writable.
pub(super) unsafe fn reduce(reduction: &Reduction<'_>, mut axes: Axes) -> Result<()> {
    let combiner = combiner(reduction)?;
    let mut source = PassInput::of(reduction);
    let mut _partials = None;
    loop {
        longest_first(&mut axes);
        if axes.reduced.depth() <= 1 {
            // SAFETY: the caller's promise, or the last pass wrote the partial results.
            return unsafe { Pass::new(&combiner, &source, axes, reduction.seed.as_ref())?.run() };
        }
        let partials =
            Scratch::new(combiner.dtype(), axes.kept.count_from(0) * axes.reduced.count_from(1))?;
        let (now, next) = split_off_pass(&axes, partials.as_ptr(), combiner.dtype().itemsize());
        // SAFETY: as above, and the scratch has an element for each position of the other axes.
        unsafe { Pass::new(&combiner, &source, now, None)?.run()? };
        (axes, source, _partials) = (next, PassInput::ready(combiner.dtype()), Some(partials));
    }
}

/// What `explain` tells of the pass that reads the input.
pub(super) struct Summary {
    pub(super) words: String,
    pub(super) buffered: Option<BufferReason>,
    pub(super) backend: Option<Backend>,
}

pub(super) fn first_pass(reduction: &Reduction<'_>, axes: &mut Axes) -> Result<Summary> {
    let combiner = combiner(reduction)?;
    longest_first(axes);
    let passes = axes.reduced.depth().max(1);
    let first = if passes > 1 {
        split_off_pass(axes, core::ptr::null_mut(), combiner.dtype().itemsize()).0
    } else {
        axes.clone()
    };
    let pass = Pass::new(&combiner, &PassInput::of(reduction), first, None)?;
    let mut words =
        format!("pairwise tree along the {} axis", if pass.inner { "inner" } else { "outer" });
    if passes > 1 {
        words += &format!(", in the first of {passes} passes");
    }
    words += &pass.schedule.to_string();
    let buffered = pass.buffering.is_some().then_some(BufferReason::Scattered);
    Ok(Summary {
        words,
        buffered,
        backend: reduction.reducer.kernel::<Reduce>().map(|kernel| kernel.backend()),
    })
}

fn combiner<'a>(reduction: &'a Reduction<'_>) -> Result<Combiner<'a>> {
    let reducer = &reduction.reducer;
    Ok(Combiner {
        context: Context::new(&reducer.dispatch.kernel, &reducer.dtypes, &[])?,
        kernel: reducer.kernel::<Reduce>().map(|kernel| **kernel),
        copier: Copier::of(reducer.accumulator()),
    })
}

/// Runs the reduced axes forward in memory, merges them, and brings the longest innermost.
fn longest_first(Axes { kept, reduced }: &mut Axes) {
    reduced.sort_by(INPUT);
    reduced.run_forward();
    reduced.coalesce();
    if let Some(longest) = (0..reduced.depth()).rev().max_by_key(|&axis| reduced.len(axis)) {
        reduced.move_inward(longest, 0);
    }
    *kept = kept.starting_at(&[INPUT, RESULT, MASK].map(|operand| reduced.first(operand)));
}

/// The pass over the innermost reduced axis into `partials`, and the axes that are left after it.
fn split_off_pass(
    Axes { kept, reduced }: &Axes,
    partials: *mut u8,
    itemsize: usize,
) -> (Axes, Axes) {
    let mut others: Vec<_> = (0..kept.depth())
        .map(|axis| (kept, axis))
        .chain((1..reduced.depth()).map(|axis| (reduced, axis)))
        .collect();
    others.sort_by_key(|(loops, axis)| loops.stride(*axis, INPUT).unsigned_abs());
    let empty = |firsts: [*mut u8; 3]| Axes {
        kept: Traversal::new(firsts),
        reduced: Traversal::new(firsts),
    };
    let mut now = empty([kept.first(INPUT), partials, kept.first(MASK)]);
    let mut next = empty([partials, kept.first(RESULT), core::ptr::null_mut()]);
    now.reduced.push(reduced.len(0), [reduced.stride(0, INPUT), 0, reduced.stride(0, MASK)]);
    let mut step = itemsize as isize;
    for (loops, axis) in others {
        let len = loops.len(axis);
        now.kept.push(len, [loops.stride(axis, INPUT), step, loops.stride(axis, MASK)]);
        let later = if core::ptr::eq(loops, kept) { &mut next.kept } else { &mut next.reduced };
        later.push(len, [step, loops.stride(axis, RESULT), 0]);
        step *= len as isize;
    }
    now.kept.coalesce();
    next.kept.coalesce();
    (now, next)
}
