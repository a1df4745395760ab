//! Generalised ufuncs from safe closures.

use alloc::boxed::Box;
use alloc::vec::Vec;

use smallvec::SmallVec;
use strida_dtype::{Class, err};
use strida_kernel::{Context, CoreOperand};
use strida_layout::Layout;
use strida_memory::OperandView;

use super::{CoreSignature, Loop, Ufunc};
use crate::{Casting, DType, Result, Scalar, View, ViewMut, raw};

type ViewFn = Box<dyn Fn(&[View<'_>], &mut [ViewMut<'_>]) -> Result<()> + Send + Sync>;

impl Ufunc {
    /// A generalised ufunc with one loop, for operands of `dtypes`, inputs first. See [`core_loop`].
    ///
    /// ```
    /// use strida::prelude::*;
    ///
    /// let double = DType::of::<f64>();
    /// let span = strida::Ufunc::generalized("span", "(n)->()", &[double.clone(), double], |x, out| {
    ///     out[0].assign(x[0].max(..)? - x[0].min(..)?)
    /// })?;
    /// let spans = span.call(array![[1, 5, 2], [7, 0, 9]]).run()?;
    /// assert_eq!(spans.to_vec::<f64>()?, [4.0, 9.0]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn generalized(
        name: &str,
        signature: &str,
        dtypes: &[DType],
        f: impl Fn(&[View<'_>], &mut [ViewMut<'_>]) -> Result<()> + Send + Sync + 'static,
    ) -> Result<Self> {
        let classes: Vec<_> = dtypes.iter().map(DType::class).collect();
        Self::from_loop(name, core_loop(&signature.parse()?, &classes, f)?)
    }

    /// The core signature, if this is a generalised ufunc.
    pub fn core_signature(&self) -> Option<&CoreSignature> {
        self.engine().core_signature()
    }
}

/// A loop for a generalised ufunc, for operands of `classes`, inputs first.
///
/// `f` is called at each position of the stack, perhaps on several threads. It gets views with just
/// the core dimensions, where an optional one that is absent has length 1. The outputs start as
/// zero bytes, or as the default value.
///
/// ```
/// # use strida::{Ufunc, ufunc::core_loop};
/// # use strida::prelude::*;
/// let classes = [DType::of::<f64>().class(); 2];
/// let kernel = core_loop(&"(n)->(n)".parse()?, &classes, |x, out| out[0].assign(x[0].flip(0)?))?;
/// let reverse = Ufunc::from_loop("reverse", kernel)?;
/// assert_eq!(reverse.call(array![[1, 2], [3, 4]]).run()?, array![[2, 1], [4, 3]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn core_loop(
    signature: &CoreSignature,
    classes: &[Class],
    f: impl Fn(&[View<'_>], &mut [ViewMut<'_>]) -> Result<()> + Send + Sync + 'static,
) -> Result<Loop> {
    let (inputs, outputs) = classes.split_at(signature.nin().min(classes.len()));
    let f: ViewFn = Box::new(f);
    // SAFETY: `call_with_views` goes by the context's dtypes and the operands' shapes alone.
    let kernel = unsafe { Loop::from_raw_core(signature, inputs, outputs, call_with_views) }?;
    Ok(kernel.with_data(f).with_cost(2.0))
}

unsafe fn call_with_views(
    context: &Context<'_>,
    count: usize,
    operands: &[CoreOperand<'_>],
) -> Result<()> {
    let kernel = context.kernel();
    let f = (context.data::<ViewFn>()).ok_or_else(|| {
        err!(Value, "the closure of the loop {kernel} was replaced by other data")
    })?;
    let (nin, dtypes) = (kernel.inputs().len(), context.dtypes());
    let layouts = operands.iter().map(|operand| Layout::new(operand.shape, operand.strides));
    let layouts: SmallVec<[_; 3]> = layouts.collect::<Result<_, _>>()?;
    let blanks = dtypes[nin..].iter().map(|dtype| Scalar::zeroed(dtype.clone()));
    let blanks: SmallVec<[_; 1]> = blanks.collect::<Result<_>>()?;
    for index in 0..count {
        let parts = |i: usize| (operands[i].at(index), layouts[i].clone(), dtypes[i].clone());
        // SAFETY: the caller's side of `CoreFn`. The outputs are filled before `f` can read them.
        let (inputs, mut outputs): (SmallVec<[_; 2]>, SmallVec<[_; 1]>) = unsafe {
            let inputs =
                (0..nin).map(parts).map(|(first, layout, dtype)| raw::view(first, layout, dtype));
            let outputs = (nin..dtypes.len())
                .map(parts)
                .map(|(first, layout, dtype)| raw::view_mut(first, layout, dtype, true));
            (inputs.collect(), outputs.collect())
        };
        for (output, blank) in outputs.iter_mut().zip(&blanks) {
            if output.dtype().is_plain() && output.flags().c_contiguous() {
                // SAFETY: those bytes are exactly the output's elements.
                unsafe { output.operand_mut().as_mut_ptr()?.write_bytes(0, output.nbytes()) };
            } else {
                strida_iter::copy(
                    output.operand_mut(),
                    &OperandView::from_item(blank.as_item()),
                    Casting::No,
                )?;
            }
        }
        f(&inputs, &mut outputs)?;
    }
    Ok(())
}
