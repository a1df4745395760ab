//! Sorting values into bins.
//!
//! Values are counted a block at a time. Among equal bins, a multiplication estimates the bin, and a
//! comparison with its edges confirms it; other bins are found by binary search. An extra slot at each
//! end takes the values outside, so that counting needs no branch.

use strida_array::precision::{retry_on_overflow, scale_down};
use strida_array::ufuncs::ADD;
use strida_array::{
    Array, ArrayLike, ArrayRef, Casting, CowArray, DType, Number, Result, Scalar, Side, View,
    asarray, divide, linspace, logical_and, result_type, s, searchsorted, subtract, zeros,
};
use strida_dtype::{Kind, ensure};
use strida_layout::Shape;

use super::bincount::bin;
use super::bins::BinSpec;
use super::{Bins, any, floats};
use crate::bincount_with;
use crate::convert::dense;
use crate::series::gaps;

/// The values are converted this many at a time, so that the copies stay in the cache. The number
/// also fixes the order in which weights are added, which the batches of a `Job` would not.
const BLOCK: usize = 8192;

/// The number of values in each bin, and the edges of the bins. [`Histogram`] has the options.
///
/// A bin includes its lower edge, and the last one its upper edge too.
///
/// ```
/// let (counts, edges) = strida::histogram([0, 1, 1, 4], 2)?;
/// assert_eq!(counts.to_vec::<i64>()?, [3, 1]);
/// assert_eq!(edges.to_vec::<f64>()?, [0.0, 2.0, 4.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn histogram(values: impl ArrayLike, bins: impl Into<Bins>) -> Result<(Array, Array)> {
    Histogram::new(&asarray(&values)?, bins).run()
}

/// A [`histogram`] with options.
///
/// ```
/// # use strida::{Histogram, prelude::*};
/// let (shares, _) = Histogram::new(&array![0.1, 0.2, 0.3, 0.9], 2).range(0, 1).density().run()?;
/// assert_eq!(shares, array![1.5, 0.5]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a histogram does nothing until it is run"]
pub struct Histogram<'a> {
    values: &'a ArrayRef,
    bins: Bins,
    range: Option<[f64; 2]>,
    weights: Option<&'a ArrayRef>,
    density: bool,
}

impl<'a> Histogram<'a> {
    /// Starts a histogram of all the elements of `values`.
    pub fn new(values: &'a ArrayRef, bins: impl Into<Bins>) -> Self {
        Self { values, bins: bins.into(), range: None, weights: None, density: false }
    }

    /// Spreads equal bins over this range, and not that of the values. Others are left out.
    pub fn range(self, low: impl Into<f64>, high: impl Into<f64>) -> Self {
        Self { range: Some([low.into(), high.into()]), ..self }
    }

    /// Sums `weights`, which have the shape of the values, in place of counting.
    pub fn weights(self, weights: &'a ArrayRef) -> Self {
        Self { weights: Some(weights), ..self }
    }

    /// Scales the result so that its integral over the bins is 1.
    pub fn density(self) -> Self {
        Self { density: true, ..self }
    }

    /// Only the edges: NumPy's `histogram_bin_edges`.
    pub fn edges(self) -> Result<Array> {
        self.prepare().map(|(_, edges)| edges)
    }

    /// The content of each bin, and the edges.
    pub fn run(self) -> Result<(Array, Array)> {
        let (weights, density) = (self.weights, self.density);
        let is_even = !matches!(self.bins.0, BinSpec::Edges(_));
        let (values, edges) = self.prepare()?;
        let weights = weights.map(ArrayRef::ravel).transpose()?;
        // There is one more slot at each end, for the values outside.
        let dtype = weights.as_ref().map_or(DType::of::<i64>(), |weights| weights.dtype().clone());
        let wide = if dtype.is_half_size_float() { DType::of::<f32>() } else { dtype.clone() };
        let mut slots = zeros(edges.size() + 1, wide)?;
        let even = is_even.then(|| floats(&edges)).transpose()?;
        for start in (0..values.size()).step_by(BLOCK) {
            let block = values.slice_axis(0, start..start + BLOCK)?;
            let exact = even.is_some().then(|| dense(&block, edges.dtype(), Casting::Unsafe));
            let exact = exact.transpose()?;
            let places = match (exact.as_deref().zip(even.as_ref()), &weights) {
                (Some((block, even)), None) => {
                    let (counts, slot) =
                        (slots.as_slice_mut::<i64>()?, slot_among(even.as_slice()?));
                    // Counting the values outside would make each addition wait for the last.
                    let inside = floats(block)?;
                    let inside = inside.as_slice()?.iter().map(|&x| slot(x)).filter(|&at| at > 0);
                    inside.for_each(|at| counts[at as usize] += 1);
                    continue;
                }
                (Some((block, even)), _) => floats(block)?.map(slot_among(even.as_slice()?))?,
                (None, _) => searched_slots(&block, &edges)?,
            };
            match &weights {
                Some(weights) => {
                    add_weights(&mut slots, &places, &weights.slice_axis(0, start..start + BLOCK)?)?
                }
                None => {
                    let counts = slots.as_slice_mut::<i64>()?;
                    for &place in places.as_slice::<i64>()? {
                        *bin(counts, place)? += 1;
                    }
                }
            }
        }
        let content = slots.slice(s![1..-1])?;
        let content = match density {
            true => divide(divide(&content, widths(&edges)?)?, content.sum(..)?)?,
            false => content.astype(dtype)?,
        };
        Ok((content, edges))
    }

    /// The flattened values, and the edges.
    fn prepare(self) -> Result<(CowArray<'a>, Array)> {
        if let Some(weights) = self.weights {
            let (given, wanted) = (Shape::from(weights.shape()), Shape::from(self.values.shape()));
            ensure!(
                given == wanted,
                Shape,
                "weights need the same shape as the values, {wanted}, not {given}"
            );
        }
        ensure!(self.values.dtype().kind() != Kind::Complex, DType, "complex numbers have no bins");
        let mut values = self.values.ravel()?;
        if values.dtype().holds::<bool>() {
            values = values.astype(DType::of::<u8>())?.into();
        }
        let own_range = self.range.is_none() && !values.is_empty();
        let edges = match self.bins.0 {
            BinSpec::Edges(edges) => checked_edges(edges?)?,
            BinSpec::Count(count) => {
                even_edges(&values, span(&values, self.range)?, own_range, count)?
            }
            BinSpec::Rule(rule) => {
                ensure!(self.weights.is_none(), DType, "no rule chooses bins for weighted data");
                let [low, high] = span(&values, self.range)?;
                let inside = logical_and(values.greater_equal(low)?, values.less_equal(high)?)?;
                let count = rule.count(&values.get([inside])?, [low, high])?;
                even_edges(&values, [low, high], own_range, count)?
            }
        };
        Ok((values, edges))
    }
}

/// The width of each bin, as float64.
pub(super) fn widths(edges: &ArrayRef) -> Result<Array> {
    let of = |edges: &ArrayRef| gaps(edges, 0)?.into_astype(DType::of::<f64>());
    retry_on_overflow(edges.dtype(), &|| of(edges), &|| of(&scale_down(edges, 1.0)?))
}

/// The range that equal bins cover.
fn span(values: &ArrayRef, range: Option<[f64; 2]>) -> Result<[f64; 2]> {
    let end = |end: Array| floats(&end)?.item::<f64>();
    let [low, high] = match range {
        Some(range) => range,
        None if values.is_empty() => [0.0, 1.0],
        None => [end(values.min(..)?)?, end(values.max(..)?)?],
    };
    ensure!(low.is_finite() && high.is_finite(), Value, "range of [{low}, {high}] is not finite");
    ensure!(low <= high, Value, "max must be larger than min in the range [{low}, {high}]");
    Ok(if low == high { [low - 0.5, high + 0.5] } else { [low, high] })
}

/// If the range is the values' own, the edges are worked out in their precision, as in NumPy.
fn even_edges(
    values: &ArrayRef,
    [low, high]: [f64; 2],
    own_range: bool,
    count: isize,
) -> Result<Array> {
    ensure!(count > 0, Value, "the number of bins must be positive, not {count}");
    let dtype = result_type([values.dtype()], [Number::Float(low)])?;
    let dtype = if dtype.kind() == Kind::Object { DType::of::<f64>() } else { dtype };
    let precision = if own_range { dtype.clone() } else { DType::of::<f64>() };
    let first = Scalar::from_number(low, precision)?;
    let edges = linspace(first, high, count.saturating_add(1))?.into_astype(&dtype)?;
    let distinct = !any_neighbours(&edges, ArrayRef::greater_equal)?;
    ensure!(
        distinct,
        Value,
        "Too many bins for data range: {count} from {low} to {high} in {dtype}"
    );
    Ok(edges)
}

fn checked_edges(edges: Array) -> Result<Array> {
    ensure!(edges.ndim() == 1, Shape, "the edges of bins must be 1d, not {}d", edges.ndim());
    ensure!(
        !any_neighbours(&edges, ArrayRef::greater)?,
        Value,
        "the edges of bins must increase monotonically"
    );
    Ok(edges)
}

/// Whether `compare` holds between some element and the next.
pub(super) fn any_neighbours<'a>(
    edges: &'a ArrayRef,
    compare: impl Fn(&ArrayRef, View<'a>) -> Result<Array>,
) -> Result<bool> {
    any(compare(&edges.slice_axis(0, ..-1)?, edges.slice_axis(0, 1..)?)?)
}

/// The function from a value to 1 more than its bin, found by division. Values outside get 0.
fn slot_among(edges: &[f64]) -> impl Fn(f64) -> i64 + Copy + Sync {
    let bins = edges.len() - 1;
    let (low, high) = (edges[0], edges[bins]);
    let scale = bins as f64 / (high - low);
    // Adding this rounds to a whole number, and leaves that in the low bits.
    const ROUNDER: f64 = (3_u64 << 51) as f64;
    // Less than a half is taken off first, so that a value on an edge goes to the bin above.
    const UNDER_HALF: f64 = 0.5 - 1e-7;
    let edges = &edges[..=bins];
    move |x: f64| {
        if !(low..=high).contains(&x) {
            return 0;
        }
        // Rounding can put the estimate on the wrong side of an edge.
        let bin = ((x - low) * scale - UNDER_HALF + ROUNDER).to_bits() as u32 as usize;
        if bin < bins && edges[bin] <= x && x < edges[bin + 1] {
            return bin as i64 + 1;
        }
        edges[..bins].partition_point(|&edge| edge <= x) as i64
    }
}

/// For each value, 1 more than its bin, found by search. Values outside get a slot at either end.
pub(super) fn searched_slots(values: &ArrayRef, edges: &ArrayRef) -> Result<Array> {
    let places = searchsorted(edges, values, Side::Right)?;
    if edges.is_empty() {
        return Ok(places);
    }
    subtract(places, values.equal(edges.slice_axis(0, -1..)?)?.view_as("u1")?)
}

fn add_weights(slots: &mut ArrayRef, places: &ArrayRef, weights: &ArrayRef) -> Result<()> {
    // A bin's weights are summed in double precision, unless there are more bins than weights.
    if weights.dtype().kind() == Kind::Float && slots.size() <= BLOCK {
        let sums = bincount_with(places, Some(weights), slots.size())?;
        return ADD.update(slots, sums);
    }
    ADD.at(slots, s![places], weights)
}
