//! A second attempt for floats whose intermediate results leave their range.

use strida_dtype::Kind;
use strida_ufunc::{Action, ErrorState};

use crate::ufuncs::MAXIMUM;
use crate::{Array, ArrayLike, ArrayRef, Axes, CowArray, DType, ErrorKind, Result, Scalar};

/// Whether the processor flags an overflow. Where it does not, only the result can show one.
const HAS_FLAGS: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

/// The result of `plain`, which computes in `dtype`. If a float overflows on the way, it is that of
/// `scaled`, cast to the dtype that `plain` gives. Only the overflows of `scaled` are reported.
pub fn retry_on_overflow(
    dtype: &DType,
    plain: &dyn Fn() -> Result<Array>,
    scaled: &dyn Fn() -> Result<Array>,
) -> Result<Array> {
    retry(|state| state.overflow(Action::Error), dtype, plain, scaled)
}

/// As [`retry_on_overflow`], and after an underflow too.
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
        // A user's dtype may have no loop with float64, so it cannot be scaled.
        Err(error) if error.kind() == ErrorKind::NoLoop => plain(),
        outcome => outcome?.into_astype(model.dtype()),
    }
}

fn is_finite(array: &ArrayRef) -> bool {
    crate::isfinite(array).and_then(|finite| finite.all(..)?.item()).unwrap_or(true)
}

/// `array`, as float32 if it holds smaller floats.
pub fn widen_half(array: &ArrayRef) -> Result<CowArray<'_>> {
    match array.dtype().is_half_size_float() {
        true => array.astype(DType::of::<f32>()).map(Into::into),
        false => Ok(array.into()),
    }
}

/// `values / factor`, in at least double precision. The division is exact if `factor` is a power of
/// two.
pub fn scale_down(values: impl ArrayLike, factor: f64) -> Result<Array> {
    crate::divide(values, Scalar::new(factor))
}

/// The power of two just below the largest finite magnitude along `axes`, as a normal float64. The
/// axes are kept.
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
