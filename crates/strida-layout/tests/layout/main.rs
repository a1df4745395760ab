//! Layouts against a naive model, against NumPy's answers, and at the limits of `isize`.

mod allocation;
mod extremes;
mod memory;
mod model;
mod numpy;
mod views;
