//! Functions of bools.

use super::each::{Bool, functions};

functions! {
    on Bool;
    logical_and(a, b) -> Bool = Bool::new(a.get() & b.get());
    logical_or(a, b) -> Bool = Bool::new(a.get() | b.get());
    logical_xor(a, b) -> Bool = Bool::new(a.get() ^ b.get());
    logical_not(a) -> Bool = Bool::new(!a.get());
    absolute(a) -> Bool = Bool::new(a.get());
    equal(a, b) -> Bool = Bool::new(a.get() == b.get());
    less(a, b) -> Bool = Bool::new(!a.get() & b.get());
    less_equal(a, b) -> Bool = Bool::new(!a.get() | b.get());
    greater(a, b) -> Bool = less(b, a);
    greater_equal(a, b) -> Bool = less_equal(b, a);
    clip(x, low, high) -> Bool = logical_and(logical_or(x, low), high);
    isnan(_a) -> Bool = Bool::new(false);
    isfinite(_a) -> Bool = Bool::new(true);
}

pub(crate) use {absolute as ceil, absolute as floor, absolute as trunc};
pub(crate) use {isnan as isinf, logical_not as invert};
pub(crate) use {logical_and as bitwise_and, logical_and as multiply};
pub(crate) use {logical_and as fmin, logical_and as minimum};
pub(crate) use {logical_or as add, logical_or as bitwise_or};
pub(crate) use {logical_or as fmax, logical_or as maximum};
pub(crate) use {logical_xor as bitwise_xor, logical_xor as not_equal};
