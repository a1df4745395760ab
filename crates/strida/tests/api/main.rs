//! Tests of the facade as a whole.

mod exports;
mod scripts;
