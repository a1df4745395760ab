//! The shortcut for calls whose plan would be one loop on one thread.
//!
//! On a few elements, planning takes several times as long as computing. If every operand is
//! C-contiguous, aligned, of the loop's dtype and of one shape (or a scalar), the plan is known
//! without making it. Anything else, errors included, is left to the planned path.

use strida_dtype::{DType, Result, Scalar};
use strida_iter::threads::threads_for;
use strida_kernel::{Block, Context, Loop, Strided};
use strida_layout::{Layout, Order};
use strida_memory::{Operand, OwnedOperand};

use super::Input;
use super::resolve::fitting;
use crate::{Ufunc, reporting};

/// Larger outputs go to the planner, which may write them around the cache.
const MOST_ELEMENTS: usize = 1 << 18;

/// The loop for `inputs` and its dtypes, if the shortcut can run it on `model`'s shape.
#[inline(always)]
fn dispatch<'u, const N: usize>(
    ufunc: &'u Ufunc,
    inputs: &[Input<'_>; N],
    model: &Operand,
) -> Result<Option<(&'u Loop, &'u [DType])>> {
    if (ufunc.nin(), ufunc.nout()) != (N, 1) {
        return Ok(None);
    }
    let key = inputs.each_ref().map(|input| match input {
        Input::Operand(operand) => Some(operand.dtype().class()),
        Input::Number(number) => Some(number.class()),
        Input::Output(_) => Some(model.dtype().class()),
    });
    let (dispatch, _) = ufunc.dispatch(&key)?;
    let (kernel, size): (&Loop, _) = (&dispatch.kernel, model.size());
    let small = size > 0 && size <= MOST_ELEMENTS && threads_for(kernel.cost() * size as f32) == 1;
    Ok(dispatch
        .dtypes
        .as_deref()
        .filter(|_| small && !kernel.prepares())
        .map(|dtypes| (kernel, dtypes)))
}

/// How the loop steps through `operand`, if it can in place.
#[inline(always)]
fn steps(operand: &Operand, dtype: &DType, model: &Operand) -> Option<Strided> {
    let flags = operand.flags();
    if !(operand.dtype().is(dtype) && flags.aligned() && flags.c_contiguous()) {
        return None;
    }
    let (shape, wanted) = (operand.shape(), model.shape());
    let alike = shape.len() == wanted.len() && shape.iter().zip(wanted).all(|(a, b)| a == b);
    (alike || shape.is_empty()).then(|| {
        Strided::new(operand.as_ptr(), if alike { dtype.itemsize() as isize } else { 0 }, 0)
    })
}

/// Fills in the inputs of `operands`; `numbers` holds those that were bare numbers.
#[inline(always)]
fn gather<const N: usize>(
    inputs: &[Input<'_>; N],
    dtypes: &[DType],
    model: &Operand,
    numbers: &mut [Option<Scalar>; N],
    operands: &mut [Strided; 3],
) -> Option<()> {
    for (i, number) in numbers.iter_mut().enumerate() {
        operands[i] = match inputs[i] {
            Input::Operand(operand) => steps(operand, &dtypes[i], model)?,
            Input::Output(_) => steps(model, &dtypes[i], model)?,
            Input::Number(value) => {
                Strided::new(number.insert(fitting(value, &dtypes[i])?).as_item().as_ptr(), 0, 0)
            }
        };
    }
    Some(())
}

const UNSET: [Strided; 3] = [Strided::new(std::ptr::null(), 0, 0); 3];

/// # Safety
/// The operands are `len` elements of `dtypes`, which `kernel` has fixed; the last is the output,
/// and is apart from or exactly each input.
#[inline(always)]
unsafe fn run(
    ufunc: &Ufunc,
    kernel: &Loop,
    dtypes: &[DType],
    operands: &[Strided],
    len: usize,
) -> Result<()> {
    // SAFETY: the caller's promise.
    reporting(ufunc.name(), || unsafe {
        Context::new(kernel, dtypes, &[])?.run(&Block::new(operands, len, 1))
    })
}

/// Calls `ufunc` into a new output.
pub(super) fn apply<const N: usize>(
    ufunc: &Ufunc,
    inputs: &[Input<'_>; N],
) -> Result<OwnedOperand> {
    let mut model: Option<&Operand> = None;
    for input in inputs {
        match *input {
            Input::Operand(operand) if model.is_none_or(|model| model.ndim() == 0) => {
                model = Some(operand)
            }
            Input::Output(_) => return ufunc.apply_planned(inputs),
            _ => {}
        }
    }
    let (mut numbers, mut operands) = ([const { None }; N], UNSET);
    if let Some(model) = model
        && let Some((kernel, dtypes)) = dispatch(ufunc, inputs, model)?
        && gather(inputs, dtypes, model, &mut numbers, &mut operands).is_some()
    {
        let dtype = &dtypes[N];
        // SAFETY: both layouts are dense. The loop writes the whole of the fresh output, or fails,
        // and then it is dropped unread (invariant 2). `gather` checked the inputs.
        return unsafe {
            let output = if model.itemsize() == dtype.itemsize() && !model.shape().contains(&1) {
                OwnedOperand::uninit_as(model, dtype)?
            } else {
                OwnedOperand::uninit(
                    Layout::contiguous(model.shape(), dtype.itemsize(), Order::C)?,
                    dtype.clone(),
                )?
            };
            operands[N] = Strided::new(output.as_ptr(), dtype.itemsize() as isize, 0);
            run(ufunc, kernel, dtypes, &operands[..=N], model.size())?;
            Ok(output)
        };
    }
    ufunc.apply_planned(inputs)
}

/// Calls `ufunc` into `output` if the shortcut applies, and says whether it did.
pub(super) fn apply_into<const N: usize>(
    ufunc: &Ufunc,
    inputs: &[Input<'_>; N],
    output: &mut Operand,
) -> Result<bool> {
    let harmless = |input: &Input<'_>| match *input {
        Input::Operand(operand) => !strida_iter::engine::clashes(operand, output),
        Input::Output(index) => index == 0,
        Input::Number(_) => true,
    };
    let (mut numbers, mut operands) = ([const { None }; N], UNSET);
    if output.flags().writeable()
        && let Some((kernel, dtypes)) = dispatch(ufunc, inputs, output)?
        && let Some(out) = steps(output, &dtypes[N], output)
        && gather(inputs, dtypes, output, &mut numbers, &mut operands).is_some()
        && inputs.iter().all(harmless)
    {
        operands[N] = out;
        // SAFETY: `steps` checked each operand; the output is writeable and clashes with no input.
        unsafe { run(ufunc, kernel, dtypes, &operands[..=N], output.size())? };
        return Ok(true);
    }
    Ok(false)
}
