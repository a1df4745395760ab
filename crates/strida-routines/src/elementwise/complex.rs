//! The angles of complex numbers, and whether they are real.

use strida_array::{
    Array, ArrayLike, ArrayRef, DType, Result, View, arctan2, asarray, logical_not, zeros,
};
use strida_dtype::{Kind, finfo};

/// The angle of each number in the complex plane, in radians from -π to π.
///
/// ```
/// let turns = strida::degrees(strida::angle([strida::c128::I, -strida::c128::I])?)?;
/// assert_eq!(turns.to_vec::<f64>()?, [90.0, -90.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn angle(z: impl ArrayLike) -> Result<Array> {
    let z = asarray(&z)?;
    if z.dtype().kind() == Kind::Complex { arctan2(z.imag()?, z.real()?) } else { arctan2(0, z) }
}

/// Which elements have an imaginary part other than zero.
///
/// ```
/// # use strida::{c128, prelude::*};
/// assert_eq!(strida::iscomplex([c128::ONE, c128::I])?, array![false, true]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn iscomplex(z: impl ArrayLike) -> Result<Array> {
    let z = asarray(&z)?;
    match z.dtype().kind() {
        Kind::Complex => z.imag()?.not_equal(0),
        _ => zeros(z.shape(), DType::of::<bool>()),
    }
}

/// Which elements have no imaginary part, or one of zero.
///
/// ```
/// # use strida::{c128, prelude::*};
/// assert_eq!(strida::isreal([c128::ONE, c128::I])?, array![true, false]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn isreal(z: impl ArrayLike) -> Result<Array> {
    logical_not(iscomplex(z)?)
}

/// The real parts if every imaginary part is below `tolerance` in size, and otherwise the array.
///
/// A tolerance above 1 counts machine epsilons. NumPy's default is 100.
///
/// ```
/// # use strida::{c128, prelude::*};
/// let z = array![c128::new(2.0, 1e-15)];
/// assert_eq!(strida::real_if_close(&z, 100)?.to_vec::<f64>()?, [2.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn real_if_close(z: &ArrayRef, tolerance: impl Into<f64>) -> Result<View<'_>> {
    if z.dtype().kind() != Kind::Complex {
        return Ok(z.view());
    }
    let tolerance = tolerance.into();
    let limit = if tolerance > 1.0 { tolerance * finfo(z.dtype())?.eps() } else { tolerance };
    if z.imag()?.abs()?.less(limit)?.all(..)?.item()? { z.real() } else { Ok(z.view()) }
}
