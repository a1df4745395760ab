//! Numbers and strings to and from text, spelled as NumPy and Python spell them.

mod digits;
mod float;
mod literal;
mod natural;
mod number;

pub use float::{FloatStyle, Trim, write_complex, write_float};
pub(crate) use literal::write_bytes_literal;
pub use literal::{quoted, write_literal};
pub(crate) use number::{parse_complex, parse_float, parse_integer};
