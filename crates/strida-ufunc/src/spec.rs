//! What a ufunc is, apart from its loops.

use alloc::borrow::Cow;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use strida_dtype::{Number, Result};
use strida_kernel::{CoreSignature, Loop, Op};

use crate::CoreLengths;
use crate::generalized::product::Form;
use crate::ufunc::KernelRef;

/// A ufunc's own rule for inputs that no loop takes as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Promotion {
    /// The smallest loop that every input casts to safely.
    Safe,
    /// As `Safe`, but bools alone are not turned into integers.
    Common,
    /// As `Safe`, but integers alone give float64.
    TrueDivide,
    /// As `Safe`, and a weak integer may be out of the other operand's range.
    Compare,
    /// Inputs of different dtypes are reduced to their truth values.
    Logical,
    /// The second input is an exponent, which has no say in the result's dtype.
    Ldexp,
    /// The first input is a condition, and the others have their common dtype.
    Where,
}

/// The description of a ufunc.
#[derive(Clone, Debug)]
pub struct Spec {
    pub(crate) name: Cow<'static, str>,
    pub(crate) op: Option<Op>,
    pub(crate) nin: usize,
    pub(crate) nout: usize,
    pub(crate) identity: Option<Number>,
    pub(crate) reorderable: bool,
    pub(crate) widens: bool,
    pub(crate) promotion: Promotion,
    pub(crate) core: Core,
    pub(crate) compute_dimensions: Option<ComputeDimensions>,
}

type LengthRule = dyn Fn(&mut CoreLengths<'_>) -> Result<()> + Send + Sync;

#[derive(Clone)]
pub(crate) struct ComputeDimensions(pub(crate) Arc<LengthRule>);

impl fmt::Debug for ComputeDimensions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ComputeDimensions")
    }
}

/// What a ufunc's loops work on.
#[derive(Clone, Debug)]
pub(crate) enum Core {
    Elements,
    SubArrays(CoreSignature),
    /// Matrices and vectors, with loops that follow from those of `multiply` and `add`. The
    /// function derives them. It is a pointer so that only a program with a product links it.
    Product(Form, fn(Form) -> Vec<KernelRef<Loop>>),
}

impl Core {
    #[inline]
    pub(crate) fn signature(&self) -> Option<&CoreSignature> {
        match self {
            Self::Elements => None,
            Self::SubArrays(signature) => Some(signature),
            Self::Product(form, _) => Some(form.signature()),
        }
    }
}

impl Spec {
    /// A ufunc that holds its own loops.
    pub fn new(name: impl Into<String>, nin: usize, nout: usize) -> Self {
        Self { name: name.into().into(), op: None, ..Self::for_op(Op::ONLY, nin, nout) }
    }

    /// A ufunc whose loops are those that backends register for `op`.
    pub const fn for_op(op: Op, nin: usize, nout: usize) -> Self {
        Self {
            name: Cow::Borrowed(op.name()),
            op: Some(op),
            nin,
            nout,
            identity: None,
            reorderable: false,
            widens: false,
            promotion: Promotion::Safe,
            core: Core::Elements,
            compute_dimensions: None,
        }
    }

    /// A generalised ufunc that holds its own loops, which must have this signature.
    pub fn generalized(name: impl Into<String>, signature: CoreSignature) -> Self {
        let (nin, nout) = (signature.nin(), signature.nout());
        Self { core: Core::SubArrays(signature), ..Self::new(name, nin, nout) }
    }

    /// A generalised ufunc whose loops are those with this signature that backends register for `op`.
    pub fn generalized_for_op(op: Op, signature: CoreSignature) -> Self {
        let (nin, nout) = (signature.nin(), signature.nout());
        Self { core: Core::SubArrays(signature), ..Self::for_op(op, nin, nout) }
    }

    /// Gives a generalised ufunc a rule for its core dimensions, as NumPy's `process_core_dims`.
    ///
    /// Each call runs `rule` once the operands have given their lengths. It sets those of the
    /// dimensions that only outputs have, and may refuse the others with an error. A raw loop must
    /// still be sound for any lengths, since it can be added to a ufunc that has no such rule.
    ///
    /// ```
    /// let convolve = strida_ufunc::Spec::generalized("convolve", "(m),(n)->(p)".parse()?)
    ///     .computed_dimensions(|lens| lens.set("p", (lens.get("m")? + lens.get("n")?).saturating_sub(1)));
    /// # Ok::<(), strida_dtype::Error>(())
    /// ```
    #[must_use]
    pub fn computed_dimensions(
        self,
        rule: impl Fn(&mut CoreLengths<'_>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self { compute_dimensions: Some(ComputeDimensions(Arc::new(rule))), ..self }
    }

    pub(crate) const fn for_product(op: Op, form: Form) -> Self {
        let mut spec = Self::for_op(op, 2, 1);
        // A constant function cannot drop the old value, which owns nothing.
        core::mem::forget(core::mem::replace(&mut spec.core, Core::Product(form, Form::loops)));
        spec
    }

    /// Sets the value that reductions start from. That also makes the ufunc
    /// [reorderable](Self::reorderable), as in NumPy.
    #[must_use]
    pub const fn identity(mut self, identity: Number) -> Self {
        self.identity = Some(identity);
        self.reorderable()
    }

    /// Allows a reduction over several axes at once.
    #[must_use]
    pub const fn reorderable(mut self) -> Self {
        self.reorderable = true;
        self
    }

    /// Makes reductions take bools and small integers to 64 bits, and add up half-size floats as
    /// float32.
    #[must_use]
    pub const fn widens(mut self) -> Self {
        self.widens = true;
        self
    }

    /// Sets the promotion rule.
    #[must_use]
    pub const fn promotion(mut self, promotion: Promotion) -> Self {
        self.promotion = promotion;
        self
    }
}
