//! What a number becomes beside a time: a count of ticks in sums and comparisons, and a factor in
//! products. The common dtype would be wrong for both, and would let dates compare with durations.

use strida_dtype::{Class, DType, Kind, common_class};

use super::{class, datetime, timedelta};
use crate::promote::{COMPARISONS, EXTREMES, claim};

pub(super) fn register() {
    let is_time = |class: Class| class == datetime() || class == timedelta();
    claim(&["add", "subtract"], is_time, |class| if is_whole(class) { timedelta() } else { class });
    claim(&["multiply"], is_time, |class| {
        if is_whole(class) { self::class::<i64>() } else { divisor(class) }
    });
    claim(&["divide", "floor_divide"], is_time, divisor);
    claim(&["remainder", "divmod"], is_time, |class| class);
    claim(&[&COMPARISONS[..], &EXTREMES].concat(), is_time, |class| {
        common_class(class, timedelta()).unwrap_or(class)
    });
}

fn is_whole(class: Class) -> bool {
    class.kind() == Kind::Bool || class.kind().is_integer()
}

fn divisor(given: Class) -> Class {
    match given.kind() {
        Kind::Int | Kind::UInt => class::<i64>(),
        // There is no loop with the precision of a longdouble.
        Kind::Float if given.dtype().is_some_and(DType::is_long_double) => given,
        Kind::Float => class::<f64>(),
        _ => given,
    }
}
