//! The error type.

use alloc::boxed::Box;
use core::fmt;

/// The result of a layout operation.
pub type Result<T> = core::result::Result<T, LayoutError>;

/// Why a layout operation was refused. [`kind`](Self::kind) classifies it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LayoutError {
    /// An axis is outside `-ndim..ndim`.
    Axis {
        /// The axis as it was given.
        axis: isize,
        /// The number of dimensions.
        ndim: usize,
    },
    /// An index is outside `-len..len`.
    Index {
        /// The index as it was given.
        index: isize,
        /// The axis that was indexed.
        axis: usize,
        /// The length of that axis.
        len: usize,
    },
    /// Any other bad argument.
    #[non_exhaustive]
    Invalid {
        /// The class of the fault.
        kind: LayoutErrorKind,
        /// What was given, and why it does not work.
        message: Box<str>,
    },
}

/// The class of a [`LayoutError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum LayoutErrorKind {
    /// A shape does not suit the operation.
    Shape,
    /// Shapes cannot be broadcast together.
    Broadcast,
    /// An axis does not exist: NumPy's `AxisError`.
    Axis,
    /// An index does not suit the array: NumPy's `IndexError`.
    Index,
    /// A count of elements or bytes does not fit an `isize`.
    TooLarge,
    /// Some other argument is invalid, such as a step of zero or a repeated axis.
    Value,
}

impl LayoutError {
    /// The class of this error.
    pub fn kind(&self) -> LayoutErrorKind {
        match self {
            Self::Axis { .. } => LayoutErrorKind::Axis,
            Self::Index { .. } => LayoutErrorKind::Index,
            Self::Invalid { kind, .. } => *kind,
        }
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn invalid(kind: LayoutErrorKind, message: fmt::Arguments<'_>) -> Self {
        Self::Invalid { kind, message: alloc::fmt::format(message).into() }
    }
}

impl fmt::Display for LayoutError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Axis { axis, ndim } => {
                write!(f, "axis {axis} is out of bounds for array of dimension {ndim}")
            }
            Self::Index { index, axis, len } => {
                write!(f, "index {index} is out of bounds for axis {axis} with size {len}")
            }
            Self::Invalid { message, .. } => f.write_str(message),
        }
    }
}

impl core::error::Error for LayoutError {}

/// Returns a [`LayoutError::Invalid`] of the given kind, with a formatted message.
macro_rules! refuse {
    ($kind:ident, $($message:tt)+) => {
        return Err($crate::LayoutError::invalid(
            $crate::LayoutErrorKind::$kind,
            format_args!($($message)+),
        ))
    };
}
pub(crate) use refuse;
