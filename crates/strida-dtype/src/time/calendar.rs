//! The proleptic Gregorian calendar.
//!
//! The arithmetic counts years from March, which puts the leap day last, and in eras of 400 years,
//! after which the calendar repeats.

use super::unit::SECOND;
use super::{BaseUnit, NAT, TimeUnit, floor_div_rem, narrow};
use crate::{Result, ensure, err};

const ERA_DAYS: i128 = 146_097;
/// The days from 0000-03-01 to 1970-01-01.
const EPOCH_DAY: i128 = 719_468;
/// [`date_in_era`] holds for fewer days than this, though they go beyond the first era.
const MOST_DAYS: i128 = 1 << 30;

/// A date and a time of day, with no time zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CivilTime {
    year: i64,
    month: u8,
    day: u8,
    second_of_day: u32,
    attosecond: u64,
}

impl CivilTime {
    /// The start of a day. Months and days count from 1, and there is a year 0.
    pub fn new(year: i64, month: u8, day: u8) -> Result<Self> {
        let leap = year % 4 == 0 && (year % 100 != 0 || year % 400 == 0);
        let days = match month {
            2 => 28 + u8::from(leap),
            4 | 6 | 9 | 11 => 30,
            1..=12 => 31,
            _ => return Err(err!(Value, "the month must be from 1 to 12, not {month}")),
        };
        ensure!((1..=days).contains(&day), Value, "the day must be from 1 to {days}, not {day}");
        Ok(Self { year, month, day, second_of_day: 0, attosecond: 0 })
    }

    /// The same day at another time.
    pub fn at(self, hour: u8, minute: u8, second: u8, attosecond: u64) -> Result<Self> {
        ensure!(
            hour < 24 && minute < 60 && second < 60 && i128::from(attosecond) < SECOND,
            Value,
            "{hour:02}:{minute:02}:{second:02} and {attosecond} attoseconds is not a time of day"
        );
        let second_of_day = (u32::from(hour) * 60 + u32::from(minute)) * 60 + u32::from(second);
        Ok(Self { second_of_day, attosecond, ..self })
    }

    /// The moment that a datetime stands for. NaT and the generic unit stand for none.
    #[inline]
    pub fn from_ticks(ticks: i64, unit: impl Into<TimeUnit>) -> Result<Self> {
        let unit = unit.into();
        ensure!(ticks != NAT, Value, "NaT is not a date");
        check_unit(unit)?;
        let count = i128::from(ticks) * i128::from(unit.count());
        let length = unit.base().attoseconds();
        match unit.base() {
            BaseUnit::Year => Self::from_months(count * 12),
            BaseUnit::Month => Self::from_months(count),
            BaseUnit::Day => Self::from_days(count, 0, 0),
            BaseUnit::Second => Self::from_seconds(count, 0),
            _ if length >= SECOND => Self::from_seconds(count * whole_seconds(length), 0),
            _ => {
                let (seconds, rest) = floor_div_rem(count, floor_div_rem(SECOND, length).0);
                Self::from_seconds(seconds, (rest * length) as u64)
            }
        }
        .ok_or_else(|| err!(Overflow, "the year of the datetime64[{unit}] {ticks} overflows"))
    }

    fn from_months(months: i128) -> Option<Self> {
        let (years, month) = floor_div_rem(months, 12);
        Self::new((years + 1970).try_into().ok()?, month as u8 + 1, 1).ok()
    }

    #[inline]
    fn from_seconds(seconds: i128, attosecond: u64) -> Option<Self> {
        let (days, second_of_day) = floor_div_rem(seconds, 86_400);
        Self::from_days(days, second_of_day as u32, attosecond)
    }

    #[inline]
    fn from_days(days: i128, second_of_day: u32, attosecond: u64) -> Option<Self> {
        let (era, day) = match days + EPOCH_DAY {
            day @ 0..MOST_DAYS => (0, day),
            day => floor_div_rem(day, ERA_DAYS),
        };
        let (year, month, day) = date_in_era(day as u32);
        Some(Self {
            year: (era * 400 + i128::from(year + month / 10)).try_into().ok()?,
            month: ((month + 2) % 12 + 1) as u8,
            day: (day + 1) as u8,
            second_of_day,
            attosecond,
        })
    }

    fn seconds(self) -> i128 {
        let (era, year) = floor_div_rem(i128::from(self.year) - i128::from(self.month < 3), 400);
        let month = (u32::from(self.month) + 9) % 12;
        let day =
            days_before_year(year as u32) + days_before_month(month) + u32::from(self.day) - 1;
        (era * ERA_DAYS + i128::from(day) - EPOCH_DAY) * 86_400 + i128::from(self.second_of_day)
    }

    /// The datetime in `unit` that this moment falls in, which rounds toward the past.
    pub fn to_ticks(self, unit: impl Into<TimeUnit>) -> Result<i64> {
        let unit = unit.into();
        check_unit(unit)?;
        let (years, length) = (i128::from(self.year) - 1970, unit.base().attoseconds());
        let count = match unit.base() {
            BaseUnit::Year => Some(years),
            BaseUnit::Month => Some(years * 12 + i128::from(self.month) - 1),
            _ if length >= SECOND => Some(floor_div_rem(self.seconds(), whole_seconds(length)).0),
            _ => self.seconds().checked_mul(floor_div_rem(SECOND, length).0).and_then(|whole| {
                whole.checked_add(floor_div_rem(self.attosecond.into(), length).0)
            }),
        };
        count.and_then(|count| narrow(floor_div_rem(count, unit.count().into()).0)).ok_or_else(
            || {
                err!(
                    Overflow,
                    "{self} is out of the range of datetime64[{unit}]; use a longer unit"
                )
            },
        )
    }

    /// The moment `seconds` later, unless its year overflows.
    pub fn shifted(self, seconds: i64) -> Option<Self> {
        Self::from_seconds(self.seconds() + i128::from(seconds), self.attosecond)
    }

    /// The year.
    pub fn year(self) -> i64 {
        self.year
    }

    /// The month, from 1 to 12.
    pub fn month(self) -> u8 {
        self.month
    }

    /// The day of the month, from 1.
    pub fn day(self) -> u8 {
        self.day
    }

    /// The hour, from 0 to 23.
    pub fn hour(self) -> u8 {
        (self.second_of_day / 3600) as u8
    }

    /// The minute, from 0 to 59.
    pub fn minute(self) -> u8 {
        (self.second_of_day / 60 % 60) as u8
    }

    /// The second, from 0 to 59.
    pub fn second(self) -> u8 {
        (self.second_of_day % 60) as u8
    }

    /// The fraction of the second, in units of 10⁻¹⁸.
    pub fn attosecond(self) -> u64 {
        self.attosecond
    }
}

/// The year, the month since March and the day of the month, each counted from 0.
#[inline]
fn date_in_era(day: u32) -> (u32, u32, u32) {
    // These are Neri and Schneider's (2022) affine functions, whose chain of products is short.
    let (century, in_century) = ((4 * day + 3) / 146_097, (4 * day + 3) % 146_097);
    let years = u64::from(in_century | 3) * 2_939_745;
    let months = 2141 * (years as u32 / (4 * 2_939_745)) + 1305;
    (100 * century + (years >> 32) as u32, months >> 16, (months & 0xffff) / 2141)
}

/// The month that a day falls in. Both count from the start of 1970.
#[inline]
pub(super) fn month_of_day(day: i32) -> i64 {
    let day = i64::from(day) + EPOCH_DAY as i64;
    let (year, month, _) = date_in_era(day.rem_euclid(ERA_DAYS as i64) as u32);
    (day.div_euclid(ERA_DAYS as i64) * 400 + i64::from(year) - 1970) * 12 + i64::from(month) + 2
}

fn whole_seconds(attoseconds: i128) -> i128 {
    // Taking out the factors of two first leaves a 64-bit division by a constant.
    ((attoseconds >> 18) as u64 / (SECOND >> 18) as u64).into()
}

#[inline]
fn days_before_year(year_of_era: u32) -> u32 {
    365 * year_of_era + year_of_era / 4 - year_of_era / 100
}

#[inline]
fn days_before_month(months_since_march: u32) -> u32 {
    (153 * months_since_march + 2) / 5
}

fn check_unit(unit: TimeUnit) -> Result<()> {
    ensure!(!unit.is_generic(), Value, "a datetime64 other than NaT needs a unit, as in 'M8[s]'");
    Ok(())
}
