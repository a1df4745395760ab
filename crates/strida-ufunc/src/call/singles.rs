//! Arithmetic on single values, with no allocation: what NumPy's scalars do.

use std::fmt;

use strida_dtype::{DType, Item, Number, Result, Scalar};
use strida_kernel::{Block, Context, FpFlags, Strided, fp};

use super::resolve::store_fitting;
use crate::Ufunc;
use crate::error_state::reporting_kernel;
use crate::spec::Core;

/// An input of [`Ufunc::apply_to_singles`].
#[derive(Clone, Copy, Debug)]
pub enum Single<'a> {
    /// An element, which keeps its dtype.
    Item(Item<'a>),
    /// A bare number, which is weak.
    Number(Number),
}

impl Ufunc {
    /// The result for one or two numbers, or `None` if it takes a full call to get it or its error.
    ///
    /// Unlike a call, this reports integers that wrap around as an overflow.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn apply_to_singles<const N: usize>(
        &self,
        inputs: &[Single<'_>; N],
    ) -> Result<Option<Scalar>> {
        let mut key = [None; N];
        for (class, input) in key.iter_mut().zip(inputs) {
            *class = Some(match input {
                Single::Item(item) => item.dtype().class(),
                Single::Number(number) => number.class(),
            });
        }
        let Some(dispatch) = self.try_dispatch(&key) else { return Ok(None) };
        let is_simple = |dtypes: &&[DType]| {
            N <= 2 && dtypes.len() == N + 1 && matches!(self.spec.core, Core::Elements)
        };
        let Some(dtypes) = dispatch.dtypes.as_deref().filter(is_simple) else { return Ok(None) };
        let mut converted = [const { None }; N];
        let mut operands = [Strided::new(std::ptr::null(), 0, 0); 3];
        for (i, room) in converted.iter_mut().enumerate() {
            let dtype = &dtypes[i];
            let stored = match &inputs[i] {
                Single::Item(item)
                    if item.dtype().is(dtype)
                        && item.as_ptr().addr() & (dtype.alignment() - 1) == 0 =>
                {
                    Some(item.as_ptr())
                }
                Single::Item(item) => {
                    item.to_number().and_then(|number| store_fitting(&number, dtype, room))
                }
                Single::Number(number) => store_fitting(number, dtype, room),
            };
            let Some(stored) = stored else { return Ok(None) };
            operands[i].ptr = stored.cast_mut();
        }
        let mut result = Scalar::zeroed(dtypes[N].clone())?;
        operands[N].ptr = result.as_item_mut().as_mut_ptr();
        reporting_kernel(
            OnScalars(self),
            dispatch.kernel.flags(),
            #[inline(always)]
            || {
                let block = Block::new(operands.split_at(N + 1).0, 1, 1);
                // SAFETY: each operand is one aligned element of the loop's dtype, and the output is
                // apart from the inputs (invariant 8).
                unsafe { Context::new(&dispatch.kernel, dtypes, &[])?.run(&block) }?;
                if dtypes[N].kind().is_integer() && self.wrapped(inputs, &result) {
                    fp::raise(FpFlags::OVERFLOW);
                }
                Ok(())
            },
        )?;
        Ok(Some(result))
    }

    /// Whether `result` is not the exact value of an integer sum, product or change of sign.
    fn wrapped(&self, inputs: &[Single<'_>], result: &Scalar) -> bool {
        let exact: fn(i128, i128) -> Option<i128> = match (self.name(), inputs.len()) {
            ("add", 2) => i128::checked_add,
            ("subtract", 2) => i128::checked_sub,
            ("multiply", 2) => i128::checked_mul,
            ("negative", 1) => |a, _| a.checked_neg(),
            ("absolute", 1) => |a, _| a.checked_abs(),
            _ => return false,
        };
        let whole = |input: &Single<'_>| {
            let number = match *input {
                Single::Item(item) => item.to_number()?,
                Single::Number(number) => number,
            };
            match number {
                Number::Int(n) => Some(n),
                Number::Bool(truth) => Some(truth.into()),
                _ => None,
            }
        };
        let operands = whole(&inputs[0]).zip(whole(&inputs[inputs.len() - 1]));
        operands.is_some_and(|(a, b)| exact(a, b).map(Number::Int) != result.to_number())
    }
}

/// What NumPy's warnings call the operation.
struct OnScalars<'a>(&'a Ufunc);

impl fmt::Display for OnScalars<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "scalar {}", self.0)
    }
}
