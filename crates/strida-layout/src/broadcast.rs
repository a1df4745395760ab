//! The broadcast rule: shapes are lined up at their ends, and a length of one stretches.

use smallvec::SmallVec;

use crate::error::refuse;
use crate::shape::Tuple;
use crate::{Dims, Layout, Result, Shape, checked_size};

/// The shape that all of `shapes` broadcast to.
///
/// ```
/// use strida_layout::broadcast_shapes;
///
/// assert_eq!(*broadcast_shapes([&[2, 1][..], &[3]])?, [2, 3]);
/// assert_eq!(
///     broadcast_shapes([&[2, 3][..], &[2]]).unwrap_err().to_string(),
///     "cannot broadcast shapes (2, 3) and (2,): axis -1 has lengths 3 and 2",
/// );
/// # Ok::<(), strida_layout::LayoutError>(())
/// ```
#[inline]
pub fn broadcast_shapes<'a>(shapes: impl IntoIterator<Item = &'a [usize]>) -> Result<Shape> {
    broadcast_all(&shapes.into_iter().collect::<SmallVec<[_; 8]>>())
}

fn broadcast_all(shapes: &[&[usize]]) -> Result<Shape> {
    let ndim = shapes.iter().map(|shape| shape.len()).max().unwrap_or(0);
    let mut result = Dims::from_elem(1, ndim);
    for (back, common) in (1..).zip(result.iter_mut().rev()) {
        // The shape that set `common`, so that an error names two shapes that the caller gave.
        let mut source: &[usize] = &[];
        for &shape in shapes.iter().filter(|shape| shape.len() >= back) {
            let len = shape[shape.len() - back];
            if *common == 1 {
                (*common, source) = (len, shape);
            } else if len != 1 && len != *common {
                let (a, b) = (Tuple(source), Tuple(shape));
                refuse!(
                    Broadcast,
                    "cannot broadcast shapes {a} and {b}: axis -{back} has lengths {common} and {len}"
                );
            }
        }
    }
    checked_size(&result)?;
    Ok(Shape(result))
}

impl Layout {
    /// Stretches this layout to `shape`. New axes, and those of length one, get a stride of zero.
    pub fn broadcast_to(&self, shape: &[usize]) -> Result<Self> {
        let (from, to) = (Tuple(self.shape()), Tuple(shape));
        if shape.len() < self.ndim() {
            refuse!(Broadcast, "cannot broadcast shape {from} to {to}, which has fewer axes");
        }
        checked_size(shape)?;
        let mut view = Self::from_axes(shape.len(), shape.iter().map(|&len| (len, 0)));
        for (back, (len, stride)) in (1..).zip(self.axes().rev()) {
            let axis = shape.len() - back;
            match shape[axis] {
                _ if len == 1 => {}
                wanted if wanted == len => view.set_axis(axis, (len, stride)),
                wanted => refuse!(
                    Broadcast,
                    "cannot broadcast shape {from} to {to}: axis -{back} has lengths {len} and {wanted}"
                ),
            }
        }
        Ok(view)
    }
}
