//! The executor: it runs work over strided operands.
//!
//! Work has one of three shapes: elements, lanes along an axis, or stacks of sub-arrays. An
//! algorithm says which dtypes it needs and what it costs. The executor decides on the order of the
//! axes, on tiles, buffers and threads, and gives workers the caller's floating-point state.
//!
//! - A [`Job`] runs a safe closure over any of the three. Start there.
//! - A [`Schedule`] shares out work that is not shaped by operands.
//! - [`raw`] has the plans themselves, for kernels that take pointers and strides.
//! - [`copy`] and [`cast`] are built on them, and [`Iter`] and its kin visit elements in C order.
//!
//! ```
//! use strida_dtype::{Casting, DType};
//! use strida_layout::Order;
//! use strida_memory::{OwnedOperand, Transform};
//!
//! let rows = OwnedOperand::from_vec(vec![1, 2, 3, 4, 5, 6_i16], &[2, 3], Order::C)?;
//! let columns = rows.view().transform(&Transform::Transpose)?;
//!
//! let mut swapped = OwnedOperand::zeroed(&[3, 2], DType::of::<i16>().swapped(), Order::C)?;
//! strida_iter::copy(&mut swapped, &columns, Casting::Equiv)?;
//! strida_iter::Job::new().update(&mut swapped).elements(|batch| {
//!     batch.output(0).as_slice_mut::<i16>()?.iter_mut().for_each(|value| *value *= 10);
//!     Ok(())
//! })?;
//! assert!(strida_iter::Iter::<i16>::new(&swapped)?.eq([10, 40, 20, 50, 30, 60]));
//! # Ok::<(), strida_dtype::Error>(())
//! ```
//!
//! Copies and byte swaps need no backend. Casts need one to be installed.

#![no_std]

#[macro_use]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

mod buffer_size;
mod bytes;
mod chain;
mod copy;
mod elements;
mod iterators;
mod job;
mod lanes;
mod masked;
mod one_block;
mod overlap;
mod place;
pub mod raw;
mod result_order;
mod schedule;
mod scratch;
mod stacks;
pub mod threads;
mod tiles;
mod transfer;
mod traversal;
mod zip;

pub use buffer_size::{buffer_size, set_buffer_size};
pub use copy::{cast, copy, copy_where, duplicate};
pub use elements::{Plan, Strategy};
pub use iterators::{AxisIter, AxisIterMut, Broadcast, Elements, Items, Iter, IterMut, Lanes};
pub use job::{Batch, Job};
pub use place::BufferReason;
pub use schedule::Schedule;
pub use traversal::PlanAxis;

/// What only `strida-expr` uses, to reduce the elements of a fused expression as they are computed.
#[doc(hidden)]
pub mod fusion {
    pub use crate::elements::Runner;
    pub use crate::lanes::{Computed, Producer};
}
