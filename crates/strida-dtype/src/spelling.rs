//! Dtypes to and from text.

use std::fmt;
use std::str::FromStr;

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

/// Reads NumPy's names (`float64`), type strings (`>i4`) and letters (`d`), and registered names.
impl FromStr for DType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // In a list such as `>i4,f8`, a leading mark belongs to the first entry alone.
        let (order, rest) = match text.split_at_checked(1).filter(|_| !text.contains(',')) {
            Some(("<", rest)) => (Some(ByteOrder::Little), rest),
            Some((">", rest)) => (Some(ByteOrder::Big), rest),
            Some(("=" | "|", rest)) => (None, rest),
            _ => (None, text),
        };
        let dtype = match registry().names.get(rest) {
            Some(dtype) => dtype,
            None => registry()
                .parse_with_parameters(rest)
                .unwrap_or_else(|| Err(unknown(text, rest)))?,
        };
        Ok(order.map_or_else(|| dtype.clone(), |order| dtype.with_byte_order(order)))
    }
}

fn unknown(text: &str, name: &str) -> Error {
    const LONG_DOUBLE: [&str; 10] = [
        "g",
        "G",
        "f12",
        "f16",
        "c24",
        "c32",
        "longdouble",
        "clongdouble",
        "float128",
        "complex256",
    ];
    if LONG_DOUBLE.contains(&name) {
        return err!(
            Unsupported,
            "data type '{text}' is a longdouble, which is not supported; use float64 or complex128"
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
