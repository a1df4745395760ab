//! The dtypes that NumPy has, written against the same traits and registry as anybody's.

mod bfloat16;
mod long_double;
mod numbers;
mod raw;
mod record;
mod rules;
mod strings;
mod times;

use alloc::borrow::ToOwned;
use alloc::string::String;

pub use bfloat16::bf16_from_f64;
pub use long_double::{Extended, LongDouble, Soft, long_double_dtypes};
pub use numbers::{c64, c128, f16_from_f64, numeric_dtypes};
pub(crate) use record::comma;
pub use record::{RecordBuilder, struct_dtype, struct_field};

use crate::{Registry, Result};

pub(crate) fn register(registry: &Registry) -> Result<()> {
    rules::register(registry)?;
    bfloat16::register(registry)?;
    strings::register(registry)?;
    times::register(registry)?;
    raw::register(registry)?;
    record::register(registry)
}

/// The number in a type string such as `S10`. One that overflows is merely too large.
fn size_after(letter: char, text: &str) -> Option<usize> {
    let digits = text.strip_prefix(letter)?;
    let is_number = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
    is_number.then(|| digits.parse().unwrap_or(usize::MAX))
}

/// NumPy's name for a dtype of any size, such as `str96`.
fn name_with_bits(stem: &str, size: usize) -> String {
    if size == 0 { stem.to_owned() } else { format!("{stem}{}", size as u64 * 8) }
}
