//! Finding and replacing the values that are not finite.

use strida_array::generic::nan_mask;
use strida_array::{
    Array, ArrayLike, ArrayRef, Casting, LongDouble, Order, Result, Scalar, asarray, copyto_with,
    isinf, isnan, negative,
};
use strida_dtype::{FloatInfo, Kind, ensure, finfo};

use crate::convert::to_owned_array;

/// Which of the real numbers are positive infinity.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::isposinf([f64::NEG_INFINITY, f64::INFINITY])?, array![false, true]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn isposinf(x: impl ArrayLike) -> Result<Array> {
    is_infinity(&asarray(&x)?, f64::INFINITY)
}

/// Which of the real numbers are negative infinity.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::isneginf([f64::NEG_INFINITY, f64::INFINITY])?, array![true, false]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn isneginf(x: impl ArrayLike) -> Result<Array> {
    is_infinity(&asarray(&x)?, f64::NEG_INFINITY)
}

fn is_infinity(x: &ArrayRef, infinity: f64) -> Result<Array> {
    let (dtype, kind) = (x.dtype(), x.dtype().kind());
    let is_real = kind.is_numeric() && kind != Kind::Complex;
    ensure!(is_real, DType, "the sign of an infinity needs real numbers, not {dtype}");
    x.equal(infinity)
}

/// A copy with zero for NaN, and the largest finite numbers for the infinities. [`NanToNum`] has
/// the options.
///
/// ```
/// # use strida::prelude::*;
/// assert_eq!(strida::nan_to_num([f64::NAN, f64::INFINITY, 2.0])?, array![0.0, f64::MAX, 2.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn nan_to_num(array: impl ArrayLike) -> Result<Array> {
    NanToNum::new().apply(array)
}

/// What to put in place of the values that are not finite. Each is broadcast to the array.
///
/// ```
/// let tamed = strida::NanToNum::new().nan(-1).posinf(99).apply([f64::NAN, f64::INFINITY, 2.0])?;
/// assert_eq!(tamed.to_vec::<f64>()?, [-1.0, 99.0, 2.0]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "nothing is replaced until it is applied"]
pub struct NanToNum([Option<Result<Array>>; 3]);

impl NanToNum {
    /// The defaults of [`nan_to_num`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Sets what replaces NaN.
    pub fn nan(self, value: impl ArrayLike) -> Self {
        self.with(0, &value)
    }

    /// Sets what replaces positive infinity.
    pub fn posinf(self, value: impl ArrayLike) -> Self {
        self.with(1, &value)
    }

    /// Sets what replaces negative infinity.
    pub fn neginf(self, value: impl ArrayLike) -> Self {
        self.with(2, &value)
    }

    fn with(mut self, which: usize, value: &dyn ArrayLike) -> Self {
        self.0[which] = Some(to_owned_array(value));
        self
    }

    /// A copy with the replacements. The parts of complex numbers are treated separately.
    pub fn apply(&self, array: impl ArrayLike) -> Result<Array> {
        let mut array = match array.try_into_array() {
            // Reuse only memory that the array owns. A mapped file, for example, must not change.
            Ok(array) if array.flags().owns_data() && array.flags().writeable() => array,
            Ok(array) => array.copy_in(Order::K)?,
            Err(array) => asarray(&array)?.copy_in(Order::K)?,
        };
        self.apply_in_place(&mut array)?;
        Ok(array)
    }

    /// Makes the replacements in `array` itself: NumPy's `copy=False`.
    pub fn apply_in_place(&self, array: &mut ArrayRef) -> Result<()> {
        let Ok(format) = finfo(array.dtype()) else { return self.replace_missing(array) };
        let largest = match format {
            FloatInfo::LONG_DOUBLE => to_owned_array(&Scalar::new(LongDouble::MAX)),
            format => to_owned_array(&format.max()),
        };
        let defaults = [to_owned_array(&0.0), largest.clone(), largest.and_then(negative)];
        let given = self.0.iter().zip(&defaults);
        let values = given.map(|(given, default)| {
            given.as_ref().unwrap_or(default).as_ref().map_err(Clone::clone)
        });
        let values = values.collect::<Result<Vec<_>>>()?;
        if array.dtype().kind() == Kind::Complex {
            replace(&mut array.imag_mut()?, &values)?;
        }
        replace(&mut array.real_mut()?, &values)
    }

    /// For a dtype that is no binary float, and so has no largest number to put for an infinity.
    fn replace_missing(&self, array: &mut ArrayRef) -> Result<()> {
        let nans = if array.dtype().kind() == Kind::Object { None } else { nan_mask(array)? };
        match (nans, &self.0[0]) {
            (None, _) => Ok(()),
            (Some(nans), None) => copyto_with(array, 0, Casting::Unsafe, nans),
            (Some(nans), Some(value)) => copyto_with(array, value.clone()?, Casting::Unsafe, nans),
        }
    }
}

fn replace(part: &mut ArrayRef, values: &[&Array]) -> Result<()> {
    let mut masks = vec![isnan(&*part)?];
    if isinf(&*part)?.any(..)?.item()? {
        masks.extend([part.equal(f64::INFINITY)?, part.equal(f64::NEG_INFINITY)?]);
    }
    let mut pairs = masks.iter().zip(values);
    pairs.try_for_each(|(mask, value)| copyto_with(part, value, Casting::SameKind, mask))
}
