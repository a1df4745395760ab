//! Replacing a file all at once.
//!
//! What is at the path decides how it is written:
//!
//! | At the path | Written | If the write fails |
//! |---|---|---|
//! | Nothing | Under another name, then renamed | Nothing is left |
//! | A file with contents | Under another name, synced, then renamed | The old file is whole |
//! | An empty file | In place, since whoever made it may be holding it open | It is emptied again |
//! | A pipe, a device or a descriptor | In place | What was written stays written |
//!
//! A rename would cut the old file off from a writable map of it, and later writes to that map
//! would be lost. So such a file is not replaced.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, BufRead, BufReader, Seek, Write};
use std::path::{Path, PathBuf};

use strida_dtype::Result;
use tempfile::TempPath;

use crate::mappings;
use crate::path::unwritable;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// A file whose new contents count only once they are [committed](Self::commit). If it is dropped
/// before that, the old file stays whole. Every function that writes to a path uses one.
///
/// Symbolic links are followed, and the old file's permissions are kept. An empty file, a pipe or a
/// device is written in place.
///
/// ```
/// use std::io::Write;
/// use strida_io::AtomicFile;
///
/// # let folder = tempfile::tempdir()?;
/// let path = folder.path().join("notes.txt");
/// std::fs::write(&path, "old")?;
///
/// let mut file = AtomicFile::create(&path)?;
/// file.write_all(b"new")?;
/// assert_eq!(std::fs::read(&path)?, b"old");
/// file.commit()?;
/// assert_eq!(std::fs::read(&path)?, b"new");
/// # Ok::<(), strida_dtype::Error>(())
/// ```
#[derive(Debug)]
pub struct AtomicFile {
    file: File,
    path: PathBuf,
    pending: Pending,
}

/// What remains to be done, or undone, after the writing.
#[derive(Debug)]
enum Pending {
    Nothing,
    EmptyOnFailure,
    Rename { draft: TempPath, target: PathBuf, replaces: bool },
}

impl AtomicFile {
    /// Starts new contents for `path`.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let (file, pending) = open(path).map_err(|error| unwritable(path, error.into()))?;
        Ok(Self { file, path: path.into(), pending })
    }

    /// The path that was given.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The file that is being written.
    pub fn as_file(&self) -> &File {
        &self.file
    }

    /// Makes what was written the contents of the path.
    ///
    /// This fails if the process has the old file mapped for writing, unless the contents are equal.
    pub fn commit(mut self) -> Result<()> {
        let renamed = match std::mem::replace(&mut self.pending, Pending::Nothing) {
            Pending::Rename { draft, target, replaces: true } => self.replace(draft, &target),
            Pending::Rename { draft, target, .. } => draft.persist(target).map_err(Into::into),
            Pending::Nothing | Pending::EmptyOnFailure => Ok(()),
        };
        renamed.map_err(|error| unwritable(&self.path, error.into()))
    }

    fn replace(&self, draft: TempPath, target: &Path) -> io::Result<()> {
        if mappings::is_mapped_for_writing(target) {
            let is_unchanged = have_same_contents(&self.file, &File::open(target)?)?;
            return if is_unchanged { Ok(()) } else { Err(mappings::refusal()) };
        }
        // Otherwise a loss of power could leave the name on a file whose data never arrived.
        self.file.sync_all()?;
        Ok(draft.persist(target)?)
    }
}

impl Write for AtomicFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

impl Seek for AtomicFile {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.file.seek(to)
    }
}

impl Drop for AtomicFile {
    fn drop(&mut self) {
        if matches!(self.pending, Pending::EmptyOnFailure) {
            let _ = self.file.set_len(0);
        }
    }
}

fn open(path: &Path) -> io::Result<(File, Pending)> {
    let Some(target) = regular_target(path)? else {
        return Ok((File::create(path)?, Pending::Nothing));
    };
    // Opening the old file finds out whether it may be written; a rename would not ask.
    let old = match OpenOptions::new().write(true).open(&target) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        opened => Some(opened?.metadata()?),
    };
    if old.as_ref().is_some_and(|old| old.len() == 0) {
        let file = OpenOptions::new().read(true).write(true).open(&target)?;
        return Ok((file, Pending::EmptyOnFailure));
    }
    let (file, draft) = tempfile::Builder::new()
        .prefix(".strida-")
        .suffix(".tmp")
        .make_in(folder_of(&target), |name| create_like(name, old.as_ref()))?
        .into_parts();
    let target = std::path::absolute(target)?;
    Ok((file, Pending::Rename { draft, target, replaces: old.is_some() }))
}

/// Where `path` leads through symbolic links, if a regular file is there or nothing is.
fn regular_target(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = path.to_owned();
    for _ in 0..=MAX_LINKS {
        let kind = match fs::symlink_metadata(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Some(path)),
            found => found?.file_type(),
        };
        if names_a_descriptor(&path) {
            break;
        }
        if !kind.is_symlink() {
            return Ok(kind.is_file().then_some(path));
        }
        path = folder_of(&path).join(fs::read_link(&path)?);
    }
    Ok(None)
}

/// `/dev/stdout` may lead to a regular file, but whoever holds it open would not see a new one.
fn names_a_descriptor(path: &Path) -> bool {
    let folder = folder_of(path).canonicalize().unwrap_or_default();
    folder.ends_with("fd") && (folder.starts_with("/proc") || folder == Path::new("/dev/fd"))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A new file that nobody may open who could not open the `old` one.
fn create_like(path: &Path, old: Option<&Metadata>) -> io::Result<File> {
    let mut options = OpenOptions::new();
    options.read(true).write(true).create_new(true);
    let Some(old) = old else { return options.open(path) };
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.open(path)?;
    // Only root can give a file away, and some file systems have no owners or modes at all.
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        let _ = fchown(&file, Some(old.uid()), Some(old.gid()))
            .or_else(|_| fchown(&file, None, Some(old.gid())));
    }
    let _ = file.set_permissions(old.permissions());
    Ok(file)
}

fn have_same_contents(mut new: &File, old: &File) -> io::Result<bool> {
    new.rewind()?;
    let (mut new, mut old) = (BufReader::new(new), BufReader::new(old));
    loop {
        let (ours, theirs) = (new.fill_buf()?, old.fill_buf()?);
        let len = ours.len().min(theirs.len());
        if len == 0 || ours[..len] != theirs[..len] {
            return Ok(ours.is_empty() && theirs.is_empty());
        }
        new.consume(len);
        old.consume(len);
    }
}
