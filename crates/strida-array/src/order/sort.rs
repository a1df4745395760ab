//! `sort`, `argsort` and `lexsort`.

use strida_dtype::{ensure, err};
use strida_layout::{Shape, normalize_axis};
use strida_memory::try_collect;

use super::columns::{Columns, word_key};
use super::lanes::{as_rows, from_rows, one_axis};
use super::positions::positions;
use super::values::{self, Goal};
use crate::{
    Arg, Array, ArrayLike, ArrayList, ArrayRef, Axes, AxisInt, IntoAxes, Order, Result, asarray,
};

/// How to sort or partition. The default is ascending, and not stable.
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct SortOptions {
    stable: bool,
    descending: bool,
    fields: Option<Vec<String>>,
}

impl SortOptions {
    /// The default options.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether elements that tie, such as `0.0` and `-0.0`, must keep their order.
    pub fn stable(self, stable: bool) -> Self {
        Self { stable, ..self }
    }

    /// Whether the greatest element comes first. NaN and NaT still come last.
    pub fn descending(self, descending: bool) -> Self {
        Self { descending, ..self }
    }

    /// The fields of a record to compare first, as NumPy's `order`. The others then break ties.
    pub fn fields(self, names: impl IntoIterator<Item: Into<String>>) -> Self {
        Self { fields: Some(names.into_iter().map(Into::into).collect()), ..self }
    }

    fn request(&self) -> Request<'_> {
        let goal = if self.descending { Goal::Descending } else { Goal::Ascending };
        Request { goal, stable: self.stable, fields: self.fields.as_deref() }
    }

    /// Selection is neither stable nor descending, but a full sort settles every place.
    pub(super) fn request_for<'a>(&'a self, places: &'a [usize]) -> Request<'a> {
        let sort = self.request();
        if self.stable || self.descending {
            sort
        } else {
            Request { goal: Goal::Places(places), ..sort }
        }
    }
}

/// A copy, sorted along one axis, or flattened and sorted for `..`. NaN and NaT come last.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[3, 1, 2], [0, 9, 4]];
/// assert_eq!(strida::sort(&a, -1)?.to_vec::<i32>()?, [1, 2, 3, 0, 4, 9]);
/// assert_eq!(strida::sort(&a, ..)?.to_vec::<i32>()?, [0, 1, 2, 3, 4, 9]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn sort(a: impl ArrayLike, axis: impl IntoAxes) -> Result<Array> {
    sort_with(a, axis, &SortOptions::new())
}

/// As [`sort`], with options.
///
/// ```
/// # use strida::{SortOptions, prelude::*};
/// let falling = strida::sort_with([1.0, f64::NAN, 3.0], 0, &SortOptions::new().descending(true))?;
/// assert_eq!(falling.to_string(), "[ 3.  1. nan]");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn sort_with(a: impl ArrayLike, axis: impl IntoAxes, options: &SortOptions) -> Result<Array> {
    let (mut copy, axis) = copy_along(&asarray(&a)?, &axis.into_axes())?;
    options.request().in_place(&mut copy, axis)?;
    Ok(copy)
}

/// A copy as complex numbers, sorted along the last axis by real and then by imaginary part.
pub fn sort_complex(a: impl ArrayLike) -> Result<Array> {
    let sorted = sort(a, -1)?;
    match sorted.dtype().kind() {
        strida_dtype::Kind::Complex => Ok(sorted),
        kind if kind.is_integer() && sorted.itemsize() <= 2 => sorted.astype("complex64"),
        _ if sorted.dtype().is_long_double() => sorted.astype("clongdouble"),
        _ => sorted.astype("complex128"),
    }
}

/// The positions, as `int64`, that would sort `a` along one axis, or flattened for `..`.
///
/// ```
/// assert_eq!(strida::argsort([30, 10, 20], -1)?.to_vec::<i64>()?, [1, 2, 0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn argsort(a: impl ArrayLike, axis: impl IntoAxes) -> Result<Array> {
    argsort_with(a, axis, &SortOptions::new())
}

/// As [`argsort`], with options.
pub fn argsort_with(
    a: impl ArrayLike,
    axis: impl IntoAxes,
    options: &SortOptions,
) -> Result<Array> {
    options.request().positions(&as_rows_along(&asarray(&a)?, &axis.into_axes())?)
}

/// The positions that would sort stably by several keys of one shape. The *last* key decides first.
///
/// ```
/// let (ages, teams) = ([40, 30, 20, 30], [1, 0, 1, 1]);
/// assert_eq!(strida::lexsort([ages, teams], -1)?.to_vec::<i64>()?, [1, 2, 3, 0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn lexsort(keys: impl ArrayList, axis: impl AxisInt) -> Result<Array> {
    by_keys(&keys.to_list()?, axis.to_isize())
}

fn by_keys(keys: &[Arg<'_>], axis: isize) -> Result<Array> {
    let keys = try_collect(keys.iter().rev().map(Arg::to_array))?;
    let shape = keys.first().ok_or_else(|| err!(DType, "lexsort needs at least one key"))?.shape();
    for key in &keys {
        let (one, other) = (Shape::from(key.shape()), Shape::from(shape));
        ensure!(key.shape() == shape, Shape, "all keys need the same shape, not {one} and {other}");
    }
    if shape.is_empty() && matches!(axis, 0 | -1) {
        return Array::from_vec(vec![0_i64], ());
    }
    let axis = normalize_axis(axis, shape.len())?;
    let rows = try_collect(keys.iter().map(|key| as_rows(key, axis)))?;
    let flats = try_collect(rows.iter().map(|rows| rows.reshape(rows.size())))?;
    let mut columns = Columns::default();
    flats.iter().try_for_each(|flat| columns.push(flat, 1))?;
    from_rows(positions(&columns, rows[0].shape(), Goal::Ascending)?, axis)
}

impl ArrayRef {
    /// Sorts along `axis`, in place. If a comparison fails, the array stays as it was.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let mut a = array![[3, 1, 2], [0, 9, 4]];
    /// a.slice_mut(s![.., ..;-1])?.sort(-1)?;
    /// assert_eq!(a.to_vec::<i32>()?, [3, 2, 1, 9, 4, 0]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn sort(&mut self, axis: impl AxisInt) -> Result<()> {
        self.sort_with(axis, &SortOptions::new())
    }

    /// As [`sort`](Self::sort), with options.
    pub fn sort_with(&mut self, axis: impl AxisInt, options: &SortOptions) -> Result<()> {
        let axis = normalize_axis(axis.to_isize(), self.ndim())?;
        options.request().in_place(self, axis)
    }
}

/// A copy to rearrange, flattened if no axis is named, and the axis.
pub(super) fn copy_along(array: &ArrayRef, axes: &Axes) -> Result<(Array, usize)> {
    Ok(match one_axis(axes, array.ndim())? {
        Some(axis) => (array.copy_in(Order::K)?, axis),
        None => (array.copy()?.into_reshape(array.size())?, 0),
    })
}

/// Dense rows, and the axis that they lay along.
pub(super) struct Lanes<'a>(pub(super) crate::CowArray<'a>, usize);

/// The lanes to find positions in. An array with no axes counts as having one.
pub(super) fn as_rows_along<'a>(array: &'a ArrayRef, axes: &Axes) -> Result<Lanes<'a>> {
    Ok(match one_axis(axes, array.ndim().max(1))? {
        Some(axis) if array.ndim() > 0 => Lanes(as_rows(array, axis)?, axis),
        _ if array.flags().c_contiguous() => Lanes(array.reshape(array.size())?, 0),
        _ => Lanes(array.copy()?.into_reshape(array.size())?.into(), 0),
    })
}

/// A sort or a partition.
#[derive(Clone, Copy)]
pub(super) struct Request<'a> {
    pub(super) goal: Goal<'a>,
    pub(super) stable: bool,
    pub(super) fields: Option<&'a [String]>,
}

impl Request<'_> {
    pub(super) fn in_place(self, array: &mut ArrayRef, axis: usize) -> Result<()> {
        array.operand().check_writeable()?;
        let mut array = array.swapaxes_mut(axis, -1)?;
        let direct = self.fields.is_none() && !array.is_empty();
        match word_key(array.dtype()) {
            Some(key) if direct && !(self.stable && key.has_ties()) => {
                values::arrange(&mut array, key, self.goal)
            }
            _ => {
                let order = self.of_rows(&as_rows(&array, array.ndim() - 1)?)?;
                if array.is_empty() {
                    return Ok(());
                }
                let sorted =
                    strida_index::take_along_axis(array.operand(), order.operand(), Some(-1))?;
                array.assign(Array::from(sorted))
            }
        }
    }

    pub(super) fn positions(self, Lanes(rows, axis): &Lanes<'_>) -> Result<Array> {
        from_rows(self.of_rows(rows)?, *axis)
    }

    fn of_rows(self, rows: &ArrayRef) -> Result<Array> {
        let flat = rows.reshape(rows.size())?;
        positions(&Columns::by_fields(&flat, self.fields)?, rows.shape(), self.goal)
    }
}
