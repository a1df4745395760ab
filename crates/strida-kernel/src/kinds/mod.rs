//! The kinds of kernel that the engine asks for, one signature each.

pub(crate) mod arg_reduce;
pub(crate) mod cast;
pub(crate) mod dense;
pub(crate) mod elementwise;
pub(crate) mod fold;
pub(crate) mod generalized;
pub(crate) mod interpreter;
pub(crate) mod masks;
pub(crate) mod matmul;
pub(crate) mod moves;
pub(crate) mod promoter;
pub(crate) mod reduce;
pub(crate) mod sort;
