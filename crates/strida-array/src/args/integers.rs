//! Lists of integers: shapes, axes and positions.

use alloc::vec::Vec;

use strida_dtype::ensure;
use strida_layout::{Dims, Shape, infer_shape};
use strida_memory::try_collect;

use crate::{AxisInt, Result};

pub trait Sealed {
    /// The integers, stored inline if they are few.
    fn signed(&self) -> Dims<isize>;
}

/// One integer or several: `3`, `[2, 3]`, `(n, -1)`, `a.shape()`, a `Vec`, or `()` for none.
///
/// The integers may be `i32`, `i64`, `isize` or `usize`, and a tuple of up to twelve may mix them. The
/// methods are how your own function reads them:
///
/// ```
/// use strida::{Integers, prelude::*};
///
/// fn checkerboard(shape: impl Integers) -> strida::Result<Array> {
///     Array::from_fn(shape.to_shape()?, |at| at.iter().sum::<usize>() % 2 == 1)
/// }
///
/// assert_eq!(checkerboard((2, 2))?, array![[false, true], [true, false]]);
/// assert!(checkerboard(-1).is_err());
/// assert_eq!(*(2, -1).to_shape_for(6)?, [2, 3]);
/// assert_eq!([1, -2].to_isizes()?, [1, -2]);
/// # Ok::<(), strida::Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a shape or a list of integers",
    label = "not integers",
    note = "write `3`, `[2, 3]` or `(n, -1)`, with `i32`, `i64`, `isize` or `usize`"
)]
pub trait Integers: Sealed {
    /// The nearest `isize` to each integer. It is an error if there is no memory for so many.
    fn to_isizes(&self) -> Result<Vec<isize>>;

    /// As [`to_isizes`](Self::to_isizes), but exact, for integers that are not positions or lengths.
    fn to_i128s(&self) -> Result<Vec<i128>>;

    /// The integers as a shape. A negative one is an error.
    fn to_shape(&self) -> Result<Shape> {
        as_shape(&self.signed())
    }

    /// The integers as a shape for `size` elements, in which one length may be -1.
    fn to_shape_for(&self, size: usize) -> Result<Shape> {
        Ok(infer_shape(&self.signed(), size)?)
    }
}

#[inline]
fn nearest(exact: i128) -> isize {
    exact.clamp(isize::MIN as i128, isize::MAX as i128) as isize
}

fn as_shape(lengths: &[isize]) -> Result<Shape> {
    ensure!(
        lengths.iter().all(|&len| len >= 0),
        Value,
        "negative dimensions are not allowed, as in {lengths:?}"
    );
    Ok(lengths.iter().map(|&len| len as usize).collect())
}

macro_rules! integers {
    ($([$($generics:tt)*] $ty:ty => |$this:pat_param| $values:expr;)+) => {$(
        impl<$($generics)*> Sealed for $ty {
            #[inline]
            fn signed(&self) -> Dims<isize> {
                let $this = self;
                $values.into_iter().map(nearest).collect()
            }
        }

        impl<$($generics)*> Integers for $ty {
            fn to_isizes(&self) -> Result<Vec<isize>> {
                let $this = self;
                try_collect($values.into_iter().map(nearest).map(Ok))
            }

            fn to_i128s(&self) -> Result<Vec<i128>> {
                let $this = self;
                try_collect($values.into_iter().map(Ok))
            }
        }
    )+};
}

impl<T: Integers + ?Sized> Sealed for &T {
    #[inline]
    fn signed(&self) -> Dims<isize> {
        (**self).signed()
    }
}

impl<T: Integers + ?Sized> Integers for &T {
    fn to_isizes(&self) -> Result<Vec<isize>> {
        (**self).to_isizes()
    }

    fn to_i128s(&self) -> Result<Vec<i128>> {
        (**self).to_i128s()
    }
}

integers! {
    [] i32 => |n| [n.to_i128()];
    [] i64 => |n| [n.to_i128()];
    [] isize => |n| [n.to_i128()];
    [] usize => |n| [n.to_i128()];
    [I: AxisInt] [I] => |all| all.iter().map(|n| n.to_i128());
    [I: AxisInt, const N: usize] [I; N] => |all| all.map(I::to_i128);
    [I: AxisInt] Vec<I> => |all| all.iter().map(|n| n.to_i128());
    [] Shape => |all| all.iter().map(|n| n.to_i128());
    [] () => |()| [0; 0];
}

macro_rules! tuples {
    () => {};
    ($ty:ident $value:ident $($types:ident $values:ident)*) => {
        integers! {
            [$ty: AxisInt, $($types: AxisInt),*] ($ty, $($types),*)
                => |($value, $($values),*)| [$value.to_i128(), $($values.to_i128()),*];
        }

        tuples!($($types $values)*);
    };
}

tuples!(A a B b C c D d E e F f G g H h I i J j K k L l);
