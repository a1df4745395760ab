//! Delimited text.
//!
//! Reading goes in stages: decode the bytes (`encoding`), find the delimiter (`delimiter`), cut the
//! text into rows of cells (`rows`), set titles and the header aside (`heading`), match cells to
//! the dtype and survey them all (`columns`, `load`), and only then convert them (`cell`). What the
//! options leave open is taken from the file if only one reading makes sense of it, and is an
//! error otherwise.

mod cell;
mod columns;
mod delimiter;
mod encoding;
mod heading;
mod load;
mod number;
mod options;
mod printf;
mod rows;
mod save;

pub use load::{loadtxt, read_txt};
pub use options::{Delimiter, LoadTxtOptions};
pub use save::{SaveTxtOptions, savetxt, write_txt};
