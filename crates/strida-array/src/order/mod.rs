//! Sorting, selecting, searching and sets. The algorithms are in `strida-order`.

mod partition;
mod search;
mod sets;
mod sort;

pub use partition::{argpartition, argpartition_with, partition, partition_with};
pub use search::{searchsorted, searchsorted_with};
pub use sets::{Unique, isin, unique, unique_with};
pub use sort::{argsort, argsort_with, lexsort, sort, sort_complex, sort_with};
pub use strida_order::{Side, SortOptions, UniqueOptions};
