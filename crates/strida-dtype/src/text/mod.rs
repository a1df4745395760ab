//! Numbers and strings to and from text, spelled as NumPy and Python spell them.
//!
//! These are for printers, file writers, and the [`format`](crate::Element::format) of a new dtype.
//!
//! ```
//! use strida_dtype::FloatInfo;
//! use strida_dtype::text::{FloatStyle, quoted};
//!
//! // The fewest digits that identify the value among those of its format.
//! let (mut style, x) = (FloatStyle::default(), f64::from(0.1_f32).into());
//! assert_eq!(style.positional(x, FloatInfo::SINGLE), "0.1");
//! style.precision = Some(9);
//! assert_eq!(style.scientific(x, FloatInfo::DOUBLE), "1.000000015e-01");
//! assert_eq!(quoted("it's"), r#""it's""#);
//! ```

mod decoded;
mod digits;
mod float;
mod literal;
mod natural;
mod number;
mod padded;

pub use decoded::Decoded;
pub use float::{FloatStyle, Trim, write_complex, write_float};
pub(crate) use literal::write_bytes_literal;
pub use literal::{quoted, write_literal};
pub(crate) use number::{parse_complex, parse_float, parse_integer};
pub use padded::{padded_order, unpadded};

/// The [`source`](std::error::Error::source) of a failed cast between bytes and Unicode.
#[derive(Clone, Copy, Debug)]
pub enum NotAscii {
    /// This byte could not become a character.
    Byte(u8),
    /// This code point could not become a byte.
    Code(u32),
}

impl core::fmt::Display for NotAscii {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        match self {
            Self::Byte(byte) => write!(f, "the byte {byte:#04x} is not ASCII"),
            Self::Code(code) => write!(f, "U+{code:04X} is not ASCII"),
        }
    }
}

impl core::error::Error for NotAscii {}
