//! The plans that were used last.

use std::collections::TryReserveError;
use std::hint::black_box;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::{Plan, Real, Transform};

const MOST_PLANS: usize = 32;
const MOST_BYTES: usize = 128 << 20;

/// The least recently used plan comes first.
pub(crate) struct Cache<T>(Mutex<Vec<Arc<Plan<T>>>>);

impl<T: Real> Cache<T> {
    pub(crate) const fn new() -> Self {
        Self(Mutex::new(Vec::new()))
    }

    pub(crate) fn get(&self, transform: Transform) -> Result<Arc<Plan<T>>, TryReserveError> {
        self.get_within(transform, MOST_BYTES)
    }

    fn get_within(
        &self,
        transform: Transform,
        most_bytes: usize,
    ) -> Result<Arc<Plan<T>>, TryReserveError> {
        if let Some(plan) = self.find(transform) {
            return Ok(plan);
        }
        // `rustfft` aborts if an allocation fails, so the memory is asked for beforehand.
        let mut room = Vec::<u8>::new();
        room.try_reserve_exact(Self::bytes(transform))?;
        drop(black_box(room));
        // Other threads go on using the cache while the plan is made.
        let plan = Arc::new(Plan::new(transform));
        if Self::bytes(transform) <= most_bytes {
            let mut plans = self.lock();
            plans.retain(|other| other.transform() != transform);
            plans.push(plan.clone());
            while plans.len() > MOST_PLANS
                || plans.iter().map(|plan| Self::bytes(plan.transform())).sum::<usize>()
                    > most_bytes
            {
                plans.remove(0);
            }
        }
        Ok(plan)
    }

    fn find(&self, transform: Transform) -> Option<Arc<Plan<T>>> {
        let mut plans = self.lock();
        let place = plans.iter().rposition(|plan| plan.transform() == transform)?;
        plans[place..].rotate_left(1);
        plans.last().cloned()
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Arc<Plan<T>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn bytes(transform: Transform) -> usize {
        transform.table_len().saturating_mul(2 * size_of::<T>())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Direction, Domain};

    fn of(len: usize) -> Transform {
        Transform::new(Domain::Complex, Direction::Forward, len)
    }

    fn lens(cache: &Cache<f32>) -> Vec<usize> {
        cache.lock().iter().map(|plan| plan.transform().len).collect()
    }

    #[test]
    fn the_least_recently_used_plan_goes_first() -> Result<(), TryReserveError> {
        let cache = Cache::new();
        let first = cache.get(of(1))?;
        for len in 2..=40 {
            cache.get(of(len))?;
            assert!(Arc::ptr_eq(&first, &cache.get(of(1))?));
        }
        assert_eq!(lens(&cache), (10..=40).chain([1]).collect::<Vec<_>>());
        Ok(())
    }

    #[test]
    fn a_small_prime_factor_does_not_keep_a_plan_out() -> Result<(), TryReserveError> {
        let cache = Cache::new();
        for len in [27 * 37, 997] {
            cache.get_within(of(len), 3 * 1000 * 8)?;
        }
        assert_eq!(lens(&cache), [27 * 37]);
        Ok(())
    }

    #[test]
    fn the_tables_stay_within_their_bytes() -> Result<(), TryReserveError> {
        let cache = Cache::new();
        for len in [8, 16, 32, 64, 128] {
            cache.get_within(of(len), 100 * 16)?;
        }
        assert_eq!(lens(&cache), [32, 64]);
        assert!(cache.get(of(usize::MAX / 2)).is_err());
        Ok(())
    }
}
