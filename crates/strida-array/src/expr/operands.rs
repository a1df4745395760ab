//! Whatever can be an operand of an expression.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::{Expr, Operation};
use crate::ArrayLike;

pub trait Sealed {}
impl<T: ArrayLike> Sealed for T {}
impl Sealed for Expr<'_> {}
impl Sealed for &Expr<'_> {}

/// An [`Expr`], a reference to one, or anything [`ArrayLike`].
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be an operand of an expression",
    note = "an operand is an `Expr`, an array or a number; a `Result` needs a `?`"
)]
pub trait IntoExpr<'a>: Sealed {
    /// The expression.
    fn into_expr(self) -> Expr<'a>;
}

impl<'a, T: ArrayLike + 'a> IntoExpr<'a> for T {
    fn into_expr(self) -> Expr<'a> {
        Expr::of(Operation::Leaf(Box::new(self)), Vec::new())
    }
}

impl<'a, 'b: 'a> IntoExpr<'a> for Expr<'b> {
    fn into_expr(self) -> Expr<'a> {
        self
    }
}

impl<'a, 'b: 'a> IntoExpr<'a> for &Expr<'b> {
    fn into_expr(self) -> Expr<'a> {
        self.clone()
    }
}

pub trait SealedInputs {}

/// The inputs of [`Expr::apply`]: one [`IntoExpr`], a tuple of them, or a `Vec` of [`Expr`]s.
pub trait ExprInputs<'a>: SealedInputs {
    /// An expression for each input.
    fn into_exprs(self) -> Vec<Expr<'a>>;
}

impl<T: Sealed> SealedInputs for T {}

impl<'a, T: IntoExpr<'a>> ExprInputs<'a> for T {
    fn into_exprs(self) -> Vec<Expr<'a>> {
        vec![self.into_expr()]
    }
}

impl SealedInputs for Vec<Expr<'_>> {}

impl<'a> ExprInputs<'a> for Vec<Expr<'a>> {
    fn into_exprs(self) -> Self {
        self
    }
}

macro_rules! tuple {
    ($($ty:ident $index:tt),+) => {
        impl<$($ty: Sealed),+> SealedInputs for ($($ty,)+) {}

        impl<'a, $($ty: IntoExpr<'a>),+> ExprInputs<'a> for ($($ty,)+) {
            fn into_exprs(self) -> Vec<Expr<'a>> {
                vec![$(self.$index.into_expr()),+]
            }
        }
    };
}

tuple!(A 0);
tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);
