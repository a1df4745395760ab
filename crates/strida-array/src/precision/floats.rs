//! A second attempt for floats whose intermediate results leave their range.

use strida_dtype::Kind;
use strida_ufunc::{Action, ErrorState};

use crate::generic::is_unsupported;
use crate::ufuncs::MAXIMUM;
use crate::{Array, ArrayLike, ArrayRef, Axes, CowArray, DType, ErrorKind, Result, Scalar};

/// Whether the processor flags an overflow. Where it does not, only the result can show one.
const HAS_FLAGS: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

/// The result of `plain`, which computes in `dtype`. If a float overflows on the way, it is that of
/// `scaled`, cast to the dtype that `plain` gives. Only the overflows of `scaled` are reported.
///
/// ```
/// # use strida::{precision, prelude::*};
/// let a = array![f64::MAX, f64::MAX];
/// let plain = || strida::divide(a.sum(..)?, 2);
/// let scaled = || precision::scale_down(&a, 2.0)?.sum(..);
/// let mean = precision::retry_on_overflow(a.dtype(), &plain, &scaled)?;
/// assert_eq!(mean.item::<f64>()?, f64::MAX);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn retry_on_overflow(
    dtype: &DType,
    plain: &dyn Fn() -> Result<Array>,
    scaled: &dyn Fn() -> Result<Array>,
) -> Result<Array> {
    retry(|state| state.overflow(Action::Error), dtype, plain, scaled)
}

/// As [`retry_on_overflow`], and after an underflow too.
///
/// ```
/// # use strida::{precision, prelude::*};
/// let (a, unit) = (array![3e-200, 4e-200], 1e-200);
/// let norm = |a: &ArrayRef| strida::sqrt(strida::square(a)?.sum(..)?);
/// let scaled = || strida::multiply(norm(&precision::scale_down(&a, unit)?)?, unit);
/// let length = precision::retry_out_of_range(a.dtype(), &|| norm(&a), &scaled)?;
/// assert!(strida::allclose(length / unit, 5)?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn retry_out_of_range(
    dtype: &DType,
    plain: &dyn Fn() -> Result<Array>,
    scaled: &dyn Fn() -> Result<Array>,
) -> Result<Array> {
    retry(|state| state.overflow(Action::Error).underflow(Action::Error), dtype, plain, scaled)
}

fn retry(
    strict: fn(ErrorState) -> ErrorState,
    dtype: &DType,
    plain: &dyn Fn() -> Result<Array>,
    scaled: &dyn Fn() -> Result<Array>,
) -> Result<Array> {
    if !dtype.kind().is_inexact() {
        return plain();
    }
    let model = match strict(ErrorState::current()).scope(plain) {
        Err(error) if error.kind() == ErrorKind::FloatingPoint => {
            ErrorState::default().scope(plain)?
        }
        Ok(result) if !HAS_FLAGS && !is_finite(&result) => result,
        outcome => return outcome,
    };
    match scaled() {
        // A user's dtype may have no loop or cast with float64, so it cannot be scaled.
        Err(error) if is_unsupported(&error) => plain(),
        outcome => outcome?.into_astype(model.dtype()),
    }
}

fn is_finite(array: &ArrayRef) -> bool {
    crate::isfinite(array).and_then(|finite| finite.all(..)?.item()).unwrap_or(true)
}

/// `array`, as float32 if it holds smaller floats.
///
/// ```
/// # use strida::precision;
/// let halves = strida::ones(2, "float16")?;
/// assert_eq!(precision::widen_half(&halves)?.to_vec::<f32>()?, [1.0, 1.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn widen_half(array: &ArrayRef) -> Result<CowArray<'_>> {
    match array.dtype().is_half_size_float() {
        true => array.astype(DType::of::<f32>()).map(Into::into),
        false => Ok(array.into()),
    }
}

/// `values / factor`, in at least double precision. The division is exact if `factor` is a power of
/// two.
///
/// ```
/// # use strida::precision;
/// assert_eq!(precision::scale_down([2.0_f32, 6.0], 4.0)?.to_vec::<f64>()?, [0.5, 1.5]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn scale_down(values: impl ArrayLike, factor: f64) -> Result<Array> {
    crate::divide(values, Scalar::new(factor))
}

/// The power of two just below the largest finite magnitude along `axes`, as a normal float64. The
/// axes are kept.
///
/// ```
/// # use strida::IntoAxes;
/// # use strida::{precision, prelude::*};
/// let a = array![[3.0, -20.0], [0.3, f64::INFINITY]];
/// assert_eq!(precision::magnitude(&a, 1.into_axes())?, array![[16.0], [0.25]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn magnitude(array: &ArrayRef, axes: Axes) -> Result<Array> {
    const EXPONENT: u64 = f64::INFINITY.to_bits();
    let sizes = match array.dtype().kind() {
        Kind::Complex => crate::fmax(array.real()?.abs()?, array.imag()?.abs()?)?,
        _ => array.abs()?,
    };
    let sizes = sizes.into_astype(DType::of::<f64>())?;
    let finite = crate::isfinite(&sizes)?;
    let largest = MAXIMUM.reduce(&sizes).axes(axes).keepdims().mask(&finite);
    let largest = largest.initial(f64::MIN_POSITIVE).run()?;
    largest.map(|size: f64| f64::from_bits(size.to_bits() & EXPONENT))
}
