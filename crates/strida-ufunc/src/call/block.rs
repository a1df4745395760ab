//! Calls that are [one block](OneBlock), and so need no plan.
//!
//! They have one output, up to three inputs, and a loop whose dtypes are fixed. An input that the
//! loop cannot read in place is converted whole, on the stack. Whatever is declined here, a call
//! that is in error included, is left to the planned path.

use strida_dtype::{Casting, DType, Item, Result, Scalar, can_cast};
use strida_iter::raw::{OneBlock, StackBuffer, clashes};
use strida_kernel::{Block, Context, Loop, Strided};
use strida_memory::{Operand, OwnedOperand};

use super::Input;
use super::resolve::store_fitting;
use crate::spec::Core;
use crate::{Ufunc, reporting};

/// Three inputs and an output.
const MOST_OPERANDS: usize = 4;

/// A valid call of `N` inputs.
struct BlockCall<'a, const N: usize> {
    ufunc: &'a Ufunc,
    kernel: &'a Loop,
    dtypes: &'a [DType],
    block: OneBlock<'a>,
    /// The inputs, with `None` for a bare number, and then the output if it is given.
    operands: [Option<&'a Operand>; MOST_OPERANDS],
    strides: [Strided; MOST_OPERANDS],
    /// Whether the loop can read every input in place.
    in_place: bool,
}

#[inline(always)]
fn is_ready(operand: &Operand, dtype: &DType) -> bool {
    operand.dtype().is(dtype) & operand.flags().aligned()
}

impl<'a, const N: usize> BlockCall<'a, N> {
    /// Bare numbers become elements in `scalars`, which must then stay where it is.
    #[inline(always)]
    fn new(
        ufunc: &'a Ufunc,
        (inputs, output): ([&Input<'a>; N], Option<&'a Operand>),
        casting: Casting,
        scalars: &mut [Option<Scalar>; N],
    ) -> Option<Self> {
        if (ufunc.nin(), ufunc.nout()) != (N, 1) || !matches!(ufunc.spec.core, Core::Elements) {
            return None;
        }
        let (mut operands, mut classes) = ([None; MOST_OPERANDS], [None; N]);
        operands[N] = output;
        for index in 0..N {
            (operands[index], classes[index]) = match *inputs[index] {
                Input::Operand(operand) => (Some(operand), Some(operand.dtype().class())),
                Input::Number(number) => (None, Some(number.class())),
                Input::Output(0) => (output, Some(output?.dtype().class())),
                Input::Output(_) => return None,
            };
        }
        let dispatch = ufunc.try_dispatch(&classes)?;
        let (kernel, dtypes) = (&**dispatch.kernel, dispatch.dtypes.as_deref()?.get(..=N)?);
        let block = OneBlock::elements(&operands, kernel.cost())?;
        let (mut strides, mut in_place) =
            ([Strided::new(std::ptr::null(), 0, 0); MOST_OPERANDS], true);
        for index in 0..N {
            let dtype = &dtypes[index];
            if let Input::Number(number) = inputs[index] {
                strides[index].ptr = store_fitting(number, dtype, &mut scalars[index])?.cast_mut();
                continue;
            }
            let operand = operands[index]?;
            if !is_ready(operand, dtype) {
                let casting = ufunc.casting_of(index, dtype, casting);
                if !(block.fits_buffer(dtype) && can_cast(operand.dtype(), dtype, casting)) {
                    return None;
                }
                in_place = false;
            }
            strides[index] = block.strides(operand);
        }
        Some(Self { ufunc, kernel, dtypes, block, operands, strides, in_place })
    }

    /// # Safety
    /// `output` has the block's elements, aligned and of the loop's dtype. It may be written, and
    /// clashes with no input. The scalars are still in place.
    #[inline(always)]
    unsafe fn run(&self, output: Strided) -> Result<()> {
        let mut strides = self.strides;
        strides[N] = output;
        let (name, block) = (self.ufunc.name(), self.block);
        // SAFETY: the caller's promise, and `new` checked the inputs.
        reporting(name, || unsafe {
            let outcome = if self.in_place && !self.kernel.prepares() {
                let context = Context::new(self.kernel, self.dtypes, &[])?;
                context.run(&Block::new(&strides[..=N], block.columns(), block.rows()))
            } else {
                convert_and_run(self.kernel, self.dtypes, block, self.operands, strides)
            };
            outcome.map_err(|error| error.context(name))
        })
    }
}

/// Runs a call that has inputs to convert, or a loop that wants to know its constant inputs.
///
/// # Safety
/// As for [`BlockCall::run`], whose fields these are.
#[inline(never)]
unsafe fn convert_and_run(
    kernel: &Loop,
    dtypes: &[DType],
    block: OneBlock<'_>,
    operands: [Option<&Operand>; MOST_OPERANDS],
    mut strides: [Strided; MOST_OPERANDS],
) -> Result<()> {
    let mut buffers = [const { StackBuffer::new() }; MOST_OPERANDS - 1];
    let mut constants = [None; MOST_OPERANDS - 1];
    let nin = dtypes.len() - 1;
    // SAFETY: the caller's promise. An input that is not ready fits its buffer.
    unsafe {
        for (index, dtype) in dtypes[..nin].iter().enumerate() {
            let is_constant =
                strides[index].inner == 0 && (strides[index].outer == 0 || block.rows() == 1);
            if let Some(operand) = operands[index].filter(|operand| !is_ready(operand, dtype)) {
                strides[index] =
                    block.fetch(operand, strides[index], dtype, &mut buffers[index])?;
            }
            constants[index] = is_constant.then(|| Item::from_raw(strides[index].ptr, dtype));
        }
        let context = Context::new(kernel, dtypes, &constants[..nin])?;
        context.run(&Block::new(&strides[..=nin], block.columns(), block.rows()))
    }
}

#[inline(always)]
fn apply_inline<const N: usize>(
    ufunc: &Ufunc,
    inputs: [&Input<'_>; N],
    casting: Casting,
) -> Result<OwnedOperand> {
    let mut scalars = [const { None }; N];
    let Some(call) = BlockCall::new(ufunc, (inputs, None), casting, &mut scalars) else {
        return ufunc.apply_planned(&inputs.map(|input| *input), casting);
    };
    // SAFETY: the output is new, and the loop writes all of it or fails.
    unsafe {
        call.block.allocate(
            &call.dtypes[N],
            #[inline(always)]
            |output| call.run(output),
        )
    }
}

/// Calls a ufunc into a new output.
pub(super) fn apply<const N: usize>(
    ufunc: &Ufunc,
    inputs: [&Input<'_>; N],
    casting: Casting,
) -> Result<OwnedOperand> {
    apply_inline(ufunc, inputs, casting)
}

/// As [`apply`], on one array.
pub(super) fn unary(ufunc: &Ufunc, x: &Operand, casting: Casting) -> Result<OwnedOperand> {
    apply_inline(ufunc, [&Input::Operand(x)], casting)
}

/// As [`apply`], on two arrays.
pub(super) fn binary(
    ufunc: &Ufunc,
    a: &Operand,
    b: &Operand,
    casting: Casting,
) -> Result<OwnedOperand> {
    if let Core::Product(form) = ufunc.spec.core {
        return form.apply(ufunc, [a, b], casting);
    }
    apply_inline(ufunc, [&Input::Operand(a), &Input::Operand(b)], casting)
}

/// Calls a ufunc into `output` if that is one block, and says whether it did.
pub(super) fn apply_into<const N: usize>(
    ufunc: &Ufunc,
    inputs: [&Input<'_>; N],
    output: &mut Operand,
    casting: Casting,
) -> Result<bool> {
    let (mut scalars, output) = ([const { None }; N], &*output);
    let is_safe =
        |input: &&Input<'_>| !matches!(input, Input::Operand(operand) if clashes(operand, output));
    if let Some(call) = BlockCall::new(ufunc, (inputs, Some(output)), casting, &mut scalars)
        && output.flags().writeable()
        && is_ready(output, &call.dtypes[N])
        && call.block.has_shape_of(output)
        && inputs.iter().all(is_safe)
    {
        // SAFETY: those checks, and the caller lent the output mutably.
        return unsafe { call.run(call.block.strides(output)) }.map(|()| true);
    }
    Ok(false)
}
