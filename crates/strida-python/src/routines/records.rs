//! The field operations on records.

use std::error::Error as _;

use pyo3::prelude::*;
use strida::rec::{
    self, AppendFields, AssignFields, Columns, Fill, Gap, JoinBy, JoinType, MergeArrays, Repack,
    StackArrays, ToStructured, ToUnstructured,
};
use strida::{Arg, Array, Casting, CowArray, DType};

use super::parameter::{In, Load, Out, Parameter, Word};
use super::{Any, routines, with};
use crate::add_functions;
use crate::capi::Get;
use crate::coerce::Value;
use crate::dtype::{dtype_of, optional_dtype};
use crate::error::Result;
use crate::gil::compute_sized;
use crate::ndarray::NdArray;

type Nd<'py> = Bound<'py, NdArray>;

/// A value for all fields, or else `None` for NumPy's; and the names and values of exceptions.
struct Filling<'py>(Option<Value<'py>>, Vec<String>, Vec<Value<'py>>);

type LentFilling<'a> = (Option<Arg<'a>>, Vec<(String, Arg<'a>)>);

impl<'py> Parameter<'py> for Filling<'py> {
    type Lent<'a>
        = LentFilling<'a>
    where
        Self: 'a;

    fn take(object: &Any<'py>) -> Result<Self> {
        let (value, names, values) = object.extract()?;
        Ok(Self(Parameter::take(&value)?, Parameter::take(&names)?, Parameter::take(&values)?))
    }

    fn lend(&self, load: &mut Load) -> Result<Self::Lent<'_>> {
        Ok((self.0.lend(load)?, self.1.iter().cloned().zip(self.2.lend(load)?).collect()))
    }
}

/// What `make` gives with this filling. There is none if the caller asked for a masked array.
fn filled(
    filling: Option<LentFilling<'_>>,
    make: impl FnOnce(Fill) -> strida::Result<Array>,
) -> strida::Result<Array> {
    let fill = filling.map(|(value, own)| {
        let others = value.map_or_else(Fill::sentinels, Fill::value);
        own.into_iter().fold(others, |fill, (name, value)| fill.field(name, value))
    });
    make(fill.unwrap_or_default()).map_err(|error| {
        match error.source().is_some_and(|it| it.is::<Gap>()) {
            true => {
                error.context("strida has no masked arrays, so pass usemask=False to fill the gaps")
            }
            false => error,
        }
    })
}

routines! {
    fn from_columns(columns: Vec<In>, dtype: DType) { Columns::new(columns).dtype(dtype).run() }
    fn drop_fields(records: In, names: Vec<String>) { rec::drop_fields(records, names) }
    fn repack(dtype: DType, aligned: bool, nested: bool) {
        Repack::new(&dtype).aligned(aligned).nested(nested).run()
    }
    fn require_fields(records: In, dtype: DType) { rec::require_fields(records, dtype) }
    fn assign_fields(target: Out, source: In, zero_unassigned: bool) {
        AssignFields::new(&mut target, source).zero_unassigned(zero_unassigned).run()
    }
    fn merge_arrays(arrays: Vec<In>, flatten: bool, filling: Option<Filling>) {
        filled(filling, |fill| MergeArrays::new(arrays).flatten(flatten).fill(fill).run())
    }
    fn append_fields(records: In, names: Vec<String>, columns: Vec<In>, filling: Option<Filling>) {
        filled(filling, |fill| AppendFields::new(records, names, columns).fill(fill).run())
    }
    fn stack_arrays(arrays: Vec<In>, promote: bool, filling: Option<Filling>) {
        filled(filling, |fill| StackArrays::new(arrays).promote(promote).fill(fill).run())
    }
    fn join_by(
        keys: Vec<String>, left: In, right: In, join_type: Word<JoinType>, left_suffix: String,
        right_suffix: String, filling: Option<Filling>
    ) {
        let join = JoinBy::new(keys, left, right).suffixes(left_suffix, right_suffix);
        filled(filling, |fill| join.join_type(join_type).fill(fill).run())
    }
    fn find_duplicates(keys: In) { rec::find_duplicates(keys) }
}

#[pyfunction]
fn rename_fields<'py>(records: &Nd<'py>, names: Vec<(String, String)>) -> Result<Nd<'py>> {
    NdArray::derive(records, |records| rec::rename_fields(records, names))
}

#[pyfunction]
fn to_unstructured<'py>(records: &Nd<'py>, dtype: &Any<'py>, casting: &str) -> Result<Nd<'py>> {
    let (dtype, casting) = (optional_dtype(Some(dtype))?, casting.parse::<Casting>()?);
    let rows = ToUnstructured::new(records.get().array()).casting(casting);
    converted(records, dtype.clone(), || with(rows, dtype, ToUnstructured::dtype).run())
}

#[pyfunction]
fn to_structured<'py>(rows: &Nd<'py>, dtype: &Any<'py>, casting: &str) -> Result<Nd<'py>> {
    let (dtype, casting) = (dtype_of(dtype)?, casting.parse::<Casting>()?);
    let records = ToStructured::new(rows.get().array(), &dtype).casting(casting);
    converted(rows, Some(dtype), || records.run())
}

/// The view or the copy that `convert` makes of `source`, with the class of `source`.
fn converted<'a, 'py>(
    source: &'a Nd<'py>,
    dtype: Option<DType>,
    convert: impl FnOnce() -> strida::Result<CowArray<'a>> + Send,
) -> Result<Nd<'py>> {
    let mut load = Load::default();
    load.add(source.get().array());
    dtype.lend(&mut load)?;
    let result = compute_sized(source.py(), load.elements(), convert)?;
    NdArray::derive(source, |_| Ok(result))
}

pub fn register_views(module: &Bound<'_, PyModule>) -> Result<()> {
    add_functions!(module, rename_fields, to_unstructured, to_structured);
    Ok(())
}
