//! The layout type: how it is stored, validated and read.

use alloc::boxed::Box;
use alloc::vec;
use core::fmt;

use crate::dims::INLINE_DIMS;
use crate::error::refuse;
use crate::shape::{Tuple, check_size};
use crate::{AxisInt, Dims, LayoutError, Result};

/// The shape of an array, and the distance in bytes between neighbours along each axis.
///
/// Strides may be negative, zero, or no multiple of the item size. A layout holds no item size and
/// no offset: methods take the former, and those that move the first element return by how much.
///
/// Every layout has at most [`MAX_DIMS`](crate::MAX_DIMS) axes. The product of its non-zero
/// lengths fits an `isize`, and so does the sum of `|stride| * (length - 1)` over those axes, so
/// no offset of an element can overflow.
///
/// ```
/// // Two rows of three bytes, padded to four and stored bottom up.
/// let image = strida_layout::Layout::new(&[2, 3], &[-4, 1])?;
/// assert_eq!(image.offset_of(&[1, 2])?, -2);
/// assert_eq!(image.extent(1), -4..3);
/// # Ok::<(), strida_layout::LayoutError>(())
/// ```
#[derive(PartialEq, Eq, Hash)]
pub struct Layout(Storage);

impl Clone for Layout {
    #[inline(always)]
    fn clone(&self) -> Self {
        #[cold]
        fn copy<T: Copy>(values: &[T]) -> Box<[T]> {
            values.into()
        }
        Self(match self.0 {
            Storage::Inline { ndim, shape, strides } => Storage::Inline { ndim, shape, strides },
            Storage::Boxed { ref shape, ref strides } => {
                Storage::Boxed { shape: copy(shape), strides: copy(strides) }
            }
        })
    }
}

/// A layout is inline whenever it can be, with zeros in the unused places, so that the derived
/// comparison is right.
#[derive(PartialEq, Eq, Hash)]
enum Storage {
    Inline { ndim: Rank, shape: [usize; INLINE_DIMS], strides: [isize; INLINE_DIMS] },
    Boxed { shape: Box<[usize]>, strides: Box<[isize]> },
}

/// The number of inline axes. It fills a word, since a byte that is written and then copied with
/// its neighbours stalls the processor; its unused values tell the variants of `Storage` apart.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(usize)]
enum Rank {
    Zero,
    One,
    Two,
    Three,
    Four,
}

const RANKS: [Rank; INLINE_DIMS + 1] = [Rank::Zero, Rank::One, Rank::Two, Rank::Three, Rank::Four];

/// The length and the stride of one axis.
pub(crate) type Axis = (usize, isize);

impl Layout {
    /// The layout with no axes and one element.
    #[inline]
    pub const fn scalar() -> Self {
        Self::inline(Rank::Zero)
    }

    /// A layout with the given lengths and byte strides.
    ///
    /// # Errors
    ///
    /// If the two differ in length, or the layout is too large.
    #[inline(always)]
    pub fn new(shape: &[usize], strides: &[isize]) -> Result<Self> {
        if shape.len() != strides.len() {
            refuse!(
                Shape,
                "shape {} needs one stride per axis, not {}",
                Tuple(shape),
                Tuple(strides)
            );
        }
        check_limits(shape, strides)?;
        Ok(Self::from_axes(shape.len(), shape.iter().copied().zip(strides.iter().copied())))
    }

    /// The number of axes.
    #[inline]
    pub fn ndim(&self) -> usize {
        self.shape().len()
    }

    /// The length of each axis.
    #[inline]
    pub fn shape(&self) -> &[usize] {
        self.parts().0
    }

    /// The step in bytes along each axis.
    #[inline]
    pub fn strides(&self) -> &[isize] {
        self.parts().1
    }

    /// The number of elements.
    #[inline]
    pub fn size(&self) -> usize {
        self.shape().iter().product()
    }

    /// Whether there are no elements.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.shape().contains(&0)
    }

    /// The axes from the largest absolute stride to the smallest. Ties keep their order.
    ///
    /// ```
    /// let layout = strida_layout::Layout::new(&[2, 3, 4], &[4, -32, 8])?;
    /// assert_eq!(*layout.axes_by_stride(), [1, 2, 0]);
    /// # Ok::<(), strida_layout::LayoutError>(())
    /// ```
    pub fn axes_by_stride(&self) -> Dims<usize> {
        let strides = self.strides();
        let mut axes: Dims<usize> = (0..strides.len()).collect();
        axes.sort_unstable_by_key(|&axis| (core::cmp::Reverse(strides[axis].unsigned_abs()), axis));
        axes
    }

    /// The lengths and strides of at most two axes, as broadcasting to two sees them: missing axes
    /// come first and have length 1, and an axis of length 1 has stride 0.
    ///
    /// ```
    /// let row = strida_layout::Layout::new(&[3], &[8])?;
    /// assert_eq!(row.as_matrix(), Some(([1, 3], [0, 8])));
    /// # Ok::<(), strida_layout::LayoutError>(())
    /// ```
    #[inline(always)]
    pub fn as_matrix(&self) -> Option<([usize; 2], [isize; 2])> {
        let Storage::Inline { ndim, shape, strides } = &self.0 else { return None };
        let step = |axis: usize| if shape[axis] == 1 { 0 } else { strides[axis] };
        match ndim {
            Rank::One => Some(([1, shape[0]], [0, step(0)])),
            Rank::Two => Some(([shape[0], shape[1]], [step(0), step(1)])),
            Rank::Zero => Some(([1, 1], [0, 0])),
            _ => None,
        }
    }

    /// The lengths and strides, if there are `N` axes.
    ///
    /// ```
    /// let row = strida_layout::Layout::new(&[3], &[8])?;
    /// assert_eq!((row.as_arrays(), row.as_arrays::<2>()), (Some((&[3], &[8])), None));
    /// # Ok::<(), strida_layout::LayoutError>(())
    /// ```
    #[inline(always)]
    pub fn as_arrays<const N: usize>(&self) -> Option<(&[usize; N], &[isize; N])> {
        match &self.0 {
            Storage::Inline { ndim, shape, strides } if *ndim as usize == N => {
                shape.first_chunk().zip(strides.first_chunk())
            }
            Storage::Boxed { shape, strides } if N > INLINE_DIMS => {
                shape.as_array().zip(strides.as_array())
            }
            _ => None,
        }
    }

    /// Whether the two have the same shape.
    #[inline(always)]
    pub fn has_shape_of(&self, other: &Self) -> bool {
        match (&self.0, &other.0) {
            // Unused lengths are zero, so all of them can be compared without a branch.
            (
                Storage::Inline { ndim, shape, .. },
                Storage::Inline { ndim: rank, shape: lens, .. },
            ) => {
                (0..INLINE_DIMS)
                    .fold(*ndim as usize ^ *rank as usize, |bits, i| bits | (shape[i] ^ lens[i]))
                    == 0
            }
            (Storage::Boxed { shape, .. }, Storage::Boxed { shape: lens, .. }) => shape == lens,
            _ => false,
        }
    }

    #[inline]
    const fn inline(ndim: Rank) -> Self {
        Self(Storage::Inline { ndim, shape: [0; INLINE_DIMS], strides: [0; INLINE_DIMS] })
    }

    /// Collects `ndim` axes. The caller upholds the invariant, or calls [`Self::validated`].
    #[inline(always)]
    pub(crate) fn from_axes(ndim: usize, axes: impl IntoIterator<Item = Axis>) -> Self {
        let mut layout = Self::zeroed(ndim);
        let (shape, strides) = layout.parts_mut();
        for ((len, stride), axis) in shape.iter_mut().zip(strides).zip(axes) {
            (*len, *stride) = axis;
        }
        layout
    }

    /// A layout whose lengths and strides are all zero, to be filled in.
    #[inline(always)]
    pub(crate) fn zeroed(ndim: usize) -> Self {
        if ndim <= INLINE_DIMS {
            return Self::inline(RANKS[ndim]);
        }
        Self::boxed(ndim)
    }

    fn boxed(ndim: usize) -> Self {
        Self(Storage::Boxed { shape: vec![0; ndim].into(), strides: vec![0; ndim].into() })
    }

    /// Checks the invariant.
    #[inline]
    pub(crate) fn validated(self) -> Result<Self> {
        check_limits(self.shape(), self.strides()).map(|()| self)
    }

    #[inline]
    fn parts(&self) -> (&[usize], &[isize]) {
        match &self.0 {
            Storage::Inline { ndim, shape, strides } => {
                let ndim = *ndim as usize;
                (&shape[..ndim], &strides[..ndim])
            }
            Storage::Boxed { shape, strides } => (shape, strides),
        }
    }

    #[inline]
    pub(crate) fn parts_mut(&mut self) -> (&mut [usize], &mut [isize]) {
        match &mut self.0 {
            Storage::Inline { ndim, shape, strides } => {
                (&mut shape[..*ndim as usize], &mut strides[..*ndim as usize])
            }
            Storage::Boxed { shape, strides } => (shape, strides),
        }
    }

    #[inline]
    pub(crate) fn axes(&self) -> impl DoubleEndedIterator<Item = Axis> + ExactSizeIterator {
        let (shape, strides) = self.parts();
        shape.iter().copied().zip(strides.iter().copied())
    }

    /// The axes whose numbers `keep` accepts.
    #[inline]
    pub(crate) fn axes_where(&self, keep: impl Fn(usize) -> bool) -> impl Iterator<Item = Axis> {
        self.axes().enumerate().filter(move |&(number, _)| keep(number)).map(|(_, axis)| axis)
    }

    /// An axis that is known to exist.
    #[inline]
    pub(crate) fn axis(&self, axis: usize) -> Axis {
        (self.shape()[axis], self.strides()[axis])
    }

    #[inline]
    pub(crate) fn checked_axis(&self, axis: usize) -> Result<Axis> {
        if axis >= self.ndim() {
            return Err(LayoutError::Axis { axis: axis.to_isize(), ndim: self.ndim() });
        }
        Ok(self.axis(axis))
    }

    #[inline]
    pub(crate) fn set_axis(&mut self, number: usize, axis: Axis) {
        let (shape, strides) = self.parts_mut();
        (shape[number], strides[number]) = axis;
    }
}

/// Checks the invariant of a layout with these axes.
#[inline(always)]
fn check_limits(shape: &[usize], strides: &[isize]) -> Result<()> {
    check_size(shape)?;
    let mut span = 0_usize;
    for (len, stride) in shape.iter().zip(strides) {
        span = span.saturating_add(stride.unsigned_abs().saturating_mul(len.saturating_sub(1)));
    }
    if isize::try_from(span).is_err() {
        let (shape, strides) = (Tuple(shape), Tuple(strides));
        refuse!(
            TooLarge,
            "shape {shape} with strides {strides} spans more bytes than fit an isize"
        );
    }
    Ok(())
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (shape, strides) = self.parts();
        f.debug_struct("Layout").field("shape", &shape).field("strides", &strides).finish()
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "shape {} with strides {}", Tuple(self.shape()), Tuple(self.strides()))
    }
}
