//! Counting business days without walking through them.
//!
//! The rank of a date is the number of business days before it, from an arbitrary origin. Whole
//! weeks give it by a multiplication, and holidays by a binary search. A count is then a difference of
//! ranks, and an offset is the business day that has another rank.

use strida_array::{
    Array, ArrayLike, ArrayRef, Casting, CowArray, DType, Result, asarray, unique, zip,
};
use strida_dtype::time::{BaseUnit, CivilTime, NAT};
use strida_dtype::{Kind, check_cast, ensure, err};

use super::{Roll, Weekmask};

/// The position of 1 January 1970 in a week that starts on Monday.
const THURSDAY: usize = 3;

/// A working week and its holidays. The default is Monday to Friday, with none.
///
/// Dates are `datetime64` in days or a longer unit, or ISO 8601 text. Arguments broadcast together.
///
/// ```
/// use strida::{BusdayCalendar, Roll, Weekmask, prelude::*};
///
/// let holidays = Array::from_strs(&["2024-12-25", "2024-12-26"], -1)?;
/// let office = BusdayCalendar::new(Weekmask::default(), holidays)?;
/// assert_eq!(office.offset("2024-12-24", 1, Roll::Raise)?.to_string(), "2024-12-27");
/// assert_eq!(office.count("2024-12", "2025-01")?.item::<i64>()?, 20);
/// assert!(!office.is_busday("2024-12-25")?.item::<bool>()?);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BusdayCalendar {
    weekmask: Weekmask,
    /// The working days among the first seven of 1970.
    working: Vec<i64>,
    /// The same days as bits, for two weeks.
    worked: u32,
    /// How many of those come before each of the seven, and last how many there are.
    before: [i64; 8],
    /// Sorted and distinct, and all on working days.
    holidays: Vec<i64>,
    /// The rank of each holiday, which is that of the next business day.
    holiday_ranks: Vec<i128>,
}

impl Default for BusdayCalendar {
    fn default() -> Self {
        Weekmask::default().into()
    }
}

/// A week with no holidays.
impl From<Weekmask> for BusdayCalendar {
    fn from(weekmask: Weekmask) -> Self {
        let days = weekmask.days();
        let working: Vec<_> = (0..7).filter(|&day| days[(day as usize + THURSDAY) % 7]).collect();
        let before =
            std::array::from_fn(|day| working.partition_point(|&it| it < day as i64) as i64);
        let worked = working.iter().map(|day| 1 << day | 1 << (day + 7)).sum();
        Self { weekmask, working, worked, before, holidays: Vec::new(), holiday_ranks: Vec::new() }
    }
}

impl BusdayCalendar {
    /// A calendar with these holidays, in any order. NaT and days that are not worked are ignored.
    pub fn new(weekmask: Weekmask, holidays: impl ArrayLike) -> Result<Self> {
        Self::from(weekmask).with_holidays(&asarray(&holidays)?)
    }

    fn with_holidays(self, holidays: &ArrayRef) -> Result<Self> {
        let mut holidays: Vec<i64> = unique(days(holidays)?)?.into_vec()?;
        holidays.retain(|&day| self.has(day));
        let ranks = holidays.iter().zip(0..).map(|(&day, earlier)| self.rank(day) - earlier);
        Ok(Self { holiday_ranks: ranks.collect(), holidays, ..self })
    }

    /// The working week.
    pub fn weekmask(&self) -> Weekmask {
        self.weekmask
    }

    /// The holidays that fall on working days, in order.
    pub fn holidays(&self) -> Result<Array> {
        asarray(&self.holidays)?.astype(day_dtype())
    }

    /// Whether each date is a business day. NaT is none.
    pub fn is_busday(&self, dates: impl ArrayLike) -> Result<Array> {
        self.test(&asarray(&dates)?)
    }

    /// Each date rolled to a business day, and then moved by so many business days.
    pub fn offset(
        &self,
        dates: impl ArrayLike,
        offsets: impl ArrayLike,
        roll: Roll,
    ) -> Result<Array> {
        self.offset_all(&asarray(&dates)?, &asarray(&offsets)?, roll)
    }

    /// The number of business days from `begin`, which counts, to `end`, which does not. It is
    /// negative if `end` is the earlier.
    pub fn count(&self, begin: impl ArrayLike, end: impl ArrayLike) -> Result<Array> {
        self.count_all(&asarray(&begin)?, &asarray(&end)?)
    }

    fn test(&self, dates: &ArrayRef) -> Result<Array> {
        // Copies stay in registers, where the fields would be read again after each store.
        let (worked, holidays) = (self.worked, &self.holidays[..]);
        let days = days(dates)?;
        match holidays {
            [] => zip((&days,)).map(move |day: i64| is_busday(worked, &[], day)),
            _ => zip((&days,)).map(move |day: i64| is_busday(worked, holidays, day)),
        }
    }

    fn offset_all(&self, dates: &ArrayRef, offsets: &ArrayRef, roll: Roll) -> Result<Array> {
        let offsets = counts(offsets, &DType::of::<i64>(), Casting::Safe)?;
        let moved = try_map(&days(dates)?, &offsets, &|day, offset| {
            self.rolled(day, roll)?.map_or(Ok(NAT), |rank| self.day_of(rank + i128::from(offset)))
        });
        moved?.into_view_as(day_dtype())
    }

    fn count_all(&self, begin: &ArrayRef, end: &ArrayRef) -> Result<Array> {
        try_map(&days(begin)?, &days(end)?, &|begin, end| {
            ensure!(begin != NAT && end != NAT, Value, "cannot count business days to or from NaT");
            let mut count = self.rank(end) - self.rank(begin);
            if end < begin {
                count += i128::from(self.has(end)) - i128::from(self.has(begin));
            }
            count.try_into().map_err(|_| err!(Overflow, "{count} business days overflow int64"))
        })
    }

    fn has(&self, day: i64) -> bool {
        is_busday(self.worked, &self.holidays, day)
    }

    fn rank(&self, day: i64) -> i128 {
        let in_weeks = i128::from(day.div_euclid(7)) * i128::from(self.before[7]);
        let holidays = self.holidays.partition_point(|&holiday| holiday < day);
        in_weeks + i128::from(self.before[day.rem_euclid(7) as usize]) - holidays as i128
    }

    /// The business day that has this rank.
    fn day_of(&self, rank: i128) -> Result<i64> {
        let holidays = self.holiday_ranks.partition_point(|&own| own <= rank);
        let day = i64::try_from(rank + holidays as i128).ok().and_then(|worked| {
            let (week, nth) =
                (worked.div_euclid(self.before[7]), worked.rem_euclid(self.before[7]));
            i64::try_from(i128::from(week) * 7 + i128::from(self.working[nth as usize])).ok()
        });
        day.filter(|&day| day != NAT)
            .ok_or_else(|| err!(Overflow, "a business day is out of the range of datetime64[D]"))
    }

    /// The rank of the business day that `day` rolls to, or `None` for NaT.
    fn rolled(&self, day: i64, roll: Roll) -> Result<Option<i128>> {
        if day == NAT {
            ensure!(roll != Roll::Raise, Value, "NaT is no business day; choose another roll");
            return Ok(None);
        }
        let (following, preceding) = (self.rank(day), self.rank(day) - 1);
        let in_month =
            |rank| Ok::<_, strida_array::Error>(month(self.day_of(rank)?)? == month(day)?);
        Ok(Some(match roll {
            _ if self.has(day) => following,
            Roll::Raise => {
                let date = CivilTime::from_ticks(day, BaseUnit::Day)?;
                let (year, month, day) = (date.year(), date.month(), date.day());
                return Err(err!(
                    Value,
                    "{year:04}-{month:02}-{day:02} is no business day; choose another roll"
                ));
            }
            Roll::Nat => return Ok(None),
            Roll::ModifiedFollowing if !in_month(following)? => preceding,
            Roll::ModifiedPreceding if !in_month(preceding)? => following,
            Roll::Following | Roll::ModifiedFollowing => following,
            Roll::Preceding | Roll::ModifiedPreceding => preceding,
        }))
    }
}

#[inline]
fn is_busday(worked: u32, holidays: &[i64], day: i64) -> bool {
    // Weekdays of unordered dates are too random to branch on.
    (day != NAT) & (worked >> (day % 7 + 7) & 1 != 0) & holidays.binary_search(&day).is_err()
}

fn month(day: i64) -> Result<i64> {
    CivilTime::from_ticks(day, BaseUnit::Day)?.to_ticks(BaseUnit::Month)
}

fn day_dtype() -> DType {
    DType::datetime(BaseUnit::Day)
}

/// Dates as days since 1970.
fn days(dates: &ArrayRef) -> Result<CowArray<'_>> {
    let is_text = matches!(dates.dtype().kind(), Kind::Bytes | Kind::Unicode | Kind::String);
    counts(dates, &day_dtype(), if is_text { Casting::Unsafe } else { Casting::Safe })
}

/// The `i64` that each value is stored as, once it is cast to `dtype`.
fn counts<'a>(values: &'a ArrayRef, dtype: &DType, casting: Casting) -> Result<CowArray<'a>> {
    check_cast(values.dtype(), dtype, casting)?;
    Ok(match values.dtype() == dtype {
        true => values.view_as(DType::of::<i64>())?.into(),
        false => values.astype(dtype)?.into_view_as(DType::of::<i64>())?.into(),
    })
}

/// `f` of each pair of elements, or its first error.
fn try_map(a: &ArrayRef, b: &ArrayRef, f: &dyn Fn(i64, i64) -> Result<i64>) -> Result<Array> {
    let mut failure = None;
    let result = zip((a, b)).map(|a: i64, b: i64| match failure {
        Some(_) => 0,
        None => f(a, b).map_err(|error| failure = Some(error)).unwrap_or(0),
    });
    failure.map_or(result, Err)
}
