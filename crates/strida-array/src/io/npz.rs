//! `.npz` archives.

use alloc::borrow::ToOwned;
use alloc::collections::BTreeMap;
use alloc::string::String;
use std::fs::File;
use std::io::{BufReader, Read, Seek, Write};
use std::path::Path;

use super::NpyHeader;
use crate::{Array, ArrayLike, ArrayRef, Result, asarray};

/// Writes named arrays to a `.npz` archive at `path`, atomically.
///
/// ```
/// use strida::array;
/// use strida::io::{NpzReader, savez};
///
/// # let folder = tempfile::tempdir()?;
/// let (path, grid) = (folder.path().join("run.npz"), array![[1, 2], [3, 4]]);
/// savez(&path, &[("grid", &grid), ("turned", &grid.t())])?;
///
/// let archive = NpzReader::open(&path)?;
/// assert!(archive.names().eq(["grid", "turned"]));
/// assert_eq!(archive.read("turned")?.to_vec::<i32>()?, [1, 3, 2, 4]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn savez(path: impl AsRef<Path>, members: &[(&str, &ArrayRef)]) -> Result<()> {
    strida_io::savez(path, members.iter().map(|&(name, array)| (name, array.operand())))
}

/// As [`savez`], with the members deflated.
///
/// ```
/// # use strida::io::{self, NpzReader};
/// # use strida::prelude::*;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("run.npz");
/// io::savez_compressed(&path, &[("counts", &array![1, 2, 3])])?;
/// assert_eq!(NpzReader::open(&path)?.read("counts")?, array![1, 2, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn savez_compressed(path: impl AsRef<Path>, members: &[(&str, &ArrayRef)]) -> Result<()> {
    strida_io::savez_compressed(path, members.iter().map(|&(name, array)| (name, array.operand())))
}

/// Reads every array of the `.npz` archive at `path`, by name.
///
/// ```
/// use strida::array;
/// use strida::io::{load_npz, savez};
///
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("model.npz");
/// savez(&path, &[("weights", &array![[1.0, 2.0]]), ("bias", &array![0.5])])?;
/// assert_eq!(load_npz(&path)?["bias"], array![0.5]);
/// # Ok::<(), strida::Error>(())
/// ```
pub fn load_npz(path: impl AsRef<Path>) -> Result<BTreeMap<String, Array>> {
    NpzReader::open(path)?.read_all()
}

/// A `.npz` archive, whose members are read on demand. A bad member does not spoil the others.
#[derive(Debug)]
pub struct NpzReader<R = BufReader<File>>(strida_io::NpzReader<R>);

impl NpzReader {
    /// Opens the archive at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        strida_io::NpzReader::open(path).map(Self)
    }
}

impl<R: Read + Seek> NpzReader<R> {
    /// Reads the archive's table of contents.
    pub fn new(reader: R) -> Result<Self> {
        strida_io::NpzReader::new(reader).map(Self)
    }

    /// The names of the members, without `.npy`.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.names()
    }

    /// Reads the member `name`, and verifies its checksum.
    pub fn read(&self, name: &str) -> Result<Array> {
        self.0.read(name).map(Array)
    }

    /// Reads every member that [is an array](Self::is_array), by name. A damaged one is an error.
    pub fn read_all(&self) -> Result<BTreeMap<String, Array>> {
        let mut arrays = BTreeMap::new();
        for name in self.names() {
            if self.is_array(name)? {
                arrays.insert(name.to_owned(), self.read(name)?);
            }
        }
        Ok(arrays)
    }

    /// The dtype and shape of the member `name`, without reading its data.
    pub fn header(&self, name: &str) -> Result<NpyHeader> {
        self.0.header(name)
    }

    /// Whether the member `name` is in `.npy` format. An archive may hold other files too.
    pub fn is_array(&self, name: &str) -> Result<bool> {
        self.0.is_array(name)
    }

    /// Copies the bytes of the member `name`, which need not be an array, to `writer`.
    pub fn extract(&self, name: &str, writer: impl Write) -> Result<()> {
        self.0.extract(name, writer)
    }
}

/// Starts a `.npz` archive on a stream that cannot seek, such as a pipe. The size of each member
/// then follows its data, which Python reads but not every program does.
///
/// ```
/// let mut bytes = Vec::new();
/// let mut writer = strida::io::stream_npz(&mut bytes);
/// writer.add("depth", strida::array![1.5, 2.5])?;
/// writer.finish()?;
/// assert!(bytes.starts_with(b"PK"));
/// # Ok::<(), strida::Error>(())
/// ```
pub fn stream_npz(writer: impl Write) -> NpzWriter<impl Write + Seek> {
    NpzWriter(strida_io::stream_npz(writer))
}

/// Writes a `.npz` archive to a stream, one array at a time. For a path, see [`savez`].
///
/// ```
/// # use strida::io::{NpzReader, NpzWriter};
/// # use strida::prelude::*;
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("run.npz");
/// let mut archive = NpzWriter::new(std::fs::File::create(&path)?);
/// archive.add("counts", [1, 2, 3])?;
/// archive.finish()?;
/// assert_eq!(NpzReader::open(&path)?.read("counts")?, array![1, 2, 3]);
/// # Ok::<(), strida::Error>(())
/// ```
#[derive(Debug)]
pub struct NpzWriter<W: Write + Seek>(strida_io::NpzWriter<W>);

impl<W: Write + Seek> NpzWriter<W> {
    /// An archive whose members are stored as they are.
    pub fn new(writer: W) -> Self {
        Self(strida_io::NpzWriter::new(writer))
    }

    /// Whether the members added from now on are deflated.
    #[must_use]
    pub fn compressed(self, compressed: bool) -> Self {
        Self(self.0.compressed(compressed))
    }

    /// Adds `array` under `name`. If its name or dtype is refused, the archive is as it was.
    pub fn add(&mut self, name: &str, array: impl ArrayLike) -> Result<()> {
        self.0.add(name, asarray(&array)?.operand())
    }

    /// Writes the table of contents, flushes the stream and gives it back.
    pub fn finish(self) -> Result<W> {
        self.0.finish()
    }
}
