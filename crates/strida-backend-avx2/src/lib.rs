//! strida's loops for x86-64 processors with AVX2, FMA and F16C.
//!
//! On other architectures the crate is empty.

#[cfg(target_arch = "x86_64")]
#[doc(hidden)]
pub mod isa;
