//! Delimited text.
//!
//! A table is read in one pass, a row at a time: cut the stream into `lines`, and those into rows
//! of cells (`dialect`); match the cells to the dtype (`columns`); convert each (`cell`) and append it to the
//! array (`table`). Only the first rows are read twice, to find what the options leave open
//! (`head`): the `delimiter`, and titles and the header (`heading`). The decimal mark is settled by
//! the last number at the latest (`number`). A reading is taken from the file only if no other makes
//! sense of it, and is an error otherwise.
//!
//! `genfromtxt` takes the same rows, and differs in how it chooses dtypes and treats cells with no
//! value.
//!
//! [`LoadTxtOptions::numpy`] takes nothing from the file, and has NumPy's grammar in `dialect` and
//! `cell`. The code calls that *strict*.

mod ambiguity;
mod body;
mod cell;
mod columns;
mod decimals;
mod delimiter;
mod dialect;
mod direct;
mod genfromtxt;
mod head;
mod heading;
mod lines;
mod load;
mod number;
mod options;
mod printf;
mod row;
mod save;
mod separated;
mod source;
mod split;
mod table;

#[cfg(feature = "regex")]
pub use genfromtxt::fromregex;
pub use genfromtxt::{ColumnKey, FilledTable, TableFormat, genfromtxt};
pub use load::{loadtxt, read_lines, read_txt};
pub use options::{Delimiter, LoadTxtOptions};
pub use save::{SaveTxtOptions, savetxt, write_txt};
pub use separated::read_separated;
pub use source::TextSource;
pub use split::Split;
