//! The order in which sums and products are taken, and the memory that they may use.
//!
//! Each term is first summed over the labels that neither the output nor another term has. Terms
//! are then multiplied two at a time, the pair with the smallest product first. A pair is one
//! stacked matrix product, so no array with an axis for every label is ever made. A path limits the
//! choice to the terms of its current stage.
//!
//! A step may still need a large temporary: an intermediate result, or a copy of a term that has
//! another dtype or whose axes do not merge, as those of sliding windows do not. Then one label of
//! that temporary is cut in two, and each half is contracted on its own. The halves of an output
//! label fill the halves of the result, and those of a summed label are added.

use alloc::vec::Vec;

use strida_layout::Dims;

use super::search::replaced;
use super::subscripts::{Label, Labels, Subscripts};
use super::term::{Lengths, Term, axes_of, lengths, size};
use crate::ufuncs::{ADD, MATMUL, MULTIPLY};
use crate::{Array, ArrayRef, Casting, CowArray, DType, Result, Ufunc, View};

/// The most bytes in a temporary. Matrices of this size still multiply at full speed.
pub(crate) const TEMPORARY_BYTES: usize = 4 << 20;

pub(super) struct Contraction<'a> {
    terms: Vec<Term<'a>>,
    output: Labels,
    lengths: Lengths,
    dtype: DType,
    /// The positions of the terms of each stage that is left, as in a path. With none, any two terms
    /// may be multiplied.
    stages: Vec<Vec<usize>>,
}

/// A sum over labels of one term, or the product of two. The result has the labels of the stack,
/// the rows and the columns.
struct Step {
    left: usize,
    right: Option<usize>,
    stack: Labels,
    rows: Labels,
    summed: Labels,
    columns: Labels,
}

impl Step {
    fn of_left(&self) -> [&[Label]; 3] {
        [&self.stack, &self.rows, &self.summed]
    }

    fn of_right(&self) -> [&[Label]; 3] {
        [&self.stack, &self.summed, &self.columns]
    }

    fn of_result(&self) -> [&[Label]; 3] {
        [&self.stack, &self.rows, &self.columns]
    }

    fn ufunc(&self) -> &'static Ufunc {
        if self.summed.is_empty() { &MULTIPLY } else { &MATMUL }
    }
}

/// The labels that pass `test`, and the others.
fn parted(labels: &[Label], test: impl Fn(&Label) -> bool) -> (Labels, Labels) {
    let (mut passed, mut others) = (Labels::new(), Labels::new());
    labels
        .iter()
        .for_each(|label| if test(label) { &mut passed } else { &mut others }.push(*label));
    (passed, others)
}

impl<'a> Contraction<'a> {
    pub(super) fn new(
        subscripts: Subscripts,
        operands: Vec<View<'a>>,
        dtype: DType,
    ) -> Result<Self> {
        let Subscripts { inputs, output } = subscripts;
        let lengths = lengths(&operands, &inputs)?;
        let mut terms = Vec::with_capacity(inputs.len());
        for (view, own) in core::iter::zip(operands, inputs) {
            terms.push(Term::new(view, own, &lengths)?);
        }
        Ok(Self { terms, output, lengths, dtype, stages: Vec::new() })
    }

    /// Takes the products in the order of a path, which has been checked.
    pub(super) fn following(mut self, steps: &[Vec<usize>]) -> Self {
        self.stages = steps.to_vec();
        self.end_stages();
        self
    }

    /// A stage that is down to one term is over, and that term moves to the end.
    fn end_stages(&mut self) {
        while let Some(&[at]) = self.stages.first().map(Vec::as_slice) {
            self.terms[at..].rotate_left(1);
            self.stages.remove(0);
        }
    }

    pub(super) fn dtype(&self) -> &DType {
        &self.dtype
    }

    pub(super) fn shape(&self) -> Vec<usize> {
        self.output.iter().map(|label| self.lengths[label]).collect()
    }

    /// The result. If there is nothing to compute it is a view, and of the operand's dtype.
    pub(super) fn run(mut self) -> Result<CowArray<'a>> {
        while let Some(step) = self.next_step() {
            if self.label_to_cut(&step, !self.is_last(&step))?.is_some() {
                let mut result = Array::builder(self.shape()).dtype(&self.dtype).empty()?;
                return self.run_into(&mut result).map(|()| result.into());
            }
            self.apply(step)?;
        }
        let last = self.terms.remove(0);
        if last.labels == self.output {
            return Ok(last.array);
        }
        let order = &*axes_of(&self.output, &last.labels);
        Ok(match last.array {
            CowArray::View(view) => view.transpose(order)?.into(),
            CowArray::Owned(array) => array.into_transpose(order)?.into(),
        })
    }

    pub(super) fn run_owned(self) -> Result<Array> {
        let dtype = self.dtype.clone();
        match self.run()? {
            CowArray::View(view) => view.astype(dtype),
            CowArray::Owned(array) => Ok(array),
        }
    }

    /// Writes the result into `target`, which has its shape and overlaps no term.
    pub(super) fn run_into(mut self, target: &mut ArrayRef) -> Result<()> {
        while let Some(step) = self.next_step() {
            let as_term = Term { array: target.view().into(), labels: self.output.clone() };
            let is_direct = self.is_last(&step)
                && *target.dtype() == self.dtype
                && (step.right.is_none() || as_term.merges(step.of_result(), &self.lengths)?);
            if let Some(label) = self.label_to_cut(&step, !is_direct)? {
                return self.in_halves(label, target);
            }
            if is_direct {
                return self.apply_into(&step, target);
            }
            self.apply(step)?;
        }
        if *target.dtype() == self.dtype {
            target.assign(self.run()?)
        } else {
            target.assign(self.run_owned()?)
        }
    }

    fn in_halves(&self, label: Label, target: &mut ArrayRef) -> Result<()> {
        let len = self.lengths[&label];
        let half = |range: core::ops::Range<usize>| -> Result<Contraction<'_>> {
            let terms = self.terms.iter().map(|term| term.part(label, range.clone()));
            let (terms, mut lengths) = (terms.collect::<Result<_>>()?, self.lengths.clone());
            lengths[&label] = range.len();
            Ok(Contraction {
                terms,
                lengths,
                output: self.output.clone(),
                dtype: self.dtype.clone(),
                stages: self.stages.clone(),
            })
        };
        let (first, second) = (half(0..len / 2)?, half(len / 2..len)?);
        let [axis] = axes_of(&[label], &self.output)[..] else {
            return target.assign(crate::add(first.run_owned()?, second.run_owned()?)?);
        };
        let (mut head, mut tail) = target.view_mut().split_at(axis, len / 2)?;
        first.run_into(&mut head)?;
        second.run_into(&mut tail)
    }

    /// Whether the output has `label`, or a term other than those at `own`.
    fn is_needed(&self, label: &Label, own: &[usize]) -> bool {
        let mut others = self.terms.iter().enumerate().filter(|(at, _)| !own.contains(at));
        self.output.contains(label) || others.any(|(_, term)| term.has(label))
    }

    fn next_step(&self) -> Option<Step> {
        let count = self.terms.len();
        let pairs = (0..count).flat_map(|right| (0..right).map(move |left| (left, right)));
        let is_due = |at| self.stages.first().is_none_or(|stage| stage.contains(&at));
        let pairs = pairs.filter(|&(left, right)| is_due(left) && is_due(right));
        let products = pairs.map(|(left, right)| self.product(left, right));
        (0..count).find_map(|at| self.sum(at)).or_else(|| {
            products.min_by_key(|step| size(step.of_result().into_iter().flatten(), &self.lengths))
        })
    }

    /// The sum over the labels that only the term `at` has, if there are any.
    fn sum(&self, at: usize) -> Option<Step> {
        let (rows, summed) = parted(&self.terms[at].labels, |label| self.is_needed(label, &[at]));
        let (stack, columns) = (Labels::new(), Labels::new());
        (!summed.is_empty()).then_some(Step { left: at, right: None, stack, rows, summed, columns })
    }

    fn product(&self, left: usize, right: usize) -> Step {
        let (a, b) = (&self.terms[left], &self.terms[right]);
        let (shared, rows) = parted(&a.labels, |label| b.has(label));
        let (stack, summed) = parted(&shared, |label| self.is_needed(label, &[left, right]));
        let (_, columns) = parted(&b.labels, |label| a.has(label));
        Step { left, right: Some(right), stack, rows, summed, columns }
    }

    fn is_last(&self, step: &Step) -> bool {
        self.terms.len() == 1 + usize::from(step.right.is_some())
    }

    /// A label to cut, if `step` needs too large a temporary. The result of the step may be such a
    /// temporary.
    fn label_to_cut(&self, step: &Step, result_is_temporary: bool) -> Result<Option<Label>> {
        let bytes = |groups: [&[Label]; 3]| {
            size(groups.into_iter().flatten(), &self.lengths).saturating_mul(self.dtype.itemsize())
        };
        let mut largest = if result_is_temporary { step.of_result() } else { [&[][..]; 3] };
        let factors =
            step.right.map(|right| [(step.left, step.of_left()), (right, step.of_right())]);
        for (at, groups) in factors.into_iter().flatten() {
            let term = &self.terms[at];
            if bytes(groups) > bytes(largest).max(TEMPORARY_BYTES)
                && (*term.array.dtype() != self.dtype || !term.merges(groups, &self.lengths)?)
            {
                largest = groups;
            }
        }
        if bytes(largest) <= TEMPORARY_BYTES {
            return Ok(None);
        }
        // Cutting a summed label makes a full-size result for each half, so that result must be
        // small.
        let result = bytes([&self.output, &[], &[]]);
        let is_cheap = |label: &Label| result <= TEMPORARY_BYTES || self.output.contains(label);
        let labels = largest.into_iter().flatten().filter(|label| self.lengths[label] > 1);
        let best = labels.max_by_key(|label| (is_cheap(label), self.lengths[label]));
        Ok(best.filter(|label| is_cheap(label) || result < bytes(largest)).copied())
    }

    fn factors(&self, step: &Step, right: usize) -> Result<(CowArray<'_>, CowArray<'_>)> {
        let left = self.terms[step.left].as_matrices(step.of_left(), &self.lengths)?;
        Ok((left, self.terms[right].as_matrices(step.of_right(), &self.lengths)?))
    }

    fn reduction(&self, step: &Step) -> crate::ufunc::Reduce<'_> {
        let term = &self.terms[step.left];
        ADD.reduce(&term.array).axes(&*axes_of(&step.summed, &term.labels)).dtype(&self.dtype)
    }

    /// Replaces the terms of `step` with its result.
    fn apply(&mut self, step: Step) -> Result<()> {
        let labels: Labels = step.of_result().into_iter().flatten().copied().collect();
        let Some(right) = step.right else {
            let sums = self.reduction(&step).run()?;
            self.terms[step.left] = Term { array: sums.into(), labels };
            return Ok(());
        };
        let product = match self.factors(&step, right)? {
            (a, b)
                if a.dtype().is(&self.dtype)
                    && b.dtype().is(&self.dtype)
                    && self.dtype.is_singleton() =>
            {
                step.ufunc().apply_binary(&a, &b)?
            }
            factors => {
                step.ufunc().call(factors).dtype(&self.dtype).casting(Casting::Unsafe).run()?
            }
        };
        let shape: Dims<_> = labels.iter().map(|label| self.lengths[label]).collect();
        self.terms.remove(right);
        self.terms.remove(step.left);
        self.terms.push(Term { array: product.into_reshape(&*shape)?.into(), labels });
        if let Some(stage) = self.stages.first_mut() {
            let is_due: Vec<_> = (0..=self.terms.len()).map(|at| stage.contains(&at)).collect();
            let is_due = replaced(&is_due, &[step.left, right], true);
            *stage = (0..is_due.len()).filter(|&at| is_due[at]).collect();
            self.end_stages();
        }
        Ok(())
    }

    /// Writes the result of the last step into `target`, whose axes merge as the step needs.
    fn apply_into(&self, step: &Step, target: &mut ArrayRef) -> Result<()> {
        let mut target = target
            .transpose_mut(&*axes_of(step.of_result().into_iter().flatten(), &self.output))?;
        let Some(right) = step.right else {
            return self.reduction(step).run_into(&mut target);
        };
        let mut target =
            target.into_reshape(step.of_result().map(|group| size(group, &self.lengths)))?;
        let call = step.ufunc().call(self.factors(step, right)?);
        call.dtype(&self.dtype).casting(Casting::Unsafe).out(&mut target).run()
    }
}
