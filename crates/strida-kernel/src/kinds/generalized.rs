//! The loops of generalised ufuncs, which work on whole sub-arrays.

use strida_dtype::{Class, Result, ensure, err};

use crate::{Block, Context, CoreSignature, Loop};

/// The function of a loop with a [`CoreSignature`]. It gets a number of sub-arrays to work on, and
/// the operands, inputs first.
///
/// The caller promises that
/// - the operands' shapes agree with the signature; an optional dimension that is absent has
///   length 1, and any length may be 0;
/// - every element is in bounds, aligned, and of the context's dtype, in native order;
/// - inputs are initialised, and so are outputs that own resources; plain outputs may not be;
/// - an output's elements are distinct, and overlap no other operand.
///
/// The loop promises to accept any strides, and to write its outputs as a
/// [`LoopFn`](crate::LoopFn) does.
pub type CoreFn = unsafe fn(&Context<'_>, usize, &[CoreOperand<'_>]) -> Result<()>;

/// One operand of a [`CoreFn`]: a stack of sub-arrays.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct CoreOperand<'a> {
    /// The first element of the first sub-array.
    pub ptr: *mut u8,
    /// The byte step to the next sub-array.
    pub step: isize,
    /// The length of each core dimension.
    pub shape: &'a [usize],
    /// The byte step along each core dimension.
    pub strides: &'a [isize],
}

impl<'a> CoreOperand<'a> {
    /// A stack that starts at `ptr`.
    pub const fn new(ptr: *mut u8, step: isize, shape: &'a [usize], strides: &'a [isize]) -> Self {
        Self { ptr, step, shape, strides }
    }

    /// The first element of a sub-array.
    #[inline]
    pub const fn at(&self, index: usize) -> *mut u8 {
        self.ptr.wrapping_offset(self.step.wrapping_mul(index as isize))
    }
}

impl Loop {
    /// A loop for a generalised ufunc, from a raw function. Its [cost](Self::with_cost) is per
    /// combination of positions along all the core dimensions.
    ///
    /// # Safety
    /// `function` keeps the loop's side of [`CoreFn`] for this signature and for all dtypes of these
    /// classes that the finished loop can resolve, and this CPU can run it.
    pub unsafe fn from_raw_core(
        signature: &CoreSignature,
        inputs: &[Class],
        outputs: &[Class],
        function: CoreFn,
    ) -> Result<Self> {
        let (nin, nout) = (inputs.len(), outputs.len());
        ensure!(
            (nin, nout) == (signature.nin(), signature.nout()),
            Value,
            "the signature {signature} does not have {nin} inputs and {nout} outputs"
        );
        // SAFETY: `refuse` touches no element.
        let mut kernel = unsafe { Self::from_raw(inputs, outputs, refuse) };
        kernel.core = Some((signature.clone(), function));
        Ok(kernel)
    }

    /// The core signature, if this is a loop for a generalised ufunc.
    pub fn core_signature(&self) -> Option<&CoreSignature> {
        self.core.as_ref().map(|(signature, _)| signature)
    }
}

fn refuse(context: &Context<'_>, _: &Block<'_>) -> Result<()> {
    Err(err!(DType, "the loop {} works on sub-arrays, not on elements", context.kernel()))
}

impl Context<'_> {
    /// Runs the loop of a generalised ufunc over `count` sub-arrays.
    ///
    /// # Safety
    /// The dtypes are ones that the loop [resolved](Loop::resolve), and the operands keep the
    /// caller's side of [`CoreFn`].
    pub unsafe fn run_core(&self, count: usize, operands: &[CoreOperand<'_>]) -> Result<()> {
        let Some((_, function)) = self.kernel().core else {
            return Err(err!(DType, "the loop {} has no core signature", self.kernel()));
        };
        // SAFETY: the caller's promise.
        crate::fp::counting(self.kernel().flags(), || unsafe { function(self, count, operands) })
    }
}
