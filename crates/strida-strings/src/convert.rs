//! Arrays of strings from Rust's strings and from bytes, and back.

use std::sync::LazyLock;

use strida_array::dtype::{Kind, ensure, err};
use strida_array::{Array, ArrayLike, ArrayRef, CowArray, DType, Result, Ufunc, asarray};

use crate::call::{Rewrite, Width, ufunc_of};
use crate::kernel::{Variant, kernel};
use crate::scratch::Scratch;
use crate::{Missing, StringDType, Utf8};

/// A vector of variable-width strings. [`to_strings`](ArrayRef::to_strings) gives them back.
///
/// ```
/// let words = strida::strings::array("to be or not".split(' '))?;
/// assert_eq!(words.to_string(), "['to' 'be' 'or' 'not']");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn array(strings: impl IntoIterator<Item: AsRef<str>>) -> Result<Array> {
    collect(StringDType::new(), &mut strings.into_iter().map(|text| Utf8::new(text.as_ref())))
}

/// As [`array()`], with `None` for a missing value, which behaves [as NaN](Missing::Nan).
///
/// ```
/// let names = strida::strings::nullable([Some("Ann"), None])?;
/// assert_eq!(strida::strings::upper(&names)?.to_string(), "['ANN' nan]");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn nullable<S: AsRef<str>>(strings: impl IntoIterator<Item = Option<S>>) -> Result<Array> {
    let element = |text: Option<S>| text.map_or(Ok(Utf8::MISSING), |text| Utf8::new(text.as_ref()));
    collect(StringDType::new().with_missing(Missing::Nan), &mut strings.into_iter().map(element))
}

fn collect(dtype: StringDType, elements: &mut dyn Iterator<Item = Result<Utf8>>) -> Result<Array> {
    let (mut all, expected) = (Vec::new(), elements.size_hint().0);
    for element in elements {
        let more = expected.saturating_sub(all.len()).max(1);
        all.try_reserve(more).map_err(|_| err!(OutOfMemory, "cannot allocate so many strings"))?;
        all.push(element?);
    }
    let mut array = strida_array::zeros(all.len(), DType::from(dtype))?;
    array.as_slice_mut::<Utf8>()?.swap_with_slice(&mut all);
    Ok(array)
}

/// The elements of an array of variable-width strings in C order, with `None` for a missing one.
///
/// ```
/// let names = strida::strings::nullable([Some("Ann"), None])?;
/// assert_eq!(strida::strings::to_options(&names)?, [Some("Ann"), None]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn to_options(a: &ArrayRef) -> Result<Vec<Option<&str>>> {
    let dtype = a.dtype();
    ensure!(
        dtype.kind() == Kind::String,
        DType,
        "the dtype is {dtype}; cast it to a StringDType first"
    );
    let mut all = Vec::new();
    all.try_reserve_exact(a.size())
        .map_err(|_| err!(OutOfMemory, "cannot allocate so many strings"))?;
    all.extend(a.items().map(|item| StringDType::of(dtype).present(item.get_ref()?)));
    Ok(all)
}

/// Strings of any form as variable-width ones. Bytes are read as UTF-8.
pub(crate) fn variable_width(a: &dyn ArrayLike) -> Result<CowArray<'_>> {
    let a = asarray(a)?;
    match a.dtype().kind() {
        Kind::String => Ok(a),
        Kind::Bytes | Kind::Unicode => a.astype(DType::from(StringDType::new())).map(Into::into),
        _ => Err(err!(DType, "the dtype is {}, and not one of strings", a.dtype())),
    }
}

/// The UTF-8 of each string, as fixed-width bytes.
///
/// ```
/// assert_eq!(strida::strings::encode("née")?.as_byte_strings()?, [b"n\xc3\xa9e"]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn encode(a: impl ArrayLike) -> Result<Array> {
    fn ufunc(measuring: bool) -> Ufunc {
        let copy = |[text]: [&str; 1], []: [i64; 0], out: &mut Scratch<[u8]>| {
            out.push(text.as_bytes());
            Ok(())
        };
        ufunc_of("encode", [kernel(Variant { measuring, ..Variant::default() }, copy)])
    }
    static ENCODE: Rewrite = Rewrite {
        fill: LazyLock::new(|| ufunc(false)),
        measure: LazyLock::new(|| ufunc(true)),
        width: Width::Longest,
    };
    ENCODE.run_padded(&[&variable_width(&a)?], Kind::Bytes, 0)
}

/// Bytes in UTF-8 as variable-width strings.
///
/// ```
/// let bytes = strida::Array::from_byte_strings(&[b"n\xc3\xa9e"], -1)?;
/// assert_eq!(strida::strings::decode(&bytes)?.to_strings()?, ["née"]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn decode(a: impl ArrayLike) -> Result<Array> {
    let a = asarray(&a)?;
    ensure!(a.dtype().kind() == Kind::Bytes, DType, "only bytes can be decoded, not {}", a.dtype());
    a.astype(DType::from(StringDType::new()))
}
