//! Laying out records.

use alloc::string::String;
use alloc::vec::Vec;

use strida_platform::HashSet;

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
    fields: Vec<Entry>,
    aligned: bool,
    sealed: bool,
    itemsize: Option<usize>,
}

/// A field, and whether its offset was given.
#[derive(Clone, Debug)]
struct Entry {
    field: Field,
    placed: bool,
}

impl RecordBuilder {
    /// A packed record with no fields yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a field after all those so far. An empty name becomes `f` and the field's position.
    ///
    /// Even in a packed record, a field that owns resources is aligned as its Rust type demands.
    pub fn field(self, name: impl Into<String>, dtype: DType) -> Self {
        let name = Some(name.into()).filter(|name| !name.is_empty());
        let name = name.unwrap_or_else(|| format!("f{}", self.fields.len()));
        self.push(Field::new(name, dtype, 0), false)
    }

    /// Adds a field that starts `offset` bytes into the record. Plain fields may overlap.
    pub fn field_at(self, name: impl Into<String>, dtype: DType, offset: usize) -> Self {
        self.push(Field::new(name, dtype, offset), true)
    }

    /// Gives the field that was added last a [title](Field::title).
    ///
    /// ```
    /// use strida_dtype::{DType, RecordBuilder};
    ///
    /// let pixel = RecordBuilder::new().field("r", DType::of::<u8>()).title("Red").build()?;
    /// assert_eq!(pixel.field("Red")?.name(), "r");
    /// assert_eq!(pixel.to_string(), "[(('Red', 'r'), 'u1')]");
    /// # Ok::<(), strida_dtype::Error>(())
    /// ```
    pub fn title(mut self, title: impl Into<String>) -> Self {
        if let Some(last) = self.fields.last_mut() {
            last.field.title = Some(title.into());
        }
        self
    }

    /// Adds `field`, at its own offset if it is `placed`.
    pub(super) fn push(mut self, field: Field, placed: bool) -> Self {
        self.fields.push(Entry { field, placed });
        self
    }

    /// Makes the record not [plain](DType::is_plain), even if all its fields are.
    ///
    /// [`DType::select_fields`] gives such a record when it leaves out fields that own resources,
    /// since those then lie in the padding. Use this to rebuild one from its description.
    pub fn sealed(mut self, sealed: bool) -> Self {
        self.sealed = sealed;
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

    /// The dtype. Names and titles must all differ, and each field must fit. One that owns
    /// resources must overlap no other.
    pub fn build(self) -> Result<DType> {
        let aligned = self.aligned;
        Ok(Record::dtype(self.storage()?, aligned))
    }

    pub(super) fn storage(self) -> Result<Storage> {
        let mut names = HashSet::default();
        for Entry { field, .. } in &self.fields {
            for name in [Some(field.name()), field.title()].into_iter().flatten() {
                ensure!(names.insert(name), Value, "the field name '{name}' occurs more than once");
            }
        }
        drop(names);
        // A size that saturates is refused as too large.
        let round_up = |n: usize, align| n.checked_next_multiple_of(align).unwrap_or(usize::MAX);
        let (mut fields, mut end, mut widest) = (Vec::new(), 0, 1);
        for Entry { field, placed } in self.fields {
            let Field { name, dtype, .. } = &field;
            let align =
                if self.aligned { dtype.alignment() } else { dtype.storage().least_align() };
            let offset = if placed { field.offset } else { round_up(end, align) };
            ensure!(
                !self.aligned || offset.is_multiple_of(align),
                Value,
                "in an aligned record, field '{name}' needs an offset divisible by {align}, not {offset}"
            );
            end = end.max(offset.saturating_add(dtype.itemsize()));
            widest = widest.max(align);
            fields.push(Field { offset, ..field });
        }
        let size = self.itemsize.unwrap_or_else(|| round_up(end, widest));
        Ok(Storage::record(fields, size, widest)?.sealed(self.sealed))
    }
}

/// Whether the fields of `record` lie where they would if no offsets or size had been given.
pub(super) fn has_natural_layout(record: &DType, aligned: bool) -> bool {
    let add = |natural: RecordBuilder, f: &Field| natural.push(f.clone(), false);
    let natural = record.fields().unwrap_or_default().iter().fold(RecordBuilder::new(), add);
    natural.aligned(aligned).build().is_ok_and(|natural| natural == *record)
}
