//! Tables whose cells all have a value: NumPy's `loadtxt`.

use std::io::Read;
use std::path::Path;

use strida_dtype::{Error, Result};
use strida_memory::OwnedOperand;

use super::{LoadTxtOptions, TextSource, table};

/// Reads the table of text at `path`, as NumPy's `loadtxt`.
///
/// An error names the line and the column, both counted from 1, and the option that would help.
pub fn loadtxt(path: impl AsRef<Path>, options: &LoadTxtOptions) -> Result<OwnedOperand> {
    TextSource::from(path).read(options, table::read)
}

/// As [`loadtxt`], from a stream.
///
/// With [`max_rows`](LoadTxtOptions::max_rows), the stream is left at the line after the last row,
/// provided that lines end in `\n` or `\r\n`. That takes many small reads, so buffer a file.
pub fn read_txt(reader: impl Read, options: &LoadTxtOptions) -> Result<OwnedOperand> {
    TextSource::stream(reader).read(options, table::read)
}

/// As [`loadtxt`], from lines of UTF-8, with or without their line ends. No line is taken after
/// the last row that is wanted.
///
/// ```
/// use std::io::BufRead;
/// use strida_io::{LoadTxtOptions, read_lines};
///
/// let mut lines = "1 2\n3 4\n5 6".as_bytes().lines();
/// let first = read_lines(&mut lines, &LoadTxtOptions::new().max_rows(2))?;
/// assert_eq!(first.as_slice::<f64>()?, [1.0, 2.0, 3.0, 4.0]);
/// assert_eq!(lines.next().unwrap()?, "5 6");
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn read_lines<L: AsRef<[u8]>, E: Into<Error>>(
    lines: impl IntoIterator<Item = Result<L, E>>,
    options: &LoadTxtOptions,
) -> Result<OwnedOperand> {
    TextSource::lines(lines).read(options, table::read)
}
