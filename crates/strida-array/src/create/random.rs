//! Arrays of random values.

use rand::Rng;
use rand::distr::Distribution;

use crate::{Array, Element, Integers, Result};

impl Array {
    /// An array of samples of `distribution`, drawn in C order. It needs the feature `rand`.
    ///
    /// ```
    /// use rand::{SeedableRng, distr::Uniform, rngs::StdRng};
    /// use strida::prelude::*;
    ///
    /// let die = Uniform::new_inclusive(1_u8, 6).unwrap();
    /// let throws = Array::random([100, 2], die, &mut StdRng::seed_from_u64(7))?;
    /// assert_eq!((throws.min(..)?.item::<u8>()?, throws.max(..)?.item::<u8>()?), (1, 6));
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn random<T: Element>(
        shape: impl Integers,
        distribution: impl Distribution<T>,
        rng: &mut (impl Rng + ?Sized),
    ) -> Result<Self> {
        Self::from_fn(shape, |_| distribution.sample(rng))
    }
}
