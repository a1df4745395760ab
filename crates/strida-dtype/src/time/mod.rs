//! Units of time and the calendar, for `datetime64` and `timedelta64`.
//!
//! Both dtypes store an `i64` count of ticks of a [`TimeUnit`]. A datetime counts from the start of
//! 1970 in the proleptic Gregorian calendar, with no time zone and no leap seconds.
//!
//! ```
//! use strida_dtype::time::{BaseUnit, CivilTime};
//! use strida_dtype::{DType, Scalar};
//!
//! let day = Scalar::parse("1969-07-20", DType::datetime(BaseUnit::Day))?;
//! assert_eq!(day.item::<i64>()?, -165);
//! assert_eq!(CivilTime::from_ticks(-165, BaseUnit::Day)?.month(), 7);
//! # Ok::<(), strida_dtype::Error>(())
//! ```

mod calendar;
mod clock;
mod iso;
mod rescale;
mod unit;

pub use calendar::CivilTime;
pub use iso::parse_datetime;
pub use iso::write_datetime;
pub use rescale::Rescale;
pub use unit::{BaseUnit, TimeUnit};

/// The count that stands for "not a time", which behaves like NaN.
pub const NAT: i64 = i64::MIN;

/// A count that fits a datetime or a timedelta.
fn narrow(ticks: i128) -> Option<i64> {
    i64::try_from(ticks).ok().filter(|&ticks| ticks != NAT)
}

/// Floor division by a positive number, in 64 bits where it can be, which is much quicker.
#[inline(always)]
fn floor_div_rem(n: i128, divisor: i128) -> (i128, i128) {
    match (i64::try_from(n), i64::try_from(divisor)) {
        (Ok(n), Ok(divisor)) => {
            // Inverting the bits before and after rounds a negative quotient down, with no branch.
            let sign = n >> 63;
            let quotient = ((n ^ sign) as u64 / divisor as u64) as i64 ^ sign;
            (quotient.into(), n.wrapping_sub(quotient.wrapping_mul(divisor)).into())
        }
        _ => (n.div_euclid(divisor), n.rem_euclid(divisor)),
    }
}
