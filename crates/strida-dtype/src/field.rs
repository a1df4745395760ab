//! The parts of a record.

use alloc::string::String;

use crate::DType;

/// A named part of a record.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub(crate) name: String,
    pub(crate) title: Option<String>,
    pub(crate) dtype: DType,
    pub(crate) offset: usize,
}

impl Field {
    /// A field that starts `offset` bytes into its record.
    pub fn new(name: impl Into<String>, dtype: DType, offset: usize) -> Self {
        Self { name: name.into(), title: None, dtype, offset }
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// A second name, usually a longer description, by which the field can be looked up too.
    pub fn title(&self) -> Option<&str> {
        self.title.as_deref()
    }

    /// The dtype.
    pub fn dtype(&self) -> &DType {
        &self.dtype
    }

    /// The distance in bytes from the start of the record.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// Whether the two have the same name and the same title.
    pub(crate) fn is_called_as(&self, other: &Self) -> bool {
        self.name == other.name && self.title == other.title
    }
}
