//! Lists of integers: shapes, axes and positions.

use strida_dtype::ensure;
use strida_layout::{Dims, Shape, infer_shape};

use crate::array::try_collect;
use crate::{AxisInt, Result};

pub trait Sealed {}

/// One integer or several: `3`, `[2, 3]`, `(n, -1)`, `a.shape()`, a `Vec`, or `()` for none.
///
/// The integers may be `i32`, `i64`, `isize` or `usize`, and a tuple may mix them.
pub trait Integers: Sealed {
    #[doc(hidden)]
    fn signed(&self) -> Dims<isize>;

    /// As a list that may be long.
    #[doc(hidden)]
    fn listed(&self) -> Result<Vec<isize>>;

    /// As a shape.
    #[doc(hidden)]
    fn shape(&self) -> Result<Shape> {
        as_shape(&self.signed())
    }

    /// As a shape for `size` elements, in which one length may be -1.
    #[doc(hidden)]
    fn shape_for(&self, size: usize) -> Result<Shape> {
        Ok(infer_shape(&self.signed(), size)?)
    }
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
        impl<$($generics)*> Sealed for $ty {}

        impl<$($generics)*> Integers for $ty {
            #[inline]
            fn signed(&self) -> Dims<isize> {
                let $this = self;
                $values.into_iter().collect()
            }

            fn listed(&self) -> Result<Vec<isize>> {
                let $this = self;
                try_collect($values.into_iter().map(Ok))
            }
        }
    )+};
}

impl<T: Integers + ?Sized> Sealed for &T {}

impl<T: Integers + ?Sized> Integers for &T {
    #[inline]
    fn signed(&self) -> Dims<isize> {
        (**self).signed()
    }

    fn listed(&self) -> Result<Vec<isize>> {
        (**self).listed()
    }
}

integers! {
    [] i32 => |n| [n.to_isize()];
    [] i64 => |n| [n.to_isize()];
    [] isize => |n| [n.to_isize()];
    [] usize => |n| [n.to_isize()];
    [I: AxisInt] [I] => |all| all.iter().map(|n| n.to_isize());
    [I: AxisInt, const N: usize] [I; N] => |all| all.map(I::to_isize);
    [I: AxisInt] Vec<I> => |all| all.iter().map(|n| n.to_isize());
    [] () => |()| [0; 0];
    [A: AxisInt] (A,) => |(a,)| [a.to_isize()];
    [A: AxisInt, B: AxisInt] (A, B) => |(a, b)| [a.to_isize(), b.to_isize()];
    [A: AxisInt, B: AxisInt, C: AxisInt] (A, B, C) => |(a, b, c)| [a.to_isize(), b.to_isize(), c.to_isize()];
    [A: AxisInt, B: AxisInt, C: AxisInt, D: AxisInt] (A, B, C, D)
        => |(a, b, c, d)| [a.to_isize(), b.to_isize(), c.to_isize(), d.to_isize()];
}
