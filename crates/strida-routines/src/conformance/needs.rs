//! What a routine needs of a dtype, and how to find out whether it is there.

use std::fmt;

use strida_array::{
    Array, ArrayLike, ArrayRef, Error, ErrorKind, Result, Ufunc, divide, multiply, zeros,
};

#[derive(Clone, Copy)]
pub(super) enum Need {
    /// An order for sorting.
    Order,
    /// Elements that can be read from text.
    Text,
    /// A way to store 0 and 1.
    Numbers,
    /// A loop that takes the dtype for all inputs, if need be after a safe cast.
    Loop(&'static Ufunc),
    /// Such a loop whose result can be fed to it again.
    Fold(&'static Ufunc),
    /// Division by a bare integer.
    Counts,
    /// Multiplication by a bare float.
    Fractions,
}

impl Need {
    /// Whether the dtype of the one element `x` has it. A fault of the value, such as an overflow, does
    /// not count.
    pub(super) fn is_met(self, x: &ArrayRef) -> bool {
        let attempt = || -> Result<()> {
            match self {
                Self::Order => x.item_at(())?.compare(x.item_at(())?).map(drop),
                Self::Text => x.copy()?.item_at_mut(())?.parse(&x.to_string()),
                Self::Numbers => zeros((), x.dtype())?.assign(1),
                Self::Loop(ufunc) => call(ufunc, &vec![x; ufunc.nin()]).map(drop),
                Self::Fold(ufunc) => {
                    let once = apply(ufunc, x, x)?;
                    let is_stable = apply(ufunc, &once, x)?.dtype() == once.dtype();
                    if is_stable { Ok(()) } else { Err(Error::new(ErrorKind::DType, "")) }
                }
                Self::Counts => divide(x, 2).map(drop),
                Self::Fractions => multiply(x, 0.5).map(drop),
            }
        };
        !attempt().is_err_and(|error| is_unsupported(&error))
    }
}

impl fmt::Display for Need {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Order => f.write_str("compare"),
            Self::Text => f.write_str("parse"),
            Self::Numbers => f.write_str("from_number or a cast from a number"),
            Self::Loop(ufunc) => f.write_str(ufunc.name()),
            Self::Fold(ufunc) => write!(f, "{} that keeps the dtype", ufunc.name()),
            Self::Counts => f.write_str("divide by an integer"),
            Self::Fractions => f.write_str("multiply by a float"),
        }
    }
}

/// Whether a call failed for its dtypes, whatever the values.
pub(super) fn is_unsupported(error: &Error) -> bool {
    use ErrorKind::{Cast, DType, NoLoop, Unsupported};
    matches!(error.kind(), NoLoop | Cast | DType | Unsupported)
}

/// All the outputs of a call.
pub(super) fn call(ufunc: &Ufunc, inputs: &[&ArrayRef]) -> Result<Vec<Array>> {
    ufunc.call(inputs.iter().map(|x| x.to_arg()).collect::<Result<Vec<_>>>()?).run_all()
}

pub(super) fn apply(ufunc: &Ufunc, a: &ArrayRef, b: &ArrayRef) -> Result<Array> {
    ufunc.call((a, b)).run()
}
