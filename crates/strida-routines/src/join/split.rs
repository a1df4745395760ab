//! Cutting an array into views.

use strida_array::{ArrayRef, AxisInt, Result, Slice, View};
use strida_dtype::ensure;
use strida_layout::normalize_axis;
use strida_memory::try_collect;

/// Where to split: into a number of parts (`3`), or before each of some positions (`[2, 5]`).
#[derive(Clone, Debug)]
pub struct Sections(Cuts);

#[derive(Clone, Debug)]
enum Cuts {
    Count(isize),
    Before(Result<Vec<isize>>),
}

macro_rules! sections_from {
    ($([$($generics:tt)*] $ty:ty),+ => |$value:ident| $cuts:expr) => {$(
        impl<$($generics)*> From<$ty> for Sections {
            fn from($value: $ty) -> Self {
                Self($cuts)
            }
        }
    )+};
}

sections_from!([] i32, [] i64, [] isize, [] usize => |count| Cuts::Count(count.to_isize()));
sections_from!(
    [I: AxisInt, const N: usize] [I; N], [I: AxisInt] &[I], [I: AxisInt] Vec<I>
    => |positions| Cuts::Before(try_collect(positions.iter().map(|at| Ok(at.to_isize()))))
);

/// Views of the parts of `array` along `axis`. A number of parts must divide its length.
///
/// ```
/// let a = strida::arange(0, 6, 1)?;
/// assert_eq!(strida::split(&a, 3, 0)?[1].to_vec::<i64>()?, [2, 3]);
/// assert_eq!(strida::split(&a, [1, -1], 0)?[1].to_vec::<i64>()?, [1, 2, 3, 4]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn split(
    array: &ArrayRef,
    sections: impl Into<Sections>,
    axis: impl AxisInt,
) -> Result<Vec<View<'_>>> {
    cut(array, &sections.into().0, axis.to_isize(), true)
}

/// As [`split`], but parts may be unequal: the first ones are then longer by one.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![1, 2, 3, 4, 5];
/// assert_eq!(strida::array_split(&a, 2, 0)?, [array![1, 2, 3], array![4, 5]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn array_split(
    array: &ArrayRef,
    sections: impl Into<Sections>,
    axis: impl AxisInt,
) -> Result<Vec<View<'_>>> {
    cut(array, &sections.into().0, axis.to_isize(), false)
}

/// As [`split`], between the columns of a matrix, or the elements of a vector.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[1, 2, 3], [4, 5, 6]];
/// assert_eq!(strida::hsplit(&a, [1])?[1], array![[2, 3], [5, 6]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn hsplit(array: &ArrayRef, sections: impl Into<Sections>) -> Result<Vec<View<'_>>> {
    require_axes("hsplit", array, 1)?;
    split(array, sections, usize::from(array.ndim() > 1))
}

/// As [`split`], between the rows of an array with at least two axes.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::vsplit(&array![[1, 2], [3, 4]], 2)?[1], array![[3, 4]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn vsplit(array: &ArrayRef, sections: impl Into<Sections>) -> Result<Vec<View<'_>>> {
    require_axes("vsplit", array, 2)?;
    split(array, sections, 0)
}

/// As [`split`], along axis 2.
///
/// ```
/// let image = strida::zeros([4, 5, 3], "u1")?;
/// assert_eq!(strida::dsplit(&image, 3)?[0].shape(), [4, 5, 1]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn dsplit(array: &ArrayRef, sections: impl Into<Sections>) -> Result<Vec<View<'_>>> {
    require_axes("dsplit", array, 3)?;
    split(array, sections, 2)
}

fn require_axes(name: &str, array: &ArrayRef, least: usize) -> Result<()> {
    let ndim = array.ndim();
    ensure!(
        ndim >= least,
        Shape,
        "{name} only works on arrays of {least} or more dimensions, not {ndim}"
    );
    Ok(())
}

/// A view for each position along `axis`, without that axis: the reverse of [`stack`](crate::stack).
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::unstack(&array![[1, 2], [3, 4]], 1)?, [array![1, 3], array![2, 4]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn unstack(array: &ArrayRef, axis: impl AxisInt) -> Result<Vec<View<'_>>> {
    ensure!(array.ndim() > 0, Shape, "a zero-dimensional array cannot be unstacked");
    let axis = normalize_axis(axis.to_isize(), array.ndim())?;
    views(array.shape()[axis], |at| array.index_axis(axis, at))
}

fn cut<'a>(array: &'a ArrayRef, cuts: &Cuts, axis: isize, even: bool) -> Result<Vec<View<'a>>> {
    let axis = normalize_axis(axis, array.ndim())?;
    let len = array.shape()[axis];
    match *cuts {
        Cuts::Before(Err(ref error)) => Err(error.clone()),
        Cuts::Before(Ok(ref positions)) => views(positions.len() + 1, |part| {
            let start = part.checked_sub(1).map(|before| positions[before]);
            array.slice_axis(axis, Slice::new(start, positions.get(part).copied(), 1))
        }),
        Cuts::Count(count) => {
            ensure!(count > 0, Value, "the number of sections must be larger than 0, not {count}");
            let (each, extra) = (len / count as usize, len % count as usize);
            ensure!(
                extra == 0 || !even,
                Value,
                "array split does not result in an equal division: {count} parts of {len}; \
                 array_split allows that"
            );
            let start = |part: usize| part * each + part.min(extra);
            views(count as usize, |part| array.slice_axis(axis, start(part)..start(part + 1)))
        }
    }
}

fn views<'a>(count: usize, view: impl Fn(usize) -> Result<View<'a>>) -> Result<Vec<View<'a>>> {
    try_collect((0..count).map(view))
}
