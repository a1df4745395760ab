//! The loops and casts of the numeric dtypes.
//!
//! Each is a function of one element, named after its ufunc, in the module of its kind of dtype.
//! [`each`] turns those into loops, and the generated list says which dtypes they serve.

pub(crate) mod boolean;
pub(crate) mod cast;
pub(crate) mod complex;
mod contiguous;
pub(crate) mod each;
pub(crate) mod elementary;
pub(crate) mod entry;
pub(crate) mod float16;
pub(crate) mod fold;
pub(crate) mod integer;
pub(crate) mod mixed;
pub(crate) mod powers;
pub(crate) mod real;
mod reduce;
pub(crate) mod select;
mod via_float32;

use strida_dtype::Result;

use crate::generated::numeric::{CASTS, FOLDS, LOOPS};

pub(crate) fn register() -> Result<()> {
    LOOPS.iter().try_for_each(entry::Entry::register_loop)?;
    CASTS.iter().try_for_each(entry::Entry::register_cast)?;
    FOLDS.iter().try_for_each(fold::Fold::register)?;
    reduce::register()
}
