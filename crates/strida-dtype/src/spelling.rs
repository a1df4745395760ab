//! Dtypes to and from text.

use alloc::string::String;
use core::fmt;
use core::str::FromStr;

use crate::builtin::comma;
use crate::{ByteOrder, DType, Error, Kind, Result, err, registry};

impl DType {
    /// NumPy's type string, such as `<f8` or `|b1`. A dtype that NumPy lacks gives raw bytes, `|V4`.
    pub fn type_str(&self) -> String {
        let Some(code) = self.behaviour().type_code() else {
            return format!("|V{}", self.itemsize());
        };
        format!("{}{code}", self.order_mark())
    }

    fn order_mark(&self) -> char {
        match self.byte_order() {
            Some(ByteOrder::Little) => '<',
            Some(ByteOrder::Big) => '>',
            None => '|',
        }
    }
}

/// As NumPy's `str`: the name if the byte order is native, and otherwise the type string.
impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let behaviour = self.behaviour();
        let sized = matches!(self.kind(), Kind::Bytes | Kind::Unicode | Kind::Void);
        f.pad(&behaviour.spelling(self).unwrap_or_else(|| match behaviour.type_code() {
            Some(_) if sized || self.is_swapped() => self.type_str(),
            None if self.is_swapped() => format!("{}{}", self.order_mark(), self.name()),
            _ => self.name(),
        }))
    }
}

/// Who wrote a dtype's text. NumPy counts bytes and Rust counts bits, so the two disagree on `i8`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Dialect {
    NumPy,
    Rust,
}

/// Rust's names for numbers, where NumPy gives the same text no meaning.
const RUST_NAMES: [(&str, &str); 11] = [
    ("i16", "int16"),
    ("i32", "int32"),
    ("i64", "int64"),
    ("u16", "uint16"),
    ("u32", "uint32"),
    ("u64", "uint64"),
    ("f32", "float32"),
    ("f64", "float64"),
    ("c64", "complex64"),
    ("c128", "complex128"),
    ("bf16", "bfloat16"),
];

/// The texts that both use, with what each means to Rust and to NumPy.
const AMBIGUOUS: [(&str, &str, &str); 3] =
    [("i8", "int8", "int64"), ("u8", "uint8", "uint64"), ("f16", "float16", "longdouble")];

/// Reads NumPy's names (`float64`), type strings (`>i4`) and letters (`d`), Rust's names (`f32`),
/// and registered names.
///
/// `i8`, `u8` and `f16` count bits in Rust and bytes in NumPy, so they are refused unless a
/// byte-order mark, as in `<i8`, shows that they are NumPy's.
impl FromStr for DType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        parse(text, Dialect::Rust, false)
    }
}

impl DType {
    /// Reads a dtype as NumPy does, for text that comes from a file or from Python.
    ///
    /// ```
    /// use strida_dtype::DType;
    ///
    /// assert_eq!(DType::parse_numpy("u8")?, DType::of::<u64>());
    /// assert!("u8".parse::<DType>().is_err());
    /// # Ok::<(), strida_dtype::Error>(())
    /// ```
    pub fn parse_numpy(text: &str) -> Result<Self> {
        parse(text, Dialect::NumPy, false)
    }

    /// Reads a dtype as `parse` does, but gives the record of a comma string a C compiler's padding.
    pub fn parse_aligned(text: &str) -> Result<Self> {
        parse(text, Dialect::Rust, true)
    }

    /// As [`parse_numpy`](Self::parse_numpy), with the padding of [`parse_aligned`](Self::parse_aligned).
    pub fn parse_numpy_aligned(text: &str) -> Result<Self> {
        parse(text, Dialect::NumPy, true)
    }
}

pub(crate) fn parse(text: &str, dialect: Dialect, aligned: bool) -> Result<DType> {
    // In a list such as `>i4,f8`, a leading mark belongs to the first entry alone.
    let (order, rest) = match text.split_at_checked(1).filter(|_| !text.contains(',')) {
        Some(("<", rest)) => (Some(ByteOrder::Little), rest),
        Some((">", rest)) => (Some(ByteOrder::Big), rest),
        Some(("=" | "|", rest)) => (None, rest),
        _ => (None, text),
    };
    let is_rust = dialect == Dialect::Rust;
    if let Some((_, bits, bytes)) = AMBIGUOUS.iter().find(|(code, ..)| is_rust && *code == text) {
        return Err(err!(
            DType,
            "data type '{text}' is ambiguous; write '{bits}' for Rust's {text}, \
             or '{bytes}' or '<{text}' for NumPy's"
        ));
    }
    let names = &registry().names;
    let rust_name = || names.get(RUST_NAMES.iter().find(|(own, _)| is_rust && *own == rest)?.1);
    let dtype = match names.get(rest).or_else(rust_name) {
        Some(dtype) => dtype,
        None if comma::is_compound(text) => return comma::parse(text, dialect, aligned),
        None => registry().parse_with_parameters(rest).unwrap_or_else(|| Err(unknown(text)))?,
    };
    Ok(order.map_or_else(|| dtype.clone(), |order| dtype.with_byte_order(order)))
}

fn unknown(text: &str) -> Error {
    if ["f12", "f16", "c24", "c32"].contains(&text.trim_start_matches(['<', '>', '=', '|'])) {
        return err!(
            Unsupported,
            "data type '{text}' is the longdouble of another platform; convert it to float64 there"
        );
    }
    err!(
        DType,
        "data type '{text}' not understood; give a name such as 'float64' or a type string such as '<i4'"
    )
}

impl TryFrom<&str> for DType {
    type Error = Error;

    fn try_from(text: &str) -> Result<Self> {
        text.parse()
    }
}
