//! Laying out records.

use std::collections::HashSet;

use super::Record;
use crate::{DType, Field, Result, Storage, ensure};

/// Builds a record dtype, field by field.
///
/// ```
/// use strida_dtype::{DType, RecordBuilder};
///
/// let like_c = RecordBuilder::new()
///     .field("tag", DType::of::<u8>())
///     .field("position", DType::of::<f32>().with_shape(&[3])?)
///     .aligned(true)
///     .build()?;
/// assert_eq!((like_c.field("position")?.offset(), like_c.itemsize()), (4, 16));
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct RecordBuilder {
    fields: Vec<(String, DType, Option<usize>)>,
    aligned: bool,
    itemsize: Option<usize>,
}

impl RecordBuilder {
    /// A packed record with no fields yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a field after all those so far. An empty name becomes `f` and the field's position.
    pub fn field(mut self, name: impl Into<String>, dtype: DType) -> Self {
        let name = Some(name.into()).filter(|name| !name.is_empty());
        self.fields.push((name.unwrap_or_else(|| format!("f{}", self.fields.len())), dtype, None));
        self
    }

    /// Adds a field that starts `offset` bytes into the record. Fields may overlap.
    pub fn field_at(mut self, name: impl Into<String>, dtype: DType, offset: usize) -> Self {
        self.fields.push((name.into(), dtype, Some(offset)));
        self
    }

    /// Pads fields and the whole as a C compiler would. Offsets that are given must then agree.
    pub fn aligned(mut self, aligned: bool) -> Self {
        self.aligned = aligned;
        self
    }

    /// Sets the size of the whole, which otherwise is the least that holds the fields.
    pub fn itemsize(mut self, itemsize: usize) -> Self {
        self.itemsize = Some(itemsize);
        self
    }

    /// The dtype. Names must differ, and each field must be plain and fit.
    pub fn build(self) -> Result<DType> {
        let aligned = self.aligned;
        Ok(DType::new(Record { storage: self.storage()?, aligned }))
    }

    pub(super) fn storage(self) -> Result<Storage> {
        let mut names = HashSet::new();
        for (name, ..) in &self.fields {
            ensure!(names.insert(name), Value, "the field name '{name}' occurs more than once");
        }
        // A size that saturates is refused as too large.
        let round_up = |n: usize, align| n.checked_next_multiple_of(align).unwrap_or(usize::MAX);
        let (mut fields, mut end, mut widest) = (Vec::new(), 0, 1);
        for (name, dtype, offset) in self.fields {
            let align = if self.aligned { dtype.alignment() } else { 1 };
            let offset = offset.unwrap_or_else(|| round_up(end, align));
            ensure!(
                offset.is_multiple_of(align),
                Value,
                "in an aligned record, field '{name}' needs an offset divisible by {align}, not {offset}"
            );
            end = end.max(offset.saturating_add(dtype.itemsize()));
            widest = widest.max(align);
            fields.push(Field::new(name, dtype, offset));
        }
        Storage::record(fields, self.itemsize.unwrap_or_else(|| round_up(end, widest)), widest)
    }
}

/// Whether the fields of `record` lie where they would if no offsets or size had been given.
pub(super) fn has_natural_layout(record: &DType, aligned: bool) -> bool {
    let add = |natural: RecordBuilder, f: &Field| natural.field(f.name(), f.dtype().clone());
    let natural = record.fields().unwrap_or_default().iter().fold(RecordBuilder::new(), add);
    natural.aligned(aligned).build().is_ok_and(|natural| natural == *record)
}
