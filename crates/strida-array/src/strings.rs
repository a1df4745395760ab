//! Arrays from strings, and back.

use alloc::string::String;
use alloc::vec::Vec;

use strida_dtype::{ItemMut, err};
use strida_memory::try_vec;

use crate::{Array, ArrayRef, DType, Integers, Result};

impl Array {
    /// A Unicode array of `shape`, as wide as the longest of `texts`.
    ///
    /// [`astype`](ArrayRef::astype) then reads them as any dtype that has a text form.
    ///
    /// ```
    /// use strida::prelude::*;
    ///
    /// let texts = Array::from_strs(&["2020-02", "1969-07-20"], -1)?;
    /// assert_eq!(texts.dtype(), &DType::unicode(10)?);
    /// assert_eq!(texts.astype("datetime64")?.to_strings()?, ["2020-02-01", "1969-07-20"]);
    /// # Ok::<(), strida::Error>(())
    /// ```
    pub fn from_strs(texts: &[impl AsRef<str>], shape: impl Integers) -> Result<Self> {
        let longest = texts.iter().map(|text| text.as_ref().chars().count()).fold(1, usize::max);
        filled(texts, shape, DType::unicode(longest)?, |text, mut item| item.parse(text.as_ref()))
    }

    /// An array of byte strings of `shape`, as wide as the longest of `strings`.
    pub fn from_byte_strings(strings: &[impl AsRef<[u8]>], shape: impl Integers) -> Result<Self> {
        let longest = strings.iter().map(|bytes| bytes.as_ref().len()).fold(1, usize::max);
        filled(strings, shape, DType::bytes(longest)?, |bytes, mut item| {
            item.set_byte_string(bytes.as_ref())
        })
    }
}

fn filled<T>(
    values: &[T],
    shape: impl Integers,
    dtype: DType,
    store: impl Fn(&T, ItemMut<'_>) -> Result<()>,
) -> Result<Array> {
    let mut array = crate::zeros(&*shape.to_shape_for(values.len())?, &dtype)?;
    let elements = array.operand_mut().as_bytes_mut()?.chunks_exact_mut(dtype.itemsize());
    for (value, bytes) in values.iter().zip(elements) {
        store(value, ItemMut::from_bytes(bytes, &dtype)?)?;
    }
    Ok(array)
}

impl ArrayRef {
    /// The text of each element in C order, as NumPy's `str` gives it, whatever the dtype.
    ///
    /// A lone surrogate becomes U+FFFD; [`Item::code_points`](crate::dtype::Item::code_points)
    /// keeps it.
    pub fn to_strings(&self) -> Result<Vec<String>> {
        let mut texts = try_vec(self.size())?;
        for item in self.items() {
            let mut text = String::new();
            item.format(&mut text)?;
            texts.push(text);
        }
        Ok(texts)
    }

    /// The elements of an array of byte strings in C order, without their padding.
    pub fn as_byte_strings(&self) -> Result<Vec<&[u8]>> {
        let wrong = || err!(DType, "the dtype is {}, not bytes; cast to 'S' first", self.dtype());
        let mut strings = try_vec(self.size())?;
        for item in self.items() {
            strings.push(item.byte_string().ok_or_else(wrong)?);
        }
        Ok(strings)
    }
}
