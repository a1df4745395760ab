//! Tests of the facade as a whole.

mod backends;
mod exports;
mod scripts;
