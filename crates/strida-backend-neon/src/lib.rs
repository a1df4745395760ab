//! strida's loops for 64-bit Arm processors.
//!
//! On other architectures the crate is empty.

#[cfg(target_arch = "aarch64")]
#[doc(hidden)]
pub mod isa;
