//! Arguments that a builder keeps until it is run.

use crate::{Arg, Array, ArrayLike, Number, Result};

/// An argument that borrows nothing. A bare number stays one, and so stays weak.
#[derive(Debug)]
pub(crate) enum Kept {
    Number(Number),
    Array(Box<Array>),
}

impl Kept {
    pub(crate) fn new(value: &dyn ArrayLike) -> Result<Self> {
        let value = value.to_arg()?;
        Ok(match value.number() {
            Some(number) => Self::Number(number),
            None => Self::Array(Box::new(value.to_array()?.into_owned()?)),
        })
    }
}

impl super::array_like::Sealed for Kept {}

impl ArrayLike for Kept {
    fn to_arg(&self) -> Result<Arg<'_>> {
        match self {
            Self::Number(number) => number.to_arg(),
            Self::Array(array) => array.to_arg(),
        }
    }
}
