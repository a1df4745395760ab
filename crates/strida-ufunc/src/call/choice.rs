//! The outcome of dispatch and resolution, for a caller that runs the loop itself.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use smallvec::SmallVec;
use strida_dtype::{Casting, DType, Number, Result, Scalar, check_cast};
use strida_kernel::{FpFlags, Loop, Registered};
use strida_layout::Order;
use strida_memory::OwnedOperand;

use super::resolve::{Arg, ElementBuffer};
use super::{CallOptions, Input, Output};
use crate::{Ufunc, collecting};

/// All that [`Ufunc::choose`] needs to know about an input.
#[derive(Clone, Copy, Debug)]
pub enum InputType<'a> {
    /// An array of this dtype.
    Array(&'a DType),
    /// A bare number, which is weak.
    Number(&'a Number),
}

/// What a call with no options would run.
#[derive(Debug)]
#[non_exhaustive]
pub struct Choice<'a> {
    /// The loop.
    pub kernel: &'a Registered<Loop>,
    /// The dtypes that it resolved, inputs first. The inputs may be cast to theirs.
    pub dtypes: Cow<'a, [DType]>,
    /// What converting the bare numbers raised.
    pub raised: FpFlags,
}

impl Ufunc {
    /// Resolves a call with no options, for a caller that runs the loop itself. `scalars` has a place
    /// for each input, and gets the element that a bare number becomes.
    ///
    /// # Panics
    /// If `scalars` is shorter than `inputs`.
    #[inline(always)]
    pub fn choose(
        &self,
        inputs: &[InputType<'_>],
        scalars: &mut [Option<Scalar>],
    ) -> Result<Choice<'_>> {
        let scalars = &mut scalars[..inputs.len()];
        self.check_elementwise("running a loop directly")?;
        match self.choose_by_class(inputs, scalars) {
            Some(choice) => Ok(choice),
            None => self.choose_by_call(inputs, scalars),
        }
    }

    /// The choice, if the classes alone decide it and nothing is to be reported.
    #[inline(always)]
    fn choose_by_class(
        &self,
        inputs: &[InputType<'_>],
        scalars: &mut [Option<Scalar>],
    ) -> Option<Choice<'_>> {
        inputs.iter().find(|input| matches!(input, InputType::Array(_)))?;
        let mut classes = [None; 3];
        let classes = classes.get_mut(..inputs.len()).filter(|all| all.len() == self.nin())?;
        for (class, input) in classes.iter_mut().zip(inputs) {
            *class = Some(match input {
                InputType::Array(dtype) => dtype.class(),
                InputType::Number(number) => number.class(),
            });
        }
        let dispatch = self.try_dispatch(classes)?;
        let dtypes = dispatch.dtypes.as_deref()?;
        for ((input, dtype), scalar) in inputs.iter().zip(dtypes).zip(scalars) {
            match input {
                InputType::Array(own) if own.is(dtype) => {}
                InputType::Array(own) => check_cast(own, dtype, Casting::Safe).ok()?,
                InputType::Number(number) => {
                    ElementBuffer::default().store(**number, dtype)?;
                    *scalar = Some(Scalar::from_number(**number, dtype.clone()).ok()?);
                }
            }
        }
        Some(Choice { kernel: &dispatch.kernel, dtypes: dtypes.into(), raised: FpFlags::NONE })
    }

    /// Resolution reads no element, so empty operands stand in for the arrays.
    #[cold]
    fn choose_by_call(
        &self,
        inputs: &[InputType<'_>],
        scalars: &mut [Option<Scalar>],
    ) -> Result<Choice<'_>> {
        let empty = |input: &InputType<'_>| match *input {
            InputType::Array(dtype) => OwnedOperand::zeroed(&[0], dtype.clone(), Order::C).map(Ok),
            InputType::Number(number) => Ok(Err(*number)),
        };
        let stand_ins: SmallVec<[_; 2]> = inputs.iter().map(empty).collect::<Result<_>>()?;
        let inputs = stand_ins.iter().map(|stand_in| match stand_in {
            Ok(operand) => Input::Operand(operand),
            Err(number) => Input::Number(*number),
        });
        let inputs: SmallVec<[_; 3]> = inputs.collect();
        let outputs: Vec<_> = (0..self.nout()).map(|_| Output::New).collect();
        let ((kernel, dtypes), raised) = collecting(|| {
            self.resolve_call(&inputs, &outputs, &CallOptions::default(), |resolved| {
                for (scalar, input) in scalars.iter_mut().zip(resolved.inputs.drain(..)) {
                    *scalar = if let Arg::Scalar(own) = input { Some(own) } else { None };
                }
                Ok((&*resolved.dispatch.kernel, resolved.dtypes.clone()))
            })
        })?;
        Ok(Choice { kernel, dtypes, raised })
    }
}
