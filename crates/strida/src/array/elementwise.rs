//! Methods for what Python spells with operators and Rust cannot: comparisons, `abs` and `**`.

use crate::{Array, ArrayLike, ArrayRef, Result};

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
}

impl ArrayRef {
    /// NumPy's `abs(a)`.
    #[inline]
    pub fn abs(&self) -> Result<Array> {
        crate::absolute(self)
    }
}
