//! Universal functions over strided operands.
//!
//! A call goes through three steps. Dispatch picks a loop from the operands' classes, through a
//! cache. The loop resolves the dtypes that it will run on. The executor of `strida-iter` then walks
//! the operands, casting those that need it.
//!
//! This crate has no loops of its own: call `install()` of a backend first.
//!
//! ```
//! use strida_layout::Order;
//! use strida_memory::OwnedOperand;
//! use strida_ufunc::{Input, builtin::ADD};
//!
//! strida_backend_scalar::install();
//! let a = OwnedOperand::from_vec(vec![1_i16, 2, 3], &[3], Order::C)?;
//! let sum = ADD.apply(&[Input::Operand(&a), Input::Number(0.5.into())])?;
//! assert_eq!(sum.as_slice::<f64>()?, [1.5, 2.5, 3.5]);
//! # Ok::<(), strida_dtype::Error>(())
//! ```

#![no_std]

#[macro_use]
extern crate alloc;

mod accumulate;
mod arg_reduce;
mod at;
mod call;
mod dispatch;
mod error_state;
mod explain;
mod generalized;
mod generated;
mod reduce;
mod spec;
mod ufunc;

pub use arg_reduce::{argmax, argmin};
pub use call::{CallOptions, Choice, ElementBuffer, Input, InputType, Output, Single, SingleLoop};
pub use error_state::{Action, ErrorState, FpException, FpReport, collecting, reporting};
pub use explain::{ExplainedOperand, Explanation, Resolution};
pub use generalized::{CoreLengths, CoreOptions, sliding_dots};
pub use generated::builtin;
pub use reduce::{Initial, ReduceOptions};
pub use spec::{Promotion, Spec};
pub use ufunc::Ufunc;
