//! Datetimes as ISO 8601 text.

use core::fmt;

use super::unit::SECOND;
use super::{BaseUnit, CivilTime, clock};
use crate::{Result, ensure, err};

/// Writes `time` as ISO 8601 text, down to `unit`.
///
/// ```
/// use strida_dtype::time::{BaseUnit, CivilTime, write_datetime};
///
/// let mut text = String::new();
/// write_datetime(CivilTime::from_ticks(90, BaseUnit::Minute)?, BaseUnit::Hour, &mut text)?;
/// assert_eq!(text, "1970-01-01T01");
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn write_datetime(time: CivilTime, unit: BaseUnit, out: &mut dyn fmt::Write) -> fmt::Result {
    // All after the year is gathered first, since a call of `write!` for each part is slow.
    let (mut text, mut len) = ([0_u8; 40], 0);
    let mut push = |mark: Option<u8>, mut value: u64, width: usize| {
        text[len] = mark.unwrap_or(0);
        len += usize::from(mark.is_some()) + width;
        for digit in text[len - width..len].iter_mut().rev() {
            (*digit, value) = (b'0' + (value % 10) as u8, value / 10);
        }
    };
    match time.year() {
        year @ 0..10_000 => push(None, year as u64, 4),
        year => write!(out, "{year:04}")?,
    }
    let parts = [
        (BaseUnit::Month, b'-', time.month()),
        (BaseUnit::Week, b'-', time.day()),
        (BaseUnit::Hour, b'T', time.hour()),
        (BaseUnit::Minute, b':', time.minute()),
        (BaseUnit::Second, b':', time.second()),
    ];
    for (_, mark, value) in parts.into_iter().take_while(|part| part.0 <= unit) {
        push(Some(mark), value.into(), 2);
    }
    if unit > BaseUnit::Second {
        let tick = unit.attoseconds() as u64;
        push(Some(b'.'), time.attosecond() / tick, (SECOND.ilog10() - tick.ilog10()) as usize);
    }
    out.write_str(str::from_utf8(&text[..len]).map_err(|_| fmt::Error)?)
}

impl CivilTime {
    /// The longest of a day, a minute, a second and its decimal parts that shows this exactly.
    pub fn exact_unit(self) -> BaseUnit {
        let exact = |unit: &BaseUnit| i128::from(self.attosecond()) % unit.attoseconds() == 0;
        match (self.hour(), self.minute(), self.second(), self.attosecond()) {
            (0, 0, 0, 0) => BaseUnit::Day,
            (_, _, 0, 0) => BaseUnit::Minute,
            _ => BaseUnit::Second.and_shorter().find(exact).unwrap_or(BaseUnit::Attosecond),
        }
    }
}

/// ISO 8601, to the second, or as finely as it takes to lose nothing.
impl fmt::Display for CivilTime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_datetime(*self, self.exact_unit().max(BaseUnit::Second), f)
    }
}

/// Reads ISO 8601 text, and finds the unit of its last part. NaT and the empty text give `None`.
///
/// A time with a zone is converted to UTC. `now` reads the clock, in UTC as well, and `today`
/// is the local date.
///
/// ```
/// use strida_dtype::time::{BaseUnit, parse_datetime};
///
/// let (time, unit) = parse_datetime("2020-01-01T00:30+01:00")?.unwrap();
/// assert_eq!((time.to_string().as_str(), unit), ("2019-12-31T23:30:00", BaseUnit::Minute));
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn parse_datetime(text: &str) -> Result<Option<(CivilTime, BaseUnit)>> {
    let is = |word| text.eq_ignore_ascii_case(word);
    let parsed = match () {
        () if is("") || is("nat") => return Ok(None),
        () if is("now") => clock::now().map(|now| (now, BaseUnit::Second)),
        () if is("today") => clock::today().map(|today| (today, BaseUnit::Day)),
        () => Reader { rest: text.trim_ascii_start(), unit: BaseUnit::Year }.datetime(),
    };
    parsed
        .map(Some)
        .map_err(|error| error.context(format_args!("cannot read {text:?} as a datetime")))
}

/// The text that is left, and the unit of the last part that was read.
struct Reader<'a> {
    rest: &'a str,
    unit: BaseUnit,
}

impl<'a> Reader<'a> {
    fn datetime(mut self) -> Result<(CivilTime, BaseUnit)> {
        let year = self.year()?;
        let month = self.part(BaseUnit::Year, &['-'], BaseUnit::Month)?.unwrap_or(1);
        let day = self.part(BaseUnit::Month, &['-'], BaseUnit::Day)?.unwrap_or(1);
        let mut time = CivilTime::new(year, month, day)?;
        if let Some(hour) = self.part(BaseUnit::Day, &['T', ' '], BaseUnit::Hour)? {
            let minute = self.part(BaseUnit::Hour, &[':'], BaseUnit::Minute)?.unwrap_or(0);
            let second = self.part(BaseUnit::Minute, &[':'], BaseUnit::Second)?.unwrap_or(0);
            time = time.at(hour, minute, second, self.fraction())?;
            time =
                time.shifted(-self.zone()?).ok_or_else(|| err!(Overflow, "the year overflows"))?;
            self.rest = self.rest.trim_ascii_start();
        }
        self.expect(self.rest.is_empty())?;
        Ok((time, self.unit))
    }

    fn year(&mut self) -> Result<i64> {
        let sign = self.sign().unwrap_or(1);
        let digits = self.digits(usize::MAX);
        self.expect(!digits.is_empty())?;
        Ok(sign * digits.parse::<i64>().map_err(|_| err!(Overflow, "the year overflows"))?)
    }

    /// A mark and two digits, if they come next and may follow what was read last.
    fn part(&mut self, after: BaseUnit, marks: &[char], unit: BaseUnit) -> Result<Option<u8>> {
        if self.unit != after || !self.eat(marks) {
            return Ok(None);
        }
        self.unit = unit;
        self.two_digits().map(Some)
    }

    fn fraction(&mut self) -> u64 {
        if self.unit != BaseUnit::Second || !self.eat(&['.']) {
            return 0;
        }
        let digits = self.digits(18);
        let last_place = 10_u64.pow(18 - digits.len() as u32);
        let resolves = |unit: &BaseUnit| unit.attoseconds() <= last_place.into();
        self.unit = BaseUnit::Millisecond.and_shorter().find(resolves).unwrap_or(self.unit);
        digits.parse().unwrap_or(0) * last_place
    }

    /// The seconds by which the zone is ahead of UTC.
    fn zone(&mut self) -> Result<i64> {
        let Some(sign) = self.sign() else {
            self.eat(&['Z']);
            return Ok(0);
        };
        let hours = self.two_digits()?;
        let minutes =
            if self.eat(&[':']) || !self.rest.is_empty() { self.two_digits()? } else { 0 };
        ensure!(hours < 24 && minutes < 60, Value, "the offset from UTC must be under 24 hours");
        Ok(sign * (i64::from(hours) * 60 + i64::from(minutes)) * 60)
    }

    fn sign(&mut self) -> Option<i64> {
        if self.eat(&['-']) { Some(-1) } else { self.eat(&['+']).then_some(1) }
    }

    fn eat(&mut self, marks: &[char]) -> bool {
        self.rest.strip_prefix(marks).map(|rest| self.rest = rest).is_some()
    }

    fn digits(&mut self, most: usize) -> &'a str {
        let count = self.rest.bytes().take(most).take_while(u8::is_ascii_digit).count();
        let digits;
        (digits, self.rest) = self.rest.split_at(count);
        digits
    }

    fn two_digits(&mut self) -> Result<u8> {
        let digits = self.digits(2);
        self.expect(digits.len() == 2)?;
        Ok(digits.bytes().fold(0, |value, digit| value * 10 + (digit - b'0')))
    }

    fn expect(&self, holds: bool) -> Result<()> {
        ensure!(holds, Value, "write it like 2020-01-31 or 2020-01-31T23:59:59.5");
        Ok(())
    }
}
