//! Shapes, byte strides, slices, broadcasting and view algebra for strided arrays.
//!
//! A [`Layout`] says where each element of an N-dimensional array lies, in bytes from the first
//! one. It knows neither the memory nor the element type, so it suits any strided data: an image,
//! a tensor on another device, records in a file. The operations mean what they do in NumPy.
//!
//! ```
//! use strida_layout::{Layout, Order, Slice};
//!
//! let matrix = Layout::contiguous(&[2, 3], 4, Order::C)?;
//!
//! // matrix[::-1, 1:]
//! let (offset, view) = matrix.slice(&[Slice::FULL.step_by(-1).into(), (1..).into()])?;
//! assert_eq!((offset, view.shape(), view.strides()), (16, &[2, 2][..], &[-12, 4][..]));
//!
//! // No strides can flatten that view: it would have to be copied.
//! assert_eq!(view.reshape(&[4], 4, Order::C)?, None);
//! # Ok::<(), strida_layout::LayoutError>(())
//! ```
//!
//! All arithmetic is checked: a size that does not fit is a [`LayoutError`]. Layouts of up to four
//! dimensions do not allocate. The crate needs `alloc`, but not `std`.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod axis;
mod broadcast;
mod dense;
mod dims;
mod error;
mod extent;
mod layout;
mod order;
mod overlap;
mod rearrange;
mod reshape;
mod select;
mod shape;
mod slice;

pub use axis::{AxisInt, AxisSet, normalize_axis, normalize_index};
pub use broadcast::broadcast_shapes;
pub use dims::{Dims, DimsIntoIter};
pub use error::{LayoutError, LayoutErrorKind, Result};
pub use layout::Layout;
pub use order::Order;
pub use overlap::{Region, may_overlap, overlaps};
pub use shape::{MAX_DIMS, Shape, checked_size, infer_shape};
pub use slice::{Slice, SliceItem};
