//! Tables as arrays of records: making them from columns, editing their fields, stacking and joining.
//!
//! These are NumPy's `rec.fromarrays` and `lib.recfunctions`. There are no masked arrays, so where a
//! row has no value for a field, a [`Fill`] says what goes there.
//!
//! ```
//! use strida::{prelude::*, rec};
//!
//! let orders = rec::from_columns(["part", "count"], ([7, 3, 7], [1, 5, 2]))?;
//! let prices = rec::from_columns(["part", "price"], ([3, 7], [0.5, 4.0]))?;
//! let bill = rec::join_by(["part"], &orders, &prices)?;
//! assert_eq!(bill.field("count")? * bill.field("price")?, array![2.5, 4.0, 8.0]);
//! # Ok::<(), strida::Error>(())
//! ```

mod column;
mod fields;
mod fill;
mod join;
mod matrix;
mod merge;
mod stack;

pub use column::{Columns, from_columns};
pub use fields::{
    AssignFields, Repack, assign_fields_by_name, drop_fields, rename_fields, repack_fields,
    require_fields,
};
pub use fill::{Fill, Gap};
pub use join::{JoinBy, JoinType, find_duplicates, join_by};
pub use matrix::{
    ToStructured, ToUnstructured, structured_to_unstructured, unstructured_to_structured,
};
pub use merge::{AppendFields, MergeArrays, append_fields, merge_arrays};
pub use stack::{StackArrays, stack_arrays};

use strida_array::{Arg, CowArray, DType, Result};
use strida_dtype::{Field, err};
use strida_memory::try_collect;

fn fields_of(dtype: &DType) -> Result<&[Field]> {
    dtype.fields().ok_or_else(|| err!(Value, "expected records, but {dtype} has no fields"))
}

fn strings(names: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    names.into_iter().map(|name| name.as_ref().to_owned()).collect()
}

fn arrays<'a>(args: &'a [Arg<'_>]) -> Result<Vec<CowArray<'a>>> {
    try_collect(args.iter().map(Arg::to_array))
}

/// Each array as one axis of rows.
fn flattened<'a>(arrays: &'a [CowArray<'_>]) -> Result<Vec<CowArray<'a>>> {
    try_collect(arrays.iter().map(|array| array.reshape(array.size())))
}
