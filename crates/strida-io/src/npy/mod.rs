//! The `.npy` format: a magic string, a Python literal that describes the array, and its bytes.

pub(crate) mod descr;
pub(crate) mod encoded;
mod header;
mod literal;
pub(crate) mod read;
pub(crate) mod write;

#[cfg(feature = "npz")]
pub(crate) use header::MAGIC;
pub use header::NpyHeader;
pub use read::{load, read_npy};
pub use write::{save, write_npy};
