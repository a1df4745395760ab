//! Arrow's strings, both ways. The layouts differ, so the text is copied.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{LargeStringArray, StringArray};
use strida_array::dtype::{ensure, err};
use strida_array::{Array, ArrayLike, Result, Shape};

use crate::convert::variable_width;
use crate::{nullable, to_options};

/// A vector from any of Arrow's three arrays of strings. Nulls become missing values that behave
/// [as NaN](crate::Missing::Nan).
///
/// ```
/// let column = arrow_array::StringArray::from(vec![Some("a"), None]);
/// assert_eq!(strida_strings::from_arrow(&column)?.to_string(), "['a' nan]");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn from_arrow(array: &dyn arrow_array::Array) -> Result<Array> {
    let converted = (array.as_string_opt::<i32>().map(nullable))
        .or_else(|| array.as_string_opt::<i64>().map(nullable))
        .or_else(|| array.as_string_view_opt().map(nullable));
    converted
        .ok_or_else(|| err!(DType, "Arrow's {} is not a type of strings", array.data_type()))?
}

/// A vector of strings as Arrow's `Utf8`, or as `LargeUtf8` if it has 2 GiB of text or more. Missing
/// values become nulls.
///
/// ```
/// let column = strida_strings::to_arrow(strida_strings::nullable([Some("a"), None])?)?;
/// assert_eq!(*column, arrow_array::StringArray::from(vec![Some("a"), None]));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn to_arrow(a: impl ArrayLike) -> Result<arrow_array::ArrayRef> {
    let a = variable_width(&a)?;
    let shape = Shape::from(a.shape());
    ensure!(
        a.ndim() == 1,
        Shape,
        "an Arrow array has one axis, not shape {shape}; reshape it first"
    );
    let texts = to_options(&a)?;
    Ok(match i32::try_from(texts.iter().flatten().map(|text| text.len()).sum::<usize>()) {
        Ok(_) => Arc::new(StringArray::from(texts)),
        Err(_) => Arc::new(LargeStringArray::from(texts)),
    })
}
