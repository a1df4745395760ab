//! Casts that depend on the values, and not only on the dtypes.

use strida_array::ufunc::ErrorState;
use strida_array::ufuncs::LOGICAL_AND;
use strida_array::{
    Array, ArrayLike, ArrayRef, DType, IntoDType, LongDouble, Result, asarray, c64, c128, f16,
    isfinite, result_type,
};
use strida_dtype::{Kind, ensure, finfo, iinfo};

/// The smallest dtype of its kind whose range holds a number. Precision may be lost, and an integer
/// that is not negative gets an unsigned dtype. Any other array keeps its dtype.
///
/// ```
/// assert_eq!(strida::min_scalar_type(-260)?.to_string(), "int16");
/// assert_eq!(strida::min_scalar_type(3.1)?.to_string(), "float16");
/// assert_eq!(strida::min_scalar_type([3.1])?.to_string(), "float64");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn min_scalar_type(value: impl ArrayLike) -> Result<DType> {
    smallest_dtype(&asarray(&value)?)
}

fn smallest_dtype(value: &ArrayRef) -> Result<DType> {
    // NumPy's limits, which lie a little below the largest values.
    let floats = [
        (DType::of::<f16>(), 65000.0),
        (DType::of::<f32>(), 3.4e38),
        (DType::of::<f64>(), 1.7e308),
    ];
    let complexes = [(DType::of::<c64>(), 3.4e38), (DType::of::<c128>(), 1.7e308)];
    match value.dtype().kind() {
        _ if value.ndim() > 0 => Ok(value.dtype().clone()),
        Kind::Int => smallest_integer(value.item_as::<i64>()?.into()),
        Kind::UInt => smallest_integer(value.item_as::<u64>()?.into()),
        Kind::Float if !isfinite(value)?.item::<bool>()? => Ok(DType::of::<f16>()),
        Kind::Float => first_in_range(value, &floats),
        Kind::Complex => first_in_range(value, &complexes),
        _ => Ok(value.dtype().clone()),
    }
}

fn smallest_integer(value: i128) -> Result<DType> {
    let [narrow @ .., widest] = match value {
        0.. => [DType::of::<u8>(), DType::of::<u16>(), DType::of::<u32>(), DType::of::<u64>()],
        _ => [DType::of::<i8>(), DType::of::<i16>(), DType::of::<i32>(), DType::of::<i64>()],
    };
    let holds = |dtype: &DType| iinfo(dtype).is_ok_and(|it| (it.min()..=it.max()).contains(&value));
    Ok(narrow.into_iter().find(holds).unwrap_or(widest))
}

/// The first candidate, no larger than the dtype of `value`, whose limit both its parts stay below.
fn first_in_range(value: &ArrayRef, candidates: &[(DType, f64)]) -> Result<DType> {
    let size = |part: &ArrayRef| part.astype(DType::of::<LongDouble>())?.abs();
    let sizes = [size(&value.real()?)?, size(&value.imag()?)?];
    for (dtype, limit) in candidates.iter().filter(|it| it.0.itemsize() <= value.itemsize()) {
        if sizes[0].less(*limit)?.item()? && sizes[1].less(*limit)?.item()? {
            return Ok(dtype.clone());
        }
    }
    Ok(value.dtype().native())
}

/// A copy of numbers with another dtype. It is an error if a value would change: NumPy's
/// `casting="same_value"`.
///
/// ```
/// assert_eq!(strida::exact_cast([1.0, 200.0], "u1")?.to_vec::<u8>()?, [1, 200]);
/// assert!(strida::exact_cast([0.1], "f4").is_err());
/// # Ok::<(), strida::Error>(())
/// ```
#[doc(alias = "same_value")]
pub fn exact_cast(array: impl ArrayLike, dtype: impl IntoDType) -> Result<Array> {
    let array = asarray(&array)?;
    let cast = array.astype(dtype)?;
    check_same_values(&array, &cast).map(|()| cast)
}

/// Fails unless the numbers of `cast` are exactly those of `source`. NaN counts as the same as NaN.
///
/// This is the check of [`exact_cast`], for a cast that you made yourself. Unlike
/// [`equal`](strida_array::equal), it never rounds an integer to compare it with a float.
///
/// ```
/// assert!(strida::check_same_values([1.0, f64::NAN], [1.0, f32::NAN]).is_ok());
/// assert!(strida::check_same_values([i64::MAX], [i64::MAX as f64]).is_err());
/// ```
pub fn check_same_values(source: impl ArrayLike, cast: impl ArrayLike) -> Result<()> {
    check(&asarray(&source)?, &asarray(&cast)?)
}

fn check(source: &ArrayRef, cast: &ArrayRef) -> Result<()> {
    let (from, to) = (source.dtype(), cast.dtype());
    let are_numbers = [from, to].iter().all(|it| it.kind().is_numeric());
    ensure!(
        are_numbers,
        Value,
        "'same_value' casting is only for numbers, not from {from} to {to}"
    );
    // Widening a signalling NaN raises a flag, which is no fault of the cast.
    let same = source.shape() == cast.shape()
        && ErrorState::default().scope(|| have_same_values(source, cast))?;
    ensure!(same, Value, "could not cast 'same_value' from {from} to {to}");
    Ok(())
}

fn have_same_values(a: &ArrayRef, b: &ArrayRef) -> Result<bool> {
    let all = |truths: strida_array::Expr<'_>| truths.reduce(&LOGICAL_AND).axes(..).run()?.item();
    if !a.dtype().kind().is_inexact() && !b.dtype().kind().is_inexact() {
        // Integers of any two dtypes compare exactly.
        return all(a.lazy().equal(b));
    }
    let widened = |array: &ArrayRef| result_type([array.dtype(), &DType::of::<f64>()], []);
    let wide = result_type([&widened(a)?, &widened(b)?], [])?;
    // An integer that `wide` would round can equal no value of the other array.
    if finfo(&wide)?.nmant() < i64::BITS - 1 && !(fits_float64(a)? && fits_float64(b)?) {
        return Ok(false);
    }
    let (a, b) = (a.lazy().astype(&wide), b.lazy().astype(&wide));
    all(a.equal(&b).logical_or(a.isnan().logical_and(b.isnan())))
}

/// Whether float64 holds every element, if these are 64-bit integers.
fn fits_float64(array: &ArrayRef) -> Result<bool> {
    let fits = |n: i128| n as f64 as i128 == n;
    Ok(match array.dtype().native() {
        dtype if dtype.holds::<i64>() => array.iter::<i64>()?.all(|n| fits(n.into())),
        dtype if dtype.holds::<u64>() => array.iter::<u64>()?.all(|n| fits(n.into())),
        _ => true,
    })
}
