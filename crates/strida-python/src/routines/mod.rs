//! The facade's routines, as the functions and methods of Python.
//!
//! A row with a signature is public, and has NumPy's defaults. One without is a private function that
//! `python/strida` wraps: it takes every argument by position and returns plain arrays. Overrides are
//! the business of the Python side.

mod busday;
mod elementwise;
mod fft;
mod files;
mod join;
mod linalg;
mod options;
mod order;
mod parameter;
mod piecewise;
mod plan;
mod polynomial;
mod print;
mod products;
mod random;
mod records;
mod results;
mod select;
mod series;
mod statistics;
mod strings;
mod views;

use pyo3::prelude::*;

use crate::capi::{Member, add_to_module};
use crate::error::Result;

type Any<'py> = Bound<'py, PyAny>;

/// Defines functions, and a `register` for them all. Each body runs under `gil::compute_sized`, and
/// sees its arguments as their [`Parameter`](parameter::Parameter) types lend them.
///
/// ```text
/// routines! {
///     fn tril(a: In, k: isize) { strida::tril(a, k) }
///     /// The docstring.
///     #[def = "repeat($self, repeats, axis=None)"]
///     fn repeat(a: In, counts: Positions, axis: OneAxis) { strida::repeat(a, counts, axis) }
///         => |made| like(made, &[&a])
/// }
/// ```
///
/// A parameter that depends on an earlier one is converted by an expression, as in
/// `values: In = values_for(&a, values)`. What follows `=>` finishes the result; see [`results`].
macro_rules! routines {
    ($(
        $($(#[doc = $doc:literal])+ #[def = $text:literal])?
        fn $name:ident($($arg:ident: $ty:ty $(= $take:expr)?),*) $body:block
        $(=> |$made:ident| $finish:ident $with:tt)?
    )+) => {
        $(
            #[allow(clippy::too_many_arguments)]
            fn $name<'py>(
                $($arg: crate::capi::Argument<'_, 'py>),*
            ) -> crate::error::Result<super::Any<'py>> {
                use super::parameter::{Load, Parameter};
                use crate::capi::IntoPython;
                let (py, mut load) = ([$($arg),*][0].py(), Load::default());
                $(let $arg: $ty = routines!(@take $arg $(, $take)?)?;)*
                let made = {
                    $(#[allow(unused_mut)] let mut $arg = $arg.lend(&mut load)?;)*
                    crate::gil::compute_sized(py, load.elements(), move || $body)?.into_python(py)
                };
                $(let $made = made?; let made = $finish $with;)?
                made
            }
        )+

        /// The rows that have a signature.
        #[allow(dead_code, reason = "some tables have none")]
        pub const PUBLIC: &[crate::capi::Member] = &[$($(
            crate::capi::members!(@def, $text, $name, concat!($($doc, "\n"),+)),
        )?)+];

        pub fn register(module: &pyo3::Bound<'_, pyo3::types::PyModule>) -> crate::error::Result<()> {
            let rows = [$(routines!(@private $name($($arg)*) $($text)?)),+];
            crate::capi::add_to_module(module, &rows.into_iter().flatten().collect::<Vec<_>>())
        }
    };
    (@take $arg:ident) => { Parameter::of($arg) };
    (@take $arg:ident, $take:expr) => { $take };
    (@private $name:ident($($arg:ident)*) $text:literal) => { None };
    (@private $name:ident($($arg:ident)*)) => {
        Some(crate::capi::members!(
            @def, concat!(stringify!($name), "(", $(stringify!($arg), ", ",)* "/)"), $name, ""
        ))
    };
}
use routines;

fn public() -> Vec<Member> {
    let (views, results) = (views::PUBLIC, results::FUNCTIONS);
    [
        elementwise::PUBLIC,
        join::PUBLIC,
        order::PUBLIC,
        products::PUBLIC,
        select::PUBLIC,
        statistics::PUBLIC,
        strings::PUBLIC,
        views,
        results,
    ]
    .concat()
}

/// The routines that are methods of `ndarray`.
pub fn methods() -> Vec<Member> {
    public().into_iter().filter(Member::is_method).collect()
}

pub fn register(module: &Bound<'_, PyModule>) -> Result<()> {
    add_to_module(module, &public())?;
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
