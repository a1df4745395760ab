//! All that differs in strida's engine with and without the standard library.
//!
//! | | With the feature `std` | Without |
//! |---|---|---|
//! | [`Mutex`], [`RwLock`], [`Lazy`], [`OnceCell`] | Block the thread | Run in a critical section |
//! | [`thread_local!`] | One value for each thread | One value, behind a critical section |
//! | [`thread_cache!`] | One value for each thread | No value |
//! | [`HashMap`], [`HashSet`] | The standard ones | `hashbrown`'s, with a fixed seed |
//! | `sqrt`, `floor` and the like | Inherent methods | `libm`'s, through [`float`] |
//! | [`variable`], [`unix_time`], [`log`] | The environment, the clock, standard error | Nothing |
//!
//! A program without `std` links one implementation of the crate `critical-section`, which makes
//! these safe among its interrupts and cores.
//!
//! ```
//! static COUNT: strida_platform::Mutex<u32> = strida_platform::Mutex::new(0);
//!
//! COUNT.with(|count| *count += 1);
//! assert_eq!(COUNT.try_with(|count| *count), Some(1));
//! ```

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

#[cfg_attr(feature = "std", path = "hosted.rs")]
#[cfg_attr(not(feature = "std"), path = "bare.rs")]
mod system;

pub mod float;

pub use once_cell::race::OnceBox;
pub use once_cell::sync::{Lazy, OnceCell};
pub use system::*;

/// Whether the engine is built with the standard library.
pub const HAS_STD: bool = cfg!(feature = "std");
