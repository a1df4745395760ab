//! Evenly spaced dates and durations.

use strida_dtype::time::{NAT, TimeUnit};
use strida_dtype::{Kind, ensure, err};

use crate::{Arg, Array, ArrayLike, DType, IntoDType, Result};

/// The dates or durations from `start` up to, and without, `stop`: [`arange`](crate::arange) for
/// `datetime64` and `timedelta64`.
///
/// Each argument is text, a time or a count of ticks. If `dtype` has no unit, the arguments' common
/// one is taken. In a range of dates, a `stop` that is a duration or a count is measured from
/// `start`.
///
/// ```
/// let months = strida::arange_time("2023-11", "2024-02", 1, "datetime64")?;
/// assert_eq!(months.to_strings()?, ["2023-11", "2023-12", "2024-01"]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn arange_time(
    start: impl ArrayLike,
    stop: impl ArrayLike,
    step: impl ArrayLike,
    dtype: impl IntoDType,
) -> Result<Array> {
    range([&start.to_arg()?, &stop.to_arg()?, &step.to_arg()?], &dtype.into_dtype()?)
}

fn range([start, stop, step]: [&Arg<'_>; 3], dtype: &DType) -> Result<Array> {
    let asked = dtype.time_unit();
    let asked =
        asked.ok_or_else(|| err!(DType, "a range of times cannot be of {dtype}; use arange_as"))?;
    let dates = dtype.kind() == Kind::Datetime;
    let of = |date: bool, unit| if date { DType::datetime(unit) } else { DType::timedelta(unit) };
    let stop_is_date = dates
        && matches!(
            stop.to_array()?.dtype().kind(),
            Kind::Datetime | Kind::Bytes | Kind::Unicode | Kind::String
        );
    let times = [
        single(start, &of(dates, asked))?,
        single(stop, &of(stop_is_date, asked))?,
        single(step, &of(false, asked))?,
    ];
    let unit = TimeUnit::common(times.iter().map(|time| time.dtype()))?;
    let ticks = |time: &Array| {
        let ticks = time.astype(of(time.dtype().kind() == Kind::Datetime, unit))?.item::<i64>()?;
        ensure!(ticks != NAT, Value, "a range of times cannot be made from NaT");
        Ok::<_, crate::Error>(i128::from(ticks))
    };
    let (start, stop, step) = (ticks(&times[0])?, ticks(&times[1])?, ticks(&times[2])?);
    let stop = if dates && !stop_is_date { start + stop } else { stop };
    let fits = i64::try_from(stop).is_ok();
    ensure!(fits, Overflow, "the end of the range is out of the bounds of {}", of(dates, unit));
    let values =
        crate::arange_as(start, stop, step, DType::of::<i64>())?.into_view_as(of(dates, unit))?;
    if dtype.is_native() { Ok(values) } else { values.astype(values.dtype().swapped()) }
}

/// One argument as a time of `dtype`, whose unit may be generic.
fn single(value: &Arg<'_>, dtype: &DType) -> Result<Array> {
    let value = value.to_array_for(dtype)?;
    let (given, kind) = (value.dtype(), value.dtype().kind());
    let fits = kind == dtype.kind() || kind.is_integer() || kind.is_text();
    ensure!(fits, Value, "a range needs a {} here, not {given}", dtype.class());
    value.astype(dtype)
}
