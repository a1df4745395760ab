//! Arrays to and from files: `.npy`, `.npz`, memory maps and delimited text.
//!
//! ```
//! use strida::array;
//! use strida::io::{read_npy, write_npy};
//!
//! let mut file = Vec::new();
//! write_npy(&mut file, array![[1.5_f32, 2.0], [3.0, 4.0]].t())?;
//! assert_eq!(read_npy(&file[..])?.to_string(), "[[1.5 3. ]\n [2.  4. ]]");
//! # Ok::<(), strida::Error>(())
//! ```
//!
//! Whatever writes to a path uses an [`AtomicFile`]: if it fails or the process is killed, the old
//! file is whole.
//!
//! Files are not trusted. One that is cut short or malformed is an error of kind
//! [`Format`](crate::ErrorKind::Format), one that is pickled is
//! [`Unsupported`](crate::ErrorKind::Unsupported), and what a header claims is not allocated before
//! the data is known to be there.

#[cfg(feature = "text")]
mod genfromtxt;
#[cfg(feature = "mmap")]
mod map;
#[cfg(feature = "npz")]
mod npz;
#[cfg(feature = "text")]
mod text;

use std::io::{Read, Write};
use std::path::Path;

#[cfg(feature = "text")]
pub use genfromtxt::*;
#[cfg(feature = "mmap")]
pub use map::*;
#[cfg(feature = "npz")]
pub use npz::*;
pub use strida_io::{AtomicFile, NpyHeader};
#[cfg(feature = "text")]
pub use text::*;

use crate::{Array, ArrayLike, IntoDType, Result, asarray};

/// Reads the `.npy` file at `path`. The array has the file's dtype, byte order and memory order.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("counts.npy");
/// strida::save(&path, [1_u16, 2, 3])?;
/// assert_eq!(strida::load(&path)?.to_vec::<u16>()?, [1, 2, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn load(path: impl AsRef<Path>) -> Result<Array> {
    strida_io::load(path).map(Array)
}

/// Writes `array` to `path` atomically, byte for byte as `numpy.save` does. No extension is added.
///
/// ```
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("primes.npy");
/// strida::save(&path, &strida::array![2_u8, 3, 5])?;
/// assert_eq!(format!("{:?}", strida::load(&path)?), "array([2, 3, 5], dtype=uint8)");
/// # Ok::<(), strida::Error>(())
/// ```
pub fn save(path: impl AsRef<Path>, array: impl ArrayLike) -> Result<()> {
    strida_io::save(path, asarray(&array)?.operand())
}

/// Reads one array in `.npy` format, and not a byte more, so that another may follow it.
///
/// ```
/// # use strida::{io, prelude::*};
/// let mut file = Vec::new();
/// io::write_npy(&mut file, [1, 2])?;
/// io::write_npy(&mut file, [0.5])?;
/// let mut rest = &file[..];
/// assert_eq!(io::read_npy(&mut rest)?, array![1, 2]);
/// assert_eq!(io::read_npy(&mut rest)?, array![0.5]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn read_npy(reader: impl Read) -> Result<Array> {
    strida_io::read_npy(reader).map(Array)
}

/// Writes `array` in `.npy` format, and flushes `writer`.
///
/// ```
/// # use strida::io;
/// let mut file = Vec::new();
/// io::write_npy(&mut file, [1_u8, 2, 3])?;
/// assert!(file.starts_with(b"\x93NUMPY") && file.ends_with(&[1, 2, 3]));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn write_npy(writer: impl Write, array: impl ArrayLike) -> Result<()> {
    strida_io::write_npy(writer, asarray(&array)?.operand())
}

/// Reads elements with no header, as `numpy.fromfile`: to the end of the stream, or at most `count`
/// of them and not a byte more. Bytes at the end that make no whole element are left out.
///
/// ```
/// use strida::io::{read_raw, write_raw};
///
/// let mut file = Vec::new();
/// write_raw(&mut file, strida::array![[1_i16, 2], [3, 4]].t())?;
/// assert_eq!(read_raw(&file[..], "int16", None)?.to_vec::<i16>()?, [1, 3, 2, 4]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn read_raw(
    reader: impl Read,
    dtype: impl IntoDType,
    count: impl Into<Option<usize>>,
) -> Result<Array> {
    strida_io::read_raw(reader, &dtype.into_dtype()?, count).map(Array)
}

/// Writes the bytes of the elements in C order, as NumPy's `tofile`. See [`read_raw`].
///
/// ```
/// # use strida::{io, prelude::*};
/// let mut file = Vec::new();
/// io::write_raw(&mut file, array![[1_u8, 2], [3, 4]].t())?;
/// assert_eq!(file, [1, 3, 2, 4]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn write_raw(writer: impl Write, array: impl ArrayLike) -> Result<()> {
    strida_io::write_raw(writer, asarray(&array)?.operand())
}
