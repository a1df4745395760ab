//! Functions that are defined piece by piece.

use std::fmt;

use strida_array::{
    Arg, Array, ArrayLike, ArrayList, ArrayRef, Result, asarray, full, logical_not, logical_or,
    zeros,
};
use strida_dtype::ensure;

/// For each element of `x`, the value of the last piece whose condition holds, in the dtype of `x`.
///
/// The conditions are masks that index `x`. If there is one more piece than conditions, it serves
/// the elements for which none holds; otherwise those are zero.
///
/// ```
/// use strida::{Piece, prelude::*};
///
/// let x = array![-4.0, 0.5, 9.0];
/// let pieces = [Piece::constant(0), Piece::function(strida::sqrt), Piece::function(|x| Ok(x * 2))];
/// assert_eq!(strida::piecewise(&x, [x.less(0)?, x.greater(1)?], pieces)?, array![0, 1, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn piecewise<'a>(
    x: impl ArrayLike,
    conditions: impl ArrayList,
    pieces: impl IntoIterator<Item = Piece<'a>>,
) -> Result<Array> {
    evaluate(&asarray(&x)?, &conditions.to_list()?, pieces.into_iter().collect())
}

/// One piece of a [`piecewise`] function.
pub struct Piece<'a>(Rule<'a>);

enum Rule<'a> {
    Constant(Result<Arg<'static>>),
    Function(Box<dyn FnOnce(Array) -> Result<Array> + 'a>),
}

impl<'a> Piece<'a> {
    /// A piece with one value, or with one for each element that it serves.
    pub fn constant(value: impl ArrayLike) -> Self {
        Self(Rule::Constant(Arg::owned(&value)))
    }

    /// A piece that `function` computes from a copy of the elements that it serves. It is not called
    /// if there are none.
    pub fn function(function: impl FnOnce(Array) -> Result<Array> + 'a) -> Self {
        Self(Rule::Function(Box::new(function)))
    }
}

impl fmt::Debug for Piece<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Rule::Constant(value) => write!(f, "Piece::constant({value:?})"),
            Rule::Function(_) => f.write_str("Piece::function(..)"),
        }
    }
}

fn evaluate(x: &ArrayRef, conditions: &[Arg<'_>], pieces: Vec<Piece<'_>>) -> Result<Array> {
    let (count, given) = (conditions.len(), pieces.len());
    ensure!(
        given == count || given == count + 1,
        Value,
        "with {count} conditions, {count} or {} functions are expected, not {given}",
        count + 1
    );
    let mut masks = conditions.iter().map(Arg::to_array).collect::<Result<Vec<_>>>()?;
    for mask in &masks {
        ensure!(
            mask.dtype().holds::<bool>(),
            DType,
            "conditions must be of bool, not {}",
            mask.dtype()
        );
    }
    if given > count {
        let any = masks.iter().try_fold(full((), false)?, logical_or)?;
        masks.push(logical_not(any)?.into());
    }
    let mut result = zeros(x.shape(), x.dtype())?;
    for (mask, Piece(rule)) in masks.iter().zip(pieces) {
        let index = strida_array::s![mask];
        match rule {
            Rule::Constant(value) => result.set(index, value?)?,
            Rule::Function(function) if mask.any(..)?.item()? => {
                result.set(&index, function(x.get(&index)?)?)?;
            }
            Rule::Function(_) => {}
        }
    }
    Ok(result)
}
