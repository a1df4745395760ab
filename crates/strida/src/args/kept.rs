//! Arguments that a builder keeps until it is run.

use strida_ufunc::Input;

use crate::{Arg, Array, ArrayLike, Number, Result};

/// An argument that borrows nothing. A bare number stays one, and so stays weak.
#[derive(Clone, Debug)]
pub(crate) enum Kept {
    Number(Number),
    /// A number whose Rust type has a dtype.
    Typed(Arg<'static>),
    Array(Box<Array>),
}

impl Kept {
    pub(crate) fn new(value: &dyn ArrayLike) -> Result<Self> {
        let value = value.to_arg()?;
        Ok(match (value.number(), value.detached_number()) {
            (_, Some(typed)) if typed.is_typed_number() => Self::Typed(typed),
            (Some(number), _) => Self::Number(number),
            _ => Self::Array(Box::new(value.to_array()?.into_owned()?)),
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
            Self::Typed(number) => number.input(),
            Self::Array(array) => Input::Operand(array.operand()),
        }
    }
}

impl super::array_like::Sealed for Kept {}

impl ArrayLike for Kept {
    fn to_arg(&self) -> Result<Arg<'_>> {
        match self {
            Self::Number(number) => number.to_arg(),
            Self::Typed(number) => number.to_arg(),
            Self::Array(array) => array.to_arg(),
        }
    }
}

/// An argument as an array that borrows nothing.
pub(crate) fn owned(value: &dyn ArrayLike) -> Result<Array> {
    crate::asarray(value)?.into_owned()
}
