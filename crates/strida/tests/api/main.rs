//! Tests of the public API, one module per topic.

mod arrays;
mod dispatch;
mod error_state;
mod files;
mod fusion;
mod generalized;
mod indexing;
mod indexing_numpy;
mod interop;
mod layouts;
mod methods;
mod methods_numpy;
mod order;
mod order_numpy;
mod other_dtypes;
mod planner;
mod print;
mod reduce;
mod routines;
