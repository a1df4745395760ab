//! The public iterators. All go in C order, whatever the order in memory.

mod axis;
mod broadcast;
mod cursor;
mod elements;

pub use axis::{AxisIter, AxisIterMut, Lanes};
pub use broadcast::{Broadcast, Elements};
use cursor::Cursor;
pub use elements::{Items, Iter, IterMut};
