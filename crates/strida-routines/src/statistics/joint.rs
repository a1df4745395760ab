//! Histograms of several variables.

use strida_array::ufuncs::DIVIDE;
use strida_array::{
    Array, ArrayLike, ArrayRef, DType, Index, Result, asarray, divide, ravel_multi_index,
};
use strida_dtype::ensure;
use strida_layout::{Shape, checked_size};

use super::bins::BinSpec;
use super::histogram::{searched_slots, widths};
use crate::{Bins, Histogram, bincount_with};

/// How many of the points `(x, y)` fall in each cell of a grid, as float64, and the edges along
/// each axis. [`JointHistogram`] has the options.
///
/// ```
/// # use strida::prelude::*;
/// let (counts, [x_edges, _]) = strida::histogram2d([0, 0, 4], [0, 1, 1], 2)?;
/// assert_eq!((counts, x_edges), (array![[1, 1], [0, 1]], array![0, 2, 4]));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn histogram2d(
    x: impl ArrayLike,
    y: impl ArrayLike,
    bins: impl Into<Bins>,
) -> Result<(Array, [Array; 2])> {
    let (x, y, bins) = (asarray(&x)?, asarray(&y)?, bins.into());
    let same = match &bins.0 {
        // `clone` would panic if there is no memory for the edges.
        BinSpec::Edges(Ok(edges)) => edges.into(),
        _ => bins.clone(),
    };
    let (counts, edges) = JointHistogram::new().axis(&x, same).axis(&y, bins).run()?;
    Ok((counts, edges.try_into().expect("each axis has its edges")))
}

/// A histogram of points with any number of coordinates: NumPy's `histogramdd`.
///
/// ```
/// # use strida::prelude::*;
/// let (x, y) = (array![0, 0, 4], array![0, 1, 1]);
/// let (counts, edges) = strida::JointHistogram::new().axis(&x, 2).axis_within(&y, 2, 0, 4).run()?;
/// assert_eq!(counts, array![[2, 0], [1, 0]]);
/// assert_eq!(edges[1], array![0, 2, 4]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "a histogram does nothing until it is run"]
#[doc(alias = "histogramdd")]
pub struct JointHistogram<'a> {
    axes: Vec<(&'a ArrayRef, Histogram<'a>)>,
    weights: Option<&'a ArrayRef>,
    density: bool,
}

impl<'a> JointHistogram<'a> {
    /// Starts a histogram with no axes yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an axis: a vector with one coordinate of each point, and the bins for it.
    pub fn axis(mut self, coordinates: &'a ArrayRef, bins: impl Into<Bins>) -> Self {
        self.axes.push((coordinates, Histogram::new(coordinates, bins)));
        self
    }

    /// As [`axis`](Self::axis), with equal bins spread from `low` to `high`.
    pub fn axis_within(
        mut self,
        coordinates: &'a ArrayRef,
        bins: impl Into<Bins>,
        low: impl Into<f64>,
        high: impl Into<f64>,
    ) -> Self {
        self.axes.push((coordinates, Histogram::new(coordinates, bins).range(low, high)));
        self
    }

    /// Sums `weights`, one for each point, in place of counting.
    pub fn weights(self, weights: &'a ArrayRef) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Scales the result so that its integral over the cells is 1.
    pub fn density(self) -> Self {
        Self { density: true, ..self }
    }

    /// The content of each cell, as float64, and the edges along each axis.
    pub fn run(self) -> Result<(Array, Vec<Array>)> {
        ensure!(!self.axes.is_empty(), Value, "a histogram needs at least one axis");
        let (count, mut edges, mut places) = (self.axes[0].0.size(), Vec::new(), Vec::new());
        for (coordinates, histogram) in self.axes {
            let shape = Shape::from(coordinates.shape());
            ensure!(*shape == [count], Shape, "coordinates of shape {shape} for {count} points");
            let own = histogram.edges()?;
            places.push(searched_slots(coordinates, &own)?);
            edges.push(own);
        }
        // There is one more slot at each end of each axis, for the points outside.
        let slots: Vec<_> = edges.iter().map(|edges| edges.size() + 1).collect();
        let cells = ravel_multi_index(&places, &slots)?;
        let all = bincount_with(cells, self.weights, checked_size(&slots)?)?;
        let inside: Vec<_> = edges.iter().map(|edges| Index::from(1..edges.size())).collect();
        let mut content = all.reshape(slots)?.slice(inside)?.astype(DType::of::<f64>())?;
        if self.density {
            let total = content.sum(..)?;
            for (axis, edges) in edges.iter().enumerate() {
                let mut lanes = content.moveaxis_mut(axis, -1)?;
                DIVIDE.update(&mut lanes, widths(edges)?)?;
            }
            content = divide(content, total)?;
        }
        Ok((content, edges))
    }
}
