//! Promoters for dtypes that do not mix with numbers through their common dtype.

use alloc::vec::Vec;

use strida_dtype::{Class, Kind, err};
use strida_kernel::{Loop, Op, Promoter, find_all, register_promoter};

pub(crate) const COMPARISONS: [&str; 6] =
    ["equal", "not_equal", "less", "less_equal", "greater", "greater_equal"];
pub(crate) const EXTREMES: [&str; 5] = ["maximum", "minimum", "fmax", "fmin", "clip"];

/// Takes charge of calls of `ops` that have an input of the caller's `own`: each input becomes
/// `promote` of its class, and if no loop takes those, the call is refused.
///
/// Calls that involve objects or outside dtypes are left to their rules.
pub(crate) fn claim(ops: &[&'static str], own: fn(Class) -> bool, promote: fn(Class) -> Class) {
    for op in ops.iter().map(|&name| Op::new(name)) {
        let rule = move |inputs: &[Class]| {
            let foreign = |class: &Class| matches!(class.kind(), Kind::Object | Kind::Other);
            if inputs.iter().any(foreign) || !inputs.iter().copied().any(own) {
                return Ok(None);
            }
            let promoted: Vec<_> = inputs.iter().copied().map(promote).collect();
            if find_all::<Loop>(op).iter().any(|kernel| kernel.inputs() == promoted) {
                return Ok(Some(promoted));
            }
            Err(err!(
                NoLoop,
                "'{op}' cannot take operands of {inputs:?}; cast them with astype first"
            ))
        };
        register_promoter(op, Promoter::new(rule));
    }
}
