//! Exact comparisons between int64 and uint64.

use super::each::Bool;

macro_rules! comparisons {
    ($($name:ident $operator:tt),+) => {$(
        #[inline]
        pub(crate) fn $name<A: Into<i128>, B: Into<i128>>(a: A, b: B) -> Bool {
            Bool::new(a.into() $operator b.into())
        }
    )+};
}

comparisons!(equal ==, not_equal !=, less <, less_equal <=, greater >, greater_equal >=);
