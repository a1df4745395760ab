//! Delimited text.

use std::io::{Read, Write};
use std::path::Path;

pub use strida_io::{Delimiter, LoadTxtOptions, SaveTxtOptions};

use crate::{Array, ArrayLike, Result, asarray};

/// Reads the table of text at `path`.
///
/// The delimiter, a header and the decimal mark are taken from the file if only one reading makes
/// sense of it. An error names the line and the column, and the option that would help.
///
/// ```
/// use strida::io::{LoadTxtOptions, loadtxt};
///
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("tides.csv");
/// std::fs::write(&path, "low;high\r\n0,25;4,5\r\n1;4,75\r\n")?;
/// assert_eq!(loadtxt(&path, &LoadTxtOptions::new())?.to_string(), "[[0.25 4.5 ]\n [1.   4.75]]");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn loadtxt(path: impl AsRef<Path>, options: &LoadTxtOptions) -> Result<Array> {
    strida_io::loadtxt(path, options).map(Array)
}

/// As [`loadtxt`], from a stream.
pub fn read_txt(reader: impl Read, options: &LoadTxtOptions) -> Result<Array> {
    strida_io::read_txt(reader, options).map(Array)
}

/// Writes a 1-D or 2-D array, or a 1-D array of records, to `path` as a table, atomically.
pub fn savetxt(
    path: impl AsRef<Path>,
    array: impl ArrayLike,
    options: &SaveTxtOptions,
) -> Result<()> {
    strida_io::savetxt(path, asarray(&array)?.operand(), options)
}

/// As [`savetxt`], to a stream.
pub fn write_txt(
    writer: impl Write,
    array: impl ArrayLike,
    options: &SaveTxtOptions,
) -> Result<()> {
    strida_io::write_txt(writer, asarray(&array)?.operand(), options)
}
