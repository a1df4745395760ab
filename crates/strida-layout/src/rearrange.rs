//! Views that reorder axes, or add and remove axes of length one.

use crate::error::refuse;
use crate::shape::Tuple;
use crate::{AxisSet, Layout, Result, normalize_axis};

impl Layout {
    /// The axes in reverse order.
    #[inline]
    #[must_use]
    pub fn transposed(&self) -> Self {
        Self::from_axes(self.ndim(), self.axes().rev())
    }

    /// The layout whose axis `i` is this one's `axes[i]`: NumPy's `transpose(axes)`.
    pub fn permute(&self, axes: &[isize]) -> Result<Self> {
        let ndim = self.ndim();
        if axes.len() != ndim {
            refuse!(Value, "axes {} don't match array of dimension {ndim}", Tuple(axes));
        }
        AxisSet::from_axes(axes, ndim)?;
        let mut view = Self::zeroed(ndim);
        for (to, &from) in axes.iter().enumerate() {
            view.set_axis(to, self.axis(normalize_axis(from, ndim)?));
        }
        Ok(view)
    }

    /// Exchanges two axes.
    #[inline]
    pub fn swap_axes(&self, a: isize, b: isize) -> Result<Self> {
        let (a, b) = (normalize_axis(a, self.ndim())?, normalize_axis(b, self.ndim())?);
        let mut view = self.clone();
        view.set_axis(a, self.axis(b));
        view.set_axis(b, self.axis(a));
        Ok(view)
    }

    /// Moves each axis in `source` to its place in `destination`. The others keep their order.
    pub fn move_axes(&self, source: &[isize], destination: &[isize]) -> Result<Self> {
        let ndim = self.ndim();
        let moved = AxisSet::from_axes(source, ndim)?;
        let taken = AxisSet::from_axes(destination, ndim)?;
        if moved.len() != taken.len() {
            let (source, destination) = (Tuple(source), Tuple(destination));
            refuse!(Value, "cannot move axes {source} to {destination}: each needs one place");
        }
        let mut view = Self::zeroed(ndim);
        for (&from, &to) in source.iter().zip(destination) {
            view.set_axis(normalize_axis(to, ndim)?, self.axis(normalize_axis(from, ndim)?));
        }
        let free = (0..ndim).filter(|&place| !taken.contains(place));
        for (place, axis) in free.zip(self.axes_where(|axis| !moved.contains(axis))) {
            view.set_axis(place, axis);
        }
        Ok(view)
    }

    /// Inserts axes of length one and stride zero, at the given places *of the result*: NumPy's
    /// `expand_dims`.
    pub fn insert_axes(&self, axes: &[isize]) -> Result<Self> {
        let ndim = self.ndim() + axes.len();
        let inserted = AxisSet::from_axes(axes, ndim)?;
        let mut old = self.axes();
        let pick = |place| if inserted.contains(place) { Some((1, 0)) } else { old.next() };
        Ok(Self::from_axes(ndim, (0..ndim).map_while(pick)))
    }

    /// Removes the given axes, which must have length one, or with `None` all such axes.
    pub fn squeeze(&self, axes: Option<&[isize]>) -> Result<Self> {
        let shape = self.shape();
        let chosen = axes.map(|axes| AxisSet::from_axes(axes, shape.len())).transpose()?;
        if let Some(axis) = chosen.and_then(|axes| axes.iter().find(|&axis| shape[axis] != 1)) {
            refuse!(
                Shape,
                "cannot squeeze axis {axis} of shape {}: its size is not 1",
                Tuple(shape)
            );
        }
        let keep = |axis| shape[axis] != 1 || chosen.is_some_and(|axes| !axes.contains(axis));
        Ok(Self::from_axes(self.axes_where(keep).count(), self.axes_where(keep)))
    }
}
