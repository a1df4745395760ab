//! The reductions of this crate as methods.

use strida_array::{Array, ArrayLike, ArrayRef, IntoAxes, Result};

macro_rules! reductions {
    ($($name:ident($($arg:ident),*)),+) => {
        /// The reductions that are routines, as methods of every array. `strida::prelude` has this trait.
        ///
        /// ```
        /// # use strida::prelude::*;
        /// let a = array![[1, 9, 4], [7, 2, 3]];
        /// assert_eq!((a.ptp(1)?, a.median(1)?), (array![8, 5], array![4, 3]));
        /// # Ok::<(), strida::Error>(())
        /// ```
        pub trait Reductions: AsRef<ArrayRef> {$(
            #[doc = concat!("As the function [`", stringify!($name), "`](crate::", stringify!($name), ").")]
            fn $name(&self, $($arg: impl ArrayLike,)* axes: impl IntoAxes) -> Result<Array> {
                crate::$name(self.as_ref(), $($arg,)* axes)
            }
        )+}
    };
}

reductions!(
    average(weights),
    median(),
    percentile(q),
    ptp(),
    quantile(q),
    nanargmax(),
    nanargmin(),
    nancumprod(),
    nancumsum(),
    nanmax(),
    nanmean(),
    nanmedian(),
    nanmin(),
    nanpercentile(q),
    nanprod(),
    nanquantile(q),
    nanstd(),
    nansum(),
    nanvar()
);

impl Reductions for ArrayRef {}
