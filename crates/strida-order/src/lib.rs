//! NumPy's sorting, selection, searching and sets, over operands in anybody's memory.
//!
//! ```
//! use strida_layout::{Layout, Order};
//! use strida_memory::OperandViewMut;
//! use strida_order::SortOptions;
//!
//! strida_backend_scalar::install();
//! let mut data = [3.0, 9.0, f32::NAN, 1.0, 2.0, 4.0];
//! let layout = Layout::contiguous(&[3, 2], size_of::<f32>(), Order::C)?;
//! let mut matrix = OperandViewMut::from_slice(&mut data, layout, 0)?;
//!
//! // Each column is sorted where it lies, with NaN last.
//! strida_order::sort(&mut matrix, 0, &SortOptions::new())?;
//! assert_eq!(format!("{data:?}"), "[2.0, 1.0, 3.0, 4.0, NaN, 9.0]");
//! # Ok::<(), strida_dtype::Error>(())
//! ```
//!
//! A backend must be installed, for its [`Sort`](strida_kernel::Sort) kernels. Positions are
//! returned as `int64` on every platform.
//!
//! # How it sorts
//!
//! Backends sort only integers. A dtype whose bits give its order has a
//! [`SortKey`](strida_kernel::SortKey), which maps each *word* of an element to an integer.
//!
//! - Elements of one word are mapped in place, sorted, and mapped back.
//! - Everything else sorts positions, by a list of columns: the words of a string, the fields of a
//!   record, or the keys of [`lexsort`]. A column with no `SortKey` is sorted by its elements'
//!   [order keys](strida_dtype::Item::order_key), or else merge-sorted with its dtype's own comparison.
//!
//! Such elements move only once all the positions are known, so a comparison that fails, contradicts
//! itself or panics cannot lose one.

#![no_std]
#![forbid(unsafe_code)]

#[macro_use]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod columns;
mod complex;
mod dense;
mod hashed;
mod isin;
mod keyed;
mod merge;
mod options;
mod positions;
mod prefixes;
mod radix;
mod ranks;
mod search;
mod sort;
mod sorter;
mod unique;
mod values;

pub use isin::isin;
pub use options::SortOptions;
pub use search::{Side, searchsorted};
pub use sort::{argpartition, argsort, lexsort, partition, sort};
pub use unique::{Unique, UniqueOptions, unique};
