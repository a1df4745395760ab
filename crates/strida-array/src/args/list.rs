//! Lists of arrays.

use alloc::vec::Vec;

use strida_memory::try_collect;

use crate::{Arg, ArrayLike, Result};

pub trait Sealed {}

/// Several arrays: `[&a, &b]`, a slice or `Vec` of anything [`ArrayLike`], or a tuple of up to six,
/// which may mix arrays, views, slices and numbers.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a list of arrays",
    label = "not a list",
    note = "write `[&a, &b]`, or `(&a, b.t())` if their types differ"
)]
pub trait ArrayList: Sealed {
    /// The arrays with their types erased.
    ///
    /// ```
    /// use strida::{ArrayList, prelude::*};
    ///
    /// fn total_size(arrays: impl ArrayList) -> strida::Result<usize> {
    ///     arrays.to_list()?.iter().map(|arg| Ok(arg.to_array()?.size())).sum()
    /// }
    ///
    /// assert_eq!(total_size((array![[1, 2]], [0.5; 3], 7))?, 6);
    /// # Ok::<(), strida::Error>(())
    /// ```
    fn to_list(&self) -> Result<Vec<Arg<'_>>>;
}

macro_rules! sequences {
    ($([$($generics:tt)*] $ty:ty),+) => {$(
        impl<T: ArrayLike, $($generics)*> Sealed for $ty {}

        impl<T: ArrayLike, $($generics)*> ArrayList for $ty {
            fn to_list(&self) -> Result<Vec<Arg<'_>>> {
                try_collect(self.iter().map(T::to_arg))
            }
        }
    )+};
}

sequences!([] [T], [] Vec<T>, [const N: usize] [T; N]);

macro_rules! tuples {
    () => {};
    ($first:ident $($rest:ident)*) => {
        impl<$first: ArrayLike, $($rest: ArrayLike),*> Sealed for ($first, $($rest),*) {}

        impl<$first: ArrayLike, $($rest: ArrayLike),*> ArrayList for ($first, $($rest),*) {
            #[allow(non_snake_case)]
            fn to_list(&self) -> Result<Vec<Arg<'_>>> {
                let ($first, $($rest),*) = self;
                Ok(vec![$first.to_arg()?, $($rest.to_arg()?),*])
            }
        }

        tuples!($($rest)*);
    };
}

tuples!(A B C D E F);

impl<L: ArrayList + ?Sized> Sealed for &L {}

impl<L: ArrayList + ?Sized> ArrayList for &L {
    fn to_list(&self) -> Result<Vec<Arg<'_>>> {
        (**self).to_list()
    }
}
