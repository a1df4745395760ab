//! The present time and date.

use super::{BaseUnit, CivilTime};
use crate::{Result, err};

fn seconds() -> Result<i64> {
    let now =
        strida_platform::unix_time().ok_or_else(|| err!(Unsupported, "this platform has no clock"));
    Ok(now?.as_secs() as i64)
}

/// The time in UTC, to the second.
pub(super) fn now() -> Result<CivilTime> {
    CivilTime::from_ticks(seconds()?, BaseUnit::Second)
}

/// The date in the local time zone. The C library is asked, so that the answer follows `tzset` and
/// agrees with the rest of the process.
#[cfg(any(unix, windows))]
pub(super) fn today() -> Result<CivilTime> {
    let now = seconds()? as _;
    // SAFETY: all zeros is a valid `tm`, and both pointers are to locals.
    let (known, local) = unsafe {
        let mut local: libc::tm = core::mem::zeroed();
        #[cfg(unix)]
        let known = !libc::localtime_r(&now, &mut local).is_null();
        #[cfg(windows)]
        let known = libc::localtime_s(&mut local, &now) == 0;
        (known, local)
    };
    crate::ensure!(known, Value, "the system cannot tell the local date");
    CivilTime::new(i64::from(local.tm_year) + 1900, local.tm_mon as u8 + 1, local.tm_mday as u8)
}

/// The date in UTC, on a platform that has no time zone.
#[cfg(not(any(unix, windows)))]
pub(super) fn today() -> Result<CivilTime> {
    now()?.at(0, 0, 0, 0)
}
