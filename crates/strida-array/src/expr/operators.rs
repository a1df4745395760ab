//! Rust's operators on expressions. The left operand is an expression, an `f64` or an `i64`.

use core::ops;

use super::{Expr, IntoExpr};
use crate::operators::with_binary_operators;
use crate::ufuncs;

macro_rules! binary {
    ($trait:ident $method:ident $ufunc:ident $([$($generics:tt)*] $left:ty, $right:ty;)+) => {$(
        impl<'a, $($generics)*> ops::$trait<$right> for $left {
            type Output = Expr<'a>;

            fn $method(self, right: $right) -> Expr<'a> {
                Expr::apply(&ufuncs::$ufunc, (self, right))
            }
        }
    )+};
}

macro_rules! operators {
    ($($trait:ident $method:ident, $assign:ident $assign_method:ident => $ufunc:ident;)+) => {$(
        binary! {
            $trait $method $ufunc
            [R: IntoExpr<'a>] Expr<'a>, R;
            [R: IntoExpr<'a>] &Expr<'a>, R;
            [] f64, Expr<'a>;
            [] f64, &Expr<'a>;
            [] i64, Expr<'a>;
            [] i64, &Expr<'a>;
        }

        /// Extends the expression. No array is written.
        impl<'a, R: IntoExpr<'a>> ops::$assign<R> for Expr<'a> {
            fn $assign_method(&mut self, right: R) {
                *self = Expr::apply(&ufuncs::$ufunc, (&*self, right));
            }
        }
    )+};
}

with_binary_operators!(operators);

macro_rules! unary {
    ($($trait:ident $method:ident $ufunc:ident $operand:ty;)+) => {$(
        impl<'a> ops::$trait for $operand {
            type Output = Expr<'a>;

            fn $method(self) -> Expr<'a> {
                Expr::apply(&ufuncs::$ufunc, self)
            }
        }
    )+};
}

unary! {
    Neg neg NEGATIVE Expr<'a>;
    Neg neg NEGATIVE &Expr<'a>;
    Not not INVERT Expr<'a>;
    Not not INVERT &Expr<'a>;
}
