//! Arithmetic on ranks, which stable Rust cannot do on constants. It is tabled up to six axes.
//!
//! Where a table has no entry, a call of a method finds the untyped one of that name.

use crate::{Array, Element, Result, TypedArray};

#[derive(Debug)]
pub enum Rank<const N: usize> {}

pub trait OneMoreThan<const M: usize> {}

/// A typed array whose rank is not named.
pub trait Outcome: Sized {
    fn from_array(array: Array) -> Result<Self>;

    /// # Safety
    /// `array` keeps the promise of this type.
    unsafe fn from_checked(array: Array) -> Self;
}

impl<T: Element, const N: usize> Outcome for TypedArray<T, N> {
    fn from_array(array: Array) -> Result<Self> {
        array.into_typed()
    }

    #[inline(always)]
    unsafe fn from_checked(array: Array) -> Self {
        // SAFETY: the caller's promise.
        unsafe { Self::new(array) }
    }
}

/// The rank that two broadcast to: the larger.
#[diagnostic::on_unimplemented(
    message = "these typed arrays have different ranks, which must then be known and at most 6",
    note = "an untyped operand may have any rank: call `untyped()` on one"
)]
pub trait BroadcastWith<const M: usize> {
    type Array<T: Element>: Outcome;
}

impl<const N: usize> BroadcastWith<N> for Rank<N> {
    type Array<T: Element> = TypedArray<T, N>;
}

macro_rules! ranks {
    ($last:literal) => {};
    ($rank:literal $next:literal $($lower:literal)*) => {
        impl OneMoreThan<$next> for Rank<$rank> {}
        ranks!(@broadcast $rank: $next $($lower)*);
        ranks!($next $($lower)*);
    };
    (@broadcast $rank:literal: $($lower:literal)+) => {$(
        impl BroadcastWith<$lower> for Rank<$rank> {
            type Array<T: Element> = TypedArray<T, $rank>;
        }

        impl BroadcastWith<$rank> for Rank<$lower> {
            type Array<T: Element> = TypedArray<T, $rank>;
        }
    )+};
}

ranks!(6 5 4 3 2 1 0);

/// The result of a product of vectors and matrices.
pub trait ProductWith<const M: usize> {
    type Product<T: Element>;

    fn product<T: Element>(array: Array) -> Result<Self::Product<T>>;
}

macro_rules! products {
    ($($left:literal $right:literal => $product:ty, |$array:ident| $convert:expr;)+) => {$(
        impl ProductWith<$right> for Rank<$left> {
            type Product<T: Element> = $product;

            fn product<T: Element>($array: Array) -> Result<$product> {
                $convert
            }
        }
    )+};
}

products! {
    1 1 => T, |array| array.item();
    1 2 => TypedArray<T, 1>, |array| array.into_typed();
    2 1 => TypedArray<T, 1>, |array| array.into_typed();
    2 2 => TypedArray<T, 2>, |array| array.into_typed();
}
