//! Routines that rearrange an array, or tell how it lies in memory.

mod broadcast;
mod memory;
mod ravel;
mod repeat;
mod views;

pub use broadcast::{broadcast_arrays, broadcast_shapes};
pub use memory::{
    ascontiguousarray, asfortranarray, may_share_memory, shares_memory, shares_memory_within,
};
pub use repeat::{repeat, tile};
