//! Transfers of records and sub-arrays, part by part.
//!
//! Fields pair up by position. A value that is not a record goes to every field, and a record of
//! one field stands for that field. Sub-arrays broadcast; where the source's is too short, the rest
//! of the target's is zero, and where it is too long, its start is taken. Padding is left alone,
//! since in a view of some fields it holds the others.
//!
//! Each part has a transfer of its own, which runs over a block of records before the next part's.

use alloc::sync::Arc;
use alloc::vec::Vec;

use strida_dtype::{CastKey, DType, Result, Scalar, find_cast_rule};
use strida_kernel::Strided;

use super::{RunningTransfer, Transfer};
use crate::buffer_size::block_len;
use crate::tiles::tiles;

#[derive(Clone, Debug)]
pub(super) struct Parts {
    steps: Vec<Step>,
    /// What each target is set to first, if the steps do not cover it.
    blank: Option<Arc<Scalar>>,
    block: usize,
}

#[derive(Clone, Debug)]
struct Step {
    offsets: [usize; 2],
    axes: Vec<Axis>,
    transfer: Transfer,
}

/// An axis of a sub-array: its length, and the steps in the source and the target.
#[derive(Clone, Copy, Debug)]
struct Axis {
    len: usize,
    steps: [usize; 2],
}

/// A dtype, and whether its elements are aligned.
type End<'a> = (&'a DType, bool);

impl Parts {
    /// Whether the transfer goes by parts, as opposed to a whole move or a registered loop.
    #[inline]
    pub(super) fn applies(from: &DType, to: &DType) -> bool {
        if !from.has_parts() && !to.has_parts() {
            return false;
        }
        if from == to {
            return to.has_padding();
        }
        match find_cast_rule(from, to) {
            Some((CastKey::From(_), _)) => from.has_parts(),
            Some((CastKey::To(_), _)) => to.has_parts(),
            _ => false,
        }
    }

    pub(super) fn new(from: End<'_>, to: End<'_>, count: usize) -> Result<Self> {
        let block = block_len(from.0.itemsize().max(to.0.itemsize())).min(count.max(1));
        let step = |(source, at): (&DType, usize),
                    (target, to_at): (&DType, usize),
                    axes: Vec<Axis>| {
            let count = block.saturating_mul(axes.last().map_or(1, |axis| axis.len));
            let transfer = Transfer::new(part(from, source, at), part(to, target, to_at), count)?;
            Ok(Step { offsets: [at, to_at], axes, transfer })
        };
        if from.0.fields().is_some() || to.0.fields().is_some() {
            let len = to.0.fields().map_or(1, <[_]>::len);
            let steps = (0..len).map(|i| step(field(from.0, i), field(to.0, i), Vec::new()));
            return Ok(Self { steps: steps.collect::<Result<_>>()?, blank: None, block });
        }
        let [source, target] =
            [from.0, to.0].map(|dtype| dtype.sub_array().unwrap_or((dtype, &[])));
        let blank = || Scalar::zeroed(to.0.clone()).map(Arc::new);
        if to.0.has_too_many_empty_parts() {
            return Ok(Self { steps: Vec::new(), blank: None, block });
        }
        if source.1.contains(&0) || target.1.contains(&0) {
            return Ok(Self { steps: Vec::new(), blank: Some(blank()?), block });
        }
        let axes = broadcast(source, target);
        let covered = axes.iter().map(|axis| axis.len).eq(target.1.iter().copied());
        let steps = vec![step((source.0, 0), (target.0, 0), axes)?];
        Ok(Self { steps, blank: (!covered).then(blank).transpose()?, block })
    }

    pub(super) fn cost(&self) -> f32 {
        let repeats = |step: &Step| step.axes.iter().map(|axis| axis.len as f32).product::<f32>();
        self.steps.iter().map(|step| repeats(step) * (step.transfer.cost() + 0.3)).sum()
    }

    pub(super) fn start(&self) -> Result<Vec<RunningTransfer<'_>>> {
        self.steps.iter().map(|step| step.transfer.start()).collect()
    }

    /// # Safety
    /// As for [`RunningTransfer::run`]; `running` came from [`start`](Self::start).
    pub(super) unsafe fn run(
        &self,
        running: &mut [RunningTransfer<'_>],
        ends: [Strided; 2],
        inner: usize,
        outer: usize,
    ) -> Result<()> {
        for (row, column, rows, columns) in tiles(outer, inner, self.block) {
            let ends = ends.map(|end| end.offset(row, column));
            // SAFETY: the caller's promise, and every part lies inside its element.
            unsafe {
                if let Some(blank) = self.blank.as_deref().map(Scalar::as_item) {
                    for to in (0..rows * columns).map(|at| ends[1].at(at / columns, at % columns)) {
                        blank.dtype().storage().assign(blank.as_ptr(), to);
                    }
                }
                for (step, part) in self.steps.iter().zip(&mut *running) {
                    repeat(part, &step.axes, shifted(ends, step.offsets), columns, rows)?;
                }
            }
        }
        Ok(())
    }
}

/// The dtype and offset of a record's field; anything else stands for itself.
fn field(dtype: &DType, index: usize) -> (&DType, usize) {
    dtype.fields().map_or((dtype, 0), |fields| (fields[index].dtype(), fields[index].offset()))
}

fn part<'a>((whole, aligned): End<'_>, dtype: &'a DType, offset: usize) -> End<'a> {
    (dtype, aligned && (whole.alignment() | offset).is_multiple_of(dtype.alignment()))
}

/// The axes of the target, each as far as the source can fill it.
fn broadcast(source: (&DType, &[usize]), target: (&DType, &[usize])) -> Vec<Axis> {
    let mut steps = [source.0.itemsize(), target.0.itemsize()];
    let given = source.1.iter().rev().chain(core::iter::repeat(&1));
    let mut axes = Vec::new();
    for (&len, &given) in target.1.iter().rev().zip(given) {
        axes.push(match given {
            1 => Axis { len, steps: [0, steps[1]] },
            _ => Axis { len: len.min(given), steps },
        });
        steps = [steps[0] * given, steps[1] * len];
    }
    axes.reverse();
    axes
}

fn shifted(ends: [Strided; 2], offsets: [usize; 2]) -> [Strided; 2] {
    [0, 1].map(|end| Strided { ptr: ends[end].ptr.wrapping_add(offsets[end]), ..ends[end] })
}

/// Runs `part` at every position of `axes`.
///
/// # Safety
/// As for [`RunningTransfer::run`], at each of those positions.
unsafe fn repeat(
    part: &mut RunningTransfer<'_>,
    axes: &[Axis],
    ends: [Strided; 2],
    columns: usize,
    rows: usize,
) -> Result<()> {
    // SAFETY: the caller's promise; each arm covers the same elements in another order.
    unsafe {
        match axes {
            [] => part.run(ends[0], ends[1], columns, rows),
            [last] if last.len > columns => (0..rows).try_for_each(|row| {
                let along = |end: usize| {
                    Strided::new(ends[end].at(row, 0), last.steps[end] as isize, ends[end].inner)
                };
                part.run(along(0), along(1), last.len, columns)
            }),
            [first, rest @ ..] => (0..first.len).try_for_each(|index| {
                repeat(
                    part,
                    rest,
                    shifted(ends, first.steps.map(|step| step * index)),
                    columns,
                    rows,
                )
            }),
        }
    }
}
