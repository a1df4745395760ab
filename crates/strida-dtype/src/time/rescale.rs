//! Counts from one unit to another.

use super::unit::gcd;
use super::{CivilTime, NAT, TimeUnit, floor_div_rem, narrow};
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
            _ if uneven && kind == Kind::Datetime => Method::Calendar,
            (Ok(up), Ok(1)) => Method::Multiply(up),
            (Ok(1), Ok(down)) => Method::Divide(down),
            _ => Method::Ratio(up, down),
        };
        Ok(Self { from, to, method })
    }

    /// Converts one count. NaT stays NaT, and a count that does not fit is an error.
    #[inline]
    pub fn apply(&self, ticks: i64) -> Result<i64> {
        let scaled = match self.method {
            _ if ticks == NAT => return Ok(NAT),
            Method::Multiply(up) => ticks.checked_mul(up).filter(|&ticks| ticks != NAT),
            Method::Divide(down) => Some(ticks.div_euclid(down)),
            Method::Ratio(up, down) => {
                up.checked_mul(ticks.into()).and_then(|wide| narrow(floor_div_rem(wide, down).0))
            }
            Method::Calendar => return CivilTime::from_ticks(ticks, self.from)?.to_ticks(self.to),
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
