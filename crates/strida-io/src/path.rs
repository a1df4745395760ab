//! Opening files, and replacing them atomically.

use std::fs::{self, File, Metadata, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use strida_dtype::{Error, Result};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// Runs `read` on the file at `path`, and names the file in any error.
pub(crate) fn read_with<T>(path: &Path, read: impl FnOnce(File) -> Result<T>) -> Result<T> {
    let opened = File::open(path).map_err(Into::into);
    opened.and_then(read).map_err(|error| unreadable(path, error))
}

pub(crate) fn unreadable(path: &Path, error: Error) -> Error {
    error.context(format_args!("cannot read {}", path.display()))
}

/// Makes what `write` writes the contents of `path`, and names the file in any error.
///
/// A regular file is written under another name and then renamed, so that it is always whole.
/// Anything else, such as a pipe or a device, is written in place.
pub(crate) fn replace_with<T>(
    path: &Path,
    write: impl FnOnce(&mut File) -> Result<T>,
) -> Result<T> {
    let replace = || match regular_target(path)? {
        Some(target) => replace_regular(&target, write),
        None => write(&mut File::create(path)?),
    };
    replace().map_err(|error| error.context(format!("cannot write {}", path.display())))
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

fn replace_regular<T>(target: &Path, write: impl FnOnce(&mut File) -> Result<T>) -> Result<T> {
    // Opening the old file finds out whether it may be written; a rename would not ask.
    let old = match OpenOptions::new().write(true).open(target) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        opened => Some(opened?.metadata()?),
    };
    let mut draft = tempfile::Builder::new()
        .prefix(".strida-")
        .suffix(".tmp")
        .make_in(folder_of(target), |name| create_like(name, old.as_ref()))?;
    let written = write(draft.as_file_mut())?;
    draft.persist(target).map_err(|refused| refused.error)?;
    Ok(written)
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
