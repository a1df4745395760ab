//! Arithmetic on single values, with no allocation: what NumPy's scalars do.

use strida_dtype::{Item, Number, Result, Scalar};
use strida_kernel::{Block, Context, FpFlags, Strided, fp};

use super::resolve::store_fitting;
use crate::{Ufunc, reporting};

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
    #[inline]
    pub fn apply_to_singles<const N: usize>(
        &self,
        inputs: &[Single<'_>; N],
    ) -> Result<Option<Scalar>> {
        if (self.nin(), self.nout()) != (N, 1) || N > 2 || self.core_signature().is_some() {
            return Ok(None);
        }
        let key = inputs.map(|input| match input {
            Single::Item(item) => Some(item.dtype().class()),
            Single::Number(number) => Some(number.class()),
        });
        let Some(dispatch) = self.try_dispatch(&key) else { return Ok(None) };
        let Some(dtypes) = &dispatch.dtypes else { return Ok(None) };
        let mut converted = [const { None }; N];
        let mut operands = [Strided::new(std::ptr::null(), 0, 0); 3];
        for (i, (input, room)) in inputs.iter().zip(&mut converted).enumerate() {
            let dtype = &dtypes[i];
            let aligned = |item: Item<'_>| item.as_ptr().addr() & (dtype.alignment() - 1) == 0;
            let number = match *input {
                Single::Item(item) if item.dtype().is(dtype) && aligned(item) => {
                    operands[i].ptr = item.as_ptr().cast_mut();
                    continue;
                }
                Single::Item(item) => item.to_number(),
                Single::Number(number) => Some(number),
            };
            let Some(stored) = number.and_then(|number| store_fitting(&number, dtype, room)) else {
                return Ok(None);
            };
            operands[i].ptr = stored.cast_mut();
        }
        let mut result = Scalar::zeroed(dtypes[N].clone())?;
        operands[N].ptr = result.as_item_mut().as_mut_ptr();
        reporting(format_args!("scalar {}", self.name()), || {
            // SAFETY: each operand is one aligned element of the loop's dtype, and the output is
            // apart from the inputs (invariant 8).
            unsafe {
                Context::new(&dispatch.kernel, dtypes, &[])?.run(&Block::new(
                    &operands[..=N],
                    1,
                    1,
                ))?;
            }
            if dtypes[N].kind().is_integer() && self.wrapped(inputs, &result) {
                fp::raise(FpFlags::OVERFLOW);
            }
            Ok(())
        })?;
        Ok(Some(result))
    }

    /// Whether `result` is not the exact value of an integer sum, product or change of sign.
    fn wrapped(&self, inputs: &[Single<'_>], result: &Scalar) -> bool {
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
        let (Some(a), b) = (whole(&inputs[0]), inputs.get(1).and_then(whole)) else {
            return false;
        };
        let exact = match (self.name(), b) {
            ("add", Some(b)) => a.checked_add(b),
            ("subtract", Some(b)) => a.checked_sub(b),
            ("multiply", Some(b)) => a.checked_mul(b),
            ("negative", None) => a.checked_neg(),
            ("absolute", None) => a.checked_abs(),
            _ => return false,
        };
        exact.map(Number::Int) != result.to_number()
    }
}
