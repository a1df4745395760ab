//! The dtypes that NumPy has, written against the same traits and registry as anybody's.

mod numbers;
mod rules;

pub use numbers::{c64, c128, f16_from_f64, numeric_dtypes};

use crate::{Registry, Result};

pub(crate) fn register(registry: &Registry) -> Result<()> {
    rules::register(registry)
}
