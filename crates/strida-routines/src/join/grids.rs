//! Grids of coordinates.

use strida_array::{
    Arg, Array, ArrayLike, ArrayList, CowArray, Integers, IntoDType, Order, Result, arange, zeros,
};
use strida_layout::Layout;

/// For each vector of coordinates, its values at every point of the grid that they span.
///
/// As in NumPy, the first vector runs along axis 1 and the second along axis 0. [`Meshgrid`] has
/// the options.
///
/// ```
/// # use strida::prelude::*;
/// let [x, y] = strida::meshgrid([array![1, 2, 3], array![10, 20]])?;
/// assert_eq!((x + y).to_vec::<i32>()?, [11, 12, 13, 21, 22, 23]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn meshgrid<const N: usize>(vectors: [impl ArrayLike; N]) -> Result<[Array; N]> {
    Ok(Meshgrid::new(vectors).run()?.try_into().expect("there is one grid for each vector"))
}

/// A [`meshgrid`] with options.
///
/// ```
/// let grids = strida::Meshgrid::new(([1, 2, 3], [0.5, 1.5])).ij().sparse().run()?;
/// assert_eq!([grids[0].shape(), grids[1].shape()], [[3, 1], [1, 2]]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a grid is not made until it is run"]
pub struct Meshgrid<L> {
    vectors: L,
    ij: bool,
    sparse: bool,
}

impl<L: ArrayList> Meshgrid<L> {
    /// Starts a grid. Arrays with several axes are flattened.
    pub fn new(vectors: L) -> Self {
        Self { vectors, ij: false, sparse: false }
    }

    /// Lets each vector run along the axis of its own number: NumPy's `indexing="ij"`.
    pub fn ij(mut self) -> Self {
        self.ij = true;
        self
    }

    /// Leaves the other axes of each grid at length 1, for broadcasting.
    pub fn sparse(mut self) -> Self {
        self.sparse = true;
        self
    }

    /// Makes the grids.
    pub fn run(self) -> Result<Vec<Array>> {
        self.views()?.iter().map(|grid| grid.copy()).collect()
    }

    /// The grids as read-only views of the vectors, where they can be: NumPy's `copy=False`.
    pub fn views(&self) -> Result<Vec<CowArray<'_>>> {
        grids(&self.vectors.to_list()?, self.ij, self.sparse)
    }
}

fn grids<'a>(vectors: &[Arg<'a>], ij: bool, sparse: bool) -> Result<Vec<CowArray<'a>>> {
    let vectors = vectors.iter().map(Arg::to_array).collect::<Result<Vec<_>>>()?;
    let ndim = vectors.len();
    let axis_of = |place: usize| if ij || place > 1 || ndim == 1 { place } else { 1 - place };
    let shape: Vec<usize> = (0..ndim).map(|axis| vectors[axis_of(axis)].size()).collect();
    let grid = |(place, vector): (usize, CowArray<'a>)| {
        let lengths = only_axis(&shape, axis_of(place));
        let line = match vector {
            CowArray::View(view) => view.reshape(&*lengths)?,
            CowArray::Owned(array) => array.into_reshape(&*lengths)?.into(),
        };
        Ok(match line {
            line if sparse || line.shape() == shape => line,
            CowArray::View(view) => view.broadcast_to(&*shape)?.into(),
            CowArray::Owned(array) => array.broadcast_to(&*shape)?.copy()?.into(),
        })
    };
    vectors.into_iter().enumerate().map(grid).collect()
}

/// `shape` with every length but that of `axis` set to 1.
fn only_axis(shape: &[usize], axis: usize) -> Vec<usize> {
    shape.iter().enumerate().map(|(other, &len)| if other == axis { len } else { 1 }).collect()
}

/// The index of every element of an array of `shape`, with the axis as a new first axis.
///
/// ```
/// assert_eq!(strida::indices([2, 2], "i4")?.to_vec::<i32>()?, [0, 0, 1, 1, 0, 1, 0, 1]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn indices(shape: impl Integers, dtype: impl IntoDType) -> Result<Array> {
    let shape = shape.to_shape()?;
    // A string of no stated length gets the one that it has in any new array.
    let dtype = zeros(0, dtype)?.dtype().clone();
    let layout =
        Layout::contiguous(&[&[shape.len()], &*shape].concat(), dtype.itemsize(), Order::C)?;
    let filled = if layout.is_empty() { 0 } else { shape.len() };
    Array::from_parts(layout, &dtype, |mut rest| {
        for axis in 0..filled {
            let (grid, after) = rest.split_at(0, 1)?;
            grid.assign(&positions(&shape, axis)?)?;
            rest = after;
        }
        Ok(())
    })
}

/// As [`indices`], with one array for each axis, whose other axes have length 1.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::indices_sparse([2, 3], "int64")?, [array![[0], [1]], array![[0, 1, 2]]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn indices_sparse(shape: impl Integers, dtype: impl IntoDType) -> Result<Vec<Array>> {
    let (shape, dtype) = (shape.to_shape()?, dtype.into_dtype()?);
    (0..shape.len()).map(|axis| positions(&shape, axis)?.astype(&dtype)).collect()
}

fn positions(shape: &[usize], axis: usize) -> Result<Array> {
    arange(0, shape[axis], 1)?.into_reshape(&*only_axis(shape, axis))
}
