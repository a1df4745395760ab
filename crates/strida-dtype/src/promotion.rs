//! The common dtype of several operands (NEP 50).

use alloc::vec::Vec;
use core::cmp::Reverse;

use crate::registry::promotion_key;
use crate::{
    Casting, Class, DType, Kind, Number, Result, c64, can_cast, err, numeric_dtypes, registry,
};

/// The class that holds values of both classes, either of which may be weak.
///
/// ```
/// # use strida_dtype::{Class, DType, common_class};
/// let byte = DType::of::<u8>().class();
/// assert_eq!(common_class(byte, Class::WEAK_INT), Some(byte));
/// assert_eq!(common_class(byte, Class::WEAK_FLOAT), Some(DType::of::<f64>().class()));
/// ```
pub fn common_class(a: Class, b: Class) -> Option<Class> {
    if a == b {
        return Some(a);
    }
    let registered = |a, b| registry().promotions.get(&promotion_key(a, b));
    let wildcard = || match (registered(a, None), registered(b, None)) {
        (Some(x), Some(y)) if x != y => None,
        (x, y) => x.or(y),
    };
    registered(a, Some(b)).or_else(wildcard).or_else(|| match (a.is_weak(), b.is_weak()) {
        (true, true) => Some(if a.kind().rank() > b.kind().rank() { a } else { b }),
        (true, false) => with_weak(b, a),
        (false, true) => with_weak(a, b),
        (false, false) => {
            safe_target(a, b).or_else(|| safe_target(b, a)).or_else(|| shared_target(a, b))
        }
    })
}

fn with_weak(strong: Class, weak: Class) -> Option<Class> {
    match (strong.kind(), weak.kind()) {
        (kind, weak) if kind.is_numeric() && kind.rank() >= weak.rank() => Some(strong),
        // A complex number keeps a float's precision.
        (Kind::Float, Kind::Complex) => common_class(strong, DType::of::<c64>().class()),
        _ => common_class(strong, weak.strong()),
    }
}

fn safe_target(from: Class, to: Class) -> Option<Class> {
    can_cast(from.dtype()?, to.dtype()?, Casting::Safe).then_some(to)
}

/// The smallest built-in number that both classes cast to safely.
fn shared_target(a: Class, b: Class) -> Option<Class> {
    numeric_dtypes()
        .iter()
        .find_map(|to| safe_target(a, to.class()).and(safe_target(b, to.class())))
}

/// The smallest dtype that holds values of both, in native byte order, as `numpy.promote_types`.
///
/// ```
/// # use strida_dtype::{DType, promote_types};
/// assert_eq!(promote_types(&DType::of::<i8>(), &DType::of::<u8>())?, DType::of::<i16>());
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn promote_types(a: &DType, b: &DType) -> Result<DType> {
    let class = common_class(a.class(), b.class());
    class.ok_or_else(|| err!(DType, "{a} and {b} have no common dtype"))?.common(a, b)
}

/// The common dtype of any number of `dtypes`, or `None` of none. Unlike in [`promote_types`], dtypes
/// that are all equal keep their byte order and their layout.
///
/// ```
/// # use strida_dtype::{DType, promote_unequal};
/// let swapped: DType = ">i2".parse()?;
/// assert_eq!(promote_unequal([&swapped, &swapped])?, Some(swapped.clone()));
/// assert_eq!(promote_unequal([&swapped, &DType::of::<u16>()])?, Some(DType::of::<i32>()));
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn promote_unequal<'a>(dtypes: impl IntoIterator<Item = &'a DType>) -> Result<Option<DType>> {
    let mut dtypes = dtypes.into_iter();
    let widen =
        |all: DType, next: &DType| if all == *next { Ok(all) } else { promote_types(&all, next) };
    dtypes.next().map(|first| dtypes.try_fold(first.clone(), widen)).transpose()
}

/// The common dtype of arrays of `dtypes` and of bare `numbers`, as `numpy.result_type`.
///
/// ```
/// use strida_dtype::{DType, Number, result_type};
///
/// let single = DType::of::<f32>();
/// assert_eq!(result_type([&single], [Number::from(2.5_f64)])?, single);
/// assert_eq!(result_type([&DType::of::<i8>()], [Number::from(2.5)])?, DType::of::<f64>());
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn result_type<'a>(
    dtypes: impl IntoIterator<Item = &'a DType>,
    numbers: impl IntoIterator<Item = Number>,
) -> Result<DType> {
    promote_all(dtypes.into_iter().collect(), numbers.into_iter().collect())
}

fn promote_all(mut dtypes: Vec<&DType>, numbers: Vec<Number>) -> Result<DType> {
    // Promotion is not associative: int8, uint8 and float16 give float16 only if the float leads.
    dtypes.sort_by_key(|dtype| Reverse((dtype.kind() == Kind::Object, dtype.kind().rank())));
    let Some((first, rest)) = dtypes.split_first() else {
        let widest = numbers.iter().max_by_key(|number| number.class().kind().rank());
        return match (widest, numbers.len()) {
            (None, _) => Err(err!(Value, "result_type needs at least one dtype or number")),
            (Some(only), 1) => Ok(only.default_dtype()),
            (Some(widest), _) => {
                Ok(widest.class().strong().dtype().expect("numbers have no parameters").clone())
            }
        };
    };
    // Even alone, a record loses its gaps.
    let first = if first.has_parts() { promote_types(first, first)? } else { first.native() };
    let common = rest.iter().try_fold(first, |common, next| promote_types(&common, next))?;
    numbers.iter().try_fold(common, |common, number| {
        match common_class(common.class(), number.class()) {
            Some(_) if !number.class().is_weak() => promote_types(&common, &number.default_dtype()),
            Some(class) if class == common.class() && !class.kind().is_text() => Ok(common),
            Some(class) if class.dtype().is_some() => class.common(&common, &common),
            _ => Err(err!(DType, "{common} and the number {number} have no common dtype")),
        }
    })
}
