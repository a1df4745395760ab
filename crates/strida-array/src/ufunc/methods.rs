//! The methods `accumulate`, `reduceat`, `outer` and `at`.

use smallvec::SmallVec;
use strida_dtype::ensure;
use strida_index::Entry;
use strida_layout::Dims;

use super::call::Sealed;
use super::{Call, Explanation, Inputs, Ufunc};
use crate::{
    Arg, Array, ArrayLike, ArrayRef, AxisInt, CowArray, DType, Indices, IntoDType, Result,
};

/// Running totals by a ufunc, with their options. Start them with [`Ufunc::accumulate`].
///
/// ```
/// # use strida::prelude::*;
/// let totals = ADD.accumulate(&array![200_u8, 100]).dtype("uint8").run()?;
/// assert_eq!(totals, array![200, 44]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "an accumulation does nothing until it is run"]
pub struct Accumulate<'a>(AxisOptions<'a>);

/// A reduction over runs, with its options. Start one with [`Ufunc::reduceat`].
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[1, 5, 2, 4], [8, 3, 6, 7]];
/// assert_eq!(MAXIMUM.reduceat(&a, [0, 2]).axis(1).run()?, array![[5, 4], [8, 7]]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a reduction does nothing until it is run"]
pub struct ReduceAt<'a, I>(AxisOptions<'a>, I);

#[derive(Clone, Debug)]
struct AxisOptions<'a> {
    ufunc: &'a Ufunc,
    input: &'a ArrayRef,
    axis: isize,
    dtype: Option<Result<DType>>,
}

impl Ufunc {
    /// Starts the running totals of `input`, by default along axis 0. They are computed in order,
    /// with the total as the left operand, and with the promotion of [`reduce`](Self::reduce).
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let highs = MAXIMUM.accumulate(&array![[3, 1, 4], [1, 5, 2]]).axis(1).run()?;
    /// assert_eq!(highs.to_vec::<i32>()?, [3, 3, 4, 1, 5, 5]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn accumulate<'a>(&'a self, input: &'a ArrayRef) -> Accumulate<'a> {
        Accumulate(AxisOptions { ufunc: self, input, axis: 0, dtype: None })
    }

    /// Starts a reduction of `input` from each of `indices` to the next, and from the last to the
    /// end, by default along axis 0. Where the next index is not greater, the result is the element
    /// itself. No index may be negative.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let sums = ADD.reduceat(&array![1, 2, 3, 4, 5], [0, 2, 2]).run()?;
    /// assert_eq!(sums.to_vec::<i64>()?, [3, 3, 12]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn reduceat<'a, I: ArrayLike>(
        &'a self,
        input: &'a ArrayRef,
        indices: I,
    ) -> ReduceAt<'a, I> {
        ReduceAt(self.accumulate(input).0, indices)
    }

    /// Starts a call on every pair of an element of `a` and one of `b`. The result has the axes of
    /// `a` and then those of `b`. As in NumPy, a bare number has its default dtype here.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let gaps = SUBTRACT.outer([10, 20], [1, 2, 3]).run()?;
    /// assert_eq!(gaps.to_string(), "[[ 9  8  7]\n [19 18 17]]");
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn outer<A: ArrayLike, B: ArrayLike>(&self, a: A, b: B) -> Call<'_, Outer<A, B>> {
        self.call(Outer(a, b)).only_if(self.check_outer())
    }

    fn check_outer(&self) -> Result<()> {
        self.engine().check_elementwise("outer")?;
        ensure!(
            self.nin() == 2,
            Value,
            "outer needs a ufunc with two inputs, unlike {}",
            self.name()
        );
        Ok(())
    }

    /// Computes `target[i] = self(target[i], values[i])` for each place that `index` selects, one
    /// after another, so that a repeated index takes effect each time. A bad index writes nothing.
    ///
    /// As in NumPy, a bare number has its default dtype here, and results are cast back unsafely.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let mut counts = array![0, 0, 0];
    /// ADD.at(&mut counts, s![&array![2, 0, 2]], 1)?;
    /// assert_eq!(counts.to_vec::<i32>()?, [1, 0, 2]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn at(
        &self,
        target: &mut ArrayRef,
        index: impl Indices,
        values: impl ArrayLike,
    ) -> Result<()> {
        self.update_at(target, &index.entries(), Some(&values.to_arg()?))
    }

    /// As [`at`](Self::at), for a ufunc with one input.
    pub fn at_unary(&self, target: &mut ArrayRef, index: impl Indices) -> Result<()> {
        self.update_at(target, &index.entries(), None)
    }

    /// Tells what [`at`](Self::at) would do, without doing it.
    pub fn explain_at(
        &self,
        target: &ArrayRef,
        index: impl Indices,
        values: impl ArrayLike,
    ) -> Result<Explanation> {
        self.engine().explain_at(target.operand(), &index.entries(), Some(values.to_arg()?.input()))
    }

    fn update_at(
        &self,
        target: &mut ArrayRef,
        index: &[Entry<'_>],
        values: Option<&Arg<'_>>,
    ) -> Result<()> {
        self.engine().at(target.operand_mut(), index, values.map(Arg::input))
    }
}

macro_rules! options {
    () => {
        /// Sets the axis.
        pub fn axis(mut self, axis: impl AxisInt) -> Self {
            self.0.axis = axis.to_isize();
            self
        }

        /// Computes in `dtype`.
        pub fn dtype(mut self, dtype: impl IntoDType) -> Self {
            self.0.dtype = Some(dtype.into_dtype());
            self
        }
    };
}

impl Accumulate<'_> {
    options!();

    /// Computes the totals.
    pub fn run(self) -> Result<Array> {
        let AxisOptions { ufunc, input, axis, dtype } = self.0;
        ufunc.engine().accumulate(input.operand(), axis, dtype.transpose()?.as_ref()).map(Array)
    }

    /// Computes the totals into `target`, whose dtype takes part in promotion: NumPy's `out`.
    pub fn run_into(self, target: &mut ArrayRef) -> Result<()> {
        let AxisOptions { ufunc, input, axis, dtype } = self.0;
        ufunc.engine().accumulate_into(
            input.operand(),
            axis,
            target.operand_mut(),
            dtype.transpose()?.as_ref(),
        )
    }

    /// Tells what [`run`](Self::run) would do, without doing it.
    pub fn explain(self) -> Result<Explanation> {
        let AxisOptions { ufunc, input, axis, dtype } = self.0;
        ufunc.engine().explain_accumulate(input.operand(), axis, dtype.transpose()?.as_ref())
    }
}

impl<I: ArrayLike> ReduceAt<'_, I> {
    options!();

    /// Runs the reduction.
    pub fn run(self) -> Result<Array> {
        let (AxisOptions { ufunc, input, axis, dtype }, indices) =
            (self.0, crate::asarray(&self.1)?);
        ufunc
            .engine()
            .reduceat(input.operand(), indices.operand(), axis, dtype.transpose()?.as_ref())
            .map(Array)
    }

    /// Runs the reduction into `target`, whose dtype takes part in promotion: NumPy's `out`.
    pub fn run_into(self, target: &mut ArrayRef) -> Result<()> {
        let (AxisOptions { ufunc, input, axis, dtype }, indices) =
            (self.0, crate::asarray(&self.1)?);
        let (target, dtype) = (target.operand_mut(), dtype.transpose()?);
        ufunc.engine().reduceat_into(
            input.operand(),
            indices.operand(),
            axis,
            target,
            dtype.as_ref(),
        )
    }

    /// Tells what [`run`](Self::run) would do, without doing it.
    pub fn explain(self) -> Result<Explanation> {
        let (AxisOptions { ufunc, input, axis, dtype }, indices) =
            (self.0, crate::asarray(&self.1)?);
        ufunc.engine().explain_reduceat(
            input.operand(),
            indices.operand(),
            axis,
            dtype.transpose()?.as_ref(),
        )
    }
}

/// The inputs of [`Ufunc::outer`].
#[derive(Clone, Debug)]
pub struct Outer<A, B>(A, B);

impl<A: ArrayLike, B: ArrayLike> Inputs for Outer<A, B> {}

impl<A: ArrayLike, B: ArrayLike> Sealed for Outer<A, B> {
    fn to_args(&self) -> Result<SmallVec<[Arg<'_>; 3]>> {
        side_by_side(crate::asarray(&self.0)?, crate::asarray(&self.1)?)
    }
}

/// Gives `a` an axis of length 1 for each of `b`.
fn side_by_side<'a>(a: CowArray<'a>, b: CowArray<'a>) -> Result<SmallVec<[Arg<'a>; 3]>> {
    let added: Dims<usize> = (a.ndim()..a.ndim() + b.ndim()).collect();
    let a = match a {
        CowArray::View(view) => view.expand_dims(&added[..])?.into(),
        CowArray::Owned(array) => array.into_expand_dims(&added[..])?.into(),
    };
    Ok([a, b].into_iter().map(Arg::from_cow).collect())
}
