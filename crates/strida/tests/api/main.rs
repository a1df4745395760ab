//! Tests of the public API, one module per topic.

mod other_dtypes;
mod files;
mod print;
