//! Memory orders.

use core::fmt;
use core::str::FromStr;

use crate::error::refuse;
use crate::{LayoutError, Result};

/// The order in which elements are laid out or visited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Order {
    /// Row-major: the last axis varies fastest.
    #[default]
    C,
    /// Column-major, as in Fortran: the first axis varies fastest.
    F,
    /// `F` if the source is Fortran-contiguous and not C-contiguous, otherwise `C`.
    A,
    /// As close to the source's order in memory as possible.
    K,
}

impl FromStr for Order {
    type Err = LayoutError;

    fn from_str(text: &str) -> Result<Self> {
        match text {
            "C" | "c" => Ok(Self::C),
            "F" | "f" => Ok(Self::F),
            "A" | "a" => Ok(Self::A),
            "K" | "k" => Ok(Self::K),
            _ => refuse!(Value, "order must be one of 'C', 'F', 'A', or 'K' (got '{text}')"),
        }
    }
}

impl fmt::Display for Order {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}
