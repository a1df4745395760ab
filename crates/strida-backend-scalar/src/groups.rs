//! Kernels that are installed together or not at all.

use strida_dtype::Result;
use strida_platform::OnceCell;

/// A name that `install_only!` takes, and what installs its kernels.
pub(crate) type Group = (&'static str, fn());

pub(crate) const DTYPES: &[Group] = &[("datetime64", time), ("str", string), ("record", record)];
pub(crate) const ROUTINES: &[Group] = &[("sort", sort)];

macro_rules! groups {
    ($($module:ident),+) => {$(
        pub(crate) fn $module() {
            static DONE: OnceCell<()> = OnceCell::new();
            once(&DONE, crate::$module::register);
        }
    )+};
}

groups!(time, sort, string, record);

pub(crate) fn once(done: &OnceCell<()>, register: fn() -> Result<()>) {
    done.get_or_init(|| register().expect("nothing else registers as the scalar backend"));
}
