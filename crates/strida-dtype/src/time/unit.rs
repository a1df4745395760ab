//! Units of time, their spellings and their common divisors.

use core::fmt;
use core::str::FromStr;

use crate::{Casting, DType, Error, Kind, Result, ensure, err};

/// A unit of time without a multiple, ordered from the longest to the shortest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum BaseUnit {
    /// No unit yet: it takes that of whatever it meets.
    Generic,
    /// `Y`
    Year,
    /// `M`
    Month,
    /// `W`
    Week,
    /// `D`
    Day,
    /// `h`
    Hour,
    /// `m`
    Minute,
    /// `s`
    Second,
    /// `ms`
    Millisecond,
    /// `us`
    Microsecond,
    /// `ns`
    Nanosecond,
    /// `ps`
    Picosecond,
    /// `fs`
    Femtosecond,
    /// `as`
    Attosecond,
}

pub(super) const SECOND: i128 = 1_000_000_000_000_000_000;

/// Each unit's code, plural and length in attoseconds. Years and months have their mean lengths.
const UNITS: [(BaseUnit, &str, &str, i128); 14] = [
    (BaseUnit::Generic, "generic", "generic time units", 1),
    (BaseUnit::Year, "Y", "years", 31_556_952 * SECOND),
    (BaseUnit::Month, "M", "months", 2_629_746 * SECOND),
    (BaseUnit::Week, "W", "weeks", 604_800 * SECOND),
    (BaseUnit::Day, "D", "days", 86_400 * SECOND),
    (BaseUnit::Hour, "h", "hours", 3_600 * SECOND),
    (BaseUnit::Minute, "m", "minutes", 60 * SECOND),
    (BaseUnit::Second, "s", "seconds", SECOND),
    (BaseUnit::Millisecond, "ms", "milliseconds", 10_i128.pow(15)),
    (BaseUnit::Microsecond, "us", "microseconds", 10_i128.pow(12)),
    (BaseUnit::Nanosecond, "ns", "nanoseconds", 10_i128.pow(9)),
    (BaseUnit::Picosecond, "ps", "picoseconds", 10_i128.pow(6)),
    (BaseUnit::Femtosecond, "fs", "femtoseconds", 10_i128.pow(3)),
    (BaseUnit::Attosecond, "as", "attoseconds", 1),
];

impl BaseUnit {
    /// NumPy's code, such as `ms`.
    pub fn code(self) -> &'static str {
        UNITS[self as usize].1
    }

    pub(crate) fn plural(self) -> &'static str {
        UNITS[self as usize].2
    }

    pub(super) fn attoseconds(self) -> i128 {
        UNITS[self as usize].3
    }

    /// Whether the length varies with the calendar.
    pub(super) fn is_calendar(self) -> bool {
        matches!(self, Self::Year | Self::Month)
    }

    /// This unit and the shorter ones.
    pub(super) fn and_shorter(self) -> impl Iterator<Item = Self> {
        UNITS[self as usize..].iter().map(|unit| unit.0)
    }

    /// Fails where NumPy finds the ratio of two units too large to work with.
    pub(super) fn check_ratio(self, other: Self) -> Result<()> {
        let (long, short) = (self.min(other).max(Self::Week), self.max(other).max(Self::Week));
        ensure!(
            long.attoseconds() / short.attoseconds() < 1 << 56,
            Overflow,
            "the ratio of the units [{}] and [{}] overflows; use units that are closer together",
            self.code(),
            other.code()
        );
        Ok(())
    }
}

/// The length of one tick: a multiple of a [`BaseUnit`], written like `s` or `15m`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct TimeUnit {
    base: BaseUnit,
    count: u32,
}

impl TimeUnit {
    /// No unit yet.
    pub const GENERIC: Self = Self { base: BaseUnit::Generic, count: 1 };

    /// `count` times `base`.
    pub fn new(count: u32, base: BaseUnit) -> Result<Self> {
        let most = if base == BaseUnit::Generic { 1 } else { i32::MAX as u32 };
        ensure!(
            (1..=most).contains(&count),
            DType,
            "the multiple of the unit [{}] must be from 1 to {most}, not {count}",
            base.code()
        );
        Ok(Self { base, count })
    }

    /// The unit without its multiple.
    pub fn base(self) -> BaseUnit {
        self.base
    }

    /// The multiple.
    pub fn count(self) -> u32 {
        self.count
    }

    /// Whether the unit is still open.
    pub fn is_generic(self) -> bool {
        self == Self::GENERIC
    }

    pub(super) fn attoseconds(self) -> i128 {
        self.base.attoseconds() * i128::from(self.count)
    }

    /// The longest unit in which values of all `dtypes` are whole numbers. A dtype with no unit
    /// counts as generic. It fails if a duration in months or years meets a unit of fixed length.
    pub fn common<'a>(dtypes: impl IntoIterator<Item = &'a DType> + Clone) -> Result<Self> {
        let mut all = DType::datetime(Self::GENERIC);
        for dtype in dtypes.clone() {
            all = DType::datetime(Self::of_pair(&all, dtype)?);
        }
        // A duration in months must also be checked against the units that came after it.
        dtypes.into_iter().try_fold(Self::GENERIC, |_, dtype| Self::of_pair(&all, dtype))
    }

    /// Any year or month starts on a whole day, but a duration of months is no number of days.
    pub(crate) fn of_pair(a: &DType, b: &DType) -> Result<Self> {
        let unit = |dtype: &DType| dtype.time_unit().unwrap_or(Self::GENERIC);
        let (longer, shorter) = if unit(a).base <= unit(b).base { (a, b) } else { (b, a) };
        let (long, short) = (unit(longer), unit(shorter));
        if long.is_generic() {
            return Ok(short);
        }
        let uneven = long.base.is_calendar() && !short.base.is_calendar();
        ensure!(
            !uneven || longer.kind() == Kind::Datetime,
            DType,
            "a duration in [{long}] has no common unit with [{short}], since years and months vary \
             in length"
        );
        long.base.check_ratio(short.base)?;
        // NumPy takes a year or a month for a week here.
        let length = if uneven { BaseUnit::Week } else { long.base }.attoseconds();
        let ticks = length / short.base.attoseconds() * i128::from(long.count);
        Ok(Self { base: short.base, count: gcd(ticks, short.count.into()) as u32 })
    }

    /// How safe it is to cast a datetime or a timedelta in this unit to the unit `to`.
    pub(crate) fn safety(self, to: Self, kind: Kind) -> Casting {
        let uneven = self.base.is_calendar() != to.base.is_calendar();
        let divides =
            || self.attoseconds() % to.attoseconds() == 0 && self.base.check_ratio(to.base).is_ok();
        if self.is_generic() {
            Casting::Safe
        } else if to.base >= BaseUnit::Second
            && self.base > to.base
            && self.attoseconds() == to.attoseconds()
        {
            // `1000ms` is `s` by another name.
            Casting::Equiv
        } else if to.is_generic() || (uneven && kind == Kind::Timedelta) {
            Casting::Unsafe
        } else if self.base <= to.base && (uneven || divides()) {
            Casting::Safe
        } else {
            Casting::SameKind
        }
    }

    /// This unit over `divisor`, in one of the next three shorter units, as in `D/3`.
    fn divided(self, divisor: u32) -> Option<Self> {
        let ratio = |base: BaseUnit| match (self.base, base) {
            (BaseUnit::Year, BaseUnit::Week) => 52,
            (BaseUnit::Year, BaseUnit::Day) => 365,
            (BaseUnit::Month, BaseUnit::Week) => 4,
            (BaseUnit::Month, BaseUnit::Day | BaseUnit::Hour) => {
                30 * BaseUnit::Day.attoseconds() / base.attoseconds()
            }
            _ => self.base.attoseconds() / base.attoseconds(),
        };
        let mut candidates = self.base.and_shorter().take(if self.is_generic() { 1 } else { 4 });
        let base = candidates.find(|&base| ratio(base).checked_rem(divisor.into()) == Some(0))?;
        let count = ratio(base) / i128::from(divisor) * i128::from(self.count);
        Self::new(count.try_into().ok()?, base).ok()
    }
}

pub(super) fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl From<BaseUnit> for TimeUnit {
    fn from(base: BaseUnit) -> Self {
        Self { base, count: 1 }
    }
}

impl fmt::Display for TimeUnit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.count != 1 {
            write!(f, "{}", self.count)?;
        }
        f.write_str(self.base.code())
    }
}

impl FromStr for TimeUnit {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let unknown = || {
            err!(
                DType,
                "the time unit '{text}' is not understood; give one such as 'D', 's' or '25us'"
            )
        };
        let (unit, divisor) = text.split_once('/').unwrap_or((text, "1"));
        let (count, code) = unit.split_at(unit.bytes().take_while(u8::is_ascii_digit).count());
        let count = if count.is_empty() { 1 } else { count.parse().map_err(|_| unknown())? };
        let code = if code == "μs" { "us" } else { code };
        let base = UNITS.iter().find(|unit| unit.1 == code).ok_or_else(unknown)?.0;
        Self::new(count, base)?.divided(divisor.parse().map_err(|_| unknown())?).ok_or_else(|| {
            err!(Value, "the divisor in '{text}' does not give a whole number of a shorter unit")
        })
    }
}
