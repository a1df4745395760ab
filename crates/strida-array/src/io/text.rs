//! Delimited text.

use std::io::{BufRead, Read, Write};
use std::path::Path;

pub use strida_io::{ColumnKey, Delimiter, LoadTxtOptions, SaveTxtOptions, Split, TextSource};

use crate::{Array, ArrayLike, Error, IntoDType, Result, asarray};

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
///
/// With [`max_rows`](LoadTxtOptions::max_rows), the stream is left at the line after the last row,
/// provided that lines end in `\n` or `\r\n`. That takes many small reads, so buffer a file.
///
/// ```
/// # use strida::io::{self, LoadTxtOptions};
/// # use strida::prelude::*;
/// let table = io::read_txt("1 2\n3 4\n".as_bytes(), &LoadTxtOptions::new())?;
/// assert_eq!(table, array![[1, 2], [3, 4]]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn read_txt(reader: impl Read, options: &LoadTxtOptions) -> Result<Array> {
    strida_io::read_txt(reader, options).map(Array)
}

/// As [`loadtxt`], from lines of UTF-8. No line is taken after the last row that is wanted.
///
/// ```
/// use std::io::BufRead;
/// use strida::io::{LoadTxtOptions, read_lines};
///
/// let mut lines = "1 2\n3 4\n5 6".as_bytes().lines();
/// let two_rows = LoadTxtOptions::new().max_rows(2).ndmin(2);
/// assert_eq!(read_lines(&mut lines, &two_rows)?.shape(), [2, 2]);
/// assert_eq!(read_lines(&mut lines, &two_rows)?.to_string(), "[[5. 6.]]");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn read_lines<L: AsRef<[u8]>, E: Into<Error>>(
    lines: impl IntoIterator<Item = Result<L, E>>,
    options: &LoadTxtOptions,
) -> Result<Array> {
    strida_io::read_lines(lines, options).map(Array)
}

/// Reads numbers between separators, as `numpy.fromstring`: to the end of the stream, or at most
/// `count` of them. Whitespace around and within `separator` does not matter.
///
/// ```
/// let values = strida::io::read_separated("1.5, 2 ,3".as_bytes(), "float32", ",", None)?;
/// assert_eq!(values.to_vec::<f32>()?, [1.5, 2.0, 3.0]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn read_separated(
    reader: impl BufRead,
    dtype: impl IntoDType,
    separator: &str,
    count: impl Into<Option<usize>>,
) -> Result<Array> {
    strida_io::read_separated(reader, &dtype.into_dtype()?, separator, count).map(Array)
}

/// Writes a 1-D or 2-D array, or a 1-D array of records, to `path` as a table, atomically.
///
/// ```
/// # use strida::io::{self, SaveTxtOptions};
/// # use strida::prelude::*;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("table.txt");
/// io::savetxt(&path, array![[1, 2], [3, 4]], &SaveTxtOptions::new().format("%d"))?;
/// assert_eq!(std::fs::read_to_string(&path)?, "1 2\n3 4\n");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn savetxt(
    path: impl AsRef<Path>,
    array: impl ArrayLike,
    options: &SaveTxtOptions,
) -> Result<()> {
    strida_io::savetxt(path, asarray(&array)?.operand(), options)
}

/// As [`savetxt`], to a stream.
///
/// ```
/// # use strida::io::{self, SaveTxtOptions};
/// let mut text = Vec::new();
/// io::write_txt(&mut text, [0.5, 2.0], &SaveTxtOptions::new().format("%.2f"))?;
/// assert_eq!(text, b"0.50\n2.00\n");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn write_txt(
    writer: impl Write,
    array: impl ArrayLike,
    options: &SaveTxtOptions,
) -> Result<()> {
    strida_io::write_txt(writer, asarray(&array)?.operand(), options)
}
