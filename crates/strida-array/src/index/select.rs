//! Routines that choose by a condition.

use strida_iter::raw::{Place, result_layout};
use strida_layout::{broadcast_shapes, normalize_axis};
use strida_memory::OwnedOperand;
use strida_ufunc::reporting;

use crate::args::are_typed_numbers;
use crate::blocks::{BLOCK_BYTES, check_target, store};
use crate::ufuncs::WHERE;
use crate::{Arg, Array, ArrayLike, ArrayRef, Casting, CowArray, DType, ErrorKind, IntoAxes};
use crate::{Axes, Order, Result, Take, asarray, result_type};

/// The elements of `x` where `condition` is not zero, and those of `y` elsewhere.
///
/// All three broadcast, and `x` and `y` are promoted. [`select_where`] is the same function.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![-1.5, 2.0, -3.0];
/// let relu = strida::r#where(strida::greater(&a, 0)?, &a, 0)?;
/// assert_eq!(relu.to_vec::<f64>()?, [0.0, 2.0, 0.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn r#where(condition: impl ArrayLike, x: impl ArrayLike, y: impl ArrayLike) -> Result<Array> {
    choose(asarray(&condition)?, &x.to_arg()?, &y.to_arg()?)
}

/// NumPy's `where`, under a name that is not a keyword. See [`r#where`](fn@where).
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::select_where([true, false, true], [1, 2, 3], 0)?, array![1, 0, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn select_where(
    condition: impl ArrayLike,
    x: impl ArrayLike,
    y: impl ArrayLike,
) -> Result<Array> {
    r#where(condition, x, y)
}

fn choose(mut condition: CowArray<'_>, x: &Arg<'_>, y: &Arg<'_>) -> Result<Array> {
    if !condition.dtype().holds::<bool>() {
        condition = condition.astype(DType::of::<bool>())?.into();
    }
    if are_typed_numbers([x, y]) {
        return choose(condition, &x.typed()?, &y.typed()?);
    }
    match WHERE.call((&condition, x, y)).run() {
        Err(error) if error.kind() == ErrorKind::NoLoop => {
            reporting("cast", || choose_by_copying(&condition, [x, y]))
        }
        chosen => chosen,
    }
}

/// `where` for dtypes with no loop: copies all of the second choice, and the first through the mask.
fn choose_by_copying(condition: &ArrayRef, choices: [&Arg<'_>; 2]) -> Result<Array> {
    let dtype = Arg::common_dtype(choices)?;
    let (x, y) = (choices[0].to_array_for(&dtype)?, choices[1].to_array_for(&dtype)?);
    let operands = [condition.operand(), x.operand(), y.operand()];
    let shape = broadcast_shapes(operands.map(|operand| operand.shape()))?;
    let layout = result_layout(&shape, &operands.map(Place::from), Order::K, dtype.itemsize())?;
    let mut result = OwnedOperand::zeroed_with(layout, dtype)?;
    strida_iter::copy(&mut result, y.operand(), Casting::Unsafe)?;
    strida_iter::copy_where(&mut result, x.operand(), condition.operand(), Casting::Unsafe)?;
    Ok(result.into())
}

/// The slices along `axis`, or, for `..`, the elements in C order, where `condition` is not zero.
///
/// The condition has one axis. If it is too short, the rest counts as false.
///
/// ```
/// # use strida::prelude::*;
/// let a = array![[1, 2, 3], [4, 5, 6]];
/// assert_eq!(strida::compress([true, false, true], &a, 1)?, array![[1, 3], [4, 6]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn compress(
    condition: impl ArrayLike,
    a: impl ArrayLike,
    axis: impl IntoAxes,
) -> Result<Array> {
    let (condition, a) = (asarray(&condition)?, asarray(&a)?);
    strida_index::compress(condition.operand(), a.operand(), axis.into_axes().single()?)
        .map(Array::from)
}

/// A [`compress`] that can write into a given array.
///
/// ```
/// # use strida::{Compress, prelude::*};
/// let (a, mut odd) = (array![1, 2, 3], strida::zeros(2, "i4")?);
/// Compress::new(&(&a % 2), &a, 0).run_into(&mut odd)?;
/// assert_eq!(odd, array![1, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is selected until it is run"]
pub struct Compress<'a> {
    condition: &'a ArrayRef,
    a: &'a ArrayRef,
    axis: Axes,
}

impl<'a> Compress<'a> {
    /// Starts to select the slices of `a` along `axis` where `condition` is not zero.
    pub fn new(condition: &'a ArrayRef, a: &'a ArrayRef, axis: impl IntoAxes) -> Self {
        Self { condition, a, axis: axis.into_axes() }
    }

    /// Selects the slices into a new array.
    pub fn run(self) -> Result<Array> {
        compress(self.condition, self.a, self.axis)
    }

    /// Selects the slices into `target`, which has the shape of the result: NumPy's `out`. They may
    /// be cast within their kind.
    pub fn run_into(self, target: &mut ArrayRef) -> Result<()> {
        const CHUNK: usize = BLOCK_BYTES / size_of::<i64>();
        let (condition, a) = (self.condition, self.a);
        let overlaps = [condition, a].iter().any(|input| crate::may_share_memory(input, target));
        if target.nbytes() <= BLOCK_BYTES || overlaps || condition.ndim() != 1 || a.ndim() == 0 {
            return store(target, &self.run()?, Casting::SameKind);
        }
        let axis = self.axis.single()?.map(|axis| normalize_axis(axis, a.ndim()));
        let (mut shape, axis) = match axis.transpose()? {
            Some(axis) => (a.shape().to_vec(), axis),
            None => (vec![a.size()], 0),
        };
        let count = |part: &ArrayRef| strida_index::count_true(part.operand());
        if count(&condition.slice_axis(0, shape[axis]..)?)? > 0 {
            // The condition is true beyond the axis. `run` gives the error that names the position.
            return store(target, &self.run()?, Casting::SameKind);
        }
        shape[axis] = count(condition)?;
        check_target(target, &shape, a.dtype(), Casting::SameKind)?;
        let mut done = 0;
        for start in (0..condition.size()).step_by(CHUNK) {
            let found = crate::flatnonzero(condition.slice_axis(0, start..start + CHUNK)?)?;
            let mut slot = target.slice_axis_mut(axis, done..done + found.size())?;
            done += found.size();
            Take::new(a, crate::add(found, start)?, self.axis.clone()).run_into(&mut slot)?;
        }
        Ok(())
    }
}

/// Where element `n` of `mask` is not zero, sets that of `a` to element `n` of `values`.
///
/// All three count in C order. The values repeat as needed, and an array of them must cast safely.
///
/// ```
/// # use strida::prelude::*;
/// let mut a = array![0, 0, 0];
/// strida::putmask(&mut a, [true, false, true], [7, 8, 9])?;
/// assert_eq!(a, array![7, 0, 9]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn putmask(a: &mut ArrayRef, mask: impl ArrayLike, values: impl ArrayLike) -> Result<()> {
    let mask = asarray(&mask)?;
    a.store(&values.to_arg()?, &|a, values| strida_index::putmask(a, mask.operand(), values))
}

/// Sets the element of `a` at the `n`th true one of `mask` to element `n` of `values`.
///
/// All three count in C order. The values repeat as needed, and an array of them must cast safely.
///
/// ```
/// # use strida::prelude::*;
/// let mut a = array![0, 0, 0];
/// strida::place(&mut a, [true, false, true], [7, 8, 9])?;
/// assert_eq!(a, array![7, 0, 8]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn place(a: &mut ArrayRef, mask: impl ArrayLike, values: impl ArrayLike) -> Result<()> {
    let mask = asarray(&mask)?;
    a.store(&values.to_arg()?, &|a, values| strida_index::place(a, mask.operand(), values))
}

/// Copies `source` into `target`. It is broadcast, and must cast within its kind.
///
/// ```
/// # use strida::prelude::*;
/// let mut a = array![[0, 0], [0, 0]];
/// strida::copyto(&mut a, [1, 2])?;
/// assert_eq!(a, array![[1, 2], [1, 2]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn copyto(target: &mut ArrayRef, source: impl ArrayLike) -> Result<()> {
    copyto_with(target, source, Casting::SameKind, true)
}

/// As [`copyto`], at a casting level, and only where `mask` is true. `true` stands for everywhere.
///
/// ```
/// # use strida::prelude::*;
/// let mut a = array![1, 2, 3];
/// strida::copyto_with(&mut a, 9.5, Casting::Unsafe, [true, false, true])?;
/// assert_eq!(a.to_vec::<i32>()?, [9, 2, 9]);
/// assert!(strida::copyto(&mut a, 9.5).is_err());
/// # Ok::<(), strida::Error>(())
/// ```
pub fn copyto_with(
    target: &mut ArrayRef,
    source: impl ArrayLike,
    casting: Casting,
    mask: impl ArrayLike,
) -> Result<()> {
    reporting("cast", || copy_arg(target, &source.to_arg()?, casting, &mask.to_arg()?))
}

fn copy_arg(
    target: &mut ArrayRef,
    source: &Arg<'_>,
    casting: Casting,
    mask: &Arg<'_>,
) -> Result<()> {
    // A bare number takes on the target's dtype only if it would in arithmetic.
    let promoted = source.number().map(|number| result_type([target.dtype()], [number]));
    let source = match promoted {
        Some(Ok(dtype)) => source.to_array_for(&dtype)?,
        _ => source.to_array()?,
    };
    let (target, source) = (target.operand_mut(), source.operand());
    if mask.number() == Some(true.into()) {
        return strida_iter::copy(target, source, casting);
    }
    strida_iter::copy_where(target, source, mask.to_array()?.operand(), casting)
}
