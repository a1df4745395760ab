//! The `.npz` format: a zip archive of `.npy` files.

use std::collections::{HashMap, HashSet};
use std::error::Error as _;
use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, BufWriter, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use strida_dtype::{Error, Result, ensure, err};
use strida_memory::{Operand, OwnedOperand};
use zip::read::ZipFile;
use zip::result::ZipError;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipArchive, ZipWriter};

use crate::NpyHeader;
use crate::npy::MAGIC;
use crate::npy::read::{read_measured, read_unmeasured};
use crate::npy::write::write_data;
use crate::path::{read_with, replace_with, unreadable};

const SUFFIX: &str = ".npy";
/// Half of what plain zip can describe, since deflating may make data longer.
const ZIP64_FROM: usize = 1 << 31;
/// How many names an error lists.
const LISTED: usize = 20;

/// A `.npz` archive, whose members are read on demand. A bad member does not spoil the others.
///
/// ```
/// use std::io::Cursor;
/// use strida_io::{NpzReader, NpzWriter};
/// use strida_layout::Order;
/// use strida_memory::OwnedOperand;
///
/// let mut writer = NpzWriter::new(Cursor::new(Vec::new())).compressed(true);
/// writer.add("depth", &OwnedOperand::from_vec(vec![1.5, 2.5], &[2], Order::C)?)?;
///
/// let archive = NpzReader::new(writer.finish()?)?;
/// assert!(archive.names().eq(["depth"]));
/// assert_eq!(archive.read("depth")?.as_slice::<f64>()?, [1.5, 2.5]);
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub struct NpzReader<R = BufReader<File>> {
    archive: Mutex<ZipArchive<R>>,
    /// The members' file names, in the archive's order, and their places in it.
    files: Vec<String>,
    places: HashMap<String, usize>,
    len: u64,
    path: Option<PathBuf>,
}

impl NpzReader {
    /// Opens the archive at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let reader = read_with(path, |file| Self::new(BufReader::new(file)))?;
        Ok(Self { path: Some(path.into()), ..reader })
    }
}

impl<R: Read + Seek> NpzReader<R> {
    /// Reads the archive's table of contents.
    pub fn new(mut reader: R) -> Result<Self> {
        let len = reader.seek(SeekFrom::End(0))?;
        let archive = ZipArchive::new(reader).map_err(|error| {
            from_zip(error).context("this is not a .npz archive, or it is cut short")
        })?;
        let name = |bytes| String::from_utf8_lossy(bytes).into_owned();
        let files: Vec<_> = archive.file_names_raw().map(name).collect();
        let places = files.iter().cloned().zip(0..).collect();
        Ok(Self { archive: archive.into(), files, places, len, path: None })
    }

    /// The names of the members, without `.npy`.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let files = self.files.iter().filter(|file| !file.ends_with('/'));
        files.map(|file| file.strip_suffix(SUFFIX).unwrap_or(file))
    }

    /// Reads the member `name`, and verifies its checksum.
    pub fn read(&self, name: &str) -> Result<OwnedOperand> {
        let archive_len = self.len;
        self.with_member(name, |member| {
            let header = NpyHeader::read(&mut *member)?;
            // The sizes in the table of contents are mere claims; the archive's own is a fact.
            let stored = member.compression() == CompressionMethod::Stored;
            let array = if stored && header.data_len() as u64 <= archive_len {
                read_measured(&header, member)?
            } else {
                read_unmeasured(&header, member)?
            };
            // The checksum is compared at the end of the member.
            io::copy(member, &mut io::sink())?;
            Ok(array)
        })
    }

    /// The dtype and shape of the member `name`, without reading its data.
    pub fn header(&self, name: &str) -> Result<NpyHeader> {
        self.with_member(name, |member| NpyHeader::read(member))
    }

    /// Whether the member `name` is in `.npy` format. An archive may hold other files too.
    pub fn is_array(&self, name: &str) -> Result<bool> {
        self.with_member(name, |member| {
            let mut start = Vec::new();
            member.take(MAGIC.len() as u64).read_to_end(&mut start)?;
            // Only the checksum tells another kind of file from an array whose start is damaged.
            if start != MAGIC {
                io::copy(member, &mut io::sink())?;
            }
            Ok(start == MAGIC)
        })
    }

    /// Copies the bytes of the member `name`, which need not be an array, to `writer`.
    pub fn extract(&self, name: &str, mut writer: impl Write) -> Result<()> {
        self.with_member(name, |member| Ok(io::copy(member, &mut writer).map(drop)?))
    }

    fn with_member<T>(
        &self,
        name: &str,
        read: impl FnOnce(&mut ZipFile<'_, R>) -> Result<T>,
    ) -> Result<T> {
        let result = self.place_of(name).and_then(|place| {
            // Each read starts with a seek, so one that panicked has left nothing behind.
            let mut archive = self.archive.lock().unwrap_or_else(PoisonError::into_inner);
            let member = archive.by_index(place).map_err(from_zip);
            let result = member.and_then(|mut member| read(&mut member));
            result.map_err(|error| blame_the_data(error).context(format_args!("member '{name}'")))
        });
        result.map_err(|error| match &self.path {
            Some(path) => unreadable(path, error),
            None => error,
        })
    }

    fn place_of(&self, name: &str) -> Result<usize> {
        let place = self.places.get(&format!("{name}{SUFFIX}")).or_else(|| self.places.get(name));
        place.copied().ok_or_else(|| {
            let some: Vec<_> = self.names().take(LISTED).collect();
            let more = if self.names().nth(LISTED).is_some() { " and more" } else { "" };
            err!(Key, "there is no member '{name}'; the archive has {some:?}{more}")
        })
    }
}

impl<R> fmt::Debug for NpzReader<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NpzReader").field("files", &self.files).finish_non_exhaustive()
    }
}

/// Writes a `.npz` archive to a stream, one array at a time. For a path, see [`savez`], and for a
/// stream that cannot seek, [`stream_npz`].
pub struct NpzWriter<W: Write + Seek> {
    archive: ZipWriter<W>,
    names: HashSet<String>,
    compressed: bool,
}

impl<W: Write + Seek> NpzWriter<W> {
    /// An archive whose members are stored as they are.
    pub fn new(writer: W) -> Self {
        Self::around(ZipWriter::new(writer))
    }

    fn around(archive: ZipWriter<W>) -> Self {
        Self { archive, names: HashSet::new(), compressed: false }
    }

    /// Whether the members added from now on are deflated.
    #[must_use]
    pub fn compressed(self, compressed: bool) -> Self {
        Self { compressed, ..self }
    }

    /// Adds `array` under `name`. If its name or dtype is refused, the archive is as it was.
    pub fn add(&mut self, name: &str, array: &Operand) -> Result<()> {
        ensure!(!self.names.contains(name), Duplicate, "there is a member '{name}' already");
        self.write(name, array).map_err(|error| error.context(format_args!("member '{name}'")))?;
        self.names.insert(name.into());
        Ok(())
    }

    fn write(&mut self, name: &str, array: &Operand) -> Result<()> {
        let header = NpyHeader::of(array)?;
        let start = header.to_bytes()?;
        let method = match self.compressed {
            true => CompressionMethod::Deflated,
            false => CompressionMethod::Stored,
        };
        let large = header.data_len() >= ZIP64_FROM;
        let options = SimpleFileOptions::default().compression_method(method).large_file(large);
        self.archive.start_file(format!("{name}{SUFFIX}"), options).map_err(from_zip)?;
        self.archive.write_all(&start)?;
        write_data(&mut self.archive, &header, array)
    }

    /// Writes the table of contents, flushes the stream and gives it back.
    pub fn finish(self) -> Result<W> {
        let mut writer = self.archive.finish().map_err(from_zip)?;
        writer.flush()?;
        Ok(writer)
    }

    fn complete(mut self, members: Members<'_, '_>) -> Result<()> {
        for (name, array) in members {
            self.add(&name, array)?;
        }
        self.finish().map(drop)
    }
}

impl<W: Write + Seek> fmt::Debug for NpzWriter<W> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("NpzWriter").field("names", &self.names).finish_non_exhaustive()
    }
}

type Members<'m, 'a> = &'m mut dyn Iterator<Item = (String, &'a Operand)>;

/// Writes named arrays to a `.npz` archive at `path`, atomically as [`save`](crate::save) does.
pub fn savez<'a, N: Into<String>>(
    path: impl AsRef<Path>,
    members: impl IntoIterator<Item = (N, &'a Operand)>,
) -> Result<()> {
    save_archive(path.as_ref(), &mut members.into_iter().map(|(n, a)| (n.into(), a)), false)
}

/// As [`savez`], with the members deflated.
pub fn savez_compressed<'a, N: Into<String>>(
    path: impl AsRef<Path>,
    members: impl IntoIterator<Item = (N, &'a Operand)>,
) -> Result<()> {
    save_archive(path.as_ref(), &mut members.into_iter().map(|(n, a)| (n.into(), a)), true)
}

/// Starts a `.npz` archive on a stream that cannot seek, such as a pipe. The size of each member
/// then follows its data, which Python reads but not every program does.
///
/// ```
/// use std::io::Cursor;
/// use strida_io::{NpzReader, stream_npz};
/// use strida_layout::Order;
/// use strida_memory::OwnedOperand;
///
/// let mut bytes = Vec::new();
/// let mut writer = stream_npz(&mut bytes);
/// writer.add("depth", &OwnedOperand::from_vec(vec![1.5, 2.5], &[2], Order::C)?)?;
/// writer.finish()?;
/// assert!(NpzReader::new(Cursor::new(bytes))?.names().eq(["depth"]));
/// # Ok::<(), strida_dtype::Error>(())
/// ```
pub fn stream_npz(writer: impl Write) -> NpzWriter<impl Write + Seek> {
    NpzWriter::around(ZipWriter::new_stream(writer))
}

fn save_archive(path: &Path, members: Members<'_, '_>, compressed: bool) -> Result<()> {
    replace_with(path, |file| {
        let (regular, file) = (file.metadata()?.is_file(), BufWriter::new(file));
        if regular {
            NpzWriter::new(file).compressed(compressed).complete(members)
        } else {
            stream_npz(file).compressed(compressed).complete(members)
        }
    })
}

fn from_zip(error: ZipError) -> Error {
    match error {
        ZipError::Io(error) => blame_the_data(error.into()),
        ZipError::UnsupportedArchive(_) | ZipError::CompressionMethodNotSupported(_) => {
            unsupported(error)
        }
        _ => err!(Format, "{error}").with_source(error),
    }
}

fn unsupported(error: impl fmt::Display) -> Error {
    err!(
        Unsupported,
        "{error}; members must be stored or in deflate, bzip2 or LZMA, with no password"
    )
}

/// A wrong checksum or a broken deflate stream arrives as a failure of input.
fn blame_the_data(error: Error) -> Error {
    use io::ErrorKind::{InvalidData, InvalidInput, UnexpectedEof, Unsupported};
    match error.source().and_then(|source| source.downcast_ref()).map(io::Error::kind) {
        Some(InvalidData | InvalidInput | UnexpectedEof) => {
            err!(Format, "it is damaged: {error}").with_source(error)
        }
        Some(Unsupported) => unsupported(error),
        _ => error,
    }
}
