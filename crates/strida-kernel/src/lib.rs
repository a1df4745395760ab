//! The contract between strida's engine and its backends.
//!
//! A backend puts kernels into one table; the engine takes the best one out. Neither knows the
//! other. An entry is named by
//!
//! - a [kind](KernelKind), which fixes the signature: an elementwise [`Loop`], a [`Reduce`], ...;
//! - an [`Op`], such as `add`;
//! - a [`Key`]: the operands' classes, or an item size for kernels that only move bytes.
//!
//! Kinds and operations are open sets. Registration only appends, and takes effect at once.
//!
//! ```
//! use strida_dtype::DType;
//! use strida_kernel::{Backend, Key, Loop, Op, find, register_loop};
//!
//! const MINE: Backend = Backend::new("mine", 200);
//! const MIDPOINT: Op = Op::new("midpoint");
//! register_loop(MINE, MIDPOINT, Loop::binary(f64::midpoint))?;
//!
//! let double = DType::of::<f64>().class();
//! let found = find::<Loop>(MIDPOINT, Key::Classes(&[double; 3])).unwrap();
//! assert_eq!(found.backend().name(), "mine");
//! # Ok::<(), strida_dtype::Error>(())
//! ```

#![no_std]

#[macro_use]
extern crate alloc;
#[cfg(feature = "std")]
extern crate std;

pub mod ahead;
mod backend;
mod block;
mod borrowing;
pub mod cache;
mod closures;
mod context;
mod core_signature;
pub mod fp;
mod generated {
    pub(crate) mod ops;
}
mod kinds;
mod map;
mod op;
mod partial;
pub mod rows;
mod table;
mod vectorized;

pub use backend::{Backend, active_backend, backends};
pub use block::{Block, Strided};
pub use context::Context;
pub use core_signature::{CoreDimension, CoreSignature};
pub use fp::FpFlags;
pub use kinds::arg_reduce::ArgReduce;
pub use kinds::cast::{
    Cast, find_cast, register_cast, register_cast_loop, register_open_cast, register_open_cast_loop,
};
pub use kinds::dense::DenseKernel;
pub use kinds::elementwise::{ElementFn, Loop, LoopFn, Prepare, State, register_loop};
pub use kinds::fold::{At, Scan, Segments};
pub use kinds::generalized::{CoreFn, CoreOperand};
pub use kinds::interpreter::{Fusable, Instruction, Interpreter, Opcode, Routine};
pub use kinds::masks::{Compress, Expand, Nonzero};
pub use kinds::matmul::{MatMul, Product};
pub use kinds::moves::{Fence, Stream, Swap, Transpose};
pub use kinds::promoter::{Promoter, register_promoter};
pub use kinds::reduce::{Reduce, WideningReduce};
pub use kinds::sort::{Sort, SortKey};
pub use op::Op;
#[doc(hidden)]
pub use partial::{mark_complete, mark_partial, missing_kernel, omitted_kernel};
pub use table::{KernelKind, Key, Registered, find, find_all, find_in, register};
pub use vectorized::vectorized;
