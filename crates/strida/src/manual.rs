//! The README and the pages under `docs/` that have Rust code, so that it runs as doc tests.
//!
//! Only a doc test of the repository reads them: no build of the crate does.

#[doc = include_str!("../../../docs/backends.md")]
struct Backends;

#[doc = include_str!("../../../docs/custom-dtypes.md")]
struct CustomDTypes;

#[doc = include_str!("../../../docs/dtypes.md")]
struct DTypes;

#[cfg(feature = "fft")]
#[doc = include_str!("../../../docs/fft.md")]
struct Fft;

#[cfg(feature = "text")]
#[doc = include_str!("../../../docs/files.md")]
struct Files;

#[doc = include_str!("../../../docs/fusion.md")]
struct Fusion;

#[doc = include_str!("../../../docs/guide.md")]
struct Guide;

#[cfg(feature = "linalg")]
#[doc = include_str!("../../../docs/linalg.md")]
struct Linalg;

#[doc = include_str!("../../../docs/ndarray.md")]
struct Ndarray;

#[cfg(feature = "random")]
#[doc = include_str!("../../../docs/random.md")]
struct Random;

#[doc = include_str!("../../../docs/records.md")]
struct Records;

#[cfg(feature = "strings")]
#[doc = include_str!("../../../docs/strings.md")]
struct Strings;

#[doc = include_str!("../../../docs/ufuncs.md")]
struct Ufuncs;

#[doc = include_str!("../../../README.md")]
struct Readme;
