//! Tests of the public API, one module per topic.

mod arrays;
mod dispatch;
mod error_state;
mod layouts;
mod other_dtypes;
mod files;
mod print;
mod planner;
mod reduce;
