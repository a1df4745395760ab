//! Counts from one unit to another.

use super::calendar::month_of_day;
use super::unit::gcd;
use super::{BaseUnit, CivilTime, NAT, TimeUnit, floor_div_rem, narrow};
use crate::{Kind, Result, ensure, err};

/// A change of unit, worked out once for many values. It rounds toward the past.
///
/// ```
/// use strida_dtype::Kind;
/// use strida_dtype::time::{BaseUnit, Rescale};
///
/// let to_hours = Rescale::new(BaseUnit::Minute.into(), BaseUnit::Hour.into(), Kind::Timedelta)?;
/// assert_eq!((to_hours.apply(90)?, to_hours.apply(-90)?), (1, -2));
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Rescale {
    from: TimeUnit,
    to: TimeUnit,
    method: Method,
}

#[derive(Clone, Copy, Debug)]
enum Method {
    Multiply(i64),
    Divide(i64),
    Ratio(i128, i128),
    /// From a unit that a day has so many of, to months or years.
    Months(i64),
    Calendar,
}

impl Rescale {
    /// The change for values of `kind`. A timedelta takes years and months at their mean lengths.
    pub fn new(from: TimeUnit, to: TimeUnit, kind: Kind) -> Result<Self> {
        if from.is_generic() {
            return Ok(Self { from, to, method: Method::Multiply(1) });
        }
        ensure!(!to.is_generic(), Value, "cannot convert the unit [{from}] to the generic unit");
        from.base().check_ratio(to.base())?;
        let common = gcd(from.attoseconds(), to.attoseconds());
        let (up, down) = (from.attoseconds() / common, to.attoseconds() / common);
        let uneven = from.base().is_calendar() != to.base().is_calendar();
        let method = match (i64::try_from(up), i64::try_from(down)) {
            _ if uneven && kind == Kind::Datetime => {
                let (day, tick) = (BaseUnit::Day.attoseconds(), from.attoseconds());
                let per_day =
                    i64::try_from(day / tick).ok().filter(|_| day % tick == 0 && to.count() == 1);
                per_day.map_or(Method::Calendar, Method::Months)
            }
            (Ok(up), Ok(1)) => Method::Multiply(up),
            (Ok(1), Ok(down)) => Method::Divide(down),
            _ => Method::Ratio(up, down),
        };
        Ok(Self { from, to, method })
    }

    fn by_calendar(&self, ticks: i64) -> Result<i64> {
        CivilTime::from_ticks(ticks, self.from)?.to_ticks(self.to)
    }

    /// Converts one count. NaT stays NaT, and a count that does not fit is an error.
    #[inline(always)]
    pub fn apply(&self, ticks: i64) -> Result<i64> {
        let scaled = match self.method {
            _ if ticks == NAT => return Ok(NAT),
            Method::Multiply(up) => ticks.checked_mul(up).filter(|&ticks| ticks != NAT),
            Method::Divide(down) => Some(ticks.div_euclid(down)),
            Method::Ratio(up, down) => {
                up.checked_mul(ticks.into()).and_then(|wide| narrow(floor_div_rem(wide, down).0))
            }
            Method::Months(per_day) => {
                let day = if per_day == 1 { ticks } else { ticks.div_euclid(per_day) };
                let Ok(month) = day.try_into().map(month_of_day) else {
                    return self.by_calendar(ticks);
                };
                Some(if self.to.base() == BaseUnit::Year { month.div_euclid(12) } else { month })
            }
            Method::Calendar => return self.by_calendar(ticks),
        };
        scaled.ok_or_else(|| {
            err!(
                Overflow,
                "the count {ticks} overflows from the unit [{}] to [{}]",
                self.from,
                self.to
            )
        })
    }
}

#[test]
fn months_and_years_are_those_of_the_calendar() {
    let days =
        (-800_000..800_000).step_by(23).chain(-800..800).chain([1 << 31, -(1 << 31), 1 << 40]);
    for (from, per_day) in [(BaseUnit::Day, 1), (BaseUnit::Hour, 24), (BaseUnit::Second, 86_400)] {
        for to in [BaseUnit::Month, BaseUnit::Year] {
            let rescale = Rescale::new(from.into(), to.into(), Kind::Datetime).unwrap();
            for ticks in days.clone().map(|day: i64| day * per_day - (day & 1)) {
                assert_eq!(rescale.apply(ticks).unwrap(), rescale.by_calendar(ticks).unwrap());
            }
        }
    }
}
