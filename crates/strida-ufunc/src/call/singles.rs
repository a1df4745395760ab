//! Arithmetic on single values, with no allocation: what NumPy's scalars do.
//!
//! Starting a loop and watching the floating-point status take many times as long as one addition.
//! So a caller may remember a [`SingleLoop`], which runs the loop's own [`ElementFn`] and then looks
//! at the result. It declines whenever there may be something to report, and
//! [`Ufunc::apply_to_singles`] then computes the value again, under the error state.

use core::fmt;

use strida_dtype::{Class, DType, Item, Number, Result, Scalar, epoch};
use strida_kernel::{Block, Context, ElementFn, FpFlags, Strided, fp};

use super::ElementBuffer;
use crate::Ufunc;
use crate::dispatch::Dispatch;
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

impl Single<'_> {
    /// The class that dispatch sees.
    #[inline]
    pub fn class(&self) -> Class {
        match self {
            Self::Item(item) => item.dtype().class(),
            Self::Number(number) => number.class(),
        }
    }

    /// The address of the value as an aligned element of `dtype`, in `buffer` if it must be
    /// converted. It is `None` if that would take an error or a report.
    #[inline]
    pub fn as_element(&self, dtype: &DType, buffer: &mut ElementBuffer) -> Option<*const u8> {
        match *self {
            Self::Item(item)
                if item.dtype().is(dtype)
                    && item.as_ptr().addr() & (dtype.alignment() - 1) == 0 =>
            {
                Some(item.as_ptr())
            }
            Self::Item(item) => buffer.store(item.to_number()?, dtype),
            Self::Number(number) => buffer.store(number, dtype),
        }
    }
}

/// Whether the inputs and the result, at these addresses, show that there is nothing to report.
type Check = unsafe fn(*const u8, *const u8, *const u8) -> bool;

/// The loop for single values of some classes, in a form that takes a few instructions to call.
#[derive(Clone, Copy, Debug)]
pub struct SingleLoop {
    function: ElementFn,
    check: Option<Check>,
    dtypes: [&'static DType; 3],
    epoch: u64,
}

impl SingleLoop {
    /// The dtypes of the inputs, of which a lone one stands twice, and that of the result.
    #[inline(always)]
    pub fn dtypes(&self) -> [&'static DType; 3] {
        self.dtypes
    }

    /// Whether nothing has been registered since, so that dispatch would choose the same loop.
    #[inline(always)]
    pub fn is_current(&self) -> bool {
        self.epoch == epoch()
    }

    /// Computes the result, and says whether there is certainly no error or exception to report.
    /// It may leave flags in the status register, which an enclosing watch would see.
    ///
    /// # Safety
    /// The addresses are those of aligned elements of the [`dtypes`](Self::dtypes). The result is
    /// apart from the inputs, and may be uninitialised.
    #[inline(always)]
    pub unsafe fn run(&self, [a, b]: [*const u8; 2], result: *mut u8) -> bool {
        // SAFETY: the caller's promise.
        unsafe {
            (self.function)(a, b, result) && self.check.is_none_or(|check| check(a, b, result))
        }
    }
}

impl Ufunc {
    fn dispatch_singles(&self, key: &[Option<Class>]) -> Option<(&Dispatch, &[DType])> {
        let dispatch = self.try_dispatch(key)?;
        let dtypes = dispatch.dtypes.as_deref()?;
        let is_simple = matches!(key.len(), 1 | 2)
            && dtypes.len() == key.len() + 1
            && matches!(self.spec.core, Core::Elements);
        is_simple.then_some((dispatch, dtypes))
    }

    /// The loop for single values of one or two `classes`, if it offers an [`ElementFn`].
    ///
    /// ```
    /// use strida_dtype::DType;
    /// use strida_ufunc::builtin::ADD;
    ///
    /// strida_backend_scalar::install();
    /// let add = ADD.single_loop(&[DType::of::<u8>().class(); 2]).unwrap();
    /// let mut sum = 0_u8;
    /// // SAFETY: all three are of the loop's dtype.
    /// unsafe {
    ///     assert!(add.run([&100, &100], &mut sum) && sum == 200);
    ///     assert!(!add.run([&200, &100], &mut sum));
    /// }
    /// ```
    pub fn single_loop(&self, classes: &[Class]) -> Option<SingleLoop> {
        let (epoch, key) = (epoch(), [classes.first().copied(), classes.last().copied()]);
        let (dispatch, dtypes) = self.dispatch_singles(key.get(..classes.len())?)?;
        let own = |index: usize| dtypes[index].class().dtype().filter(|dtype| dtype.is_plain());
        let is_exact = |dtype: &DType| dtype.kind().is_numeric() && !dtype.kind().is_inexact();
        let check = match dtypes.iter().all(is_exact) {
            true => self.wrap_check(dtypes),
            false => (!dispatch.kernel.flags().is_empty()).then(|| self.flag_check(dtypes)),
        };
        let dtypes = [own(0)?, own(classes.len() - 1)?, own(classes.len())?];
        Some(SingleLoop { function: dispatch.kernel.element()?, check, dtypes, epoch })
    }

    /// The result for one or two numbers, or `None` if it takes a full call to get it or its error.
    ///
    /// Unlike a call, this reports integers that wrap around as an overflow.
    pub fn apply_to_singles(&self, inputs: &[Single<'_>]) -> Result<Option<Scalar>> {
        let key = [inputs.first(), inputs.last()].map(|input| input.map(Single::class));
        let found = key.get(..inputs.len()).and_then(|key| self.dispatch_singles(key));
        let Some((dispatch, dtypes)) = found else { return Ok(None) };
        let (nin, mut buffers) = (inputs.len(), <[ElementBuffer; 2]>::default());
        let mut operands = [Strided::new(core::ptr::null(), 0, 0); 3];
        for (index, buffer) in buffers[..nin].iter_mut().enumerate() {
            let Some(at) = inputs[index].as_element(&dtypes[index], buffer) else {
                return Ok(None);
            };
            operands[index].ptr = at.cast_mut();
        }
        let mut result = Scalar::zeroed(dtypes[nin].clone())?;
        operands[nin].ptr = result.as_item_mut().as_mut_ptr();
        // SAFETY: each operand is one aligned element of the loop's dtype, and the output is apart
        // from the inputs (invariant 8).
        reporting_kernel(OnScalars(self), dispatch.kernel.flags(), || unsafe {
            let block = Block::new(&operands[..=nin], 1, 1);
            Context::new(&dispatch.kernel, dtypes, &[])?.run(&block)?;
            let [a, b, result] = [0, nin - 1, nin].map(|index| operands[index].ptr);
            if self.wrap_check(dtypes).is_some_and(|is_exact| !is_exact(a, b, result)) {
                fp::raise(FpFlags::OVERFLOW);
            }
            Ok(())
        })?;
        Ok(Some(result))
    }

    /// For a sum, a product or a change of sign of integers, the check that it did not wrap around.
    fn wrap_check(&self, dtypes: &[DType]) -> Option<Check> {
        let dtype = &dtypes[0];
        (dtype.kind().is_integer() && dtypes.iter().all(|other| other.is(dtype))).then_some(())?;
        macro_rules! check {
            ($ty:ty, |$a:ident, $b:pat_param| $holds:expr) => {
                |a, b, _| {
                    // SAFETY: a check is given elements of the loop's dtypes.
                    let ($a, $b) = unsafe { (*a.cast::<$ty>(), *b.cast::<$ty>()) };
                    $holds
                }
            };
        }
        macro_rules! by_type {
            ($($ty:ty)+) => {$(
                if dtype.holds::<$ty>() {
                    return Some(match (self.name(), dtypes.len() - 1) {
                        ("add", 2) => check!($ty, |a, b| a.checked_add(b).is_some()),
                        ("subtract", 2) => check!($ty, |a, b| a.checked_sub(b).is_some()),
                        ("multiply", 2) => check!($ty, |a, b| a.checked_mul(b).is_some()),
                        ("negative", 1) => check!($ty, |a, _| a.checked_neg().is_some()),
                        ("absolute", 1) => check!($ty, |a, _| a == 0 || a != <$ty>::MIN),
                        _ => return None,
                    });
                }
            )+};
        }
        by_type!(i64 i32 u8 i8 i16 u16 u32 u64);
        None
    }

    /// The check that the hardware met no exception. An operation that rounds only once has met none
    /// if its result is normal, and then the status register need not be read.
    fn flag_check(&self, dtypes: &[DType]) -> Check {
        macro_rules! normal {
            ($ty:ty) => {
                |_, _, result| {
                    // SAFETY: a check is given elements of the loop's dtypes.
                    let magnitude = unsafe { *result.cast::<$ty>() }.abs().to_bits();
                    // The smallest normal number may have been rounded up from below.
                    (<$ty>::MIN_POSITIVE.to_bits() + 1..<$ty>::MAX.to_bits()).contains(&magnitude)
                        || fp::is_register_clear()
                }
            };
        }
        let rounds_once =
            matches!(self.name(), "add" | "subtract" | "multiply" | "divide" | "sqrt");
        match dtypes.last().filter(|_| rounds_once) {
            Some(result) if result.holds::<f64>() => normal!(f64),
            Some(result) if result.holds::<f32>() => normal!(f32),
            _ => |_, _, _| fp::is_register_clear(),
        }
    }
}

/// What NumPy's warnings call the operation.
struct OnScalars<'a>(&'a Ufunc);

impl fmt::Display for OnScalars<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "scalar {}", self.0)
    }
}
