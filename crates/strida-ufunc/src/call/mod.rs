//! Calling a ufunc.
//!
//! A call that is [one block](block) runs at once. Any other is [resolved](resolve), which makes
//! every check and gives every error, and then [planned].

mod block;
mod choice;
mod planned;
mod resolve;
mod singles;

use alloc::boxed::Box;
use alloc::vec::Vec;

pub(crate) use block::is_ready;
pub use choice::{Choice, InputType};
pub use resolve::ElementBuffer;
pub(crate) use resolve::Resolved;
pub use singles::{Single, SingleLoop};
use strida_dtype::{Casting, Class, DType, Number, Result, ensure, err};
use strida_layout::Order;
use strida_memory::{Operand, OwnedOperand};

use crate::spec::Core;
use crate::{CoreOptions, Explanation, Ufunc, reporting};

/// An input of a call.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Input<'a> {
    /// An array, 0-d ones included.
    Operand(&'a Operand),
    /// A bare number, which is weak in promotion.
    Number(Number),
    /// The present contents of the given output with this number, which makes the call in-place.
    Output(usize),
}

impl Input<'_> {
    /// The class that dispatch sees, given the call's outputs.
    #[inline]
    fn class(&self, outputs: &[Output<'_>]) -> Result<Class> {
        match self {
            Self::Number(number) => Ok(number.class()),
            _ => Ok(self.operand(outputs)?.dtype().class()),
        }
    }

    #[inline]
    fn operand<'s>(&'s self, outputs: &'s [Output<'_>]) -> Result<&'s Operand> {
        match *self {
            Self::Operand(operand) => Ok(operand),
            Self::Output(index) => {
                outputs.get(index).and_then(Output::given).ok_or_else(no_such_output)
            }
            Self::Number(_) => Err(no_such_output()),
        }
    }
}

#[cold]
fn no_such_output() -> strida_dtype::Error {
    err!(Value, "an in-place input must name an output that was given")
}

/// An output of a call.
#[derive(Debug, Default)]
#[non_exhaustive]
pub enum Output<'a> {
    /// To be allocated by the call, which turns this into [`Made`](Self::Made).
    #[default]
    New,
    /// Given by the caller. It may be of another dtype, and larger than the inputs' broadcast shape.
    Given(&'a mut Operand),
    /// Allocated by a call.
    Made(OwnedOperand),
}

impl Output<'_> {
    /// The operand, if the caller gave one.
    #[inline]
    pub fn given(&self) -> Option<&Operand> {
        match self {
            Self::Given(operand) => Some(operand),
            _ => None,
        }
    }

    /// The operand, if the call allocated it.
    #[inline]
    pub fn into_made(self) -> Option<OwnedOperand> {
        match self {
            Self::Made(operand) => Some(operand),
            _ => None,
        }
    }
}

/// The options of a call. Start from the default, and set fields.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CallOptions<'a> {
    /// A bool operand: elements are computed only where it is true. Elsewhere a given output keeps
    /// its values, and a new one is zero.
    pub mask: Option<&'a Operand>,
    /// The dtype that the loop's outputs must have.
    pub dtype: Option<DType>,
    /// The dtype that the loop must have for each operand, inputs first; empty if there is none.
    /// Only the classes count.
    pub signature: Vec<Option<DType>>,
    /// The casts that may be made to and from the loop's dtypes. By default, within a kind.
    pub casting: Casting,
    /// The memory order of new outputs. By default, that of the inputs.
    pub order: Order,
    /// Where a generalised ufunc finds its core dimensions, if they are not the last.
    pub core: Option<Box<CoreOptions>>,
}

impl CallOptions<'_> {
    const DEFAULT: Self = Self {
        mask: None,
        dtype: None,
        signature: Vec::new(),
        casting: Casting::SameKind,
        order: Order::K,
        core: None,
    };

    /// Whether the inputs alone choose the loop, and it runs on all their elements.
    #[inline]
    fn is_unconstrained(&self) -> bool {
        self.mask.is_none()
            && self.dtype.is_none()
            && self.signature.is_empty()
            && self.core.is_none()
    }
}

impl Default for CallOptions<'_> {
    #[inline]
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Ufunc {
    /// Calls a ufunc that has one output, with no options.
    #[inline(always)]
    pub fn apply(&self, inputs: &[Input<'_>]) -> Result<OwnedOperand> {
        self.apply_casting(inputs, Casting::SameKind)
    }

    /// The usual kinds of input each have their own copy of the code, in which the others' is gone.
    #[inline(always)]
    fn apply_casting(&self, inputs: &[Input<'_>], casting: Casting) -> Result<OwnedOperand> {
        match inputs {
            [Input::Operand(x)] => block::unary(self, x, casting),
            [Input::Operand(a), Input::Operand(b)] => match self.spec.core {
                Core::Product(form, _) if strida_platform::HAS_STD => {
                    form.apply(self, a, b, casting)
                }
                _ => block::binary(self, a, b, casting),
            },
            [a, b] => block::apply(self, [a, b], casting),
            [a, b, c] => block::apply(self, [a, b, c], casting),
            _ => self.apply_planned(inputs, casting),
        }
    }

    #[inline(never)]
    pub(crate) fn apply_planned(
        &self,
        inputs: &[Input<'_>],
        casting: Casting,
    ) -> Result<OwnedOperand> {
        let mut outputs = [Output::New];
        self.call_planned(inputs, &mut outputs, &CallOptions { casting, ..CallOptions::DEFAULT })?;
        let [output] = outputs;
        Ok(output.into_made().expect("the call allocated its output"))
    }

    /// Calls the ufunc. Inputs and outputs may overlap: the result is as if they did not.
    pub fn call(
        &self,
        inputs: &[Input<'_>],
        outputs: &mut [Output<'_>],
        options: &CallOptions<'_>,
    ) -> Result<()> {
        let casting = options.casting;
        let done = options.is_unconstrained()
            && match (inputs, &mut *outputs) {
                ([a], [Output::Given(out)]) => block::apply_into(self, [a], out, casting)?,
                ([a, b], [Output::Given(out)]) => block::apply_into(self, [a, b], out, casting)?,
                ([a, b, c], [Output::Given(out)]) => {
                    block::apply_into(self, [a, b, c], out, casting)?
                }
                (_, [output @ Output::New]) if options.order == Order::K => {
                    *output = Output::Made(self.apply_casting(inputs, casting)?);
                    true
                }
                (_, [first @ Output::New, second @ Output::New]) if options.order == Order::K => {
                    let made = match inputs {
                        [a] => block::apply_pair(self, [a], casting),
                        [a, b] => block::apply_pair(self, [a, b], casting),
                        _ => None,
                    };
                    match made.transpose()? {
                        Some(made) => {
                            [*first, *second] = made.map(Output::Made);
                            true
                        }
                        None => false,
                    }
                }
                _ => false,
            };
        if done { Ok(()) } else { self.call_planned(inputs, outputs, options) }
    }

    fn call_planned(
        &self,
        inputs: &[Input<'_>],
        outputs: &mut [Output<'_>],
        options: &CallOptions<'_>,
    ) -> Result<()> {
        reporting(self.name(), || {
            let mut made = smallvec::SmallVec::new();
            self.resolve_call(inputs, outputs, options, |call| call.run(&mut made))?;
            for output in outputs.iter_mut().rev().filter(|output| output.given().is_none()) {
                *output =
                    Output::Made(made.pop().expect("the call made each output that was not given"));
            }
            Ok(())
        })
    }

    /// Tells what [`call`](Self::call) would do, without doing it.
    pub fn explain(
        &self,
        inputs: &[Input<'_>],
        outputs: &[Output<'_>],
        options: &CallOptions<'_>,
    ) -> Result<Explanation> {
        self.resolve_call(inputs, outputs, options, |call| call.explain())
    }

    /// The dtypes that the loop of such a call would run on, inputs first.
    pub fn resolve_dtypes(
        &self,
        inputs: &[Input<'_>],
        options: &CallOptions<'_>,
    ) -> Result<Vec<DType>> {
        let outputs: Vec<_> = (0..self.nout()).map(|_| Output::New).collect();
        self.resolve_call(inputs, &outputs, options, |call| Ok(call.dtypes.to_vec()))
    }

    /// Whether a call may write its one result over `donor`, which `inputs` names as output 0: that
    /// is, whether the result would have its very dtype, shape and memory order. Operators use this
    /// to recycle a temporary.
    pub fn can_reuse(&self, inputs: &[Input<'_>], donor: &Operand) -> bool {
        let (flags, shape) = (donor.flags(), donor.shape());
        let fits = |operand: &Operand| {
            let mut lens = operand.shape().iter().rev().zip(shape.iter().rev());
            let in_order =
                flags.c_contiguous() || operand.ndim() == 0 || operand.flags().f_contiguous();
            in_order
                && operand.ndim() <= shape.len()
                && lens.all(|(&own, &len)| own == len || own == 1)
        };
        let class = |input: &Input<'_>| match *input {
            Input::Operand(operand) => fits(operand).then(|| operand.dtype().class()),
            Input::Number(number) => Some(number.class()),
            Input::Output(_) => Some(donor.dtype().class()),
        };
        let key: smallvec::SmallVec<[_; 3]> = inputs.iter().map(class).collect();
        let result_is_alike = |(dispatch, _): (&crate::dispatch::Dispatch, _)| {
            dispatch.dtypes.as_ref().is_some_and(|dtypes| dtypes[key.len()].is(donor.dtype()))
        };
        (flags.owns_data() && flags.writeable() && flags.aligned())
            && (flags.c_contiguous() || flags.f_contiguous())
            && (key.len(), 1) == (self.nin(), self.nout())
            && key.iter().all(Option::is_some)
            && self.core_signature().is_none()
            && self.dispatch(&key).is_ok_and(result_is_alike)
    }

    fn check_counts(&self, inputs: usize, outputs: usize) -> Result<()> {
        let (name, nin, nout) = (self.name(), self.nin(), self.nout());
        ensure!(inputs == nin, Value, "{name} takes {nin} inputs, not {inputs}");
        ensure!(outputs == nout, Value, "{name} has {nout} outputs, not {outputs}");
        Ok(())
    }
}
