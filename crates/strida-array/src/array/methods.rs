//! Functions in the form of methods. Those of the elementwise ufuncs are generated.

use alloc::vec::Vec;

use crate::{Array, ArrayLike, ArrayRef, AxisInt, Bound, Index, IntoAxes, Result};

impl ArrayRef {
    /// The function [`where`](crate::where), with this array as the condition.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = array![1, 5, 9];
    /// assert_eq!((a.greater(2)? & a.less(9)?).r#where(&a, 0)?, array![0, 5, 0]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    #[inline]
    pub fn r#where(&self, x: impl ArrayLike, y: impl ArrayLike) -> Result<Array> {
        crate::r#where(self, x, y)
    }
}

macro_rules! same_name {
    ($($name:ident $(<$life:lifetime>)? ($($arg:ident: $ty:ty),*) -> $result:ty;)+) => {
        impl ArrayRef {$(
            #[doc = concat!("As the function [`", stringify!($name), "`](crate::", stringify!($name), ").")]
            #[inline]
            pub fn $name $(<$life>)? (&self, $($arg: $ty),*) -> Result<$result> {
                crate::$name(self, $($arg),*)
            }
        )+}
    };
}

same_name! {
    argsort(axis: impl IntoAxes) -> Array;
    clip(low: impl Bound, high: impl Bound) -> Array;
    count_nonzero(axes: impl IntoAxes) -> Array;
    dot(other: impl ArrayLike) -> Array;
    matmul(other: impl ArrayLike) -> Array;
    nonzero() -> Vec<Array>;
    repeat(counts: impl ArrayLike, axis: impl IntoAxes) -> Array;
    round(decimals: impl AxisInt) -> Array;
    take<'i>(indices: impl Into<Index<'i>>, axis: impl IntoAxes) -> Array;
    trace() -> Array;
}
