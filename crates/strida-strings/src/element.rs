//! One string of the variable-width dtype.

use std::fmt;

use lean_string::LeanStr;
use strida_array::dtype::{StorageOf, err};
use strida_array::{DType, Element, Result};

use crate::StringDType;

/// An element of a [`StringDType`]: a string, or a missing value.
///
/// It is as large as a `&str`, and holds that many bytes without allocating: 16 on a 64-bit machine.
/// The copies of a longer string share its bytes.
///
/// ```
/// use strida::strings::Utf8;
/// use strida::prelude::*;
///
/// let labels = array![1, 20].map(|n: i32| Utf8::from(format!("no. {n:02}")))?;
/// assert_eq!(labels.as_slice::<Utf8>()?[0].as_str(), Some("no. 01"));
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Utf8(Option<LeanStr>);

impl Utf8 {
    /// The missing value.
    pub const MISSING: Self = Self(None);

    /// A copy of `text`, or an error if there is no memory for it.
    #[inline]
    pub fn new(text: &str) -> Result<Self> {
        match text.parse() {
            Ok(copy) => Ok(Self(Some(copy))),
            Err(_) => Err(err!(OutOfMemory, "cannot allocate a string of {} bytes", text.len())),
        }
    }

    /// The string, unless it is missing.
    #[inline]
    pub fn as_str(&self) -> Option<&str> {
        self.0.as_deref()
    }
}

/// The empty string.
impl Default for Utf8 {
    #[inline]
    fn default() -> Self {
        Self(Some(LeanStr::new()))
    }
}

impl From<&str> for Utf8 {
    fn from(text: &str) -> Self {
        Self(Some(text.into()))
    }
}

impl From<String> for Utf8 {
    fn from(text: String) -> Self {
        Self(Some(text.into()))
    }
}

impl Element for Utf8 {
    const NAME: &'static str = "utf8";
    const STORAGE: StorageOf<Self> = StorageOf::owning().on_any_thread();

    fn format(&self, out: &mut dyn fmt::Write) -> fmt::Result {
        out.write_str(self.as_str().unwrap_or("None"))
    }

    fn dtype() -> DType {
        StringDType::new().into()
    }
}
