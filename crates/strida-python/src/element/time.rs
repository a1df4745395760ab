//! `datetime64` and `timedelta64` to and from the `datetime` module's types.

use std::ffi::c_int;

use pyo3::exceptions::{PyDeprecationWarning, PyUserWarning};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDate, PyDateTime, PyDelta, PyInt, PyString};
use strida::{DType, Scalar};
use strida_dtype::time::{BaseUnit, CivilTime, NAT, Rescale, TimeUnit, parse_datetime};
use strida_dtype::{Item, ItemMut, Kind};

use super::number::integer;
use super::pack::{pack_item, text_of};
use crate::capi::datetime;
use crate::error::{Result, raise};
use crate::glue::{type_name, warn};
use crate::scalar;

const MICROS_PER_DAY: i128 = 86_400_000_000;
const ATTOS_PER_MICRO: u64 = 1_000_000_000_000;

/// The dtype of `kind` in the unit that `value` has.
pub fn time_dtype(value: &Bound<'_, PyAny>, kind: Kind) -> Result<DType> {
    let own = scalar::item_of(value).and_then(|item| item.dtype().time_unit());
    let unit: TimeUnit = match (own, kind) {
        (Some(unit), _) => unit,
        (None, Kind::Timedelta) if value.is_instance_of::<PyDelta>() => {
            BaseUnit::Microsecond.into()
        }
        (None, Kind::Datetime) if value.is_instance_of::<PyDateTime>() => {
            BaseUnit::Microsecond.into()
        }
        (None, Kind::Datetime) => match iso_text(value)? {
            Some(text) => parse_datetime(&text)?.map_or(BaseUnit::Generic, |(_, unit)| unit).into(),
            None => TimeUnit::GENERIC,
        },
        _ => TimeUnit::GENERIC,
    };
    Ok(if kind == Kind::Datetime { DType::datetime(unit) } else { DType::timedelta(unit) })
}

fn iso_text(value: &Bound<'_, PyAny>) -> Result<Option<String>> {
    if value.is_instance_of::<PyDate>() {
        return Ok(Some(value.call_method0("isoformat")?.extract()?));
    }
    let is_text = value.is_instance_of::<PyString>() || value.is_instance_of::<PyBytes>();
    is_text.then(|| Ok(text_of(value)?.to_string_lossy().into_owned())).transpose()
}

pub(super) fn pack(value: &Bound<'_, PyAny>, out: ItemMut<'_>) -> Result<()> {
    let (py, unit) = (value.py(), out.dtype().time_unit());
    store(value, out)?;
    if unit.is_some_and(TimeUnit::is_generic) {
        let message =
            "The 'generic' unit for NumPy timedelta is deprecated; give a unit, as in 'm8[s]'";
        warn(&py.get_type::<PyDeprecationWarning>(), message)?;
    }
    Ok(())
}

fn store(value: &Bound<'_, PyAny>, mut out: ItemMut<'_>) -> Result<()> {
    let (py, kind) = (value.py(), out.dtype().kind());
    if value.is_none() {
        return Ok(out.set(NAT)?);
    }
    if let Ok(ticks) = value.cast::<PyInt>() {
        return Ok(out.set_number(integer(ticks))?);
    }
    if kind == Kind::Timedelta && value.is_instance_of::<PyDelta>() {
        return pack_item(py, duration(value)?.as_item(), out);
    }
    let Some(text) = iso_text(value)? else {
        raise!(PyValueError, "Could not convert {} to {}", type_name(value), out.dtype());
    };
    out.parse(&text)?;
    let time = text.trim().split_once(['T', ' ']).map_or("", |(_, time)| time);
    if kind == Kind::Datetime && time.contains(['Z', '+', '-']) {
        let message = "no explicit representation of timezones available for np.datetime64";
        warn(&py.get_type::<PyUserWarning>(), message)?;
    }
    Ok(())
}

/// A `timedelta` in microseconds or, if it is too long for those, in seconds.
fn duration(delta: &Bound<'_, PyAny>) -> Result<Scalar> {
    let part = |name| delta.getattr(name)?.extract::<i64>().map(i128::from);
    let micros =
        part("days")? * MICROS_PER_DAY + part("seconds")? * 1_000_000 + part("microseconds")?;
    Ok(Scalar::from_number(micros, DType::timedelta(BaseUnit::Microsecond)).or_else(|_| {
        Scalar::from_number(micros.div_euclid(1_000_000), DType::timedelta(BaseUnit::Second))
    })?)
}

/// `None` for NaT, and the count of ticks where Python's types cannot hold the value.
pub(super) fn unpack<'py>(py: Python<'py>, item: Item<'_>) -> Result<Bound<'py, PyAny>> {
    let dtype = item.dtype();
    of_ticks(py, item.get()?, dtype.kind(), dtype.time_unit().unwrap_or(TimeUnit::GENERIC))
}

#[inline]
pub(super) fn of_ticks(
    py: Python<'_>,
    ticks: i64,
    kind: Kind,
    unit: TimeUnit,
) -> Result<Bound<'_, PyAny>> {
    let held = match kind {
        _ if ticks == NAT => return Ok(py.None().into_bound(py)),
        Kind::Datetime if unit.is_generic() => return Ok(py.None().into_bound(py)),
        _ if unit.is_generic() || unit.base() > BaseUnit::Microsecond => None,
        Kind::Datetime => date(py, ticks, unit),
        _ => delta(py, ticks, unit),
    };
    held.unwrap_or_else(|| super::number_to_python(py, ticks.into()))
}

#[inline]
fn date(py: Python<'_>, ticks: i64, unit: TimeUnit) -> Option<Result<Bound<'_, PyAny>>> {
    let time = CivilTime::from_ticks(ticks, unit).ok()?;
    let year = Some(time.year()).filter(|year| (1..=9999).contains(year))? as c_int;
    let date = [year, time.month().into(), time.day().into()];
    let [hour, minute, second] = [time.hour(), time.minute(), time.second()].map(c_int::from);
    let micro = (time.attosecond() / ATTOS_PER_MICRO) as c_int;
    Some(match unit.base() <= BaseUnit::Day {
        true => datetime::date(py, date),
        false => datetime::datetime(py, date, [hour, minute, second, micro]),
    })
}

fn delta(py: Python<'_>, ticks: i64, unit: TimeUnit) -> Option<Result<Bound<'_, PyAny>>> {
    if unit.base() < BaseUnit::Week {
        return None;
    }
    let tick = Rescale::new(unit, BaseUnit::Microsecond.into(), Kind::Timedelta).ok()?.apply(1);
    let micros = i128::from(ticks) * i128::from(tick.ok()?);
    let (days, rest) = (micros.div_euclid(MICROS_PER_DAY), micros.rem_euclid(MICROS_PER_DAY));
    let parts = [days, rest / 1_000_000, rest % 1_000_000].map(|part| part as c_int);
    (days.abs() <= 999_999_999).then(|| datetime::timedelta(py, parts))
}
