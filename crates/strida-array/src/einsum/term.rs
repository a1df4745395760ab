//! Arrays whose axes have labels.

use core::ops::{Index, IndexMut, Range};

use smallvec::SmallVec;
use strida_dtype::ensure;
use strida_layout::Dims;

use super::subscripts::{Label, Labels};
use crate::{CowArray, Order, Result, View};

/// The length of each label, in the order of the labels.
#[derive(Clone, Default)]
pub(super) struct Lengths(pub(super) SmallVec<[(Label, usize); 6]>);

impl Lengths {
    /// Where `label` is, or else where it belongs.
    fn place(&self, label: &Label) -> usize {
        self.0.iter().take_while(|(own, _)| own < label).count()
    }
}

impl Index<&Label> for Lengths {
    type Output = usize;

    fn index(&self, label: &Label) -> &usize {
        &self.0[self.place(label)].1
    }
}

impl IndexMut<&Label> for Lengths {
    fn index_mut(&mut self, label: &Label) -> &mut usize {
        let place = self.place(label);
        &mut self.0[place].1
    }
}

/// The length of each label. An axis of length 1 is broadcast to any other length.
pub(super) fn lengths(operands: &[View<'_>], labels: &[Labels]) -> Result<Lengths> {
    let mut lengths = Lengths::default();
    for (index, (operand, labels)) in operands.iter().zip(labels).enumerate() {
        for (axis, (&label, &len)) in labels.iter().zip(operand.shape()).enumerate() {
            let place = lengths.place(&label);
            if lengths.0.get(place).is_none_or(|(own, _)| *own != label) {
                lengths.0.insert(place, (label, len));
            }
            let known = &mut lengths.0[place].1;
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
pub(super) fn axes_of<'l>(
    labels: impl IntoIterator<Item = &'l Label>,
    own: &[Label],
) -> Dims<usize> {
    let mut axes = Dims::new();
    let places = labels.into_iter().filter_map(|label| own.iter().position(|own| own == label));
    places.for_each(|axis| axes.push(axis));
    axes
}

/// An array with a distinct label for each axis.
pub(super) struct Term<'a> {
    pub(super) array: CowArray<'a>,
    pub(super) labels: Labels,
}

impl<'a> Term<'a> {
    /// Takes the diagonals of repeated labels, and drops the axes that would be broadcast.
    pub(super) fn new(mut view: View<'a>, mut labels: Labels, lengths: &Lengths) -> Result<Self> {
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
        match axes_of(groups.into_iter().flatten(), &self.labels) {
            order if order.is_sorted() => self.array.reshape(shape),
            order => self.array.transpose(&*order)?.reshape(shape),
        }
    }

    /// Whether [`as_matrices`](Self::as_matrices) is a view.
    pub(super) fn merges(&self, groups: [&[Label]; 3], lengths: &Lengths) -> Result<bool> {
        let turned = self.array.transpose(&*axes_of(groups.into_iter().flatten(), &self.labels))?;
        let shape = groups.map(|group| size(group, lengths));
        Ok(turned.layout().reshape(&shape, turned.itemsize(), Order::C)?.is_some())
    }
}
