//! Calls that are [one block](OneBlock), and so need no plan.
//!
//! They have at most four operands, and a loop whose dtypes are fixed or follow from the
//! inputs. An input that the loop cannot read in place is converted whole, on the stack. Whatever is
//! declined here, a call that is in error included, is left to the planned path.
//!
//! Such a call takes a few hundred instructions, so it is compiled once for contiguous operands and
//! once for strided ones. The large parts are inlined only in an optimised build: in any other, their
//! frames would overflow the stack when an object's operator calls back.

use strida_dtype::{Casting, DType, Item, Result, can_cast};
use strida_iter::raw::{OneBlock, StackBuffer, clashes};
use strida_kernel::{Block, Context, FpFlags, Loop, Strided};
use strida_memory::{Operand, OwnedOperand};
use strida_platform::HAS_STD;

use super::{ElementBuffer, Input};
use crate::Ufunc;
use crate::error_state::reporting_kernel;

/// Three inputs and an output, or two of each.
const MOST_OPERANDS: usize = 4;

/// A call of `N` inputs and `OUTPUTS` outputs whose loop could run as one block.
struct BlockCall<'a, const N: usize, const OUTPUTS: usize = 1> {
    ufunc: &'a Ufunc,
    kernel: &'a Loop,
    dtypes: &'a [DType],
    /// The most elements of the block.
    limit: usize,
    casting: Casting,
    /// The inputs, with `None` for a bare number, and then the output if it is given.
    operands: [Option<&'a Operand>; MOST_OPERANDS],
    /// Where the bare numbers are.
    numbers: [*const u8; N],
    /// Whether the loop reads all inputs in place, and need not be told of constant ones.
    is_direct: bool,
}

/// Whether a kernel for `dtype` can work on `operand` in place.
#[inline(always)]
pub(crate) fn is_ready(operand: &Operand, dtype: &DType) -> bool {
    operand.dtype().is(dtype) & operand.flags().aligned()
}

impl<'a, const N: usize, const OUTPUTS: usize> BlockCall<'a, N, OUTPUTS> {
    /// Bare numbers become elements in `scalars`, which must then stay where it is. A loop whose dtypes
    /// are not fixed needs the `resolved` ones.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn new(
        ufunc: &'a Ufunc,
        (inputs, output): ([&Input<'a>; N], Option<&'a Operand>),
        (casting, resolved): (Casting, Option<&'a [DType]>),
        scalars: &mut [ElementBuffer; N],
    ) -> Option<Self> {
        HAS_STD.then_some(())?;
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
        let (kernel, limit) = (&**dispatch.kernel, dispatch.block_limit);
        let dtypes = dispatch
            .dtypes
            .as_deref()
            .or(resolved)
            .filter(|dtypes| dtypes.len() == N + OUTPUTS && ufunc.nin() == N)?;
        let (mut numbers, mut is_direct) = ([core::ptr::null(); N], !kernel.prepares());
        for index in 0..N {
            match *inputs[index] {
                Input::Number(number) => {
                    numbers[index] = scalars[index].store(number, &dtypes[index])?;
                }
                _ => is_direct &= is_ready(operands[index]?, &dtypes[index]),
            }
        }
        Some(Self { ufunc, kernel, dtypes, limit, casting, operands, numbers, is_direct })
    }

    /// Whether the call is valid, and can run as `block`.
    #[inline(always)]
    fn admits(&self, block: OneBlock<'_>) -> bool {
        block.size().wrapping_sub(1) < self.limit
            && (self.is_direct
                || can_convert(self.ufunc, &self.dtypes[..N], block, self.operands, self.casting))
    }

    /// # Safety
    /// The call [admits](Self::admits) `block`. Each output has its elements, aligned and of the loop's
    /// dtype. It may be written, and clashes with no other operand. The scalars are still in place.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn run(&self, block: OneBlock<'_>, outputs: [Strided; OUTPUTS]) -> Result<()> {
        let mut strides = [outputs[OUTPUTS - 1]; MOST_OPERANDS];
        strides[N] = outputs[0];
        for (index, own) in strides[..N].iter_mut().enumerate() {
            *own = match self.operands[index] {
                Some(operand) => block.strides(operand),
                None => Strided::new(self.numbers[index], 0, 0),
            };
        }
        // SAFETY: the caller's promise, and `new` and `admits` checked the inputs.
        reporting_kernel(
            self.ufunc,
            if self.is_direct { self.kernel.flags() } else { FpFlags::HARDWARE },
            #[inline(always)]
            || unsafe {
                let outcome = if self.is_direct {
                    let context = Context::new(self.kernel, self.dtypes, &[])?;
                    let operands = strides.split_at(N + OUTPUTS).0;
                    context.run(&Block::new(operands, block.columns(), block.rows()))
                } else {
                    convert_and_run(self.kernel, (self.dtypes, N), block, self.operands, strides)
                };
                outcome.map_err(|error| error.context(self.ufunc))
            },
        )
    }
}

impl<const N: usize> BlockCall<'_, N> {
    /// # Safety
    /// The call [admits](Self::admits) `block`, and the scalars are still in place.
    #[cfg_attr(not(debug_assertions), inline(always))]
    unsafe fn run_into_new(&self, block: OneBlock<'_>) -> Result<OwnedOperand> {
        // SAFETY: the caller's promise. The output is new, and the loop writes all of it or fails.
        unsafe {
            block.allocate(
                &self.dtypes[N],
                #[inline(always)]
                |output| self.run(block, [output]),
            )
        }
    }
}

/// Whether each input is ready for its dtype, or may be cast to it and then fits a buffer.
#[inline(never)]
fn can_convert(
    ufunc: &Ufunc,
    dtypes: &[DType],
    block: OneBlock<'_>,
    operands: [Option<&Operand>; MOST_OPERANDS],
    casting: Casting,
) -> bool {
    dtypes.iter().zip(operands).enumerate().all(|(index, (dtype, operand))| {
        operand.filter(|operand| !is_ready(operand, dtype)).is_none_or(|operand| {
            block.fits_buffer(dtype)
                && can_cast(operand.dtype(), dtype, ufunc.casting_of(index, dtype, casting))
        })
    })
}

/// Runs a call that has inputs to convert, or a loop that wants to know its constant inputs.
///
/// # Safety
/// As for [`BlockCall::run`].
#[inline(never)]
unsafe fn convert_and_run(
    kernel: &Loop,
    (dtypes, nin): (&[DType], usize),
    block: OneBlock<'_>,
    operands: [Option<&Operand>; MOST_OPERANDS],
    mut strides: [Strided; MOST_OPERANDS],
) -> Result<()> {
    let mut buffers = [const { StackBuffer::new() }; MOST_OPERANDS - 1];
    let mut constants = [None; MOST_OPERANDS - 1];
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
        context.run(&Block::new(&strides[..dtypes.len()], block.columns(), block.rows()))
    }
}

#[inline(always)]
fn apply_inline<const N: usize>(
    ufunc: &Ufunc,
    inputs: [&Input<'_>; N],
    casting: Casting,
) -> Result<OwnedOperand> {
    let mut scalars = core::array::from_fn(|_| ElementBuffer::default());
    if let Some(call) = BlockCall::<N>::new(ufunc, (inputs, None), (casting, None), &mut scalars) {
        // SAFETY: the call admits the block, and the scalars have not moved.
        unsafe {
            if let Some(block) = OneBlock::contiguous(&call.operands) {
                if call.admits(block) {
                    return call.run_into_new(block);
                }
            } else if let Some(block) = OneBlock::strided(&call.operands)
                && call.admits(block)
            {
                return call.run_into_new(block);
            }
        }
    }
    apply_resolving(ufunc, inputs, casting)
}

/// As [`apply_inline`], for arrays whose loop takes a length or a unit from them.
#[inline(never)]
fn apply_resolving<const N: usize>(
    ufunc: &Ufunc,
    inputs: [&Input<'_>; N],
    casting: Casting,
) -> Result<OwnedOperand> {
    let resolve = || {
        let dtypes = inputs.map(|input| Some(input.operand(&[]).ok()?.dtype()));
        let classes = dtypes.map(|dtype| dtype.map(DType::class));
        let dispatch =
            classes.iter().all(Option::is_some).then(|| ufunc.try_dispatch(&classes))??;
        (dispatch.dtypes.is_none() && dispatch.block_limit > 0 && ufunc.nout() == 1)
            .then_some(())?;
        let given = dtypes.map(|dtype| dtype.expect("the inputs are arrays").native());
        let mut resolved = dispatch.kernel.resolve(&given, &[None]).ok()?;
        // An input is ready only for its very own dtype. That can stand for an equal one, unless it is a
        // record, which may be packed where the loop's is aligned.
        for (dtype, own) in resolved.iter_mut().zip(given) {
            if *dtype == own && !own.has_parts() && dtype.alignment() == own.alignment() {
                *dtype = own;
            }
        }
        Some(resolved)
    };
    let has_parameters = |input: &&Input<'_>| match input {
        Input::Operand(operand) => operand.dtype().class().dtype().is_none(),
        _ => false,
    };
    let mut scalars = core::array::from_fn(|_| ElementBuffer::default());
    if HAS_STD
        && inputs.iter().any(has_parameters)
        && let Some(dtypes) = resolve()
        && let Some(call) =
            BlockCall::<N>::new(ufunc, (inputs, None), (casting, Some(&dtypes)), &mut scalars)
        && let Some(block) = OneBlock::elements(&call.operands).filter(|&block| call.admits(block))
    {
        // SAFETY: the call admits the block, and the loop resolved its dtypes.
        return unsafe { call.run_into_new(block) };
    }
    ufunc.apply_planned(&inputs.map(|input| *input), casting)
}

/// Calls a ufunc into a new output.
#[inline(never)]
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
    apply_inline(ufunc, [&Input::Operand(a), &Input::Operand(b)], casting)
}

/// Calls a ufunc into two new outputs, if that is one block.
#[inline(never)]
pub(super) fn apply_pair<const N: usize>(
    ufunc: &Ufunc,
    inputs: [&Input<'_>; N],
    casting: Casting,
) -> Option<Result<[OwnedOperand; 2]>> {
    let mut scalars = core::array::from_fn(|_| ElementBuffer::default());
    let call = BlockCall::<N, 2>::new(ufunc, (inputs, None), (casting, None), &mut scalars)?;
    let block = OneBlock::elements(&call.operands).filter(|&block| call.admits(block))?;
    let mut second = None;
    // SAFETY: the call admits the block, and the scalars have not moved. The outputs are new, and the
    // loop writes all of both or fails.
    let first = unsafe {
        block.allocate(&call.dtypes[N], |first| {
            let made = block.allocate(&call.dtypes[N + 1], |next| call.run(block, [first, next]));
            made.map(|made| second = Some(made))
        })
    };
    Some(first.map(|first| [first, second.expect("it is made with the first")]))
}

/// Calls a ufunc into `output` if that is one block, and says whether it did.
#[inline(never)]
pub(super) fn apply_into<const N: usize>(
    ufunc: &Ufunc,
    inputs: [&Input<'_>; N],
    output: &mut Operand,
    casting: Casting,
) -> Result<bool> {
    let (output, mut scalars) = (&*output, core::array::from_fn(|_| ElementBuffer::default()));
    let Some(call) =
        BlockCall::<N>::new(ufunc, (inputs, Some(output)), (casting, None), &mut scalars)
    else {
        return Ok(false);
    };
    let Some(block) = OneBlock::elements(&call.operands) else { return Ok(false) };
    let mut suits = output.flags().writeable()
        && is_ready(output, &call.dtypes[N])
        && block.has_shape_of(output)
        && call.admits(block);
    for input in inputs {
        suits = suits && !matches!(input, Input::Operand(operand) if clashes(operand, output));
    }
    if !suits {
        return Ok(false);
    }
    // SAFETY: those checks, and the caller lent the output mutably.
    unsafe { call.run(block, [block.strides(output)]) }.map(|()| true)
}
