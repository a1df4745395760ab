//! Text and lists whose growth can fail, since the array and the options decide their size.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use strida_dtype::{Error, Result, err};

fn out_of_memory() -> Error {
    err!(OutOfMemory, "there is not enough memory to print the array; lower threshold")
}

/// Adds `parts` to the end of `text`.
pub(super) fn append(text: &mut String, parts: &[&str]) -> Result<()> {
    text.try_reserve(parts.iter().map(|part| part.len()).sum()).map_err(|_| out_of_memory())?;
    text.extend(parts.iter().copied());
    Ok(())
}

/// The `texts` with commas between them, inside two brackets.
pub(super) fn bracketed(
    [open, close]: [&str; 2],
    texts: impl Iterator<Item = Result<String>>,
) -> Result<String> {
    let mut all = String::from(open);
    for (count, text) in texts.enumerate() {
        append(&mut all, &[if count == 0 { "" } else { ", " }, &text?])?;
    }
    append(&mut all, &[close]).map(|()| all)
}

/// The text that `write` produces.
pub(super) fn written(write: impl FnOnce(&mut dyn fmt::Write) -> Result<()>) -> Result<String> {
    struct FallibleString(Result<String>);

    impl fmt::Write for FallibleString {
        fn write_str(&mut self, part: &str) -> fmt::Result {
            let text = self.0.as_mut().map_err(|_| fmt::Error)?;
            append(text, &[part]).map_err(|error| {
                self.0 = Err(error);
                fmt::Error
            })
        }
    }

    let mut text = FallibleString(Ok(String::new()));
    let outcome = write(&mut text);
    text.0.and_then(|text| outcome.map(|()| text))
}

/// The `values` in a list, or their first error.
pub(super) fn try_collect<T>(values: impl Iterator<Item = Result<T>>) -> Result<Vec<T>> {
    let mut all = Vec::new();
    all.try_reserve_exact(values.size_hint().0).map_err(|_| out_of_memory())?;
    for value in values {
        all.try_reserve(1).map_err(|_| out_of_memory())?;
        all.push(value?);
    }
    Ok(all)
}
