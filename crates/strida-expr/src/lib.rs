//! Fused elementwise expressions over strided operands.
//!
//! A [`Graph`] records calls of ufuncs in place of running them. Each is resolved at once, by the
//! dispatcher of eager calls, so every [`Value`] has the dtype, shape and memory order of the array
//! that it stands for. Evaluation compiles the calls into a program, which is cached, and the executor
//! of `strida-iter` runs that program as it would one loop. Arithmetic stays in vector registers, and
//! other loops are called on small blocks. The result has the bits of the eager one, and no temporary
//! is made.
//!
//! ```
//! use strida_layout::Order;
//! use strida_memory::OwnedOperand;
//! use strida_ufunc::builtin::{ADD, MULTIPLY};
//!
//! strida_backend_scalar::install();
//! let a = OwnedOperand::from_vec(vec![1_i16, 2, 3], &[3], Order::C)?;
//!
//! let mut graph = strida_expr::Graph::new();
//! let (a, half) = (graph.operand(&a), graph.number(0.5.into()));
//! let square = graph.apply(&MULTIPLY, &[a, a])?[0];
//! let sum = graph.apply(&ADD, &[square, half])?[0];
//! assert_eq!(graph.eval(&[sum])?[0].as_slice::<f64>()?, [1.5, 4.5, 9.5]);
//! # Ok::<(), strida_dtype::Error>(())
//! ```

#![no_std]

#[macro_use]
extern crate alloc;

mod cache;
mod code;
mod evaluate;
mod explain;
mod graph;
mod machine;
mod pass;
mod program;
mod reduce;
mod room;
mod staging;
mod state;
mod work;

pub use explain::{ExplainedInput, ExplainedPass, ExplainedStep, Explanation};
pub use graph::{Graph, Value};
pub use program::Location;
