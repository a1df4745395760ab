//! Programs that install only some of a backend's kernels.
//!
//! Leaving a kernel out must never change a result, which it could in two ways. Dispatch could pick
//! a wider loop, so each loop that is left out is still registered, under `Backend::OMITTED`. And
//! callers take `NoLoop` for a fact about the dtypes, as `array_equal` does when it answers false,
//! so what is missing from a partial table is `Unsupported`.

use core::fmt;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use strida_dtype::{Error, err};

static IS_PARTIAL: AtomicBool = AtomicBool::new(false);
static IS_COMPLETE: AtomicBool = AtomicBool::new(false);

/// Says that kernels have been left out of the table on purpose. See [`missing_kernel`].
pub fn mark_partial() {
    IS_PARTIAL.store(true, Relaxed);
}

/// Says that all built-in kernels are in the table. That overrides [`mark_partial`] for good.
pub fn mark_complete() {
    IS_COMPLETE.store(true, Relaxed);
}

/// The error for a kernel that the table lacks: `otherwise`, unless it may have been left out.
///
/// ```
/// # use strida_dtype::{ErrorKind, err};
/// # use strida_kernel::{missing_kernel, mark_partial};
/// let error = || missing_kernel("a checksum", err!(NoLoop, "there is no checksum"));
/// assert_eq!(error().kind(), ErrorKind::NoLoop);
/// mark_partial();
/// assert_eq!(error().kind(), ErrorKind::Unsupported);
/// ```
#[cold]
pub fn missing_kernel(what: impl fmt::Display, otherwise: Error) -> Error {
    let is_partial = IS_PARTIAL.load(Relaxed) && !IS_COMPLETE.load(Relaxed);
    if is_partial { omitted_kernel(&what) } else { otherwise }
}

/// The error for a kernel that was left out.
#[cold]
pub fn omitted_kernel(what: &dyn fmt::Display) -> Error {
    err!(Unsupported, "{what} is not installed; name its ufunc and dtypes in `install_only!`")
}
