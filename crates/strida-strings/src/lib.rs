//! NumPy's `StringDType`, which holds UTF-8 of any length, and the functions of `numpy.strings`.
//!
//! ```
//! use strida::prelude::*;
//! use strida::strings;
//!
//! let towns = strings::array(["Zürich ", " Bern", "Genève", "Bern"])?;
//! let tidy = strings::upper(strings::strip(&towns)?)?;
//! assert_eq!(strida::unique(&tidy)?.to_strings()?, ["BERN", "GENÈVE", "ZÜRICH"]);
//! assert_eq!(strings::find(&tidy, "R")?, array![2, 2, -1, 2]);
//! assert_eq!((tidy + "!").item_at(1)?.to_string(), "BERN!");
//! # Ok::<(), strida::Error>(())
//! ```
//!
//! The functions also take fixed-width strings, `U` and `S`, and all their arguments broadcast.
//! They do what Python's methods of those names do, and count in characters. A fixed-width result is
//! as wide as it must be. `+`, `*`, comparisons, sorting and files need no function of this crate.
//!
//! The crate is written from strida's documented items alone.

#![deny(unsafe_code)]

#[cfg(feature = "arrow")]
mod arrow;
mod call;
mod case;
mod casts;
mod classify;
mod convert;
mod dtype;
mod edit;
mod element;
mod justify;
#[allow(unsafe_code)]
mod kernel;
mod operators;
mod scratch;
mod search;
mod substring;
mod text;
mod unicode;

#[cfg(feature = "arrow")]
pub use arrow::{from_arrow, to_arrow};
pub use case::{capitalize, lower, swapcase, title, upper};
pub use classify::{
    isalnum, isalpha, isdecimal, isdigit, islower, isnumeric, isspace, istitle, isupper, str_len,
    ufuncs,
};
pub use convert::{array, decode, encode, nullable, to_options};
pub use dtype::{Missing, StringDType};
pub use edit::{Replace, expandtabs, join, multiply, replace, translate};
pub use element::Utf8;
pub use justify::{Justify, center, ljust, rjust, zfill};
pub use search::{Search, count, endswith, find, index, rfind, rindex, startswith};
pub use substring::{
    Partition, Strip, Substring, lstrip, partition, rpartition, rstrip, slice, strip,
};

/// Registers the dtype's names, casts and operators, if that has not happened yet.
///
/// Everything else in this crate calls it. Call it yourself if your first use of the dtype is to
/// load a file, or to parse the name `"utf8"` or `"T"`.
///
/// ```
/// strida::strings::install();
/// assert_eq!(strida::arange(0, 3, 1)?.astype("utf8")?.to_string(), "['0' '1' '2']");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn install() {
    static INSTALL: std::sync::Once = std::sync::Once::new();
    INSTALL.call_once(|| {
        strida_array::backend::install();
        dtype::register()
            .and_then(|()| casts::register())
            .and_then(|()| operators::register())
            .expect("no other crate registers the names `utf8` and `T`, or these loops");
    });
}
