//! A reduction with options.

use strida_expr::{Graph, Value};
use strida_layout::AxisSet;
use strida_memory::{Operand, OwnedOperand};
use strida_ufunc::{Initial, ReduceOptions};

use super::{Explanation, Ufunc};
use crate::{
    Arg, Array, ArrayLike, ArrayRef, Axes, DType, Expr, IntoAxes, IntoDType, Result, keepdims,
};

/// A reduction by a ufunc, with its options. Start one with [`Ufunc::reduce`].
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[1, 2], [3, 4]];
/// assert_eq!(ADD.reduce(&a).axes(1).initial(10).keepdims().run()?, array![[13], [17]]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "a reduction does nothing until it is run"]
pub struct Reduce<'a> {
    ufunc: &'a Ufunc,
    input: Source<'a>,
    axes: Axes,
    initial: Result<InitialValue>,
    mask: Option<&'a ArrayRef>,
    dtype: Option<Result<DType>>,
}

#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    Array(&'a ArrayRef),
    Expr(&'a dyn Fused),
}

#[derive(Clone, Debug)]
enum InitialValue {
    Identity,
    First,
    Value(Arg<'static>),
}

impl Ufunc {
    /// Starts a reduction of `input`, by default along axis 0, as in NumPy.
    ///
    /// The accumulator is the left operand. Sums and products of small integers are taken in 64
    /// bits, and float sums are at least as accurate as pairwise summation along any axis.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = array![[1, 2, 3], [4, 5, 6]];
    /// assert_eq!(BITWISE_OR.reduce(&a).axes(1).run()?, array![3, 7]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn reduce<'a>(&'a self, input: &'a ArrayRef) -> Reduce<'a> {
        Reduce::new(self, Source::Array(input))
    }

    /// A reduction with no option but its axes, which needs no builder.
    #[inline]
    pub(crate) fn reduce_over(&self, input: &ArrayRef, axes: &Axes) -> Result<Array> {
        let mut options = ReduceOptions::default();
        options.keepdims = axes.keepdims();
        self.engine()
            .reduce(input.operand(), axes.resolve_reduced(input.ndim())?, &options)
            .map(Array)
    }
}

impl Expr<'_> {
    /// Starts a reduction by `ufunc`, as [`Ufunc::reduce`]. The elements are combined as they are
    /// computed, and the result has the same bits as a reduction of the stored elements.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = array![[1, 2], [3, -4]];
    /// let all_positive = a.lazy().greater(0).reduce(&LOGICAL_AND).axes(1).run()?;
    /// assert_eq!(all_positive.to_vec::<bool>()?, [true, false]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn reduce<'a>(&'a self, ufunc: &'a Ufunc) -> Reduce<'a> {
        Reduce::new(ufunc, Source::Expr(self))
    }
}

impl<'a> Reduce<'a> {
    fn new(ufunc: &'a Ufunc, input: Source<'a>) -> Self {
        let (axes, initial) = (0.into_axes(), Ok(InitialValue::Identity));
        Self { ufunc, input, axes, initial, mask: None, dtype: None }
    }

    /// Sets the axes to reduce: one, several, or `..` for all.
    pub fn axes(mut self, axes: impl IntoAxes) -> Self {
        self.axes = if self.axes.keepdims() { keepdims(axes) } else { axes.into_axes() };
        self
    }

    /// Keeps the reduced axes in the result, with length 1.
    pub fn keepdims(mut self) -> Self {
        self.axes = keepdims(self.axes);
        self
    }

    /// Starts from `value`, and not from the ufunc's identity.
    pub fn initial(mut self, value: impl ArrayLike) -> Self {
        self.initial = Arg::owned(&value).map(InitialValue::Value);
        self
    }

    /// Starts from the first element, even if the ufunc has an identity: NumPy's `initial=None`.
    pub fn no_initial(mut self) -> Self {
        self.initial = Ok(InitialValue::First);
        self
    }

    /// Takes only the elements where `mask`, a bool array, is true: NumPy's `where`.
    pub fn mask(mut self, mask: &'a ArrayRef) -> Self {
        self.mask = Some(mask);
        self
    }

    /// Computes in `dtype`.
    pub fn dtype(mut self, dtype: impl IntoDType) -> Self {
        self.dtype = Some(dtype.into_dtype());
        self
    }

    /// Runs the reduction.
    pub fn run(self) -> Result<Array> {
        self.with_call(|input, call| match input {
            Source::Array(array) => {
                call.ufunc.reduce(array.operand(), call.axes(array.ndim())?, call.options)
            }
            Source::Expr(expr) => expr.run(call),
        })
        .map(Array)
    }

    /// Runs the reduction into `target`, whose dtype takes part in promotion: NumPy's `out`.
    pub fn run_into(self, target: &mut ArrayRef) -> Result<()> {
        let target = target.operand_mut();
        self.with_call(|input, call| match input {
            Source::Array(array) => call.ufunc.reduce_into(
                array.operand(),
                call.axes(array.ndim())?,
                target,
                call.options,
            ),
            Source::Expr(expr) => expr.run_into(call, target),
        })
    }

    /// Tells what the reduction would do, without doing it.
    pub fn explain(self) -> Result<Explanation> {
        self.with_call(|input, call| match input {
            Source::Array(array) => call.ufunc.explain_reduce(
                array.operand(),
                call.axes(array.ndim())?,
                None,
                call.options,
            ),
            Source::Expr(expr) => expr.explain(call),
        })
    }

    fn with_call<R>(self, then: impl FnOnce(Source<'_>, Call<'_>) -> Result<R>) -> Result<R> {
        let (initial, mut options) = (self.initial?, ReduceOptions::default());
        options.initial = match &initial {
            InitialValue::Identity => Initial::Identity,
            InitialValue::First => Initial::First,
            InitialValue::Value(value) => Initial::Value(value.input()),
        };
        options.keepdims = self.axes.keepdims();
        options.mask = self.mask.map(ArrayRef::operand);
        options.dtype = self.dtype.transpose()?;
        then(self.input, Call { ufunc: self.ufunc.engine(), axes: &self.axes, options: &options })
    }
}

#[derive(Clone, Copy)]
struct Call<'a> {
    ufunc: &'a strida_ufunc::Ufunc,
    axes: &'a Axes,
    options: &'a ReduceOptions<'a>,
}

impl Call<'_> {
    fn axes(self, ndim: usize) -> Result<AxisSet> {
        self.axes.resolve_reduced(ndim)
    }

    fn on_graph<R>(
        self,
        expr: &Expr<'_>,
        then: impl FnOnce(&Graph<'_>, Value, AxisSet) -> Result<R>,
    ) -> Result<R> {
        expr.with_value(|graph, value| then(graph, value, self.axes(graph.shape(value)?.len())?))
    }
}

/// An expression, behind a table of methods: a program that reduces none then links no fusion.
trait Fused: core::fmt::Debug + Sync {
    fn run(&self, call: Call<'_>) -> Result<OwnedOperand>;
    fn run_into(&self, call: Call<'_>, target: &mut Operand) -> Result<()>;
    fn explain(&self, call: Call<'_>) -> Result<Explanation>;
}

impl Fused for Expr<'_> {
    fn run(&self, call: Call<'_>) -> Result<OwnedOperand> {
        call.on_graph(self, |graph, value, axes| {
            graph.reduce(call.ufunc, value, axes, call.options)
        })
    }

    fn run_into(&self, call: Call<'_>, target: &mut Operand) -> Result<()> {
        call.on_graph(self, |graph, value, axes| {
            graph.reduce_into(call.ufunc, value, axes, target, call.options)
        })
    }

    fn explain(&self, call: Call<'_>) -> Result<Explanation> {
        call.on_graph(self, |graph, value, axes| {
            graph.explain_reduce(call.ufunc, value, axes, call.options)
        })
    }
}
