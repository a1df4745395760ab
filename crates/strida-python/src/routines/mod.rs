//! The facade's routines, as the private functions that `python/strida` wraps.
//!
//! They take every argument by position and return plain arrays. Defaults, overrides, `out` and
//! the wrapping of results are the business of the Python side.

mod busday;
mod elementwise;
mod fft;
mod files;
mod join;
mod linalg;
mod order;
mod parameter;
mod piecewise;
mod plan;
mod polynomial;
mod print;
mod products;
mod random;
mod records;
mod select;
mod series;
mod statistics;
mod strings;
mod views;

use pyo3::prelude::*;

use crate::error::Result;

type Any<'py> = Bound<'py, PyAny>;

/// Defines functions, and a `register` for them all. Each body runs under `gil::compute_sized`, and
/// sees its arguments as their [`Parameter`](parameter::Parameter) types lend them.
macro_rules! routines {
    ($(fn $name:ident($($arg:ident: $ty:ty),*) $body:block)+) => {
        $(
            #[allow(clippy::too_many_arguments)]
            fn $name<'py>($($arg: &super::Any<'py>),*) -> crate::error::Result<super::Any<'py>> {
                use super::parameter::{Load, Parameter};
                use crate::capi::IntoPython;
                let (py, mut load) = ([$($arg),*][0].py(), Load::default());
                $(let $arg = <$ty as Parameter>::take($arg)?;)*
                $(#[allow(unused_mut)] let mut $arg = $arg.lend(&mut load)?;)*
                crate::gil::compute_sized(py, load.elements(), move || $body)?.into_python(py)
            }
        )+

        pub fn register(module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> crate::error::Result<()> {
            crate::capi::add_to_module(module, &[$(crate::capi::members!(
                @def, concat!(stringify!($name), "(", $(stringify!($arg), ", ",)* "/)"), $name, ""
            )),+])
        }
    };
}
use routines;

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    let inner = PyModule::new(module.py(), "routines")?;
    for register in [
        busday::register,
        elementwise::register,
        fft::register,
        files::register,
        join::register,
        linalg::register,
        order::register,
        piecewise::register,
        plan::register,
        polynomial::register,
        print::register,
        products::register,
        random::register,
        records::register,
        records::register_views,
        select::register,
        series::register,
        statistics::register,
        strings::register,
        views::register,
    ] {
        register(&inner)?;
    }
    Ok(module.add("routines", inner)?)
}

/// `builder` with an option set, if it was given.
fn with<B, T>(builder: B, value: Option<T>, set: impl FnOnce(B, T) -> B) -> B {
    match value {
        Some(value) => set(builder, value),
        None => builder,
    }
}

/// `builder` with a switch thrown, if it is `on`.
fn when<B>(builder: B, on: bool, set: impl FnOnce(B) -> B) -> B {
    if on { set(builder) } else { builder }
}
