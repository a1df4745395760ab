//! The axes that a reduction works on.

use core::ops::RangeFull;

use strida_dtype::{ensure, err};
use strida_layout::{AxisSet, Dims};

use crate::{Integers, Result};

/// A choice of axes, and whether a reduction keeps them with length 1.
///
/// This is how your own function reads an [`IntoAxes`]:
///
/// ```
/// use strida::{IntoAxes, prelude::*};
///
/// /// The number of elements that go into each result of a reduction.
/// fn count(x: &ArrayRef, axes: impl IntoAxes) -> strida::Result<usize> {
///     Ok(axes.into_axes().resolve(x.ndim())?.iter().map(|axis| x.shape()[axis]).product())
/// }
///
/// let x = strida::zeros([2, 3, 4], "u1")?;
/// assert_eq!((count(&x, [0, -1])?, count(&x, ..)?), (8, 24));
/// assert!(count(&x, 3).is_err());
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Axes {
    listed: Option<Dims<isize>>,
    keepdims: bool,
}

impl Axes {
    /// The axes as they were given, or `None` for all.
    #[inline]
    pub fn listed(&self) -> Option<&[isize]> {
        self.listed.as_deref()
    }

    /// Whether reduced axes stay in the result.
    #[inline]
    pub fn keepdims(&self) -> bool {
        self.keepdims
    }

    /// The axis of a routine that works along one and reduces none, or `None` for `..`, which by
    /// convention flattens the array. Several axes and [`keepdims`] are errors.
    ///
    /// ```
    /// use strida::IntoAxes;
    ///
    /// assert_eq!(((-1).into_axes().single()?, (..).into_axes().single()?), (Some(-1), None));
    /// assert!([0, 1].into_axes().single().is_err());
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn single(&self) -> Result<Option<isize>> {
        ensure!(!self.keepdims, Value, "keepdims applies only to reductions");
        self.single_reduced()
    }

    /// As [`single`](Self::single), for a reduction such as `argmax`, which allows [`keepdims`].
    pub fn single_reduced(&self) -> Result<Option<isize>> {
        match self.listed() {
            None => Ok(None),
            Some(&[axis]) => Ok(Some(axis)),
            Some(axes) => Err(err!(DType, "give one axis, or `..` to flatten, not {axes:?}")),
        }
    }

    /// The chosen axes of an array with `ndim` of them. One that is out of bounds or repeated is an
    /// error.
    #[inline]
    pub fn resolve(&self, ndim: usize) -> Result<AxisSet> {
        Ok(self.listed().map_or(Ok(AxisSet::all(ndim)), |axes| AxisSet::from_axes(axes, ndim))?)
    }

    /// As [`resolve`](Self::resolve), but a 0-d array accepts the axis 0 or -1, as in NumPy's
    /// `reduce`.
    #[inline]
    pub fn resolve_reduced(&self, ndim: usize) -> Result<AxisSet> {
        match self.listed() {
            Some([0 | -1]) if ndim == 0 => Ok(AxisSet::empty()),
            _ => self.resolve(ndim),
        }
    }
}

pub trait Sealed {}
impl<T: Integers> Sealed for T {}
impl Sealed for RangeFull {}
impl Sealed for Axes {}

/// Axes: one (`0`, `-1`), several (`[0, 2]`), all (`..`), or any of those in [`keepdims`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name axes",
    label = "not axes",
    note = "write one axis as `0` or `-1`, several as `[0, 2]`, and all as `..`"
)]
pub trait IntoAxes: Sealed {
    /// The choice.
    fn into_axes(self) -> Axes;
}

impl<T: Integers> IntoAxes for T {
    fn into_axes(self) -> Axes {
        Axes { listed: Some(self.signed()), keepdims: false }
    }
}

impl IntoAxes for RangeFull {
    #[inline]
    fn into_axes(self) -> Axes {
        Axes { listed: None, keepdims: false }
    }
}

impl IntoAxes for Axes {
    fn into_axes(self) -> Axes {
        self
    }
}

/// Makes a reduction keep its axes with length 1, so that the result broadcasts against its input.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[1.0, 3.0], [2.0, 6.0]];
/// let shares = &a / a.sum(keepdims(1))?;
/// assert_eq!(shares.to_vec::<f64>()?, [0.25, 0.75, 0.25, 0.75]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn keepdims(axes: impl IntoAxes) -> Axes {
    Axes { keepdims: true, ..axes.into_axes() }
}
