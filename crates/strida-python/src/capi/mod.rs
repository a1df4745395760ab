//! Classes and functions made through the interpreter's stable C API.
//!
//! A `#[pyclass]` cannot have several bases, choose its allocator, or make an instance of a subclass
//! from Rust, and entering one of its slots costs as much as the rest of `a[i]`. So `ndarray`,
//! `dtype` and the scalars are made from a type [`Spec`]. To PyO3 each is a native type like `list`,
//! so `Bound` and `cast` work on it.
//!
//! - [`slot!`] wraps a closure as a slot, such as `nb_add`.
//! - [`members!`] is a table of methods, attributes and functions. A row has a Python signature and
//!   an ordinary Rust function, whose parameter and result types say how values are converted.
//!
//! # Attaching
//!
//! PyO3 keeps its own count of whether a thread holds the GIL. A `Py` or a `PyErr` that is dropped
//! while the count is zero is released only at the next [`attach`](crate::gil::attach). Raising the
//! count takes a large part of a short call. So methods, constructors and setters raise it, while
//! slots, getters and methods marked `unattached` call `attach` only on the paths that may drop such
//! a value. Raising an exception always attaches.

mod arguments;
mod class;
pub mod datetime;
mod entry;
pub mod fields;
mod members;
mod results;
mod signature;

pub use arguments::{Argument, Call, Function, Keywords, Literal, Rest, call_with_dict, mismatch};
pub(crate) use class::class;
pub use class::{Class, Exact, Get, Instance, Spec, free, instantiate};
pub use entry::{RawResult, enter};
pub(crate) use entry::{raw_slot, slot};
pub(crate) use members::members;
pub use members::{Member, add_to_module, leak, table_slot};
pub use results::IntoPython;
pub use signature::Signature;
