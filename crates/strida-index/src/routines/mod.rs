//! NumPy's indexing routines, each a thin layer over terms and masks.

pub(crate) mod along_axis;
pub(crate) mod conditions;
pub(crate) mod coordinates;
mod cycle;
pub(crate) mod flat;
pub(crate) mod take;
