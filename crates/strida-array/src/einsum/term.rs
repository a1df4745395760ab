//! Arrays whose axes have labels.

use alloc::collections::BTreeMap;
use alloc::vec::Vec;
use core::ops::Range;

use strida_dtype::ensure;

use super::subscripts::Label;
use crate::{CowArray, Order, Result, View};

pub(super) type Lengths = BTreeMap<Label, usize>;

/// The length of each label. An axis of length 1 is broadcast to any other length.
pub(super) fn lengths(operands: &[View<'_>], labels: &[Vec<Label>]) -> Result<Lengths> {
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

/// The number of elements in an array with these labels.
pub(super) fn size<'l>(labels: impl IntoIterator<Item = &'l Label>, lengths: &Lengths) -> usize {
    labels.into_iter().fold(1, |size, label| size.saturating_mul(lengths[label]))
}

/// Where each of `labels` is among `own`.
pub(super) fn axes_of(labels: &[Label], own: &[Label]) -> Vec<usize> {
    labels.iter().filter_map(|label| own.iter().position(|own| own == label)).collect()
}

/// An array with a distinct label for each axis.
pub(super) struct Term<'a> {
    pub(super) array: CowArray<'a>,
    pub(super) labels: Vec<Label>,
}

impl<'a> Term<'a> {
    /// Takes the diagonals of repeated labels, and drops the axes that would be broadcast.
    pub(super) fn new(
        mut view: View<'a>,
        mut labels: Vec<Label>,
        lengths: &Lengths,
    ) -> Result<Self> {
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

    pub(super) fn has(&self, label: &Label) -> bool {
        self.labels.contains(label)
    }

    /// The part in `range` of `label`, or all of a term that lacks it.
    pub(super) fn part(&self, label: Label, range: Range<usize>) -> Result<Term<'_>> {
        let view = match axes_of(&[label], &self.labels)[..] {
            [axis] => self.array.slice_axis(axis, range)?,
            _ => self.array.view(),
        };
        Ok(Term { array: view.into(), labels: self.labels.clone() })
    }

    /// The array with one axis for each group of labels.
    pub(super) fn as_matrices(
        &self,
        groups: [&[Label]; 3],
        lengths: &Lengths,
    ) -> Result<CowArray<'_>> {
        let shape = groups.map(|group| size(group, lengths));
        self.array.transpose(axes_of(&groups.concat(), &self.labels))?.reshape(shape)
    }

    /// Whether [`as_matrices`](Self::as_matrices) is a view.
    pub(super) fn merges(&self, groups: [&[Label]; 3], lengths: &Lengths) -> Result<bool> {
        let turned = self.array.transpose(axes_of(&groups.concat(), &self.labels))?;
        let shape = groups.map(|group| size(group, lengths));
        Ok(turned.layout().reshape(&shape, turned.itemsize(), Order::C)?.is_some())
    }
}
