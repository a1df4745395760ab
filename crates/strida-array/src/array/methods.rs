//! Functions in the form of methods: those that Python spells with an operator and Rust cannot, and
//! those that are methods in NumPy too.

use crate::{Array, ArrayLike, ArrayRef, AxisInt, Bound, Index, IntoAxes, Result};

macro_rules! binary_methods {
    ($($(#[$doc:meta])* $name:ident => $function:ident;)+) => {
        impl ArrayRef {$(
            $(#[$doc])*
            #[inline]
            pub fn $name(&self, other: impl ArrayLike) -> Result<Array> {
                crate::$function(self, other)
            }
        )+}
    };
}

binary_methods! {
    /// NumPy's `a == b`.
    equal => equal;
    /// NumPy's `a != b`.
    not_equal => not_equal;
    /// NumPy's `a < b`.
    ///
    /// ```
    /// # use strida::prelude::*;
    /// let a = array![1, 5, 9];
    /// assert_eq!((a.greater(2)? & a.less(9)?).to_vec::<bool>()?, [false, true, false]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    less => less;
    /// NumPy's `a <= b`.
    less_equal => less_equal;
    /// NumPy's `a > b`.
    greater => greater;
    /// NumPy's `a >= b`.
    greater_equal => greater_equal;
    /// NumPy's `a ** b`.
    pow => power;
    /// NumPy's `a @ b`. See [`matmul`](crate::matmul).
    matmul => matmul;
    /// As the function [`dot`](crate::dot).
    dot => dot;
}

impl ArrayRef {
    /// NumPy's `abs(a)`.
    #[inline]
    pub fn abs(&self) -> Result<Array> {
        crate::absolute(self)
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
    conjugate() -> Array;
    nonzero() -> Vec<Array>;
    repeat(counts: impl ArrayLike, axis: impl IntoAxes) -> Array;
    round(decimals: impl AxisInt) -> Array;
    take<'i>(indices: impl Into<Index<'i>>, axis: impl IntoAxes) -> Array;
    trace() -> Array;
}
