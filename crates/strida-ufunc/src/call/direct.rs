//! The shortcut for calls whose plan would be one loop on one thread.
//!
//! On a few elements, planning takes several times as long as computing. If every operand is
//! C-contiguous, aligned, of the loop's dtype and of one shape (or a scalar), the plan is known
//! without making it. Anything else, errors included, is left to the planned path, which is also
//! what fills the cache that this one reads.

use strida_dtype::{DType, Result, Scalar};
use strida_iter::engine::clashes;
use strida_kernel::{Block, Context, Strided};
use strida_memory::{Operand, OwnedOperand};

use super::Input;
use super::resolve::store_fitting;
use crate::dispatch::Shortcut;
use crate::{Ufunc, reporting};

/// A call of one or two inputs, with the operand whose shape it has.
struct Call<'a, const N: usize> {
    ufunc: &'a Ufunc,
    inputs: [&'a Input<'a>; N],
    model: &'a Operand,
}

const UNSET: [Strided; 3] = [Strided::new(std::ptr::null(), 0, 0); 3];

impl<'a, const N: usize> Call<'a, N> {
    #[inline(always)]
    fn shortcut(&self) -> Option<Shortcut<'a>> {
        let mut key = [0; 2];
        for (part, input) in key.iter_mut().zip(self.inputs) {
            *part = match input {
                Input::Operand(operand) => operand.dtype().address(),
                Input::Number(number) => number.class().address(),
                Input::Output(_) => self.model.dtype().address(),
            };
        }
        self.ufunc.shortcut(key, self.model.size())
    }

    /// How the loop steps through `operand`, if it can in place.
    #[inline(always)]
    fn steps(&self, operand: &Operand) -> Option<Strided> {
        let alike =
            std::ptr::eq(operand, self.model) || operand.layout().has_shape_of(self.model.layout());
        let step = if alike { operand.itemsize() as isize } else { 0 };
        let usable = operand.flags().aligned()
            & operand.flags().c_contiguous()
            & (alike || operand.ndim() == 0);
        usable.then_some(Strided::new(operand.as_ptr(), step, 0))
    }

    /// Fills in the inputs of `operands`. One of them may be a bare number, which goes into `scalar`.
    #[inline(always)]
    fn gather(
        &self,
        dtypes: &[DType],
        scalar: &mut Option<Scalar>,
        operands: &mut [Strided; 3],
    ) -> Option<()> {
        for (i, input) in self.inputs.into_iter().enumerate() {
            operands[i] = match input {
                Input::Operand(operand) => self.steps(operand)?,
                Input::Output(_) => self.steps(self.model)?,
                Input::Number(number) => {
                    Strided::new(store_fitting(number, &dtypes[i], scalar)?, 0, 0)
                }
            };
        }
        Some(())
    }

    /// # Safety
    /// The operands have the model's size and the shortcut's dtypes. The last is the output, and is
    /// apart from or exactly each input.
    #[inline(always)]
    unsafe fn run(
        &self,
        Shortcut { kernel, dtypes }: Shortcut<'_>,
        operands: &[Strided; 3],
    ) -> Result<()> {
        let (context, block) = (
            Context::new(kernel, dtypes, &[])?,
            Block::new(&operands[..N + 1], self.model.size(), 1),
        );
        // SAFETY: the caller's promise.
        reporting(self.ufunc.name(), || unsafe { context.run(&block) })
    }

    #[inline(always)]
    fn apply(&self) -> Result<OwnedOperand> {
        let (mut scalar, mut operands) = (None, UNSET);
        if let Some(shortcut) = self.shortcut()
            && self.gather(shortcut.dtypes, &mut scalar, &mut operands).is_some()
        {
            let dtype = &shortcut.dtypes[N];
            // SAFETY: `gather` checked the inputs, the model among them. The loop writes the whole
            // of the fresh output, or fails.
            return unsafe {
                OwnedOperand::filled_like(
                    self.model,
                    dtype,
                    #[inline(always)]
                    |first| {
                        operands[N] = Strided::new(first, dtype.itemsize() as isize, 0);
                        self.run(shortcut, &operands)
                    },
                )
            };
        }
        self.ufunc.apply_planned(&self.inputs.map(|input| *input))
    }
}

/// Calls a ufunc of one array into a new output.
pub(super) fn unary(ufunc: &Ufunc, x: &Operand) -> Result<OwnedOperand> {
    Call { ufunc, inputs: [&Input::Operand(x)], model: x }.apply()
}

/// Calls a ufunc of two arrays into a new output.
pub(super) fn binary(ufunc: &Ufunc, a: &Operand, b: &Operand) -> Result<OwnedOperand> {
    Call {
        ufunc,
        inputs: [&Input::Operand(a), &Input::Operand(b)],
        model: if a.ndim() > 0 { a } else { b },
    }
    .apply()
}

/// Calls a ufunc of `array` and a bare number, which are `inputs` in some order, into a new output.
pub(super) fn with_number(
    ufunc: &Ufunc,
    inputs: [&Input<'_>; 2],
    array: &Operand,
) -> Result<OwnedOperand> {
    Call { ufunc, inputs, model: array }.apply()
}

/// Calls `ufunc` into `output` if the shortcut applies, and says whether it did.
pub(super) fn into<const N: usize>(
    ufunc: &Ufunc,
    inputs: [&Input<'_>; N],
    output: &mut Operand,
) -> Result<bool> {
    let harmless = |input: &&Input<'_>| match **input {
        Input::Operand(operand) => !clashes(operand, output),
        Input::Output(index) => index == 0,
        Input::Number(_) => true,
    };
    let (call, mut scalar, mut operands) = (Call { ufunc, inputs, model: output }, None, UNSET);
    if let Some(shortcut) = call.shortcut()
        && output.flags().writeable()
        && output.dtype().is(&shortcut.dtypes[N])
        && let Some(steps) = call.steps(output)
        && call.gather(shortcut.dtypes, &mut scalar, &mut operands).is_some()
        && inputs.iter().all(harmless)
    {
        operands[N] = steps;
        // SAFETY: `steps` checked each operand; the output is writeable and clashes with no input.
        return unsafe { call.run(shortcut, &operands) }.map(|()| true);
    }
    Ok(false)
}
