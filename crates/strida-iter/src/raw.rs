//! The executor for kernels that take pointers and strides.
//!
//! A [`Job`](crate::Job) hands safe code dense batches. A kernel that takes any strides needs no
//! such copies, and runs on one of the plans here. The ufuncs and their methods do.
//!
//! | Work | Plan | What the kernel gets |
//! |---|---|---|
//! | Elements | [`Plan`](crate::Plan), from a [`Request`] | A two-dimensional block of each operand |
//! | Elements, some of them updated | [`zip`] | The same |
//! | Lanes along an axis | [`LanePlan`] | A span of neighbouring lanes, in place or through a [`TileBuffer`] |
//! | Stacks of sub-arrays | [`StackPlan`] | A number of sub-arrays, with a step from each to the next |
//!
//! Ask [`OneBlock`] first: small work needs no plan. Planning looks at [`Place`]s and never at their
//! memory, so it is safe. Running a plan is `unsafe`, since it does not borrow the operands.
//!
//! The other items are the parts that the plans are made of.

pub use crate::buffer_size::{block_len, buffer_len, tile_len};
pub use crate::copy::{copy_as, copy_in_place};
pub use crate::elements::Request;
pub use crate::lanes::{Buffering, LanePlan, Source, TileBuffer};
pub use crate::masked::selected_runs;
pub use crate::one_block::{OneBlock, StackBuffer};
pub use crate::overlap::{clashes, shares_bytes};
pub use crate::place::Place;
pub use crate::result_order::{axes_in_memory_order, result_layout};
pub use crate::scratch::Scratch;
pub use crate::stacks::{Access, StackOperand, StackPlan};
pub use crate::tiles::{Visitor, tiles};
pub use crate::transfer::{Copier, RunningTransfer, Transfer};
pub use crate::traversal::Traversal;
pub use crate::zip::{ZipWork, zip};
