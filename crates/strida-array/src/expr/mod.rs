//! Fused expressions: many elementwise operations in one pass, with no temporaries.
//!
//! ```
//! use strida::prelude::*;
//!
//! let (a, b) = (array![3.0, 5.0], array![4.0, 12.0]);
//! let length = (a.lazy() * &a + b.lazy() * &b).sqrt();
//! assert_eq!(length.eval()?.to_vec::<f64>()?, [5.0, 13.0]);
//! assert_eq!(length.sum(..)?.item::<f64>()?, 18.0);
//! # Ok::<(), strida::Error>(())
//! ```

mod evaluate;
mod operands;
mod operators;

use alloc::boxed::Box;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

pub use operands::{ExprInputs, IntoExpr};
pub use strida_expr::{ExplainedInput, ExplainedPass, ExplainedStep, Explanation, Location};

use crate::{Arg, ArrayLike, ArrayRef, DType, IntoDType, Result, Ufunc};

/// Elementwise operations that have not run yet. Start one with [`ArrayRef::lazy`].
///
/// It has every operator, and a method for every built-in ufunc. Those never fail: bad shapes and
/// dtypes are reported when it is [evaluated](Self::eval). The result has the dtype, the memory
/// order and the very bits that the same calls would give one at a time.
///
/// A clone is cheap. A part that occurs twice, as a clone or written out again, is computed once.
#[derive(Clone)]
#[must_use = "an expression does nothing until it is evaluated"]
pub struct Expr<'a>(Arc<Node<'a>>);

struct Node<'a> {
    operation: Operation<'a>,
    inputs: Vec<Expr<'a>>,
}

enum Operation<'a> {
    Leaf(Box<dyn ArrayLike + 'a>),
    /// One output of a call or, with `None`, its only one.
    Call(Ufunc, Option<usize>),
    Cast(Result<DType>),
    Where,
    Clip,
}

/// Takes the tree apart in a loop, since recursion would overflow the stack on a deep one.
impl Drop for Node<'_> {
    fn drop(&mut self) {
        while let Some(Expr(input)) = self.inputs.pop() {
            if let Some(mut last) = Arc::into_inner(input) {
                self.inputs.append(&mut last.inputs);
            }
        }
    }
}

impl ArrayRef {
    /// This array as the start of a fused [`Expr`].
    pub fn lazy(&self) -> Expr<'_> {
        Expr::new(self)
    }
}

impl<'a> crate::View<'a> {
    /// As [`ArrayRef::lazy`], borrowing the memory and not this view.
    pub fn lazy(&self) -> Expr<'a> {
        Expr::new(self.clone())
    }
}

impl<'a> Expr<'a> {
    /// An array or a bare number as an expression. An owned array is moved into it.
    pub fn new(value: impl IntoExpr<'a>) -> Self {
        value.into_expr()
    }

    fn of(operation: Operation<'a>, mut inputs: Vec<Self>) -> Self {
        // As in the eager calls, numbers have their own dtypes if no array is among the values.
        let values = match operation {
            Operation::Where => &mut inputs[1..],
            Operation::Clip => &mut inputs[..1],
            _ => &mut inputs[..],
        };
        if values.iter().all(|value| value.number().is_some()) {
            values.iter_mut().for_each(|value| *value = value.typed());
        }
        Self(Arc::new(Node { operation, inputs }))
    }

    fn number(&self) -> Option<Arg<'static>> {
        let Operation::Leaf(leaf) = &self.0.operation else { return None };
        leaf.to_arg().ok()?.detached_number()
    }

    /// This expression, with a typed number turned into a 0-d array of its own dtype.
    fn typed(&self) -> Self {
        self.number().and_then(|number| number.typed().ok()).map_or_else(|| self.clone(), Self::new)
    }

    /// A call of any ufunc with one output, on one input or a tuple of them. Its loops must be pure
    /// functions: how often they run, and in what order, is not specified.
    ///
    /// ```
    /// use strida::prelude::*;
    ///
    /// let midpoint = strida::Ufunc::binary("midpoint", f64::midpoint);
    /// let a = array![1, 3];
    /// let halfway = Expr::apply(&midpoint, (a.lazy() * 10, &a));
    /// assert_eq!(halfway.eval()?.to_vec::<f64>()?, [5.5, 16.5]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn apply(ufunc: &Ufunc, inputs: impl ExprInputs<'a>) -> Self {
        Self::of(Operation::Call(ufunc.clone(), None), inputs.into_exprs())
    }

    /// As [`apply`](Self::apply), with an expression for each output of the ufunc.
    pub fn apply_many(ufunc: &Ufunc, inputs: impl ExprInputs<'a>) -> Vec<Self> {
        let inputs = inputs.into_exprs();
        (0..ufunc.nout()).map(|index| Self::output(ufunc, index, &inputs)).collect()
    }

    pub(crate) fn apply_pair(ufunc: &Ufunc, inputs: impl ExprInputs<'a>) -> (Self, Self) {
        let inputs = inputs.into_exprs();
        (Self::output(ufunc, 0, &inputs), Self::output(ufunc, 1, &inputs))
    }

    fn output(ufunc: &Ufunc, index: usize, inputs: &[Self]) -> Self {
        Self::of(Operation::Call(ufunc.clone(), Some(index)), inputs.to_vec())
    }

    /// `x` where this is true, and `y` elsewhere. Both are computed everywhere, as in NumPy.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = array![-2.0, 3.0];
    /// let leaky = a.lazy().greater(0).r#where(&a, a.lazy() * 0.5);
    /// assert_eq!(leaky.eval()?.to_vec::<f64>()?, [-1.0, 3.0]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    #[doc(alias = "select")]
    pub fn r#where(&self, x: impl IntoExpr<'a>, y: impl IntoExpr<'a>) -> Self {
        Self::of(Operation::Where, (self, x, y).into_exprs())
    }

    /// The elements limited to a range, as [`clip`](crate::clip).
    pub fn clip(&self, low: impl IntoExpr<'a>, high: impl IntoExpr<'a>) -> Self {
        Self::of(Operation::Clip, (self, low, high).into_exprs())
    }

    /// The elements cast to `dtype`, as [`ArrayRef::astype`].
    ///
    /// The dtype must state any parameter that would otherwise be inferred from the elements, such
    /// as the unit of datetimes that are read from text.
    pub fn astype(&self, dtype: impl IntoDType) -> Self {
        Self::of(Operation::Cast(dtype.into_dtype()), vec![self.clone()])
    }
}

/// Names the last operation only. [`explain`](Self::explain) shows them all.
impl fmt::Debug for Expr<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match &self.0.operation {
            Operation::Leaf(_) => "array",
            Operation::Call(ufunc, _) => ufunc.name(),
            Operation::Cast(_) => "astype",
            Operation::Where => "where",
            Operation::Clip => "clip",
        };
        write!(f, "Expr({name})")
    }
}
