//! Reading and writing at a path, with the path named in any error.

use std::fs::File;
use std::path::Path;

use strida_dtype::{Error, Result};

use crate::AtomicFile;

/// Runs `read` on the file at `path`.
pub(crate) fn read_with<T>(path: &Path, read: impl FnOnce(File) -> Result<T>) -> Result<T> {
    let opened = File::open(path).map_err(Into::into);
    opened.and_then(read).map_err(|error| unreadable(path, error))
}

/// Makes what `write` writes the contents of `path`, or leaves the file as it was.
pub(crate) fn replace_with<T>(path: &Path, write: impl FnOnce(&File) -> Result<T>) -> Result<T> {
    let file = AtomicFile::create(path)?;
    let written = write(file.as_file()).map_err(|error| unwritable(path, error))?;
    file.commit()?;
    Ok(written)
}

pub(crate) fn unreadable(path: &Path, error: Error) -> Error {
    error.context(format_args!("cannot read {}", path.display()))
}

pub(crate) fn unwritable(path: &Path, error: Error) -> Error {
    error.context(format_args!("cannot write {}", path.display()))
}
