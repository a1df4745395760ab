//! Taking each element from one of several arrays.

use strida_dtype::ensure;

use crate::args::common_dtype;
use crate::{
    Arg, Array, ArrayLike, ArrayList, ArrayRef, CowArray, Index, Mode, Order, Result, asarray,
    broadcast_shapes, ravel_multi_index_with, select_where, stack, take_along_axis,
};

/// For each element of `picks`, the element at the same place in the choice that it names.
///
/// All the arrays broadcast together. `mode` says what becomes of a pick that names no choice.
///
/// ```
/// # use strida::prelude::*;
/// let (low, high) = (array![1, 2, 3], array![10, 20, 30]);
/// assert_eq!(strida::choose([0, 1, 0], [low, high], strida::Mode::Raise)?, array![1, 20, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn choose(picks: impl ArrayLike, choices: impl ArrayList, mode: Mode) -> Result<Array> {
    choose_among(&asarray(&picks)?, &promoted(&choices.to_list()?)?, mode)
}

fn choose_among(picks: &ArrayRef, choices: &[CowArray<'_>], mode: Mode) -> Result<Array> {
    let shape = broadcast_shapes(choices.iter().map(|one| one.shape()).chain([picks.shape()]))?;
    let spread: Result<Vec<_>> = choices.iter().map(|one| one.broadcast_to(&shape[..])).collect();
    let picks = [Index::from(picks.broadcast_to(&shape[..])?)];
    let rows = ravel_multi_index_with(picks, choices.len(), &[mode], Order::C)?;
    take_along_axis(stack(spread?, 0)?, rows.expand_dims(0)?, 0)?.into_reshape(shape)
}

/// For each element, that of the first choice whose condition is true, or else that of `default`.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![-5, 0, 5];
/// assert_eq!(strida::select([a.less(0)?, a.greater(0)?], (-1, &a), 9)?, array![-1, 9, 5]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn select(
    conditions: impl ArrayList,
    choices: impl ArrayList,
    default: impl ArrayLike,
) -> Result<Array> {
    let mut choices = choices.to_list()?;
    choices.push(default.to_arg()?);
    first_true(&conditions.to_list()?, &promoted(&choices)?)
}

/// The last choice is the default.
fn first_true(conditions: &[Arg<'_>], choices: &[CowArray<'_>]) -> Result<Array> {
    let (count, given) = (conditions.len(), choices.len() - 1);
    let paired = count == given && count > 0;
    ensure!(paired, Value, "{count} conditions for {given} choices; give one for each, and some");
    let mut result = choices[count].copy()?;
    for (condition, choice) in conditions.iter().zip(choices).rev() {
        let condition = condition.to_array()?;
        let dtype = condition.dtype();
        ensure!(dtype.holds::<bool>(), DType, "conditions must be of bool, not {dtype}");
        result = select_where(condition, choice, result)?;
    }
    Ok(result)
}

/// The values as arrays of their common dtype, in which bare numbers are weak.
fn promoted<'a>(values: &[Arg<'a>]) -> Result<Vec<CowArray<'a>>> {
    ensure!(!values.is_empty(), Value, "there must be at least one choice");
    let dtype = common_dtype(values)?;
    let convert = |value: &Arg<'a>| match value.to_array()? {
        array if *array.dtype() == dtype => Ok(array),
        array => array.astype(&dtype).map(CowArray::Owned),
    };
    values.iter().map(convert).collect()
}
