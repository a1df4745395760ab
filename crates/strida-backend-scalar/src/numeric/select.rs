//! `where`, which only moves bytes.

use core::hint::select_unpredictable;

use bytemuck::Pod;

use super::each::Bool;

/// `T` is any plain type of the elements' size.
#[inline]
pub(crate) fn select<T: Pod>(condition: Bool, yes: T, no: T) -> T {
    select_unpredictable(condition.get(), yes, no)
}

#[inline]
pub(crate) fn select_bool(condition: Bool, yes: Bool, no: Bool) -> Bool {
    Bool::new(select(condition, yes, no).get())
}
