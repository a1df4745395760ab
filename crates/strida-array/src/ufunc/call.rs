//! A call with options.

use alloc::vec::Vec;

use smallvec::SmallVec;
use strida_dtype::{ensure, err};
use strida_ufunc::{CallOptions, Input, Output};

use super::{Explanation, Ufunc};
use crate::{
    Arg, Array, ArrayLike, ArrayRef, AxisInt, Casting, DType, Integers, IntoDType, Order, Result,
};

pub trait Sealed {
    fn to_args(&self) -> Result<SmallVec<[Arg<'_>; 3]>>;
}

/// The inputs of a call: one [`ArrayLike`], a tuple of them, or a `Vec` of [`Arg`]s.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be the inputs of a ufunc",
    note = "write one array or number, or a tuple of them such as `(&a, 2)`"
)]
pub trait Inputs: Sealed {}

macro_rules! inputs {
    ($([$($generics:tt)*] $ty:ty => |$this:pat_param| $args:expr;)+) => {$(
        impl<$($generics)*> Inputs for $ty {}

        impl<$($generics)*> Sealed for $ty {
            #[inline]
            fn to_args(&self) -> Result<SmallVec<[Arg<'_>; 3]>> {
                let $this = self;
                Ok($args.into_iter().collect())
            }
        }
    )+};
}

inputs! {
    [A: ArrayLike] A => |a| [a.to_arg()?];
    [A: ArrayLike] (A,) => |(a,)| [a.to_arg()?];
    [A: ArrayLike, B: ArrayLike] (A, B) => |(a, b)| [a.to_arg()?, b.to_arg()?];
    [A: ArrayLike, B: ArrayLike, C: ArrayLike] (A, B, C) => |(a, b, c)| [a.to_arg()?, b.to_arg()?, c.to_arg()?];
    [A: ArrayLike, B: ArrayLike, C: ArrayLike, D: ArrayLike] (A, B, C, D)
        => |(a, b, c, d)| [a.to_arg()?, b.to_arg()?, c.to_arg()?, d.to_arg()?];
    [] Vec<Arg<'_>> => |args| args.iter().cloned();
}

/// A call of a ufunc, with its options. Start one with [`Ufunc::call`].
///
/// `OUT` says whether an output was given, and so whether `run` has an array to return.
///
/// ```
/// # use strida::prelude::*;
/// let mut sums = array![0, 0, 0];
/// ADD.call(([1, 2, 3], 10)).mask(&array![true, false, true]).out(&mut sums).run()?;
/// assert_eq!(sums, array![11, 0, 13]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "a call does nothing until it is run"]
pub struct Call<'a, I, const OUT: bool = false> {
    inputs: I,
    state: CallState<'a>,
}

/// All of a call but its inputs, so that running it is not generic.
#[derive(Debug)]
struct CallState<'a> {
    ufunc: &'a Ufunc,
    outputs: SmallVec<[Output<'a>; 1]>,
    options: CallOptions<'a>,
    /// A bad option, which `run` reports.
    failure: Option<crate::Error>,
}

impl Ufunc {
    /// Starts a call on one input or a tuple of them.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let wide = ADD.call((array![100_i8], 100)).dtype("int16").run()?;
    /// assert_eq!(wide, array![200]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn call<I: Inputs>(&self, inputs: I) -> Call<'_, I> {
        Call {
            inputs,
            state: CallState {
                ufunc: self,
                outputs: SmallVec::new(),
                options: CallOptions::default(),
                failure: None,
            },
        }
    }
}

impl<'a, I: Inputs, const OUT: bool> Call<'a, I, OUT> {
    /// Writes the next output into `target`. It may be of another dtype, and larger than the
    /// inputs' broadcast shape.
    pub fn out(mut self, target: &'a mut ArrayRef) -> Call<'a, I, true> {
        self.state.outputs.push(Output::Given(target.operand_mut()));
        Call { inputs: self.inputs, state: self.state }
    }

    /// Leaves the next output to be allocated, so that a later one can be given.
    pub fn new_out(mut self) -> Self {
        self.state.outputs.push(Output::New);
        self
    }

    /// Computes only where `mask`, a bool array, is true: NumPy's `where`. Elsewhere a given output
    /// keeps its values, and a new one is zero.
    pub fn mask(mut self, mask: &'a ArrayRef) -> Self {
        self.state.options.mask = Some(mask.operand());
        self
    }

    /// Computes in the loop whose output is of `dtype`.
    pub fn dtype(mut self, dtype: impl IntoDType) -> Self {
        match dtype.into_dtype() {
            Ok(dtype) => self.state.options.dtype = Some(dtype),
            Err(error) => self.state.failure = Some(error),
        }
        self
    }

    /// Picks the loop by the dtype of each operand, inputs first; `None` leaves one open.
    pub fn signature(mut self, dtypes: impl IntoIterator<Item = impl Into<Option<DType>>>) -> Self {
        self.state.options.signature = dtypes.into_iter().map(Into::into).collect();
        self
    }

    /// Sets which casts may be made. The default is [`Casting::SameKind`].
    pub fn casting(mut self, casting: Casting) -> Self {
        self.state.options.casting = casting;
        self
    }

    /// Sets the memory order of new outputs. The default, [`Order::K`], follows the inputs.
    pub fn order(mut self, order: Order) -> Self {
        self.state.options.order = order;
        self
    }

    /// For a generalised ufunc, sets the core axes of each operand, inputs first. Outputs may be
    /// left out if they have none.
    pub fn axes(mut self, axes: impl IntoIterator<Item = impl Integers>) -> Self {
        let axes = axes.into_iter().map(|own| own.signed().to_vec()).collect();
        self.state.options.core.get_or_insert_default().axes = Some(axes);
        self
    }

    /// For a generalised ufunc with a single core dimension, sets its axis in every operand.
    pub fn axis(mut self, axis: impl AxisInt) -> Self {
        self.state.options.core.get_or_insert_default().axis = Some(axis.to_isize());
        self
    }

    /// For a generalised ufunc whose outputs have no core dimensions, keeps those of the inputs in
    /// them, with length 1.
    pub fn keepdims(mut self) -> Self {
        self.state.options.core.get_or_insert_default().keepdims = true;
        self
    }

    pub(super) fn only_if(mut self, check: Result<()>) -> Self {
        self.state.failure = check.err();
        self
    }

    /// Runs the call, and returns the outputs that were not given.
    pub fn run_all(mut self) -> Result<Vec<Array>> {
        self.state.run(&self.inputs.to_args()?)?;
        Ok(self.state.made().collect())
    }

    /// Tells what the call would do, without doing it.
    pub fn explain(mut self) -> Result<Explanation> {
        let args = self.inputs.to_args()?;
        let args = typed_numbers(&args)?.unwrap_or(args);
        let inputs = self.state.complete(&args)?;
        self.state.ufunc.engine().explain(&inputs, &self.state.outputs, &self.state.options)
    }
}

impl<I: Inputs> Call<'_, I, false> {
    /// Runs a call that has one output, and returns it.
    pub fn run(self) -> Result<Array> {
        self.run_exactly().map(|[output]| output)
    }

    /// Runs a call that has two outputs, and returns them.
    pub fn run_pair(self) -> Result<(Array, Array)> {
        self.run_exactly::<2>().map(Into::into)
    }

    fn run_exactly<const N: usize>(self) -> Result<[Array; N]> {
        let (name, nout) = (self.state.ufunc.name(), self.state.ufunc.nout());
        let wrong = || err!(Value, "{name} has {nout} outputs, not {N}; use run_all");
        if nout == N { self.run_all()?.try_into().map_err(|_| wrong()) } else { Err(wrong()) }
    }
}

impl<I: Inputs> Call<'_, I, true> {
    /// Runs a call whose outputs were all given.
    pub fn run(mut self) -> Result<()> {
        let (name, nout) = (self.state.ufunc.name(), self.state.ufunc.nout());
        let given = self.state.outputs.iter().filter_map(Output::given).count();
        ensure!(
            given >= nout,
            Value,
            "{name} has {nout} outputs, but {given} were given; use run_all to get the rest"
        );
        self.state.run(&self.inputs.to_args()?)
    }
}

/// `args` with their numbers made strong, if they are all numbers and some have a dtype.
#[inline]
fn typed_numbers<'a>(args: &[Arg<'a>]) -> Result<Option<SmallVec<[Arg<'a>; 3]>>> {
    crate::args::are_typed_numbers(args).then(|| args.iter().map(Arg::typed).collect()).transpose()
}

impl CallState<'_> {
    fn complete<'i>(&mut self, args: &'i [Arg<'_>]) -> Result<SmallVec<[Input<'i>; 3]>> {
        while self.outputs.len() < self.ufunc.nout() {
            self.outputs.push(Output::New);
        }
        self.failure.take().map_or_else(|| Ok(args.iter().map(Arg::input).collect()), Err)
    }

    fn run(&mut self, args: &[Arg<'_>]) -> Result<()> {
        if let Some(typed) = typed_numbers(args)? {
            return self.run(&typed);
        }
        let inputs = self.complete(args)?;
        self.ufunc.engine().call(&inputs, &mut self.outputs, &self.options)
    }

    fn made(&mut self) -> impl Iterator<Item = Array> {
        self.outputs.drain(..).filter_map(Output::into_made).map(Array)
    }
}
