//! Which casts are allowed, at which level.

use core::fmt;
use core::str::FromStr;

use crate::{Class, DType, Error, Result, ensure, err, numeric_dtypes, registry};

/// How much a cast may change values. The levels are ordered from strictest to loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Casting {
    /// The dtypes must be the same.
    No,
    /// Only the byte order may change.
    Equiv,
    /// Every value is kept.
    Safe,
    /// Safe, or within a kind, like float64 to float32.
    SameKind,
    /// Any cast that exists.
    Unsafe,
}

const NAMES: [(Casting, &str); 5] = [
    (Casting::No, "no"),
    (Casting::Equiv, "equiv"),
    (Casting::Safe, "safe"),
    (Casting::SameKind, "same_kind"),
    (Casting::Unsafe, "unsafe"),
];

impl fmt::Display for Casting {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(NAMES[*self as usize].1)
    }
}

impl FromStr for Casting {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let level = NAMES.iter().find(|(_, name)| *name == text).map(|&(level, _)| level);
        level.ok_or_else(|| {
            err!(Value, "casting must be one of 'no', 'equiv', 'safe', 'same_kind' or 'unsafe', not '{text}'")
        })
    }
}

/// The pairs of classes that a cast serves.
///
/// A lookup tries `Between`, then `From`, then `To`, and takes the first rule that allows the cast.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CastKey {
    /// From the first class to the second.
    Between(Class, Class),
    /// From this class to any other.
    From(Class),
    /// From any class to this one.
    To(Class),
}

impl fmt::Display for CastKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Between(from, to) => write!(f, "from {from} to {to}"),
            Self::From(from) => write!(f, "from {from} to any dtype"),
            Self::To(to) => write!(f, "from any dtype to {to}"),
        }
    }
}

/// The registered rule that serves a cast between two dtypes in native byte order, and the level
/// that it needs. The cast's loop is in the kernel table under the same key.
///
/// ```
/// # use strida_dtype::{CastKey, Casting, DType, find_cast_rule};
/// let (from, to) = (DType::of::<i8>(), DType::of::<f32>());
/// let key = CastKey::Between(from.class(), to.class());
/// assert_eq!(find_cast_rule(&from, &to), Some((key, Casting::Safe)));
/// ```
pub fn find_cast_rule(from: &DType, to: &DType) -> Option<(CastKey, Casting)> {
    let (a, b) = (from.class(), to.class());
    [CastKey::Between(a, b), CastKey::From(a), CastKey::To(b)]
        .into_iter()
        .find_map(|key| Some((key, registry().casts.get(&key)?(from, to)?)))
}

/// For two dtypes in native byte order that have no cast of their own: the built-in number through
/// which the cast goes, and the level that it needs.
///
/// The first step is safe, so only the second can lose anything. Of several ways, the safest wins,
/// and then the narrowest.
///
/// ```
/// # use strida_dtype::{CastKey, Casting, DType, Element, StorageOf, find_cast_chain, registry};
/// #[derive(Clone, Default)]
/// struct Cents(i32);
/// # impl Element for Cents {
/// #     const NAME: &'static str = "cents";
/// #     const STORAGE: StorageOf<Self> = StorageOf::owning();
/// #     fn format(&self, out: &mut dyn std::fmt::Write) -> std::fmt::Result {
/// #         write!(out, "{}", self.0)
/// #     }
/// # }
/// let (byte, int, cents) = (DType::of::<u8>(), DType::of::<i32>(), DType::of::<Cents>());
/// registry().add_cast_rule(CastKey::Between(int.class(), cents.class()), |_, _| Some(Casting::Safe))?;
/// assert_eq!(find_cast_chain(&byte, &cents), Some((int, Casting::Safe)));
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn find_cast_chain(from: &DType, to: &DType) -> Option<(DType, Casting)> {
    let (a, b) = (from.class(), to.class());
    // A rule for the very pair that refuses the cast has the last word.
    let is_settled = a == b || registry().has_cast_rule(CastKey::Between(a, b));
    if is_settled || from.has_parts() || to.has_parts() || find_cast_rule(from, to).is_some() {
        return None;
    }
    let through = |middle: DType| {
        find_cast_rule(from, &middle).filter(|&(_, level)| level <= Casting::Safe)?;
        let (_, level) = find_cast_rule(&middle, to)?;
        Some((middle, level.max(Casting::Safe)))
    };
    numeric_dtypes().into_iter().filter_map(through).min_by_key(|&(_, level)| level)
}

/// The strictest level that allows a cast, or `None` if there is no such cast.
///
/// ```
/// # use strida_dtype::{Casting, DType, cast_safety};
/// assert_eq!(cast_safety(&DType::of::<f64>(), &DType::of::<i64>()), Some(Casting::Unsafe));
/// ```
pub fn cast_safety(from: &DType, to: &DType) -> Option<Casting> {
    if from == to {
        return Some(Casting::No);
    }
    // Arrays can have the generic time unit, so a cast to it is judged as it stands.
    let to = if to.time_unit().is_some() { to.clone() } else { to.complete_for(from) };
    if from.eq_ignore_byte_order(&to) {
        return Some(if *from == to { Casting::No } else { Casting::Equiv });
    }
    let unswapped = |dtype: &DType| if dtype.is_swapped() { dtype.native() } else { dtype.clone() };
    let (from, to) = (unswapped(from), unswapped(&to));
    let direct = find_cast_rule(&from, &to).map(|(_, safety)| safety.max(Casting::Equiv));
    direct.or_else(|| find_cast_chain(&from, &to).map(|(_, safety)| safety))
}

/// Whether `casting` allows a cast, as `numpy.can_cast`.
///
/// ```
/// # use strida_dtype::{Casting, DType, can_cast};
/// let (double, single) = (DType::of::<f64>(), DType::of::<f32>());
/// assert!(can_cast(&double, &single, Casting::SameKind));
/// assert!(!can_cast(&double, &single, Casting::Safe));
/// ```
#[inline]
pub fn can_cast(from: &DType, to: &DType, casting: Casting) -> bool {
    from.is(to) || cast_safety(from, to).is_some_and(|needed| needed <= casting)
}

/// As [`can_cast`], with an error that names the level which the cast needs.
///
/// ```
/// use strida_dtype::{Casting, DType, check_cast};
///
/// let error = check_cast(&DType::of::<f64>(), &DType::of::<f32>(), Casting::Safe).unwrap_err();
/// assert!(error.to_string().ends_with("that takes 'same_kind'"));
/// ```
#[inline]
pub fn check_cast(from: &DType, to: &DType, casting: Casting) -> Result<()> {
    if from.is(to) {
        return Ok(());
    }
    let needed =
        cast_safety(from, to).ok_or_else(|| err!(Cast, "there is no cast from {from} to {to}"))?;
    ensure!(
        needed <= casting,
        Cast,
        "cannot cast from {from} to {to} under the rule '{casting}'; that takes '{needed}'"
    );
    Ok(())
}
