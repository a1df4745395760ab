//! One workload, and the ways to run it.

use std::fmt;
use std::hint::black_box;
use std::time::{Duration, Instant};

use anyhow::Result;
use ndarray::{ArrayView, Dimension, IxDyn};
use strida::{Array, Element};

use crate::data::Data;

/// One library's way of running a workload.
pub trait Contender {
    /// The time of `calls` calls, each with the freeing of its result.
    fn time(&mut self, calls: u64) -> Result<Duration>;

    /// The result of one call.
    fn result(&mut self) -> Result<Array>;
}

/// What a Rust workload returns, as an array to check.
pub trait Outcome {
    /// The result, given the inputs after the call.
    fn into_array(self, inputs: &[Array]) -> strida::Result<Array>;
}

impl Outcome for Array {
    fn into_array(self, _: &[Array]) -> strida::Result<Array> {
        Ok(self)
    }
}

/// A workload that returns nothing has written to its first input.
impl Outcome for () {
    fn into_array(self, inputs: &[Array]) -> strida::Result<Array> {
        inputs[0].copy()
    }
}

impl<T: Element, D: Dimension> Outcome for ndarray::Array<T, D> {
    fn into_array(self, _: &[Array]) -> strida::Result<Array> {
        Array::from_vec(self.iter().cloned().collect(), self.shape())
    }
}

struct InProcess<F> {
    inputs: Vec<Array>,
    work: F,
}

impl<O: Outcome, F: Fn(&mut [Array]) -> strida::Result<O>> Contender for InProcess<F> {
    fn time(&mut self, calls: u64) -> Result<Duration> {
        let start = Instant::now();
        for _ in 0..calls {
            let outcome = (self.work)(black_box(&mut self.inputs));
            if black_box(&outcome).is_err() {
                outcome?;
            }
        }
        Ok(start.elapsed())
    }

    fn result(&mut self) -> Result<Array> {
        Ok((self.work)(&mut self.inputs)?.into_array(&self.inputs)?)
    }
}

/// ndarray's workload holds its typed views, so that making them is not timed.
struct Typed<F>(F);

impl<O: Outcome, F: FnMut() -> O> Contender for Typed<F> {
    fn time(&mut self, calls: u64) -> Result<Duration> {
        let start = Instant::now();
        for _ in 0..calls {
            black_box(&black_box(&mut self.0)());
        }
        Ok(start.elapsed())
    }

    fn result(&mut self) -> Result<Array> {
        Ok(self.0().into_array(&[])?)
    }
}

/// Boxes the workload of a Rust peer.
pub fn typed<'a, O: Outcome>(work: impl FnMut() -> O + 'a) -> Box<dyn Contender + 'a> {
    Box::new(Typed(work))
}

/// A contiguous array as ndarray's view of fixed rank.
///
/// # Panics
/// If the type or the rank is wrong.
pub fn view<T: Element, D: Dimension>(array: &Array) -> ArrayView<'_, T, D> {
    let elements = array.as_slice().expect("the input is contiguous and of this type");
    let dynamic = ArrayView::from_shape(IxDyn(array.shape()), elements).expect("the shape fits");
    dynamic.into_dimensionality().expect("the input has this rank")
}

type MakeInputs = Box<dyn Fn(&mut Data) -> strida::Result<Vec<Array>>>;
type MakeStrida = Box<dyn Fn(Vec<Array>) -> Box<dyn Contender>>;
type MakeNdarray = for<'a> fn(&'a [Array]) -> Box<dyn Contender + 'a>;

/// A workload.
pub struct Row {
    /// The kind of work.
    pub group: &'static str,
    /// What is computed.
    pub name: String,
    /// The ratio to NumPy that is aimed at. Rows with one count in the headline figure, unless
    /// their group stands [`APART`](crate::rows::APART).
    pub target: Option<f64>,
    /// Python code for each library that has an idiom for this, over the inputs `a`, `b`, ...
    pub code: Vec<(&'static str, String)>,
    /// The error allowed, relative to the largest value of the result.
    pub tolerance: f64,
    /// The bytes that must be read and written, if memory is what limits the row.
    pub traffic: Option<usize>,
    /// Makes ndarray's workload, if it has one.
    pub ndarray: Option<MakeNdarray>,
    inputs: MakeInputs,
    strida: MakeStrida,
}

impl Row {
    /// A row with its inputs, NumPy's code, and strida's.
    pub fn new<O: Outcome>(
        (group, name): (&'static str, impl Into<String>),
        inputs: impl Fn(&mut Data) -> strida::Result<Vec<Array>> + 'static,
        numpy: impl Into<String>,
        work: impl Fn(&mut [Array]) -> strida::Result<O> + Copy + 'static,
    ) -> Self {
        Self {
            group,
            name: name.into(),
            target: None,
            code: vec![("numpy", numpy.into())],
            tolerance: 0.0,
            traffic: None,
            ndarray: None,
            inputs: Box::new(inputs),
            strida: Box::new(move |inputs| Box::new(InProcess { inputs, work })),
        }
    }

    /// Sets the target.
    #[must_use]
    pub fn target(self, ratio: f64) -> Self {
        Self { target: Some(ratio), ..self }
    }

    /// Sets the tolerance.
    #[must_use]
    pub fn within(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Sets the traffic.
    #[must_use]
    pub fn moves(self, bytes: usize) -> Self {
        Self { traffic: Some(bytes), ..self }
    }

    /// Sets ndarray's workload.
    #[must_use]
    pub fn ndarray(self, make: MakeNdarray) -> Self {
        Self { ndarray: Some(make), ..self }
    }

    /// Adds the code of `numexpr`, `torch` or `jax`.
    #[must_use]
    pub fn peer(mut self, library: &'static str, code: impl Into<String>) -> Self {
        self.code.push((library, code.into()));
        self
    }

    /// Adds NumPy's own code for PyTorch and JAX, which spell it the same way, and an expression for
    /// numexpr unless that is empty.
    #[must_use]
    pub fn alike(self, numexpr: &str) -> Self {
        let code = self.code[0].1.clone();
        let row = self
            .peer("torch", code.replace("np.", "torch."))
            .peer("jax", code.replace("np.", "jnp."));
        if numexpr.is_empty() {
            row
        } else {
            row.peer("numexpr", format!("numexpr.evaluate('{numexpr}')"))
        }
    }

    /// The inputs, which are the same every time.
    pub fn inputs(&self) -> strida::Result<Vec<Array>> {
        (self.inputs)(&mut Data::default())
    }

    /// strida's workload, on inputs of its own.
    pub fn strida(&self) -> strida::Result<Box<dyn Contender>> {
        self.inputs().map(&self.strida)
    }
}

impl fmt::Debug for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.group, self.name)
    }
}
