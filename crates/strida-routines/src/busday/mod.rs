//! Business days: the days of a working week that are not holidays.

mod calendar;
mod options;

pub use calendar::BusdayCalendar;
pub use options::{Roll, Weekmask};
use strida_array::{Array, ArrayLike, Result};

/// Whether each date is from Monday to Friday. A [`BusdayCalendar`] has other weeks, and holidays.
///
/// ```
/// assert!(!strida::is_busday("2024-06-01")?.item::<bool>()?);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn is_busday(dates: impl ArrayLike) -> Result<Array> {
    BusdayCalendar::default().is_busday(dates)
}

/// Each date moved by a number of weekdays, as [`BusdayCalendar::offset`] moves it.
///
/// ```
/// let due = strida::busday_offset("2024-06-01", [0, 5], strida::Roll::Following)?;
/// assert_eq!(due.to_string(), "['2024-06-03' '2024-06-10']");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn busday_offset(dates: impl ArrayLike, offsets: impl ArrayLike, roll: Roll) -> Result<Array> {
    BusdayCalendar::default().offset(dates, offsets, roll)
}

/// The number of weekdays from each `begin` to its `end`, as [`BusdayCalendar::count`] counts them.
///
/// ```
/// assert_eq!(strida::busday_count("2024-06", "2024-07")?.item::<i64>()?, 20);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn busday_count(begin: impl ArrayLike, end: impl ArrayLike) -> Result<Array> {
    BusdayCalendar::default().count(begin, end)
}
