//! The kinds of kernel that the engine asks for, one signature each.

pub(crate) mod cast;
pub(crate) mod elementwise;
pub(crate) mod masks;
pub(crate) mod moves;
pub(crate) mod promoter;
pub(crate) mod reduce;
pub(crate) mod sort;
