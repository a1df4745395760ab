//! Sums, means and the other reductions that are methods of arrays.

mod functions;
mod methods;
mod running;
mod statistic;

pub use functions::*;
pub(crate) use methods::mean_of;
pub use statistic::{Statistic, count_nonzero};
