//! Steps of routines that must serve any dtype.
//!
//! Each uses the ufunc of that name where the dtype has a loop for it, and otherwise what the
//! mathematics allows. So the author of a dtype need not write `isnan` to get `nanmean`.

use strida_dtype::{Kind, numeric_dtypes};

use crate::ufuncs::CONJUGATE;
use crate::{Array, ArrayLike, ArrayRef, CowArray, DType, Error, ErrorKind, Result, asarray};

/// Which elements the `nan` routines leave out, or `None` if there cannot be any: NaNs, objects that
/// differ from themselves, and the [missing values](crate::Element::is_missing) of your own dtype.
///
/// ```
/// # use strida::{generic, prelude::*};
/// assert_eq!(generic::nan_mask(&array![1.0, f64::NAN])?.unwrap(), array![false, true]);
/// assert!(generic::nan_mask(&array![1, 2])?.is_none());
/// # Ok::<(), strida::Error>(())
/// ```
pub fn nan_mask(array: &ArrayRef) -> Result<Option<Array>> {
    match array.dtype().kind() {
        Kind::Float | Kind::Complex => match crate::isnan(array) {
            Err(error) if error.kind() == ErrorKind::NoLoop => ask_each_element(array),
            nans => nans.map(Some),
        },
        Kind::Object => array.not_equal(array).map(Some),
        // As in NumPy, NaT and a missing string are no NaN.
        Kind::Datetime | Kind::Timedelta | Kind::Void => Ok(None),
        _ if is_builtin_number(array.dtype()) || array.dtype().kind().is_text() => Ok(None),
        _ => ask_each_element(array),
    }
}

fn ask_each_element(array: &ArrayRef) -> Result<Option<Array>> {
    if !array.items().any(|item| item.is_missing()) {
        return Ok(None);
    }
    let mut mask = strida_memory::try_vec(array.size())?;
    mask.extend(array.items().map(|item| item.is_missing()));
    Array::from_vec(mask, array.shape()).map(Some)
}

/// Which elements are finite. With no loop for `isfinite`, those are the ones where `x - x` is no NaN.
///
/// ```
/// # use strida::{generic, prelude::*};
/// assert_eq!(generic::finite_mask([1.0, f64::INFINITY])?, array![true, false]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn finite_mask(x: impl ArrayLike) -> Result<Array> {
    or_without_loop(crate::isfinite(&x), &x, &|x| {
        let difference = crate::subtract(x, x)?;
        difference.equal(&difference)
    })
}

/// The distances from zero. With no loop for `absolute`, each is the larger of `x` and `0 - x`.
///
/// ```
/// # use strida::{generic, prelude::*};
/// assert_eq!(generic::magnitudes([-3, 4])?, array![3, 4]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn magnitudes(x: impl ArrayLike) -> Result<Array> {
    or_without_loop(crate::absolute(&x), &x, &|x| {
        crate::maximum(x, crate::subtract(crate::zeros((), x.dtype())?, x)?)
    })
}

/// The conjugates, if the dtype is not real and has a loop of its own for them, and otherwise `x`.
///
/// ```
/// # use strida::{c128, generic, prelude::*};
/// let z = array![c128::new(1.0, 2.0)];
/// assert_eq!(generic::conjugates(&z)?, array![c128::new(1.0, -2.0)]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn conjugates(x: &ArrayRef) -> Result<CowArray<'_>> {
    if x.dtype().kind().rank() <= Kind::Float.rank() {
        return Ok(x.into());
    }
    match CONJUGATE.call((x,)).signature([Some(x.dtype().native()), None]).run() {
        Err(error) if error.kind() == ErrorKind::NoLoop => Ok(x.into()),
        conjugates => conjugates.map(Into::into),
    }
}

/// `outcome` or, if it lacks a loop, what `otherwise` makes of `x`. Objects have the loops that NumPy
/// gives them, and no substitutes.
fn or_without_loop(
    outcome: Result<Array>,
    x: &dyn ArrayLike,
    otherwise: &dyn Fn(&ArrayRef) -> Result<Array>,
) -> Result<Array> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NoLoop => {
            let x = asarray(x)?;
            if x.dtype().kind() == Kind::Object { Err(error) } else { otherwise(&x) }
        }
        outcome => outcome,
    }
}

/// Whether a call failed for want of a loop, a cast or a common dtype, and so wrote nothing.
pub(crate) fn is_unsupported(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::NoLoop | ErrorKind::Cast | ErrorKind::DType)
}

/// Whether `dtype` is one of NumPy's numbers, whose bits the routines know. A kind does not tell.
pub(crate) fn is_builtin_number(dtype: &DType) -> bool {
    numeric_dtypes().iter().any(|number| number.class() == dtype.class())
}
