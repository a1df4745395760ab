//! The pages under `docs/`, so that their Rust code runs as doc tests.

#[doc = include_str!("../../../docs/ufuncs.md")]
struct Ufuncs;
