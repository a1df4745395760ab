//! What a call would do, as data and as text.

use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use strida_dtype::{Class, DType};
use strida_iter::{BufferReason, PlanAxis, Strategy};
use strida_kernel::Backend;
use strida_layout::Shape;

use crate::dispatch::Dispatch;

/// How dispatch came to its loop.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resolution {
    /// A loop takes the inputs as they are.
    Exact,
    /// The caller gave a dtype or a signature.
    Signature,
    /// A registered promoter chose.
    Promoter,
    /// The ufunc's own promotion rule chose.
    Promoted,
}

/// One operand of an [`Explanation`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExplainedOperand {
    /// Whether it is written.
    pub is_output: bool,
    /// Its class as dispatch saw it, which is weak for a bare number.
    pub class: Class,
    /// Its dtype.
    pub dtype: DType,
    /// Its shape.
    pub shape: Vec<usize>,
    /// The dtype that the loop sees.
    pub loop_dtype: DType,
    /// Why it goes through a buffer, if it does.
    pub buffered: Option<BufferReason>,
}

/// What a call or a method would do. It is read off the plan that would run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// The ufunc, and the method if it is not a plain call.
    pub operation: String,
    /// The inputs, then the outputs.
    pub operands: Vec<ExplainedOperand>,
    /// How the loop was chosen.
    pub resolution: Resolution,
    /// Whether the dispatch cache had the answer.
    pub cache_hit: bool,
    /// The loop's classes, as `float64, float64 -> float64`.
    pub kernel: String,
    /// The backend of the loop.
    pub backend: Backend,
    /// The strategy.
    pub strategy: Strategy,
    /// The strategy in words, with block and tile sizes and the number of threads.
    pub method: String,
    /// The axes after coalescing, outermost first. In a reduction, the output has stride 0 along
    /// those that are reduced.
    pub axes: Vec<PlanAxis>,
}

impl ExplainedOperand {
    pub(crate) fn input(
        dtype: &DType,
        shape: &[usize],
        loop_dtype: &DType,
        buffered: Option<BufferReason>,
    ) -> Self {
        let (class, shape, loop_dtype) = (dtype.class(), shape.to_vec(), loop_dtype.clone());
        Self { is_output: false, class, dtype: dtype.clone(), shape, loop_dtype, buffered }
    }

    pub(crate) fn output(
        dtype: &DType,
        shape: &[usize],
        loop_dtype: &DType,
        buffered: Option<BufferReason>,
    ) -> Self {
        Self { is_output: true, ..Self::input(dtype, shape, loop_dtype, buffered) }
    }
}

impl Explanation {
    pub(crate) fn new(
        operation: String,
        (dispatch, cache_hit): (&Dispatch, bool),
        operands: Vec<ExplainedOperand>,
        method: String,
        axes: Vec<PlanAxis>,
    ) -> Self {
        let strategy = match operands.iter().any(|operand| operand.buffered.is_some()) {
            true => Strategy::Buffered,
            false if axes.len() <= 1 => Strategy::Single,
            false => Strategy::Strided,
        };
        let (kernel, backend) = (dispatch.kernel.to_string(), dispatch.kernel.backend());
        let resolution = dispatch.resolution;
        Self { operation, operands, resolution, cache_hit, kernel, backend, strategy, method, axes }
    }
}

impl fmt::Display for ExplainedOperand {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.class.is_weak() {
            return write!(f, "{}, taken as {}", self.class, self.loop_dtype);
        }
        write!(f, "{} {}", self.dtype, Shape::from(&self.shape[..]))?;
        self.buffered
            .map_or(Ok(()), |reason| write!(f, ", buffered as {} ({reason})", self.loop_dtype))
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.operation)?;
        for operand in &self.operands {
            write!(f, "\n  {:<10}{operand}", if operand.is_output { "output" } else { "input" })?;
        }
        let resolution = match self.resolution {
            Resolution::Exact => "exact match",
            Resolution::Signature => "explicit signature",
            Resolution::Promoter => "chosen by a promoter",
            Resolution::Promoted => "promoted",
        };
        write!(
            f,
            "\n  dispatch  {resolution}, cache {}",
            if self.cache_hit { "hit" } else { "miss" }
        )?;
        write!(f, "\n  loop      {} ({})", self.kernel, self.backend)?;
        write!(f, "\n  strategy  {}", self.method)?;
        self.axes.iter().try_for_each(|axis| write!(f, "\n  axis      {axis}"))
    }
}
