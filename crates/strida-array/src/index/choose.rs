//! Taking each element from one of several arrays.
//!
//! `choose` stacks one block of all the choices at a time, and takes from that stack, so its temporary
//! memory does not grow with the result.

use alloc::vec::Vec;
use core::ops::Range;

use strida_dtype::ensure;
use strida_layout::Layout;
use strida_memory::try_collect;

use crate::blocks::{BLOCK_BYTES, check_target, fill, part};
use crate::{
    Arg, Array, ArrayLike, ArrayList, ArrayRef, Casting, DType, Index, Mode, Order, Result,
    Unwritten, View, asarray, broadcast_shapes, ravel_multi_index_with, select_where,
    take_along_axis,
};

/// For each element of `picks`, the element at the same place in the choice that it names.
///
/// All the arrays broadcast together. `mode` says what becomes of a pick that names no choice.
/// [`Choose`] can write into a given array.
///
/// ```
/// # use strida::prelude::*;
/// let (low, high) = (array![1, 2, 3], array![10, 20, 30]);
/// assert_eq!(strida::choose([0, 1, 0], [low, high], strida::Mode::Raise)?, array![1, 20, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn choose(picks: impl ArrayLike, choices: impl ArrayList, mode: Mode) -> Result<Array> {
    choose_among(&asarray(&picks)?, &choices.to_list()?, mode)
}

/// A [`choose`] that can write into a given array.
///
/// ```
/// # use strida::{Choose, Mode, prelude::*};
/// let mut signs = strida::zeros(3, "i1")?;
/// Choose::new(&array![0, 5, 0], [-1, 1]).mode(Mode::Clip).run_into(&mut signs)?;
/// assert_eq!(signs, array![-1, 1, -1]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is chosen until it is run"]
pub struct Choose<'a, L> {
    picks: &'a ArrayRef,
    choices: L,
    mode: Mode,
}

impl<'a, L: ArrayList> Choose<'a, L> {
    /// Starts to choose, for each element of `picks`, from the choice that it names.
    pub fn new(picks: &'a ArrayRef, choices: L) -> Self {
        Self { picks, choices, mode: Mode::Raise }
    }

    /// Sets what becomes of a pick that names no choice.
    pub fn mode(self, mode: Mode) -> Self {
        Self { mode, ..self }
    }

    /// Chooses the elements of a new array.
    pub fn run(self) -> Result<Array> {
        choose(self.picks, self.choices, self.mode)
    }

    /// Chooses the elements of `target`, which has the shape of the result: NumPy's `out`. They are
    /// cast unsafely. A bad pick writes nothing.
    pub fn run_into(self, target: &mut ArrayRef) -> Result<()> {
        choose_into(self.picks, &self.choices.to_list()?, self.mode, target)
    }
}

fn choose_among(picks: &ArrayRef, choices: &[Arg<'_>], mode: Mode) -> Result<Array> {
    Choices::new(picks, choices, mode)?.run()
}

fn choose_into(
    picks: &ArrayRef,
    choices: &[Arg<'_>],
    mode: Mode,
    target: &mut ArrayRef,
) -> Result<()> {
    let choices = Choices::new(picks, choices, mode)?;
    check_target(target, choices.picks.shape(), &choices.dtype, Casting::Unsafe)?;
    let mut inputs = choices.arrays.iter().map(|array| &**array).chain([picks]);
    if inputs.any(|input| crate::may_share_memory(input, target)) {
        return target.assign(choices.run()?);
    }
    // A later block must not fail once the first is written.
    if target.size() > choices.block_len() {
        choices.rows(picks.min(..)?.view())?;
        choices.rows(picks.max(..)?.view())?;
    }
    target.assign_parts(|whole| choices.write(whole))
}

/// The arguments of a [`choose`], with the picks broadcast to the shape of the result.
struct Choices<'a> {
    picks: View<'a>,
    arrays: Vec<crate::CowArray<'a>>,
    dtype: DType,
    mode: Mode,
}

impl<'a> Choices<'a> {
    fn new(picks: &'a ArrayRef, choices: &[Arg<'a>], mode: Mode) -> Result<Self> {
        ensure!(!choices.is_empty(), Value, "there must be at least one choice");
        let (dtype, arrays) =
            (Arg::common_dtype(choices)?, try_collect(choices.iter().map(Arg::to_array))?);
        let shape = broadcast_shapes(arrays.iter().map(|one| one.shape()).chain([picks.shape()]))?;
        Ok(Self { picks: picks.broadcast_to(shape)?, arrays, dtype, mode })
    }

    fn run(&self) -> Result<Array> {
        let layout = Layout::contiguous(self.picks.shape(), self.dtype.itemsize(), Order::C)?;
        Array::from_parts(layout, &self.dtype, |whole| self.write(whole))
    }

    /// The most elements of each choice that are stacked at a time.
    fn block_len(&self) -> usize {
        // Smaller blocks would cost more to set up than to copy.
        (BLOCK_BYTES / self.dtype.itemsize().max(1) / self.arrays.len()).max(256)
    }

    /// The numbers of the choices that `picks` name.
    fn rows(&self, picks: View<'_>) -> Result<Array> {
        ravel_multi_index_with([Index::from(picks)], self.arrays.len(), &[self.mode], Order::C)
    }

    /// Stacks a block of all the choices at a time, and takes from that.
    fn write(&self, target: Unwritten<'_>) -> Result<()> {
        let (count, shape) = (self.arrays.len(), self.picks.shape());
        let broadcast = try_collect(self.arrays.iter().map(|one| one.broadcast_to(shape)))?;
        fill(target, self.block_len(), &|ranges| {
            let shape: Vec<_> = [count].into_iter().chain(ranges.iter().map(Range::len)).collect();
            let layout = Layout::contiguous(&shape, self.dtype.itemsize(), Order::C)?;
            let stacked = Array::from_parts(layout, &self.dtype, |mut rest| {
                for choice in &broadcast {
                    let (slot, after) = rest.split_at(0, 1)?;
                    slot.assign(&part(choice, ranges)?)?;
                    rest = after;
                }
                Ok(())
            })?;
            let rows = self.rows(part(&self.picks, ranges)?)?;
            take_along_axis(stacked, rows.expand_dims(0)?, 0)?.into_reshape(rows.shape())
        })
    }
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
    first_true(&conditions.to_list()?, &choices.to_list()?, &default.to_arg()?)
}

fn first_true(conditions: &[Arg<'_>], choices: &[Arg<'_>], default: &Arg<'_>) -> Result<Array> {
    let common = Arg::common_dtype(choices.iter().chain([default]))?;
    let (count, given) = (conditions.len(), choices.len());
    let paired = count == given && count > 0;
    ensure!(paired, Value, "{count} conditions for {given} choices; give one for each, and some");
    let mut result = default.to_array()?.astype_with(&common, Order::C, Casting::Unsafe)?;
    for (condition, choice) in conditions.iter().zip(choices).rev() {
        let condition = condition.to_array()?;
        let dtype = condition.dtype();
        ensure!(dtype.holds::<bool>(), DType, "conditions must be of bool, not {dtype}");
        let mut choice = choice.to_array()?;
        if *choice.dtype() != common {
            choice = choice.astype(&common)?.into();
        }
        result = select_where(condition, choice, result)?;
    }
    Ok(result)
}
