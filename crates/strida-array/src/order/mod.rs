//! Sorting, selecting, searching and sets.
//!
//! Lanes are first made the rows of a dense array ([`lanes`]). A dtype whose bits tell its order
//! has a [`SortKey`](strida_kernel::SortKey). If its element is one word, the words become integers
//! in place, for the backend to sort ([`values`]). Everything else sorts positions ([`positions`])
//! by a list of [`columns`]: the words of a string, the fields of a record, the keys of `lexsort`.
//! Elements are only ever copied by a complete list of positions, so a comparison that fails, lies
//! or panics cannot lose one.

#![forbid(unsafe_code)]

mod columns;
mod integers;
mod isin;
mod lanes;
mod merge;
mod partition;
mod positions;
mod radix;
mod search;
mod sort;
mod unique;
mod values;

pub use isin::isin;
pub use partition::{argpartition, argpartition_with, partition, partition_with};
pub use search::{Side, searchsorted, searchsorted_with};
pub use sort::{SortOptions, argsort, argsort_with, lexsort, sort, sort_complex, sort_with};
pub use unique::{Unique, UniqueOptions, unique, unique_with};
