//! Calls that are [one block](OneBlock), and so need no plan.
//!
//! They have one output, up to three inputs, and a loop whose dtypes are fixed. An input that the
//! loop cannot read in place is converted whole, on the stack. Whatever is declined here, a call
//! that is in error included, is left to the planned path.
//!
//! Such a call takes a few hundred instructions, so this code is compiled three times, and each
//! copy hands what it declines to the next: for contiguous operands, for strided ones, and for those
//! that must be converted. The large parts are inlined only in an optimised build: in any other,
//! their frames would overflow the stack when an object's operator calls back.

use strida_dtype::{Casting, DType, Item, Result, Scalar, can_cast};
use strida_iter::raw::{OneBlock, StackBuffer, clashes};
use strida_kernel::{Block, Context, FpFlags, Loop, Strided};
use strida_memory::{Operand, OwnedOperand};

use super::Input;
use super::resolve::store_fitting;
use crate::Ufunc;
use crate::error_state::reporting_kernel;

/// Three inputs and an output.
const MOST_OPERANDS: usize = 4;

/// The copies of the code.
const CONTIGUOUS: u8 = 0;
const STRIDED: u8 = 1;
const CONVERTING: u8 = 2;

/// A valid call of `N` inputs.
struct BlockCall<'a, const N: usize, const COPY: u8> {
    ufunc: &'a Ufunc,
    kernel: &'a Loop,
    dtypes: &'a [DType],
    block: OneBlock<'a>,
    /// The inputs, with `None` for a bare number, and then the output if it is given.
    operands: [Option<&'a Operand>; MOST_OPERANDS],
    /// Where the bare numbers are.
    numbers: [*const u8; N],
}

#[inline(always)]
fn is_ready(operand: &Operand, dtype: &DType) -> bool {
    operand.dtype().is(dtype) & operand.flags().aligned()
}

impl<'a, const N: usize, const COPY: u8> BlockCall<'a, N, COPY> {
    /// Bare numbers become elements in `scalars`, which must then stay where it is.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(
        ufunc: &'a Ufunc,
        (inputs, output): ([&Input<'a>; N], Option<&'a Operand>),
        casting: Casting,
        scalars: &mut [Option<Scalar>],
    ) -> Option<Self> {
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
        let block = match COPY {
            CONTIGUOUS => OneBlock::contiguous(&operands),
            STRIDED => OneBlock::strided(&operands),
            _ => OneBlock::elements(&operands),
        }?;
        let dispatch = ufunc.try_dispatch(&classes)?;
        let (kernel, dtypes) = (&**dispatch.kernel, dispatch.dtypes.as_deref()?);
        let admitted = block.size().wrapping_sub(1) < dispatch.block_limit && dtypes.len() == N + 1;
        if !admitted || kernel.prepares() && COPY != CONVERTING {
            return None;
        }
        let mut numbers = [std::ptr::null(); N];
        for index in 0..N {
            let dtype = &dtypes[index];
            if let Input::Number(number) = inputs[index] {
                numbers[index] = store_fitting(number, dtype, scalars.get_mut(index)?)?;
            } else if !is_ready(operands[index]?, dtype) {
                let casting = ufunc.casting_of(index, dtype, casting);
                if !(COPY == CONVERTING
                    && block.fits_buffer(dtype)
                    && can_cast(operands[index]?.dtype(), dtype, casting))
                {
                    return None;
                }
            }
        }
        Some(Self { ufunc, kernel, dtypes, block, operands, numbers })
    }

    /// # Safety
    /// `output` has the block's elements, aligned and of the loop's dtype. It may be written, and
    /// clashes with no input. The scalars are still in place.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn run(&self, output: Strided) -> Result<()> {
        let (block, mut strides) = (self.block, [output; MOST_OPERANDS]);
        for (index, own) in strides[..N].iter_mut().enumerate() {
            *own = match self.operands[index] {
                Some(operand) => block.strides(operand),
                None => Strided::new(self.numbers[index], 0, 0),
            };
        }
        // SAFETY: the caller's promise, and `new` checked the inputs.
        reporting_kernel(
            self.ufunc,
            if COPY == CONVERTING { FpFlags::HARDWARE } else { self.kernel.flags() },
            #[inline(always)]
            || unsafe {
                let outcome = if COPY == CONVERTING {
                    convert_and_run(self.kernel, self.dtypes, block, self.operands, strides)
                } else {
                    let context = Context::new(self.kernel, self.dtypes, &[])?;
                    context.run(&Block::new(
                        strides.split_at(N + 1).0,
                        block.columns(),
                        block.rows(),
                    ))
                };
                outcome.map_err(|error| error.context(self.ufunc))
            },
        )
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

/// Calls a ufunc into a new output, or else calls `declined`. `NUMBERS` is `N`, or 0 if all the
/// inputs are known to be arrays.
#[inline(always)]
fn apply_or<const N: usize, const NUMBERS: usize, const COPY: u8>(
    ufunc: &Ufunc,
    inputs: [&Input<'_>; N],
    casting: Casting,
    declined: impl FnOnce() -> Result<OwnedOperand>,
) -> Result<OwnedOperand> {
    let mut scalars = [const { None }; NUMBERS];
    let Some(call) = BlockCall::<N, COPY>::new(ufunc, (inputs, None), casting, &mut scalars) else {
        return declined();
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

#[inline(never)]
fn apply_converting<const N: usize>(
    ufunc: &Ufunc,
    inputs: [&Input<'_>; N],
    casting: Casting,
) -> Result<OwnedOperand> {
    apply_or::<N, N, CONVERTING>(ufunc, inputs, casting, || {
        ufunc.apply_planned(&inputs.map(|input| *input), casting)
    })
}

/// Calls a ufunc into a new output.
pub(super) fn apply<const N: usize>(
    ufunc: &Ufunc,
    inputs: [&Input<'_>; N],
    casting: Casting,
) -> Result<OwnedOperand> {
    #[inline(never)]
    fn strided<const N: usize>(
        ufunc: &Ufunc,
        inputs: [&Input<'_>; N],
        casting: Casting,
    ) -> Result<OwnedOperand> {
        apply_or::<N, N, STRIDED>(ufunc, inputs, casting, || {
            apply_converting(ufunc, inputs, casting)
        })
    }
    apply_or::<N, N, CONTIGUOUS>(ufunc, inputs, casting, || strided(ufunc, inputs, casting))
}

/// As [`apply`], on one array.
pub(super) fn unary(ufunc: &Ufunc, x: &Operand, casting: Casting) -> Result<OwnedOperand> {
    apply_or::<1, 0, CONTIGUOUS>(ufunc, [&Input::Operand(x)], casting, || {
        apply(ufunc, [&Input::Operand(x)], casting)
    })
}

/// As [`apply`], on two arrays.
pub(super) fn binary(
    ufunc: &Ufunc,
    a: &Operand,
    b: &Operand,
    casting: Casting,
) -> Result<OwnedOperand> {
    #[inline(never)]
    fn strided(ufunc: &Ufunc, a: &Operand, b: &Operand, casting: Casting) -> Result<OwnedOperand> {
        apply_or::<2, 0, STRIDED>(ufunc, [&Input::Operand(a), &Input::Operand(b)], casting, || {
            apply_converting(ufunc, [&Input::Operand(a), &Input::Operand(b)], casting)
        })
    }
    #[inline(never)]
    fn contiguous(
        ufunc: &Ufunc,
        a: &Operand,
        b: &Operand,
        casting: Casting,
    ) -> Result<OwnedOperand> {
        apply_or::<2, 0, CONTIGUOUS>(
            ufunc,
            [&Input::Operand(a), &Input::Operand(b)],
            casting,
            || strided(ufunc, a, b, casting),
        )
    }
    // Starting with a copy that is sure to decline would cost a tenth of the call.
    let alike = a.size() == b.size() || a.size() == 1 || b.size() == 1;
    let copy = if alike && a.flags().c_contiguous() && b.flags().c_contiguous() {
        contiguous
    } else {
        strided
    };
    copy(ufunc, a, b, casting)
}

/// Calls a ufunc into `output` if that is one block, and says whether it did.
pub(super) fn apply_into<const N: usize>(
    ufunc: &Ufunc,
    inputs: [&Input<'_>; N],
    output: &mut Operand,
    casting: Casting,
) -> Result<bool> {
    #[inline(never)]
    fn copy<const N: usize, const COPY: u8>(
        ufunc: &Ufunc,
        inputs: [&Input<'_>; N],
        output: &Operand,
        casting: Casting,
    ) -> Result<bool> {
        let mut scalars = [const { None }; N];
        let Some(call) =
            BlockCall::<N, COPY>::new(ufunc, (inputs, Some(output)), casting, &mut scalars)
        else {
            return Ok(false);
        };
        let mut suits = output.flags().writeable()
            && is_ready(output, &call.dtypes[N])
            && call.block.has_shape_of(output);
        for input in inputs {
            suits &= !matches!(input, Input::Operand(operand) if clashes(operand, output));
        }
        if !suits {
            return Ok(false);
        }
        // SAFETY: those checks, and the caller lent the output mutably.
        unsafe { call.run(call.block.strides(output)) }.map(|()| true)
    }
    Ok(copy::<N, CONTIGUOUS>(ufunc, inputs, output, casting)?
        || copy::<N, STRIDED>(ufunc, inputs, output, casting)?
        || copy::<N, CONVERTING>(ufunc, inputs, output, casting)?)
}
