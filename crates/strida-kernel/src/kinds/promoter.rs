//! Promoters: what dispatch tries when no loop matches the operands as they are.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::fmt;

use strida_dtype::{Class, Result};

use crate::{Backend, KernelKind, Op, table};

type Rule = dyn Fn(&[Class]) -> Result<Option<Vec<Class>>> + Send + Sync;

/// A pure function from the classes of the inputs, weak ones included, to the classes that they
/// should be cast to. `Ok(None)` leaves the choice to the next promoter; `Err` refuses the call.
pub struct Promoter(Box<Rule>);

impl KernelKind for Promoter {
    const NAME: &'static str = "promoter";
}

impl Promoter {
    /// A promoter. Its answers are cached, so they must depend on the classes alone.
    pub fn new(
        rule: impl Fn(&[Class]) -> Result<Option<Vec<Class>>> + Send + Sync + 'static,
    ) -> Self {
        Self(Box::new(rule))
    }

    /// The classes that `inputs` should be cast to, if this promoter has a say.
    pub fn promote(&self, inputs: &[Class]) -> Result<Option<Vec<Class>>> {
        (self.0)(inputs)
    }
}

impl fmt::Debug for Promoter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Promoter")
    }
}

/// Adds a promoter to the operation `op`. Later ones are asked first, and the ufunc's own rule last.
///
/// ```
/// # use strida_dtype::DType;
/// # use strida_kernel::{Op, Promoter, find_all, register_promoter};
/// let (op, double) = (Op::new("logit"), DType::of::<f64>().class());
/// register_promoter(op, Promoter::new(move |inputs| Ok(Some(vec![double; inputs.len()]))));
/// let promoted = find_all::<Promoter>(op)[0].promote(&[DType::of::<u8>().class()])?;
/// assert_eq!(promoted, Some(vec![double]));
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn register_promoter(op: Op, promoter: Promoter) {
    table::append(Backend::USER, op, promoter);
}
