//! What an evaluation would do, as data and as text.

use alloc::borrow::ToOwned;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use strida_dtype::{DType, Result};
use strida_iter::{Plan, PlanAxis};
use strida_kernel::Backend;
use strida_layout::Shape;

use crate::graph::{Action, Graph, Origin, Value};
use crate::program::{Call, Location, Program, compile};
use crate::state::Evaluation;

/// What an evaluation would do. It is read off the programs and plans that would run.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Explanation {
    /// One pass per shape, in the order that they run. The early ones may compute small values that
    /// later ones repeat.
    pub passes: Vec<ExplainedPass>,
}

/// One walk over the operands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExplainedPass {
    /// The shape of its results.
    pub shape: Vec<usize>,
    /// The arrays and constants that it reads.
    pub inputs: Vec<ExplainedInput>,
    /// The program that runs on each block.
    pub steps: Vec<ExplainedStep>,
    /// Where the program leaves each result.
    pub results: Vec<Location>,
    /// The dtype of each register.
    pub registers: Vec<DType>,
    /// The elements in a block.
    pub block_len: usize,
    /// The executor's strategy in words, with tile sizes and the number of threads.
    pub method: String,
    /// The axes after coalescing, outermost first.
    pub axes: Vec<PlanAxis>,
}

/// An array or a constant that a pass reads.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExplainedInput {
    /// What the steps call it.
    pub location: Location,
    /// Its dtype.
    pub dtype: DType,
    /// Its shape.
    pub shape: Vec<usize>,
    /// Its value as text, if it was a bare number.
    pub value: Option<String>,
    /// The pass that computes it, if an earlier one does.
    pub pass: Option<usize>,
}

/// One step of a program.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExplainedStep {
    /// The ufunc, or `cast`.
    pub operation: String,
    /// What it reads.
    pub inputs: Vec<Location>,
    /// What it writes.
    pub outputs: Vec<Location>,
    /// The dtypes of the inputs, then of the outputs.
    pub dtypes: Vec<DType>,
    /// The backend of its loop, unless it only moves elements.
    pub backend: Option<Backend>,
}

impl Graph<'_> {
    /// Tells what [`eval`](Self::eval) would do, without doing it.
    pub fn explain(&self, values: &[Value]) -> Result<Explanation> {
        let (programs, evaluation) = (compile(self, &self.ids(values)?), Evaluation::new(self));
        let explain = |program: &Program| {
            let outputs: Vec<_> =
                program.results.iter().map(|&(id, _)| evaluation.place(id)).collect();
            let plan = evaluation.request(program, &outputs, Plan::new)?;
            let arrays = program.inputs.iter().zip((0..).map(Location::Input));
            let inputs = arrays.chain(program.constants.iter().zip((0..).map(Location::Constant)));
            Ok(ExplainedPass {
                shape: outputs[0].layout.shape().to_vec(),
                inputs: inputs.map(|(&id, at)| self.explain_input(id, at, &programs)).collect(),
                steps: program.calls.iter().map(|call| self.explain_step(call)).collect(),
                results: program.results.iter().map(|&(_, location)| location).collect(),
                registers: program
                    .registers
                    .iter()
                    .map(|&id| self.nodes[id].dtype.clone())
                    .collect(),
                block_len: program.block_len(outputs[0].layout.size()),
                method: plan.to_string(),
                axes: plan.axes(),
            })
        };
        Ok(Explanation { passes: programs.iter().map(explain).collect::<Result<_>>()? })
    }

    fn explain_input(&self, id: usize, location: Location, programs: &[Program]) -> ExplainedInput {
        let node = &self.nodes[id];
        ExplainedInput {
            location,
            dtype: node.dtype.clone(),
            shape: node.layout.shape().to_vec(),
            value: if let Origin::Scalar(scalar) = &node.origin {
                Some(scalar.to_string())
            } else {
                None
            },
            pass: programs
                .iter()
                .position(|program| program.results.iter().any(|result| result.0 == id)),
        }
    }

    fn explain_step(&self, call: &Call) -> ExplainedStep {
        let step = &self.steps[call.step];
        let (inputs, outputs) = call.operands.split_at(step.inputs.len());
        let (operation, backend) = match &step.action {
            Action::Loop(kernel, _) => (step.name, Some(kernel.backend())),
            Action::Cast(transfer) => ("cast", transfer.backend()),
            Action::Select => (step.name, None),
        };
        let values = step.inputs.iter().copied().chain(step.outputs.clone());
        ExplainedStep {
            operation: operation.to_owned(),
            inputs: inputs.to_vec(),
            outputs: outputs.to_vec(),
            dtypes: values.map(|id| self.nodes[id].dtype.clone()).collect(),
            backend,
        }
    }
}

fn list(items: &[impl ToString]) -> String {
    items.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}

impl fmt::Display for ExplainedInput {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} = {} ", self.location, self.dtype)?;
        match &self.value {
            Some(value) => f.write_str(value)?,
            None => write!(f, "{}", Shape::from(&self.shape[..]))?,
        }
        self.pass.map_or(Ok(()), |pass| write!(f, ", from pass {pass}"))
    }
}

impl fmt::Display for ExplainedStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let call = format!("{} = {}({})", list(&self.outputs), self.operation, list(&self.inputs));
        write!(f, "{call:<27} {}", list(self.dtypes.get(self.inputs.len()..).unwrap_or_default()))?;
        self.backend.map_or(Ok(()), |backend| write!(f, " ({backend})"))
    }
}

impl fmt::Display for ExplainedPass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let shape = Shape::from(&self.shape[..]);
        write!(f, "{shape}, {} elements at a time; {}", self.block_len, self.method)?;
        self.inputs.iter().try_for_each(|input| write!(f, "\n  {input}"))?;
        self.steps.iter().try_for_each(|step| write!(f, "\n  {step}"))?;
        write!(f, "\n  result {}", list(&self.results))
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.passes.is_empty() {
            return f.write_str("nothing to compute");
        }
        for (index, pass) in self.passes.iter().enumerate() {
            write!(f, "{}pass {index}: {pass}", if index > 0 { "\n" } else { "" })?;
        }
        Ok(())
    }
}
