//! Iteration over strided operands.
//!
//! One planner serves calls, casts and copies. It broadcasts the operands, sorts and coalesces
//! their axes, tiles where their orders clash, and buffers those that a loop cannot read in place.
//! The result is a [`Plan`]: an immutable value that can be printed, split and run.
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
//! assert!(strida_iter::Iter::<i16>::new(&swapped)?.eq([1, 4, 2, 5, 3, 6]));
//! # Ok::<(), strida_dtype::Error>(())
//! ```
//!
//! Copies and byte swaps need no backend. Casts need one to be installed.

mod buffer_size;
mod chain;
mod copy;
mod iterators;
mod masked;
mod nest;
mod overlap;
mod plan;
mod result_order;
mod scratch;
pub mod threads;
mod transfer;

pub use buffer_size::{DEFAULT_BUFFER_SIZE, buffer_size, set_buffer_size};
pub use copy::{cast, copy, copy_where, duplicate};
pub use iterators::{AxisIter, AxisIterMut, Broadcast, Elements, Items, Iter, IterMut, Lanes};
pub use plan::{BufferReason, Plan, PlanAxis, Strategy};

/// Plumbing for the crates above this one.
#[doc(hidden)]
pub mod engine {
    pub use crate::buffer_size::block_len;
    pub use crate::chain::{Chain, Links, Slot};
    pub use crate::copy::{copy_in_place, copy_to_fresh};
    pub use crate::iterators::Cursor;
    pub use crate::masked::selected_runs;
    pub use crate::nest::{Nest, Place};
    pub use crate::overlap::{clashes, shares_bytes};
    pub use crate::plan::{Request, Runner, STREAM_FROM, buffer_reason};
    pub use crate::result_order::{axes_in_memory_order, result_layout};
    pub use crate::scratch::Scratch;
    pub use crate::transfer::{Mover, Transfer, Transferrer, blocks, is_flat};
}
