//! The order in which NumPy's `nditer` visits the elements of several arrays.
//!
//! A plan is a shape, an order of its axes, and the axes that are walked backwards. Applying those to
//! an array gives a view whose C order is the order of the iteration. Unlike the executor's plans,
//! this order is a promise to the caller, so it is NumPy's and knows nothing of tiles or threads.

use alloc::vec::Vec;

use strida_dtype::{ensure, err};
use strida_iter::raw::axes_in_memory_order;
use strida_layout::{Shape, checked_size};

use crate::{
    Array, ArrayRef, CowArray, DType, Integers, IntoDType, Order, Result, View, broadcast_shapes,
    zeros,
};

/// The order in which to visit arrays that broadcast together, as NumPy's `nditer` chooses it.
///
/// ```
/// use strida::{iter::IterPlan, prelude::*};
///
/// let a = array![[1, 2, 3], [4, 5, 6]];
/// let turned = a.t().flip(0)?;
/// let plan = IterPlan::new(&[&turned], (), Order::K)?.follow_directions(&[&turned])?;
/// assert_eq!(plan.axes(), [1, 0]);
/// // In the order of memory, the elements are one run.
/// assert_eq!(plan.views(&[&turned])?[0], array![1, 2, 3, 4, 5, 6]);
/// assert_eq!((plan.index_at(1)?, plan.position_of(&[1, 0])?), (vec![1, 0], 1));
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[doc(alias = "nditer")]
pub struct IterPlan {
    shape: Vec<usize>,
    /// The axes, slowest first.
    axes: Vec<usize>,
    /// The axes that are walked from their last position to their first.
    reversed: Vec<usize>,
}

impl IterPlan {
    /// Plans to visit `arrays` in `order`. [`Order::K`] takes the axes as they lie in memory, and in
    /// C order where the arrays disagree.
    ///
    /// `shape` is NumPy's `itershape`: the lengths that the last axes must have, with -1 for one that
    /// is left to the arrays. `()` leaves them all.
    pub fn new(arrays: &[&ArrayRef], shape: impl Integers, order: Order) -> Result<Self> {
        let shape = common_shape(arrays, &shape.to_isizes()?)?;
        let all = 0..shape.len();
        let axes = match order {
            Order::K => {
                let places: Vec<_> = arrays.iter().map(|array| array.operand().into()).collect();
                axes_in_memory_order(shape.len(), &places).to_vec()
            }
            Order::A if arrays.iter().all(|array| array.flags().f_contiguous()) => {
                all.rev().collect()
            }
            Order::F => all.rev().collect(),
            Order::C | Order::A => all.collect(),
        };
        Ok(Self { shape, axes, reversed: Vec::new() })
    }

    /// Walks an axis backwards if some of `arrays` go down in memory along it, and none goes up.
    pub fn follow_directions(mut self, arrays: &[&ArrayRef]) -> Result<Self> {
        let views = self.broadcast(arrays)?;
        let descends = |&axis: &usize| {
            let mut strides = views.iter().map(|view| view.strides()[axis]);
            self.shape[axis] > 1 && strides.clone().any(|it| it < 0) && strides.all(|it| it <= 0)
        };
        self.reversed = (0..self.shape.len()).filter(descends).collect();
        Ok(self)
    }

    /// The same plan without `axis`. The axes after it move up by one.
    pub fn without_axis(mut self, axis: usize) -> Result<Self> {
        self.shape.remove(strida_layout::normalize_axis(
            axis.try_into().unwrap_or(isize::MAX),
            self.shape.len(),
        )?);
        for axes in [&mut self.axes, &mut self.reversed] {
            axes.retain(|&other| other != axis);
            axes.iter_mut().for_each(|other| *other -= usize::from(*other > axis));
        }
        Ok(self)
    }

    /// The shape that the arrays broadcast to.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The axes of [`shape`](Self::shape), from the slowest to the fastest.
    pub fn axes(&self) -> &[usize] {
        &self.axes
    }

    /// Views of `arrays` whose C order is the order of the iteration. Neighbouring axes are merged
    /// where all the arrays allow it, so the last axis is as long as it can be. There is at least one.
    pub fn views<'a>(&self, arrays: &[&'a ArrayRef]) -> Result<Vec<View<'a>>> {
        let arranged = |view: View<'a>| view.flip(&self.reversed)?.transpose(&self.axes);
        let views =
            self.broadcast(arrays)?.into_iter().map(arranged).collect::<Result<Vec<_>>>()?;
        let shape = merged_shape(
            &self.axes.iter().map(|&axis| self.shape[axis]).collect::<Shape>(),
            &views,
        );
        let merged = |view: View<'a>| match view.reshape(&shape)? {
            CowArray::View(view) => Ok(view),
            CowArray::Owned(_) => unreachable!("only axes whose strides allow it are merged"),
        };
        views.into_iter().map(merged).collect()
    }

    /// A new array that the iteration goes through in the order of its memory: an output. `axes` is
    /// as for [`map_axes`], and must name each axis of the new array.
    pub fn zeros(&self, axes: &[Option<usize>], dtype: impl IntoDType) -> Result<Array> {
        self.zeros_of(axes, &dtype.into_dtype()?)
    }

    fn zeros_of(&self, axes: &[Option<usize>], dtype: &DType) -> Result<Array> {
        let (given, ndim) = (axes.len(), self.shape.len());
        ensure!(given == ndim, Value, "{given} op_axes were given for an iteration of {ndim} axes");
        let (own, shape): (Vec<_>, Vec<_>) =
            self.axes.iter().filter_map(|&axis| Some((axes[axis]?, self.shape[axis]))).unzip();
        let place = |axis| own.iter().position(|&other| other == axis);
        let places = (0..own.len()).map(place).collect::<Option<Vec<_>>>();
        let mut places =
            places.ok_or_else(|| err!(Value, "op_axes {axes:?} leave a gap in a new output"))?;
        let array = zeros(shape, dtype)?;
        // A subarray dtype adds axes of its own.
        places.extend(own.len()..array.ndim());
        array.into_transpose(places)
    }

    /// The index of the element that comes after `position` others.
    pub fn index_at(&self, position: usize) -> Result<Vec<usize>> {
        let size = checked_size(&self.shape)?;
        ensure!(position < size, Index, "position {position} is out of bounds for size {size}");
        let (mut index, mut rest) = (vec![0; self.shape.len()], position);
        for &axis in self.axes.iter().rev() {
            index[axis] = self.mirrored(axis, rest % self.shape[axis]);
            rest /= self.shape[axis];
        }
        Ok(index)
    }

    /// How many elements come before the one at `index`.
    pub fn position_of(&self, index: &[usize]) -> Result<usize> {
        let (shape, _) = (Shape::from(&self.shape[..]), checked_size(&self.shape)?);
        let inside =
            index.len() == shape.len() && index.iter().zip(&*shape).all(|(at, len)| at < len);
        ensure!(inside, Index, "index {index:?} is out of bounds for shape {shape}");
        let step =
            |position, &axis: &usize| position * shape[axis] + self.mirrored(axis, index[axis]);
        Ok(self.axes.iter().fold(0, step))
    }

    /// Converts between a position along `axis` and the number of steps that lead to it.
    fn mirrored(&self, axis: usize, at: usize) -> usize {
        if self.reversed.contains(&axis) { self.shape[axis] - 1 - at } else { at }
    }

    fn broadcast<'a>(&self, arrays: &[&'a ArrayRef]) -> Result<Vec<View<'a>>> {
        arrays.iter().map(|array| array.broadcast_to(&self.shape)).collect()
    }
}

/// A view with an axis for each of `axes`: the one of `array` that it names, or a new one of length
/// 1. Any other axis of `array` is fixed at position 0. This is NumPy's `op_axes`.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[1, 2, 3], [4, 5, 6]];
/// assert_eq!(strida::iter::map_axes(&a, &[Some(1), None])?, array![[1], [2], [3]]);
/// # Ok::<(), strida::Error>(())
/// ```
#[doc(alias = "op_axes")]
pub fn map_axes<'a>(array: &'a ArrayRef, axes: &[Option<usize>]) -> Result<View<'a>> {
    let (ndim, used) = (array.ndim(), axes.iter().flatten().copied());
    let unused = (0..ndim).filter(|&axis| !axes.contains(&Some(axis)));
    let fits = unused.clone().count() + used.clone().count() == ndim;
    ensure!(fits, Value, "op_axes {axes:?} do not fit an array of {ndim} dimensions");
    let drops_empty = unused.clone().any(|axis| array.shape()[axis] == 0);
    ensure!(!drops_empty, Value, "op_axes {axes:?} leave out an axis of length 0");
    let view = array.transpose(unused.clone().chain(used).collect::<Vec<_>>())?;
    let view = unused.into_iter().try_fold(view, |view, _| view.index_axis(0, 0))?;
    view.expand_dims((0..axes.len()).filter(|&at| axes[at].is_none()).collect::<Vec<_>>())
}

fn common_shape(arrays: &[&ArrayRef], wanted: &[isize]) -> Result<Vec<usize>> {
    let least: Vec<_> = wanted.iter().map(|&len| usize::try_from(len).unwrap_or(1)).collect();
    let shape = broadcast_shapes(arrays.iter().map(|array| array.shape()).chain([&least[..]]))?;
    let mut pairs = wanted.iter().rev().zip(shape.iter().rev());
    ensure!(
        pairs.all(|(&wanted, &len)| wanted < 0 || wanted as usize == len),
        Broadcast,
        "operands that broadcast to {} do not fit the requested shape {wanted:?}",
        Shape::from(&shape[..])
    );
    Ok(shape)
}

/// `shape` with each axis merged into the one before it, where all of `views` step evenly over both.
fn merged_shape(shape: &[usize], views: &[View<'_>]) -> Vec<usize> {
    if shape.contains(&0) {
        return vec![0];
    }
    let (mut merged, mut previous) = (Vec::new(), 0);
    for (axis, &len) in shape.iter().enumerate().filter(|&(_, &len)| len != 1) {
        let continues = |view: &View<'_>| {
            view.strides()[axis].checked_mul(len as isize) == Some(view.strides()[previous])
        };
        match merged.last_mut() {
            Some(last) if views.iter().all(continues) => *last *= len,
            _ => merged.push(len),
        }
        previous = axis;
    }
    if merged.is_empty() { vec![1] } else { merged }
}
