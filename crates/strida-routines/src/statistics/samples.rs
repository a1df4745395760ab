//! The elements that go into each order statistic, as the rows of a matrix.

use strida_array::{Array, ArrayRef, Axes, Casting, Result, copyto_with};
use strida_dtype::{Kind, numeric_dtypes};
use strida_memory::try_vec;

/// A copy of an array, with one row for each result.
pub(super) struct Samples {
    pub(super) values: Array,
    /// The shape of the results.
    pub(super) shape: Vec<usize>,
}

impl Samples {
    pub(super) fn new(array: &ArrayRef, axes: &Axes) -> Result<Self> {
        let (reduced, lengths) = (axes.resolve(array.ndim())?, array.shape());
        let kept = (0..array.ndim()).filter(|&axis| !reduced.contains(axis));
        let order: Vec<usize> = kept.clone().chain(reduced.iter()).collect();
        let count: usize = kept.map(|axis| lengths[axis]).product();
        let len: usize = reduced.iter().map(|axis| lengths[axis]).product();
        let values = array.transpose(&*order)?.copy()?.into_reshape([count, len])?;
        let length = |axis| match reduced.contains(axis) {
            true => axes.keepdims().then_some(1),
            false => Some(lengths[axis]),
        };
        Ok(Self { values, shape: (0..array.ndim()).filter_map(length).collect() })
    }

    pub(super) fn len(&self) -> usize {
        self.values.shape()[1]
    }

    fn can_be_missing(&self) -> bool {
        // Objects do not sort their NaNs last.
        let dtype = self.values.dtype();
        let is_whole = super::is_exact(dtype) && numeric_dtypes().contains(&dtype.native());
        self.len() > 0 && !is_whole && dtype.kind() != Kind::Object
    }

    /// Partitions each row about the positions in `lists`. If a row has a NaN or NaT, it ends with
    /// one.
    pub(super) fn partition(&mut self, lists: &[&[usize]]) -> Result<()> {
        if self.values.is_empty() {
            return Ok(());
        }
        let mut places: Vec<usize> =
            try_vec(lists.iter().map(|list| list.len()).sum::<usize>() + 1)?;
        places.extend(lists.iter().copied().flatten());
        places.extend(self.can_be_missing().then(|| self.len() - 1));
        self.values.partition(places, 1)
    }

    /// Sets the result of each row that has a NaN or NaT to that value, and reshapes the results.
    /// Their last axis goes over the rows.
    pub(super) fn finish(self, mut results: Array, leading: &[usize]) -> Result<Array> {
        if self.can_be_missing() {
            let last = self.values.index_axis(1, -1)?;
            if let Some(missing) = super::missing(&last)? {
                copyto_with(&mut results, &last, Casting::Unsafe, missing)?;
            }
        }
        results.into_reshape([leading, &self.shape].concat())
    }
}
