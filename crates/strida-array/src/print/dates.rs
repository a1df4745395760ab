//! Dates as ISO 8601 text.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use strida_dtype::time::{BaseUnit, CivilTime, NAT, write_datetime};
use strida_dtype::{DType, Kind, Result, ensure, err};

use crate::{Array, ArrayRef};

/// How dates become text, as the options of NumPy's `datetime_as_string`.
///
/// ```
/// use strida::dtype::time::BaseUnit;
/// use strida::{Array, DateFormat};
///
/// let dates = Array::from_strs(&["2024-03-01T00:00", "2024-03-01T08:30:15"], -1)?.astype("M8")?;
/// let text = |format: DateFormat| format.apply(&dates)?.to_strings();
/// assert_eq!(text(DateFormat::new().shortest().utc())?, ["2024-03-01", "2024-03-01T08:30:15Z"]);
/// let west = DateFormat::new().unit(BaseUnit::Minute).offset(-90);
/// assert_eq!(text(west)?, ["2024-02-29T22:30-0130", "2024-03-01T07:00-0130"]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct DateFormat {
    detail: Detail,
    zone: Zone,
}

#[derive(Clone, Copy, Debug, Default)]
enum Detail {
    #[default]
    Own,
    Unit(BaseUnit),
    Shortest,
}

#[derive(Clone, Debug, Default)]
enum Zone {
    #[default]
    Naive,
    Utc,
    /// Minutes ahead of UTC: for all dates, or for each.
    Offsets(Vec<i16>),
}

impl DateFormat {
    /// Shows as much as the dates' own unit resolves, with no time zone.
    pub fn new() -> Self {
        Self::default()
    }

    /// Shows as much as `unit` resolves, and cuts off the rest.
    pub fn unit(self, unit: BaseUnit) -> Self {
        Self { detail: Detail::Unit(unit), ..self }
    }

    /// Shows each date to the day, the minute, the second or finer: the coarsest of those that
    /// shows it exactly.
    pub fn shortest(self) -> Self {
        Self { detail: Detail::Shortest, ..self }
    }

    /// Marks times of day with `Z`.
    pub fn utc(self) -> Self {
        Self { zone: Zone::Utc, ..self }
    }

    /// Takes the dates to be in UTC, and shows them in a zone that is `minutes` ahead of it.
    pub fn offset(self, minutes: i16) -> Self {
        self.offsets([minutes])
    }

    /// As [`offset`](Self::offset), with one for each date in C order, as summer time needs.
    pub fn offsets(self, minutes: impl IntoIterator<Item = i16>) -> Self {
        Self { zone: Zone::Offsets(minutes.into_iter().collect()), ..self }
    }

    /// A Unicode array with the text of each of `dates`.
    pub fn apply(&self, dates: &ArrayRef) -> Result<Array> {
        let dtype = dates.dtype();
        let own = dtype.time_unit().filter(|_| dtype.kind() == Kind::Datetime);
        let own = own.ok_or_else(|| err!(DType, "the dates must be datetime64, not {dtype}"))?;
        let offsets = if let Zone::Offsets(minutes) = &self.zone { &minutes[..] } else { &[0] };
        let (count, size) = (offsets.len(), dates.size());
        ensure!(count == 1 || count == size, Shape, "{size} dates cannot take {count} offsets");
        ensure!(
            offsets.iter().all(|minutes| minutes.unsigned_abs() < 24 * 60),
            Value,
            "an offset from UTC must be under 24 hours"
        );
        let unit = match self.detail {
            Detail::Own => Some(own.base()),
            Detail::Unit(unit) => Some(unit),
            Detail::Shortest => None,
        };
        let kind = self.dtype(unit)?;
        let (mut texts, mut text) = (crate::zeros(dates.shape(), &kind)?, String::new());
        let rooms = texts.operand_mut().as_bytes_mut()?.chunks_exact_mut(kind.itemsize());
        for ((date, room), &minutes) in dates.items().zip(rooms).zip(offsets.iter().cycle()) {
            text.clear();
            match date.get::<i64>()? {
                NAT => text.push_str("NaT"),
                ticks => {
                    self.write(CivilTime::from_ticks(ticks, own)?, unit, minutes, &mut text)?
                }
            }
            // The text is ASCII, and the room is zeros.
            let characters = room.as_chunks_mut().0.iter_mut().zip(text.bytes());
            characters.for_each(|(character, byte)| *character = u32::from(byte).to_ne_bytes());
        }
        Ok(texts)
    }

    /// NumPy's width, which leaves room for any year.
    fn dtype(&self, unit: Option<BaseUnit>) -> Result<DType> {
        let dates = DType::datetime(unit.unwrap_or(BaseUnit::Attosecond));
        let naive = DType::unicode(0)?.complete_for(&dates).string_len().unwrap_or(0);
        let zoned = matches!(self.zone, Zone::Offsets(_));
        let more = unit.map_or(5, |unit| if zoned && unit > BaseUnit::Day { 4 } else { 0 });
        DType::unicode(naive + more)
    }

    fn write(
        &self,
        time: CivilTime,
        unit: Option<BaseUnit>,
        minutes: i16,
        out: &mut String,
    ) -> Result<()> {
        ensure!(
            unit != Some(BaseUnit::Generic),
            Value,
            "only NaT can be shown in the generic unit"
        );
        let zoned = matches!(self.zone, Zone::Offsets(_));
        let least = if zoned { BaseUnit::Minute } else { BaseUnit::Day };
        let unit = unit.unwrap_or_else(|| time.exact_unit().max(least));
        let local = if minutes == 0 { Some(time) } else { time.shifted(i64::from(minutes) * 60) };
        write_datetime(
            local.ok_or_else(|| err!(Overflow, "the year of {time} overflows"))?,
            unit,
            out,
        )?;
        let (sign, minutes) = (if minutes < 0 { '-' } else { '+' }, minutes.unsigned_abs());
        match self.zone {
            _ if unit <= BaseUnit::Day => {}
            Zone::Naive => {}
            Zone::Utc => out.push('Z'),
            Zone::Offsets(_) => write!(out, "{sign}{:02}{:02}", minutes / 60, minutes % 60)?,
        }
        Ok(())
    }
}
