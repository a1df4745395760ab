//! What functions accept as arrays, shapes, axes and dtypes. The traits are sealed.

mod array_like;
mod axes;
mod integers;
mod list;

pub use array_like::{Arg, ArrayLike};
pub(crate) use array_like::{Sealed as SealedArrayLike, are_typed_numbers};
pub use axes::{Axes, IntoAxes, keepdims};
pub use integers::Integers;
pub use list::ArrayList;

use crate::{DType, Result};

mod sealed {
    pub trait DTypeSpelling {}
    impl DTypeSpelling for crate::DType {}
    impl DTypeSpelling for &crate::DType {}
    impl DTypeSpelling for &str {}
    impl DTypeSpelling for &alloc::string::String {}
}

/// A dtype, or its name: `DType::of::<f32>()`, `a.dtype()`, `"float32"`, `"f32"` or `">f4"`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not name a dtype",
    label = "not a dtype",
    note = "write a name such as `\"float32\"`, `DType::of::<f32>()`, or `a.dtype()`"
)]
pub trait IntoDType: sealed::DTypeSpelling {
    /// The dtype.
    fn into_dtype(self) -> Result<DType>;
}

impl IntoDType for DType {
    #[inline]
    fn into_dtype(self) -> Result<DType> {
        Ok(self)
    }
}

impl IntoDType for &DType {
    #[inline]
    fn into_dtype(self) -> Result<DType> {
        Ok(self.clone())
    }
}

impl IntoDType for &str {
    fn into_dtype(self) -> Result<DType> {
        self.parse()
    }
}

impl IntoDType for &alloc::string::String {
    fn into_dtype(self) -> Result<DType> {
        self.parse()
    }
}
