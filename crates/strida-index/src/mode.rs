//! What becomes of an index that is out of bounds.

use core::str::FromStr;

use strida_dtype::{Error, Result, err};

/// What [`take`](crate::take) and its kin do with an index that is out of bounds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Mode {
    /// It is an error.
    #[default]
    Raise,
    /// It is taken modulo the length.
    Wrap,
    /// The nearest position is used, which for every negative index is the first.
    Clip,
}

impl FromStr for Mode {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        match name {
            "raise" => Ok(Self::Raise),
            "wrap" => Ok(Self::Wrap),
            "clip" => Ok(Self::Clip),
            _ => Err(err!(Value, "the mode must be 'clip', 'raise' or 'wrap', not '{name}'")),
        }
    }
}
