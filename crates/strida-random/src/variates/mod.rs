//! The algorithms that turn bits into variates.
//!
//! To give NumPy's numbers, each must draw the same words in the same order as NumPy's, and round in
//! the same places, so the order of operations in a formula matters. `RandomState` is frozen at NumPy
//! 1.16; where `Generator` has moved on, the function asks [`Stream::is_legacy`](crate::Stream).
//!
//! The samplers that fill a slice draw their words in blocks. A block is never longer than the number
//! of words that the rest of the slice is sure to need, so none is left over, and the generator ends
//! in the state that single draws would have left.
//!
//! Parameters have been checked, but may be NaN or infinite. Every loop must end for those too.

pub mod binomial;
pub mod bounded;
pub mod continuous;
pub mod discrete;
pub mod factorial;
pub mod hypergeometric;
pub mod poisson;
pub mod standard;
pub mod ziggurat;
