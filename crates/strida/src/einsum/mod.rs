//! Sums of products in Einstein's notation.
//!
//! Each operand first loses its repeated labels, as diagonals, and those that are its alone, as
//! sums. Operands are then multiplied two at a time, the pair with the smallest product first. A
//! pair is one stacked matrix product, so no array with an axis for every label is ever made.

mod subscripts;

use std::collections::BTreeMap;

use strida_dtype::ensure;
use subscripts::{Label, Subscripts};

use crate::ufuncs::ADD;
use crate::{Arg, Array, ArrayList, ArrayRef, CowArray, DType, Result, View, result_type};

/// Multiplies the operands along the axes that have the same letter, and sums over the letters that
/// the output lacks.
///
/// Without `->`, the output has the letters that occur once, in alphabetical order. `...` stands
/// for axes that broadcast. The sums are taken in the operands' common dtype, even a small one.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[1, 2], [3, 4]];
/// assert_eq!(strida::einsum("ij,jk", [&a, &a])?, a.matmul(&a)?);
/// assert_eq!(strida::einsum("...i,...i->...", [&a, &a])?, array![5, 25]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn einsum(subscripts: &str, operands: impl ArrayList) -> Result<Array> {
    let operands = operands.to_list()?.iter().map(Arg::to_array).collect::<Result<Vec<_>>>()?;
    contract(subscripts, operands.iter().map(|operand| operand.view()).collect())?.into_owned()
}

impl ArrayRef {
    /// The [`einsum`] of this array alone. It is a view if nothing is summed.
    pub fn einsum(&self, subscripts: &str) -> Result<CowArray<'_>> {
        contract(subscripts, vec![self.view()])
    }
}

type Lengths = BTreeMap<Label, usize>;

fn contract<'a>(subscripts: &str, operands: Vec<View<'a>>) -> Result<CowArray<'a>> {
    let ranks: Vec<_> = operands.iter().map(|operand| operand.ndim()).collect();
    let Subscripts { inputs, output } = Subscripts::parse(subscripts, &ranks)?;
    let dtype = result_type(operands.iter().map(|operand| operand.dtype()), [])?;
    let lengths = lengths(&operands, &inputs)?;
    let terms = operands.into_iter().zip(inputs).map(|(view, own)| Term::new(view, own, &lengths));
    let mut terms = terms.collect::<Result<Vec<_>>>()?;
    for _ in 0..terms.len() {
        let term = terms.remove(0);
        let summed = term.keeping(&needed(&terms, &output), &dtype)?;
        terms.push(summed);
    }
    while let Some((first, second)) = cheapest_pair(&terms, &output, &lengths) {
        let (right, left) = (terms.remove(second), terms.remove(first));
        let product = left.times(&right, &needed(&terms, &output), &lengths, &dtype)?;
        terms.push(product);
    }
    let last = terms.remove(0);
    let order = last.axes_of(&output);
    Ok(match last.array {
        CowArray::View(view) => view.transpose(order)?.into(),
        CowArray::Owned(array) => array.into_transpose(order)?.into(),
    })
}

/// The length of each label. An axis of length 1 gives way to any other.
fn lengths(operands: &[View<'_>], labels: &[Vec<Label>]) -> Result<Lengths> {
    let mut lengths = Lengths::new();
    for (index, (operand, labels)) in operands.iter().zip(labels).enumerate() {
        for (axis, (&label, &len)) in labels.iter().zip(operand.shape()).enumerate() {
            let known = lengths.entry(label).or_insert(len);
            ensure!(
                len == *known || len == 1 || *known == 1,
                Broadcast,
                "axis {axis} of operand {index} has length {len}, but {label} has {known}"
            );
            *known = if len == 1 { *known } else { len };
        }
    }
    Ok(lengths)
}

/// The labels that may not be summed over yet.
fn needed<'t>(others: impl IntoIterator<Item = &'t Term<'t>>, output: &[Label]) -> Vec<Label> {
    others.into_iter().flat_map(|term| &term.labels).chain(output).copied().collect()
}

/// The two terms whose product has the fewest elements, if there are two.
fn cheapest_pair(
    terms: &[Term<'_>],
    output: &[Label],
    lengths: &Lengths,
) -> Option<(usize, usize)> {
    let pairs = (0..terms.len()).flat_map(|second| (0..second).map(move |first| (first, second)));
    pairs.min_by_key(|&(first, second)| {
        let others = (0..terms.len()).filter(|&at| at != first && at != second);
        let needed = needed(others.map(|at| &terms[at]), output);
        let is_kept = |label: &Label| {
            needed.contains(label) && [first, second].iter().any(|&at| terms[at].has(label))
        };
        size(lengths.keys().filter(|label| is_kept(label)), lengths)
    })
}

fn size<'l>(labels: impl IntoIterator<Item = &'l Label>, lengths: &Lengths) -> usize {
    labels.into_iter().fold(1, |size, label| size.saturating_mul(lengths[label]))
}

/// An array with a distinct label for each axis.
struct Term<'a> {
    array: CowArray<'a>,
    labels: Vec<Label>,
}

impl<'a> Term<'a> {
    /// Takes the diagonals of repeated labels, and drops the axes that would be broadcast.
    fn new(mut view: View<'a>, mut labels: Vec<Label>, lengths: &Lengths) -> Result<Self> {
        let repeat = |labels: &[Label]| {
            let earlier = |at: usize| labels[..at].iter().position(|label| *label == labels[at]);
            (0..labels.len()).find_map(|at| Some((earlier(at)?, at)))
        };
        while let Some((first, second)) = repeat(&labels) {
            let (a, b) = (view.shape()[first], view.shape()[second]);
            ensure!(a == b, Shape, "a repeated subscript is on axes of lengths {a} and {b}");
            view = view.diagonal(0, first, second)?;
            labels.remove(second);
            let label = labels.remove(first);
            labels.push(label);
        }
        for axis in (0..labels.len()).rev() {
            if view.shape()[axis] != lengths[&labels[axis]] {
                view = view.index_axis(axis, 0)?;
                labels.remove(axis);
            }
        }
        Ok(Self { array: view.into(), labels })
    }

    fn has(&self, label: &Label) -> bool {
        self.labels.contains(label)
    }

    fn axes_of(&self, labels: &[Label]) -> Vec<usize> {
        labels.iter().filter_map(|label| self.labels.iter().position(|own| own == label)).collect()
    }

    /// Sums over the labels that are not `needed`.
    fn keeping(self, needed: &[Label], dtype: &DType) -> Result<Self> {
        let (labels, summed): (Vec<_>, Vec<_>) =
            self.labels.iter().partition(|label| needed.contains(label));
        if summed.is_empty() {
            return Ok(self);
        }
        let sums = ADD.reduce(&self.array).axes(self.axes_of(&summed)).dtype(dtype).run()?;
        Ok(Self { array: sums.into(), labels })
    }

    /// The product of two terms, summed over the labels that they share and that are not `needed`.
    fn times(
        &self,
        right: &Self,
        needed: &[Label],
        lengths: &Lengths,
        dtype: &DType,
    ) -> Result<Self> {
        let (shared, rows): (Vec<_>, Vec<_>) =
            self.labels.iter().partition(|label| right.has(label));
        let (stack, summed): (Vec<_>, Vec<_>) =
            shared.iter().partition(|label| needed.contains(label));
        let columns: Vec<_> =
            right.labels.iter().filter(|label| !self.has(label)).copied().collect();
        let a = self.as_matrices([&stack, &rows, &summed], lengths)?;
        let b = right.as_matrices([&stack, &summed, &columns], lengths)?;
        let ufunc =
            if summed.is_empty() { &crate::ufuncs::MULTIPLY } else { &crate::ufuncs::MATMUL };
        let product = ufunc.call((a, b)).dtype(dtype).run()?;
        let labels = [stack, rows, columns].concat();
        let shape: Vec<_> = labels.iter().map(|label| lengths[label]).collect();
        Ok(Self { array: product.into_reshape(shape)?.into(), labels })
    }

    /// The array with one axis for each group of labels.
    fn as_matrices(&self, groups: [&[Label]; 3], lengths: &Lengths) -> Result<CowArray<'_>> {
        let shape = groups.map(|group| size(group, lengths));
        self.array.transpose(self.axes_of(&groups.concat()))?.reshape(shape)
    }
}
