//! The two precisions.

use std::collections::TryReserveError;
use std::sync::Arc;

use bytemuck::Pod;
use rustfft::FftNum;

use crate::cache::Cache;
use crate::{Plan, Transform};

/// `f32` or `f64`.
pub trait Real: FftNum + Pod {
    /// The plan for `transform`, from the cache if it was used lately. Each precision keeps at most
    /// 32 plans, with 128 MiB of tables. It is an error if there is no memory for the tables.
    fn plan(transform: Transform) -> Result<Arc<Plan<Self>>, TryReserveError>;

    /// Whether one of `values` is NaN, or so large that a sum of such numbers may overflow. It raises
    /// no floating-point flag.
    fn any_is_huge(values: &[Self]) -> bool;
}

macro_rules! reals {
    ($($float:ty),+) => {$(
        impl Real for $float {
            #[inline(never)]
            fn plan(transform: Transform) -> Result<Arc<Plan<Self>>, TryReserveError> {
                static CACHE: Cache<$float> = Cache::new();
                CACHE.get(transform)
            }

            #[inline(always)]
            fn any_is_huge(values: &[Self]) -> bool {
                let sign = (-0.0 as $float).to_bits();
                // Adding 64 to the exponent of a huge number carries into the sign.
                let raised = |x: &Self| x.abs().to_bits() + (64 << (Self::MANTISSA_DIGITS - 1));
                values.iter().fold(0, |bits, x| bits | raised(x)) & sign != 0
            }
        }
    )+};
}

reals!(f32, f64);
