//! The forms in which routines read and keep their arguments.

use strida_array::{Array, ArrayLike, ArrayRef, Casting, CowArray, DType, Order, Result, asarray};

/// `array` as `dtype`, C-contiguous and aligned, so that `as_slice` works. It is copied only if
/// need be.
pub(crate) fn dense<'a>(
    array: &'a ArrayRef,
    dtype: &DType,
    casting: Casting,
) -> Result<CowArray<'a>> {
    let flags = array.flags();
    if array.dtype() == dtype && flags.c_contiguous() && flags.aligned() {
        return Ok(array.into());
    }
    array.astype_with(dtype, Order::C, casting).map(CowArray::Owned)
}

/// An argument as an array that borrows nothing, for a builder to keep.
pub(crate) fn to_owned_array(value: &dyn ArrayLike) -> Result<Array> {
    asarray(value)?.into_owned()
}
