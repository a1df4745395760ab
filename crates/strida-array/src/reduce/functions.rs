//! The everyday reductions as functions, for anything [`ArrayLike`].

use crate::{Array, ArrayLike, ArrayRef, IntoAxes, Result, asarray};

macro_rules! functions {
    ($($(#[$doc:meta])* $name:ident($array:expr, $axes:expr) == $result:expr;)+) => {$(
        $(#[$doc])*
        #[doc = concat!("See [`ArrayRef::", stringify!($name), "`].\n\n```\n# use strida::prelude::*;")]
        #[doc = concat!(
            "assert_eq!(strida::", stringify!($name), "(", stringify!($array), ", ", stringify!($axes), ")?, ",
            stringify!($result), ");"
        )]
        #[doc = "# Ok::<(), strida::Error>(())\n```"]
        pub fn $name(array: impl ArrayLike, axes: impl IntoAxes) -> Result<Array> {
            ArrayRef::$name(&*asarray(&array)?, axes)
        }
    )+};
}

functions! {
    /// The sum.
    sum(array![[1, 2], [3, 4]], 0) == array![4, 6];
    /// The product.
    prod(array![[1, 2], [3, 4]], 1) == array![2, 12];
    /// The arithmetic mean.
    mean(array![[1, 2], [3, 4]], 1) == array![1.5, 3.5];
    /// The variance of the population.
    var(array![[1, 3], [2, 8]], 1) == array![1.0, 9.0];
    /// The standard deviation of the population.
    std(array![[1, 3], [2, 8]], 1) == array![1.0, 3.0];
    /// The smallest element.
    min(array![[1, 8], [2, 3]], 0) == array![1, 3];
    /// The largest element.
    max(array![[1, 8], [2, 3]], 0) == array![2, 8];
    /// The position of the smallest element.
    argmin(array![[1, 8], [2, 3]], 0) == array![0, 1];
    /// The position of the largest element.
    argmax(array![[1, 8], [2, 3]], 0) == array![1, 0];
    /// Whether any element is true.
    any(array![[0, 0], [0, 3]], 1) == array![false, true];
    /// Whether all elements are true.
    all(array![[1, 2], [0, 3]], 1) == array![true, false];
    /// The running sums.
    cumsum([1, 2, 3], 0) == array![1, 3, 6];
    /// The running products.
    cumprod([1, 2, 3], 0) == array![1, 2, 6];
}
