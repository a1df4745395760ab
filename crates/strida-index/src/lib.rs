//! NumPy's indexing, over operands in anybody's memory.
//!
//! An index is a slice of [`Entry`]. [`Prepared`] checks it against a layout and picks its
//! [`Path`]; [`get`] and [`set`] do that and run it.
//!
//! ```
//! use strida_index::{Entry, Path, Prepared};
//! use strida_layout::{Order, Slice};
//! use strida_memory::OwnedOperand;
//!
//! let matrix = OwnedOperand::from_vec(vec![1, 2, 3, 4, 5, 6_i32], &[3, 2], Order::C)?;
//! let rows = OwnedOperand::from_vec(vec![-1, 0_i8], &[2], Order::C)?;
//!
//! // matrix[rows, ::-1]
//! let index = [Entry::Array(&rows), Entry::Slice(Slice::FULL.step_by(-1))];
//! assert_eq!(Prepared::new(matrix.layout(), &index)?.path(), Path::Subarrays);
//! let picked = strida_index::get(&matrix, &index)?.into_owned()?;
//! assert_eq!(picked.as_slice::<i32>()?, [6, 5, 2, 1]);
//! # Ok::<(), strida_dtype::Error>(())
//! ```
//!
//! Indexing needs no backend, though masks are faster with a vector one. Casts need one: those of
//! an assigned value, and those to bool of a condition that has another dtype.
//!
//! Positions are returned as `int64` on every platform.

#![no_std]

extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod advanced;
mod counted;
mod cow;
mod entry;
mod flatten;
mod gather;
mod index_array;
mod lookup;
mod mask;
mod mode;
mod moves;
mod offsets;
mod one_array;
mod pair;
mod prepared;
mod routines;
mod subarrays;
mod walk;

pub use entry::Entry;
pub use mode::Mode;
pub use prepared::{Path, Prepared, Selection, get, set};
pub use routines::along_axis::{put_along_axis, take_along_axis};
pub use routines::conditions::{compress, place, putmask};
pub use routines::coordinates::{
    argwhere, count_true, flatnonzero, nonzero, ravel_multi_index, unravel_index,
};
pub use routines::flat::{flat_get, flat_set};
pub use routines::take::{put, take};
pub use walk::Walk;
