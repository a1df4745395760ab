//! The dot products of one vector with the windows on another, which make a correlation.
//!
//! The whole windows are the columns of a matrix whose two strides are the same, so their sums are
//! one product. Each window that hangs over an end is a shorter product of its own. Padding with
//! zeros would be simpler, but an infinite tap times zero is NaN.

use strida_dtype::{Result, ensure, err};
use strida_iter::raw::copy_as;
use strida_kernel::{Context, Product, Strided, fp};
use strida_layout::Order;
use strida_memory::{Operand, OwnedOperand};

use super::product::{MATVEC, Recipe};
use crate::reporting;

/// The sums of `taps[j] * signal[i + j]` over `j`, for each shift `i` at which the vectors overlap
/// fully, and for `before` earlier shifts and `after` later ones, at which they overlap in part.
///
/// The vectors are aligned and have one native dtype, which is cast if `matvec` needs another. `taps`
/// is no longer than `signal`, and longer than `before` and `after`.
///
/// ```
/// use strida_layout::Order;
/// use strida_memory::OwnedOperand;
///
/// strida_backend_scalar::install();
/// let signal = OwnedOperand::from_vec(vec![1, 2, 3_i32], &[3], Order::C)?;
/// let taps = OwnedOperand::from_vec(vec![10, 1_i32], &[2], Order::C)?;
/// let sums = strida_ufunc::sliding_dots(&signal, &taps, 1, 0)?;
/// assert_eq!(sums.as_slice::<i32>()?, [1, 12, 23]);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn sliding_dots(
    signal: &Operand,
    taps: &Operand,
    before: usize,
    after: usize,
) -> Result<OwnedOperand> {
    let (&[len], &[depth]) = (signal.shape(), taps.shape()) else {
        return Err(err!(Shape, "sliding dot products need two vectors"));
    };
    ensure!(
        before.max(after) < depth && depth <= len,
        Value,
        "{depth} taps cannot slide from {before} before {len} elements to {after} after them"
    );
    let dtype = signal.dtype();
    let (dispatch, _) = MATVEC.dispatch(&[Some(taps.dtype().class()), Some(dtype.class())])?;
    let resolved;
    let dtypes = match dispatch.dtypes.as_deref() {
        Some(dtypes) => dtypes,
        None => {
            resolved = dispatch.kernel.resolve(&[dtype.clone(), dtype.clone()], &[None])?;
            &resolved[..]
        }
    };
    if taps.dtype() == dtype && dtypes[0] == dtypes[1] && dtypes[0].class() != dtype.class() {
        let [signal, taps] = [signal, taps].map(|vector| copy_as(vector, &dtypes[0], Order::C));
        return sliding_dots(&signal?, &taps?, before, after);
    }
    ensure!(
        [taps, signal].iter().zip(dtypes).all(|(x, own)| x.dtype() == own && x.flags().aligned()),
        DType,
        "sliding dot products need aligned vectors of {}, not {} and {dtype}",
        dtypes[0],
        taps.dtype()
    );
    let context = Context::new(&dispatch.kernel, dtypes, &[])?;
    let recipe = context.data::<Recipe>();
    let recipe = recipe.ok_or_else(|| err!(NoLoop, "{dtype} has no sliding dot products"))?;
    let (step, whole) = (signal.strides()[0], len - depth + 1);
    let (taps, windows) = (
        Strided::new(taps.as_ptr(), taps.strides()[0], 0),
        Strided::new(signal.as_ptr(), step, step),
    );
    let fill = |first: *mut u8| {
        let sums = Strided::dense(first, dtypes[2].itemsize(), 0);
        let multiply = |tap, start, place, depth, columns| {
            let matrices = [taps.offset(0, tap), windows.offset(0, start), sums.offset(0, place)];
            // SAFETY: the vectors have the loop's dtypes, each product below stays within them, and
            // the result is new.
            unsafe { recipe.multiply(&Product::new(matrices, [1, depth, columns]), dtypes) }
        };
        let all = || {
            (1..=before)
                .rev()
                .try_for_each(|off| multiply(off, 0, before - off, depth - off, 1))?;
            multiply(0, 0, before, depth, whole)?;
            let late = |off| multiply(0, whole - 1 + off, before + whole - 1 + off, depth - off, 1);
            (1..=after).try_for_each(late)
        };
        reporting("correlate", || fp::counting(dispatch.kernel.flags(), all))
    };
    // SAFETY: the products write every element, or one of them fails.
    unsafe { OwnedOperand::filled(&[before + whole + after], &dtypes[2], Order::C, fill) }
}
