//! Joining arrays along an axis.
//!
//! Every join first views its arguments with the axes that it needs, and is then a concatenation. The
//! result takes the memory order that the parts agree on, and each part is copied straight into it.

use strida_array::{
    Arg, Array, ArrayLike, ArrayList, ArrayRef, AxisInt, Casting, CowArray, DType, ErrorKind,
    IntoAxes, IntoDType, Result, Unwritten, View, asarray, may_share_memory, result_type,
};
use strida_dtype::{check_cast, ensure};
use strida_layout::{Layout, Shape, normalize_axis};
use strida_memory::try_collect;

use super::{total, with_length};

/// The arrays joined along an existing axis, in their common dtype. With `..` for the axis, they
/// are flattened first. [`Join`] has the options.
///
/// ```
/// # use strida::prelude::*;
/// let (a, b) = (array![[1, 2], [3, 4]], array![[5, 6]]);
/// assert_eq!(strida::concatenate([&a, &b], 0)?.shape(), [3, 2]);
/// assert_eq!(strida::concatenate((&a, b.t()), 1)?.to_vec::<i32>()?, [1, 2, 5, 3, 4, 6]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn concatenate(arrays: impl ArrayList, axis: impl IntoAxes) -> Result<Array> {
    Join::along(arrays, axis).run()
}

/// Arrays of one shape, joined along a new axis.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::stack([[1, 2], [3, 4]], -1)?, array![[1, 3], [2, 4]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn stack(arrays: impl ArrayList, axis: impl AxisInt) -> Result<Array> {
    Join::stack(arrays, axis).run()
}

/// The arrays joined along axis 0. Vectors count as rows.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::vstack((array![[1, 2]], [3, 4]))?, array![[1, 2], [3, 4]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn vstack(arrays: impl ArrayList) -> Result<Array> {
    Join::vstack(arrays).run()
}

/// The arrays joined along axis 1, or vectors end to end.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::hstack([array![1, 2], array![3]])?, array![1, 2, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn hstack(arrays: impl ArrayList) -> Result<Array> {
    Join::hstack(arrays).run()
}

/// The arrays joined along axis 2, after [`atleast_3d`](ArrayRef::atleast_3d).
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::dstack([array![1, 2], array![3, 4]])?, array![[[1, 3], [2, 4]]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn dstack(arrays: impl ArrayList) -> Result<Array> {
    Join::new(arrays, JoinKind::Depth).run()
}

/// The arrays joined along axis 1. Vectors count as columns.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::column_stack([array![1, 2], array![3, 4]])?, array![[1, 3], [2, 4]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn column_stack(arrays: impl ArrayList) -> Result<Array> {
    Join::new(arrays, JoinKind::Columns).run()
}

/// A copy of `array` with `values` after it along `axis`, or with `..`, after its flattened form.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::append(array![[1, 2], [3, 4]], 5, ..)?, array![1, 2, 3, 4, 5]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn append(array: impl ArrayLike, values: impl ArrayLike, axis: impl IntoAxes) -> Result<Array> {
    concatenate([asarray(&array)?, asarray(&values)?], axis)
}

/// A [`concatenate`] or [`stack`] with options.
///
/// ```
/// # use strida::{Join, prelude::*};
/// let rows = Join::stack([[1, 2], [3, 4]], 0).dtype("float32").run()?;
/// assert_eq!(rows.to_vec::<f32>()?, [1.0, 2.0, 3.0, 4.0]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a join does nothing until it is run"]
pub struct Join<L> {
    arrays: L,
    options: Options,
}

#[derive(Clone, Debug)]
struct Options {
    kind: Result<JoinKind>,
    dtype: Option<Result<DType>>,
    casting: Casting,
}

#[derive(Clone, Copy, Debug)]
enum JoinKind {
    Flat,
    Along(isize),
    Stack(isize),
    Vertical,
    Horizontal,
    Depth,
    Columns,
}

impl<L: ArrayList> Join<L> {
    fn new(arrays: L, kind: JoinKind) -> Self {
        Self {
            arrays,
            options: Options { kind: Ok(kind), dtype: None, casting: Casting::SameKind },
        }
    }

    /// Starts a [`concatenate`].
    pub fn along(arrays: L, axis: impl IntoAxes) -> Self {
        let mut join = Self::new(arrays, JoinKind::Flat);
        join.options.kind =
            axis.into_axes().single().map(|axis| axis.map_or(JoinKind::Flat, JoinKind::Along));
        join
    }

    /// Starts a [`stack`].
    pub fn stack(arrays: L, axis: impl AxisInt) -> Self {
        Self::new(arrays, JoinKind::Stack(axis.to_isize()))
    }

    /// Starts a [`vstack`].
    pub fn vstack(arrays: L) -> Self {
        Self::new(arrays, JoinKind::Vertical)
    }

    /// Starts an [`hstack`].
    pub fn hstack(arrays: L) -> Self {
        Self::new(arrays, JoinKind::Horizontal)
    }

    /// Sets the dtype of the result.
    pub fn dtype(mut self, dtype: impl IntoDType) -> Self {
        self.options.dtype = Some(dtype.into_dtype());
        self
    }

    /// Sets which casts may be made. The default is [`Casting::SameKind`].
    pub fn casting(mut self, casting: Casting) -> Self {
        self.options.casting = casting;
        self
    }

    /// Joins the arrays.
    pub fn run(self) -> Result<Array> {
        self.options.run(&self.arrays.to_list()?)
    }

    /// Joins the arrays into `target`, which must have the shape of the result: NumPy's `out`.
    pub fn run_into(self, target: &mut ArrayRef) -> Result<()> {
        self.options.run_into(&self.arrays.to_list()?, target)
    }
}

impl Options {
    fn run(self, args: &[Arg<'_>]) -> Result<Array> {
        let kind = self.kind?;
        let arrays = kind.arrays(args)?;
        let parts = Parts::new(&arrays, kind)?;
        let dtype = match self.dtype {
            Some(dtype) => completed(&dtype?, &arrays)?,
            None => result_type(distinct(arrays.iter().map(|array| array.dtype())), [])?,
        };
        ensure!(dtype.sub_array().is_none(), DType, "cannot join into the subarray dtype {dtype}");
        let layout = Layout::permuted(&parts.shape, dtype.itemsize(), &parts.memory_order())?;
        Array::from_parts(layout, &dtype, |whole| parts.write(whole, self.casting))
    }

    fn run_into(self, args: &[Arg<'_>], target: &mut ArrayRef) -> Result<()> {
        ensure!(self.dtype.is_none(), DType, "a join takes a target or a dtype, but not both");
        let kind = self.kind?;
        let mut arrays = kind.arrays(args)?;
        // Copy the parts that overlap the target, so that none is overwritten before it is read.
        for array in arrays.iter_mut().filter(|array| may_share_memory(array, target)) {
            *array = array.copy()?.into();
        }
        let parts = Parts::new(&arrays, kind)?;
        let (has, needs) = (Shape::from(target.shape()), &parts.shape);
        ensure!(has == *needs, Shape, "the output array has shape {has}, but the result {needs}");
        target.assign_parts(|whole| parts.write(whole, self.casting))
    }
}

/// The distinct dtypes. A linear search suffices, since even a long list of arrays has few.
fn distinct<D: PartialEq>(dtypes: impl Iterator<Item = D>) -> Vec<D> {
    let mut seen = Vec::new();
    for dtype in dtypes {
        if !seen.contains(&dtype) {
            seen.push(dtype);
        }
    }
    seen
}

/// A dtype that lacks a length or a unit gets the one that suits all of `arrays`.
fn completed(dtype: &DType, arrays: &[CowArray<'_>]) -> Result<DType> {
    let each = distinct(arrays.iter().map(|array| dtype.complete_for(array.dtype())));
    if each.iter().all(|own| own == dtype) { Ok(dtype.clone()) } else { result_type(&each, []) }
}

impl JoinKind {
    fn arrays<'a>(self, args: &[Arg<'a>]) -> Result<Vec<CowArray<'a>>> {
        ensure!(!args.is_empty(), Value, "need at least one array to concatenate");
        let arrays = try_collect(args.iter().map(Arg::to_array))?;
        if !matches!(self, Self::Flat) || args.iter().all(|arg| arg.number().is_none()) {
            return Ok(arrays);
        }
        // Only here are bare numbers weak: NumPy's other joins make arrays of them first.
        match Arg::common_dtype(args) {
            Ok(common) => try_collect(args.iter().map(|arg| arg.to_array_for(&common))),
            Err(error) if error.kind() == ErrorKind::OutOfMemory => Err(error),
            Err(_) => Ok(arrays),
        }
    }

    fn part(self, array: &ArrayRef) -> Result<View<'_>> {
        match self {
            Self::Flat | Self::Along(_) => Ok(array.view()),
            Self::Stack(axis) => array.expand_dims(axis),
            Self::Horizontal => array.atleast_1d(),
            Self::Columns if array.ndim() < 2 => Ok(array.atleast_2d()?.t()),
            Self::Vertical | Self::Columns => array.atleast_2d(),
            Self::Depth => array.atleast_3d(),
        }
    }

    fn axis(self, ndim: usize) -> Result<Option<usize>> {
        let axis = match self {
            Self::Flat => return Ok(None),
            Self::Along(axis) | Self::Stack(axis) => axis,
            Self::Horizontal if ndim == 1 => 0,
            Self::Vertical => 0,
            Self::Horizontal | Self::Columns => 1,
            Self::Depth => 2,
        };
        ensure!(ndim > 0, Shape, "zero-dimensional arrays cannot be concatenated; stack them");
        Ok(Some(normalize_axis(axis, ndim)?))
    }
}

/// Arrays that are known to fit together.
struct Parts<'a> {
    views: Vec<View<'a>>,
    /// `None` if they are flattened.
    axis: Option<usize>,
    shape: Shape,
}

impl<'a> Parts<'a> {
    fn new(arrays: &'a [CowArray<'_>], kind: JoinKind) -> Result<Self> {
        if matches!(kind, JoinKind::Stack(_)) {
            let first = arrays[0].shape();
            if let Some(other) = arrays.iter().find(|array| array.shape() != first) {
                let (first, other) = (Shape::from(first), Shape::from(other.shape()));
                let rule = "all input arrays must have the same shape";
                return Err(strida_dtype::err!(Shape, "{rule}, not {first} and {other}"));
            }
        }
        let views = try_collect(arrays.iter().map(|array| kind.part(array)))?;
        let axis = kind.axis(views[0].ndim())?;
        let shape = match axis {
            Some(axis) => joined_shape(&views, axis)?,
            None => Shape::from([total(views.iter().map(|view| view.size()))?]),
        };
        Ok(Self { views, axis, shape })
    }

    /// The axes of the result, outermost first. This is an insertion sort from C order. An axis
    /// moves outside another only if it has the larger stride in every part that is longer than 1
    /// along both.
    fn memory_order(&self) -> Vec<usize> {
        let is_outside = |axis: usize, other: usize| {
            let spanning =
                self.views.iter().filter(|v| v.shape()[axis] != 1 && v.shape()[other] != 1);
            spanning
                .map(|v| v.strides()[axis].unsigned_abs() > v.strides()[other].unsigned_abs())
                .reduce(|all, next| all && next)
        };
        let mut order = Vec::new();
        for axis in 0..self.shape.len() {
            let comparisons =
                (0..axis).rev().filter_map(|at| Some((at, is_outside(axis, order[at])?)));
            let place = comparisons.take_while(|&(_, outside)| outside).last();
            order.insert(place.map_or(axis, |(at, _)| at), axis);
        }
        order
    }

    fn write(&self, mut rest: Unwritten<'_>, casting: Casting) -> Result<()> {
        for view in self.views.iter().filter(|view| !view.dtype().is(rest.dtype())) {
            check_cast(view.dtype(), rest.dtype(), casting)?;
        }
        for view in &self.views {
            let len = self.axis.map_or(view.size(), |axis| view.shape()[axis]);
            let (slot, after) = rest.split_at(self.axis.unwrap_or(0), len)?;
            if self.axis.is_some() { slot } else { slot.into_reshape(view.shape())? }
                .assign(view)?;
            rest = after;
        }
        Ok(())
    }
}

fn joined_shape(views: &[View<'_>], axis: usize) -> Result<Shape> {
    let first = views[0].shape();
    for (index, view) in views.iter().enumerate().skip(1) {
        let shape = view.shape();
        ensure!(
            shape.len() == first.len()
                && (0..first.len()).all(|other| other == axis || shape[other] == first[other]),
            Shape,
            "arrays joined along axis {axis} must match in every other, but array 0 has shape {} \
             and array {index} has {}",
            Shape::from(first),
            Shape::from(shape)
        );
    }
    Ok(with_length(first, axis, total(views.iter().map(|view| view.shape()[axis]))?))
}
