//! Rust's operators, as ufuncs.
//!
//! They mean what they do in NumPy: `/` gives floats and `%` has the sign of the divisor. They
//! panic where the function of the same name returns an error. An owned operand's buffer is reused
//! if the result fits it.
//!
//! Each operator has one impl per left operand, generic over the right, and only `f64` and `i64`
//! may stand on the left: with an impl per number type, literals could not be inferred.

use core::ops;

use crate::{Array, ArrayLike, ArrayRef, CowArray, Result, View, ViewMut, ufuncs};

#[inline]
#[track_caller]
pub(crate) fn unwrap<T>(result: Result<T>) -> T {
    match result {
        Ok(value) => value,
        Err(error) => panic!("{error}"),
    }
}

/// Calls `$each!` with every array type that an operator takes.
macro_rules! for_each_operand {
    ($each:ident! $($args:tt)*) => {
        for_each_operand!(@types $each ($($args)*)
            Array, &Array, &ArrayRef, &mut ArrayRef, View<'_>, &View<'_>, ViewMut<'_>, &ViewMut<'_>,
            CowArray<'_>, &CowArray<'_>, $crate::ArcArray, &$crate::ArcArray
        );
    };
    (@types $each:ident $args:tt $($ty:ty),+) => {$($each!($args $ty);)+};
}

macro_rules! binary {
    (($trait:ident $method:ident $ufunc:ident) $array:ty) => {
        impl<R: ArrayLike> ops::$trait<R> for $array {
            type Output = Array;

            #[inline]
            #[track_caller]
            fn $method(self, right: R) -> Array {
                unwrap(ufuncs::$ufunc.apply_binary(self, right))
            }
        }

        binary!(@number $trait $method $ufunc $array, f64, i64);
    };
    (@number $trait:ident $method:ident $ufunc:ident $array:ty, $($number:ty),+) => {$(
        impl ops::$trait<$array> for $number {
            type Output = Array;

            #[inline]
            #[track_caller]
            fn $method(self, right: $array) -> Array {
                unwrap(ufuncs::$ufunc.apply_binary(self, right))
            }
        }
    )+};
}

macro_rules! unary {
    (($trait:ident $method:ident $ufunc:ident) $array:ty) => {
        impl ops::$trait for $array {
            type Output = Array;

            #[inline]
            #[track_caller]
            fn $method(self) -> Array {
                unwrap(ufuncs::$ufunc.apply_unary(self))
            }
        }
    };
}

macro_rules! in_place {
    ($trait:ident $method:ident $ufunc:ident $($array:ty),+) => {$(
        impl<R: ArrayLike> ops::$trait<R> for $array {
            #[inline]
            #[track_caller]
            fn $method(&mut self, right: R) {
                unwrap(ufuncs::$ufunc.update(self, right));
            }
        }
    )+};
}

macro_rules! operators {
    ($($trait:ident $method:ident, $assign:ident $assign_method:ident => $ufunc:ident;)+) => {$(
        for_each_operand!(binary! $trait $method $ufunc);
        in_place!($assign $assign_method $ufunc ArrayRef, Array, ViewMut<'_>);
    )+};
}

/// Calls `$each!` with the traits of every binary operator, and its ufunc.
macro_rules! with_binary_operators {
    ($each:ident) => {
        $each! {
            Add add, AddAssign add_assign => ADD;
            Sub sub, SubAssign sub_assign => SUBTRACT;
            Mul mul, MulAssign mul_assign => MULTIPLY;
            Div div, DivAssign div_assign => DIVIDE;
            Rem rem, RemAssign rem_assign => REMAINDER;
            BitAnd bitand, BitAndAssign bitand_assign => BITWISE_AND;
            BitOr bitor, BitOrAssign bitor_assign => BITWISE_OR;
            BitXor bitxor, BitXorAssign bitxor_assign => BITWISE_XOR;
            Shl shl, ShlAssign shl_assign => LEFT_SHIFT;
            Shr shr, ShrAssign shr_assign => RIGHT_SHIFT;
        }
    };
}

pub(crate) use with_binary_operators;

with_binary_operators!(operators);

for_each_operand!(unary! Neg neg NEGATIVE);
for_each_operand!(unary! Not not INVERT);
