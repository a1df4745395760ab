//! Business days.

use pyo3::prelude::*;
use strida::{BusdayCalendar, Roll, Weekmask};

use super::parameter::{In, Load, Parameter, Word};
use super::{Any, routines};
use crate::capi::IntoPython;
use crate::error::Result;

/// What a `busdaycalendar` holds.
#[pyclass(frozen, module = "strida")]
struct Calendar(BusdayCalendar);

impl<'py> Parameter<'py> for Bound<'py, Calendar> {
    type Lent<'a>
        = &'a BusdayCalendar
    where
        Self: 'a;

    fn take(object: &Any<'py>) -> Result<Self> {
        Ok(object.cast()?.clone())
    }

    fn lend(&self, _: &mut Load) -> Result<&BusdayCalendar> {
        Ok(&self.get().0)
    }
}

impl IntoPython for BusdayCalendar {
    fn into_python(self, py: Python<'_>) -> Result<Any<'_>> {
        Ok(Bound::new(py, Calendar(self))?.into_any())
    }
}

routines! {
    fn calendar(weekmask: Word<Weekmask>, holidays: In) { BusdayCalendar::new(weekmask, holidays) }
    fn calendar_days(calendar: Bound<Calendar>) {
        Ok((calendar.weekmask().days().to_vec(), calendar.holidays()?))
    }
    fn is_busday(calendar: Bound<Calendar>, dates: In) { calendar.is_busday(dates) }
    fn busday_offset(calendar: Bound<Calendar>, dates: In, offsets: In, roll: Word<Roll>) {
        calendar.offset(dates, offsets, roll)
    }
    fn busday_count(calendar: Bound<Calendar>, begin: In, end: In) { calendar.count(begin, end) }
}
