//! Routines that rearrange an array, or tell how it lies in memory.

mod broadcast;
mod memory;
mod ravel;
mod roll;
mod trim;
mod views;

pub use broadcast::{broadcast_arrays, broadcast_shapes};
pub use memory::{
    ascontiguousarray, asfortranarray, may_share_memory, shares_memory, shares_memory_within,
};
pub use roll::roll;
pub use trim::{nonzero_bounds, trim_zeros};
pub(crate) use views::at_least;
