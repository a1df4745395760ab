//! Joining arrays along an axis.
//!
//! Every join first views its arguments with the axes that it needs, and is then a concatenation. The
//! result takes the memory order that the parts agree on, and each part is copied straight into it.

use strida_array::{
    Arg, Array, ArrayLike, ArrayList, ArrayRef, AxisInt, Casting, CowArray, DType, ErrorKind,
    IntoAxes, IntoDType, Result, Unwritten, View, asarray, may_share_memory, result_type,
};
use strida_dtype::{check_cast, ensure};
use strida_layout::{Dims, Layout, Order, Shape, normalize_axis};
use strida_memory::try_vec;
use strida_ufunc::Input;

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
        let mut made = Vec::new();
        let arrays = kind.parts(args, &mut made, |_| false)?;
        let parts = Parts::new(&arrays, kind)?;
        let dtype = match self.dtype {
            Some(dtype) => completed(&dtype?, &arrays)?,
            None if parts.are_alike && arrays[0].dtype().is_singleton() => {
                arrays[0].dtype().clone()
            }
            None => result_type(distinct(arrays.iter().map(|array| array.dtype())), [])?,
        };
        ensure!(dtype.sub_array().is_none(), DType, "cannot join into the subarray dtype {dtype}");
        let layout = match parts.are_alike {
            true => Layout::contiguous(&parts.shape, dtype.itemsize(), Order::C)?,
            false => Layout::permuted(&parts.shape, dtype.itemsize(), &parts.memory_order())?,
        };
        Array::from_parts(layout, &dtype, |whole| parts.write(whole, self.casting))
    }

    fn run_into(self, args: &[Arg<'_>], target: &mut ArrayRef) -> Result<()> {
        ensure!(self.dtype.is_none(), DType, "a join takes a target or a dtype, but not both");
        let kind = self.kind?;
        // Copy the parts that overlap the target, so that none is overwritten before it is read.
        let mut made = Vec::new();
        let arrays = kind.parts(args, &mut made, |array| may_share_memory(array, target))?;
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
fn completed(dtype: &DType, arrays: &[&ArrayRef]) -> Result<DType> {
    let each = distinct(arrays.iter().map(|array| dtype.complete_for(array.dtype())));
    if each.iter().all(|own| own == dtype) { Ok(dtype.clone()) } else { result_type(&each, []) }
}

impl JoinKind {
    /// The arguments as arrays with the axes that the join needs. `made` keeps those that are not the
    /// arguments themselves, and those that `is_copied` picks.
    fn parts<'a, 'm>(
        self,
        args: &'a [Arg<'a>],
        made: &'m mut Vec<CowArray<'a>>,
        is_copied: impl Fn(&ArrayRef) -> bool,
    ) -> Result<Vec<&'m ArrayRef>> {
        ensure!(!args.is_empty(), Value, "need at least one array to concatenate");
        let given = |arg: &'a Arg<'a>| match arg.input() {
            Input::Operand(operand) => Some(ArrayRef::from_operand(operand)),
            _ => None,
        };
        let shape = |arg| given(arg).map_or(&[][..], ArrayRef::shape);
        if matches!(self, Self::Stack(_))
            && let Some(other) = args.iter().find(|arg| shape(arg) != shape(&args[0]))
        {
            let (first, other) = (Shape::from(shape(&args[0])), Shape::from(shape(other)));
            let rule = "all input arrays must have the same shape";
            return Err(strida_dtype::err!(Shape, "{rule}, not {first} and {other}"));
        }
        let as_it_is = |arg| given(arg).filter(|it| self.keeps(it.ndim()) && !is_copied(it));
        // Only a flat join takes bare numbers as weak: NumPy's others make arrays of them first.
        let is_weak = matches!(self, Self::Flat) && args.iter().any(|arg| arg.number().is_some());
        let common = match is_weak.then(|| Arg::common_dtype(args)) {
            Some(Err(error)) if error.kind() == ErrorKind::OutOfMemory => return Err(error),
            common => common.and_then(Result::ok),
        };
        let mut parts = try_vec(args.len())?;
        parts.extend(args.iter().map_while(as_it_is));
        let args = &args[parts.len()..];
        let changed = || args.iter().filter(|arg| as_it_is(arg).is_none());
        *made = try_vec(changed().count())?;
        for arg in changed() {
            let copied =
                |array: &ArrayRef| self.part(array)?.copy_in(Order::K).map(CowArray::Owned);
            made.push(match (given(arg), &common) {
                (Some(array), _) if is_copied(array) => copied(array)?,
                (Some(array), _) => self.part(array)?.into(),
                (None, Some(common)) => copied(&arg.to_array_for(common)?)?,
                (None, None) => copied(&arg.to_array()?)?,
            });
        }
        let mut made = made.iter().map(|array| &**array);
        parts.extend(args.iter().filter_map(|arg| as_it_is(arg).or_else(|| made.next())));
        Ok(parts)
    }

    /// Whether an array of this many axes has all that the join needs.
    fn keeps(self, ndim: usize) -> bool {
        match self {
            Self::Flat | Self::Along(_) => true,
            Self::Stack(_) => false,
            Self::Horizontal => ndim >= 1,
            Self::Vertical | Self::Columns => ndim >= 2,
            Self::Depth => ndim >= 3,
        }
    }

    fn part(self, array: &ArrayRef) -> Result<View<'_>> {
        match self {
            _ if self.keeps(array.ndim()) => Ok(array.view()),
            Self::Stack(axis) => array.expand_dims(axis),
            Self::Columns => Ok(array.atleast_2d()?.t()),
            Self::Vertical => array.atleast_2d(),
            Self::Depth => array.atleast_3d(),
            _ => array.atleast_1d(),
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
    views: &'a [&'a ArrayRef],
    /// `None` if they are flattened.
    axis: Option<usize>,
    shape: Shape,
    /// Whether all are C-contiguous, and of one dtype.
    are_alike: bool,
}

impl<'a> Parts<'a> {
    fn new(views: &'a [&'a ArrayRef], kind: JoinKind) -> Result<Self> {
        let axis = kind.axis(views[0].ndim())?;
        // The parts may be too many for the caches, so this looks at each only once.
        let (first, mut are_alike, mut len) = (views[0], true, 0);
        for (index, view) in views.iter().enumerate() {
            are_alike &= view.flags().c_contiguous() && view.dtype().is(first.dtype());
            let own =
                axis.map_or(Ok(view.size()), |axis| length_along(axis, first, (index, view)))?;
            len = total([len, own])?;
        }
        let shape = axis.map_or(Shape::from([len]), |axis| with_length(first.shape(), axis, len));
        Ok(Self { views, axis, shape, are_alike })
    }

    /// The axes of the result, outermost first. This is an insertion sort from C order. An axis
    /// moves outside another only if it has the larger stride in every part that is longer than 1
    /// along both.
    fn memory_order(&self) -> Dims<usize> {
        let is_outside = |axis: usize, other: usize| {
            let spanning =
                self.views.iter().filter(|v| v.shape()[axis] != 1 && v.shape()[other] != 1);
            spanning
                .map(|v| v.strides()[axis].unsigned_abs() > v.strides()[other].unsigned_abs())
                .reduce(|all, next| all && next)
        };
        let mut order = Dims::new();
        for axis in 0..self.shape.len() {
            let comparisons =
                (0..axis).rev().filter_map(|at| Some((at, is_outside(axis, order[at])?)));
            let place = comparisons.take_while(|&(_, outside)| outside).last();
            order.insert(place.map_or(axis, |(at, _)| at), axis);
        }
        order
    }

    fn write(&self, mut rest: Unwritten<'_>, casting: Casting) -> Result<()> {
        for view in if self.are_alike { &self.views[..1] } else { self.views } {
            check_cast(view.dtype(), rest.dtype(), casting)?;
        }
        if let Some(axis) = self.axis {
            return rest.assign_along(axis, self.views);
        }
        for view in self.views {
            let (slot, after) = rest.split_at(0, view.size())?;
            slot.into_reshape(view.shape())?.assign(view)?;
            rest = after;
        }
        Ok(())
    }
}

/// The length along `axis` of the part at `index`, which must match the `first` along all others.
#[inline]
fn length_along(axis: usize, first: &ArrayRef, (index, part): (usize, &ArrayRef)) -> Result<usize> {
    let (first, shape) = (first.shape(), part.shape());
    ensure!(
        shape.len() == first.len()
            && (0..first.len()).all(|other| other == axis || shape[other] == first[other]),
        Shape,
        "arrays joined along axis {axis} must match in every other, but array 0 has shape {} and \
         array {index} has {}",
        Shape::from(first),
        Shape::from(shape)
    );
    Ok(shape[axis])
}
