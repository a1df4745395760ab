//! Strided operands: memory, a layout and a dtype together.
//!
//! [`OwnedOperand`], [`OperandView`] and [`OperandViewMut`] all dereference to [`Operand`], which
//! is what the engine's functions take. They can lie over anybody's memory.
//!
//! ```
//! use strida_layout::{Layout, Order};
//! use strida_memory::{OperandView, Transform};
//!
//! let data = [1, 2, 3, 4, 5, 6_i32];
//! let matrix = OperandView::from_slice(&data, Layout::contiguous(&[2, 3], 4, Order::C)?, 0)?;
//! let turned = matrix.transform(&Transform::Transpose)?;
//! assert_eq!(turned.item(&[2, 0])?.get::<i32>()?, 3);
//! # Ok::<(), strida_dtype::Error>(())
//! ```
//!
//! # Invariants
//!
//! Safety comments throughout the workspace cite these by number.
//!
//! 1. **In bounds.** Every element that an operand's layout reaches lies in one live allocation.
//!    A layout is checked against its buffer once, with overflow-checked arithmetic, and a derived
//!    view reaches only bytes that its source does.
//! 2. **Initialised.** Every element is initialised, padding included. The one exception is an
//!    output from [`OwnedOperand::uninit`], which is dropped unread unless it gets written in full.
//! 3. **Shared means frozen.** While safe code holds an `&Operand`, nothing writes its elements.
//! 4. **Exclusive.** If an operand is flagged writeable, its elements do not overlap each other, and
//!    `&mut Operand` is the only way to them. Operands from `from_raw_parts` may overlap others, so
//!    the engine forms no references to their memory, and checks for overlap before it writes.
//! 5. **Plain bytes have no invalid values.** A bool is a byte that is true unless it is zero. A
//!    Rust `bool` is lent only after a check, and a user's `&mut [bool]` is never written to.
//! 6. **Resources stay whole.** Elements and fields that own resources are aligned for their Rust
//!    type, in native byte order, never seen as bytes or as another type, and valid at all times:
//!    they are replaced, not moved out. The padding of a record that is not plain may hold some.
//! 7. **Types are checked.** An element is read as a Rust type only if its dtype's storage was made
//!    from that type. `usize` and `isize` count as the integers of their width.
//! 8. **Kernels get what they asked for.** A loop runs only on the dtypes that it resolved, and only
//!    on a CPU that has its instructions. Its classes do not say which operands it writes, so code
//!    that finds a loop by its classes also checks its number of inputs.

#![no_std]

extern crate alloc;

mod allocation;
mod block;
mod buffer;
mod fallible;
mod header;
mod low_rank;
mod operand;
mod owned;
#[cfg_attr(target_os = "linux", path = "pages/linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "pages/elsewhere.rs")]
mod pages;
pub mod pool;
mod shared;
mod transform;
mod view;

#[doc(hidden)]
pub use buffer::Buffer;
pub use fallible::{try_collect, try_vec};
pub use header::{Flags, dtype_of};
pub use operand::Operand;
pub use owned::OwnedOperand;
pub use shared::SharedOperand;
pub use transform::Transform;
pub use view::{OperandView, OperandViewMut};
