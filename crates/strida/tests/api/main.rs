//! Tests of the facade as a whole.

mod backends;
mod conformance;
mod decimal;
mod dual;
mod exports;
mod scripts;
