//! NumPy's `random` for [strida](https://docs.rs/strida)'s arrays. A seed gives the numbers that it
//! gives in NumPy.
//!
//! ```
//! use strida::{prelude::*, random};
//!
//! let mut rng = random::default_rng(42);
//! assert_eq!(rng.random(2)?, array![0.7739560485559633, 0.4388784397520523]);
//!
//! let noise = rng.normal(0.0, [1.0, 10.0, 100.0], [4, 3])?; // a scale for each column
//! let dice = rng.integers(1, 7, 10)?;
//! let mut deck = strida::arange(0, 52, 1)?;
//! rng.shuffle(&mut deck, 0)?;
//! # Ok::<(), strida::Error>(())
//! ```
//!
//! - A [`Generator`] has a method for each distribution. [`RandomState`] has the same methods, with
//!   the algorithms of `numpy.random.seed` and `numpy.random.randn`.
//! - Parameters are numbers or arrays, and broadcast to the size. The size `()` means their own shape.
//! - NumPy's other keywords are in builders, such as [`Draw`], [`RandomIntegers`] and [`Choice`].
//! - A [`SeedSequence`] makes seeds for independent streams, and a [`BitGenerator`] makes the bits.
//! - Generators implement [`rand_core::Rng`], so the `rand` crate can draw from them too.
//!
//! None of this is fit for cryptography.

#![forbid(unsafe_code)]

mod bits;
mod choice;
#[cfg(feature = "linalg")]
mod covariance;
mod distribution;
mod draw;
mod generator;
mod integers;
mod multivariate;
mod parameter;
mod seed;
mod shuffle;
mod stream;
mod variates;
mod wide;

mod generated {
    pub mod log_factorials;
    pub mod twister_jump;
    pub mod ziggurats;
}

pub use bits::{Algorithm, BitGenerator};
pub use choice::Choice;
#[cfg(feature = "linalg")]
pub use covariance::{Factorization, MultivariateNormal};
pub use distribution::Distribution;
pub use draw::Draw;
pub use generator::{Generator, RandomState, default_rng};
pub use integers::RandomIntegers;
pub use multivariate::MultivariateHypergeometric;
pub use rand_core;
pub use seed::SeedSequence;
pub use stream::Stream;
