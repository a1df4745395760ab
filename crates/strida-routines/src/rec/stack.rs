//! Tables end to end.

use std::collections::HashMap;

use strida_array::{Arg, Array, ArrayList, Result, promote_types};
use strida_dtype::ensure;

use super::column::{Column, Heading, record_of};
use super::{Fill, arrays, fields_of, flattened};
use crate::concatenate;
use crate::join::total;

/// Flattened arrays of records end to end, with their fields matched by name. [`StackArrays`] has
/// the options.
///
/// Beside records, arrays without fields share a field that is named `f` and its position.
///
/// ```
/// # use strida::{prelude::*, rec};
/// let first = rec::from_columns(["x", "y"], ([1], [2]))?;
/// let second = rec::from_columns(["y", "x"], ([4], [3]))?;
/// assert_eq!(rec::stack_arrays([first, second])?.to_string(), "[(1, 2) (3, 4)]");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn stack_arrays(arrays: impl ArrayList) -> Result<Array> {
    StackArrays::new(arrays).run()
}

/// A [`stack_arrays`] with options.
///
/// ```
/// # use strida::{prelude::*, rec::{self, StackArrays}};
/// let parts = [rec::from_columns(["x"], ([1],))?, rec::from_columns(["x"], ([2.5],))?];
/// assert_eq!(StackArrays::new(parts).promote(true).run()?.field("x")?, array![1.0, 2.5]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is stacked until it is run"]
pub struct StackArrays<L> {
    arrays: L,
    promote: bool,
    fill: Fill,
}

impl<L: ArrayList> StackArrays<L> {
    /// Starts to stack `arrays`.
    pub fn new(arrays: L) -> Self {
        Self { arrays, promote: false, fill: Fill::default() }
    }

    /// Gives fields of one name their common dtype. Otherwise their dtypes must be equal.
    pub fn promote(self, promote: bool) -> Self {
        Self { promote, ..self }
    }

    /// Fills the fields that an array lacks with these values.
    pub fn fill(self, fill: Fill) -> Self {
        Self { fill, ..self }
    }

    /// Stacks the arrays.
    pub fn run(self) -> Result<Array> {
        stacked(&self.arrays.to_list()?, self.promote, &self.fill)
    }
}

fn stacked(args: &[Arg<'_>], promote: bool, fill: &Fill) -> Result<Array> {
    let arrays = arrays(args)?;
    let tables = flattened(&arrays)?;
    let columns = tables.iter().map(|table| Column::split(table.view()));
    let columns = columns.collect::<Result<Vec<_>>>()?;
    let headings = union(columns.iter().flatten(), promote)?;
    if tables.iter().all(|table| table.dtype().fields().is_none()) {
        return concatenate(&tables, 0);
    }
    let dtype = record_of(&headings, false)?;
    let rows = total(tables.iter().map(|table| table.size()))?;
    let (mut result, mut start) = (Array::builder(rows).dtype(&dtype).empty()?, 0);
    for (table, own) in tables.iter().zip(&columns) {
        let own: HashMap<_, _> = own.iter().map(|it| (&it.heading.name, &it.values)).collect();
        let mut part = result.slice_axis_mut(0, start..start + table.size())?;
        for (heading, field) in headings.iter().zip(fields_of(&dtype)?) {
            let mut column = part.field_mut(field.name())?;
            match own.get(&heading.name) {
                Some(&values) => column.assign(values)?,
                None => fill.write(field.name(), &mut column)?,
            }
        }
        start += table.size();
    }
    Ok(result)
}

/// One heading for each name, in the order in which they first occur.
fn union<'a>(columns: impl Iterator<Item = &'a Column<'a>>, promote: bool) -> Result<Vec<Heading>> {
    let (mut headings, mut places) = (Vec::new(), HashMap::new());
    for Column { heading, .. } in columns {
        let place = *places.entry(&heading.name).or_insert_with(|| {
            headings.push(heading.clone());
            headings.len() - 1
        });
        let (Heading { name, dtype: new, .. }, known) = (heading, &mut headings[place].dtype);
        if known != new {
            ensure!(promote, DType, "the field '{name}' is both {known} and {new}; ask to promote");
            *known = promote_types(known, new)?;
        }
    }
    Ok(headings)
}
