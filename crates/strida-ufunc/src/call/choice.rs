//! The outcome of dispatch and resolution, for a caller that runs the loop itself.

use strida_dtype::{DType, Result, Scalar};
use strida_kernel::{Loop, Registered};

use super::resolve::Arg;
use super::{CallOptions, Input, Output};
use crate::Ufunc;

/// What a call with no options would run.
#[derive(Debug)]
#[non_exhaustive]
pub struct Choice<'a> {
    /// The loop.
    pub kernel: &'a Registered<Loop>,
    /// The dtypes that it resolved, inputs first. The inputs may be cast to theirs.
    pub dtypes: Vec<DType>,
    /// For each input that is a bare number, the element that it became.
    pub scalars: Vec<Option<Scalar>>,
}

impl Ufunc {
    /// Resolves a call with no options, for a caller that runs the loop itself. It reads no element.
    pub fn choose(&self, inputs: &[Input<'_>]) -> Result<Choice<'_>> {
        self.check_elementwise("running a loop directly")?;
        let outputs: Vec<_> = (0..self.nout()).map(|_| Output::New).collect();
        let scalar = |input| if let Arg::Scalar(scalar) = input { Some(scalar) } else { None };
        self.resolve_call(inputs, &outputs, &CallOptions::default(), |resolved| {
            Ok(Choice {
                kernel: &resolved.dispatch.kernel,
                dtypes: resolved.dtypes.to_vec(),
                scalars: resolved.inputs.drain(..).map(scalar).collect(),
            })
        })
    }
}
