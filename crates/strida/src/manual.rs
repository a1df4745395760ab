//! The pages under `docs/`, so that their Rust code runs as doc tests.

#[doc = include_str!("../../../docs/ufuncs.md")]
struct Ufuncs;

#[doc = include_str!("../../../docs/custom-dtypes.md")]
struct CustomDTypes;

#[doc = include_str!("../../../docs/fusion.md")]
struct Fusion;

#[doc = include_str!("../../../docs/guide.md")]
struct Guide;

#[doc = include_str!("../../../README.md")]
struct Readme;
