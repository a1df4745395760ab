//! Arguments that a builder keeps until it is run.

use strida_ufunc::Input;

use crate::{Arg, Array, ArrayLike, Number, Result};

/// An argument that borrows nothing. A bare number stays one, and so stays weak.
#[derive(Clone, Debug)]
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

    /// Borrows an argument that a builder kept, or gives the error that it met.
    pub(crate) fn of(kept: &Result<Self>) -> Result<&Self> {
        kept.as_ref().map_err(Clone::clone)
    }

    /// The argument as the engine takes it.
    pub(crate) fn input(&self) -> Input<'_> {
        match self {
            Self::Number(number) => Input::Number(*number),
            Self::Array(array) => Input::Operand(array.operand()),
        }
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

/// An argument as an array that borrows nothing.
pub(crate) fn owned(value: &dyn ArrayLike) -> Result<Array> {
    crate::asarray(value)?.into_owned()
}
