//! Tests of the public API, one module per topic.

mod arrays;
mod chains;
mod choices;
mod dispatch;
mod error_state;
mod faulty_dtypes;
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
mod owning;
mod planner;
mod print;
mod reduce;
mod register;
mod routines;
mod scripts;
mod std_traits;
